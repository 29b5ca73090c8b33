//! Where control can go from a block, once constant conditions are folded.

use crate::tree::{BinaryOperator, Block, ExpressionId, ExpressionKind, Loop, Program, StatementKind, UnaryOperator};

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Flow: u8 {
        /// On to the next statement.
        const END = 1;
        const BREAK = 2;
        const CONTINUE = 4;
    }
}

/// The value of a condition, if it is taken as known.
type Truth = fn(&Program, ExpressionId) -> Option<bool>;

impl Flow {
    pub fn of(program: &Program, block: Block) -> Self {
        Self::under(program, block, constant)
    }

    /// As DXC sees it, to which `a || true` is known too.
    pub fn following_logic(program: &Program, block: Block) -> Self {
        Self::under(program, block, decided)
    }

    fn under(program: &Program, block: Block, truth: Truth) -> Self {
        program[block].iter().fold(Self::END, |flow, statement| {
            if flow.contains(Self::END) {
                (flow - Self::END) | Self::after(program, statement.kind, truth)
            } else {
                flow
            }
        })
    }

    fn after(program: &Program, kind: StatementKind, truth: Truth) -> Self {
        let (of, truth) = (|block| Self::under(program, block, truth), |condition| truth(program, condition));
        let end_if = |can_end| if can_end { Self::END } else { Self::empty() };
        match kind {
            StatementKind::Break => Self::BREAK,
            StatementKind::Continue => Self::CONTINUE,
            StatementKind::Return(_) => Self::empty(),
            StatementKind::If { arms, otherwise } => {
                program[arms].iter().rfold(of(otherwise), |rest, arm| match truth(arm.condition) {
                    Some(true) => of(arm.body),
                    Some(false) => rest,
                    None => of(arm.body) | rest,
                })
            }
            StatementKind::Loop(id) => {
                let (Loop { condition, tests_first, .. }, body) = (program[id], of(program[id].body));
                let is_tested = tests_first || body.intersects(Self::END | Self::CONTINUE);
                end_if(body.contains(Self::BREAK) || is_tested && condition.is_some_and(|it| truth(it) != Some(true)))
            }
            StatementKind::Switch { cases, .. } => {
                let all: Self = program[cases].iter().map(|case| of(case.body)).collect();
                let has_default = program[cases].iter().any(|case| case.is_default);
                let falls_out = program[cases].last().is_some_and(|case| case.falls_through);
                let falls_on =
                    if program[cases].iter().any(|case| case.falls_through) { Self::END } else { Self::empty() };
                end_if(all.contains(Self::BREAK) || !has_default || falls_out) | (all - Self::BREAK - falls_on)
            }
            _ => Self::END,
        }
    }
}

fn constant(program: &Program, condition: ExpressionId) -> Option<bool> {
    if let ExpressionKind::Constant(bits) = program[condition].kind { Some(program[bits][0] != 0) } else { None }
}

fn decided(program: &Program, condition: ExpressionId) -> Option<bool> {
    match program[condition].kind {
        ExpressionKind::Unary { operator: UnaryOperator::Not, operand } => Some(!decided(program, operand)?),
        ExpressionKind::Binary { first, steps } => program[steps].iter().fold(decided(program, first), |left, step| {
            let decisive = match step.operator {
                BinaryOperator::Or => Some(true),
                BinaryOperator::And => Some(false),
                _ => return None,
            };
            let right = decided(program, step.operand);
            if left == decisive || right == decisive { decisive } else { left.and(right) }
        }),
        _ => constant(program, condition),
    }
}
