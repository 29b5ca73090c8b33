//! Functions of integers and their bits.

use hlslc_ir::{Instruction, Marks, Op, Type, Value};
use hlslc_sema::types::ScalarType;

use crate::emit::{Lanes, Values};

pub fn multiply_add(lanes: &mut Lanes<'_>, left: &[Value], right: &[Value], sum: &[Value]) -> Values {
    let product = lanes.binary(Op::IMul, left, right);
    lanes.binary(Op::IAdd, &product, sum)
}

/// A true comparison is -1, so the sign is the difference of two.
pub fn sign(lanes: &mut Lanes<'_>, scalar: ScalarType, x: &[Value]) -> Values {
    if scalar.is_unsigned() {
        return lanes.with_int(Op::UMin, x, 1);
    }
    if !scalar.is_float() {
        let raised = lanes.with_int(Op::IMax, x, -1_i32 as u32);
        return lanes.with_int(Op::IMin, &raised, 1);
    }
    let zero = lanes.real(x, 0.0);
    let (is_positive, is_negative) = (lanes.binary(Op::FLt, &zero, x), lanes.binary(Op::FLt, x, &zero));
    let (positive, negative) = (lanes.bitcast(Type::Int, &is_positive), lanes.bitcast(Type::Int, &is_negative));
    let positive = lanes.unary(Op::INeg, &positive);
    lanes.binary(Op::IAdd, &positive, &negative)
}

/// The instruction counts from the top bit, and the function from the bottom one. Both give -1 for none.
pub fn highest_bit(lanes: &mut Lanes<'_>, scalar: ScalarType, x: &[Value]) -> Values {
    let leading = lanes.unary(if scalar.is_unsigned() { Op::ULeadingBit } else { Op::ILeadingBit }, x);
    let index = lanes.with_int(Op::Xor, &leading, u32::BITS - 1);
    let has_none =
        if scalar.is_unsigned() { lanes.with_int(Op::IEq, x, 0) } else { lanes.with_int(Op::IEq, &leading, u32::MAX) };
    lanes.select(&has_none, &leading, &index)
}

pub fn join_doubles(lanes: &mut Lanes<'_>, low: &[Value], high: &[Value]) -> Values {
    // fxc does not see through `asdouble`, so the shader needs doubles even if this only undoes `asuint`.
    let join = Instruction::of(Op::MakeDouble).with_marks(Marks::PRECISE);
    low.iter().zip(high).map(|(&low, &high)| lanes.0.emit(join, &[low, high])).collect()
}

/// Compares the reference with the four words that start at the first four bytes of the source.
pub fn msad4(lanes: &mut Lanes<'_>, reference: &[Value], source: &[Value], sums: &[Value]) -> Values {
    let (bytes, rests) = ([8, 16, 24].map(|bits| lanes.0.int(bits)), [24, 16, 8].map(|bits| lanes.0.int(bits)));
    let low = lanes.binary(Op::UShr, &source[..1], &bytes);
    let mut words = lanes.apply(Op::InsertBits, [&bytes, &rests, &source[1..], &low]);
    words.insert(0, source[0]);
    lanes.apply(Op::Msad, [reference, &words, sums])
}

pub fn add_wide(lanes: &mut Lanes<'_>, left: &[Value], right: &[Value]) -> Values {
    let mut sums = lanes.binary(Op::IAdd, left, right);
    for (sum, left) in sums.chunks_mut(2).zip(left.chunks(2)) {
        let (has_carry, one) = (lanes.0.binary(Op::ULt, sum[0], left[0]), lanes.0.int(1));
        let carry = lanes.masked(&[has_carry], &[one]);
        sum[1] = lanes.0.binary(Op::IAdd, sum[1], carry[0]);
    }
    sums
}
