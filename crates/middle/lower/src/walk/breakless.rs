//! On a target that cannot leave a loop early, a `break` or a `return` only makes the remaining trips do nothing.
//!
//! ```text
//! for (i = 0; i < n; i++)         for (i = 0; i < n; i++)
//!     { a; if (c) break; b; }  ->     if (is_running) { is_running = false; a; if (!c) { b; is_running = true; } }
//! ```
//!
//! Those trips still compute, and a blend by 0 does not hide an infinity. So the counter, which has to go on for the
//! loop to be counted, is back at its first value in their bodies, and whatever else the step writes stands still.

use hlslc_ir::{Branch, Function, Hint, Label, Slot, Value};
use hlslc_sema::tree::{Exits, Loop};
use hlslc_target::FlowControl;

use super::walker::{Jumps, Return, Walker};
use crate::emit::Emitter;
use crate::error::Result;

/// How many operations may lie between a loop's test and its counter: a negation, a comparison and a cast.
const TEST_DEPTH: u32 = 3;

pub struct Breakless {
    is_running: Slot,
    has_returned: Slot,
    /// What the step writes.
    stepped: Vec<Stepped>,
    /// The scope of the function, and the slots of its result.
    function: Option<(Label, Vec<Slot>)>,
}

struct Stepped {
    slot: Slot,
    first: Value,
    /// For a counter, its value at the `break`.
    kept: Slot,
    /// Set if the test reads it.
    counter: Option<Counter>,
}

#[derive(Clone, Copy)]
struct Counter {
    in_test: Value,
    in_body: Value,
}

fn reads(function: &Function, user: Value, value: Value, depth: u32) -> bool {
    user == value
        || depth > 0
            && function[user].op.is_arithmetic()
            && function.operands(user).iter().any(|&operand| reads(function, operand, value, depth - 1))
}

impl Breakless {
    /// Makes the slots, before a loop that needs them.
    pub fn new(cx: &mut Walker<'_>, node: &Loop) -> Option<Self> {
        let is_left = node.exits.intersects(Exits::BREAK | Exits::RETURN);
        if !is_left || cx.code.target.flow != FlowControl::Static {
            return None;
        }
        let [is_running, has_returned] =
            [true, false].map(|value| cx.code.slots.allocate([cx.code.builder.bool(value)]));
        let mut stepped = Vec::new();
        for slot in cx.store.variables.slots(&cx.code, &cx.program[node.step_writes]) {
            let first = cx.code.slots.get(slot);
            stepped.push(Stepped { slot, first, kept: cx.code.slots.allocate([first]), counter: None });
        }
        let function = match cx.jumps.on_return {
            Return::Call { scope: Some(scope), result, ty } if node.exits.contains(Exits::RETURN) => {
                Some((scope, (0..cx.types.components(ty) as usize).map(|at| result.plus(at)).collect()))
            }
            _ => None,
        };
        Some(Self { is_running, has_returned, stepped, function })
    }

    /// Those that the loop writes besides its variables.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        let (kept, result) = (self.stepped.iter().map(|it| it.kept), self.function.iter().flat_map(|it| &it.1));
        kept.chain(result.copied()).chain([self.is_running, self.has_returned])
    }

    /// `is_done` is the loop's test.
    pub fn begin_body(&mut self, code: &mut Emitter<'_>, jumps: &mut Jumps, is_done: Value) -> Result<Branch> {
        let is_running = code.slots.get(self.is_running);
        for stepped in &mut self.stepped {
            let in_test = code.slots.get(stepped.slot);
            if reads(code, is_done, in_test, TEST_DEPTH) {
                let in_body = code.builder.select(is_running, in_test, stepped.first);
                code.slots.set(stepped.slot, in_body);
                stepped.counter = Some(Counter { in_test, in_body });
            }
        }
        let branch = code.begin_if(is_running, Hint::None);
        code.slots.set(self.is_running, code.builder.bool(false));
        code.slots.set(self.has_returned, code.builder.bool(true));
        let on_return = code.begin_scope()?;
        if let Return::Call { scope: Some(scope), .. } = &mut jumps.on_return {
            *scope = on_return;
        }
        jumps.on_break = Some(code.begin_scope()?);
        Ok(branch)
    }

    pub fn end_body(&self, code: &mut Emitter<'_>, branch: Branch) {
        code.slots.set(self.is_running, code.builder.bool(true));
        code.end();
        code.slots.set(self.has_returned, code.builder.bool(false));
        code.end();
        self.stepped.iter().for_each(|it| code.slots.set(it.kept, code.slots.get(it.slot)));
        code.end_if(branch);
        for stepped in &self.stepped {
            if let Some(counter) = stepped.counter
                && code.slots.get(stepped.slot) == counter.in_body
            {
                code.slots.set(stepped.slot, counter.in_test);
            }
        }
    }

    /// Runs `step`, which once the loop is left moves only its counter. All else is stepped from the counter's first
    /// value.
    pub fn step(&self, cx: &mut Walker<'_>, step: impl Fn(&mut Walker<'_>) -> Result<()>) -> Result<()> {
        if self.stepped.iter().all(|it| it.counter.is_some()) {
            return step(cx);
        }
        let before: Vec<Value> = self.stepped.iter().map(|it| cx.code.slots.get(it.slot)).collect();
        let is_running = cx.code.slots.get(self.is_running);
        for (stepped, &old) in self.stepped.iter().zip(&before).filter(|(it, _)| it.counter.is_some()) {
            cx.code.slots.set(stepped.slot, cx.code.builder.select(is_running, old, stepped.first));
        }
        step(cx)?;
        let after: Vec<Value> = self.stepped.iter().map(|it| cx.code.slots.get(it.slot)).collect();
        self.stepped.iter().zip(&before).for_each(|(it, &old)| cx.code.slots.set(it.slot, old));
        step(cx)?;
        for ((stepped, old), new) in
            self.stepped.iter().zip(before).zip(after).filter(|((it, _), _)| it.counter.is_none())
        {
            cx.code.slots.set(stepped.slot, cx.code.builder.select(is_running, new, old));
        }
        Ok(())
    }

    pub fn end_loop(self, code: &mut Emitter<'_>) {
        if code.is_reachable() {
            for &Stepped { slot: counter, kept, .. } in self.stepped.iter().filter(|it| it.counter.is_some()) {
                let [is_running, last, at_break] = [self.is_running, counter, kept].map(|slot| code.slots.get(slot));
                code.slots.set(counter, code.builder.select(is_running, last, at_break));
            }
            let has_returned = code.slots.get(self.has_returned);
            if let (Some((scope, _)), None) = (self.function, code.constant(has_returned)) {
                code.exit_if(has_returned, scope);
            }
        }
        code.slots.release(self.is_running);
    }
}
