//! Moves gradients out of flow that varies between pixels, together with what they are computed from. A pixel's
//! neighbours then have the operand too.
//!
//! ```text
//! if varying                %1 = fmul a, b
//!   %1 = fmul a, b          %2 = ddx_coarse %1
//!   %2 = ddx_coarse %1  ->  if varying
//! ```

use hlslc_ir::{Contents, Function, Value};
use rustc_hash::FxHashMap;

use super::hoist::Hoist;
use crate::analysis::uniformity::{Uniformity, needs_neighbours};
use crate::subject::Subject;

pub fn run(subject: Subject<'_>) -> Option<Function> {
    let function = subject.function;
    if !function.contents.contains(Contents::GRADIENT)
        || subject.options.target.guards_descriptors
        || !function.contents.intersects(Contents::BRANCH | Contents::LOOP)
    {
        return None;
    }
    let uniformity = Uniformity::of(subject);
    // For each value in varying flow that depends on nothing else there: the construct that it can go before.
    let mut movable = FxHashMap::<Value, Value>::default();
    let mut pending = Vec::new();
    for value in subject.walk().filter(|&value| !function[value].is_free()) {
        let Some(start) = uniformity.divergence(value) else { continue };
        let is_available =
            |operand: &Value| *operand < start || function[*operand].is_free() || movable.contains_key(operand);
        if (function[value].op.is_pure() || function[value].op.is_gradient())
            && function.operands(value).iter().all(is_available)
        {
            movable.insert(value, start);
            if needs_neighbours(subject, value) {
                pending.push((value, start));
            }
        }
    }
    let mut plan = Hoist::default();
    pending.sort_by_key(|&(_, start)| std::cmp::Reverse(start));
    while let Some((value, start)) = pending.pop() {
        if value >= start && movable.remove(&value).is_some() {
            plan.0.entry(start).or_default().push(value);
            pending.extend(function.operands(value).iter().map(|&operand| (operand, start)));
        }
    }
    plan.0.values_mut().for_each(|values| values.sort_unstable());
    plan.run(subject)
}
