//! The data of the IR, and the ways to read it.

mod access;
mod code;
mod ids;
mod instruction;
mod payload;
mod storage;

pub use access::Access;
pub use code::{Body, Contents, Function, Module, Phase, Region, Rules};
pub use ids::{ArrayId, LoopSite, MessageId, SharedId, Value};
pub use instruction::{Group, Instruction, Marks, Origin};
pub use payload::{AtomicOp, Barrier, Hint, InstanceField, VaryingComponent};
pub use storage::{Array, Message, Payload, PayloadKind, Shared, Storage};
