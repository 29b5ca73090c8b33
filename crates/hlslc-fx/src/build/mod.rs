//! From a checked file to an [`Effect`].

mod assign;
mod expression;
mod types;

use hlslc_base::diagnostic::{Code, Diagnostics, Reported};
use hlslc_base::intern::{Interner, Symbol};
use hlslc_base::profile::{Model, Profile, Stage};
use hlslc_base::source::Location;
use hlslc_ir::{Liveness, Module};
use hlslc_sema::tree::effect::{self as tree, TechniqueKind};
use hlslc_sema::tree::{BufferKind, ExpressionId, FunctionId, Modifiers, Program, Storage, Variable, VariableId};

use crate::model::{Buffer, Effect, Group, Kind, Parameter, Pass, Place, Technique, Value};
use crate::states::Owner;

const NO_TECHNIQUE: Code = Code(3531);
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
}

/// The rest of the compiler, as an effect needs it.
pub trait Compiler {
    fn diagnostics(&mut self) -> &mut Diagnostics;

    /// The bytecode of a function whose uniform parameters have these arguments.
    fn shader(
        &mut self,
        profile: Profile,
        function: FunctionId,
        arguments: &[(VariableId, ExpressionId)],
    ) -> Result<Vec<u8>>;

    fn assemble(&mut self, text: &str, location: Location) -> Result<Vec<u8>>;

    /// A function without parameters, with its loops unrolled and its branches flattened. Its results are the outputs.
    fn expression(&mut self, function: FunctionId) -> Result<(Module, Liveness)>;
}

struct Context<'a> {
    program: &'a Program,
    names: &'a Interner,
    model: Model,
    compiler: &'a mut dyn Compiler,
    /// Passes often repeat a shader. Each is here with what it was compiled from.
    shaders: Vec<(assign::Request, Vec<u8>)>,
}

impl Context<'_> {
    fn fail<T>(&mut self, code: Code, location: Location, message: impl Into<String>) -> Result<T> {
        Err(self.compiler.diagnostics().error(code, location, message))
    }

    fn text(&self, symbol: Option<Symbol>) -> String {
        symbol.map_or("", |symbol| &self.names[symbol]).to_owned()
    }

    fn is_direct3d9(&self) -> bool {
        self.model < Model::V4_0
    }
}

pub fn build(Input { program, names, model, is_child }: Input<'_>, compiler: &mut dyn Compiler) -> Result<Effect> {
    let cx = &mut Context { program, names, model, compiler, shaders: Vec::new() };
    let mut effect = Effect { model, buffers: Vec::new(), parameters: Vec::new(), groups: Vec::new() };
    let is_pooled =
        |variable: &Variable| variable.modifiers.contains(Modifiers::SHARED) && (is_child || model < Model::V4_0);
    let mut numbers = Vec::new();
    for (id, buffer) in program.buffers.enumerate().filter(|_| model >= Model::V4_0) {
        numbers.push(effect.buffers.len());
        let (is_shared, notes) =
            program.effect.buffers.get(&id).map_or((false, &[][..]), |(is_shared, notes)| (*is_shared, notes));
        let letter = if buffer.kind == BufferKind::Texture { b't' } else { b'b' };
        let register =
            program.reservation(buffer.reservations, letter, Profile::new(Stage::Effect, model)).map(|it| it.index);
        if buffer.kind != BufferKind::Globals || !buffer.members.is_empty() {
            let (name, is_texture, annotations) =
                (cx.text(Some(buffer.name)), buffer.kind == BufferKind::Texture, annotations(cx, notes)?);
            effect.buffers.push(Buffer {
                name,
                size: buffer.size,
                is_texture,
                is_shared: is_shared && is_child,
                register,
                annotations,
            });
        }
    }
    for (id, variable) in program.variables.enumerate().filter(|(_, variable)| variable.is_global_uniform()) {
        let global = program.effect.globals.get(&id);
        let Some(mut parameter) = parameter(cx, variable, global.map_or(&[], |global| &global.objects))? else {
            continue;
        };
        parameter.annotations = annotations(cx, global.map_or(&[], |global| &global.annotations))?;
        parameter.is_shared = is_pooled(variable);
        if let Storage::Uniform { buffer, offset } = variable.storage
            && !cx.is_direct3d9()
        {
            let is_explicit = program[buffer].members.iter().any(|member| member.variable == id && member.is_placed);
            parameter.place = Place::InBuffer { buffer: numbers[buffer.index()], offset, is_explicit };
            parameter.is_shared = effect.buffers[numbers[buffer.index()]].is_shared;
        }
        effect.parameters.push(parameter);
    }
    effect.groups = groups(cx)?;
    Ok(effect)
}

/// `None` for a variable that the format has no place for, such as a `stateblock`.
fn parameter(cx: &mut Context<'_>, variable: &Variable, objects: &[tree::Value]) -> Result<Option<Parameter>> {
    let Some(mut ty) = types::describe(cx, variable.layout(), variable.type_alias, variable.location)? else {
        return Ok(None);
    };
    let value = match (&mut ty.kind, variable.initializer.and_then(|value| cx.program.constant(value))) {
        (Kind::Object(object), _) => assign::objects(cx, object, objects, variable.location)?,
        (Kind::Interface, _) => assign::instances(cx, objects, variable.location)?,
        (_, Some(components)) => Value::Numbers(types::numbers(cx, variable.layout(), components)),
        (_, None) => Value::None,
    };
    let semantic = cx.text(variable.semantic.map(|semantic| semantic.text));
    Ok(Some(Parameter { semantic, ..Parameter::new(cx.text(Some(variable.name)), ty, value) }))
}

fn annotations(cx: &mut Context<'_>, all: &[tree::Annotation]) -> Result<Vec<Parameter>> {
    all.iter().filter_map(|annotation| parameter(cx, &annotation.variable, &annotation.objects).transpose()).collect()
}

fn groups(cx: &mut Context<'_>) -> Result<Vec<Group>> {
    let tree = &cx.program.effect;
    let mut groups = vec![Group { techniques: techniques(cx, &tree.techniques)?, ..Group::default() }];
    for group in &tree.groups {
        if group.techniques.is_empty() {
            return cx.fail(INVALID_TECHNIQUE, group.location, "a group needs a technique");
        }
        let (name, annotations, techniques) =
            (cx.text(Some(group.name)), annotations(cx, &group.annotations)?, techniques(cx, &group.techniques)?);
        if groups.iter().any(|earlier| earlier.name == name) {
            return cx.fail(REDEFINITION, group.location, format!("redefinition of '{name}'"));
        }
        match cx.model {
            Model::V5_0 => groups.push(Group { name, annotations, techniques }),
            _ => groups[0].techniques.extend(techniques),
        }
    }
    if cx.is_direct3d9() && groups[0].techniques.is_empty() {
        return cx.fail(NO_TECHNIQUE, Location::NONE, "the effect has no technique");
    }
    groups.retain(|group| !group.techniques.is_empty() || cx.model < Model::V5_0);
    Ok(groups)
}

/// Those that are for this format.
fn techniques(cx: &mut Context<'_>, all: &[tree::Technique]) -> Result<Vec<Technique>> {
    let mut techniques = Vec::<Technique>::new();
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
        } else if !name.is_empty() && techniques.iter().any(|earlier| earlier.name == name) {
            return cx.fail(REDEFINITION, technique.location, format!("redefinition of '{name}'"));
        }
        let mut pass = |pass: &tree::Pass| {
            Ok(Pass {
                name: cx.text(pass.name),
                annotations: annotations(cx, &pass.annotations)?,
                states: assign::states(cx, &pass.states, Owner::Pass)?,
            })
        };
        let passes = technique.passes.iter().map(&mut pass).collect::<Result<_>>()?;
        techniques.push(Technique { name, annotations: annotations(cx, &technique.annotations)?, passes });
    }
    Ok(techniques)
}
