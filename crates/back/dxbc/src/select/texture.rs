//! Selects the instructions that read a texture or a typed view.

use arrayvec::ArrayVec;
use hlslc_bytecode::Lane;
use hlslc_bytecode::dxbc::{Control, InfoType, Opcode, Operation, RegisterKind, ResourceShape};
use hlslc_ir::{Access, FetchOp, QueryOp, Type, Value};
use hlslc_machine::{Argument, Kind, Outcome, Role, Source, WIDTH};

use super::context::Context;
use crate::machine::{Instruction, Register};
use crate::opcodes::tiled;

type Arguments = ArrayVec<Argument, 6>;

fn push(cx: &mut Context<'_>, value: Value, access: &Access<'_>, mut operation: Operation, mut arguments: Arguments) {
    if !matches!(operation.opcode, Opcode::Lod | Opcode::SampleInfo | Opcode::SamplePosition) {
        operation.resource = access.resource.and_then(|resource| cx.repeated_form(resource));
    }
    let status = cx.out.component(value, Access::STATUS);
    if status.is_some() || access.clamp.is_some() {
        let takes_clamp;
        (operation.opcode, takes_clamp) = tiled(operation.opcode);
        if takes_clamp {
            arguments.push(Argument::scalar(access.clamp.map_or(Source::Literal(0), |it| cx.float(it))));
        }
    }
    let mut instruction = Instruction { other: status, ..Instruction::new(Kind::Whole, operation) };
    if cx.function[value].ty == Type::Tuple {
        let result = |component| Some(Outcome { component, ..cx.out.component(value, component)?.into() });
        instruction.results.extend((0..WIDTH as u32).filter_map(result));
    }
    if instruction.results.is_empty() {
        instruction.results.push(cx.out.scalar(value).into());
    }
    cx.out.push(instruction, arguments);
}

fn resource(cx: &mut Context<'_>, access: &Access<'_>) -> Argument {
    let register = access.resource.map_or(Register::new(RegisterKind::Rasterizer, &[]), |it| cx.object(it));
    cx.register_argument(Role::Resource, register)
}

fn level(cx: &mut Context<'_>, access: &Access<'_>) -> Argument {
    Argument::scalar(access.level.map_or(Source::Literal(0), |level| cx.float(level)))
}

pub(super) fn query(cx: &mut Context<'_>, op: QueryOp, value: Value) {
    let (instruction, access) = (&cx.function[value], &cx.function.access(value));
    let is_float = op == QueryOp::FloatSize || instruction.ty == Type::Float;
    let control = Control::Info(if is_float { InfoType::Float } else { InfoType::Uint });
    let mut arguments = Arguments::from_iter([resource(cx, access)]);
    let operation = match op {
        QueryOp::BufferSize => Opcode::BufferInfo.into(),
        QueryOp::SampleCount => Operation::with(Opcode::SampleInfo, control),
        QueryOp::SamplePosition => {
            arguments.push(level(cx, access));
            Opcode::SamplePosition.into()
        }
        QueryOp::BufferStride => unreachable!("the elaborator knows the stride"),
        QueryOp::Size | QueryOp::FloatSize => {
            arguments.insert(0, level(cx, access));
            Operation::with(Opcode::ResourceInfo, control)
        }
    };
    push(cx, value, access, operation, arguments);
}

pub(super) fn fetch(cx: &mut Context<'_>, op: FetchOp, value: Value) {
    let (instruction, access) = (&cx.function[value], &cx.function.access(value));
    let shape = access.resource.map(|resource| cx.form(resource).shape);
    let literal_offset =
        |&offset: &Value| cx.function.constant(offset).map(|bits| bits as i32).filter(|it| (-8..8).contains(it));
    let offsets: Option<ArrayVec<i32, 3>> = access.offsets.iter().map(literal_offset).collect();
    let mut operation = Operation::new(fetch_opcode(op, shape, offsets.is_some(), access.reference.is_some()));

    let mut arguments = Arguments::from_iter([cx.vector(Role::Positional, access.coordinates)]);
    match offsets {
        Some(offsets) => operation.texel_offset.iter_mut().zip(offsets).for_each(|(to, from)| *to = from as i8),
        None => arguments.push(cx.vector(Role::Positional, access.offsets)),
    }
    arguments.push(resource(cx, access));
    if let Some(sampler) = access.sampler {
        let register = cx.object(sampler);
        // A gather names its channel as a lane of the sampler.
        let (role, channel) =
            if op == FetchOp::Gather { (Role::Scalar, instruction.channel()) } else { (Role::Bare, 0) };
        arguments.push(Argument::single(role, cx.out.lane_of(register, Lane::new(channel.into()))));
    }
    match operation.opcode {
        // The mip level is the address's last lane.
        Opcode::Load if shape != Some(ResourceShape::Buffer) => {
            let level = level(cx, access).lanes[0];
            arguments[0].lanes.extend(std::iter::repeat_n(level, WIDTH - access.coordinates.len()));
        }
        Opcode::LoadMultisampled | Opcode::SampleLevel | Opcode::SampleBias => arguments.push(level(cx, access)),
        Opcode::SampleGradient => {
            arguments.extend([access.ddx, access.ddy].map(|side| cx.vector(Role::Positional, side)))
        }
        _ => arguments.extend(access.reference.map(|reference| cx.vector(Role::Scalar, &[reference]))),
    }
    push(cx, value, access, operation, arguments);
}

fn fetch_opcode(op: FetchOp, shape: Option<ResourceShape>, has_literal_offsets: bool, compares: bool) -> Opcode {
    match op {
        FetchOp::Sample => Opcode::Sample,
        FetchOp::SampleBias => Opcode::SampleBias,
        FetchOp::SampleLevel => Opcode::SampleLevel,
        FetchOp::SampleGradient => Opcode::SampleGradient,
        FetchOp::SampleCompare => Opcode::SampleCompare,
        FetchOp::SampleCompareLevelZero => Opcode::SampleCompareLevelZero,
        FetchOp::LevelOfDetail => Opcode::Lod,
        FetchOp::LoadView => Opcode::LoadTyped,
        FetchOp::Load if matches!(shape, Some(ResourceShape::Texture2DMs | ResourceShape::Texture2DMsArray)) => {
            Opcode::LoadMultisampled
        }
        FetchOp::Load => Opcode::Load,
        FetchOp::Gather => match (has_literal_offsets, compares) {
            (true, false) => Opcode::Gather,
            (true, true) => Opcode::GatherCompare,
            (false, false) => Opcode::GatherOffset,
            (false, true) => Opcode::GatherOffsetCompare,
        },
    }
}
