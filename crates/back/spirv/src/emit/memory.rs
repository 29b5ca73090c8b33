//! Reads and writes buffers, arrays and shared memory.

use hlslc_interface::{ResourceKind, WORD_BYTES};
use hlslc_ir::{ArrayId, AtomicOp, Barrier, Op, Value};
use hlslc_target::Stage;
use smallvec::SmallVec;
use spirv::{Decoration, GLOp, MemorySemantics, Op as Spv, Scope, StorageClass};

use super::context::Context;
use super::values::{ZERO, address_of, descriptor, kind_of, load, scalar, uniform, vector_as};
use crate::address::Address;
use crate::declare::blocks;
use crate::declare::formats::texel_kind;
use crate::declare::resources::Part;
use crate::lanes::Lanes;
use crate::path::{self, Path, Paths};
use crate::writer::{Id, Ids, Kind, Writer};

/// The values are loads of one opcode.
pub fn read(cx: &mut Context<'_, '_>, loads: &[Value], kind: Kind) -> Id {
    let paths: Paths = loads.iter().map(|&load| locate(cx, load)).collect();
    load(cx, &paths, kind)
}

/// The values are stores of one opcode.
pub fn write(cx: &mut Context<'_, '_>, stores: &[Value]) {
    let paths: Paths = stores.iter().map(|&store| locate(cx, store)).collect();
    store(cx, &paths, stores);
}

/// Stores the last operand of each of `stores`.
pub fn store(cx: &mut Context<'_, '_>, paths: &[Path], stores: &[Value]) {
    let stored: SmallVec<[Value; 4]> =
        stores.iter().filter_map(|&it| cx.function.operands(it).last().copied()).collect();
    if path::are_whole(paths) {
        let (vector, pointer) = (vector_as(cx, &stored, paths[0].kind), paths[0].vector_pointer(cx.writer()));
        return cx.writer().statement(Spv::Store, &[pointer, vector]);
    }
    let kind = |path: &Path| if path.kind == Kind::Double { Kind::Uint } else { path.kind };
    let scalars: Ids = paths.iter().zip(stored).map(|(path, value)| vector_as(cx, &[value], kind(path))).collect();
    path::store(cx.writer(), paths, &scalars);
}

fn locate(cx: &mut Context<'_, '_>, value: Value) -> Path {
    let (instruction, operands) = (cx.function[value], cx.function.operands(value));
    match instruction.op {
        Op::Uniform => uniform(cx, value),
        Op::LoadArray | Op::LoadTable | Op::StoreArray => {
            array(cx, instruction.array(), operands[0], instruction.column())
        }
        _ => word(cx, [operands[0], operands[1], operands[2]], instruction.word(), None),
    }
}

/// `value * factor + added`
fn scaled(cx: &mut Context<'_, '_>, value: Value, factor: u32, added: u32) -> Id {
    if let Some(constant) = cx.function.constant(value) {
        return cx.writer().uint(constant.wrapping_mul(factor).wrapping_add(added));
    }
    let id = scalar(cx, value);
    let lanes = &mut cx.lanes(1);
    let product = lanes.integer_with(Spv::IMul, id, factor);
    lanes.integer_with(Spv::IAdd, product, added)
}

/// Each array has one more row, of zeros if it is a table, which takes every access out of range.
fn array(cx: &mut Context<'_, '_>, id: ArrayId, row: Value, column: u8) -> Path {
    let array = &cx.function.storage.arrays[id];
    let (writer, columns) = (&mut cx.globals.writer, usize::from(array.columns));
    let variable = *cx.arrays[id].get_or_insert_with(|| {
        let element = writer.numeric(Kind::Uint, columns);
        let ty = writer.array(element, array.rows + 1);
        let initial = array.table.as_ref().map(|table| {
            let rows = table.chunks(columns).chain([&[0; 4][..columns]]);
            let rows: Vec<Id> =
                rows.map(|row| writer.constants(Kind::Uint, row.iter().map(|&bits| bits.into()))).collect();
            writer.global(Spv::ConstantComposite, ty, &rows)
        });
        writer.variable(StorageClass::Private, ty, initial)
    });
    let index = match cx.function.constant(row) {
        Some(row) => writer.uint(row.min(array.rows)),
        // An index out of range must not reach other memory, as it may in Vulkan.
        None => {
            let operands = [scalar(cx, row), cx.writer().uint(array.rows)];
            cx.lanes(1).extended(GLOp::UMin, Kind::Uint, &operands)
        }
    };
    Path { width: array.columns, lane: column, ..Path::scalar(StorageClass::Private, Kind::Uint, &[variable, index]) }
}

/// The index of a word in memory that is declared as an array of words.
fn word_index(cx: &mut Context<'_, '_>, [element, offset]: [Value; 2], stride: u32, word: u32) -> Id {
    if let Some(bytes) = cx.function.constant(offset) {
        return scaled(cx, element, stride / WORD_BYTES, word.wrapping_add(bytes / WORD_BYTES));
    }
    let (start, bytes) = (scaled(cx, element, stride / WORD_BYTES, word), scalar(cx, offset));
    let lanes = &mut cx.lanes(1);
    let words = lanes.integer_with(Spv::ShiftRightLogical, bytes, WORD_BYTES.ilog2());
    lanes.integer(Spv::IAdd, words, start)
}

/// `anchor` is the [anchor](Address::anchor), unless `word` is.
fn word(cx: &mut Context<'_, '_>, [object, element, offset]: [Value; 3], word: u32, anchor: Option<u32>) -> Path {
    let instruction = cx.function[object];
    if instruction.op == Op::Shared {
        let (shared, writer) = (cx.function.storage.shared[instruction.shared()], &mut cx.globals.writer);
        let variable = *cx.shared[instruction.shared()].get_or_insert_with(|| {
            let word = writer.numeric(Kind::Uint, 1);
            let ty = writer.array(word, shared.elements.saturating_mul((shared.stride / WORD_BYTES).max(1)));
            writer.variable(StorageClass::Workgroup, ty, None)
        });
        let index = word_index(cx, [element, offset], shared.stride, word);
        return Path::scalar(StorageClass::Workgroup, Kind::Uint, &[variable, index]);
    }
    let (declared, path) = descriptor(cx, object, Part::Whole);
    let resource = &cx.globals.interface.resources[instruction.resource()];
    let (index, address) = if blocks::element(cx.globals.interface, resource).is_some() {
        let bytes = word.wrapping_mul(WORD_BYTES);
        (scalar(cx, element), address_of(cx, bytes, offset, 1).anchored(anchor.unwrap_or(bytes)))
    } else {
        (word_index(cx, [element, offset], resource.stride, word), Address::constant(0))
    };
    declared.layout.as_ref().expect("a buffer has a layout").follow_element(cx.writer(), path, index, address)
}

/// A row of a texture buffer in bytecode.
pub fn read_row(cx: &mut Context<'_, '_>, buffer: Value, row: Value) -> Id {
    let ((declared, path), row) = (descriptor(cx, buffer, Part::Whole), scalar(cx, row));
    let layout = declared.layout.as_ref().expect("a buffer has a layout");
    let path = layout.follow_element(cx.writer(), path, row, Address::constant(0));
    path::load(cx.writer(), &[0, 1, 2, 3].map(|lane| Path { lane, ..path.clone() }), Kind::Uint)
}

/// The elements of a structured buffer, or the bytes of a raw one.
pub fn size(cx: &mut Context<'_, '_>, buffer: Value) -> Id {
    let ((declared, path), resource) = (descriptor(cx, buffer, Part::Whole), cx.resource(buffer));
    let holds_words = blocks::element(cx.globals.interface, resource).is_none();
    let block = path.pointer_to(cx.writer(), declared.ty, &path.chain);
    let lanes = &mut cx.lanes(1);
    let length = lanes.apply(Spv::ArrayLength, Kind::Uint, &[block, 0]);
    match resource.kind {
        kind if kind.is_raw() => lanes.integer_with(Spv::IMul, length, WORD_BYTES),
        kind if kind.is_structured() && holds_words => {
            lanes.integer_with(Spv::UDiv, length, (resource.stride / WORD_BYTES).max(1))
        }
        _ => length,
    }
}

fn atomically(writer: &mut Writer, op: Spv, kind: Kind, pointer: Id, scope: Scope, data: &[Id]) -> Id {
    let (scope, relaxed) = (writer.uint(scope as u32), writer.uint(MemorySemantics::NONE.bits()));
    match *data {
        [comparand, new] => Lanes::single(writer).apply(op, kind, &[pointer, scope, relaxed, relaxed, new, comparand]),
        _ => Lanes::single(writer).apply(op, kind, &[pointer, scope, relaxed, data[0]]),
    }
}

fn texel_pointer(cx: &mut Context<'_, '_>, view: Value, coordinates: &[Value]) -> (Id, Kind) {
    let (kind, (declared, path)) = (texel_kind(cx.resource(view)), descriptor(cx, view, Part::Whole));
    let coordinates = vector_as(cx, coordinates, Kind::Uint);
    let writer = cx.writer();
    let (texel, operands) =
        (writer.numeric(kind, 1), [path.pointer_to(writer, declared.ty, &path.chain), coordinates, writer.uint(0)]);
    let ty = writer.pointer(StorageClass::Image, texel);
    let pointer = writer.value(Spv::ImageTexelPointer, ty, &operands);
    if path.is_non_uniform {
        writer.decorate(pointer, Decoration::NonUniform, &[]);
    }
    (pointer, kind)
}

pub fn atomic(cx: &mut Context<'_, '_>, value: Value) -> Id {
    let (instruction, access, object) = (cx.function[value], cx.function.access(value), cx.function.operand(value, 0));
    let op = match instruction.atomic_op() {
        AtomicOp::Add => Spv::AtomicIAdd,
        AtomicOp::And => Spv::AtomicAnd,
        AtomicOp::Or => Spv::AtomicOr,
        AtomicOp::Xor => Spv::AtomicXor,
        AtomicOp::IMin => Spv::AtomicSMin,
        AtomicOp::IMax => Spv::AtomicSMax,
        AtomicOp::UMin => Spv::AtomicUMin,
        AtomicOp::UMax => Spv::AtomicUMax,
        AtomicOp::Exchange => Spv::AtomicExchange,
        AtomicOp::CompareExchange => Spv::AtomicCompareExchange,
    };
    let is_shared = cx.function[object].op == Op::Shared;
    let (pointer, kind) = if !is_shared && cx.resource(object).kind == ResourceKind::TypedView {
        texel_pointer(cx, object, access.coordinates)
    } else {
        let (&offset, element) = access.coordinates.split_last().expect("an atomic has an address");
        let anchor = access.level.and_then(|anchor| cx.function.constant(anchor));
        let path = word(cx, [object, element.first().copied().unwrap_or(ZERO), offset], 0, anchor);
        (path.scalar_pointer(cx.writer()), path.kind)
    };
    let data: Ids = access.data.iter().map(|&it| vector_as(cx, &[it], kind)).collect();
    let old =
        atomically(cx.writer(), op, kind, pointer, if is_shared { Scope::Workgroup } else { Scope::Device }, &data);
    cx.lanes(1).cast(old, kind, kind_of(instruction.ty))
}

pub fn count(cx: &mut Context<'_, '_>, value: Value) -> Id {
    let step = if cx.function[value].op == Op::IncrementCounter { 1 } else { u32::MAX };
    let buffer = cx.function.operand(value, 0);
    // Direct3D binds a counter with its buffer.
    if cx.globals.options.settings.has_direct3d_conventions() {
        descriptor(cx, buffer, Part::Whole);
    }
    let (mut path, writer) = (descriptor(cx, buffer, Part::Counter).1, cx.writer());
    path.chain.push(writer.uint(0));
    let (pointer, data) = (path.scalar_pointer(writer), [writer.uint(step)]);
    let old = atomically(writer, Spv::AtomicIAdd, Kind::Uint, pointer, Scope::Device, &data);
    if step == 1 { old } else { Lanes::single(writer).integer_with(Spv::IAdd, old, step) }
}

pub fn barrier(cx: &mut Context<'_, '_>, flags: Barrier) {
    let mut semantics = MemorySemantics::NONE;
    if flags.contains(Barrier::SHARED_MEMORY) {
        semantics |= MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
    }
    if flags.intersects(Barrier::GROUP_VIEWS | Barrier::DEVICE_VIEWS) {
        semantics |= MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY;
    }
    let has_group = cx.globals.interface.profile.stage == Stage::Compute;
    let scope = if flags.contains(Barrier::DEVICE_VIEWS) || !has_group { Scope::Device } else { Scope::Workgroup };
    let operands = [Scope::Workgroup as u32, scope as u32, semantics.bits()].map(|number| cx.writer().uint(number));
    if flags.contains(Barrier::THREADS) {
        cx.writer().statement(Spv::ControlBarrier, &operands);
    } else if !semantics.is_empty() {
        cx.writer().statement(Spv::MemoryBarrier, &operands[1..]);
    }
}
