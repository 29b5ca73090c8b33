//! Rewrites of integer arithmetic. All are exact. A shift left by a constant is kept as a product, so that an address
//! has the one form `index * stride + constant`.

use super::builder::Builder;
use crate::analysis::Range;
use crate::function::Value;
use crate::op::Op;
use crate::types::Type;

const ALL_ONES: u32 = u32::MAX;

pub(super) fn arithmetic(builder: &mut Builder, op: Op, operands: &[Value]) -> Option<Value> {
    match *operands {
        [operand] if matches!(op, Op::Not | Op::INeg) => builder.matches(operand, op).map(|[inner]| inner),
        [left, right] => match builder.constant(right) {
            Some(constant) => with_constant(builder, op, left, right, constant),
            None => with_variable(builder, op, left, right),
        },
        _ => None,
    }
}

/// The operands of `value` if it is `op` with a constant on the right.
fn split(builder: &Builder, value: Value, op: Op) -> Option<(Value, u32)> {
    let [inner, constant] = builder.matches(value, op)?;
    Some((inner, builder.constant(constant)?))
}

fn with_constant(builder: &mut Builder, op: Op, left: Value, right: Value, constant: u32) -> Option<Value> {
    let count = constant % u32::BITS;
    match (op, constant) {
        (Op::IAdd | Op::Or | Op::Xor | Op::UMax, 0) | (Op::IMul | Op::UDiv, 1) | (Op::And, ALL_ONES) => Some(left),
        (Op::IMul | Op::And | Op::UMin, 0) | (Op::Or, ALL_ONES) => Some(right),
        (Op::IMul, ALL_ONES) => Some(builder.unary(Op::INeg, left)),
        (Op::Xor, ALL_ONES) => Some(builder.unary(Op::Not, left)),
        (Op::Shl, _) => Some(builder.binary_with(Op::IMul, left, 1 << count)),
        (Op::UShr | Op::IShr, _) if count == 0 => Some(left),
        (Op::UDiv, _) if constant.is_power_of_two() => Some(builder.binary_with(Op::UShr, left, constant.ilog2())),
        (Op::URem, _) if constant.is_power_of_two() => Some(builder.binary_with(Op::And, left, constant - 1)),
        _ => combine_constants(builder, op, left, right, constant)
            .or_else(|| by_range(builder, op, left, right, constant)),
    }
}

fn combine_constants(builder: &mut Builder, op: Op, left: Value, right: Value, constant: u32) -> Option<Value> {
    if op == Op::IMul {
        if let Some((base, offset)) = split(builder, left, Op::IAdd) {
            let product = builder.binary(Op::IMul, base, right);
            return Some(builder.binary_with(Op::IAdd, product, offset.wrapping_mul(constant)));
        }
        if let Some([negated]) = builder.matches(left, Op::INeg) {
            return Some(builder.binary_with(Op::IMul, negated, constant.wrapping_neg()));
        }
    }
    let (inner, first) = split(builder, left, op)?;
    let shifts = first % u32::BITS + constant % u32::BITS;
    let both = match op {
        Op::IAdd => first.wrapping_add(constant),
        Op::IMul => first.wrapping_mul(constant),
        Op::And => first & constant,
        Op::Or => first | constant,
        Op::Xor => first ^ constant,
        Op::UShr | Op::IShr if shifts < u32::BITS => shifts,
        _ => return None,
    };
    Some(builder.binary_with(op, inner, both))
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
        _ => None,
    }
}

fn with_variable(builder: &mut Builder, op: Op, left: Value, right: Value) -> Option<Value> {
    match op {
        Op::And | Op::Or | Op::IMin | Op::IMax | Op::UMin | Op::UMax if left == right => Some(left),
        Op::Xor if left == right => Some(builder.zero()),
        Op::IAdd => match [left, right].map(|side| offset_term(builder, side)) {
            [(a, a_is_negated, first), (b, b_is_negated, second)] if a == b && a_is_negated != b_is_negated => {
                Some(builder.int(first.wrapping_add(second)))
            }
            _ => cancel(builder, left, right).or_else(|| cancel(builder, right, left)),
        },
        Op::Shl | Op::UShr | Op::IShr if left == builder.zero() => Some(left),
        Op::IShr if builder.constant(left) == Some(ALL_ONES) => Some(left),
        Op::Shl | Op::UShr | Op::IShr => {
            let (count, mask) = split(builder, right, Op::And)?;
            if mask % u32::BITS == u32::BITS - 1 { Some(builder.binary(op, left, count)) } else { None }
        }
        _ => None,
    }
}

/// A value as a term, whether that is negated, and a constant that is added.
fn offset_term(builder: &Builder, value: Value) -> (Value, bool, u32) {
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
    builder.constant(left).or(builder.constant(right))?;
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
