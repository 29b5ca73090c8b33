//! Lifts the operations on textures and typed buffers, and the queries of all resources.

use hlslc_container::{Result, require};
use hlslc_interface::{Dimension, ResourceKind, ReturnType};
use hlslc_ir::{Access, Instruction, Op, Purpose, Type, Value};

use super::call::Call;
use super::context::{Context, Held, Values};
use super::convert::{cast, from_word, split, to_word};
use super::handles::{Object, object, require_suited};
use crate::operation::Operation;

const LANES: u32 = 4;
/// What the IR has for the channel of `GatherRaw`.
const RAW_CHANNEL: u8 = 4;

fn sampling(operation: Operation) -> Option<Op> {
    Some(match operation {
        Operation::Sample => Op::Sample,
        Operation::SampleBias | Operation::SampleCmpBias => Op::SampleBias,
        Operation::SampleLevel | Operation::SampleCmpLevel => Op::SampleLevel,
        Operation::SampleGrad | Operation::SampleCmpGrad => Op::SampleGradient,
        Operation::SampleCmp => Op::SampleCompare,
        Operation::SampleCmpLevelZero => Op::SampleCompareLevelZero,
        Operation::TextureGather | Operation::TextureGatherCmp | Operation::TextureGatherRaw => Op::Gather,
        Operation::CalculateLOD => Op::LevelOfDetail,
        _ => return None,
    })
}

/// Gives `None` for an operation of another module's.
pub fn lift(cx: &mut Context<'_>, call: &Call<'_>) -> Result<Option<Held>> {
    use Operation as O;
    Ok(Some(match (call.operation, sampling(call.operation)) {
        (_, Some(op)) => sample(cx, call, op)?,
        (O::TextureLoad | O::BufferLoad | O::RawBufferLoad, _) => load(cx, call)?,
        (O::TextureStore | O::TextureStoreSample | O::BufferStore | O::RawBufferStore, _) => store(cx, call)?,
        (O::GetDimensions, _) => measure(cx, call)?,
        (O::RenderTargetGetSampleCount, _) => {
            cx.builder.access(Instruction::new(Op::SampleCount, Type::Int), &Access::default()).into()
        }
        (O::RenderTargetGetSamplePosition | O::Texture2DMSGetSamplePosition, _) => {
            let texture = call.position("srv").map(|position| object(cx, call, position)).transpose()?;
            require_suited(texture.is_none_or(|texture| texture.dimension.is_multisampled()))?;
            let level = Some(call.int(cx, call.arguments.len() - 1)?);
            let access = Access { resource: texture.map(|texture| texture.value), level, ..Access::default() };
            let tuple = cx.builder.access(Instruction::of(Op::SamplePosition), &access);
            Held::numbers([0, 1].map(|axis| cx.builder.extract(Type::Float, tuple, axis)))
        }
        _ => return Ok(None),
    }))
}

/// None if all are 0.
fn offsets(cx: &mut Context<'_>, call: &Call<'_>, dimension: Dimension) -> Result<Values> {
    let Some(first) = call.position("offset0").filter(|_| !dimension.is_cube()) else { return Ok(Values::new()) };
    let offsets = call.run(cx, first, dimension.axes(), Type::Int)?;
    Ok(if offsets.iter().all(|&offset| cx.builder.constant(offset) == Some(0)) { Values::new() } else { offsets })
}

fn sample(cx: &mut Context<'_>, call: &Call<'_>, op: Op) -> Result<Held> {
    let (texture, sampler) = (object(cx, call, 0)?, object(cx, call, 1)?);
    let dimension = texture.dimension;
    let is_filtered =
        texture.kind == ResourceKind::Texture && dimension != Dimension::Buffer && !dimension.is_multisampled();
    let can_gather = dimension.axes() == 2 || dimension.is_cube();
    require_suited(is_filtered && sampler.kind == ResourceKind::Sampler && (op != Op::Gather || can_gather))?;
    require(!op.is_gradient() || cx.declared.has_quads(), "its stage has no derivatives")?;

    let count = if op == Op::LevelOfDetail { dimension.axes() } else { dimension.coordinates() };
    let (coordinates, offsets) = (call.run(cx, 2, count, Type::Float)?, offsets(cx, call, dimension)?);
    let mut floats = |names: &[&str], count| {
        let first = names.iter().find_map(|name| call.position(name));
        first.map_or(Ok(Values::new()), |first| call.run(cx, first, count, Type::Float))
    };
    let (ddx, ddy) = (floats(&["ddx0"], dimension.axes())?, floats(&["ddy0"], dimension.axes())?);
    let access = Access {
        resource: Some(texture.value),
        sampler: Some(sampler.value),
        coordinates: &coordinates,
        offsets: &offsets,
        level: floats(&["bias", "LOD", "lod"], 1)?.pop(),
        reference: floats(&["compareValue"], 1)?.pop(),
        ddx: &ddx,
        ddy: &ddy,
        clamp: floats(&["clamp"], 1)?.pop().filter(|&clamp| cx.builder.constant(clamp) != Some(0)),
        data: &[],
    };
    let request = match call.position("channel") {
        Some(position) => Instruction::of(op).with_channel(call.pick(position, &[0, 1, 2, 3])?),
        None if op != Op::Gather => Instruction::of(op),
        // Vulkan has no such gather, but in the formats that allow it the first channel is the whole texel.
        None if cx.declared.purpose == Purpose::Translation => Instruction::of(op).with_channel(0),
        None => Instruction::of(op).with_channel(RAW_CHANNEL),
    };
    let tuple = cx.builder.access(request, &access);
    if op == Op::LevelOfDetail {
        return Ok(cx.builder.extract(Type::Float, tuple, call.pick(5, &[1, 0])?).into());
    }
    texel(cx, call, texture, tuple, if access.reference.is_some() && op != Op::Gather { 1 } else { LANES })
}

/// The result of a fetch, whose tuple has so many components.
fn texel(cx: &mut Context<'_>, call: &Call<'_>, texture: Object, tuple: Value, components: u32) -> Result<Held> {
    let (ty, builder) = (call.ty()?, &mut cx.builder);
    let lane = |lane: u32| {
        let word = if texture.is_wide {
            let whole = builder.extract(Type::Int64, tuple, 0);
            split(builder, whole)[lane as usize % 2]
        } else {
            builder.extract(texture.texel_type(), tuple, lane % components)
        };
        from_word(builder, word, ty)
    };
    let mut parts: Values = (0..LANES).map(lane).collect();
    parts.push(builder.extract(Type::Int, tuple, Access::STATUS));
    Ok(Held::numbers(parts))
}

/// Those of a texel of a texture, or of a buffer, whichever the operation is for.
fn coordinates(cx: &mut Context<'_>, call: &Call<'_>, texture: Object) -> Result<Values> {
    let is_buffer = texture.dimension == Dimension::Buffer || texture.kind == ResourceKind::TextureBuffer;
    let has_texels =
        matches!(texture.kind, ResourceKind::Texture | ResourceKind::TypedView | ResourceKind::TextureBuffer);
    require_suited(has_texels && !texture.dimension.is_cube() && is_buffer == call.position("coord2").is_none())?;
    call.run(cx, call.position("coord0").unwrap_or(1), texture.dimension.coordinates().max(1), Type::Int)
}

fn load(cx: &mut Context<'_>, call: &Call<'_>) -> Result<Held> {
    let texture = object(cx, call, 0)?;
    let (coordinates, offsets) = (coordinates(cx, call, texture)?, offsets(cx, call, texture.dimension)?);
    let has_level =
        call.operation == Operation::TextureLoad && (!texture.is_view() || texture.dimension.is_multisampled());
    let level = if has_level { Some(call.int(cx, 1)?) } else { None };
    let access = Access {
        resource: Some(texture.value),
        coordinates: &coordinates,
        offsets: &offsets,
        level,
        ..Access::default()
    };
    let tuple = cx.builder.access(Instruction::of(if texture.is_view() { Op::LoadView } else { Op::Load }), &access);
    texel(cx, call, texture, tuple, LANES)
}

fn store(cx: &mut Context<'_>, call: &Call<'_>) -> Result<Held> {
    let (view, first) = (object(cx, call, 0)?, call.position("value0").expect("a store has values"));
    require_suited(view.is_view())?;
    let (coordinates, mut data) = (coordinates(cx, call, view)?, call.values(cx, first..first + LANES as usize)?);
    for value in &mut data {
        let word = to_word(&mut cx.builder, *value, view.return_type == ReturnType::Int);
        *value = cast(&mut cx.builder, word, view.texel_type());
    }
    if view.is_wide {
        data = Values::from_elem(cx.builder.join(Type::Int64, [data[0], data[1]]), 1);
    }
    let level = call.position("sampleIdx").map(|position| call.int(cx, position)).transpose()?;
    let access =
        Access { resource: Some(view.value), coordinates: &coordinates, level, data: &data, ..Access::default() };
    cx.builder.access(Instruction::of(Op::Store), &access);
    Ok(Held::numbers([]))
}

fn measure(cx: &mut Context<'_>, call: &Call<'_>) -> Result<Held> {
    let (resource, level) = (object(cx, call, 0)?, call.int(cx, 1)?);
    require_suited(resource.dimension != Dimension::None)?;
    let (builder, access) = (&mut cx.builder, Access { resource: Some(resource.value), ..Access::default() });
    let mut sizes = [builder.zero(); LANES as usize];
    if resource.dimension == Dimension::Buffer {
        sizes[0] = builder.access(Instruction::of(Op::BufferSize), &access);
        if resource.kind.is_raw() && resource.stride > 0 {
            sizes[0] = builder.binary_with(Op::UDiv, sizes[0], resource.stride);
        }
        return Ok(Held::numbers(sizes));
    }
    let tuple = builder.access(Instruction::of(Op::Size), &Access { level: Some(level), ..access });
    for lane in (0..resource.dimension.sizes()).chain([3]) {
        sizes[usize::from(lane)] = builder.extract(Type::Int, tuple, lane.into());
    }
    if resource.dimension.is_multisampled() {
        sizes[3] = builder.access(Instruction::new(Op::SampleCount, Type::Int), &access);
    }
    Ok(Held::numbers(sizes))
}
