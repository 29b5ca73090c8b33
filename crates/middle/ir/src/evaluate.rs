//! The meaning of each arithmetic opcode, on bits. The folder uses it; the interpreter has its own.

use hlslc_base::scalar;

use crate::op::{ConvertOp, Family, FloatOp, IntegerOp, MoveOp, Op};
use crate::types::Type;

/// The bits of `true`.
pub const TRUE: u32 = u32::MAX;

/// The result of an [arithmetic](Op::is_arithmetic) opcode. `source` is the type of the first operand.
pub fn evaluate(op: Op, result: Type, source: Type, operands: &[u64]) -> u64 {
    match op.family() {
        Family::Move(op) => moved(op, operands),
        Family::Integer(op) => on_integers(op, operands).into(),
        Family::Float(op) => on_floats(op, source, operands),
        Family::Convert(op) => converted(op, result, source, operands[0]),
        _ => unreachable!("{op:?} does not fold"),
    }
}

fn moved(op: MoveOp, operands: &[u64]) -> u64 {
    match op {
        MoveOp::Bitcast | MoveOp::Precise | MoveOp::NonUniform => operands[0],
        MoveOp::Select => operands[if operands[0] != 0 { 1 } else { 2 }],
        MoveOp::MakeDouble => operands[1] << 32 | operands[0],
        MoveOp::DoubleLow => operands[0] & u64::from(u32::MAX),
        MoveOp::DoubleHigh => operands[0] >> 32,
    }
}

fn converted(op: ConvertOp, result: Type, source: Type, bits: u64) -> u64 {
    match op {
        ConvertOp::IToF => float_bits(result, (bits as i32).into()),
        ConvertOp::UToF => float_bits(result, (bits as u32).into()),
        ConvertOp::FToI => (number(source, bits) as i32 as u32).into(),
        ConvertOp::FToU => (number(source, bits) as u32).into(),
        ConvertOp::FConvert => canonical_bits(result, number(source, bits)),
        ConvertOp::F32ToF16 => scalar::float_to_half(number(source, bits) as f32).into(),
        ConvertOp::F16ToF32 => scalar::half_to_float(bits as u32).to_bits().into(),
    }
}

fn number(ty: Type, bits: u64) -> f64 {
    if ty == Type::Double { f64::from_bits(bits) } else { scalar::flush(f32::from_bits(bits as u32)).into() }
}

/// Hosts disagree on the sign and payload of a NaN.
fn canonical_bits(ty: Type, number: f64) -> u64 {
    float_bits(ty, if number.is_nan() { f64::NAN } else { number })
}

/// The bits of the nearest number of a float type.
pub fn float_bits(ty: Type, number: f64) -> u64 {
    if ty == Type::Double { number.to_bits() } else { scalar::flush(number as f32).to_bits().into() }
}

fn truth(condition: bool) -> u32 {
    if condition { TRUE } else { 0 }
}

/// A double holds a float's sum, product, quotient or root well enough that rounding twice changes nothing.
fn on_floats(op: FloatOp, source: Type, operands: &[u64]) -> u64 {
    let number = |bits: u64| number(source, bits);
    let sign = if source == Type::Double { 1 << 63 } else { 1 << 31 };
    let rounded = |x: f64| number(float_bits(source, x));
    let a = number(operands[0]);
    let b = operands.get(1).map_or(0.0, |&bits| number(bits));
    let answer = match op {
        FloatOp::FEq => return truth(a == b).into(),
        FloatOp::FNe => return truth(a != b).into(),
        FloatOp::FLt => return truth(a < b).into(),
        FloatOp::FGe => return truth(a >= b).into(),
        FloatOp::FNeg => return operands[0] ^ sign,
        FloatOp::FAbs => return operands[0] & !sign,
        FloatOp::Saturate => scalar::saturate(a),
        FloatOp::FAdd => a + b,
        FloatOp::FMul => a * b,
        FloatOp::FDiv => a / b,
        FloatOp::Rcp => 1.0 / a,
        FloatOp::FMin => scalar::min(a, b),
        FloatOp::FMax => scalar::max(a, b),
        FloatOp::Fma if source == Type::Double => scalar::fused_multiply_add(a, b, number(operands[2])),
        FloatOp::Fma => rounded(a * b) + number(operands[2]),
        FloatOp::Dot => {
            let (left, right) = operands.split_at(operands.len() / 2);
            let products = left.iter().zip(right).map(|(&x, &y)| rounded(number(x) * number(y)));
            products.reduce(|sum, product| rounded(sum + product)).unwrap_or(0.0)
        }
        FloatOp::Sqrt => a.sqrt(),
        FloatOp::Rsq => 1.0 / a.sqrt(),
        FloatOp::Exp2 => scalar::exp2(a),
        FloatOp::Log2 => scalar::log2(a),
        FloatOp::Sin => scalar::sin(a),
        FloatOp::Cos => scalar::cos(a),
        FloatOp::Frac => scalar::fraction(a as f32).into(),
        FloatOp::Floor => a.floor(),
        FloatOp::Ceil => a.ceil(),
        FloatOp::Round => scalar::round(a),
        FloatOp::Trunc => a.trunc(),
        FloatOp::SetLess => u8::from(a < b).into(),
        FloatOp::SetAtLeast => u8::from(a >= b).into(),
        FloatOp::SelectBySign => return operands[if a >= 0.0 { 1 } else { 2 }],
    };
    canonical_bits(source, answer)
}

fn on_integers(op: IntegerOp, operands: &[u64]) -> u32 {
    let [a, b, c, d] = std::array::from_fn(|index| operands.get(index).map_or(0, |&bits| bits as u32));
    let (signed_a, signed_b) = (a as i32, b as i32);
    match op {
        IntegerOp::Not => !a,
        IntegerOp::INeg => a.wrapping_neg(),
        IntegerOp::And => a & b,
        IntegerOp::Or => a | b,
        IntegerOp::Xor => a ^ b,
        IntegerOp::IAdd => a.wrapping_add(b),
        IntegerOp::IMul => a.wrapping_mul(b),
        IntegerOp::Shl => a.wrapping_shl(b),
        IntegerOp::UShr => a.wrapping_shr(b),
        IntegerOp::IShr => signed_a.wrapping_shr(b) as u32,
        IntegerOp::UDiv => scalar::divide(a, b),
        IntegerOp::URem => scalar::remainder(a, b),
        IntegerOp::UMulHigh => ((u64::from(a) * u64::from(b)) >> 32) as u32,
        IntegerOp::IMulHigh => ((i64::from(signed_a) * i64::from(signed_b)) >> 32) as u32,
        IntegerOp::UMin => a.min(b),
        IntegerOp::UMax => a.max(b),
        IntegerOp::IMin => signed_a.min(signed_b) as u32,
        IntegerOp::IMax => signed_a.max(signed_b) as u32,
        IntegerOp::CountBits => a.count_ones(),
        IntegerOp::ReverseBits => a.reverse_bits(),
        IntegerOp::ULeadingBit => scalar::leading_bit(a),
        IntegerOp::ILeadingBit => scalar::leading_bit_signed(signed_a),
        IntegerOp::TrailingBit => scalar::trailing_bit(a),
        IntegerOp::UExtractBits => scalar::extract_bits(a, b, c),
        IntegerOp::IExtractBits => scalar::extract_bits_signed(a, b, c as i32) as u32,
        IntegerOp::InsertBits => scalar::insert_bits(a, b, c, d),
        IntegerOp::Msad => scalar::masked_absolute_differences(a, b, c),
        IntegerOp::IEq => truth(a == b),
        IntegerOp::INe => truth(a != b),
        IntegerOp::ULt => truth(a < b),
        IntegerOp::UGe => truth(a >= b),
        IntegerOp::ILt => truth(signed_a < signed_b),
        IntegerOp::IGe => truth(signed_a >= signed_b),
    }
}
