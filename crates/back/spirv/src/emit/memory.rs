//! Reads and writes buffers, arrays, shared memory and the device's memory.

use hlslc_interface::WORD_BYTES;
use hlslc_ir::{ArrayId, Barrier, Function, Op, PayloadKind, Shared, Type, Value};
use smallvec::SmallVec;
use spirv::{Capability, Decoration, GlslStd450Op as GLOp, MemorySemantics, Op as Spv, Scope, StorageClass};

use super::context::Context;
use super::values::{address_of, descriptor, load, scalar, uniform, vector_as};
use crate::address::{Address, MOST_SUMS};
use crate::declare::layout::Layout;
use crate::declare::resources::Part;
use crate::declare::{blocks, shared};
use crate::extensions::{MESH, PHYSICAL_STORAGE, of_meshes};
use crate::lanes::{Lanes, construct};
use crate::path::{self, Path, Paths};
use crate::writer::{Id, Ids, Kind, Writer};

/// The values are loads of one opcode.
pub fn read(cx: &mut Context<'_, '_>, loads: &[Value], kind: Kind) -> Id {
    if kind.size() == 2 && is_raw(cx, loads[0]) {
        let lanes: Ids = loads.iter().map(|&load| read_half_word(cx, load)).collect();
        let bits = construct(cx.writer(), Kind::Uint16, &lanes);
        return cx.lanes(lanes.len()).cast(bits, Kind::Uint16, kind);
    }
    let paths: Paths = loads.iter().map(|&load| locate(cx, load)).collect();
    load(cx, &paths, kind)
}

/// The values are stores of one opcode.
pub fn write(cx: &mut Context<'_, '_>, stores: &[Value]) {
    if is_raw(cx, stores[0]) && moved_type(cx, stores[0]).size() == 2 {
        return write_half_words(cx, stores);
    }
    let paths: Paths = stores.iter().map(|&store| locate(cx, store)).collect();
    store(cx, &paths, stores);
}

/// How many instructions of a pack to write as one. Loads and stores stop at the edge of a member that is a vector, so
/// that it moves whole.
pub fn moved_together(cx: &mut Context<'_, '_>, pack: &[Value]) -> usize {
    let is_move = matches!(cx.function[pack[0]].op, Op::LoadBuffer | Op::LoadMemory | Op::StoreMemory);
    if !is_move || pack.len() == 1 || is_raw(cx, pack[0]) || cx.unchosen(pack[0]).is_some() {
        return pack.len();
    }
    let paths: Paths = pack.iter().map(|&it| locate(cx, it)).collect();
    let first = &paths[0];
    let is_in_column = |it: &Path| it.matrix_row.is_some() && (it.parent(), it.lane) == (first.parent(), first.lane);
    paths
        .iter()
        .take_while(|it| it.chain == first.chain || (it.width, first.width) == (1, 1) || is_in_column(it))
        .count()
}

/// Stores the last operand of each of `stores`.
pub fn store(cx: &mut Context<'_, '_>, paths: &[Path], stores: &[Value]) {
    let stored: SmallVec<[Value; 4]> =
        stores.iter().filter_map(|&it| cx.function.operands(it).last().copied()).collect();
    if path::are_whole(paths) {
        let (vector, pointer) = (vector_as(cx, &stored, paths[0].kind), paths[0].vector_pointer(cx.writer()));
        return paths[0].store(cx.writer(), pointer, vector);
    }
    let scalars: Ids =
        paths.iter().zip(stored).map(|(path, value)| vector_as(cx, &[value], path.moved_kind())).collect();
    path::store(cx.writer(), paths, &scalars);
}

pub fn locate(cx: &mut Context<'_, '_>, value: Value) -> Path {
    let (instruction, operands) = (cx.function[value], cx.function.operands(value));
    match instruction.op {
        Op::Uniform => uniform(cx, value),
        Op::LoadArray | Op::LoadTable | Op::StoreArray => {
            array(cx, instruction.array(), operands[0], instruction.column())
        }
        _ => place(cx, [operands[0], operands[1], operands[2]], (instruction.offset(), moved_type(cx, value)), None),
    }
}

/// That of what a load or a store moves.
fn moved_type(cx: &Context<'_, '_>, value: Value) -> Type {
    let function = cx.function;
    function[if function[value].op == Op::StoreMemory { function.operand(value, 3) } else { value }].ty
}

/// Whether an instruction reaches a raw buffer.
pub fn is_raw(cx: &Context<'_, '_>, value: Value) -> bool {
    let object = cx.function.operand(value, 0);
    cx.function[object].op == Op::Object && cx.resource(object).kind.is_raw()
}

/// The word of a raw buffer that holds a scalar of 16 bits, and how many bits up it lies there.
fn half_word(cx: &mut Context<'_, '_>, value: Value) -> (Path, Id) {
    let (operands, bytes) = (cx.function.operands(value), cx.function[value].offset());
    let [index, shift] = if let Some(offset) = cx.function.constant(operands[2]) {
        let bytes = offset.wrapping_add(bytes);
        [bytes / WORD_BYTES, 8 * (bytes & 2)].map(|number| cx.writer().uint(number))
    } else {
        let bytes = scaled(cx, operands[2], 1, bytes);
        let lanes = &mut cx.lanes(1);
        let odd = lanes.integer_with(Spv::BitwiseAnd, bytes, 2);
        [lanes.integer_with(Spv::ShiftRightLogical, bytes, WORD_BYTES.ilog2()), lanes.integer_with(Spv::IMul, odd, 8)]
    };
    let (declared, path) = descriptor(cx, operands[0], Part::Whole);
    let layout = declared.layout.as_ref().expect("a buffer has a layout");
    (layout.follow_element(cx.writer(), path, index, Address::constant(0)), shift)
}

fn read_half_word(cx: &mut Context<'_, '_>, load: Value) -> Id {
    let (path, shift) = half_word(cx, load);
    let word = path::load(cx.writer(), &[path], Kind::Uint);
    let lanes = &mut cx.lanes(1);
    let lowered = if shift == lanes.uint(0) { word } else { lanes.integer(Spv::ShiftRightLogical, word, shift) };
    lanes.apply(Spv::UConvert, Kind::Uint16, &[lowered])
}

/// The stores share their offset. Two that surely fill a word are one plain store.
fn write_half_words(cx: &mut Context<'_, '_>, mut stores: &[Value]) {
    let function = cx.function;
    let is_aligned = is_whole_words(function, function.operand(stores[0], 2), MOST_SUMS);
    let fill_word = |low: Value, high: Value| {
        let start = function[low].offset();
        is_aligned && start.is_multiple_of(WORD_BYTES) && function[high].offset() == start + 2
    };
    loop {
        stores = match *stores {
            [low, high, ref rest @ ..] if fill_word(low, high) => {
                let halves = [low, high].map(|store| vector_as(cx, &[function.operand(store, 3)], Kind::Uint16));
                let (pair, (path, _)) = (construct(cx.writer(), Kind::Uint16, &halves), half_word(cx, low));
                let word = cx.lanes(1).apply(Spv::Bitcast, Kind::Uint, &[pair]);
                path::store(cx.writer(), &[path], &[word]);
                rest
            }
            [only, ref rest @ ..] => {
                write_half_word(cx, only);
                rest
            }
            [] => return,
        };
    }
}

/// Whether an offset is surely a multiple of a word. It looks into so many `sums`.
fn is_whole_words(function: &Function, offset: Value, sums: u32) -> bool {
    let is_multiple = |value| function.constant(value).is_some_and(|it| it.is_multiple_of(WORD_BYTES));
    match (function[offset].op, function.operands(offset)) {
        (Op::IMul | Op::And, &[_, right]) => is_multiple(right),
        (Op::IAdd, terms) => sums > 0 && terms.iter().all(|&term| is_whole_words(function, term, sums - 1)),
        _ => is_multiple(offset),
    }
}

/// Another thread may be writing the other half of the word, so only atomic operations will do.
fn write_half_word(cx: &mut Context<'_, '_>, store: Value) {
    let ((path, shift), bits) = (half_word(cx, store), vector_as(cx, &[cx.function.operand(store, 3)], Kind::Uint16));
    let lanes = &mut cx.lanes(1);
    let (pointer, ones) = (path.scalar_pointer(lanes.writer), lanes.uint(u16::MAX.into()));
    let bits = lanes.apply(Spv::UConvert, Kind::Uint, &[bits]);
    let [field, bits] = [ones, bits].map(|low| lanes.integer(Spv::ShiftLeftLogical, low, shift));
    let others = lanes.apply(Spv::Not, Kind::Uint, &[field]);
    atomically(lanes.writer, Spv::AtomicAnd, Kind::Uint, pointer, Scope::Device, &[others]);
    atomically(lanes.writer, Spv::AtomicOr, Kind::Uint, pointer, Scope::Device, &[bits]);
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

fn shared_class(cx: &Context<'_, '_>, object: Value) -> StorageClass {
    match cx.function.storage.payload_kind(cx.function[object].shared()) {
        None => StorageClass::Workgroup,
        Some(_) if of_meshes(cx.globals.options.settings) == MESH => StorageClass::TaskPayloadWorkgroupEXT,
        Some(PayloadKind::Received) => StorageClass::Input,
        Some(_) => StorageClass::Output,
    }
}

/// The variable of shared memory, and the type of its element unless that is a word.
pub fn shared(cx: &mut Context<'_, '_>, object: Value) -> (Id, Option<Layout>) {
    let (function, id, class) = (cx.function, cx.function[object].shared(), shared_class(cx, object));
    let writer = &mut cx.globals.writer;
    let declare = || {
        let Shared { stride, elements, ty, location, .. } = function.storage.shared[id];
        if let (Some(ty), StorageClass::Input | StorageClass::Output) = (ty, class) {
            let layout = cx.globals.resources.blocks.pointee(writer, ty, location);
            let variable = writer.variable(class, layout.id, None);
            writer.decorate(variable, Decoration::PerTaskNV, &[]);
            writer.decorate(variable, Decoration::Offset, &[0]);
            return (variable, Some(layout));
        }
        let is_atomic = |value: Value| function[value].op == Op::Atomic && function.operand(value, 0) == object;
        let layout = ty.map(|ty| shared::layout(writer, cx.globals.interface, ty, cx.liveness.values().any(is_atomic)));
        let ty = match &layout {
            Some(whole) if stride == 0 => whole.id,
            Some(element) => writer.array(element.id, elements),
            None => {
                let word = writer.numeric(Kind::Uint, 1);
                writer.array(word, elements.saturating_mul((stride / WORD_BYTES).max(1)))
            }
        };
        (writer.variable(class, ty, None), layout)
    };
    cx.shared[id].get_or_insert_with(declare).clone()
}

/// The type that the device's memory is read as, and the path to one at an address.
fn pointee(cx: &mut Context<'_, '_>, object: Value, address: Value) -> (Layout, Path) {
    let (instruction, address, class) = (cx.function[object], scalar(cx, address), StorageClass::PhysicalStorageBuffer);
    let (writer, location) = (&mut cx.globals.writer, cx.function.location(object));
    writer.require_extension(PHYSICAL_STORAGE, Capability::PhysicalStorageBufferAddresses);
    let layout = cx.globals.resources.blocks.pointee(writer, instruction.layout(), location);
    let ty = writer.pointer(class, layout.id);
    let pointer = writer.shared_value(Spv::ConvertUToPtr, ty, &[address]);
    (layout, Path { alignment: 1 << instruction.alignment(), ..Path::scalar(class, Kind::Uint, &[pointer]) })
}

/// The path to a value of type `ty`, so many `bytes` on from `offset`. `anchor` is the [anchor](Address::anchor), unless
/// `bytes` is.
pub fn place(
    cx: &mut Context<'_, '_>,
    [object, element, offset]: [Value; 3],
    (bytes, ty): (u32, Type),
    anchor: Option<u32>,
) -> Path {
    let (instruction, word) = (cx.function[object], bytes / WORD_BYTES);
    let member = |cx: &mut Context<'_, '_>| address_of(cx, bytes, offset, 1).anchored(anchor.unwrap_or(bytes)).of(ty);
    let (layout, path) = match instruction.op {
        Op::DeviceMemory => pointee(cx, object, element),
        Op::Shared => {
            let ((variable, layout), stride) =
                (shared(cx, object), cx.function.storage.shared[instruction.shared()].stride);
            let mut path = Path::scalar(shared_class(cx, object), Kind::Uint, &[variable]);
            let Some(layout) = layout else {
                path.chain.push(word_index(cx, [element, offset], stride, word));
                return path;
            };
            if stride > 0 {
                path.chain.push(scalar(cx, element));
            }
            (layout, path)
        }
        _ => {
            let ((declared, path), resource) = (descriptor(cx, object, Part::Whole), cx.resource(object));
            let (index, address) = if blocks::element(cx.globals.interface, resource).is_some() {
                (scalar(cx, element), member(cx))
            } else {
                (word_index(cx, [element, offset], resource.stride, word), Address::constant(0))
            };
            let layout = declared.layout.as_ref().expect("a buffer has a layout");
            return layout.follow_element(cx.writer(), path, index, address);
        }
    };
    let address = member(cx);
    layout.follow(cx.writer(), path, address)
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

pub fn atomically(writer: &mut Writer, op: Spv, kind: Kind, pointer: Id, scope: Scope, data: &[Id]) -> Id {
    let (scope, relaxed) = (writer.uint(scope as u32), writer.uint(MemorySemantics::RELAXED.bits()));
    match *data {
        [comparand, new] => Lanes::single(writer).apply(op, kind, &[pointer, scope, relaxed, relaxed, new, comparand]),
        _ => Lanes::single(writer).apply(op, kind, &[pointer, scope, relaxed, data[0]]),
    }
}

pub fn barrier(cx: &mut Context<'_, '_>, flags: Barrier) {
    let mut semantics = MemorySemantics::RELAXED;
    if flags.contains(Barrier::SHARED_MEMORY) {
        semantics |= MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
    }
    if flags.intersects(Barrier::GROUP_VIEWS | Barrier::DEVICE_VIEWS) {
        semantics |= MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY;
    }
    let has_group = cx.globals.interface.profile.stage.has_threads();
    let scope = if flags.contains(Barrier::DEVICE_VIEWS) || !has_group { Scope::Device } else { Scope::Workgroup };
    let operands = [Scope::Workgroup as u32, scope as u32, semantics.bits()].map(|number| cx.writer().uint(number));
    if flags.contains(Barrier::THREADS) {
        cx.writer().statement(Spv::ControlBarrier, &operands);
    } else if !semantics.is_empty() {
        cx.writer().statement(Spv::MemoryBarrier, &operands[1..]);
    }
}
