//! The bytecode of shader models 4.0 to 5.1.

mod features;
mod numbered;
mod program;
mod statistics;

pub use features::Features;
pub use numbered::Numbered;
pub use program::{
    Class, Code, Control, Declaration, GlobalFlags, Index, InfoType, Instruction, LaneType, Modifier, Opcode,
    OpcodeInfo, Operand, OperandType, Operation, Program, ProgramWriter, RegisterKind, RegisterRange, Relative,
    ResourceForm, ResourceShape, SamplerMode, Selection, Statement, SyncFlags, SystemName, Test, ViewFlags,
};
pub use statistics::{Statistic, Statistics};
