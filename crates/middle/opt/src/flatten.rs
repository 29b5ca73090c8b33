//! Runs both arms of a small branch and selects between the results.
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

use crate::direct3d9::{can_run_in_vain, cannot_branch, must_branch};
use crate::rebuild::{Input, Rebuilder, Rewrite};
use crate::uniformity::Uniformity;

/// The most vector instructions that both arms together may hold, unless the source asks for flattening.
const CHEAP: u32 = 12;
/// Direct3D 9's branches take seven slots, and its first hardware ran both arms anyway.
const CHEAP_ON_DIRECT3D9: u32 = FETCH_COST - 1;

struct Candidate {
    opener: Value,
    is_possible: bool,
    cost: u32,
    has_gradient: bool,
}

pub(crate) fn run(input: Input<'_>) -> Option<Function> {
    let function = input.function;
    if !function.contents.contains(Contents::BRANCH) {
        return None;
    }
    let uniformity = function.contents.contains(Contents::GRADIENT).then(|| Uniformity::of(input));
    let mut flattened = FxHashSet::default();
    let mut open = Vec::<Candidate>::new();
    let mut previous = (Op::Nop, Group::default());
    for value in input.walk().filter(|&value| !function[value].is_free()) {
        let op = function[value].op;
        if op.opens_construct() {
            open.push(Candidate { opener: value, is_possible: op == Op::If, cost: 0, has_gradient: false });
        } else if let Some(inner) = open.pop_if(|_| op == Op::End) {
            let around = open.iter().map(|outer| outer.opener);
            let is_flattened = inner.is_possible
                && (cannot_branch(input, inner.opener, around) || is_worthwhile(input, &inner, uniformity.as_ref()));
            flattened.extend(is_flattened.then_some(inner.opener));
            if let Some(outer) = open.last_mut() {
                outer.is_possible &= is_flattened || can_run_in_vain(input, inner.opener);
                outer.cost += if is_flattened { inner.cost } else { FETCH_COST };
                outer.has_gradient |= inner.has_gradient;
            }
        } else if let Some(branch) = open.last_mut() {
            branch.has_gradient |= op.is_gradient();
            branch.is_possible &= match op {
                Op::Exit => function.operand(value, 0) == branch.opener,
                _ => op == Op::Discard || !op.writes() && !op.is_jump(),
            };
            // The lanes of one vector operation count once.
            let current = (op, function.group(value));
            let is_next_lane = std::mem::replace(&mut previous, current) == current;
            branch.cost += match input.options.direct3d9 {
                Some(_) => cost_on_direct3d9(function, value, is_next_lane),
                None if is_next_lane => 0,
                None => op.cost(),
            };
        }
    }
    (!flattened.is_empty()).then(|| Rebuilder::new(input).run(&mut Flatten { flattened, path: Vec::new() }))
}

/// In instructions, as fxc counts: whether a branch stays decides if its `bool` is in a `b#` or a `c#` register.
fn cost_on_direct3d9(function: &Function, value: Value, is_next_lane: bool) -> u32 {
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

fn is_worthwhile(input: Input<'_>, branch: &Candidate, uniformity: Option<&Uniformity>) -> bool {
    let hint = input.function[branch.opener].hint();
    // A gradient needs its neighbours to have run the same code.
    let is_needed = branch.has_gradient && uniformity.is_some_and(|uniformity| uniformity.varies(branch.opener));
    match (hint, input.options.default_hint) {
        (Hint::Keep, _) => false,
        _ if must_branch(input, branch.opener) => false,
        (Hint::Flatten, _) | (_, Hint::Flatten) => true,
        (_, Hint::Keep) => is_needed,
        _ => is_needed || branch.cost <= if input.options.direct3d9.is_some() { CHEAP_ON_DIRECT3D9 } else { CHEAP },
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
            for value in rebuilder.input.steps(arm) {
                match old[value].op {
                    Op::If | Op::Loop => self.construct(rebuilder, value),
                    Op::Exit => {}
                    _ => self.instruction(rebuilder, value),
                }
            }
            self.path.pop();
        }
        for phi in old.carried(old.end(opener)).filter(|&phi| rebuilder.input.liveness.is_live(phi)) {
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
