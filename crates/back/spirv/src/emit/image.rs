//! Samples, loads, stores and measures images.

use hlslc_interface::{Dimension, ResourceFlags, ResourceKind};
use hlslc_ir::{Access, FetchOp, Op, QueryOp, Value};
use spirv::{Capability, Decoration, ImageOperands, Op as Spv, StorageClass};

use super::context::Context;
use super::memory;
use super::values::{ZERO, descriptor, kind_of, scalar, vector_as};
use crate::declare::formats::texel_kind;
use crate::declare::resources::Part;
use crate::lanes::{Held, Lanes, construct, gather};
use crate::options::SAMPLE_COUNT_ID;
use crate::path::{self, Path};
use crate::peephole::of_either_sign;
use crate::writer::{Id, Ids, Kind};

/// Direct3D's standard patterns for 1, 2, 4, 8 and 16 samples, one after another, in sixteenths of a pixel.
#[rustfmt::skip]
const SAMPLE_POSITIONS: [[i8; 2]; 31] = [
    [0, 0],
    [4, 4], [-4, -4],
    [-2, -6], [6, -2], [-6, 2], [2, 6],
    [1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7],
    [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
    [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
];

/// A loaded image or sampler.
#[derive(Clone, Copy)]
struct Loaded {
    id: Id,
    ty: Id,
    has_format: bool,
    is_non_uniform: bool,
    /// The combined descriptor that the image is a half of.
    combined: Option<Id>,
}

fn load(cx: &mut Context<'_, '_>, object: Value) -> Loaded {
    let (declared, path) = descriptor(cx, object, Part::Whole);
    let pointer = path.pointer_to(cx.writer(), declared.ty, &path.chain);
    let id = cx.writer().shared_value(Spv::Load, declared.ty, &[pointer]);
    let (ty, combined) = declared.combined_image.map_or((declared.ty, None), |image| (image, Some(id)));
    let id = combined.map_or(id, |combined| cx.writer().shared_value(Spv::Image, ty, &[combined]));
    if path.is_non_uniform {
        combined.into_iter().chain([id]).for_each(|id| cx.writer().decorate(id, Decoration::NonUniform, &[]));
    }
    Loaded { id, ty, has_format: declared.has_format, is_non_uniform: path.is_non_uniform, combined }
}

/// An acceleration structure.
pub fn scene(cx: &mut Context<'_, '_>, object: Value) -> Id {
    load(cx, object).id
}

/// Coordinates, which may have a sign or none.
fn integers(cx: &mut Context<'_, '_>, values: &[Value]) -> Id {
    let id = vector_as(cx, values, Kind::Uint);
    of_either_sign(cx.writer(), id)
}

/// Whether a sampler is the one in a texture's combined descriptor.
fn are_halves(cx: &Context<'_, '_>, texture: Value, sampler: Value) -> bool {
    let function = cx.function;
    cx.globals.resources.share_a_binding(function[texture].resource(), function[sampler].resource())
        && function.operands(texture) == function.operands(sampler)
}

fn combine(cx: &mut Context<'_, '_>, image: Loaded, sampler: Value) -> Id {
    let sampler = load(cx, sampler);
    let ty = cx.writer().ty(Spv::TypeSampledImage, &[image.ty]);
    let id = cx.writer().value(Spv::SampledImage, ty, &[image.id, sampler.id]);
    if image.is_non_uniform || sampler.is_non_uniform {
        cx.writer().decorate(id, Decoration::NonUniform, &[]);
    }
    id
}

pub fn measure(cx: &mut Context<'_, '_>, op: QueryOp, value: Value) {
    let (instruction, access) = (cx.function[value], cx.function.access(value));
    let object = || access.resource.expect("only the render target is measured with no resource");
    let whole = |id, kind, width| Held { id, kind, width, lane: 0 };
    cx.held[value] = match op {
        QueryOp::SampleCount => {
            let count = sample_count(cx, access.resource);
            let (kind, lanes) = (kind_of(instruction.ty), &mut cx.lanes(1));
            whole(if kind == Kind::Float { lanes.apply(Spv::ConvertUToF, kind, &[count]) } else { count }, kind, 1)
        }
        QueryOp::SamplePosition => whole(sample_position(cx, &access), Kind::Float, 2),
        QueryOp::Size => whole(size(cx, object(), access.level), Kind::Uint, 4),
        QueryOp::FloatSize => {
            let size = size(cx, object(), access.level);
            whole(cx.lanes(4).apply(Spv::ConvertUToF, Kind::Float, &[size]), Kind::Float, 4)
        }
        QueryOp::BufferSize => match cx.resource(object()).kind {
            ResourceKind::Texture | ResourceKind::TypedView => {
                whole(query(cx, Spv::ImageQuerySize, object(), None, 1), Kind::Uint, 1)
            }
            _ => whole(memory::size(cx, object()), Kind::Uint, 1),
        },
        QueryOp::BufferStride => {
            let buffer = cx.resource(object());
            let stride = cx.globals.resources.blocks.stride(buffer);
            whole(cx.writer().uint(stride), Kind::Uint, 1)
        }
    };
}

pub fn read(cx: &mut Context<'_, '_>, op: FetchOp, value: Value) {
    let (access, object) = (cx.function.access(value), cx.function.operand(value, 0));
    cx.held[value] = match op {
        FetchOp::Load if cx.resource(object).kind == ResourceKind::TextureBuffer => {
            Held { id: memory::read_row(cx, object, access.coordinates[0]), kind: Kind::Uint, width: 4, lane: 0 }
        }
        FetchOp::Load if access.coordinates.is_empty() => read_subpass(cx, object, access.level),
        _ => fetch(cx, op, value, object, &access),
    };
}

/// The texel of an input attachment at this pixel.
fn read_subpass(cx: &mut Context<'_, '_>, attachment: Value, sample: Option<Value>) -> Held {
    let kind = texel_kind(cx.resource(attachment));
    let mut operands = Ids::from_slice(&[load(cx, attachment).id, cx.writer().constants(Kind::Int, [0, 0])]);
    if let Some(sample) = sample {
        operands.extend([ImageOperands::SAMPLE.bits(), scalar(cx, sample)]);
    }
    let id = cx.lanes(4).apply(Spv::ImageRead, kind, &operands);
    Held { id, kind, width: 4, lane: 0 }
}

pub fn store(cx: &mut Context<'_, '_>, value: Value) {
    let (access, view) = (cx.function.access(value), cx.function.operand(value, 0));
    let (kind, image) = (texel_kind(cx.resource(view)), load(cx, view));
    let texel: [Value; 4] = std::array::from_fn(|lane| access.data[lane % access.data.len()]);
    let mut operands = Ids::from_slice(&[image.id, integers(cx, access.coordinates), vector_as(cx, &texel, kind)]);
    optional_operands(cx, Op::Store, cx.resource(view).dimension, &access, &mut operands);
    if !image.has_format {
        cx.writer().require(Capability::StorageImageWriteWithoutFormat);
    }
    cx.writer().statement(Spv::ImageWrite, &operands);
}

/// The plain instruction, and the one that gives a residency code too.
fn opcodes(op: FetchOp, access: &Access<'_>) -> [Spv; 2] {
    match op {
        FetchOp::SampleBias if access.reference.is_some() => opcodes(FetchOp::SampleCompare, access),
        FetchOp::SampleLevel | FetchOp::SampleGradient if access.reference.is_some() => {
            opcodes(FetchOp::SampleCompareLevelZero, access)
        }
        FetchOp::Sample | FetchOp::SampleBias => [Spv::ImageSampleImplicitLod, Spv::ImageSparseSampleImplicitLod],
        FetchOp::SampleLevel | FetchOp::SampleGradient => {
            [Spv::ImageSampleExplicitLod, Spv::ImageSparseSampleExplicitLod]
        }
        FetchOp::SampleCompare => [Spv::ImageSampleDrefImplicitLod, Spv::ImageSparseSampleDrefImplicitLod],
        FetchOp::SampleCompareLevelZero => [Spv::ImageSampleDrefExplicitLod, Spv::ImageSparseSampleDrefExplicitLod],
        FetchOp::Gather if access.reference.is_some() => [Spv::ImageDrefGather, Spv::ImageSparseDrefGather],
        FetchOp::Gather => [Spv::ImageGather, Spv::ImageSparseGather],
        FetchOp::LoadView => [Spv::ImageRead, Spv::ImageSparseRead],
        FetchOp::LevelOfDetail => [Spv::ImageQueryLod; 2],
        FetchOp::Load => [Spv::ImageFetch, Spv::ImageSparseFetch],
    }
}

fn fetch(cx: &mut Context<'_, '_>, op: FetchOp, value: Value, object: Value, access: &Access<'_>) -> Held {
    let (instruction, resource, image) = (cx.function[value], cx.resource(object), load(cx, object));
    let (kind, width) = match instruction.op {
        Op::LevelOfDetail => (Kind::Float, 2),
        op if access.reference.is_some() && op != Op::Gather => (texel_kind(resource), 1),
        _ => (texel_kind(resource), 4),
    };
    let source = match (access.sampler, image.combined) {
        (Some(sampler), Some(combined)) if are_halves(cx, object, sampler) => combined,
        (Some(sampler), _) => combine(cx, image, sampler),
        (None, _) => image.id,
    };
    let coordinates = if access.sampler.is_some() {
        vector_as(cx, access.coordinates, Kind::Float)
    } else {
        integers(cx, access.coordinates)
    };
    let mut operands = Ids::from_slice(&[source, coordinates]);
    match (access.reference, instruction.op) {
        (Some(reference), _) => operands.push(vector_as(cx, &[reference], Kind::Float)),
        // A view that is gathered raw has one channel, of integers.
        (_, Op::Gather) => operands.push(cx.writer().uint((instruction.channel() % Access::RAW).into())),
        (_, Op::LevelOfDetail) => cx.writer().require(Capability::ImageQuery),
        (_, Op::LoadView) if !image.has_format => cx.writer().require(Capability::StorageImageReadWithoutFormat),
        _ => {}
    }
    optional_operands(cx, instruction.op, resource.dimension, access, &mut operands);

    let ([plain, sparse], writer) = (opcodes(op, access), &mut cx.globals.writer);
    let ty = writer.numeric(kind, width.into());
    let Some(status) = cx.statuses.get_mut(&value) else {
        let id = writer.value(plain, ty, &operands);
        if resource.flags.contains(ResourceFlags::MINIMUM_PRECISION) && instruction.op != Op::LevelOfDetail {
            writer.decorate(id, Decoration::RelaxedPrecision, &[]);
        }
        return Held { id, kind, width, lane: 0 };
    };
    writer.require(Capability::SparseResidency);
    let code = writer.numeric(Kind::Uint, 1);
    let pair = writer.ty(Spv::TypeStruct, &[code, ty]);
    let both = writer.value(sparse, pair, &operands);
    *status = writer.value(Spv::CompositeExtract, code, &[both, 0]);
    Held { id: writer.value(Spv::CompositeExtract, ty, &[both, 1]), kind, width, lane: 0 }
}

fn optional_operands(cx: &mut Context<'_, '_>, op: Op, dimension: Dimension, access: &Access<'_>, operands: &mut Ids) {
    let level = [access.level.unwrap_or(ZERO)];
    let is_fetch = op == Op::Load && dimension != Dimension::Buffer;
    let is_constant = access.offsets.iter().all(|&offset| cx.function.constant(offset).is_some());
    let has_offsets = !access.offsets.is_empty();
    // In the order of their bits.
    let parts = [
        (op == Op::SampleBias, ImageOperands::BIAS, &level[..], Kind::Float),
        (matches!(op, Op::SampleLevel | Op::SampleCompareLevelZero), ImageOperands::LOD, &level, Kind::Float),
        (is_fetch && !dimension.is_multisampled(), ImageOperands::LOD, &level, Kind::Uint),
        (op == Op::SampleGradient, ImageOperands::GRAD, access.ddx, Kind::Float),
        (op == Op::SampleGradient, ImageOperands::GRAD, access.ddy, Kind::Float),
        (has_offsets && is_constant, ImageOperands::CONST_OFFSET, access.offsets, Kind::Int),
        (has_offsets && !is_constant, ImageOperands::OFFSET, access.offsets, Kind::Int),
        (dimension.is_multisampled(), ImageOperands::SAMPLE, &level, Kind::Uint),
        (access.clamp.is_some(), ImageOperands::MIN_LOD, access.clamp.as_slice(), Kind::Float),
    ];
    let (start, mut mask) = (operands.len(), ImageOperands::NONE);
    for (_, bit, values, kind) in parts.into_iter().filter(|part| part.0) {
        mask |= bit;
        let is_offset = bit.intersects(ImageOperands::CONST_OFFSET | ImageOperands::OFFSET);
        operands.push(if is_offset { offsets(cx, values) } else { vector_as(cx, values, kind) });
    }
    if mask.contains(ImageOperands::OFFSET) {
        cx.writer().require(Capability::ImageGatherExtended);
    }
    if mask.contains(ImageOperands::MIN_LOD) {
        cx.writer().require(Capability::MinLod);
    }
    if !mask.is_empty() {
        operands.insert(start, mask.bits());
    }
}

/// A gather takes any number for an offset, and obeys its low six bits, which are signed.
fn offsets(cx: &mut Context<'_, '_>, values: &[Value]) -> Id {
    const IGNORED_BITS: u32 = 26;
    if let Some(constants) = values.iter().map(|&value| cx.function.constant(value)).collect::<Option<Ids>>() {
        let wrapped = constants.iter().map(|bits| ((bits << IGNORED_BITS) as i32 >> IGNORED_BITS) as u32);
        return cx.writer().constants(Kind::Int, wrapped.map(u64::from));
    }
    let bits = vector_as(cx, values, Kind::Uint);
    let lanes = &mut cx.lanes(values.len());
    let raised = lanes.integer_with(Spv::ShiftLeftLogical, bits, IGNORED_BITS);
    let wrapped = lanes.integer_with(Spv::ShiftRightArithmetic, raised, IGNORED_BITS);
    lanes.cast(wrapped, Kind::Uint, Kind::Int)
}

fn query(cx: &mut Context<'_, '_>, op: Spv, image: Value, level: Option<Id>, width: u8) -> Id {
    let operands: Ids = [load(cx, image).id].into_iter().chain(level).collect();
    cx.writer().require(Capability::ImageQuery);
    cx.lanes(width.into()).apply(op, Kind::Uint, &operands)
}

/// Three sizes and the number of levels. A level that the image lacks has no size.
fn size(cx: &mut Context<'_, '_>, image: Value, level: Option<Value>) -> Id {
    let (resource, level) = (cx.resource(image), level.unwrap_or(ZERO));
    let (width, has_levels) =
        (resource.dimension.sizes(), resource.kind == ResourceKind::Texture && !resource.dimension.is_multisampled());
    let wanted = if has_levels { Some(scalar(cx, level)) } else { None };
    let id = query(cx, if has_levels { Spv::ImageQuerySizeLod } else { Spv::ImageQuerySize }, image, wanted, width);
    let levels = if has_levels { query(cx, Spv::ImageQueryLevels, image, None, 1) } else { cx.writer().uint(1) };
    let checked = if cx.function.constant(level) == Some(0) { None } else { wanted };
    let lanes = &mut cx.lanes(1);
    let is_missing = checked.map(|level| lanes.apply(Spv::UGreaterThanEqual, Kind::Bool, &[level, levels]));
    let [x, y, z] = [0, 1, 2].map(|lane| {
        let held = Held { id, kind: Kind::Uint, width, lane };
        let size = if lane < width { gather(lanes.writer, &[held], Kind::Uint) } else { lanes.uint(0) };
        is_missing.map_or(size, |is_missing| lanes.replace(is_missing, 0, size))
    });
    construct(lanes.writer, Kind::Uint, &[x, y, z, levels])
}

fn sample_count(cx: &mut Context<'_, '_>, image: Option<Value>) -> Id {
    if let Some(image) = image {
        return query(cx, Spv::ImageQuerySamples, image, None, 1);
    }
    let writer = &mut cx.globals.writer;
    *cx.globals.sample_count.get_or_insert_with(|| {
        let ty = writer.numeric(Kind::Uint, 1);
        let count = writer.global(Spv::SpecConstant, ty, &[1]);
        writer.name(count, "rasterizer.samples");
        writer.decorate(count, Decoration::SpecId, &[SAMPLE_COUNT_ID]);
        count
    })
}

fn sample_position(cx: &mut Context<'_, '_>, access: &Access<'_>) -> Id {
    let (count, sample) = (sample_count(cx, access.resource), scalar(cx, access.level.unwrap_or(ZERO)));
    let writer = &mut cx.globals.writer;
    let table = *cx.globals.sample_positions.get_or_insert_with(|| {
        let bits = |sixteenths: i8| u64::from((f32::from(sixteenths) / 16.0).to_bits());
        let (pair, rows) =
            (writer.numeric(Kind::Float, 2), SAMPLE_POSITIONS.map(|it| writer.constants(Kind::Float, it.map(bits))));
        let ty = writer.array(pair, rows.len() as u32);
        let initial = writer.global(Spv::ConstantComposite, ty, &rows);
        writer.variable(StorageClass::Private, ty, Some(initial))
    });
    let lanes = &mut Lanes::single(writer);
    let first = lanes.integer_with(Spv::ISub, count, 1);
    let index = lanes.integer(Spv::IAdd, first, sample);
    let faults = [
        lanes.apply(Spv::UGreaterThanEqual, Kind::Bool, &[sample, count]),
        lanes.test_with(Spv::UGreaterThanEqual, index, SAMPLE_POSITIONS.len() as u32),
    ];
    let index = faults.into_iter().fold(index, |index, is_faulty| lanes.replace(is_faulty, 0, index));
    let row = Path { width: 2, ..Path::scalar(StorageClass::Private, Kind::Float, &[table, index]) };
    path::load(writer, &[row.clone(), Path { lane: 1, ..row }], Kind::Float)
}
