//! Constants of the source, converted to the four types that an effect has.

use hlslc_sema::tree::{Bits, ExpressionId, effect as tree};
use hlslc_sema::types::{ScalarType, TypeId};

use super::context::Context;
use crate::types::NumberType;

/// The value of one constant scalar.
pub fn whole_number(cx: &Context<'_>, value: &tree::Value) -> Option<u32> {
    let tree::Value::Constants(parts) = value else { return None };
    <[u32; 1]>::try_from(converted(cx, parts, NumberType::Uint)).ok().map(|[only]| only)
}

pub fn components<'a>(cx: &'a Context<'_>, parts: &'a [ExpressionId]) -> impl Iterator<Item = (ScalarType, Bits)> {
    parts.iter().flat_map(move |&part| {
        let scalar = move |component| {
            cx.program.types.component_scalar(cx.program.type_of(part), component).unwrap_or(ScalarType::Int)
        };
        (0..).map(scalar).zip(cx.program.constant(part).unwrap_or_default().iter().copied())
    })
}

pub fn converted(cx: &Context<'_>, parts: &[ExpressionId], to: NumberType) -> Vec<u32> {
    components(cx, parts).map(|(from, bits)| convert(from, bits, to)).collect()
}

pub fn convert(from: ScalarType, bits: Bits, to: NumberType) -> u32 {
    let number = match from {
        ScalarType::LiteralFloat | ScalarType::Double => f64::from_bits(bits),
        _ if from.is_float() => f32::from_bits(bits as u32).into(),
        _ if to != NumberType::Float && to != NumberType::Bool => return bits as u32,
        _ if from.is_unsigned() => (bits as u32).into(),
        _ => (bits as i32).into(),
    };
    match to {
        NumberType::Float => (number as f32).to_bits(),
        NumberType::Bool => (number != 0.0).into(),
        NumberType::Int | NumberType::Uint => number as i64 as u32,
    }
}

pub fn scalar(scalar: ScalarType) -> NumberType {
    match scalar {
        ScalarType::Bool => NumberType::Bool,
        _ if scalar.is_float() => NumberType::Float,
        _ if scalar.is_unsigned() => NumberType::Uint,
        _ => NumberType::Int,
    }
}

/// A constant's words, in the order of the source whatever a matrix's majority.
pub fn numbers(cx: &Context<'_>, ty: TypeId, components: &[Bits]) -> Vec<u32> {
    let word = |(component, &bits): (u32, &Bits)| match cx.program.types.component_scalar(ty, component) {
        Some(from @ ScalarType::Double) => convert(from, bits, NumberType::Float),
        Some(ScalarType::Bool) if !cx.is_direct3d9() => (bits as u32).wrapping_neg(),
        _ => bits as u32,
    };
    (0..).zip(components).map(word).collect()
}
