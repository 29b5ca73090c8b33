//! Keeps the instructions in a legal order while they merge. A merged instruction takes a position after all that its
//! parts read and before all that reads them, so two packs can never come to depend on each other.

use hlslc_base::define_id;
use hlslc_base::id::IdVec;

use crate::code::{Code, InstructionId, Kind};
use crate::machine::{Machine, ScalarId};

/// The gap between positions at the start, which leaves room for what moves between them.
const SPACING: u32 = 16;
/// An instruction whose result has more reads than this is not moved down.
const MOST_READS: u32 = 64;

define_id! {
    struct ReadId;
}

/// Which way to move when there is a choice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Sink,
    Hoist,
}

#[derive(Clone, Copy, Default)]
struct Uses {
    definer: Option<InstructionId>,
    last: Option<ReadId>,
    count: u32,
}

#[derive(Clone, Copy, Default)]
struct Position {
    time: u32,
    merged_into: Option<InstructionId>,
}

pub(super) struct Schedule {
    positions: IdVec<InstructionId, Position>,
    uses: IdVec<ScalarId, Uses>,
    /// A reader, and the scalar's read before that.
    reads: IdVec<ReadId, (InstructionId, Option<ReadId>)>,
    is_sorted: bool,
}

impl Schedule {
    pub fn new<M: Machine>(code: &Code<M>) -> Self {
        let mut schedule = Self {
            positions: IdVec::filled(code.instructions.len(), Position::default()),
            uses: IdVec::filled(code.scalar_count, Uses::default()),
            reads: IdVec::with_capacity(2 * code.scalar_count),
            is_sorted: true,
        };
        for (at, &id) in code.order.iter().enumerate() {
            schedule.positions[id].time = (at as u32 + 1) * SPACING;
            schedule.note(code, id);
        }
        schedule
    }

    fn note<M: Machine>(&mut self, code: &Code<M>, id: InstructionId) {
        code.for_each_read(id, |scalar| {
            let uses = &mut self.uses[scalar];
            uses.count += 1;
            if uses.last.is_none_or(|last| self.reads[last].0 != id) {
                uses.last = Some(self.reads.push((id, uses.last)));
            }
        });
        if code.instructions[id].kind != Kind::EdgeCopy {
            code.instructions[id].temporaries().for_each(|scalar| self.uses[scalar].definer = Some(id));
        }
    }

    /// Adds an instruction that was split off `original`, at the same place.
    pub fn add_beside<M: Machine>(&mut self, code: &mut Code<M>, id: InstructionId, original: InstructionId) {
        self.positions.raw_mut().resize(id.index() + 1, Position::default());
        self.positions[id] = self.positions[original];
        self.note(code, id);
        code.order.push(id);
        self.is_sorted = false;
    }

    /// Notes that `user` now reads `result`, a new scalar which `definer` computes from what `user` read before.
    pub fn interpose(&mut self, old: Option<ScalarId>, definer: InstructionId, result: ScalarId, user: InstructionId) {
        if let Some(old) = old {
            self.uses[old].last = Some(self.reads.push((definer, self.uses[old].last)));
        }
        let last = Some(self.reads.push((user, None)));
        let added = self.uses.push(Uses { definer: Some(definer), last, count: 1 });
        debug_assert_eq!(added, result);
    }

    pub fn add_read(&mut self, scalar: ScalarId, user: InstructionId) {
        self.uses[scalar].count += 1;
        self.uses[scalar].last = Some(self.reads.push((user, self.uses[scalar].last)));
    }

    /// Takes an instruction out of the program. `heir` stands for it as a reader.
    pub fn remove(&mut self, id: InstructionId, heir: InstructionId) {
        self.positions[id].merged_into = Some(heir);
        self.is_sorted = false;
    }

    pub fn is_merged(&self, id: InstructionId) -> bool {
        self.positions[id].merged_into.is_some()
    }

    pub fn survivor(&self, mut id: InstructionId) -> InstructionId {
        while let Some(next) = self.positions[id].merged_into {
            id = next;
        }
        id
    }

    pub fn definer(&self, scalar: ScalarId) -> InstructionId {
        self.survivor(self.uses[scalar].definer.expect("what is read is written"))
    }

    /// At least the number of lanes and subscripts that read a scalar.
    pub fn read_count(&self, scalar: ScalarId) -> usize {
        self.uses[scalar].count as usize
    }

    fn position(&self, id: InstructionId) -> u32 {
        self.positions[self.survivor(id)].time
    }

    /// The position of the first reader of an instruction's results.
    fn first_reader<M: Machine>(&self, code: &Code<M>, id: InstructionId) -> u32 {
        let mut first = u32::MAX;
        for scalar in code.instructions[id].temporaries() {
            if self.uses[scalar].count > MOST_READS {
                return self.position(id) + 1;
            }
            let reads = std::iter::successors(self.uses[scalar].last, |&read| self.reads[read].1);
            first = reads.fold(first, |first, read| first.min(self.position(self.reads[read].0)));
        }
        first
    }

    /// Finds one position for both instructions, if there is one. Gives the earlier, which survives, and the later.
    pub fn merge<M: Machine>(
        &mut self,
        code: &Code<M>,
        a: InstructionId,
        b: InstructionId,
        direction: Direction,
    ) -> Option<(InstructionId, InstructionId)> {
        let (early, late) = if self.position(a) <= self.position(b) { (a, b) } else { (b, a) };
        let (mut least, mut is_dependent) = (self.position(early), false);
        code.for_each_read(late, |scalar| {
            let definer = self.definer(scalar);
            is_dependent |= definer == early;
            least = least.max(self.position(definer) + 1);
        });
        let most = self.position(late).min(self.first_reader(code, early) - 1);
        if is_dependent || least > most {
            return None;
        }
        self.positions[early].time = if direction == Direction::Sink { most } else { least };
        self.remove(late, early);
        Some((early, late))
    }

    /// Writes the order back to the code.
    pub fn apply<M: Machine>(&mut self, code: &mut Code<M>) {
        if !std::mem::replace(&mut self.is_sorted, true) {
            code.order.retain(|&id| !self.is_merged(id));
            code.order.sort_by_key(|&id| self.positions[id].time);
        }
    }
}
