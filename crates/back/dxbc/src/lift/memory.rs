//! Lifts the instructions on raw and structured memory, typed stores, atomics and barriers.

use hlslc_bytecode::dxbc::{Control, Instruction, Opcode, Operand, RegisterKind, SyncFlags};
use hlslc_bytecode::{Result, WriteMask, present, require};
use hlslc_interface::{RegisterClass, Resource, ResourceKind};
use hlslc_ir::{Access, Address, AtomicOp, Barrier, Op, Type, Value};
use hlslc_target::Stage;

use super::context::Context;
use super::interface::LANES;
use super::operands::{self, Values, lane_at, mask};
use super::resources::texel_type;
use crate::opcodes::{ATOMICS, untiled};

/// How an object is addressed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Raw,
    Structured,
    Texels { coordinates: u8, ty: Type },
}

/// Returns whether the instruction is one of this module's.
pub fn lift(cx: &mut Context<'_>, instruction: &Instruction) -> Result<bool> {
    match untiled(instruction.operation.opcode) {
        Opcode::LoadRaw | Opcode::LoadStructured => load(cx, instruction)?,
        Opcode::StoreRaw | Opcode::StoreStructured => store(cx, instruction)?,
        Opcode::StoreTyped => store_texel(cx, instruction)?,
        Opcode::CounterIncrement => count(cx, instruction, Op::IncrementCounter)?,
        Opcode::CounterDecrement => count(cx, instruction, Op::DecrementCounter)?,
        opcode => {
            match (ATOMICS.iter().find(|row| row.1 == opcode || row.2 == opcode), instruction.operation.control) {
                (Some(&(op, ..)), _) => atomic(cx, instruction, op)?,
                (_, Control::Sync(flags)) => {
                    let needs_group = flags.intersects(SyncFlags::THREADS | SyncFlags::SHARED_MEMORY);
                    require(!needs_group || cx.stage() == Stage::Compute, "a barrier needs a thread group")?;
                    let barrier = Barrier::from_bits_truncate(flags.bits().into());
                    cx.builder.emit(hlslc_ir::Instruction::of(Op::Barrier).with_barrier(barrier), &[]);
                }
                _ => return Ok(false),
            }
        }
    }
    Ok(true)
}

/// A texture, buffer or view, with its declaration.
pub fn resource<'a>(cx: &'a mut Context<'_>, user: &Instruction, operand: &Operand) -> Result<(Value, &'a Resource)> {
    let class = if operand.kind == RegisterKind::View { RegisterClass::View } else { RegisterClass::Texture };
    let object = operands::object(cx, operand, class, user.operation.resource)?;
    Ok((object, &cx.declared.interface.resources[cx.builder[object].resource()]))
}

fn memory(cx: &mut Context<'_>, instruction: &Instruction, operand: &Operand) -> Result<(Value, Form)> {
    if operand.kind == RegisterKind::Shared {
        let id = operand.index(0).and_then(|index| cx.shared.get(&index.offset).copied());
        let id = if cx.stage() == Stage::Compute { id } else { None };
        let id = present(id, "an instruction names shared memory that is not declared")?;
        let form = if cx.builder.storage.shared[id].stride == 0 { Form::Raw } else { Form::Structured };
        return Ok((cx.builder.shared(id), form));
    }
    let (object, resource) = resource(cx, instruction, operand)?;
    let form = match resource.kind {
        kind if kind.is_raw() => Form::Raw,
        kind if kind.is_structured() => Form::Structured,
        _ => Form::Texels { coordinates: resource.dimension.coordinates(), ty: texel_type(resource) },
    };
    Ok((object, form))
}

fn writable(cx: &mut Context<'_>, instruction: &Instruction) -> Result<(Value, Form)> {
    let operand = &instruction.operands[instruction.destinations().len() - 1];
    require(operand.kind != RegisterKind::Resource, "an instruction writes a resource that is read-only")?;
    memory(cx, instruction, operand)
}

/// The first word that a load or store reaches. All its sources but the last are the address.
fn address(cx: &mut Context<'_>, instruction: &Instruction, (object, form): (Value, Form)) -> Result<Address> {
    let sources = instruction.sources();
    let is_structured = sources.len() == 3;
    require(form == if is_structured { Form::Structured } else { Form::Raw }, "memory is addressed in the wrong way")?;
    let element = if is_structured { operands::scalar(cx, &sources[0], Type::Int)? } else { cx.builder.zero() };
    Ok(Address { object, element, offset: operands::scalar(cx, &sources[sources.len() - 2], Type::Int)?, bytes: 0 })
}

fn load(cx: &mut Context<'_>, instruction: &Instruction) -> Result<()> {
    let source = &instruction.operands[instruction.operands.len() - 1];
    let memory = memory(cx, instruction, source)?;
    let first = address(cx, instruction, memory)?;
    let op = if source.kind == RegisterKind::Resource { Op::LoadBuffer } else { Op::LoadMemory };
    let word =
        |position| cx.builder.load(op, Type::Int, Address { bytes: 4 * lane_at(source, position) as u32, ..first });
    let values = mask(&instruction.operands[0]).lanes().map(word).collect();
    operands::write(cx, instruction, 0, values)?;
    if let [_, destination] = instruction.destinations() {
        let status = cx.builder.load(Op::BufferStatus, Type::Int, first);
        operands::write_bits(cx, destination, [status; LANES].into())?;
    }
    Ok(())
}

fn store(cx: &mut Context<'_>, instruction: &Instruction) -> Result<()> {
    let (memory, written) = (writable(cx, instruction)?, mask(&instruction.operands[0]));
    let first = address(cx, instruction, memory)?;
    let values = operands::read_bits(cx, &instruction.operands[instruction.operands.len() - 1], written)?;
    for (lane, value) in written.lanes().zip(values) {
        cx.builder.store(Address { bytes: 4 * lane as u32, ..first }, value);
    }
    Ok(())
}

fn store_texel(cx: &mut Context<'_>, instruction: &Instruction) -> Result<()> {
    let (view, resource) = resource(cx, instruction, &instruction.operands[0])?;
    require(resource.kind == ResourceKind::TypedView, "a typed store names no typed view")?;
    let (positions, ty) = (WriteMask::first(resource.dimension.coordinates().into()), texel_type(resource));
    let coordinates = operands::read(cx, &instruction.operands[1], positions, Type::Int)?;
    let data = operands::read(cx, &instruction.operands[2], WriteMask::ALL, ty)?;
    let access = Access { resource: Some(view), coordinates: &coordinates, data: &data, ..Access::default() };
    cx.builder.access(hlslc_ir::Instruction::of(Op::Store), &access);
    Ok(())
}

fn count(cx: &mut Context<'_>, instruction: &Instruction, op: Op) -> Result<()> {
    let (view, form) = writable(cx, instruction)?;
    require(form == Form::Structured && cx.builder[view].op == Op::Object, "only a structured view has a counter")?;
    let count = cx.builder.emit(hlslc_ir::Instruction::new(op, Type::Int), &[view]);
    operands::write(cx, instruction, 0, [count; LANES].into())
}

fn atomic(cx: &mut Context<'_>, instruction: &Instruction, op: AtomicOp) -> Result<()> {
    let (object, form) = writable(cx, instruction)?;
    let count = match form {
        Form::Raw => 1,
        Form::Structured => 2,
        Form::Texels { coordinates, ty } => {
            require(ty == Type::Int || op == AtomicOp::Exchange, "an atomic names a view of floats")?;
            coordinates.into()
        }
    };
    let coordinates = operands::read(cx, &instruction.sources()[0], WriteMask::first(count), Type::Int)?;
    let data = instruction.sources()[1..].iter().map(|source| operands::scalar(cx, source, Type::Int));
    let data = data.collect::<Result<Values>>()?;
    let access = Access { resource: Some(object), coordinates: &coordinates, data: &data, ..Access::default() };
    let old = cx.builder.access(hlslc_ir::Instruction::new(Op::Atomic, Type::Int).with_atomic_op(op), &access);
    let gives_old = instruction.destinations().len() == 2;
    if gives_old { operands::write(cx, instruction, 0, [old; LANES].into()) } else { Ok(()) }
}
