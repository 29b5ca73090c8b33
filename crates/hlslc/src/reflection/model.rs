//! What a compiled shader reads and writes.

use super::effect::Effect;
use super::kinds::{BindingKind, Dimension, ScalarType, SystemValue};
use super::types::Variable;
use crate::options::Profile;

/// The interface of a shader or an effect. Stripped bytecode has no bindings or buffers, and Direct3D 9's has only
/// bindings.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reflection {
    /// What the code is for. SPIR-V that records none of fxc's models counts as 5.1.
    pub profile: Profile,
    /// The resources that the code uses.
    pub bindings: Vec<Binding>,
    /// The layouts of its constant, texture and structured buffers.
    pub buffers: Vec<Buffer>,
    /// The input signature.
    pub inputs: Vec<Varying>,
    /// The output signature.
    pub outputs: Vec<Varying>,
    /// What a hull shader hands to a domain shader for each patch.
    pub patch_constants: Vec<Varying>,
    /// The size of a compute shader's thread group.
    pub threads: Option<[u32; 3]>,
    /// For an effect, which leaves the lists above empty.
    pub effect: Option<Effect>,
    /// The name of the entry point of SPIR-V or DXIL. It is `None` for any other code.
    pub entry_point: Option<String>,
    /// In SPIR-V, the layout of `[[vk::push_constant]]`.
    pub push_constants: Option<Buffer>,
    /// In SPIR-V, each `[[vk::constant_id]]` that the code uses.
    pub specialization_constants: Vec<SpecializationConstant>,
}

/// A scalar that the application may set when it makes a Vulkan pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpecializationConstant {
    /// As in the source.
    pub name: String,
    /// Its `constantID`.
    pub id: u32,
    /// In HLSL: `bool`, `float`.
    pub type_name: String,
    /// The same, to match on.
    pub scalar: ScalarType,
    /// The bytes of its initializer.
    pub default: Vec<u8>,
}

/// A `VkDescriptorType`, with the same number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Descriptor {
    /// A sampler.
    Sampler = 0,
    /// A `[[vk::combinedImageSampler]]`.
    CombinedImageSampler = 1,
    /// A texture.
    SampledImage = 2,
    /// An `RW` texture.
    StorageImage = 3,
    /// A `Buffer`.
    UniformTexelBuffer = 4,
    /// An `RWBuffer`.
    StorageTexelBuffer = 5,
    /// A constant buffer.
    UniformBuffer = 6,
    /// A texture buffer, a structured or byte-address buffer, or a counter.
    StorageBuffer = 7,
    /// A `SubpassInput`.
    InputAttachment = 10,
    /// A `RaytracingAccelerationStructure`.
    AccelerationStructure = 1_000_150_000,
}

/// A resource, and the registers that it takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// As in the source. Uniforms outside any buffer are in `$Globals`.
    pub name: String,
    /// Its type in HLSL, without a template argument: `Texture2D`, `RWStructuredBuffer`, `cbuffer`.
    pub type_name: String,
    /// The same, to match on.
    pub kind: BindingKind,
    /// That of a texture, a typed buffer or a Direct3D 9 sampler.
    pub dimension: Option<Dimension>,
    /// The letter in `register(t0)`.
    pub class: char,
    /// The first register. In SPIR-V, the binding.
    pub register: u32,
    /// How many registers, or `None` for an unbounded array.
    pub count: Option<u32>,
    /// The register space. In SPIR-V, the descriptor set.
    pub space: u32,
    /// What SPIR-V needs bound there.
    pub descriptor: Option<Descriptor>,
}

/// The layout of the binding of the same name. A structured buffer has the one variable `$Element`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Buffer {
    /// The name of its binding.
    pub name: String,
    /// In bytes.
    pub size: u32,
    /// In order of declaration.
    pub variables: Vec<Variable>,
}

/// A row of a signature.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Varying {
    /// Without its number.
    pub semantic: String,
    /// The number.
    pub semantic_index: u32,
    /// In HLSL: `float4`, `uint`.
    pub type_name: String,
    /// What its components are.
    pub scalar: ScalarType,
    /// `None` for plain data, as `SV_Position` is on its way into a vertex shader.
    pub system_value: Option<SystemValue>,
    /// `None` for one with a register of its own, such as `SV_Depth`. In SPIR-V, the location.
    pub register: Option<u32>,
    /// A bit for each lane of the register that it takes. Bit 0 is `x`.
    pub mask: u8,
    /// The lanes that the code reads or writes. In SPIR-V, all or none.
    pub used: u8,
    /// The stream of a geometry shader's output.
    pub stream: u32,
    /// SPIR-V's name for a system value, such as `FragCoord`.
    pub built_in: Option<String>,
}

impl Reflection {
    pub(super) fn empty(profile: hlslc_target::Profile) -> Self {
        Self {
            profile: Profile(profile),
            bindings: Vec::new(),
            buffers: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            patch_constants: Vec::new(),
            threads: None,
            effect: None,
            entry_point: None,
            push_constants: None,
            specialization_constants: Vec::new(),
        }
    }
}
