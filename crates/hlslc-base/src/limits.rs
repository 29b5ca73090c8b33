//! The bounds that keep every stage finite and inside a 1 MiB stack. Passing one is a diagnostic.

/// How deeply expressions, statements, initializer braces and types may nest. Operator chains and `else if` chains
/// are flat.
pub const NESTING: usize = 200;

/// How deeply `#include`s may nest.
pub const INCLUDE_DEPTH: usize = 64;

/// How many scalars one type may hold.
pub const TYPE_COMPONENTS: u32 = 1 << 22;
