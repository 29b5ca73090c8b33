//! What a shader is compiled for. Data only.

mod capabilities;
mod profile;

pub use capabilities::{Capabilities, FlowControl};
pub use profile::{Model, Profile, Stage, Variant};
