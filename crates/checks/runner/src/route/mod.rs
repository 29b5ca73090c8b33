//! The ways from a script's shaders to SPIR-V, and what the device must know of the result.

mod dxil;
mod model6;
mod own;
pub mod reflect;
mod vkd3d;
mod vkd3d_api;

use ash::vk;
pub use dxil::Dxil;
use hlslc::RegisterType;
use hlslc_target::{Model, Stage};
pub use model6::Model6;
pub use own::Own;
pub use vkd3d::Vkd3d;

use crate::outcome::Result;
use crate::script::{Capability, Channel, Requirements, Shader, Slot, Target};

/// How many elements an array of no stated size gets.
const UNBOUNDED_ELEMENTS: u32 = 16;
/// The space that the descriptor heaps of DXIL seem to be in.
pub const HEAP_SPACE: u32 = 1 << 16;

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
    pub host: Host<'a>,
}

/// What a translation must know of where its result runs.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    /// How many samples each pixel of the targets has.
    pub samples: u32,
    /// What the device can do.
    pub supports: &'a dyn Fn(Capability) -> bool,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Module {
    pub stage: Stage,
    /// Its entry point is `main`, unless it has those of ray tracing.
    pub spirv: Vec<u32>,
    /// By binding.
    pub descriptors: Vec<Descriptor>,
    /// The shader's inputs, of which a vertex shader's are fed from the input layout.
    pub inputs: Vec<Input>,
    /// The id and the bytes of each specialization constant that is set.
    pub constants: Vec<(u32, Vec<u8>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Descriptor {
    pub kind: vk::DescriptorType,
    /// A counter has the register of its UAV.
    pub class: RegisterType,
    /// Of the first element of an array. A combined image and sampler holds both that have this number.
    pub register: u32,
    /// Whether its sampler compares.
    pub compares: bool,
    /// Scripts bind space 0 alone.
    pub space: u32,
    pub count: u32,
    pub view: View,
    pub is_unbounded: bool,
    pub is_counter: bool,
    /// Where the compiler put it, unless that was not hlslc or DXC.
    pub declared: Option<Declared>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Declared {
    pub set: u32,
    pub binding: u32,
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

impl Descriptor {
    /// The resource that an element holds, unless it holds only a sampler.
    pub fn slot(&self, element: u32) -> Option<Slot> {
        let slot = match (self.kind, self.class) {
            (vk::DescriptorType::SAMPLER, _) => return None,
            (vk::DescriptorType::COMBINED_IMAGE_SAMPLER, _) | (_, RegisterType::T) => Slot::ShaderResource,
            (_, RegisterType::B) => Slot::Constants,
            _ => Slot::Unordered,
        };
        Some(slot(self.register + element))
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct Input {
    pub semantic: String,
    pub index: u32,
    pub location: u32,
    pub channel: Channel,
}
