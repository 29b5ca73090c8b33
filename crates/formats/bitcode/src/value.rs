//! Values: constants, globals, functions, arguments and instructions.

use hlslc_base::{Symbol, define_id};

use crate::attribute::AttributesId;
use crate::instruction::{Alignment, BlockId, CastOp, FunctionId, Instruction, ValueId};
use crate::types::TypeId;

define_id! {
    pub struct GlobalId;
    pub struct ConstantList;
    /// The bits of each element of an array.
    pub struct DataList;
}

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub ty: TypeId,
    pub kind: ValueKind,
}

#[derive(Clone, Copy, Debug)]
pub enum ValueKind {
    Constant(Constant),
    Global(GlobalId),
    Function(FunctionId),
    /// A parameter of the function that reads it, by its position.
    Argument(u32),
    Instruction(Instruction),
}

impl ValueKind {
    /// Whether only one function sees the value.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Argument(_) | Self::Instruction(_))
    }
}

/// A constant refers only to values with smaller ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Undef,
    /// The zero of a pointer or an aggregate. That of a scalar is `Scalar(0)`.
    Null,
    /// The bits of an integer or a float, with zeros above its width.
    Scalar(u64),
    Aggregate(ConstantList),
    Data(DataList),
    Cast {
        op: CastOp,
        value: ValueId,
    },
    /// The pointer, and then the indexes.
    Gep {
        inbounds: bool,
        operands: ConstantList,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    External,
    Appending,
    Internal,
    Private,
    WeakOdr,
    LinkOnceOdr,
}

#[derive(Clone, Copy, Debug)]
pub struct Global {
    pub name: Symbol,
    /// The type of the contents. As a value, the global is a pointer to that.
    pub ty: TypeId,
    pub space: u32,
    pub linkage: Linkage,
    pub constant: bool,
    pub unnamed_address: bool,
    pub initializer: Option<ValueId>,
    pub alignment: Alignment,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Symbol,
    /// The function type. As a value, the function is a pointer to that.
    pub ty: TypeId,
    pub value: ValueId,
    pub linkage: Linkage,
    pub attributes: Option<AttributesId>,
    /// Empty in a declaration, and so are the blocks.
    pub arguments: Vec<ValueId>,
    pub blocks: Vec<BlockId>,
}
