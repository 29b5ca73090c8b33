//! Interpolates inputs, writes outputs and emits vertices.

use hlslc_interface::{Interpolation, OutputTopology, SystemValue, Varying};
use hlslc_ir::{Op, Value};
use hlslc_target::Stage;
use spirv::{BuiltIn, Capability, GlslStd450Op as GLOp, Op as Spv, StorageClass};

use super::context::{Context, Globals};
use super::memory;
use super::values::{Y, among_rows, candidates, input_path, kind_of, read_built_in, row, scalar, vector_as};
use crate::code::GLSL;
use crate::lanes::{Held, Lanes, gather};
use crate::path::{self, Paths};
use crate::writer::{Id, Ids, Kind};

pub fn evaluate(cx: &mut Context<'_, '_>, value: Value) -> Id {
    let (instruction, operands) = (cx.function[value], cx.function.operands(value));
    let (input, kind) = (operands[0], kind_of(instruction.ty));
    let is_smooth = |it: &Varying| it.system_value == SystemValue::None && it.interpolation != Interpolation::Constant;
    let is_interpolated = cx.function[input].op == Op::Input && is_smooth(row(cx, cx.function[input].varying()));
    if !is_interpolated || kind != Kind::Float {
        return vector_as(cx, &[input], kind);
    }
    let (op, argument) = match instruction.op {
        Op::EvaluateCentroid => (GLOp::InterpolateAtCentroid, None),
        Op::EvaluateSample => (GLOp::InterpolateAtSample, Some(scalar(cx, operands[1]))),
        _ => (GLOp::InterpolateAtOffset, Some(snapped_offset(cx, &operands[1..]))),
    };
    cx.writer().require(Capability::InterpolationFunction);
    among_rows(cx, input, kind, &|cx, place| {
        let (path, writer) = (input_path(cx, input, place), cx.writer());
        let operands: Ids = [GLSL, op as u32, path.vector_pointer(writer)].into_iter().chain(argument).collect();
        let ty = writer.numeric(kind, path.width.into());
        let id = writer.shared_value(Spv::ExtInst, ty, &operands);
        gather(writer, &[Held { id, kind, width: path.width, lane: path.lane }], kind)
    })
}

/// The low four bits of each integer are signed sixteenths of a pixel.
fn snapped_offset(cx: &mut Context<'_, '_>, offsets: &[Value]) -> Id {
    const FIELD_SHIFT: u32 = 28;
    let bits = vector_as(cx, offsets, Kind::Uint);
    let lanes = &mut cx.lanes(2);
    let raised = lanes.integer_with(Spv::ShiftLeftLogical, bits, FIELD_SHIFT);
    let (ty, scale) =
        (lanes.writer.numeric(Kind::Float, 2), lanes.real(Kind::Float, 1.0 / (16_u64 << FIELD_SHIFT) as f64));
    let number = lanes.writer.shared_value(Spv::ConvertSToF, ty, &[raised]);
    lanes.writer.shared_value(Spv::FMul, ty, &[number, scale])
}

/// The values are `Output`s or `MeshOutput`s of one row.
pub fn write(cx: &mut Context<'_, '_>, outputs: &[Value]) {
    let (function, stage) = (cx.function, cx.globals.interface.profile.stage);
    let vertex = match stage {
        Stage::Hull => read_built_in(cx.globals, BuiltIn::InvocationId),
        Stage::Mesh => scalar(cx, function.operand(outputs[0], 1)),
        _ => 0,
    };
    let meaning = row(cx, function[outputs[0]].varying()).system_value;
    let is_inverted = meaning == SystemValue::Position && cx.globals.options.settings.invert_y && stage != Stage::Hull;
    let is_bool = meaning == SystemValue::CullPrimitive;
    if !is_inverted && !is_bool && function.constant(function.operand(outputs[0], 0)).is_some() {
        let paths: Paths = outputs.iter().map(|&output| cx.port(function[output].varying(), vertex)).collect();
        return memory::store(cx, &paths, outputs);
    }
    for &output in outputs {
        for (place, is_this) in candidates(cx, output) {
            let (path, operands) = ([cx.port(place, vertex)], function.operands(output));
            let kind = if is_bool { Kind::Uint } else { path[0].kind };
            let mut stored = vector_as(cx, &operands[operands.len() - 1..], kind);
            if is_bool {
                stored = cx.lanes(1).test_with(Spv::INotEqual, stored, 0);
            } else if is_inverted && place.component == Y {
                stored = cx.lanes(1).apply(Spv::FNegate, kind, &[stored]);
            }
            match is_this {
                // A mesh shader cannot read its outputs.
                Some(is_this) if stage == Stage::Mesh => {
                    let merge = cx.writer().begin_if(is_this);
                    path::store(cx.writer(), &path, &[stored]);
                    cx.writer().statement(Spv::Branch, &[merge]);
                    cx.writer().label(merge);
                }
                Some(is_this) => {
                    let old = path::load(cx.writer(), &path, kind);
                    let chosen = cx.lanes(1).select(kind, is_this, stored, old);
                    path::store(cx.writer(), &path, &[chosen]);
                }
                None => path::store(cx.writer(), &path, &[stored]),
            }
        }
    }
}

/// Direct3D's points are one pixel wide, and Vulkan needs to be told.
pub fn write_point_size(globals: &mut Globals<'_>) {
    let is_size = |row: &Varying| globals.options.stated_at(row.ordinal).built_in == Some("PointSize");
    if !globals.interface.outputs.iter().any(is_size) {
        let path =
            globals.ports.scalar_built_in(&mut globals.writer, BuiltIn::PointSize, StorageClass::Output, Kind::Float);
        let one = Lanes::single(&mut globals.writer).real(Kind::Float, 1.0);
        path::store(&mut globals.writer, &[path], &[one]);
    }
}

pub fn emit(cx: &mut Context<'_, '_>, op: Op, stream: u32) {
    let streams = cx.globals.interface.properties.geometry.streams;
    // The size needs a feature of the device, which DXC's users need not enable.
    let sizes_points = streams[0] == Some(OutputTopology::PointList) && cx.globals.options.is_direct3d;
    if op == Op::Emit && stream == 0 && sizes_points {
        write_point_size(cx.globals);
    }
    let writer = cx.writer();
    if stream == 0 && streams[1..].iter().all(Option::is_none) {
        return writer.statement(if op == Op::Emit { Spv::EmitVertex } else { Spv::EndPrimitive }, &[]);
    }
    writer.require(Capability::GeometryStreams);
    let stream = writer.uint(stream);
    writer.statement(if op == Op::Emit { Spv::EmitStreamVertex } else { Spv::EndStreamPrimitive }, &[stream]);
}
