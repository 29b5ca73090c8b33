//! Draws and dispatches on Vulkan 1.3. It is plain, not fast: each operation is submitted alone and waited for, and
//! every image stays in the general layout.
//!
//! The `unsafe` calls here all rest on the same three facts. Each object is [`Owned`](device::Owned), and so keeps its
//! device alive. Nothing is dropped while the device works, since submitting waits. And the structures that are passed
//! borrow what they point to. Only a call that rests on more has a note of its own.
#![allow(clippy::undocumented_unsafe_blocks)]

mod bindings;
mod buffer;
mod descriptors;
mod device;
mod features;
mod image;
mod pipeline;
mod rays;
mod scene;
mod work;

pub use bindings::{Bindings, Resource};
pub use buffer::Buffer;
pub use device::Device;
pub use image::Image;
pub use pipeline::{Graphics, Pipeline, PipelineKey, VertexLayout};
pub use rays::{Rays, Record};
pub use scene::{Geometry, Instance, Shape, Structure, Transform};
pub use work::{Draw, dispatch, draw, trace};
