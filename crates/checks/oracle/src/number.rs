//! The types of scalars, and their values.

/// The type of a vector's components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Bool,
    Int16,
    Uint16,
    Int,
    Uint,
    Int64,
    Uint64,
    Half,
    Float,
    Double,
}

impl Element {
    pub fn is_real(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }

    pub fn is_integer(self) -> bool {
        !self.is_real() && self != Self::Bool
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Uint16 | Self::Uint | Self::Uint64)
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Int16 | Self::Uint16 | Self::Half => 16,
            Self::Bool | Self::Int | Self::Uint | Self::Float => 32,
            Self::Int64 | Self::Uint64 | Self::Double => 64,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// An integer, or a `bool` as 0 or 1.
    Whole(i128),
    Real(f64),
    /// What an `out` parameter starts as.
    Unset,
}

impl Number {
    pub fn of(scalar: Element, number: f64) -> Self {
        if scalar.is_real() { Self::Real(number) } else { Self::Whole(number as i128) }
    }

    pub fn real(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Real(real) => real,
            Self::Unset => f64::NAN,
        }
    }

    /// Rounds towards zero.
    pub fn whole(self) -> i128 {
        if let Self::Whole(whole) = self { whole } else { self.real() as i128 }
    }
}

/// The number that the low bits of another stand for.
pub fn wrapped(number: i128, bits: u32, is_unsigned: bool) -> i128 {
    let least = if is_unsigned { 0 } else { -1 << (bits - 1) };
    number.wrapping_sub(least).rem_euclid(1 << bits) + least
}
