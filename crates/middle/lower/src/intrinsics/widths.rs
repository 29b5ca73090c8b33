//! The bit functions at 16 and 64 bits, in terms of those on words, and the functions of packed bytes.

use hlslc_ir::{Op, Type};
use hlslc_sema::intrinsic::{Clamp, Intrinsic};
use hlslc_sema::types::ScalarType;

use super::integer::first_bit_high;
use crate::emit::{Values, Vector};

/// `None` for any other intrinsic, and for words.
pub fn on_bits(intrinsic: Intrinsic, scalar: ScalarType, x: Vector<'_>) -> Option<Vector<'_>> {
    match scalar.size() {
        2 if scalar.is_integer() => on_16_bits(intrinsic, scalar, x),
        8 if scalar.is_integer() => on_64_bits(intrinsic, scalar, x),
        _ => None,
    }
}

fn on_16_bits(intrinsic: Intrinsic, scalar: ScalarType, x: Vector<'_>) -> Option<Vector<'_>> {
    let word = |is_signed| x.resized(Type::Int, is_signed);
    Some(match intrinsic {
        Intrinsic::CountBits => word(false).unary(Op::CountBits),
        Intrinsic::FirstBitLow => word(false).unary(Op::TrailingBit),
        Intrinsic::FirstBitHigh => first_bit_high(scalar, word(!scalar.is_unsigned())),
        Intrinsic::ReverseBits => (word(false).unary(Op::ReverseBits) >> u16::BITS).resized(Type::Int16, false),
        _ => return None,
    })
}

/// A search that finds no bit gives all ones, which setting the bit for the high word leaves alone.
fn on_64_bits(intrinsic: Intrinsic, scalar: ScalarType, x: Vector<'_>) -> Option<Vector<'_>> {
    fn words(x: Vector<'_>) -> [Vector<'_>; 2] {
        [Op::LowWord, Op::HighWord].map(|half| x.unary(half))
    }
    Some(match intrinsic {
        Intrinsic::CountBits => {
            let [low, high] = words(x).map(|word| word.unary(Op::CountBits));
            low + high
        }
        Intrinsic::FirstBitLow => {
            let [low, high] = words(x).map(|word| word.unary(Op::TrailingBit));
            low.binary(Op::UMin, high | u32::BITS)
        }
        Intrinsic::FirstBitHigh => {
            let bits = if scalar.is_unsigned() { x } else { x.binary(Op::Xor, x.binary(Op::IShr, u64::BITS - 1)) };
            let [low, high] = words(bits).map(|word| first_bit_high(ScalarType::Uint, word));
            low.binary(Op::IMax, high | u32::BITS)
        }
        Intrinsic::ReverseBits => {
            let [low, high] = words(x).map(|word| word.unary(Op::ReverseBits));
            let join = |(&low, &high)| x.build(|builder| builder.join(Type::Int64, [high, low]));
            x.of(&low.iter().zip(high.iter()).map(join).collect::<Values>())
        }
        _ => return None,
    })
}

pub fn pack(lanes: Vector<'_>, clamp: Clamp) -> Vector<'_> {
    let held = match clamp {
        Clamp::None => lanes,
        Clamp::Signed => lanes.binary(Op::IMax, i8::MIN).binary(Op::IMin, i8::MAX),
        Clamp::Unsigned => lanes.binary(Op::IMax, u8::MIN).binary(Op::IMin, u8::MAX),
    };
    let bytes = held.resized(Type::Int, false) & u8::MAX;
    (bytes << bytes.constants([0, 8, 16, 24])).reduce(Op::Or)
}

/// The bytes of a word as integers of type `ty`.
pub fn unpack(word: Vector<'_>, ty: Type, is_signed: bool) -> Vector<'_> {
    let bytes = if is_signed {
        (word << word.constants([24, 16, 8, 0])).binary(Op::IShr, 24)
    } else {
        (word >> word.constants([0, 8, 16, 24])) & u8::MAX
    };
    bytes.resized(ty, is_signed)
}
