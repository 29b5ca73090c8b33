//! Walks a `switch`. Cases that fall into each other are one case of the IR, in which each but the last is a branch, so
//! the lanes that enter them apart meet where the source has them meet.

use hlslc_ir::{Hint, Label, Op, Value};
use hlslc_sema::tree::{Case, ExpressionId, Program, StatementKind, SwitchHint, VariableId};
use hlslc_sema::types::ScalarType;

use super::expression::{evaluate, scalar};
use super::statement::{block, statement};
use super::walker::{Jumps, Walker};
use crate::emit::{Emitter, Values, check_conversion, scalar_of};
use crate::error::Result;
use crate::lvalue::{Home, Initial, overrun};

#[inline(never)]
pub fn run(cx: &mut Walker<'_>, selector: ExpressionId, cases: &[Case], hint: SwitchHint) -> Result<()> {
    let (location, ty, selector) = (cx.code.location(), cx.program.type_of(selector), scalar(cx, selector)?);
    if overrun::leaves_on(&cx.store.trip, &mut cx.code, selector) || !cx.code.is_reachable() {
        return Ok(());
    }
    cx.code.begin_operation(location);
    if !cx.code.target.has_integers() {
        check_conversion(&mut cx.code, &[selector], scalar_of(ty), ScalarType::Uint);
    }
    cx.code.check_depth()?;
    let (outer, known) = (cx.jumps, cx.code.constant(selector));
    // A case can use what an earlier one declares. That has its value only if the earlier one falls through.
    let mut homes = Vec::new();
    for id in cases.iter().flat_map(|case| declared(cx.program, case)) {
        cx.bind(id, Initial::Unset)?;
        homes.push((id, cx.store.variables.homes[id]));
    }
    let label = match hint {
        _ if known.is_some() || !cx.code.target.has_jumps => cx.code.begin_scope()?,
        SwitchHint::None => cx.code.slots.begin_switch(&mut cx.code.builder, selector, Hint::None),
        SwitchHint::Flatten => cx.code.slots.begin_switch(&mut cx.code.builder, selector, Hint::Flatten),
        _ => cx.code.slots.begin_switch(&mut cx.code.builder, selector, Hint::Keep),
    };
    cx.jumps = Jumps { on_break: Some(label), ..outer };
    match known {
        Some(known) => known_case(cx, known, cases)?,
        None if cx.code.target.has_jumps => all_cases(cx, selector, cases, &homes)?,
        None => as_branches(cx, selector, cases, &homes, label)?,
    }
    cx.code.begin_operation(location);
    cx.code.end();
    cx.jumps = outer;
    Ok(())
}

fn declared<'a>(program: &'a Program, case: &Case) -> impl Iterator<Item = VariableId> + use<'a> {
    program[case.body].iter().filter_map(|statement| match statement.kind {
        StatementKind::Declare(id) => Some(id),
        _ => None,
    })
}

fn known_case(cx: &mut Walker<'_>, known: u32, cases: &[Case]) -> Result<()> {
    let named = cases.iter().position(|case| cx.program[case.values].contains(&known));
    let first = named.or(cases.iter().position(|case| case.is_default)).unwrap_or(cases.len());
    for case in &cases[first..] {
        if !case.falls_through {
            return block(cx, case.body);
        }
        fall_through(cx, case)?;
    }
    Ok(())
}

fn all_cases(cx: &mut Walker<'_>, selector: Value, cases: &[Case], homes: &[(VariableId, Home)]) -> Result<()> {
    let (program, mut homes) = (cx.program, homes.iter());
    for run in cases.chunk_by(|case, _| case.falls_through) {
        cx.code.begin_operation(run[0].location);
        let constants: Values =
            run.iter().flat_map(|case| &program[case.values]).map(|&it| cx.code.builder.int(it)).collect();
        cx.code.slots.begin_case(&mut cx.code.builder, &constants, run.iter().any(|case| case.is_default));
        let (last, falling) = run.split_last().expect("a run has a case");
        for (case, is_entered) in falling.iter().zip(entered(&mut cx.code, selector, run)) {
            if cx.code.is_reachable() {
                cx.code.check_depth()?;
                let branch = cx.code.begin_if(is_entered, Hint::None);
                fall_through(cx, case)?;
                cx.code.end_if(branch);
            }
        }
        block(cx, last.body)?;
        let count = run.iter().flat_map(|case| declared(program, case)).count();
        homes.by_ref().take(count).for_each(|&(id, home)| cx.store.variables.homes[id] = home);
    }
    Ok(())
}

fn is_named(code: &mut Emitter<'_>, selector: Value, case: &Case, otherwise: Value) -> Value {
    code.program[case.values].iter().fold(otherwise, |any, &value| {
        let is_equal = code.builder.binary_with(Op::IEq, selector, value);
        code.builder.binary(Op::Or, any, is_equal)
    })
}

/// For each case of a run but the last, whether the selector leads to it or to an earlier one.
fn entered(code: &mut Emitter<'_>, selector: Value, run: &[Case]) -> Vec<Value> {
    if run.len() == 1 {
        return Vec::new();
    }
    let (default, never) =
        (run.iter().position(|case| case.is_default).unwrap_or(run.len() - 1), code.builder.bool(false));
    let (mut conditions, mut is_earlier, mut is_later) = (vec![never; run.len() - 1], never, never);
    for position in 0..default {
        is_earlier = is_named(code, selector, &run[position], is_earlier);
        conditions[position] = is_earlier;
    }
    for position in (default..run.len() - 1).rev() {
        is_later = is_named(code, selector, &run[position + 1], is_later);
        conditions[position] = code.builder.unary(Op::Not, is_later);
    }
    conditions
}

/// Walks a case whose variables outlast it.
fn fall_through(cx: &mut Walker<'_>, case: &Case) -> Result<()> {
    let mark = cx.mark();
    for each in &cx.program[case.body] {
        match each.kind {
            _ if !cx.code.is_reachable() => break,
            StatementKind::Declare(id) => {
                let Some(initializer) = cx.program[id].initializer else { continue };
                let (values, own) = (evaluate(cx, initializer)?, cx.variable(id)?);
                cx.write(&own, &values)?;
            }
            _ => cx.nested(|cx| statement(cx, each))?,
        }
        cx.code.check_carries()?;
    }
    cx.release(mark);
    Ok(())
}

/// With no switch, each case is a branch that leaves the scope.
fn as_branches(
    cx: &mut Walker<'_>,
    selector: Value,
    cases: &[Case],
    homes: &[(VariableId, Home)],
    scope: Label,
) -> Result<()> {
    for case in cases.iter().filter(|case| !case.is_default) {
        let never = cx.code.builder.bool(false);
        let is_chosen = is_named(&mut cx.code, selector, case, never);
        let branch = cx.code.begin_if(is_chosen, Hint::None);
        block(cx, case.body)?;
        cx.code.exit(scope);
        cx.code.end_if(branch);
        homes.iter().for_each(|&(id, home)| cx.store.variables.homes[id] = home);
    }
    cases.iter().find(|case| case.is_default).map_or(Ok(()), |case| block(cx, case.body))
}
