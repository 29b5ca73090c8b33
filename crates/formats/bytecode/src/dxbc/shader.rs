//! A whole compiled shader, decoded, and the interface that it implies.

use hlslc_container::signature::SignatureElement;
use hlslc_container::{Container, Cursor, ReadError, Tag, signature};
use hlslc_interface::{
    ComponentType, Interface, Properties, RegisterClass, Resource, ResourceFlags, Signature, Site, Varying,
    VaryingRegister, interpret_semantic,
};
use hlslc_target::{Model, Profile, Stage};

use super::{
    BufferKind, Classes, Declaration, Features, GlobalFlags, Opcode, Program, Reflection, RegisterKind, RegisterRange,
    Selection, Statistics, ViewFlags,
};
use crate::d3d9::Level9;

/// The parts that are `None` are not in the container.
#[derive(Clone, Debug, PartialEq)]
pub struct Shader {
    pub program: Program,
    pub reflection: Option<Reflection>,
    pub inputs: Option<Vec<SignatureElement>>,
    pub outputs: Option<Vec<SignatureElement>>,
    pub patch_constants: Option<Vec<SignatureElement>>,
    pub classes: Option<Classes>,
    pub features: Features,
    pub statistics: Option<Statistics>,
    pub level9: Option<Level9>,
}

/// The inputs that only the declarations show.
const UNLISTED_INPUTS: [(RegisterKind, &str); 10] = [
    (RegisterKind::PrimitiveId, "SV_PrimitiveID"),
    (RegisterKind::GsInstanceId, "SV_GSInstanceID"),
    (RegisterKind::OutputControlPointId, "SV_OutputControlPointID"),
    (RegisterKind::DomainPoint, "SV_DomainLocation"),
    (RegisterKind::InputCoverage, "SV_Coverage"),
    (RegisterKind::InnerCoverage, "SV_InnerCoverage"),
    (RegisterKind::ThreadId, "SV_DispatchThreadID"),
    (RegisterKind::ThreadGroupId, "SV_GroupID"),
    (RegisterKind::ThreadIdInGroup, "SV_GroupThreadID"),
    (RegisterKind::ThreadIdInGroupFlattened, "SV_GroupIndex"),
];

impl Shader {
    pub fn read(bytes: &[u8]) -> Result<Self, ReadError> {
        let container = Container::read(bytes)?;
        let program = Program::read(container.code()?)?;
        let signature = |signature| signature::read(&container, program.profile.stage, signature);
        let features = container.chunk(Tag::FEATURES).map(|chunk| Cursor::new(chunk, "the feature flags").word());
        Ok(Self {
            reflection: container.chunk(Tag::RESOURCES).map(Reflection::read).transpose()?,
            inputs: signature(Signature::Input)?,
            outputs: signature(Signature::Output)?,
            patch_constants: signature(Signature::PatchConstant)?,
            classes: container.chunk(Tag::CLASSES).map(Classes::read).transpose()?,
            features: Features::from_bits_retain(features.transpose()?.unwrap_or(0)),
            statistics: container.chunk(Tag::STATISTICS).map(Statistics::read),
            level9: container.chunk(Tag::LEVEL_9).map(Level9::read).transpose()?,
            program,
        })
    }

    pub fn properties(&self) -> Properties {
        let (mut properties, mut stream) = (Properties::default(), 0);
        self.program
            .declarations()
            .for_each(|declaration| apply_to_properties(&mut properties, declaration, &mut stream));
        properties
    }

    /// The packed and bound interface. It has no resources if the reflection data is stripped, and no array strides or
    /// arrays of signature rows, which the bytecode does not record.
    pub fn interface(&self) -> Interface {
        let profile = self.program.profile;
        let mut interface = Interface::new(profile);
        let has_vertices = matches!(profile.stage, Stage::Geometry | Stage::Hull | Stage::Domain);
        for (signature, elements, site) in [
            (Signature::Input, &self.inputs, if has_vertices { Site::Vertex } else { Site::Input }),
            (Signature::Output, &self.outputs, Site::Output),
            (Signature::PatchConstant, &self.patch_constants, Site::PatchOutput),
        ] {
            let rows = elements.iter().flatten().map(|element| varying(element, profile, site));
            *interface.varyings_mut(signature) = rows.collect();
        }
        if let Some(reflection) = &self.reflection {
            add_resources(&mut interface, reflection);
        }
        interface.properties = self.properties();
        for declaration in self.program.declarations() {
            apply_to_inputs(&mut interface, declaration);
            apply_to_resources(&mut interface, declaration);
        }
        for instruction in self.program.instructions() {
            if matches!(instruction.operation.opcode, Opcode::LoadTyped | Opcode::LoadTypedStatus)
                && let Some(id) = instruction.operands.last().and_then(|view| view.index(0))
                && let Some(view) = bound_at(&mut interface, RegisterClass::View, id.offset)
            {
                view.flags |= ResourceFlags::LOADED;
            }
        }
        interface
    }
}

fn varying(element: &SignatureElement, profile: Profile, site: Site) -> Varying {
    let lane = element.mask.lanes().next().map_or(0, |lane| lane as u8);
    let mut row =
        Varying::new(&*element.semantic, element.semantic_index, element.component_type, element.mask.count() as u8);
    row.precision = element.precision;
    row.stream = element.stream.min(3) as u8;
    row.used = element.used.bits() >> lane;
    let (stage, site) = match site {
        Site::PatchOutput => (Stage::Hull, site),
        Site::Vertex if element.register.is_none() => (profile.stage, Site::Input),
        _ => (profile.stage, site),
    };
    // A name that means nothing here stays plain data.
    _ = interpret_semantic(&mut row, Profile { stage, ..profile }, site, false);
    if let Some(index) = element.register {
        row.register = VaryingRegister::Numbered { index, lane };
    }
    row
}

fn add_resources(interface: &mut Interface, reflection: &Reflection) {
    interface.types = reflection.types.clone();
    interface.resources = reflection.resources.clone().into();
    for buffer in reflection.buffers.iter().filter(|buffer| buffer.kind != BufferKind::Interfaces) {
        let mut namesakes = interface.resources.iter_mut().filter(|resource| resource.name == buffer.name);
        if let Some(resource) =
            namesakes.find(|resource| BufferKind::of(resource.kind) == Some(buffer.kind) && resource.buffer.is_none())
        {
            resource.buffer = Some(interface.buffers.push(buffer.layout.clone()));
        }
    }
}

fn apply_to_properties(properties: &mut Properties, declaration: &Declaration, stream: &mut usize) {
    let (geometry, tessellation) = (&mut properties.geometry, &mut properties.tessellation);
    match *declaration {
        Declaration::GlobalFlags(flags) => {
            properties.early_depth_stencil = flags.contains(GlobalFlags::EARLY_DEPTH_STENCIL);
        }
        Declaration::ThreadGroup(threads) => properties.threads = threads,
        Declaration::InputPrimitive(primitive) => geometry.input = primitive,
        Declaration::Stream(number) => *stream = (number as usize).min(geometry.streams.len() - 1),
        Declaration::OutputTopology(topology) => geometry.streams[*stream] = Some(topology),
        Declaration::MaxOutputVertices(count) => geometry.max_vertex_count = count,
        Declaration::GsInstances(count) => geometry.instances = Some(count),
        Declaration::InputControlPoints(count) => tessellation.input_control_points = count,
        Declaration::OutputControlPoints(count) => tessellation.output_control_points = count,
        Declaration::Domain(domain) => tessellation.domain = domain,
        Declaration::Partitioning(partitioning) => tessellation.partitioning = partitioning,
        Declaration::TessellatorOutput(output) => tessellation.output = output,
        Declaration::MaxTessFactor(factor) => tessellation.max_factor = Some(factor),
        _ => {}
    }
}

fn apply_to_inputs(interface: &mut Interface, declaration: &Declaration) {
    let Declaration::Input { register, interpolation, .. } = declaration else { return };
    let lanes = if let Selection::Mask(mask) = register.selection { mask.bits() } else { 1 };
    if let (Some(interpolation), Some(declared)) = (interpolation, register.index(0)) {
        for row in interface.inputs.iter_mut().filter(|row| row.lanes() & lanes != 0) {
            if matches!(row.register, VaryingRegister::Numbered { index, .. } if index == declared.offset) {
                row.interpolation = *interpolation;
            }
        }
    }
    let Some(&(kind, semantic)) = UNLISTED_INPUTS.iter().find(|(kind, _)| *kind == register.kind) else { return };
    let component_type = if kind == RegisterKind::DomainPoint { ComponentType::Float } else { ComponentType::Uint };
    let mut row = Varying::new(semantic, 0, component_type, (u8::BITS - lanes.leading_zeros()) as u8);
    (row.used, row.precision) = (lanes, register.precision);
    if interpret_semantic(&mut row, interface.profile, Site::Input, false).is_ok()
        && interface.inputs.iter().all(|other| other.register != row.register)
    {
        interface.inputs.push(row);
    }
}

/// The resource that the code names by `id`.
fn bound_at(interface: &mut Interface, class: RegisterClass, id: u32) -> Option<&mut Resource> {
    let has_ranges = interface.profile.model >= Model::V5_1;
    interface.resources.iter_mut().filter(|resource| resource.kind.class() == class).find(|resource| {
        let count = if has_ranges { 1 } else { resource.extent.count().unwrap_or(u32::MAX) };
        resource.binding.and_then(|binding| id.checked_sub(binding.range)).is_some_and(|element| element < count)
    })
}

fn apply_to_resources(interface: &mut Interface, declaration: &Declaration) {
    let (class, RegisterRange { id, .. }) = match *declaration {
        Declaration::ConstantBuffer { range, .. } => (RegisterClass::ConstantBuffer, range),
        Declaration::Sampler { range, .. } => (RegisterClass::Sampler, range),
        Declaration::Resource { range, .. } => (RegisterClass::Texture, range),
        Declaration::View { range, .. } => (RegisterClass::View, range),
        _ => return,
    };
    let Some(resource) = bound_at(interface, class, id) else { return };
    resource.mark_used(resource.binding.map(|binding| id - binding.range));
    match *declaration {
        Declaration::ConstantBuffer { registers, is_dynamic, .. } => {
            resource.usage.registers = registers;
            resource.flags.set(ResourceFlags::DYNAMICALLY_INDEXED, is_dynamic);
        }
        Declaration::View { flags, .. } => {
            resource.flags.set(ResourceFlags::COHERENT, flags.contains(ViewFlags::COHERENT));
            resource.flags.set(ResourceFlags::RASTERIZER_ORDERED, flags.contains(ViewFlags::RASTERIZER_ORDERED));
        }
        _ => {}
    }
}
