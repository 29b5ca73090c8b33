//! Poison: a value that a valid run never uses. What is computed from it is poison too, a choice avoids it, and an
//! effect that needs it is left out.
//!
//! Only the builder that made it treats it so. What remains is undefined operands of merges.

use super::Builder;
use crate::function::{Contents, Function, Instruction, Type, Value};
use crate::op::Op;

const POISON: u8 = 1;

impl Function {
    #[inline]
    pub fn is_poison(&self, value: Value) -> bool {
        self[value].op == Op::Undefined && self[value].detail == POISON
    }
}

impl Builder {
    pub fn poison(&mut self, ty: Type) -> Value {
        self.function.contents |= Contents::POISON;
        self.emit_unsimplified(Instruction::new(Op::Undefined, ty).with_detail(POISON), &[])
    }
}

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
