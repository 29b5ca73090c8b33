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

use hlslc_interface::Interface;
use hlslc_ir::{Body, Effect, Liveness, Op, Rules};
use hlslc_machine::Code;

use self::context::Context;
use self::flow::Flow;
pub use self::registers::{Arrays, input_kind};

pub fn select(interface: &Interface, body: &Body, liveness: &Liveness, rules: Rules, arrays: &Arrays) -> Code {
    let function = &body.function;
    let mut context = Context::new(interface, body, liveness, rules, arrays);
    let mut flow = Flow::default();
    let mut next = function.size();
    while let Some(index) = next.checked_sub(1) {
        let value = hlslc_ir::Value::new(index);
        let instruction = &function[value];
        next = index;
        if instruction.op == Op::End && !liveness.is_live(function.operand(value, 0)) {
            next = function.operand(value, 0).index();
            continue;
        }
        context.location = function.location(value);
        match instruction.op.effect() {
            Effect::Control => flow.select(&mut context, value),
            Effect::Write if context.is_pending(value) => memory::select_write(&mut context, value),
            Effect::Write => {}
            _ if instruction.is_free() || !context.is_demanded(value) => {}
            _ if instruction.op.is_access() => texture::select(&mut context, value),
            _ if memory::is_load(instruction.op) => memory::select_load(&mut context, value),
            _ => arithmetic::select(&mut context, value),
        }
    }
    context.finish()
}
