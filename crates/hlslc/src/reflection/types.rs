//! The types and variables that reflection describes.

use super::kinds::{ScalarType, TypeKind};

/// Types name one another, so a small file could stand for more members than memory holds.
pub const MOST_MEMBERS: usize = 1 << 20;

/// A variable of a [`Buffer`](super::Buffer).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// As in the source.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// In bytes, from the start of the buffer.
    pub offset: u32,
    /// In bytes, without padding at the end.
    pub size: u32,
    /// Whether the code reads it.
    pub is_used: bool,
    /// The bytes of its initializer, laid out as in the buffer.
    pub default: Option<Vec<u8>>,
}

/// The type of a [`Variable`], a [`Parameter`](super::Parameter) or a [`Member`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Type {
    /// In HLSL, without the array: `float3`, `int2x2`, `Light`. Before shader model 5 a struct is just `struct`.
    pub name: String,
    /// The same, to match on.
    pub kind: TypeKind,
    /// What the components of a scalar, a vector or a matrix are.
    pub scalar: Option<ScalarType>,
    /// 1 for all but matrices.
    pub rows: u32,
    /// For a struct, how many scalars it holds.
    pub columns: u32,
    /// Whether it is a matrix that is stored by rows.
    pub is_row_major: bool,
    /// The length of an array, with all its dimensions multiplied.
    pub elements: Option<u32>,
    /// Those of a struct.
    pub members: Vec<Member>,
    /// In SPIR-V, the bytes from one element of an array to the next.
    pub stride: Option<u32>,
    /// In SPIR-V, the bytes from one stored row or column of a matrix to the next.
    pub matrix_stride: Option<u32>,
}

impl Type {
    pub(super) fn plain(name: String, kind: TypeKind, columns: u32) -> Self {
        let (scalar, elements, members, stride, matrix_stride) = Default::default();
        Self { name, kind, scalar, rows: 1, columns, is_row_major: false, elements, members, stride, matrix_stride }
    }

    pub(super) fn numeric(kind: TypeKind, scalar: ScalarType, rows: u32, columns: u32) -> Self {
        Self { scalar: Some(scalar), rows, ..Self::plain(numeric_name(scalar.name(), rows, columns), kind, columns) }
    }
}

pub fn numeric_name(scalar: &str, rows: u32, columns: u32) -> String {
    match (rows, columns) {
        (1, 1) => scalar.into(),
        (1, _) => format!("{scalar}{columns}"),
        _ => format!("{scalar}{rows}x{columns}"),
    }
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// As in the source.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// In bytes, from the start of the struct.
    pub offset: u32,
}
