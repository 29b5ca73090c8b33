//! Lifts statements: branches, loops, jumps and calls.

use hlslc_bytecode::dxbc::{
    Class, Control, Declaration, Index, Instruction, Opcode, Operand, OperandType, RegisterKind, Statistic,
};
use hlslc_bytecode::{Lane, Result, WriteMask, present, require};
use hlslc_ir::{Hint, Marks, Op, Slot, Type};
use hlslc_target::Stage;

use super::context::{Context, Targets};
use super::interface::LANES;
use super::resources::LINKAGE_CLASSES;
use super::structure::{Case, Node};
use super::{arithmetic, doubles, memory, operands, texture, varyings};

/// Of constructs and calls together. It also ends a subroutine that calls itself.
const MOST_DEPTH: usize = 128;
const STREAMS: u32 = 4;

pub fn block(cx: &mut Context<'_>, nodes: &[Node<'_>]) -> Result<()> {
    require(cx.builder.depth() <= MOST_DEPTH, "its calls are nested too deeply")?;
    for node in nodes {
        if !cx.builder.is_reachable() {
            break;
        }
        cx.spend(1)?;
        if cx.declared.executed.is_some() {
            cx.slots.set(cx.executed, cx.builder.binary_with(Op::IAdd, cx.slots.get(cx.executed), 1));
        }
        match node {
            Node::Plain(instruction) if instruction.operation.opcode.has_test() => conditional(cx, instruction)?,
            Node::Plain(instruction) => plain(cx, instruction)?,
            Node::If(test, [first, second]) => {
                let condition = operands::condition(cx, test)?;
                let mut branch = cx.slots.begin_if(&mut cx.builder, condition, Hint::Keep);
                block(cx, first)?;
                cx.slots.begin_else(&mut cx.builder, &mut branch);
                block(cx, second)?;
                cx.slots.end_if(&mut cx.builder, branch);
            }
            Node::Loop(body) => repeat(cx, body)?,
            Node::Switch(selector, cases) => switch(cx, selector, cases)?,
        }
    }
    Ok(())
}

fn with_targets(cx: &mut Context<'_>, targets: Targets, nodes: &[Node<'_>]) -> Result<()> {
    let outer = std::mem::replace(&mut cx.targets, targets);
    block(cx, nodes)?;
    cx.targets = outer;
    Ok(())
}

fn repeat(cx: &mut Context<'_>, body: &[Node<'_>]) -> Result<()> {
    let mut written = Vec::from_iter(cx.declared.executed.map(|_| cx.executed));
    if note_writes(cx, body, &mut written)? {
        written = (0..cx.temporaries.index() + LANES * cx.temporary_count as usize).map(Slot::new).collect();
    }
    cx.spend(written.len())?;
    written.sort_unstable();
    written.dedup();
    let label = cx.slots.begin_loop(&mut cx.builder, Hint::Keep, written);
    with_targets(cx, Targets { exit: Some(label), repeat: Some(label), ..cx.targets }, body)?;
    cx.slots.repeat(&mut cx.builder, label);
    cx.slots.end(&mut cx.builder);
    Ok(())
}

/// Adds the slots that instructions write, and says whether there is a call, which may write any.
fn note_writes(cx: &Context<'_>, nodes: &[Node<'_>], written: &mut Vec<Slot>) -> Result<bool> {
    let mut calls = false;
    for node in nodes {
        match node {
            Node::If(_, [first, second]) => {
                calls |= note_writes(cx, first, written)? | note_writes(cx, second, written)?
            }
            Node::Loop(body) => calls |= note_writes(cx, body, written)?,
            Node::Switch(_, cases) => {
                for case in cases {
                    calls |= note_writes(cx, &case.code, written)?;
                }
            }
            Node::Plain(instruction) => {
                calls |= matches!(instruction.operation.opcode, Opcode::Call | Opcode::CallIf | Opcode::InterfaceCall);
                for destination in instruction.destinations() {
                    for lane in operands::mask(destination).lanes() {
                        match destination.kind {
                            RegisterKind::Temp => written.push(operands::temporary(cx, destination, lane)?),
                            _ => written.extend(varyings::slots_of(cx, destination, lane)),
                        }
                    }
                }
            }
        }
    }
    Ok(calls)
}

fn switch(cx: &mut Context<'_>, instruction: &Instruction, cases: &[Case<'_>]) -> Result<()> {
    let selector = operands::scalar(cx, &instruction.operands[0], Type::Int)?;
    let label = cx.slots.begin_switch(&mut cx.builder, selector, Hint::Keep);
    for (position, case) in cases.iter().enumerate() {
        require(position == 0 || !cx.builder.is_reachable(), "a case falls into the next one")?;
        let constants: Vec<_> = case.constants.iter().map(|&constant| cx.builder.int(constant)).collect();
        cx.slots.begin_case(&mut cx.builder, &constants, case.is_default);
        with_targets(cx, Targets { exit: Some(label), ..cx.targets }, &case.code)?;
    }
    cx.slots.end(&mut cx.builder);
    Ok(())
}

/// Inlines code that ends at a `ret`.
pub fn subroutine(cx: &mut Context<'_>, code: &[Node<'_>]) -> Result<()> {
    if cx.builder.is_reachable() {
        let label = cx.slots.begin_scope(&mut cx.builder);
        with_targets(cx, Targets { caller: Some(label), ..Targets::default() }, code)?;
        cx.slots.end(&mut cx.builder);
    }
    Ok(())
}

fn call(cx: &mut Context<'_>, kind: RegisterKind, number: u32) -> Result<()> {
    let code = present(cx.outline.subroutines.get(&(kind, number)), "a call names no subroutine")?;
    subroutine(cx, code)
}

/// An `fcall` is a switch on the class that is bound to the interface.
fn dispatch(cx: &mut Context<'_>, operand: &Operand, site: u32) -> Result<()> {
    let (program, first) = (cx.outline.program, operands::index(operand, 0)?.offset);
    let tables = program.declarations().find_map(|declaration| match declaration {
        Declaration::Interface { interface, tables, .. } if *interface == first && !tables.is_empty() => Some(tables),
        _ => None,
    });
    let tables = present(tables, "a call names no interface")?;
    let element = operand.index(1).unwrap_or(Index::from(0));
    let offset = element.offset.wrapping_add(first).wrapping_add(LINKAGE_CLASSES);
    let class = operands::linkage(cx, Index { offset, ..element }, Lane::X)?;
    let selector = cx.builder.binary_with(Op::URem, class, tables.len() as u32);
    cx.slots.begin_switch(&mut cx.builder, selector, Hint::Keep);
    for (position, wanted) in (0..).zip(tables) {
        let body = program.declarations().find_map(|declaration| match declaration {
            Declaration::FunctionTable { table, bodies } if table == wanted => bodies.get(site as usize),
            _ => None,
        });
        let constant = cx.builder.int(position);
        cx.slots.begin_case(&mut cx.builder, &[constant], position == 0);
        call(cx, RegisterKind::FunctionBody, *present(body, "a function table is too short")?)?;
    }
    cx.slots.end(&mut cx.builder);
    Ok(())
}

fn conditional(cx: &mut Context<'_>, instruction: &Instruction) -> Result<()> {
    let condition = operands::condition(cx, instruction)?;
    if instruction.operation.opcode == Opcode::Discard {
        require(cx.stage().may_shade_pixels(), "only a pixel shader can discard")?;
        cx.builder.emit(hlslc_ir::Instruction::of(Op::Discard), &[condition]);
        return Ok(());
    }
    let branch = cx.slots.begin_if(&mut cx.builder, condition, Hint::None);
    plain(cx, instruction)?;
    cx.slots.end_if(&mut cx.builder, branch);
    Ok(())
}

fn plain(cx: &mut Context<'_>, instruction: &Instruction) -> Result<()> {
    let (operation, targets) = (instruction.operation, cx.targets);
    let is_of_stream = matches!(operation.opcode.info().class, Class::Counted(Statistic::Emits | Statistic::Cuts));
    match (operation.opcode, operation.control) {
        // Only Direct3D's debug devices stop at the last two.
        (Opcode::Nop | Opcode::DebugBreak | Opcode::Abort, _) => {}
        (Opcode::Break | Opcode::BreakIf, _) => {
            cx.slots.exit(&mut cx.builder, present(targets.exit, "a break is in no loop or switch")?);
        }
        (Opcode::Continue | Opcode::ContinueIf, _) => {
            cx.slots.repeat(&mut cx.builder, present(targets.repeat, "a continue is in no loop")?);
        }
        (Opcode::Return | Opcode::ReturnIf, _) => match targets.caller {
            Some(caller) => cx.slots.exit(&mut cx.builder, caller),
            None => varyings::finish(cx),
        },
        (Opcode::Call | Opcode::CallIf, _) => {
            let label = &instruction.operands[instruction.operands.len() - 1];
            call(cx, label.kind, operands::index(label, 0)?.offset)?;
        }
        (_, Control::CallSite(site)) => dispatch(cx, &instruction.operands[0], site)?,
        _ if is_of_stream => emit(cx, instruction)?,
        _ => compute(cx, instruction)?,
    }
    Ok(())
}

fn emit(cx: &mut Context<'_>, instruction: &Instruction) -> Result<()> {
    let opcode = instruction.operation.opcode;
    let stream = instruction.operands.first().map_or(Ok(0.into()), |it| operands::index(it, 0))?.offset;
    require(cx.stage() == Stage::Geometry && stream < STREAMS, "there is no such stream")?;
    let request = |op| hlslc_ir::Instruction::of(op).with_stream(stream);
    if opcode.info().class == Class::Counted(Statistic::Emits) {
        varyings::flush(cx, stream);
        cx.builder.emit(request(Op::Emit), &[]);
    }
    if !matches!(opcode, Opcode::Emit | Opcode::EmitStream) {
        cx.builder.emit(request(Op::Cut), &[]);
    }
    Ok(())
}

#[inline(never)]
fn compute(cx: &mut Context<'_>, instruction: &Instruction) -> Result<()> {
    let info = instruction.operation.opcode.info();
    cx.builder.marks = if instruction.operation.precise == WriteMask::NONE { Marks::empty() } else { Marks::PRECISE };
    let is_known = if info.destinations.iter().chain(info.sources).any(|&ty| ty == OperandType::Double) {
        doubles::lift(cx, instruction)?
    } else {
        arithmetic::lift(cx, instruction)? || memory::lift(cx, instruction)? || texture::lift(cx, instruction)?
    };
    cx.builder.marks = Marks::empty();
    require(is_known, "an instruction is out of place")
}
