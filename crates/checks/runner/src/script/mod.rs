//! A `.shader_test` file as data.

mod command;
mod condition;
mod format;
mod parse;
mod words;

use std::fmt;

use ash::vk;
use hlslc::BufferLayout;
use hlslc_target::{Model, Stage};

pub use command::{Action, CONSTANT_BUFFER_BYTES, Command, Number, Primitives, Probe};
pub use condition::Condition;
pub use format::{Channel, Format};

use crate::{Failure, Target};

/// A parsed file.
#[derive(Debug)]
pub struct Script {
    pub(crate) sections: Vec<Section>,
}

impl Script {
    /// A section that is malformed fails the test that it is, or that comes next, and no other.
    pub fn parse(text: &str) -> Self {
        Self { sections: parse::sections(text) }
    }
}

#[derive(Debug)]
pub struct Section {
    /// The line of its header.
    pub line: usize,
    pub content: Content,
}

impl Section {
    pub fn is_test(&self) -> bool {
        matches!(self.content, Content::Test(_) | Content::Malformed { is_test: true, .. })
    }
}

#[derive(Debug)]
pub enum Content {
    Require(Requirements),
    Shader(Shader),
    Preprocess { text: String, must_fail: bool },
    Resource(Slot, Resource),
    Sampler(u32, Sampler),
    InputLayout(Vec<InputElement>),
    Test(Vec<Command>),
    Malformed { is_test: bool, failure: Failure },
}

#[derive(Clone, Debug, Default)]
pub struct Requirements {
    pub least_model: Option<Model>,
    /// The first model that is too late.
    pub model_limit: Option<Model>,
    /// The words after `options:`.
    pub options: Vec<String>,
    pub capabilities: Vec<Capability>,
}

/// The options that ask for DXC's conventions in SPIR-V, each with its layout. Other tests run with Direct3D's.
const VULKAN_LAYOUTS: [(&str, BufferLayout); 4] = [
    ("vulkan", BufferLayout::Relaxed),
    ("vulkan-gl-layout", BufferLayout::Gl),
    ("vulkan-scalar-layout", BufferLayout::Scalar),
    ("vulkan-dx-layout", BufferLayout::Direct3D),
];

impl Requirements {
    pub fn vulkan_layout(&self) -> Option<BufferLayout> {
        VULKAN_LAYOUTS.iter().find(|(name, _)| self.options.iter().any(|option| option == name)).map(|it| it.1)
    }

    /// The model at which tests run for a target, unless they rule it out.
    pub fn lowest_model(&self, target: Target) -> Option<Model> {
        if self.vulkan_layout().is_some() && target != Target::SpirV {
            return None;
        }
        let (first, last) = target.models().into_inner();
        let model = self.least_model.map_or(first, |least| least.max(first));
        (model <= last && self.model_limit.is_none_or(|limit| model < limit)).then_some(model)
    }
}

/// Something that a device may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capability {
    CullDistance,
    DepthBounds,
    Float64,
    GeometryShader,
    Int64,
    /// Render target and viewport indexes from a stage before the geometry shader.
    LayerFromVertexShader,
    RasterizerOrderedViews,
    StencilExport,
    Tessellation,
    UavLoad(vk::Format),
    /// What belongs to shader model 6, or to Direct3D 9's fixed functions.
    Foreign,
}

#[derive(Clone, Debug)]
pub struct Shader {
    pub stage: Stage,
    pub code: Code,
    /// When fxc refuses it.
    pub fails: Condition,
    /// When fxc answers that it cannot compile it.
    pub not_implemented: Condition,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Code {
    /// HLSL, after a `#line` that gives it the script's line numbers.
    Source(String),
    Bytecode(Vec<u8>),
}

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
}

impl Default for Sampler {
    fn default() -> Self {
        let address = [vk::SamplerAddressMode::CLAMP_TO_EDGE; 3];
        Self { filters: [vk::Filter::NEAREST; 3], address, comparison: vk::CompareOp::NEVER }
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
