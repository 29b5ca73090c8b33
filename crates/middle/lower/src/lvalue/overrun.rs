//! As in fxc, the length of an array bounds an unrolled loop whose count is not known.
//!
//! An element past the end is [poison](hlslc_ir::Builder::poison), so a trip that runs off an array still does all that
//! does not depend on that element. The trip is the last if every run of it keeps poison for later, stores past the end
//! or branches on poison. If only some runs do, the loop goes on to its own end or to another array's. Where it finds
//! neither, the last trip is the one in which it ran off the last of its arrays.
//!
//! A loop with a constant count may run off an array once a jump can leave its trips at run time. It keeps its count.

use hlslc_ir::{Label, Slot, Value};
use hlslc_sema::tree::ExpressionId;
use smallvec::SmallVec;

use super::root::{Local, Lvalue, Root};
use crate::emit::Emitter;

type Indexes = SmallVec<[ExpressionId; 2]>;

/// A trip that only at run time is known to happen, and what it has done with arrays so far.
pub struct GuardedTrip {
    /// The scope of the whole loop.
    label: Label,
    /// The constructs that are open where the trip starts.
    depth: usize,
    /// The variables from here on end with the trip.
    first_slot: Slot,
    /// The indexes that were out of range.
    overruns: Indexes,
    /// The first instruction of the trip.
    start: usize,
    /// The outer variables that the trip has written, with values that they could fall back on, oldest first.
    earlier: Vec<(Slot, Value)>,
    pub is_last: bool,
}

impl GuardedTrip {
    pub fn new(label: Label, depth: usize, code: &Emitter<'_>) -> Self {
        let (first_slot, start) = (code.slots.top(), code.size());
        Self { label, depth, first_slot, overruns: Indexes::new(), start, earlier: Vec::new(), is_last: false }
    }

    pub fn note_overrun(&mut self, index: ExpressionId) {
        if !self.overruns.contains(&index) {
            self.overruns.push(index);
        }
    }

    /// Takes in the first trip of a loop inside this one. What is out of range from the start does not follow that
    /// loop.
    pub fn absorb(&mut self, inner: &Self) {
        inner.overruns.iter().for_each(|&index| self.note_overrun(index));
    }
}

#[inline]
pub fn note_store(trip: &mut Option<GuardedTrip>, code: &Emitter<'_>, lvalue: &Lvalue, values: &[Value]) {
    let Some(guarded) = trip else { return };
    let is_in_every_run = code.depth() == guarded.depth;
    guarded.is_last |= is_in_every_run
        && match lvalue.root {
            Root::Overrun => true,
            Root::Slots(local) if local.first >= guarded.first_slot => false,
            _ => values.iter().any(|&value| code.is_poison(value)),
        };
    if let Root::Slots(Local { first, has_arrays: false, .. }) = lvalue.root
        && first < guarded.first_slot
    {
        let slots = (0..values.len() as u32).map(|component| first.plus(lvalue.component(component) as usize));
        let held = slots.map(|slot| (slot, code.slots.get(slot)));
        guarded.earlier.extend(held.filter(|&(_, value)| is_in_every_run || value.index() < guarded.start));
    }
}

/// At the end of a trip, a variable that holds poison gets back what it held at the start, as in fxc.
pub fn undo_poison(trip: &Option<GuardedTrip>, code: &mut Emitter<'_>) {
    for &(slot, earlier) in trip.iter().flat_map(|guarded| &guarded.earlier) {
        if code.is_poison(code.slots.get(slot)) {
            code.slots.set(slot, earlier);
        }
    }
}

/// Whether the walk is to branch on poison. No valid run does, so this way out of the loop serves as well as any.
#[inline]
pub fn leaves_on(trip: &Option<GuardedTrip>, code: &mut Emitter<'_>, selector: Value) -> bool {
    let is_poison = code.is_poison(selector);
    if is_poison && let Some(guarded) = trip {
        code.exit(guarded.label);
    }
    is_poison
}

/// Follows the guarded trips of one loop.
#[derive(Default)]
pub struct Overruns {
    previous: Indexes,
    /// The latest trip in which an index went out of range.
    pub last_overrun: Option<u32>,
    /// What an earlier attempt has found to be the last trip.
    pub cut: Option<u32>,
}

impl Overruns {
    pub fn take_in(&mut self, trip: u32, guarded: GuardedTrip) {
        if trip > 0 && guarded.overruns.iter().any(|index| !self.previous.contains(index)) {
            self.last_overrun = Some(trip);
        }
        self.previous = guarded.overruns;
    }
}
