//! What an attempt learns too late to act on. The sets only grow, and the next attempt starts from them.

use hlslc_base::source::Location;
use hlslc_ir::{Function, Op, Value};
use hlslc_sema::tree::VariableId;
use hlslc_sema::types::TypeId;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

/// An array inside a variable: its first component there, and its type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ArrayPart {
    pub variable: VariableId,
    pub first: u32,
    pub ty: TypeId,
}

/// What a loop with no attribute is asked to do. A request can only be replaced by a later one here.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unrolling {
    /// It would give better code.
    Preferred,
    /// It was preferred, and the loop turned out to have no bound.
    Abandoned,
    Required,
}

/// Whether another attempt can make a value a constant.
pub enum Prospect {
    Unrolling,
    LoopIsKept,
    Hopeless,
}

#[derive(Default)]
pub struct Needs {
    /// The arrays that must live in memory.
    pub arrays: Vec<ArrayPart>,
    loops: FxHashMap<Location, Unrolling>,
    /// The most trips of those that only the lengths of arrays bound.
    bounds: FxHashMap<Location, u32>,
    /// What this attempt has seen of the loops whose trips are uncertain.
    seen: FxHashMap<Location, Trips>,
    /// The `inout` parameters that are the targets of atomics, and so stand for the memory that is passed.
    pub references: FxHashSet<VariableId>,
    /// The loops that the source forbids to unroll.
    pub kept_loops: FxHashSet<Location>,
    /// Whether this attempt added anything, which makes its result worthless.
    grew: bool,
}

/// Over all the times that a loop is unrolled.
#[derive(Default)]
struct Trips {
    most: u32,
    has_overrun: bool,
}

impl Needs {
    pub fn new(must_unroll: &[Location]) -> Self {
        Self { loops: must_unroll.iter().map(|&location| (location, Unrolling::Required)).collect(), ..Self::default() }
    }

    /// Whether another attempt is needed. Bounds are found last, as any other need may change them.
    pub fn end_attempt(&mut self) -> bool {
        let known = self.bounds.len();
        let overrun = self.seen.drain().filter(|(_, trips)| trips.has_overrun);
        self.bounds.extend(overrun.map(|(location, trips)| (location, trips.most)));
        if self.grew {
            self.bounds.clear();
        }
        std::mem::take(&mut self.grew) || self.bounds.len() > known
    }

    pub fn keep_in_memory(&mut self, part: ArrayPart) {
        if !self.arrays.contains(&part) {
            self.arrays.push(part);
            self.grew = true;
        }
    }

    /// False if that cannot help, as an earlier attempt has asked for it.
    pub fn pass_by_reference(&mut self, parameter: VariableId) -> bool {
        self.grew |= self.references.insert(parameter);
        self.grew
    }

    pub fn unrolling(&self, location: Location) -> Option<Unrolling> {
        self.loops.get(&location).copied()
    }

    pub fn request(&mut self, location: Location, unrolling: Unrolling) {
        if self.unrolling(location) < Some(unrolling) {
            self.loops.insert(location, unrolling);
            self.grew = true;
        }
    }

    pub fn bound(&self, location: Location) -> Option<u32> {
        self.bounds.get(&location).copied()
    }

    /// Notes that a loop has been unrolled to this many trips, and whether the next ran off an array.
    pub fn note_trips(&mut self, location: Location, trips: u32, has_overrun: bool) {
        let seen = self.seen.entry(location).or_default();
        *seen = Trips { most: seen.most.max(trips), has_overrun: seen.has_overrun || has_overrun };
    }

    /// Asks to unroll the loops that keep `value` from being a constant.
    pub fn make_constant(&mut self, function: &Function, value: Value) -> Prospect {
        self.unroll_behind(function, value, Unrolling::Required)
    }

    /// The same, where the code works without.
    pub fn prefer_constant(&mut self, function: &Function, value: Value) {
        self.unroll_behind(function, value, Unrolling::Preferred);
    }

    fn unroll_behind(&mut self, function: &Function, value: Value, unrolling: Unrolling) -> Prospect {
        /// How many instructions are looked at, which makes the cost a constant.
        const REACH: usize = 64;
        let mut pending: SmallVec<[Value; 8]> = smallvec![value];
        let mut loops: SmallVec<[Location; 2]> = SmallVec::new();
        for _ in 0..REACH {
            let Some(value) = pending.pop() else { break };
            match function[value].op {
                Op::Param => {
                    loops.push(function.location(value));
                    pending.push(function.operand(value, 0));
                }
                Op::Input | Op::Uniform | Op::Extract | Op::LoadBuffer | Op::LoadMemory => return Prospect::Hopeless,
                _ => pending.extend_from_slice(function.operands(value)),
            }
        }
        if loops.iter().any(|location| self.kept_loops.contains(location)) {
            return Prospect::LoopIsKept;
        }
        loops.iter().for_each(|&location| self.request(location, unrolling));
        if loops.is_empty() { Prospect::Hopeless } else { Prospect::Unrolling }
    }
}
