//! Techniques, state blocks, annotations and `compile`, as far as fxc checks them when it compiles one shader: names
//! and types must make sense, but nothing says which states exist.

use std::mem::replace;

use hlslc_base::id::List;
use hlslc_base::profile::Profile;
use hlslc_base::source::Location;
use hlslc_syntax::ast::{self, Modifiers as Written};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::context::Context;
use super::declaration::variable;
use super::expression::call;
use super::initializer::Items;
use super::{Checked, conversion, specifier};
use crate::codes;
use crate::tree::{ExpressionId, ExpressionKind, FunctionId, Modifiers};
use crate::types::{Contents, EffectObject};

pub fn technique(cx: &mut Context, technique: &ast::Technique) {
    annotations(cx, technique.annotations);
    for pass in &cx.ast[technique.passes] {
        annotations(cx, pass.annotations);
        states(cx, pass.states);
    }
}

pub fn group(cx: &mut Context, group: &ast::Group) {
    annotations(cx, group.annotations);
    for &member in &cx.ast[group.techniques] {
        let ast::Declaration::Technique(member) = &cx.ast[member] else { continue };
        if member.kind == ast::TechniqueKind::Direct3d9 {
            cx.error(codes::SYNTAX, member.location, "a group holds only 'technique10' and 'technique11'");
        }
        technique(cx, member);
    }
}

#[inline]
pub fn annotations(cx: &mut Context, annotations: List<ast::DeclarationId>) {
    if annotations.is_empty() {
        return;
    }
    let mut names = FxHashSet::default();
    for &declaration in &cx.ast[annotations] {
        let ast::Declaration::Variables { specifier, variables, .. } = cx.ast[declaration] else { continue };
        for variable in &cx.ast[variables] {
            let is_new = names.insert(variable.name.symbol);
            annotation(cx, specifier, variable, is_new).ok();
        }
    }
}

fn annotation(cx: &mut Context, specifier: ast::TypeId, variable: &ast::Variable, is_new: bool) -> Checked<()> {
    let written = &cx.ast[specifier];
    if !is_new {
        return cx.fail_at(codes::REDEFINITION, variable.name, "redefinition of an annotation");
    }
    if matches!(written.kind, ast::TypeKind::Record(_))
        || written.modifiers.intersects(Written::STATIC | Written::UNIFORM)
    {
        return cx.fail_at(codes::ANNOTATIONS, variable.name, "an annotation cannot be static, uniform or a struct");
    }
    if variable.initializer.is_none() {
        return cx.fail_at(codes::MISSING_INITIALIZER, variable.name, "missing initial value");
    }
    let element = specifier::resolve(cx, specifier)?.ty;
    variable::uniform_type_and_default(cx, element, variable).map(drop)
}

fn states(cx: &mut Context, states: List<ast::State>) {
    let was_in_state = replace(&mut cx.is_in_state, true);
    let mark = cx.writes.mark(&cx.program);
    let requirements = cx.requirements.len();
    for state in &cx.ast[states] {
        let values = match &state.value {
            ast::StateValue::Assign(value) | ast::StateValue::Reference(value) => std::slice::from_ref(value),
            ast::StateValue::Call(arguments) => &cx.ast[*arguments],
        };
        for &value in values {
            Items::of(cx, value).ok();
        }
    }
    cx.requirements.truncate(requirements);
    cx.writes.forget(mark);
    cx.is_in_state = was_in_state;
}

/// The value of a state block, which only the initializer of a global or another state may hold.
pub fn state_block(cx: &mut Context, block: List<ast::State>, location: Location) -> Checked<ExpressionId> {
    states(cx, block);
    object_literal(cx, EffectObject::StateBlock, location)
}

pub fn object_literal(cx: &mut Context, object: EffectObject, location: Location) -> Checked<ExpressionId> {
    if cx.body.function.is_some() && !cx.is_in_state {
        return cx.fail(codes::OBJECT_LITERAL, location, "object literals are not allowed inside functions");
    }
    let ty = cx.effect_type(object);
    Ok(cx.node(ExpressionKind::Null, ty, location))
}

/// Whether an initializer is nothing but the blocks of `float x { ... };`, which fxc checks and then ignores.
pub fn check_bare_blocks(cx: &mut Context, initializer: ast::ExpressionId) -> bool {
    let ast::ExpressionKind::Braces(items) = cx.ast[initializer].kind else { return false };
    let block = |item: &ast::ExpressionId| match cx.ast[*item].kind {
        ast::ExpressionKind::States(block) => Some(block),
        _ => None,
    };
    let Some(blocks) = cx.ast[items].iter().map(block).collect::<Option<SmallVec<[_; 2]>>>() else { return false };
    blocks.iter().for_each(|&block| states(cx, block));
    !blocks.is_empty()
}

/// `compile ps_2_0 f(x)`. The arguments are those of the function's uniform parameters.
pub fn compile(cx: &mut Context, profile: ast::Name, shader: ast::ExpressionId) -> Checked<ExpressionId> {
    let ast::Expression { kind, location } = cx.ast[shader];
    let ast::ExpressionKind::Call { callee, arguments } = kind else {
        return cx.fail(codes::SYNTAX, location, "a call of the shader's function is expected");
    };
    // Old effects name profiles that fxc now replaces.
    let name = cx.ast[profile.symbol].to_ascii_lowercase();
    if Profile::parse(&name).is_none() && !matches!(name.as_str(), "vs_1_0" | "ps_1_0") {
        return cx.fail_at(codes::UNKNOWN_PROFILE, profile, "unsupported compiler target");
    }
    let (latest, name) = call::find_function(cx, callee)?;
    let Some(latest) = latest else { return cx.fail_at(codes::UNDECLARED, name, "undeclared function") };
    let arguments = call::arguments(cx, arguments)?;
    if !cx.scopes.overloads(latest).any(|function| takes_uniforms(cx, function, &arguments)) {
        return cx.fail_at(codes::ARGUMENTS, name, "the arguments do not match the function's uniform parameters");
    }
    object_literal(cx, EffectObject::CompiledShader, location)
}

fn takes_uniforms(cx: &Context, function: FunctionId, arguments: &[ExpressionId]) -> bool {
    let (program, types) = (&cx.program, &cx.program.types);
    let mut arguments = arguments.iter();
    let mut uniforms = program[program[function].parameters].iter().map(|&id| &program[id]).filter(|parameter| {
        let contents = types.contents(parameter.ty);
        parameter.modifiers.contains(Modifiers::UNIFORM) || (contents - Contents::INTERFACES) == Contents::OBJECTS
    });
    let all_fit = uniforms.all(|parameter| match arguments.next() {
        Some(&argument) => conversion::is_implicit(types, cx.ty(argument), parameter.ty),
        // `BindInterfaces` or the application gives these.
        None => parameter.initializer.is_some() || types.contents(parameter.ty).contains(Contents::INTERFACES),
    });
    all_fit && arguments.next().is_none()
}

/// The functions that only effects have. Each takes a shader first, and gives another.
pub fn builtin_call(cx: &mut Context, name: ast::Name, arguments: &[ExpressionId]) -> Option<Checked<ExpressionId>> {
    let has_valid_count = match &cx.ast[name.symbol] {
        // One output declaration, or four and the stream to rasterize.
        "ConstructGSWithSO" => matches!(arguments.len(), 2 | 6),
        "BindInterfaces" => !arguments.is_empty(),
        _ => return None,
    };
    Some(match has_valid_count {
        true => object_literal(cx, EffectObject::CompiledShader, name.location),
        false => call::no_match(cx, name, "function", arguments),
    })
}
