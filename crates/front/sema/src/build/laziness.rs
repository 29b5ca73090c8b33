//! Which operands of `&&`, `||` and `?:` must be skipped where those short-circuit. The others cost no branch.

use crate::tree::{BinaryOperator, ExpressionId, ExpressionKind, Program, Step, Storage};

/// How far down an operand is looked at.
const DEPTH: u32 = 6;

/// Whether nobody can tell that an expression is evaluated: it is arithmetic on variables, and cannot fault.
pub fn is_harmless(program: &Program, id: ExpressionId) -> bool {
    is_harmless_within(program, id, DEPTH)
}

fn is_harmless_within(program: &Program, id: ExpressionId, depth: u32) -> bool {
    let harmless = |id| depth > 0 && is_harmless_within(program, id, depth - 1);
    match program[id].kind {
        ExpressionKind::Constant(_) => true,
        ExpressionKind::Variable(variable) => program[variable].storage != Storage::GroupShared,
        ExpressionKind::Field { base: operand, .. }
        | ExpressionKind::BitField { word: operand, .. }
        | ExpressionKind::Swizzle { base: operand, .. }
        | ExpressionKind::BufferContents(operand)
        | ExpressionKind::Convert(operand)
        | ExpressionKind::Unary { operand, .. } => harmless(operand),
        ExpressionKind::Construct(operands) => program[operands].iter().all(|&operand| harmless(operand)),
        ExpressionKind::Binary { first, steps } => {
            let may_fault = |step: &Step| {
                matches!(step.operator, BinaryOperator::Divide | BinaryOperator::Remainder)
                    && step.ty.numeric().is_some_and(|numeric| numeric.scalar.is_integer())
            };
            harmless(first) && program[steps].iter().all(|step| !may_fault(step) && harmless(step.operand))
        }
        // Its arms have been asked already.
        ExpressionKind::Select { condition, is_lazy, .. } => !is_lazy && harmless(condition),
        _ => false,
    }
}
