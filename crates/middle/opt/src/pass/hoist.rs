//! Moves what does not change in a loop to before it.
//!
//! ```text
//! loop                      %1 = sqrt a
//!   %1 = sqrt a       ->    loop
//! ```

use hlslc_base::id::IdVec;
use hlslc_ir::{Contents, Function, Op, Value};
use rustc_hash::FxHashMap;

use crate::rebuild::{Rebuilder, Rewrite};
use crate::subject::Subject;

/// For each construct, the instructions to compute before it, in order.
#[derive(Default)]
pub struct Hoist(pub FxHashMap<Value, Vec<Value>>);

impl Hoist {
    pub fn run(mut self, subject: Subject<'_>) -> Option<Function> {
        if !self.0.is_empty() { Some(Rebuilder::new(subject).run(&mut self)) } else { None }
    }
}

impl Rewrite for Hoist {
    fn construct(&mut self, rebuilder: &mut Rebuilder<'_>, opener: Value) {
        for &value in self.0.get(&opener).into_iter().flatten() {
            rebuilder.copy(value);
        }
        rebuilder.copy_construct(self, opener);
    }
}

pub fn run(subject: Subject<'_>) -> Option<Function> {
    let function = subject.function;
    if !function.contents.contains(Contents::LOOP) {
        return None;
    }
    // How many loops each value has to be inside.
    let mut levels = IdVec::filled(function.size(), 0u8);
    let (mut open, mut loops) = (Vec::new(), Vec::new());
    let (mut plan, mut saves_work) = (Hoist::default(), false);
    for value in subject.walk().filter(|&value| !function[value].is_free()) {
        let op = function[value].op;
        if op.opens_construct() {
            open.push(value);
            if op == Op::Loop {
                loops.push(value);
            }
        } else if let Some(closed) = open.pop_if(|_| op == Op::End) {
            loops.pop_if(|&mut innermost| innermost == closed);
        }
        // A fetch that a branch guards may never happen, so it stays.
        let is_fetch = op.is_access() || op == Op::LoadBuffer;
        let can_move = op.is_pure() && (!is_fetch || open.last() == loops.last()) && !subject.needs_its_guard(value);
        let level = function.operands(value).iter().fold(0, |level, &operand| level.max(levels[operand]));
        levels[value] = if can_move { level } else { loops.len() as u8 };
        if let Some(&outermost) = loops.get(usize::from(levels[value])) {
            plan.0.entry(outermost).or_default().push(value);
            saves_work |= !op.is_read_in_place() && !matches!(op, Op::FNeg | Op::FAbs | Op::INeg | Op::LoadTable);
        }
    }
    if saves_work { plan.run(subject) } else { None }
}
