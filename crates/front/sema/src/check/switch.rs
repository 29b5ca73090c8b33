//! `switch` statements. In the typed tree the selector has 32 bits.

use std::mem::take;

use hlslc_base::List;
use hlslc_syntax::ast;
use rustc_hash::FxHashMap;

use super::{Checker, attribute, expression, statement};
use crate::build::{Builder, Chain, Flow, Operation, conversion, lvalue, operator};
use crate::builtins::attribute::SWITCH_HINTS;
use crate::report::{Checked, message};
use crate::tree::{BinaryOperator, Case, ExpressionId, Statement, StatementKind, SwitchHint};
use crate::types::TypeId;

/// The labels so far, `None` for `default`, each with the value that stands for it in the tree.
struct Labels {
    seen: FxHashMap<Option<i64>, u32>,
    /// The selector has 64 bits, so the tree has the labels' positions.
    is_wide: bool,
}

pub fn check(
    cx: &mut Checker,
    id: ast::StatementId,
    on: ast::ExpressionId,
    cases: List<ast::Case>,
) -> Checked<StatementKind> {
    let hint = attribute::hint(cx, cx.ast[id].attributes, SWITCH_HINTS).unwrap_or(SwitchHint::None);
    statement::declare_in_condition(cx, Some(on));
    let (written, scalar) = statement::scalar(cx, on, "switch")?;
    let mut labels = Labels { seen: FxHashMap::default(), is_wide: scalar.is_integer() && scalar.size() == 8 };
    let is_unsigned = scalar.is_unsigned() || scalar.is_float() && !cx.language().has_cxx_grammar;
    let ty = if labels.is_wide {
        TypeId::scalar(ast::ScalarType::Uint64)
    } else if is_unsigned {
        TypeId::UINT
    } else {
        TypeId::INT
    };
    let mut selector = conversion::convert(&mut cx.build, written, ty);
    let (outer, mark) = (cx.build.body.set_in_switch(true), cx.scopes.open_block());
    let (mut checked, mut values, mut is_default) = (Vec::new(), Vec::new(), false);
    for (position, case) in cx.ast[cases].iter().enumerate() {
        if let ast::Label::None = case.label {
            keep_declarations(cx, case);
            continue;
        } else if let Ok(label) = labels.add(cx, case) {
            values.extend(label);
            is_default |= label.is_none();
        }
        let body = statement::block(cx, &cx.ast[case.body]);
        if body.is_empty() && position + 1 < cases.len() {
            continue;
        }
        let reaches_end = Flow::of(&cx.build.program, body).contains(Flow::END);
        if reaches_end && !cx.language().has_cxx_grammar {
            cx.build.body.if_reached(case.location, message::fallthrough);
        }
        let values = cx.build.program.case_values.add(values.drain(..));
        let falls_through = reaches_end && cx.language().has_cxx_grammar;
        checked.push(Case { values, is_default: take(&mut is_default), body, falls_through, location: case.location });
    }
    cx.close_block(mark, id);
    cx.build.body.set_in_switch(outer);
    if cx.language().has_cxx_grammar {
        cx.build.body.frame.has_sure_switch |= cx.build.ty(written).is_enum() || cx.build.value(written).is_some();
    }
    if labels.is_wide {
        selector = labels.position_of(&mut cx.build, selector)?;
    }
    Ok(StatementKind::Switch { selector, cases: cx.build.program.cases.add(checked), hint })
}

/// Of the statements before the first label, only the declarations count. They go before the `switch`.
fn keep_declarations(cx: &mut Checker, case: &ast::Case) {
    let skipped = statement::block(cx, &cx.ast[case.body]);
    for position in 0..skipped.len() {
        if let Statement { kind: kind @ StatementKind::Declare(_), location } = cx.build.program[skipped][position] {
            cx.build.body.push(kind, location);
        }
    }
}

impl Labels {
    /// The value of a label in the tree, or `None` for `default`.
    fn add(&mut self, cx: &mut Checker, case: &ast::Case) -> Checked<Option<u32>> {
        let value = match case.label {
            ast::Label::Value(value) if cx.language().has_cxx_grammar => {
                Some(expression::integer_constant(cx, value, "a case label")?)
            }
            ast::Label::Value(value) => match expression::integer(cx, value)? {
                None => return cx.fail(message::case_not_literal(case.location)),
                value => value,
            },
            ast::Label::Default | ast::Label::None => None,
        };
        let value = value.map(|value| if self.is_wide { value } else { (value as i32).into() });
        let label = if self.is_wide { self.seen.len() as u32 } else { value.unwrap_or(0) as u32 };
        match (self.seen.insert(value, label), value) {
            (None, _) => Ok(value.map(|_| label)),
            (Some(_), Some(value)) => cx.fail(message::repeated_case(case.location, value)),
            (Some(_), None) => cx.fail(message::repeated_default(case.location)),
        }
    }

    /// Compares a wide selector with each label.
    fn position_of(&self, build: &mut Builder, selector: ExpressionId) -> Checked<ExpressionId> {
        let (ty, location) = (build.ty(selector), build.location(selector));
        let local = lvalue::hidden_local(build, ty, location);
        let stored = operator::store(build, local, selector, location)?;
        build.body.push(StatementKind::Evaluate(stored), location);
        let mut labels: Vec<_> = self.seen.iter().filter_map(|(&value, &position)| Some((position, value?))).collect();
        labels.sort_unstable();
        labels.into_iter().try_fold(build.integer(-1, TypeId::UINT, location), |rest, (position, value)| {
            let (mut test, operand) = (Chain::new(build, local)?, build.integer(value, ty, location));
            test.apply(build, Operation { written: BinaryOperator::Equal, operand, location })?;
            let (test, position) = (test.finish(build), build.integer(position.into(), TypeId::UINT, location));
            operator::select(build, test, [position, rest], location)
        })
    }
}
