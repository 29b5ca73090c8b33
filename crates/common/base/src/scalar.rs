//! Direct3D's scalar arithmetic, wherever it differs from Rust's. The checker and the folder both use
//! it, so they agree with each other on every host. Conversions to integers saturate, as Rust's `as` does.

pub use libm::{cos, exp2, fma as fused_multiply_add, log2, sin};

/// The factor of `D3DCOLORtoUBYTE4`. It is a little over 255, so that truncation does not lose a step.
pub const COLOR_TO_BYTE: f32 = 255.001_95;

const HALF_INFINITY: u32 = 0x7c00;
const HALF_NAN: u32 = 0x7e00;
const HALF_LARGEST: u32 = 0x7bff;
/// The mantissa bits that a float has beyond a half's.
const EXTRA_MANTISSA: u32 = 13;
/// The difference between the exponent biases of a float and a half, in place.
const REBIAS: u32 = (127 - 15) << 23;
const SMALLEST_NORMAL_HALF: f32 = 1.0 / 16384.0;
const HALF_DENORMAL_STEPS: f32 = 16_777_216.0;

/// Arithmetic reads and writes denormals as zeros of the same sign.
#[inline]
pub fn flush(x: f32) -> f32 {
    if x.is_subnormal() { 0f32.copysign(x) } else { x }
}

/// The lesser operand, or the one that is not NaN.
pub fn min(a: f64, b: f64) -> f64 {
    if a < b || b.is_nan() { a } else { b }
}

/// The greater operand, or the one that is not NaN.
pub fn max(a: f64, b: f64) -> f64 {
    if a >= b || b.is_nan() { a } else { b }
}

/// Clamps to 0..=1. NaN gives 0.
pub fn saturate(x: f64) -> f64 {
    if x > 0.0 { min(x, 1.0) } else { 0.0 }
}

/// Rounds halves to the even neighbour.
pub fn round(x: f64) -> f64 {
    x.round_ties_even()
}

pub fn fraction(x: f32) -> f32 {
    x - x.floor()
}

/// The number of zeros above the highest one; all ones if there is none.
pub fn leading_bit(x: u32) -> u32 {
    if x == 0 { u32::MAX } else { x.leading_zeros() }
}

/// The number of bits above the highest that differs from the sign; all ones if there is none.
pub fn leading_bit_signed(x: i32) -> u32 {
    leading_bit((x ^ (x >> 31)) as u32)
}

/// The index of the lowest one; all ones if there is none.
pub fn trailing_bit(x: u32) -> u32 {
    if x == 0 { u32::MAX } else { x.trailing_zeros() }
}

/// The `width` bits of `x` from `offset` up. Both counts use their low five bits.
pub fn extract_bits(width: u32, offset: u32, x: u32) -> u32 {
    x.wrapping_shr(offset) & low_bits(width)
}

/// Like [`extract_bits`], extending the sign of the field.
pub fn extract_bits_signed(width: u32, offset: u32, x: i32) -> i32 {
    let (width, offset) = (width & 31, offset & 31);
    match width {
        0 => 0,
        _ if width + offset < 32 => (x << (32 - width - offset)) >> (32 - width),
        _ => x >> offset,
    }
}

/// `base` with its `width` bits from `offset` up replaced by the low bits of `field`.
pub fn insert_bits(width: u32, offset: u32, field: u32, base: u32) -> u32 {
    let mask = low_bits(width).wrapping_shl(offset);
    (field.wrapping_shl(offset) & mask) | (base & !mask)
}

fn low_bits(count: u32) -> u32 {
    1u32.wrapping_shl(count) - 1
}

/// Adds to `sum` the differences between the bytes of `source` and the bytes of `reference` that are not zero.
pub fn masked_absolute_differences(reference: u32, source: u32, sum: u32) -> u32 {
    let pairs = reference.to_le_bytes().into_iter().zip(source.to_le_bytes());
    pairs.filter(|&(wanted, _)| wanted != 0).fold(sum, |sum, (a, b)| sum.saturating_add(a.abs_diff(b).into()))
}

/// The sum of the products of two words' bytes, as `number` reads each.
pub fn dot_of_bytes(a: u32, b: u32, number: fn(u8) -> i32) -> i32 {
    a.to_le_bytes().into_iter().zip(b.to_le_bytes()).map(|(a, b)| number(a) * number(b)).sum()
}

/// The bits of the nearest half towards zero, so a finite float stays finite.
pub fn float_to_half(x: f32) -> u32 {
    let sign = (x.to_bits() >> 16) & 0x8000;
    let size = x.abs();
    sign | if size.is_nan() {
        HALF_NAN
    } else if size.is_infinite() {
        HALF_INFINITY
    } else if size < SMALLEST_NORMAL_HALF {
        (size * HALF_DENORMAL_STEPS) as u32
    } else {
        ((size.to_bits() - REBIAS) >> EXTRA_MANTISSA).min(HALF_LARGEST)
    }
}

/// The bits of the nearest half, or of the even one of two. A conversion to `float16_t` rounds so.
pub fn nearest_half(x: f64) -> u32 {
    let (sign, size) = ((x.to_bits() >> 48) as u32 & 0x8000, x.abs());
    if size.is_nan() {
        return HALF_NAN;
    }
    let exponent = libm::ilogb(size).clamp(-14, 16);
    let steps = round(libm::scalbn(size, 10 - exponent)) as u32;
    sign | steps.saturating_add(((exponent + 14) as u32) << 10).min(HALF_INFINITY)
}

/// The float equal to the half in the low 16 bits.
pub fn half_to_float(bits: u32) -> f32 {
    let size = bits & 0x7fff;
    let magnitude = match size & HALF_INFINITY {
        0 => size as f32 / HALF_DENORMAL_STEPS,
        HALF_INFINITY => f32::from_bits(f32::INFINITY.to_bits() | size << EXTRA_MANTISSA),
        _ => f32::from_bits((size << EXTRA_MANTISSA) + REBIAS),
    };
    if bits & 0x8000 == 0 { magnitude } else { -magnitude }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_survives_a_round_trip() {
        for bits in (0..=0xffff).filter(|&bits| !half_to_float(bits).is_nan()) {
            assert_eq!(float_to_half(half_to_float(bits)), bits);
            assert_eq!(nearest_half(half_to_float(bits).into()), bits);
        }
    }

    #[test]
    fn the_nearest_half_is_even_on_a_tie() {
        assert_eq!(
            [2049.0, 2049.001, 2051.0, 65519.0, 65520.0].map(nearest_half),
            [0x6800, 0x6801, 0x6802, 0x7bff, 0x7c00]
        );
    }

    #[test]
    fn large_floats_become_the_largest_half() {
        assert_eq!(half_to_float(float_to_half(1e9)), 65504.0);
    }

    #[test]
    fn nan_loses_to_any_number() {
        assert_eq!([min(f64::NAN, 2.0), min(2.0, f64::NAN), max(f64::NAN, 2.0), max(2.0, f64::NAN)], [2.0; 4]);
        assert_eq!(saturate(f64::NAN), 0.0);
    }

    #[test]
    fn bit_fields_stop_at_the_top_bit() {
        assert_eq!(extract_bits(8, 28, 0xa000_0000), 0xa);
        assert_eq!(extract_bits_signed(4, 4, 0xf0), -1);
        assert_eq!(insert_bits(8, 28, 0xff, 1), 0xf000_0001);
    }
}
