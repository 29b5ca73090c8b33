//! Runs the instructions that pass values between functions. The environment stands for all the others.

use super::arithmetic::mask;
use super::environment::{Callout, Environment, Event};
use super::state::Values;
use crate::function::{Function, Value};
use crate::op::LinkOp;
use crate::types::Type;

pub(super) fn execute(
    (op, value): (LinkOp, Value),
    invocation: usize,
    function: &Function,
    values: &Values,
    environment: &mut (impl Environment + ?Sized),
) -> u64 {
    let (instruction, operands) = (function[value], function.operands(value));
    let bits = match op {
        LinkOp::Argument => environment.argument(invocation, instruction.place(), instruction.ty),
        LinkOp::Returned => {
            environment.returned(values.get(operands[0], invocation), instruction.place(), instruction.ty)
        }
        LinkOp::RayValue => environment.ray_value(invocation, instruction.ray_value(), instruction.place()).into(),
        LinkOp::Call | LinkOp::TraceRay | LinkOp::CallShader | LinkOp::ReportHit => {
            let import = if op == LinkOp::Call { Some(instruction.import()) } else { None };
            environment.call(invocation, &Callout { import, ..values.callout(function, value, invocation) })
        }
        LinkOp::Answer | LinkOp::IgnoreHit | LinkOp::AcceptHit => {
            let event = match *operands {
                [given] => Event::Answer(instruction.place(), function[given].ty, values.get(given, invocation)),
                _ if op == LinkOp::IgnoreHit => Event::IgnoreHit,
                _ => Event::AcceptHit,
            };
            environment.event(invocation, event);
            0
        }
    };
    match instruction.ty {
        Type::Bool => mask(bits & 1 != 0).into(),
        Type::Tuple => bits,
        ty => bits & ty.ones(),
    }
}
