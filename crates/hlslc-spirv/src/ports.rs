//! Declares the variables that signature rows live in: built-ins, and the others at their locations.

use hlslc_base::interface::{
    ComponentType, Interface, Interpolation, Signature, SystemValue, Varying, VaryingId, VaryingRegister,
};
use hlslc_base::profile::Stage;
use hlslc_ir::VaryingComponent;
use spirv::{BuiltIn, Capability, Decoration, StorageClass};

use crate::context::Globals;
use crate::path::Path;
use crate::writer::{Id, Kind, Writer};
use crate::{AttributeKind, Options};

#[derive(Clone, Copy)]
pub enum Shape {
    Vector(u8),
    /// An array of scalars, in which a row starts at `first`.
    Array {
        length: u32,
        first: u32,
    },
}

#[derive(Clone, Copy)]
struct Port {
    variable: Id,
    kind: Kind,
    shape: Shape,
}

#[derive(Default)]
pub struct Ports {
    /// By signature, then by row.
    rows: [Vec<Option<Port>>; 3],
    built_ins: Vec<(BuiltIn, StorageClass, Id)>,
}

fn class_of(stage: Stage, signature: Signature) -> StorageClass {
    let is_output = signature == Signature::Output || (signature, stage) == (Signature::PatchConstant, Stage::Hull);
    if is_output { StorageClass::Output } else { StorageClass::Input }
}

/// How many vertices have the row, if it is one of a vertex of a primitive or patch.
fn vertices(interface: &Interface, signature: Signature, row: &Varying) -> Option<u32> {
    let properties = &interface.properties;
    match (interface.profile.stage, signature) {
        _ if matches!(row.register, VaryingRegister::Special(_)) => None,
        (Stage::Geometry, Signature::Input) => Some(properties.geometry.input.vertices()),
        (Stage::Hull | Stage::Domain, Signature::Input) => Some(properties.tessellation.input_control_points),
        (Stage::Hull, Signature::Output) => Some(properties.tessellation.output_control_points),
        _ => None,
    }
}

pub fn built_in(
    interface: &Interface,
    options: &Options<'_>,
    signature: Signature,
    row: &Varying,
) -> Option<(BuiltIn, Kind, Shape)> {
    use SystemValue as Value;
    let is_pixel = interface.profile.stage == Stage::Pixel;
    let scalar = |built_in, kind| (built_in, kind, Shape::Vector(1));
    let array =
        |built_in, kind, length, first: u32| (built_in, kind, Shape::Array { length, first: first.min(length - 1) });
    let distances = |built_in| {
        let alike = || {
            interface
                .varyings(signature)
                .iter()
                .filter(|it| (it.system_value, it.stream) == (row.system_value, row.stream))
        };
        let first =
            alike().filter(|it| it.semantic_index < row.semantic_index).map(|it| u32::from(it.components)).sum();
        let all = interface.varyings(signature).iter().filter(|it| it.system_value == row.system_value);
        array(built_in, Kind::Float, all.map(|it| u32::from(it.components)).sum(), first)
    };
    Some(match row.system_value {
        _ if options.attributes_at(row.location).any(|it| it == AttributeKind::PointSize) => {
            scalar(BuiltIn::PointSize, Kind::Float)
        }
        Value::None | Value::Target => return None,
        Value::RenderTargetArrayIndex | Value::ViewportArrayIndex if vertices(interface, signature, row).is_some() => {
            return None;
        }
        Value::IsFrontFace if !is_pixel => return None,
        Value::Position => {
            (if is_pixel { BuiltIn::FragCoord } else { BuiltIn::Position }, Kind::Float, Shape::Vector(4))
        }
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
    })
}

fn require(writer: &mut Writer, built_in: BuiltIn, stage: Stage) {
    match (built_in, stage) {
        (BuiltIn::ClipDistance, _) => writer.require(Capability::ClipDistance),
        (BuiltIn::CullDistance, _) => writer.require(Capability::CullDistance),
        (BuiltIn::SampleId, _) => writer.require(Capability::SampleRateShading),
        (BuiltIn::Layer | BuiltIn::ViewportIndex, Stage::Vertex | Stage::Domain) => {
            writer.require_extension("SPV_EXT_shader_viewport_index_layer", Capability::ShaderViewportIndexLayerEXT);
        }
        (BuiltIn::ViewportIndex, _) => writer.require(Capability::MultiViewport),
        (BuiltIn::Layer | BuiltIn::PrimitiveId, Stage::Pixel) => writer.require(Capability::Geometry),
        (BuiltIn::PointSize, Stage::Geometry) => writer.require(Capability::GeometryPointSize),
        (BuiltIn::PointSize, Stage::Hull | Stage::Domain) => writer.require(Capability::TessellationPointSize),
        (BuiltIn::BaseVertex | BuiltIn::BaseInstance, _) => writer.require(Capability::DrawParameters),
        (BuiltIn::FullyCoveredEXT, _) => {
            writer.require_extension("SPV_EXT_fragment_fully_covered", Capability::FragmentFullyCoveredEXT);
        }
        (BuiltIn::FragStencilRefEXT, _) => {
            writer.require_extension("SPV_EXT_shader_stencil_export", Capability::StencilExportEXT);
        }
        _ => {}
    }
}

/// The variable of a built-in, and whether it is new.
fn built_in_variable(globals: &mut Globals<'_>, built_in: BuiltIn, class: StorageClass, ty: Id) -> (Id, bool) {
    if let Some(known) = globals.ports.built_ins.iter().find(|known| (known.0, known.1) == (built_in, class)) {
        return (known.2, false);
    }
    let variable = globals.writer.variable(class, ty, None);
    require(&mut globals.writer, built_in, globals.interface.profile.stage);
    globals.writer.decorate(variable, Decoration::BuiltIn, &[built_in as u32]);
    globals.ports.built_ins.push((built_in, class, variable));
    (variable, true)
}

/// A scalar built-in that no row need stand for.
pub fn scalar_built_in(globals: &mut Globals<'_>, built_in: BuiltIn, class: StorageClass, kind: Kind) -> Path {
    let ty = globals.writer.numeric(kind, 1);
    Path::scalar(class, kind, &[built_in_variable(globals, built_in, class, ty).0])
}

/// The rows of an array or matrix count on from its `[[vk::location]]`.
pub fn stated_location(
    interface: &Interface,
    options: &Options<'_>,
    signature: Signature,
    id: VaryingId,
) -> Option<u32> {
    let rows = interface.varyings(signature);
    let mut attributes = options.attributes_at(rows[id].location);
    let first = attributes.find_map(|it| if let AttributeKind::Location(first) = it { Some(first) } else { None })?;
    Some(first.saturating_add(
        rows.enumerate().filter(|&(other, it)| other < id && it.location == rows[id].location).count() as u32,
    ))
}

/// Rows with registers keep them. The others take one location each, in order. Patch constants follow the control
/// points, and each stream the one before it.
fn location(interface: &Interface, options: &Options<'_>, signature: Signature, id: VaryingId) -> u32 {
    let row = &interface.varyings(signature)[id];
    if let Some(stated) = stated_location(interface, options, signature, id) {
        return stated;
    }
    if row.system_value == SystemValue::Target {
        return row.semantic_index;
    }
    let located = |signature| {
        interface
            .varyings(signature)
            .enumerate()
            .filter(move |(_, it)| built_in(interface, options, signature, it).is_none())
    };
    let register =
        |row: &Varying| if let VaryingRegister::Numbered { index, .. } = row.register { Some(index) } else { None };
    let span = |signature, stream: u8| match register(row) {
        Some(_) => located(signature)
            .filter(|(_, it)| it.stream == stream)
            .filter_map(|(_, it)| register(it))
            .max()
            .map_or(0, |last| last + 1),
        None => located(signature).filter(|(_, it)| it.stream == stream).count() as u32,
    };
    let start = match signature {
        Signature::PatchConstant => {
            span(if interface.profile.stage == Stage::Hull { Signature::Output } else { Signature::Input }, 0)
        }
        _ => (0..row.stream).map(|stream| span(signature, stream)).sum(),
    };
    // A system value is a built-in for some neighbours, so it must not move the other rows.
    let order = |id: VaryingId, row: &Varying| (row.system_value != SystemValue::None, id);
    let earlier =
        located(signature).filter(|&(other, it)| it.stream == row.stream && order(other, it) < order(id, row));
    start + register(row).unwrap_or_else(|| earlier.count() as u32)
}

fn data_kind(stage: Stage, signature: Signature, row: &Varying) -> Kind {
    let is_outer = matches!((stage, signature), (Stage::Vertex, Signature::Input) | (Stage::Pixel, Signature::Output));
    match row.component_type {
        // Rows that share a register between two stages must have one type.
        _ if !is_outer && row.register != VaryingRegister::Unassigned => Kind::Float,
        ComponentType::Float => Kind::Float,
        ComponentType::Int => Kind::Int,
        ComponentType::Uint => Kind::Uint,
    }
}

fn declare(globals: &mut Globals<'_>, signature: Signature, id: VaryingId) -> Port {
    let (interface, options, stage) = (globals.interface, globals.options, globals.interface.profile.stage);
    let (row, class) = (&interface.varyings(signature)[id], class_of(stage, signature));
    let built_in = built_in(interface, options, signature, row);
    let (kind, shape) =
        built_in.map_or((data_kind(stage, signature, row), Shape::Vector(row.components)), |it| (it.1, it.2));
    let writer = &mut globals.writer;
    let ty = match (shape, writer.numeric(kind, 1)) {
        (Shape::Vector(width), _) => writer.numeric(kind, width.into()),
        (Shape::Array { length, .. }, scalar) => writer.array(scalar, length),
    };
    let ty = vertices(interface, signature, row).map_or(ty, |count| writer.array(ty, count));
    let (variable, is_new) = match built_in {
        Some((built_in, ..)) => built_in_variable(globals, built_in, class, ty),
        None => (writer.variable(class, ty, None), true),
    };
    let (port, writer) = (Port { variable, kind, shape }, &mut globals.writer);
    if !is_new {
        return port;
    }
    let direction = if class == StorageClass::Input { "in" } else { "out" };
    writer.name(variable, &format!("{direction}.var.{}{}", row.semantic, row.semantic_index));
    if built_in.is_none() {
        writer.decorate(variable, Decoration::Location, &[location(interface, options, signature, id)]);
    }
    if built_in.is_none() && row.first_lane() > 0 {
        writer.decorate(variable, Decoration::Component, &[row.first_lane().into()]);
    }
    if signature == Signature::PatchConstant {
        writer.decorate(variable, Decoration::Patch, &[]);
    }
    if row.stream > 0 {
        writer.require(Capability::GeometryStreams);
        writer.decorate(variable, Decoration::Stream, &[row.stream.into()]);
    }
    for attribute in options.attributes_at(row.location) {
        if let AttributeKind::Index(index) = attribute {
            writer.decorate(variable, Decoration::Index, &[index]);
        }
    }
    if (stage, signature) == (Stage::Pixel, Signature::Input) {
        decorate_interpolation(writer, port, row);
    }
    port
}

fn decorate_interpolation(writer: &mut Writer, port: Port, row: &Varying) {
    let decorations: &[Decoration] = match row.interpolation {
        _ if port.kind == Kind::Bool => &[],
        _ if row.component_type != ComponentType::Float || port.kind != Kind::Float => &[Decoration::Flat],
        Interpolation::Constant => &[Decoration::Flat],
        Interpolation::Linear => &[],
        Interpolation::Centroid => &[Decoration::Centroid],
        Interpolation::Sample => &[Decoration::Sample],
        Interpolation::NoPerspective => &[Decoration::NoPerspective],
        Interpolation::NoPerspectiveCentroid => &[Decoration::NoPerspective, Decoration::Centroid],
        Interpolation::NoPerspectiveSample => &[Decoration::NoPerspective, Decoration::Sample],
    };
    if decorations.contains(&Decoration::Sample) {
        writer.require(Capability::SampleRateShading);
    }
    decorations.iter().for_each(|&decoration| writer.decorate(port.variable, decoration, &[]));
}

/// The path to a component. `vertex` counts only for the rows of a primitive or patch.
pub fn path(
    globals: &mut Globals<'_>,
    VaryingComponent { signature, varying, component }: VaryingComponent,
    vertex: Id,
) -> Path {
    let (interface, rows) = (globals.interface, &mut globals.ports.rows[signature as usize]);
    rows.resize(interface.varyings(signature).len(), None);
    let Port { variable, kind, shape } = rows[varying.index()].unwrap_or_else(|| {
        let port = declare(globals, signature, varying);
        *globals.ports.rows[signature as usize][varying.index()].insert(port)
    });
    let mut path = Path::scalar(class_of(interface.profile.stage, signature), kind, &[variable]);
    path.chain.extend(vertices(interface, signature, &interface.varyings(signature)[varying]).map(|_| vertex));
    match shape {
        Shape::Vector(width) => (path.width, path.lane) = (width, component.min(width - 1)),
        Shape::Array { length, first } => {
            path.chain.push(globals.writer.uint((first + u32::from(component)).min(length - 1)))
        }
    }
    path
}
