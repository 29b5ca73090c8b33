//! Emits code for values that are already evaluated.

pub mod attempt;
pub mod emitter;
pub mod floats_only;
pub mod lanes;
pub mod operators;
pub mod resources;
pub mod texels;
pub mod values;
pub mod words;
