//! Techniques, state blocks, annotations and `compile`. Names and types must make sense, but nothing here says which
//! states exist. For an effect profile, what is checked is also kept.

use hlslc_base::{List, Location, Symbol};
use hlslc_syntax::ast;
use hlslc_target::Profile;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::declaration::uniform;
use super::{Checker, call, expression, specifier};
use crate::build::{Builder, OpenState, conversion, state_value};

use crate::report::{Checked, message};
use crate::tree::effect::{Annotation, Compile, Group, Pass, State, Technique, Value};
use crate::tree::{ExpressionId, ExpressionKind, FunctionId, Modifiers, Program, Variable, VariableId};
use crate::types::conversion::is_implicit;
use crate::types::{Contents, TypeId};

pub fn technique(cx: &mut Checker, technique: &ast::Technique) -> Technique {
    let ast::Technique { kind, name, location, .. } = *technique;
    let own = annotations(cx, technique.annotations);
    let mut passes = Vec::new();
    for pass in &cx.ast[technique.passes] {
        let name = pass.name.map(|name| name.symbol);
        passes.push(Pass { name, annotations: annotations(cx, pass.annotations), states: states(cx, pass.states) });
    }
    Technique { kind, name: name.map(|name| name.symbol), location, annotations: own, passes }
}

pub fn group(cx: &mut Checker, group: &ast::Group) {
    let (annotations, mut techniques) = (annotations(cx, group.annotations), Vec::new());
    for &member in &cx.ast[group.techniques] {
        if let ast::Declaration::Technique(member) = &cx.ast[member] {
            techniques.push(technique(cx, member));
        }
    }
    let (ast::Name { symbol: name, location }, effect) = (group.name, &mut cx.build.program.effect);
    effect.groups.push(Group { name, location, annotations, techniques, techniques_before: effect.techniques.len() });
}

#[inline]
pub fn annotations(cx: &mut Checker, annotations: List<ast::DeclarationId>) -> Vec<Annotation> {
    let (mut kept, mut names) = (Vec::new(), FxHashSet::default());
    for &declaration in &cx.ast[annotations] {
        let ast::Declaration::Variables { specifier, variables, .. } = cx.ast[declaration] else { continue };
        for variable in &cx.ast[variables] {
            let is_new = names.insert(variable.name.symbol);
            if let Ok(annotation) = annotation(cx, specifier, variable, is_new)
                && cx.language().keeps_effects
            {
                kept.push(annotation);
            }
        }
    }
    kept
}

fn annotation(cx: &mut Checker, specifier: ast::TypeId, declared: &ast::Variable, is_new: bool) -> Checked<Annotation> {
    let (written, name) = (&cx.ast[specifier], declared.name);
    cx.forbid_at(!is_new, name, message::annotation_redefinition)?;
    let is_record = matches!(written.kind, ast::TypeKind::Record(_));
    cx.forbid_at(is_record, name, message::invalid_annotation)?;
    cx.forbid_at(written.modifiers.contains(Modifiers::STATIC), name, message::static_annotation)?;
    cx.forbid_at(written.modifiers.contains(Modifiers::UNIFORM), name, message::uniform_annotation)?;
    let is_bound = declared.bindings.semantic.is_some() || !declared.bindings.registers.is_empty();
    cx.build.object_at(is_bound, name, message::annotation_semantic);
    cx.forbid_at(declared.initializer.is_none(), name, message::missing_initializer)?;
    let specified = specifier::resolve(cx, specifier)?;
    let (ty, initializer, objects) = uniform::type_and_default(cx, specified.ty, declared)?;
    let majority = specified.majority.unwrap_or(cx.build.options.majority);
    let variable = Variable { initializer, majority, ..Variable::local(name.symbol, ty, name.location) };
    Ok(Annotation { variable, objects })
}

fn states(cx: &mut Checker, states: List<ast::State>) -> Vec<State> {
    // No shader runs this code.
    let (outer, was_dead, mark) =
        (cx.build.body.state, cx.build.body.frame.is_dead, cx.build.writes.mark(&cx.build.program));
    cx.build.body.frame.is_dead = true;
    let mut kept = Vec::new();
    for state in &cx.ast[states] {
        let (written, is_call) = match &state.value {
            ast::StateValue::Assign(value) | ast::StateValue::Reference(value) => (std::slice::from_ref(value), false),
            ast::StateValue::Call(arguments) => (&cx.ast[*arguments], true),
        };
        let ast::Name { symbol: name, location } = state.name;
        let is_reference = matches!(state.value, ast::StateValue::Reference(_));
        cx.build.body.state = Some(OpenState { name, is_reference });
        let mut values = Vec::new();
        for &value in written {
            if let Ok(items) = expression::items(cx, value)
                && cx.language().keeps_effects
            {
                values.push(state_value::of_items(&mut cx.build, items, location));
            }
        }
        if cx.language().keeps_effects {
            kept.push(State { name, location, index: state.index, is_call, values });
        }
    }
    cx.build.body.frame.is_dead = was_dead;
    cx.build.writes.forget(mark);
    cx.build.body.state = outer;
    kept
}

/// A name in a state, such as `LINEAR`, if it is one of that state's values. Outside an effect any undeclared name is.
pub fn named_value(build: &Builder, name: Symbol, is_declared: bool) -> Option<u32> {
    let state = build.body.state?;
    match build.options.named_values {
        Some(_) if is_declared && state.is_reference => None,
        Some(find) => find(build.options.profile.model, &build.names[state.name], &build.names[name]),
        None if is_declared => None,
        None => Some(0),
    }
}

/// The value of a state block, which only the initializer of a global or another state may hold.
pub fn state_block(cx: &mut Checker, block: List<ast::State>, location: Location) -> Checked<ExpressionId> {
    let states = states(cx, block);
    state_value::object_literal(&mut cx.build, Value::States(states), location)
}

/// Whether an initializer is nothing but the blocks of `float x { ... };`, which fxc checks and then ignores.
pub fn check_bare_blocks(cx: &mut Checker, initializer: ast::ExpressionId) -> bool {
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
pub fn instances(cx: &mut Checker, ty: TypeId, initializer: ast::ExpressionId) -> Checked<Vec<Value>> {
    let (items, (interface, count)) = (expression::items(cx, initializer)?, cx.types().innermost(ty));
    for &item in &items.values {
        if !matches!(cx.build.program[item].kind, ExpressionKind::Null) {
            conversion::implicit(&mut cx.build, item, interface)?;
        }
    }
    if items.values.len() != count as usize {
        return cx.fail(message::instance_count(cx.ast[initializer].location, cx.build.spell(ty), count));
    }
    Ok(state_value::of_objects(&mut cx.build, &items.values))
}

/// `compile ps_2_0 f(x)`. The arguments are those of the function's uniform parameters.
pub fn compile(cx: &mut Checker, profile: ast::Name, shader: ast::ExpressionId) -> Checked<ExpressionId> {
    let ast::Expression { kind, location } = cx.ast[shader];
    let ast::ExpressionKind::Call { callee, arguments } = kind else {
        return cx.fail(message::shader_call_expected(location));
    };
    // Old effects name profiles that fxc now replaces.
    let name = cx.ast[profile.symbol].to_ascii_lowercase().replace("s_1_0", "s_1_1");
    let Some(profile) = Profile::of_fxc(&name) else { return cx.fail_at(profile, message::unknown_profile) };
    let (latest, name) = call::find_function(cx, callee)?;
    let Some(latest) = latest else { return cx.fail_at(name, message::undeclared_function) };
    // An argument is no value of the state. Outside an effect its names need no declaration.
    let state = cx.build.body.state;
    cx.build.body.state = if cx.language().keeps_effects { None } else { state };
    let arguments = call::arguments(cx, arguments);
    cx.build.body.state = state;
    cx.build.report.spend(cx.scopes.overloads.count(latest) * (1 + arguments.len()), name.location)?;
    let found = cx
        .scopes
        .overloads
        .own_functions(latest)
        .find(|&function| takes_uniforms(&cx.build.program, function, &arguments));
    let Some(function) = found else { return cx.fail_at(name, message::uniform_arguments) };
    cx.refer_to_function(name, function);
    let mut bound = Vec::new();
    for (position, parameter) in uniforms(&cx.build.program, function).collect::<Vec<_>>().into_iter().enumerate() {
        let Variable { ty, initializer, .. } = cx.build.program[parameter];
        let argument =
            arguments.get(position).map(|&argument| conversion::implicit(&mut cx.build, argument, ty)).transpose()?;
        bound.extend(argument.or(initializer).map(|value| (parameter, value)));
    }
    let compile = Compile { profile, function, arguments: bound, location };
    state_value::object_literal(&mut cx.build, Value::Compile(compile), location)
}

fn uniforms(program: &Program, function: FunctionId) -> impl Iterator<Item = VariableId> {
    program[program[function].parameters].iter().copied().filter(|&id| {
        let contents = program.types.contents(program[id].ty);
        program[id].modifiers.contains(Modifiers::UNIFORM) || (contents - Contents::INTERFACES) == Contents::OBJECTS
    })
}

fn takes_uniforms(program: &Program, function: FunctionId, arguments: &[ExpressionId]) -> bool {
    let (types, mut arguments) = (&program.types, arguments.iter());
    let all_fit = uniforms(program, function).map(|id| &program[id]).all(|parameter| match arguments.next() {
        Some(&argument) => is_implicit(types, program[argument].ty, parameter.ty),
        // `BindInterfaces` or the application gives these.
        None => parameter.initializer.is_some() || types.contents(parameter.ty).contains(Contents::INTERFACES),
    });
    all_fit && arguments.next().is_none()
}
