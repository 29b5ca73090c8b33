//! Reads inputs and writes outputs, giving the built-ins Direct3D's meaning where the options ask for it.

use hlslc_interface::{Interpolation, OutputTopology, SystemValue, Varying, VaryingId};
use hlslc_ir::{Op, Value, VaryingComponent, touched_rows};
use hlslc_target::Stage;
use spirv::{BuiltIn, Capability, GLOp, Op as Spv, StorageClass};

use super::context::{Context, Globals};
use super::memory;
use super::values::{kind_of, scalar, vector_as};
use crate::lanes::{Held, Lanes, construct, gather};
use crate::path::{self, Path, Paths};
use crate::writer::{Id, Ids, Kind};

const Y: u8 = 1;
const W: u8 = 3;

fn row<'a>(cx: &Context<'a, '_>, place: VaryingComponent) -> &'a Varying {
    &cx.globals.interface.varyings(place.signature)[place.varying]
}

/// Whether an input makes a pixel shader run for each sample.
pub fn is_per_sample(row: &Varying) -> bool {
    row.system_value == SystemValue::SampleIndex
        || matches!(row.interpolation, Interpolation::Sample | Interpolation::NoPerspectiveSample)
}

/// A shader that runs for each sample gets the sample's position in Vulkan, and in Direct3D only if it asks.
fn needs_centring(cx: &Context<'_, '_>, place: VaryingComponent) -> bool {
    cx.globals.options.settings.has_direct3d_conventions()
        && place.component <= Y
        && !is_per_sample(row(cx, place))
        && cx.globals.interface.inputs.iter().any(is_per_sample)
}

/// What turns Vulkan's value of an input into the shader's.
enum Adjustment {
    /// Direct3D counts from 0 whatever the draw starts at.
    Subtract(BuiltIn),
    LowestBit,
    Reciprocal,
    Centre,
}

fn adjustment(cx: &Context<'_, '_>, place: VaryingComponent) -> Option<Adjustment> {
    let settings = cx.globals.options.settings;
    Some(match row(cx, place).system_value {
        SystemValue::VertexId if settings.subtract_base_vertex => Adjustment::Subtract(BuiltIn::BaseVertex),
        SystemValue::InstanceId if settings.subtract_base_instance => Adjustment::Subtract(BuiltIn::BaseInstance),
        SystemValue::InnerCoverage => Adjustment::LowestBit,
        _ if cx.globals.interface.profile.stage != Stage::Pixel => return None,
        SystemValue::Position if place.component == W && settings.direct3d_position_w => Adjustment::Reciprocal,
        SystemValue::Position if needs_centring(cx, place) => Adjustment::Centre,
        _ => return None,
    })
}

pub fn read_built_in(globals: &mut Globals<'_>, built_in: BuiltIn) -> Id {
    let path = globals.ports.scalar_built_in(&mut globals.writer, built_in, StorageClass::Input, Kind::Uint);
    path::load(&mut globals.writer, &[path], Kind::Uint)
}

/// The values are `Input`s.
pub fn read(cx: &mut Context<'_, '_>, inputs: &[Value], kind: Kind) -> Id {
    let function = cx.function;
    let is_plain = |&input: &Value| {
        function.constant(function.operand(input, 1)).is_some() && adjustment(cx, function[input].varying()).is_none()
    };
    if inputs.iter().all(is_plain) {
        let paths: Paths = inputs.iter().map(|&input| input_path(cx, input, function[input].varying())).collect();
        return path::load(cx.writer(), &paths, kind);
    }
    let lane = |&input: &Value| among_rows(cx, input, kind, &|cx, place| adjusted(cx, input, place, kind));
    let lanes: Ids = inputs.iter().map(lane).collect();
    construct(cx.writer(), kind, &lanes)
}

fn input_path(cx: &mut Context<'_, '_>, input: Value, place: VaryingComponent) -> Path {
    let vertex = scalar(cx, cx.function.operand(input, 0));
    cx.port(place, vertex)
}

/// Each component that an `Input` or `Output` may touch, with whether it does if there are several.
fn candidates(cx: &mut Context<'_, '_>, value: Value) -> Vec<(VaryingComponent, Option<Id>)> {
    let (function, first) = (cx.function, cx.function[value].varying());
    let index = function.operand(value, usize::from(function[value].op == Op::Input));
    let index = if function.constant(index).is_none() { Some(scalar(cx, index)) } else { None };
    let (_, rows) = touched_rows(cx.globals.interface, function, value);
    let candidate = |varying: VaryingId| {
        let distance = varying.index().wrapping_sub(first.varying.index()) as u32;
        let is_this = index.map(|index| cx.lanes(1).test_with(Spv::IEqual, index, distance));
        (VaryingComponent { varying, ..first }, is_this)
    };
    rows.map(candidate).collect()
}

/// Each row is a variable of its own, so an index into an array of rows is a choice among them.
fn among_rows(
    cx: &mut Context<'_, '_>,
    input: Value,
    kind: Kind,
    read: &dyn Fn(&mut Context<'_, '_>, VaryingComponent) -> Id,
) -> Id {
    let mut result = None;
    for (place, is_this) in candidates(cx, input) {
        let found = read(cx, place);
        let choice = result.zip(is_this).map(|(earlier, is_this)| cx.lanes(1).select(kind, is_this, found, earlier));
        result = choice.or(Some(found));
    }
    result.expect("an input has a row")
}

fn adjusted(cx: &mut Context<'_, '_>, input: Value, place: VaryingComponent, kind: Kind) -> Id {
    let path = input_path(cx, input, place);
    let own = if path.kind == Kind::Bool { Kind::Uint } else { path.kind };
    let read = path::load(cx.writer(), &[path], own);
    let result = match adjustment(cx, place) {
        Some(Adjustment::Subtract(base)) => {
            let base = read_built_in(cx.globals, base);
            cx.lanes(1).integer(Spv::ISub, read, base)
        }
        Some(Adjustment::LowestBit) => cx.lanes(1).integer_with(Spv::BitwiseAnd, read, 1),
        Some(Adjustment::Reciprocal) => {
            let one = cx.lanes(1).real(Kind::Float, 1.0);
            cx.lanes(1).apply(Spv::FDiv, Kind::Float, &[one, read])
        }
        Some(Adjustment::Centre) => {
            let terms = [cx.lanes(1).extended(GLOp::Floor, Kind::Float, &[read]), cx.lanes(1).real(Kind::Float, 0.5)];
            cx.lanes(1).apply(Spv::FAdd, Kind::Float, &terms)
        }
        None => read,
    };
    cx.lanes(1).cast(result, own, kind)
}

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
        let operands: Ids = [path.vector_pointer(writer)].into_iter().chain(argument).collect();
        let id = Lanes { writer, width: path.width.into() }.extended(op, kind, &operands);
        gather(writer, &[Held { id, kind, width: path.width, lane: path.lane }], kind)
    })
}

/// The low four bits of each integer are signed sixteenths of a pixel.
fn snapped_offset(cx: &mut Context<'_, '_>, offsets: &[Value]) -> Id {
    const FIELD_SHIFT: u32 = 28;
    let bits = vector_as(cx, offsets, Kind::Uint);
    let lanes = &mut cx.lanes(2);
    let raised = lanes.integer_with(Spv::ShiftLeftLogical, bits, FIELD_SHIFT);
    let number = lanes.apply(Spv::ConvertSToF, Kind::Float, &[raised]);
    let scale = lanes.real(Kind::Float, 1.0 / (16_u64 << FIELD_SHIFT) as f64);
    lanes.apply(Spv::FMul, Kind::Float, &[number, scale])
}

/// The values are `Output`s of one row.
pub fn write(cx: &mut Context<'_, '_>, outputs: &[Value]) {
    let (function, stage) = (cx.function, cx.globals.interface.profile.stage);
    let vertex = if stage == Stage::Hull { read_built_in(cx.globals, BuiltIn::InvocationId) } else { 0 };
    let is_position = row(cx, function[outputs[0]].varying()).system_value == SystemValue::Position;
    let is_inverted = is_position && cx.globals.options.settings.invert_y && stage != Stage::Hull;
    if !is_inverted && function.constant(function.operand(outputs[0], 0)).is_some() {
        let paths: Paths = outputs.iter().map(|&output| cx.port(function[output].varying(), vertex)).collect();
        return memory::store(cx, &paths, outputs);
    }
    for &output in outputs {
        for (place, is_this) in candidates(cx, output) {
            let path = [cx.port(place, vertex)];
            let (kind, mut stored) = (path[0].kind, vector_as(cx, &[function.operand(output, 1)], path[0].kind));
            if is_inverted && place.component == Y {
                stored = cx.lanes(1).apply(Spv::FNegate, kind, &[stored]);
            }
            if let Some(is_this) = is_this {
                let old = path::load(cx.writer(), &path, kind);
                stored = cx.lanes(1).select(kind, is_this, stored, old);
            }
            path::store(cx.writer(), &path, &[stored]);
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
    let sizes_points =
        streams[0] == Some(OutputTopology::PointList) && cx.globals.options.settings.has_direct3d_conventions();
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
