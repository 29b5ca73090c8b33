//! Builds loops, rolled or unrolled.

use hlslc_base::source::Location;
use hlslc_ir::{Hint, Label, LoopSite, Op, Value};
use hlslc_sema::tree::{Exits, Loop, LoopHint, LoopId};
use hlslc_target::FlowControl;

use crate::breakless::Breakless;
use crate::context::{Context, Values};
use crate::error::{CANNOT_UNROLL, Result, fail};
use crate::expression::{evaluate, scalar};
use crate::indexed_loops::Rolled;
use crate::needs::Unrolling;
use crate::overrun::{self, Search, Watch};
use crate::sites::Step;
use crate::statement::{self, Continue, Jumps, begin_scope, block, check_depth};
use crate::{indexed_loops, unrolling, variables};

/// Where nothing limits the trips of an unrolled loop, fxc gives up at this many.
const MOST_TRIPS: u32 = 1024;

#[inline(never)]
pub fn run(cx: &mut Context<'_>, id: LoopId, location: Location) -> Result<()> {
    let outer = cx.jumps;
    let (node, site) = (&cx.program[id], cx.needs.sites.of(&mut cx.path, id, location));
    cx.needs.loops_met += u32::from(!matches!(node.hint, LoopHint::Unroll(_)));
    let can_roll = cx.options.direct3d9.is_none_or(|capabilities| capabilities.flow > FlowControl::None);
    let until = match (node.hint, cx.needs.unrolling(site)) {
        (LoopHint::Unroll(most), _) if !cx.options.unroll_is_a_hint => {
            let most = most.map(|most| scalar(cx, most)).transpose()?.and_then(|most| cx.builder.constant(most));
            // The first trip of a `do` is not counted.
            let most = most.filter(|&most| most as i32 > 0).map(|most| most + u32::from(!node.tests_first));
            Some(most.map_or(Until::Done, Until::Trips))
        }
        _ if !can_roll => Some(Until::Done),
        (LoopHint::Loop, _) => None,
        (_, Some(Unrolling::Required)) => Some(Until::Done),
        (_, Some(Unrolling::Preferred)) => Some(Until::InDoubt),
        (LoopHint::None, _) if unrolling::is_worthwhile(cx, node)? => Some(Until::Done),
        (LoopHint::Unroll(_), None) if unrolling::is_counted(cx, node, MOST_TRIPS - 1)? => Some(Until::Done),
        _ => None,
    };
    cx.begin_operation(location);
    match until {
        Some(until) => unroll(cx, id, site, until)?,
        None if unrolling::is_never_entered(cx, node)? => {}
        None => roll(cx, id, site)?,
    }
    cx.jumps = outer;
    Ok(())
}

fn roll(cx: &mut Context<'_>, id: LoopId, site: LoopSite) -> Result<()> {
    let (node, location) = (&cx.program[id], cx.location());
    let (in_body, in_step) = (&cx.program[node.body_writes], &cx.program[node.step_writes]);
    // Any call may reach what an interface stands for.
    let mut written = variables::slots(cx, in_body.iter().chain(in_step).chain(&cx.needs.instances));
    let mut breakless = Breakless::new(cx, node);
    written.extend(breakless.iter().flat_map(Breakless::slots));
    cx.spend(written.len() as u32)?;
    check_depth(cx)?;
    let hint = match node.hint {
        LoopHint::Loop => Hint::Keep,
        LoopHint::FastOpt if cx.options.unroll_is_a_hint => Hint::Keep,
        LoopHint::Unroll(_) => Hint::Flatten,
        LoopHint::None | LoopHint::FastOpt => Hint::None,
    };
    let opener = Value::new(cx.builder.size());
    let label = cx.slots.begin_loop(&mut cx.builder, hint, written.iter().copied());
    cx.builder.place_loop(Some(site));
    let on_continue = Some(Continue::Repeat(label, id));
    cx.jumps = Jumps { on_break: Some(label), on_continue, ..cx.jumps };
    let is_emulated = breakless.is_some();
    let state = |cx: &Context<'_>| is_emulated.then(|| written.iter().map(|&slot| cx.slots.get(slot)).collect());
    let before: Option<Values> = state(cx);
    let is_done = if node.tests_first { test(cx, node, label)? } else { None };
    // The test runs on after a `break`, so it must change nothing.
    let guard = match (&mut breakless, is_done) {
        (Some(guard), Some(is_done)) if state(cx) == before => Some((guard.begin_body(cx, is_done)?, guard)),
        _ => None,
    };
    let is_breakless = guard.is_some();
    let loops_before = cx.needs.loops_met;
    // Direct3D 9 has no `continue`.
    let needs_scope = cx.is_for_direct3d9() && node.exits.contains(Exits::CONTINUE) && cx.builder.is_reachable();
    let scope = needs_scope.then(|| begin_scope(cx)).transpose()?;
    cx.jumps.on_continue = scope.map(Continue::Exit).or(on_continue);
    block(cx, node.body)?;
    if scope.is_some() {
        cx.slots.end(&mut cx.builder);
    }
    if let Some((branch, guard)) = guard {
        guard.end_body(cx, branch);
        guard.step(cx, |cx| step(cx, node))?;
        cx.slots.repeat(&mut cx.builder, label);
    } else {
        end_trip(cx, label, id)?;
    }
    cx.begin_operation(location);
    cx.slots.end(&mut cx.builder);
    let can_jump = cx.options.direct3d9.is_some_and(|it| it.flow == FlowControl::Dynamic);
    let has_jumps = needs_scope && can_jump || cx.needs.loops_met > loops_before;
    indexed_loops::settle(cx, Rolled { site, opener, is_done, has_jumps, is_breakless });
    if let Some(breakless) = breakless {
        breakless.end_loop(cx);
    }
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

/// Leaves the loop unless its condition holds. Returns what makes it leave, if that is decided only at run time.
fn test(cx: &mut Context<'_>, node: &Loop, label: Label) -> Result<Option<Value>> {
    let Some(expression) = node.condition.filter(|_| cx.builder.is_reachable()) else { return Ok(None) };
    let condition = statement::condition(cx, expression)?;
    cx.begin_operation(cx.program[expression].location);
    match cx.builder.constant(condition) {
        Some(0) => cx.slots.exit(&mut cx.builder, label),
        Some(_) => {}
        None => return Ok(Some(exit_unless(cx, condition, label))),
    }
    Ok(None)
}

fn exit_unless(cx: &mut Context<'_>, condition: Value, label: Label) -> Value {
    let is_done = cx.builder.unary(Op::Not, condition);
    let branch = cx.slots.begin_if(&mut cx.builder, is_done, Hint::None);
    cx.slots.exit(&mut cx.builder, label);
    cx.slots.end_if(&mut cx.builder, branch);
    is_done
}

/// How far a loop is unrolled.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Until {
    Trips(u32),
    /// It ends, or arrays bound it.
    Done,
    /// The same, but if that fails the next attempt leaves it rolled.
    InDoubt,
}

fn unroll(cx: &mut Context<'_>, id: LoopId, site: LoopSite, until: Until) -> Result<()> {
    let location = cx.location();
    let (label, mut search) = (begin_scope(cx)?, Search::default());
    let ended = unroll_trips(cx, id, site, label, until, &mut search);
    // A search for the end may have used up the limits on size. The next attempt does without that work.
    let has_failed = ended.as_ref().map_or(!cx.needs.has_new_cuts() && search.last_overrun.is_some(), |&ended| !ended);
    match search.last_overrun {
        _ if !has_failed => {}
        Some(trip) if cx.needs.last_trip(site).is_none() && (until != Until::InDoubt || cx.is_for_direct3d9()) => {
            cx.needs.cut(site, trip)
        }
        _ if until == Until::InDoubt => _ = cx.needs.request(site, Unrolling::Abandoned),
        _ => return ended.and_then(|_| endless(location)),
    }
    ended?;
    cx.begin_operation(location);
    cx.slots.end(&mut cx.builder);
    Ok(())
}

/// Whether the loop ends within [`MOST_TRIPS`].
fn unroll_trips(
    cx: &mut Context<'_>,
    id: LoopId,
    site: LoopSite,
    label: Label,
    until: Until,
    search: &mut Search,
) -> Result<bool> {
    let (node, last_trip, mut first_condition) = (&cx.program[id], cx.needs.last_trip(site), None);
    // Whether a jump may have cut a trip short at run time.
    let mut has_jumped = false;
    for trip in (0..).take_while(|&trip| until != Until::Trips(trip)) {
        cx.spend(1)?;
        let mark = variables::mark(cx);
        cx.path.push(Step::Trip(id, trip));
        let condition = if node.tests_first || trip > 0 { test(cx, node, label)? } else { None };
        first_condition = first_condition.or(condition);
        let is_over = trip + 1 == MOST_TRIPS && !matches!(until, Until::Trips(_));
        let mut is_last = is_over || !cx.builder.is_reachable();
        if !is_last {
            let (start, is_watched) = (cx.builder.size(), condition.is_some() || has_jumped && cx.watch.is_none());
            // Such a trip may run off an array too, but that does not end a loop which has a count of its own.
            let watch = unrolled_trip(cx, node, label, is_watched)?.filter(|_| condition.is_some());
            has_jumped = has_jumped || !node.exits.is_empty() && branches_since(cx, start);
            is_last = last_trip == Some(trip) || watch.as_ref().is_some_and(|watch| watch.is_last);
            if let Some(watch) = watch {
                cx.watch.iter_mut().filter(|_| trip == 0).for_each(|outer| outer.absorb(&watch));
                search.take_in(trip, watch);
            }
        }
        cx.path.pop();
        variables::release(cx, mark);
        if is_over && cx.builder.is_reachable() {
            // The count may come from an earlier loop that was left rolled.
            first_condition.into_iter().for_each(|condition| cx.needs.prefer_constant(&cx.builder, condition));
            return Ok(false);
        }
        if is_last {
            break;
        }
    }
    Ok(true)
}

fn branches_since(cx: &Context<'_>, start: usize) -> bool {
    (start..cx.builder.size()).any(|at| matches!(cx.builder[Value::new(at)].op, Op::If | Op::Switch))
}

#[cold]
fn endless(location: Location) -> Result<()> {
    let message = format!(
        "unable to unroll loop, loop does not appear to terminate in a timely manner ({MOST_TRIPS} iterations); \
         use the [unroll(n)] attribute to force an exact higher number"
    );
    fail(CANNOT_UNROLL, location, message)
}

/// The body and the step. A trip `is_watched` if only at run time is it known to happen.
fn unrolled_trip(cx: &mut Context<'_>, node: &Loop, label: Label, is_watched: bool) -> Result<Option<Watch>> {
    let scope = node.exits.contains(Exits::CONTINUE).then(|| begin_scope(cx)).transpose()?;
    cx.jumps = Jumps { on_break: Some(label), on_continue: scope.map(Continue::Exit), ..cx.jumps };
    // What follows a `continue` is under a condition too.
    let depth = cx.builder.depth() - usize::from(scope.is_some());
    let outer = is_watched.then(|| cx.watch.replace(Watch::new(label, depth, cx.slots.top(), cx.builder.size())));
    block(cx, node.body)?;
    if is_watched {
        overrun::undo_poison(cx);
    }
    if scope.is_some() {
        cx.slots.end(&mut cx.builder);
    }
    step(cx, node)?;
    if is_watched {
        overrun::undo_poison(cx);
    }
    Ok(outer.and_then(|outer| std::mem::replace(&mut cx.watch, outer)))
}
