//! The declarations that an interface calls for, in fxc's order.

use hlslc_container::signature::{SignatureValue, elements};
use hlslc_interface::{
    Bound, Domain, Interface, Numbered, Placement, RegisterClass, ResourceFlags, Row, Signature, SystemValue, Varying,
    VaryingId, VaryingRegister,
};
use hlslc_target::{Model, Profile, Stage};
use smallvec::SmallVec;

use super::bound::listed;
use super::{
    Declaration, Features, GlobalFlags, Opcode, Operand, ProgramWriter, RegisterKind, RegisterRange, ResourceForm,
    SamplerMode, Selection, SystemName, ViewFlags,
};
use crate::WriteMask;

/// The components of signature rows that one phase of a hull shader touches.
#[derive(Default)]
pub struct PhaseUsage {
    pub read: Vec<(Signature, VaryingId, u8)>,
    pub written: Vec<(Signature, VaryingId, u8)>,
}

/// Rows to declare, each with its lanes.
type Rows<'a> = SmallVec<[(Row<'a>, WriteMask); 16]>;

/// Writes the declarations of one placement.
pub struct Declarer<'a> {
    pub writer: &'a mut ProgramWriter,
    pub placement: &'a Placement<'a>,
}

impl Declarer<'_> {
    /// Declares all that the program needs. `own` holds what only the code knows: the immediate constant buffer, temps,
    /// index ranges and shared memory. The phases of a hull shader declare their own: see [`Self::end_hull_phase`].
    pub fn declare(&mut self, flags: GlobalFlags, own: &[Declaration]) {
        let (placement, interface) = (self.placement, self.placement.interface);
        let (Profile { stage, model, .. }, properties) = (interface.profile, &interface.properties);
        self.tessellation();
        let mut flags = flags | Features::of_interface(placement).into();
        if model < Model::V5_1 {
            flags.remove(GlobalFlags::ALL_RESOURCES_BOUND);
        }
        flags.set(GlobalFlags::EARLY_DEPTH_STENCIL, properties.early_depth_stencil);
        self.writer.declare(&Declaration::GlobalFlags(flags));

        let is_table = |it: &&Declaration| matches!(it, Declaration::ImmediateConstantBuffer(_));
        let is_linkage = |it: &&Declaration| {
            matches!(
                it,
                Declaration::FunctionBody(_) | Declaration::FunctionTable { .. } | Declaration::Interface { .. }
            )
        };
        self.all(own.iter().filter(is_table));
        let bound = listed(placement, model < Model::V5_1);
        for class in
            [RegisterClass::ConstantBuffer, RegisterClass::Sampler, RegisterClass::Texture, RegisterClass::View]
        {
            bound.iter().filter(|it| it.0.resource.kind.class() == class).for_each(|it| self.resource(it.0));
        }
        self.all(own.iter().filter(is_linkage));
        let used = |signature| in_order(placement.rows(signature).iter().copied());
        if stage == Stage::Geometry {
            // A geometry shader declares every lane of its vertices, used or not.
            let mut rows = placement.rows(Signature::Input).clone();
            rows.iter_mut().filter(|row| !row.is_special()).for_each(|row| row.used = WriteMask::ALL.bits());
            self.inputs(RegisterKind::Input, in_order(rows.iter().copied()));
        } else if stage != Stage::Hull {
            let file = if stage == Stage::Domain { RegisterKind::InputControlPoint } else { RegisterKind::Input };
            self.inputs(RegisterKind::PatchConstant, used(Signature::PatchConstant));
            self.inputs(file, used(Signature::Input));
            self.outputs(used(Signature::Output));
        }
        self.all(own.iter().filter(|it| !is_table(it) && !is_linkage(it)));
        match stage {
            Stage::Geometry => self.streams(),
            Stage::Compute => self.writer.declare(&Declaration::ThreadGroup(properties.threads)),
            _ => {}
        }
    }

    /// Declares what one phase of a hull shader touches, and ends the phase. `phase` is the opcode that opens it.
    pub fn end_hull_phase(&mut self, phase: Opcode, usage: &PhaseUsage, own: &[Declaration]) {
        let rows = |touched: &[(Signature, VaryingId, u8)], signature| {
            let mut rows = self.placement.rows(signature).clone();
            rows.iter_mut().for_each(|row| row.used = 0);
            touched.iter().filter(|it| it.0 == signature).for_each(|&(_, row, lane)| rows[row].used |= 1 << lane);
            in_order(rows.iter().copied())
        };
        let [inputs, outputs, constants] = Signature::ALL.map(|signature| rows(&usage.read, signature));
        let is_first = phase == Opcode::ControlPointPhase;
        let written = rows(&usage.written, if is_first { Signature::Output } else { Signature::PatchConstant });
        self.inputs(if is_first { RegisterKind::Input } else { RegisterKind::InputControlPoint }, inputs);
        if !is_first {
            self.inputs(RegisterKind::OutputControlPoint, outputs);
            self.inputs(RegisterKind::PatchConstant, constants);
        }
        self.outputs(written);
        self.all(own);
        self.writer.end_phase(phase);
    }

    fn all<'a>(&mut self, declarations: impl IntoIterator<Item = &'a Declaration>) {
        declarations.into_iter().for_each(|declaration| self.writer.declare(declaration));
    }

    fn tessellation(&mut self) {
        let (stage, it) = (self.placement.interface.profile.stage, &self.placement.interface.properties.tessellation);
        let inputs = Declaration::InputControlPoints(it.input_control_points);
        if stage == Stage::Hull {
            self.all(&[
                inputs,
                Declaration::OutputControlPoints(it.output_control_points),
                Declaration::Domain(it.domain),
            ]);
            self.all(&[Declaration::Partitioning(it.partitioning), Declaration::TessellatorOutput(it.output)]);
            self.all(&it.max_factor.map(Declaration::MaxTessFactor));
        } else if stage == Stage::Domain {
            self.all(&[inputs, Declaration::Domain(it.domain)]);
        }
    }

    fn resource(&mut self, Bound { resource, usage, binding }: Bound<'_>) {
        let (has, first) = (|flag| resource.flags.contains(flag), binding.register);
        let range = if self.placement.interface.profile.model >= Model::V5_1 {
            let last = resource.extent.count().map_or(RegisterRange::UNBOUNDED, |it| first + it.saturating_sub(1));
            RegisterRange { id: binding.range, first, last, space: resource.space }
        } else {
            RegisterRange::single(first)
        };
        self.writer.declare(&match resource.kind.class() {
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
        });
    }

    fn inputs(&mut self, kind: RegisterKind, mut rows: Rows<'_>) {
        let (interface, stage) = (self.placement.interface, self.placement.interface.profile.stage);
        if matches!(stage, Stage::Pixel | Stage::Geometry) {
            rows.sort_by_key(|(row, _)| row.is_special());
        }
        for (row, mask) in rows {
            let Some(register) = operand(register_file(interface, kind), row, Signature::Input, mask) else { continue };
            let is_numbered = row.register != VaryingRegister::Special;
            let is_named = is_numbered && stage != Stage::Hull && kind != RegisterKind::InputControlPoint;
            let name = if is_named { system_name(&row, interface.properties.tessellation.domain) } else { None };
            let interpolation = if is_numbered && stage == Stage::Pixel { Some(row.interpolation) } else { None };
            self.writer.declare(&Declaration::Input { register, name, interpolation });
        }
    }

    fn outputs(&mut self, mut rows: Rows<'_>) {
        let (interface, file) = (self.placement.interface, Operand::new(RegisterKind::Output));
        rows.sort_by_key(|(row, _)| row.is_special());
        for (row, mask) in rows {
            let Some(register) = operand(file, row, Signature::Output, mask) else { continue };
            let is_named = interface.profile.stage != Stage::Hull
                || matches!(row.system_value, SystemValue::TessFactor | SystemValue::InsideTessFactor);
            let name = if is_named { system_name(&row, interface.properties.tessellation.domain) } else { None };
            self.writer.declare(&Declaration::Output { register, name });
        }
    }

    fn streams(&mut self) {
        let (placement, geometry) = (self.placement, &self.placement.interface.properties.geometry);
        self.all(&geometry.instances.map(Declaration::GsInstances));
        self.writer.declare(&Declaration::InputPrimitive(geometry.input));
        for (stream, topology) in (0..).zip(geometry.streams) {
            let Some(topology) = topology else { continue };
            if placement.interface.profile.model >= Model::V5_0 {
                self.writer.declare(&Declaration::Stream(stream.into()));
            }
            self.writer.declare(&Declaration::OutputTopology(topology));
            self.outputs(in_order(placement.rows(Signature::Output).iter().copied().filter(|it| it.stream == stream)));
        }
        self.writer.declare(&Declaration::MaxOutputVertices(geometry.max_vertex_count));
    }
}

/// Special registers come first, then the others by number.
fn in_order<'a>(rows: impl Iterator<Item = Row<'a>>) -> Rows<'a> {
    let used = elements(rows).into_iter().filter(|element| element.used != 0);
    used.map(|element| (element.row, WriteMask::from_bits(element.used))).collect()
}

/// A file of inputs or outputs as a declaration names it: where it has vertices, with their number as its first index.
pub fn register_file(interface: &Interface, kind: RegisterKind) -> Operand {
    let (file, properties) = (Operand::new(kind), &interface.properties);
    match (interface.profile.stage, kind) {
        (Stage::Vertex | Stage::Pixel | Stage::Compute | Stage::Library, _)
        | (_, RegisterKind::Output | RegisterKind::PatchConstant) => file,
        (Stage::Geometry, _) => file.at(properties.geometry.input.vertices()),
        (_, RegisterKind::OutputControlPoint) => file.at(properties.tessellation.output_control_points),
        _ => file.at(properties.tessellation.input_control_points),
    }
}

/// The register of a row, in `file` unless it is a special one, with the lanes under which fxc declares it.
fn operand(file: Operand, row: Row<'_>, signature: Signature, mask: WriteMask) -> Option<Operand> {
    use RegisterKind as Kind;
    if row.register != VaryingRegister::Special {
        return Some(file.at(row.register.index()?).mask(mask).with_precision(row.precision));
    }
    let kind = Kind::special(row.system_value, signature);
    Some(Operand::new(kind).with_precision(row.precision).select(match kind {
        Kind::DomainPoint | Kind::ThreadId | Kind::ThreadGroupId | Kind::ThreadIdInGroup => Selection::Mask(mask),
        Kind::PrimitiveId | Kind::GsInstanceId | Kind::OutputControlPointId => Selection::None,
        Kind::ThreadIdInGroupFlattened | Kind::OutputCoverage => Selection::None,
        _ => Selection::Scalar,
    }))
}

fn system_name(row: &Varying, domain: Domain) -> Option<SystemName> {
    let nth = |first: SystemName| SystemName::from_number(first.number().saturating_add(row.semantic_index));
    match SignatureValue::of(row.system_value, row.semantic_index, domain) {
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
