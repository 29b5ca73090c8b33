//! Finds the rolled loops that run at most once, which fxc warns of.

use hlslc_ir::evaluate::evaluate;
use hlslc_ir::{Function, Op, Region, Value};
use smallvec::SmallVec;

/// How many branches of a loop are tried, and how many operations back each condition is traced.
const MOST_TESTS: usize = 3;
const REACH: u32 = 6;

/// Whether no jump starts another trip. fxc misses that after a test, if both arms of a later branch leave.
pub fn never_repeats(function: &Function, opener: Value) -> bool {
    let body = function.region_after(opener);
    if body.values().rev().any(|value| function.matches(value, Op::Continue) == Some([opener])) {
        return false;
    }
    function[function.terminator(body)].op != Op::End || constructs(function, body).count() == 1
}

/// Those that lie directly in a region.
fn constructs(function: &Function, region: Region) -> impl Iterator<Item = Value> {
    let after =
        |&value: &Value| Some(if function[value].op.opens_construct() { function.end(value) } else { value }.next());
    let steps = std::iter::successors(Some(region.start), after).take_while(move |&value| value < region.end);
    steps.filter(|&value| function[value].op.opens_construct())
}

/// Whether a test is known to leave the loop in one of its first `passes`. Where it `may_continue`, only the first test
/// is sure to be met.
pub fn is_left_within(function: &Function, opener: Value, passes: u32, may_continue: bool) -> bool {
    let leaves = |branch: Value, pass| {
        let Some(bits) = known(function, opener, function.operand(branch, 0), pass, REACH) else { return false };
        let arm = function.arms(branch)[usize::from(bits == 0)];
        function.matches(function.terminator(arm), Op::Exit) == Some([opener])
            && (!may_continue || constructs(function, arm).next().is_none())
    };
    let mut tests = constructs(function, function.region_after(opener))
        .take(if may_continue { 1 } else { MOST_TESTS })
        .filter(|&it| function[it].op == Op::If);
    tests.any(|branch| (0..passes).any(|pass| leaves(branch, pass)))
}

/// The bits of a value in one pass through the loop, counting from 0, if constants decide them.
fn known(function: &Function, opener: Value, value: Value, pass: u32, reach: u32) -> Option<u64> {
    if let Some(bits) = function.wide_constant(value) {
        return Some(bits);
    }
    let (op, operands, reach) = (function[value].op, function.operands(value), reach.checked_sub(1)?);
    match (op, operands) {
        _ if value < opener => None,
        (Op::Param, &[first, ..]) if pass == 0 => function.wide_constant(first),
        (Op::Param, &[_, next]) => known(function, opener, next, pass - 1, reach),
        _ if op.is_arithmetic() => {
            let bits = operands.iter().map(|&operand| known(function, opener, operand, pass, reach));
            let bits: SmallVec<[u64; 3]> = bits.collect::<Option<_>>()?;
            Some(evaluate(op, function[value].ty, function[operands[0]].ty, &bits))
        }
        _ => None,
    }
}
