//! As in fxc, the length of an array bounds a loop that must unroll and that nothing else bounds. This finds how many
//! trips that is, from the indexes that they use.

use hlslc_ir::Value;

use crate::context::Context;

/// How long a loop that may or may not have run off an array is followed, in case it ends by itself.
const PATIENCE: u32 = 64;

/// Whether a trip that runs uses an element that is out of range.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Overrun {
    Never,
    Perhaps,
    Surely,
}

/// What one trip has done with arrays so far.
pub struct Watch {
    trip: u32,
    /// The constructs that are open where the trip starts.
    depth: usize,
    /// The highest index that was in range.
    highest: Option<u32>,
    overrun: Overrun,
    /// The most that an overrun in the operand at hand amounts to.
    at_most: Overrun,
}

impl Watch {
    pub fn new(trip: u32, depth: usize) -> Self {
        Self { trip, depth, highest: None, overrun: Overrun::Never, at_most: Overrun::Surely }
    }

    pub fn note(&mut self, index: u32, length: u32, depth: usize) {
        if index < length {
            self.highest = self.highest.max(Some(index));
        } else {
            // The last trip may fetch the next element, and then leave it alone.
            let overrun = if depth > self.depth || index == self.trip + 1 { Overrun::Perhaps } else { Overrun::Surely };
            self.overrun = self.overrun.max(overrun.min(self.at_most));
        }
    }

    /// Takes in a trip of a loop inside this one. What overruns from the first trip on does not follow that loop.
    pub fn absorb(&mut self, inner: &Self) {
        self.highest = self.highest.max(inner.highest);
        if inner.trip == 0 {
            self.overrun = self.overrun.max(inner.overrun.min(Overrun::Perhaps));
        }
    }
}

/// Walks an operand of `?:`, `&&` or `||`, which is always evaluated and is used only where `condition` is `wanted`.
#[inline]
pub fn guarded<'a, T>(
    cx: &mut Context<'a>,
    condition: &[Value],
    wanted: bool,
    walk: impl FnOnce(&mut Context<'a>) -> T,
) -> T {
    let outer = cx.watch.as_mut().map(|watch| {
        let is_unused = condition.iter().all(|&lane| cx.builder.truth(lane) == Some(!wanted));
        let at_most = watch.at_most.min(if is_unused { Overrun::Never } else { Overrun::Perhaps });
        std::mem::replace(&mut watch.at_most, at_most)
    });
    let result = walk(cx);
    if let Some((watch, outer)) = cx.watch.as_mut().zip(outer) {
        watch.at_most = outer;
    }
    result
}

/// The trips that a loop is cut off after.
pub enum Bound {
    /// The next surely runs off an array.
    Sure(u32),
    /// Each later one does under some condition, and no index keeps up with them.
    Likely(u32),
    /// No array has stopped the loop in this many.
    Unreached(u32),
}

#[derive(Default)]
pub struct Search {
    /// The first of the latest trips that all seem to be too many.
    suspect: Option<u32>,
    /// `None` until a trip has been watched.
    pub bound: Option<Bound>,
}

impl Search {
    /// Takes in the next trip.
    pub fn is_ended_by(&mut self, &Watch { trip, highest, overrun, .. }: &Watch) -> bool {
        let is_suspect = overrun == Overrun::Perhaps && trip > 0 && highest < Some(trip);
        self.suspect = is_suspect.then(|| self.suspect.unwrap_or(trip));
        let bound = self.bound.insert(match self.suspect {
            _ if overrun == Overrun::Surely => Bound::Sure(trip),
            Some(first) if trip - first == PATIENCE => Bound::Likely(first),
            _ => Bound::Unreached(trip + 1),
        });
        !matches!(bound, Bound::Unreached(_))
    }
}
