//! Lifts the operations on constant, raw and structured buffers, and atomics and barriers.

use hlslc_container::{ReadError, Result, require};
use hlslc_interface::{REGISTER_BYTES, ResourceKind, WORD_BYTES};
use hlslc_ir::{Access, Address, AtomicOp, Barrier, Builder, Instruction, Op, Purpose, Type, Value};

use super::call::Call;
use super::context::{Context, Held, Values};
use super::convert::{from_word, split, to_word, unpack, word_type};
use super::handles::{Object, object, require_suited};
use crate::immediate::{ATOMICS, BARRIER_BITS};
use crate::operation::Operation;

const LANES: u32 = 4;

/// Gives `None` for an operation of another module's, as those on typed buffers are.
pub fn lift(cx: &mut Context<'_>, call: &Call<'_>) -> Result<Option<Held>> {
    use Operation as O;
    Ok(Some(match call.operation {
        O::CBufferLoadLegacy => constants(cx, call)?,
        O::BufferLoad | O::RawBufferLoad | O::BufferStore | O::RawBufferStore => match object(cx, call, 0)? {
            buffer if !buffer.kind.is_untyped() => return Ok(None),
            buffer if matches!(call.operation, O::BufferLoad | O::RawBufferLoad) => load(cx, call, buffer)?,
            buffer => store(cx, call, buffer)?,
        },
        O::BufferUpdateCounter => {
            let view = object(cx, call, 0)?;
            require_suited(view.is_view() && view.stride > 0)?;
            let op = if call.number(1)? == 1 { Op::IncrementCounter } else { Op::DecrementCounter };
            cx.builder.emit(Instruction::of(op), &[view.value]).into()
        }
        O::AtomicBinOp => atomic(cx, call, call.pick(1, &ATOMICS)?, 2)?.into(),
        O::AtomicCompareExchange => atomic(cx, call, AtomicOp::CompareExchange, 1)?.into(),
        O::Barrier | O::BarrierByMemoryType | O::BarrierByMemoryHandle => {
            let mut flags = barrier(call)?;
            if !cx.declared.stage().has_threads() {
                flags -= Barrier::THREADS | Barrier::SHARED_MEMORY;
            }
            cx.builder.emit(Instruction::of(Op::Barrier).with_barrier(flags), &[]);
            Held::numbers([])
        }
        _ => return Ok(None),
    }))
}

/// The bytes of a scalar in a buffer, where one of minimum precision takes a word.
fn size(cx: &Context<'_>, ty: Type) -> u32 {
    if cx.declared.is_native() { ty.size() } else { ty.size().max(WORD_BYTES) }
}

/// A scalar of one or two words. `word` reads one, as a type and so many bytes on.
fn from_words(builder: &mut Builder, ty: Type, word: impl Fn(&mut Builder, Type, u32) -> Value) -> Value {
    if ty.size() == 8 {
        let words = [0, WORD_BYTES].map(|bytes| word(builder, Type::Int, bytes));
        return builder.join(ty, words);
    }
    let whole = word(builder, word_type(ty), 0);
    from_word(builder, whole, ty)
}

fn constants(cx: &mut Context<'_>, call: &Call<'_>) -> Result<Held> {
    let (buffer, row, ty) = (object(cx, call, 0)?, call.int(cx, 1)?, call.ty()?);
    require_suited(buffer.kind == ResourceKind::ConstantBuffer)?;
    let (size, builder) = (size(cx, ty), &mut cx.builder);
    Ok(Held::numbers((0..REGISTER_BYTES).step_by(size as usize).map(|offset| {
        if size >= WORD_BYTES {
            return from_words(builder, ty, |builder, ty, bytes| {
                builder.uniform(ty, buffer.value, offset + bytes, row)
            });
        }
        let word = builder.uniform(Type::Int, buffer.value, offset - offset % WORD_BYTES, row);
        let lowered = builder.binary_with(Op::UShr, word, u8::BITS * (offset % WORD_BYTES));
        unpack(builder, lowered, ty)
    })))
}

/// What the two arguments from `first` on name.
fn address(cx: &mut Context<'_>, call: &Call<'_>, buffer: Object, first: usize) -> Result<Address> {
    let (index, zero) = (call.int(cx, first)?, cx.builder.zero());
    let (element, offset) = if buffer.kind.is_structured() {
        (index, call.int(cx, first + 1)?)
    } else if buffer.stride > 0 {
        let (start, offset) = (cx.builder.binary_with(Op::IMul, index, buffer.stride), call.int(cx, first + 1)?);
        (zero, cx.builder.binary(Op::IAdd, start, offset))
    } else {
        (zero, index)
    };
    Ok(Address { object: buffer.value, element, offset, bytes: 0 })
}

fn load(cx: &mut Context<'_>, call: &Call<'_>, buffer: Object) -> Result<Held> {
    let (first, ty) = (address(cx, call, buffer, 1)?, call.ty()?);
    let (op, size) = (if buffer.is_view() { Op::LoadMemory } else { Op::LoadBuffer }, size(cx, ty));
    let builder = &mut cx.builder;
    let lane = |lane: u32| {
        let read =
            |builder: &mut Builder, ty, bytes| builder.load(op, ty, Address { bytes: lane * size + bytes, ..first });
        if size < WORD_BYTES { read(builder, ty, 0) } else { from_words(builder, ty, read) }
    };
    let mut parts: Values = (0..LANES).map(lane).collect();
    // Vulkan does not tell, so there a buffer counts as resident.
    let is_resident = cx.declared.purpose == Purpose::Translation;
    parts.push(if is_resident { builder.int(1) } else { builder.load(Op::BufferStatus, Type::Int, first) });
    Ok(Held::numbers(parts))
}

fn store(cx: &mut Context<'_>, call: &Call<'_>, buffer: Object) -> Result<Held> {
    require_suited(buffer.is_view())?;
    let (first, values, mask) = (address(cx, call, buffer, 1)?, call.values(cx, 3..7)?, call.number(7)?);
    for (lane, value) in (0..).zip(values).filter(|(lane, _)| mask >> lane & 1 != 0) {
        let (size, builder) = (size(cx, cx.builder[value].ty), &mut cx.builder);
        let parts: &[_] = match size {
            8 => &split(builder, value),
            WORD_BYTES => &[to_word(builder, value, false)],
            _ => &[value],
        };
        for (word, &part) in (0..).zip(parts) {
            builder.store(Address { bytes: lane * size + word * WORD_BYTES, ..first }, part);
        }
    }
    Ok(Held::numbers([]))
}

/// Three coordinates start at `first`, and the data follows them.
fn atomic(cx: &mut Context<'_>, call: &Call<'_>, op: AtomicOp, first: usize) -> Result<Value> {
    let (view, data, ty) = (object(cx, call, 0)?, call.values(cx, first + 3..call.arguments.len())?, call.ty()?);
    require_suited(view.is_view())?;
    let is_typed_well = matches!(ty, Type::Int | Type::Int64) && data.iter().all(|&value| cx.builder[value].ty == ty);
    require(is_typed_well, "an atomic operation has the wrong type")?;
    let coordinates = if view.kind.is_untyped() {
        let Address { element, offset, .. } = address(cx, call, view, first)?;
        Values::from_slice(&[element, offset][usize::from(view.kind.is_raw())..])
    } else if (ty == Type::Int64) != view.is_wide && cx.declared.purpose == Purpose::Translation {
        return Err(ReadError::NotBuilt("translating 64-bit atomics on the texels of a heap"));
    } else {
        call.run(cx, first, view.dimension.coordinates().min(3), Type::Int)?
    };
    let access = Access { resource: Some(view.value), coordinates: &coordinates, data: &data, ..Access::default() };
    Ok(cx.builder.access(Instruction::new(Op::Atomic, ty).with_atomic_op(op), &access))
}

fn barrier(call: &Call<'_>) -> Result<Barrier> {
    const VIEWS: u32 = 1;
    const SHARED: u32 = 2;
    const SYNCS: u32 = 1;
    const OF_DEVICE: u32 = 4;
    if call.operation == Operation::Barrier {
        let mode = call.number(0)?;
        return Ok(BARRIER_BITS.into_iter().filter(|row| mode & row.1 != 0).map(|row| row.0).collect());
    }
    let memory = if call.operation == Operation::BarrierByMemoryType { call.number(0)? } else { VIEWS };
    let semantics = call.number(1)?;
    let views = if semantics & OF_DEVICE != 0 { Barrier::DEVICE_VIEWS } else { Barrier::GROUP_VIEWS };
    let flags =
        [(memory & VIEWS, views), (memory & SHARED, Barrier::SHARED_MEMORY), (semantics & SYNCS, Barrier::THREADS)];
    Ok(flags.into_iter().filter(|row| row.0 != 0).map(|row| row.1).collect())
}
