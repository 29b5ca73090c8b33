//! The methods of textures and typed buffers.

use hlslc_diagnostics::message::lower as message;
use hlslc_interface::Dimension;
use hlslc_ir::{Access, Instruction, Op, Type, Value};
use hlslc_sema::method::{Method, MethodCall};
use hlslc_sema::types::{ScalarType, TypeId};

use super::method::{Answer, Arguments};
use crate::emit::{Emitter, Lanes, Values, access, ir_type, read_texel, scalar_of};

/// The component of `Size` that counts the mip levels.
const LEVELS: u32 = 3;

pub fn texture_method(
    code: &mut Emitter<'_>,
    result: TypeId,
    call: &MethodCall,
    dimension: Dimension,
    mut arguments: Arguments,
) -> Answer {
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
            if arguments.coordinates.len() > dimension.coordinates().into() {
                arguments.level = arguments.coordinates.pop();
            }
            Instruction::of(Op::Load)
        }
        _ => return dimensions(code, call, dimension, &arguments).into(),
    };
    let op = instruction.op;
    if op != Op::Gather || !code.target.has_gather_offsets {
        arguments.offsets.iter().for_each(|&offset| _ = code.make_constant(offset));
    }
    if let Some(sample) = arguments.level
        && dimension.is_multisampled()
        && !code.target.indexes_samples
        && code.builder.constant(sample).is_none()
    {
        code.make_constant(sample);
        let error = message::sample_not_literal(code.location());
        arguments.level = Some(code.builder.faulty(Type::Int, error));
    }
    let is_sample = arguments.sampler.is_some() && !matches!(op, Op::Gather | Op::LevelOfDetail);
    if is_sample && !code.types.component_scalar(arguments.object.element, 0).is_some_and(ScalarType::is_float) {
        let error = message::integer_sample(code.location());
        arguments.coordinates[0] = code.builder.faulty(Type::Float, error);
    }
    let mut parts = Access {
        resource: Some(arguments.resource),
        sampler: arguments.sampler,
        coordinates: &arguments.coordinates,
        offsets: nonzero(code, &arguments.offsets),
        level: arguments.level,
        reference: arguments.compare,
        ddx: &arguments.gradients[0],
        ddy: &arguments.gradients[1],
        // A clamp of 0 changes nothing, and without one the shader needs no tiled resources.
        clamp: arguments.clamp.filter(|&clamp| code.builder.constant(clamp).map(f32::from_bits) != Some(0.0)),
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
    if offsets.iter().all(|&offset| offset == code.builder.zero()) { &[] } else { offsets }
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

fn dimensions(code: &mut Emitter<'_>, call: &MethodCall, dimension: Dimension, arguments: &Arguments) -> Values {
    let ty = code.program[call.outputs].first().map_or(Type::Int, |output| ir_type(output.ty));
    let resource = Access { resource: Some(arguments.resource), ..Access::default() };
    if dimension == Dimension::Buffer {
        let length = [code.builder.access(Instruction::of(Op::BufferSize), &resource)];
        return if ty == Type::Int {
            length[..].into()
        } else {
            Lanes(&mut code.builder).convert(Op::UToF, ty, &length)
        };
    }
    let level = Some(arguments.level.unwrap_or(code.builder.zero()));
    let tuple = access(
        code,
        Instruction::of(if ty == Type::Int { Op::Size } else { Op::FloatSize }),
        &Access { level, ..resource },
    );
    let mut values: Values = (0..dimension.sizes()).map(|axis| code.builder.extract(ty, tuple, axis.into())).collect();
    if call.outputs.len() > values.len() {
        values.push(if dimension.is_multisampled() && !code.target.indexes_samples {
            // No instruction asks for it, and the declaration says it.
            let declared = code.builder.int(arguments.object.samples.into());
            if ty == Type::Int { declared } else { code.builder.convert(Op::UToF, ty, declared) }
        } else if dimension.is_multisampled() {
            code.builder.access(Instruction::new(Op::SampleCount, ty), &resource)
        } else {
            code.builder.extract(ty, tuple, LEVELS)
        });
    }
    values
}
