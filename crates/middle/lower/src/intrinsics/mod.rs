//! Expands the intrinsic functions, and the methods of textures and buffers.

mod doubts;
mod expand;
mod float;
mod geometric;
mod integer;
mod method;
mod system;
mod tessellation;
mod trigonometry;
mod wave;
mod widths;

pub use expand::Call;
pub use method::{Answer, Arguments, buffer_method, texture_method};
pub use system::atomic;
