//! Speculates both arms of a small branch, and selects between the results.
//!
//! ```text
//! %0 = if c
//!   %1 = fadd a, b            %1 = fadd a, b
//!   exit %0                   %2 = select c, %1, a
//! else                  ->
//!   exit %0
//! end
//! %2 = phi %1, a
//! ```

use hlslc_ir::{Contents, FETCH_COST, Function, Group, Hint, Op, Value};
use rustc_hash::FxHashSet;

use crate::analysis::static_flow::{can_speculate, cannot_branch, must_branch};
use crate::analysis::uniformity::Uniformity;
use crate::rebuild::{Rebuilder, Rewrite};
use crate::subject::Subject;

struct Candidate {
    opener: Value,
    is_possible: bool,
    cost: u32,
    has_gradient: bool,
}

pub fn run(subject: Subject<'_>) -> Option<Function> {
    let function = subject.function;
    if !function.contents.contains(Contents::BRANCH) {
        return None;
    }
    let moves_gradients = function.contents.contains(Contents::GRADIENT) && !subject.options.target.guards_descriptors;
    let uniformity = if moves_gradients { Some(Uniformity::of(subject)) } else { None };
    let mut flattened = FxHashSet::default();
    let mut open = Vec::<Candidate>::new();
    let mut previous = (Op::Nop, Group::default());
    for value in subject.walk().filter(|&value| !function[value].is_free()) {
        let op = function[value].op;
        if op.opens_construct() {
            open.push(Candidate { opener: value, is_possible: op == Op::If, cost: 0, has_gradient: false });
        } else if let Some(inner) = open.pop_if(|_| op == Op::End) {
            let around = open.iter().map(|outer| outer.opener);
            let is_flattened = inner.is_possible
                && (cannot_branch(subject, inner.opener, around)
                    || is_worthwhile(subject, &inner, uniformity.as_ref()));
            if is_flattened {
                flattened.insert(inner.opener);
            }
            if let Some(outer) = open.last_mut() {
                outer.is_possible &= is_flattened || can_speculate(subject, inner.opener);
                outer.cost += if is_flattened { inner.cost } else { FETCH_COST };
                outer.has_gradient |= inner.has_gradient;
            }
        } else if let Some(branch) = open.last_mut() {
            branch.has_gradient |= op.is_gradient();
            branch.is_possible &= match op {
                Op::Exit => function.operand(value, 0) == branch.opener,
                Op::Discard => true,
                _ => !op.writes() && !op.is_jump() && !op.is_convergent() && !subject.needs_its_guard(value),
            };
            // The lanes of one vector operation count once.
            let current = (op, function.group(value));
            let is_next_lane = std::mem::replace(&mut previous, current) == current;
            branch.cost += match subject.options.target.counts_slots {
                true => slots(function, value, is_next_lane),
                false if is_next_lane => 0,
                false => op.cost(),
            };
        }
    }
    let mut plan = Flatten { flattened, path: Vec::new() };
    if plan.flattened.is_empty() { None } else { Some(Rebuilder::new(subject).run(&mut plan)) }
}

/// As fxc counts them, for whether a branch stays decides which register the application finds its `bool` in.
fn slots(function: &Function, value: Value, is_next_lane: bool) -> u32 {
    match function[value].op {
        Op::Dot | Op::Rcp | Op::Rsq | Op::Exp2 | Op::Log2 => 1,
        Op::Sqrt => 2,
        Op::Sin | Op::Cos => 4,
        _ if is_next_lane => 0,
        Op::FAdd if function.operands(value).iter().any(|&term| function[term].op == Op::FMul) => 0,
        Op::Uniform | Op::LoadTable => FETCH_COST,
        op => op.cost(),
    }
}

fn is_worthwhile(subject: Subject<'_>, branch: &Candidate, uniformity: Option<&Uniformity>) -> bool {
    let hint = subject.function[branch.opener].hint();
    // A gradient needs its neighbours to have run the same code.
    let is_needed = branch.has_gradient && uniformity.is_some_and(|uniformity| uniformity.varies(branch.opener));
    match (hint, subject.options.default_hint) {
        _ if hint == Hint::Keep || must_branch(subject, branch.opener) => false,
        (Hint::Flatten, _) | (_, Hint::Flatten) => true,
        (_, Hint::Keep) => is_needed,
        _ => is_needed || branch.cost <= subject.options.target.cheap_branch,
    }
}

struct Flatten {
    flattened: FxHashSet<Value>,
    /// The conditions of the flattened arms around the copy, and whether each is the first arm.
    path: Vec<(Value, bool)>,
}

impl Rewrite for Flatten {
    fn construct(&mut self, rebuilder: &mut Rebuilder<'_>, opener: Value) {
        if !self.flattened.contains(&opener) {
            return rebuilder.copy_construct(self, opener);
        }
        let old = rebuilder.old;
        let condition = rebuilder.get(old.operand(opener, 0));
        for (arm, is_first) in old.arms(opener).into_iter().zip([true, false]) {
            self.path.push((condition, is_first));
            for value in rebuilder.subject.steps(arm) {
                match old[value].op {
                    Op::If | Op::Loop => self.construct(rebuilder, value),
                    Op::Exit => {}
                    _ => self.instruction(rebuilder, value),
                }
            }
            self.path.pop();
        }
        for phi in old.carried(old.end(opener)).filter(|&phi| rebuilder.subject.liveness.is_live(phi)) {
            let [if_true, if_false] = [0, 1].map(|arm| rebuilder.get(old.operand(phi, arm)));
            rebuilder.builder.origin = old.origin(opener);
            let selected = rebuilder.builder.select(condition, if_true, if_false);
            rebuilder.set(phi, selected);
        }
    }

    fn instruction(&mut self, rebuilder: &mut Rebuilder<'_>, value: Value) {
        let Some([condition]) = rebuilder.old.matches(value, Op::Discard) else {
            rebuilder.copy(value);
            return;
        };
        let mut condition = rebuilder.get(condition);
        let builder = &mut rebuilder.builder;
        builder.origin = rebuilder.old.origin(value);
        for &(taken, is_first) in self.path.iter().rev() {
            let taken = if is_first { taken } else { builder.unary(Op::Not, taken) };
            condition = builder.binary(Op::And, taken, condition);
        }
        let discard = builder.emit(rebuilder.old[value], &[condition]);
        rebuilder.set(value, discard);
    }
}
