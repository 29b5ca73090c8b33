//! Checks what a state is set to: a constant, a variable, an element of an array or an expression.

use hlslc_base::source::Location;
use hlslc_diagnostics::message::effects as message;
use hlslc_sema::tree::{ExpressionId, FunctionId, effect as tree};
use hlslc_sema::types::{ScalarType, Shape, TypeId};

use super::constants::{components, convert, converted, scalar};
use super::context::{Context, Result};
use super::reference::reference;
use super::{expression, shader, types};
use crate::model::{Index, Source};
use crate::states::{State, StateType};
use crate::types::{NumberType, ObjectType};

pub fn source(cx: &mut Context<'_>, state: &State, value: &tree::Value, location: Location) -> Result<Source> {
    let source = match (state.ty, value, named_type(cx, value)) {
        (_, &tree::Value::Number(ref named, function), _) => return number(cx, state, named, function, location),
        (_, tree::Value::Constants(parts), _) => constant(cx, state, parts),
        (StateType::Object(_), tree::Value::Null, _) => Some(Source::Null),
        (StateType::Object(wanted), _, Some(ty)) => {
            let held = cx.program.types.object(ty).and_then(|object| types::object_type(object.kind));
            reference(cx, value, location)?.filter(|_| held.is_some_and(|held| stands_for(held, wanted)))
        }
        (StateType::Object(wanted), ..) if wanted.is_shader() => Some(shader::source(cx, wanted, value, location)?),
        (StateType::Object(_), ..) => None,
        (_, _, Some(ty)) => reference(cx, value, location)?.filter(|_| ty.numeric().is_some()),
        (ty, &tree::Value::Computed(function), _) => {
            let given = cx.program.types.components(cx.program[function].return_type);
            let (scalar, count) = match ty {
                StateType::Numbers(scalar, count) if cx.is_direct3d9() => (scalar, count.min(given)),
                StateType::Numbers(scalar, count) => (scalar, count),
                _ => (NumberType::Float, given),
            };
            Some(Source::Expression(expression::preshader(cx, function, scalar, count)?))
        }
        _ => None,
    };
    source.map_or_else(|| cx.fail(message::state_type(location, state.name)), Ok)
}

/// The runtime copies the bits of a variable, so one of another type needs the expression `read`.
fn number(cx: &mut Context<'_>, state: &State, name: &tree::Value, read: FunctionId, at: Location) -> Result<Source> {
    let is_copied = match (state.ty, cx.program[read].return_type.numeric()) {
        (StateType::Numbers(wanted, _), Some(given)) if !matches!(given.shape, Shape::Matrix { .. }) => match wanted {
            NumberType::Float => given.scalar.is_float(),
            NumberType::Int | NumberType::Uint => given.scalar.is_integer() && given.scalar != ScalarType::Bool,
            NumberType::Bool => given.scalar == ScalarType::Bool,
        },
        _ => false,
    };
    if !is_copied {
        return source(cx, state, &tree::Value::Computed(read), at);
    }
    Ok(match source(cx, state, name, at)? {
        // It counts a constant index in words, and each element has a register.
        Source::Element(name, Index::Constant(element)) => Source::Element(name, Index::Constant(element * 4)),
        other => other,
    })
}

/// The type of a variable or an element.
fn named_type(cx: &Context<'_>, value: &tree::Value) -> Option<TypeId> {
    match *value {
        tree::Value::Variable(variable) => Some(cx.program[variable].ty),
        tree::Value::Element(array, _) => Some(cx.program.types.innermost(cx.program[array].ty).0),
        _ => None,
    }
}

fn stands_for(held: ObjectType, wanted: ObjectType) -> bool {
    held == wanted || held.is_sampler() && wanted.is_sampler() || held.is_resource() && wanted.is_resource()
}

/// Red, green, blue and perhaps alpha, as a `D3DCOLOR`.
fn packed_color(floats: &[u32]) -> u32 {
    let byte = |at: usize| floats.get(at).map_or(0, |&bits| (f32::from_bits(bits) * 255.0).round() as u8);
    u32::from_be_bytes([byte(3), byte(0), byte(1), byte(2)])
}

fn constant(cx: &Context<'_>, state: &State, parts: &[ExpressionId]) -> Option<Source> {
    let count = components(cx, parts).count();
    if count == 0 {
        return None;
    }
    let typed = |scalar| {
        converted(cx, parts, scalar).into_iter().map(|bits| (scalar, state.share_of(bits).unwrap_or(bits))).collect()
    };
    let mut words: Vec<(NumberType, u32)> = match state.ty {
        // `NULL` and 0 mean the same.
        StateType::Object(_) if converted(cx, parts, NumberType::Bool) == [0] => return Some(Source::Null),
        StateType::Object(_) => return None,
        // The later runtimes convert a constant themselves.
        _ if !cx.is_direct3d9() => {
            let own = |(from, bits)| (scalar(from), convert(from, bits, scalar(from)));
            components(cx, parts).map(own).collect()
        }
        StateType::Numbers(scalar, _) | StateType::Registers(scalar) => typed(scalar),
        StateType::Colour if count > 1 => {
            vec![(NumberType::Int, packed_color(&converted(cx, parts, NumberType::Float)))]
        }
        StateType::Colour => typed(NumberType::Int),
    };
    match state.ty {
        StateType::Numbers(_, wanted) if count == 1 && !cx.is_direct3d9() => words.resize(wanted as usize, words[0]),
        StateType::Numbers(_, wanted) if count >= wanted as usize => words.truncate(wanted as usize),
        StateType::Numbers(..) if !cx.is_direct3d9() => return None,
        _ => {}
    }
    Some(Source::Constant(words))
}
