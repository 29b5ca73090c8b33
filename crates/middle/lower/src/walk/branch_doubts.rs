//! What fxc minds in the arms of a branch.

use hlslc_base::source::Location;
use hlslc_ir::{Function, Op, Region, Value};
use hlslc_target::{FlowControl, Gradients};

use crate::emit::Emitter;
use crate::error::message;

/// What writes to a view or to shared memory, and so cannot be flattened.
const MEMORY_WRITES: [Op; 5] = [Op::Store, Op::StoreMemory, Op::Atomic, Op::IncrementCounter, Op::DecrementCounter];

/// A branch with a hint: where its code starts, and where the source has it.
#[derive(Clone, Copy)]
pub struct Hinted {
    pub start: Value,
    pub location: Location,
}

fn since(code: &Emitter<'_>, start: Value) -> impl Iterator<Item = Value> + use<> {
    Region { start, ..code.body() }.values()
}

/// Checks that the target can branch on the condition of a `[branch]`.
pub fn kept_condition(code: &mut Emitter<'_>, condition: Value, location: Location) {
    let can_branch = match code.target.flow {
        FlowControl::None => false,
        // No comparison of numbers can lie in a `b#` register.
        FlowControl::Static => !matches!(code[condition].op, Op::FLt | Op::FGe | Op::FEq | Op::FNe | Op::ILt | Op::IGe),
        FlowControl::Dynamic => true,
    };
    if !can_branch {
        code.object(message::no_branches(location, code.target.profile));
    }
}

/// Checks the arms of a `[branch]`, once they are walked.
pub fn kept_arms(code: &mut Emitter<'_>, Hinted { start, location }: Hinted) {
    let measures_computed = |value: Value| {
        let measured =
            if code[value].op.is_access() { Function::access(code, value).coordinates } else { code.operands(value) };
        measured.iter().any(|&it| !code[it].is_free())
    };
    if code.target.gradients == Gradients::OfInputs
        && since(code, start).any(|it| code[it].op.is_gradient() && measures_computed(it))
    {
        code.object(message::gradient_in_kept_branch(location));
    }
}

/// Whether the code from `start` on writes to a view or to shared memory.
pub fn writes_memory(code: &Emitter<'_>, start: Value) -> bool {
    since(code, start).any(|value| MEMORY_WRITES.contains(&code[value].op))
}

/// Checks the arms of a `[flatten]`, once they are walked.
pub fn flattened_arms(code: &mut Emitter<'_>, Hinted { start, location }: Hinted) {
    if writes_memory(code, start) {
        code.object(message::cannot_flatten(location));
    }
}

/// After an arm that ends in the first `return` of a call. fxc keeps a branch around a texel's fetch, and then takes
/// the result to be unset on the other path.
pub fn early_return(code: &mut Emitter<'_>, start: Value, function: &str) {
    let is_fetch = |&it: &Value| {
        code[it].op == Op::Load || code[it].op.is_access() && Function::access(code, it).sampler.is_some()
    };
    if let Some(fetch) = since(code, start).find(is_fetch) {
        code.builder.defer(fetch, message::early_result(code.location(), function));
    }
}
