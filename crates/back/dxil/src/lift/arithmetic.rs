//! Lifts the operations that only compute.

use hlslc_container::{Result, require};
use hlslc_ir::{Builder, Marks, Op, Type, Value};

use super::call::Call;
use super::context::{Context, Held};
use super::convert::{resize, split};
use crate::operation::Operation;

const BYTE_BITS: u32 = 8;

/// The opcode that takes the same operands and gives the same result.
fn equivalent(operation: Operation) -> Option<Op> {
    use Operation as O;
    Some(match operation {
        O::FAbs => Op::FAbs,
        O::Saturate => Op::Saturate,
        O::Cos => Op::Cos,
        O::Sin => Op::Sin,
        O::Tan => Op::Tan,
        O::Acos => Op::Acos,
        O::Asin => Op::Asin,
        O::Atan => Op::Atan,
        O::Hcos => Op::Cosh,
        O::Hsin => Op::Sinh,
        O::Htan => Op::Tanh,
        O::Exp => Op::Exp2,
        O::Frc => Op::Frac,
        O::Log => Op::Log2,
        O::Sqrt => Op::Sqrt,
        O::Rsqrt => Op::Rsq,
        O::Round_ne => Op::Round,
        O::Round_ni => Op::Floor,
        O::Round_pi => Op::Ceil,
        O::Round_z => Op::Trunc,
        O::FMax => Op::FMax,
        O::FMin => Op::FMin,
        O::IMax => Op::IMax,
        O::IMin => Op::IMin,
        O::UMax => Op::UMax,
        O::UMin => Op::UMin,
        O::Fma => Op::Fma,
        O::Msad => Op::Msad,
        O::Ibfe => Op::IExtractBits,
        O::Ubfe => Op::UExtractBits,
        O::Bfi => Op::InsertBits,
        O::Dot2 | O::Dot3 | O::Dot4 => Op::Dot,
        O::LegacyF32ToF16 => Op::F32ToF16,
        O::LegacyF16ToF32 => Op::F16ToF32,
        _ => return None,
    })
}

/// Takes all the operations that the other modules leave.
pub fn lift(cx: &mut Context<'_>, call: &Call<'_>) -> Result<Held> {
    use Operation as O;
    let (operands, has_quads) = (call.values(cx, 0..call.arguments.len())?, cx.declared.has_quads());
    let builder = &mut cx.builder;
    if let Some(op) = equivalent(call.operation) {
        return Ok(builder.apply(op, &operands).into());
    }
    Ok(match (call.operation, &operands[..]) {
        (O::DerivCoarseX | O::DerivCoarseY | O::DerivFineX | O::DerivFineY, &[value]) => {
            require(has_quads, "its stage has no derivatives")?;
            let op = [Op::DdxCoarse, Op::DdyCoarse, Op::DdxFine, Op::DdyFine]
                [call.operation as usize - O::DerivCoarseX as usize];
            let float = builder.resize(value, Type::Float, false);
            let slope = builder.unary(op, float);
            builder.resize(slope, call.ty()?, false).into()
        }
        (O::IsNaN | O::IsInf | O::IsFinite | O::IsNormal, &[value]) => classify(builder, call.operation, value).into(),
        (O::Countbits | O::FirstbitLo | O::FirstbitHi | O::FirstbitSHi, &[value]) => {
            find_bits(builder, call.operation, value).into()
        }
        (O::CheckAccessFullyMapped, &[status]) => match builder.constant(status) {
            Some(bits) => builder.bool(bits != 0).into(),
            None => builder.unary(Op::IsMapped, status).into(),
        },
        (O::Bfrev, &[value]) => reverse(builder, value).into(),
        (O::FMad, &[a, ..]) if builder[a].ty != Type::Double => builder.apply(Op::Fma, &operands).into(),
        (O::FMad | O::IMad | O::UMad, &[a, b, c]) => {
            let [times, plus] = if call.operation == O::FMad { [Op::FMul, Op::FAdd] } else { [Op::IMul, Op::IAdd] };
            let product = builder.binary(times, a, b);
            builder.binary(plus, product, c).into()
        }
        (O::IMul | O::UMul | O::UDiv | O::UAddc | O::USubb, &[a, b]) => {
            Held::numbers(two_results(builder, call.operation, a, b))
        }
        (O::Dot2AddHalf, &[sum, ref halves @ ..]) => {
            let floats: Vec<_> = halves.iter().map(|&half| builder.resize(half, Type::Float, false)).collect();
            let dot = builder.apply(Op::Dot, &floats);
            builder.binary(Op::FAdd, sum, dot).into()
        }
        (O::Dot4AddI8Packed | O::Dot4AddU8Packed, &[sum, a, b]) => {
            let dot =
                builder.binary(if call.operation == O::Dot4AddI8Packed { Op::IDotBytes } else { Op::UDotBytes }, a, b);
            builder.binary(Op::IAdd, sum, dot).into()
        }
        (O::MakeDouble, &[low, high]) => builder.join(Type::Double, [low, high]).into(),
        (O::SplitDouble, &[value]) => Held::numbers(split(builder, value)),
        (O::Unpack4x8, &[_, packed]) => {
            let (op, ty) = (call.pick(0, &[Op::UExtractBits, Op::IExtractBits])?, call.ty()?);
            Held::numbers((0..4).map(|byte| {
                let [width, offset] = [BYTE_BITS, byte * BYTE_BITS].map(|bits| builder.int(bits));
                let word = builder.apply(op, &[width, offset, packed]);
                resize(builder, word, ty, false)
            }))
        }
        (O::Pack4x8, [_, bytes @ ..]) => {
            pack(builder, call.pick(0, &[None, Some([0, 255]), Some([-128, 127])])?, bytes).into()
        }
        (operation, _) => unreachable!("{operation:?} is no arithmetic"),
    })
}

fn classify(builder: &mut Builder, operation: Operation, value: Value) -> Value {
    builder.marks |= Marks::PRECISE;
    let ty = builder[value].ty;
    let (size, infinity) = (builder.unary(Op::FAbs, value), builder.real(ty, f64::INFINITY));
    match operation {
        Operation::IsNaN => builder.binary(Op::FNe, value, value),
        Operation::IsInf => builder.binary(Op::FEq, size, infinity),
        Operation::IsFinite => builder.binary(Op::FLt, size, infinity),
        _ => {
            let least = builder.real(ty, if ty == Type::Half { 1.0 / 16384.0 } else { f32::MIN_POSITIVE.into() });
            let bounds = [builder.binary(Op::FGe, size, least), builder.binary(Op::FLt, size, infinity)];
            builder.apply(Op::And, &bounds)
        }
    }
}

/// The IR searches only words. A search that finds nothing gives all ones, which no `or` changes and any `umin` passes over.
fn find_bits(builder: &mut Builder, operation: Operation, mut value: Value) -> Value {
    let ty = builder[value].ty;
    let op = match operation {
        Operation::Countbits => Op::CountBits,
        Operation::FirstbitLo => Op::TrailingBit,
        Operation::FirstbitSHi if ty == Type::Int => Op::ILeadingBit,
        Operation::FirstbitSHi => {
            let top = builder.bits(ty, u64::from(ty.bits()) - 1);
            let signs = builder.binary(Op::IShr, value, top);
            value = builder.binary(Op::Xor, value, signs);
            Op::ULeadingBit
        }
        _ => Op::ULeadingBit,
    };
    if ty != Type::Int64 {
        let mut word = builder.resize(value, Type::Int, false);
        if ty == Type::Int16 && op == Op::ULeadingBit {
            word = builder.binary_with(Op::Shl, word, u16::BITS);
        }
        return builder.unary(op, word);
    }
    let [low, high] = split(builder, value).map(|word| builder.unary(op, word));
    if op == Op::CountBits {
        return builder.binary(Op::IAdd, low, high);
    }
    let (near, far) = if op == Op::TrailingBit { (low, high) } else { (high, low) };
    let far = builder.binary_with(Op::Or, far, u32::BITS);
    builder.binary(Op::UMin, near, far)
}

fn reverse(builder: &mut Builder, value: Value) -> Value {
    match builder[value].ty {
        Type::Int64 => {
            let [low, high] = split(builder, value).map(|word| builder.unary(Op::ReverseBits, word));
            builder.join(Type::Int64, [high, low])
        }
        Type::Int16 => {
            let word = builder.resize(value, Type::Int, false);
            let reversed = builder.unary(Op::ReverseBits, word);
            let lowered = builder.binary_with(Op::UShr, reversed, u16::BITS);
            builder.resize(lowered, Type::Int16, false)
        }
        _ => builder.unary(Op::ReverseBits, value),
    }
}

fn two_results(builder: &mut Builder, operation: Operation, a: Value, b: Value) -> [Value; 2] {
    match operation {
        Operation::IMul => [Op::IMulHigh, Op::IMul].map(|op| builder.binary(op, a, b)),
        Operation::UMul => [Op::UMulHigh, Op::IMul].map(|op| builder.binary(op, a, b)),
        Operation::UDiv => [Op::UDiv, Op::URem].map(|op| builder.binary(op, a, b)),
        Operation::UAddc => {
            let sum = builder.binary(Op::IAdd, a, b);
            [sum, builder.binary(Op::ULt, sum, a)]
        }
        _ => {
            let negated = builder.unary(Op::INeg, b);
            [builder.binary(Op::IAdd, a, negated), builder.binary(Op::ULt, a, b)]
        }
    }
}

/// The numbers have signs, even where their `bounds` have none.
fn pack(builder: &mut Builder, bounds: Option<[i32; 2]>, bytes: &[Value]) -> Value {
    let mut packed = builder.zero();
    for (position, &byte) in (0..).zip(bytes) {
        let mut word = builder.resize(byte, Type::Int, true);
        if let Some([least, most]) = bounds {
            word = builder.binary_with(Op::IMax, word, least as u32);
            word = builder.binary_with(Op::IMin, word, most as u32);
        }
        let [width, offset] = [BYTE_BITS, position * BYTE_BITS].map(|bits| builder.int(bits));
        packed = builder.apply(Op::InsertBits, &[width, offset, word, packed]);
    }
    packed
}
