//! Hands out runs of consecutive registers or bindings.

use smallvec::SmallVec;

/// The start and the end of each run that is taken, in order. No two touch.
#[derive(Clone, Default)]
pub struct Space(SmallVec<[(u64, u64); 2]>);

impl Space {
    pub fn reserve(&mut self, start: impl Into<u64>, count: impl Into<u64>) {
        let start = start.into();
        let end = start + count.into();
        let touched = self.0.partition_point(|run| run.1 < start)..self.0.partition_point(|run| run.0 <= end);
        let joined = self.0.drain(touched.clone()).fold((start, end), |all, run| (all.0.min(run.0), all.1.max(run.1)));
        self.0.insert(touched.start, joined);
    }

    /// Takes the first free run of this length from `first` on.
    pub fn allocate_from(&mut self, mut first: u64, count: u64) -> u64 {
        for &(start, end) in &self.0[self.0.partition_point(|run| run.1 <= first)..] {
            if first + count <= start {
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

/// Register spaces or descriptor sets, by their number.
#[derive(Default)]
pub struct Spaces(SmallVec<[(u32, Space); 1]>);

impl Spaces {
    pub fn at(&mut self, number: u32) -> &mut Space {
        let at = self.0.partition_point(|it| it.0 < number);
        if self.0.get(at).is_none_or(|it| it.0 != number) {
            self.0.insert(at, (number, Space::default()));
        }
        &mut self.0[at].1
    }
}
