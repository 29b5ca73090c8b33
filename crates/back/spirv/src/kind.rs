//! SPIR-V's scalar types.

/// The IR's integers are all unsigned; only variables are signed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Bool,
    Uint16,
    #[default]
    Uint,
    Uint64,
    Int16,
    Int,
    Int64,
    Half,
    Float,
    Double,
}

impl Kind {
    pub const ALL: [Self; 10] = {
        use Kind::*;
        [Bool, Uint16, Uint, Uint64, Int16, Int, Int64, Half, Float, Double]
    };

    /// In bytes.
    pub fn size(self) -> u32 {
        match self {
            Self::Uint16 | Self::Int16 | Self::Half => 2,
            Self::Bool | Self::Uint | Self::Int | Self::Float => 4,
            Self::Uint64 | Self::Int64 | Self::Double => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Int16 | Self::Int | Self::Int64)
    }

    /// The unsigned integer of its size.
    pub fn unsigned(self) -> Self {
        match self.size() {
            2 => Self::Uint16,
            8 => Self::Uint64,
            _ => Self::Uint,
        }
    }

    /// The words of a constant. One that is shorter than a word is extended by its sign, if it has one.
    pub fn literal(self, bits: u64) -> impl Iterator<Item = u32> {
        let low = if self == Self::Int16 { bits as i16 as u32 } else { bits as u32 };
        [low, (bits >> u32::BITS) as u32].into_iter().take(self.size().div_ceil(4) as usize)
    }
}
