//! Expands the intrinsic functions, and the methods of textures and buffers.

pub mod buffer;
pub mod debug;
pub mod emulation;
pub mod expand;
pub mod float;
pub mod geometric;
pub mod integer;
pub mod legacy;
pub mod method;
pub mod system;
pub mod tessellation;
pub mod texture;
pub mod trigonometry;
