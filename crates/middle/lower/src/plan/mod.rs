//! What the attempts spend and learn, and what decides whether a loop unrolls. Nothing here emits code.

pub mod budget;
pub mod indexed_loops;
pub mod needs;
pub mod sites;
pub mod weight;
