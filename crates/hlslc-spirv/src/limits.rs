//! Refuses what Vulkan lacks, and attributes that cannot be obeyed.

use hlslc_base::diagnostic::{Code, Diagnostics, Reported};
use hlslc_base::interface::{InputPrimitive, Interface, Scalar, Signature, SystemValue, TypeClass};
use hlslc_base::profile::Stage;
use hlslc_base::source::Location;
use hlslc_ir::{Function, Liveness, Module, Op, Value};

use crate::resources::image_format;
use crate::{AttributeKind, Options, SAMPLE_COUNT_ID, ports};

pub const NOT_IN_VULKAN: Code = Code(8100);
const BAD_ATTRIBUTE: Code = Code(8102);
const NEEDS_SAMPLE_COUNT: Code = Code(8103);
/// An instruction counts its words in 16 bits.
const MOST_TABLE_ROWS: u32 = 65000;

pub fn check(
    module: &Module,
    liveness: &[Liveness],
    options: &Options<'_>,
    diagnostics: &mut Diagnostics,
) -> Result<(), Reported> {
    let interface = &module.interface;
    for (function, liveness) in module.bodies.iter().map(|body| &body.function).zip(liveness) {
        for value in function.values().filter(|&value| liveness.is_live(value)) {
            check_instruction(interface, function, value, diagnostics);
        }
    }
    if interface.profile.stage == Stage::Geometry
        && matches!(interface.properties.geometry.input, InputPrimitive::Patch(_))
    {
        let location = interface.inputs.iter().next().map_or(Location::NONE, |row| row.location);
        diagnostics.error(NOT_IN_VULKAN, location, "a Vulkan geometry shader cannot take a patch");
    }
    check_attributes(interface, options, diagnostics);
    check_locations(interface, options, diagnostics);
    diagnostics.check()
}

fn check_instruction(interface: &Interface, function: &Function, value: Value, diagnostics: &mut Diagnostics) {
    let (instruction, location) = (function[value], function.location(value));
    let is_layer = || {
        let place = instruction.varying();
        let value = interface.varyings(place.signature)[place.varying].system_value;
        place.signature == Signature::Input
            && matches!(value, SystemValue::RenderTargetArrayIndex | SystemValue::ViewportArrayIndex)
    };
    let lacking = match instruction.op {
        Op::Instance => "Vulkan has no class linkage",
        Op::BufferStatus => "Vulkan does not tell whether a raw or structured buffer is resident",
        Op::Input if matches!(interface.profile.stage, Stage::Hull | Stage::Geometry) && is_layer() => {
            "Vulkan does not pass the layer or the viewport index to a hull or geometry shader"
        }
        Op::LoadTable if function.storage.arrays[instruction.array()].rows > MOST_TABLE_ROWS => {
            "the table is too long for SPIR-V"
        }
        Op::SampleCount | Op::SamplePosition if function.access(value).resource.is_none() => {
            let message =
                format!("set specialization constant {SAMPLE_COUNT_ID} to the sample count of the render target");
            return diagnostics.warning(NEEDS_SAMPLE_COUNT, location, message);
        }
        _ => return,
    };
    diagnostics.error(NOT_IN_VULKAN, location, lacking);
}

fn check_attributes(interface: &Interface, options: &Options<'_>, diagnostics: &mut Diagnostics) {
    let mut has_push_constants = false;
    for attribute in options.attributes {
        let mut variables = interface.buffers.iter().flat_map(|buffer| &buffer.variables);
        let ty = variables.find(|it| Some(&*it.name) == attribute.global).map(|variable| &interface.types[variable.ty]);
        let is_not = |class| ty.is_some_and(|ty| ty.class != class || ty.elements > 0 || ty.scalar == Scalar::Double);
        let fault = match attribute.kind {
            AttributeKind::ImageFormat(name) if image_format(name).is_none() => "no image format has this name",
            AttributeKind::ConstantId(_) if attribute.global.is_none() || is_not(TypeClass::Scalar) => {
                "[[vk::constant_id]] needs a global 32-bit scalar that is not static"
            }
            AttributeKind::PushConstant if is_not(TypeClass::Struct) => {
                "[[vk::push_constant]] needs a struct or a constant buffer"
            }
            AttributeKind::PushConstant if std::mem::replace(&mut has_push_constants, true) => {
                "there can be only one [[vk::push_constant]]"
            }
            AttributeKind::PushConstant | AttributeKind::ConstantId(_) => continue,
            _ if attribute.global.is_some() => "this attribute does not apply to a member of $Globals",
            _ => continue,
        };
        diagnostics.error(BAD_ATTRIBUTE, attribute.subject, fault);
    }
}

/// As in DXC, either all the rows of a signature have a location or none has.
fn check_locations(interface: &Interface, options: &Options<'_>, diagnostics: &mut Diagnostics) {
    for signature in [Signature::Input, Signature::Output, Signature::PatchConstant]
        .into_iter()
        .filter(|_| !options.attributes.is_empty())
    {
        let rows = interface
            .varyings(signature)
            .enumerate()
            .filter(|(_, row)| ports::built_in(interface, options, signature, row).is_none());
        let rows: Vec<_> =
            rows.map(|(id, row)| (row, ports::stated_location(interface, options, signature, id))).collect();
        let index = |at| options.attributes_at(at).find(|it| matches!(it, AttributeKind::Index(1..)));
        for (position, &(row, stated)) in rows.iter().enumerate().filter(|_| rows.iter().any(|row| row.1.is_some())) {
            let fault = match stated {
                None => "needs a [[vk::location]], as others have one",
                _ if rows[..position]
                    .iter()
                    .any(|it| it.1 == stated && index(it.0.location) == index(row.location)) =>
                {
                    "has the location of another"
                }
                _ => continue,
            };
            diagnostics.error(BAD_ATTRIBUTE, row.location, format!("'{}{}' {fault}", row.semantic, row.semantic_index));
        }
    }
}
