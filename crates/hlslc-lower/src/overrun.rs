//! As in fxc, the length of an array bounds a loop that must unroll and that nothing else bounds. This decides which
//! trip is one too many, from the indexes that it uses.

/// What one trip of such a loop has done with arrays so far.
pub struct Watch {
    trip: u32,
    /// The constructs that are open where the trip starts.
    depth: usize,
    /// The highest index that was in range.
    highest: Option<u32>,
    overrun: Overrun,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Overrun {
    None,
    /// It may be that the trip runs and the element is not used.
    Avoidable,
    Certain,
}

impl Watch {
    pub fn new(trip: u32, depth: usize) -> Self {
        Self { trip, depth, highest: None, overrun: Overrun::None }
    }

    pub fn note(&mut self, index: u32, length: u32, depth: usize) {
        if index < length {
            self.highest = self.highest.max(Some(index));
        } else {
            // `i + 1 < n ? a[i + 1] : 0` evaluates an element that it does not use.
            let is_avoidable = depth > self.depth || index == self.trip + 1;
            self.overrun = self.overrun.max(if is_avoidable { Overrun::Avoidable } else { Overrun::Certain });
        }
    }

    /// Takes in a trip of a loop inside this one. What overruns from the first trip on does not follow that loop.
    pub fn absorb(&mut self, inner: &Self) {
        self.highest = self.highest.max(inner.highest);
        if inner.trip == 0 {
            self.overrun = self.overrun.max(inner.overrun.min(Overrun::Avoidable));
        }
    }

    /// An overrun that can be avoided ends the loop only once no other index keeps up with the trips.
    pub fn is_too_many(&self) -> bool {
        self.overrun == Overrun::Certain || self.overrun == Overrun::Avoidable && self.highest < Some(self.trip)
    }
}
