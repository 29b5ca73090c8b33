//! Selects the instructions that read a texture or a typed view.

use arrayvec::ArrayVec;
use hlslc_bytecode::Lane;
use hlslc_bytecode::dxbc::{Control, InfoType, Opcode, Operation, RegisterKind, ResourceShape};
use hlslc_ir::{Access, FetchOp, QueryOp, Type, Value};
use hlslc_machine::{Argument, Kind, Modifier, Outcome, Role, Source, WIDTH};

use super::context::Context;
use super::registers;
use crate::machine::{Instruction, Register};

/// Each opcode that has a form for tiled resources, and whether that form also takes a clamp.
const TILED: [(Opcode, Opcode, bool); 15] = [
    (Opcode::Sample, Opcode::SampleClampStatus, true),
    (Opcode::SampleBias, Opcode::SampleBiasClampStatus, true),
    (Opcode::SampleGradient, Opcode::SampleGradientClampStatus, true),
    (Opcode::SampleCompare, Opcode::SampleCompareClampStatus, true),
    (Opcode::SampleLevel, Opcode::SampleLevelStatus, false),
    (Opcode::SampleCompareLevelZero, Opcode::SampleCompareLevelZeroStatus, false),
    (Opcode::Gather, Opcode::GatherStatus, false),
    (Opcode::GatherCompare, Opcode::GatherCompareStatus, false),
    (Opcode::GatherOffset, Opcode::GatherOffsetStatus, false),
    (Opcode::GatherOffsetCompare, Opcode::GatherOffsetCompareStatus, false),
    (Opcode::Load, Opcode::LoadStatus, false),
    (Opcode::LoadMultisampled, Opcode::LoadMultisampledStatus, false),
    (Opcode::LoadTyped, Opcode::LoadTypedStatus, false),
    (Opcode::LoadRaw, Opcode::LoadRawStatus, false),
    (Opcode::LoadStructured, Opcode::LoadStructuredStatus, false),
];

type Arguments = ArrayVec<Argument, 6>;

/// The form of a load or sample that gives a status, and whether it takes a clamp.
pub(super) fn tiled(opcode: Opcode) -> (Opcode, bool) {
    TILED.iter().find(|row| row.0 == opcode).map_or((opcode, false), |&(_, tiled, clamps)| (tiled, clamps))
}

/// `operate` is [`fetch`] or [`query`].
pub(super) fn select(
    context: &mut Context<'_>,
    value: Value,
    operate: impl FnOnce(&mut Context<'_>, &Access<'_>) -> (Operation, Arguments),
) {
    let access = context.function.access(value);
    let (mut operation, mut arguments) = operate(context, &access);
    if !matches!(operation.opcode, Opcode::Lod | Opcode::SampleInfo | Opcode::SamplePosition) {
        operation.resource = access.resource.and_then(|resource| registers::repeated_form(context, resource));
    }
    let status = context.component(value, Access::STATUS);
    if status.is_some() || access.clamp.is_some() {
        let takes_clamp;
        (operation.opcode, takes_clamp) = tiled(operation.opcode);
        if takes_clamp {
            arguments
                .push(Argument::single(Role::Scalar, access.clamp.map_or(Source::Literal(0), |it| context.float(it))));
        }
    }
    let mut instruction = Instruction { other: status, ..Instruction::new(Kind::Whole, operation) };
    if context.function[value].ty == Type::Tuple {
        let result = |component| Some(Outcome { component, ..context.component(value, component)?.into() });
        instruction.results.extend((0..WIDTH as u32).filter_map(result));
    }
    if instruction.results.is_empty() {
        instruction.results.push(context.scalar(value).into());
    }
    context.push(instruction, arguments);
}

fn resource(context: &mut Context<'_>, access: &Access<'_>) -> Argument {
    let register =
        access.resource.map_or(Register::new(RegisterKind::Rasterizer, &[]), |it| registers::object(context, it));
    context.register_argument(Role::Resource, register)
}

fn level(context: &mut Context<'_>, access: &Access<'_>) -> Argument {
    Argument::single(Role::Scalar, access.level.map_or(Source::Literal(0), |level| context.float(level)))
}

pub(super) fn query(
    context: &mut Context<'_>,
    op: QueryOp,
    value: Value,
    access: &Access<'_>,
) -> (Operation, Arguments) {
    let instruction = &context.function[value];
    let is_float = op == QueryOp::FloatSize || instruction.ty == Type::Float;
    let control = Control::Info(if is_float { InfoType::Float } else { InfoType::Uint });
    let mut arguments = Arguments::from_iter([resource(context, access)]);
    let operation = match op {
        QueryOp::BufferSize => Opcode::BufferInfo.into(),
        QueryOp::SampleCount => Operation::with(Opcode::SampleInfo, control),
        QueryOp::SamplePosition => {
            arguments.push(level(context, access));
            Opcode::SamplePosition.into()
        }
        QueryOp::BufferStride => unreachable!("the elaborator knows the stride"),
        QueryOp::Size | QueryOp::FloatSize => {
            arguments.insert(0, level(context, access));
            Operation::with(Opcode::ResourceInfo, control)
        }
    };
    (operation, arguments)
}

pub(super) fn fetch(
    context: &mut Context<'_>,
    op: FetchOp,
    value: Value,
    access: &Access<'_>,
) -> (Operation, Arguments) {
    let instruction = &context.function[value];
    let shape = access.resource.map(|resource| registers::form(context, resource).shape);
    let literal_offset =
        |&offset: &Value| context.function.constant(offset).map(|bits| bits as i32).filter(|it| (-8..8).contains(it));
    let offsets: Option<ArrayVec<i32, 3>> = access.offsets.iter().map(literal_offset).collect();
    let mut operation = Operation::new(fetch_opcode(op, shape, offsets.is_some(), access.reference.is_some()));

    let mut arguments = Arguments::from_iter([context.vector(Role::Positional, access.coordinates)]);
    match offsets {
        Some(offsets) => operation.texel_offset.iter_mut().zip(offsets).for_each(|(to, from)| *to = from as i8),
        None => arguments.push(context.vector(Role::Positional, access.offsets)),
    }
    arguments.push(resource(context, access));
    if let Some(sampler) = access.sampler {
        let register = registers::object(context, sampler);
        // A gather names its channel as a lane of the sampler.
        let (role, channel) =
            if op == FetchOp::Gather { (Role::Scalar, instruction.channel()) } else { (Role::Bare, 0) };
        let source = Source::Register(context.intern(register), Lane::new(channel.into()), Modifier::None);
        arguments.push(Argument::single(role, source));
    }
    match operation.opcode {
        // The mip level is the address's last lane.
        Opcode::Load if shape != Some(ResourceShape::Buffer) => {
            let level = level(context, access).lanes[0];
            arguments[0].lanes.extend(std::iter::repeat_n(level, WIDTH - access.coordinates.len()));
        }
        Opcode::LoadMultisampled | Opcode::SampleLevel | Opcode::SampleBias => arguments.push(level(context, access)),
        Opcode::SampleGradient => {
            arguments.extend([access.ddx, access.ddy].map(|side| context.vector(Role::Positional, side)))
        }
        _ => arguments.extend(access.reference.map(|reference| context.vector(Role::Scalar, &[reference]))),
    }
    (operation, arguments)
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
