//! Moves gradients out of flow that varies between pixels, together with what they are computed from. A pixel's
//! neighbours then have the operand too.
//!
//! ```text
//! if varying                %1 = fmul a, b
//!   %1 = fmul a, b          %2 = ddx_coarse %1
//!   %2 = ddx_coarse %1  ->  if varying
//! ```

use hlslc_ir::{Contents, Function, Op, Value};
use rustc_hash::FxHashMap;

use crate::hoist::Hoist;
use crate::rebuild::Input;
use crate::uniformity::Uniformity;

pub(crate) fn run(input: Input<'_>) -> Option<Function> {
    let function = input.function;
    if !function.contents.contains(Contents::GRADIENT)
        || !function.contents.intersects(Contents::BRANCH | Contents::LOOP)
    {
        return None;
    }
    let uniformity = Uniformity::of(input);
    // For each value in varying flow that depends on nothing else there: the construct that it can go before.
    let mut movable = FxHashMap::<Value, Value>::default();
    let mut pending = Vec::new();
    for value in input.walk().filter(|&value| !function[value].is_free()) {
        let Some(start) = uniformity.divergence(value) else { continue };
        let is_available =
            |operand: &Value| *operand < start || function[*operand].is_free() || movable.contains_key(operand);
        if (function[value].op.is_pure() || function[value].op.is_gradient())
            && function.operands(value).iter().all(is_available)
        {
            movable.insert(value, start);
            pending.extend(needs_neighbours(input, value).then_some((value, start)));
        }
    }
    let mut plan = Hoist::default();
    let mut moved = FxHashMap::<Value, Value>::default();
    pending.sort_by_key(|&(_, start)| std::cmp::Reverse(start));
    while let Some((value, start)) = pending.pop() {
        if value >= start && movable.contains_key(&value) && !moved.contains_key(&value) {
            moved.insert(value, start);
            plan.0.entry(start).or_default().push(value);
            pending.extend(function.operands(value).iter().map(|&operand| (operand, start)));
        }
    }
    plan.0.values_mut().for_each(|values| values.sort_unstable());
    plan.run(input)
}

/// Whether this is a gradient of something that has to be computed. Every pixel has the inputs and the constants.
pub(crate) fn needs_neighbours(Input { function, options, .. }: Input<'_>, value: Value) -> bool {
    let op = function[value].op;
    op.is_gradient() && {
        let measured = if op.is_access() { function.access(value).coordinates } else { function.operands(value) };
        // On Direct3D 9 they must not even pass through a temporary.
        let is_one_input =
            |&operand: &Value| function[operand].op == Op::Input && function.side_by_side(measured[0], operand);
        measured.iter().any(|&operand| !function[operand].is_free())
            || options.direct3d9.is_some() && (op == Op::SampleBias || !measured.iter().all(is_one_input))
    }
}
