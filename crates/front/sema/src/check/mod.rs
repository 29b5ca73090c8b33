//! The walk over the syntax tree. Each module is a set of functions over one [`Context`].
//!
//! A function that fails has reported an error. Checking goes on with the next statement or declaration.

mod attribute;
mod context;
mod conversion;
mod declaration;
mod effect;
mod expression;
mod flow;
mod initializer;
mod intrinsic;
mod scope;
mod specifier;
mod state_value;
mod statement;
mod uniforms;
mod writes;

use hlslc_diagnostics::{Diagnostics, Reported};
use hlslc_syntax::ast::Ast;
use hlslc_target::{Model, Profile};

use self::context::{Context, KnownNames};
use crate::tree::Program;
use crate::types::Majority;

type Checked<T> = Result<T, Reported>;

/// The settings that change the language.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub profile: Profile,
    /// `/Zpr` or `/Zpc`: the majority of matrices that neither a modifier nor a pragma decides.
    pub majority: Majority,
    /// `/Gec`: uniforms can be written, and `tex2D` and its like exist on shader models 4 and 5.
    pub backwards_compatible: bool,
    /// `/Ges`: Direct3D 9's sampler types are errors on shader models 4 and 5.
    pub strict: bool,
    /// Accept valid code that fxc refuses.
    pub relaxed: bool,
    /// `-spirv`: subpass inputs and specialization constants exist, and declarations follow DXC's rules.
    pub vulkan: bool,
    /// For an effect: the value that a name has in a state, given the model, the state and the name.
    pub named_values: Option<NamedValues>,
}

impl Options {
    pub fn new(profile: Profile) -> Self {
        Self {
            profile,
            majority: Majority::Column,
            backwards_compatible: false,
            strict: false,
            relaxed: false,
            vulkan: false,
            named_values: None,
        }
    }
}

/// Checks a whole file. The program's symbols belong to `ast.names`, which gains a few: nothing else of `ast` changes.
pub fn check(ast: &mut Ast, options: Options, diagnostics: &mut Diagnostics) -> Result<Program, Reported> {
    let known = KnownNames::new(&mut ast.names);
    let mut cx = Context::new(ast, options, known, diagnostics);
    declaration::check_all(&mut cx, ast.top_level);
    declaration::buffer::finish_globals(&mut cx);
    cx.diagnostics.check()?;
    uniforms::count(&mut cx)?;
    writes::add_callee_writes(&mut cx)?;

    let Context { mut program, scopes, .. } = cx;
    scopes.qualify_names(&mut program, &mut ast.names);
    Ok(program)
}

pub type NamedValues = fn(Model, &str, &str) -> Option<u32>;
