//! The meaning of each arithmetic opcode, on bits. The folder uses it; the interpreter has its own.

use hlslc_base::scalar;

use crate::function::Type;
use crate::op::Op;

/// The bits of `true`.
pub const TRUE: u32 = u32::MAX;

/// The result of an [arithmetic](Op::is_arithmetic) opcode. `source` is the type of the first operand.
pub fn evaluate(op: Op, result: Type, source: Type, operands: &[u64]) -> u64 {
    let sign = if result == Type::Double { 1 << 63 } else { 1 << 31 };
    match op {
        Op::Bitcast | Op::Precise | Op::NonUniform => operands[0],
        Op::Select => operands[if operands[0] != 0 { 1 } else { 2 }],
        Op::MakeDouble => operands[1] << 32 | operands[0],
        Op::DoubleLow => operands[0] & u64::from(u32::MAX),
        Op::DoubleHigh => operands[0] >> 32,
        Op::FNeg => operands[0] ^ sign,
        Op::FAbs => operands[0] & !sign,
        Op::IToF => float_bits(result, (operands[0] as i32).into()),
        Op::UToF => float_bits(result, (operands[0] as u32).into()),
        Op::F16ToF32 => scalar::half_to_float(operands[0] as u32).to_bits().into(),
        _ if matches!(source, Type::Float | Type::Double) => on_floats(op, result, source, operands),
        _ => on_integers(op, operands).into(),
    }
}

/// The bits of the nearest number of a float type.
pub fn float_bits(ty: Type, number: f64) -> u64 {
    if ty == Type::Double { number.to_bits() } else { scalar::flush(number as f32).to_bits().into() }
}

fn truth(condition: bool) -> u32 {
    if condition { TRUE } else { 0 }
}

/// A double holds a float's sum, product, quotient or root well enough that rounding twice changes nothing.
fn on_floats(op: Op, result: Type, source: Type, operands: &[u64]) -> u64 {
    let number = |bits: u64| match source {
        Type::Double => f64::from_bits(bits),
        _ => scalar::flush(f32::from_bits(bits as u32)).into(),
    };
    let rounded = |x: f64| number(float_bits(source, x));
    let a = number(operands[0]);
    let b = operands.get(1).map_or(0.0, |&bits| number(bits));
    let answer = match op {
        Op::FEq => return truth(a == b).into(),
        Op::FNe => return truth(a != b).into(),
        Op::FLt => return truth(a < b).into(),
        Op::FGe => return truth(a >= b).into(),
        Op::FToI => return (a as i32 as u32).into(),
        Op::FToU => return (a as u32).into(),
        Op::F32ToF16 => return scalar::float_to_half(a as f32).into(),
        Op::FConvert => a,
        Op::Saturate => scalar::saturate(a),
        Op::FAdd => a + b,
        Op::FMul => a * b,
        Op::FDiv => a / b,
        Op::Rcp => 1.0 / a,
        Op::FMin => scalar::min(a, b),
        Op::FMax => scalar::max(a, b),
        Op::Fma if source == Type::Double => scalar::fused_multiply_add(a, b, number(operands[2])),
        Op::Fma => rounded(a * b) + number(operands[2]),
        Op::Dot => {
            let (left, right) = operands.split_at(operands.len() / 2);
            let products = left.iter().zip(right).map(|(&x, &y)| rounded(number(x) * number(y)));
            products.reduce(|sum, product| rounded(sum + product)).unwrap_or(0.0)
        }
        Op::Sqrt => a.sqrt(),
        Op::Rsq => 1.0 / a.sqrt(),
        Op::Exp2 => scalar::exp2(a),
        Op::Log2 => scalar::log2(a),
        Op::Sin => scalar::sin(a),
        Op::Cos => scalar::cos(a),
        Op::Frac => scalar::fraction(a as f32).into(),
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Round => scalar::round(a),
        Op::Trunc => a.trunc(),
        Op::SetLess => u8::from(a < b).into(),
        Op::SetAtLeast => u8::from(a >= b).into(),
        Op::SelectBySign => return operands[if a >= 0.0 { 1 } else { 2 }],
        _ => unreachable!("{op:?} takes no floats"),
    };
    // Hosts disagree on the sign and payload of a NaN.
    float_bits(result, if answer.is_nan() { f64::NAN } else { answer })
}

fn on_integers(op: Op, operands: &[u64]) -> u32 {
    let [a, b, c, d] = std::array::from_fn(|index| operands.get(index).map_or(0, |&bits| bits as u32));
    let (signed_a, signed_b) = (a as i32, b as i32);
    match op {
        Op::Not => !a,
        Op::INeg => a.wrapping_neg(),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::IAdd => a.wrapping_add(b),
        Op::IMul => a.wrapping_mul(b),
        Op::Shl => a.wrapping_shl(b),
        Op::UShr => a.wrapping_shr(b),
        Op::IShr => signed_a.wrapping_shr(b) as u32,
        Op::UDiv => scalar::divide(a, b),
        Op::URem => scalar::remainder(a, b),
        Op::UMulHigh => ((u64::from(a) * u64::from(b)) >> 32) as u32,
        Op::IMulHigh => ((i64::from(signed_a) * i64::from(signed_b)) >> 32) as u32,
        Op::UMin => a.min(b),
        Op::UMax => a.max(b),
        Op::IMin => signed_a.min(signed_b) as u32,
        Op::IMax => signed_a.max(signed_b) as u32,
        Op::CountBits => a.count_ones(),
        Op::ReverseBits => a.reverse_bits(),
        Op::ULeadingBit => scalar::leading_bit(a),
        Op::ILeadingBit => scalar::leading_bit_signed(signed_a),
        Op::TrailingBit => scalar::trailing_bit(a),
        Op::UExtractBits => scalar::extract_bits(a, b, c),
        Op::IExtractBits => scalar::extract_bits_signed(a, b, c as i32) as u32,
        Op::InsertBits => scalar::insert_bits(a, b, c, d),
        Op::Msad => scalar::masked_absolute_differences(a, b, c),
        Op::IEq => truth(a == b),
        Op::INe => truth(a != b),
        Op::ULt => truth(a < b),
        Op::UGe => truth(a >= b),
        Op::ILt => truth(signed_a < signed_b),
        Op::IGe => truth(signed_a >= signed_b),
        _ => unreachable!("{op:?} takes no integers"),
    }
}
