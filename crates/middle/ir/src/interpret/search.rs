//! Runs ray queries. Each step is a call of the environment, and what a query says depends on the outcome of its last.

use hlslc_interface::QueryValue;

use super::arithmetic::mask;
use super::environment::Environment;
use super::state::Values;
use crate::function::{Function, Value};
use crate::op::SearchOp;
use crate::types::Type;

#[derive(Clone, Copy, Default)]
struct Query {
    flags: u32,
    outcome: u64,
}

/// Those of all invocations, by the integers that name them.
#[derive(Default)]
pub(super) struct Queries(Vec<Query>);

impl Queries {
    pub fn execute(
        &mut self,
        (op, value): (SearchOp, Value),
        invocation: usize,
        function: &Function,
        values: &Values,
        environment: &mut (impl Environment + ?Sized),
    ) -> u64 {
        let (instruction, operand) = (function[value], |at| values.get(function.operand(value, at), invocation));
        if op == SearchOp::NewQuery {
            self.0.push(Query { flags: instruction.bits(), outcome: 0 });
            return self.0.len() as u64 - 1;
        }
        let Some(query) = self.0.get_mut(operand(0) as usize) else { return 0 };
        let bits = if op == SearchOp::QueryValue {
            let (which, is_committed) = (instruction.query_value(), operand(1) as u32 & 1);
            let place = u32::from_le_bytes([which as u8, is_committed as u8, instruction.place() as u8, 0]);
            let bits = environment.returned(query.outcome, place, instruction.ty);
            // There are two types of candidate, and nothing need be committed.
            if which == QueryValue::Kind { bits % u64::from(2 + is_committed) } else { bits }
        } else {
            let mut callout = values.callout(function, value, invocation);
            // The name of a query means nothing outside.
            let told = if op == SearchOp::StartSearch { query.flags } else { query.outcome as u32 };
            callout.scalars.iter_mut().filter(|it| it.0 == 0).for_each(|it| it.2 = told.into());
            query.outcome = environment.call(invocation, &callout);
            query.outcome
        };
        if instruction.ty == Type::Bool { mask(bits & 1 != 0).into() } else { bits & instruction.ty.ones() }
    }
}
