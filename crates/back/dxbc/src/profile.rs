//! What Direct3D refuses in a finished shader, though the IR can say it.

use hlslc_base::source::Location;
use hlslc_diagnostics::{Code, Diagnostic};
use hlslc_interface::{Dimension, Interface, Interpolation, Resource, ResourceKind, SystemValue, Varying};
use hlslc_ir::{Body, Function, Liveness, Op, Value};
use hlslc_target::{Model, Stage};

use crate::declare::live_values;

const NOT_THE_GROUP_INDEX: Code = Code(3668);
const SEVERAL_DEPTHS: Code = Code(3677);
const INVALID_SEMANTIC: Code = Code(4502);
const NOT_IN_PROFILE: Code = Code(4532);
const UNSUPPORTED_TEXTURE: Code = Code(4545);
const UNSUPPORTED_INTERPOLATION: Code = Code(4568);
const INCOMPLETE_POSITION: Code = Code(4577);
const SEVERAL_SHARED_VARIABLES: Code = Code(4587);
const WRONG_SHARED_LENGTH: Code = Code(4588);
const SHARED_NOT_AN_ARRAY: Code = Code(4591);
const COUNTS_BOTH_WAYS: Code = Code(4595);
const BUFFER_TOO_LARGE: Code = Code(4601);

const MOST_CONSTANT_REGISTERS: u32 = 4096;

type Checked = Result<(), Box<Diagnostic>>;

#[cold]
fn refuse(code: Code, location: Location, message: String) -> Checked {
    Err(Box::new(Diagnostic::error(code, location, message)))
}

/// The interface is marked with what the bodies use.
pub fn check(interface: &Interface, bodies: &[Body], liveness: &[Liveness]) -> Checked {
    outputs(interface)?;
    inputs(interface)?;
    constant_buffers(interface)?;
    if interface.profile.model == Model::V4_0 {
        model_4_0_interface(interface)?;
    }
    let has_structured_views = interface.resources.iter().any(|it| it.kind == ResourceKind::StructuredView);
    for (Body { function, .. }, liveness) in bodies.iter().zip(liveness) {
        if interface.profile.model < Model::V5_0 {
            model_4_code(interface, function, liveness)?;
        } else if has_structured_views {
            counters(interface, function, liveness)?;
        }
    }
    Ok(())
}

fn outputs(interface: &Interface) -> Checked {
    use SystemValue::{Depth, DepthGreaterEqual, DepthLessEqual, Position};
    let is_depth = |row: &&Varying| matches!(row.system_value, Depth | DepthGreaterEqual | DepthLessEqual);
    if let Some(second) = interface.outputs.iter().filter(is_depth).nth(1) {
        return refuse(SEVERAL_DEPTHS, second.location, format!("{} allows only one depth output", interface.profile));
    }
    let is_partial = |row: &&Varying| row.system_value == Position && row.used.count_ones() < 4;
    match interface.outputs.iter().find(is_partial) {
        Some(row) if matches!(interface.profile.stage, Stage::Vertex | Stage::Domain) => {
            refuse(INCOMPLETE_POSITION, row.location, format!("not all components of '{}' are written", row.semantic))
        }
        _ => Ok(()),
    }
}

fn inputs(interface: &Interface) -> Checked {
    let is_coverage = |row: &&Varying| matches!(row.system_value, SystemValue::Coverage | SystemValue::InnerCoverage);
    match interface.inputs.iter().filter(is_coverage).find(|row| row.used != 0) {
        Some(row) if interface.profile.model < Model::V5_0 => {
            refuse(INVALID_SEMANTIC, row.location, format!("{} cannot read '{}'", interface.profile, row.semantic))
        }
        _ => Ok(()),
    }
}

/// A buffer may be declared larger than the code can address.
fn constant_buffers(interface: &Interface) -> Checked {
    match interface.resources.iter().find(|buffer| buffer.usage.registers > MOST_CONSTANT_REGISTERS) {
        Some(Resource { name, location, .. }) => {
            let message =
                format!("'{name}': the shader reads past the {MOST_CONSTANT_REGISTERS} registers of a buffer");
            refuse(BUFFER_TOO_LARGE, *location, message)
        }
        None => Ok(()),
    }
}

fn model_4_0_interface(interface: &Interface) -> Checked {
    let profile = interface.profile;
    let is_cube_array = |it: &&Resource| it.is_used() && it.dimension == Dimension::TextureCubeArray;
    if let Some(cubes) = interface.resources.iter().find(is_cube_array) {
        return refuse(
            UNSUPPORTED_TEXTURE,
            cubes.location,
            format!("'{}': {profile} has no arrays of cubes", cubes.name),
        );
    }
    let is_per_sample = |row: &&Varying| {
        row.used != 0 && matches!(row.interpolation, Interpolation::Sample | Interpolation::NoPerspectiveSample)
    };
    match interface.inputs.iter().find(is_per_sample) {
        Some(row) if profile.stage == Stage::Pixel => {
            refuse(UNSUPPORTED_INTERPOLATION, row.location, format!("{profile} cannot interpolate at each sample"))
        }
        _ => Ok(()),
    }
}

fn model_4_code(interface: &Interface, function: &Function, liveness: &Liveness) -> Checked {
    let profile = interface.profile;
    let mut variables = 0;
    for value in live_values(function, liveness, &[Op::BufferSize, Op::BufferStatus, Op::Shared, Op::StoreMemory]) {
        let location = function.location(value);
        match function[value].op {
            Op::BufferSize => refuse(NOT_IN_PROFILE, location, format!("{profile} cannot measure a buffer"))?,
            Op::BufferStatus => refuse(NOT_IN_PROFILE, location, format!("{profile} has no status of a load"))?,
            Op::Shared => {
                variables += 1;
                model_4_shared_variable(interface, function, value, variables)?;
            }
            _ if function[function.operand(value, 0)].op == Op::Shared
                && !is_own_element(interface, function, value) =>
            {
                let message =
                    format!("on {profile}, a store to groupshared memory must be indexed by SV_GroupIndex alone");
                refuse(NOT_THE_GROUP_INDEX, location, message)?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// The shared memory is one array, with an element for each thread. `ordinal` counts the variables from one.
fn model_4_shared_variable(interface: &Interface, function: &Function, variable: Value, ordinal: u32) -> Checked {
    let (shared, threads) = (function.storage.shared[function[variable].shared()], interface.properties.threads);
    let (code, rule) = match threads.into_iter().product::<u32>() {
        _ if ordinal > 1 => (SEVERAL_SHARED_VARIABLES, "one variable".into()),
        _ if shared.stride == 0 => (SHARED_NOT_AN_ARRAY, "an array".into()),
        threads if threads != shared.elements => {
            (WRONG_SHARED_LENGTH, format!("{threads} elements, one for each thread"))
        }
        _ => return Ok(()),
    };
    refuse(code, shared.location, format!("on {}, groupshared memory must be {rule}", interface.profile))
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
            let message = format!("'{name}': a shader may increment a counter or decrement it, but not both");
            refuse(COUNTS_BOTH_WAYS, function.location(value), message)
        }
        None => Ok(()),
    }
}
