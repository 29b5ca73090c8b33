//! The types of a vector's elements.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Bool,
    Int,
    Uint,
    Float,
    Double,
}

impl Element {
    pub fn is_real(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }
}
