//! `vs_2_0` cannot leave a loop early, so there a `break` or a `return` only makes the remaining trips do nothing.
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
use crate::statement::{Return, begin_scope};
use crate::variables;

pub struct Breakless {
    is_running: Slot,
    has_returned: Slot,
    /// Each slot that the step writes, with one for its value at the `break`. The step itself goes on.
    counters: Vec<[Slot; 2]>,
    /// The scope of the function, and the slots of its result.
    function: Option<(Label, Vec<Slot>)>,
}

impl Breakless {
    /// Makes the slots, before a loop that needs them.
    pub fn new(cx: &mut Context<'_>, node: &Loop) -> Option<Self> {
        let is_left = node.exits.intersects(Exits::BREAK | Exits::RETURN);
        cx.options.direct3d9.filter(|it| it.flow == FlowControl::Static && is_left)?;
        let [is_running, has_returned] = [true, false].map(|value| cx.slots.allocate([cx.builder.bool(value)]));
        let counters = variables::slots(cx, &cx.program[node.step_writes]).into_iter();
        let counters = counters.map(|counter| [counter, cx.slots.allocate([cx.slots.get(counter)])]).collect();
        let function = match cx.jumps.on_return {
            Return::Call { scope: Some(scope), result, ty } if node.exits.contains(Exits::RETURN) => {
                Some((scope, (0..cx.types.components(ty) as usize).map(|at| result.plus(at)).collect()))
            }
            _ => None,
        };
        Some(Self { is_running, has_returned, counters, function })
    }

    /// Those that the loop writes besides its variables.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        let (kept, result) = (self.counters.iter().map(|&[_, kept]| kept), self.function.iter().flat_map(|it| &it.1));
        kept.chain(result.copied()).chain([self.is_running, self.has_returned])
    }

    pub fn begin_body(&self, cx: &mut Context<'_>) -> Result<Branch> {
        let is_running = cx.slots.get(self.is_running);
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
        self.counters.iter().for_each(|&[counter, kept]| cx.slots.set(kept, cx.slots.get(counter)));
        cx.slots.end_if(&mut cx.builder, branch);
    }

    pub fn end_loop(self, cx: &mut Context<'_>) {
        if cx.builder.is_reachable() {
            for [counter, kept] in self.counters {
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
