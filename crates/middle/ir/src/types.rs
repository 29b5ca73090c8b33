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
