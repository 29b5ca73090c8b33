//! The methods of ray queries, and those of the maps of sampler feedback.

use hlslc_ir::{Builder, Instruction, Op, Type};
use hlslc_sema::intrinsic::SearchCall;
use hlslc_sema::method::Method;
use hlslc_sema::tree::{Argument, Expression};

use super::expression::evaluate;
use super::link::ask;
use super::walker::Walker;
use crate::emit::{Values, ir_type, is_unset, shape_of};
use crate::error::{Result, ensure, message};

#[cold]
#[inline(never)]
pub fn method(cx: &mut Walker<'_>, node: &Expression, call: SearchCall, arguments: &[Argument]) -> Result<Values> {
    let mut operands = Values::new();
    for argument in arguments {
        operands.extend(cx.nested(|cx| evaluate(cx, argument.value))?);
    }
    cx.code.begin_operation(node.location);
    let lacks_object = operands.iter().any(|&it| cx.code[it].ty == Type::Object && is_unset(&cx.code, it));
    ensure!(!lacks_object || !cx.code.is_reachable(), message::object_uninitialized(node.location));
    let instruction = match call {
        SearchCall::New => return cx.code.filled(node.ty, Builder::undefined),
        SearchCall::Value { which, is_committed } => {
            let asked = Instruction::new(Op::QueryValue, ir_type(node.ty)).with_query_value(which);
            operands.push(cx.code.builder.int(is_committed.into()));
            return Ok(ask(&mut cx.code.builder, asked, &operands, shape_of(node.ty)));
        }
        SearchCall::Start => Instruction::of(Op::StartSearch),
        SearchCall::Proceed => Instruction::of(Op::Proceed),
        SearchCall::End => Instruction::of(Op::EndSearch),
        SearchCall::Commit => Instruction::of(Op::Commit),
        SearchCall::CommitAt => Instruction::of(Op::CommitAt),
        SearchCall::Feedback(sample) => Instruction::of(Op::Feedback).with_sampling(match sample {
            Method::SampleBias => Op::SampleBias,
            Method::SampleLevel => Op::SampleLevel,
            Method::SampleGrad => Op::SampleGradient,
            _ => Op::Sample,
        }),
    };
    let result = cx.code.builder.emit(instruction, &operands);
    Ok(if call == SearchCall::Proceed { Values::from_slice(&[result]) } else { Values::new() })
}
