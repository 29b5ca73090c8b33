//! The types of values.

use hlslc_interface::ComponentType;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// No result.
    Void,
    Bool,
    Int16,
    Int,
    Int64,
    /// A float of 16 bits, which keeps its denormals as a double does.
    Half,
    Float,
    Double,
    Object,
    /// Several results, which `Extract` reads.
    Tuple,
}

impl Type {
    pub const fn is_integer(self) -> bool {
        matches!(self, Self::Int16 | Self::Int | Self::Int64)
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }

    /// The bytes of a scalar. A bool is a word.
    pub const fn size(self) -> u32 {
        match self {
            Self::Int16 | Self::Half => 2,
            Self::Int64 | Self::Double => 8,
            _ => 4,
        }
    }

    pub const fn bits(self) -> u32 {
        8 * self.size()
    }

    /// All its bits set.
    pub const fn ones(self) -> u64 {
        u64::MAX >> (u64::BITS - self.bits())
    }

    /// That of a signature's components.
    pub const fn of_component(component: ComponentType) -> Self {
        match component {
            ComponentType::Uint16 | ComponentType::Int16 => Self::Int16,
            ComponentType::Uint | ComponentType::Int => Self::Int,
            ComponentType::Uint64 | ComponentType::Int64 => Self::Int64,
            ComponentType::Float16 => Self::Half,
            ComponentType::Float => Self::Float,
            ComponentType::Double => Self::Double,
        }
    }

    /// The integer of the same size.
    pub const fn as_integer(self) -> Self {
        match self.size() {
            2 => Self::Int16,
            8 => Self::Int64,
            _ => Self::Int,
        }
    }
}
