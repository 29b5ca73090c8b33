//! The arrays of each invocation, and the group's shared memory. A word reads as 0 until it is written, and an access
//! out of range reads 0 and writes nothing.

use rustc_hash::FxHashMap;

use super::environment::Word;
use crate::function::{ArrayId, Function, Instruction, SharedId};

pub(super) const WORD_BYTES: u32 = 4;

#[derive(Default)]
pub(super) struct Memory {
    /// By invocation, array, row and column.
    arrays: FxHashMap<(usize, ArrayId, u32, u8), u32>,
    shared: FxHashMap<(SharedId, u64), u32>,
}

impl Memory {
    pub fn load_array(&self, function: &Function, load: &Instruction, invocation: usize, row: u32) -> Option<u32> {
        let array = &function.storage.arrays[load.array()];
        let word = match &array.table {
            Some(table) => table.get(row as usize * usize::from(array.columns) + usize::from(load.column())),
            None => self.arrays.get(&(invocation, load.array(), row, load.column())),
        };
        word.copied()
    }

    pub fn store_array(&mut self, function: &Function, store: &Instruction, invocation: usize, row: u32, bits: u32) {
        if row < function.storage.arrays[store.array()].rows {
            self.arrays.insert((invocation, store.array(), row, store.column()), bits);
        }
    }

    pub fn shared(&mut self, function: &Function, id: SharedId, location: Word) -> Option<&mut u32> {
        let shared = function.storage.shared[id];
        let byte = u64::from(location.element) * u64::from(shared.stride) + u64::from(location.offset);
        let size = u64::from(shared.elements) * u64::from(shared.stride.max(WORD_BYTES));
        (byte < size).then(|| self.shared.entry((id, byte)).or_default())
    }
}
