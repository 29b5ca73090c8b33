//! Value numbering, scoped by region.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use hlslc_base::id::IdVec;

use crate::function::{Function, Instruction, Value};

pub(super) struct Numbering {
    /// The latest of each set of equal instructions, visible or not, with its hash.
    table: HashTable<(Value, u32)>,
    is_visible: IdVec<Value, bool>,
    /// The visible values that are not free, oldest first.
    scoped: Vec<Value>,
}

impl Numbering {
    pub fn with_capacity(capacity: usize) -> Self {
        let (table, is_visible) = (HashTable::with_capacity(capacity), IdVec::with_capacity(capacity));
        Self { table, is_visible, scoped: Vec::with_capacity(capacity) }
    }

    /// Finds an equal, visible instruction from `earliest` on. If there is none, the caller appends this one next.
    #[inline]
    pub fn find_or_reserve(
        &mut self,
        function: &Function,
        earliest: Value,
        instruction: &Instruction,
        operands: &[Value],
    ) -> Option<Value> {
        let hash = hash(instruction, operands);
        let is_equal = |&(value, known): &(Value, u32)| known == hash && equal(function, value, instruction, operands);
        let next = function.instructions.next_id();
        match self.table.entry(spread(hash), is_equal, |&(_, hash)| spread(hash)) {
            Entry::Occupied(entry) => match entry.into_mut() {
                &mut (found, _) if found >= earliest && self.is_visible[found] => return Some(found),
                (stale, _) => *stale = next,
            },
            Entry::Vacant(entry) => drop(entry.insert((next, hash))),
        }
        None
    }

    #[inline]
    pub fn record(&mut self, value: Value, is_free: bool) {
        self.is_visible.push(true);
        if !is_free {
            self.scoped.push(value);
        }
    }

    pub fn is_visible(&self, value: Value) -> bool {
        self.is_visible[value]
    }

    pub fn mark(&self) -> usize {
        self.scoped.len()
    }

    pub fn hide_since(&mut self, mark: usize) {
        for value in self.scoped.drain(mark..) {
            self.is_visible[value] = false;
        }
    }
}

const MULTIPLIER: u64 = 0xf135_7aea_2e62_a9c5;

/// The table reads both the top and the bottom bits.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Commutative operands keep the source's order, which keeps the lanes of a vector alike, so the hash ignores it.
#[inline]
fn hash(instruction: &Instruction, operands: &[Value]) -> u32 {
    let mix = |hash: u64, word: u64| (hash.rotate_left(26) ^ word).wrapping_mul(MULTIPLIER);
    let seed = mix(0, instruction.key());
    let hash = match *operands {
        [a, b] => mix(seed, (a.min(b).index() as u64) << 32 | a.max(b).index() as u64),
        _ => operands.iter().fold(seed, |hash, operand| mix(hash, operand.index() as u64)),
    };
    (hash >> 32) as u32
}

#[inline]
fn equal(function: &Function, value: Value, wanted: &Instruction, operands: &[Value]) -> bool {
    function[value].is_like(wanted)
        && match (function.operands(value), operands) {
            (&[a, b], &[c, d]) => (a, b) == (c, d) || (a, b) == (d, c) && wanted.op.is_commutative(),
            (known, _) => known == operands,
        }
}
