//! Poison: a value that a valid run never uses. What is computed from it is poison too, a choice avoids it, and an
//! effect that needs it is left out.
//!
//! Only the builder that made it treats it so. What remains is undefined operands of phis.

use super::builder::Builder;
use crate::function::{Instruction, Value};
use crate::op::Op;
use crate::types::Type;

/// The result of a request, if poison decides it.
#[cold]
pub(super) fn spread(builder: &mut Builder, instruction: Instruction, operands: &[Value]) -> Option<Value> {
    let poisoned = operands.iter().filter(|&&operand| builder.is_poison(operand)).count();
    match instruction.op {
        _ if poisoned == 0 => None,
        Op::Select if !builder.is_poison(operands[0]) => None,
        // In a valid run the other operand has decided.
        Op::And | Op::Or if instruction.ty == Type::Bool && poisoned == 1 => {
            Some(builder.bool(instruction.op == Op::Or))
        }
        _ => Some(builder.poison(instruction.ty)),
    }
}
