//! Refuses code that DXIL cannot hold, or that Microsoft's validator would refuse and no other form would mend.

use hlslc_diagnostics::message::{dxil as message, mesh};
use hlslc_diagnostics::{Diagnostic, Diagnostics};
use hlslc_interface::{
    Interface, Interpolation, ResourceFlags, ResourceKind, ReturnType, Signature, SystemValue, Varying,
};
use hlslc_ir::{Access, Barrier, Function, Liveness, Module, Op, Type, Value};
use hlslc_target::{Model, Stage};

/// `liveness` has an entry for each body.
pub fn check(module: &Module, liveness: &[Liveness], diagnostics: &mut Diagnostics) {
    let interface = &module.interface;
    // A bit for each column that is written, under the first row of its array.
    let mut written = Signature::ALL.map(|signature| vec![0_u8; interface.varyings(signature).len()]);
    for (function, liveness) in module.bodies.iter().map(|body| &body.function).zip(liveness) {
        for value in liveness.values().filter(|&value| !function[value].op.is_arithmetic()) {
            if matches!(function[value].op, Op::Output | Op::MeshOutput) {
                let at = function[value].varying();
                let first = interface.varyings(at.signature)[at.varying].array.map_or(at.varying, |array| array.first);
                written[at.signature as usize][first.index()] |= 1 << at.component;
            } else if let Some(fault) = fault(interface, function, value) {
                diagnostics.push(fault);
            }
        }
    }
    if interface.profile.stage.makes_meshes()
        && let Err(fault) = check_mesh_call(&module.bodies[0].function, interface.profile.stage)
    {
        diagnostics.push(fault);
    }
    let is_hull = interface.profile.stage == Stage::Hull;
    for signature in [Signature::Output, Signature::PatchConstant].into_iter().take(1 + usize::from(is_hull)) {
        for (id, row) in interface.varyings(signature).enumerate() {
            let is_needed = !matches!(row.system_value, SystemValue::None | SystemValue::Target)
                && row.array.is_none_or(|array| array.first == id);
            if is_needed && written[signature as usize][id.index()].count_ones() < row.components.into() {
                diagnostics.push(message::unwritten_output(row.location, &row.semantic));
            }
        }
    }
}

/// One `SetMeshOutputCounts` must come before each output, and one `DispatchMesh` before each return.
#[cold]
fn check_mesh_call(function: &Function, stage: Stage) -> Result<(), Diagnostic> {
    let name = if stage == Stage::Mesh { "SetMeshOutputCounts" } else { "DispatchMesh" };
    // Whether a path without the call leads here, and to the start and to the end of each open construct.
    let (mut is_before, mut open) = (true, Vec::<(Value, bool, bool)>::new());
    // The validator lets an output pass that is early only within its block.
    let (mut is_called, mut early) = (false, None);
    for value in function.values() {
        let (op, at) = (function[value].op, function.location(value));
        if let Some(output) = early.filter(|_| op.is_control()) {
            return Err(mesh::counts_not_set(output));
        }
        match op {
            Op::MeshCounts | Op::DispatchMesh if is_called => return Err(mesh::repeated_call(at, name)),
            Op::MeshCounts | Op::DispatchMesh => (is_called, is_before, early) = (true, false, None),
            Op::MeshOutput | Op::MeshIndices if is_before => early = early.or(Some(at)),
            Op::Return if is_before && stage == Stage::Amplification => return Err(mesh::not_dispatched(at)),
            Op::Else | Op::Case => is_before = open.last().is_some_and(|construct| construct.1),
            Op::Exit => {
                let target = open.partition_point(|construct| construct.0 < function.operand(value, 0));
                open[target].2 |= is_before;
            }
            Op::End => is_before = open.pop().is_some_and(|construct| construct.2),
            _ if op.opens_construct() => open.push((value, is_before, false)),
            _ => {}
        }
    }
    if is_called || stage == Stage::Mesh { Ok(()) } else { Err(mesh::not_dispatched(function.location(Value::new(0)))) }
}

fn fault(interface: &Interface, function: &Function, value: Value) -> Option<Diagnostic> {
    let (at, op, profile) = (function.location(value), function[value].op, interface.profile);
    let is_unset = |&operand: &Value| function[operand].op == Op::Undefined;
    let (operands, has_group) = (function.operands(value), profile.has_groups());
    if op.is_access() && op != Op::Atomic && function.access(value).coordinates.iter().any(is_unset) {
        return Some(message::undefined_coordinate(at));
    }
    let is_inner = |row: &Varying| row.system_value == SystemValue::InnerCoverage;
    Some(match op {
        Op::Message => message::not_in_dxil(at, "printf"),
        Op::Discard if profile.stage == Stage::Library => message::only_in_pixels(at, "discard"),
        Op::SamplePosition | Op::SampleCount
            if profile.stage == Stage::Library && function.access(value).resource.is_none() =>
        {
            message::only_in_pixels(at, "a question about the render target")
        }
        Op::Feedback if function[value].sampling().is_gradient() && !profile.stage.may_shade_pixels() => {
            message::not_in_stage(at, "derivatives for sampler feedback", profile)
        }
        Op::Abort => message::not_in_dxil(at, "abort"),
        Op::Barrier if !has_group && !Barrier::DEVICE_VIEWS.contains(function[value].barrier()) => {
            message::not_in_stage(at, "thread group for a barrier", profile)
        }
        Op::QuadRead | Op::QuadSwap | Op::QuadAny | Op::QuadAll if !has_group && profile.stage != Stage::Pixel => {
            message::not_in_stage(at, "quads", profile)
        }
        Op::Store if function.access(value).data.iter().any(is_unset) => message::undefined_store(at),
        Op::StoreMemory if function[operands[0]].op == Op::Object && is_unset(&operands[3]) => {
            message::undefined_store(at)
        }
        Op::Atomic => return atomic(interface, function, value),
        Op::Loop if is_endless(function, value) => message::endless_loop(at),
        // The older form reads the coverage, and no shader may read both.
        Op::IsHelperLane if profile.model < Model::V6_6 && interface.inputs.iter().any(is_inner) => {
            message::needs_model(at, "IsHelperLane beside SV_InnerCoverage", 6)
        }
        _ if op.is_access() && op != Op::LevelOfDetail && function.access(value).sampler.is_some() => {
            return sample(interface, function, value);
        }
        Op::EvaluateCentroid | Op::EvaluateSample | Op::EvaluateSnapped => {
            let row = &interface.inputs[function[operands[0]].varying().varying];
            match (row.system_value, row.interpolation) {
                (SystemValue::Position, _) => message::evaluates_position(at),
                (_, Interpolation::Constant) => message::evaluates_flat_input(at, &row.semantic),
                _ => return None,
            }
        }
        _ => return None,
    })
}

fn atomic(interface: &Interface, function: &Function, value: Value) -> Option<Diagnostic> {
    let (at, object) = (function.location(value), function[function.operand(value, 0)]);
    if function[value].ty == Type::Int64 && interface.profile.model < Model::V6_6 {
        return Some(message::needs_model(at, "an atomic operation on 64 bits", 6));
    }
    if object.op == Op::Shared {
        return None;
    }
    let view = &interface.resources[object.resource()];
    let words = if view.flags.contains(ResourceFlags::WIDE) { 2 } else { 1 };
    match view.kind {
        ResourceKind::TypedView if view.components > words => Some(message::atomic_on_vector(at)),
        _ if view.dimension.is_multisampled() => Some(message::not_in_dxil(at, "atomic operation on a sample")),
        _ => None,
    }
}

/// Nothing in it jumps to its end or further out, or returns.
fn is_endless(function: &Function, opener: Value) -> bool {
    let leaves = |value: Value| match function[value].op {
        Op::Exit | Op::Continue => function.operand(value, 0) < opener,
        op => op == Op::Return,
    };
    !function.is_exited(function.end(opener)) && !function.region_after(opener).values().any(leaves)
}

/// A texel of 64 bits is two words, which no sampler puts together.
fn sample(interface: &Interface, function: &Function, value: Value) -> Option<Diagnostic> {
    let (at, texture) =
        (function.location(value), &interface.resources[function[function.operand(value, 0)].resource()]);
    let is_wide = texture.flags.contains(ResourceFlags::WIDE) || texture.return_type == ReturnType::Double;
    if function[value].op == Op::Gather && function[value].channel() == Access::RAW {
        let is_unsigned = texture.return_type == ReturnType::Uint && texture.components == 1 + u8::from(is_wide);
        return if is_unsigned { None } else { Some(message::raw_gather_type(at)) };
    }
    if is_wide { Some(message::not_in_dxil(at, "sampling of 64-bit texels")) } else { None }
}
