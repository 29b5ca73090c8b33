//! An effect's buffers, its variables and the annotations of everything.

use hlslc_base::source::Location;
use hlslc_diagnostics::message::effects as message;
use hlslc_sema::tree::{BufferKind, Modifiers, Storage, Variable, VariableId, effect as tree};
use hlslc_target::{Profile, Stage};
use rustc_hash::FxHashMap;

use super::context::{Context, Result};
use super::reference::fixed_reference;
use super::{assignments, constants, shader, types};
use crate::model::{Buffer, Index, NO_ELEMENT, Parameter, Position, Source, Value};
use crate::states::Owner;
use crate::types::{Kind, ObjectType};

pub fn all(cx: &mut Context<'_>) -> Result<(Vec<Buffer>, Vec<Parameter>)> {
    let (buffers, places) = if cx.is_direct3d9() { Default::default() } else { buffers(cx)? };
    let mut parameters = Vec::new();
    for (id, variable) in cx.program.variables.enumerate().filter(|(_, variable)| variable.is_global_uniform()) {
        let Some(parameter) = parameter(cx, variable, cx.initial_objects(id))? else { continue };
        if let (Kind::Object(object), Value::Objects(elements)) = (&parameter.ty.kind, &parameter.value)
            && object.is_shader()
        {
            cx.shaders.insert(id, elements.clone());
        }
        let place = places.get(&id).copied().unwrap_or(Position::Anywhere);
        let is_shared = match place {
            Position::InBuffer { buffer, .. } => buffers[buffer].is_shared,
            _ => variable.modifiers.contains(Modifiers::SHARED) && (cx.is_child || cx.is_direct3d9()),
        };
        let written = cx.program.effect.globals.get(&id).map_or(&[][..], |global| &global.annotations);
        parameters.push(Parameter { place, is_shared, annotations: annotations(cx, written)?, ..parameter });
    }
    Ok((buffers, parameters))
}

/// Also gives the place of each variable in them.
fn buffers(cx: &mut Context<'_>) -> Result<(Vec<Buffer>, FxHashMap<VariableId, Position>)> {
    let (program, mut buffers, mut places) = (cx.program, Vec::new(), FxHashMap::default());
    for (id, buffer) in program.buffers.enumerate() {
        if buffer.members.is_empty() {
            continue;
        }
        for member in &buffer.members {
            let Storage::Uniform { offset, .. } = program[member.variable].storage else { continue };
            let place = Position::InBuffer { buffer: buffers.len(), offset, is_explicit: member.is_placed };
            places.insert(member.variable, place);
        }
        let (declared, is_texture) = (program.effect.buffers.get(&id), buffer.kind == BufferKind::Texture);
        let (letter, profile) = (if is_texture { b't' } else { b'b' }, Profile::new(Stage::Effect, cx.model));
        buffers.push(Buffer {
            name: cx.text(Some(buffer.name)),
            size: buffer.size,
            is_texture,
            is_shared: cx.is_child && declared.is_some_and(|it| it.is_shared),
            register: program.reservation(buffer.reservations, letter, profile).map(|it| it.index),
            annotations: annotations(cx, declared.map_or(&[], |it| &it.annotations))?,
        });
    }
    Ok((buffers, places))
}

pub fn annotations(cx: &mut Context<'_>, all: &[tree::Annotation]) -> Result<Vec<Parameter>> {
    let mut annotations = Vec::new();
    for tree::Annotation { variable, objects } in all {
        let Some(annotation) = parameter(cx, variable, objects)? else { continue };
        if matches!(annotation.ty.kind, Kind::Object(object) if object != ObjectType::String) && !cx.is_direct3d9() {
            return cx.fail(message::object_annotation(variable.location));
        }
        annotations.push(annotation);
    }
    Ok(annotations)
}

/// `None` for a variable that the format has no place for, such as a `stateblock`.
fn parameter(cx: &mut Context<'_>, variable: &Variable, objects: &[tree::Value]) -> Result<Option<Parameter>> {
    let (layout, location) = (variable.layout(), variable.location);
    let Some(mut ty) = types::describe(cx, layout, location)? else { return Ok(None) };
    let value = match (&mut ty.kind, variable.initializer.and_then(|value| cx.program.constant(value))) {
        (Kind::Object(_) | Kind::Interface, _) if objects.is_empty() => Value::None,
        (Kind::Object(ty), _) => {
            let elements = objects.iter().map(|it| object(cx, *ty, it, location)).collect::<Result<Vec<_>>>()?;
            *ty = shader::stored_type(cx.model, *ty, &elements);
            Value::Objects(elements)
        }
        (Kind::Interface, _) => {
            Value::Objects(objects.iter().map(|it| instance(cx, it, location)).collect::<Result<_>>()?)
        }
        (_, Some(components)) => Value::Numbers(constants::numbers(cx, layout.ty, components)),
        (_, None) => Value::None,
    };
    let semantic = cx.text(variable.semantic.map(|semantic| semantic.text));
    Ok(Some(Parameter { semantic, ..Parameter::new(cx.text(Some(variable.name)), ty, value) }))
}

fn object(cx: &mut Context<'_>, ty: ObjectType, value: &tree::Value, location: Location) -> Result<Source> {
    match value {
        tree::Value::States(block) if ty.has_states() => {
            assignments::of_block(cx, block, Owner::of(ty)).map(Source::States)
        }
        &tree::Value::String(text) if ty == ObjectType::String => Ok(Source::String(cx.text(Some(text)))),
        _ if ty.is_shader() => shader::source(cx, ty, value, location),
        _ => Ok(Source::Null),
    }
}

/// The class instance that an interface starts with. `NULL` has no name.
fn instance(cx: &mut Context<'_>, value: &tree::Value, location: Location) -> Result<Source> {
    let is_null = matches!(value, tree::Value::Null);
    let (name, element) = if is_null { (String::new(), Some(0)) } else { fixed_reference(cx, value, location)? };
    Ok(Source::Element(name, Index::Constant(element.unwrap_or(NO_ELEMENT))))
}
