//! What a shader is compiled for. Data only.

mod capabilities;
mod language;
mod pixel_mode;
pub mod predefined;
mod profile;
mod target;
pub mod vulkan;

pub use capabilities::{Capabilities, FlowControl};
pub use language::{Language, LanguageVersion, Literals, Switches};
pub use pixel_mode::{STENCIL_MODES, pixel_mode};
pub use profile::{Model, Profile, Stage, Variant};
pub use target::{Features, Gradients, Target};
