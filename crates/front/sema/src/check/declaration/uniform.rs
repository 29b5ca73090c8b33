//! Globals that the application sets, their default values, and the buffers that hold them.

use hlslc_base::Location;
use hlslc_diagnostics::message::spirv::lacked_by_dxc;
use hlslc_syntax::ast::{self, Attributes, Name};

use super::{register, variable};
use crate::build::{Builder, composite, conversion, state_value};
use crate::builtins::modifier::Position;
use crate::check::{Checker, attribute, declaration, effect, expression, specifier};
use crate::names::{Binding, NameKind};
use crate::options::Options;
use crate::report::{Checked, message};
use crate::tree::effect::{Global, Value};
use crate::tree::{
    Annotated, Buffer, BufferId, BufferKind, ExpressionId, Modifiers, Reservation, Storage, Variable, VariableId,
};
use crate::types::{Contents, ObjectKind, ScalarType, TypeId, TypeKind};

pub fn declare(
    cx: &mut Checker,
    variable: Variable,
    declared: &ast::Variable,
    given: Attributes,
) -> Checked<VariableId> {
    let annotations = effect::annotations(cx, declared.annotations);
    let (ty, initializer, objects) = match declared.initializer {
        Some(written) if cx.language().has_dxc_declarations && !attribute::specializes(cx, given) => {
            (type_without_default(cx, variable.ty, declared, written)?, None, Vec::new())
        }
        Some(_) => cx.default_value([variable.name], |cx| type_and_default(cx, variable.ty, declared))?,
        None => type_and_default(cx, variable.ty, declared)?,
    };
    check_uniform_type(cx, ty, declared.name)?;
    if variable.modifiers.contains(Modifiers::GLOBALLY_COHERENT) && !can_be_coherent(cx, ty) {
        return cx.fail_at(declared.name, message::invalid_coherence);
    }
    let reservations = register::check(cx, declared.bindings.registers)?;
    register::check_letters(&mut cx.build, reservations, ty)?;
    let has_const_default = initializer.is_some() && variable.modifiers.contains(Modifiers::CONST);
    if has_const_default && cx.language().warns_of_const_defaults && !attribute::specializes(cx, given) {
        cx.build.report.object(message::const_uniform_initializer(variable.location));
    }
    let contents = cx.types().contents(ty);
    let storage = match contents.contains(Contents::OBJECTS) && !contents.contains(Contents::NUMBERS) {
        true => Storage::Resource,
        false => Storage::Uniform { buffer: cx.buffers.current(), offset: 0 },
    };
    let modifiers = variable.modifiers | Modifiers::UNIFORM;
    let variable = Variable { ty, storage, modifiers, reservations, initializer, ..variable };
    // To DXC the members of a buffer are global, as well as in the namespace around that.
    let is_global = cx.language().has_dxc_declarations && cx.buffers.is_directly_in_declared(cx.scopes.space());
    let outer = cx.scopes.enter(if is_global { None } else { cx.scopes.space() });
    let id = variable::bind(cx, variable, declared.name, Position::Global);
    cx.scopes.enter(outer);
    let id = id?;
    if is_global && outer.is_some() {
        cx.declare(declared.name, NameKind::Value, Binding::Variable(id));
    }
    cx.buffers.add(&mut cx.build, id, declared.bindings.pack_offset)?;
    if cx.language().keeps_effects {
        cx.build.program.effect.globals.insert(id, Global { annotations, objects });
    }
    Ok(id)
}

/// The type of a uniform whose initializer is only checked.
fn type_without_default(
    cx: &mut Checker,
    element: TypeId,
    declared: &ast::Variable,
    written: ast::ExpressionId,
) -> Checked<TypeId> {
    cx.build.object_at(true, declared.name, message::ignored_initializer);
    cx.unevaluated(|cx| match specifier::with_inner_dimensions(cx, element, declared.dimensions)? {
        (ty, None) => expression::initializer(cx, written, ty).map(|_| ty),
        (element, Some(at)) => expression::implicit_array(cx, written, element, at).map(|value| cx.build.ty(value)),
    })
}

fn can_be_coherent(cx: &Checker, ty: TypeId) -> bool {
    let types = cx.types();
    match types.object(types.innermost(ty).0).map(|object| object.kind) {
        Some(ObjectKind::AppendBuffer | ObjectKind::ConsumeBuffer) => cx.language().has_dxc_declarations,
        Some(kind) => kind.register_letter() == Some(b'u'),
        None => types.has_objects(ty),
    }
}

fn check_uniform_type(cx: &mut Checker, ty: TypeId, name: Name) -> Checked<()> {
    let (types, Options { profile, language, .. }) = (cx.types(), cx.build.options);
    let (contents, leaf) = (types.contents(ty), types.kind(types.innermost(ty).0));
    let is_half = ty.numeric().is_some_and(|numeric| numeric.scalar == ScalarType::Half);
    match leaf {
        _ if contents.contains(Contents::STREAMS) => cx.fail_at(name, message::global_stream),
        _ if types.has_queries(ty) => cx.fail_at(name, message::uniform_query),
        TypeKind::Object(it) if matches!(it.kind, ObjectKind::Feedback(_)) && language.has_vulkan_limits => {
            cx.fail(lacked_by_dxc(name.location, "sampler feedback"))
        }
        TypeKind::Interface(_) if cx.buffers.is_in_declared() => cx.fail_at(name, message::interface_in_buffer),
        TypeKind::Struct(_) if contents.contains(Contents::OBJECTS) && !language.has_objects_in_structs => {
            cx.fail(message::global_object_in_struct(name.location, &cx.ast[name.symbol], profile))
        }
        _ if is_half && !cx.buffers.is_in_declared() && !language.has_half_globals => {
            cx.fail(message::half_global(name.location, &cx.ast[name.symbol], profile))
        }
        _ => Ok(()),
    }
}

/// The type of a uniform or an annotation, and its default value: as a constant if it is all numbers, and for an effect
/// as objects if it is not.
pub fn type_and_default(
    cx: &mut Checker,
    element: TypeId,
    declared: &ast::Variable,
) -> Checked<(TypeId, Option<ExpressionId>, Vec<Value>)> {
    let (ty, implicit) = uniform_dimensions(cx, element, declared)?;
    let Some(written) = declared.initializer else {
        let ty = implicit.map_or(Ok(ty), |location| unbounded(&mut cx.build, ty, declared.name, location))?;
        return Ok((ty, None, Vec::new()));
    };
    if cx.language().keeps_effects && implicit.is_none() && cx.types().contents(ty).contains(Contents::INTERFACES) {
        return Ok((ty, None, effect::instances(cx, ty, written)?));
    }
    let ast::Expression { kind, location } = cx.ast[written];
    if implicit.is_none() && !matches!(kind, ast::ExpressionKind::Braces(_)) {
        let value = if cx.types().contents(ty).contains(Contents::WIDE) {
            let value = expression::check(cx, written)?;
            let value = with_all_digits(&mut cx.build, value, ty, 0);
            conversion::implicit(&mut cx.build, value, ty)?
        } else {
            expression::initializer(cx, written, ty)?
        };
        variable::check_is_literal(&mut cx.build, value, declared.name)?;
        return Ok(match cx.build.as_constant(value) {
            Some(default) => (ty, Some(default), Vec::new()),
            None => (ty, None, state_value::of_objects(&mut cx.build, &[value])),
        });
    }
    let mut items = expression::items(cx, written)?;
    let ty = implicit.map_or(Ok(ty), |location| items.implicit_array(&mut cx.build, ty, location))?;
    let mut filled = 0u32;
    for value in &mut items.values {
        variable::check_is_literal(&mut cx.build, *value, declared.name)?;
        *value = with_all_digits(&mut cx.build, *value, ty, filled);
        filled = filled.saturating_add(cx.build.components(cx.build.ty(*value)));
    }
    let types = cx.types();
    if !types.has_objects(ty) && items.values.iter().all(|&value| cx.build.value(value).is_some()) {
        return Ok((ty, Some(items.finish(&mut cx.build, ty, location)?), Vec::new()));
    }
    // fxc only counts the components of an initializer with objects in it.
    let is_sampler = types.object(element).is_some_and(|object| object.kind.register_letter() == Some(b's'));
    let is_flat = types.array(ty).is_none_or(|array| array.element == element);
    if !(is_sampler && is_flat) || cx.language().counts_sampler_states {
        items.check_count(&mut cx.build, ty, location)?;
    }
    Ok((ty, None, state_value::of_objects(&mut cx.build, &items.values)))
}

/// As [`specifier::with_inner_dimensions`], but a language may take `[0]` for the `[]` of an unbounded array.
fn uniform_dimensions(cx: &mut Checker, element: TypeId, declared: &ast::Variable) -> Checked<specifier::Unsized> {
    if let [ast::Dimension { size: Some(size), location }, ref inner @ ..] = cx.ast[declared.dimensions]
        && cx.language().zero_length_is_unbounded
        && declared.initializer.is_none()
        && cx.types().object(element).is_some()
        && expression::integer(cx, size)? == Some(0)
    {
        return Ok((specifier::arrays_of(cx, element, inner)?, Some(location)));
    }
    specifier::with_inner_dimensions(cx, element, declared.dimensions)
}

/// Elsewhere a literal becomes a `double` by way of `float`, but a default keeps all its digits. The value is for
/// a component of `ty`.
fn with_all_digits(build: &mut Builder, value: ExpressionId, ty: TypeId, component: u32) -> ExpressionId {
    match build.value(value) {
        Some(&[bits])
            if build.ty(value) == TypeId::scalar(ScalarType::LiteralFloat)
                && build.program.types.component_scalar(ty, component) == Some(ScalarType::Double) =>
        {
            build.constant([bits], TypeId::scalar(ScalarType::Double), build.location(value))
        }
        _ => value,
    }
}

/// The type of `Texture2D all[]`.
fn unbounded(build: &mut Builder, element: TypeId, name: Name, location: Location) -> Checked<TypeId> {
    let object = build.program.types.object(build.program.types.innermost(element).0);
    let is_resource = object.is_some_and(|object| object.kind.register_letter().is_some());
    if !is_resource || !build.options.language.has_unbounded_arrays {
        return build.fail_at(name, message::implicit_array_without_value);
    }
    composite::unbounded(build, element, location)
}

/// A `cbuffer` or a `tbuffer`.
pub fn declare_buffer(cx: &mut Checker, declared: &ast::Buffer) {
    let buffer = Buffer::new(declared.name.symbol, declared.kind, declared.name.location);
    let buffer = Buffer { ordinal: cx.build.next_ordinal(), ..buffer };
    let id = cx.build.program.buffers.push(buffer);
    cx.scopes.add_buffer(id);
    if let Err(reported) = check_buffer_header(cx, declared, id) {
        cx.build.note_failure(reported, declared.name.location);
    }
    cx.buffers.open(id, cx.scopes.space());
    declaration::check_all(cx, declared.members);
    cx.buffers.close(&mut cx.build);
    if cx.language().binds_members_first {
        cx.build.program.buffers[id].ordinal = cx.build.next_ordinal();
    }
}

fn check_buffer_header(cx: &mut Checker, declared: &ast::Buffer, id: BufferId) -> Checked<()> {
    let annotations = effect::annotations(cx, declared.annotations);
    if cx.language().keeps_effects {
        let is_shared = declared.modifiers.contains(ast::Modifiers::SHARED);
        cx.build.program.effect.buffers.insert(id, crate::tree::effect::Buffer { is_shared, annotations });
    }
    attribute::vulkan(cx, declared.attributes, Annotated::Buffer(id))?;
    let has_others = !(declared.modifiers - ast::Modifiers::SINGLE - ast::Modifiers::SHARED).is_empty();
    cx.forbid_at(has_others, declared.name, message::buffer_modifier)?;
    cx.forbid_at(declared.bindings.pack_offset.is_some(), declared.name, message::pack_offset_on_buffer)?;
    cx.build.object_at(declared.bindings.semantic.is_some(), declared.name, message::buffer_semantic);
    let (registers, are_checked) = (&cx.ast[declared.bindings.registers], cx.language().checks_buffer_registers);
    let names_target = registers.iter().any(|register| register.profile.is_some());
    let reservations = register::check_for_buffer(cx, declared.bindings.registers)?;
    cx.build.object_at(are_checked && names_target, declared.name, message::buffer_register_target);
    cx.build.object_at(are_checked && !names_target && registers.len() > 1, declared.name, message::buffer_registers);
    cx.build.program.buffers[id].reservations = reservations;
    let letter = if declared.kind == BufferKind::Constant { b'b' } else { b't' };
    let is_wrong = |it: &Reservation| ![letter, Reservation::SPACE_ONLY].contains(&it.letter) || it.index == u32::MAX;
    if are_checked && cx.build.program[reservations].iter().any(is_wrong) {
        let ast::Name { symbol, location } = declared.name;
        let is_class = cx.language().has_register_classes;
        let row = if is_class { message::buffer_register_class } else { message::buffer_register };
        return cx.fail(row(location, &cx.ast[symbol], char::from(letter)));
    }
    Ok(())
}
