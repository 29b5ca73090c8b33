//! Rewrites of integer arithmetic. All are exact at every width, but those that ask for a range are only for 32 bits.
//! There a shift left by a constant is kept as a product, so that an address has the one form
//! `index * stride + constant`.

use std::cmp::Ordering;

use super::builder::Builder;
use crate::analysis::Range;
use crate::function::Value;
use crate::op::Op;
use crate::types::Type;

pub(super) fn arithmetic(builder: &mut Builder, op: Op, operands: &[Value]) -> Option<Value> {
    match *operands {
        [operand] if matches!(op, Op::Not | Op::INeg) => builder.matches(operand, op).map(|[inner]| inner),
        [left, right] => match builder.wide_constant(right) {
            Some(constant) => with_constant(builder, op, left, right, constant),
            None => with_variable(builder, op, left, right),
        },
        _ => None,
    }
}

/// The operands of `value` if it is `op` with a constant on the right.
fn split(builder: &Builder, value: Value, op: Op) -> Option<(Value, u64)> {
    let [inner, constant] = builder.matches(value, op)?;
    Some((inner, builder.wide_constant(constant)?))
}

/// `op` with a constant of the operand's type on its right.
fn with(builder: &mut Builder, op: Op, left: Value, right: u64) -> Value {
    let right = builder.bits(builder[left].ty, right);
    builder.binary(op, left, right)
}

fn with_constant(builder: &mut Builder, op: Op, left: Value, right: Value, constant: u64) -> Option<Value> {
    let ty = builder[right].ty;
    let (count, is_ones) = (constant & u64::from(ty.bits() - 1), constant == ty.ones());
    match (op, constant) {
        (Op::IAdd | Op::Or | Op::Xor | Op::UMax, 0) | (Op::IMul | Op::UDiv | Op::IDiv, 1) => Some(left),
        (Op::IMul | Op::And | Op::UMin, 0) => Some(right),
        (Op::And, _) if is_ones => Some(left),
        (Op::Or, _) if is_ones => Some(right),
        (Op::IMul, _) if is_ones => Some(builder.unary(Op::INeg, left)),
        (Op::Xor, _) if is_ones => Some(builder.unary(Op::Not, left)),
        (Op::Shl, _) if ty == Type::Int => Some(with(builder, Op::IMul, left, 1 << count)),
        (Op::Shl | Op::UShr | Op::IShr, _) if count == 0 => Some(left),
        (Op::UDiv, _) if constant.is_power_of_two() => Some(with(builder, Op::UShr, left, constant.ilog2().into())),
        (Op::URem, _) if constant.is_power_of_two() => Some(with(builder, Op::And, left, constant - 1)),
        _ => match combine_constants(builder, op, left, right, constant) {
            None if ty == Type::Int => by_range(builder, op, left, right, constant as u32),
            combined => combined,
        },
    }
}

fn combine_constants(builder: &mut Builder, op: Op, left: Value, right: Value, constant: u64) -> Option<Value> {
    if op == Op::IMul {
        if let Some((base, offset)) = split(builder, left, Op::IAdd) {
            let product = builder.binary(Op::IMul, base, right);
            return Some(with(builder, Op::IAdd, product, offset.wrapping_mul(constant)));
        }
        if let Some([negated]) = builder.matches(left, Op::INeg) {
            return Some(with(builder, Op::IMul, negated, constant.wrapping_neg()));
        }
    }
    let (inner, first) = split(builder, left, op)?;
    let width = u64::from(builder[right].ty.bits());
    let shifts = first % width + constant % width;
    let both = match op {
        Op::IAdd => first.wrapping_add(constant),
        Op::IMul => first.wrapping_mul(constant),
        Op::And => first & constant,
        Op::Or => first | constant,
        Op::Xor => first ^ constant,
        Op::UShr | Op::IShr if shifts < width => shifts,
        _ => return None,
    };
    Some(with(builder, op, inner, both))
}

fn by_range(builder: &mut Builder, op: Op, left: Value, right: Value, constant: u32) -> Option<Value> {
    let signed = || Range::of(builder, left);
    let (number, natural) = (i64::from(constant as i32), i64::from(constant));
    match op {
        Op::And if constant.wrapping_add(1).is_power_of_two() && signed().unsigned().most <= natural => Some(left),
        Op::URem if signed().unsigned().most < natural => Some(left),
        Op::UMin if signed().unsigned().most <= natural => Some(left),
        Op::IMin if signed().most <= number => Some(left),
        Op::IMax if signed().least >= number => Some(left),
        Op::IShr if signed().is_natural() => Some(builder.binary(Op::UShr, left, right)),
        Op::IDiv if number > 0 && signed().is_natural() => Some(builder.binary(Op::UDiv, left, right)),
        Op::IRem if number > 0 && signed().is_natural() => Some(builder.binary(Op::URem, left, right)),
        _ => None,
    }
}

fn with_variable(builder: &mut Builder, op: Op, left: Value, right: Value) -> Option<Value> {
    let ty = builder[right].ty;
    match op {
        Op::And | Op::Or | Op::IMin | Op::IMax | Op::UMin | Op::UMax if left == right => Some(left),
        Op::Xor if left == right => Some(builder.bits(ty, 0)),
        Op::IAdd => match [left, right].map(|side| offset_term(builder, side)) {
            [(a, a_is_negated, first), (b, b_is_negated, second)] if a == b && a_is_negated != b_is_negated => {
                Some(builder.bits(ty, first.wrapping_add(second)))
            }
            _ => cancel(builder, left, right).or_else(|| cancel(builder, right, left)),
        },
        Op::Shl | Op::UShr | Op::IShr if builder.wide_constant(left) == Some(0) => Some(left),
        Op::IShr if builder.wide_constant(left) == Some(ty.ones()) => Some(left),
        Op::Shl | Op::UShr | Op::IShr => {
            let (count, mask) = split(builder, right, Op::And)?;
            if mask.trailing_ones() >= ty.bits().ilog2() { Some(builder.binary(op, left, count)) } else { None }
        }
        _ => None,
    }
}

/// A value as a term, whether that is negated, and a constant that is added.
fn offset_term(builder: &Builder, value: Value) -> (Value, bool, u64) {
    let (value, outer) = split(builder, value, Op::IAdd).unwrap_or((value, 0));
    let Some([negated]) = builder.matches(value, Op::INeg) else { return (value, false, outer) };
    let (term, inner) = split(builder, negated, Op::IAdd).unwrap_or((negated, 0));
    (term, true, outer.wrapping_sub(inner))
}

/// `(x + y) - x` and `x - (x + y)`.
fn cancel(builder: &mut Builder, sum: Value, negation: Value) -> Option<Value> {
    let [negated] = builder.matches(negation, Op::INeg)?;
    match (builder.matches(sum, Op::IAdd), builder.matches(negated, Op::IAdd)) {
        (Some([term, other] | [other, term]), _) if term == negated => Some(other),
        (_, Some([term, other] | [other, term])) if term == sum => Some(builder.unary(Op::INeg, other)),
        _ => None,
    }
}

pub(super) fn comparison(builder: &mut Builder, op: Op, left: Value, right: Value) -> Option<Value> {
    // Each comparison is `==` or `<`, or the negation of one.
    let is_negated = matches!(op, Op::INe | Op::IGe | Op::UGe);
    let is_equality = matches!(op, Op::IEq | Op::INe);
    if left == right {
        return Some(builder.bool(is_equality != is_negated));
    }
    if is_equality
        && right == builder.zero()
        && let Some([truth]) = builder.matches(left, Op::Bitcast)
        && builder[truth].ty == Type::Bool
    {
        return Some(if is_negated { truth } else { builder.unary(Op::Not, truth) });
    }
    if builder.constant(left).or(builder.constant(right)).is_none() || builder[left].ty != Type::Int {
        return None;
    }
    let [a, b] = [left, right].map(|operand| match Range::given(builder, operand, &[]) {
        range if matches!(op, Op::ULt | Op::UGe) => range.unsigned(),
        range => range,
    });
    let holds = match is_equality {
        true if a.most < b.least || b.most < a.least => false,
        false if a.most < b.least => true,
        false if a.least >= b.most => false,
        _ => return None,
    };
    Some(builder.bool(holds != is_negated))
}

/// `UConvert` or `IConvert` to `ty`.
pub(super) fn resize(builder: &mut Builder, op: Op, ty: Type, operand: Value) -> Option<Value> {
    let (inner_op, middle) = (builder[operand].op, builder[operand].ty);
    let is_cut = ty.size() < middle.size();
    let inner = match inner_op {
        _ if is_cut && op == Op::IConvert => return Some(builder.convert(Op::UConvert, ty, operand)),
        Op::UConvert | Op::IConvert | Op::Join => builder.operand(operand, 0),
        _ => return None,
    };
    let first = builder[inner].ty;
    match ty.size().cmp(&first.size()) {
        Ordering::Equal if is_cut => Some(inner),
        Ordering::Less if is_cut => Some(builder.convert(Op::UConvert, ty, inner)),
        // After zeros have been added there is no sign to copy.
        Ordering::Greater if first.size() < middle.size() && (is_cut || inner_op == Op::UConvert || op == inner_op) => {
            Some(builder.convert(inner_op, ty, inner))
        }
        _ => None,
    }
}
