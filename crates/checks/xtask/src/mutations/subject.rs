//! What a form of compiled code must offer to be mutated.

use hlslc_bytecode::Result;
use hlslc_ir::{Module, Purpose};

pub trait Subject {
    /// How many kinds of change it has.
    const MUTATORS: usize;

    fn lift(&self, purpose: Purpose) -> Result<Module>;

    fn instructions(&self) -> usize;

    /// Gives the name of the instruction, or `None` if the change does not suit it.
    fn mutate(&mut self, position: usize, mutator: usize, seed: usize) -> Option<&'static str>;
}
