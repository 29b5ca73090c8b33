//! Walks statements: declarations, branches and jumps.

use hlslc_base::source::Location;
use hlslc_ir::{Branch, Hint, Value};
use hlslc_sema::tree::{
    Arm, Block, BranchHint, ExpressionId, ExpressionKind, Function, Statement, StatementKind, VariableId,
};

use super::body::end_shader;
use super::branch_doubts::{self, Hinted};
use super::expression::{evaluate, scalar};
use super::locate::initial;
use super::walker::{Continue, Return, Walker};
use super::{loops, switch};

use crate::error::{Result, ensure, message};
use crate::lvalue::{Home, Initial, overrun};

/// A longer `else if` chain becomes a row of early exits, so that it does not nest.
pub const MOST_NESTED_ARMS: usize = 12;

pub fn block(cx: &mut Walker<'_>, block: Block) -> Result<()> {
    let mark = cx.mark();
    for each in &cx.program[block] {
        if !cx.code.is_reachable() {
            break;
        }
        cx.nested(|cx| statement(cx, each))?;
        cx.code.check_carries()?;
    }
    cx.release(mark);
    Ok(())
}

pub fn statement(cx: &mut Walker<'_>, statement: &Statement) -> Result<()> {
    cx.code.begin_operation(statement.location);
    match statement.kind {
        StatementKind::Evaluate(expression) => evaluate(cx, expression).map(drop),
        StatementKind::Declare(variable) => declare(cx, variable),
        StatementKind::If { arms, otherwise } => branch(cx, &cx.program[arms], otherwise),
        StatementKind::Loop(id) => loops::run(cx, id, statement.location),
        StatementKind::Switch { selector, cases, hint } => switch::run(cx, selector, &cx.program[cases], hint),
        StatementKind::Break => {
            cx.code.exit(cx.jumps.on_break);
            Ok(())
        }
        StatementKind::Continue => next_trip(cx),
        StatementKind::Return(value) => leave(cx, value, statement.location),
        StatementKind::Discard => {
            let always = cx.code.builder.bool(true);
            cx.code.discard(always);
            Ok(())
        }
    }
}

#[inline(never)]
fn declare(cx: &mut Walker<'_>, id: VariableId) -> Result<()> {
    let Some(initializer) = cx.program[id].initializer else { return cx.bind(id, Initial::Unset) };
    if matches!(cx.program[initializer].kind, ExpressionKind::Constant(_)) && !cx.program[id].is_written {
        cx.store.variables.homes[id] = Home::Elsewhere;
        return Ok(());
    }
    // The initializer may read the variable.
    cx.bind(id, Initial::Unset)?;
    initialise(cx, id, initializer)
}

/// Gives a variable that is in scope its first value.
pub fn initialise(cx: &mut Walker<'_>, id: VariableId, initializer: ExpressionId) -> Result<()> {
    match initial(cx, id, initializer)? {
        Initial::Values(values) => {
            let own = cx.variable(id)?;
            cx.write(&own, &values)
        }
        alias => cx.bind(id, alias),
    }
}

/// Evaluates a condition. Where the walk has diverged it is false.
pub fn condition(cx: &mut Walker<'_>, expression: ExpressionId) -> Result<Value> {
    let value = scalar(cx, expression)?;
    let has_left = overrun::leaves_on(&cx.store.trip, &mut cx.code, value) || !cx.code.is_reachable();
    Ok(if has_left { cx.code.builder.bool(false) } else { value })
}

#[inline(never)]
fn branch(cx: &mut Walker<'_>, arms: &[Arm], otherwise: Block) -> Result<()> {
    let scope = cx.code.scope_if(arms.len() > MOST_NESTED_ARMS)?;
    let mut open: Vec<Branch> = Vec::new();
    let mut rest = otherwise;
    // A hint covers all the later arms too.
    let (mut kept, mut flattened) = (None, None);
    for (position, arm) in arms.iter().enumerate() {
        let condition = condition(cx, arm.condition)?;
        match cx.code.truth(condition) {
            Some(false) => continue,
            Some(true) => {
                rest = arm.body;
                break;
            }
            None => {}
        }
        cx.code.begin_operation(arm.location);
        cx.code.check_depth()?;
        let hint = match arm.hint {
            BranchHint::None => Hint::None,
            BranchHint::Branch => Hint::Keep,
            BranchHint::Flatten => Hint::Flatten,
        };
        let (start, returns) = (cx.code.body().end, cx.returns_met);
        if hint == Hint::Keep {
            branch_doubts::kept_condition(&mut cx.code, condition, arm.location);
            kept.get_or_insert(Hinted { start, location: arm.location });
        } else if hint == Hint::Flatten {
            flattened.get_or_insert(Hinted { start, location: arm.location });
        }
        let mut branch = cx.code.begin_if(condition, hint);
        block(cx, arm.body)?;
        cx.code.begin_operation(arm.location);
        let has_returned = returns == 0 && cx.returns_met == 1 && !cx.code.is_reachable();
        cx.code.exit(scope);
        if scope.is_some() || (position + 1 == arms.len() && otherwise.is_empty()) {
            cx.code.end_if(branch);
            if has_returned
                && arms.len() == 1
                && hint != Hint::Flatten
                && cx.code.target.has_jumps
                && let Some(function) = cx.path.functions().last()
            {
                let name = cx.code.name(cx.program[function].name);
                branch_doubts::early_return(&mut cx.code, start, name);
            }
        } else {
            cx.code.slots.begin_else(&mut cx.code.builder, &mut branch);
            open.push(branch);
        }
    }
    block(cx, rest)?;
    kept.into_iter().for_each(|branch| branch_doubts::kept_arms(&mut cx.code, branch));
    flattened.into_iter().for_each(|branch| branch_doubts::flattened_arms(&mut cx.code, branch));
    cx.code.begin_operation(arms[0].location);
    open.into_iter().rev().for_each(|branch| cx.code.end_if(branch));
    cx.code.end_scope(scope);
    Ok(())
}

#[inline(never)]
fn next_trip(cx: &mut Walker<'_>) -> Result<()> {
    match cx.jumps.on_continue {
        Some(Continue::Repeat(label, id)) => loops::end_trip(cx, label, id)?,
        Some(Continue::Exit(label)) => cx.code.exit(label),
        None => {}
    }
    Ok(())
}

#[inline(never)]
fn leave(cx: &mut Walker<'_>, value: Option<ExpressionId>, location: Location) -> Result<()> {
    let values = value.map(|value| evaluate(cx, value)).transpose()?.unwrap_or_default();
    cx.code.begin_operation(location);
    match cx.jumps.on_return {
        Return::Entry => end_shader(cx, values)?,
        Return::Call { scope, result, .. } => {
            cx.returns_met += u32::from(!values.is_empty());
            cx.code.slots.set_all(result, &values);
            cx.code.exit(scope);
        }
    }
    Ok(())
}

/// Walks a function's body, which must not reach its end if it has a result.
#[inline]
pub fn function_body(cx: &mut Walker<'_>, function: &Function) -> Result<()> {
    let body = function.body.unwrap_or_default();
    block(cx, body)?;
    let ends_in_return = cx.program[body].last().is_some_and(|last| matches!(last.kind, StatementKind::Return(_)));
    let lacks_result = !ends_in_return && cx.code.is_reachable() && cx.types.components(function.return_type) > 0;
    ensure!(!lacks_result, message::missing_return(function.location, cx.code.name(function.name)));
    Ok(())
}
