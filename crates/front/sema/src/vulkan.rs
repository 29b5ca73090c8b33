//! What DXC refuses in a file's declarations when it writes SPIR-V.

use hlslc_base::Interner;
use hlslc_diagnostics::Diagnostics;
use hlslc_diagnostics::message::spirv as message;
use hlslc_interface::Dimension;

use crate::tree::{Annotated, Program, Storage, Variable, VulkanAttribute, VulkanKind};
use crate::types::{Majority, ObjectKind, Permission, ScalarType, TypeId, Types};

pub fn check(program: &Program, names: &Interner, diagnostics: &mut Diagnostics) {
    for attribute in &program.vulkan_attributes {
        if let Some((name, subject)) = wanted_subject(program, attribute) {
            diagnostics.push(message::wrong_subject(attribute.location, name, subject));
        } else if let (VulkanKind::ConstantId(_), Annotated::Variable(id)) = (attribute.kind, attribute.target)
            && program[id].initializer.is_none()
        {
            diagnostics.push(message::no_default_value(attribute.location));
        }
    }
    let types = &program.types;
    for &Variable { name, location, ty, majority, .. } in program.variables.iter().filter(|it| it.is_global_uniform()) {
        let object = types.object(types.innermost(ty).0);
        let (numbers, majority) = object.map_or((ty, majority), |object| (object.element, object.majority));
        if object.is_none() && types.has_objects(ty) {
            if types.has_numbers(ty) || has_buffers(types, ty) {
                diagnostics.push(message::mixed_struct(location, &names[name]));
            }
        } else if object.is_none_or(|it| is_buffer(it.kind)) && has_integer_columns(types, numbers, majority) {
            diagnostics.push(message::integer_columns(location, &names[name]));
        }
        if object.is_some_and(|it| {
            it.element.numeric().is_some_and(|it| it.scalar.held_as() == ScalarType::Float16) && !is_buffer(it.kind)
        }) {
            diagnostics.push(message::lacked_by_dxc(location, "texels of 16-bit floats"));
        }
        if object.is_some_and(|it| has_counter(it.kind))
            && types.array(ty).is_some_and(|it| types.array(it.element).is_some())
        {
            diagnostics.push(message::lacked_by_dxc(location, "arrays of arrays of buffers with counters"));
        }
    }
}

/// The name of an attribute and what it applies to, if it stands on something else.
fn wanted_subject(program: &Program, attribute: &VulkanAttribute) -> Option<(&'static str, &'static str)> {
    let types = &program.types;
    let variable = if let Annotated::Variable(id) = attribute.target { Some(&program[id]) } else { None };
    let global = variable.filter(|it| it.is_global_uniform());
    let kind = global.and_then(|it| types.object(types.innermost(it.ty).0)).map(|it| it.kind);
    let is_buffer = matches!(attribute.target, Annotated::Buffer(_));
    let is_varying = !is_buffer && variable.is_none_or(|it| it.storage == Storage::Parameter);
    let (applies, name, subject) = match attribute.kind {
        VulkanKind::Binding { .. } => (
            is_buffer || variable.is_some_and(|it| it.storage != Storage::Parameter),
            "binding",
            "global resources and buffers",
        ),
        VulkanKind::CounterBinding(_) => {
            (kind.is_some_and(has_counter), "counter_binding", "structured buffers that can be written")
        }
        VulkanKind::ImageFormat(_) => {
            (kind.is_some_and(has_format), "image_format", "global typed buffers and RW textures")
        }
        VulkanKind::PushConstant => (variable.is_some(), "push_constant", "a global struct"),
        VulkanKind::ShaderRecord => (is_buffer || global.is_some(), "shader_record_ext", "a constant buffer"),
        VulkanKind::ConstantId(_) => {
            let scalar = global.and_then(|it| it.ty.numeric()).map(|it| it.scalar);
            (scalar.is_some_and(|it| !it.is_minimum_precision()), "constant_id", "a global without minimum precision")
        }
        VulkanKind::InputAttachmentIndex(_) => {
            (global.is_some_and(|it| types.object(it.ty).is_some()), "input_attachment_index", "a global SubpassInput")
        }
        VulkanKind::Location(_) => (is_varying, "location", "parameters, results and fields"),
        VulkanKind::Index(_) => (is_varying, "index", "parameters, results and fields"),
        VulkanKind::Mode(_) | VulkanKind::Builtin(_) | VulkanKind::Offset(_) | VulkanKind::CombinedImageSampler => {
            return None;
        }
    };
    if applies { None } else { Some((name, subject)) }
}

fn has_counter(kind: ObjectKind) -> bool {
    matches!(kind, ObjectKind::AppendBuffer | ObjectKind::ConsumeBuffer)
        || matches!(kind, ObjectKind::StructuredBuffer(permission) if permission != Permission::Read)
}

fn has_format(kind: ObjectKind) -> bool {
    matches!(kind, ObjectKind::Texture(dimension, permission) if dimension == Dimension::Buffer || permission != Permission::Read)
}

fn is_buffer(kind: ObjectKind) -> bool {
    use ObjectKind::{AppendBuffer, ByteAddressBuffer, ConstantBuffer, ConsumeBuffer, StructuredBuffer, TextureBuffer};
    matches!(
        kind,
        StructuredBuffer(_) | ByteAddressBuffer(_) | AppendBuffer | ConsumeBuffer | ConstantBuffer | TextureBuffer
    )
}

fn has_buffers(types: &Types, ty: TypeId) -> bool {
    let (leaf, _) = types.innermost(ty);
    types.object(leaf).is_some_and(|it| is_buffer(it.kind))
        || types.fields(leaf).iter().any(|it| types.has_objects(it.ty) && has_buffers(types, it.ty))
}

fn has_integer_columns(types: &Types, ty: TypeId, majority: Majority) -> bool {
    let (leaf, _) = types.innermost(ty);
    match leaf.numeric() {
        Some(it) => {
            majority == Majority::Column && !it.scalar.is_float() && it.shape.rows().min(it.shape.columns()) > 1
        }
        None => types
            .fields(leaf)
            .iter()
            .any(|it| types.has_numbers(it.ty) && has_integer_columns(types, it.ty, it.majority)),
    }
}
