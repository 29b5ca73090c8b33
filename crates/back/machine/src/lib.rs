//! The packer and the register allocator, for machines whose registers have four lanes.

mod allocate;
mod code;
mod pack;

pub use allocate::{Allocation, Home, allocate, group};
pub use code::{
    Argument, Code, Instruction, InstructionId, Kind, Outcome, Register, RegisterId, Role, Scalar, Source, Subscript,
    WIDTH,
};
pub use pack::{pack, pack_related};
