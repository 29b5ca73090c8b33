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

#[derive(Default)]
pub struct Needs {
    /// The arrays that must live in memory.
    pub arrays: Vec<ArrayPart>,
    /// The loops that must unroll, each with the most trips that its array indexes allow.
    loops: FxHashMap<Location, Option<u32>>,
    /// The `inout` parameters that are the targets of atomics, and so stand for the memory that is passed.
    pub references: Vec<VariableId>,
    /// The loops that the source forbids to unroll.
    pub kept_loops: FxHashSet<Location>,
    /// Whether this attempt added anything, which makes its result worthless.
    pub grew: bool,
}

impl Needs {
    pub fn new(must_unroll: &[Location]) -> Self {
        Self { loops: must_unroll.iter().map(|&location| (location, None)).collect(), ..Self::default() }
    }

    pub fn keep_in_memory(&mut self, part: ArrayPart) {
        if !self.arrays.contains(&part) {
            self.arrays.push(part);
            self.grew = true;
        }
    }

    pub fn pass_by_reference(&mut self, parameter: VariableId) {
        if !self.references.contains(&parameter) {
            self.references.push(parameter);
            self.grew = true;
        }
    }

    /// `Some` if the loop must unroll, with its most trips if they are known.
    pub fn unrolling(&self, location: Location) -> Option<Option<u32>> {
        self.loops.get(&location).copied()
    }

    pub fn limit_trips(&mut self, location: Location, trips: u32) {
        self.loops.insert(location, Some(trips));
        self.grew = true;
    }

    /// Asks to unroll the loops that keep `value` from being a constant. False if that cannot help.
    pub fn make_constant(&mut self, function: &Function, value: Value) -> bool {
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
                Op::Input | Op::Uniform | Op::Extract | Op::LoadBuffer | Op::LoadMemory => return false,
                _ => pending.extend_from_slice(function.operands(value)),
            }
        }
        if loops.is_empty() || loops.iter().any(|location| self.kept_loops.contains(location)) {
            return false;
        }
        for location in loops {
            if self.unrolling(location).is_none() {
                self.loops.insert(location, None);
                self.grew = true;
            }
        }
        true
    }
}
