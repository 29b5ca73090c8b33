//! The YAML that describes a pipeline, as it is written. Keys for other APIs are passed over.

use ash::vk;
use serde::Deserialize;

use super::data::{Data, DataFormat};
use super::ray_description::{HitGroup, RayLimits, Structures, Tables};
use crate::outcome::Result;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Description {
    pub shaders: Vec<Shader>,
    pub buffers: Vec<Buffer>,
    pub samplers: Vec<Sampler>,
    pub descriptor_sets: Vec<DescriptorSet>,
    pub push_constants: Vec<PushConstants>,
    pub bindings: Bindings,
    pub dispatch_parameters: DispatchParameters,
    pub results: Vec<Expectation>,
    pub acceleration_structures: Structures,
    #[serde(rename = "RayTracingPipelineConfig")]
    pub ray_limits: RayLimits,
    pub hit_groups: Vec<HitGroup>,
    pub shader_binding_table: Tables,
}

impl Description {
    /// The index of a buffer.
    pub fn buffer(&self, name: &str) -> Result<usize> {
        Ok(self.buffers.iter().position(|it| it.name == name).ok_or_else(|| format!("there is no buffer '{name}'"))?)
    }
}

fn one() -> u32 {
    1
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Shader {
    pub stage: Stage,
    #[serde(default)]
    pub entry: String,
    pub dispatch_size: Option<[u32; 3]>,
    #[serde(default)]
    pub specialization_constants: Vec<Constant>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum Stage {
    Vertex,
    Hull,
    Domain,
    Geometry,
    Amplification,
    Mesh,
    Pixel,
    Compute,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Constant {
    #[serde(rename = "ConstantID")]
    pub id: u32,
    #[serde(rename = "Type")]
    pub format: DataFormat,
    pub value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Buffer {
    pub name: String,
    pub format: DataFormat,
    #[serde(default = "one")]
    pub channels: u32,
    #[serde(default)]
    pub stride: u32,
    #[serde(default = "one")]
    pub array_size: u32,
    pub data: Option<Data>,
    /// In bytes.
    #[serde(default, alias = "ZeroInitSize")]
    pub fill_size: usize,
    pub fill_value: Option<Data>,
    pub output_props: Option<Extent>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Extent {
    pub width: u32,
    #[serde(default = "one")]
    pub height: u32,
    #[serde(default = "one")]
    pub depth: u32,
    #[serde(default = "one")]
    pub mip_levels: u32,
    pub array_slices: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Sampler {
    pub name: String,
    pub min_filter: Option<Filter>,
    pub mag_filter: Option<Filter>,
    pub mip_filter: Option<Filter>,
    pub address: Option<Address>,
    pub comparison_op: Option<Comparison>,
    #[serde(rename = "MinLOD")]
    pub least_level: Option<f32>,
    #[serde(rename = "MaxLOD")]
    pub most_level: Option<f32>,
    #[serde(rename = "MipLODBias")]
    pub bias: Option<f32>,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Filter {
    Nearest = vk::Filter::NEAREST.as_raw() as isize,
    Linear = vk::Filter::LINEAR.as_raw() as isize,
}

/// In the order of Vulkan's numbers.
#[derive(Clone, Copy, Deserialize)]
pub enum Address {
    Repeat,
    Mirror,
    Clamp,
    Border,
    MirrorOnce,
}

/// In the order of Vulkan's numbers.
#[derive(Clone, Copy, Deserialize)]
pub enum Comparison {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct DescriptorSet {
    #[serde(default)]
    pub resources: Vec<Resource>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Resource {
    /// Of a buffer or a sampler. A `SampledTexture2D` has one of each.
    pub name: String,
    /// Its type in HLSL.
    pub kind: String,
    #[serde(default)]
    pub has_counter: bool,
    pub vulkan_binding: Option<VulkanBinding>,
    pub direct_x_binding: Option<DirectXBinding>,
    pub heap_index: Option<u32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct DirectXBinding {
    pub register: u32,
    #[serde(default)]
    pub space: u32,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct VulkanBinding {
    pub binding: u32,
    pub counter_binding: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct PushConstants {
    pub values: Vec<PushedValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct PushedValue {
    pub format: DataFormat,
    #[serde(default)]
    pub offset: u16,
    pub data: Data,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Bindings {
    pub vertex_buffer: Option<String>,
    pub vertex_attributes: Vec<Attribute>,
    pub render_target: Option<String>,
    pub topology: Option<Topology>,
    pub patch_control_points: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Attribute {
    pub format: DataFormat,
    #[serde(default = "one")]
    pub channels: u32,
    #[serde(default)]
    pub offset: u32,
}

/// With Vulkan's numbers.
#[derive(Clone, Copy, Deserialize)]
pub enum Topology {
    PointList,
    LineList,
    LineStrip,
    TriangleList,
    TriangleStrip,
    PatchList = vk::PrimitiveTopology::PATCH_LIST.as_raw() as isize,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct DispatchParameters {
    pub dispatch_group_count: Option<[u32; 3]>,
    pub vertex_count: Option<u32>,
    pub instance_count: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Expectation {
    pub result: String,
    pub rule: Rule,
    pub actual: String,
    pub expected: String,
    #[serde(default, rename = "ULPT")]
    pub ulps: u64,
    #[serde(default)]
    pub epsilon: f64,
    pub denorm_mode: Option<DenormalMode>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum Rule {
    #[serde(rename = "BufferExact")]
    Exact,
    #[serde(rename = "BufferFloatULP")]
    Ulps,
    #[serde(rename = "BufferFloatEpsilon")]
    Epsilon,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum DenormalMode {
    Any,
    #[serde(rename = "FTZ")]
    FlushToZero,
    Preserve,
}
