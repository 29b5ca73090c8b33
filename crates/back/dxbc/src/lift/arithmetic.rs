//! Lifts the instructions that compute on 32-bit lanes.

use arrayvec::ArrayVec;
use hlslc_bytecode::dxbc::{Instruction, Opcode, OperandType};
use hlslc_bytecode::{Result, WriteMask, require};
use hlslc_ir::{Builder, Family, Op, Type, Value};
use hlslc_target::Stage;

use super::context::Context;
use super::interface::LANES;
use super::operands::{self, Values, cast, is_set, lane_at, mask};
use super::varyings;

/// The operation of each destination, for the opcodes that do nothing else.
fn operations(opcode: Opcode) -> &'static [Op] {
    match opcode {
        Opcode::Add => &[Op::FAdd],
        Opcode::Mul => &[Op::FMul],
        Opcode::Mad => &[Op::Fma],
        Opcode::Div => &[Op::FDiv],
        Opcode::Rcp => &[Op::Rcp],
        Opcode::Min => &[Op::FMin],
        Opcode::Max => &[Op::FMax],
        Opcode::Sqrt => &[Op::Sqrt],
        Opcode::Rsq => &[Op::Rsq],
        Opcode::Exp => &[Op::Exp2],
        Opcode::Log => &[Op::Log2],
        Opcode::SinCos => &[Op::Sin, Op::Cos],
        Opcode::Frc => &[Op::Frac],
        Opcode::RoundNearestEven => &[Op::Round],
        Opcode::RoundDown => &[Op::Floor],
        Opcode::RoundUp => &[Op::Ceil],
        Opcode::RoundTowardZero => &[Op::Trunc],
        Opcode::DerivativeX | Opcode::DerivativeXCoarse => &[Op::DdxCoarse],
        Opcode::DerivativeY | Opcode::DerivativeYCoarse => &[Op::DdyCoarse],
        Opcode::DerivativeXFine => &[Op::DdxFine],
        Opcode::DerivativeYFine => &[Op::DdyFine],
        Opcode::Eq => &[Op::FEq],
        Opcode::Ne => &[Op::FNe],
        Opcode::Lt => &[Op::FLt],
        Opcode::Ge => &[Op::FGe],
        Opcode::IEq => &[Op::IEq],
        Opcode::INe => &[Op::INe],
        Opcode::ILt => &[Op::ILt],
        Opcode::IGe => &[Op::IGe],
        Opcode::ULt => &[Op::ULt],
        Opcode::UGe => &[Op::UGe],
        Opcode::And => &[Op::And],
        Opcode::Or => &[Op::Or],
        Opcode::Xor => &[Op::Xor],
        Opcode::Not => &[Op::Not],
        Opcode::IAdd => &[Op::IAdd],
        Opcode::INeg => &[Op::INeg],
        Opcode::IMul => &[Op::IMulHigh, Op::IMul],
        Opcode::UMul => &[Op::UMulHigh, Op::IMul],
        Opcode::UDiv => &[Op::UDiv, Op::URem],
        Opcode::IMin => &[Op::IMin],
        Opcode::IMax => &[Op::IMax],
        Opcode::UMin => &[Op::UMin],
        Opcode::UMax => &[Op::UMax],
        Opcode::IShl => &[Op::Shl],
        Opcode::IShr => &[Op::IShr],
        Opcode::UShr => &[Op::UShr],
        Opcode::CountBits => &[Op::CountBits],
        Opcode::BitReverse => &[Op::ReverseBits],
        Opcode::FirstBitHigh => &[Op::ULeadingBit],
        Opcode::FirstBitSignedHigh => &[Op::ILeadingBit],
        Opcode::FirstBitLow => &[Op::TrailingBit],
        Opcode::UBitExtract => &[Op::UExtractBits],
        Opcode::IBitExtract => &[Op::IExtractBits],
        Opcode::BitInsert => &[Op::InsertBits],
        Opcode::Msad => &[Op::Msad],
        Opcode::FloatToInt => &[Op::FToI],
        Opcode::FloatToUint => &[Op::FToU],
        Opcode::IntToFloat => &[Op::IToF],
        Opcode::UintToFloat => &[Op::UToF],
        Opcode::FloatToHalf => &[Op::F32ToF16],
        Opcode::HalfToFloat => &[Op::F16ToF32],
        Opcode::CheckAccess => &[Op::IsMapped],
        _ => &[],
    }
}

pub fn word_type(ty: OperandType) -> Type {
    if ty == OperandType::Float { Type::Float } else { Type::Int }
}

/// Returns whether the instruction is one of this module's.
pub fn lift(cx: &mut Context<'_, '_>, instruction: &Instruction) -> Result<bool> {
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
            let ops @ [first, ..] = operations(opcode) else { return Ok(false) };
            if first.is_gradient() {
                require_pixel_shader(cx)?;
            }
            let converted = word_type(opcode.info().destinations[0]);
            lanewise(cx, instruction, |builder, at, sources| match ops[at] {
                op if matches!(op.family(), Family::Convert(_)) => builder.convert(op, converted, sources[0]),
                op => builder.apply(op, sources),
            })?;
        }
    }
    Ok(true)
}

pub fn require_pixel_shader(cx: &Context<'_, '_>) -> Result<()> {
    require(cx.declared.interface.profile.stage == Stage::Pixel, "an instruction needs a pixel shader")
}

/// `compute` gives one lane of the destination at a position, from that lane of each source.
fn lanewise(
    cx: &mut Context<'_, '_>,
    instruction: &Instruction,
    compute: impl Fn(&mut Builder, usize, &[Value]) -> Value,
) -> Result<()> {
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
    results
        .into_iter()
        .enumerate()
        .try_for_each(|(position, values)| operands::write(cx, instruction, position, values))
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

fn dot(cx: &mut Context<'_, '_>, instruction: &Instruction, length: usize) -> Result<()> {
    let mut side = |at: usize| operands::read(cx, &instruction.sources()[at], WriteMask::first(length), Type::Float);
    let (left, right) = (side(0)?, side(1)?);
    let product = cx.builder.dot(&left, &right);
    operands::write(cx, instruction, 0, [product; LANES].into())
}

fn evaluate(cx: &mut Context<'_, '_>, instruction: &Instruction, op: Op, arguments: usize) -> Result<()> {
    require_pixel_shader(cx)?;
    let (input, last) = (&instruction.operands[1], &instruction.operands[instruction.operands.len() - 1]);
    let arguments = operands::read(cx, last, WriteMask::first(arguments), Type::Int)?;
    let interpolate = |cx: &mut Context<'_, '_>, input: Value| {
        let operands: Values = [input].into_iter().chain(arguments.iter().copied()).collect();
        cx.builder.emit(hlslc_ir::Instruction::new(op, cx.builder[input].ty), &operands)
    };
    let mut values = Values::new();
    for position in mask(&instruction.operands[0]).lanes() {
        let value = varyings::read(cx, input, lane_at(input, position), &interpolate)?;
        values.push(cast(&mut cx.builder, Type::Float, value));
    }
    operands::modify(&mut cx.builder, input.modifier, &mut values);
    operands::write(cx, instruction, 0, values)
}
