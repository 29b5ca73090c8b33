//! Warnings about conversions and about constants that fold to no proper value.

use hlslc_base::Location;
use hlslc_diagnostics::message::numbers;

use super::Builder;
use crate::constant;
use crate::report::message;
use crate::tree::{Bits, ExpressionId, ExpressionKind};
use crate::types::{Numeric, ScalarType};

/// Warns of an implicit conversion to fewer bits.
#[inline]
pub fn narrowing(build: &mut Builder, from: ScalarType, to: ScalarType, location: Location) {
    if loses_bits(from, to) {
        build.report.object(message::precision_loss(location));
    }
}

#[inline]
fn loses_bits(from: ScalarType, to: ScalarType) -> bool {
    let bits = |scalar: ScalarType| scalar.minimum_bits().map_or(8 * scalar.size(), u32::from);
    let is_sized = |scalar: ScalarType| scalar != ScalarType::Bool && !scalar.is_literal();
    from != to && bits(from) > bits(to) && is_sized(from) && is_sized(to)
}

/// DXC's form of that warning.
pub fn smaller_type(build: &mut Builder, value: ExpressionId, from: Numeric, to: Numeric) {
    if loses_bits(from.scalar, to.scalar)
        && from.scalar.is_float() == to.scalar.is_float()
        && !build.is_untyped(value)
        && build.value(value).is_none()
    {
        build.report.object(message::smaller_type(build.location(value), from, to));
    }
}

/// Checks an implicit conversion of a value's scalars.
#[inline]
pub fn implicit_scalars(build: &mut Builder, value: ExpressionId, from: ScalarType, to: ScalarType) {
    if from == to {
        return;
    }
    if !build.is_untyped(value) {
        narrowing(build, from, to, build.location(value));
    }
    let is_code = build.options.language.uints_are_floats && build.body.frame.function.is_some();
    if is_code && (from, to) == (ScalarType::LiteralInt, ScalarType::Uint) && may_be_negative(build, value) {
        build.body.if_reached(build.location(value), message::negative_uint);
    }
}

/// Whether a component of an integer constant has its sign bit set, or a carry above that.
pub fn has_sign_bit(build: &Builder, value: ExpressionId) -> bool {
    build.value(value).is_some_and(|bits| bits.iter().any(|&bits| bits > i32::MAX as Bits))
}

/// Of a literal, or a choice between literals.
fn may_be_negative(build: &Builder, mut value: ExpressionId) -> bool {
    while let ExpressionKind::Select { then, otherwise, .. } = build.program[value].kind {
        if may_be_negative(build, then) {
            return true;
        }
        value = otherwise;
    }
    has_sign_bit(build, value)
}

/// Warns of a constant float that the integer which it becomes cannot hold.
pub fn out_of_range(build: &mut Builder, value: ExpressionId, to: ScalarType) {
    let Some((bits, from)) = build.value(value).zip(build.ty(value).numeric()) else { return };
    let overflows = |&bits: &Bits| constant::overflows(constant::float(bits, from.scalar), to);
    // The default value of a uniform is no code.
    if from.scalar.is_float() && build.body.frame.function.is_some() && bits.iter().any(overflows) {
        let row = if to.is_unsigned() { numbers::outside_uint } else { numbers::outside_int };
        build.body.if_reached(build.location(value), row);
    }
}

pub fn folded_float_division(build: &mut Builder, divisor: ExpressionId, location: Location) {
    let Some((bits, ty)) = build.value(divisor).zip(build.ty(divisor).numeric()) else { return };
    if bits.iter().any(|&bits| constant::float(bits, ty.scalar) == 0.0) {
        build.body.if_reached(location, numbers::float_division_by_zero);
    }
}

/// fxc takes a root for an exponent of a half, and for other fractions the logarithm of the base.
pub fn folded_power(build: &mut Builder, [base, exponent]: [ExpressionId; 2], location: Location) {
    let (Some(bases), Some(exponents), Some(ty)) = (build.value(base), build.value(exponent), build.ty(base).numeric())
    else {
        return;
    };
    let number = |bits: Bits| constant::float(bits, ty.scalar);
    if !bases.iter().zip(exponents).any(|(&base, &exponent)| number(base) < 0.0 && number(exponent).fract() != 0.0) {
        return;
    }
    if exponents.iter().all(|&exponent| number(exponent).abs() == 0.5) {
        build.body.if_reached(location, numbers::imaginary_root);
    } else {
        build.body.if_reached(location, numbers::negative_power);
        build.body.if_reached(location, numbers::indefinite_logarithm);
    }
}
