//! Hands a module to the SPIR-V back end, from source or from bytecode.

use hlslc_base::diagnostic::Reported;
use hlslc_base::interface::RegisterClass;
use hlslc_base::intern::Interner;
use hlslc_base::profile::{Model, Profile, Stage};
use hlslc_base::source::Location;
use hlslc_bytecode::dxbc::{Declaration, GlobalFlags, Shader};
use hlslc_bytecode::{ReadError, d3d9};
use hlslc_ir::{Hint, Liveness, Module, Rules};
use hlslc_lift::{Purpose, lift_d3d9, lift_dxbc};
use hlslc_sema::tree::{BufferKind, Program, Storage, VulkanAttribute, VulkanKind, VulkanTarget};
use hlslc_sema::types::Contents;
use hlslc_spirv::{Attribute, AttributeKind, BAD_ATTRIBUTE, GLOBALS, NOT_IN_VULKAN, Shift, Version};

use crate::pipeline::INVALID_BYTECODE;
use crate::{Options, RegisterType, Session, SpirvOptions, VulkanVersion, settings};

/// SPIR-V has the six stages of shader models 4 and 5.
pub fn check_profile(profile: Profile, session: &mut Session) -> Result<(), Reported> {
    let is_shader = !matches!(profile.stage, Stage::Effect | Stage::RootSignature | Stage::Library | Stage::Texture);
    if is_shader && profile.model >= Model::V4_0 {
        return Ok(());
    }
    let message =
        format!("{profile} cannot be compiled to SPIR-V: use a shader profile from 4_0 on, with /Gec for old source");
    Err(session.diagnostics.error(NOT_IN_VULKAN, Location::NONE, message))
}

pub fn from_source(
    (mut module, liveness): (Module, Vec<Liveness>),
    hlslc_lower::Input { program, names, .. }: hlslc_lower::Input<'_>,
    options: &Options,
    session: &mut Session,
) -> Result<Vec<u8>, Reported> {
    // Bindings go by the order of declaration, in which `$Globals` stands where its first member does.
    let first = program.buffers.iter().find(|it| it.kind == BufferKind::Globals).and_then(|it| it.members.first());
    if let Some((member, globals)) = first.zip(module.interface.resources.iter_mut().find(|it| it.name == GLOBALS)) {
        (globals.location, globals.ordinal) = (program[member.variable].location, program[member.variable].ordinal);
    }
    for attribute in &program.vulkan_attributes {
        check_offset(program, attribute, session);
    }
    let attributes: Vec<_> = program.vulkan_attributes.iter().filter_map(|it| attribute(program, names, it)).collect();
    let origin = Origin { entry_point: &options.entry_point, rules: settings::rules(options), attributes: &attributes };
    generate(module, liveness, &options.spirv, &origin, session)
}

/// The checker has moved the field as far as Direct3D's packing lets it.
fn check_offset(program: &Program, written: &VulkanAttribute, session: &mut Session) {
    let VulkanKind::Offset(wanted) = written.kind else { return };
    let fault = match written.target {
        VulkanTarget::Field(owner, index) => match program.types.structs[owner].fields[index as usize].offset.registers
        {
            offset if offset == wanted => return,
            offset => format!("the field cannot lie at offset {wanted}: the next that is free and aligned is {offset}"),
        },
        _ => "[[vk::offset]] applies to the fields of a struct: in a cbuffer, use packoffset".into(),
    };
    session.diagnostics.error(BAD_ATTRIBUTE, written.location, fault);
}

/// The attribute in the back end's terms, if it is the back end that obeys it.
fn attribute<'a>(program: &Program, names: &'a Interner, written: &VulkanAttribute) -> Option<Attribute<'a>> {
    let kind = match written.kind {
        VulkanKind::Binding { binding, set } => AttributeKind::Binding { binding, set },
        VulkanKind::CounterBinding(binding) => AttributeKind::CounterBinding(binding),
        VulkanKind::Location(location) => AttributeKind::Location(location),
        VulkanKind::Index(index) => AttributeKind::Index(index),
        VulkanKind::PushConstant => AttributeKind::PushConstant,
        VulkanKind::ConstantId(id) => AttributeKind::ConstantId(id),
        VulkanKind::ImageFormat(name) => AttributeKind::ImageFormat(&names[name]),
        VulkanKind::Builtin(name) => AttributeKind::BuiltIn(&names[name]),
        VulkanKind::InputAttachmentIndex(index) => AttributeKind::InputAttachmentIndex(index),
        VulkanKind::CombinedImageSampler => AttributeKind::CombinedImageSampler,
        VulkanKind::Offset(_) => return None,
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
        return Err(session.diagnostics.error(NOT_IN_VULKAN, Location::NONE, "Vulkan has no class linkage"));
    }
    // Bytecode does not record the strides of arrays, so buffers are declared as plain rows and words.
    module.interface.resources.iter_mut().for_each(|resource| resource.buffer = None);
    let optimiser = hlslc_opt::Options {
        direct3d9: None,
        profile: module.interface.profile,
        rules: Rules::Exact,
        default_hint: Hint::Keep,
        relaxed: true,
        uniform_inputs: &[],
        skipped: &[],
    };
    let liveness =
        module.bodies.iter_mut().map(|body| hlslc_opt::optimise(&mut body.function, &optimiser, |_, _| {})).collect();
    generate(module, liveness, options, &Origin { entry_point: "main", rules, attributes: &[] }, session)
}

/// Also gives the rules that the bytecode allows a driver.
fn lift(bytecode: &[u8]) -> Result<(Module, Rules), ReadError> {
    if d3d9::Shader::has_magic(bytecode) {
        return Ok((lift_d3d9(&d3d9::Shader::read(bytecode)?, Purpose::Translation)?, Rules::Relaxed));
    }
    let shader = Shader::read(bytecode)?;
    let is_strict = |it: &Declaration| matches!(it, Declaration::GlobalFlags(flags) if !flags.contains(GlobalFlags::REFACTORING_ALLOWED));
    let rules = if shader.program.declarations().any(is_strict) { Rules::Ieee } else { Rules::Relaxed };
    Ok((lift_dxbc(&shader, Purpose::Translation)?, rules))
}

/// What the source or the bytecode decides, and the options do not.
struct Origin<'a> {
    entry_point: &'a str,
    rules: Rules,
    attributes: &'a [Attribute<'a>],
}

fn generate(
    module: Module,
    liveness: Vec<Liveness>,
    options: &SpirvOptions,
    origin: &Origin<'_>,
    session: &mut Session,
) -> Result<Vec<u8>, Reported> {
    let class = |registers| match registers {
        RegisterType::B => RegisterClass::ConstantBuffer,
        RegisterType::T => RegisterClass::Texture,
        RegisterType::S => RegisterClass::Sampler,
        RegisterType::U => RegisterClass::View,
    };
    let shifts =
        options.shifts.iter().map(|it| Shift { class: class(it.registers), space: it.space, amount: it.amount });
    let back_end = hlslc_spirv::Options {
        entry_point: options.entry_point_name.as_deref().unwrap_or(origin.entry_point),
        version: match options.environment {
            VulkanVersion::V1_1 => Version::V1_3,
            VulkanVersion::V1_2 => Version::V1_5,
            VulkanVersion::V1_3 => Version::V1_6,
        },
        rules: origin.rules,
        shifts: &shifts.collect::<Vec<_>>(),
        shifts_automatic_bindings: options.auto_shift_bindings,
        globals_binding: options.globals_binding,
        sorts_locations: options.alphabetical_locations,
        inverts_y: options.invert_y,
        attributes: origin.attributes,
    };
    hlslc_spirv::generate(module, liveness, &back_end, &mut session.diagnostics)
}
