//! The data of the IR, and the ways to read it.

mod access;
mod code;
mod ids;
mod instruction;
mod module;
mod origin;
mod payload;
mod storage;

pub use access::Access;
pub use code::{Contents, Function, Region, Rules};
pub use ids::{ArrayId, LoopSite, MessageId, SharedId, Value};
pub use instruction::{Instruction, Marks};
pub use module::{Body, Module, Phase};
pub use origin::{Group, Origin};
pub use payload::{AtomicOp, Barrier, Hint, InstanceField, VaryingComponent};
pub use storage::{Array, Message, Shared, Storage};
