//! Refuses what Vulkan lacks, and the `[[vk::...]]` attributes that cannot be obeyed.

use hlslc_base::source::{Location, Ordinal};
use hlslc_diagnostics::message::interface::invalid_semantic;
use hlslc_diagnostics::message::{mesh, not_built, spirv as message};
use hlslc_diagnostics::{Diagnostic, Diagnostics};
use hlslc_interface::{
    ComponentType, Dimension, Extent, InputPrimitive, Interface, Partitioning, Placement, Resource, ResourceKind,
    Scalar, Signature, SystemValue, TypeClass, Varying,
};
use hlslc_ir::{Function, Op, Type, Value};
use hlslc_target::{STENCIL_MODES, Stage};

use crate::declare::locations::spelling;
use crate::declare::{built_ins, formats, subpass};
use crate::extensions::{HAS_MESHES, MESH, of_meshes};
use crate::options::{Attribute, AttributeKind, GLOBALS, Options, SAMPLE_COUNT_ID, Unit};

/// An instruction counts its words in 16 bits.
const MOST_TABLE_ROWS: u32 = 65000;
/// The cases of all the switches that pick elements of flattened arrays.
const MOST_CASES: u32 = 16383;

pub fn limits(unit: Unit<'_>, diagnostics: &mut Diagnostics) {
    let interface = &unit.module.interface;
    let is_dxc = interface.profile.is_model_6() && !unit.options.is_translation;
    for (function, value) in unit.live_values() {
        let lacked = if is_dxc { lack_of_dxc(function, value) } else { None };
        let faults = [lacked.or_else(|| lack(interface, function, value)), subpass::fault(interface, function, value)];
        faults.into_iter().flatten().for_each(|fault| diagnostics.push(fault));
    }
    if let (Stage::Geometry, InputPrimitive::Patch(_)) = (interface.profile.stage, interface.properties.geometry.input)
    {
        let location = interface.inputs.iter().next().map_or(Location::NONE, |row| row.location);
        diagnostics.push(message::no_geometry_patch(location));
    }
    if unit.options.settings.flatten_resource_arrays {
        count_cases(unit, diagnostics);
    }
    if is_dxc {
        varyings_of_dxc(unit, diagnostics);
    }
    if interface.profile.stage.traces_rays() {
        rays(unit, diagnostics);
    }
    if interface.profile.stage.makes_meshes()
        && let Some(fault) = mesh_fault(unit)
    {
        diagnostics.push(fault);
    }
}

#[cold]
fn mesh_fault(unit @ Unit { module, options, .. }: Unit<'_>) -> Option<Diagnostic> {
    let interface = &module.interface;
    let is_of_ext = |row: &&Varying| matches!(row.system_value, SystemValue::CullPrimitive | SystemValue::ShadingRate);
    let is_data = |row: &&Varying| built_ins::of_row(interface, options, Signature::Input, row).is_none();
    if let Some(row) = interface.inputs.iter().find(is_data) {
        return Some(invalid_semantic(row.location, interface.profile, "input", spelling(row), ""));
    } else if of_meshes(options.settings) == MESH {
        let is_old = options.settings.environment.spirv_version() < HAS_MESHES;
        return if is_old { Some(message::needs_spirv_1_4(Location::NONE, MESH.name)) } else { None };
    } else if options.is_translation {
        return Some(mesh::needs_ext(Location::NONE, "translating this stage"));
    } else if let Some(row) = interface.patch_constants.iter().find(is_of_ext) {
        return Some(mesh::needs_ext(row.location, &row.semantic));
    }
    let is_on_payload = |&(function, value): &(&Function, Value)| {
        let is_payload =
            |it: Value| function[it].op == Op::Shared && function.storage.payload_kind(function[it].shared()).is_some();
        function[value].op == Op::Atomic && is_payload(function.operand(value, 0))
    };
    let (function, atomic) = unit.live_values().find(is_on_payload)?;
    Some(not_built(function.location(atomic), "an atomic operation on the payload of SPV_NV_mesh_shader"))
}

#[cold]
fn rays(unit: Unit<'_>, diagnostics: &mut Diagnostics) {
    if unit.options.settings.environment.spirv_version() < (1, 4) {
        diagnostics.push(message::needs_spirv_1_4(Location::NONE, "ray tracing"));
    }
    let mut reports = unit.live_values().filter(|&(function, value)| function[value].op == Op::ReportHit);
    let first = reports.next().map(|(function, value)| function[value].layout());
    if let Some((function, value)) = reports.find(|&(function, value)| Some(function[value].layout()) != first) {
        diagnostics.push(message::several_attributes(function.location(value)));
    }
}

fn count_cases(unit: Unit<'_>, diagnostics: &mut Diagnostics) {
    let mut total = 0_u32;
    for (function, value) in unit.live_values() {
        let picked =
            function.operands(value).iter().filter(|&&it| function[it].op == Op::Object && !function[it].is_free());
        let lengths =
            picked.filter_map(|&it| unit.options.flattened(&unit.module.interface.resources[function[it].resource()]));
        total = total.saturating_add(lengths.reduce(u32::saturating_mul).unwrap_or(0));
        if total > MOST_CASES {
            return diagnostics.push(message::too_many_cases(function.location(value), MOST_CASES));
        }
    }
}

/// What hlslc could write, and refuses so that a shader which it compiles also builds with DXC.
fn lack_of_dxc(function: &Function, value: Value) -> Option<Diagnostic> {
    let what = match function[value].op {
        Op::Abort => "abort",
        Op::Gather if function.access(value).reference.is_some() && function[value].channel() > 0 => {
            "comparing gather of any channel but red"
        }
        _ => return None,
    };
    Some(message::lacked_by_dxc(function.location(value), what))
}

fn varyings_of_dxc(Unit { module, options, .. }: Unit<'_>, diagnostics: &mut Diagnostics) {
    let (interface, stage) = (&module.interface, module.interface.profile.stage);
    for signature in Signature::ALL {
        for row in interface.varyings(signature).iter() {
            let is_target = (stage, signature, row.stated_location) == (Stage::Pixel, Signature::Output, Some(0));
            if options.stated_at(row.ordinal).index.is_some_and(|index| index > 1 || !is_target) {
                diagnostics.push(message::invalid_blend_source(row.location));
            }
            let has_rate = matches!(
                (stage, signature),
                (Stage::Pixel | Stage::Mesh, _) | (Stage::Vertex | Stage::Geometry, Signature::Output)
            );
            if row.system_value == SystemValue::ShadingRate && !has_rate {
                diagnostics.push(message::misplaced_shading_rate(row.location));
            }
            let is_float4 = (row.components, row.component_type) == (4, ComponentType::Float);
            if signature == Signature::Output && row.system_value == SystemValue::Position && !is_float4 {
                diagnostics.push(message::position_type(row.location));
            }
        }
    }
    if stage == Stage::Hull && interface.properties.tessellation.partitioning == Partitioning::PowerOfTwo {
        diagnostics.push(message::lacked_by_dxc(Location::NONE, "pow2 partitioning"));
    }
}

fn lack(interface: &Interface, function: &Function, value: Value) -> Option<Diagnostic> {
    let (instruction, location) = (function[value], function.location(value));
    let is_layer = || {
        let place = instruction.varying();
        let value = interface.varyings(place.signature)[place.varying].system_value;
        place.signature == Signature::Input
            && matches!(value, SystemValue::RenderTargetArrayIndex | SystemValue::ViewportArrayIndex)
    };
    let is_texel = || {
        let object = &function[function.operand(value, 0)];
        object.op == Op::Object && interface.resources[object.resource()].kind == ResourceKind::TypedView
    };
    let lacking = match instruction.op {
        Op::Feedback => return Some(message::lacked_by_dxc(location, "sampler feedback")),
        Op::Instance => message::no_linkage,
        Op::Call => message::no_imports,
        Op::BufferStatus => message::no_buffer_status,
        Op::Input if matches!(interface.profile.stage, Stage::Hull | Stage::Geometry) && is_layer() => {
            message::no_layer_input
        }
        Op::EvaluateCentroid | Op::EvaluateSample | Op::EvaluateSnapped if instruction.ty == Type::Half => {
            message::no_half_evaluation
        }
        Op::Atomic if instruction.ty == Type::Float && is_texel() => message::no_float_texel_comparison,
        Op::LoadTable if function.storage.arrays[instruction.array()].rows > MOST_TABLE_ROWS => message::table_too_long,
        Op::SampleCount | Op::SamplePosition if function.access(value).resource.is_none() => {
            return Some(message::needs_sample_count(location, SAMPLE_COUNT_ID));
        }
        _ => return None,
    };
    Some(lacking(location))
}

/// A row of the table of messages.
type Fault = fn(Location) -> Diagnostic;

pub fn attributes(placement: &Placement<'_>, options: &Options<'_>, diagnostics: &mut Diagnostics) {
    for attribute in options.attributes {
        if let Some(fault) = fault(placement, attribute) {
            diagnostics.push(fault(attribute.location));
        }
    }
    let modes = options
        .attributes
        .iter()
        .filter_map(|it| if let AttributeKind::Mode(mode) = it.kind { Some((it, mode)) } else { None });
    for face in STENCIL_MODES {
        for (extra, _) in modes.clone().filter(|(_, mode)| face.contains(mode)).skip(1) {
            diagnostics.push(message::several_stencil_modes(extra.location));
        }
    }
    let is_used = |it: &&Attribute<'_>| {
        placement
            .interface
            .resources
            .enumerate()
            .any(|(id, own)| Some(own.ordinal) == it.subject && placement.usage[id].is_used())
    };
    for extra in options.attributes.iter().filter(|it| it.kind == AttributeKind::ShaderRecord).filter(is_used).skip(1) {
        diagnostics.push(message::several_shader_records(extra.location));
    }
    for extra in options.attributes.iter().filter(|it| it.kind == AttributeKind::PushConstant).skip(1) {
        diagnostics.push(message::several_push_constants(extra.location));
    }
}

fn fault(placement: &Placement<'_>, attribute: &Attribute<'_>) -> Option<Fault> {
    use ResourceKind::{ConstantBuffer, Sampler, Texture};
    let interface = placement.interface;
    let globals = interface.resources.iter().find(|it| it.name == GLOBALS).and_then(|it| it.buffer);
    let mut variables = globals.into_iter().flat_map(|buffer| &interface.buffers[buffer].variables);
    let ty = variables.find(|it| Some(&*it.name) == attribute.global).map(|variable| &interface.types[variable.ty]);
    let is_not = |class| {
        ty.is_some_and(|ty| {
            ty.class != class || ty.elements > 0 || ty.scalar == Scalar::Double && !interface.profile.is_model_6()
        })
    };
    let is_subject = |it: &(_, &Resource)| Some(it.1.ordinal) == attribute.subject && attribute.global.is_none();
    let (id, resource) = interface.resources.enumerate().find(is_subject).unzip();
    let lacks = |holds: fn(&Resource) -> bool| resource.is_some_and(|resource| !holds(resource));
    let can_combine = |it: &Resource| it.kind == Sampler || it.kind == Texture && it.dimension != Dimension::Buffer;
    let (is_used, is_pixel) =
        (id.is_some_and(|id| placement.usage[id].is_used()), interface.profile.stage == Stage::Pixel);
    Some(match attribute.kind {
        AttributeKind::ConstantId(_) if attribute.global.is_none() || is_not(TypeClass::Scalar) => {
            message::misplaced_constant_id
        }
        AttributeKind::PushConstant if is_not(TypeClass::Struct) || lacks(|it| it.kind == ConstantBuffer) => {
            message::misplaced_push_constant
        }
        AttributeKind::PushConstant | AttributeKind::ConstantId(_) => return None,
        AttributeKind::ShaderRecord
            if attribute.global.is_some() || lacks(|it| it.kind == ConstantBuffer && it.extent == Extent::Single) =>
        {
            message::misplaced_shader_record
        }
        AttributeKind::ShaderRecord if is_used && !interface.profile.stage.traces_rays() => {
            message::misplaced_shader_record
        }
        _ if attribute.global.is_some() => message::attribute_of_global,
        AttributeKind::ImageFormat(name) => match (formats::find(name), resource) {
            (None, _) => message::unknown_format,
            (Some(format), Some(resource)) if !formats::suits(format, resource) => message::unsuited_format,
            _ => return None,
        },
        AttributeKind::CombinedImageSampler if lacks(can_combine) => message::misplaced_combination,
        AttributeKind::InputAttachmentIndex(_) if lacks(|it| it.kind == Texture) => message::misplaced_attachment,
        AttributeKind::InputAttachmentIndex(_) if is_used && !is_pixel => message::attachment_outside_pixels,
        AttributeKind::BuiltIn(name) => return built_in_fault(placement, name, attribute.subject),
        _ => return None,
    })
}

/// A struct may serve two stages, so a row that is not used may be one that its stage lacks.
fn built_in_fault(placement: &Placement<'_>, name: &str, subject: Option<Ordinal>) -> Option<Fault> {
    let Some(named) = built_ins::named(name) else { return Some(message::unknown_built_in) };
    Signature::ALL.into_iter().find_map(|signature| -> Option<Fault> {
        let mut rows = placement.rows(signature).iter().filter(|row| Some(row.ordinal) == subject && row.used != 0);
        match rows.next()? {
            _ if !named.places.contains(&(placement.interface.profile.stage, signature)) => {
                Some(message::misplaced_built_in)
            }
            row if rows.next().is_some() || !named.suits(row) => Some(message::mistyped_built_in),
            _ => None,
        }
    })
}
