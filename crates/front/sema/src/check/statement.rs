//! Statements.

use std::mem::{replace, take};

use hlslc_base::id::List;
use hlslc_base::source::Location;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::context::{Breakable, Context};
use super::declaration::{self, Position};
use super::flow::Flow;
use super::writes::LoopPart;
use super::{Checked, attribute, conversion, expression};
use crate::tree::{Arm, Block, Case, Exits, ExpressionId, Loop, LoopHint, Statement, StatementKind, SwitchHint};
use crate::types::{Scalar, TypeId};

/// Checks statements in the current scope, as one block.
pub fn block(cx: &mut Context, statements: &[ast::StatementId]) -> Block {
    let start = cx.statements.len();
    statements.iter().for_each(|&statement| check(cx, statement));
    cx.program.statements.add(cx.statements.drain(start..))
}

/// Checks the body of an `if` or a loop.
fn scoped_block(cx: &mut Context, statement: ast::StatementId) -> Block {
    let mark = cx.scopes.open_block();
    let checked = block(cx, &[statement]);
    cx.scopes.close_block(mark);
    checked
}

/// Adds a statement to the open block, unless it has an error.
fn check(cx: &mut Context, id: ast::StatementId) {
    let statement = &cx.ast[id];
    if let Ok(Some(kind)) = translate(cx, statement) {
        cx.statements.push(Statement { kind, location: statement.location });
    }
}

fn translate(cx: &mut Context, statement: &ast::Statement) -> Checked<Option<StatementKind>> {
    use ast::StatementKind as Kind;
    let location = statement.location;
    if !matches!(statement.kind, Kind::For { .. } | Kind::While { .. } | Kind::DoWhile { .. } | Kind::Switch { .. }) {
        attribute::ignore(cx, statement.attributes);
    }
    Ok(Some(match statement.kind {
        Kind::Empty => return Ok(None),
        Kind::Expression(value) => StatementKind::Evaluate(expression::discarded(cx, value)?),
        Kind::Declaration(id) => {
            declaration::check(cx, id, Position::Local);
            return Ok(None);
        }
        Kind::Block(statements) => {
            let mark = cx.scopes.open_block();
            cx.ast[statements].iter().for_each(|&statement| check(cx, statement));
            cx.scopes.close_block(mark);
            return Ok(None);
        }
        Kind::If { arms, otherwise } => if_chain(cx, arms, otherwise)?,
        Kind::For { start, condition, step, body } => {
            match cx.ast[start].kind {
                Kind::Declaration(id) => declaration::check(cx, id, Position::LoopStart),
                _ => check(cx, start),
            }
            loop_statement(cx, statement, condition, step, body)?
        }
        Kind::While { condition, body } | Kind::DoWhile { body, condition } => {
            loop_statement(cx, statement, Some(condition), None, body)?
        }
        Kind::Switch { selector, cases } => {
            let hint = attribute::switch_hint(cx, statement.attributes);
            switch(cx, selector, cases, hint)?
        }
        Kind::Break => break_statement(cx, location)?,
        Kind::Continue => continue_statement(cx, location)?,
        Kind::Discard => StatementKind::Discard,
        Kind::Return(value) => return_statement(cx, value, location)?,
    }))
}

/// A value with one component.
fn scalar(cx: &mut Context, id: ast::ExpressionId, statement: &str) -> Checked<(ExpressionId, Scalar)> {
    let value = expression::check(cx, id)?;
    match cx.ty(value).numeric() {
        Some(numeric) if numeric.shape.components() == 1 => Ok((value, numeric.scalar)),
        _ => cx.fail(message::condition_not_scalar(cx.location(value), statement)),
    }
}

fn condition(cx: &mut Context, id: ast::ExpressionId, statement: &str) -> Checked<ExpressionId> {
    let (value, _) = scalar(cx, id, statement)?;
    Ok(conversion::convert(cx, value, TypeId::BOOL))
}

fn if_chain(cx: &mut Context, arms: List<ast::Arm>, otherwise: Option<ast::StatementId>) -> Checked<StatementKind> {
    let was_dead = cx.body.is_dead;
    let mut checked = SmallVec::<[_; 2]>::new();
    for arm in &cx.ast[arms] {
        let hint = attribute::branch_hint(cx, arm.attributes);
        let condition = condition(cx, arm.condition, "if");
        let known = condition.ok().and_then(|condition| cx.integer_value(condition));
        let is_rest_dead = cx.body.is_dead || known == Some(1);
        cx.body.is_dead |= known == Some(0);
        let body = scoped_block(cx, arm.body);
        cx.body.is_dead = is_rest_dead;
        checked.extend(condition.map(|condition| Arm { condition, body, hint, location: arm.location }));
    }
    let otherwise = otherwise.map_or(Block::EMPTY, |otherwise| scoped_block(cx, otherwise));
    cx.body.is_dead = was_dead;
    Ok(StatementKind::If { arms: cx.program.arms.add(checked), otherwise })
}

fn loop_statement(
    cx: &mut Context,
    statement: &ast::Statement,
    test: Option<ast::ExpressionId>,
    step: Option<ast::ExpressionId>,
    body: ast::StatementId,
) -> Checked<StatementKind> {
    let tests_first = !matches!(statement.kind, ast::StatementKind::DoWhile { .. });
    let id = cx.program.loops.push(Loop {
        condition: None,
        tests_first,
        body: Block::EMPTY,
        step: None,
        hint: LoopHint::None,
        allows_uav_condition: attribute::allows_uav_condition(cx, statement.attributes),
        exits: Exits::empty(),
        body_writes: List::EMPTY,
        step_writes: List::EMPTY,
    });
    let hint = attribute::loop_hint(cx, statement.attributes);

    let mark = cx.writes.mark(&cx.program);
    let step = step.map(|step| expression::discarded(cx, step)).transpose();
    let step_writes = cx.writes.end_loop_part(&mut cx.program, id, LoopPart::Step, mark);

    let mark = cx.writes.mark(&cx.program);
    let test = test.map(|test| condition(cx, test, "loop")).transpose();
    let outer = (cx.body.breakable.replace(Breakable::Loop), replace(&mut cx.body.is_in_loop, true));
    let outer_exits = take(&mut cx.body.exits);
    let body = scoped_block(cx, body);
    let exits = cx.body.exits;
    (cx.body.breakable, cx.body.is_in_loop) = outer;
    cx.body.exits = outer_exits | (exits & Exits::RETURN);
    let body_writes = cx.writes.end_loop_part(&mut cx.program, id, LoopPart::Body, mark);

    let checked = &mut cx.program.loops[id];
    *checked = Loop { condition: test?, body, step: step?, hint, exits, body_writes, step_writes, ..*checked };
    Ok(StatementKind::Loop(id))
}

fn switch(
    cx: &mut Context,
    selector: ast::ExpressionId,
    cases: List<ast::Case>,
    hint: SwitchHint,
) -> Checked<StatementKind> {
    let (selector, scalar) = scalar(cx, selector, "switch")?;
    let is_unsigned = scalar.is_unsigned() || scalar.is_float();
    let selector = conversion::convert(cx, selector, if is_unsigned { TypeId::UINT } else { TypeId::INT });
    let outer = cx.body.breakable.replace(Breakable::Switch);
    let mark = cx.scopes.open_block();
    let (mut checked, mut seen) = (Vec::new(), FxHashSet::default());
    let (mut values, mut is_default) = (Vec::new(), false);
    for (position, case) in cx.ast[cases].iter().enumerate() {
        if let Ok(label) = case_label(cx, case, &mut seen) {
            values.extend(label);
            is_default |= label.is_none();
        }
        let is_last = position + 1 == cases.len();
        let body = block(cx, &cx.ast[case.body]);
        if body.is_empty() && !is_last {
            continue;
        }
        if Flow::of(&cx.program, body).reaches_end {
            cx.error_if_reached(case.location, message::fallthrough);
        }
        let values = cx.program.case_values.add(values.drain(..));
        checked.push(Case { values, is_default: take(&mut is_default), body, location: case.location });
    }
    cx.scopes.close_block(mark);
    cx.body.breakable = outer;
    Ok(StatementKind::Switch { selector, cases: cx.program.cases.add(checked), hint })
}

/// The value of a label, or `None` for `default`.
fn case_label(cx: &mut Context, case: &ast::Case, seen: &mut FxHashSet<Option<u32>>) -> Checked<Option<u32>> {
    let label = match case.value.map(|value| expression::integer(cx, value)).transpose()? {
        Some(None) => return cx.fail(message::case_not_literal(case.location)),
        label => label.flatten().map(|value| value as u32),
    };
    if !seen.insert(label) {
        return cx.fail(match label {
            Some(value) => message::repeated_case(case.location, value as i32),
            None => message::repeated_default(case.location),
        });
    }
    Ok(label)
}

fn break_statement(cx: &mut Context, location: Location) -> Checked<StatementKind> {
    match cx.body.breakable {
        Some(Breakable::Loop) => cx.body.exits |= Exits::BREAK,
        Some(Breakable::Switch) => {}
        None => return cx.fail(message::misplaced_break(location)),
    }
    Ok(StatementKind::Break)
}

fn continue_statement(cx: &mut Context, location: Location) -> Checked<StatementKind> {
    if !cx.body.is_in_loop {
        return cx.fail(message::misplaced_continue(location));
    }
    if cx.body.breakable == Some(Breakable::Switch) && !cx.options.relaxed {
        cx.error_if_reached(location, message::continue_in_switch);
    }
    cx.body.exits |= Exits::CONTINUE;
    Ok(StatementKind::Continue)
}

fn return_statement(cx: &mut Context, value: Option<ast::ExpressionId>, location: Location) -> Checked<StatementKind> {
    cx.body.returns += 1;
    cx.body.exits |= Exits::RETURN;
    let ty = cx.body.function.map_or(TypeId::VOID, |function| cx.program[function].return_type);
    match (value, ty) {
        (None, TypeId::VOID) => Ok(StatementKind::Return(None)),
        (None, _) => cx.fail(message::return_without_value(location)),
        (Some(_), TypeId::VOID) => cx.fail(message::return_from_void(location)),
        (Some(value), _) => {
            let value = expression::check(cx, value)?;
            Ok(StatementKind::Return(Some(conversion::implicit(cx, value, ty)?)))
        }
    }
}
