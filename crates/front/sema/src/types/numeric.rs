//! Scalars, vectors and matrices.

use std::fmt;

use super::TypeId;

/// The element of a numeric type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    /// An integer literal without a suffix. It is an `int` that takes the type of the other operand.
    LiteralInt,
    Min12Int,
    Min16Int,
    Min16Uint,
    Int,
    Uint,
    /// As [`Scalar::LiteralInt`], for floats. It is folded in 64 bits.
    LiteralFloat,
    Min10Float,
    Min16Float,
    /// A 32-bit float, with partial precision on Direct3D 9.
    Half,
    Float,
    Double,
}

impl Scalar {
    pub const ALL: [Self; 13] = [
        Self::Bool,
        Self::LiteralInt,
        Self::Min12Int,
        Self::Min16Int,
        Self::Min16Uint,
        Self::Int,
        Self::Uint,
        Self::LiteralFloat,
        Self::Min10Float,
        Self::Min16Float,
        Self::Half,
        Self::Float,
        Self::Double,
    ];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::LiteralInt | Self::Int => "int",
            Self::Min12Int => "min12int",
            Self::Min16Int => "min16int",
            Self::Min16Uint => "min16uint",
            Self::Uint => "uint",
            Self::LiteralFloat | Self::Float => "float",
            Self::Min10Float => "min10float",
            Self::Min16Float => "min16float",
            Self::Half => "half",
            Self::Double => "double",
        }
    }

    /// Whether it is a float of any width.
    pub const fn is_float(self) -> bool {
        self as u8 >= Self::LiteralFloat as u8
    }

    /// Whether it is a signed or unsigned integer. `bool` is not.
    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    pub const fn is_unsigned(self) -> bool {
        matches!(self, Self::Uint | Self::Min16Uint)
    }

    pub const fn is_literal(self) -> bool {
        matches!(self, Self::LiteralInt | Self::LiteralFloat)
    }

    pub const fn is_minimum_precision(self) -> bool {
        self.minimum_bits().is_some()
    }

    /// The number in the name of a minimum precision type.
    pub const fn minimum_bits(self) -> Option<u8> {
        match self {
            Self::Min10Float => Some(10),
            Self::Min12Int => Some(12),
            Self::Min16Int | Self::Min16Uint | Self::Min16Float => Some(16),
            _ => None,
        }
    }

    /// The type that a literal has when nothing gives it another.
    pub const fn concrete(self) -> Self {
        match self {
            Self::LiteralInt => Self::Int,
            Self::LiteralFloat => Self::Float,
            other => other,
        }
    }

    /// Its size in a buffer, in bytes.
    pub const fn size(self) -> u32 {
        if matches!(self, Self::Double) { 8 } else { 4 }
    }
}

/// `float`, `float1` and `float1x1` are three shapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Scalar,
    Vector(u8),
    Matrix { rows: u8, columns: u8 },
}

impl Shape {
    pub(super) const COUNT: usize = 1 + 4 + 16;

    /// A scalar for one component, else a vector.
    pub const fn of_length(length: u8) -> Self {
        if length == 1 { Self::Scalar } else { Self::Vector(length) }
    }

    /// The shape that fxc gives a result for which it cannot reuse an operand's type: one row is then a vector or a scalar.
    /// That shows in an intrinsic, which spreads only scalars and does not mix vectors with matrices.
    pub const fn rebuilt(self) -> Self {
        if self.rows() == 1 { Self::of_length(self.columns()) } else { self }
    }

    /// A vector is one row.
    pub const fn rows(self) -> u8 {
        match self {
            Self::Matrix { rows, .. } => rows,
            _ => 1,
        }
    }

    pub const fn columns(self) -> u8 {
        match self {
            Self::Scalar => 1,
            Self::Vector(columns) | Self::Matrix { columns, .. } => columns,
        }
    }

    pub const fn components(self) -> u32 {
        self.rows() as u32 * self.columns() as u32
    }

    pub const fn is_matrix(self) -> bool {
        matches!(self, Self::Matrix { .. })
    }

    pub(super) const fn index(self) -> usize {
        match self {
            Self::Scalar => 0,
            Self::Vector(length) => length as usize,
            Self::Matrix { rows, columns } => rows as usize * 4 + columns as usize,
        }
    }

    pub(super) const fn from_index(index: usize) -> Self {
        match index as u8 {
            0 => Self::Scalar,
            length @ 1..=4 => Self::Vector(length),
            index => Self::Matrix { rows: (index - 1) / 4, columns: (index - 1) % 4 + 1 },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub scalar: Scalar,
    pub shape: Shape,
}

impl Numeric {
    #[inline]
    pub const fn id(self) -> TypeId {
        TypeId::of(self.scalar, self.shape)
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.scalar.name())?;
        match self.shape {
            Shape::Scalar => Ok(()),
            Shape::Vector(length) => write!(f, "{length}"),
            Shape::Matrix { rows, columns } => write!(f, "{rows}x{columns}"),
        }
    }
}

/// How the matrices of a declaration lie in buffers and signatures. It belongs to declarations, not to types, and
/// never changes the order of components.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Majority {
    #[default]
    Column,
    Row,
}
