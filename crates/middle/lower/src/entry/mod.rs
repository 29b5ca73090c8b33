//! The signatures of the entry point: its parameters and results as rows.

pub mod geometry;
pub mod mesh;
mod outputs;
mod parameters;
mod ports;
mod rows;
mod system_values;
pub mod tessellation;

pub use outputs::{Stores, clips_in_code, declare_clip_distances};
pub use parameters::{declare_input, declare_output, read_varying};
pub use ports::{Declared, Port, Ports, row_step};
