//! Refuses what cannot be written, before anything is.

pub mod attributes;
pub mod limits;
