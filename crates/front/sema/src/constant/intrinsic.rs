//! Intrinsics of constants, which array sizes, case labels and the default values of uniforms may hold.

use hlslc_base::scalar;
use smallvec::{SmallVec, smallvec};

use super::{float, from_float};
use crate::intrinsic::Intrinsic;
use crate::tree::Bits;
use crate::types::{Numeric, Scalar, Shape};

type Values = SmallVec<[f64; 16]>;

/// Four products of larger integers may wrap, which floats cannot imitate.
const LARGEST_INTEGER_FACTOR: f64 = 16384.0;

/// The result's components, if the intrinsic is pure and, for most, they are finite. There is at least one argument.
pub fn evaluate(
    intrinsic: Intrinsic,
    arguments: &[(&[Bits], Numeric)],
    result: Numeric,
) -> Option<SmallVec<[Bits; 16]>> {
    if let Some(operation) = on_bits(intrinsic, arguments[0].1.scalar) {
        return Some(arguments[0].0.iter().map(|&bits| operation(bits as u32).into()).collect());
    }
    let values = |&(bits, numeric): &(&[Bits], Numeric)| bits.iter().map(|&bits| float(bits, numeric.scalar)).collect();
    let values: SmallVec<[Values; 3]> = arguments.iter().map(values).collect();
    let is_integer_product =
        !result.scalar.is_float() && matches!(intrinsic, Intrinsic::Mad | Intrinsic::Dot | Intrinsic::Mul);
    if is_integer_product && values.iter().flatten().any(|value| value.abs() > LARGEST_INTEGER_FACTOR) {
        return None;
    }
    let argument = |index: usize| values.get(index).unwrap_or(&values[0]).as_slice();
    let (a, b, c) = (argument(0), argument(1), argument(2));
    let computed = match on_vectors(intrinsic, [a, b, c], arguments[0].1.shape, result.shape) {
        Some(computed) => computed,
        None => a.iter().zip(b).zip(c).map(|((&a, &b), &c)| on_scalars(intrinsic, a, b, c)).collect::<Option<_>>()?,
    };
    // These two are exact only when they fold, so one component that is not finite must not spoil the others.
    let is_total = matches!(intrinsic, Intrinsic::Pow | Intrinsic::Fmod);
    let fits =
        |value: &f64| (is_total || value.is_finite()) && (result.scalar.is_float() || *value != -f64::from(i32::MIN));
    let bits = |&value: &f64| from_float(if value.is_nan() { f64::NAN } else { value }, result.scalar);
    computed.iter().all(fits).then(|| computed.iter().map(bits).collect())
}

fn on_bits(intrinsic: Intrinsic, scalar: Scalar) -> Option<fn(u32) -> u32> {
    Some(match intrinsic {
        Intrinsic::Bitcast => |bits| bits,
        Intrinsic::CountBits => u32::count_ones,
        Intrinsic::ReverseBits => u32::reverse_bits,
        Intrinsic::FirstBitHigh if scalar.is_unsigned() => highest_bit,
        Intrinsic::FirstBitHigh => |bits| highest_bit(if (bits as i32) < 0 { !bits } else { bits }),
        Intrinsic::FirstBitLow => scalar::trailing_bit,
        Intrinsic::F16ToF32 => |bits| scalar::half_to_float(bits).to_bits(),
        Intrinsic::F32ToF16 => |bits| scalar::float_to_half(f32::from_bits(bits)),
        _ => return None,
    })
}

/// The index of the highest one; all ones if there is none.
fn highest_bit(bits: u32) -> u32 {
    bits.checked_ilog2().unwrap_or(u32::MAX)
}

fn on_scalars(intrinsic: Intrinsic, a: f64, b: f64, c: f64) -> Option<f64> {
    Some(match intrinsic {
        Intrinsic::Abs => a.abs(),
        Intrinsic::Acos => libm::acos(a),
        Intrinsic::Asin => libm::asin(a),
        Intrinsic::Atan => libm::atan(a),
        Intrinsic::Atan2 => libm::atan2(a, b),
        Intrinsic::Ceil => a.ceil(),
        Intrinsic::Clamp => scalar::min(scalar::max(a, b), c),
        Intrinsic::Cos => scalar::cos(a),
        Intrinsic::Cosh => libm::cosh(a),
        Intrinsic::Degrees => a.to_degrees(),
        Intrinsic::Exp => libm::exp(a),
        Intrinsic::Exp2 => scalar::exp2(a),
        Intrinsic::Floor => a.floor(),
        Intrinsic::Fmod => super::float_remainder(a, b),
        Intrinsic::Frac => a - a.floor(),
        Intrinsic::IsFinite => f64::from((a as f32).is_finite()),
        Intrinsic::IsInf => f64::from((a as f32).is_infinite()),
        Intrinsic::IsNan => f64::from(a.is_nan()),
        Intrinsic::Ldexp => a * scalar::exp2(b),
        Intrinsic::Lerp => a + c * (b - a),
        Intrinsic::Log => libm::log(a),
        Intrinsic::Log10 => libm::log10(a),
        Intrinsic::Log2 => scalar::log2(a),
        Intrinsic::Mad => a * b + c,
        Intrinsic::Max => scalar::max(a, b),
        Intrinsic::Min => scalar::min(a, b),
        Intrinsic::Pow => libm::pow(a, b),
        Intrinsic::Radians => a.to_radians(),
        Intrinsic::Rcp => 1.0 / a,
        Intrinsic::Round => scalar::round(a),
        Intrinsic::Rsqrt => 1.0 / a.sqrt(),
        Intrinsic::Saturate => scalar::saturate(a),
        Intrinsic::Sign => f64::from(a > 0.0) - f64::from(a < 0.0),
        Intrinsic::Sin => scalar::sin(a),
        Intrinsic::Sinh => libm::sinh(a),
        Intrinsic::Smoothstep => {
            let t = scalar::saturate((c - a) / (b - a));
            t * t * (3.0 - 2.0 * t)
        }
        Intrinsic::Sqrt => a.sqrt(),
        Intrinsic::Step => f64::from(b >= a),
        Intrinsic::Tan => libm::tan(a),
        Intrinsic::Tanh => libm::tanh(a),
        Intrinsic::Trunc => a.trunc(),
        _ => return None,
    })
}

fn on_vectors(intrinsic: Intrinsic, [a, b, c]: [&[f64]; 3], first: Shape, result: Shape) -> Option<Values> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (rows, columns) = (usize::from(first.rows()), usize::from(first.columns()));
    Some(match intrinsic {
        Intrinsic::All => smallvec![f64::from(a.iter().all(|&a| a != 0.0))],
        Intrinsic::Any => smallvec![f64::from(a.iter().any(|&a| a != 0.0))],
        Intrinsic::Dot => smallvec![dot(a, b)],
        Intrinsic::Length => smallvec![dot(a, a).sqrt()],
        Intrinsic::Distance => smallvec![a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()],
        Intrinsic::Normalize if dot(a, a) == 0.0 => a.into(),
        Intrinsic::Normalize => a.iter().map(|value| value / dot(a, a).sqrt()).collect(),
        Intrinsic::Cross => [(1, 2), (2, 0), (0, 1)].iter().map(|&(i, j)| a[i] * b[j] - a[j] * b[i]).collect(),
        Intrinsic::Reflect => a.iter().zip(b).map(|(incident, normal)| incident - 2.0 * dot(a, b) * normal).collect(),
        Intrinsic::Refract => {
            let (cosine, ratio) = (dot(a, b), c[0]);
            let bent_cosine_squared = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
            let factor = ratio * cosine + bent_cosine_squared.sqrt();
            let refracted = a.iter().zip(b).map(|(incident, normal)| ratio * incident - factor * normal);
            if bent_cosine_squared >= 0.0 { refracted.collect() } else { smallvec![0.0; a.len()] }
        }
        Intrinsic::FaceForward => a.iter().map(|&normal| if dot(b, c) < 0.0 { normal } else { -normal }).collect(),
        Intrinsic::Determinant => smallvec![determinant(a, rows)],
        Intrinsic::Transpose => (0..a.len()).map(|at| a[at % rows * columns + at / rows]).collect(),
        Intrinsic::Mul => {
            let width = b.len() / columns;
            let product =
                |at: usize| (0..columns).map(|k| a[at / width * columns + k] * b[k * width + at % width]).sum();
            (0..result.components() as usize).map(product).collect()
        }
        _ => return None,
    })
}

/// Expands a square matrix along its first row.
fn determinant(matrix: &[f64], side: usize) -> f64 {
    if side == 1 {
        return matrix[0];
    }
    let term = |column: usize| {
        let minor: Values = (side..matrix.len()).filter(|at| at % side != column).map(|at| matrix[at]).collect();
        let sign = if column.is_multiple_of(2) { 1.0 } else { -1.0 };
        sign * matrix[column] * determinant(&minor, side - 1)
    };
    (0..side).map(term).sum()
}
