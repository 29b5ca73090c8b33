//! Builds loops, rolled or unrolled.

use hlslc_base::capabilities::FlowControl;
use hlslc_base::diagnostic::Diagnostic;
use hlslc_base::source::Location;
use hlslc_ir::{Hint, Label, Op, Value};
use hlslc_sema::tree::{Exits, Loop, LoopHint, LoopId};

use crate::context::Context;
use crate::error::{CANNOT_UNROLL, FORCED_UNROLLING, Result, fail};
use crate::expression::evaluate;
use crate::needs::Unrolling;
use crate::overrun::{Bound, Search, Watch};
use crate::statement::{self, Continue, Jumps, begin_scope, block, check_depth};
use crate::{unrolling, variables};

/// Where nothing limits the trips of an unrolled loop, fxc gives up at this many.
const MOST_TRIPS: u32 = 1024;

#[inline(never)]
pub fn run(cx: &mut Context<'_>, id: LoopId, location: Location) -> Result<()> {
    let outer = cx.jumps;
    let (node, request) = (&cx.program[id], cx.needs.unrolling(location));
    if node.hint == LoopHint::None
        && !cx.is_for_direct3d9()
        && request == Some(Unrolling::Required)
        && !cx.options.must_unroll.contains(&location)
    {
        let message = "an index must be a literal expression, forcing loop to unroll";
        cx.description.warnings.push(Diagnostic::warning(FORCED_UNROLLING, location, message));
    }
    let can_roll = cx.options.direct3d9.is_none_or(|capabilities| capabilities.flow > FlowControl::None);
    match node.hint {
        LoopHint::Unroll(most) => unroll(cx, node, location, most.map_or(Until::Done, Until::Trips))?,
        _ if !can_roll => unroll(cx, node, location, Until::Done)?,
        LoopHint::Loop | LoopHint::FastOpt => {
            cx.needs.kept_loops.insert(location);
            roll(cx, id, location, Hint::Keep)?;
        }
        LoopHint::None => match request {
            Some(Unrolling::Preferred) => unroll(cx, node, location, Until::InDoubt)?,
            Some(Unrolling::Required) => unroll(cx, node, location, Until::Done)?,
            _ if unrolling::is_worthwhile(cx, node)? => unroll(cx, node, location, Until::Done)?,
            _ => roll(cx, id, location, Hint::None)?,
        },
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

/// Leaves the loop unless its condition holds. Returns the condition if that is decided only at run time.
fn test(cx: &mut Context<'_>, node: &Loop, label: Label) -> Result<Option<Value>> {
    let Some(expression) = node.condition.filter(|_| cx.builder.is_reachable()) else { return Ok(None) };
    let condition = statement::condition(cx, expression)?;
    cx.builder.location = cx.program[expression].location;
    match cx.builder.constant(condition) {
        Some(0) => cx.slots.exit(&mut cx.builder, label),
        Some(_) => {}
        None => {
            exit_unless(cx, condition, label);
            return Ok(Some(condition));
        }
    }
    Ok(None)
}

fn exit_unless(cx: &mut Context<'_>, condition: Value, label: Label) {
    let is_done = cx.builder.unary(Op::Not, condition);
    let branch = cx.slots.begin_if(&mut cx.builder, is_done, Hint::None);
    cx.slots.exit(&mut cx.builder, label);
    cx.slots.end_if(&mut cx.builder, branch);
}

/// How far a loop is unrolled.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Until {
    Trips(u32),
    /// It ends, or arrays bound it.
    Done,
    /// The same, but if that fails or is not sure the next attempt leaves it rolled.
    InDoubt,
}

fn unroll(cx: &mut Context<'_>, node: &Loop, location: Location, until: Until) -> Result<()> {
    cx.builder.location = location;
    let (label, is_counted) = (begin_scope(cx)?, matches!(until, Until::Trips(_)));
    let (known, mut search, mut first_condition) = (cx.needs.bound(location), Search::default(), None);
    for trip in (0..).take_while(|&trip| until != Until::Trips(trip)) {
        cx.spend(1)?;
        let mark = variables::mark(cx);
        let condition = if node.tests_first || trip > 0 { test(cx, node, label)? } else { None };
        let is_open_ended = condition.is_some() && !is_counted;
        first_condition = first_condition.or(condition);
        if !cx.builder.is_reachable() || is_open_ended && known.is_some_and(|bound| trip >= bound) {
            break;
        }
        if !is_counted && trip + 1 == MOST_TRIPS {
            // The count may come from an earlier loop that was left rolled.
            first_condition.into_iter().for_each(|condition| cx.needs.prefer_constant(&cx.builder, condition));
            give_up(cx, location, until)?;
            break;
        }
        let watch = unrolled_trip(cx, node, label, is_open_ended.then_some(trip))?;
        variables::release(cx, mark);
        if known.is_none() && watch.is_some_and(|watch| search.is_ended_by(&watch)) {
            break;
        }
    }
    match search.bound {
        Some(Bound::Likely(_)) if until == Until::InDoubt => give_up(cx, location, until)?,
        Some(Bound::Sure(trips) | Bound::Likely(trips)) => cx.needs.note_trips(location, trips, true),
        Some(Bound::Unreached(trips)) => cx.needs.note_trips(location, trips, false),
        None => {}
    }
    cx.builder.location = location;
    cx.slots.end(&mut cx.builder);
    Ok(())
}

#[cold]
fn give_up(cx: &mut Context<'_>, location: Location, until: Until) -> Result<()> {
    if until == Until::InDoubt {
        cx.needs.request(location, Unrolling::Abandoned);
        return Ok(());
    }
    let message = format!(
        "unable to unroll loop, loop does not appear to terminate in a timely manner ({MOST_TRIPS} iterations); \
         use the [unroll(n)] attribute to force an exact higher number"
    );
    fail(CANNOT_UNROLL, location, message)
}

/// `watched` is the number of the trip, if what it does with arrays is wanted.
fn unrolled_trip(cx: &mut Context<'_>, node: &Loop, label: Label, watched: Option<u32>) -> Result<Option<Watch>> {
    let scope = node.exits.contains(Exits::CONTINUE).then(|| begin_scope(cx)).transpose()?;
    cx.jumps = Jumps { on_break: Some(label), on_continue: scope.map(Continue::Exit), ..cx.jumps };
    // What follows a `continue` is under a condition too.
    let depth = cx.builder.depth() - usize::from(scope.is_some());
    let outer = watched.map(|trip| cx.watch.replace(Watch::new(trip, depth)));
    block(cx, node.body)?;
    if scope.is_some() {
        cx.slots.end(&mut cx.builder);
    }
    step(cx, node)?;
    let watch = outer.and_then(|outer| std::mem::replace(&mut cx.watch, outer));
    cx.watch.iter_mut().zip(&watch).for_each(|(outer, inner)| outer.absorb(inner));
    Ok(watch)
}
