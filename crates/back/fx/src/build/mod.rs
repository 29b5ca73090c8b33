//! From a checked file to an [`Effect`].

mod assignments;
mod expression;
mod parameters;
mod shader;
mod types;
mod value;

use hlslc_base::intern::{Interner, Symbol};
use hlslc_base::source::Location;
use hlslc_diagnostics::{Code, Diagnostics, Reported};
use hlslc_ir::{Liveness, Module};
use hlslc_sema::tree::effect::{self as tree, Compile, TechniqueKind};
use hlslc_sema::tree::{FunctionId, Program, VariableId};
use hlslc_target::Model;
use rustc_hash::FxHashSet;

use self::parameters::annotations;
use self::shader::Shaders;
use crate::model::{Effect, Group, Pass, Technique};
use crate::states::Owner;

const NO_TECHNIQUE: Code = Code(3501);
const INVALID_TECHNIQUE: Code = Code(3000);
const REDEFINITION: Code = Code(3003);

type Result<T> = std::result::Result<T, Reported>;

/// A checked file.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub program: &'a Program,
    pub names: &'a Interner,
    pub model: Model,
    /// `/Gch`: the `shared` variables are a pool's.
    pub is_child: bool,
    /// `/Gdp`: state objects may depend on variables.
    pub allows_slow_operations: bool,
}

/// The rest of the compiler, as an effect needs it.
pub trait Compiler {
    fn diagnostics(&mut self) -> &mut Diagnostics;

    fn shader(&mut self, wanted: &Compile) -> Result<Vec<u8>>;

    /// The lines of the `asm` block at `location`.
    fn assemble(&mut self, lines: &[(&str, Location)], location: Location) -> Result<Vec<u8>>;

    /// A function without parameters, with its loops unrolled and its branches flattened. Its results are the outputs.
    fn expression(&mut self, function: FunctionId) -> Result<(Module, Liveness)>;
}

struct Context<'a> {
    program: &'a Program,
    names: &'a Interner,
    model: Model,
    is_child: bool,
    allows_slow_operations: bool,
    compiler: &'a mut dyn Compiler,
    shaders: Shaders,
}

impl<'a> Context<'a> {
    fn fail<T>(&mut self, code: Code, location: Location, message: impl Into<String>) -> Result<T> {
        Err(self.compiler.diagnostics().error(code, location, message))
    }

    fn text(&self, symbol: Option<Symbol>) -> String {
        symbol.map_or("", |symbol| &self.names[symbol]).to_owned()
    }

    fn name_of(&self, variable: VariableId) -> String {
        self.names[self.program[variable].name].to_owned()
    }

    fn initial_objects(&self, variable: VariableId) -> &'a [tree::Value] {
        self.program.effect.globals.get(&variable).map_or(&[], |global| &global.objects)
    }

    fn is_direct3d9(&self) -> bool {
        self.model < Model::V4_0
    }
}

pub fn build(
    Input { program, names, model, is_child, allows_slow_operations }: Input<'_>,
    compiler: &mut dyn Compiler,
) -> Result<Effect> {
    let cx =
        &mut Context { program, names, model, is_child, allows_slow_operations, compiler, shaders: Shaders::default() };
    let (buffers, parameters) = parameters::all(cx)?;
    Ok(Effect { model, buffers, parameters, groups: groups(cx)? })
}

fn groups(cx: &mut Context<'_>) -> Result<Vec<Group>> {
    let tree = &cx.program.effect;
    let (loose, mut groups) = (techniques(cx, &tree.techniques)?, Vec::<Group>::new());
    if cx.is_direct3d9() && loose.is_empty() {
        return cx.fail(NO_TECHNIQUE, Location::NONE, "the effect has no technique");
    }
    for group in &tree.groups {
        if group.techniques.is_empty() {
            return cx.fail(INVALID_TECHNIQUE, group.location, "a group needs a technique");
        }
        let (name, annotations, techniques) =
            (cx.text(Some(group.name)), annotations(cx, &group.annotations)?, techniques(cx, &group.techniques)?);
        if groups.iter().any(|earlier| earlier.name == name) {
            return cx.fail(REDEFINITION, group.location, format!("redefinition of '{name}'"));
        }
        groups.push(Group { name, annotations, techniques });
    }
    let loose = Group { techniques: loose, ..Group::default() };
    if cx.model < Model::V5_0 {
        return Ok(vec![loose]);
    }
    // The techniques outside any group are a group where the first of them stands.
    if let Some(first) = tree.techniques.iter().position(|it| it.kind != TechniqueKind::Direct3d9) {
        groups.insert(tree.groups.partition_point(|group| group.techniques_before <= first), loose);
    }
    Ok(groups)
}

/// Those that are for this format.
fn techniques(cx: &mut Context<'_>, all: &[tree::Technique]) -> Result<Vec<Technique>> {
    let (mut techniques, mut taken) = (Vec::new(), FxHashSet::default());
    for technique in all {
        let is_wanted = match (technique.kind, cx.model) {
            (TechniqueKind::Direct3d11, Model::V2_0) => {
                return cx.fail(INVALID_TECHNIQUE, technique.location, "fx_2_0 has no 'technique11'");
            }
            (TechniqueKind::Direct3d11, model) => model == Model::V5_0,
            (kind, _) => (kind == TechniqueKind::Direct3d9) == cx.is_direct3d9(),
        };
        let name = cx.text(technique.name);
        if !is_wanted {
            continue;
        } else if technique.name.is_some_and(|name| !taken.insert(name)) {
            return cx.fail(REDEFINITION, technique.location, format!("redefinition of '{name}'"));
        }
        let mut pass = |pass: &tree::Pass| {
            Ok(Pass {
                name: cx.text(pass.name),
                annotations: annotations(cx, &pass.annotations)?,
                states: assignments::of_block(cx, &pass.states, Owner::Pass)?,
            })
        };
        let passes = technique.passes.iter().map(&mut pass).collect::<Result<_>>()?;
        techniques.push(Technique { name, annotations: annotations(cx, &technique.annotations)?, passes });
    }
    Ok(techniques)
}
