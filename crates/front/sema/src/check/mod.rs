//! The walk over the syntax tree: it resolves names, and hands what it finds to the [builder](crate::build).
//!
//! Its modules recurse as the grammar does: an expression holds types, a type may define a struct, and that has
//! methods. A function that fails has reported an error. Checking goes on with the next operand, statement or
//! declaration.

mod attribute;
mod call;
mod checker;
mod declaration;
mod effect;
mod expression;
mod lookup;
mod specifier;
mod statement;
mod switch;
mod template;
mod vulkan;

use hlslc_diagnostics::Diagnostics;
use hlslc_syntax::ast::Ast;

pub use self::checker::Checker;
use crate::build::composite::count_uniforms;
use crate::build::{Builder, OpenBuffers};
use crate::names::{Observer, Scopes};
use crate::options::Options;
use crate::report::message;
use crate::symbol;
use crate::tree::Program;

/// A checked file.
pub struct Analysis {
    pub program: Program,
    pub scopes: Scopes,
}

/// Checks a whole file. There is a program whatever the errors, but only one without any can be compiled.
///
/// Its symbols belong to `ast.names`, which gains a few: nothing else of `ast` changes.
pub fn check(
    ast: &mut Ast,
    options: &Options,
    observer: Option<&mut dyn Observer>,
    diagnostics: &mut Diagnostics,
) -> Analysis {
    let mut build = Builder::new(ast, options, diagnostics);
    let declarations = ast.variables.total() + ast.parameters.total() + ast.functions.len() + ast.records.len();
    let (scopes, buffers) = (Scopes::new(ast.names.count(), declarations), OpenBuffers::new(&mut build));
    let mut checker = Checker {
        ast,
        build,
        scopes,
        buffers,
        undefined_members: Vec::new(),
        observer: observer.map(|it| it as _),
        templates: Default::default(),
        inner_methods: Vec::new(),
        half_declared: Default::default(),
        depth: 0,
    };
    vulkan::declare(&mut checker);
    if checker.language().has_cxx_grammar {
        specifier::declare_objects(&mut checker);
    }
    declaration::check_all(&mut checker, ast.top_level);
    template::check_requested(&mut checker);

    let Checker { mut build, scopes, mut buffers, undefined_members, templates, .. } = checker;
    undefined_members.into_iter().for_each(|(_, name)| build.object_at(true, name, message::undefined_static_member));
    buffers.close(&mut build);
    let Builder { mut program, body, writes, mut report, .. } = build;
    program.start_requirements = body.into_requirements();
    // These take the whole file to know, and one without errors.
    let counted =
        report.diagnostics().check().and_then(|()| count_uniforms(&mut program, &options.language, &mut report));
    counted.and_then(|()| writes.finish(&mut program, &mut report)).ok();
    scopes.qualify_names(&mut program, &mut ast.names);
    if options.language.has_symbols && counted.is_ok() {
        program.symbols = symbol::of_all(&program, &ast.names, &templates);
    }
    if !program.types.enums.is_empty() {
        if options.language.has_dxil_buffers {
            declaration::enumeration::mark_unsigned(&mut program);
        }
        program.erase_enums();
    }
    Analysis { program, scopes }
}
