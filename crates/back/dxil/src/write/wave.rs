//! The operations across the lanes of a wave or a quad.

use hlslc_bitcode::{Alignment, BinaryOp, Predicate, TypeId, ValueId};
use hlslc_ir::{Op, Type, Value, WaveOp};

use super::code::{Argument, Arguments, arguments, llvm_type};
use super::context::Context;
use super::values::get;
use crate::immediate::{WAVE_ARITHMETIC, WAVE_BITS, WAVE_MASKED};
use crate::operation::Operation;

/// Before the model has `IsHelperLane`, a word of memory says whether the pixel is not covered or is discarded.
pub struct HelperFlag(ValueId);

impl HelperFlag {
    /// `None` if the function needs none.
    pub fn new(cx: &mut Context<'_>) -> Option<Self> {
        let asks = || cx.liveness.values().any(|value| cx.function[value].op == Op::IsHelperLane);
        if cx.code.model >= Operation::IsHelperLane.since() || !asks() {
            return None;
        }
        let (flag, coverage) = (
            cx.code.allocate(TypeId::I32, Alignment::of_bytes(4)),
            cx.code.call(Operation::Coverage, TypeId::I32, &[]),
        );
        cx.code.store(flag, coverage);
        Some(Self(flag))
    }

    pub fn discard(&self, cx: &mut Context<'_>, condition: ValueId) {
        let (coverage, none) = (cx.code.load(self.0), cx.code.module.i32(0));
        let coverage = cx.code.select(condition, none, coverage);
        cx.code.store(self.0, coverage);
    }

    pub fn read(&self, cx: &mut Context<'_>) -> ValueId {
        let coverage = cx.code.load(self.0);
        cx.code.compare_with(Predicate::Eq, coverage, 0)
    }
}

pub fn write(cx: &mut Context<'_>, op: WaveOp, value: Value) -> ValueId {
    let operands = cx.function.operands(value);
    let own = operands.first().map_or(Type::Bool, |&first| cx.function[first].ty);
    let mut arguments: Arguments = operands.iter().map(|&operand| get(cx, operand).into()).collect();
    let operation = match op {
        WaveOp::LaneIndex => Operation::WaveGetLaneIndex,
        WaveOp::LaneCount => Operation::WaveGetLaneCount,
        WaveOp::IsHelperLane => Operation::IsHelperLane,
        WaveOp::IsFirstLane => Operation::WaveIsFirstLane,
        WaveOp::WaveAny => Operation::WaveAnyTrue,
        WaveOp::WaveAll => Operation::WaveAllTrue,
        WaveOp::WaveAllEqual => Operation::WaveActiveAllEqual,
        WaveOp::WaveBallot => Operation::WaveActiveBallot,
        WaveOp::WaveMatch => Operation::WaveMatch,
        WaveOp::WaveCount => Operation::WaveAllBitCount,
        WaveOp::WavePrefixCount => Operation::WavePrefixBitCount,
        WaveOp::WaveReadFirst => Operation::WaveReadLaneFirst,
        WaveOp::WaveRead => Operation::WaveReadLaneAt,
        WaveOp::QuadRead => Operation::QuadReadLaneAt,
        WaveOp::QuadSwap => {
            arguments[1] = Argument::Number(cx.function[operands[1]].bits() - 1);
            Operation::QuadOp
        }
        WaveOp::QuadAny | WaveOp::QuadAll if cx.code.model < Operation::QuadVote.since() => {
            return ask_neighbours(cx, if op == WaveOp::QuadAny { BinaryOp::Or } else { BinaryOp::And }, operands[0]);
        }
        WaveOp::QuadAny | WaveOp::QuadAll => {
            arguments.push(u32::from(op == WaveOp::QuadAll).into());
            Operation::QuadVote
        }
        WaveOp::WaveReduce | WaveOp::WavePrefix | WaveOp::WaveMaskedPrefix => {
            combining(op, cx.function[value].combiner(), &mut arguments)
        }
    };
    cx.code.call(operation, llvm_type(own), &arguments)
}

/// Adds the numbers that name a combiner.
fn combining(op: WaveOp, combiner: Op, arguments: &mut Arguments) -> Operation {
    let is_unsigned = u32::from(matches!(combiner, Op::UMin | Op::UMax));
    let (operation, number) = match (op, WAVE_BITS.iter().position(|&it| it == combiner)) {
        (WaveOp::WaveMaskedPrefix, _) => {
            (Operation::WaveMultiPrefixOp, WAVE_MASKED.iter().position(|it| it.contains(&combiner)))
        }
        (WaveOp::WaveReduce, Some(number)) => (Operation::WaveActiveBit, Some(number)),
        _ => {
            let operation = if op == WaveOp::WaveReduce { Operation::WaveActiveOp } else { Operation::WavePrefixOp };
            (operation, WAVE_ARITHMETIC.iter().position(|it| it.contains(&combiner)))
        }
    };
    let numbers = arguments![number.expect("it combines lanes") as u32, is_unsigned];
    arguments.extend(numbers.into_iter().take(operation.class().parameters.len() - arguments.len()));
    operation
}

/// A vote of the quad, as one across and one down.
fn ask_neighbours(cx: &mut Context<'_>, connective: BinaryOp, condition: Value) -> ValueId {
    let own = get(cx, condition);
    let votes = [0, 1].into_iter().fold(cx.code.resize(own, TypeId::I32, false), |so_far, direction| {
        let other = cx.code.call(Operation::QuadOp, TypeId::I32, &arguments![so_far, direction]);
        cx.code.binary(connective, so_far, other)
    });
    cx.code.compare_with(Predicate::Ne, votes, 0)
}
