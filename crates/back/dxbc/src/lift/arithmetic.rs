//! Lifts the instructions that compute on 32-bit lanes.

use arrayvec::ArrayVec;
use hlslc_bytecode::dxbc::{Instruction, Opcode, Operand, OperandType};
use hlslc_bytecode::{Result, WriteMask, require};
use hlslc_interface::Precision;
use hlslc_ir::{Builder, Family, Marks, Op, Type, Value};
use hlslc_target::Stage;

use super::context::{Context, cast};
use super::interface::LANES;
use super::operands::{self, Values, is_set, lane_at, mask};
use crate::opcodes::operations;

pub fn word_type(ty: OperandType) -> Type {
    if ty == OperandType::Float { Type::Float } else { Type::Int }
}

/// Returns whether the instruction is one of this module's.
pub fn lift(cx: &mut Context<'_>, instruction: &Instruction) -> Result<bool> {
    let opcode = instruction.operation.opcode;
    match opcode {
        Opcode::Mov => lanewise(cx, instruction, |_, _, sources| sources[0])?,
        Opcode::MovIf => lanewise(cx, instruction, |builder, _, it| choose(builder, it[0], it[1], it[2]))?,
        Opcode::SwapIf => lanewise(cx, instruction, |builder, at, it| choose(builder, it[0], it[2 - at], it[1 + at]))?,
        Opcode::IMad | Opcode::UMad => lanewise(cx, instruction, |builder, _, sources| {
            let product = builder.apply(Op::IMul, &sources[..2]);
            builder.binary(Op::IAdd, product, sources[2])
        })?,
        Opcode::UAddCarry | Opcode::USubBorrow => {
            lanewise(cx, instruction, |builder, at, it| with_carry(builder, opcode, it[0], it[1])[at])?;
        }
        Opcode::Dp2 => dot(cx, instruction, 2)?,
        Opcode::Dp3 => dot(cx, instruction, 3)?,
        Opcode::Dp4 => dot(cx, instruction, 4)?,
        Opcode::EvaluateCentroid => evaluate(cx, instruction, Op::EvaluateCentroid, 0)?,
        Opcode::EvaluateAtSample => evaluate(cx, instruction, Op::EvaluateSample, 1)?,
        Opcode::EvaluateSnapped => evaluate(cx, instruction, Op::EvaluateSnapped, 2)?,
        _ => {
            let ops = match opcode {
                Opcode::UMul => &[Op::UMulHigh, Op::IMul],
                Opcode::DerivativeX => &[Op::DdxCoarse][..],
                Opcode::DerivativeY => &[Op::DdyCoarse],
                _ => operations(opcode),
            };
            let Some(first) = ops.first() else { return Ok(false) };
            if first.is_gradient() {
                require_pixel_shader(cx)?;
            }
            let converted = word_type(opcode.info().destinations[0]);
            lanewise(cx, instruction, |builder, at, sources| apply(builder, ops[at], converted, sources))?;
        }
    }
    Ok(true)
}

/// `ty` is what a conversion gives.
pub fn apply(builder: &mut Builder, op: Op, ty: Type, sources: &[Value]) -> Value {
    let converts = matches!(op.family(), Family::Convert(_));
    if converts { builder.convert(op, ty, sources[0]) } else { builder.apply(op, sources) }
}

pub fn require_pixel_shader(cx: &Context<'_>) -> Result<()> {
    require(cx.stage().may_shade_pixels(), "an instruction needs a pixel shader")
}

/// A library's function is compiled again, so its arithmetic keeps the precision of its destination.
fn mark_precision(cx: &mut Context<'_>, instruction: &Instruction) {
    let is_narrow = |it: &Operand| matches!(it.precision, Precision::Min16Float | Precision::Min10Float);
    if cx.stage() == Stage::Library && instruction.destinations().iter().any(is_narrow) {
        cx.builder.marks |= Marks::MINIMUM_PRECISION;
    }
}

/// `compute` gives one lane of the destination at a position, from that lane of each source.
fn lanewise(
    cx: &mut Context<'_>,
    instruction: &Instruction,
    compute: impl Fn(&mut Builder, usize, &[Value]) -> Value,
) -> Result<()> {
    mark_precision(cx, instruction);
    let mut results = ArrayVec::<Values, 2>::new();
    for (position, destination) in instruction.destinations().iter().enumerate() {
        let (positions, mut sources) = (mask(destination), ArrayVec::<Values, LANES>::new());
        for (source, &ty) in instruction.sources().iter().zip(instruction.operation.opcode.info().sources) {
            sources.push(match ty {
                OperandType::Untyped => operands::read_bits(cx, source, positions)?,
                _ => operands::read(cx, source, positions, word_type(ty))?,
            });
        }
        let lane = |lane: usize| sources.iter().map(|source| source[lane]).collect::<Values>();
        results.push((0..positions.count()).map(|at| compute(&mut cx.builder, position, &lane(at))).collect());
    }
    (0..).zip(results).try_for_each(|(position, values)| operands::write(cx, instruction, position, values))
}

fn choose(builder: &mut Builder, condition: Value, if_set: Value, if_clear: Value) -> Value {
    let ty = if builder[if_set].ty == Type::Float { Type::Float } else { builder[if_clear].ty };
    let operands = [is_set(builder, condition), cast(builder, ty, if_set), cast(builder, ty, if_clear)];
    builder.apply(Op::Select, &operands)
}

fn with_carry(builder: &mut Builder, opcode: Opcode, left: Value, right: Value) -> [Value; 2] {
    let is_sum = opcode == Opcode::UAddCarry;
    let term = if is_sum { right } else { builder.unary(Op::INeg, right) };
    let result = builder.binary(Op::IAdd, left, term);
    let (carries, one) = (builder.binary(Op::ULt, if is_sum { result } else { left }, right), builder.int(1));
    [result, builder.select(carries, one, builder.zero())]
}

fn dot(cx: &mut Context<'_>, instruction: &Instruction, length: usize) -> Result<()> {
    mark_precision(cx, instruction);
    let mut side = |at: usize| operands::read(cx, &instruction.sources()[at], WriteMask::first(length), Type::Float);
    let (left, right) = (side(0)?, side(1)?);
    let product = cx.builder.dot(&left, &right);
    operands::write(cx, instruction, 0, [product; LANES].into())
}

fn evaluate(cx: &mut Context<'_>, instruction: &Instruction, op: Op, arguments: usize) -> Result<()> {
    require(cx.stage() == Stage::Pixel, "only a pixel shader can interpolate its inputs")?;
    let (input, last) = (&instruction.operands[1], &instruction.operands[instruction.operands.len() - 1]);
    let arguments = operands::read(cx, last, WriteMask::first(arguments), Type::Int)?;
    let interpolate = |cx: &mut Context<'_>, input: Value| {
        let operands: Values = [input].into_iter().chain(arguments.iter().copied()).collect();
        cx.builder.emit(hlslc_ir::Instruction::new(op, cx.builder[input].ty), &operands)
    };
    let mut values = Values::new();
    for position in mask(&instruction.operands[0]).lanes() {
        let value = operands::input(cx, input, lane_at(input, position), &interpolate)?;
        values.push(cast(&mut cx.builder, Type::Float, value));
    }
    operands::modify(&mut cx.builder, input.modifier, &mut values);
    operands::write(cx, instruction, 0, values)
}
