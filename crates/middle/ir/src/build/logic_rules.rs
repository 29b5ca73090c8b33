//! Rewrites of bools and of `select`.

use super::builder::Builder;
use crate::function::{Rules, Value};
use crate::op::Op;
use crate::types::Type;

/// Comparisons that are each other's negation. An ordered float comparison has none: both are false for NaN.
const OPPOSITES: [[Op; 2]; 4] = [[Op::IEq, Op::INe], [Op::ULt, Op::UGe], [Op::ILt, Op::IGe], [Op::FEq, Op::FNe]];

pub(super) fn connective(builder: &mut Builder, op: Op, operands: &[Value]) -> Option<Value> {
    let &[left, right] = operands else { return negate(builder, operands[0]) };
    let negates = |a: Value, b: Value| builder.matches(a, Op::Not) == Some([b]);
    match (op, builder.constant(right).map(|bits| bits != 0)) {
        (Op::And, Some(true)) | (Op::Or | Op::Xor, Some(false)) => Some(left),
        (Op::And | Op::Or, Some(_)) => Some(right),
        (_, Some(_)) => Some(builder.unary(Op::Not, left)),
        _ if left == right => Some(if op == Op::Xor { builder.bool(false) } else { left }),
        _ if negates(left, right) || negates(right, left) => Some(builder.bool(op != Op::And)),
        _ => None,
    }
}

fn negate(builder: &mut Builder, operand: Value) -> Option<Value> {
    let op = builder[operand].op;
    if op == Op::Not {
        return Some(builder.operand(operand, 0));
    }
    let pair = OPPOSITES.iter().find(|pair| pair.contains(&op))?;
    let compared: [Value; 2] = builder.matches(operand, op)?;
    Some(builder.apply(pair[usize::from(op == pair[0])], &compared))
}

pub(super) fn select(builder: &mut Builder, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
    if let Some(truth) = builder.truth(condition) {
        return Some(if truth { if_true } else { if_false });
    }
    if if_true == if_false || builder.is_arbitrary(if_false) {
        return Some(if_true);
    }
    if builder.is_arbitrary(if_true) {
        return Some(if_false);
    }
    if let Some([negated]) = builder.matches(condition, Op::Not) {
        return Some(builder.select(negated, if_false, if_true));
    }
    let arm = |value: Value, index: usize| match builder.matches::<3>(value, Op::Select) {
        Some(inner) if inner[0] == condition => inner[index],
        _ => value,
    };
    let arms = (arm(if_true, 1), arm(if_false, 2));
    if arms != (if_true, if_false) {
        return Some(builder.select(condition, arms.0, arms.1));
    }
    match builder[if_true].ty {
        Type::Bool => select_bool(builder, condition, if_true, if_false),
        Type::Int if (builder.constant(if_true), builder.constant(if_false)) == (Some(u32::MAX), Some(0)) => {
            Some(builder.convert(Op::Bitcast, Type::Int, condition))
        }
        Type::Double | Type::Object => None,
        _ => select_bound(builder, condition, if_true, if_false),
    }
}

fn select_bool(builder: &mut Builder, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
    let known = |value: Value, on_path: bool| {
        if value == condition { Some(on_path) } else { builder.constant(value).map(|bits| bits != 0) }
    };
    match (known(if_true, true), known(if_false, false)) {
        (Some(false), Some(true)) => Some(builder.unary(Op::Not, condition)),
        (_, Some(false)) => Some(builder.binary(Op::And, condition, if_true)),
        (Some(true), _) => Some(builder.binary(Op::Or, condition, if_false)),
        _ => None,
    }
}

/// `a < b ? a : b` and its like.
fn select_bound(builder: &mut Builder, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
    let [in_order, swapped] = match builder[condition].op {
        Op::ILt => [Op::IMin, Op::IMax],
        Op::IGe => [Op::IMax, Op::IMin],
        Op::ULt => [Op::UMin, Op::UMax],
        Op::UGe => [Op::UMax, Op::UMin],
        Op::FLt if builder.allows(Rules::Relaxed) => [Op::FMin, Op::FMax],
        Op::FGe if builder.allows(Rules::Relaxed) => [Op::FMax, Op::FMin],
        _ => return None,
    };
    let op = match *builder.operands(condition) {
        [a, b] if (a, b) == (if_true, if_false) => in_order,
        [a, b] if (b, a) == (if_true, if_false) => swapped,
        _ => return None,
    };
    Some(builder.binary(op, if_true, if_false))
}
