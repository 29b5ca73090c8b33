//! Recognises the loops that count up to a uniform, which some targets run from a register.

use crate::function::{Function, Value};
use crate::op::Op;

impl Function {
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
        (self.constant(first) == Some(0) && steps_by_one && is_uniform).then_some(bound)
    }
}
