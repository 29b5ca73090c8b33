//! The constructs that are open while a function is built.

use crate::function::Value;
use crate::op::Op;

struct Open {
    construct: Value,
    op: Op,
    /// The marker that opened the current region.
    marker: Value,
    /// Where the construct's own values start, for the numbering.
    mark: usize,
    exits: u32,
    continues: u32,
}

#[derive(Default)]
pub(super) struct Nesting {
    open: Vec<Open>,
    pub diverged: bool,
}

impl Nesting {
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn open(&mut self, construct: Value, op: Op, mark: usize) {
        self.open.push(Open { construct, op, marker: construct, mark, exits: 0, continues: 0 });
        self.diverged = op == Op::Switch;
    }

    /// The nearest open `if`s, each with whether its first arm is the open one.
    pub fn branches(&self) -> impl Iterator<Item = (Value, bool)> {
        const REACH: usize = 8;
        let nearest = self.open.iter().rev().take(REACH);
        nearest.filter(|open| open.op == Op::If).map(|open| (open.construct, open.marker == open.construct))
    }

    /// The innermost construct and its exits so far.
    pub fn innermost(&self) -> (Value, u32) {
        self.open.last().map(|open| (open.construct, open.exits)).expect("a construct is open")
    }

    /// Moves on to the region after `marker`. Gives the marker before it and the construct's mark.
    pub fn advance(&mut self, marker: Value) -> (Value, usize) {
        debug_assert!(self.diverged, "a region ends in a jump");
        self.diverged = false;
        let open = self.open.last_mut().expect("a construct is open");
        (std::mem::replace(&mut open.marker, marker), open.mark)
    }

    /// Counts a jump. Gives its ordinal, and whether it is an exit that passes a loop or switch.
    pub fn jump(&mut self, op: Op, construct: Value) -> (u32, bool) {
        self.diverged = true;
        let at = self.open.iter().rposition(|open| open.construct == construct).expect("the target is open");
        let is_far =
            self.open[at + 1..].iter().any(|inner| inner.op == Op::Loop || inner.op == Op::Switch && op == Op::Exit);
        let target = &mut self.open[at];
        let count = if op == Op::Exit { &mut target.exits } else { &mut target.continues };
        *count += 1;
        // A parameter's first operand is its value on entry.
        (*count - u32::from(op == Op::Exit), is_far)
    }

    pub fn close(&mut self) {
        self.diverged = self.open.pop().is_some_and(|open| open.exits == 0);
    }
}
