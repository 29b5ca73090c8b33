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

/// Arithmetic never has `bool` operands. Shifts have integers. `BitAnd`, `BitOr` and `BitXor` have integers, `And`
/// and `Or` have `bool`s. Only `Equal` and `NotEqual` compare `bool`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Or,
}
