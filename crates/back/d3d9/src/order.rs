//! Reorders straight code to save registers.

use hlslc_base::id::IdVec;
use hlslc_machine::{InstructionId, Kind, ScalarId};
use smallvec::SmallVec;

use crate::machine::Code;

/// Moves each copy to an output up to the last of its values, within the final block.
pub(super) fn hoist_outputs(code: &mut Code) {
    let is_flow = |id: &InstructionId| code.instructions[*id].flow().is_some();
    let end = code.order.len() - usize::from(code.order.last().is_some_and(is_flow));
    let start = code.order[..end].iter().rposition(is_flow).map_or(0, |flow| flow + 1);
    for at in start..end {
        let (copy, mut read) = (code.order[at], SmallVec::<[ScalarId; 4]>::new());
        if code.instructions[copy].kind != Kind::Copy || code.instructions[copy].target.is_none() {
            continue;
        }
        code.for_each_read(copy, |scalar| read.push(scalar));
        let defines = |&id: &InstructionId| code.instructions[id].temporaries().any(|it| read.contains(&it));
        let last = code.order[start..at].iter().rposition(defines).map(|last| start + last);
        if let Some(last) = last.filter(|&last| !code.instructions[code.order[last]].declares_variables()) {
            code.order[last + 1..=at].rotate_right(1);
        }
    }
}

/// Computes each value just before it is first needed, or sooner where that frees as many lanes as it takes.
pub(super) fn sink(code: &mut Code) {
    let mut sinker = Sinker::new(code);
    let is_fixed =
        |id: &InstructionId| !matches!(code.instructions[*id].kind, Kind::Packable | Kind::Whole | Kind::Copy);
    for run in code.order.split_inclusive(is_fixed) {
        let (movable, fixed) = run.split_at(run.len() - usize::from(run.last().is_some_and(is_fixed)));
        sinker.place_run(movable);
        fixed.iter().for_each(|&id| sinker.place(id));
    }
    code.order = sinker.order;
}

type Scalars = SmallVec<[ScalarId; 12]>;

struct Sinker<'a> {
    code: &'a Code,
    definers: IdVec<ScalarId, Option<InstructionId>>,
    readers: IdVec<ScalarId, SmallVec<[InstructionId; 2]>>,
    /// How many of those are still to be placed.
    unread: IdVec<ScalarId, u32>,
    /// The longest chain that ends in each instruction.
    depths: IdVec<InstructionId, u32>,
    /// It belongs to the run at hand, and is not placed yet.
    is_open: IdVec<InstructionId, bool>,
    order: Vec<InstructionId>,
}

impl<'a> Sinker<'a> {
    fn new(code: &'a Code) -> Self {
        let mut this = Self {
            code,
            definers: IdVec::filled(code.scalar_count, None),
            readers: IdVec::filled(code.scalar_count, SmallVec::new()),
            unread: IdVec::filled(code.scalar_count, 0),
            depths: IdVec::filled(code.instructions.len(), 0),
            is_open: IdVec::filled(code.instructions.len(), false),
            order: Vec::with_capacity(code.order.len()),
        };
        for &id in &code.order {
            for scalar in this.reads(id) {
                this.depths[id] = this.definers[scalar].map_or(0, |it| this.depths[it] + 1).max(this.depths[id]);
                this.readers[scalar].push(id);
                this.unread[scalar] += 1;
            }
            code.instructions[id].temporaries().for_each(|scalar| this.definers[scalar] = Some(id));
        }
        this
    }

    /// Each scalar once.
    fn reads(&self, id: InstructionId) -> Scalars {
        let mut scalars = Scalars::new();
        self.code.for_each_read(id, |scalar| scalars.push(scalar));
        scalars.sort_unstable();
        scalars.dedup();
        scalars
    }

    /// The instructions that must come before this one, and are not placed yet.
    fn awaited(&self, id: InstructionId) -> SmallVec<[InstructionId; 12]> {
        self.reads(id).into_iter().filter_map(|scalar| self.definers[scalar]).filter(|&it| self.is_open[it]).collect()
    }

    fn place_run(&mut self, run: &[InstructionId]) {
        run.iter().for_each(|&id| self.is_open[id] = true);
        let is_root = |&&id: &&InstructionId| {
            let mut readers = self.code.instructions[id].temporaries().flat_map(|scalar| &self.readers[scalar]);
            readers.all(|&reader| !self.is_open[reader])
        };
        let mut pending: Vec<InstructionId> = run.iter().rev().filter(is_root).copied().collect();
        while let Some(&id) = pending.last() {
            let mut awaited = self.awaited(id);
            if awaited.is_empty() {
                pending.pop();
                self.place_with_followers(id);
            }
            awaited.sort_by_key(|&operand| self.depths[operand]);
            pending.extend(awaited);
        }
    }

    fn place_with_followers(&mut self, first: InstructionId) {
        let mut candidates = vec![first];
        while let Some(id) = candidates.pop() {
            let (reads, results) = (self.reads(id), || self.code.instructions[id].temporaries());
            let freed = reads.iter().filter(|&&scalar| self.unread[scalar] == 1).count();
            if !self.is_open[id] || id != first && (freed < results().count() || !self.awaited(id).is_empty()) {
                continue;
            }
            self.place(id);
            let last_reads = reads.into_iter().filter(|&scalar| self.unread[scalar] == 1);
            let results = self.code.instructions[id].temporaries();
            candidates.extend(last_reads.chain(results).flat_map(|scalar| &self.readers[scalar]));
        }
    }

    fn place(&mut self, id: InstructionId) {
        self.reads(id).into_iter().for_each(|scalar| self.unread[scalar] -= 1);
        self.is_open[id] = false;
        self.order.push(id);
    }
}
