//! Hands a module to the SPIR-V back end, from source or from bytecode.

use hlslc_base::intern::Interner;
use hlslc_base::source::Location;
use hlslc_bytecode::dxbc::{Declaration, GlobalFlags, Shader};
use hlslc_bytecode::{ReadError, d3d9};
use hlslc_diagnostics::Reported;
use hlslc_diagnostics::message::spirv as message;
use hlslc_interface::ResourceFlags;
use hlslc_ir::{Hint, Liveness, Module, Purpose, Rules};
use hlslc_sema::tree::{BufferKind, Program, Storage, Variable, VulkanAttribute, VulkanKind, VulkanTarget};
use hlslc_sema::types::Contents;
use hlslc_spirv::{Attribute, AttributeKind, GLOBALS};
use hlslc_target::{Model, Profile, Stage, Target};

use crate::pipeline::INVALID_BYTECODE;
use crate::{Options, Session, SpirvOptions, settings};

/// SPIR-V has the six stages of shader models 4 and 5.
pub fn check_profile(profile: Profile, session: &mut Session) -> Result<(), Reported> {
    let is_shader = !matches!(profile.stage, Stage::Effect | Stage::RootSignature | Stage::Library | Stage::Texture);
    if is_shader && profile.model >= Model::V4_0 {
        return Ok(());
    }
    Err(session.diagnostics.fail(message::unsupported_profile(Location::NONE, profile)))
}

/// DXC's macros for SPIR-V. Those that would promise its language are left out.
pub fn macros(options: &Options) -> Vec<(String, String)> {
    const STAGES: [(&str, u8); 9] = [
        ("PIXEL", 0),
        ("VERTEX", 1),
        ("GEOMETRY", 2),
        ("HULL", 3),
        ("DOMAIN", 4),
        ("COMPUTE", 5),
        ("LIBRARY", 6),
        ("MESH", 13),
        ("AMPLIFICATION", 14),
    ];
    let (Profile { stage, model, .. }, (major, minor)) = (options.profile.0, options.spirv.environment.spirv_version());
    // As `STAGES` numbers them.
    let order = [Stage::Pixel, Stage::Vertex, Stage::Geometry, Stage::Hull, Stage::Domain, Stage::Compute];
    let named = [
        ("__spirv__", 1),
        ("__SPIRV_MAJOR_VERSION__", major),
        ("__SPIRV_MINOR_VERSION__", minor),
        ("__SHADER_TARGET_MAJOR", model.major),
        ("__SHADER_TARGET_MINOR", model.minor),
        ("__SHADER_TARGET_STAGE", order.iter().position(|&it| it == stage).unwrap_or(0) as u8),
    ];
    let stages = STAGES.map(|(name, number)| (format!("__SHADER_STAGE_{name}"), number));
    let all = named.into_iter().map(|(name, number)| (name.to_owned(), number)).chain(stages);
    all.map(|(name, number)| (name, number.to_string())).collect()
}

pub fn from_source(
    (mut module, mut liveness): (Module, Vec<Liveness>),
    hlslc_lower::Checked { program, names, .. }: hlslc_lower::Checked<'_>,
    options: &Options,
    session: &mut Session,
) -> Result<Vec<u8>, Reported> {
    module.add_pass_through();
    if module.bodies.len() > liveness.len() {
        liveness.insert(0, Liveness::of(&module.bodies[0].function));
    }
    let is_offset = |it: &&VulkanAttribute| matches!(it.kind, VulkanKind::Offset(_));
    for misplaced in
        program.vulkan_attributes.iter().filter(is_offset).filter(|it| !matches!(it.target, VulkanTarget::Field(..)))
    {
        session.diagnostics.push(message::misplaced_offset(misplaced.location));
    }
    let attributes: Vec<_> = program.vulkan_attributes.iter().filter_map(|it| attribute(program, names, it)).collect();
    let back_end = hlslc_spirv::Options {
        settings: &options.spirv,
        entry_point: options.spirv.entry_point_name.as_deref().unwrap_or(&options.entry_point),
        rules: settings::rules(options),
        is_translation: false,
        states_offsets: program.vulkan_attributes.iter().any(|it| is_offset(&it)),
        attributes: &attributes,
    };
    // Bindings go by the order of declaration, in which `$Globals` stands where its first member does. Push constants
    // and specialization constants are no members.
    if let Some(globals) = module.interface.resources.iter_mut().find(|it| it.name == GLOBALS) {
        let members = program.buffers.iter().filter(|it| it.kind == BufferKind::Globals).flat_map(|it| &it.members);
        let is_member = |it: &&Variable| {
            program.types.contents(it.ty).contains(Contents::NUMBERS)
                && back_end.global_attribute(&names[it.name]).is_none()
        };
        match members.map(|member| &program[member.variable]).find(is_member) {
            Some(first) => (globals.location, globals.ordinal) = (first.location, first.ordinal),
            None => globals.flags |= ResourceFlags::EMPTY,
        }
    }
    hlslc_spirv::generate(&module, &liveness, &back_end, &mut session.diagnostics)
}

/// The attribute in the back end's terms, if it is the back end that obeys it.
fn attribute<'a>(program: &Program, names: &'a Interner, written: &VulkanAttribute) -> Option<Attribute<'a>> {
    let kind = match written.kind {
        VulkanKind::Binding { binding, set } => AttributeKind::Binding { binding, set },
        VulkanKind::CounterBinding(binding) => AttributeKind::CounterBinding(binding),
        VulkanKind::Index(index) => AttributeKind::Index(index),
        VulkanKind::PushConstant => AttributeKind::PushConstant,
        VulkanKind::ConstantId(id) => AttributeKind::ConstantId(id),
        VulkanKind::ImageFormat(name) => AttributeKind::ImageFormat(&names[name]),
        VulkanKind::Builtin(name) => AttributeKind::BuiltIn(&names[name]),
        VulkanKind::InputAttachmentIndex(index) => AttributeKind::InputAttachmentIndex(index),
        VulkanKind::CombinedImageSampler => AttributeKind::CombinedImageSampler,
        VulkanKind::Offset(_) | VulkanKind::Location(_) => return None,
    };
    let (semantic, own, global) = match written.target {
        VulkanTarget::Variable(id) => {
            let variable = &program[id];
            let is_global = matches!(variable.storage, Storage::Uniform { buffer, .. } if program[buffer].kind == BufferKind::Globals);
            let is_number = program.types.contents(variable.ty).contains(Contents::NUMBERS);
            let semantic = variable.semantic.filter(|_| !variable.is_global_uniform());
            (
                semantic,
                Some((variable.ordinal, variable.location)),
                (is_global && is_number).then(|| &names[variable.name]),
            )
        }
        VulkanTarget::Buffer(id) => (None, Some((program[id].ordinal, program[id].location)), None),
        VulkanTarget::Field(owner, index) => (program.types.structs[owner].fields[index as usize].semantic, None, None),
        VulkanTarget::Return(id) => (program[id].return_semantic, None, None),
    };
    let (subject, location) = semantic.map(|it| (it.ordinal, it.location)).or(own).unzip();
    Some(Attribute { subject, location: location.unwrap_or(written.location), global, kind })
}

pub fn from_bytecode(bytecode: &[u8], options: &SpirvOptions, session: &mut Session) -> Result<Vec<u8>, Reported> {
    let (mut module, rules) = lift(bytecode).map_err(|error| {
        session.diagnostics.error(INVALID_BYTECODE, Location::NONE, format!("cannot read the bytecode: {error}"))
    })?;
    if module.interface.resources.iter().any(|resource| resource.requested_register.is_none()) {
        return Err(session.diagnostics.fail(message::no_linkage(Location::NONE)));
    }
    // Bytecode does not record the strides of arrays, so buffers are declared as plain rows and words.
    module.interface.resources.iter_mut().for_each(|resource| resource.buffer = None);
    let target = &Target { has_flat_inputs: false, ..Target::vulkan(module.interface.profile) };
    let (interface, default_hint) = (&module.interface, Hint::Keep);
    let optimiser =
        hlslc_opt::Options { target, interface, rules: Rules::Exact, default_hint, relaxed: true, skipped: &[] };
    let liveness: Vec<_> =
        module.bodies.iter_mut().map(|body| hlslc_opt::optimise(&mut body.function, &optimiser, |_, _| {})).collect();
    let mut settings = options.clone();
    settings.use_direct3d_conventions();
    let back_end = hlslc_spirv::Options {
        settings: &settings,
        entry_point: options.entry_point_name.as_deref().unwrap_or("main"),
        rules,
        is_translation: true,
        states_offsets: false,
        attributes: &[],
    };
    hlslc_spirv::generate(&module, &liveness, &back_end, &mut session.diagnostics)
}

/// Also gives the rules that the bytecode allows a driver.
fn lift(bytecode: &[u8]) -> Result<(Module, Rules), ReadError> {
    if d3d9::Shader::has_magic(bytecode) {
        return Ok((hlslc_d3d9::lift(&d3d9::Shader::read(bytecode)?, Purpose::Translation)?, Rules::Relaxed));
    }
    let shader = Shader::read(bytecode)?;
    let is_strict = |it: &Declaration| matches!(it, Declaration::GlobalFlags(flags) if !flags.contains(GlobalFlags::REFACTORING_ALLOWED));
    let rules = if shader.program.declarations().any(is_strict) { Rules::Ieee } else { Rules::Relaxed };
    Ok((hlslc_dxbc::lift(&shader, Purpose::Translation)?, rules))
}
