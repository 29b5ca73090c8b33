//! The signatures and the properties that a compiled shader declares.

use hlslc_bytecode::dxbc::{Declaration, RegisterKind, Selection, Shader};
use hlslc_bytecode::{ReadError, Result, require};
use hlslc_container::signature::SignatureElement;
use hlslc_interface::{
    ComponentType, Interface, Prototype, Row, Signature, Site, Varying, VaryingRegister, interpret_semantic,
};
use hlslc_target::{Profile, Stage};

pub const LANES: usize = 4;
const NUMBERED: u32 = 32;
const MOST_CONTROL_POINTS: u32 = 32;
const MOST_THREADS: u64 = 1024;
/// These have the slots after the numbered outputs.
pub const SPECIAL_OUTPUTS: [RegisterKind; 5] = {
    use RegisterKind::{Depth, DepthGreaterEqual, DepthLessEqual, OutputCoverage, StencilRef};
    [Depth, DepthGreaterEqual, DepthLessEqual, OutputCoverage, StencilRef]
};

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

/// How many `v#` registers there can be, and how many `o#`.
pub fn numbered_registers(stage: Stage) -> u32 {
    if stage == Stage::Library { Prototype::MOST_REGISTERS } else { NUMBERED }
}

/// It has no resources yet, and no arrays of rows, which the bytecode does not record.
pub fn read(shader: &Shader) -> Result<Interface> {
    let profile = shader.program.profile;
    let mut interface = Interface { properties: shader.properties(), ..Interface::new(profile) };
    if let Some(prototype) = &shader.prototype {
        interface.declare_function(prototype.clone());
        return Ok(interface);
    }
    check_signatures(shader)?;
    let has_vertices = matches!(profile.stage, Stage::Geometry | Stage::Hull | Stage::Domain);
    for (signature, elements, site) in [
        (Signature::Input, &shader.inputs, if has_vertices { Site::Vertex } else { Site::Input }),
        (Signature::Output, &shader.outputs, Site::Output),
        (Signature::PatchConstant, &shader.patch_constants, Site::PatchOutput),
    ] {
        let rows = elements.iter().flatten().map(|element| varying(element, profile, site));
        *interface.varyings_mut(signature) = rows.collect();
    }
    shader.program.declarations().for_each(|declaration| apply_to_inputs(&mut interface, declaration));
    check_properties(&interface).map(|()| interface)
}

fn varying(element: &SignatureElement, profile: Profile, site: Site) -> Varying {
    let lane = element.mask.lanes().next().map_or(0, |lane| lane as u8);
    let mut row =
        Varying::new(&element.semantic, element.semantic_index, element.component_type, element.mask.count() as u8);
    row.precision = element.precision;
    row.stream = element.stream.min(3) as u8;
    row.always_used = element.used.bits() >> lane;
    let (stage, site) = match site {
        Site::PatchOutput => (Stage::Hull, site),
        Site::Vertex if element.register.is_none() => (profile.stage, Site::Input),
        _ => (profile.stage, site),
    };
    // A name that means nothing here stays plain data.
    _ = interpret_semantic(&mut row, Profile { stage, ..profile }, site, false);
    if let Some(index) = element.register {
        row.stated_register = VaryingRegister::Numbered { index, lane };
    }
    row
}

fn apply_to_inputs(interface: &mut Interface, declaration: &Declaration) {
    let Declaration::Input { register, interpolation, .. } = declaration else { return };
    let lanes = if let Selection::Mask(mask) = register.selection { mask.bits() } else { 1 };
    if let (Some(interpolation), Some(declared)) = (interpolation, register.index(0)) {
        for row in interface.inputs.iter_mut().filter(|row| Row::stated(row).lanes() & lanes != 0) {
            if row.stated_register.index() == Some(declared.offset) {
                row.interpolation = *interpolation;
            }
        }
    }
    let Some(&(kind, semantic)) = UNLISTED_INPUTS.iter().find(|(kind, _)| *kind == register.kind) else { return };
    let component_type = if kind == RegisterKind::DomainPoint { ComponentType::Float } else { ComponentType::Uint };
    let mut row = Varying::new(semantic, 0, component_type, (u8::BITS - lanes.leading_zeros()) as u8);
    (row.always_used, row.precision) = (lanes, register.precision);
    if interpret_semantic(&mut row, interface.profile, Site::Input, false).is_ok()
        && interface.inputs.iter().all(|other| !other.is_special() || other.system_value != row.system_value)
    {
        interface.inputs.push(row);
    }
}

fn check_signatures(shader: &Shader) -> Result<()> {
    if shader.program.profile.stage != Stage::Compute && (shader.inputs.is_none() || shader.outputs.is_none()) {
        return Err(ReadError::Missing("signature"));
    }
    for elements in [&shader.inputs, &shader.outputs, &shader.patch_constants].into_iter().flatten() {
        require(elements.len() <= LANES * LANES * NUMBERED as usize, "a signature is too long")?;
        for (position, element) in elements.iter().enumerate() {
            let lanes = u32::from(element.mask.bits());
            let is_run = lanes != 0 && ((lanes >> lanes.trailing_zeros()) + 1).is_power_of_two();
            require(is_run, "a signature has a bad mask")?;
            require(element.register.is_none_or(|index| index < NUMBERED), "a signature names too high a register")?;
            let mut neighbours = elements[..position].iter().filter(|it| {
                element.register.is_some() && (it.register, it.stream) == (element.register, element.stream)
            });
            require(neighbours.all(|it| it.mask.bits() & element.mask.bits() == 0), "two rows of a signature overlap")?;
        }
    }
    Ok(())
}

fn check_properties(interface: &Interface) -> Result<()> {
    let (tessellation, threads) = (&interface.properties.tessellation, interface.properties.threads);
    let points = tessellation.input_control_points.max(tessellation.output_control_points);
    require(points <= MOST_CONTROL_POINTS, "a patch has too many control points")?;
    let threads = threads.into_iter().map(u64::from).fold(1, u64::saturating_mul);
    let is_compute = interface.profile.stage == Stage::Compute;
    require(!is_compute || (1..=MOST_THREADS).contains(&threads), "the thread group has a bad size")
}
