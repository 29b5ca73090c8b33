//! Declares the variables that signature rows live in: built-ins, and the others at their locations.

use hlslc_base::interface::{ComponentType, Interface, Interpolation, Signature, Varying, VaryingId, VaryingRegister};
use hlslc_base::profile::Stage;
use hlslc_ir::VaryingComponent;
use spirv::{BuiltIn, Capability, Decoration, StorageClass};

use crate::built_ins::{self, Shape};
use crate::context::Globals;
use crate::locations;
use crate::path::Path;
use crate::writer::{Id, Kind, Version, Writer};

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
pub fn vertices(interface: &Interface, signature: Signature, row: &Varying) -> Option<u32> {
    let properties = &interface.properties;
    match (interface.profile.stage, signature) {
        _ if matches!(row.register, VaryingRegister::Special(_)) => None,
        (Stage::Geometry, Signature::Input) => Some(properties.geometry.input.vertices()),
        (Stage::Hull | Stage::Domain, Signature::Input) => Some(properties.tessellation.input_control_points),
        (Stage::Hull, Signature::Output) => Some(properties.tessellation.output_control_points),
        _ => None,
    }
}

/// The variable of a built-in, and whether it is new.
fn built_in_variable(globals: &mut Globals<'_>, built_in: BuiltIn, class: StorageClass, ty: Id) -> (Id, bool) {
    if let Some(known) = globals.ports.built_ins.iter().find(|known| (known.0, known.1) == (built_in, class)) {
        return (known.2, false);
    }
    let variable = globals.writer.variable(class, ty, None);
    built_ins::require(&mut globals.writer, built_in, globals.interface.profile.stage);
    globals.writer.decorate(variable, Decoration::BuiltIn, &[built_in as u32]);
    if built_in == BuiltIn::HelperInvocation && globals.writer.version >= Version::V1_6 {
        globals.writer.decorate(variable, Decoration::Volatile, &[]);
    }
    globals.ports.built_ins.push((built_in, class, variable));
    (variable, true)
}

/// A scalar built-in that no row need stand for.
pub fn scalar_built_in(globals: &mut Globals<'_>, built_in: BuiltIn, class: StorageClass, kind: Kind) -> Path {
    let ty = globals.writer.numeric(kind, 1);
    Path::scalar(class, kind, &[built_in_variable(globals, built_in, class, ty).0])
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
    let built_in = built_ins::of_row(interface, options, signature, row);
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
        writer.decorate(variable, Decoration::Location, &[locations::of_row(interface, options, signature, id)]);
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
    if let Some(index) = options.stated_at(row.ordinal).index {
        writer.decorate(variable, Decoration::Index, &[index]);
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
