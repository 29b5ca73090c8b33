//! The attributes of functions, parameters and calls.

use hlslc_base::{Symbol, define_id};

define_id! {
    /// A list of attributes, in which those of one slot are neighbours.
    pub struct AttributesId;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    /// Zero for the result, one for the first parameter, and [`Attribute::FUNCTION`] for the function itself.
    pub slot: u32,
    pub kind: AttributeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttributeKind {
    /// By its number in the bitcode.
    Flag(u8),
    Number(u8, u64),
    Text {
        key: Symbol,
        value: Option<Symbol>,
    },
}

/// LLVM lists flags in the order of the alphabet, and then texts.
impl Attribute {
    pub const FUNCTION: u32 = u32::MAX;

    pub const NODUPLICATE: Self = Self::of_function(AttributeKind::Flag(12));
    pub const NORETURN: Self = Self::of_function(AttributeKind::Flag(17));
    pub const NOUNWIND: Self = Self::of_function(AttributeKind::Flag(18));
    pub const READNONE: Self = Self::of_function(AttributeKind::Flag(20));
    pub const READONLY: Self = Self::of_function(AttributeKind::Flag(21));

    pub const fn of_function(kind: AttributeKind) -> Self {
        Self { slot: Self::FUNCTION, kind }
    }
}
