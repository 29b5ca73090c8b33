//! Instruction selection: IR to scalar machine instructions.

mod arithmetic;
mod context;
mod flow;
mod memory;
mod texture;

use hlslc_interface::Placement;
use hlslc_ir::{Body, Family, Liveness, Rules, Value};
use hlslc_machine::Selection;

use self::context::Context;
pub use self::context::{Arrays, input_kind};
use crate::machine::Code;

pub fn select(placement: &Placement<'_>, body: &Body, liveness: &Liveness, rules: Rules, arrays: &Arrays) -> Code {
    let (function, phase) = (&body.function, body.phase);
    let (out, stored) = (Selection::new(function, liveness), Value::new(function.size()));
    let mut cx = Context { placement, function, phase, liveness, rules, arrays, out, stored };
    while let Some(value) = cx.out.previous() {
        if function[value].is_free() {
            continue;
        }
        match function[value].op.family() {
            Family::Control(op) => flow::select(&mut cx, op, value),
            Family::Write(op) if liveness.is_live(value) => memory::select_write(&mut cx, op, value),
            Family::Write(_) => {}
            Family::Wave(_) | Family::Link(_) | Family::Mesh(_) | Family::Search(_) => {
                unreachable!("only Shader Model 6 has it")
            }
            _ if cx.out.demanded(value).is_none() => {}
            Family::Fetch(op) => texture::fetch(&mut cx, op, value),
            Family::Query(op) => texture::query(&mut cx, op, value),
            Family::Load(op) => memory::select_load(&mut cx, op, value),
            Family::Name(_) | Family::Move(_) | Family::Device(_) => arithmetic::select(&mut cx, value),
            Family::Integer(_) | Family::Float(_) | Family::Convert(_) => arithmetic::select(&mut cx, value),
        }
    }
    while let Some(value) = cx.out.preloaded.pop() {
        cx.move_to_temporary(value);
    }
    cx.out.finish()
}
