//! `vs_2_0` cannot leave a loop early, so there a `break` only makes the remaining trips do nothing.
//!
//! ```text
//! for (i = 0; i < n; i++)         for (i = 0; i < n; i++)
//!     { a; if (c) break; b; }  ->     if (is_running) { is_running = false; a; if (!c) { b; is_running = true; } }
//! ```

use hlslc_base::capabilities::FlowControl;
use hlslc_ir::{Branch, Hint, Label, Slot};
use hlslc_sema::tree::{Exits, Loop};

use crate::context::Context;
use crate::error::Result;
use crate::statement::begin_scope;
use crate::variables;

pub struct Breakless {
    is_running: Slot,
    /// Each slot that the step writes, with one for its value at the `break`. The step itself goes on.
    counters: Vec<[Slot; 2]>,
}

impl Breakless {
    /// Makes the slots, before a loop that needs them.
    pub fn new(cx: &mut Context<'_>, node: &Loop) -> Option<Self> {
        cx.options.direct3d9.filter(|it| it.flow == FlowControl::Static && node.exits.contains(Exits::BREAK))?;
        let is_running = cx.slots.allocate([cx.builder.bool(true)]);
        let counters = variables::slots(cx, &cx.program[node.step_writes]).into_iter();
        let counters = counters.map(|counter| [counter, cx.slots.allocate([cx.slots.get(counter)])]).collect();
        Some(Self { is_running, counters })
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.counters.iter().map(|&[_, kept]| kept).chain([self.is_running])
    }

    /// Also gives where a `break` goes.
    pub fn begin_body(&self, cx: &mut Context<'_>) -> Result<(Branch, Label)> {
        let is_running = cx.slots.get(self.is_running);
        let branch = cx.slots.begin_if(&mut cx.builder, is_running, Hint::None);
        cx.slots.set(self.is_running, cx.builder.bool(false));
        Ok((branch, begin_scope(cx)?))
    }

    pub fn end_body(&self, cx: &mut Context<'_>, branch: Branch) {
        cx.slots.set(self.is_running, cx.builder.bool(true));
        cx.slots.end(&mut cx.builder);
        self.counters.iter().for_each(|&[counter, kept]| cx.slots.set(kept, cx.slots.get(counter)));
        cx.slots.end_if(&mut cx.builder, branch);
    }

    pub fn end_loop(self, cx: &mut Context<'_>) {
        let counters = if cx.builder.is_reachable() { &self.counters[..] } else { &[] };
        for &[counter, kept] in counters {
            let [is_running, last, at_break] = [self.is_running, counter, kept].map(|slot| cx.slots.get(slot));
            cx.slots.set(counter, cx.builder.select(is_running, last, at_break));
        }
        cx.slots.release(self.is_running);
    }
}
