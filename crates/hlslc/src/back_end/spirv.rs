//! SPIR-V, with the `[[vk::...]]` attributes of the source.

use std::collections::HashSet;

use hlslc_base::Location;
use hlslc_diagnostics::Reported;
use hlslc_diagnostics::message::library::exports_collide;
use hlslc_diagnostics::message::{not_built, spirv as message};
use hlslc_interface::{ResourceFlags, plain_name};
use hlslc_lower::Checked;
use hlslc_sema::tree::{Annotated, BufferKind, Program, Storage, Variable, VulkanAttribute, VulkanKind};
use hlslc_sema::types::Contents;
use hlslc_spirv::{Attribute, AttributeKind, EntryPoint, GLOBALS};
use hlslc_target::vulkan::Denormals;
use hlslc_target::{Stage, Target};

use crate::job::{BackEnd, Job, Member, Optimised};
use crate::options::Options;
use crate::session::Session;
use crate::settings;

pub const BACK_END: BackEnd = BackEnd {
    target: |options| {
        let row = if is_direct3d(options) { Target::vulkan } else { Target::vulkan_as_dxc };
        Target {
            raw_matrices_by_rows: options.spirv.legacy_buffer_matrix_order && options.profile.0.is_model_6(),
            keeps_denormals: options.spirv.denormals == Denormals::Preserve,
            ..row(options.profile.0)
        }
    },
    steps: &[],
    write,
    write_library: Some(write_library),
};

/// At Shader Model 6, DXC's options do only what they do in DXC.
fn is_direct3d(options: &Options) -> bool {
    options.spirv.has_direct3d_conventions() && !options.profile.0.is_model_6()
}

fn write(job: Job<'_>, code: Optimised, session: &mut Session) -> Result<Vec<u8>, Reported> {
    let name = job.options.spirv.entry_point_name.as_deref().unwrap_or(&job.options.entry_point);
    let attributes = attributes(job, session);
    hlslc_spirv::generate(&mut [entry_point(job, code, name, &attributes)], &mut session.diagnostics)
}

fn write_library(
    _: &Program,
    members: Vec<Member<'_>>,
    options: &Options,
    session: &mut Session,
) -> Result<Vec<u8>, Reported> {
    let (mut shaders, mut codes, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
    for Member { checked, code, symbols } in members {
        let (job, function) = (Job { checked, options }, &checked.program[checked.entry.function]);
        if code.module.interface.profile.stage == Stage::Library {
            if function.is_exported {
                session.diagnostics.push(message::no_exports(function.location, &checked.names[function.name]));
            }
            continue;
        }
        let name = symbols.first().map_or("", |symbol| plain_name(symbol)).to_owned();
        if symbols.len() > 1 {
            session.diagnostics.push(not_built(function.location, "a shader under several names in SPIR-V"));
        } else if !taken.insert((name.clone(), code.module.interface.profile.stage)) {
            session.diagnostics.push(exports_collide(function.location, &name));
        }
        shaders.push((job, name, attributes(job, session)));
        codes.push(code);
    }
    if shaders.is_empty() {
        session.diagnostics.push(message::no_shaders(Location::NONE));
    }
    session.diagnostics.check()?;
    let entries =
        shaders.iter().zip(codes).map(|((job, name, attributes), code)| entry_point(*job, code, name, attributes));
    hlslc_spirv::generate(&mut entries.collect::<Vec<_>>(), &mut session.diagnostics)
}

fn offsets(program: &Program) -> impl Iterator<Item = &VulkanAttribute> {
    program.vulkan_attributes.iter().filter(|it| matches!(it.kind, VulkanKind::Offset(_)))
}

fn attributes<'a>(job: Job<'a>, session: &mut Session) -> Vec<Attribute<'a>> {
    let program = job.checked.program;
    for misplaced in offsets(program).filter(|it| !matches!(it.target, Annotated::Field(..))) {
        session.diagnostics.push(message::misplaced_offset(misplaced.location));
    }
    program.vulkan_attributes.iter().filter_map(|it| attribute(job, it)).collect()
}

fn entry_point<'a>(job: Job<'a>, code: Optimised, name: &'a str, attributes: &'a [Attribute<'a>]) -> EntryPoint<'a> {
    let Optimised { mut module, liveness } = code;
    let Job { checked: Checked { program, names, .. }, options } = job;
    let back_end = hlslc_spirv::Options {
        settings: &options.spirv,
        entry_point: name,
        rules: settings::rules(options),
        is_direct3d: is_direct3d(options),
        is_translation: false,
        states_offsets: offsets(program).next().is_some(),
        attributes,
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
    for resource in module
        .interface
        .resources
        .iter_mut()
        .filter(|it| it.space == 0 && !it.flags.contains(ResourceFlags::NAMES_SPACE))
    {
        resource.space = options.spirv.default_set;
    }
    EntryPoint { module, liveness, options: back_end }
}

/// The attribute in the back end's terms, if it is the back end that obeys it.
fn attribute<'a>(job: Job<'a>, written: &VulkanAttribute) -> Option<Attribute<'a>> {
    let Job { checked: Checked { program, names, entry }, options } = job;
    let kind = match written.kind {
        VulkanKind::Binding { binding, set } => {
            AttributeKind::Binding { binding, set: set.unwrap_or(options.spirv.default_set) }
        }
        VulkanKind::CounterBinding(binding) => AttributeKind::CounterBinding(binding),
        VulkanKind::Index(index) => AttributeKind::Index(index),
        VulkanKind::PushConstant => AttributeKind::PushConstant,
        VulkanKind::ShaderRecord => AttributeKind::ShaderRecord,
        VulkanKind::ConstantId(id) => AttributeKind::ConstantId(id),
        VulkanKind::ImageFormat(name) => AttributeKind::ImageFormat(&names[name]),
        VulkanKind::Builtin(name) => AttributeKind::BuiltIn(&names[name]),
        VulkanKind::InputAttachmentIndex(index) => AttributeKind::InputAttachmentIndex(index),
        VulkanKind::CombinedImageSampler => AttributeKind::CombinedImageSampler,
        VulkanKind::Mode(mode) if written.target == Annotated::Return(entry.function) => AttributeKind::Mode(mode),
        VulkanKind::Mode(_) | VulkanKind::Offset(_) | VulkanKind::Location(_) => return None,
    };
    let (semantic, own, global) = match written.target {
        Annotated::Variable(id) => {
            let variable = &program[id];
            let is_global = matches!(variable.storage, Storage::Uniform { buffer, .. } if program[buffer].kind == BufferKind::Globals);
            let is_number = program.types.contents(variable.ty).contains(Contents::NUMBERS);
            let semantic = if variable.is_global_uniform() { None } else { variable.semantic };
            let global = if is_global && is_number { Some(&names[variable.name]) } else { None };
            (semantic, Some((variable.ordinal, variable.location)), global)
        }
        Annotated::Buffer(id) => (None, Some((program[id].ordinal, program[id].location)), None),
        Annotated::Field(owner, index) => (program.types.structs[owner].fields[index as usize].semantic, None, None),
        Annotated::Return(id) => (program[id].return_semantic, None, None),
    };
    let (subject, location) = semantic.map(|it| (it.ordinal, it.location)).or(own).unzip();
    Some(Attribute { subject, location: location.unwrap_or(written.location), global, kind })
}
