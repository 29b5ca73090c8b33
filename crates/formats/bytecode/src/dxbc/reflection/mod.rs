//! The `RDEF` chunk: bindings, and the variables and types in buffers.

mod read;
mod write;

use hlslc_interface::{ResourceKind, ReturnType, Scalar, numbered};
use hlslc_target::{Model, Stage};
pub use read::{BindingDefinition, BufferDefinition, Reflection, numbered_scalar};
pub(crate) use write::write;
pub use write::{binding_record, scalar_number};

numbered! {
    pub enum BufferKind: "kind of buffer" {
        Constant = 0 "cbuffer",
        Texture = 1 "tbuffer",
        Interfaces = 2 "interfaces",
        Element = 3 "Resource bind info for",
    }
}

impl BufferKind {
    /// The kind of buffer that describes a resource's contents, if any does.
    pub fn of(resource: ResourceKind) -> Option<Self> {
        match resource {
            ResourceKind::ConstantBuffer => Some(Self::Constant),
            ResourceKind::TextureBuffer => Some(Self::Texture),
            kind if kind.is_structured() => Some(Self::Element),
            _ => None,
        }
    }
}

/// The kinds of binding, by their number.
const BINDING_KINDS: [ResourceKind; 12] = [
    ResourceKind::ConstantBuffer,
    ResourceKind::TextureBuffer,
    ResourceKind::Texture,
    ResourceKind::Sampler,
    ResourceKind::TypedView,
    ResourceKind::StructuredBuffer,
    ResourceKind::StructuredView,
    ResourceKind::RawBuffer,
    ResourceKind::RawView,
    ResourceKind::AppendView,
    ResourceKind::ConsumeView,
    ResourceKind::StructuredView,
];
const VIEW_WITH_COUNTER: u32 = 11;

/// Each with its `D3D_SHADER_VARIABLE_TYPE`, and its name in a listing.
pub(super) const SCALARS: [(Scalar, u16, &str); 11] = [
    (Scalar::Void, 0, "void"),
    (Scalar::Bool, 1, "bool"),
    (Scalar::Int, 2, "int"),
    (Scalar::Float, 3, "float"),
    (Scalar::Uint, 19, "uint"),
    (Scalar::Double, 39, "double"),
    (Scalar::Min10Float, 53, "min10float"),
    (Scalar::Min16Float, 54, "min16float"),
    (Scalar::Min12Int, 55, "min12int"),
    (Scalar::Min16Int, 56, "min16int"),
    (Scalar::Min16Uint, 57, "min16uint"),
];

const STAGES: [(Stage, u32); 7] = [
    (Stage::Pixel, 0xffff),
    (Stage::Vertex, 0xfffe),
    (Stage::Geometry, 0x4753),
    (Stage::Hull, 0x4853),
    (Stage::Domain, 0x4453),
    (Stage::Compute, 0x4353),
    (Stage::Library, 0x4c46),
];

/// It follows the header of model 4, and says that the records are those of model 5.0.
const MARK_5_0: u32 = u32::from_le_bytes(*b"RD11");

// Flags of bindings and variables.
const PLACED: u32 = 1;
const COMPARISON_SAMPLER: u32 = 2;
const VARIABLE_USED: u32 = 2;
const UNUSED: u32 = 0x10;
/// The flags of a texture hold its components, less one, from this bit on.
const COMPONENTS_SHIFT: u32 = 2;

/// Those flags count a double once.
fn words_per_component(return_type: ReturnType) -> u8 {
    if return_type == ReturnType::Double { 2 } else { 1 }
}

/// In place of a sample count, a first texture or a first sampler.
const NOT_APPLICABLE: u32 = u32::MAX;
const NO_OBJECTS: [u32; 4] = [NOT_APPLICABLE, 0, NOT_APPLICABLE, 0];

/// How many words each record has. Later models add words at the end.
#[derive(Clone, Copy)]
struct RecordWords {
    header: usize,
    buffer: usize,
    binding: usize,
    variable: usize,
    ty: usize,
    member: usize,
}

impl RecordWords {
    /// `model` is that of the records, which for a library or a linked shader is at least 5.0.
    fn of(model: Model) -> Self {
        let original = Self { header: 7, buffer: 6, binding: 8, variable: 6, ty: 4, member: 3 };
        if model < Model::V5_0 {
            return original;
        }
        Self { header: 15, binding: if model >= Model::V5_1 { 10 } else { 8 }, variable: 10, ty: 9, ..original }
    }
}
