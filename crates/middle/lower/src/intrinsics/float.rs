//! Powers, logarithms, interpolation and the parts of a float.

use hlslc_diagnostics::message::lower as message;
use hlslc_ir::{Op, Rules, Type, Value};

use crate::emit::{Lanes, Values, may_be_negative};

const SIZE_BITS: u32 = 0x7fff_ffff;
const EXPONENT_BITS: u32 = 0x7f80_0000;
const MANTISSA_WIDTH: u32 = f32::MANTISSA_DIGITS - 1;

pub fn exp(lanes: &mut Lanes<'_>, x: &[Value]) -> Values {
    let scaled = lanes.scale(x, std::f64::consts::LOG2_E);
    lanes.unary(Op::Exp2, &scaled)
}

/// `log_of_two` is the logarithm of 2 in the base that is wanted.
pub fn log(lanes: &mut Lanes<'_>, x: &[Value], log_of_two: f64) -> Values {
    let binary = lanes.unary(Op::Log2, x);
    lanes.scale(&binary, log_of_two)
}

pub fn pow(lanes: &mut Lanes<'_>, base: &[Value], exponent: &[Value], most_products: u32) -> Values {
    let shared = lanes.0.float_constant(exponent[0]).filter(|_| exponent.iter().all(|&other| other == exponent[0]));
    if let Some(result) = shared.and_then(|exponent| constant_power(lanes, base, exponent, most_products)) {
        return result;
    }
    let logarithm = lanes.unary(Op::Log2, base);
    for (&base, &logarithm) in base.iter().zip(&logarithm) {
        if may_be_negative(lanes.0, base) && shared.is_none_or(|exponent| exponent.fract() != 0.0) {
            lanes.0.defer(logarithm, message::negative_power(lanes.0.origin.location));
        }
    }
    let product = lanes.multiply(&logarithm, exponent);
    lanes.unary(Op::Exp2, &product)
}

/// Products, where they are few. Unlike the logarithm they work for a negative base, and shaders rely on that.
fn constant_power(lanes: &mut Lanes<'_>, base: &[Value], exponent: f64, most_products: u32) -> Option<Values> {
    if exponent == 0.0 {
        return Some(Values::from_elem(lanes.real(base, 1.0)[0], base.len()));
    }
    if exponent.abs() == 0.5 {
        return Some(lanes.unary(if exponent > 0.0 { Op::Sqrt } else { Op::Rsq }, base));
    }
    let whole = Some(exponent.abs() as u32).filter(|&whole| f64::from(whole) == exponent.abs())?;
    let is_constant = base.iter().all(|&value| lanes.0.constant(value).is_some());
    // fxc weighs the products of the whole vector against a logarithm and an exponential for each lane.
    let as_fxc = 1 + base.len() as u32 * if exponent > 0.0 { 2 } else { 1 };
    if whole.ilog2() + whole.count_ones() - 1 > most_products.max(as_fxc) && !is_constant {
        return None;
    }
    let mut power = Values::from_slice(base);
    for bit in (0..whole.ilog2()).rev() {
        power = lanes.multiply(&power, &power);
        if whole >> bit & 1 != 0 {
            power = lanes.multiply(&power, base);
        }
    }
    let one = lanes.real(base, 1.0);
    Some(if exponent < 0.0 { lanes.binary(Op::FDiv, &one, &power) } else { power })
}

/// The mantissa, from a half up to one, and then the exponent. As with fxc, the mantissa has no sign.
pub fn frexp(lanes: &mut Lanes<'_>, x: &[Value]) -> Values {
    let half = 0.5_f32.to_bits();
    let is_nonzero = lanes.with_real(Op::FNe, x, 0.0);
    let bits = lanes.bitcast(Type::Int, x);
    let fraction = lanes.with_int(Op::And, &bits, SIZE_BITS & !EXPONENT_BITS);
    let mantissa = lanes.with_int(Op::Or, &fraction, half);
    let mantissa = lanes.masked(&is_nonzero, &mantissa);
    let biased = lanes.with_int(Op::And, &bits, EXPONENT_BITS);
    let shifted = lanes.with_int(Op::IAdd, &biased, half.wrapping_neg());
    let shifted = lanes.masked(&is_nonzero, &shifted);
    let exponent = lanes.with_int(Op::IShr, &shifted, MANTISSA_WIDTH);
    let mut result = lanes.bitcast(Type::Float, &mantissa);
    result.extend(lanes.convert(Op::IToF, Type::Float, &exponent));
    result
}

pub fn ldexp(lanes: &mut Lanes<'_>, x: &[Value], exponent: &[Value]) -> Values {
    let factor = lanes.unary(Op::Exp2, exponent);
    lanes.multiply(x, &factor)
}

/// The fraction, and then the whole part. Both have the sign of `x`.
pub fn modf(lanes: &mut Lanes<'_>, x: &[Value]) -> Values {
    let whole = lanes.unary(Op::Trunc, x);
    let mut result = lanes.subtract(x, &whole);
    result.extend(whole);
    result
}

pub fn lerp(lanes: &mut Lanes<'_>, from: &[Value], to: &[Value], share: &[Value]) -> Values {
    if lanes.0.allows(Rules::Relaxed) && share.iter().all(|&share| lanes.0.float_constant(share) == Some(1.0)) {
        return to.into();
    }
    let difference = lanes.subtract(to, from);
    lanes.multiply_add(share, &difference, from)
}

pub fn smoothstep(lanes: &mut Lanes<'_>, from: &[Value], to: &[Value], x: &[Value]) -> Values {
    let (width, offset) = (lanes.subtract(to, from), lanes.subtract(x, from));
    let share = lanes.binary(Op::FDiv, &offset, &width);
    let share = lanes.unary(Op::Saturate, &share);
    let (falling, square) = (lanes.affine(&share, -2.0, 3.0), lanes.multiply(&share, &share));
    lanes.multiply(&square, &falling)
}

pub fn step(lanes: &mut Lanes<'_>, edge: &[Value], x: &[Value]) -> Values {
    let (is_past, one) = (lanes.binary(Op::FGe, x, edge), lanes.real(x, 1.0));
    lanes.masked(&is_past, &one)
}

pub fn is_infinite(lanes: &mut Lanes<'_>, x: &[Value]) -> Values {
    let size = lanes.unary(Op::FAbs, x);
    lanes.with_real(Op::FEq, &size, f64::INFINITY)
}

pub fn is_finite(lanes: &mut Lanes<'_>, x: &[Value]) -> Values {
    let size = lanes.unary(Op::FAbs, x);
    lanes.with_real(Op::FLt, &size, f64::INFINITY)
}

pub fn lit(lanes: &mut Lanes<'_>, [diffuse, half, shininess]: [&[Value]; 3], most_products: u32) -> Values {
    let (zero, [one]) = (lanes.real(diffuse, 0.0), lanes.real(diffuse, 1.0));
    let cosines = [diffuse[0], half[0]];
    let faces = lanes.binary(Op::FGe, &cosines, &zero);
    let clamped = lanes.binary(Op::FMax, &cosines, &zero);
    let (is_lit, power) = (lanes.reduce(Op::And, &faces), pow(lanes, &clamped[1..], shininess, most_products));
    Values::from_slice(&[one, clamped[0], lanes.masked(&[is_lit], &power)[0], one])
}

pub fn color_to_bytes(lanes: &mut Lanes<'_>, color: &[Value]) -> Values {
    let scaled = lanes.scale(&[color[2], color[1], color[0], color[3]], hlslc_base::scalar::COLOR_TO_BYTE.into());
    lanes.unary(Op::FToI, &scaled)
}
