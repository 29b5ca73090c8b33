//! The resources of a script, and where they are bound.

use std::fmt;

use ash::vk;

use super::format::Format;

/// Where a resource is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    RenderTarget(u32),
    Depth,
    ShaderResource(u32),
    Unordered(u32),
    Vertices(u32),
    Constants(u32),
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RenderTarget(index) => write!(f, "[rtv {index}]"),
            Self::Depth => write!(f, "[dsv]"),
            Self::ShaderResource(index) => write!(f, "[srv {index}]"),
            Self::Unordered(index) => write!(f, "[uav {index}]"),
            Self::Vertices(index) => write!(f, "[vb {index}]"),
            Self::Constants(index) => write!(f, "[cb {index}]"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub format: Format,
    pub shape: Shape,
    /// A texture's texels lie level by level, and within a level layer by layer. What is left out is zero.
    pub data: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Buffer { bytes: u64 },
    Texture(Texture),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texture {
    pub kind: vk::ImageViewType,
    pub extent: vk::Extent3D,
    /// Six for each cube.
    pub layers: u32,
    pub levels: u32,
    pub samples: u32,
}

impl Texture {
    pub const CUBE_FACES: u32 = 6;

    pub fn flat(width: u32, height: u32) -> Self {
        let extent = vk::Extent3D { width, height, depth: 1 };
        Self { kind: vk::ImageViewType::TYPE_2D, extent, layers: 1, levels: 1, samples: 1 }
    }

    /// The size of a render target that gives none.
    pub fn screen() -> Self {
        Self::flat(640, 480)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Sampler {
    /// For minifying, for magnifying, and between levels.
    pub filters: [vk::Filter; 3],
    pub address: [vk::SamplerAddressMode; 3],
    pub comparison: vk::CompareOp,
    /// The least and the most level of detail.
    pub levels: [f32; 2],
    pub bias: f32,
}

impl Default for Sampler {
    fn default() -> Self {
        let address = [vk::SamplerAddressMode::CLAMP_TO_EDGE; 3];
        let levels = [0.0, vk::LOD_CLAMP_NONE];
        Self { filters: [vk::Filter::NEAREST; 3], address, comparison: vk::CompareOp::NEVER, levels, bias: 0.0 }
    }
}

/// One attribute of a vertex. Those of one buffer follow each other with no gaps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputElement {
    pub buffer: u32,
    pub format: Format,
    pub semantic: String,
    pub index: u32,
}
