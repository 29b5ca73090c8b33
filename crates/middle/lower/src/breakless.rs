//! `vs_2_0` cannot leave a loop early, so there a `break` or a `return` only makes the remaining trips do nothing.
//!
//! ```text
//! for (i = 0; i < n; i++)         for (i = 0; i < n; i++)
//!     { a; if (c) break; b; }  ->     if (is_running) { is_running = false; a; if (!c) { b; is_running = true; } }
//! ```
//!
//! Those trips still compute, and a blend by 0 does not hide an infinity. So the counter, which has to go on for the loop
//! to be counted, is back at its first value in their bodies, and whatever else the step writes stands still.

use hlslc_ir::{Branch, Function, Hint, Label, Slot, Value};
use hlslc_sema::tree::{Exits, Loop};
use hlslc_target::FlowControl;

use crate::context::Context;
use crate::error::Result;
use crate::statement::{Return, begin_scope};
use crate::variables;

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
    pub fn new(cx: &mut Context<'_>, node: &Loop) -> Option<Self> {
        let is_left = node.exits.intersects(Exits::BREAK | Exits::RETURN);
        cx.options.direct3d9.filter(|it| it.flow == FlowControl::Static && is_left)?;
        let [is_running, has_returned] = [true, false].map(|value| cx.slots.allocate([cx.builder.bool(value)]));
        let mut stepped = Vec::new();
        for slot in variables::slots(cx, &cx.program[node.step_writes]) {
            let first = cx.slots.get(slot);
            stepped.push(Stepped { slot, first, kept: cx.slots.allocate([first]), counter: None });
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
    pub fn begin_body(&mut self, cx: &mut Context<'_>, is_done: Value) -> Result<Branch> {
        let is_running = cx.slots.get(self.is_running);
        for stepped in &mut self.stepped {
            let in_test = cx.slots.get(stepped.slot);
            if reads(&cx.builder, is_done, in_test, TEST_DEPTH) {
                let in_body = cx.builder.select(is_running, in_test, stepped.first);
                cx.slots.set(stepped.slot, in_body);
                stepped.counter = Some(Counter { in_test, in_body });
            }
        }
        let branch = cx.slots.begin_if(&mut cx.builder, is_running, Hint::None);
        cx.slots.set(self.is_running, cx.builder.bool(false));
        cx.slots.set(self.has_returned, cx.builder.bool(true));
        let on_return = begin_scope(cx)?;
        if let Return::Call { scope: Some(scope), .. } = &mut cx.jumps.on_return {
            *scope = on_return;
        }
        cx.jumps.on_break = Some(begin_scope(cx)?);
        Ok(branch)
    }

    pub fn end_body(&self, cx: &mut Context<'_>, branch: Branch) {
        cx.slots.set(self.is_running, cx.builder.bool(true));
        cx.slots.end(&mut cx.builder);
        cx.slots.set(self.has_returned, cx.builder.bool(false));
        cx.slots.end(&mut cx.builder);
        self.stepped.iter().for_each(|it| cx.slots.set(it.kept, cx.slots.get(it.slot)));
        cx.slots.end_if(&mut cx.builder, branch);
        for stepped in &self.stepped {
            if let Some(counter) = stepped.counter
                && cx.slots.get(stepped.slot) == counter.in_body
            {
                cx.slots.set(stepped.slot, counter.in_test);
            }
        }
    }

    /// Runs `step`, which once the loop is left moves only its counter. All else is stepped from the counter's first value.
    pub fn step(&self, cx: &mut Context<'_>, step: impl Fn(&mut Context<'_>) -> Result<()>) -> Result<()> {
        if self.stepped.iter().all(|it| it.counter.is_some()) {
            return step(cx);
        }
        let before: Vec<Value> = self.stepped.iter().map(|it| cx.slots.get(it.slot)).collect();
        let is_running = cx.slots.get(self.is_running);
        for (stepped, &old) in self.stepped.iter().zip(&before).filter(|(it, _)| it.counter.is_some()) {
            cx.slots.set(stepped.slot, cx.builder.select(is_running, old, stepped.first));
        }
        step(cx)?;
        let after: Vec<Value> = self.stepped.iter().map(|it| cx.slots.get(it.slot)).collect();
        self.stepped.iter().zip(&before).for_each(|(it, &old)| cx.slots.set(it.slot, old));
        step(cx)?;
        for ((stepped, old), new) in
            self.stepped.iter().zip(before).zip(after).filter(|((it, _), _)| it.counter.is_none())
        {
            cx.slots.set(stepped.slot, cx.builder.select(is_running, new, old));
        }
        Ok(())
    }

    pub fn end_loop(self, cx: &mut Context<'_>) {
        if cx.builder.is_reachable() {
            for &Stepped { slot: counter, kept, .. } in self.stepped.iter().filter(|it| it.counter.is_some()) {
                let [is_running, last, at_break] = [self.is_running, counter, kept].map(|slot| cx.slots.get(slot));
                cx.slots.set(counter, cx.builder.select(is_running, last, at_break));
            }
            let has_returned = cx.slots.get(self.has_returned);
            if let Some((scope, _)) = self.function.filter(|_| cx.builder.constant(has_returned).is_none()) {
                let branch = cx.slots.begin_if(&mut cx.builder, has_returned, Hint::None);
                cx.slots.exit(&mut cx.builder, scope);
                cx.slots.end_if(&mut cx.builder, branch);
            }
        }
        cx.slots.release(self.is_running);
    }
}
