//! Builds loops, rolled or unrolled.

use hlslc_base::capabilities::FlowControl;
use hlslc_base::diagnostic::Diagnostic;
use hlslc_base::source::Location;
use hlslc_ir::{Hint, Label, Op, Value};
use hlslc_sema::tree::{Exits, Loop, LoopHint, LoopId};

use crate::context::Context;
use crate::error::{CANNOT_UNROLL, FORCED_UNROLLING, Result, fail};
use crate::expression::evaluate;
use crate::overrun::Watch;
use crate::statement::{self, Continue, Jumps, begin_scope, block, check_depth};
use crate::{unrolling, variables};

/// Where nothing limits the trips of an unrolled loop, fxc gives up at this many.
const MOST_TRIPS: u32 = 1024;

#[inline(never)]
pub fn run(cx: &mut Context<'_>, id: LoopId, location: Location) -> Result<()> {
    let outer = cx.jumps;
    let node = &cx.program[id];
    if node.hint == LoopHint::None
        && !cx.is_for_direct3d9()
        && cx.needs.must_unroll(location)
        && !cx.options.must_unroll.contains(&location)
    {
        let message = "an index must be a literal expression, forcing loop to unroll";
        cx.description.warnings.push(Diagnostic::warning(FORCED_UNROLLING, location, message));
    }
    let can_roll = cx.options.direct3d9.is_none_or(|capabilities| capabilities.flow > FlowControl::None);
    match node.hint {
        LoopHint::Unroll(most) => unroll(cx, node, location, most)?,
        _ if !can_roll => unroll(cx, node, location, None)?,
        LoopHint::Loop | LoopHint::FastOpt => {
            cx.needs.kept_loops.insert(location);
            roll(cx, id, location, Hint::Keep)?;
        }
        LoopHint::None if cx.needs.must_unroll(location) || unrolling::is_worthwhile(cx, node)? => {
            unroll(cx, node, location, None)?
        }
        LoopHint::None => roll(cx, id, location, Hint::None)?,
    }
    cx.jumps = outer;
    Ok(())
}

fn roll(cx: &mut Context<'_>, id: LoopId, location: Location, hint: Hint) -> Result<()> {
    let node = &cx.program[id];
    let (body, step) = (&cx.program[node.body_writes], &cx.program[node.step_writes]);
    let mut written = Vec::new();
    for &variable in body.iter().chain(step.iter().filter(|variable| body.binary_search(variable).is_err())) {
        variables::slots(cx, variable, &mut written);
    }
    cx.spend(written.len() as u32)?;
    cx.builder.location = location;
    check_depth(cx)?;
    let label = cx.slots.begin_loop(&mut cx.builder, hint, written);
    let on_continue = Some(Continue::Repeat(label, id));
    cx.jumps = Jumps { on_break: Some(label), on_continue, ..cx.jumps };
    if node.tests_first {
        test(cx, node, label)?;
    }
    // Direct3D 9 has no `continue`.
    let needs_scope = cx.is_for_direct3d9() && node.exits.contains(Exits::CONTINUE) && cx.builder.is_reachable();
    let scope = needs_scope.then(|| begin_scope(cx)).transpose()?;
    cx.jumps.on_continue = scope.map(Continue::Exit).or(on_continue);
    block(cx, node.body)?;
    if scope.is_some() {
        cx.slots.end(&mut cx.builder);
    }
    end_trip(cx, label, id)?;
    cx.builder.location = location;
    cx.slots.end(&mut cx.builder);
    Ok(())
}

/// What a rolled loop does after its body and at each `continue`.
pub fn end_trip(cx: &mut Context<'_>, label: Label, id: LoopId) -> Result<()> {
    let node = &cx.program[id];
    step(cx, node)?;
    if !node.tests_first {
        test(cx, node, label)?;
    }
    cx.slots.repeat(&mut cx.builder, label);
    Ok(())
}

fn step(cx: &mut Context<'_>, node: &Loop) -> Result<()> {
    node.step.filter(|_| cx.builder.is_reachable()).map(|step| evaluate(cx, step)).transpose().map(drop)
}

/// Leaves the loop unless its condition holds. Returns whether that is decided only at run time.
fn test(cx: &mut Context<'_>, node: &Loop, label: Label) -> Result<bool> {
    let Some(expression) = node.condition.filter(|_| cx.builder.is_reachable()) else { return Ok(false) };
    let condition = statement::condition(cx, expression)?;
    cx.builder.location = cx.program[expression].location;
    match cx.builder.constant(condition) {
        Some(0) => cx.slots.exit(&mut cx.builder, label),
        Some(_) => {}
        None => exit_unless(cx, condition, label),
    }
    Ok(cx.builder.constant(condition).is_none())
}

fn exit_unless(cx: &mut Context<'_>, condition: Value, label: Label) {
    let is_done = cx.builder.unary(Op::Not, condition);
    let branch = cx.slots.begin_if(&mut cx.builder, is_done, Hint::None);
    cx.slots.exit(&mut cx.builder, label);
    cx.slots.end_if(&mut cx.builder, branch);
}

/// `most` cuts the loop off.
fn unroll(cx: &mut Context<'_>, node: &Loop, location: Location, most: Option<u32>) -> Result<()> {
    cx.builder.location = location;
    let (label, bound) = (begin_scope(cx)?, cx.needs.bound(location));
    for trip in (0..).take_while(|&trip| most != Some(trip)) {
        cx.spend(1)?;
        let mark = variables::mark(cx);
        let is_open_ended = (node.tests_first || trip > 0) && test(cx, node, label)? && most.is_none();
        if !cx.builder.is_reachable() || is_open_ended && bound.is_some_and(|bound| trip >= bound) {
            break;
        }
        if most.is_none() && trip + 1 == MOST_TRIPS {
            let message = format!(
                "unable to unroll loop, loop does not appear to terminate in a timely manner ({MOST_TRIPS} iterations); \
                 use the [unroll(n)] attribute to force an exact higher number"
            );
            return fail(CANNOT_UNROLL, location, message);
        }
        let is_too_many = unrolled_trip(cx, node, label, is_open_ended.then_some(trip))? && bound.is_none();
        if is_open_ended {
            cx.needs.note_trips(location, trip + u32::from(!is_too_many), is_too_many);
        }
        variables::release(cx, mark);
        if is_too_many {
            break;
        }
    }
    cx.builder.location = location;
    cx.slots.end(&mut cx.builder);
    Ok(())
}

/// Returns whether the trip is one too many for the arrays that it indexes. `watched` is its number if that matters.
fn unrolled_trip(cx: &mut Context<'_>, node: &Loop, label: Label, watched: Option<u32>) -> Result<bool> {
    let scope = node.exits.contains(Exits::CONTINUE).then(|| begin_scope(cx)).transpose()?;
    cx.jumps = Jumps { on_break: Some(label), on_continue: scope.map(Continue::Exit), ..cx.jumps };
    let outer = watched.map(|trip| cx.watch.replace(Watch::new(trip, cx.builder.depth())));
    block(cx, node.body)?;
    if scope.is_some() {
        cx.slots.end(&mut cx.builder);
    }
    step(cx, node)?;
    let Some(watch) = outer.and_then(|outer| std::mem::replace(&mut cx.watch, outer)) else { return Ok(false) };
    cx.watch.iter_mut().for_each(|outer| outer.absorb(&watch));
    Ok(watch.is_too_many())
}
