//! Reads and writes raw and structured buffers, up to four neighbouring scalars at once, and views atomically.

use arrayvec::ArrayVec;
use hlslc_bitcode::{TypeId, ValueId};
use hlslc_interface::WORD_BYTES;
use hlslc_ir::{AtomicOp, Op, Value};

use super::code::{Argument, Arguments, arguments, llvm_type};
use super::context::Context;
use super::textures::{is_mapped, push_padded};
use super::values::{get, get_bits, handle, held};
use crate::immediate::ATOMICS;
use crate::operation::Operation;

const LANES: u32 = 4;

/// The handle and the two coordinates of what lies so many `bytes` on from an instruction's operands.
fn address(cx: &mut Context<'_>, value: Value, bytes: u32) -> [Argument; 3] {
    let [object, element, offset] = [0, 1, 2].map(|position| cx.function.operand(value, position));
    let (buffer, offset) = (handle(cx, object), held(cx, offset).scaled(cx.code, 1, bytes).word(cx.code));
    match cx.resource(object).kind.is_raw() {
        true => arguments![buffer, offset, None],
        false => arguments![buffer, get(cx, element), offset],
    }
}

fn has_raw_operations(cx: &Context<'_>) -> bool {
    cx.code.model >= Operation::RawBufferLoad.since()
}

fn load_lanes(cx: &mut Context<'_>, value: Value, bytes: u32, count: u32) -> ValueId {
    let (ty, [buffer, first, second]) = (cx.function[value].ty, address(cx, value, bytes));
    let arguments = arguments![buffer, first, second, (1 << count) - 1, ty.size()];
    match has_raw_operations(cx) {
        true => cx.code.call(Operation::RawBufferLoad, llvm_type(ty), &arguments),
        false => cx.code.call(Operation::BufferLoad, llvm_type(ty), &arguments[..3]),
    }
}

/// Also writes the loads that follow and read its neighbours.
pub fn load(cx: &mut Context<'_>, value: Value) {
    let (function, instruction) = (cx.function, cx.function[value]);
    let (size, mut group) = (instruction.ty.size(), ArrayVec::<Value, 4>::from_iter([value]));
    let (mut least, mut most) = (instruction.offset(), instruction.offset());
    for later in cx.following(value).take_while(|&it| !function[it].op.clobbers()) {
        let is_alike = (function[later].op, function[later].ty) == (instruction.op, instruction.ty);
        if is_alike && function.operands(later) == function.operands(value) && cx.find(later).is_none() {
            let offset = function[later].offset();
            let (low, high) = (least.min(offset), most.max(offset));
            if offset.abs_diff(least) % size == 0 && high - low < LANES * size && group.try_push(later).is_ok() {
                (least, most) = (low, high);
            }
        }
    }
    let result = load_lanes(cx, value, least, (most - least) / size + 1);
    for member in group {
        let lane = cx.code.extract(result, (function[member].offset() - least) / size);
        cx.hold(member, lane);
    }
}

pub fn status(cx: &mut Context<'_>, value: Value) -> ValueId {
    let result = load_lanes(cx, value, cx.function[value].offset(), 1);
    is_mapped(cx, result)
}

/// The stores that wait for their neighbours.
#[derive(Default)]
pub struct Run {
    stores: ArrayVec<Value, 4>,
}

impl Run {
    pub fn push(&mut self, cx: &mut Context<'_>, store: Value) {
        let function = cx.function;
        let ty = |store| function[function.operand(store, 3)].ty;
        // Words of both kinds share a store.
        let continues = |&last: &Value| {
            function.operands(last)[..3] == function.operands(store)[..3]
                && (ty(last) == ty(store) || [ty(last).size(), ty(store).size()] == [WORD_BYTES; 2])
                && function[last].offset().checked_add(ty(last).size()) == Some(function[store].offset())
        };
        if self.stores.is_full() || !self.stores.last().is_some_and(continues) {
            self.flush(cx);
        }
        self.stores.push(store);
    }

    pub fn flush(&mut self, cx: &mut Context<'_>) {
        let Some(&first) = self.stores.first() else { return };
        let function = cx.function;
        let ty = function[function.operand(first, 3)].ty;
        let mut arguments = Arguments::from_iter(address(cx, first, function[first].offset()));
        let mut lane =
            |position: usize| Some(get_bits(cx, function.operand(*self.stores.get(position)?, 3), llvm_type(ty)));
        arguments.extend(arguments![lane(0), lane(1), lane(2), lane(3), (1 << self.stores.len()) - 1]);
        if has_raw_operations(cx) {
            arguments.push(ty.size().into());
            cx.code.call(Operation::RawBufferStore, llvm_type(ty), &arguments);
        } else {
            cx.code.call(Operation::BufferStore, llvm_type(ty), &arguments);
        }
        self.stores.clear();
    }
}

/// On a view of any kind. Floats are compared by their bits.
pub fn atomic(cx: &mut Context<'_>, value: Value) -> ValueId {
    let (instruction, access) = (cx.function[value], cx.function.access(value));
    let (ty, op) = (llvm_type(instruction.ty.as_integer()), instruction.atomic_op());
    let mut arguments = Arguments::from_iter(arguments![handle(cx, cx.function.operand(value, 0))]);
    arguments.extend(ATOMICS.iter().position(|&it| it == op).map(|number| Argument::Number(number as u32)));
    push_padded(cx, &mut arguments, access.coordinates, 3);
    arguments.extend(access.data.iter().map(|&operand| Argument::from(get_bits(cx, operand, ty))));
    let is_conditional = op == AtomicOp::CompareExchange;
    cx.code.call(if is_conditional { Operation::AtomicCompareExchange } else { Operation::AtomicBinOp }, ty, &arguments)
}

pub fn count(cx: &mut Context<'_>, value: Value) -> ValueId {
    let step = if cx.function[value].op == Op::IncrementCounter { 1 } else { u32::MAX };
    let buffer = handle(cx, cx.function.operand(value, 0));
    cx.code.call(Operation::BufferUpdateCounter, TypeId::VOID, &arguments![buffer, step])
}
