//! SPIR-V, with the `[[vk::...]]` attributes of the source.

use hlslc_diagnostics::Reported;
use hlslc_diagnostics::message::spirv as message;
use hlslc_interface::ResourceFlags;
use hlslc_lower::Checked;
use hlslc_sema::tree::{Annotated, BufferKind, Storage, Variable, VulkanAttribute, VulkanKind};
use hlslc_sema::types::Contents;
use hlslc_spirv::{Attribute, AttributeKind, GLOBALS};
use hlslc_target::Target;
use hlslc_target::vulkan::Denormals;

use crate::job::{BackEnd, Job, Optimised};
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
    write_library: None,
};

/// At Shader Model 6, DXC's options do only what they do in DXC.
fn is_direct3d(options: &Options) -> bool {
    options.spirv.has_direct3d_conventions() && !options.profile.0.is_model_6()
}

fn write(job: Job<'_>, code: Optimised, session: &mut Session) -> Result<Vec<u8>, Reported> {
    let Optimised { mut module, liveness } = code;
    let Job { checked: Checked { program, names, .. }, options } = job;
    let offsets = || program.vulkan_attributes.iter().filter(|it| matches!(it.kind, VulkanKind::Offset(_)));
    for misplaced in offsets().filter(|it| !matches!(it.target, Annotated::Field(..))) {
        session.diagnostics.push(message::misplaced_offset(misplaced.location));
    }
    let attributes: Vec<_> = program.vulkan_attributes.iter().filter_map(|it| attribute(job, it)).collect();
    let back_end = hlslc_spirv::Options {
        settings: &options.spirv,
        entry_point: options.spirv.entry_point_name.as_deref().unwrap_or(&options.entry_point),
        rules: settings::rules(options),
        is_direct3d: is_direct3d(options),
        is_translation: false,
        states_offsets: offsets().next().is_some(),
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
    for resource in module
        .interface
        .resources
        .iter_mut()
        .filter(|it| it.space == 0 && !it.flags.contains(ResourceFlags::NAMES_SPACE))
    {
        resource.space = options.spirv.default_set;
    }
    hlslc_spirv::generate(module, liveness, &back_end, &mut session.diagnostics)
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
