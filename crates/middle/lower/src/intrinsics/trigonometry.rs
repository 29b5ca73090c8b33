//! The circular and hyperbolic functions that have no instruction.

use std::f64::consts::{FRAC_PI_2, LOG2_E, PI};

use hlslc_ir::{Op, Value};
use hlslc_sema::intrinsic::Intrinsic;

use crate::emit::{Lanes, Values};

/// `acos(x) / sqrt(1 - x)` from 0 to 1, highest power first (Abramowitz and Stegun, 4.4.45).
const ARC_COSINE: [f64; 4] = [-0.018_729_3, 0.074_261_0, -0.212_114_4, 1.570_728_8];
/// `atan(x) / x` from 0 to 1, in powers of the square (4.4.47).
const ARC_TANGENT: [f64; 5] = [0.020_835_1, -0.085_133_0, 0.180_141_0, -0.330_299_5, 0.999_866_0];

pub fn expand(lanes: &mut Lanes<'_>, intrinsic: Intrinsic, x: &[Value], second: &[Value]) -> Values {
    if let Some(folded) = fold(lanes, intrinsic, x, second) {
        return folded;
    }
    match intrinsic {
        Intrinsic::Acos => arc_cosine(lanes, x),
        Intrinsic::Asin => {
            let angle = arc_cosine(lanes, x);
            let right_angle = lanes.real(x, FRAC_PI_2);
            lanes.subtract(&right_angle, &angle)
        }
        Intrinsic::Atan => {
            let one = lanes.real(x, 1.0);
            let angle = first_quadrant(lanes, x, &one);
            let is_negative = lanes.with_real(Op::FLt, x, 0.0);
            negate_where(lanes, &is_negative, &angle)
        }
        Intrinsic::Atan2 => arc_tangent(lanes, x, second),
        Intrinsic::Sincos => [Op::Sin, Op::Cos].into_iter().flat_map(|op| lanes.unary(op, x)).collect(),
        Intrinsic::Tan => {
            let (sine, cosine) = (lanes.unary(Op::Sin, x), lanes.unary(Op::Cos, x));
            lanes.binary(Op::FDiv, &sine, &cosine)
        }
        _ => hyperbolic(lanes, intrinsic, x),
    }
}

/// Constants get the true value, not the approximation.
fn fold(lanes: &mut Lanes<'_>, intrinsic: Intrinsic, x: &[Value], second: &[Value]) -> Option<Values> {
    let function: fn(f64, f64) -> f64 = match intrinsic {
        Intrinsic::Acos => |x, _| libm::acos(x),
        Intrinsic::Asin => |x, _| libm::asin(x),
        Intrinsic::Atan => |x, _| libm::atan(x),
        Intrinsic::Atan2 => libm::atan2,
        _ => return None,
    };
    let folded = x.iter().enumerate().map(|(lane, &x)| {
        let second = second.get(lane).map_or(Some(0.0), |&second| lanes.0.float_constant(second))?;
        Some(lanes.real(&[x], function(lanes.0.float_constant(x)?, second))[0])
    });
    folded.collect()
}

fn polynomial(lanes: &mut Lanes<'_>, x: &[Value], coefficients: &[f64]) -> Values {
    let highest = lanes.real(x, coefficients[0])[..].into();
    coefficients[1..].iter().fold(highest, |sum: Values, &coefficient| {
        let coefficient = lanes.real(x, coefficient);
        lanes.multiply_add(&sum, x, &coefficient)
    })
}

/// `limit - angle` where `condition` holds, and `angle` elsewhere.
fn mirror_where(lanes: &mut Lanes<'_>, condition: &[Value], angle: &[Value], limit: f64) -> Values {
    let limit = lanes.real(angle, limit);
    let mirrored = lanes.subtract(&limit, angle);
    lanes.select(condition, &mirrored, angle)
}

fn negate_where(lanes: &mut Lanes<'_>, condition: &[Value], angle: &[Value]) -> Values {
    let negated = lanes.negate(angle);
    lanes.select(condition, &negated, angle)
}

fn arc_cosine(lanes: &mut Lanes<'_>, x: &[Value]) -> Values {
    let (size, one) = (lanes.unary(Op::FAbs, x), lanes.real(x, 1.0));
    let rest = lanes.subtract(&one, &size);
    let (root, factor) = (lanes.unary(Op::Sqrt, &rest), polynomial(lanes, &size, &ARC_COSINE));
    let (angle, is_negative) = (lanes.multiply(&root, &factor), lanes.with_real(Op::FLt, x, 0.0));
    mirror_where(lanes, &is_negative, &angle, PI)
}

/// The angle of the point `(|x|, |y|)`.
fn first_quadrant(lanes: &mut Lanes<'_>, y: &[Value], x: &[Value]) -> Values {
    let (y, x) = (lanes.unary(Op::FAbs, y), lanes.unary(Op::FAbs, x));
    let (less, more) = (lanes.binary(Op::FMin, &y, &x), lanes.binary(Op::FMax, &y, &x));
    let ratio = lanes.binary(Op::FDiv, &less, &more);
    let square = lanes.multiply(&ratio, &ratio);
    let factor = polynomial(lanes, &square, &ARC_TANGENT);
    let (angle, is_steep) = (lanes.multiply(&factor, &ratio), lanes.binary(Op::FLt, &x, &y));
    mirror_where(lanes, &is_steep, &angle, FRAC_PI_2)
}

fn arc_tangent(lanes: &mut Lanes<'_>, y: &[Value], x: &[Value]) -> Values {
    let (angle, is_left) = (first_quadrant(lanes, y, x), lanes.with_real(Op::FLt, x, 0.0));
    let (angle, is_below) = (mirror_where(lanes, &is_left, &angle, PI), lanes.with_real(Op::FLt, y, 0.0));
    negate_where(lanes, &is_below, &angle)
}

fn hyperbolic(lanes: &mut Lanes<'_>, intrinsic: Intrinsic, x: &[Value]) -> Values {
    let scaled = lanes.scale(x, LOG2_E);
    let negated = lanes.negate(&scaled);
    let (rising, falling) = (lanes.unary(Op::Exp2, &scaled), lanes.unary(Op::Exp2, &negated));
    let (sum, difference) = (lanes.add(&rising, &falling), lanes.subtract(&rising, &falling));
    match intrinsic {
        Intrinsic::Cosh => lanes.scale(&sum, 0.5),
        Intrinsic::Sinh => lanes.scale(&difference, 0.5),
        _ => lanes.binary(Op::FDiv, &difference, &sum),
    }
}
