//! Decides whether to unroll a loop that asks for nothing, before any of its body is emitted.

use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_sema::tree::{ExpressionId, ExpressionKind, Loop, Program, VariableId};

use super::expression::{evaluate, scalar};
use super::walker::Walker;
use crate::emit::{Emitter, Values};
use crate::error::Result;
use crate::plan::{DECIDED_DEPTH, LOOP_WEIGHT, Lookahead, MOST_DEPTH, Weigher, decided_branches};

/// A short loop with this many branches on its counters runs different code on each trip, so unrolling repeats little.
const DECIDED_BRANCHES: u32 = 2;
const DECIDED_TRIPS: u32 = 8;
/// The most trips that are counted.
const MOST_COUNTED: u32 = 64;

/// The condition of a loop that only its step moves on.
fn counted_condition(code: &Emitter<'_>, node: &Loop) -> Option<ExpressionId> {
    let written = &code.program[node.body_writes];
    let lookahead = Lookahead { program: code.program, references: &code.needs.references, written, may_assign: true };
    let is_simple = |expression| lookahead.is_simple(expression, MOST_DEPTH);
    node.condition.filter(|&condition| is_simple(condition) && node.step.is_none_or(is_simple))
}

/// Whether the first test of a loop is known to fail, and changes nothing.
pub fn is_never_entered(cx: &mut Walker<'_>, node: &Loop) -> Result<bool> {
    let lookahead =
        Lookahead { program: cx.program, references: &cx.code.needs.references, written: &[], may_assign: false };
    match node.condition.filter(|&condition| node.tests_first && lookahead.is_simple(condition, MOST_DEPTH)) {
        Some(condition) => scalar(cx, condition).map(|goes_on| cx.code.constant(goes_on) == Some(0)),
        None => Ok(false),
    }
}

/// Whether a loop is known to end within `most` trips.
pub fn is_counted(cx: &mut Walker<'_>, node: &Loop, most: u32) -> Result<bool> {
    counted_condition(&cx.code, node).map_or(Ok(false), |condition| ends_within(cx, node, condition, most))
}

pub fn is_worthwhile(cx: &mut Walker<'_>, node: &Loop) -> Result<bool> {
    let Some(condition) = counted_condition(&cx.code, node) else { return Ok(false) };
    let counters = &cx.program[node.step_writes];
    let mut weigher = Weigher::new(cx.program, counters);
    weigher.block(node.body, MOST_DEPTH);
    let most = match weigher {
        Weigher { indexes_objects: true, .. } if !cx.code.target.indexes_resources => MOST_COUNTED,
        _ if cx.code.options.avoid_loops && cx.code.has_ample_fuel() => MOST_COUNTED,
        _ if !cx.code.options.optimise => return Ok(false),
        _ if decided_branches(cx.program, counters, node.body, DECIDED_DEPTH) >= DECIDED_BRANCHES => DECIDED_TRIPS,
        Weigher { weight, saved, .. } => 1 + (LOOP_WEIGHT + saved) / weight.max(1),
    };
    ends_within(cx, node, condition, most.min(MOST_COUNTED))
}

/// Runs the condition and the step alone, then puts the counters back.
fn ends_within(cx: &mut Walker<'_>, node: &Loop, condition: ExpressionId, most: u32) -> Result<bool> {
    let counters = cx.store.variables.slots(&cx.code, &cx.program[node.step_writes]);
    let saved: Values = counters.iter().map(|&slot| cx.code.slots.get(slot)).collect();
    let mut ends = false;
    for _ in u32::from(!node.tests_first)..=most {
        let goes_on = scalar(cx, condition).map(|it| cx.code.constant(it))?;
        ends = goes_on == Some(0);
        let (Some(step), Some(1..)) = (node.step, goes_on) else { break };
        evaluate(cx, step)?;
    }
    counters.into_iter().zip(saved).for_each(|(slot, value)| cx.code.slots.set(slot, value));
    Ok(ends)
}

/// Gives the notice that fxc gives as it is forced to unroll a loop, if that is being unrolled unasked here, and an
/// expression that must be a constant follows its counter.
pub fn note_needed_constant(cx: &mut Walker<'_>, expression: ExpressionId, notice: fn(Location) -> Diagnostic) {
    if let Some((id, location)) = cx.unasked_loop
        && mentions(cx.program, expression, &cx.program[cx.program[id].step_writes], MOST_DEPTH)
        && cx.code.needs.notices.last().is_none_or(|last| last.location != location)
    {
        cx.code.needs.notices.push(notice(location));
    }
}

fn mentions(program: &Program, expression: ExpressionId, variables: &[VariableId], depth: u32) -> bool {
    let inner = |operand| depth > 0 && mentions(program, operand, variables, depth - 1);
    match program[expression].kind {
        ExpressionKind::Variable(id) => variables.contains(&id),
        ExpressionKind::Convert(operand) | ExpressionKind::Unary { operand, .. } => inner(operand),
        ExpressionKind::Construct(operands) => program[operands].iter().any(|&operand| inner(operand)),
        ExpressionKind::Binary { first, steps } => {
            inner(first) || program[steps].iter().any(|step| inner(step.operand))
        }
        _ => false,
    }
}
