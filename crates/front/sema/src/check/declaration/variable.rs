//! Globals, locals and statics.

use hlslc_base::id::List;
use hlslc_base::source::Location;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast::{self, Modifiers as Written, Name};
use hlslc_target::{Model, Stage};

use super::{Position, buffer, find_space, modifier, redefinition, register};
use crate::check::context::Context;
use crate::check::initializer::{self, Items};
use crate::check::scope::{Binding, NameKind};
use crate::check::specifier::{self, Specified};
use crate::check::{Checked, attribute, conversion, effect, expression, state_value};
use crate::tree::effect::{Global, Value};
use crate::tree::{
    Arm, Block, BranchHint, ExpressionId, ExpressionKind, Modifiers, Semantic, Statement, StatementKind, Storage,
    Variable, VariableId, VulkanTarget,
};
use crate::types::{Array, ArrayRole, Contents, ObjectKind, Scalar, TypeId, TypeKind};

pub fn declare(
    cx: &mut Context,
    position: Position,
    attributes: List<ast::Attribute>,
    specified: Specified,
    declared: &ast::Variable,
) -> Checked<()> {
    let modifiers = modifier::check(cx, position, specified.modifiers, declared.name)?;
    if specified.ty == TypeId::VOID {
        // fxc lets a local be declared so, though not be used.
        if position == Position::Local && declared.initializer.is_none() {
            return Ok(());
        }
        return cx.fail_at(declared.name, message::void_variable);
    }
    if !declared.qualifier.is_empty() {
        return define_static_member(cx, specified, declared);
    }
    let variable = Variable { modifiers, ..new_variable(cx, specified, declared) };
    let is_static = specified.modifiers.contains(Written::STATIC);
    let id = match position {
        Position::Global if specified.modifiers.contains(Written::GROUPSHARED) => group_shared(cx, variable, declared)?,
        Position::Global if is_static => {
            private(cx, Variable { storage: Storage::Static, ..variable }, declared, position)?
        }
        Position::Global => uniform(cx, variable, declared, attribute::specializes(cx, attributes))?,
        _ => {
            check_local_bindings(cx, declared)?;
            let storage = if is_static { Storage::StaticLocal } else { Storage::Local };
            private(cx, Variable { storage, ..variable }, declared, position)?
        }
    };
    attribute::vulkan(cx, attributes, VulkanTarget::Variable(id))
}

/// A local with the element's type, and no modifiers, registers or initializer.
pub fn new_variable(cx: &mut Context, specified: Specified, declared: &ast::Variable) -> Variable {
    Variable {
        majority: specified.majority.unwrap_or(cx.options.majority),
        type_alias: specified.alias,
        ordinal: cx.next_ordinal(),
        semantic: semantic(cx, &declared.bindings),
        ..Variable::local(declared.name.symbol, specified.ty, declared.name.location)
    }
}

pub fn semantic(cx: &mut Context, bindings: &ast::Bindings) -> Option<Semantic> {
    bindings.semantic.map(|name| Semantic { text: name.symbol, location: name.location, ordinal: cx.next_ordinal() })
}

fn check_local_bindings(cx: &mut Context, declared: &ast::Variable) -> Checked<()> {
    if !declared.annotations.is_empty() {
        cx.fail_at(declared.name, message::local_annotations)
    } else if declared.bindings.semantic.is_some() {
        cx.fail_at(declared.name, message::local_semantic)
    } else if let Some(offset) = declared.bindings.pack_offset {
        buffer::misplaced_pack_offset(cx, offset)
    } else {
        Ok(())
    }
}

fn bind(cx: &mut Context, variable: Variable, name: Name, position: Position) -> Checked<VariableId> {
    let is_taken = match cx.scopes.declared_here(name.symbol, NameKind::Value) {
        None => position == Position::Global && cx.scopes.declared_here(name.symbol, NameKind::Function).is_some(),
        Some(Binding::LoopVariable(_)) => false,
        Some(_) if position == Position::LoopStart => {
            cx.diagnostics.push(message::loop_variable_conflict(name.location, &cx.ast[name.symbol]));
            false
        }
        Some(_) => true,
    };
    if is_taken {
        return Err(redefinition(cx, name));
    }
    let id = cx.program.variables.push(variable);
    let binding = if position == Position::LoopStart { Binding::LoopVariable(id) } else { Binding::Variable(id) };
    cx.scopes.declare(name.symbol, NameKind::Value, binding);
    Ok(id)
}

fn group_shared(cx: &mut Context, variable: Variable, declared: &ast::Variable) -> Checked<VariableId> {
    let ty = specifier::with_dimensions(cx, variable.ty, declared.dimensions)?;
    if cx.program.types.contents(ty).contains(Contents::OBJECTS) {
        return cx.fail_at(declared.name, message::groupshared_object);
    }
    // Nothing initializes groupshared memory, so the value is only checked.
    declared.initializer.map(|value| initializer::check(cx, value, ty)).transpose()?;
    bind(cx, Variable { ty, storage: Storage::GroupShared, ..variable }, declared.name, Position::Global)
}

/// A local or a static.
fn private(
    cx: &mut Context,
    mut variable: Variable,
    declared: &ast::Variable,
    position: Position,
) -> Checked<VariableId> {
    let name = declared.name;
    // A local `ConstantBuffer<T>` is a `const T`.
    if let Some(contents) = conversion::buffer_contents(&cx.program.types, variable.ty) {
        (variable.ty, variable.modifiers) = (contents, variable.modifiers | Modifiers::CONST);
    }
    let written = declared.initializer.filter(|&value| !effect::check_bare_blocks(cx, value));
    let (mark, local_uses) = (cx.writes.mark(&cx.program), cx.body.local_uses);
    let (id, value) = match (specifier::with_inner_dimensions(cx, variable.ty, declared.dimensions)?, written) {
        ((ty, None), _) => {
            let id = bind(cx, Variable { ty, ..variable }, name, position)?;
            (id, written.map(|value| initializer::check(cx, value, ty)).transpose()?)
        }
        ((element, Some(location)), Some(written)) => {
            let mut items = Items::of(cx, written)?;
            items.fit_interfaces(cx, element)?;
            let ty = items.implicit_array(cx, element, location)?;
            let value = items.build(cx, ty, location)?;
            (bind(cx, Variable { ty, ..variable }, name, position)?, Some(value))
        }
        (_, None) => return cx.fail_at(name, message::implicit_array_without_value),
    };
    if variable.storage == Storage::Local {
        let is_patch = cx.program.types.array(variable.ty).is_some_and(|array| array.role != ArrayRole::Plain);
        if value.is_none() && (variable.modifiers.contains(Modifiers::CONST) || is_patch) {
            return cx.fail_at(name, message::missing_initializer);
        }
        cx.program.variables[id].initializer = value;
        cx.statements.push(Statement { kind: StatementKind::Declare(id), location: name.location });
        return Ok(id);
    }
    if value.is_none() && cx.program.types.contents(variable.ty).contains(Contents::NUMBERS | Contents::OBJECTS) {
        return cx.fail_at(name, message::mixed_static);
    }
    cx.program.statics.push(id);
    match value {
        Some(value) if cx.body.local_uses > local_uses && cx.value(value).is_none() => initialize_once(cx, id, value),
        _ => {
            cx.program.variables[id].initializer = value;
            cx.writes.end_static_initializer(&mut cx.program, mark);
        }
    }
    Ok(id)
}

/// Initializes a static local from other locals, the first time that control reaches it.
fn initialize_once(cx: &mut Context, id: VariableId, value: ExpressionId) {
    let Variable { ty, location, .. } = cx.program[id];
    let done =
        Variable { storage: Storage::StaticLocal, ..Variable::local(cx.known.temporary, TypeId::BOOL, location) };
    let done = cx.program.variables.push(done);
    cx.program.statics.push(done);
    let yes = cx.constant([1], TypeId::BOOL, location);
    let stores = [(id, ty, value), (done, TypeId::BOOL, yes)].map(|(variable, ty, value)| {
        cx.program.variables[variable].is_written = true;
        cx.writes.store(variable);
        let place = cx.node(ExpressionKind::Variable(variable), ty, location);
        let kind = StatementKind::Evaluate(cx.node(ExpressionKind::Assign { place, value }, ty, location));
        Statement { kind, location }
    });
    let condition = cx.node(ExpressionKind::Variable(done), TypeId::BOOL, location);
    let arms = cx.program.arms.add([Arm { condition, body: Block::EMPTY, hint: BranchHint::None, location }]);
    let kind = StatementKind::If { arms, otherwise: cx.program.statements.add(stores) };
    cx.statements.push(Statement { kind, location });
}

/// `static float S::scale = 2;`
fn define_static_member(cx: &mut Context, specified: Specified, declared: &ast::Variable) -> Checked<()> {
    let space = find_space(cx, &cx.ast[declared.qualifier])?;
    let member = space.and_then(|space| cx.scopes.own_member(space, declared.name.symbol, NameKind::Value));
    let Some(Binding::Variable(id)) = member else {
        return cx.fail_at(declared.name, message::no_static_member);
    };
    let ty = specifier::with_dimensions(cx, specified.ty, declared.dimensions)?;
    if ty != cx.program[id].ty || cx.program[id].storage != Storage::Static {
        return cx.fail_at(declared.name, message::static_member_differs);
    }
    let Some(written) = declared.initializer else { return Ok(()) };
    let mark = cx.writes.mark(&cx.program);
    cx.program.variables[id].initializer = Some(initializer::check(cx, written, ty)?);
    cx.writes.end_static_initializer(&mut cx.program, mark);
    cx.program.statics.retain(|&other| other != id);
    cx.program.statics.push(id);
    Ok(())
}

/// A global that the application sets.
fn uniform(
    cx: &mut Context,
    variable: Variable,
    declared: &ast::Variable,
    is_specialized: bool,
) -> Checked<VariableId> {
    let annotations = effect::annotations(cx, declared.annotations);
    let (ty, initializer, objects) = uniform_type_and_default(cx, variable.ty, declared)?;
    check_uniform_type(cx, ty, declared.name)?;
    if variable.modifiers.contains(Modifiers::GLOBALLY_COHERENT) && !can_be_coherent(cx, ty) {
        return cx.fail_at(declared.name, message::invalid_coherence);
    }
    let reservations = register::check(cx, declared.bindings.registers)?;
    register::check_letters(cx, reservations, ty)?;
    let profile = cx.options.profile;
    let is_for_shader_model_4 = !profile.is_direct3d9() && profile.stage != Stage::Effect;
    if initializer.is_some()
        && variable.modifiers.contains(Modifiers::CONST)
        && is_for_shader_model_4
        && !is_specialized
    {
        cx.diagnostics.push(message::const_uniform_initializer(variable.location));
    }
    let contents = cx.program.types.contents(ty);
    let storage = match contents.contains(Contents::OBJECTS) && !contents.contains(Contents::NUMBERS) {
        true => Storage::Resource,
        false => Storage::Uniform { buffer: buffer::current(cx), offset: 0 },
    };
    let modifiers = variable.modifiers | Modifiers::UNIFORM;
    let variable = Variable { ty, storage, modifiers, reservations, initializer, ..variable };
    let id = bind(cx, variable, declared.name, Position::Global)?;
    buffer::add(cx, id, &declared.bindings)?;
    if effect::is_kept(cx) {
        cx.program.effect.globals.insert(id, Global { annotations, objects });
    }
    Ok(id)
}

fn can_be_coherent(cx: &Context, ty: TypeId) -> bool {
    let types = &cx.program.types;
    match types.object(types.innermost(ty).0).map(|object| object.kind) {
        Some(ObjectKind::AppendBuffer | ObjectKind::ConsumeBuffer) => false,
        Some(kind) => kind.register_letter() == Some(b'u'),
        None => types.contents(ty).contains(Contents::OBJECTS),
    }
}

fn check_uniform_type(cx: &mut Context, ty: TypeId, name: Name) -> Checked<()> {
    let (types, profile) = (&cx.program.types, cx.options.profile);
    let (contents, leaf) = (types.contents(ty), types.kind(types.innermost(ty).0));
    let is_effect = profile.stage == Stage::Effect;
    match leaf {
        _ if contents.contains(Contents::STREAMS) => cx.fail_at(name, message::global_stream),
        TypeKind::Interface(_) if cx.buffer.is_some() => cx.fail_at(name, message::interface_in_buffer),
        TypeKind::Struct(_) if contents.contains(Contents::OBJECTS) && (profile.model < Model::V5_0 || is_effect) => {
            cx.fail(message::global_object_in_struct(name.location, &cx.ast[name.symbol], profile))
        }
        TypeKind::Numeric(numeric)
            if numeric.scalar == Scalar::Half
                && ty.numeric().is_some()
                && cx.buffer.is_none()
                && !cx.options.backwards_compatible
                && !cx.options.vulkan
                && !is_effect =>
        {
            cx.fail(message::half_global(name.location, &cx.ast[name.symbol], profile))
        }
        _ => Ok(()),
    }
}

/// The type of a uniform or an annotation, and its default value: as a constant if it is all numbers, and for an effect
/// as objects if it is not.
pub fn uniform_type_and_default(
    cx: &mut Context,
    element: TypeId,
    declared: &ast::Variable,
) -> Checked<(TypeId, Option<ExpressionId>, Vec<Value>)> {
    let (ty, implicit) = uniform_dimensions(cx, element, declared)?;
    let Some(written) = declared.initializer else {
        return Ok((implicit.map_or(Ok(ty), |location| unbounded(cx, ty, declared.name, location))?, None, Vec::new()));
    };
    if effect::is_kept(cx) && implicit.is_none() && cx.program.types.contents(ty).contains(Contents::INTERFACES) {
        return Ok((ty, None, effect::instances(cx, ty, written)?));
    }
    let ast::Expression { kind, location } = cx.ast[written];
    if implicit.is_none() && !matches!(kind, ast::ExpressionKind::Braces(_)) {
        let value = if cx.program.types.contents(ty).contains(Contents::DOUBLES) {
            let value = expression::check(cx, written)?;
            let value = with_all_digits(cx, value, ty, 0);
            conversion::implicit(cx, value, ty)?
        } else {
            initializer::check(cx, written, ty)?
        };
        check_is_literal(cx, value, declared.name)?;
        let default = default_value(cx, value);
        return Ok((ty, default, state_value::of_objects(cx, default.map_or(std::slice::from_ref(&value), |_| &[]))));
    }
    let mut items = Items::of(cx, written)?;
    let ty = implicit.map_or(Ok(ty), |location| items.implicit_array(cx, ty, location))?;
    let mut filled = 0u32;
    for value in &mut items.values {
        check_is_literal(cx, *value, declared.name)?;
        *value = with_all_digits(cx, *value, ty, filled);
        filled = filled.saturating_add(cx.components(cx.ty(*value)));
    }
    let types = &cx.program.types;
    if !types.contents(ty).contains(Contents::OBJECTS) && items.values.iter().all(|&value| cx.value(value).is_some()) {
        return Ok((ty, Some(items.build(cx, ty, location)?), Vec::new()));
    }
    // fxc only counts the components of an initializer with objects in it. Shader model 5.1 skips samplers' states.
    let is_sampler = types.object(element).is_some_and(|object| object.kind.register_letter() == Some(b's'));
    let is_flat = types.array(ty).is_none_or(|array| array.element == element);
    if !(is_sampler && is_flat && cx.options.profile.model >= Model::V5_1) {
        items.check_count(cx, ty, location)?;
    }
    Ok((ty, None, state_value::of_objects(cx, &items.values)))
}

/// As [`specifier::with_inner_dimensions`], but shader model 5.1 takes `[0]` for the `[]` of an unbounded array.
fn uniform_dimensions(
    cx: &mut Context,
    element: TypeId,
    declared: &ast::Variable,
) -> Checked<(TypeId, Option<Location>)> {
    if let [ast::Dimension { size: Some(size), location }, ref inner @ ..] = cx.ast[declared.dimensions]
        && cx.options.profile.model >= Model::V5_1
        && declared.initializer.is_none()
        && cx.program.types.object(element).is_some()
        && expression::integer(cx, size)? == Some(0)
    {
        let mut ty = element;
        for dimension in inner.iter().rev() {
            ty = specifier::with_dimension(cx, ty, dimension)?;
        }
        return Ok((ty, Some(location)));
    }
    specifier::with_inner_dimensions(cx, element, declared.dimensions)
}

/// Elsewhere a literal becomes a `double` by way of `float`, but a default keeps all its digits. The value is for
/// a component of `ty`.
fn with_all_digits(cx: &mut Context, value: ExpressionId, ty: TypeId, component: u32) -> ExpressionId {
    match cx.value(value) {
        Some(&[bits])
            if cx.ty(value) == TypeId::scalar(Scalar::LiteralFloat)
                && cx.program.types.component_scalar(ty, component) == Some(Scalar::Double) =>
        {
            cx.constant([bits], TypeId::scalar(Scalar::Double), cx.location(value))
        }
        _ => value,
    }
}

/// A value as a `Constant` node, if it is all numbers.
pub fn default_value(cx: &mut Context, value: ExpressionId) -> Option<ExpressionId> {
    match cx.program[value].kind {
        ExpressionKind::Constant(_) => Some(value),
        ExpressionKind::Variable(variable) => cx.value(value).and(cx.program[variable].initializer),
        _ => None,
    }
}

pub fn check_is_literal(cx: &mut Context, value: ExpressionId, name: Name) -> Checked<()> {
    match cx.program[value].kind {
        ExpressionKind::Null | ExpressionKind::String(_) => Ok(()),
        _ if cx.value(value).is_some() => Ok(()),
        _ => cx.fail_at(name, message::initializer_not_literal),
    }
}

/// The type of `Texture2D all[]`.
pub fn unbounded(cx: &mut Context, element: TypeId, name: Name, location: Location) -> Checked<TypeId> {
    let object = cx.program.types.object(cx.program.types.innermost(element).0);
    let is_resource = object.map(|object| object.kind).and_then(ObjectKind::register_letter).is_some();
    if !is_resource || cx.options.profile.model < Model::V5_1 && !cx.options.vulkan {
        return cx.fail_at(name, message::implicit_array_without_value);
    }
    specifier::array(cx, Array { element, length: Array::UNBOUNDED, role: ArrayRole::Plain }, location)
}
