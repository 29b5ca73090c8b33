//! The methods of textures and buffers, and `tex2D` and its like, whose sampler stands for a texture too.

use hlslc_interface::Dimension;
use hlslc_ir::{Access, Address, Builder, Function, Instruction, Op, Range, Type, Value};
use hlslc_sema::intrinsic::TexMode;
use hlslc_sema::layout::{Layout, Packing};
use hlslc_sema::method::{Method, MethodCall};
use hlslc_sema::types::{Majority, Object, ScalarType, TypeId};
use smallvec::{SmallVec, smallvec};

use super::system::atomic;
use crate::emit::{Emitter, Values, Wide, access, exported, from_words, ir_type, lanewise, read_texel, scalar_of};
use crate::error::{Result, fail, message};
use crate::lvalue::{Lvalue, Root, Store, read, write};

/// The evaluated arguments of a method call. Those that it lacks are empty.
pub struct Arguments<'a> {
    pub call: &'a MethodCall,
    pub result: TypeId,
    pub resource: Value,
    pub object: Object,
    pub sampler: Option<Value>,
    pub at: Values,
    pub level: Option<Value>,
    pub compare: Option<Value>,
    pub value: Values,
    pub gradients: [Values; 2],
    /// All of them, one after another.
    pub offsets: Values,
    pub clamp: Option<Value>,
}

/// What a method gives.
pub struct Answer {
    /// The result, or the values of the `out` arguments.
    pub values: Values,
    /// Unless it is not asked for, or all is resident.
    pub status: Option<Value>,
}

pub fn texture_method(code: &mut Emitter<'_>, dimension: Dimension, mut arguments: Arguments<'_>) -> Answer {
    let Arguments { call, result, .. } = arguments;
    let is_writable = arguments.object.kind.register_letter() == Some(b'u');
    let instruction = match call.method {
        Method::Sample => Instruction::of(Op::Sample),
        Method::SampleBias => Instruction::of(Op::SampleBias),
        Method::SampleLevel => Instruction::of(Op::SampleLevel),
        Method::SampleGrad => Instruction::of(Op::SampleGradient),
        Method::SampleCmp => Instruction::of(Op::SampleCompare),
        Method::SampleCmpLevelZero => Instruction::of(Op::SampleCompareLevelZero),
        Method::Gather(channel) | Method::GatherCmp(channel) => Instruction::of(Op::Gather).with_channel(channel as u8),
        Method::CalculateLevelOfDetail | Method::CalculateLevelOfDetailUnclamped => Instruction::of(Op::LevelOfDetail),
        Method::GetSamplePosition => Instruction::of(Op::SamplePosition),
        Method::Load if is_writable => Instruction::of(Op::LoadView),
        Method::Load => {
            if arguments.at.len() > dimension.coordinates().into() {
                arguments.level = arguments.at.pop();
            }
            if code.target.has_load_offsets && arguments.offsets.iter().any(|&offset| code.constant(offset).is_none()) {
                for (coordinate, offset) in arguments.at.iter_mut().zip(std::mem::take(&mut arguments.offsets)) {
                    *coordinate = code.builder.binary(Op::IAdd, *coordinate, offset);
                }
            }
            Instruction::of(Op::Load)
        }
        _ => return Answer { values: texture_dimensions(code, dimension, &arguments), status: None },
    };
    let op = instruction.op;
    let may_vary = if op == Op::Gather { code.target.has_gather_offsets } else { code.target.has_sample_offsets };
    if !may_vary {
        arguments.offsets.iter().for_each(|&offset| code.make_offset_constant(offset));
    }
    if let Some(sample) = arguments.level
        && dimension.is_multisampled()
        && !code.target.indexes_samples
        && code.constant(sample).is_none()
    {
        code.make_offset_constant(sample);
        arguments.level = Some(code.builder.faulty(Type::Int, message::sample_not_literal(code.location())));
    }
    let is_sample = arguments.sampler.is_some() && !matches!(op, Op::Gather | Op::LevelOfDetail);
    let takes_integers = code.target.samples_integers && arguments.compare.is_none();
    if is_sample
        && !takes_integers
        && !code.types.component_scalar(arguments.object.element, 0).is_some_and(ScalarType::is_float)
    {
        arguments.at[0] = code.builder.faulty(Type::Float, message::integer_sample(code.location()));
    }
    let mut parts = Access {
        resource: Some(arguments.resource),
        sampler: arguments.sampler,
        coordinates: &arguments.at,
        offsets: nonzero(code, &arguments.offsets),
        level: arguments.level,
        reference: arguments.compare,
        ddx: &arguments.gradients[0],
        ddy: &arguments.gradients[1],
        // A clamp of 0 changes nothing, and without one the shader needs no tiled resources.
        clamp: arguments.clamp.filter(|&clamp| code.constant(clamp).map(f32::from_bits) != Some(0.0)),
        data: &[],
    };
    // The outcome of a comparison has full precision, whatever the texels have.
    let is_widened =
        arguments.compare.is_some() && scalar_of(result).is_minimum_precision() && ir_type(result) == Type::Float;
    let result =
        if is_widened { TypeId::vector(ScalarType::Float, code.types.components(result) as u8) } else { result };
    if call.offsets.len() > 1 {
        let mut tuples = Values::new();
        for offsets in arguments.offsets.chunks(dimension.axes().into()) {
            parts.offsets = nonzero(code, offsets);
            tuples.push(access(code, instruction, &parts));
        }
        return gather_apart(code, result, call, &tuples);
    }
    let tuple = access(code, instruction, &parts);
    let values = match call.method {
        Method::CalculateLevelOfDetailUnclamped => Values::from_slice(&[code.builder.extract(Type::Float, tuple, 1)]),
        _ => read_texel(code, tuple, result),
    };
    Answer { values, status: call.status.map(|_| code.builder.extract(Type::Int, tuple, Access::STATUS)) }
}

fn nonzero<'a>(code: &Emitter<'_>, offsets: &'a [Value]) -> &'a [Value] {
    if offsets.iter().all(|&offset| offset == code.zero()) { &[] } else { offsets }
}

/// With an offset for each texel, each comes from a gather of its own.
fn gather_apart(code: &mut Emitter<'_>, result: TypeId, call: &MethodCall, tuples: &[Value]) -> Answer {
    let values = tuples.iter().enumerate().map(|(lane, &tuple)| read_texel(code, tuple, result)[lane]).collect();
    let builder = &mut code.builder;
    // The status is that of the first gather that met an unmapped tile.
    let status = call.status.and_then(|_| {
        let statuses: Values = tuples.iter().map(|&tuple| builder.extract(Type::Int, tuple, Access::STATUS)).collect();
        statuses.into_iter().reduce(|earlier, later| {
            let is_mapped = builder.unary(Op::IsMapped, earlier);
            builder.select(is_mapped, later, earlier)
        })
    });
    Answer { values, status }
}

fn texture_dimensions(code: &mut Emitter<'_>, dimension: Dimension, arguments: &Arguments<'_>) -> Values {
    /// The component of `Size` that counts the mip levels.
    const LEVELS: u32 = 3;
    if dimension == Dimension::Buffer {
        return buffer_dimensions(code, arguments);
    }
    let (ty, level) = (output_type(code, arguments.call), arguments.level.or(Some(code.zero())));
    let resource = Access { resource: Some(arguments.resource), ..Access::default() };
    let size = Instruction::of(if ty == Type::Int { Op::Size } else { Op::FloatSize });
    let tuple = code.builder.access(size, &Access { level, ..resource });
    let mut values: Values = (0..dimension.sizes()).map(|axis| code.builder.extract(ty, tuple, axis.into())).collect();
    if dimension == Dimension::TextureCubeArray && ty != Type::Int && !code.target.has_widths() {
        code.refuse_with(&values[values.len() - 1..], |at, _| message::float_cube_count(at));
    }
    if arguments.call.outputs.len() > values.len() {
        values.push(if dimension.is_multisampled() && !code.target.indexes_samples {
            // No instruction asks for it, and the declaration says it.
            let declared = code.builder.int(arguments.object.number.into());
            as_type(code, ty, declared)
        } else if dimension.is_multisampled() {
            code.builder.access(Instruction::new(Op::SampleCount, ty), &resource)
        } else {
            code.builder.extract(ty, tuple, LEVELS)
        });
    }
    values
}

pub fn buffer_method(store: &mut Store, code: &mut Emitter<'_>, arguments: &Arguments<'_>) -> Result<Answer> {
    let (&Arguments { call, result, resource: buffer, object, .. }, zero) = (arguments, code.zero());
    let at = arguments.at.first().copied().unwrap_or(zero);
    let (element, offset) = if call.method == Method::Load { (at, zero) } else { (zero, at) };
    let (near, skipped) = shared_offset(code, offset);
    let address = |bytes: u32| Address { object: buffer, element, offset: near, bytes: skipped + bytes };
    let values = match call.method {
        Method::Load => {
            let mut lvalue = Lvalue::element(buffer, object, element);
            if let (Root::Memory(memory), false) = (&mut lvalue.root, code.target.has_typed_buffers) {
                let is_as_declared = code.target.raw_matrices_as_declared && !object.element.is_matrix();
                memory.layout.packing = if is_as_declared { Packing::Tight } else { Packing::TightRows };
            }
            read(store, code, &lvalue)?
        }
        Method::LoadWords => {
            let op = if object.kind.register_letter() == Some(b'u') { Op::LoadMemory } else { Op::LoadBuffer };
            let mut values = Values::new();
            for (ty, first) in raw_places(code, result, Majority::Row)? {
                let load = |builder: &mut Builder, ty, bytes| builder.load(op, ty, address(first + bytes));
                values.push(from_words(&mut code.builder, ty, Wide::AsWords, load));
            }
            values
        }
        Method::StoreWords => {
            let stored = code.program.type_of(call.value.expect("a store has a value"));
            for ((_, first), &value) in raw_places(code, stored, call.majority)?.into_iter().zip(&arguments.value) {
                for (bytes, word) in [first, first + 4].into_iter().zip(exported(code, value, Wide::AsWords)) {
                    code.builder.store(address(bytes), word);
                }
            }
            Values::new()
        }
        Method::Interlocked(kind) => {
            let data: Values = arguments.compare.into_iter().chain(arguments.value.iter().copied()).collect();
            let ty = call.value.map_or(TypeId::UINT, |value| code.program.type_of(value));
            let access = Access { resource: Some(buffer), coordinates: &[offset], data: &data, ..Access::default() };
            let old = atomic(code, kind, ty, &access);
            code.program[call.outputs].iter().map(|it| code.builder.convert(Op::Bitcast, ir_type(it.ty), old)).collect()
        }
        Method::IncrementCounter => smallvec![count(code, Op::IncrementCounter, buffer)],
        Method::DecrementCounter => smallvec![count(code, Op::DecrementCounter, buffer)],
        Method::Append => {
            let last = Lvalue::element(buffer, object, count(code, Op::IncrementCounter, buffer));
            write(store, code, &last, &arguments.value)?;
            Values::new()
        }
        Method::Consume => {
            let last = Lvalue::element(buffer, object, count(code, Op::DecrementCounter, buffer));
            read(store, code, &last)?
        }
        _ => buffer_dimensions(code, arguments),
    };
    let is_asked = call.status.is_some() && !code.target.buffers_are_resident;
    Ok(Answer {
        values,
        status: if is_asked { Some(code.builder.load(Op::BufferStatus, Type::Int, address(0))) } else { None },
    })
}

/// The type and the offset of each component of a value in a raw buffer. `majority` is for a matrix outside any struct.
fn raw_places(code: &mut Emitter<'_>, ty: TypeId, majority: Majority) -> Result<SmallVec<[(Type, u32); 4]>> {
    code.spend(code.types.components(ty))?;
    let packing = match (code.target.raw_matrices_by_rows, code.target.raw_matrices_as_declared) {
        (true, _) => Packing::TightRows,
        (_, true) => Packing::Tight,
        _ => Packing::TightColumns,
    };
    let (layout, mut places) = (Layout { ty, majority, packing }, SmallVec::new());
    code.types.for_each_component(ty, &mut |scalar| {
        places.push((ir_type(scalar), layout.component_offset(code.types, places.len() as u32)));
    });
    Ok(places)
}

fn count(code: &mut Emitter<'_>, op: Op, buffer: Value) -> Value {
    code.builder.emit(Instruction::new(op, Type::Int), &[buffer])
}

fn output_type(code: &Emitter<'_>, call: &MethodCall) -> Type {
    code.program[call.outputs].first().map_or(Type::Int, |output| ir_type(output.ty))
}

/// The length, and the stride if that is asked for.
fn buffer_dimensions(code: &mut Emitter<'_>, &Arguments { call, resource, object, .. }: &Arguments<'_>) -> Values {
    let (ty, resource) = (output_type(code, call), Access { resource: Some(resource), ..Access::default() });
    let mut values: Values = smallvec![code.builder.access(Instruction::of(Op::BufferSize), &resource)];
    if call.outputs.len() > 1 && code.target.has_typed_buffers {
        values.push(code.builder.access(Instruction::of(Op::BufferStride), &resource));
    } else if call.outputs.len() > 1 {
        let layout = Layout { ty: object.element, majority: object.majority, packing: Packing::Tight };
        values.push(code.builder.int(layout.size(code.types)));
    }
    values.into_iter().map(|value| as_type(code, ty, value)).collect()
}

fn as_type(code: &mut Emitter<'_>, ty: Type, count: Value) -> Value {
    if ty == Type::Int { count } else { code.builder.convert(Op::UToF, ty, count) }
}

/// Words that lie close together share an offset, so that one instruction can move them. This gives it, and the bytes
/// after it. An address does not wrap, so a negative offset must not be one that those bytes make valid.
fn shared_offset(function: &Function, offset: Value) -> (Value, u32) {
    let (near, bytes) = function.split_offset(offset);
    let stride = function.matches(near, Op::IMul).and_then(|[_, stride]| function.constant(stride));
    let cannot_wrap = || stride.is_some_and(|stride| bytes < stride) || Range::of(function, near).is_natural();
    if bytes < 16 && bytes % 4 == 0 && cannot_wrap() { (near, bytes) } else { (offset, 0) }
}

pub fn sample(code: &mut Emitter<'_>, dimension: Dimension, mode: TexMode, operands: &[Values]) -> Result<Values> {
    let (sampler, at, is_planar) = (operands[0][0], &operands[1], !code.target.has_texture_objects);
    // Without texture objects a line is sampled as a plane, with the second coordinate if there is one.
    let axes = usize::from(dimension.axes()).max(if is_planar { at.len().min(2) } else { 1 });
    let mut coordinates = Values::from_slice(&at[..axes]);
    let (op, level) = match mode {
        TexMode::Plain => (Op::Sample, None),
        TexMode::Grad => (Op::SampleGradient, None),
        TexMode::Bias => (Op::SampleBias, Some(at[3])),
        TexMode::Lod => (Op::SampleLevel, Some(at[3])),
        TexMode::Proj => {
            coordinates = lanewise(&mut code.builder, Op::FDiv, [&coordinates, &at[3..]]);
            (Op::Sample, None)
        }
    };
    let [mut ddx, mut ddy] = [2, 3].map(|position| operands.get(position).cloned().unwrap_or_default());
    // A one-dimensional texture is the middle of a two-dimensional one.
    let is_line = dimension == Dimension::Texture1D && !is_planar;
    if is_line {
        coordinates.push(code.builder.float(0.5));
        if mode == TexMode::Grad {
            ddx.push(code.builder.float(0.0));
            ddy.push(code.builder.float(0.0));
        }
    }
    let resource = Some(texture_of(code, sampler, if is_line { Dimension::Texture2D } else { dimension })?);
    let parts = Access { resource, sampler: Some(sampler), coordinates: &coordinates, level, ..Access::default() };
    let texel = access(code, Instruction::of(op), &Access { ddx: &ddx, ddy: &ddy, ..parts });
    Ok(read_texel(code, texel, TypeId::FLOAT4))
}

/// The texture that a sampler stands for.
fn texture_of(code: &mut Emitter<'_>, sampler: Value, dimension: Dimension) -> Result<Value> {
    let location = code.location();
    if code.is_poison(sampler) {
        return Ok(sampler);
    }
    let Some([element]) = code.matches(sampler, Op::Object) else {
        code.make_constant(sampler);
        return fail(message::sampler_not_known(location));
    };
    let sampler = code[sampler].resource();
    match code.resources.texture_of(&mut code.interface, sampler, dimension) {
        Some(texture) => Ok(code.builder.object(texture, element)),
        None => fail(message::inconsistent_sampler(location, &code.interface.resources[sampler].name)),
    }
}
