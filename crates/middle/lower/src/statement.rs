//! Walks statements: declarations, branches and jumps.

use hlslc_base::limits::NESTING;
use hlslc_base::source::Location;
use hlslc_diagnostics::Code;
use hlslc_ir::{Branch, Hint, Instruction, Label, Op, Region, Slot, Value};
use hlslc_sema::tree::{
    Arm, Block, BranchHint, Case, ExpressionId, ExpressionKind, Function, LoopId, Program, Statement, StatementKind,
    SwitchHint, VariableId,
};
use hlslc_sema::types::{ScalarType, TypeId};
use hlslc_target::{FlowControl, Model};

use crate::context::{Context, Values};
use crate::error::{CANNOT_FLATTEN, MISSING_RETURN, NOT_IN_PROFILE, Result, fail};
use crate::expression::{evaluate, scalar};
use crate::variables::{self, Home, Initial};
use crate::{direct3d9, entry, loops, overrun, place};

/// A longer `else if` chain becomes a row of early exits, so that it does not nest.
const MOST_NESTED_ARMS: usize = 12;

/// Where each kind of jump goes from here.
#[derive(Clone, Copy)]
pub struct Jumps {
    pub on_return: Return,
    pub on_break: Option<Label>,
    pub on_continue: Option<Continue>,
}

#[derive(Clone, Copy)]
pub enum Return {
    Entry,
    Call { scope: Option<Label>, result: Slot, ty: TypeId },
}

#[derive(Clone, Copy)]
pub enum Continue {
    /// Runs the end of a rolled loop's trip.
    Repeat(Label, LoopId),
    /// Leaves the scope of an unrolled trip.
    Exit(Label),
}

impl Jumps {
    pub fn new(on_return: Return) -> Self {
        Self { on_return, on_break: None, on_continue: None }
    }
}

pub fn block(cx: &mut Context<'_>, block: Block) -> Result<()> {
    let mark = variables::mark(cx);
    for each in &cx.program[block] {
        if !cx.builder.is_reachable() {
            break;
        }
        cx.nested(|cx| statement(cx, each))?;
        cx.check_carries()?;
    }
    variables::release(cx, mark);
    Ok(())
}

fn statement(cx: &mut Context<'_>, statement: &Statement) -> Result<()> {
    cx.begin_operation(statement.location);
    match statement.kind {
        StatementKind::Evaluate(expression) => evaluate(cx, expression).map(drop),
        StatementKind::Declare(variable) => declare(cx, variable),
        StatementKind::If { arms, otherwise } => branch(cx, &cx.program[arms], otherwise),
        StatementKind::Loop(id) => loops::run(cx, id, statement.location),
        StatementKind::Switch { selector, cases, hint } => {
            switch(cx, statement.location, selector, &cx.program[cases], hint)
        }
        StatementKind::Break => {
            cx.jumps.on_break.into_iter().for_each(|label| cx.slots.exit(&mut cx.builder, label));
            Ok(())
        }
        StatementKind::Continue => next_trip(cx),
        StatementKind::Return(value) => leave(cx, value, statement.location),
        StatementKind::Discard => {
            let always = cx.builder.bool(true);
            discard(cx, always);
            Ok(())
        }
    }
}

pub fn discard(cx: &mut Context<'_>, condition: Value) {
    let discard = cx.builder.emit(Instruction::of(Op::Discard), &[condition]);
    cx.require_pixel_shader(discard, "discard");
}

#[inline(never)]
fn declare(cx: &mut Context<'_>, id: VariableId) -> Result<()> {
    let Some(initializer) = cx.program[id].initializer else { return variables::bind(cx, id, Initial::Unset) };
    if matches!(cx.program[initializer].kind, ExpressionKind::Constant(_)) && !cx.program[id].is_written {
        cx.variables.homes[id] = Home::Elsewhere;
        return Ok(());
    }
    // The initializer may read the variable.
    variables::bind(cx, id, Initial::Unset)?;
    match variables::initial(cx, id, initializer)? {
        Initial::Values(values) => {
            let own = variables::place(cx, id)?;
            place::write(cx, &own, &values)
        }
        alias => variables::bind(cx, id, alias),
    }
}

/// Fails where one more construct would nest too deeply.
pub fn check_depth(cx: &Context<'_>) -> Result<()> {
    if cx.builder.depth() < NESTING {
        return Ok(());
    }
    fail(
        Code::TOO_COMPLEX,
        cx.location(),
        format!("branches and loops nest more than {NESTING} deep once calls are inlined"),
    )
}

pub fn begin_scope(cx: &mut Context<'_>) -> Result<Label> {
    check_depth(cx)?;
    Ok(cx.slots.begin_scope(&mut cx.builder))
}

/// Evaluates a condition. Where the walk has diverged it is false.
pub fn condition(cx: &mut Context<'_>, expression: ExpressionId) -> Result<Value> {
    let value = scalar(cx, expression)?;
    Ok(if !overrun::leaves_on(cx, value) && cx.builder.is_reachable() { value } else { cx.builder.bool(false) })
}

#[inline(never)]
fn branch(cx: &mut Context<'_>, arms: &[Arm], otherwise: Block) -> Result<()> {
    let scope = (arms.len() > MOST_NESTED_ARMS).then(|| begin_scope(cx)).transpose()?;
    let mut open: Vec<Branch> = Vec::new();
    let mut rest = otherwise;
    for (position, arm) in arms.iter().enumerate() {
        let condition = condition(cx, arm.condition)?;
        match cx.builder.truth(condition) {
            Some(false) => continue,
            Some(true) => {
                rest = arm.body;
                break;
            }
            None => {}
        }
        cx.begin_operation(arm.location);
        check_depth(cx)?;
        let hint = match arm.hint {
            BranchHint::None => Hint::None,
            BranchHint::Branch => Hint::Keep,
            BranchHint::Flatten => Hint::Flatten,
        };
        if hint == Hint::Keep && refuses_branches(cx) && !cx.options.relaxed {
            let message = format!("{} has no branches for [branch] (--relaxed flattens it)", cx.options.profile);
            return fail(NOT_IN_PROFILE, arm.location, message);
        }
        let mut branch = cx.slots.begin_if(&mut cx.builder, condition, hint);
        let start = cx.builder.body().end;
        block(cx, arm.body)?;
        cx.begin_operation(arm.location);
        if hint == Hint::Flatten && !cx.options.relaxed {
            check_flattenable(cx, start)?;
        }
        if let Some(scope) = scope {
            cx.slots.exit(&mut cx.builder, scope);
        }
        if scope.is_some() || (position + 1 == arms.len() && otherwise.is_empty()) {
            cx.slots.end_if(&mut cx.builder, branch);
        } else {
            cx.slots.begin_else(&mut cx.builder, &mut branch);
            open.push(branch);
        }
    }
    block(cx, rest)?;
    cx.begin_operation(arms[0].location);
    open.into_iter().rev().for_each(|branch| cx.slots.end_if(&mut cx.builder, branch));
    if scope.is_some() {
        cx.slots.end(&mut cx.builder);
    }
    Ok(())
}

/// Fails if the code from `start` on writes to a view or to shared memory.
fn check_flattenable(cx: &Context<'_>, start: Value) -> Result<()> {
    const WRITES: [Op; 5] = [Op::Store, Op::StoreMemory, Op::Atomic, Op::IncrementCounter, Op::DecrementCounter];
    if (Region { start, ..cx.builder.body() }).values().any(|value| WRITES.contains(&cx.builder[value].op)) {
        let message = "can't flatten if statements that contain side effects (--relaxed keeps the branch)";
        return fail(CANNOT_FLATTEN, cx.location(), message);
    }
    Ok(())
}

#[inline(never)]
fn switch(
    cx: &mut Context<'_>,
    location: Location,
    selector: ExpressionId,
    cases: &[Case],
    hint: SwitchHint,
) -> Result<()> {
    let selector = scalar(cx, selector)?;
    if overrun::leaves_on(cx, selector) || !cx.builder.is_reachable() {
        return Ok(());
    }
    cx.begin_operation(location);
    if cx.is_for_direct3d9() {
        direct3d9::check_conversion(cx, &[selector], ScalarType::Int, ScalarType::Uint)?;
    }
    check_depth(cx)?;
    let (outer, known) = (cx.jumps, cx.builder.constant(selector));
    // A case can use what an earlier one declares, without its value.
    let mut homes = Vec::new();
    for id in cases.iter().flat_map(|case| declared(cx.program, case)) {
        variables::bind(cx, id, Initial::Unset)?;
        homes.push(cx.variables.homes[id]);
    }
    let label = match (known, hint) {
        _ if known.is_some() || cx.is_for_direct3d9() => cx.slots.begin_scope(&mut cx.builder),
        (_, SwitchHint::None) => cx.slots.begin_switch(&mut cx.builder, selector, Hint::None),
        (_, SwitchHint::Flatten) => cx.slots.begin_switch(&mut cx.builder, selector, Hint::Flatten),
        _ => cx.slots.begin_switch(&mut cx.builder, selector, Hint::Keep),
    };
    cx.jumps = Jumps { on_break: Some(label), ..outer };
    if let Some(known) = known {
        let named = cases.iter().find(|case| cx.program[case.values].contains(&known));
        named.or(cases.iter().find(|case| case.is_default)).map(|case| block(cx, case.body)).transpose()?;
    } else if cx.is_for_direct3d9() {
        // Direct3D 9 has no switch, so each case is a branch that leaves the scope.
        let declarations: Vec<_> = cases.iter().flat_map(|case| declared(cx.program, case)).zip(homes).collect();
        for case in cases.iter().filter(|case| !case.is_default) {
            let is_chosen = cx.program[case.values].iter().fold(cx.builder.bool(false), |any, &value| {
                let is_equal = cx.builder.binary_with(Op::IEq, selector, value);
                cx.builder.binary(Op::Or, any, is_equal)
            });
            let branch = cx.slots.begin_if(&mut cx.builder, is_chosen, Hint::None);
            block(cx, case.body)?;
            cx.slots.exit(&mut cx.builder, label);
            cx.slots.end_if(&mut cx.builder, branch);
            declarations.iter().for_each(|&(id, home)| cx.variables.homes[id] = home);
        }
        cases.iter().find(|case| case.is_default).map(|case| block(cx, case.body)).transpose()?;
    } else {
        let mut homes = homes.into_iter();
        for case in cases {
            cx.begin_operation(case.location);
            let constants: Values = cx.program[case.values].iter().map(|&value| cx.builder.int(value)).collect();
            cx.slots.begin_case(&mut cx.builder, &constants, case.is_default);
            block(cx, case.body)?;
            declared(cx.program, case).zip(&mut homes).for_each(|(id, home)| cx.variables.homes[id] = home);
        }
    }
    cx.begin_operation(location);
    cx.slots.end(&mut cx.builder);
    cx.jumps = outer;
    Ok(())
}

fn declared<'a>(program: &'a Program, case: &Case) -> impl Iterator<Item = VariableId> + use<'a> {
    program[case.body].iter().filter_map(|statement| match statement.kind {
        StatementKind::Declare(id) => Some(id),
        _ => None,
    })
}

#[inline(never)]
fn next_trip(cx: &mut Context<'_>) -> Result<()> {
    match cx.jumps.on_continue {
        Some(Continue::Repeat(label, id)) => loops::end_trip(cx, label, id)?,
        Some(Continue::Exit(label)) => cx.slots.exit(&mut cx.builder, label),
        None => {}
    }
    Ok(())
}

#[inline(never)]
fn leave(cx: &mut Context<'_>, value: Option<ExpressionId>, location: Location) -> Result<()> {
    let values = value.map(|value| evaluate(cx, value)).transpose()?.unwrap_or_default();
    cx.begin_operation(location);
    match cx.jumps.on_return {
        Return::Entry => entry::finish(cx, values)?,
        Return::Call { scope, result, .. } => {
            values.iter().enumerate().for_each(|(component, &value)| cx.slots.set(result.plus(component), value));
            scope.into_iter().for_each(|scope| cx.slots.exit(&mut cx.builder, scope));
        }
    }
    Ok(())
}

/// Walks a function's body, which must not reach its end if it has a result.
#[inline]
pub fn function_body(cx: &mut Context<'_>, function: &Function) -> Result<()> {
    let body = function.body.unwrap_or_default();
    block(cx, body)?;
    let ends_in_return = cx.program[body].last().is_some_and(|last| matches!(last.kind, StatementKind::Return(_)));
    if !ends_in_return && cx.builder.is_reachable() && cx.types.components(function.return_type) > 0 {
        let message = format!("'{}': not all control paths return a value", &cx.input.names[function.name]);
        return fail(MISSING_RETURN, function.location, message);
    }
    Ok(())
}

/// The extended profiles and level 9 take `[branch]` for a mere wish.
fn refuses_branches(cx: &Context<'_>) -> bool {
    cx.options.profile.is_direct3d9()
        && cx.options.direct3d9.is_some_and(|it| it.flow == FlowControl::None && it.version <= Model::V2_0)
}
