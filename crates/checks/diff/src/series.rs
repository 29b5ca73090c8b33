//! The polynomials that stand in for trigonometric functions where a target has no instruction. fxc and hlslc use
//! the same ones, but not always in the same places, and they err by far more than rounding does.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

/// Coefficients, highest power first.
const COSINE: [f32; 6] = [-2.523_985e-7, 2.476_09e-5, -0.001_388_839_7, 0.041_666_64, -0.5, 1.0];
const ARC_COSINE: [f32; 4] = [-0.018_729_3, 0.074_261, -0.212_114_4, 1.570_728_8];
const ARC_TANGENT: [f32; 5] = [0.020_835_1, -0.085_133, 0.180_141, -0.330_299_5, 0.999_866];
const LARGEST_ERROR: f32 = 1e-4;
/// How far two evaluations of one series lie apart.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

fn polynomial(coefficients: &[f32], x: f32) -> f32 {
    coefficients.iter().fold(0.0, |sum, coefficient| sum * x + coefficient)
}

pub fn cos(x: f32) -> f32 {
    let angle = (x / TAU + 0.5).rem_euclid(1.0) * TAU - PI;
    polynomial(&COSINE, angle * angle)
}

pub fn sin(x: f32) -> f32 {
    cos(x - FRAC_PI_2)
}

pub fn acos(x: f32) -> f32 {
    let angle = (1.0 - x.abs()).sqrt() * polynomial(&ARC_COSINE, x.abs());
    if x < 0.0 { PI - angle } else { angle }
}

pub fn asin(x: f32) -> f32 {
    FRAC_PI_2 - acos(x)
}

pub fn atan2(y: f32, x: f32) -> f32 {
    let ratio = y.abs().min(x.abs()) / y.abs().max(x.abs());
    let flat = ratio * polynomial(&ARC_TANGENT, ratio * ratio);
    let first_quadrant = if y.abs() > x.abs() { FRAC_PI_2 - flat } else { flat };
    if x < 0.0 { PI - first_quadrant } else { first_quadrant }.copysign(y)
}

/// Whether one compiler has folded an `asin`, `acos` or `atan` exactly, and the other has folded its series.
pub fn are_one_angle([first, second]: [f32; 2]) -> bool {
    let gap = (first - second).abs();
    let is_series_of = |exact: f32, other: f32| {
        let (sine, cosine) = (libm::sinf(exact), libm::cosf(exact));
        let folded = [
            (libm::asinf(sine), asin(sine)),
            (libm::acosf(cosine), acos(cosine)),
            (libm::atan2f(sine, cosine), atan2(sine, cosine)),
        ];
        let is_close = |a: f32, b: f32| (a - b).abs() < ROUNDING.min(gap / 8.0);
        folded.into_iter().any(|(angle, series)| is_close(angle, exact) && is_close(series, other))
    };
    gap < LARGEST_ERROR && (is_series_of(first, second) || is_series_of(second, first))
}
