//! Arithmetic on the components of constants. An operation that deserves a diagnostic, such as a division by zero,
//! has no result here: it stays in the tree, and is reported if it survives.

pub mod fold;

use hlslc_base::scalar::{flush, fraction, half_to_float, nearest_half};
use hlslc_syntax::ast::BinaryOperator;

use crate::types::ScalarType;

/// One component of a constant. A `bool` is 0 or 1, and a literal float a `double`. Any other type has the bits that
/// it has in a buffer, with zeros above them.
pub type Bits = u64;

/// Marks a literal whose sum has wrapped around, where integers are floats.
pub const CARRY: Bits = 1 << 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    /// Of an integer or a float.
    Negate,
    /// Of a `bool`.
    Not,
    /// Of an integer.
    Complement,
}

/// The value of a `bool` or an integer.
pub fn integer(bits: Bits, scalar: ScalarType) -> i128 {
    match scalar.held_as() {
        _ if scalar.is_unsigned() => bits.into(),
        ScalarType::Int64 | ScalarType::LiteralInt64 => (bits as i64).into(),
        ScalarType::Int16 => (bits as i16).into(),
        _ => (bits as i32).into(),
    }
}

fn is_double(scalar: ScalarType) -> bool {
    matches!(scalar, ScalarType::Double | ScalarType::LiteralFloat | ScalarType::LiteralFloat64)
}

/// The value of any scalar.
pub fn float(bits: Bits, scalar: ScalarType) -> f64 {
    match scalar.held_as() {
        _ if is_double(scalar) => f64::from_bits(bits),
        ScalarType::Float16 => half_to_float(bits as u32).into(),
        _ if scalar.is_float() => f32::from_bits(bits as u32).into(),
        _ if scalar.is_unsigned() => bits as f64,
        _ => integer(bits, scalar) as i64 as f64,
    }
}

/// A value that the type cannot hold wraps around.
pub fn from_integer(value: i128, scalar: ScalarType) -> Bits {
    match scalar {
        ScalarType::Bool => Bits::from(value != 0),
        _ => value as Bits & Bits::MAX >> (64 - 8 * scalar.size()),
    }
}

/// Conversions to integers saturate.
pub fn from_float(value: f64, scalar: ScalarType) -> Bits {
    match scalar.held_as() {
        _ if is_double(scalar) => value.to_bits(),
        ScalarType::Bool => Bits::from(value != 0.0),
        ScalarType::Float16 => nearest_half(value).into(),
        _ if scalar.is_float() => (value as f32).to_bits().into(),
        _ => from_integer((value as i128).clamp(least(scalar), most(scalar)), scalar),
    }
}

/// The least value of a type of integers.
fn least(scalar: ScalarType) -> i128 {
    if scalar.is_unsigned() { 0 } else { -1 << (8 * scalar.size() - 1) }
}

fn most(scalar: ScalarType) -> i128 {
    least(scalar) + (1 << (8 * scalar.size())) - 1
}

/// Whether a float lies outside what a type of integers holds. Minimum precision counts as 32 bits.
pub fn overflows(value: f64, scalar: ScalarType) -> bool {
    scalar.is_integer() && !(least(scalar)..=most(scalar)).contains(&(value as i128))
}

#[inline]
pub fn convert(bits: Bits, from: ScalarType, to: ScalarType) -> Bits {
    if from == to {
        bits
    } else if from == ScalarType::LiteralFloat {
        // fxc's literal becomes anything by way of `float`. Only one with the suffix `L` keeps a double's precision.
        let rounded = float(bits, from) as f32;
        from_float(if to == ScalarType::Bool { flush(rounded) } else { rounded }.into(), to)
    } else if !from.is_float() && from.size() == 8 && to.is_float() && to.size() == 4 && !is_double(to) {
        // By way of a double it would be rounded twice.
        (integer(bits, from) as f32).to_bits().into()
    } else if from.is_float() || to.is_float() {
        from_float(float(bits, from), to)
    } else {
        from_integer(integer(bits, from), to)
    }
}

pub fn unary(operator: UnaryOperator, bits: Bits, scalar: ScalarType) -> Bits {
    match operator {
        UnaryOperator::Negate if scalar.is_float() => from_float(-float(bits, scalar), scalar),
        UnaryOperator::Negate => from_integer(-integer(bits, scalar), scalar),
        UnaryOperator::Not => bits ^ 1,
        UnaryOperator::Complement => from_integer(!integer(bits, scalar), scalar),
    }
}

/// Both operands are of `scalar`.
pub fn binary(operator: BinaryOperator, left: Bits, right: Bits, scalar: ScalarType) -> Option<Bits> {
    if scalar.is_float() {
        float_binary(operator, left, right, scalar)
    } else {
        integer_binary(operator, integer(left, scalar), integer(right, scalar), scalar)
    }
}

fn integer_binary(operator: BinaryOperator, left: i128, right: i128, scalar: ScalarType) -> Option<Bits> {
    let count = right as u32 & (8 * scalar.size() - 1);
    let result = match operator {
        BinaryOperator::Add => left + right,
        BinaryOperator::Subtract => left - right,
        BinaryOperator::Multiply => left.wrapping_mul(right),
        BinaryOperator::Divide => left.checked_div(right)?,
        BinaryOperator::Remainder => left.checked_rem(right)?,
        BinaryOperator::ShiftLeft => left << count,
        BinaryOperator::ShiftRight => left >> count,
        BinaryOperator::BitAnd | BinaryOperator::And => left & right,
        BinaryOperator::BitOr | BinaryOperator::Or => left | right,
        BinaryOperator::BitXor => left ^ right,
        _ => return operator.compare(left, right).map(Bits::from),
    };
    Some(from_integer(result, scalar))
}

/// Shaders compute a remainder from the fraction of a 32-bit quotient, so that of 1 and 0.1 is 0, and not nearly 0.1.
/// This is the exact remainder, unless that lies at the other end of the divisor's range.
pub fn float_remainder(a: f64, b: f64) -> f64 {
    let quotient = a as f32 / b as f32;
    let computed = f64::from(fraction(quotient.abs()).copysign(quotient) * b as f32);
    if (a % b - computed).abs() > b.abs() / 2.0 && quotient.abs() < (1 << 22) as f32 { computed } else { a % b }
}

fn float_binary(operator: BinaryOperator, left: Bits, right: Bits, scalar: ScalarType) -> Option<Bits> {
    let is_wide = is_double(scalar);
    let flushed = |value: f64| if is_wide { value } else { flush(value as f32).into() };
    let (left, right) = (flushed(float(left, scalar)), flushed(float(right, scalar)));
    let result = match operator {
        BinaryOperator::Add => left + right,
        BinaryOperator::Subtract => left - right,
        BinaryOperator::Multiply => left * right,
        BinaryOperator::Divide => left / right,
        BinaryOperator::Remainder if scalar.size() != 4 => left % right,
        BinaryOperator::Remainder => float_remainder(left, right),
        _ => return operator.compare(left, right).map(Bits::from),
    };
    // The sign and payload of a NaN that arithmetic makes depend on the host.
    Some(from_float(if result.is_nan() { f64::NAN } else { flushed(result) }, scalar))
}
