//! Functions of integers and their bits, and the same written out for a target that has no instructions for them.

use hlslc_ir::{Builder, Instruction, Marks, Op, Type};
use hlslc_sema::intrinsic::Intrinsic;
use hlslc_sema::types::ScalarType;

use crate::emit::{Values, Vector};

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

/// A true comparison is -1, so the sign is the difference of two.
pub fn sign(scalar: ScalarType, x: Vector<'_>) -> Vector<'_> {
    if !scalar.is_float() {
        let sign =
            if scalar.is_unsigned() { x.binary(Op::UMin, 1) } else { x.binary(Op::IMax, -1).binary(Op::IMin, 1) };
        return sign.resized(Type::Int, true);
    }
    let tests = [x.constant(0.0).binary(Op::FLt, x), x.binary(Op::FLt, 0.0)];
    let [positive, negative] = tests.map(|test| test.convert(Op::Bitcast, Type::Int));
    -positive + negative
}

/// The instruction counts from the top bit, and the function from the bottom one. Both give -1 for none.
pub fn first_bit_high(scalar: ScalarType, x: Vector<'_>) -> Vector<'_> {
    let leading = x.unary(if scalar.is_unsigned() { Op::ULeadingBit } else { Op::ILeadingBit });
    let index = leading.binary(Op::Xor, u32::BITS - 1);
    let has_none = if scalar.is_unsigned() { x.binary(Op::IEq, 0) } else { leading.binary(Op::IEq, -1) };
    has_none.select(leading, index)
}

pub fn join_doubles<'a>(low: Vector<'a>, high: Vector<'a>) -> Values {
    // fxc does not see through `asdouble`, so the shader needs doubles even if this only undoes `asuint`.
    let join = Instruction::new(Op::Join, Type::Double).with_marks(Marks::PRECISE);
    low.build(|builder| low.iter().zip(high.iter()).map(|(&low, &high)| builder.emit(join, &[low, high])).collect())
}

/// Compares the reference with the four words that start at the first four bytes of the source.
pub fn msad4<'a>(reference: Vector<'a>, source: Vector<'a>, sums: Vector<'a>) -> Vector<'a> {
    let (bytes, rests) = (source.constants([8, 16, 24]), source.constants([24, 16, 8]));
    let later = Vector::apply(Op::InsertBits, [bytes, rests, source.swizzle([1]), source.swizzle([0]) >> bytes]);
    Vector::apply(Op::Msad, [reference, source.of(&[source[0], later[0], later[1], later[2]]), sums])
}

pub fn add_wide<'a>(left: Vector<'a>, right: Vector<'a>) -> Values {
    let sums = left + right;
    let with_carry = |low: usize| {
        let carry = sums.swizzle([low]).binary(Op::ULt, left.swizzle([low])).mask(left.constant(1));
        [sums[low], (sums.swizzle([low + 1]) + carry)[0]]
    };
    (0..sums.len()).step_by(2).flat_map(with_carry).collect()
}

/// `None` for an intrinsic that needs no emulation. `scalar` is that of the first argument.
pub fn emulate(intrinsic: Intrinsic, scalar: ScalarType, [a, b, c]: [Vector<'_>; 3]) -> Option<Vector<'_>> {
    const EACH_BYTE: u32 = 0x0101_0101;
    Some(match intrinsic {
        Intrinsic::CountBits => {
            let in_bytes = fold_fields(a, &[1, 2, 4], |even, odd, _| even + odd);
            (in_bytes * EACH_BYTE) >> (u32::BITS - u8::BITS)
        }
        Intrinsic::ReverseBits => fold_fields(a, &[1, 2, 4, 8, 16], |even, odd, width| (even << width) | odd),
        // A power of two is an exact float, whose exponent is the answer.
        Intrinsic::FirstBitLow => exponent(a & -a),
        Intrinsic::FirstBitHigh => {
            let bits = if scalar.is_unsigned() { a } else { a.binary(Op::Xor, a.binary(Op::IShr, u32::BITS - 1)) };
            // With the bit below the highest cleared, rounding to a float cannot reach the next power of two.
            exponent(bits & (bits >> 1).unary(Op::Not))
        }
        Intrinsic::F16ToF32 => half_to_float(a),
        Intrinsic::F32ToF16 => float_to_half(a),
        Intrinsic::Msad4 => sums_of_differences(a, b, c),
        _ => return None,
    })
}

/// For each width in turn, joins the even and the odd fields of so many bits, both moved to the even places.
fn fold_fields<'a>(x: Vector<'a>, widths: &[u32], join: fn(Vector<'a>, Vector<'a>, u32) -> Vector<'a>) -> Vector<'a> {
    widths.iter().fold(x, |x, &width| {
        let (even, shifted) = (u32::MAX / ((1 << width) + 1), x >> width);
        join(x & even, shifted & even, width)
    })
}

/// The exponent of an unsigned integer as a float, or -1 for 0.
fn exponent(x: Vector<'_>) -> Vector<'_> {
    let bits = x.convert(Op::UToF, Type::Float).convert(Op::Bitcast, Type::Int);
    ((bits >> (f32::MANTISSA_DIGITS - 1)) + (1 - f32::MAX_EXP)).binary(Op::IMax, -1)
}

fn half_to_float(half: Vector<'_>) -> Vector<'_> {
    let size = half & (HALF_SIGN - 1);
    let widened = size << EXTRA_MANTISSA;
    let (normal, special) = (widened + REBIAS, widened | FLOAT_INFINITY);
    let denormal = (size.convert(Op::UToF, Type::Float) * (1.0 / DENORMAL_STEPS)).convert(Op::Bitcast, Type::Int);
    let size = by_size(size, &[(HALF_SMALLEST_NORMAL, denormal), (HALF_INFINITY, normal)], special);
    (size | ((half & HALF_SIGN) << SIGN_DISTANCE)).convert(Op::Bitcast, Type::Float)
}

/// Rounds toward zero, as the instruction does.
fn float_to_half(float: Vector<'_>) -> Vector<'_> {
    let bits = float.convert(Op::Bitcast, Type::Int);
    let size = bits & !FLOAT_SIGN;
    let denormal = (float.unary(Op::FAbs) * DENORMAL_STEPS).unary(Op::FToU);
    let normal = ((size + REBIAS.wrapping_neg()) >> EXTRA_MANTISSA).binary(Op::UMin, HALF_INFINITY - 1);
    let smallest_normal = (HALF_SMALLEST_NORMAL << EXTRA_MANTISSA) + REBIAS;
    let ranges =
        [(smallest_normal, denormal), (FLOAT_INFINITY, normal), (FLOAT_INFINITY + 1, size.constant(HALF_INFINITY))];
    by_size(size, &ranges, size.constant(HALF_NAN)) | ((bits >> SIGN_DISTANCE) & HALF_SIGN)
}

/// The values of the first range whose end `size` is below, or else `largest`.
fn by_size<'a>(size: Vector<'a>, ranges: &[(u32, Vector<'a>)], largest: Vector<'a>) -> Vector<'a> {
    ranges.iter().rfold(largest, |larger, &(end, values)| size.binary(Op::ULt, end).select(values, larger))
}

fn sums_of_differences<'a>(reference: Vector<'a>, source: Vector<'a>, sums: Vector<'a>) -> Vector<'a> {
    let bytes = |word: Vector<'a>| ((word >> word.constants([0, 8, 16, 24])) & u8::MAX).values();
    let reference = bytes(reference);
    let source: Values = source.chunks(1).flat_map(|word| bytes(sums.of(word))).collect();
    reference.chunks(1).zip(source.windows(sums.len())).fold(sums, |sums, (wanted, found)| {
        let sizes = (sums.of(found) - sums.of(wanted)).map(Builder::integer_abs);
        sums + sums.of(wanted).binary(Op::INe, 0).mask(sizes)
    })
}
