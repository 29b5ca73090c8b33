//! Techniques, state blocks, annotations and `compile`. Names and types must make sense, but nothing here says which
//! states exist. For an effect profile, what is checked is also kept.

use hlslc_base::id::List;
use hlslc_base::intern::Symbol;
use hlslc_base::source::Location;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast::{self, Modifiers as Written};
use hlslc_target::{Profile, Stage};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::context::Context;
use super::declaration::variable;
use super::expression::call;
use super::initializer::Items;
use super::{Checked, conversion, specifier, state_value};
use crate::tree::effect::{Annotation, Compile, Group, Pass, State, Technique, Value};
use crate::tree::{ExpressionId, ExpressionKind, FunctionId, Modifiers, Variable, VariableId};
use crate::types::{Contents, EffectObject, TypeId};

/// The state whose value is being checked.
#[derive(Clone, Copy)]
pub struct OpenState {
    pub name: Symbol,
    /// The value is in angle brackets, so its names are variables.
    pub is_reference: bool,
}

pub fn is_kept(cx: &Context) -> bool {
    cx.options.profile.stage == Stage::Effect
}

pub fn technique(cx: &mut Context, technique: &ast::Technique) -> Technique {
    let symbol = |name: Option<ast::Name>| name.map(|name| name.symbol);
    let own = annotations(cx, technique.annotations);
    let written = &cx.ast[technique.passes];
    let pass = |pass: &ast::Pass| Pass {
        name: symbol(pass.name),
        annotations: annotations(cx, pass.annotations),
        states: states(cx, pass.states),
    };
    let passes = written.iter().map(pass).collect();
    Technique {
        kind: technique.kind,
        name: symbol(technique.name),
        location: technique.location,
        annotations: own,
        passes,
    }
}

pub fn group(cx: &mut Context, group: &ast::Group) {
    let (annotations, mut techniques) = (annotations(cx, group.annotations), Vec::new());
    for &member in &cx.ast[group.techniques] {
        let ast::Declaration::Technique(member) = &cx.ast[member] else { continue };
        if member.kind == ast::TechniqueKind::Direct3d9 {
            cx.error(message::technique_in_group(member.location));
        }
        techniques.push(technique(cx, member));
    }
    cx.program.effect.groups.push(Group {
        name: group.name.symbol,
        location: group.name.location,
        annotations,
        techniques,
        techniques_before: cx.program.effect.techniques.len(),
    });
}

#[inline]
pub fn annotations(cx: &mut Context, annotations: List<ast::DeclarationId>) -> Vec<Annotation> {
    let (mut kept, mut names) = (Vec::new(), FxHashSet::default());
    for &declaration in &cx.ast[annotations] {
        let ast::Declaration::Variables { specifier, variables, .. } = cx.ast[declaration] else { continue };
        for variable in &cx.ast[variables] {
            let is_new = names.insert(variable.name.symbol);
            kept.extend(annotation(cx, specifier, variable, is_new).ok().filter(|_| is_kept(cx)));
        }
    }
    kept
}

fn annotation(cx: &mut Context, specifier: ast::TypeId, declared: &ast::Variable, is_new: bool) -> Checked<Annotation> {
    let (written, name) = (&cx.ast[specifier], declared.name);
    if !is_new {
        return cx.fail_at(name, message::annotation_redefinition);
    }
    if matches!(written.kind, ast::TypeKind::Record(_))
        || written.modifiers.intersects(Written::STATIC | Written::UNIFORM)
    {
        return cx.fail_at(name, message::invalid_annotation);
    }
    if declared.initializer.is_none() {
        return cx.fail_at(name, message::missing_initializer);
    }
    let specified = specifier::resolve(cx, specifier)?;
    let (ty, initializer, objects) = variable::uniform_type_and_default(cx, specified.ty, declared)?;
    let majority = specified.majority.unwrap_or(cx.options.majority);
    Ok(Annotation {
        variable: Variable { initializer, majority, ..Variable::local(name.symbol, ty, name.location) },
        objects,
    })
}

fn states(cx: &mut Context, states: List<ast::State>) -> Vec<State> {
    let (outer, mut kept) = (cx.state, Vec::new());
    let mark = cx.writes.mark(&cx.program);
    let requirements = cx.requirements.len();
    for state in &cx.ast[states] {
        let (written, is_call) = match &state.value {
            ast::StateValue::Assign(value) | ast::StateValue::Reference(value) => (std::slice::from_ref(value), false),
            ast::StateValue::Call(arguments) => (&cx.ast[*arguments], true),
        };
        cx.state = Some(OpenState {
            name: state.name.symbol,
            is_reference: matches!(state.value, ast::StateValue::Reference(_)),
        });
        let mut values = Vec::new();
        for &value in written {
            if let Some(items) = Items::of(cx, value).ok().filter(|_| is_kept(cx)) {
                values.push(state_value::of_items(cx, items, state.name.location));
            }
        }
        if is_kept(cx) {
            kept.push(State {
                name: state.name.symbol,
                location: state.name.location,
                index: state.index,
                is_call,
                values,
            });
        }
    }
    cx.requirements.truncate(requirements);
    cx.writes.forget(mark);
    cx.state = outer;
    kept
}

/// A name in a state, such as `LINEAR`, if it is one of that state's values. Outside an effect any undeclared name is.
pub fn named_value(cx: &Context, name: Symbol, is_declared: bool) -> Option<u32> {
    let state = cx.state?;
    match cx.options.named_values {
        Some(_) if is_declared && state.is_reference => None,
        Some(find) => find(cx.options.profile.model, &cx.ast[state.name], &cx.ast[name]),
        None => (!is_declared).then_some(0),
    }
}

/// The value of a state block, which only the initializer of a global or another state may hold.
pub fn state_block(cx: &mut Context, block: List<ast::State>, location: Location) -> Checked<ExpressionId> {
    let states = states(cx, block);
    object_literal(cx, Value::States(states), location)
}

pub fn object_literal(cx: &mut Context, value: Value, location: Location) -> Checked<ExpressionId> {
    if cx.body.function.is_some() && cx.state.is_none() {
        return cx.fail(message::object_literal_in_function(location));
    }
    let ty = cx.effect_type(if matches!(value, Value::States(_)) {
        EffectObject::StateBlock
    } else {
        EffectObject::CompiledShader
    });
    let node = cx.node(ExpressionKind::Null, ty, location);
    if is_kept(cx) {
        cx.program.effect.literals.insert(node, value);
    }
    Ok(node)
}

/// Whether an initializer is nothing but the blocks of `float x { ... };`, which fxc checks and then ignores.
pub fn check_bare_blocks(cx: &mut Context, initializer: ast::ExpressionId) -> bool {
    let ast::ExpressionKind::Braces(items) = cx.ast[initializer].kind else { return false };
    let block = |item: &ast::ExpressionId| match cx.ast[*item].kind {
        ast::ExpressionKind::States(block) => Some(block),
        _ => None,
    };
    let Some(blocks) = cx.ast[items].iter().map(block).collect::<Option<SmallVec<[_; 2]>>>() else { return false };
    blocks.iter().for_each(|&block| _ = states(cx, block));
    !blocks.is_empty()
}

/// The class instances that a uniform interface, or an array of them, starts with.
pub fn instances(cx: &mut Context, ty: TypeId, initializer: ast::ExpressionId) -> Checked<Vec<Value>> {
    let (items, (interface, count)) = (Items::of(cx, initializer)?, cx.program.types.innermost(ty));
    for &item in &items.values {
        if !matches!(cx.program[item].kind, ExpressionKind::Null) {
            conversion::implicit(cx, item, interface)?;
        }
    }
    if items.values.len() != count as usize {
        return cx.fail(message::instance_count(cx.ast[initializer].location, cx.spell(ty), count));
    }
    Ok(state_value::of_objects(cx, &items.values))
}

/// `compile ps_2_0 f(x)`. The arguments are those of the function's uniform parameters.
pub fn compile(cx: &mut Context, profile: ast::Name, shader: ast::ExpressionId) -> Checked<ExpressionId> {
    let ast::Expression { kind, location } = cx.ast[shader];
    let ast::ExpressionKind::Call { callee, arguments } = kind else {
        return cx.fail(message::shader_call_expected(location));
    };
    // Old effects name profiles that fxc now replaces.
    let name = cx.ast[profile.symbol].to_ascii_lowercase().replace("s_1_0", "s_1_1");
    let Some(profile) = Profile::parse(&name) else {
        return cx.fail_at(profile, message::unknown_profile);
    };
    let (latest, name) = call::find_function(cx, callee)?;
    let Some(latest) = latest else { return cx.fail_at(name, message::undeclared_function) };
    // An argument is no value of the state. Outside an effect its names need no declaration.
    let state = cx.state;
    cx.state = state.filter(|_| !is_kept(cx));
    let arguments = call::arguments(cx, arguments);
    cx.state = state;
    let arguments = arguments?;
    cx.spend_on_overloads(latest, arguments.len(), name.location)?;
    let Some(function) = cx.scopes.overloads(latest).find(|&function| takes_uniforms(cx, function, &arguments)) else {
        return cx.fail_at(name, message::uniform_arguments);
    };
    let mut bound = Vec::new();
    for (position, parameter) in uniforms(cx, function).collect::<Vec<_>>().into_iter().enumerate() {
        let Variable { ty, initializer, .. } = cx.program[parameter];
        let argument = arguments.get(position).map(|&argument| conversion::implicit(cx, argument, ty)).transpose()?;
        bound.extend(argument.or(initializer).map(|value| (parameter, value)));
    }
    object_literal(cx, Value::Compile(Compile { profile, function, arguments: bound, location }), location)
}

fn uniforms(cx: &Context, function: FunctionId) -> impl Iterator<Item = VariableId> {
    let program = &cx.program;
    program[program[function].parameters].iter().copied().filter(|&id| {
        let contents = program.types.contents(program[id].ty);
        program[id].modifiers.contains(Modifiers::UNIFORM) || (contents - Contents::INTERFACES) == Contents::OBJECTS
    })
}

fn takes_uniforms(cx: &Context, function: FunctionId, arguments: &[ExpressionId]) -> bool {
    let (types, mut arguments) = (&cx.program.types, arguments.iter());
    let all_fit = uniforms(cx, function).map(|id| &cx.program[id]).all(|parameter| match arguments.next() {
        Some(&argument) => conversion::is_implicit(types, cx.ty(argument), parameter.ty),
        // `BindInterfaces` or the application gives these.
        None => parameter.initializer.is_some() || types.contents(parameter.ty).contains(Contents::INTERFACES),
    });
    all_fit && arguments.next().is_none()
}

/// The functions that only effects have. Each takes a shader first, and gives another.
pub fn builtin_call(cx: &mut Context, name: ast::Name, arguments: &[ExpressionId]) -> Option<Checked<ExpressionId>> {
    let (has_valid_count, value): (_, fn(Vec<Value>) -> Value) = match &cx.ast[name.symbol] {
        // One output declaration, or four and the stream to rasterize.
        "ConstructGSWithSO" => (matches!(arguments.len(), 2 | 6), Value::StreamOut),
        "BindInterfaces" => (!arguments.is_empty(), Value::Bind),
        _ => return None,
    };
    if !has_valid_count {
        return Some(call::no_match(cx, name, "function", arguments));
    }
    let arguments = state_value::of_objects(cx, arguments);
    Some(object_literal(cx, value(arguments), name.location))
}
