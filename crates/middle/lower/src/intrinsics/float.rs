//! Powers, interpolation, lighting and the parts of a float. A `legacy_` function is for hardware without integers.

use hlslc_ir::{Op, Rules, Type};

use crate::emit::Vector;

/// The constant that is in every lane.
fn common_number(x: Vector<'_>) -> Option<f64> {
    if x.iter().all(|&lane| lane == x[0]) { x.build(|builder| builder.float_constant(x[0])) } else { None }
}

pub fn pow<'a>(base: Vector<'a>, exponent: Vector<'a>, most_products: u32) -> Vector<'a> {
    let common = common_number(exponent);
    if let Some(result) = common.and_then(|exponent| constant_power(base, exponent, most_products)) {
        return result;
    }
    (base.unary(Op::Log2) * exponent).unary(Op::Exp2)
}

/// How many products make a power with a whole exponent above 0.
pub fn products(exponent: u32) -> u32 {
    exponent.ilog2() + exponent.count_ones() - 1
}

/// fxc weighs the products of the whole vector against a logarithm and an exponential for each lane.
pub fn most_products_of_fxc(exponent: f64, lanes: usize) -> u32 {
    1 + lanes as u32 * if exponent > 0.0 { 2 } else { 1 }
}

/// Products, where they are few. Unlike the logarithm they work for a negative base, and shaders rely on that.
fn constant_power(base: Vector<'_>, exponent: f64, most_products: u32) -> Option<Vector<'_>> {
    let whole = exponent.abs() as u32;
    match exponent {
        0.0 => return Some(base.map(|builder, lane| builder.real(builder[lane].ty, 1.0))),
        0.5 => return Some(base.unary(Op::Sqrt)),
        -0.5 => return Some(base.unary(Op::Rsq)),
        _ if f64::from(whole) != exponent.abs() => return None,
        _ => {}
    }
    let is_constant = base.build(|builder| base.iter().all(|&lane| builder.constant(lane).is_some()));
    if products(whole) > most_products.max(most_products_of_fxc(exponent, base.len())) && !is_constant {
        return None;
    }
    let bits = (0..whole.ilog2()).rev().map(|bit| whole >> bit & 1 != 0);
    let power = bits.fold(base, |power, is_set| if is_set { power * power * base } else { power * power });
    let one = base.constant(1.0);
    Some(if exponent < 0.0 { one / power } else { power })
}

/// The mantissa, from a half up to one, and the exponent. With fxc the mantissa has no sign.
pub fn frexp(x: Vector<'_>, keeps_sign: bool) -> [Vector<'_>; 2] {
    const WIDTH: u32 = f32::MANTISSA_DIGITS - 1;
    let (is_nonzero, bits, half) = (x.binary(Op::FNe, 0.0), x.convert(Op::Bitcast, Type::Int), 0.5_f32.to_bits());
    let mantissa = is_nonzero.mask((bits & (u32::from(keeps_sign) << 31 | ((1 << WIDTH) - 1))) | half);
    let exponent = is_nonzero.mask((bits & f32::INFINITY.to_bits()) + half.wrapping_neg()).binary(Op::IShr, WIDTH);
    [mantissa.convert(Op::Bitcast, Type::Float), exponent.convert(Op::IToF, Type::Float)]
}

/// As with fxc, the mantissa keeps its sign, and its size is above a half and at most 1.
pub fn legacy_frexp(x: Vector<'_>) -> [Vector<'_>; 2] {
    // The exponent of 0 is that of 1.
    let size = x.binary(Op::FNe, 0.0).select(x.unary(Op::FAbs), x.constant(1.0));
    let exponent = size.unary(Op::Log2).unary(Op::Ceil);
    [x * (-exponent).unary(Op::Exp2), exponent]
}

/// Neither 0, denormal, infinite nor NaN.
pub fn is_normal(x: Vector<'_>) -> Vector<'_> {
    let (size, least) = (x.unary(Op::FAbs), if x.ty() == Type::Half { 1.0 / 16384.0 } else { f32::MIN_POSITIVE });
    size.binary(Op::FGe, least) & size.binary(Op::FLt, f64::INFINITY)
}

/// The fraction and the whole part. Both have the sign of `x`.
pub fn modf(x: Vector<'_>) -> [Vector<'_>; 2] {
    let whole = x.unary(Op::Trunc);
    [x - whole, whole]
}

pub fn lerp<'a>(from: Vector<'a>, to: Vector<'a>, share: Vector<'a>) -> Vector<'a> {
    let is_at_end = common_number(share) == Some(1.0) && share.build(|builder| builder.allows(Rules::Relaxed));
    if is_at_end { to } else { share * (to - from) + from }
}

pub fn smoothstep<'a>(from: Vector<'a>, to: Vector<'a>, x: Vector<'a>) -> Vector<'a> {
    let width = to - from;
    let share = ((x - from) / width).unary(Op::Saturate);
    let falling = share * -2.0 + 3.0;
    share * share * falling
}

pub fn lit([diffuse, half, shininess]: [Vector<'_>; 3], most_products: u32) -> Vector<'_> {
    let (zero, one, cosines) = (diffuse.constant(0.0), diffuse.constant(1.0)[0], diffuse.of(&[diffuse[0], half[0]]));
    let (faces, clamped) = (cosines.binary(Op::FGe, zero), cosines.binary(Op::FMax, zero));
    let highlight = faces.reduce(Op::And).mask(pow(clamped.swizzle([1]), shininess, most_products));
    diffuse.of(&[one, clamped[0], highlight[0], one])
}

/// As the `lit` instruction has it, a cosine of 0 gives no highlight. The instruction also limits the exponent, so it
/// must not be selected for a power that the source masks by itself. Where the target `has_instruction`, the second
/// test is therefore written `-half < half`, and selection knows only that form.
pub fn legacy_lit([diffuse, half, shininess]: [Vector<'_>; 3], has_instruction: bool) -> Vector<'_> {
    let (zero, one) = (diffuse.constant(0.0), diffuse.constant(1.0)[0]);
    let bounds = zero.of(&[zero[0], if has_instruction { -half } else { zero }[0]]);
    let is_lit = bounds.binary(Op::FLt, diffuse.of(&[diffuse[0], half[0]])).reduce(Op::And);
    let power = (half.unary(Op::Log2) * shininess).unary(Op::Exp2);
    diffuse.of(&[one, diffuse.binary(Op::FMax, zero)[0], is_lit.mask(power)[0], one])
}
