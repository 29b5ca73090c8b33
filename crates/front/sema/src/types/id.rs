//! The ids of types. Those of numeric types are computed, and need no table.

use std::fmt;

use hlslc_base::define_id;

use super::{ScalarType, Shape};

define_id! {
    pub struct TypeId;
    /// A struct, a class or an interface.
    pub struct StructId;
}

const NUMERIC_COUNT: usize = ScalarType::ALL.len() * Shape::COUNT;
pub(super) const FIRST_INTERNED: usize = NUMERIC_COUNT + 2;

/// The id of an enum lies above all others, and holds its number, whether it is scoped, and its underlying type.
const FIRST_ENUM: usize = 1 << 30;
const SCOPED: usize = NUMERIC_COUNT.next_power_of_two();

/// That of a `RayQuery` lies below those, and holds its flags.
const FIRST_QUERY: usize = FIRST_ENUM - (1 << u16::BITS);

static NUMERICS: [Numeric; NUMERIC_COUNT] = {
    let mut all = [Numeric { scalar: ScalarType::Bool, shape: Shape::Scalar }; NUMERIC_COUNT];
    let mut index = 0;
    while index < NUMERIC_COUNT {
        let (scalar, shape) = (ScalarType::ALL[index / Shape::COUNT], Shape::from_index(index % Shape::COUNT));
        all[index] = Numeric { scalar, shape };
        index += 1;
    }
    all
};

impl TypeId {
    pub const VOID: Self = Self::new(NUMERIC_COUNT);
    /// Of an expression with an error. It has no components, like `void`, and converts to any type.
    pub const ERROR: Self = Self::new(NUMERIC_COUNT + 1);
    pub const BOOL: Self = Self::scalar(ScalarType::Bool);
    pub const INT: Self = Self::scalar(ScalarType::Int);
    pub const UINT: Self = Self::scalar(ScalarType::Uint);
    pub const FLOAT: Self = Self::scalar(ScalarType::Float);
    pub const FLOAT4: Self = Self::vector(ScalarType::Float, 4);

    pub const fn of(scalar: ScalarType, shape: Shape) -> Self {
        Self::new(scalar as usize * Shape::COUNT + shape.index())
    }

    pub const fn scalar(scalar: ScalarType) -> Self {
        Self::of(scalar, Shape::Scalar)
    }

    /// A vector, or a scalar if `length` is one.
    pub const fn vector(scalar: ScalarType, length: u8) -> Self {
        Self::of(scalar, Shape::of_length(length))
    }

    pub fn is_matrix(self) -> bool {
        self.numeric().is_some_and(|numeric| numeric.shape.is_matrix())
    }

    /// The element and shape of a scalar, vector or matrix, or of an enum's underlying type.
    #[inline]
    pub fn numeric(self) -> Option<Numeric> {
        NUMERICS.get(if self.is_enum() { self.index() % SCOPED } else { self.index() }).copied()
    }

    pub(super) fn of_query(flags: u16) -> Self {
        Self::new(FIRST_QUERY + usize::from(flags))
    }

    /// The argument of a `RayQuery`.
    #[inline]
    pub fn query_flags(self) -> Option<u16> {
        u16::try_from(self.index().wrapping_sub(FIRST_QUERY)).ok()
    }

    /// Only the checker meets enums: it leaves their underlying types in the program.
    pub(crate) fn of_enum(number: usize, is_scoped: bool, underlying: ScalarType) -> Self {
        Self::new(FIRST_ENUM + (2 * number + usize::from(is_scoped)) * SCOPED + Self::scalar(underlying).index())
    }

    pub(crate) fn is_enum(self) -> bool {
        self.index() >= FIRST_ENUM
    }

    pub(crate) fn is_scoped_enum(self) -> bool {
        self.is_enum() && self.index() & SCOPED != 0
    }

    pub(crate) fn enum_number(self) -> Option<usize> {
        Some(self.index().checked_sub(FIRST_ENUM)? / (2 * SCOPED))
    }

    /// Any other type stays.
    pub(crate) fn without_enum(self) -> Self {
        self.numeric().map_or(self, Numeric::id)
    }
}

impl Default for TypeId {
    fn default() -> Self {
        Self::VOID
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub scalar: ScalarType,
    pub shape: Shape,
}

impl Numeric {
    pub const fn id(self) -> TypeId {
        TypeId::of(self.scalar, self.shape)
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.scalar.spelling())?;
        match self.shape {
            Shape::Scalar => Ok(()),
            Shape::Vector(length) => write!(f, "{length}"),
            Shape::Matrix { rows, columns } => write!(f, "{rows}x{columns}"),
        }
    }
}
