//! Lifts the operations across the lanes of a wave or a quad.

use hlslc_container::{Result, require};
use hlslc_ir::{Instruction, Op, Type};

use super::call::Call;
use super::context::{Context, Held};
use super::convert::resize;
use crate::immediate::{WAVE_ARITHMETIC, WAVE_BITS, WAVE_MASKED};
use crate::operation::Operation;

/// The opcode, and how many of the first arguments are its operands.
fn shape(call: &Call<'_>) -> Result<Option<(Op, usize)>> {
    use Operation as O;
    Ok(Some(match call.operation {
        O::IsHelperLane => (Op::IsHelperLane, 0),
        O::WaveIsFirstLane => (Op::IsFirstLane, 0),
        O::WaveGetLaneIndex => (Op::LaneIndex, 0),
        O::WaveGetLaneCount => (Op::LaneCount, 0),
        O::WaveAnyTrue => (Op::WaveAny, 1),
        O::WaveAllTrue => (Op::WaveAll, 1),
        O::WaveActiveAllEqual => (Op::WaveAllEqual, 1),
        O::WaveActiveBallot => (Op::WaveBallot, 1),
        O::WaveMatch => (Op::WaveMatch, 1),
        O::WaveAllBitCount => (Op::WaveCount, 1),
        O::WavePrefixBitCount => (Op::WavePrefixCount, 1),
        O::WaveReadLaneFirst => (Op::WaveReadFirst, 1),
        O::WaveReadLaneAt => (Op::WaveRead, 2),
        O::WaveActiveOp | O::WaveActiveBit => (Op::WaveReduce, 1),
        O::WavePrefixOp => (Op::WavePrefix, 1),
        O::WaveMultiPrefixOp | O::WaveMultiPrefixBitCount => (Op::WaveMaskedPrefix, 5),
        O::QuadReadLaneAt => (Op::QuadRead, 2),
        O::QuadOp => (Op::QuadSwap, 1),
        O::QuadVote => (call.pick(1, &[Op::QuadAny, Op::QuadAll])?, 1),
        _ => return Ok(None),
    }))
}

fn combiner(call: &Call<'_>, ty: Type) -> Result<Option<Op>> {
    let op = match call.operation {
        Operation::WaveActiveOp | Operation::WavePrefixOp => {
            call.pick(1, &WAVE_ARITHMETIC)?[if ty.is_float() { 0 } else { call.pick(2, &[1, 2])? }]
        }
        Operation::WaveActiveBit => call.pick(1, &WAVE_BITS)?,
        Operation::WaveMultiPrefixOp => call.pick(5, &WAVE_MASKED)?[usize::from(!ty.is_float())],
        Operation::WaveMultiPrefixBitCount => Op::IAdd,
        _ => return Ok(None),
    };
    require(!WAVE_BITS.contains(&op) || !ty.is_float(), "an argument has the wrong type")?;
    Ok(Some(op))
}

/// Gives `None` for an operation of another module's.
pub fn lift(cx: &mut Context<'_>, call: &Call<'_>) -> Result<Option<Held>> {
    let Some((op, count)) = shape(call)? else { return Ok(None) };
    let (mut operands, ty) = (call.values(cx, 0..count)?, call.ty()?);
    let (builder, combiner) = (&mut cx.builder, combiner(call, ty)?);
    if op == Op::QuadSwap {
        operands.push(builder.int(call.pick(1, &[1, 2, 3])?));
    }
    // Bools are combined and matched as numbers.
    let is_widened = (combiner.is_some() || op == Op::WaveMatch) && builder[operands[0]].ty == Type::Bool;
    if is_widened {
        operands[0] = resize(builder, operands[0], Type::Int, false);
    }
    if matches!(op, Op::WaveBallot | Op::WaveMatch) {
        let tuple = builder.emit(Instruction::of(op), &operands);
        return Ok(Some(Held::numbers((0..4).map(|word| builder.extract(Type::Int, tuple, word)))));
    }
    let request = Instruction::new(op, if is_widened { Type::Int } else { ty });
    let result = builder.emit(combiner.map_or(request, |combiner| request.with_combiner(combiner)), &operands);
    Ok(Some(resize(builder, result, ty, false).into()))
}
