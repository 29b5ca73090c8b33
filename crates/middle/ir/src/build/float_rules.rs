//! Rewrites of float arithmetic. A rule that is not exact says which [`Rules`] it needs.

use smallvec::SmallVec;

use super::builder::Builder;
use crate::analysis::Range;
use crate::function::{Rules, Value};
use crate::op::Op;
use crate::types::Type;

/// Floats hold every integer up to this.
const EXACT_INTEGERS: i64 = 1 << f32::MANTISSA_DIGITS;
/// A device may flush any smaller half to zero.
const LEAST_NORMAL_HALF: f64 = 1.0 / 16384.0;

pub(super) fn simplify(builder: &mut Builder, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    match (op, operands) {
        (Op::Dot, _) => dot(builder, operands),
        (Op::Fma, &[a, b, c]) if ty == Type::Float && builder.allows(Rules::Relaxed) => split_fma(builder, a, b, c),
        (_, &[operand]) => unary(builder, op, ty, operand),
        (Op::FAdd, &[left, right]) => add(builder, left, right),
        (Op::FMul, &[left, right]) => multiply(builder, left, right),
        (Op::FDiv, &[left, right]) => divide(builder, left, right),
        (Op::FEq | Op::FNe, &[left, right]) => equality(builder, op, left, right),
        (Op::FMin | Op::FMax, &[left, right]) => bound(builder, op, left, right),
        _ => None,
    }
}

/// An ordered comparison that its operands' bounds rule out. Bounds cannot prove one true, as an operand may be NaN.
pub(super) fn compare(builder: &mut Builder, op: Op, left: Value, right: Value) -> Option<Value> {
    const DENORMALS: f64 = 2.0 * f32::MIN_POSITIVE as f64;
    let ((left_least, left_most), (right_least, right_most)) =
        (builder.float_bounds(left), builder.float_bounds(right));
    let is_false = if op == Op::FLt { left_least >= right_most } else { left_most + DENORMALS < right_least };
    let is_true = op == Op::FLt && right_least == f64::INFINITY && is_converted_integer(builder, left);
    if is_false || is_true { Some(builder.bool(is_true)) } else { None }
}

/// Such a float, from an integer or a bool, is neither NaN nor infinite. A half is too short for that.
fn is_converted_integer(builder: &Builder, value: Value) -> bool {
    let size = builder.matches(value, Op::FAbs).map_or(value, |[inner]| inner);
    let is_finite = |&arm: &Value| builder.float_constant(arm).is_some_and(f64::is_finite);
    match builder[size].op {
        Op::Select => builder.operands(size)[1..].iter().all(is_finite),
        op => matches!(op, Op::IToF | Op::UToF) && builder[size].ty != Type::Half,
    }
}

/// `isnan` and `isinf` of an integer.
fn equality(builder: &mut Builder, op: Op, left: Value, right: Value) -> Option<Value> {
    let is_decided = left == right || builder.float_constant(right).is_some_and(f64::is_infinite);
    let holds = (left == right) == (op == Op::FEq);
    if is_decided && is_converted_integer(builder, left) { Some(builder.bool(holds)) } else { None }
}

fn unary(builder: &mut Builder, op: Op, ty: Type, operand: Value) -> Option<Value> {
    let (inner_op, from) = (builder[operand].op, builder[operand].ty);
    let inner = builder.operands(operand).first().copied();
    let is_whole = matches!(inner_op, Op::Floor | Op::Ceil | Op::Round | Op::Trunc | Op::IToF | Op::UToF);
    match (op, inner_op) {
        (Op::FNeg, Op::FNeg) => inner,
        (Op::FAbs | Op::Cos, Op::FNeg | Op::FAbs) | (Op::FToI | Op::FToU, Op::Trunc) => {
            Some(builder.convert(op, ty, inner?))
        }
        (Op::Exp2, Op::Log2) if builder.allows(Rules::Relaxed) => inner,
        (Op::FAbs | Op::Saturate, Op::Saturate) => Some(operand),
        (Op::FAbs, _) if builder.allows(Rules::Relaxed) && builder.float_bounds(operand).0 >= 0.0 => Some(operand),
        (Op::Saturate, Op::FMax | Op::FMin) if builder.allows(Rules::Relaxed) => {
            let bound = builder.float_constant(builder.operand(operand, 1))?;
            let is_idle = if inner_op == Op::FMax { bound <= 0.0 } else { bound >= 1.0 };
            if is_idle { Some(builder.unary(op, inner?)) } else { None }
        }
        (Op::Floor | Op::Ceil | Op::Round | Op::Trunc, _) if is_whole => Some(operand),
        (Op::Frac, Op::IToF | Op::UToF) if ty == Type::Float => Some(builder.float(0.0)),
        (Op::FToI | Op::FToU, Op::IToF | Op::UToF)
            if [ty, builder[inner?].ty] == [Type::Int; 2] && from != Type::Half =>
        {
            let range = Range::of(builder, inner?);
            if range.is_natural() && range.most <= EXACT_INTEGERS { inner } else { None }
        }
        (Op::UToF, Op::IAdd) if (from, ty) == (Type::Int, Type::Float) => {
            let Range { least, most } = Range::of(builder, operand).unsigned();
            if least as f32 == most as f32 { Some(builder.float(most as f32)) } else { None }
        }
        (Op::FConvert, Op::FConvert)
            if builder[inner?].ty == ty && ty.size() < from.size() && builder.allows(Rules::Ieee) =>
        {
            inner
        }
        _ => None,
    }
}

/// The operands of `value` if it is `op` with a constant on the right, and may be regrouped.
fn split(builder: &Builder, value: Value, op: Op) -> Option<(Value, Value)> {
    let [inner, constant] = builder.matches(value, op)?;
    builder.float_constant(constant)?;
    if builder[value].marks.contains(builder.marks) { Some((inner, constant)) } else { None }
}

/// `(x op c) op d` is `x op (c op d)`, unless that overflows or vanishes. A half has too few bits to spare.
fn regroup(builder: &mut Builder, op: Op, left: Value, right: Value) -> Option<Value> {
    if builder[left].ty == Type::Half {
        return None;
    }
    let (inner, first) = split(builder, left, op)?;
    let both = builder.binary(op, first, right);
    let number = builder.float_constant(both)?;
    if number.is_finite() && (number != 0.0 || op == Op::FAdd) { Some(builder.binary(op, inner, both)) } else { None }
}

fn add(builder: &mut Builder, left: Value, right: Value) -> Option<Value> {
    if !builder.allows(Rules::Relaxed) {
        return None;
    }
    let negates = |a: Value, b: Value| builder.matches(a, Op::FNeg) == Some([b]);
    match builder.float_constant(right) {
        Some(0.0) => Some(left),
        Some(number) if !number.is_finite() => Some(right),
        Some(_) => regroup(builder, Op::FAdd, left, right),
        None if negates(left, right) || negates(right, left) => Some(builder.real(builder[left].ty, 0.0)),
        None => None,
    }
}

fn multiply(builder: &mut Builder, left: Value, right: Value) -> Option<Value> {
    let negated = builder.matches(left, Op::FNeg);
    match builder.float_constant(right) {
        Some(1.0) if builder.allows(Rules::Ieee) => Some(left),
        Some(-1.0) if builder.allows(Rules::Ieee) => Some(builder.unary(Op::FNeg, left)),
        Some(_) if !builder.allows(Rules::Relaxed) => None,
        Some(0.0) => Some(builder.real(builder[left].ty, 0.0)),
        Some(_) => regroup(builder, Op::FMul, left, right),
        None => {
            let ([a], [b]) = negated.zip(builder.matches(right, Op::FNeg))?;
            Some(builder.binary(Op::FMul, a, b))
        }
    }
}

fn divide(builder: &mut Builder, left: Value, right: Value) -> Option<Value> {
    let ty = builder[left].ty;
    if let Some(divisor) = builder.float_constant(right) {
        let is_power_of_two = divisor.to_bits() << (u64::BITS + 1 - f64::MANTISSA_DIGITS) == 0;
        let is_allowed = is_power_of_two || ty == Type::Float && builder.allows(Rules::Relaxed);
        let is_in_range = ty != Type::Half || (LEAST_NORMAL_HALF..=1.0 / LEAST_NORMAL_HALF).contains(&divisor.abs());
        if !is_allowed || !is_in_range || !((1.0 / divisor) as f32).is_normal() {
            return None;
        }
        let reciprocal = builder.real(ty, 1.0 / divisor);
        return Some(builder.binary(Op::FMul, left, reciprocal));
    }
    let [radicand] = builder.matches(right, Op::Sqrt)?;
    let is_reciprocal = builder.float_constant(left)? == 1.0;
    if is_reciprocal && builder.allows(Rules::Relaxed) { Some(builder.unary(Op::Rsq, radicand)) } else { None }
}

fn bound(builder: &mut Builder, op: Op, left: Value, right: Value) -> Option<Value> {
    if left == right && builder.allows(Rules::Ieee) {
        return Some(left);
    }
    let limit = builder.float_constant(right)?;
    let opposite = if op == Op::FMin { Op::FMax } else { Op::FMin };
    if let Some((inner, first)) = split(builder, left, opposite) {
        let limits = (builder.float_constant(first)?, limit);
        // The other order gives 1 for NaN, and saturating gives 0.
        if limits == (0.0, 1.0) && op == Op::FMin
            || limits == (1.0, 0.0) && op == Op::FMax && builder.allows(Rules::Relaxed)
        {
            return Some(builder.unary(Op::Saturate, inner));
        }
    }
    let (least, most) = builder.float_bounds(left);
    let is_beyond = if op == Op::FMin { least >= limit } else { most <= limit };
    if is_beyond && builder.allows(Rules::Relaxed) {
        return Some(right);
    }
    let is_idle = if op == Op::FMin { limit >= 1.0 } else { limit <= 0.0 };
    if is_idle && builder[left].op == Op::Saturate { Some(left) } else { None }
}

/// A constant operand lets the product or the sum fold. Whatever is left is fused again by the back end.
fn split_fma(builder: &mut Builder, a: Value, b: Value, c: Value) -> Option<Value> {
    let product = match (builder.float_constant(a), builder.float_constant(b), builder.float_constant(c)) {
        (_, _, Some(0.0)) => return Some(builder.binary(Op::FMul, a, b)),
        (Some(0.0), _, _) | (_, Some(0.0), _) => return Some(c),
        (Some(1.0), _, _) => b,
        (_, Some(1.0), _) => a,
        (Some(_), Some(_), _) => builder.binary(Op::FMul, a, b),
        _ => return None,
    };
    Some(builder.binary(Op::FAdd, product, c))
}

/// Drops the lanes that are multiplied by zero.
fn dot(builder: &mut Builder, operands: &[Value]) -> Option<Value> {
    let is_zero = |value: Value| builder.float_constant(value) == Some(0.0);
    if !builder.allows(Rules::Relaxed) || !operands.iter().any(|&operand| is_zero(operand)) {
        return None;
    }
    let (left, right) = operands.split_at(operands.len() / 2);
    let (left, right): (SmallVec<[Value; 4]>, SmallVec<[Value; 4]>) =
        left.iter().copied().zip(right.iter().copied()).filter(|&(a, b)| !is_zero(a) && !is_zero(b)).unzip();
    Some(if left.is_empty() { builder.real(builder[operands[0]].ty, 0.0) } else { builder.dot(&left, &right) })
}
