//! Where control can go from a block, once constant conditions are folded.

use crate::tree::{Block, ExpressionId, ExpressionKind, Loop, Program, StatementKind};

#[derive(Clone, Copy, Default)]
pub struct Flow {
    pub reaches_end: bool,
    breaks: bool,
    continues: bool,
}

impl Flow {
    const STRAIGHT: Self = Self { reaches_end: true, breaks: false, continues: false };

    pub fn of(program: &Program, block: Block) -> Self {
        let mut flow = Self::STRAIGHT;
        for statement in &program[block] {
            flow = Self { reaches_end: false, ..flow }.or(Self::of_statement(program, statement.kind));
            if !flow.reaches_end {
                break;
            }
        }
        flow
    }

    fn or(self, other: Self) -> Self {
        Self {
            reaches_end: self.reaches_end || other.reaches_end,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
        }
    }

    fn of_statement(program: &Program, kind: StatementKind) -> Self {
        let truth = |condition: ExpressionId| match program[condition].kind {
            ExpressionKind::Constant(bits) => Some(program[bits][0] != 0),
            _ => None,
        };
        let mut flow = Self::default();
        match kind {
            StatementKind::Break => flow.breaks = true,
            StatementKind::Continue => flow.continues = true,
            StatementKind::Return(_) => {}
            StatementKind::If { arms, otherwise } => {
                for arm in program[arms].iter().filter(|arm| truth(arm.condition) != Some(false)) {
                    flow = flow.or(Self::of(program, arm.body));
                    if truth(arm.condition).is_some() {
                        return flow;
                    }
                }
                flow = flow.or(Self::of(program, otherwise));
            }
            StatementKind::Loop(id) => {
                let (Loop { condition, tests_first, .. }, body) = (program[id], Self::of(program, program[id].body));
                let is_tested = tests_first || body.reaches_end || body.continues;
                flow.reaches_end = body.breaks || is_tested && condition.is_some_and(|it| truth(it) != Some(true));
            }
            StatementKind::Switch { cases, .. } => {
                let all = program[cases].iter().fold(flow, |all, case| all.or(Self::of(program, case.body)));
                flow.reaches_end = all.reaches_end || all.breaks || program[cases].iter().all(|case| !case.is_default);
                flow.continues = all.continues;
            }
            _ => flow = Self::STRAIGHT,
        }
        flow
    }
}
