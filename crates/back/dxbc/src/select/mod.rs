//! Instruction selection: IR to scalar machine instructions.
//!
//! The walk goes backwards. Reading a value *demands* it, and only demanded values get an instruction, so a product
//! that every user has fused into a `mad` costs nothing.

mod arithmetic;
mod context;
mod flow;
mod memory;
mod registers;
mod texture;

use hlslc_interface::Placement;
use hlslc_ir::{Body, Family, Liveness, Op, Rules};

use self::context::Context;
use self::flow::Constructs;
pub use self::registers::{Arrays, input_kind};
use crate::machine::Code;

pub fn select(placement: &Placement<'_>, body: &Body, liveness: &Liveness, rules: Rules, arrays: &Arrays) -> Code {
    let function = &body.function;
    let mut context = Context::new(placement, body, liveness, rules, arrays);
    let mut flow = Constructs::default();
    let mut next = function.size();
    while let Some(index) = next.checked_sub(1) {
        let value = hlslc_ir::Value::new(index);
        let instruction = &function[value];
        next = index;
        if instruction.op == Op::End && !liveness.is_live(function.operand(value, 0)) {
            next = function.operand(value, 0).index();
            continue;
        }
        context.group = function.group(value);
        match instruction.op.family() {
            Family::Control(op) => flow.select(&mut context, op, value),
            Family::Write(op) if context.is_pending(value) => memory::select_write(&mut context, op, value),
            Family::Write(_) => {}
            _ if instruction.is_free() || !context.is_demanded(value) => {}
            Family::Fetch(op) => {
                texture::select(&mut context, value, |context, access| texture::fetch(context, op, value, access))
            }
            Family::Query(op) => {
                texture::select(&mut context, value, |context, access| texture::query(context, op, value, access))
            }
            Family::Load(op) => memory::select_load(&mut context, op, value),
            Family::Name(_)
            | Family::Move(_)
            | Family::Integer(_)
            | Family::Float(_)
            | Family::Convert(_)
            | Family::Device(_) => arithmetic::select(&mut context, value),
        }
    }
    context.finish()
}
