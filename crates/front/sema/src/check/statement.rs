//! Statements.

use hlslc_base::{List, Location};
use hlslc_syntax::ast;

use smallvec::SmallVec;

use super::declaration::variable;
use super::{Checker, attribute, declaration, expression, specifier, switch};
use crate::build::{Builder, LoopPart, conversion};
use crate::builtins::attribute::BRANCH_HINTS;
use crate::builtins::modifier::Position;
use crate::report::{Checked, message};
use crate::tree::{Arm, Block, BranchHint, Exits, ExpressionId, Loop, StatementKind};
use crate::types::{ScalarType, TypeId};

/// Checks statements in the current scope, as one block.
pub fn block(cx: &mut Checker, statements: &[ast::StatementId]) -> Block {
    let start = cx.build.body.start_block();
    statements.iter().for_each(|&statement| check(cx, statement));
    cx.build.body.end_block(&mut cx.build.program, start)
}

/// Checks the body of an `if` or a loop.
fn scoped_block(cx: &mut Checker, statement: ast::StatementId) -> Block {
    let mark = cx.scopes.open_block();
    let checked = block(cx, &[statement]);
    cx.close_block(mark, statement);
    checked
}

/// Adds a statement to the open block. One with an error evaluates an error node.
fn check(cx: &mut Checker, id: ast::StatementId) {
    let location = cx.ast[id].location;
    let translated = if cx.language().has_cxx_grammar && has_own_scope(cx, cx.ast[id].kind) {
        let mark = cx.scopes.open_block();
        let translated = translate(cx, id);
        cx.close_block(mark, id);
        translated
    } else {
        translate(cx, id)
    };
    let kind = match translated {
        Ok(Some(kind)) => kind,
        Ok(None) => return,
        Err(reported) => StatementKind::Evaluate(cx.build.or_error(Err(reported), location)),
    };
    cx.build.body.push(kind, location);
}

/// Whether what the head of a statement declares ends with it.
fn has_own_scope(cx: &Checker, kind: ast::StatementKind) -> bool {
    use ast::StatementKind::{For, If, Switch, While};
    matches!(kind, If { .. } | While { .. } | Switch { .. })
        || matches!(kind, For { .. }) && cx.language().scopes_loop_variables
}

fn translate(cx: &mut Checker, id: ast::StatementId) -> Checked<Option<StatementKind>> {
    use ast::StatementKind as Kind;
    let statement @ &ast::Statement { location, .. } = &cx.ast[id];
    if !matches!(statement.kind, Kind::For { .. } | Kind::While { .. } | Kind::DoWhile { .. } | Kind::Switch { .. }) {
        attribute::hint::<()>(cx, statement.attributes, &[]);
    }
    Ok(Some(match statement.kind {
        Kind::Empty => return Ok(None),
        Kind::Error(reported) => return Err(reported),
        Kind::Expression(value) => StatementKind::Evaluate(expression::discarded(cx, value)?),
        Kind::Declaration(id) => {
            declaration::check(cx, id, Position::Local);
            return Ok(None);
        }
        Kind::Block(statements) => {
            let mark = cx.scopes.open_block();
            cx.ast[statements].iter().for_each(|&statement| check(cx, statement));
            cx.close_block(mark, id);
            return Ok(None);
        }
        Kind::If { arms, otherwise } => if_chain(cx, arms, otherwise),
        Kind::For { start, condition, step, body } => {
            match cx.ast[start].kind {
                Kind::Declaration(id) => declaration::check(cx, id, Position::LoopStart),
                _ => check(cx, start),
            }
            loop_statement(cx, statement, (condition, step, body))
        }
        Kind::While { condition, body } | Kind::DoWhile { body, condition } => {
            loop_statement(cx, statement, (Some(condition), None, body))
        }
        Kind::Switch { selector, cases } => switch::check(cx, id, selector, cases)?,
        Kind::Break if cx.build.body.jump(Exits::BREAK) => StatementKind::Break,
        Kind::Break => return cx.fail(message::misplaced_break(location)),
        Kind::Continue => continue_statement(&mut cx.build, location)?,
        Kind::Discard => StatementKind::Discard,
        Kind::Return(value) => return_statement(cx, value, location)?,
    }))
}

/// A value with one component.
pub fn scalar(cx: &mut Checker, id: ast::ExpressionId, statement: &str) -> Checked<(ExpressionId, ScalarType)> {
    let value = expression::check(cx, id)?;
    match cx.build.ty(value).numeric() {
        Some(numeric) if numeric.shape.components() == 1 => Ok((value, numeric.scalar)),
        _ => cx.fail(message::condition_not_scalar(cx.build.location(value), statement)),
    }
}

fn condition(cx: &mut Checker, id: ast::ExpressionId, statement: &str) -> ExpressionId {
    let checked = scalar(cx, id, statement).and_then(|(value, _)| match cx.build.ty(value) {
        ty if ty.is_scoped_enum() => {
            cx.fail(message::condition_not_numeric(cx.build.location(value), cx.build.spell(ty)))
        }
        _ => Ok(value),
    });
    let value = cx.build.or_error(checked, cx.ast[id].location);
    conversion::convert(&mut cx.build, value, TypeId::BOOL)
}

/// Declares the variable of a condition such as `int a = b` before its statement. The condition then stores to it.
#[inline]
pub fn declare_in_condition(cx: &mut Checker, condition: Option<ast::ExpressionId>) {
    if let Some(ast::ExpressionKind::Declared(id)) = condition.map(|it| cx.ast[it].kind)
        && let ast::Declaration::Variables { attributes, specifier, variables } = cx.ast[id]
    {
        let declared = ast::Variable { initializer: None, ..cx.ast[variables][0] };
        // An `else if` may declare the name again.
        let declared = specifier::resolve(cx, specifier).and_then(|mut specified| {
            specified.modifiers.remove(ast::Modifiers::CONST);
            variable::declare(cx, Position::LoopStart, attributes, specified, &declared)
        });
        declared.ok();
    }
}

fn if_chain(cx: &mut Checker, arms: List<ast::Arm>, otherwise: Option<ast::StatementId>) -> StatementKind {
    let was_dead = cx.build.body.frame.is_dead;
    let mut checked = SmallVec::<[_; 2]>::new();
    for (position, arm) in cx.ast[arms].iter().enumerate() {
        let hint = attribute::hint(cx, arm.attributes, BRANCH_HINTS).unwrap_or(BranchHint::None);
        declare_in_condition(cx, Some(arm.condition));
        let condition = condition(cx, arm.condition, "if");
        let known = cx.build.integer_value(condition);
        if let Some(known) = known
            && hint != BranchHint::None
        {
            // fxc hands the attribute on to the statement that is left, which can use it only if it is an `if`.
            let left = if known != 0 {
                Some(arm.body)
            } else if position + 1 == arms.len() {
                otherwise
            } else {
                None
            };
            let is_lost = left.is_some_and(|it| loses_hint(cx.ast, it));
            cx.build.object_at(is_lost, cx.ast[arm.attributes][0].name, message::hint_on_constant);
        }
        let is_rest_dead = cx.build.body.frame.is_dead || known == Some(1);
        cx.build.body.frame.is_dead |= known == Some(0);
        let body = scoped_block(cx, arm.body);
        cx.build.body.frame.is_dead = is_rest_dead;
        checked.push(Arm { condition, body, hint, location: arm.location });
    }
    let otherwise = otherwise.map_or(Block::EMPTY, |otherwise| scoped_block(cx, otherwise));
    cx.build.body.frame.is_dead = was_dead;
    StatementKind::If { arms: cx.build.program.arms.add(checked), otherwise }
}

fn loses_hint(ast: &ast::Ast, statement: ast::StatementId) -> bool {
    match ast[statement].kind {
        ast::StatementKind::If { .. } | ast::StatementKind::Empty => false,
        ast::StatementKind::Block(inner) => ast[inner].first().is_some_and(|&first| loses_hint(ast, first)),
        _ => true,
    }
}

/// The condition, the step and the body.
type LoopParts = (Option<ast::ExpressionId>, Option<ast::ExpressionId>, ast::StatementId);

fn loop_statement(cx: &mut Checker, statement: &ast::Statement, (test, step, body): LoopParts) -> StatementKind {
    let tests_first = !matches!(statement.kind, ast::StatementKind::DoWhile { .. });
    declare_in_condition(cx, test);
    let allows_uav_condition = attribute::allows_uav_condition(cx, statement.attributes);
    let id = cx.build.program.loops.push(Loop { tests_first, allows_uav_condition, ..Loop::default() });
    let hint = attribute::loop_hint(cx, statement.attributes);

    let mark = cx.build.writes.mark(&cx.build.program);
    let step = step.map(|step| {
        let checked = expression::discarded(cx, step);
        cx.build.or_error(checked, cx.ast[step].location)
    });
    let step_writes = cx.build.writes.end_loop_part(&mut cx.build.program, id, LoopPart::Step, mark);
    let mark = cx.build.writes.mark(&cx.build.program);
    let condition = test.map(|test| condition(cx, test, "loop"));
    let outer = cx.build.body.enter_loop();
    let body = scoped_block(cx, body);
    let exits = cx.build.body.leave_loop(outer);
    let body_writes = cx.build.writes.end_loop_part(&mut cx.build.program, id, LoopPart::Body, mark);

    let checked = &mut cx.build.program.loops[id];
    *checked = Loop { condition, body, step, hint, exits, body_writes, step_writes, ..*checked };
    StatementKind::Loop(id)
}

fn continue_statement(build: &mut Builder, location: Location) -> Checked<StatementKind> {
    let is_in_loop = build.body.jump(Exits::CONTINUE);
    build.forbid(!is_in_loop, location, message::misplaced_continue)?;
    if build.body.is_in_switch() {
        build.body.if_reached(location, message::continue_in_switch);
    }
    Ok(StatementKind::Continue)
}

fn return_statement(cx: &mut Checker, value: Option<ast::ExpressionId>, location: Location) -> Checked<StatementKind> {
    cx.build.body.jump(Exits::RETURN);
    let ty = cx.build.body.frame.function.map_or(TypeId::VOID, |function| cx.build.program[function].return_type);
    match (value, ty) {
        (None, TypeId::VOID) => Ok(StatementKind::Return(None)),
        (None, _) => cx.fail(message::return_without_value(location)),
        (Some(value), TypeId::VOID) if cx.language().has_cxx_grammar => {
            let value = expression::check(cx, value)?;
            cx.forbid(cx.build.ty(value) != TypeId::VOID, location, message::return_from_void)?;
            cx.build.body.push(StatementKind::Evaluate(value), location);
            Ok(StatementKind::Return(None))
        }
        (Some(_), TypeId::VOID) => cx.fail(message::return_from_void(location)),
        (Some(value), _) => {
            let value = expression::check(cx, value)?;
            Ok(StatementKind::Return(Some(conversion::implicit(&mut cx.build, value, ty)?)))
        }
    }
}
