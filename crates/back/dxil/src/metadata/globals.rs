//! The functions and the variables of a module that its metadata refers to.

use hlslc_bitcode::{FunctionId, ValueId};
use smallvec::SmallVec;

use crate::description::Parameter;

/// The functions that the pipeline calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entries {
    pub main: FunctionId,
    /// That of a hull shader.
    pub patch_constants: Option<FunctionId>,
}

pub struct Globals {
    /// Those of each member.
    pub entries: SmallVec<[Entries; 1]>,
    /// One for each range.
    pub variables: Vec<Variable>,
    pub imports: Vec<(FunctionId, Vec<Parameter>)>,
}

/// The global variable that stands for a range of a library.
#[derive(Clone, Copy)]
pub struct Variable {
    /// What code loads a resource from.
    pub address: ValueId,
    /// The same, with the type that the metadata states.
    pub typed: ValueId,
}
