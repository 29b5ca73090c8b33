//! The instructions that a run executes. This is not the compiler's `Liveness`, whose mistakes a run must show: it
//! keeps every branch, loop and write, and leaves out only the values that none of them needs.

use hlslc_base::id::IdVec;

use crate::function::{Function, Value};
use crate::op::Op;

pub(super) struct Plan {
    pub is_needed: IdVec<Value, bool>,
    /// The needed values that are free, which are computed before the rest.
    pub free: Vec<Value>,
    /// The needed instruction that follows each, other than free values and those that jumps carry.
    pub next: IdVec<Value, Value>,
}

impl Plan {
    pub fn of(function: &Function) -> Self {
        let is_carried = |value: Value| matches!(function[value].op, Op::Phi | Op::Param);
        let acts = |value: Value| function[value].op.writes() || function[value].op.is_control();
        let mut pending: Vec<Value> = function.values().filter(|&it| acts(it) && !is_carried(it)).collect();
        let mut is_needed = IdVec::filled(function.size(), false);
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut is_needed[value], true) {
                pending.extend(function.operands(value));
            }
        }
        let mut following = Value::new(function.size());
        let mut next = IdVec::filled(function.size(), following);
        for value in function.values().rev() {
            next[value] = following;
            if is_needed[value] && !function[value].is_free() && !is_carried(value) {
                following = value;
            }
        }
        let free = function.values().filter(|&it| is_needed[it] && function[it].is_free()).collect();
        Self { is_needed, free, next }
    }
}
