//! Which built-in a signature row is: by its system value, or by its `[[vk::builtin]]`.

use hlslc_interface::Signature::{Input, Output, PatchConstant};
use hlslc_interface::{ComponentType, Interface, Signature, SystemValue, Varying};
use hlslc_target::Stage;
use spirv::{BuiltIn, Capability};

use crate::extensions::{
    BARYCENTRICS, DEVICE_GROUP, DRAW_PARAMETERS, FULLY_COVERED, MULTIVIEW, SHADING_RATE, STENCIL_EXPORT,
    VIEWPORT_ARRAY, VIEWPORT_INDEX_LAYER, Version,
};
use crate::options::Options;
use crate::writer::{Kind, Writer};

/// From this version on, any stage before the rasterizer can write the layer and the viewport index.
const HAS_LAYER_CAPABILITY: Version = (1, 5);

#[derive(Clone, Copy)]
pub enum Shape {
    /// With its width.
    Vector(u8),
    /// An array of scalars, in which a row starts at `first`.
    Array { length: u32, first: u32 },
}

/// A built-in that has no system value.
pub struct Named {
    name: &'static str,
    built_in: BuiltIn,
    kind: Kind,
    shape: Shape,
    pub places: Places,
}

type Places = &'static [(Stage, Signature)];

const VERTEX_INPUT: Places = &[(Stage::Vertex, Input)];
const FIRST_INPUT: Places = &[(Stage::Vertex, Input), (Stage::Amplification, Input), (Stage::Mesh, Input)];
const FIRST_OR_PIXEL_INPUT: Places =
    &[(Stage::Vertex, Input), (Stage::Amplification, Input), (Stage::Mesh, Input), (Stage::Pixel, Input)];
const BEFORE_RASTERISING: Places =
    &[(Stage::Vertex, Output), (Stage::Domain, Output), (Stage::Geometry, Output), (Stage::Mesh, PatchConstant)];
#[rustfmt::skip]
const WITH_EACH_VERTEX: Places = &[
    (Stage::Vertex, Output), (Stage::Hull, Input), (Stage::Hull, Output), (Stage::Mesh, Output),
    (Stage::Domain, Input), (Stage::Domain, Output), (Stage::Geometry, Input), (Stage::Geometry, Output),
];

static NAMED: [Named; 8] = [
    Named::scalar("PointSize", BuiltIn::PointSize, Kind::Float, WITH_EACH_VERTEX),
    Named::scalar("HelperInvocation", BuiltIn::HelperInvocation, Kind::Bool, &[(Stage::Pixel, Input)]),
    Named::scalar("BaseVertex", BuiltIn::BaseVertex, Kind::Uint, VERTEX_INPUT),
    Named::scalar("BaseInstance", BuiltIn::BaseInstance, Kind::Uint, VERTEX_INPUT),
    Named::scalar("DrawIndex", BuiltIn::DrawIndex, Kind::Uint, FIRST_INPUT),
    Named::scalar("DeviceIndex", BuiltIn::DeviceIndex, Kind::Uint, FIRST_OR_PIXEL_INPUT),
    Named::scalar("ViewIndex", BuiltIn::ViewIndex, Kind::Uint, FIRST_OR_PIXEL_INPUT),
    Named {
        shape: Shape::Array { length: 1, first: 0 },
        ..Named::scalar("ViewportMaskNV", BuiltIn::ViewportMaskNV, Kind::Uint, BEFORE_RASTERISING)
    },
];

impl Named {
    const fn scalar(name: &'static str, built_in: BuiltIn, kind: Kind, places: Places) -> Self {
        Self { name, built_in, kind, shape: Shape::Vector(1), places }
    }

    pub fn suits(&self, row: &Varying) -> bool {
        row.components == 1
            && row.component_type == row.component_type.as_word()
            && (row.component_type == ComponentType::Float) == (self.kind == Kind::Float)
    }
}

pub fn named(name: &str) -> Option<&'static Named> {
    NAMED.iter().find(|known| known.name == name)
}

pub fn of_row(
    interface: &Interface,
    options: &Options<'_>,
    signature: Signature,
    row: &Varying,
) -> Option<(BuiltIn, Kind, Shape)> {
    use SystemValue as Value;
    if let Some(named) = options.stated_at(row.ordinal).built_in.and_then(named) {
        return Some((named.built_in, named.kind, named.shape));
    }
    let is_pixel = interface.profile.stage == Stage::Pixel;
    let scalar = |built_in, kind| (built_in, kind, Shape::Vector(1));
    let array =
        |built_in, kind, length, first: u32| (built_in, kind, Shape::Array { length, first: first.min(length - 1) });
    // The streams share one variable.
    let distances = |built_in| {
        let rows = interface.varyings(signature);
        // An array lies where its first row does, as DXC lets its later rows share their indexes with others.
        let order = |it: &Varying| (it.array.map_or(it, |array| &rows[array.first]).semantic_index, it.semantic_index);
        let count_before = |stream: u8, end| -> u32 {
            let alike = rows.iter().filter(|it| (it.system_value, it.stream) == (row.system_value, stream));
            alike.filter(|it| order(it) < end).map(|it| u32::from(it.components)).sum()
        };
        let streams = 0..interface.properties.geometry.streams.len() as u8;
        let length = streams.map(|stream| count_before(stream, (u32::MAX, u32::MAX))).fold(1, u32::max);
        array(built_in, Kind::Float, length, count_before(row.stream, order(row)))
    };
    Some(match row.system_value {
        Value::None | Value::Target => return None,
        Value::RenderTargetArrayIndex | Value::ViewportArrayIndex
            if interface.profile.stage != Stage::Mesh && vertices(interface, signature, row).is_some() =>
        {
            return None;
        }
        Value::IsFrontFace if !is_pixel => return None,
        Value::Position if is_pixel => (BuiltIn::FragCoord, Kind::Float, Shape::Vector(4)),
        Value::Position => (BuiltIn::Position, Kind::Float, Shape::Vector(4)),
        Value::ClipDistance => distances(BuiltIn::ClipDistance),
        Value::CullDistance => distances(BuiltIn::CullDistance),
        Value::RenderTargetArrayIndex => scalar(BuiltIn::Layer, Kind::Uint),
        Value::ViewportArrayIndex => scalar(BuiltIn::ViewportIndex, Kind::Uint),
        Value::VertexId => scalar(BuiltIn::VertexIndex, Kind::Uint),
        Value::InstanceId => scalar(BuiltIn::InstanceIndex, Kind::Uint),
        Value::PrimitiveId => scalar(BuiltIn::PrimitiveId, Kind::Uint),
        Value::IsFrontFace => scalar(BuiltIn::FrontFacing, Kind::Bool),
        Value::SampleIndex => scalar(BuiltIn::SampleId, Kind::Uint),
        Value::GsInstanceId | Value::OutputControlPointId => scalar(BuiltIn::InvocationId, Kind::Uint),
        Value::DomainLocation => (BuiltIn::TessCoord, Kind::Float, Shape::Vector(3)),
        Value::TessFactor => array(BuiltIn::TessLevelOuter, Kind::Float, 4, row.semantic_index),
        Value::InsideTessFactor => array(BuiltIn::TessLevelInner, Kind::Float, 2, row.semantic_index),
        Value::Depth | Value::DepthGreaterEqual | Value::DepthLessEqual => scalar(BuiltIn::FragDepth, Kind::Float),
        Value::Coverage => array(BuiltIn::SampleMask, Kind::Uint, 1, 0),
        Value::InnerCoverage => scalar(BuiltIn::FullyCoveredEXT, Kind::Bool),
        Value::StencilRef => scalar(BuiltIn::FragStencilRefEXT, Kind::Uint),
        Value::DispatchThreadId => (BuiltIn::GlobalInvocationId, Kind::Uint, Shape::Vector(3)),
        Value::GroupId => (BuiltIn::WorkgroupId, Kind::Uint, Shape::Vector(3)),
        Value::GroupThreadId => (BuiltIn::LocalInvocationId, Kind::Uint, Shape::Vector(3)),
        Value::GroupIndex => scalar(BuiltIn::LocalInvocationIndex, Kind::Uint),
        Value::Barycentrics if row.interpolation.has_perspective() => {
            (BuiltIn::BaryCoordKHR, Kind::Float, Shape::Vector(3))
        }
        Value::Barycentrics => (BuiltIn::BaryCoordNoPerspKHR, Kind::Float, Shape::Vector(3)),
        Value::ViewId => scalar(BuiltIn::ViewIndex, Kind::Uint),
        Value::ShadingRate if is_pixel => scalar(BuiltIn::ShadingRateKHR, Kind::Uint),
        Value::ShadingRate => scalar(BuiltIn::PrimitiveShadingRateKHR, Kind::Uint),
        Value::CullPrimitive => scalar(BuiltIn::CullPrimitiveEXT, Kind::Bool),
        Value::StartVertexLocation => scalar(BuiltIn::BaseVertex, Kind::Uint),
        Value::StartInstanceLocation => scalar(BuiltIn::BaseInstance, Kind::Uint),
    })
}

pub fn require(writer: &mut Writer, built_in: BuiltIn, stage: Stage) {
    match (built_in, stage) {
        (BuiltIn::ClipDistance, _) => writer.require(Capability::ClipDistance),
        (BuiltIn::CullDistance, _) => writer.require(Capability::CullDistance),
        (BuiltIn::SampleId, _) => writer.require(Capability::SampleRateShading),
        (BuiltIn::Layer | BuiltIn::ViewportIndex, Stage::Vertex | Stage::Domain) => match built_in {
            _ if writer.version < HAS_LAYER_CAPABILITY => {
                writer.require_extension(VIEWPORT_INDEX_LAYER, Capability::ShaderViewportIndexLayerEXT)
            }
            BuiltIn::Layer => writer.require(Capability::ShaderLayer),
            _ => writer.require(Capability::ShaderViewportIndex),
        },
        (BuiltIn::ViewportIndex, _) => writer.require(Capability::MultiViewport),
        (BuiltIn::Layer | BuiltIn::PrimitiveId, Stage::Pixel) => writer.require(Capability::Geometry),
        (BuiltIn::PointSize, Stage::Geometry) => writer.require(Capability::GeometryPointSize),
        (BuiltIn::PointSize, Stage::Hull | Stage::Domain) => writer.require(Capability::TessellationPointSize),
        (BuiltIn::BaseVertex | BuiltIn::BaseInstance | BuiltIn::DrawIndex, _) => {
            writer.require_extension(DRAW_PARAMETERS, Capability::DrawParameters);
        }
        (BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR, _) => {
            writer.require_extension(BARYCENTRICS, Capability::FragmentBarycentricKHR)
        }
        (BuiltIn::ShadingRateKHR | BuiltIn::PrimitiveShadingRateKHR, _) => {
            writer.require_extension(SHADING_RATE, Capability::FragmentShadingRateKHR)
        }
        (BuiltIn::SubgroupSize | BuiltIn::SubgroupLocalInvocationId, _) => writer.require(Capability::GroupNonUniform),
        (BuiltIn::DeviceIndex, _) => writer.require_extension(DEVICE_GROUP, Capability::DeviceGroup),
        (BuiltIn::ViewIndex, _) => writer.require_extension(MULTIVIEW, Capability::MultiView),
        (BuiltIn::ViewportMaskNV, _) => writer.require_extension(VIEWPORT_ARRAY, Capability::ShaderViewportMaskNV),
        (BuiltIn::FullyCoveredEXT, _) => writer.require_extension(FULLY_COVERED, Capability::FragmentFullyCoveredEXT),
        (BuiltIn::FragStencilRefEXT, _) => writer.require_extension(STENCIL_EXPORT, Capability::StencilExportEXT),
        _ => {}
    }
}

/// How many vertices have the row, if it is one of a vertex of a primitive or patch. A mesh has many primitives too.
pub fn vertices(interface: &Interface, signature: Signature, row: &Varying) -> Option<u32> {
    let properties = &interface.properties;
    match (interface.profile.stage, signature) {
        (Stage::Mesh, Signature::Output) => Some(properties.mesh.vertices),
        (Stage::Mesh, Signature::PatchConstant) => Some(properties.mesh.primitives),
        _ if row.is_special() => None,
        _ if row.is_per_vertex => Some(3),
        (Stage::Geometry, Signature::Input) => Some(properties.geometry.input.vertices()),
        (Stage::Hull | Stage::Domain, Signature::Input) => Some(properties.tessellation.input_control_points),
        (Stage::Hull, Signature::Output) => Some(properties.tessellation.output_control_points),
        _ => None,
    }
}
