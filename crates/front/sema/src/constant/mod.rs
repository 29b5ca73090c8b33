//! Arithmetic on the components of constants. An operation that deserves a diagnostic, such as a division by zero,
//! has no result here: it stays in the tree, and is reported if it survives.

pub mod fold;

use hlslc_base::scalar::{flush, fraction};
use hlslc_syntax::ast::BinaryOperator;

use crate::types::ScalarType;

/// One component of a constant. A `bool` is 0 or 1, a `double` fills all 64 bits, and every other type is a 32-bit
/// integer or float in the low half.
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
pub fn integer(bits: Bits, scalar: ScalarType) -> i64 {
    if scalar.is_unsigned() { bits as i64 } else { i64::from(bits as i32) }
}

/// The value of any scalar.
pub fn float(bits: Bits, scalar: ScalarType) -> f64 {
    match scalar {
        ScalarType::Double | ScalarType::LiteralFloat => f64::from_bits(bits),
        _ if scalar.is_float() => f32::from_bits(bits as u32).into(),
        _ => integer(bits, scalar) as f64,
    }
}

pub fn from_integer(value: i64, scalar: ScalarType) -> Bits {
    match scalar {
        ScalarType::Bool => Bits::from(value != 0),
        _ => Bits::from(value as u32),
    }
}

/// Conversions to integers saturate.
pub fn from_float(value: f64, scalar: ScalarType) -> Bits {
    match scalar {
        ScalarType::Double | ScalarType::LiteralFloat => value.to_bits(),
        ScalarType::Bool => Bits::from(value != 0.0),
        _ if scalar.is_float() => (value as f32).to_bits().into(),
        _ if scalar.is_unsigned() => (value as u32).into(),
        _ => from_integer((value as i32).into(), scalar),
    }
}

/// Whether a float lies outside what a type of integers holds in 32 bits.
pub fn overflows(value: f64, scalar: ScalarType) -> bool {
    let (least, most) = if scalar.is_unsigned() { (0.0, u32::MAX.into()) } else { (i32::MIN.into(), i32::MAX.into()) };
    scalar.is_integer() && (value.trunc() < least || value.trunc() > most)
}

#[inline]
pub fn convert(bits: Bits, from: ScalarType, to: ScalarType) -> Bits {
    if from == to {
        bits
    } else if from == ScalarType::LiteralFloat {
        // A literal becomes anything by way of `float`. Only one with the suffix `L` keeps a double's precision.
        let rounded = float(bits, from) as f32;
        from_float(if to == ScalarType::Bool { flush(rounded) } else { rounded }.into(), to)
    } else if from.is_float() || to.is_float() {
        from_float(float(bits, from), to)
    } else {
        from_integer(integer(bits, from), to)
    }
}

pub fn unary(operator: UnaryOperator, bits: Bits, scalar: ScalarType) -> Bits {
    match operator {
        UnaryOperator::Negate if scalar.is_float() => from_float(-float(bits, scalar), scalar),
        UnaryOperator::Negate => from_integer(integer(bits, scalar).wrapping_neg(), scalar),
        UnaryOperator::Not => bits ^ 1,
        UnaryOperator::Complement => from_integer(!integer(bits, scalar), scalar),
    }
}

/// Both operands are of `scalar`.
pub fn binary(operator: BinaryOperator, left: Bits, right: Bits, scalar: ScalarType) -> Option<Bits> {
    if scalar.is_float() {
        float_binary(operator, left, right, scalar)
    } else {
        operator.on_integers(integer(left, scalar), integer(right, scalar)).map(Bits::from)
    }
}

/// Shaders compute a remainder from the fraction of a 32-bit quotient, so that of 1 and 0.1 is 0, and not nearly 0.1.
/// This is the exact remainder, unless that lies at the other end of the divisor's range.
pub fn float_remainder(a: f64, b: f64) -> f64 {
    let quotient = a as f32 / b as f32;
    let computed = f64::from(fraction(quotient.abs()).copysign(quotient) * b as f32);
    if (a % b - computed).abs() > b.abs() / 2.0 && quotient.abs() < (1 << 22) as f32 { computed } else { a % b }
}

fn float_binary(operator: BinaryOperator, left: Bits, right: Bits, scalar: ScalarType) -> Option<Bits> {
    let is_wide = matches!(scalar, ScalarType::Double | ScalarType::LiteralFloat);
    let flushed = |value: f64| if is_wide { value } else { flush(value as f32).into() };
    let (left, right) = (flushed(float(left, scalar)), flushed(float(right, scalar)));
    let result = match operator {
        BinaryOperator::Add => left + right,
        BinaryOperator::Subtract => left - right,
        BinaryOperator::Multiply => left * right,
        BinaryOperator::Divide => left / right,
        BinaryOperator::Remainder if scalar == ScalarType::Double => left % right,
        BinaryOperator::Remainder => float_remainder(left, right),
        _ => return operator.compare(left, right).map(Bits::from),
    };
    // The sign and payload of a NaN that arithmetic makes depend on the host.
    Some(from_float(if result.is_nan() { f64::NAN } else { flushed(result) }, scalar))
}
