//! Hands out runs of consecutive registers or bindings.

use std::collections::BTreeMap;

/// The end of each run that is taken, by its start. No two touch.
#[derive(Clone, Default)]
pub struct Space(BTreeMap<u64, u64>);

impl Space {
    pub fn reserve(&mut self, start: impl Into<u64>, count: impl Into<u64>) {
        let mut start = start.into();
        let mut end = start + count.into();
        while let Some((&other, &other_end)) = self.0.range(..=end).next_back()
            && other_end >= start
        {
            self.0.remove(&other);
            (start, end) = (start.min(other), end.max(other_end));
        }
        self.0.insert(start, end);
    }

    /// Takes the first free run of this length from `least` on.
    pub fn allocate_from(&mut self, least: u64, count: u64) -> u64 {
        let mut first = self.0.range(..=least).next_back().map_or(least, |(_, &end)| end.max(least));
        for (&start, &end) in self.0.range(first..) {
            if start - first >= count {
                break;
            }
            first = end;
        }
        self.reserve(first, count);
        first
    }

    /// The same from 0 on, where all that lies beyond the last number is the last number.
    pub fn allocate(&mut self, count: u32) -> u32 {
        self.allocate_from(0, count.into()).try_into().unwrap_or(u32::MAX)
    }
}
