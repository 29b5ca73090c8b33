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
        Family::Integer(op) => on_integers(op, source, operands) & result.ones(),
        Family::Float(op) => on_floats(op, source, operands),
        Family::Convert(op) => converted(op, result, source, operands[0]),
        _ => unreachable!("{op:?} does not fold"),
    }
}

/// As [`evaluate`], where floats keep their denormals. A double holds each as a normal number.
#[cold]
pub fn evaluate_with_denormals(op: Op, result: Type, source: Type, operands: &[u64]) -> u64 {
    let flushed = evaluate(op, result, source, operands);
    if !matches!(op.family(), Family::Float(_) | Family::Convert(ConvertOp::FConvert)) {
        return flushed;
    }
    let (wide, float) = (|ty| if ty == Type::Float { Type::Double } else { ty }, |bits| f32::from_bits(bits as u32));
    let widen = |&bits: &u64| if source == Type::Float { f64::from(float(bits)).to_bits() } else { bits };
    let bits = evaluate(op, wide(result), wide(source), &operands.iter().map(widen).collect::<Vec<_>>());
    let kept = if result == Type::Float { (f64::from_bits(bits) as f32).to_bits().into() } else { bits };
    let is_denormal = |ty, bits| ty == Type::Float && float(bits).is_subnormal();
    if is_denormal(result, kept) || operands.iter().any(|&bits| is_denormal(source, bits)) { kept } else { flushed }
}

fn moved(op: MoveOp, operands: &[u64]) -> u64 {
    match op {
        MoveOp::Bitcast | MoveOp::Precise | MoveOp::NonUniform => operands[0],
        MoveOp::Select => operands[if operands[0] != 0 { 1 } else { 2 }],
        MoveOp::Join => operands[1] << 32 | operands[0],
        MoveOp::LowWord => operands[0] & u64::from(u32::MAX),
        MoveOp::HighWord => operands[0] >> 32,
    }
}

fn converted(op: ConvertOp, result: Type, source: Type, bits: u64) -> u64 {
    match op {
        // By way of a double, 64 bits would be rounded twice.
        ConvertOp::IToF if result == Type::Float => (signed(source, bits) as f32).to_bits().into(),
        ConvertOp::UToF if result == Type::Float => (bits as f32).to_bits().into(),
        ConvertOp::IToF => float_bits(result, signed(source, bits) as f64),
        ConvertOp::UToF => float_bits(result, bits as f64),
        ConvertOp::FToI => {
            let most = (result.ones() >> 1) as i64;
            (number(source, bits) as i64).clamp(!most, most) as u64 & result.ones()
        }
        ConvertOp::FToU => (number(source, bits) as u64).min(result.ones()),
        ConvertOp::UConvert => bits & result.ones(),
        ConvertOp::IConvert => signed(source, bits) as u64 & result.ones(),
        ConvertOp::FConvert => canonical_bits(result, number(source, bits)),
        ConvertOp::F32ToF16 => scalar::float_to_half(number(source, bits) as f32).into(),
        ConvertOp::F16ToF32 => scalar::half_to_float(bits as u32).to_bits().into(),
    }
}

fn signed(ty: Type, bits: u64) -> i64 {
    let spare = u64::BITS - ty.bits();
    (bits << spare) as i64 >> spare
}

fn number(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::Double => f64::from_bits(bits),
        Type::Half => scalar::half_to_float(bits as u32).into(),
        _ => scalar::flush(f32::from_bits(bits as u32)).into(),
    }
}

/// Hosts disagree on the sign and payload of a NaN.
fn canonical_bits(ty: Type, number: f64) -> u64 {
    float_bits(ty, if number.is_nan() { f64::NAN } else { number })
}

/// The bits of the nearest number of a float type.
pub fn float_bits(ty: Type, number: f64) -> u64 {
    match ty {
        Type::Double => number.to_bits(),
        Type::Half => scalar::nearest_half(number).into(),
        _ => scalar::flush(number as f32).to_bits().into(),
    }
}

fn truth(condition: bool) -> u64 {
    if condition { TRUE.into() } else { 0 }
}

/// A double holds a float's sum, product, quotient or root well enough that rounding twice changes nothing.
fn on_floats(op: FloatOp, source: Type, operands: &[u64]) -> u64 {
    /// Past this, a half that is a whole number says nothing of the remainder.
    const EXACT_QUOTIENTS: f64 = 512.0;
    let number = |bits: u64| number(source, bits);
    let sign = 1 << (source.bits() - 1);
    let rounded = |x: f64| number(float_bits(source, x));
    let a = number(operands[0]);
    let b = operands.get(1).map_or(0.0, |&bits| number(bits));
    let answer = match op {
        FloatOp::FEq => return truth(a == b),
        FloatOp::FNe => return truth(a != b),
        FloatOp::FLt => return truth(a < b),
        FloatOp::FGe => return truth(a >= b),
        FloatOp::FNeg => return operands[0] ^ sign,
        FloatOp::FAbs => return operands[0] & !sign,
        FloatOp::Saturate => scalar::saturate(a),
        FloatOp::FAdd => a + b,
        FloatOp::FMul => a * b,
        FloatOp::FDiv => a / b,
        // A device takes the quotient first, so 0.15 % 0.05 is 0.
        FloatOp::FRem if (1.0..EXACT_QUOTIENTS).contains(&(a / b).abs()) && rounded(a / b).fract() == 0.0 => {
            0_f64.copysign(a)
        }
        FloatOp::FRem => libm::fmod(a, b),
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
        FloatOp::Tan => libm::tan(a),
        FloatOp::Asin => libm::asin(a),
        FloatOp::Acos => libm::acos(a),
        FloatOp::Atan => libm::atan(a),
        FloatOp::Atan2 => libm::atan2(a, b),
        FloatOp::Sinh => libm::sinh(a),
        FloatOp::Cosh => libm::cosh(a),
        FloatOp::Tanh => libm::tanh(a),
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

/// The caller drops the bits that the result's type lacks.
fn on_integers(op: IntegerOp, source: Type, operands: &[u64]) -> u64 {
    let [a, b, c, d] = std::array::from_fn(|index| operands.get(index).copied().unwrap_or(0));
    let (signed_a, signed_b, count) = (signed(source, a), signed(source, b), b as u32 & (source.bits() - 1));
    let [x, y, z, w] = [a, b, c, d].map(|bits| bits as u32);
    match op {
        IntegerOp::Not => !a,
        IntegerOp::INeg => a.wrapping_neg(),
        IntegerOp::And => a & b,
        IntegerOp::Or => a | b,
        IntegerOp::Xor => a ^ b,
        IntegerOp::IAdd => a.wrapping_add(b),
        IntegerOp::IMul => a.wrapping_mul(b),
        IntegerOp::Shl => a << count,
        IntegerOp::UShr => a >> count,
        IntegerOp::IShr => (signed_a >> count) as u64,
        IntegerOp::UDiv | IntegerOp::URem | IntegerOp::IDiv | IntegerOp::IRem if b == 0 => u64::MAX,
        IntegerOp::UDiv => a / b,
        IntegerOp::URem => a % b,
        IntegerOp::IDiv => signed_a.wrapping_div(signed_b) as u64,
        IntegerOp::IRem => signed_a.wrapping_rem(signed_b) as u64,
        IntegerOp::UMulHigh => (a * b) >> 32,
        IntegerOp::IMulHigh => ((signed_a * signed_b) >> 32) as u64,
        IntegerOp::UMin => a.min(b),
        IntegerOp::UMax => a.max(b),
        IntegerOp::IMin => signed_a.min(signed_b) as u64,
        IntegerOp::IMax => signed_a.max(signed_b) as u64,
        IntegerOp::CountBits => x.count_ones().into(),
        IntegerOp::ReverseBits => x.reverse_bits().into(),
        IntegerOp::ULeadingBit => scalar::leading_bit(x).into(),
        IntegerOp::ILeadingBit => scalar::leading_bit_signed(x as i32).into(),
        IntegerOp::TrailingBit => scalar::trailing_bit(x).into(),
        IntegerOp::UExtractBits => scalar::extract_bits(x, y, z).into(),
        IntegerOp::IExtractBits => scalar::extract_bits_signed(x, y, z as i32) as u64,
        IntegerOp::InsertBits => scalar::insert_bits(x, y, z, w).into(),
        IntegerOp::Msad => scalar::masked_absolute_differences(x, y, z).into(),
        IntegerOp::UDotBytes => scalar::dot_of_bytes(x, y, i32::from) as u64,
        IntegerOp::IDotBytes => scalar::dot_of_bytes(x, y, |byte| (byte as i8).into()) as u64,
        IntegerOp::IEq => truth(a == b),
        IntegerOp::INe => truth(a != b),
        IntegerOp::ULt => truth(a < b),
        IntegerOp::UGe => truth(a >= b),
        IntegerOp::ILt => truth(signed_a < signed_b),
        IntegerOp::IGe => truth(signed_a >= signed_b),
    }
}
