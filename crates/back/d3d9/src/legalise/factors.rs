//! Finds the products that differ only by a literal, as the taps of an unrolled blur do. With the literal outside they
//! share one multiplication, and each is left with a `mad`.
//!
//! ```text
//! (a * 2) * b          (a * b) * 2
//! (a * 3) * b    ->    (a * b) * 3
//! ```

use hlslc_ir::{Function, Liveness, Op, Rules, Value};
use rustc_hash::FxHashMap;

/// How many products have each pair of factors.
pub(super) struct SharedFactors(FxHashMap<(Op, [Value; 2]), u32>);

impl SharedFactors {
    pub fn of(function: &Function, liveness: &Liveness) -> Self {
        let mut counts = FxHashMap::default();
        for value in liveness.values() {
            if let Some((factors, _)) = split(function, value) {
                *counts.entry((function[value].op, factors)).or_default() += 1;
            }
        }
        Self(counts)
    }

    /// The operands that `value` shares with others, and its own literal.
    pub fn regrouped(&self, function: &Function, value: Value) -> Option<([Value; 2], f32)> {
        split(function, value).filter(|&(factors, _)| self.0[&(function[value].op, factors)] > 2)
    }
}

/// The operands of a product or a quotient without their literal factor, and that factor.
#[inline]
fn split(function: &Function, value: Value) -> Option<([Value; 2], f32)> {
    let [left, right] = function.matches(value, Op::FMul).or(function.matches(value, Op::FDiv))?;
    let scaled = |operand: Value| match (function[operand].op, function.operands(operand)) {
        _ if function[operand].is_precise() => None,
        (Op::FMul, &[inner, scale]) => Some((inner, function.float_constant(scale)? as f32)),
        (Op::FNeg, &[inner]) => Some((inner, -1.0)),
        _ => None,
    };
    if function.rules < Rules::Relaxed || function[value].is_precise() {
        return None;
    }
    match (scaled(left), scaled(right)) {
        (Some((left, scale)), _) => Some(([left, right], scale)),
        (_, Some((right, scale))) if function[value].op == Op::FMul => Some(([left, right], scale)),
        _ => None,
    }
}
