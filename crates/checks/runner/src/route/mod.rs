//! The ways from a script's shaders to SPIR-V, and what the device must know of the result.

mod own;
mod reflect;
mod vkd3d;
mod vkd3d_api;

use std::ffi::CString;

use ash::vk;
use hlslc_target::{Model, Stage};
pub use own::Own;
pub use vkd3d::Vkd3d;

use crate::outcome::Result;
use crate::script::{Capability, Channel, Requirements, Shader, Slot};
use crate::target::Target;

/// How many elements an array of no stated size gets.
const UNBOUNDED_ELEMENTS: u32 = 16;

/// A way from shaders to SPIR-V.
pub trait Route {
    fn target(&self) -> Target;

    /// One module for each shader. The one at index `n` keeps its descriptors in set `n`.
    fn build(&self, job: &Job<'_>) -> Result<Vec<Module>>;
}

/// The shaders of one draw or dispatch, which a route sees together so that it can link them.
pub struct Job<'a> {
    /// In the order of the pipeline.
    pub shaders: &'a [&'a Shader],
    pub model: Model,
    pub requirements: &'a Requirements,
    /// How many samples each pixel of the targets has.
    pub samples: u32,
    /// What the device can do.
    pub supports: &'a dyn Fn(Capability) -> bool,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Module {
    pub stage: Stage,
    pub spirv: Vec<u32>,
    pub entry_point: CString,
    pub descriptors: Vec<Descriptor>,
    /// The shader's inputs, of which a vertex shader's are fed from the input layout.
    pub inputs: Vec<Input>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Descriptor {
    pub binding: u32,
    pub kind: vk::DescriptorType,
    /// What the first element holds. The later elements of an array hold the registers after it.
    pub register: Register,
    /// Scripts bind space 0 alone.
    pub space: u32,
    pub count: u32,
    pub view: View,
}

/// How a shader sees a texture or a typed buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct View {
    pub kind: vk::ImageViewType,
    pub is_multisampled: bool,
    pub channel: Channel,
}

impl View {
    /// For a descriptor that has no texels.
    const NONE: Self = Self { kind: vk::ImageViewType::TYPE_2D, is_multisampled: false, channel: Channel::Unsigned };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Register {
    Constants(u32),
    ShaderResource(u32),
    /// A UAV, or the counter of one.
    Unordered(u32),
    Sampler {
        index: u32,
        compares: bool,
    },
    /// The texture and the sampler that have this number.
    Combined {
        index: u32,
        compares: bool,
    },
}

impl Register {
    /// The resource that an element of the descriptor holds, unless it holds a sampler.
    pub fn slot(self, element: u32) -> Option<Slot> {
        match self {
            Self::Constants(first) => Some(Slot::Constants(first + element)),
            Self::ShaderResource(first) | Self::Combined { index: first, .. } => {
                Some(Slot::ShaderResource(first + element))
            }
            Self::Unordered(first) => Some(Slot::Unordered(first + element)),
            Self::Sampler { .. } => None,
        }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct Input {
    pub semantic: String,
    pub index: u32,
    pub location: u32,
    pub channel: Channel,
}
