//! The declarations that an interface calls for, in fxc's order.

use hlslc_container::Numbered;
use hlslc_container::signature::{SignatureValue, elements};
use hlslc_interface::{
    Bound, Domain, Interface, Placement, RegisterClass, ResourceFlags, Row, Signature, SystemValue, Varying, VaryingId,
    VaryingRegister,
};
use hlslc_target::{Model, Stage};
use smallvec::SmallVec;

use super::bound::{by_element, by_resource};
use super::{
    Declaration, Features, GlobalFlags, Opcode, Operand, ProgramWriter, RegisterKind, RegisterRange, ResourceForm,
    SamplerMode, Selection, SystemName, ViewFlags,
};
use crate::WriteMask;

/// Declares all that the program needs, given its placement. `own` holds what only the code knows:
/// the immediate constant buffer, temps, index ranges and shared memory. The phases of a hull shader declare their own
/// temps and signature rows: see [`end_hull_phase`].
pub fn declare_interface(
    writer: &mut ProgramWriter,
    placement: &Placement<'_>,
    flags: GlobalFlags,
    own: &[Declaration],
) {
    let interface = placement.interface;
    let (stage, properties) = (interface.profile.stage, &interface.properties);
    declare_tessellation(writer, interface);
    let mut flags = flags | Features::of_interface(placement).into();
    if interface.profile.model < Model::V5_1 {
        flags.remove(GlobalFlags::ALL_RESOURCES_BOUND);
    }
    flags.set(GlobalFlags::EARLY_DEPTH_STENCIL, properties.early_depth_stencil);
    writer.declare(&Declaration::GlobalFlags(flags));

    let is_table = |declaration: &&Declaration| matches!(declaration, Declaration::ImmediateConstantBuffer(_));
    let is_linkage = |it: &&Declaration| {
        matches!(it, Declaration::FunctionBody(_) | Declaration::FunctionTable { .. } | Declaration::Interface { .. })
    };
    own.iter().filter(is_table).for_each(|table| writer.declare(table));
    let is_by_ranges = interface.profile.model >= Model::V5_1;
    let bound = if is_by_ranges {
        by_resource(placement)
    } else {
        by_element(placement).into_iter().map(|(bound, _)| bound).collect()
    };
    for class in [RegisterClass::ConstantBuffer, RegisterClass::Sampler, RegisterClass::Texture, RegisterClass::View] {
        for &bound in bound.iter().filter(|it| it.resource.kind.class() == class) {
            declare_resource(writer, interface, bound);
        }
    }
    own.iter().filter(is_linkage).for_each(|declaration| writer.declare(declaration));
    match stage {
        Stage::Hull => {}
        Stage::Geometry => declare_geometry_inputs(writer, placement),
        _ => {
            let used = |signature| in_order(placement.rows(signature).iter().copied());
            let file = if stage == Stage::Domain { RegisterKind::InputControlPoint } else { RegisterKind::Input };
            declare_inputs(writer, interface, RegisterKind::PatchConstant, used(Signature::PatchConstant));
            declare_inputs(writer, interface, file, used(Signature::Input));
            declare_outputs(writer, interface, used(Signature::Output));
        }
    }
    own.iter()
        .filter(|declaration| !is_table(declaration) && !is_linkage(declaration))
        .for_each(|declaration| writer.declare(declaration));
    match stage {
        Stage::Geometry => declare_geometry_outputs(writer, placement),
        Stage::Compute => writer.declare(&Declaration::ThreadGroup(properties.threads)),
        _ => {}
    }
}

/// The components of signature rows that one phase of a hull shader touches.
#[derive(Default)]
pub struct PhaseUsage {
    pub read: Vec<(Signature, VaryingId, u8)>,
    pub written: Vec<(Signature, VaryingId, u8)>,
}

/// Declares what one phase of a hull shader touches, and ends the phase. `phase` is the opcode that opens it.
pub fn end_hull_phase(
    writer: &mut ProgramWriter,
    placement: &Placement<'_>,
    phase: Opcode,
    usage: &PhaseUsage,
    own: &[Declaration],
) {
    let interface = placement.interface;
    let rows = |touched: &[(Signature, VaryingId, u8)], signature| {
        let mut rows = placement.rows(signature).clone();
        rows.iter_mut().for_each(|row| row.used = 0);
        touched.iter().filter(|it| it.0 == signature).for_each(|&(_, row, component)| rows[row].used |= 1 << component);
        in_order(rows.iter().copied())
    };
    if phase == Opcode::ControlPointPhase {
        declare_inputs(writer, interface, RegisterKind::Input, rows(&usage.read, Signature::Input));
        declare_outputs(writer, interface, rows(&usage.written, Signature::Output));
    } else {
        declare_inputs(writer, interface, RegisterKind::InputControlPoint, rows(&usage.read, Signature::Input));
        declare_inputs(writer, interface, RegisterKind::OutputControlPoint, rows(&usage.read, Signature::Output));
        declare_inputs(writer, interface, RegisterKind::PatchConstant, rows(&usage.read, Signature::PatchConstant));
        declare_outputs(writer, interface, rows(&usage.written, Signature::PatchConstant));
    }
    own.iter().for_each(|declaration| writer.declare(declaration));
    writer.end_phase(phase);
}

fn declare_tessellation(writer: &mut ProgramWriter, interface: &Interface) {
    let settings = &interface.properties.tessellation;
    let (inputs, domain) =
        (Declaration::InputControlPoints(settings.input_control_points), Declaration::Domain(settings.domain));
    let mut declare = |all: &[Declaration]| all.iter().for_each(|declaration| writer.declare(declaration));
    match interface.profile.stage {
        Stage::Hull => {
            declare(&[inputs, Declaration::OutputControlPoints(settings.output_control_points), domain]);
            declare(&[
                Declaration::Partitioning(settings.partitioning),
                Declaration::TessellatorOutput(settings.output),
            ]);
            declare(settings.max_factor.map(Declaration::MaxTessFactor).as_slice());
        }
        Stage::Domain => declare(&[inputs, domain]),
        _ => {}
    }
}

fn declare_resource(writer: &mut ProgramWriter, interface: &Interface, Bound { resource, usage, binding }: Bound<'_>) {
    let has = |flag| resource.flags.contains(flag);
    let declaration = |range| match resource.kind.class() {
        RegisterClass::ConstantBuffer => {
            Declaration::ConstantBuffer { range, registers: usage.registers, is_dynamic: usage.is_indexed }
        }
        RegisterClass::Sampler => {
            let mode = if has(ResourceFlags::COMPARISON) { SamplerMode::Comparison } else { SamplerMode::Default };
            Declaration::Sampler { range, mode }
        }
        RegisterClass::Texture => {
            Declaration::Resource { range, form: ResourceForm::of(resource), samples: resource.samples }
        }
        RegisterClass::View => {
            let mut flags = ViewFlags::empty();
            flags.set(ViewFlags::COHERENT, has(ResourceFlags::COHERENT));
            flags.set(ViewFlags::RASTERIZER_ORDERED, has(ResourceFlags::RASTERIZER_ORDERED));
            flags.set(ViewFlags::COUNTER, usage.has_counter);
            Declaration::View { range, form: ResourceForm::of(resource), flags }
        }
    };
    let first = binding.register;
    if interface.profile.model >= Model::V5_1 {
        let last = resource.extent.count().map_or(RegisterRange::UNBOUNDED, |count| first + count.saturating_sub(1));
        writer.declare(&declaration(RegisterRange { id: binding.range, first, last, space: resource.space }));
    } else {
        writer.declare(&declaration(RegisterRange::single(first)));
    }
}

/// Rows to declare, each with its lanes.
type Rows<'a> = SmallVec<[(Row<'a>, WriteMask); 16]>;

/// Special registers come first, then the others by number.
fn in_order<'a>(rows: impl Iterator<Item = Row<'a>>) -> Rows<'a> {
    let used = elements(rows).into_iter().filter(|element| element.used != 0);
    used.map(|element| (element.row, WriteMask::from_bits(element.used))).collect()
}

fn put_special_registers_last(rows: &mut Rows<'_>) {
    rows.sort_by_key(|(row, _)| row.is_special());
}

/// A file of inputs or outputs as a declaration names it: where it has vertices, with their number as its first index.
pub fn register_file(interface: &Interface, kind: RegisterKind) -> Operand {
    let (file, properties) = (Operand::new(kind), &interface.properties);
    match (interface.profile.stage, kind) {
        (Stage::Vertex | Stage::Pixel | Stage::Compute, _)
        | (_, RegisterKind::Output | RegisterKind::PatchConstant) => file,
        (Stage::Geometry, _) => file.at(properties.geometry.input.vertices()),
        (_, RegisterKind::OutputControlPoint) => file.at(properties.tessellation.output_control_points),
        _ => file.at(properties.tessellation.input_control_points),
    }
}

fn declare_inputs(writer: &mut ProgramWriter, interface: &Interface, kind: RegisterKind, mut rows: Rows<'_>) {
    let (stage, tessellation) = (interface.profile.stage, &interface.properties.tessellation);
    let file = register_file(interface, kind);
    if matches!(stage, Stage::Pixel | Stage::Geometry) {
        put_special_registers_last(&mut rows);
    }
    let is_named = stage != Stage::Hull && kind != RegisterKind::InputControlPoint;
    for (row, mask) in rows {
        writer.declare(&match row.register {
            VaryingRegister::Numbered { index, .. } => Declaration::Input {
                register: file.at(index).mask(mask).with_precision(row.precision),
                name: if is_named { system_name(&row, tessellation.domain) } else { None },
                interpolation: (stage == Stage::Pixel).then_some(row.interpolation),
            },
            VaryingRegister::Special => {
                Declaration::Input { register: special(&row, Signature::Input, mask), name: None, interpolation: None }
            }
            VaryingRegister::Unassigned => continue,
        });
    }
}

fn declare_outputs(writer: &mut ProgramWriter, interface: &Interface, mut rows: Rows<'_>) {
    put_special_registers_last(&mut rows);
    for (row, mask) in rows {
        let register = match row.register {
            VaryingRegister::Numbered { index, .. } => {
                Operand::new(RegisterKind::Output).at(index).mask(mask).with_precision(row.precision)
            }
            VaryingRegister::Special => special(&row, Signature::Output, mask),
            VaryingRegister::Unassigned => continue,
        };
        let is_named = interface.profile.stage != Stage::Hull
            || matches!(row.system_value, SystemValue::TessFactor | SystemValue::InsideTessFactor);
        let name = if is_named { system_name(&row, interface.properties.tessellation.domain) } else { None };
        writer.declare(&Declaration::Output { register, name });
    }
}

/// A special register, with the lanes under which fxc declares it.
fn special(row: &Varying, signature: Signature, mask: WriteMask) -> Operand {
    use RegisterKind as Kind;
    let kind = Kind::special(row.system_value, signature);
    Operand::new(kind).with_precision(row.precision).select(match kind {
        Kind::DomainPoint | Kind::ThreadId | Kind::ThreadGroupId | Kind::ThreadIdInGroup => Selection::Mask(mask),
        Kind::PrimitiveId | Kind::GsInstanceId | Kind::OutputControlPointId => Selection::None,
        Kind::ThreadIdInGroupFlattened | Kind::OutputCoverage => Selection::None,
        _ => Selection::Scalar,
    })
}

/// A geometry shader declares every lane of its vertices, used or not.
fn declare_geometry_inputs(writer: &mut ProgramWriter, placement: &Placement<'_>) {
    let interface = placement.interface;
    let mut rows = placement.rows(Signature::Input).clone();
    rows.iter_mut().filter(|row| !row.is_special()).for_each(|row| row.used = WriteMask::ALL.bits());
    declare_inputs(writer, interface, RegisterKind::Input, in_order(rows.iter().copied()));
}

fn declare_geometry_outputs(writer: &mut ProgramWriter, placement: &Placement<'_>) {
    let interface = placement.interface;
    let geometry = &interface.properties.geometry;
    if let Some(instances) = geometry.instances {
        writer.declare(&Declaration::GsInstances(instances));
    }
    writer.declare(&Declaration::InputPrimitive(geometry.input));
    for (stream, topology) in (0..).zip(geometry.streams) {
        let Some(topology) = topology else { continue };
        if interface.profile.model >= Model::V5_0 {
            writer.declare(&Declaration::Stream(stream.into()));
        }
        writer.declare(&Declaration::OutputTopology(topology));
        declare_outputs(
            writer,
            interface,
            in_order(placement.rows(Signature::Output).iter().copied().filter(|row| row.stream == stream)),
        );
    }
    writer.declare(&Declaration::MaxOutputVertices(geometry.max_vertex_count));
}

fn system_name(row: &Varying, domain: Domain) -> Option<SystemName> {
    let nth = |first: SystemName| SystemName::from_number(first.number().saturating_add(row.semantic_index));
    match SignatureValue::of(row, domain) {
        SignatureValue::QuadEdge => nth(SystemName::QuadEdgeU0),
        SignatureValue::QuadInside => nth(SystemName::QuadInsideU),
        SignatureValue::TriangleEdge => nth(SystemName::TriangleEdgeU),
        SignatureValue::TriangleInside => Some(SystemName::TriangleInside),
        SignatureValue::LineDetail => Some(SystemName::LineDetail),
        SignatureValue::LineDensity => Some(SystemName::LineDensity),
        // The two numberings agree up to the tessellation factors.
        value => SystemName::from_number(value.number()),
    }
}
