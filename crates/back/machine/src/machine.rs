//! What the packer and the allocator ask of an instruction set.

use std::fmt::Debug;
use std::hash::Hash;

use hlslc_base::define_id;

define_id! {
    /// 32 bits in a temporary register. A double is two.
    pub struct ScalarId;
}

impl ScalarId {
    pub fn plus(self, count: u32) -> Self {
        Self::new(self.index() + count as usize)
    }
}

pub trait Machine: Clone {
    /// An opcode with all that qualifies it. Instructions merge only if theirs are equal.
    type Operation: Copy + Eq + Debug;
    /// Any register but a temporary, with its subscripts.
    type Register: Clone + Eq + Hash;

    fn mov() -> Self::Operation;

    /// A sum or a product as a `mad` with the same qualifiers.
    fn as_mad(operation: Self::Operation) -> Self::Operation;

    fn properties(operation: Self::Operation) -> Properties;

    /// Whether it computes its results from an argument's numbers, and not from its bits.
    fn reads_floats(operation: Self::Operation, argument: usize) -> bool;

    /// The scalars that index a register.
    fn indexes(register: &Self::Register) -> impl Iterator<Item = ScalarId>;

    /// Whether a register that is written is an output, which is not read back.
    fn is_output(register: &Self::Register) -> bool;
}

#[derive(Clone, Copy)]
pub struct Properties {
    pub class: Class,
    /// Its first two arguments may change places.
    pub commutes: bool,
    /// It must be computed as written.
    pub is_precise: bool,
    /// It saturates its results, or computes them with fewer bits.
    pub modifies_results: bool,
}

/// The operations that the packer has rules for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Add,
    Mul,
    Mad,
    IntegerAdd,
    /// It can write its one result to several lanes.
    Dot,
    /// It is worth hoisting past whole constructs, to join another whose opcode has this number.
    Comparison(u16),
    /// It hands the outputs over, and the shader runs on.
    Emit,
    Other,
}
