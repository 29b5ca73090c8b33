//! Which instructions the shader's effects depend on, how often each value is used, and how much the jumps carry.

use hlslc_base::id::IdVec;
use hlslc_base::limits::{LIVE_CARRIES, NESTING};
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::opt as message;

use crate::function::{Contents, Function, Region, Value};
use crate::op::Op;

/// A construct is live if it holds an effect or a jump that matters, or if one of its phis is live. A dead construct
/// is skipped whole. Only its opening marker speaks for a construct.
pub struct Liveness {
    /// For a live instruction, one more than the uses of it by live ones.
    counts: IdVec<Value, u32>,
}

impl Liveness {
    pub fn of(function: &Function) -> Self {
        let mut search = Search::new(function);
        let mut is_loaded = IdVec::filled(function.storage.arrays.len(), false);
        let is_shared = |object: Value| function[object].op == Op::Shared;
        let mut shared_stores = Vec::new();
        for value in function.values().rev() {
            match function[value].op {
                Op::StoreArray => {}
                Op::StoreMemory if is_shared(function.operand(value, 0)) && !function.storage.shares_with_others => {
                    shared_stores.push(value)
                }
                Op::Return => search.keep(value),
                // A loop that never ends is an effect too.
                Op::End if !function.is_exited(value) && function[function.operand(value, 0)].op == Op::Loop => {
                    search.keep(function.operand(value, 0));
                }
                op if op.writes() => search.keep(value),
                _ => {}
            }
        }
        // The stores to an array matter once a load of it does.
        let mut stores = IdVec::filled(function.storage.arrays.len(), Vec::new());
        if !stores.is_empty() {
            for store in function.values().filter(|&value| function[value].op == Op::StoreArray) {
                stores[function[store].array()].push(store);
            }
        }
        // So do those to a shared variable, which is live only if it is read.
        shared_stores.sort_unstable_by_key(|&store| function.operand(store, 0));
        while let Some(value) = search.next() {
            if is_shared(value) {
                let first = shared_stores.partition_point(|&store| function.operand(store, 0) < value);
                let stores = shared_stores[first..].iter().take_while(|&&store| function.operand(store, 0) == value);
                stores.for_each(|&store| search.keep(store));
            }
            if function[value].op == Op::LoadArray && !std::mem::replace(&mut is_loaded[function[value].array()], true)
            {
                stores[function[value].array()].iter().for_each(|&store| search.keep(store));
            }
        }
        Self { counts: search.counts }
    }

    #[inline]
    pub fn is_live(&self, value: Value) -> bool {
        self.counts[value] > 0
    }

    /// The live values, in order.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.counts.ids().filter(|&value| self.is_live(value))
    }

    /// The live instructions of a region that are not free. A construct appears as its opening marker alone.
    #[inline]
    pub fn steps<'a>(&'a self, function: &'a Function, region: Region) -> impl Iterator<Item = Value> + use<'a> {
        let after = move |&value: &Value| {
            let last = if function[value].op.opens_construct() { function.end(value) } else { value };
            Some(last.next()).filter(|&next| next < region.end)
        };
        std::iter::successors(Some(region.start), after).filter(move |&value| {
            self.is_live(value) && !function[value].is_free() && !matches!(function[value].op, Op::Phi | Op::Param)
        })
    }

    /// How many operands of live instructions name `value`.
    #[inline]
    pub fn uses(&self, value: Value) -> u32 {
        self.counts[value].saturating_sub(1)
    }
}

#[derive(Clone, Copy, Default)]
struct Links {
    /// The construct around an instruction. For a phi it is the construct that it follows.
    parent: Option<Value>,
    /// Chains a construct to the jumps to it.
    next_jump: Option<Value>,
}

struct Search<'a> {
    function: &'a Function,
    counts: IdVec<Value, u32>,
    /// Empty if the function has no construct.
    links: IdVec<Value, Links>,
    pending: Vec<Value>,
}

impl<'a> Search<'a> {
    fn new(function: &'a Function) -> Self {
        let has_constructs = function.contents.intersects(Contents::BRANCH | Contents::LOOP | Contents::FAR_EXIT);
        let links = if has_constructs { link(function) } else { IdVec::new() };
        Self { function, counts: IdVec::filled(function.size(), 0), links, pending: Vec::with_capacity(64) }
    }

    #[inline]
    fn keep(&mut self, value: Value) {
        if self.counts[value] == 0 {
            self.counts[value] = 1;
            self.pending.push(value);
        }
    }

    /// Visits one more live instruction.
    #[inline]
    fn next(&mut self) -> Option<Value> {
        let value = self.pending.pop()?;
        for &operand in self.function.operands(value) {
            self.keep(operand);
            self.counts[operand] += 1;
        }
        let op = self.function[value].op;
        if (op.writes() || op.is_control())
            && let Some(&Links { parent, next_jump }) = self.links.get(value)
        {
            parent.into_iter().chain(next_jump).for_each(|other| self.keep(other));
        }
        Some(value)
    }
}

fn link(function: &Function) -> IdVec<Value, Links> {
    let mut links = IdVec::filled(function.size(), Links::default());
    let (mut inside, mut ended) = (None, None);
    for value in function.values() {
        links[value].parent = inside;
        match function[value].op {
            Op::End => {
                ended = inside;
                inside = links[function.operand(value, 0)].parent;
            }
            Op::Phi => links[value].parent = ended,
            Op::Exit | Op::Continue => {
                links[value].next_jump = links[function.operand(value, 0)].next_jump.replace(value);
            }
            op if op.opens_construct() => inside = Some(value),
            _ => {}
        }
    }
    links
}

/// Refuses a function whose jumps carry so many values that the passes and the back end would outgrow their limits.
/// Each construct that a jump leaves may come to need a phi for all that the jump carries.
pub fn check_carries(function: &Function) -> Result<(), Box<Diagnostic>> {
    if function.operand_count() <= LIVE_CARRIES / NESTING {
        return Ok(());
    }
    let (liveness, mut total) = (Liveness::of(function), 0);
    let live_after = |marker| function.carried(marker).filter(|&value| liveness.is_live(value)).count();
    // Each open construct, with what an exit and a `continue` carry.
    let mut open = Vec::<(Value, [usize; 2])>::new();
    for value in function.values() {
        match function[value].op {
            Op::Loop => open.push((value, [live_after(function.end(value)), live_after(value)])),
            op if op.opens_construct() => open.push((value, [live_after(function.end(value)), 0])),
            Op::End => _ = open.pop(),
            op @ (Op::Exit | Op::Continue) => {
                let target = open.partition_point(|&(opener, _)| opener < function.operand(value, 0));
                total += open[target].1[usize::from(op == Op::Continue)] * (open.len() - target - 1).max(1);
                if total > LIVE_CARRIES {
                    return Err(Box::new(message::too_many_live_carries(function.location(value), LIVE_CARRIES)));
                }
            }
            _ => {}
        }
    }
    Ok(())
}
