//! Removes the control flow that the builder cannot see through in one walk:
//!
//! - a loop parameter that never changes, even by way of other parameters and phis, becomes its first value;
//! - a loop that never repeats, and a switch on a constant, become scopes;
//! - an operation on a phi moves into the arms if it folds in every one. It never moves across a `continue`.
//!
//! ```text
//! %1 = phi 2, 3
//! %2 = imul %1, 4      ->   %2 = phi 8, 12
//! ```

use hlslc_ir::{Contents, Function, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::rebuild::{Rebuilder, Rewrite};
use crate::subject::Subject;

/// How many phis and parameters are followed to show that one parameter never changes.
const REACH: usize = 64;

pub fn run(subject: Subject<'_>) -> Option<Function> {
    let function = subject.function;
    if !function.contents.intersects(Contents::BRANCH | Contents::LOOP | Contents::FAR_EXIT) {
        return None;
    }
    let mut plan = Simplify { unchanged: unchanged_parameters(subject), makes_scopes: true, ..Simplify::default() };
    let (mut folded, mut is_foldable) = (FxHashMap::default(), FxHashSet::default());
    let (mut loops, mut has_work) = (0, !plan.unchanged.is_empty());
    for value in subject.walk() {
        let (op, operands) = (function[value].op, function.operands(value));
        let mut variables = operands.iter().filter(|&&operand| function.wide_constant(operand).is_none());
        match op {
            Op::Loop => loops += 1,
            Op::Continue => drop(plan.repeating.insert(operands[0])),
            Op::If => {
                let [first, second] = function.arms(value).map(|arm| function.falls_out(value, arm));
                has_work |= first && !second;
            }
            Op::Phi if variables.next().is_none() => drop(is_foldable.insert(value)),
            _ if op.is_arithmetic() && !is_foldable.is_empty() => {
                if let (Some(&only), None) = (variables.next(), variables.next())
                    && is_foldable.contains(&only)
                    && subject.liveness.uses(only) == 1
                {
                    folded.insert(only, value);
                    is_foldable.insert(value);
                }
            }
            _ => {}
        }
    }
    if !has_work && plan.repeating.len() >= loops && folded.is_empty() {
        return None;
    }
    let mut rebuilder = Rebuilder::new(subject);
    rebuilder.folded_into_arms = folded;
    Some(rebuilder.run(&mut plan))
}

/// Only the first of the three, which makes no scope.
pub fn run_on_parameters(subject: Subject<'_>) -> Option<Function> {
    let mut plan = Simplify { unchanged: unchanged_parameters(subject), makes_scopes: false, ..Simplify::default() };
    if !plan.unchanged.is_empty() { Some(Rebuilder::new(subject).run(&mut plan)) } else { None }
}

fn unchanged_parameters(subject: Subject<'_>) -> FxHashSet<Value> {
    let function = subject.function;
    if !function.contents.contains(Contents::LOOP) {
        return FxHashSet::default();
    }
    let parameters = subject.walk().filter(|&value| function[value].op == Op::Param);
    parameters.filter(|&parameter| is_unchanged(function, function.loop_of(parameter).0, parameter)).collect()
}

/// Whether nothing but its first value can flow into a parameter.
fn is_unchanged(function: &Function, opener: Value, parameter: Value) -> bool {
    let first = function.operand(parameter, 0);
    let mut found = SmallVec::<[Value; 8]>::from_slice(&[parameter]);
    let mut visited = 0;
    while let Some(&value) = found.get(visited) {
        visited += 1;
        for &operand in function.operands(value).iter().filter(|&&operand| operand != first) {
            if operand < opener || !matches!(function[operand].op, Op::Phi | Op::Param) || found.len() == REACH {
                return false;
            }
            if !found.contains(&operand) {
                found.push(operand);
            }
        }
    }
    true
}

#[derive(Default)]
struct Simplify {
    unchanged: FxHashSet<Value>,
    repeating: FxHashSet<Value>,
    makes_scopes: bool,
}

impl Rewrite for Simplify {
    fn construct(&mut self, rebuilder: &mut Rebuilder<'_>, opener: Value) {
        let old = rebuilder.old;
        let only_region = match old[opener].op {
            Op::Loop => {
                for parameter in old.carried(opener).filter(|parameter| self.unchanged.contains(parameter)) {
                    let first = rebuilder.get(old.operand(parameter, 0));
                    rebuilder.set(parameter, first);
                }
                if self.repeating.contains(&opener) { None } else { Some(old.region_after(opener)) }
            }
            Op::Switch => {
                let selector = rebuilder.get(old.operand(opener, 0));
                rebuilder.builder.constant(selector).map(|bits| old.region_after(old.case_for(opener, bits)))
            }
            _ => None,
        };
        let (Some(region), true) = (only_region, self.makes_scopes) else {
            return rebuilder.copy_construct(self, opener);
        };
        let mark = rebuilder.slots.top();
        rebuilder.open(opener);
        rebuilder.copy_as_scope(self, region);
        rebuilder.close();
        rebuilder.slots.release(mark);
    }
}
