//! A forecast of which scalars will share a register, so that the packer asks no more of one than it can hold.

use hlslc_base::id::IdVec;

use crate::code::{Code, InstructionId, Kind, Role, Source, WIDTH};
use crate::machine::{Machine, ScalarId};

#[derive(Clone, Copy)]
struct Member {
    parent: Option<ScalarId>,
    /// For the root of a family: how many lanes it needs, and whether it holds variables.
    lanes: u8,
    is_carried: bool,
    /// For a root: a bound on the length of the paths to it.
    rank: u8,
}

pub(super) struct Families(IdVec<ScalarId, Member>);

impl Families {
    /// The results of each instruction start as one family.
    pub fn new<M: Machine>(code: &Code<M>) -> Self {
        let mut members =
            IdVec::filled(code.scalar_count, Member { parent: None, lanes: 1, is_carried: false, rank: 1 });
        for instruction in code.program().filter(|it| !it.is_copy()) {
            if let Some((first, others)) = instruction.results.split_first() {
                members[first.scalar].lanes = instruction.results.len() as u8;
                members[first.scalar].is_carried = instruction.declares_variables();
                others.iter().for_each(|other| members[other.scalar].parent = Some(first.scalar));
            }
        }
        Self(members)
    }

    /// Adds a new scalar to the family of `relative`.
    pub fn add(&mut self, scalar: ScalarId, relative: ScalarId) {
        let root = self.root(relative);
        self.0[root].lanes = (self.0[root].lanes + 1).min(WIDTH as u8);
        let added = self.0.push(Member { parent: Some(root), ..self.0[root] });
        debug_assert_eq!(added, scalar);
    }

    fn root(&self, mut scalar: ScalarId) -> ScalarId {
        while let Some(parent) = self.0[scalar].parent {
            scalar = parent;
        }
        scalar
    }

    pub fn is_carried(&self, scalar: ScalarId) -> bool {
        self.0[self.root(scalar)].is_carried
    }

    pub fn are_joined(&self, a: ScalarId, b: ScalarId) -> bool {
        self.root(a) == self.root(b)
    }

    pub fn can_join(&self, a: ScalarId, b: ScalarId) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        a == b || usize::from(self.0[a].lanes + self.0[b].lanes) <= WIDTH
    }

    /// Does nothing if the two families do not fit one register.
    pub fn join(&mut self, a: ScalarId, b: ScalarId) {
        self.overlay(a, b, 0);
    }

    /// Joins two families, `shared` of whose lanes are the same lanes.
    fn overlay(&mut self, a: ScalarId, b: ScalarId, shared: usize) {
        let (a, b) = (self.root(a), self.root(b));
        let (first, second) = (self.0[a], self.0[b]);
        let lanes = (first.lanes + second.lanes).saturating_sub(shared as u8).max(first.lanes).max(second.lanes);
        if a != b && usize::from(lanes) <= WIDTH {
            let (root, child) = if first.rank >= second.rank { (a, b) } else { (b, a) };
            let rank = self.0[root].rank + u8::from(first.rank == second.rank);
            self.0[root] = Member { parent: None, lanes, is_carried: first.is_carried || second.is_carried, rank };
            self.0[child].parent = Some(root);
        }
    }

    /// Records what an instruction needs in one register: coordinates, and variables with their next values.
    pub fn note_needs<M: Machine>(&mut self, code: &Code<M>, id: InstructionId) {
        let instruction = &code.instructions[id];
        for argument in code.arguments_of(id) {
            let scalars = || argument.lanes.iter().copied().filter_map(Source::scalar);
            if instruction.kind == Kind::EdgeCopy {
                for scalar in scalars() {
                    let shared = scalars().filter(|&other| self.are_joined(scalar, other)).count();
                    self.overlay(instruction.results[0].scalar, scalar, shared);
                }
            } else if argument.role == Role::Positional
                && let Some(first) = scalars().next()
            {
                scalars().for_each(|other| self.join(first, other));
                // Lanes from elsewhere will be moved in beside these.
                let root = self.root(first);
                self.0[root].lanes = self.0[root].lanes.max(argument.lanes.len() as u8);
            }
        }
    }
}
