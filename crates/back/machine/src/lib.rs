//! The packer and the register allocator, for any [`Machine`] whose registers have four lanes.
//!
//! A back end fills a [`Selection`] with one instruction for each scalar operation. [`pack`] merges those into vector
//! instructions, and [`allocate`] gives each scalar a register and a lane.

mod allocate;
mod code;
mod machine;
mod pack;
mod select;

pub use allocate::{Allocation, Home, allocate, bundle};
pub use code::{
    Argument, Code, Flow, Instruction, InstructionId, Kind, Modifier, Outcome, RegisterId, Role, Source, WIDTH,
};
pub use machine::{Class, Machine, Properties, ScalarId};
pub use pack::{pack, pack_related};
pub use select::Selection;
