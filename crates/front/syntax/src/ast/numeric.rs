//! The element types and the shapes of scalars, vectors and matrices. The typed tree has the same.

spelled_enum! {
    /// The element of a numeric type, in order of rank. `dword` and `unsigned int` are `Uint`. A literal without a
    /// suffix has a type of its own, which gives way to that of the other operand: fxc's have 32 bits and DXC's 64.
    /// `Half` has 32 bits, with partial precision on Direct3D 9. The packed types are `uint`s by another name.
    /// A promoted type is one of minimum precision under `-enable-16bit-types`: it has 16 bits, and stays a type apart.
    pub enum ScalarType {
        Bool = "bool",
        LiteralInt = "int",
        LiteralInt64 = "literal int",
        Min12Int = "min12int",
        Min16Int = "min16int",
        Min16Uint = "min16uint",
        PromotedMin12Int = "min12int",
        PromotedMin16Int = "min16int",
        PromotedMin16Uint = "min16uint",
        Int16 = "int16_t",
        Uint16 = "uint16_t",
        Int = "int",
        PackedInt8 = "int8_t4_packed",
        PackedUint8 = "uint8_t4_packed",
        Uint = "uint",
        Int64 = "int64_t",
        Uint64 = "uint64_t",
        LiteralFloat = "float",
        LiteralFloat64 = "literal float",
        Min10Float = "min10float",
        Min16Float = "min16float",
        PromotedMin10Float = "min10float",
        PromotedMin16Float = "min16float",
        Float16 = "float16_t",
        Half = "half",
        Float = "float",
        Double = "double",
    }
}

impl ScalarType {
    /// Whether it is a float of any width.
    pub const fn is_float(self) -> bool {
        self as u8 >= Self::LiteralFloat as u8
    }

    /// Whether it is a signed or unsigned integer. `bool` is not.
    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    pub const fn is_unsigned(self) -> bool {
        matches!(self, Self::Uint | Self::Min16Uint | Self::PromotedMin16Uint | Self::Uint16 | Self::Uint64)
            || self.is_packed()
    }

    pub const fn is_packed(self) -> bool {
        matches!(self, Self::PackedInt8 | Self::PackedUint8)
    }

    pub const fn is_literal(self) -> bool {
        matches!(self, Self::LiteralInt | Self::LiteralFloat | Self::LiteralInt64 | Self::LiteralFloat64)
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
            Self::LiteralInt | Self::LiteralInt64 => Self::Int,
            Self::LiteralFloat | Self::LiteralFloat64 => Self::Float,
            other => other,
        }
    }

    /// The unsigned integer as wide as an integer. Any other type stays.
    pub const fn unsigned(self) -> Self {
        match self {
            Self::Min12Int | Self::Min16Int => Self::Min16Uint,
            Self::PromotedMin12Int | Self::PromotedMin16Int => Self::PromotedMin16Uint,
            Self::Int16 => Self::Uint16,
            Self::Int | Self::PackedInt8 | Self::PackedUint8 => Self::Uint,
            Self::Int64 => Self::Uint64,
            other => other,
        }
    }

    /// What its name means under `-enable-16bit-types`.
    pub const fn promoted(self) -> Self {
        match self {
            Self::Min12Int => Self::PromotedMin12Int,
            Self::Min16Int => Self::PromotedMin16Int,
            Self::Min16Uint => Self::PromotedMin16Uint,
            Self::Min10Float => Self::PromotedMin10Float,
            Self::Min16Float => Self::PromotedMin16Float,
            Self::Half => Self::Float16,
            other => other,
        }
    }

    /// The type that holds the values of a promoted one. Any other type stays.
    pub const fn held_as(self) -> Self {
        match self {
            Self::PromotedMin12Int | Self::PromotedMin16Int => Self::Int16,
            Self::PromotedMin16Uint => Self::Uint16,
            Self::PromotedMin10Float | Self::PromotedMin16Float => Self::Float16,
            other => other,
        }
    }

    /// Its size in a buffer, in bytes.
    pub const fn size(self) -> u32 {
        match self.held_as() {
            Self::Int16 | Self::Uint16 | Self::Float16 => 2,
            Self::Double | Self::Int64 | Self::Uint64 | Self::LiteralInt64 | Self::LiteralFloat64 => 8,
            _ => 4,
        }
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
    /// How many shapes there are. [`index`](Self::index) numbers them.
    pub const COUNT: usize = 1 + 4 + 16;

    /// A scalar for one component, else a vector.
    pub const fn of_length(length: u8) -> Self {
        if length == 1 { Self::Scalar } else { Self::Vector(length) }
    }

    /// The shape that fxc gives a result for which it cannot reuse an operand's type: one row is then a vector or a
    /// scalar. That shows in an intrinsic, which spreads only scalars and does not mix vectors with matrices.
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

    pub const fn index(self) -> usize {
        match self {
            Self::Scalar => 0,
            Self::Vector(length) => length as usize,
            Self::Matrix { rows, columns } => rows as usize * 4 + columns as usize,
        }
    }

    pub const fn from_index(index: usize) -> Self {
        match index as u8 {
            0 => Self::Scalar,
            length @ 1..=4 => Self::Vector(length),
            index => Self::Matrix { rows: (index - 1) / 4, columns: (index - 1) % 4 + 1 },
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
