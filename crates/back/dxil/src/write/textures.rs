//! Samples, loads, stores and measures textures and typed buffers.

use hlslc_bitcode::{CastOp, TypeId, ValueId};
use hlslc_interface::{Dimension, Resource, ResourceFlags, ResourceKind, ReturnType};
use hlslc_ir::{Access, FetchOp, Op, QueryOp, Type, Value};

use super::code::{Argument, Arguments, Key, arguments, llvm_type};
use super::context::Context;
use super::held::Held;
use super::values::{get, get_stored, handle};
use crate::immediate::FEEDBACK;
use crate::operation::Operation;

/// The validator refuses a constant bias outside these.
const BIAS_RANGE: [f32; 2] = [-16.0, 15.99];
/// The component of `GetDimensions` that counts the levels or the samples.
const COUNT: u32 = 3;

/// The type that a texel's components are moved as. One of 64 bits is two words.
fn texel_type(cx: &Context<'_>, resource: &Resource) -> TypeId {
    let is_narrow = resource.flags.contains(ResourceFlags::MINIMUM_PRECISION)
        || resource.flags.contains(ResourceFlags::HALF) && cx.code.callees.has_16_bit_types;
    match (resource.return_type, is_narrow) {
        (ReturnType::Float | ReturnType::Unorm | ReturnType::Snorm, true) => TypeId::HALF,
        (ReturnType::Float | ReturnType::Unorm | ReturnType::Snorm, false) => TypeId::FLOAT,
        (_, true) => TypeId::I16,
        (_, false) => TypeId::I32,
    }
}

/// Adds `values`, and then undefined ones up to `count`.
pub fn push_padded(cx: &mut Context<'_>, arguments: &mut Arguments, values: &[Value], count: usize) {
    arguments.extend((0..count).map(|position| Argument::from(values.get(position).map(|&value| get(cx, value)))));
}

pub fn fetch(cx: &mut Context<'_>, op: FetchOp, value: Value) {
    let (access, object) = (cx.function.access(value), cx.function.operand(value, 0));
    let (resource, mut arguments) = (cx.resource(object), Arguments::new());
    arguments.push(handle(cx, object).into());
    arguments.extend(access.sampler.map(|sampler| handle(cx, sampler).into()));
    let (operation, ty) = match op {
        FetchOp::LevelOfDetail => return level_of_detail(cx, value, &access, arguments),
        FetchOp::Load | FetchOp::LoadView => (load(cx, resource, &access, &mut arguments), texel_type(cx, resource)),
        _ => {
            let operation = sample(cx, op, value, resource.dimension, &mut arguments);
            let is_wide = operation == Operation::TextureGatherRaw && resource.flags.contains(ResourceFlags::WIDE);
            let ty = match access.reference {
                Some(_) => TypeId::FLOAT,
                None if is_wide => TypeId::I64,
                None => texel_type(cx, resource),
            };
            (operation, ty)
        }
    };
    let result = cx.code.call(operation, ty, &arguments);
    cx.hold(value, result);
}

fn load(cx: &mut Context<'_>, resource: &Resource, access: &Access<'_>, arguments: &mut Arguments) -> Operation {
    if resource.kind == ResourceKind::TextureBuffer || resource.dimension == Dimension::Buffer {
        push_padded(cx, arguments, access.coordinates, 2);
        return Operation::BufferLoad;
    }
    arguments.push(match access.level {
        Some(level) => get(cx, level).into(),
        None if resource.kind == ResourceKind::Texture || resource.dimension.is_multisampled() => 0.into(),
        None => Argument::Undefined,
    });
    push_padded(cx, arguments, access.coordinates, 3);
    push_padded(cx, arguments, access.offsets, 3);
    Operation::TextureLoad
}

fn sample(cx: &mut Context<'_>, op: FetchOp, value: Value, dimension: Dimension, all: &mut Arguments) -> Operation {
    let access = cx.function.access(value);
    let operation = match (op, access.reference.is_some()) {
        (FetchOp::Gather, false) if cx.function[value].channel() == Access::RAW => Operation::TextureGatherRaw,
        (FetchOp::Gather, false) => Operation::TextureGather,
        (FetchOp::Gather, true) => Operation::TextureGatherCmp,
        (FetchOp::SampleBias, false) => Operation::SampleBias,
        (FetchOp::SampleBias, true) => Operation::SampleCmpBias,
        (FetchOp::SampleLevel, false) => Operation::SampleLevel,
        (FetchOp::SampleLevel, true) => Operation::SampleCmpLevel,
        (FetchOp::SampleGradient, false) => Operation::SampleGrad,
        (FetchOp::SampleGradient, true) => Operation::SampleCmpGrad,
        (FetchOp::SampleCompareLevelZero, _) => Operation::SampleCmpLevelZero,
        (_, false) => Operation::Sample,
        (_, true) => Operation::SampleCmp,
    };
    push_padded(cx, all, access.coordinates, 4);
    for axis in 0..if op == FetchOp::Gather { 2 } else { 3 } {
        all.push(match access.offsets.get(usize::from(axis)) {
            Some(&offset) => get(cx, offset).into(),
            None if axis < dimension.axes() && !dimension.is_cube() => 0.into(),
            None => Argument::Undefined,
        });
    }
    if op == FetchOp::Gather && operation != Operation::TextureGatherRaw {
        all.push(u32::from(cx.function[value].channel()).into());
    }
    all.extend(access.reference.map(|reference| get(cx, reference).into()));
    all.extend(
        access.level.map(|level| if op == FetchOp::SampleBias { bias(cx, level) } else { get(cx, level).into() }),
    );
    if op == FetchOp::SampleGradient {
        push_padded(cx, all, access.ddx, 3);
        push_padded(cx, all, access.ddy, 3);
    }
    if all.len() < operation.class().parameters.len() {
        push_padded(cx, all, access.clamp.as_slice(), 1);
    }
    operation
}

fn bias(cx: &mut Context<'_>, value: Value) -> Argument {
    match cx.function.constant(value).map(f32::from_bits) {
        Some(bias) => bias.clamp(BIAS_RANGE[0], BIAS_RANGE[1]).to_bits().into(),
        None => get(cx, value).into(),
    }
}

#[cold]
pub fn feedback(cx: &mut Context<'_>, value: Value) {
    let (sample, (objects, numbers)) = (cx.function[value].sampling(), cx.function.operands(value).split_at(3));
    let (coordinates, mut rest) = numbers.split_at(cx.resource(objects[0]).dimension.coordinates().into());
    let mut all: Arguments = objects.iter().map(|&object| handle(cx, object).into()).collect();
    push_padded(cx, &mut all, coordinates, 4);
    if sample == Op::SampleGradient {
        push_padded(cx, &mut all, &rest[..2], 3);
        push_padded(cx, &mut all, &rest[2..4], 3);
        rest = &rest[4..];
    } else if sample == Op::SampleBias {
        all.push(bias(cx, rest[0]));
        rest = &rest[1..];
    }
    // A clamp of 0 changes nothing.
    let is_idle = sample != Op::SampleLevel && cx.function.constant(rest[rest.len() - 1]) == Some(0);
    push_padded(cx, &mut all, &rest[..rest.len() - usize::from(is_idle)], rest.len());
    cx.code.call(FEEDBACK.iter().find(|row| row.0 == sample).expect("it has a row").1, TypeId::VOID, &all);
}

/// Each of the two levels takes a call, which must stay where the gradient is.
fn level_of_detail(cx: &mut Context<'_>, value: Value, access: &Access<'_>, mut arguments: Arguments) {
    let axes = cx.resource(cx.function.operand(value, 0)).dimension.axes().into();
    push_padded(cx, &mut arguments, &access.coordinates[..axes], 3);
    let later = (value.index() + 1..cx.function.size()).map(Value::new).filter(|&it| cx.liveness.is_live(it));
    let parts = later.filter(|&it| cx.function.matches(it, Op::Extract) == Some([value]));
    for part in parts.take(cx.liveness.uses(value) as usize).collect::<Vec<_>>() {
        let is_clamped = u32::from(cx.function[part].component() == 0);
        let level =
            cx.code.call(Operation::CalculateLOD, TypeId::FLOAT, &[&arguments, &arguments![is_clamped][..]].concat());
        cx.hold(part, level);
    }
}

/// Whether all that a load read was resident.
pub fn is_mapped(cx: &mut Context<'_>, result: ValueId) -> ValueId {
    let status = cx.code.extract(result, Access::STATUS);
    cx.code.call(Operation::CheckAccessFullyMapped, TypeId::I32, &arguments![status])
}

/// A component of a texel, a size or a ballot.
pub fn extract(cx: &mut Context<'_>, value: Value) -> Held {
    if let Some(level_of_detail) = cx.find(value) {
        return level_of_detail;
    }
    let (tuple, component) = (cx.function.operand(value, 0), cx.function[value].component());
    let (whole, ty) = (cx.written(tuple), llvm_type(cx.function[value].ty));
    let op = cx.function[tuple].op;
    let id = match ty {
        TypeId::I64 if op == Op::Gather && cx.function[tuple].channel() == Access::RAW => {
            cx.code.extract(whole, component / 2)
        }
        // The words of all four texels would not fit.
        TypeId::I64 if component >= Access::STATUS => cx.code.module.zero(ty),
        TypeId::I64 => {
            let [low, high] = [component, component + 1].map(|word| cx.code.extract(whole, word));
            cx.code.join(low, high, ty)
        }
        _ if component == Access::STATUS => is_mapped(cx, whole),
        _ if component > Access::STATUS => cx.code.module.zero(ty),
        _ => cx.code.extract(whole, component),
    };
    let id = if op == Op::FloatSize { cx.code.cast(CastOp::UiToFp, id, TypeId::FLOAT) } else { id };
    let is_signed =
        cx.code.type_of(id) == TypeId::I16 && cx.resource(cx.function.operand(tuple, 0)).return_type == ReturnType::Int;
    Held::loaded(cx.code, id, is_signed, ty)
}

/// A store writes all four components, so those of a shorter texel repeat.
pub fn store(cx: &mut Context<'_>, value: Value) {
    let (access, view) = (cx.function.access(value), cx.function.operand(value, 0));
    let (resource, mut arguments, mut words) = (cx.resource(view), Arguments::new(), Arguments::new());
    let (ty, is_buffer) = (texel_type(cx, resource), resource.dimension == Dimension::Buffer);
    arguments.push(handle(cx, view).into());
    push_padded(cx, &mut arguments, access.coordinates, if is_buffer { 2 } else { 3 });
    for &component in access.data {
        if cx.function[component].ty == Type::Int64 {
            let wide = get(cx, component);
            words.extend([false, true].map(|is_high| cx.code.word(wide, is_high).into()));
        } else {
            words.push(get_stored(cx, component, ty).into());
        }
    }
    arguments.extend(words.iter().copied().cycle().take(4).chain([0b1111.into()]));
    let operation = if resource.dimension.is_multisampled() {
        arguments.push(access.level.map_or(0.into(), |sample| get(cx, sample).into()));
        Operation::TextureStoreSample
    } else if is_buffer {
        Operation::BufferStore
    } else {
        Operation::TextureStore
    };
    cx.code.call(operation, ty, &arguments);
}

fn dimensions(cx: &mut Context<'_>, object: Value, level: Option<Value>) -> ValueId {
    let (resource, handle) = (cx.resource(object), handle(cx, object));
    let level = match level {
        _ if resource.dimension == Dimension::Buffer || resource.dimension.is_multisampled() => None,
        Some(level) => Some(get(cx, level)),
        None => Some(cx.code.module.i32(0)),
    };
    let key = Key::Call(Operation::GetDimensions, TypeId::VOID, handle, level);
    cx.code.once(key, |code| code.call(Operation::GetDimensions, TypeId::VOID, &arguments![handle, level]))
}

pub fn measure(cx: &mut Context<'_>, op: QueryOp, value: Value) -> ValueId {
    let Access { resource, level, .. } = cx.function.access(value);
    let count = match (op, resource) {
        (QueryOp::Size | QueryOp::FloatSize, Some(object)) => return dimensions(cx, object, level),
        (QueryOp::SamplePosition, _) => {
            let arguments = arguments![resource.map(|it| handle(cx, it)), level.map(|it| get(cx, it))];
            return match resource {
                Some(_) => cx.code.call(Operation::Texture2DMSGetSamplePosition, TypeId::VOID, &arguments),
                None => cx.code.call(Operation::RenderTargetGetSamplePosition, TypeId::VOID, &arguments[1..]),
            };
        }
        (QueryOp::BufferSize | QueryOp::SampleCount, Some(object)) => {
            let all = dimensions(cx, object, None);
            cx.code.extract(all, if op == QueryOp::SampleCount { COUNT } else { 0 })
        }
        (QueryOp::SampleCount, None) => cx.code.call(Operation::RenderTargetGetSampleCount, TypeId::VOID, &[]),
        _ => unreachable!("{op:?} is not made for DXIL"),
    };
    cx.code.cast(CastOp::UiToFp, count, llvm_type(cx.function[value].ty))
}
