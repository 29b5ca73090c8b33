//! Walks the instructions: branches, loops and subroutines, which are inlined.

use hlslc_bytecode::d3d9::{Instruction, Opcode, Source};
use hlslc_bytecode::{Lane, ReadError, Result, present, require};
use hlslc_ir::{Branch, Hint, Label, Op, Slot, Value};
use hlslc_target::Capabilities;

use super::arithmetic::{compare, compute};
use super::registers::{LOOP_COUNTER, Registers};
use super::texture::coordinates;

const DEEPEST_CALL: u32 = 4;
const DEEPEST_BLOCK: usize = 64;
/// Inlining can multiply a program, so the instructions that it visits are bounded.
const MOST_VISITS: usize = 1 << 20;

enum Block {
    /// With whether it has had its `else`.
    If(Branch, bool),
    Loop(Loop),
}

struct Loop {
    label: Label,
    trips_left: Slot,
    /// What `aL` was before the loop, and its step, if the loop has one.
    counter: Option<(Value, Value)>,
}

pub(super) fn program(registers: &mut Registers<'_>) -> Result<()> {
    routine(registers, &registers.shader.instructions, 0, &mut 0)
}

/// Runs up to the first `ret` or `label`.
fn routine(registers: &mut Registers<'_>, code: &[Instruction], depth: u32, visits: &mut usize) -> Result<()> {
    let code =
        &code[..code.iter().position(|it| matches!(it.opcode, Opcode::Return | Opcode::Label)).unwrap_or(code.len())];
    *visits += code.len() + 1;
    require(depth <= DEEPEST_CALL && *visits <= MOST_VISITS, "subroutines nest too deeply")?;
    let mut open = Vec::new();
    for together in code.chunk_by(|_, next| next.is_coissued) {
        let instruction = &together[0];
        registers.count_instruction();
        match instruction.opcode {
            Opcode::Call | Opcode::CallIf => call(registers, instruction, depth, visits)?,
            Opcode::TexKill => kill(registers, instruction)?,
            _ if instruction.destination.is_some() => {
                let results = together.iter().map(|it| compute(registers, it)).collect::<Result<Vec<_>>>()?;
                for (it, values) in together.iter().zip(results) {
                    registers.write(present(it.destination, "flow control is co-issued")?, it.predicate, values)?;
                }
            }
            _ => control(registers, instruction, &mut open)?,
        }
    }
    require(open.is_empty(), "a block has no end")
}

fn kill(registers: &mut Registers<'_>, instruction: &Instruction) -> Result<()> {
    let (values, lanes) =
        (coordinates(registers, instruction)?, if registers.shader.version.is_combiner() { 3 } else { 4 });
    let mask = present(instruction.destination, "texkill has no operand")?.mask;
    let any = mask.lanes().filter(|lane| lane.index() < lanes).fold(registers.builder.bool(false), |any, lane| {
        let is_negative = registers.with(Op::FLt, values[lane.index()], 0.0);
        registers.builder.binary(Op::Or, any, is_negative)
    });
    registers.builder.emit(hlslc_ir::Instruction::of(Op::Discard), &[any]);
    Ok(())
}

/// What a branch, a break or a call tests: nothing, one bool, or two numbers.
fn condition(registers: &mut Registers<'_>, instruction: &Instruction, tested: &[Source]) -> Result<Value> {
    let values = tested.iter().map(|&source| Ok(registers.read(source)?[0])).collect::<Result<Vec<_>>>()?;
    Ok(match values[..] {
        [] => registers.builder.bool(true),
        [truth] => registers.with(Op::FNe, truth, 0.0),
        [a, b, ..] => {
            compare(&mut registers.builder, present(instruction.comparison(), "a comparison is unknown")?, a, b)
        }
    })
}

fn call(registers: &mut Registers<'_>, instruction: &Instruction, depth: u32, visits: &mut usize) -> Result<()> {
    let (code, label) = (&registers.shader.instructions, instruction.sources[0].register);
    let start = code.iter().position(|it| it.opcode == Opcode::Label && it.sources[0].register == label);
    let condition = condition(registers, instruction, &instruction.sources[1..])?;
    let branch = registers.slots.begin_if(&mut registers.builder, condition, Hint::None);
    routine(registers, &code[present(start, "a label is missing")? + 1..], depth + 1, visits)?;
    registers.slots.end_if(&mut registers.builder, branch);
    Ok(())
}

/// Even a certain break is a branch, so the walk never diverges.
fn leave_if(registers: &mut Registers<'_>, condition: Value, label: Label) {
    let branch = registers.slots.begin_if(&mut registers.builder, condition, Hint::None);
    registers.slots.exit(&mut registers.builder, label);
    registers.slots.end_if(&mut registers.builder, branch);
}

fn control(registers: &mut Registers<'_>, instruction: &Instruction, open: &mut Vec<Block>) -> Result<()> {
    require(open.len() < DEEPEST_BLOCK, "blocks nest too deeply")?;
    match (instruction.opcode, open.last_mut()) {
        (Opcode::Nop | Opcode::Phase, _) => {}
        (Opcode::If | Opcode::IfCompare, _) => {
            let condition = condition(registers, instruction, &instruction.sources)?;
            open.push(Block::If(registers.slots.begin_if(&mut registers.builder, condition, Hint::None), false));
        }
        (Opcode::Else, Some(Block::If(branch, has_else @ false))) => {
            *has_else = true;
            registers.slots.begin_else(&mut registers.builder, branch);
        }
        (Opcode::Rep | Opcode::Loop, _) => open.push(Block::Loop(begin_loop(registers, instruction)?)),
        (Opcode::Break | Opcode::BreakCompare | Opcode::BreakPredicate, _) => {
            let label =
                open.iter().rev().find_map(|block| if let Block::Loop(it) = block { Some(it.label) } else { None });
            let condition = condition(registers, instruction, &instruction.sources)?;
            leave_if(registers, condition, present(label, "a break is in no loop")?);
        }
        (opcode, _) => match (opcode, open.pop()) {
            (Opcode::EndIf, Some(Block::If(branch, _))) => registers.slots.end_if(&mut registers.builder, branch),
            (Opcode::EndRep | Opcode::EndLoop, Some(Block::Loop(it))) => end_loop(registers, &it),
            _ => return Err(ReadError::Invalid("the blocks do not match")),
        },
    }
    Ok(())
}

fn counter_slots(registers: &Registers<'_>) -> [Slot; 4] {
    Lane::ALL.map(|lane| registers.slot(LOOP_COUNTER, lane).expect("the counter always has slots"))
}

fn begin_loop(registers: &mut Registers<'_>, instruction: &Instruction) -> Result<Loop> {
    let ([count, start, step, _], slots) =
        (registers.read(instruction.sources[instruction.sources.len() - 1])?, counter_slots(registers));
    let mut counter = None;
    if instruction.opcode == Opcode::Loop {
        counter = Some((registers.slots.get(slots[0]), step));
        slots.into_iter().for_each(|slot| registers.slots.set(slot, start));
    }
    let count = registers.with(Op::FMin, count, Capabilities::TRIPS as f32);
    let trips_left = registers.slots.allocate([count]);
    let written = registers.all_slots().into_iter().chain([trips_left]);
    let label = registers.slots.begin_loop(&mut registers.builder, Hint::None, written);
    let left = registers.with(Op::FAdd, registers.slots.get(trips_left), -1.0);
    let is_done = registers.with(Op::FLt, left, 0.0);
    leave_if(registers, is_done, label);
    registers.slots.set(trips_left, left);
    Ok(Loop { label, trips_left, counter })
}

fn end_loop(registers: &mut Registers<'_>, &Loop { label, trips_left, counter }: &Loop) {
    let slots = counter_slots(registers);
    if let Some((_, step)) = counter {
        let next = registers.builder.binary(Op::FAdd, registers.slots.get(slots[0]), step);
        slots.into_iter().for_each(|slot| registers.slots.set(slot, next));
    }
    registers.slots.repeat(&mut registers.builder, label);
    registers.slots.end(&mut registers.builder);
    registers.slots.release(trips_left);
    counter.into_iter().for_each(|(outer, _)| slots.into_iter().for_each(|slot| registers.slots.set(slot, outer)));
}
