//! The circular and hyperbolic functions, for which Direct3D 11 has no instructions.

use std::f64::consts::{FRAC_PI_2, LOG2_E, PI};

use hlslc_ir::{Builder, Op};
use hlslc_sema::intrinsic::Intrinsic;

use crate::emit::{Values, Vector};

/// `acos(x) / sqrt(1 - x)` from 0 to 1, highest power first (Abramowitz and Stegun, 4.4.45).
const ARC_COSINE: [f64; 4] = [-0.018_729_3, 0.074_261_0, -0.212_114_4, 1.570_728_8];
/// `atan(x) / x` from 0 to 1, in powers of the square (4.4.47).
const ARC_TANGENT: [f64; 5] = [0.020_835_1, -0.085_133_0, 0.180_141_0, -0.330_299_5, 0.999_866_0];

/// The instruction of a target that has them all.
pub fn instruction(intrinsic: Intrinsic) -> Option<Op> {
    Some(match intrinsic {
        Intrinsic::Tan => Op::Tan,
        Intrinsic::Acos => Op::Acos,
        Intrinsic::Asin => Op::Asin,
        Intrinsic::Atan => Op::Atan,
        Intrinsic::Cosh => Op::Cosh,
        Intrinsic::Sinh => Op::Sinh,
        Intrinsic::Tanh => Op::Tanh,
        _ => return None,
    })
}

/// Only `atan2` has a `second` operand.
pub fn inverse<'a>(intrinsic: Intrinsic, x: Vector<'a>, second: Vector<'a>) -> Vector<'a> {
    let exactly = |builder: &mut Builder, lane: usize| {
        let other = second.get(lane).map_or(Some(0.0), |&other| builder.float_constant(other))?;
        let number = builder.float_constant(x[lane])?;
        let angle = match intrinsic {
            Intrinsic::Acos => libm::acos(number),
            Intrinsic::Asin => libm::asin(number),
            Intrinsic::Atan => libm::atan(number),
            _ => libm::atan2(number, other),
        };
        Some(builder.real(builder[x[lane]].ty, angle))
    };
    // Constants get the true value, not the approximation.
    if let Some(angles) = x.build(|it| (0..x.len()).map(|lane| exactly(it, lane)).collect::<Option<Values>>()) {
        return x.of(&angles);
    }
    let angle = match intrinsic {
        Intrinsic::Acos | Intrinsic::Asin => arc_cosine(x),
        Intrinsic::Atan => first_quadrant(x, x.constant(1.0)),
        _ => mirror(first_quadrant(x, second), second.binary(Op::FLt, 0.0), PI),
    };
    match intrinsic {
        Intrinsic::Acos => angle,
        Intrinsic::Asin => x.constant(FRAC_PI_2) - angle,
        _ => x.binary(Op::FLt, 0.0).select(-angle, angle),
    }
}

/// `atan2` from `atan`. As with DXC, the origin lies a quarter turn round.
pub fn angle<'a>(y: Vector<'a>, x: Vector<'a>) -> Vector<'a> {
    let (slope, is_below) = ((y / x).unary(Op::Atan), y.binary(Op::FLt, 0.0));
    let turn = |angle: f64| is_below.select(y.constant(-angle), y.constant(angle));
    let off_axis = x.binary(Op::FLt, 0.0).select(slope + turn(PI), slope);
    x.binary(Op::FEq, 0.0).select(turn(FRAC_PI_2), off_axis)
}

fn polynomial<'a>(x: Vector<'a>, coefficients: &[f64]) -> Vector<'a> {
    let coefficients = coefficients.iter().map(|&coefficient| x.constant(coefficient));
    coefficients.reduce(|sum, coefficient| sum * x + coefficient).expect("it has a term")
}

/// `limit - angle` where `condition` holds, and `angle` elsewhere.
fn mirror<'a>(angle: Vector<'a>, condition: Vector<'a>, limit: f64) -> Vector<'a> {
    condition.select(angle.constant(limit) - angle, angle)
}

fn arc_cosine(x: Vector<'_>) -> Vector<'_> {
    let size = x.unary(Op::FAbs);
    mirror((x.constant(1.0) - size).unary(Op::Sqrt) * polynomial(size, &ARC_COSINE), x.binary(Op::FLt, 0.0), PI)
}

/// The angle of the point `(|x|, |y|)`.
fn first_quadrant<'a>(y: Vector<'a>, x: Vector<'a>) -> Vector<'a> {
    let (y, x) = (y.unary(Op::FAbs), x.unary(Op::FAbs));
    let ratio = y.binary(Op::FMin, x) / y.binary(Op::FMax, x);
    mirror(polynomial(ratio * ratio, &ARC_TANGENT) * ratio, x.binary(Op::FLt, y), FRAC_PI_2)
}

pub fn hyperbolic(intrinsic: Intrinsic, x: Vector<'_>) -> Vector<'_> {
    let scaled = x * LOG2_E;
    let [rising, falling] = [scaled, -scaled].map(|exponent| exponent.unary(Op::Exp2));
    let (sum, difference) = (rising + falling, rising - falling);
    match intrinsic {
        Intrinsic::Cosh => sum * 0.5,
        Intrinsic::Sinh => difference * 0.5,
        _ => difference / sum,
    }
}
