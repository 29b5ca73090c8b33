//! Gives the LLVM value of an operand, and writes it first if it is free.

use hlslc_bitcode::{CastOp, TypeId, ValueId};
use hlslc_ir::{Op, Value};

use super::code::llvm_type;
use super::context::Context;
use super::free;
use super::held::{Held, Step};

#[inline]
pub fn held(cx: &mut Context<'_>, value: Value) -> Held {
    cx.find(value).unwrap_or_else(|| read_in_place(cx, value))
}

/// Writes a constant, an input, a uniform or an object. What is undefined is 0, as the validator lets few read it.
pub fn read_in_place(cx: &mut Context<'_>, value: Value) -> Held {
    let (operands, ty) = (cx.function.operands(value), llvm_type(cx.function[value].ty));
    let was_exact = std::mem::take(&mut cx.code.is_exact);
    let read = match cx.function[value].op {
        Op::Constant | Op::Join => free::constant(cx, value, ty).expect("it is a constant").into(),
        Op::Undefined => cx.code.module.zero(ty).into(),
        Op::Input => {
            let (vertex, rows) = (get(cx, operands[0]), held(cx, operands[1]));
            free::input(cx, value, vertex, rows)
        }
        Op::Uniform => {
            let (buffer, rows) = (handle(cx, operands[0]), held(cx, operands[1]));
            free::uniform(cx, value, buffer, rows)
        }
        Op::Object => {
            let element = held(cx, operands[0]);
            free::handle(cx, value, element).into()
        }
        op => unreachable!("{op:?} is read where it is not visible"),
    };
    cx.code.is_exact = was_exact;
    cx.hold(value, read);
    read
}

pub fn handle(cx: &mut Context<'_>, object: Value) -> ValueId {
    held(cx, object).id
}

#[inline]
pub fn get(cx: &mut Context<'_>, value: Value) -> ValueId {
    let ty = llvm_type(cx.function[value].ty);
    held(cx, value).finish(cx.code, ty, ty)
}

/// The same number in another width.
pub fn get_as(cx: &mut Context<'_>, value: Value, to: TypeId) -> ValueId {
    let ty = llvm_type(cx.function[value].ty);
    if ty != to
        && let Some(constant) = free::constant(cx, value, to)
    {
        return constant;
    }
    held(cx, value).finish(cx.code, ty, to)
}

/// The same bits as another kind of number, or a bool as all ones.
pub fn get_bits(cx: &mut Context<'_>, value: Value, to: TypeId) -> ValueId {
    if let Some(bits) = cx.function.wide_constant(value) {
        return cx.code.module.scalar(to, bits);
    }
    match held(cx, value) {
        Held { id, step: Step::Convert { .. } } if cx.code.type_of(id) == to => id,
        _ => {
            let id = get(cx, value);
            let id = if cx.code.type_of(id) == TypeId::I1 { cx.code.resize(id, TypeId::I32, true) } else { id };
            cx.code.cast(CastOp::Bitcast, id, to)
        }
    }
}

/// For a place of type `to`, which may be narrower than the value and of another kind.
pub fn get_stored(cx: &mut Context<'_>, value: Value, to: TypeId) -> ValueId {
    let ty = cx.function[value].ty;
    if ty.is_float() == to.is_float() {
        return get_as(cx, value, to);
    }
    if ty.bits() == cx.code.bits(to) {
        return get_bits(cx, value, to);
    }
    let word = get_bits(cx, value, if to.is_float() { TypeId::FLOAT } else { TypeId::I32 });
    cx.code.resize(word, to, false)
}

/// A bool, or its opposite if that is at hand, and whether it is the opposite.
pub fn condition(cx: &mut Context<'_>, value: Value) -> (ValueId, bool) {
    match held(cx, value).negated() {
        Some(opposite) => (opposite, true),
        None => (get(cx, value), false),
    }
}
