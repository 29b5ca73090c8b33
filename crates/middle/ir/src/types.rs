//! The types of values.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// No result.
    Void,
    Bool,
    Int,
    Float,
    Double,
    Object,
    /// Several results, which `Extract` reads.
    Tuple,
}

impl Type {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Void => "void",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::Double => "double",
            Self::Object => "object",
            Self::Tuple => "tuple",
        }
    }
}
