//! Checks what a state is set to: a constant, a variable, an element of an array or an expression.

use hlslc_base::source::Location;
use hlslc_diagnostics::Code;
use hlslc_sema::tree::effect as tree;
use hlslc_sema::tree::{Bits, ExpressionId, FunctionId};
use hlslc_sema::types::{Scalar as HlslScalar, Shape, TypeId};

use super::{Context, Result, expression, shader, types};
use crate::model::{Index, ObjectType, Scalar, Source};
use crate::states::{State, StateType};

pub(super) const WRONG_VALUE: Code = Code(3534);
pub(super) const OUT_OF_BOUNDS: Code = Code(3504);

pub(super) fn source(cx: &mut Context<'_>, state: &State, value: &tree::Value, location: Location) -> Result<Source> {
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
                _ => (Scalar::Float, given),
            };
            Some(Source::Expression(expression::preshader(cx, function, scalar, count)?))
        }
        _ => None,
    };
    let message = || format!("the value has the wrong type for '{}'", state.name);
    source.map_or_else(|| cx.fail(WRONG_VALUE, location, message()), Ok)
}

/// The runtime copies the bits of a variable, so one of another type needs an expression.
fn number(
    cx: &mut Context<'_>,
    state: &State,
    named: &tree::Value,
    function: FunctionId,
    location: Location,
) -> Result<Source> {
    let is_copied = match (state.ty, cx.program[function].return_type.numeric()) {
        (StateType::Numbers(wanted, _), Some(given)) if !matches!(given.shape, Shape::Matrix { .. }) => match wanted {
            Scalar::Float => given.scalar.is_float(),
            Scalar::Int | Scalar::Uint => given.scalar.is_integer() && given.scalar != HlslScalar::Bool,
            Scalar::Bool => given.scalar == HlslScalar::Bool,
        },
        _ => false,
    };
    if !is_copied {
        return source(cx, state, &tree::Value::Computed(function), location);
    }
    Ok(match source(cx, state, named, location)? {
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

/// A variable or an element, by name.
fn reference(cx: &mut Context<'_>, value: &tree::Value, location: Location) -> Result<Option<Source>> {
    let (array, index) = match value {
        &tree::Value::Variable(variable) => return Ok(Some(Source::Variable(cx.name_of(variable)))),
        tree::Value::Element(array, index) => (*array, &**index),
        _ => return Ok(None),
    };
    let length = cx.program.types.innermost(cx.program[array].ty).1;
    let index = match *index {
        tree::Value::Variable(variable) => Index::Variable(cx.name_of(variable)),
        tree::Value::Computed(function) => Index::Expression(expression::preshader(cx, function, Scalar::Uint, 1)?),
        _ => match whole_number(cx, index) {
            Some(index) if index < length => Index::Constant(index),
            _ => return cx.fail(OUT_OF_BOUNDS, location, "array index out of bounds"),
        },
    };
    Ok(Some(Source::Element(cx.name_of(array), index)))
}

/// The name of a variable that must be known now, and the element if it is an array's.
pub(super) fn fixed_reference(
    cx: &mut Context<'_>,
    value: &tree::Value,
    location: Location,
) -> Result<(String, Option<u32>)> {
    match reference(cx, value, location)? {
        Some(Source::Variable(name)) => Ok((name, None)),
        Some(Source::Element(name, Index::Constant(element))) => Ok((name, Some(element))),
        _ => cx.fail(WRONG_VALUE, location, "a variable, or an element at a literal index, is expected"),
    }
}

/// The value of one constant scalar.
pub(super) fn whole_number(cx: &Context<'_>, value: &tree::Value) -> Option<u32> {
    let tree::Value::Constants(parts) = value else { return None };
    <[u32; 1]>::try_from(converted(cx, parts, Scalar::Uint)).ok().map(|[only]| only)
}

fn components<'a>(cx: &'a Context<'_>, parts: &'a [ExpressionId]) -> impl Iterator<Item = (HlslScalar, Bits)> {
    parts.iter().flat_map(move |&part| {
        let scalar = move |component| {
            cx.program.types.component_scalar(cx.program.type_of(part), component).unwrap_or(HlslScalar::Int)
        };
        (0..).map(scalar).zip(cx.program.constant(part).unwrap_or_default().iter().copied())
    })
}

fn converted(cx: &Context<'_>, parts: &[ExpressionId], to: Scalar) -> Vec<u32> {
    components(cx, parts).map(|(from, bits)| convert(from, bits, to)).collect()
}

pub(super) fn convert(from: HlslScalar, bits: Bits, to: Scalar) -> u32 {
    let number = match from {
        HlslScalar::LiteralFloat | HlslScalar::Double => f64::from_bits(bits),
        _ if from.is_float() => f32::from_bits(bits as u32).into(),
        _ if to != Scalar::Float && to != Scalar::Bool => return bits as u32,
        HlslScalar::LiteralInt => bits as i64 as f64,
        _ if from.is_unsigned() => (bits as u32).into(),
        _ => (bits as i32).into(),
    };
    match to {
        Scalar::Float => (number as f32).to_bits(),
        Scalar::Bool => (number != 0.0).into(),
        Scalar::Int | Scalar::Uint => number as i64 as u32,
    }
}

/// Red, green, blue and perhaps alpha, as a `D3DCOLOR`.
fn packed_color(floats: &[u32]) -> u32 {
    let byte = |at: usize| floats.get(at).map_or(0, |&bits| (f32::from_bits(bits) * 255.0).round() as u8);
    u32::from_be_bytes([byte(3), byte(0), byte(1), byte(2)])
}

fn constant(cx: &Context<'_>, state: &State, parts: &[ExpressionId]) -> Option<Source> {
    let count = Some(components(cx, parts).count()).filter(|&count| count > 0)?;
    let typed = |scalar| {
        converted(cx, parts, scalar).into_iter().map(|bits| (scalar, state.share_of(bits).unwrap_or(bits))).collect()
    };
    let mut words: Vec<(Scalar, u32)> = match state.ty {
        // `NULL` and 0 mean the same.
        StateType::Object(_) => return (converted(cx, parts, Scalar::Bool) == [0]).then_some(Source::Null),
        // The later runtimes convert a constant themselves.
        _ if !cx.is_direct3d9() => {
            let own = |(from, bits)| (types::scalar(from), convert(from, bits, types::scalar(from)));
            components(cx, parts).map(own).collect()
        }
        StateType::Numbers(scalar, _) | StateType::Registers(scalar) => typed(scalar),
        StateType::Colour if count > 1 => vec![(Scalar::Int, packed_color(&converted(cx, parts, Scalar::Float)))],
        StateType::Colour => typed(Scalar::Int),
    };
    match state.ty {
        StateType::Numbers(_, wanted) if count == 1 && !cx.is_direct3d9() => words.resize(wanted as usize, words[0]),
        StateType::Numbers(_, wanted) if count >= wanted as usize => words.truncate(wanted as usize),
        StateType::Numbers(..) if !cx.is_direct3d9() => return None,
        _ => {}
    }
    Some(Source::Constant(words))
}
