//! Expands the intrinsic functions, and the methods of textures and buffers.

mod buffer;
pub mod debug;
mod emulation;
mod expand;
mod float;
mod geometric;
mod integer;
mod legacy;
mod method;
mod system;
mod tessellation;
mod texture;
mod trigonometry;

pub use buffer::buffer_method;
pub use expand::{Operands, expand_intrinsic};
pub use method::{Answer, Arguments};
pub use system::atomic;
pub use texture::texture_method;
