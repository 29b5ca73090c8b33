//! Refuses what Vulkan lacks.

use hlslc_base::source::Location;
use hlslc_diagnostics::{Code, Diagnostics};
use hlslc_interface::{InputPrimitive, Interface, Signature, SystemValue};
use hlslc_ir::{Function, Liveness, Module, Op, Value};
use hlslc_target::Stage;

use crate::{BAD_ATTRIBUTE, Options, SAMPLE_COUNT_ID};

pub const NOT_IN_VULKAN: Code = Code(8100);
const NEEDS_SAMPLE_COUNT: Code = Code(8103);
/// An instruction counts its words in 16 bits.
const MOST_TABLE_ROWS: u32 = 65000;

pub fn check(module: &Module, liveness: &[Liveness], options: &Options<'_>, diagnostics: &mut Diagnostics) {
    let interface = &module.interface;
    for (function, liveness) in module.bodies.iter().map(|body| &body.function).zip(liveness) {
        for value in function.values().filter(|&value| liveness.is_live(value)) {
            check_instruction(interface, function, value, diagnostics);
            check_subpass_access(interface, options, function, value, diagnostics);
        }
    }
    if interface.profile.stage == Stage::Geometry
        && matches!(interface.properties.geometry.input, InputPrimitive::Patch(_))
    {
        let location = interface.inputs.iter().next().map_or(Location::NONE, |row| row.location);
        diagnostics.error(NOT_IN_VULKAN, location, "a Vulkan geometry shader cannot take a patch");
    }
}

/// `SubpassLoad` is a load with no coordinates, and all that an input attachment allows.
fn check_subpass_access(
    interface: &Interface,
    options: &Options<'_>,
    function: &Function,
    value: Value,
    diagnostics: &mut Diagnostics,
) {
    let op = function[value].op;
    let Some(access) = op.is_access().then(|| function.access(value)) else { return };
    let Some(object) = access.resource.filter(|&object| function[object].op == Op::Object) else { return };
    let is_attachment =
        options.stated_at(interface.resources[function[object].resource()].ordinal).attachment.is_some();
    let fault = match (is_attachment, op == Op::Load && access.coordinates.is_empty()) {
        (true, false) => "a subpass input can only be read with SubpassLoad",
        (false, true) => "SubpassLoad needs an input that has a [[vk::input_attachment_index]]",
        _ => return,
    };
    diagnostics.error(BAD_ATTRIBUTE, function.location(value), fault);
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
