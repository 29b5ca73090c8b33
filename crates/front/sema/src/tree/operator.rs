//! Operators, and the constants that they fold.

/// One component of a constant. A `bool` is 0 or 1, a `double` fills all 64 bits, and every other type is a 32-bit
/// integer or float in the low half.
pub type Bits = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    /// Of an integer or a float.
    Negate,
    /// Of a `bool`.
    Not,
    /// Of an integer.
    Complement,
}
