//! The part of LLVM 3.7's bitcode that DXIL uses. Nothing here knows shaders.
//!
//! A [`Module`] is built through its methods, and indexed by its ids. Types, constants and metadata are interned, so
//! equal ids mean equal things. [`write()`] leaves out those that no global, function or named metadata reaches.

mod attribute;
mod codes;
mod instruction;
mod intern;
mod metadata;
mod module;
mod print;
mod read;
mod types;
mod value;
mod write;

pub use self::attribute::{Attribute, AttributeKind, AttributesId};
pub use self::instruction::{
    Alignment, AtomicOp, BinaryOp, BlockId, CastOp, Flags, FunctionId, Instruction, Predicate, ValueId,
};
pub use self::metadata::{Attachment, Metadata, MetadataId, MetadataList, MetadataTable};
pub use self::module::Module;
pub use self::print::{Comment, print};
pub use self::read::read;
pub use self::types::{Type, TypeId, TypeList, Types};
pub use self::value::{Constant, ConstantList, DataList, Function, Global, GlobalId, Linkage, Value, ValueKind};
pub use self::write::write;
