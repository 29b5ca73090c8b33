//! Lifts samples, texel loads and queries.

use hlslc_bytecode::dxbc::{Control, InfoType, Instruction, Opcode, Operand, RegisterKind};
use hlslc_bytecode::{Lane, Result, WriteMask, present, require};
use hlslc_interface::{Dimension, RegisterClass, Resource, ResourceKind};
use hlslc_ir::{Access, Op, Type, Value};

use super::arithmetic::require_pixel_shader;
use super::context::Context;
use super::interface::LANES;
use super::memory::resource;
use super::operands::{self, Values, lane_at, mask};
use super::resources::texel_type;
use crate::opcodes::untiled;

/// What a source after the coordinates is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Offsets,
    Texture,
    Sampler,
    Level,
    Sample,
    Reference,
    Gradient,
    Clamp,
}

fn shape(opcode: Opcode) -> Option<(Op, &'static [Role])> {
    use Role::{Clamp, Gradient, Level, Offsets, Reference, Sample, Sampler, Texture};
    Some(match untiled(opcode) {
        Opcode::Sample => (Op::Sample, &[Texture, Sampler, Clamp]),
        Opcode::SampleBias => (Op::SampleBias, &[Texture, Sampler, Level, Clamp]),
        Opcode::SampleLevel => (Op::SampleLevel, &[Texture, Sampler, Level]),
        Opcode::SampleGradient => (Op::SampleGradient, &[Texture, Sampler, Gradient, Gradient, Clamp]),
        Opcode::SampleCompare => (Op::SampleCompare, &[Texture, Sampler, Reference, Clamp]),
        Opcode::SampleCompareLevelZero => (Op::SampleCompareLevelZero, &[Texture, Sampler, Reference]),
        Opcode::Gather | Opcode::GatherCompare => (Op::Gather, &[Texture, Sampler, Reference]),
        Opcode::GatherOffset | Opcode::GatherOffsetCompare => (Op::Gather, &[Offsets, Texture, Sampler, Reference]),
        Opcode::Lod => (Op::LevelOfDetail, &[Texture, Sampler]),
        Opcode::Load | Opcode::LoadMultisampled => (Op::Load, &[Texture, Sample]),
        Opcode::LoadTyped => (Op::LoadView, &[Texture]),
        _ => return None,
    })
}

/// Returns whether the instruction is one of this module's.
pub fn lift(cx: &mut Context<'_>, instruction: &Instruction) -> Result<bool> {
    match (instruction.operation.opcode, shape(instruction.operation.opcode)) {
        (_, Some((op, roles))) => fetch(cx, instruction, op, roles)?,
        (Opcode::ResourceInfo, _) => size(cx, instruction)?,
        (Opcode::SampleInfo | Opcode::SamplePosition, _) => samples(cx, instruction)?,
        (Opcode::BufferInfo, _) => {
            let (buffer, declared) = resource(cx, instruction, &instruction.operands[1])?;
            require(declared.dimension == Dimension::Buffer, "a texture is measured as a buffer")?;
            let access = Access { resource: Some(buffer), ..Access::default() };
            let size = cx.builder.access(hlslc_ir::Instruction::of(Op::BufferSize), &access);
            operands::write(cx, instruction, 0, [size; LANES].into())?;
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn can_fetch(op: Op, texture: &Resource, reference: Option<&Operand>) -> bool {
    let dimension = texture.dimension;
    let is_filtered =
        texture.kind == ResourceKind::Texture && dimension != Dimension::Buffer && !dimension.is_multisampled();
    match op {
        Op::LoadView => texture.kind == ResourceKind::TypedView,
        Op::Load => matches!(texture.kind, ResourceKind::Texture | ResourceKind::TextureBuffer) && !dimension.is_cube(),
        _ if reference.is_some() && (dimension == Dimension::Texture3D || texel_type(texture) != Type::Float) => false,
        Op::Gather => is_filtered && (dimension.axes() == 2 || dimension.is_cube()),
        _ => is_filtered,
    }
}

fn fetch(cx: &mut Context<'_>, instruction: &Instruction, op: Op, roles: &[Role]) -> Result<()> {
    let (address, rest) = (&instruction.sources()[0], &instruction.sources()[1..]);
    let all = |role: Role| roles.iter().zip(rest).filter(move |(it, _)| **it == role).map(|(_, source)| source);
    let texture_operand = present(all(Role::Texture).next(), "a fetch names no texture")?;
    let (texture, declared) = resource(cx, instruction, texture_operand)?;
    require(can_fetch(op, declared, all(Role::Reference).next()), "an instruction does not suit its resource")?;
    let dimension = declared.dimension;
    let ty = if op == Op::LevelOfDetail { Type::Float } else { texel_type(declared) };
    if op.is_gradient() {
        require_pixel_shader(cx)?;
    }

    let axes = WriteMask::first(dimension.axes().into());
    let positions = if op == Op::LevelOfDetail { axes } else { WriteMask::first(dimension.coordinates().into()) };
    let coordinate_type = if matches!(op, Op::Load | Op::LoadView) { Type::Int } else { Type::Float };
    let coordinates = operands::read(cx, address, positions, coordinate_type)?;
    let offsets = offsets(cx, instruction.operation.texel_offset, all(Role::Offsets).next(), dimension)?;
    let gradients =
        all(Role::Gradient).map(|it| operands::read(cx, it, axes, Type::Float)).collect::<Result<Vec<_>>>()?;
    let sampler = all(Role::Sampler).next();
    let mut scalar = |role, ty| all(role).next().map(|source| operands::scalar(cx, source, ty)).transpose();
    let mut access = Access {
        resource: Some(texture),
        coordinates: &coordinates,
        offsets: &offsets,
        level: scalar(Role::Level, Type::Float)?.or(scalar(Role::Sample, Type::Int)?),
        reference: scalar(Role::Reference, Type::Float)?,
        ddx: gradients.first().map_or(&[], |it| it),
        ddy: gradients.last().map_or(&[], |it| it),
        clamp: scalar(Role::Clamp, Type::Float)?.filter(|&clamp| cx.builder.constant(clamp) != Some(0)),
        sampler: sampler.map(|it| operands::object(cx, it, RegisterClass::Sampler, None)).transpose()?,
        data: &[],
    };
    if op == Op::Load && dimension != Dimension::Buffer && access.level.is_none() {
        access.level = Some(operands::read(cx, address, Lane::W.into(), Type::Int)?[0]);
    }
    let mut request = hlslc_ir::Instruction::of(op);
    if let (Op::Gather, Some(sampler)) = (op, sampler) {
        request = request.with_channel(lane_at(sampler, Lane::X) as u8);
    }
    let tuple = cx.builder.access(request, &access);

    write_result(cx, instruction, texture_operand, |cx, lane| match op {
        Op::SampleCompare | Op::SampleCompareLevelZero => cx.builder.extract(ty, tuple, 0),
        Op::LevelOfDetail if lane > Lane::Y => cx.builder.zero(),
        _ => cx.builder.extract(ty, tuple, lane as u32),
    })?;
    if let [_, destination] = instruction.destinations() {
        let status = cx.builder.extract(Type::Int, tuple, Access::STATUS);
        operands::write_bits(cx, destination, [status; LANES].into())?;
    }
    Ok(())
}

fn offsets(cx: &mut Context<'_>, own: [i8; 3], source: Option<&Operand>, dimension: Dimension) -> Result<Values> {
    let axes = if dimension.is_cube() || dimension == Dimension::Buffer { 0 } else { dimension.axes().into() };
    let offsets = match source {
        Some(source) => operands::read(cx, source, WriteMask::first(axes), Type::Int)?,
        None => own[..axes].iter().map(|&offset| cx.builder.int(offset as u32)).collect(),
    };
    Ok(if offsets.iter().all(|&offset| offset == cx.builder.zero()) { Values::new() } else { offsets })
}

/// The swizzle of the resource picks the components of the result.
fn write_result(
    cx: &mut Context<'_>,
    instruction: &Instruction,
    resource: &Operand,
    component: impl Fn(&mut Context<'_>, Lane) -> Value,
) -> Result<()> {
    let values =
        mask(&instruction.operands[0]).lanes().map(|position| component(cx, lane_at(resource, position))).collect();
    operands::write(cx, instruction, 0, values)
}

fn size(cx: &mut Context<'_>, instruction: &Instruction) -> Result<()> {
    let (control, operand) = (instruction.operation.control, &instruction.operands[2]);
    let level = operands::scalar(cx, &instruction.operands[1], Type::Int)?;
    let (texture, &Resource { dimension, .. }) = resource(cx, instruction, operand)?;
    require(dimension != Dimension::Buffer, "a buffer is measured as a texture")?;
    let (op, ty) =
        if control == Control::Info(InfoType::Uint) { (Op::Size, Type::Int) } else { (Op::FloatSize, Type::Float) };
    let access = Access { resource: Some(texture), level: Some(level), ..Access::default() };
    let tuple = cx.builder.access(hlslc_ir::Instruction::of(op), &access);
    write_result(cx, instruction, operand, |cx, lane| {
        if lane != Lane::W && lane as u8 >= dimension.sizes() {
            return cx.builder.zero();
        }
        let size = cx.builder.extract(ty, tuple, lane as u32);
        let is_length = (lane as u8) < dimension.sizes() - u8::from(dimension.is_array());
        if control == Control::Info(InfoType::Reciprocal) && is_length { cx.builder.unary(Op::Rcp, size) } else { size }
    })
}

fn samples(cx: &mut Context<'_>, instruction: &Instruction) -> Result<()> {
    let (operand, mut access) = (&instruction.operands[1], Access::default());
    if operand.kind != RegisterKind::Rasterizer {
        let (texture, declared) = resource(cx, instruction, operand)?;
        require(declared.dimension.is_multisampled(), "a texture has no samples to ask about")?;
        access.resource = Some(texture);
    }
    if let Some(sample) = instruction.operands.get(2) {
        access.level = Some(operands::scalar(cx, sample, Type::Int)?);
        let tuple = cx.builder.access(hlslc_ir::Instruction::of(Op::SamplePosition), &access);
        return write_result(cx, instruction, operand, |cx, lane| {
            if lane > Lane::Y { cx.builder.zero() } else { cx.builder.extract(Type::Float, tuple, lane as u32) }
        });
    }
    let ty = if instruction.operation.control == Control::Info(InfoType::Uint) { Type::Int } else { Type::Float };
    let count = cx.builder.access(hlslc_ir::Instruction::new(Op::SampleCount, ty), &access);
    write_result(cx, instruction, operand, |cx, lane| if lane == Lane::X { count } else { cx.builder.zero() })
}
