//! `&&`, `||` and `?:` that evaluate only the operands which they need. Each is a branch around a temporary.

use hlslc_ir::{Hint, Op, Slot, Value};
use hlslc_sema::tree::{BinaryOperator, ExpressionId, ExpressionKind, Step};

use super::expression::{evaluate, scalar};
use super::statement::MOST_NESTED_ARMS;
use super::walker::Walker;
use crate::emit::Values;
use crate::error::Result;
use crate::lvalue::allocate_unset;

/// Applies `&&` or `||` to the value so far.
#[inline(never)]
pub fn step(cx: &mut Walker<'_>, step: &Step, left: Value) -> Result<Values> {
    let is_and = step.operator == BinaryOperator::And;
    match cx.code.truth(left) {
        Some(truth) if truth == is_and => return evaluate(cx, step.operand),
        Some(_) => return Ok(Values::from_slice(&[left])),
        None => cx.code.check_depth()?,
    }
    let (mark, result) = (cx.mark(), allocate_unset(&mut cx.code, step.ty)?);
    let decided = cx.code.builder.bool(!is_and);
    cx.code.slots.set_all(result, &[decided]);
    let is_needed = if is_and { left } else { cx.code.builder.unary(Op::Not, left) };
    let branch = cx.code.begin_if(is_needed, Hint::None);
    evaluate_into(cx, step.operand, result)?;
    cx.code.end_if(branch);
    let values = cx.code.slots.get_all(result, 1).collect();
    cx.release(mark);
    Ok(values)
}

/// Follows a chain of lazy `?:`, as that of `else if` is followed.
#[inline(never)]
pub fn select(cx: &mut Walker<'_>, id: ExpressionId) -> Result<Values> {
    let program = cx.program;
    let link = |id: ExpressionId| match program[id].kind {
        ExpressionKind::Select { condition, then, otherwise, is_lazy: true } => Some((condition, then, otherwise)),
        _ => None,
    };
    let links = || std::iter::successors(link(id), |&(.., otherwise)| link(otherwise));
    let (mark, result) = (cx.mark(), allocate_unset(&mut cx.code, program[id].ty)?);
    let scope = cx.code.scope_if(links().nth(MOST_NESTED_ARMS).is_some())?;
    let (mut open, mut rest) = (Vec::new(), id);
    for (condition, then, otherwise) in links() {
        let condition = scalar(cx, condition)?;
        match cx.code.truth(condition) {
            Some(true) => {
                rest = then;
                break;
            }
            Some(false) => {}
            None => {
                cx.code.check_depth()?;
                let mut branch = cx.code.begin_if(condition, Hint::None);
                evaluate_into(cx, then, result)?;
                cx.code.exit(scope);
                if scope.is_some() {
                    cx.code.end_if(branch);
                } else {
                    cx.code.slots.begin_else(&mut cx.code.builder, &mut branch);
                    open.push(branch);
                }
            }
        }
        rest = otherwise;
    }
    evaluate_into(cx, rest, result)?;
    cx.code.begin_operation(program[id].location);
    open.into_iter().rev().for_each(|branch| cx.code.end_if(branch));
    cx.code.end_scope(scope);
    let values = cx.code.slots.get_all(result, cx.types.components(program[id].ty)).collect();
    cx.release(mark);
    Ok(values)
}

fn evaluate_into(cx: &mut Walker<'_>, id: ExpressionId, result: Slot) -> Result<()> {
    let mark = cx.mark();
    let values = evaluate(cx, id)?;
    cx.code.slots.set_all(result, &values);
    cx.release(mark);
    Ok(())
}
