//! Where control can go from a block, once constant conditions are folded.

use crate::tree::{Block, ExpressionId, ExpressionKind, Loop, Program, StatementKind};

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Flow: u8 {
        /// On to the next statement.
        const END = 1;
        const BREAK = 2;
        const CONTINUE = 4;
    }
}

impl Flow {
    pub fn of(program: &Program, block: Block) -> Self {
        program[block].iter().fold(Self::END, |flow, statement| {
            if flow.contains(Self::END) { (flow - Self::END) | Self::after(program, statement.kind) } else { flow }
        })
    }

    fn after(program: &Program, kind: StatementKind) -> Self {
        let truth = |condition: ExpressionId| match program[condition].kind {
            ExpressionKind::Constant(bits) => Some(program[bits][0] != 0),
            _ => None,
        };
        let end_if = |can_end| if can_end { Self::END } else { Self::empty() };
        match kind {
            StatementKind::Break => Self::BREAK,
            StatementKind::Continue => Self::CONTINUE,
            StatementKind::Return(_) => Self::empty(),
            StatementKind::If { arms, otherwise } => {
                program[arms].iter().rfold(Self::of(program, otherwise), |rest, arm| match truth(arm.condition) {
                    Some(true) => Self::of(program, arm.body),
                    Some(false) => rest,
                    None => Self::of(program, arm.body) | rest,
                })
            }
            StatementKind::Loop(id) => {
                let (Loop { condition, tests_first, .. }, body) = (program[id], Self::of(program, program[id].body));
                let is_tested = tests_first || body.intersects(Self::END | Self::CONTINUE);
                end_if(body.contains(Self::BREAK) || is_tested && condition.is_some_and(|it| truth(it) != Some(true)))
            }
            StatementKind::Switch { cases, .. } => {
                let all: Self = program[cases].iter().map(|case| Self::of(program, case.body)).collect();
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
