//! Maps the constant buffers, textures and samplers of a level 9 shader to Direct3D 9 registers.

use std::collections::BTreeMap;

use hlslc_base::diagnostic::{Code, Diagnostic};
use hlslc_base::interface::{Interface, ResourceId, ResourceKind, Scalar, Variable};
use hlslc_bytecode::d3d9::{ConstantMapping, Conversion, Level9, LoopMapping, RegisterSet, SamplerMapping, Shader};

use super::uniforms::{REGISTER_BYTES, Uniforms, WORD_BYTES, scalar_at, uses};
use super::{Input, Result};

pub(super) fn place(input: Input<'_>) -> Result<(Uniforms, Level9)> {
    let (interface, (reads, samples), mut uniforms) = (input.interface, uses(input), Uniforms::new(input));
    uniforms.position_offset = (!input.capabilities.is_pixel()).then(|| uniforms.floats.allocate(1));
    let (constants, loops, samplers) = Default::default();
    let shader = Shader::new(input.capabilities.into());
    let mut chunk = Level9 { constants, loops, samplers, position_offset: uniforms.position_offset, shader };
    let slot =
        |(resource, element): (ResourceId, u32)| match interface.resources.get(resource).and_then(|it| it.binding) {
            Some(binding) => Ok(binding.register + element),
            None => {
                let message = "a resource that only the Direct3D 9 half of a level 9 shader reads is not built yet";
                Err(Box::new(Diagnostic::error(Code::NOT_BUILT, input.location, message)))
            }
        };

    let mut rows = BTreeMap::new();
    for read in &reads {
        let (buffer, row) = (slot((read.buffer, 0))?, read.word / 4);
        if read.set == RegisterSet::Int {
            let mapping = LoopMapping { buffer, row, lane: read.word % 4, target: uniforms.integers.allocate(1) };
            uniforms.registers[read.value] = mapping.target;
            chunk.loops.push(mapping);
            continue;
        }
        let indexed = variable_at(interface, read.buffer, read.word * WORD_BYTES).filter(|_| read.is_indexed);
        let span = indexed
            .map_or(row..row + 1, |it| it.offset / REGISTER_BYTES..(it.offset + it.size).div_ceil(REGISTER_BYTES));
        rows.extend(span.map(|row| ((buffer, row), (read.buffer, 0))));
    }
    for (&(buffer, row), (resource, target)) in &mut rows {
        *target = uniforms.floats.allocate(1);
        let conversions =
            [0, 1, 2, 3].map(|lane| conversion(interface, *resource, row * REGISTER_BYTES + lane * WORD_BYTES));
        match chunk.constants.last_mut() {
            Some(last) if (last.buffer, last.row + last.count, last.conversions) == (buffer, row, conversions) => {
                last.count += 1
            }
            _ => chunk.constants.push(ConstantMapping { buffer, row, count: 1, target: *target, conversions }),
        }
    }
    for read in reads.iter().filter(|read| read.set == RegisterSet::Float) {
        uniforms.registers[read.value] = rows[&(slot((read.buffer, 0))?, read.word / 4)].1;
    }
    uniforms.place_tables(input);

    let pairs = samples.iter().map(|sample| Ok((slot(sample.sampler)? as u8, slot(sample.texture)? as u8)));
    let pairs = pairs.collect::<Result<Vec<_>>>()?;
    let mut distinct = pairs.clone();
    distinct.sort_unstable();
    distinct.dedup();
    for (sample, pair) in samples.iter().zip(&pairs) {
        uniforms.bind_sample(interface, sample, distinct.partition_point(|other| other < pair) as u32);
    }
    chunk.samplers.extend((0..=u8::MAX).zip(distinct).map(|(target, (sampler, texture))| SamplerMapping {
        texture,
        sampler,
        target,
    }));
    Ok((uniforms, chunk))
}

fn variable_at(interface: &Interface, resource: ResourceId, offset: u32) -> Option<&Variable> {
    let resource = Some(&interface.resources[resource]).filter(|it| it.kind == ResourceKind::ConstantBuffer)?;
    interface.buffers[resource.buffer?].variables.iter().find(|it| (it.offset..it.offset + it.size).contains(&offset))
}

fn conversion(interface: &Interface, resource: ResourceId, offset: u32) -> Conversion {
    match variable_at(interface, resource, offset).and_then(|it| scalar_at(interface, it.ty, offset - it.offset)) {
        Some(Scalar::Bool) => Conversion::Bool,
        Some(Scalar::Int | Scalar::Min16Int | Scalar::Min12Int) => Conversion::Int,
        Some(Scalar::Uint | Scalar::Min16Uint) => Conversion::Uint,
        _ => Conversion::Float,
    }
}
