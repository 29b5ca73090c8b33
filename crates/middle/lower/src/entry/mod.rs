//! The signatures of the entry point: its parameters and results as rows.

pub mod geometry;
pub mod outputs;
pub mod parameters;
pub mod ports;
pub mod rows;
pub mod tessellation;
