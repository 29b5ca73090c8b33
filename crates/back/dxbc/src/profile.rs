//! What Direct3D refuses in a finished shader, though the IR can say it.

use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::dxbc as message;
use hlslc_diagnostics::message::library::evaluates_parameter;
use hlslc_interface::{
    Dimension, Interface, Interpolation, Placement, REGISTER_BYTES, Resource, ResourceFlags, ResourceKind, Signature,
    SystemValue,
};
use hlslc_ir::{Body, Function, Liveness, Op, Value};
use hlslc_target::{Model, Stage};

use crate::declare::live_values;

const MOST_CONSTANT_REGISTERS: u32 = 4096;
const MOST_SAMPLES: u32 = 32;
/// In all the control points that a hull shader writes.
const MOST_CONTROL_SCALARS: u32 = 3968;
/// In shader model 4, threads share this many bytes, each in whole registers.
const MODEL_4_SHARED_BYTES: u32 = 16 * 1024;

type Checked = Result<(), Diagnostic>;

pub fn check(placement: &Placement<'_>, bodies: &[Body], liveness: &[Liveness]) -> Checked {
    let (interface, model) = (placement.interface, placement.interface.profile.model);
    signatures(placement)?;
    resources(placement)?;
    // A buffer may be declared larger than the code can address.
    if let Some((id, _)) = placement.usage.enumerate().find(|(_, it)| it.registers > MOST_CONSTANT_REGISTERS) {
        let buffer = &interface.resources[id];
        return Err(message::buffer_too_large(buffer.location, &buffer.name, MOST_CONSTANT_REGISTERS));
    }
    if model == Model::V4_0 {
        model_4_0_interface(placement)?;
    }
    let has_structured_views = interface.resources.iter().any(|it| it.kind == ResourceKind::StructuredView);
    let has_early_arrays = model == Model::V4_0 && interface.resources.iter().any(is_texture_array);
    for (Body { function, .. }, liveness) in bodies.iter().zip(liveness) {
        if has_early_arrays {
            comparisons(interface, function, liveness)?;
        }
        if model < Model::V5_0 {
            model_4_code(interface, function, liveness)?;
        } else if has_structured_views {
            counters(interface, function, liveness)?;
        }
    }
    Ok(())
}

/// What a library's function cannot do, whatever shader it is linked into.
pub fn check_function(function: &Function, liveness: &Liveness) -> Checked {
    match live_values(function, liveness, &[Op::EvaluateCentroid, Op::EvaluateSample, Op::EvaluateSnapped]).next() {
        Some(value) => Err(evaluates_parameter(function.location(value))),
        None => Ok(()),
    }
}

fn resources(placement: &Placement<'_>) -> Checked {
    let profile = placement.interface.profile;
    placement.all_bound().try_for_each(|bound| {
        let Resource { name, location, flags, dimension, samples, .. } = bound.resource;
        Err(match samples {
            _ if flags.contains(ResourceFlags::RASTERIZER_ORDERED) && profile.stage != Stage::Pixel => {
                message::ordered_outside_pixels(*location, name)
            }
            0 if dimension.is_multisampled() && profile.model == Model::V4_0 => {
                message::no_sample_count(*location, name, profile)
            }
            _ if *samples > MOST_SAMPLES => message::too_many_samples(*location, name, MOST_SAMPLES),
            _ => return Ok(()),
        })
    })
}

fn signatures(placement: &Placement<'_>) -> Checked {
    use SystemValue::{Coverage, Depth, DepthGreaterEqual, DepthLessEqual, InnerCoverage, Position};
    let (profile, outputs) = (placement.interface.profile, placement.rows(Signature::Output));
    let mut depths =
        outputs.iter().filter(|row| matches!(row.system_value, Depth | DepthGreaterEqual | DepthLessEqual));
    if let Some(second) = depths.nth(1) {
        return Err(message::several_depths(second.location, profile));
    }
    if matches!(profile.stage, Stage::Vertex | Stage::Domain)
        && let Some(row) = outputs.iter().find(|row| row.system_value == Position && row.used.count_ones() < 4)
    {
        return Err(message::incomplete_position(row.location, &row.semantic));
    }
    if profile.stage == Stage::Hull
        && let Some(row) = outputs.iter().next()
    {
        let points = placement.interface.properties.tessellation.output_control_points;
        let scalars = points * outputs.iter().map(|row| u32::from(row.components)).sum::<u32>();
        if scalars > MOST_CONTROL_SCALARS {
            return Err(message::too_many_control_scalars(row.location, scalars, MOST_CONTROL_SCALARS));
        }
    }
    let mut read = placement.rows(Signature::Input).iter().filter(|row| row.used != 0);
    if profile.model < Model::V5_0
        && let Some(row) = read.find(|row| matches!(row.system_value, Coverage | InnerCoverage))
    {
        return Err(message::unreadable_semantic(row.location, profile, &row.semantic));
    }
    Ok(())
}

fn model_4_0_interface(placement: &Placement<'_>) -> Checked {
    use Interpolation::{NoPerspectiveSample, Sample};
    let profile = placement.interface.profile;
    if let Some(cubes) = placement.all_bound().find(|it| it.resource.dimension == Dimension::TextureCubeArray) {
        return Err(message::no_cube_arrays(cubes.resource.location, &cubes.resource.name, profile));
    }
    let mut read = placement.rows(Signature::Input).iter().filter(|row| row.used != 0);
    if profile.stage == Stage::Pixel
        && let Some(row) = read.find(|row| matches!(row.interpolation, Sample | NoPerspectiveSample))
    {
        return Err(message::no_sample_interpolation(row.location, profile));
    }
    Ok(())
}

fn is_texture_array(resource: &Resource) -> bool {
    matches!(resource.dimension, Dimension::Texture1DArray | Dimension::Texture2DArray)
}

/// Shader model 4.0 makes none in a texture array.
fn comparisons(interface: &Interface, function: &Function, liveness: &Liveness) -> Checked {
    let in_array = |&value: &Value| {
        let texture = &function[function.operand(value, 0)];
        texture.op == Op::Object && is_texture_array(&interface.resources[texture.resource()])
    };
    match live_values(function, liveness, &[Op::SampleCompare, Op::SampleCompareLevelZero]).find(in_array) {
        Some(value) => Err(message::no_array_comparison(function.location(value), interface.profile)),
        None => Ok(()),
    }
}

fn model_4_code(interface: &Interface, function: &Function, liveness: &Liveness) -> Checked {
    let (profile, mut has_shared) = (interface.profile, false);
    for value in live_values(function, liveness, &[Op::BufferSize, Op::BufferStatus, Op::Shared, Op::StoreMemory]) {
        let at = function.location(value);
        match function[value].op {
            Op::BufferSize => return Err(message::no_buffer_size(at, profile)),
            Op::BufferStatus => return Err(message::no_status(at, profile)),
            Op::Shared => shared_variable(interface, function, value, std::mem::replace(&mut has_shared, true))?,
            _ if function[function.operand(value, 0)].op != Op::Shared
                || is_own_element(interface, function, value) => {}
            _ => return Err(message::not_the_group_index(at, profile)),
        }
    }
    Ok(())
}

/// In shader model 4 the shared memory is one array, with an element for each thread.
fn shared_variable(interface: &Interface, function: &Function, variable: Value, is_second: bool) -> Checked {
    let (shared, profile) = (function.storage.shared[function[variable].shared()], interface.profile);
    match interface.properties.threads.into_iter().product::<u32>() {
        _ if is_second => Err(message::several_shared_variables(shared.location, profile)),
        _ if shared.stride == 0 => Err(message::shared_is_no_array(shared.location, profile)),
        threads if threads != shared.elements => Err(message::wrong_shared_length(shared.location, profile, threads)),
        threads => {
            let most = MODEL_4_SHARED_BYTES / threads / REGISTER_BYTES * REGISTER_BYTES;
            if shared.stride > most {
                Err(message::shared_element_too_large(shared.location, shared.stride, most, threads))
            } else {
                Ok(())
            }
        }
    }
}

fn is_own_element(interface: &Interface, function: &Function, store: Value) -> bool {
    let element = &function[function.operand(store, 1)];
    element.op == Op::Input && interface.inputs[element.varying().varying].system_value == SystemValue::GroupIndex
}

fn counters(interface: &Interface, function: &Function, liveness: &Liveness) -> Checked {
    let view = |value: Value| function.operand(value, 0);
    let raised: Vec<Value> = live_values(function, liveness, &[Op::IncrementCounter]).map(view).collect();
    match live_values(function, liveness, &[Op::DecrementCounter]).find(|&value| raised.contains(&view(value))) {
        Some(value) => {
            let name = &interface.resources[function[view(value)].resource()].name;
            Err(message::counts_both_ways(function.location(value), name))
        }
        None => Ok(()),
    }
}
