//! Refuses what Vulkan lacks.

use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostics;
use hlslc_diagnostics::message::spirv as message;
use hlslc_interface::{InputPrimitive, Interface, Signature, SystemValue};
use hlslc_ir::{Function, Liveness, Module, Op, Value};
use hlslc_target::Stage;

use crate::options::{Options, SAMPLE_COUNT_ID};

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
        diagnostics.push(message::no_geometry_patch(location));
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
    if !op.is_access() {
        return;
    }
    let access = function.access(value);
    let Some(object) = access.resource.filter(|&object| function[object].op == Op::Object) else { return };
    let is_attachment =
        options.stated_at(interface.resources[function[object].resource()].ordinal).attachment.is_some();
    let fault = match (is_attachment, op == Op::Load && access.coordinates.is_empty()) {
        (true, false) => message::needs_subpass_load,
        (false, true) => message::needs_attachment,
        _ => return,
    };
    diagnostics.push(fault(function.location(value)));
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
        Op::Instance => message::no_linkage,
        Op::BufferStatus => message::no_buffer_status,
        Op::Input if matches!(interface.profile.stage, Stage::Hull | Stage::Geometry) && is_layer() => {
            message::no_layer_input
        }
        Op::LoadTable if function.storage.arrays[instruction.array()].rows > MOST_TABLE_ROWS => message::table_too_long,
        Op::SampleCount | Op::SamplePosition if function.access(value).resource.is_none() => {
            return diagnostics.push(message::needs_sample_count(location, SAMPLE_COUNT_ID));
        }
        _ => return,
    };
    diagnostics.push(lacking(location));
}
