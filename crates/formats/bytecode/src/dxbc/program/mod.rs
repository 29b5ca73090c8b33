//! The code of a shader: the `SHDR` and `SHEX` chunks.

mod declaration;
mod decode;
mod encode;
mod instruction;
mod opcode;
mod operand;
mod token;
mod writer;

pub use declaration::{Declaration, GlobalFlags, Message, RegisterRange, SamplerMode, SystemName, ViewFlags};
pub use decode::{Program, Statement};
pub use instruction::{
    Control, InfoType, Instruction, LaneType, Operation, ResourceForm, ResourceShape, SyncFlags, Test,
};
pub use opcode::{Class, Opcode, OpcodeInfo, OperandType};
pub use operand::{Index, Modifier, Operand, RegisterKind, Relative, Selection};
pub use token::version_token;
pub use writer::{Code, ProgramWriter};
