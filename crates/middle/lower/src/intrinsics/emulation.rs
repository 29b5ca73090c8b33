//! The functions on bits, written out for a target that has no instructions for them.

use hlslc_ir::{Op, Type, Value};
use hlslc_sema::intrinsic::Intrinsic;
use hlslc_sema::types::ScalarType;

use crate::emit::{Lanes, Values};

const FLOAT_SIGN: u32 = 1 << 31;
const FLOAT_INFINITY: u32 = f32::INFINITY.to_bits();
const HALF_SIGN: u32 = 1 << 15;
const HALF_INFINITY: u32 = 0x7c00;
const HALF_NAN: u32 = 0x7e00;
const HALF_SMALLEST_NORMAL: u32 = 0x400;
/// How far above a half's sign a float's is.
const SIGN_DISTANCE: u32 = 16;
/// The mantissa bits that a float has beyond a half's.
const EXTRA_MANTISSA: u32 = 13;
/// The difference between the exponent biases of a float and a half, in place.
const REBIAS: u32 = (127 - 15) << 23;
/// How many steps of a denormal half make 1.
const DENORMAL_STEPS: f64 = 16_777_216.0;

/// `None` for an intrinsic that needs no emulation. `scalar` is that of the first argument.
pub fn expand(
    lanes: &mut Lanes<'_>,
    intrinsic: Intrinsic,
    scalar: ScalarType,
    [a, b, c]: [&[Value]; 3],
) -> Option<Values> {
    Some(match intrinsic {
        Intrinsic::CountBits => count_bits(lanes, a),
        Intrinsic::ReverseBits => reverse_bits(lanes, a),
        Intrinsic::FirstBitLow => lowest_bit(lanes, a),
        Intrinsic::FirstBitHigh if scalar.is_unsigned() => highest_bit(lanes, a),
        Intrinsic::FirstBitHigh => {
            let signs = lanes.with_int(Op::IShr, a, u32::BITS - 1);
            let unlike_sign = lanes.binary(Op::Xor, a, &signs);
            highest_bit(lanes, &unlike_sign)
        }
        Intrinsic::F16ToF32 => half_to_float(lanes, a),
        Intrinsic::F32ToF16 => float_to_half(lanes, a),
        Intrinsic::Msad4 => msad4(lanes, a, b, c),
        _ => return None,
    })
}

/// The even and the odd fields of `width` bits, both in the even places.
fn halves(lanes: &mut Lanes<'_>, x: &[Value], width: u32) -> [Values; 2] {
    let even = u32::MAX / ((1 << width) + 1);
    let shifted = lanes.with_int(Op::UShr, x, width);
    [lanes.with_int(Op::And, x, even), lanes.with_int(Op::And, &shifted, even)]
}

fn count_bits(lanes: &mut Lanes<'_>, x: &[Value]) -> Values {
    const EACH_BYTE: u32 = 0x0101_0101;
    let in_bytes = [1, 2, 4].into_iter().fold(Values::from_slice(x), |counts, width| {
        let [even, odd] = halves(lanes, &counts, width);
        lanes.binary(Op::IAdd, &even, &odd)
    });
    let sums = lanes.with_int(Op::IMul, &in_bytes, EACH_BYTE);
    lanes.with_int(Op::UShr, &sums, u32::BITS - u8::BITS)
}

fn reverse_bits(lanes: &mut Lanes<'_>, x: &[Value]) -> Values {
    [1, 2, 4, 8, 16].into_iter().fold(Values::from_slice(x), |bits, width| {
        let [even, odd] = halves(lanes, &bits, width);
        let raised = lanes.with_int(Op::Shl, &even, width);
        lanes.binary(Op::Or, &raised, &odd)
    })
}

/// A power of two is an exact float, whose exponent is the answer.
fn lowest_bit(lanes: &mut Lanes<'_>, x: &[Value]) -> Values {
    let negated = lanes.unary(Op::INeg, x);
    let lowest = lanes.binary(Op::And, x, &negated);
    exponent(lanes, &lowest)
}

/// With the bit below the highest cleared, rounding to a float cannot reach the next power of two.
fn highest_bit(lanes: &mut Lanes<'_>, x: &[Value]) -> Values {
    let below = lanes.with_int(Op::UShr, x, 1);
    let mask = lanes.unary(Op::Not, &below);
    let sparse = lanes.binary(Op::And, x, &mask);
    exponent(lanes, &sparse)
}

/// The exponent of an unsigned integer as a float, or -1 for 0.
fn exponent(lanes: &mut Lanes<'_>, x: &[Value]) -> Values {
    const BIAS: u32 = f32::MAX_EXP as u32 - 1;
    let float = lanes.convert(Op::UToF, Type::Float, x);
    let bits = lanes.bitcast(Type::Int, &float);
    let biased = lanes.with_int(Op::UShr, &bits, f32::MANTISSA_DIGITS - 1);
    let exponent = lanes.with_int(Op::IAdd, &biased, BIAS.wrapping_neg());
    lanes.with_int(Op::IMax, &exponent, u32::MAX)
}

fn half_to_float(lanes: &mut Lanes<'_>, half: &[Value]) -> Values {
    let size = lanes.with_int(Op::And, half, HALF_SIGN - 1);
    let widened = lanes.with_int(Op::Shl, &size, EXTRA_MANTISSA);
    let (normal, special) =
        (lanes.with_int(Op::IAdd, &widened, REBIAS), lanes.with_int(Op::Or, &widened, FLOAT_INFINITY));
    let steps = lanes.convert(Op::UToF, Type::Float, &size);
    let denormal = lanes.scale(&steps, 1.0 / DENORMAL_STEPS);
    let denormal = lanes.bitcast(Type::Int, &denormal);
    let size = by_size(lanes, &size, [(HALF_SMALLEST_NORMAL, &denormal), (HALF_INFINITY, &normal)], &special);
    let sign = lanes.with_int(Op::And, half, HALF_SIGN);
    let sign = lanes.with_int(Op::Shl, &sign, SIGN_DISTANCE);
    let bits = lanes.binary(Op::Or, &size, &sign);
    lanes.bitcast(Type::Float, &bits)
}

/// Rounds toward zero, as the instruction does.
fn float_to_half(lanes: &mut Lanes<'_>, float: &[Value]) -> Values {
    let bits = lanes.bitcast(Type::Int, float);
    let size = lanes.with_int(Op::And, &bits, !FLOAT_SIGN);
    let absolute = lanes.unary(Op::FAbs, float);
    let steps = lanes.scale(&absolute, DENORMAL_STEPS);
    let denormal = lanes.unary(Op::FToU, &steps);
    let rebiased = lanes.with_int(Op::IAdd, &size, REBIAS.wrapping_neg());
    let narrowed = lanes.with_int(Op::UShr, &rebiased, EXTRA_MANTISSA);
    let normal = lanes.with_int(Op::UMin, &narrowed, HALF_INFINITY - 1);
    let [infinity, nan] = [HALF_INFINITY, HALF_NAN].map(|bits| [lanes.0.int(bits)]);
    let smallest_normal = (HALF_SMALLEST_NORMAL << EXTRA_MANTISSA) + REBIAS;
    let ranges = [(smallest_normal, &denormal[..]), (FLOAT_INFINITY, &normal), (FLOAT_INFINITY + 1, &infinity)];
    let size = by_size(lanes, &size, ranges, &nan);
    let sign = lanes.with_int(Op::UShr, &bits, SIGN_DISTANCE);
    let sign = lanes.with_int(Op::And, &sign, HALF_SIGN);
    lanes.binary(Op::Or, &size, &sign)
}

/// The values of the first range whose end `size` is below, or else `largest`.
fn by_size<const N: usize>(
    lanes: &mut Lanes<'_>,
    size: &[Value],
    ranges: [(u32, &[Value]); N],
    largest: &[Value],
) -> Values {
    ranges.into_iter().rev().fold(largest.into(), |larger: Values, (end, values)| {
        let is_below = lanes.with_int(Op::ULt, size, end);
        lanes.select(&is_below, values, &larger)
    })
}

fn msad4(lanes: &mut Lanes<'_>, reference: &[Value], source: &[Value], sums: &[Value]) -> Values {
    let mut bytes = |word: &[Value]| {
        let counts = [0, 8, 16, 24].map(|count| lanes.0.int(count));
        let shifted = lanes.binary(Op::UShr, word, &counts);
        lanes.with_int(Op::And, &shifted, u8::MAX.into())
    };
    let reference = bytes(reference);
    let source: Values = source.chunks(1).flat_map(bytes).collect();
    reference.iter().zip(source.windows(sums.len())).fold(sums.into(), |sums: Values, (&wanted, found)| {
        let negated = lanes.unary(Op::INeg, &[wanted]);
        let differences = lanes.binary(Op::IAdd, found, &negated);
        let sizes: Values = differences.iter().map(|&difference| lanes.0.integer_abs(difference)).collect();
        let counts = lanes.with_int(Op::INe, &[wanted], 0);
        let counted = lanes.masked(&counts, &sizes);
        lanes.binary(Op::IAdd, &sums, &counted)
    })
}
