//! Builds loops, rolled or unrolled.

use hlslc_base::source::Location;
use hlslc_ir::{Hint, Label, LoopSite, Op, Value};
use hlslc_sema::tree::{BinaryOperator, Exits, ExpressionId, ExpressionKind, Loop, LoopHint, LoopId, Program};
use hlslc_target::FlowControl;

use super::branch_doubts::writes_memory;
use super::breakless::Breakless;
use super::expression::{evaluate, scalar};
use super::statement::{self, block};
use super::walker::{Continue, Jumps, Walker};
use super::{single_trip, unrolling};
use crate::emit::{Emitter, Unrolled, Values};
use crate::error::{Result, fail, message};
use crate::lvalue::{GuardedTrip, Overruns, overrun};
use crate::plan::{Rolled, Step, Unrolling};

/// Where nothing limits the trips of an unrolled loop, fxc gives up at this many.
const MOST_TRIPS: u32 = 1024;
/// DXC has no limit for a loop whose trips it can count.
const MOST_COUNTED_TRIPS: u32 = 1 << 16;

#[inline(never)]
pub fn run(cx: &mut Walker<'_>, id: LoopId, location: Location) -> Result<()> {
    let outer = cx.jumps;
    let (node, site) = (&cx.program[id], cx.code.needs.sites.of(&mut cx.path, id, location));
    cx.loops_met += u32::from(!matches!(node.hint, LoopHint::Unroll(_)));
    let can_roll = cx.code.target.flow > FlowControl::None;
    let until = match (node.hint, cx.code.needs.unrolling(site)) {
        (LoopHint::Unroll(most), _) if !cx.code.target.unroll_is_a_hint => {
            let given = most.map(|most| scalar(cx, most)).transpose()?;
            let most = given.and_then(|most| cx.code.constant(most));
            if given.is_some() && most.is_none_or(|most| (most as i32) < 0) {
                cx.code.object(message::unroll_count(location));
            }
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
    cx.code.begin_operation(location);
    let (is_asked, around) = (!can_roll || matches!(node.hint, LoopHint::Unroll(_)), cx.code.unrolled);
    let is_single = match until {
        Some(until) => {
            let is_needed = is_asked || cx.code.needs.unrolling(site) == Some(Unrolling::Required);
            cx.code.unrolled = around.max(if is_needed { Unrolled::AsByFxc } else { Unrolled::Unasked });
            let (unasked_loop, start) = (cx.unasked_loop, cx.code.body().end);
            if !is_needed {
                cx.unasked_loop = Some((id, location));
            }
            let is_single = unroll(cx, id, site, until)?;
            cx.unasked_loop = unasked_loop;
            if !is_needed && writes_memory(&cx.code, start) {
                cx.code.builder.storage_mut().has_unrolled_writes = true;
            }
            is_single
        }
        None => unrolling::is_never_entered(cx, node)? || roll(cx, id, site)?,
    };
    cx.code.unrolled = around;
    if is_single && !is_asked && around < Unrolled::Unasked {
        cx.code.object(message::single_trip(location));
    }
    if is_single || !node.tests_first {
        // fxc unrolls these before it meets an index that would force it to.
        cx.code.needs.notices.retain(|notice| notice.location != location);
    }
    cx.jumps = outer;
    Ok(())
}

/// The last pass through its head in which a loop may end to count as one of a single trip. fxc does not follow the
/// counter of a `[fastopt]` loop.
fn single_passes(node: &Loop) -> u32 {
    1 + u32::from(node.tests_first && node.hint != LoopHint::FastOpt)
}

/// Says whether the loop is known to have at most one trip.
fn roll(cx: &mut Walker<'_>, id: LoopId, site: LoopSite) -> Result<bool> {
    let (node, location) = (&cx.program[id], cx.code.location());
    let (in_body, in_step) = (&cx.program[node.body_writes], &cx.program[node.step_writes]);
    // Any call may reach what an interface stands for.
    let mut written = cx.store.variables.slots(&cx.code, in_body.iter().chain(in_step).chain(&cx.code.needs.instances));
    let mut breakless = Breakless::new(cx, node);
    written.extend(breakless.iter().flat_map(Breakless::slots));
    cx.code.spend(written.len() as u32)?;
    cx.code.check_depth()?;
    let hint = match node.hint {
        LoopHint::Loop => Hint::Keep,
        LoopHint::FastOpt if cx.code.target.unroll_is_a_hint => Hint::Keep,
        LoopHint::Unroll(_) => Hint::Flatten,
        LoopHint::None | LoopHint::FastOpt => Hint::None,
    };
    let opener = Value::new(cx.code.size());
    let label = cx.code.slots.begin_loop(&mut cx.code.builder, hint, written.iter().copied());
    cx.code.builder.set_loop_site(Some(site));
    let on_continue = Some(Continue::Repeat(label, id));
    cx.jumps = Jumps { on_break: Some(label), on_continue, ..cx.jumps };
    let watched = if breakless.is_some() { &written[..] } else { &[] };
    let state = |cx: &Walker<'_>| watched.iter().map(|&slot| cx.code.slots.get(slot)).collect::<Values>();
    let before = state(cx);
    let is_done = if node.tests_first { test(cx, node, label)? } else { None };
    // The test runs on after a `break`, so it must change nothing.
    let guard = match (&mut breakless, is_done) {
        (Some(guard), Some(is_done)) if state(cx) == before => {
            Some((guard.begin_body(&mut cx.code, &mut cx.jumps, is_done)?, guard))
        }
        _ => None,
    };
    let is_breakless = guard.is_some();
    let loops_before = cx.loops_met;
    let has_continuing = cx.code.target.has_continuing && (node.step.is_some() || !node.tests_first);
    let needs_scope =
        (has_continuing || !cx.code.target.has_jumps) && node.exits.contains(Exits::CONTINUE) && cx.code.is_reachable();
    let scope = cx.code.scope_if(needs_scope)?;
    cx.jumps.on_continue = scope.map(Continue::Exit).or(on_continue);
    block(cx, node.body)?;
    cx.code.end_scope(scope);
    if let Some((branch, guard)) = guard {
        guard.end_body(&mut cx.code, branch);
        guard.step(cx, |cx| step(cx, node))?;
        cx.code.slots.repeat(&mut cx.code.builder, label);
    } else {
        end_trip(cx, label, id)?;
    }
    cx.code.begin_operation(location);
    cx.code.end();
    let can_jump = cx.code.target.flow == FlowControl::Dynamic;
    let has_jumps = needs_scope && can_jump || cx.loops_met > loops_before;
    let rolled = Rolled { site, opener, is_done, has_jumps, is_breakless };
    if cx.store.indexings.settle(&cx.code, &cx.code.interface, cx.code.target, rolled) {
        cx.code.needs.request(site, Unrolling::Preferred);
    }
    if let Some(breakless) = breakless {
        breakless.end_loop(&mut cx.code);
    }
    let may_continue = node.exits.contains(Exits::CONTINUE);
    Ok(cx.code[opener].op == Op::Loop
        && (single_trip::never_repeats(&cx.code, opener)
            || single_trip::is_left_within(&cx.code, opener, single_passes(node), may_continue)))
}

/// What a rolled loop does after its body and at each `continue`.
pub fn end_trip(cx: &mut Walker<'_>, label: Label, id: LoopId) -> Result<()> {
    let node = &cx.program[id];
    step(cx, node)?;
    if !node.tests_first {
        test(cx, node, label)?;
    }
    cx.code.slots.repeat(&mut cx.code.builder, label);
    Ok(())
}

fn step(cx: &mut Walker<'_>, node: &Loop) -> Result<()> {
    match node.step {
        Some(step) if cx.code.is_reachable() => evaluate(cx, step).map(drop),
        _ => Ok(()),
    }
}

/// Leaves the loop unless its condition holds. Returns what makes it leave, if that is decided only at run time.
fn test(cx: &mut Walker<'_>, node: &Loop, label: Label) -> Result<Option<Value>> {
    let (Some(expression), true) = (node.condition, cx.code.is_reachable()) else { return Ok(None) };
    let condition = statement::condition(cx, expression)?;
    cx.code.begin_operation(cx.program[expression].location);
    if let Some(bits) = cx.code.constant(condition) {
        if bits == 0 {
            cx.code.exit(label);
        }
        return Ok(None);
    }
    let is_done = cx.code.builder.unary(Op::Not, condition);
    cx.code.exit_if(is_done, label);
    Ok(Some(is_done))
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

/// Says whether the loop is known to have at most one trip.
fn unroll(cx: &mut Walker<'_>, id: LoopId, site: LoopSite, until: Until) -> Result<bool> {
    let location = cx.code.location();
    let (label, mut overruns) = (cx.code.begin_scope()?, Overruns::default());
    overruns.cut = cx.code.needs.last_trip(site);
    let ended = unroll_trips(cx, id, label, until, &mut overruns);
    // A search for the end may have used up the limits on size. The next attempt does without that work.
    let has_failed =
        ended.as_ref().map_or(!cx.code.needs.has_new_cuts() && overruns.last_overrun.is_some(), Option::is_none);
    let may_cut = until != Until::InDoubt || !cx.code.target.indexes_variables;
    match overruns.last_overrun {
        _ if !has_failed => {}
        Some(trip) if may_cut && overruns.cut.is_none() => cx.code.needs.cut(site, trip),
        _ if until == Until::InDoubt => _ = cx.code.needs.request(site, Unrolling::Abandoned),
        _ => return ended.and_then(|_| fail(message::cannot_unroll(location, MOST_TRIPS))),
    }
    let (node, whole_trips) = (&cx.program[id], ended?);
    cx.code.begin_operation(location);
    cx.code.end();
    Ok(whole_trips.is_some_and(|trips| trips < single_passes(node) + u32::from(!node.tests_first)))
}

/// If the loop ends within [`MOST_TRIPS`], how many trips reach their end. One that hangs on a test counts twice.
fn unroll_trips(
    cx: &mut Walker<'_>,
    id: LoopId,
    label: Label,
    until: Until,
    overruns: &mut Overruns,
) -> Result<Option<u32>> {
    let (node, mut first_condition) = (&cx.program[id], None);
    // Whether a jump may have cut a trip short at run time.
    let (mut has_jumped, mut whole_trips) = (false, 0);
    for trip in (0..).take_while(|&trip| until != Until::Trips(trip)) {
        cx.code.spend(1)?;
        let mark = cx.mark();
        cx.path.push(Step::Trip(id, trip));
        let condition = if node.tests_first || trip > 0 { test(cx, node, label)? } else { None };
        first_condition = first_condition.or(condition);
        if trip == 0
            && condition.is_some()
            && cx.code.target.flow == FlowControl::Static
            && node.hint == LoopHint::None
            && node.condition.is_some_and(|it| has_computed_bound(cx.program, it))
        {
            cx.code.object(message::breaks_unroll(cx.code.location()));
        }
        let is_counted = cx.code.target.unrolls_long_loops && first_condition.is_none() && !has_jumped;
        let is_over =
            trip + 1 >= if is_counted { MOST_COUNTED_TRIPS } else { MOST_TRIPS } && !matches!(until, Until::Trips(_));
        let mut is_last = is_over || !cx.code.is_reachable();
        if !is_last {
            let (start, is_guarded) = (cx.code.size(), condition.is_some() || has_jumped && cx.store.trip.is_none());
            // Such a trip may run off an array too, but that does not end a loop which has a count of its own.
            let guarded = condition.and(unrolled_trip(cx, node, label, is_guarded)?);
            if cx.code.is_reachable() {
                whole_trips += 1 + u32::from(condition.is_some());
            }
            has_jumped = has_jumped || !node.exits.is_empty() && branches_since(&cx.code, start);
            is_last = overruns.cut == Some(trip) || guarded.as_ref().is_some_and(|guarded| guarded.is_last);
            if let Some(guarded) = guarded {
                if let (0, Some(outer)) = (trip, &mut cx.store.trip) {
                    outer.absorb(&guarded);
                }
                overruns.take_in(trip, guarded);
            }
        }
        cx.path.pop();
        cx.release(mark);
        if is_over && cx.code.is_reachable() {
            // The count may come from an earlier loop that was left rolled.
            if let Some(condition) = first_condition {
                cx.code.needs.unroll_behind(&cx.code.builder, condition, None);
            }
            return Ok(None);
        }
        if is_last {
            break;
        }
    }
    Ok(Some(whole_trips))
}

/// Whether a condition ends in a comparison with the result of an operator, as `i < n - 1` does.
fn has_computed_bound(program: &Program, mut condition: ExpressionId) -> bool {
    while let ExpressionKind::Binary { steps, .. } = program[condition].kind
        && let Some(last) = program[steps].last()
    {
        if last.operator != BinaryOperator::And {
            return matches!(program[last.operand].kind, ExpressionKind::Binary { .. });
        }
        condition = last.operand;
    }
    false
}

fn branches_since(code: &Emitter<'_>, start: usize) -> bool {
    (start..code.size()).any(|at| matches!(code[Value::new(at)].op, Op::If | Op::Switch))
}

/// The body and the step. A trip `is_guarded` if only at run time is it known to happen.
fn unrolled_trip(cx: &mut Walker<'_>, node: &Loop, label: Label, is_guarded: bool) -> Result<Option<GuardedTrip>> {
    let scope = cx.code.scope_if(node.exits.contains(Exits::CONTINUE))?;
    cx.jumps = Jumps { on_break: Some(label), on_continue: scope.map(Continue::Exit), ..cx.jumps };
    // What follows a `continue` is under a condition too.
    let depth = cx.code.depth() - usize::from(scope.is_some());
    let outer = if is_guarded { cx.store.trip.replace(GuardedTrip::new(label, depth, &cx.code)) } else { None };
    block(cx, node.body)?;
    if is_guarded {
        overrun::undo_poison(&cx.store.trip, &mut cx.code);
    }
    cx.code.end_scope(scope);
    step(cx, node)?;
    if !is_guarded {
        return Ok(None);
    }
    overrun::undo_poison(&cx.store.trip, &mut cx.code);
    Ok(std::mem::replace(&mut cx.store.trip, outer))
}
