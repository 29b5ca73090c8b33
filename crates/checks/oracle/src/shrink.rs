//! Makes a failing program small, by trying one edit after another.

use crate::evaluate::evaluate;
use crate::program::{Block, Element, Expression, ExpressionKind, LoopHint, Program, Statement};

/// The smallest program found that has one right result and still `fails`.
pub fn shrink(mut program: Program, mut fails: impl FnMut(&Program) -> bool) -> Program {
    // Each edit removes something, so this ends.
    let (mut index, mut has_shrunk) = (0, false);
    loop {
        let (mut smaller, mut editor) = (program.clone(), Editor { skipped: index });
        if !editor.block(&mut smaller.main) && !smaller.functions.iter_mut().any(|it| editor.block(&mut it.body)) {
            if !std::mem::take(&mut has_shrunk) {
                return program;
            }
            index = 0;
        } else if evaluate(&smaller).is_ok() && fails(&smaller) {
            (program, has_shrunk) = (smaller, true);
        } else {
            index += 1;
        }
    }
}

/// Walks past a number of possible edits, and makes the next. Each method says whether it did.
struct Editor {
    skipped: usize,
}

impl Editor {
    fn is_due(&mut self) -> bool {
        let is_due = self.skipped == 0;
        self.skipped = self.skipped.saturating_sub(1);
        is_due
    }

    fn block(&mut self, block: &mut Block) -> bool {
        // From the end, where uses go before their declarations.
        for index in (0..block.len()).rev() {
            let inner = blocks(&mut block[index]).into_iter().map(|inner| &*inner);
            let replacement = [&Block::new()].into_iter().chain(inner).find(|_| self.is_due()).cloned();
            if let Some(replacement) = replacement {
                block.splice(index..=index, replacement);
                return true;
            }
        }
        block.iter_mut().any(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &mut Statement) -> bool {
        blocks(statement).into_iter().any(|block| self.block(block))
            || match statement {
                Statement::Declare { value, .. } | Statement::Return(Some(value)) => self.value(value),
                Statement::If { condition: value, .. } | Statement::Switch { selector: value, .. } => self.value(value),
                Statement::Assign { place, value, .. } => self.value(value) || self.operands(place),
                Statement::Atomic { operands, .. } => operands.iter_mut().any(|operand| self.value(operand)),
                Statement::Call(call) => self.operands(call),
                Statement::Loop(node) if node.guard.is_some() && self.is_due() => node.guard.take().is_some(),
                Statement::Loop(node) if node.hint != LoopHint::None && self.is_due() => {
                    node.hint = LoopHint::None;
                    true
                }
                Statement::Loop(node) => self.value(&mut node.limit) || node.guard.iter_mut().any(|it| self.value(it)),
                _ => false,
            }
    }

    fn value(&mut self, value: &mut Expression) -> bool {
        let is_literal = |it: &Expression| matches!(it.kind, ExpressionKind::Literal(_));
        if is_literal(value) || matches!(value.kind, ExpressionKind::Cast) && is_literal(&value.operands[0]) {
            return false;
        }
        let one = Expression::literal(value.ty.scalar().unwrap_or(Element::Int), 1.0);
        let constant = if value.ty.has_texture() { None } else { Some(one.cast(value.ty.clone())) };
        let mut simpler = constant.iter().chain(value.operands.iter().filter(|operand| operand.ty == value.ty));
        match simpler.find(|_| self.is_due()).cloned() {
            Some(simpler) => *value = simpler,
            None => return self.operands(value),
        }
        true
    }

    /// Edits what is inside a place or a call. The evaluator refuses a place that an edit has made a value.
    fn operands(&mut self, whole: &mut Expression) -> bool {
        whole.operands.iter_mut().any(|operand| self.value(operand))
    }
}

fn blocks(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::If { then, otherwise, .. } => vec![then, otherwise],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|(_, body)| body).collect(),
        Statement::Loop(node) => vec![&mut node.body],
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use hlslc_target::Profile;

    use super::*;
    use crate::generate;

    #[test]
    fn only_what_the_failure_needs_is_left() {
        let has_switch = |program: &Program| program.to_string().contains("switch");
        let programs = (0..).map(|seed| generate(seed, Profile::parse("ps_5_0").unwrap()));
        let program = programs.filter(has_switch).find(|program| program.to_string().lines().count() > 80).unwrap();
        let small = shrink(program, has_switch).to_string();
        assert!(small.contains("switch") && small.lines().count() < 30, "{small}");
    }
}
