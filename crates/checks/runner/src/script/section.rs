//! The sections of a script, and the targets that it can be run for.

use ash::vk;
use hlslc::BufferLayout;
use hlslc_target::{Model, Stage};

use super::command::Command;
use super::condition::Condition;
use super::resource::{InputElement, Resource, Sampler, Slot};
use crate::outcome::Failure;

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

/// What hlslc is asked to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Dxbc,
    D3d9,
    SpirV,
    /// SPIR-V from the language of Shader Model 6.
    Model6,
    Dxil,
}

impl Target {
    /// Those of the models up to 5.1.
    pub const ALL: &[Self] = &[Self::Dxbc, Self::D3d9, Self::SpirV];

    /// As the command line spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dxbc => "dxbc",
            Self::D3d9 => "d3d9",
            Self::Dxil => "dxil",
            Self::SpirV | Self::Model6 => "spirv",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Requirements {
    pub least_model: Option<Model>,
    /// The first model that is too late.
    pub model_limit: Option<Model>,
    /// The words after `options:`.
    pub options: Vec<String>,
    /// The words after `flags:`, which are options of DXC's.
    pub flags: Vec<String>,
    pub capabilities: Vec<Capability>,
}

/// The options that ask for DXC's conventions in SPIR-V, each with its layout. Other tests run with Direct3D's.
pub const VULKAN_LAYOUTS: [(&str, BufferLayout); 4] = [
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
        let has_vulkan_flags = self.flags.iter().any(|flag| flag.starts_with("-fvk-") || flag.starts_with("-fspv-"));
        if (self.vulkan_layout().is_some() || has_vulkan_flags) && !matches!(target, Target::SpirV | Target::Model6) {
            return None;
        }
        if target != Target::Dxil && self.options.iter().any(|option| option == Target::Dxil.name()) {
            return None;
        }
        let (first, last) = match target {
            Target::D3d9 => (Model::V2_0, Model::V3_0),
            Target::Dxbc | Target::SpirV => (Model::V4_0, Model::V5_1),
            Target::Model6 | Target::Dxil => (Model::V6_0, Model::new(6, 8)),
        };
        let model = self.least_model.map_or(first, |least| least.max(first));
        if model <= last && self.model_limit.is_none_or(|limit| model < limit) { Some(model) } else { None }
    }
}

/// Something that a device may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capability {
    AccelerationStructures,
    Barycentrics,
    ComputeDerivatives,
    CullDistance,
    DepthBounds,
    DescriptorIndexing,
    Float16,
    Float64,
    FloatAtomics,
    GeometryShader,
    Int16,
    Int64,
    Int64BufferAtomics,
    Int64ImageAtomics,
    Int64SharedAtomics,
    /// Render target and viewport indexes from a stage before the geometry shader.
    LayerFromVertexShader,
    MaximalReconvergence,
    MeshShader,
    /// Both kinds of 16-bit number, in arithmetic and in buffers.
    Native16Bit,
    QuadControl,
    RasterizerOrderedViews,
    RayPipelines,
    RayQueries,
    ShadingRate,
    StencilExport,
    Tessellation,
    UavLoad(vk::Format),
    /// Every kind of wave operation, in compute and pixel shaders.
    WaveOperations,
    WaveSize(u32),
    /// What belongs to Direct3D 9's fixed functions.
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

impl Shader {
    pub fn new(stage: Stage, text: String) -> Self {
        Self { stage, code: Code::Source(text), fails: Condition::Never, not_implemented: Condition::Never }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Code {
    /// HLSL, after a `#line` that gives it the script's line numbers.
    Source(String),
    Bytecode(Vec<u8>),
}
