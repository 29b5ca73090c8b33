//! What each arithmetic opcode computes, as Direct3D 11's functional specification defines its instruction.
//!
//! The folder has a definition of its own. The two share no code, so that a mistake in one shows against the other.
//! This one is meant to be plain: it works in the operand's own width, and bit by bit.

use crate::op::{ConvertOp, Family, FloatOp, IntegerOp, MoveOp, Op};
use crate::types::Type;

const BITS: u32 = u32::BITS;
const SIGN: u32 = 1 << 31;
const EXPONENT: u32 = 0xff << 23;
const DOUBLE_SIGN: u64 = 1 << 63;
/// What a search for a bit gives if there is none, and what a division by zero gives.
const ALL_ONES: u32 = u32::MAX;

const HALF_SIGN: u32 = 0x8000;
const HALF_INFINITY: u32 = 0x7c00;
const HALF_QUIET: u32 = 0x200;
const HALF_FRACTION_BITS: u32 = 10;

/// `source` is the type of the first operand.
pub(super) fn compute(op: Op, result: Type, source: Type, operands: &[u64]) -> u64 {
    let first = operands[0];
    match op.family() {
        Family::Move(MoveOp::Bitcast | MoveOp::Precise | MoveOp::NonUniform) => first,
        Family::Move(MoveOp::Select) => operands[if first == 0 { 2 } else { 1 }],
        Family::Move(MoveOp::Join) => first + (operands[1] << BITS),
        Family::Move(MoveOp::LowWord) => (first as u32).into(),
        Family::Move(MoveOp::HighWord) => first >> BITS,
        Family::Convert(op) => convert(op, result, source, first),
        Family::Float(op) if source == Type::Double => on_doubles(op, operands),
        Family::Float(op) if source == Type::Half => on_halves(op, operands),
        Family::Float(op) => on_floats(op, operands).into(),
        Family::Integer(op) => {
            wrapped(result, on_integers(op, source, std::array::from_fn(|at| operands.get(at).map_or(0, |&it| it))))
        }
        _ => unreachable!("{op:?} is no arithmetic"),
    }
}

/// An integer from a float is rounded towards zero, and stops at the ends of its range. NaN gives 0.
fn convert(op: ConvertOp, result: Type, source: Type, bits: u64) -> u64 {
    let real = match source {
        Type::Double => f64::from_bits(bits),
        Type::Half => read_half(bits),
        _ => read(bits).into(),
    };
    let to_real = |number: f64| match result {
        Type::Double => write_double(number),
        Type::Half => write_half(number),
        _ => write(number as f32).into(),
    };
    let from_integer = |it: i128| if result == Type::Float { write(it as f32).into() } else { to_real(it as f64) };
    let count = 1_i128 << result.bits();
    match op {
        ConvertOp::IToF => from_integer(with_sign(source, bits)),
        ConvertOp::UToF => from_integer(bits.into()),
        ConvertOp::FConvert => to_real(real),
        ConvertOp::FToI => wrapped(result, (real as i128).clamp(-count / 2, count / 2 - 1)),
        ConvertOp::FToU => wrapped(result, (real as i128).clamp(0, count - 1)),
        ConvertOp::UConvert => wrapped(result, bits.into()),
        ConvertOp::IConvert => wrapped(result, with_sign(source, bits)),
        ConvertOp::F32ToF16 => to_half(read(bits)).into(),
        ConvertOp::F16ToF32 => from_half(bits as u32).into(),
    }
}

/// The number that the bits of a signed integer stand for.
fn with_sign(ty: Type, bits: u64) -> i128 {
    let count = 1_i128 << ty.bits();
    if i128::from(bits) < count / 2 { bits.into() } else { i128::from(bits) - count }
}

/// The bits of an integer, which wraps around.
fn wrapped(ty: Type, number: i128) -> u64 {
    number.rem_euclid(1 << ty.bits()) as u64
}

pub(super) fn mask(holds: bool) -> u32 {
    u32::from(holds).wrapping_neg()
}

/// A float operand. A denormal is a zero of its sign.
pub(super) fn read(bits: u64) -> f32 {
    let bits = bits as u32;
    f32::from_bits(if bits & EXPONENT == 0 { bits & SIGN } else { bits })
}

/// A float result. There is one NaN, as hosts make different ones.
pub(super) fn write(number: f32) -> u32 {
    if number.is_nan() { f32::NAN } else { read(number.to_bits().into()) }.to_bits()
}

fn write_double(number: f64) -> u64 {
    if number.is_nan() { f64::NAN } else { number }.to_bits()
}

/// `min` if `keeps_first` is `a < b`, and `max` if it is `a >= b`. A NaN gives way to a number.
fn extreme<T>(a: T, b: T, keeps_first: bool, second_is_nan: bool) -> T {
    if keeps_first || second_is_nan { a } else { b }
}

fn on_floats(op: FloatOp, operands: &[u64]) -> u32 {
    let [a, b, c] = std::array::from_fn(|at| operands.get(at).map_or(0.0, |&bits| read(bits)));
    let product = |x: f32, y: f32| read(write(x * y).into());
    write(match op {
        FloatOp::FNeg => return operands[0] as u32 ^ SIGN,
        FloatOp::FAbs => return operands[0] as u32 & !SIGN,
        FloatOp::FEq => return mask(a == b),
        FloatOp::FNe => return mask(a != b),
        FloatOp::FLt => return mask(a < b),
        FloatOp::FGe => return mask(a >= b),
        FloatOp::SelectBySign if a >= 0.0 => return operands[1] as u32,
        FloatOp::SelectBySign => return operands[2] as u32,
        FloatOp::Saturate if a.is_nan() || a <= 0.0 => 0.0,
        FloatOp::Saturate => a.min(1.0),
        FloatOp::FAdd => a + b,
        FloatOp::FMul => a * b,
        FloatOp::FDiv => a / b,
        FloatOp::Rcp => a.recip(),
        FloatOp::FMin => extreme(a, b, a < b, b.is_nan()),
        FloatOp::FMax => extreme(a, b, a >= b, b.is_nan()),
        FloatOp::Fma => product(a, b) + c,
        FloatOp::Dot => {
            let length = operands.len() / 2;
            let term = |at: usize| product(read(operands[at]), read(operands[length + at]));
            (1..length).fold(term(0), |sum, at| read(write(sum + term(at)).into()))
        }
        FloatOp::FRem if (1.0..512.0).contains(&(a / b).abs()) && (a / b).fract() == 0.0 => 0_f32.copysign(a),
        FloatOp::Sqrt => a.sqrt(),
        FloatOp::Frac => a - libm::floorf(a),
        FloatOp::Floor => libm::floorf(a),
        FloatOp::Ceil => libm::ceilf(a),
        FloatOp::Round => libm::rintf(a),
        FloatOp::Trunc => libm::truncf(a),
        FloatOp::SetLess => f32::from(a < b),
        FloatOp::SetAtLeast => f32::from(a >= b),
        _ => precisely(op, a.into(), b.into()) as f32,
    })
}

/// The functions whose results are rounded from those of doubles.
fn precisely(op: FloatOp, a: f64, b: f64) -> f64 {
    match op {
        FloatOp::FRem => a % b,
        FloatOp::Rsq => a.sqrt().recip(),
        FloatOp::Exp2 => libm::exp2(a),
        FloatOp::Log2 => libm::log2(a),
        FloatOp::Sin => libm::sin(a),
        FloatOp::Cos => libm::cos(a),
        FloatOp::Tan => libm::tan(a),
        FloatOp::Asin => libm::asin(a),
        FloatOp::Acos => libm::acos(a),
        FloatOp::Atan => libm::atan(a),
        FloatOp::Atan2 => libm::atan2(a, b),
        FloatOp::Sinh => libm::sinh(a),
        FloatOp::Cosh => libm::cosh(a),
        FloatOp::Tanh => libm::tanh(a),
        _ => unreachable!("{op:?} is exact"),
    }
}

/// A float holds every half, and enough of a result that rounding it again changes nothing.
fn on_halves(op: FloatOp, operands: &[u64]) -> u64 {
    let [product, sum] = [FloatOp::FMul, FloatOp::FAdd].map(|op| move |a, b| on_halves(op, &[a, b]));
    let floats: Vec<u64> = operands.iter().map(|&half| from_half(half as u32).into()).collect();
    match op {
        FloatOp::FNeg => operands[0] ^ u64::from(HALF_SIGN),
        FloatOp::FAbs => operands[0] % u64::from(HALF_SIGN),
        FloatOp::FEq | FloatOp::FNe | FloatOp::FLt | FloatOp::FGe => on_floats(op, &floats).into(),
        FloatOp::Fma => sum(product(operands[0], operands[1]), operands[2]),
        FloatOp::Dot => {
            let term = |at: usize| product(operands[at], operands[operands.len() / 2 + at]);
            (1..operands.len() / 2).map(term).fold(term(0), sum)
        }
        _ => write_half(read(on_floats(op, &floats).into()).into()),
    }
}

/// Doubles keep their denormals.
fn on_doubles(op: FloatOp, operands: &[u64]) -> u64 {
    let [a, b, c] = std::array::from_fn(|at| operands.get(at).map_or(0.0, |&bits| f64::from_bits(bits)));
    write_double(match op {
        FloatOp::FNeg => return operands[0] ^ DOUBLE_SIGN,
        FloatOp::FAbs => return operands[0] & !DOUBLE_SIGN,
        FloatOp::FEq => return mask(a == b).into(),
        FloatOp::FNe => return mask(a != b).into(),
        FloatOp::FLt => return mask(a < b).into(),
        FloatOp::FGe => return mask(a >= b).into(),
        FloatOp::Saturate if a.is_nan() || a <= 0.0 => 0.0,
        FloatOp::Saturate => a.min(1.0),
        FloatOp::FAdd => a + b,
        FloatOp::FMul => a * b,
        FloatOp::FDiv => a / b,
        FloatOp::Rcp => a.recip(),
        FloatOp::FMin => extreme(a, b, a < b, b.is_nan()),
        FloatOp::FMax => extreme(a, b, a >= b, b.is_nan()),
        FloatOp::Fma => a.mul_add(b, c),
        _ => precisely(op, a, b),
    })
}

fn bit(word: u32, position: u32) -> bool {
    word >> position & 1 != 0
}

fn word_of(bit: impl Fn(u32) -> bool) -> u32 {
    (0..BITS).map(|position| u32::from(bit(position)) << position).sum()
}

/// How far from the top the first bit is that is not `background`.
fn first_from_top(word: u32, background: bool) -> u32 {
    (0..BITS).find(|distance| bit(word, BITS - 1 - distance) != background).unwrap_or(ALL_ONES)
}

/// A field ends at the top of its word, however wide it is said to be.
fn extract(width: u32, offset: u32, word: u32, is_signed: bool) -> u32 {
    let offset = offset % BITS;
    let width = (width % BITS).min(BITS - offset);
    let fill = is_signed && width > 0 && bit(word, offset + width - 1);
    word_of(|position| if position < width { bit(word, offset + position) } else { fill })
}

/// The true result, which the caller wraps around.
fn on_integers(op: IntegerOp, source: Type, operands: [u64; 4]) -> i128 {
    let [x, y] = [operands[0], operands[1]].map(i128::from);
    let [i, j] = [operands[0], operands[1]].map(|bits| with_sign(source, bits));
    let power = 1_i128 << (y % i128::from(source.bits()));
    match op {
        IntegerOp::Not => -1 - x,
        IntegerOp::INeg => -i,
        IntegerOp::And => x & y,
        IntegerOp::Or => x | y,
        IntegerOp::Xor => x ^ y,
        IntegerOp::IAdd => x + y,
        IntegerOp::IMul => i * j,
        IntegerOp::UMulHigh => (x * y) >> BITS,
        IntegerOp::IMulHigh => (i * j) >> BITS,
        IntegerOp::Shl => i * power,
        IntegerOp::UShr => x / power,
        IntegerOp::IShr => i.div_euclid(power),
        IntegerOp::UDiv | IntegerOp::URem | IntegerOp::IDiv | IntegerOp::IRem if y == 0 => -1,
        IntegerOp::UDiv => x / y,
        IntegerOp::URem => x % y,
        IntegerOp::IDiv => i / j,
        IntegerOp::IRem => i % j,
        IntegerOp::UMin => x.min(y),
        IntegerOp::UMax => x.max(y),
        IntegerOp::IMin => i.min(j),
        IntegerOp::IMax => i.max(j),
        IntegerOp::IEq => mask(x == y).into(),
        IntegerOp::INe => mask(x != y).into(),
        IntegerOp::ULt => mask(x < y).into(),
        IntegerOp::UGe => mask(x >= y).into(),
        IntegerOp::ILt => mask(i < j).into(),
        IntegerOp::IGe => mask(i >= j).into(),
        _ => on_bits(op, operands.map(|word| word as u32)).into(),
    }
}

/// The operations that only words have.
fn on_bits(op: IntegerOp, [a, b, c, d]: [u32; 4]) -> u32 {
    match op {
        IntegerOp::CountBits => (0..BITS).filter(|&position| bit(a, position)).count() as u32,
        IntegerOp::ReverseBits => word_of(|position| bit(a, BITS - 1 - position)),
        IntegerOp::ULeadingBit => first_from_top(a, false),
        IntegerOp::ILeadingBit => first_from_top(a, bit(a, BITS - 1)),
        IntegerOp::TrailingBit => (0..BITS).find(|&position| bit(a, position)).unwrap_or(ALL_ONES),
        IntegerOp::UExtractBits => extract(a, b, c, false),
        IntegerOp::IExtractBits => extract(a, b, c, true),
        IntegerOp::InsertBits => {
            let field = b % BITS..b % BITS + a % BITS;
            word_of(|at| if field.contains(&at) { bit(c, at - field.start) } else { bit(d, at) })
        }
        IntegerOp::Msad => {
            let byte = |word: u32, at: u32| i64::from(word >> (8 * at) & 0xff);
            let sum: i64 = (0..4).filter(|&at| byte(a, at) != 0).map(|at| (byte(a, at) - byte(b, at)).abs()).sum();
            u32::try_from(i64::from(c) + sum).unwrap_or(ALL_ONES)
        }
        IntegerOp::UDotBytes | IntegerOp::IDotBytes => {
            let byte = |word: u32, at: u32| extract(8, 8 * at, word, op == IntegerOp::IDotBytes);
            (0..4).fold(0, |sum, at| byte(a, at).wrapping_mul(byte(b, at)).wrapping_add(sum))
        }
        _ => unreachable!("{op:?} has every width"),
    }
}

/// The size of a finite half.
fn half_size(bits: u32) -> f32 {
    let (exponent, fraction) = (bits >> HALF_FRACTION_BITS, bits % (1 << HALF_FRACTION_BITS));
    let steps = if exponent == 0 { fraction } else { fraction + (1 << HALF_FRACTION_BITS) };
    // The smallest step is 2 to the power of -24.
    libm::ldexpf(steps as f32, exponent.max(1) as i32 - 25)
}

fn from_half(bits: u32) -> u32 {
    let size = match bits % HALF_SIGN {
        finite @ ..HALF_INFINITY => half_size(finite).to_bits(),
        other => EXPONENT + ((other - HALF_INFINITY) << (f32::MANTISSA_DIGITS - 1 - HALF_FRACTION_BITS)),
    };
    size | mask(bits & HALF_SIGN != 0) & SIGN
}

/// Rounds towards zero: the largest half that is no larger, found a bit at a time.
fn to_half(number: f32) -> u32 {
    let sign = mask(number.is_sign_negative()) & HALF_SIGN;
    if !number.is_finite() {
        return sign | HALF_INFINITY | mask(number.is_nan()) & HALF_QUIET;
    }
    let fits = |half: u32| half < HALF_INFINITY && half_size(half) <= number.abs();
    sign | (0..HALF_SIGN.ilog2()).rev().fold(0, |half, at| if fits(half | 1 << at) { half | 1 << at } else { half })
}

fn read_half(bits: u64) -> f64 {
    f32::from_bits(from_half(bits as u32)).into()
}

/// The nearer of the two halves around a number, or the even one. Infinity counts as the half after the largest.
fn write_half(number: f64) -> u64 {
    if number.is_nan() {
        return (HALF_INFINITY | HALF_QUIET).into();
    }
    let size = |half: u32| f64::from(half_size(half));
    let fits = |half: u32| half < HALF_INFINITY && size(half) <= number.abs();
    let below =
        (0..HALF_SIGN.ilog2()).rev().fold(0, |half, at| if fits(half | 1 << at) { half | 1 << at } else { half });
    let middle = (size(below) + size(below + 1)) / 2.0;
    let goes_up = number.abs() > middle || number.abs() == middle && below % 2 == 1;
    (mask(number.is_sign_negative()) & HALF_SIGN | (below + u32::from(goes_up))).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evaluate::evaluate;
    use crate::op::{Class, Operands};

    const INTEGERS: [u32; 14] =
        [0, 1, 2, 7, 31, 32, 37, 0x3c01, 0x7c00, 0xfd01, 0x1234_5678, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff];
    const NUMBERS: [f64; 14] =
        [0.0, 1e-40, 1e-20, 3e-6, 0.3, 0.5, 1.0, 2.5, 3.5, 65519.0, 3e9, 1e38, f64::INFINITY, f64::NAN];

    fn samples(ty: Type) -> Vec<u64> {
        let numbers = NUMBERS.into_iter().flat_map(|it| [it, -it]);
        match ty {
            Type::Float => numbers.map(|it| (it as f32).to_bits().into()).collect(),
            Type::Double => numbers.map(f64::to_bits).collect(),
            Type::Half => numbers.map(write_half).collect(),
            Type::Int16 => INTEGERS.into_iter().chain([15, 0x8000]).map(|it| u64::from(it as u16)).collect(),
            Type::Int64 => {
                let words = INTEGERS.map(u64::from).into_iter();
                words
                    .flat_map(|it| [it, it << BITS | it >> 8])
                    .chain([u64::MAX, 1 << 63, (1 << 60) + (1 << 36) + 1])
                    .collect()
            }
            _ => INTEGERS.map(u64::from).into(),
        }
    }

    fn check(op: Op, result: Type, source: Type) {
        let count = if let Operands::List(classes) = op.operands() { classes.len() as u32 } else { 4 };
        let samples = samples(source);
        for number in 0..samples.len().pow(count) {
            let operands: Vec<_> =
                (0..count).map(|at| samples[number / samples.len().pow(at) % samples.len()]).collect();
            let [own, folded] = [compute, evaluate].map(|it| it(op, result, source, &operands));
            assert_eq!(own, folded, "{op:?} of the {source:?} {operands:x?}");
        }
    }

    /// The types that a class allows beside a first operand of type `first`.
    fn types(class: Class, first: Option<Type>) -> Vec<Type> {
        let (integers, floats) =
            (vec![Type::Int16, Type::Int, Type::Int64], vec![Type::Half, Type::Float, Type::Double]);
        match (class, first) {
            (Class::Only(ty), _) => vec![ty],
            (Class::Resized, Some(ty)) => {
                if ty.is_float() { floats } else { integers }.into_iter().filter(|&other| other != ty).collect()
            }
            (Class::Real, Some(ty)) if ty.is_integer() => floats,
            (Class::Whole, _) | (Class::Integer | Class::Logic, None) => integers,
            (_, Some(ty)) => vec![ty],
            (Class::Short, None) => floats[..2].into(),
            _ => floats,
        }
    }

    #[test]
    fn the_folder_agrees_at_the_edges_of_every_type() {
        for &op in Op::ALL.iter().filter(|op| op.is_arithmetic() && !matches!(op.family(), Family::Move(_))) {
            let (Operands::List(&[first, ..]) | Operands::Repeated(first)) = op.operands() else { unreachable!() };
            for source in types(first, None) {
                types(op.result(), Some(source)).into_iter().for_each(|result| check(op, result, source));
            }
        }
    }
}
