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
        Family::Move(MoveOp::MakeDouble) => first + (operands[1] << BITS),
        Family::Move(MoveOp::DoubleLow) => (first as u32).into(),
        Family::Move(MoveOp::DoubleHigh) => first >> BITS,
        Family::Convert(op) => convert(op, result, source, first),
        Family::Float(op) if source == Type::Double => on_doubles(op, operands),
        Family::Float(op) => on_floats(op, operands).into(),
        Family::Integer(op) => {
            on_integers(op, std::array::from_fn(|at| operands.get(at).map_or(0, |&it| it as u32))).into()
        }
        _ => unreachable!("{op:?} is no arithmetic"),
    }
}

/// An integer from a float is rounded towards zero, and stops at the ends of its range. NaN gives 0.
fn convert(op: ConvertOp, result: Type, source: Type, bits: u64) -> u64 {
    let real = if source == Type::Double { f64::from_bits(bits) } else { read(bits).into() };
    let to_real = |number: f64| if result == Type::Double { write_double(number) } else { write(number as f32).into() };
    let to_integer = |least: f64, most: f64| if real.is_nan() { 0 } else { real.clamp(least, most) as i64 as u32 };
    match op {
        ConvertOp::IToF => to_real((bits as i32).into()),
        ConvertOp::UToF => to_real((bits as u32).into()),
        ConvertOp::FConvert => to_real(real),
        ConvertOp::FToI => to_integer(i32::MIN.into(), i32::MAX.into()).into(),
        ConvertOp::FToU => to_integer(0.0, u32::MAX.into()).into(),
        ConvertOp::F32ToF16 => to_half(read(bits)).into(),
        ConvertOp::F16ToF32 => from_half(bits as u32).into(),
    }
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
    let precisely = |function: fn(f64) -> f64| function(a.into()) as f32;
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
        FloatOp::Sqrt => a.sqrt(),
        FloatOp::Rsq => precisely(|x| x.sqrt().recip()),
        FloatOp::Exp2 => precisely(libm::exp2),
        FloatOp::Log2 => precisely(libm::log2),
        FloatOp::Sin => precisely(libm::sin),
        FloatOp::Cos => precisely(libm::cos),
        FloatOp::Frac => a - libm::floorf(a),
        FloatOp::Floor => libm::floorf(a),
        FloatOp::Ceil => libm::ceilf(a),
        FloatOp::Round => libm::rintf(a),
        FloatOp::Trunc => libm::truncf(a),
        FloatOp::SetLess => f32::from(a < b),
        FloatOp::SetAtLeast => f32::from(a >= b),
    })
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
        _ => unreachable!("{op:?} takes no doubles"),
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

fn on_integers(op: IntegerOp, [a, b, c, d]: [u32; 4]) -> u32 {
    let (x, y) = (u64::from(a), u64::from(b));
    let (i, j) = (i64::from(a as i32), i64::from(b as i32));
    match op {
        IntegerOp::Not => a ^ ALL_ONES,
        IntegerOp::INeg => -i as u32,
        IntegerOp::And => a & b,
        IntegerOp::Or => a | b,
        IntegerOp::Xor => a ^ b,
        IntegerOp::IAdd => (x + y) as u32,
        IntegerOp::IMul => (x * y) as u32,
        IntegerOp::UMulHigh => ((x * y) >> BITS) as u32,
        IntegerOp::IMulHigh => ((i * j) >> BITS) as u32,
        IntegerOp::Shl => (x << (b % BITS)) as u32,
        IntegerOp::UShr => (x >> (b % BITS)) as u32,
        IntegerOp::IShr => (i >> (b % BITS)) as u32,
        IntegerOp::UDiv | IntegerOp::URem if b == 0 => ALL_ONES,
        IntegerOp::UDiv => a / b,
        IntegerOp::URem => a % b,
        IntegerOp::UMin => x.min(y) as u32,
        IntegerOp::UMax => x.max(y) as u32,
        IntegerOp::IMin => i.min(j) as u32,
        IntegerOp::IMax => i.max(j) as u32,
        IntegerOp::CountBits => (0..BITS).filter(|&position| bit(a, position)).count() as u32,
        IntegerOp::ReverseBits => word_of(|position| bit(a, BITS - 1 - position)),
        IntegerOp::ULeadingBit => first_from_top(a, false),
        IntegerOp::ILeadingBit => first_from_top(a, i < 0),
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
        IntegerOp::IEq => mask(a == b),
        IntegerOp::INe => mask(a != b),
        IntegerOp::ULt => mask(x < y),
        IntegerOp::UGe => mask(x >= y),
        IntegerOp::ILt => mask(i < j),
        IntegerOp::IGe => mask(i >= j),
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

    #[test]
    fn the_folder_agrees_at_the_edges_of_every_type() {
        for (real, other) in [(Type::Float, Type::Double), (Type::Double, Type::Float)] {
            let ty = |class: Class| match class {
                Class::Real => real,
                Class::Resized => other,
                _ => class.only_type().unwrap_or(Type::Int),
            };
            for &op in Op::ALL.iter().filter(|op| op.is_arithmetic() && !matches!(op.family(), Family::Move(_))) {
                let (Operands::List(&[first, ..]) | Operands::Repeated(first)) = op.operands() else { unreachable!() };
                if real == Type::Float || [first, op.result()].contains(&Class::Real) {
                    check(op, ty(op.result()), ty(first));
                }
            }
        }
    }
}
