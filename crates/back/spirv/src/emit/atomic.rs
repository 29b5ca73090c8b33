//! Atomic operations on buffers, texels, shared memory and counters.

use hlslc_interface::ResourceKind;
use hlslc_ir::{Access, AtomicOp, Op, Type, Value};
use spirv::{Capability, Decoration, Op as Spv, Scope, StorageClass};

use super::context::Context;
use super::memory::{atomically, place};
use super::values::{ZERO, descriptor, kind_of, scalar, vector_as};
use crate::address::Address;
use crate::declare::formats::texel_kind;
use crate::declare::resources::Part;
use crate::lanes::Lanes;
use crate::writer::{Id, Ids, Kind};

fn texel_pointer(cx: &mut Context<'_, '_>, view: Value, access: &Access<'_>) -> (Id, Kind) {
    let (kind, (declared, path)) = (texel_kind(cx.resource(view)), descriptor(cx, view, Part::Whole));
    let (coordinates, sample) = (vector_as(cx, access.coordinates, Kind::Uint), access.level.map(|it| scalar(cx, it)));
    let writer = cx.writer();
    let (texel, operands) = (
        writer.numeric(kind, 1),
        [path.pointer_to(writer, declared.ty, &path.chain), coordinates, sample.unwrap_or_else(|| writer.uint(0))],
    );
    let ty = writer.pointer(StorageClass::Image, texel);
    let pointer = writer.value(Spv::ImageTexelPointer, ty, &operands);
    if path.is_non_uniform {
        writer.decorate(pointer, Decoration::NonUniform, &[]);
    }
    (pointer, kind)
}

/// To an integer of 64 bits in a raw buffer.
fn wide_pointer(cx: &mut Context<'_, '_>, buffer: Value, offset: Value) -> Id {
    let ((declared, path), bytes) = (descriptor(cx, buffer, Part::Wide), scalar(cx, offset));
    let index = cx.lanes(1).integer_with(Spv::ShiftRightLogical, bytes, Kind::Uint64.size().ilog2());
    let layout = declared.layout.as_ref().expect("a buffer has a layout");
    layout.follow_element(cx.writer(), path, index, Address::constant(0)).scalar_pointer(cx.writer())
}

pub fn operate(cx: &mut Context<'_, '_>, value: Value) -> Id {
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
        texel_pointer(cx, object, &access)
    } else if !is_shared && cx.resource(object).kind.is_raw() && instruction.ty == Type::Int64 {
        (wide_pointer(cx, object, access.coordinates[0]), Kind::Uint64)
    } else {
        let (&offset, element) = access.coordinates.split_last().expect("an atomic has an address");
        let anchor = access.level.and_then(|anchor| cx.function.constant(anchor));
        let path = place(cx, [object, element.first().copied().unwrap_or(ZERO), offset], (0, instruction.ty), anchor);
        (path.scalar_pointer(cx.writer()), path.kind)
    };
    if kind.size() == 8 {
        cx.writer().require(Capability::Int64Atomics);
    }
    let data: Ids = access.data.iter().map(|&it| vector_as(cx, &[it], kind)).collect();
    let old =
        atomically(cx.writer(), op, kind, pointer, if is_shared { Scope::Workgroup } else { Scope::Device }, &data);
    cx.lanes(1).cast(old, kind, kind_of(instruction.ty))
}

pub fn count(cx: &mut Context<'_, '_>, value: Value) -> Id {
    let step = if cx.function[value].op == Op::IncrementCounter { 1 } else { u32::MAX };
    let buffer = cx.function.operand(value, 0);
    // Direct3D binds a counter with its buffer.
    if cx.globals.options.is_direct3d {
        descriptor(cx, buffer, Part::Whole);
    }
    let (mut path, writer) = (descriptor(cx, buffer, Part::Counter).1, cx.writer());
    path.chain.push(writer.uint(0));
    let (pointer, data) = (path.scalar_pointer(writer), [writer.uint(step)]);
    let old = atomically(writer, Spv::AtomicIAdd, Kind::Uint, pointer, Scope::Device, &data);
    if step == 1 { old } else { Lanes::single(writer).integer_with(Spv::IAdd, old, step) }
}
