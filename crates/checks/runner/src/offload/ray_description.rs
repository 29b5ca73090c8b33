//! The parts of a pipeline's YAML that describe acceleration structures and ray tracing, as they are written.

use ash::vk;
use serde::Deserialize;

use crate::vulkan::Transform;

fn yes() -> bool {
    true
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Structures {
    #[serde(rename = "BLAS")]
    pub models: Vec<Model>,
    #[serde(rename = "TLAS")]
    pub scenes: Vec<Scene>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Model {
    pub name: String,
    pub triangles: Vec<Triangles>,
    #[serde(rename = "AABBs")]
    pub boxes: Vec<Boxes>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Triangles {
    pub vertex_buffer: String,
    pub vertex_format: Option<VertexFormat>,
    pub vertex_stride: Option<u32>,
    pub vertex_count: u32,
    pub index_buffer: Option<String>,
    pub index_format: Option<IndexFormat>,
    #[serde(default)]
    pub index_count: u32,
    pub transform: Option<Transform>,
    #[serde(default = "yes")]
    pub opaque: bool,
}

#[derive(Clone, Copy, Deserialize)]
pub enum VertexFormat {
    #[serde(rename = "RG32Float")]
    Two = vk::Format::R32G32_SFLOAT.as_raw() as isize,
    #[serde(rename = "RGB32Float")]
    Three = vk::Format::R32G32B32_SFLOAT.as_raw() as isize,
}

/// In the order of Vulkan's numbers.
#[derive(Clone, Copy, Deserialize)]
pub enum IndexFormat {
    Uint16,
    Uint32,
}

#[derive(Deserialize)]
pub struct Boxes {
    #[serde(rename = "AABBBuffer")]
    pub buffer: String,
    #[serde(rename = "AABBCount")]
    pub count: u32,
    #[serde(rename = "AABBStride")]
    pub stride: Option<u32>,
    #[serde(rename = "Opaque", default = "yes")]
    pub opaque: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Scene {
    pub name: String,
    pub instances: Instances,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Instances {
    One(Vec<Instance>),
    /// Those of each scene of an array.
    Array(Vec<Vec<Instance>>),
}

#[derive(Deserialize)]
pub struct Instance {
    #[serde(rename = "BLAS")]
    pub model: String,
    #[serde(rename = "Transform")]
    pub transform: Option<Transform>,
    #[serde(rename = "InstanceID", default)]
    pub id: u32,
    #[serde(rename = "InstanceMask")]
    pub mask: Option<u8>,
    #[serde(rename = "InstanceContributionToHitGroupIndex", default)]
    pub contribution: u32,
    #[serde(rename = "InstanceFlags", alias = "Flags", default)]
    pub flags: Vec<InstanceFlag>,
}

/// With Vulkan's numbers.
#[derive(Clone, Copy, Deserialize)]
pub enum InstanceFlag {
    TriangleCullDisable = 1,
    TriangleFrontCounterclockwise = 2,
    ForceOpaque = 4,
    ForceNonOpaque = 8,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct RayLimits {
    pub max_trace_recursion_depth: Option<u32>,
    /// Direct3D's.
    pub pipeline_flags: u32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct HitGroup {
    pub name: String,
    pub closest_hit: Option<String>,
    pub any_hit: Option<String>,
    pub intersection: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Tables {
    pub ray_gen: Record,
    pub miss: Vec<Record>,
    pub hit_group: Vec<Record>,
    pub callable: Vec<Record>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Record {
    pub shader_name: String,
    pub local_root_data: Vec<u8>,
}
