//! The passes, one a file.

pub mod descriptors;
pub mod flatten;
pub mod gradients;
pub mod hoist;
pub mod narrow;
pub mod phases;
pub mod precise;
pub mod scopes;
pub mod simplify;
