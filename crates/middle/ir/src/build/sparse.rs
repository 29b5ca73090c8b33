//! Phis of a construct with many exits, few of which change any one slot. Most such phis turn out dead, so each lists
//! only its distinct arguments until the function is complete, and only the live ones then get one for every exit.

use super::builder::Builder;
use crate::analysis::Liveness;
use crate::function::{Function, Instruction, Marks, Value};
use crate::op::Op;

/// Constructs with fewer exits are not worth the trouble.
const FEWEST_EXITS: u32 = 64;

struct Phi {
    value: Value,
    exits: u32,
    /// The exit of each operand but the first, which is the argument of all the others.
    changed_at: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct SparsePhis(Vec<Phi>);

impl SparsePhis {
    pub fn suits(exits: u32, changes: usize) -> bool {
        exits >= FEWEST_EXITS && changes < exits as usize / 4
    }

    /// `changes` has the exits that do not carry `unchanged`.
    pub fn add(
        &mut self,
        builder: &mut Builder,
        (construct, exits): (Value, u32),
        vector: u32,
        unchanged: Value,
        changes: impl Iterator<Item = (u32, Value)>,
    ) -> Value {
        let (changed_at, changed): (Vec<_>, Vec<_>) = changes.unzip();
        let first_new = builder.size();
        let value = builder.phi(construct, vector, &[&[unchanged], &changed[..]].concat());
        if value.index() >= first_new {
            self.0.push(Phi { value, exits, changed_at });
        }
        value
    }

    /// `None` if that would take more than `most` operands.
    pub fn complete(self, mut function: Function, most: usize) -> Option<Function> {
        if self.0.is_empty() {
            return Some(function);
        }
        let (liveness, mut arguments, mut room) = (Liveness::of(&function), Vec::new(), most);
        for Phi { value, exits, changed_at } in self.0 {
            if !liveness.is_live(value) {
                function.instructions[value] =
                    Instruction::new(Op::Undefined, function[value].ty).with_marks(Marks::FREE);
                continue;
            }
            room = room.checked_sub(exits as usize)?;
            arguments.clear();
            arguments.resize(exits as usize, function.operand(value, 0));
            for (&exit, &changed) in changed_at.iter().zip(&function.operands(value)[1..]) {
                arguments[exit as usize] = changed;
            }
            function.instructions[value].operands = function.operands.add(arguments.iter().copied());
        }
        Some(function)
    }
}
