//! The stages of ray tracing: their parameters, their calls of each other, and what they ask about the ray.

use hlslc_interface::RayValue;
use hlslc_ir::{LinkOp, Op, Value};
use hlslc_target::Stage;
use spirv::{BuiltIn, Decoration, Op as Spv, StorageClass};

use super::context::Context;
use super::image;
use super::values::{hold, kind_of, scalar, vector, vector_as};
use crate::declare::payload::Payload;
use crate::path::{self, Path};
use crate::writer::{Id, Ids, Kind};

/// Declares the parameters, and reads them before any answer can overwrite them.
pub fn read_arguments(cx: &mut Context<'_, '_>) {
    let (interface, function, liveness) = (cx.globals.interface, cx.function, cx.liveness);
    let Some(routine) = &interface.routine else { return };
    let classes = match interface.profile.stage {
        Stage::Callable => [StorageClass::IncomingCallableDataKHR; 2],
        _ => [StorageClass::IncomingRayPayloadKHR, StorageClass::HitAttributeKHR],
    };
    for (formal, class) in routine.parameters.iter().zip(classes) {
        let payload = Payload::new(cx.writer(), interface, class, formal.ty);
        cx.writer().name(payload.variable, &formal.name);
        cx.payloads.push(payload);
    }
    for value in liveness.values().filter(|&value| function[value].op == Op::Argument) {
        let (place, size) = (function[value].place(), interface.types[cx.payloads[0].ty].components());
        let (payload, place) = if place < size { (cx.payloads[0], place) } else { (cx.payloads[1], place - size) };
        read(cx, payload, place, value);
    }
}

fn read(cx: &mut Context<'_, '_>, payload: Payload, place: u32, value: Value) {
    let path = payload.path(&mut cx.globals.writer, cx.globals.interface, place);
    let id = path::load(&mut cx.globals.writer, &[path], kind_of(cx.function[value].ty));
    hold(cx, &[value], id);
}

fn store(cx: &mut Context<'_, '_>, payload: Payload, place: u32, value: Value) {
    if cx.function[value].op != Op::Undefined {
        let path = payload.path(&mut cx.globals.writer, cx.globals.interface, place);
        let (stored, pointer) = (vector_as(cx, &[value], path.kind), path.scalar_pointer(cx.writer()));
        path.store(cx.writer(), pointer, stored);
    }
}

/// Fills the variable of a call, which is then what the call is held as. Each call has its own, but for attributes: a
/// shader can have only one for those.
fn fill(cx: &mut Context<'_, '_>, call: Value, class: StorageClass, scalars: &[Value]) -> Id {
    let (interface, is_attributes) = (cx.globals.interface, class == StorageClass::HitAttributeKHR);
    if !is_attributes || cx.payloads.is_empty() {
        let payload = Payload::new(&mut cx.globals.writer, interface, class, cx.function[call].layout());
        if !is_attributes {
            let location = cx.payloads.iter().filter(|it| it.class == class).count() as u32;
            cx.writer().decorate(payload.variable, Decoration::Location, &[location]);
        }
        cx.payloads.push(payload);
    }
    let position = cx.payloads.len() - 1;
    (0..).zip(scalars).for_each(|(place, &value)| store(cx, cx.payloads[position], place, value));
    cx.held[call].id = position as Id;
    cx.payloads[position].variable
}

#[cold]
pub fn write(cx: &mut Context<'_, '_>, op: LinkOp, value: Value) {
    let (instruction, operands) = (cx.function[value], cx.function.operands(value));
    match op {
        LinkOp::Argument => {}
        LinkOp::Answer => store(cx, cx.payloads[0], instruction.place(), operands[0]),
        LinkOp::Returned => read(cx, cx.payloads[cx.held[operands[0]].id as usize], instruction.place(), value),
        LinkOp::TraceRay => {
            let (ray, scalars) = operands.split_at(Op::TRACE_OPERANDS);
            let mut all = Ids::from_slice(&[image::scene(cx, ray[0])]);
            all.extend(
                ray[1..6].chunks(1).chain([&ray[6..9], &ray[9..10], &ray[10..13], &ray[13..]]).map(|it| vector(cx, it)),
            );
            all.push(fill(cx, value, StorageClass::RayPayloadKHR, scalars));
            cx.writer().statement(Spv::TraceRayKHR, &all);
        }
        LinkOp::CallShader => {
            let all = [scalar(cx, operands[0]), fill(cx, value, StorageClass::CallableDataKHR, &operands[1..])];
            cx.writer().statement(Spv::ExecuteCallableKHR, &all);
        }
        LinkOp::ReportHit => {
            fill(cx, value, StorageClass::HitAttributeKHR, &operands[2..]);
            let all = [scalar(cx, operands[0]), scalar(cx, operands[1])];
            let is_accepted = cx.lanes(1).apply(Spv::ReportIntersectionKHR, Kind::Bool, &all);
            hold(cx, &[value], is_accepted);
        }
        LinkOp::IgnoreHit | LinkOp::AcceptHit => {
            // The `return` that follows is never reached.
            let (writer, ends) =
                (cx.writer(), if op == LinkOp::IgnoreHit { Spv::IgnoreIntersectionKHR } else { Spv::TerminateRayKHR });
            let unreached = writer.id();
            writer.statement(ends, &[]);
            writer.label(unreached);
        }
        LinkOp::RayValue => ask(cx, value),
        LinkOp::Call => unreachable!("imports are refused"),
    }
}

/// A transform has four vectors, which are the columns of HLSL's.
fn ask(cx: &mut Context<'_, '_>, value: Value) {
    let (instruction, writer) = (cx.function[value], &mut cx.globals.writer);
    let (built_in, count, width) = match instruction.ray_value() {
        RayValue::DispatchIndex => (BuiltIn::LaunchIdKHR, 1, 3),
        RayValue::DispatchDimensions => (BuiltIn::LaunchSizeKHR, 1, 3),
        RayValue::WorldOrigin => (BuiltIn::WorldRayOriginKHR, 1, 3),
        RayValue::WorldDirection => (BuiltIn::WorldRayDirectionKHR, 1, 3),
        RayValue::TMin => (BuiltIn::RayTminKHR, 1, 1),
        RayValue::TCurrent => (BuiltIn::RayTmaxKHR, 1, 1),
        RayValue::Flags => (BuiltIn::IncomingRayFlagsKHR, 1, 1),
        RayValue::ObjectOrigin => (BuiltIn::ObjectRayOriginKHR, 1, 3),
        RayValue::ObjectDirection => (BuiltIn::ObjectRayDirectionKHR, 1, 3),
        RayValue::ObjectToWorld => (BuiltIn::ObjectToWorldKHR, 4, 3),
        RayValue::WorldToObject => (BuiltIn::WorldToObjectKHR, 4, 3),
        RayValue::InstanceIndex => (BuiltIn::InstanceId, 1, 1),
        RayValue::InstanceId => (BuiltIn::InstanceCustomIndexKHR, 1, 1),
        RayValue::GeometryIndex => (BuiltIn::RayGeometryIndexKHR, 1, 1),
        RayValue::PrimitiveIndex => (BuiltIn::PrimitiveId, 1, 1),
        RayValue::HitKind => (BuiltIn::HitKindKHR, 1, 1),
    };
    let (kind, place) = (kind_of(instruction.ty), instruction.place());
    let ty = if count > 1 { writer.matrix(kind, count, width) } else { writer.numeric(kind, width.into()) };
    let (variable, _) = cx.globals.ports.built_in_variable(writer, built_in, StorageClass::Input, ty);
    let chain = [variable, writer.uint(place % 4)];
    let (chain, lane) = if count > 1 { (&chain[..], place / 4) } else { (&chain[..1], place) };
    let is_read_only = built_in != BuiltIn::RayTmaxKHR;
    let path = Path { width, lane: lane as u8, is_read_only, ..Path::scalar(StorageClass::Input, kind, chain) };
    let id = path::load(writer, &[path], kind);
    hold(cx, &[value], id);
}
