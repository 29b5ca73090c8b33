//! Lifts the instructions on doubles, which lie in the lane pairs `xy` and `zw`.

use arrayvec::ArrayVec;
use hlslc_bytecode::dxbc::{Instruction, Opcode, Operand, OperandType, RegisterKind};
use hlslc_bytecode::{Lane, Result, WriteMask, require};
use hlslc_ir::{Op, Type, Value};

use super::arithmetic::{apply, word_type};
use super::context::Context;
use super::operands::{self, Values, is_set, lane_at, mask};
use crate::opcodes::operations;

const PAIRS: [[Lane; 2]; 2] = [[Lane::X, Lane::Y], [Lane::Z, Lane::W]];

/// Returns whether the instruction is one of this module's.
pub fn lift(cx: &mut Context<'_>, instruction: &Instruction) -> Result<bool> {
    let (opcode, destination) = (instruction.operation.opcode, &instruction.operands[0]);
    let (info, written) = (opcode.info(), mask(destination));
    let gives_doubles = info.destinations[0] == OperandType::Double;
    // Doubles keep their place from source to destination. 32-bit lanes pair up with them in order.
    let pairs: ArrayVec<_, 2> = if gives_doubles {
        PAIRS.into_iter().filter(|pair| written.contains(pair[0]) && written.contains(pair[1])).collect()
    } else {
        PAIRS.into_iter().take(written.count()).collect()
    };
    require(written.count() == pairs.len() << usize::from(gives_doubles), "an instruction on doubles has a bad mask")?;
    let mut words = Values::new();
    for (order, &pair) in pairs.iter().enumerate() {
        let mut sources = Values::new();
        for (source, &ty) in instruction.sources().iter().zip(info.sources) {
            sources.push(match ty {
                OperandType::Double => read(cx, source, pair)?,
                _ => operands::read(cx, source, WriteMask::from(Lane::new(order)), word_type(ty))?[0],
            });
        }
        let ty = if gives_doubles { Type::Double } else { word_type(info.destinations[0]) };
        let mut result = match (opcode, operations(opcode)) {
            (Opcode::DMov, _) => sources[0],
            (Opcode::DMovIf, _) => {
                let condition = is_set(&mut cx.builder, sources[0]);
                cx.builder.select(condition, sources[1], sources[2])
            }
            (_, &[op, ..]) => apply(&mut cx.builder, op, ty, &sources),
            (_, []) => return Ok(false),
        };
        if instruction.operation.saturate && matches!(cx.builder[result].ty, Type::Double | Type::Float) {
            result = cx.builder.unary(Op::Saturate, result);
        }
        if gives_doubles {
            words.extend([Op::LowWord, Op::HighWord].map(|half| cx.builder.convert(half, Type::Int, result)));
        } else {
            words.push(result);
        }
    }
    operands::write_bits(cx, destination, words).map(|()| true)
}

fn read(cx: &mut Context<'_>, source: &Operand, pair: [Lane; 2]) -> Result<Value> {
    let lane = |position| if source.kind == RegisterKind::Immediate64 { position } else { lane_at(source, position) };
    let [low, high] = pair.map(|position| operands::register(cx, source, lane(position), Type::Int));
    let mut value = [cx.builder.emit(hlslc_ir::Instruction::new(Op::Join, Type::Double), &[low?, high?])];
    operands::modify(&mut cx.builder, source.modifier, &mut value);
    Ok(value[0])
}
