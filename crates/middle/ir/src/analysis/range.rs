//! Small facts about what a value can be and how a loop counts, found by looking a few instructions back.

use crate::function::{Function, Value};
use crate::op::Op;
use crate::types::Type;

/// How far back a question looks, which makes its cost a constant.
const REACH: u32 = 4;

/// Inclusive bounds on an `Int`, read as signed. Integers of other widths have none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub least: i64,
    pub most: i64,
}

impl Range {
    pub const ANY: Self = Self { least: i32::MIN as i64, most: i32::MAX as i64 };

    /// Bounds that overflow say nothing.
    fn new(least: i64, most: i64) -> Self {
        if least < Self::ANY.least || most > Self::ANY.most { Self::ANY } else { Self { least, most } }
    }

    pub fn is_natural(self) -> bool {
        self.least >= 0
    }

    /// The bounds when the same bits are read as unsigned.
    pub fn unsigned(self) -> Self {
        match self {
            _ if self.is_natural() => self,
            _ if self.most < 0 => Self { least: self.least + (1 << 32), most: self.most + (1 << 32) },
            _ => Self { least: 0, most: u32::MAX.into() },
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    pub fn of(function: &Function, value: Value) -> Self {
        Self::within(function, value, REACH, &[])
    }

    /// For a test, where the ranges of some loops' counters may be known. A loop may count down from a clamp that
    /// [`of`](Self::of) has simplified, so this sees further.
    pub fn given(function: &Function, value: Value, counters: &[(Value, Self)]) -> Self {
        Self::within(function, value, REACH + 2, counters)
    }

    fn within(function: &Function, value: Value, reach: u32, counters: &[(Value, Self)]) -> Self {
        if let Some(bits) = function.constant(value) {
            return Self { least: (bits as i32).into(), most: (bits as i32).into() };
        }
        if reach == 0 {
            return Self::ANY;
        }
        let operand = |index| Self::within(function, function.operand(value, index), reach - 1, counters);
        let rising = |combine: fn(i64, i64) -> i64| {
            let (a, b) = (operand(0), operand(1));
            Self::new(combine(a.least, b.least), combine(a.most, b.most))
        };
        let up_to = |most: i64| Self::new(0, most);
        match function[value].op {
            Op::IAdd => rising(|a, b| a + b),
            Op::INeg => {
                let a = operand(0);
                Self::new(-a.most, -a.least)
            }
            Op::IMul => {
                let (a, b) = (operand(0), operand(1));
                let corners = [a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most];
                Self::new(corners.into_iter().fold(i64::MAX, i64::min), corners.into_iter().fold(i64::MIN, i64::max))
            }
            Op::And | Op::UMin => up_to(operand(0).unsigned().most.min(operand(1).unsigned().most)),
            Op::UShr => {
                let count = function.constant(function.operand(value, 1)).unwrap_or(0) % u32::BITS;
                up_to(operand(0).unsigned().most >> count)
            }
            Op::UDiv | Op::URem => match operand(1).unsigned() {
                Self { least: 0, .. } => Self::ANY,
                divisor if function[value].op == Op::URem => up_to(divisor.most - 1),
                divisor => up_to(operand(0).unsigned().most / divisor.least),
            },
            Op::IMin => rising(i64::min),
            Op::IMax => rising(i64::max),
            Op::Select => operand(1).union(operand(2)),
            Op::Bitcast if function[function.operand(value, 0)].ty == Type::Bool => Self::new(-1, 0),
            Op::Param => counters.iter().find(|it| it.0 == value).map_or(Self::ANY, |it| it.1),
            Op::CountBits => up_to(u32::BITS.into()),
            Op::F32ToF16 => up_to(u16::MAX.into()),
            Op::UConvert if function[function.operand(value, 0)].ty == Type::Int16 => up_to(u16::MAX.into()),
            Op::FToI | Op::FToU => {
                let (least, most) = float_bounds_within(function, function.operand(value, 0), reach - 1);
                if function[value].op == Op::FToU {
                    up_to(most as u32 as i64)
                } else {
                    Self::new(least.min(0.0) as i64, most.max(0.0) as i64)
                }
            }
            _ => Self::ANY,
        }
    }
}

fn float_bounds_within(function: &Function, value: Value, reach: u32) -> (f64, f64) {
    const ANY: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);
    const NATURAL: (f64, f64) = (0.0, f64::INFINITY);
    if let Some(number) = function.float_constant(value) {
        return if number.is_nan() { ANY } else { (number, number) };
    }
    if reach == 0 {
        return ANY;
    }
    let operands = function.operands(value);
    let operand = |index: usize| float_bounds_within(function, operands[index], reach - 1);
    let is_constant = |index: usize| function[operands[index]].op == Op::Constant;
    let (is_single, rounded) = (function[value].ty == Type::Float, |bound: f64| f64::from(bound as f32));
    match function[value].op {
        Op::Saturate | Op::Frac => (0.0, 1.0),
        Op::IToF | Op::UToF if function[operands[0]].ty == Type::Int && function[value].ty != Type::Half => {
            let range = Range::within(function, operands[0], reach, &[]);
            let Range { least, most } = if function[value].op == Op::UToF { range.unsigned() } else { range };
            let bound = |integer: i64| if is_single { rounded(integer as f64) } else { integer as f64 };
            (bound(least), bound(most))
        }
        Op::FAbs | Op::Sqrt | Op::Exp2 => NATURAL,
        Op::FMul if operands[0] == operands[1] => NATURAL,
        Op::Dot if operands[..operands.len() / 2] == operands[operands.len() / 2..] => NATURAL,
        Op::FMul if is_single && is_constant(1) && operand(1).0.is_normal() => {
            let ((least, most), factor) = (operand(0), operand(1).0);
            let [a, b] = [least, most].map(|bound| rounded(bound * factor));
            (a.min(b), a.max(b))
        }
        Op::FMul if operand(0).0 >= 0.0 && operand(1).0 >= 0.0 => NATURAL,
        // A sum that cancels may come out on either side of zero, once it is fused with a product.
        Op::FAdd => {
            let (a, b) = (operand(0), operand(1));
            let most = rounded(a.1 + b.1);
            (if a.0 >= 0.0 && b.0 >= 0.0 { 0.0 } else { ANY.0 }, if is_single && most > 0.0 { most } else { ANY.1 })
        }
        Op::Floor | Op::Ceil | Op::Round | Op::Trunc => {
            let (least, most) = operand(0);
            (least.floor(), most.ceil())
        }
        // The other operand may be NaN, which gives the constant.
        Op::FMin if is_constant(1) => (operand(0).0.min(operand(1).0), operand(1).1),
        Op::FMax if is_constant(1) => (operand(1).0, operand(0).1.max(operand(1).1)),
        Op::Select => {
            let (a, b) = (operand(1), operand(2));
            (a.0.min(b.0), a.1.max(b.1))
        }
        _ => ANY,
    }
}

impl Function {
    /// Inclusive bounds on a float, unless it is NaN.
    pub fn float_bounds(&self, value: Value) -> (f64, f64) {
        float_bounds_within(self, value, REACH)
    }

    /// The first and the next value of `value`, if it is a parameter of this loop.
    pub fn counter(&self, opener: Value, value: Value) -> Option<[Value; 2]> {
        if value > opener { self.matches(value, Op::Param) } else { None }
    }

    /// The loop parameter that `value` is, or that it is for as long as a loop with no `break` instruction runs.
    pub fn parameter_behind(&self, value: Value) -> Option<Value> {
        let parameter = match self.matches(value, Op::Select) {
            Some([is_running, counter, _]) if self[is_running].op == Op::Param => counter,
            _ => value,
        };
        if self[parameter].op == Op::Param { Some(parameter) } else { None }
    }

    /// The integer uniform of `for (i = 0; i < uniform; i++)`, with a counter of any type. `is_done` ends the loop.
    pub fn uniform_trips(&self, opener: Value, is_done: Value) -> Option<Value> {
        let as_integers = self.matches(is_done, Op::IGe).or(self.matches(is_done, Op::UGe));
        let as_floats = || {
            let [index, bound] = self.matches(self.matches::<1>(is_done, Op::Not)?[0], Op::FLt)?;
            let [bound] = self.matches(bound, Op::IToF).or(self.matches(bound, Op::UToF))?;
            Some([index, bound])
        };
        let [index, bound] = as_integers.or_else(as_floats)?;
        let [first, next] = self.counter(opener, index)?;
        let steps_by_one = match self.matches(next, Op::FAdd) {
            Some([previous, step]) => previous == index && self.float_constant(step) == Some(1.0),
            None => self.split_offset(next) == (index, 1),
        };
        let is_uniform = self[bound].op == Op::Uniform && self[bound].is_free();
        if self.constant(first) == Some(0) && steps_by_one && is_uniform { Some(bound) } else { None }
    }
}
