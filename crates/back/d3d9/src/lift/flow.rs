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
    trips: Slot,
    /// What `aL` was before the loop, and its step, if the loop has one.
    counter: Option<(Value, Value)>,
}

/// Runs up to the first `ret` or `label`.
pub(super) fn routine(cx: &mut Registers<'_>, code: &[Instruction], depth: u32, visits: &mut usize) -> Result<()> {
    let code =
        &code[..code.iter().position(|it| matches!(it.opcode, Opcode::Return | Opcode::Label)).unwrap_or(code.len())];
    *visits += code.len() + 1;
    require(depth <= DEEPEST_CALL && *visits <= MOST_VISITS, "subroutines nest too deeply")?;
    let mut open = Vec::new();
    for together in code.chunk_by(|_, next| next.is_coissued) {
        let instruction = &together[0];
        cx.count_instruction();
        match instruction.opcode {
            Opcode::Call | Opcode::CallIf => call(cx, instruction, depth, visits)?,
            Opcode::TexKill => kill(cx, instruction)?,
            _ if instruction.destination.is_some() => {
                let results = together.iter().map(|it| compute(cx, it)).collect::<Result<Vec<_>>>()?;
                for (it, values) in together.iter().zip(results) {
                    cx.write(present(it.destination, "flow control is co-issued")?, it.predicate, values)?;
                }
            }
            _ => control(cx, instruction, &mut open)?,
        }
    }
    require(open.is_empty(), "a block has no end")
}

fn kill(cx: &mut Registers<'_>, instruction: &Instruction) -> Result<()> {
    let (values, lanes) = (coordinates(cx, instruction)?, if cx.shader.version.is_combiner() { 3 } else { 4 });
    let mask = present(instruction.destination, "texkill has no operand")?.mask;
    let any = mask.lanes().filter(|lane| lane.index() < lanes).fold(cx.builder.bool(false), |any, lane| {
        let is_negative = cx.with(Op::FLt, values[lane.index()], 0.0);
        cx.builder.binary(Op::Or, any, is_negative)
    });
    cx.builder.emit(hlslc_ir::Instruction::of(Op::Discard), &[any]);
    Ok(())
}

/// What a branch, a break or a call tests: nothing, one bool, or two numbers.
fn condition(cx: &mut Registers<'_>, instruction: &Instruction, tested: &[Source]) -> Result<Value> {
    let values = tested.iter().map(|&source| cx.read(source)[0]).collect::<Vec<_>>();
    Ok(match values[..] {
        [] => cx.builder.bool(true),
        [truth] => cx.with(Op::FNe, truth, 0.0),
        [a, b, ..] => compare(&mut cx.builder, present(instruction.comparison(), "a comparison is unknown")?, a, b),
    })
}

fn call(cx: &mut Registers<'_>, instruction: &Instruction, depth: u32, visits: &mut usize) -> Result<()> {
    let (code, label) = (&cx.shader.instructions, instruction.sources[0].register);
    let start = code.iter().position(|it| it.opcode == Opcode::Label && it.sources[0].register == label);
    let condition = condition(cx, instruction, &instruction.sources[1..])?;
    let branch = cx.slots.begin_if(&mut cx.builder, condition, Hint::None);
    routine(cx, &code[present(start, "a label is missing")? + 1..], depth + 1, visits)?;
    cx.slots.end_if(&mut cx.builder, branch);
    Ok(())
}

/// Even a certain break is a branch, so the walk never diverges.
fn leave_if(cx: &mut Registers<'_>, condition: Value, label: Label) {
    let branch = cx.slots.begin_if(&mut cx.builder, condition, Hint::None);
    cx.slots.exit(&mut cx.builder, label);
    cx.slots.end_if(&mut cx.builder, branch);
}

fn control(cx: &mut Registers<'_>, instruction: &Instruction, open: &mut Vec<Block>) -> Result<()> {
    require(open.len() < DEEPEST_BLOCK, "blocks nest too deeply")?;
    match (instruction.opcode, open.last_mut()) {
        (Opcode::Nop | Opcode::Phase, _) => {}
        (Opcode::If | Opcode::IfCompare, _) => {
            let condition = condition(cx, instruction, &instruction.sources)?;
            open.push(Block::If(cx.slots.begin_if(&mut cx.builder, condition, Hint::None), false));
        }
        (Opcode::Else, Some(Block::If(branch, has_else @ false))) => {
            *has_else = true;
            cx.slots.begin_else(&mut cx.builder, branch);
        }
        (Opcode::Rep | Opcode::Loop, _) => open.push(Block::Loop(begin_loop(cx, instruction))),
        (Opcode::Break | Opcode::BreakCompare | Opcode::BreakPredicate, _) => {
            let label =
                open.iter().rev().find_map(|block| if let Block::Loop(it) = block { Some(it.label) } else { None });
            let condition = condition(cx, instruction, &instruction.sources)?;
            leave_if(cx, condition, present(label, "a break is in no loop")?);
        }
        (opcode, _) => match (opcode, open.pop()) {
            (Opcode::EndIf, Some(Block::If(branch, _))) => cx.slots.end_if(&mut cx.builder, branch),
            (Opcode::EndRep | Opcode::EndLoop, Some(Block::Loop(it))) => end_loop(cx, &it),
            _ => return Err(ReadError::Invalid("the blocks do not match")),
        },
    }
    Ok(())
}

fn counter_slots(cx: &Registers<'_>) -> [Slot; 4] {
    Lane::ALL.map(|lane| cx.slot(LOOP_COUNTER, lane).expect("the counter always has slots"))
}

fn begin_loop(cx: &mut Registers<'_>, instruction: &Instruction) -> Loop {
    let ([count, start, step, _], slots) =
        (cx.read(instruction.sources[instruction.sources.len() - 1]), counter_slots(cx));
    let mut counter = None;
    if instruction.opcode == Opcode::Loop {
        counter = Some((cx.slots.get(slots[0]), step));
        slots.into_iter().for_each(|slot| cx.slots.set(slot, start));
    }
    let mut count = cx.builder.matches(count, Op::IToF).map_or_else(|| cx.builder.unary(Op::FToI, count), |[it]| it);
    // A library's function is compiled to such a loop again, which has the same limit.
    if cx.links.interface.prototype.is_none() {
        count = cx.builder.binary_with(Op::IMin, count, Capabilities::TRIPS);
    }
    let trips = cx.slots.allocate([cx.builder.zero()]);
    let written = cx.all_slots().into_iter().chain([trips]);
    let label = cx.slots.begin_loop(&mut cx.builder, Hint::None, written);
    let is_done = cx.builder.binary(Op::IGe, cx.slots.get(trips), count);
    leave_if(cx, is_done, label);
    cx.slots.set(trips, cx.builder.binary_with(Op::IAdd, cx.slots.get(trips), 1));
    Loop { label, trips, counter }
}

fn end_loop(cx: &mut Registers<'_>, &Loop { label, trips, counter }: &Loop) {
    let slots = counter_slots(cx);
    if let Some((_, step)) = counter {
        let next = cx.builder.binary(Op::FAdd, cx.slots.get(slots[0]), step);
        slots.into_iter().for_each(|slot| cx.slots.set(slot, next));
    }
    cx.slots.repeat(&mut cx.builder, label);
    cx.slots.end(&mut cx.builder);
    cx.slots.release(trips);
    counter.into_iter().for_each(|(outer, _)| slots.into_iter().for_each(|slot| cx.slots.set(slot, outer)));
}
