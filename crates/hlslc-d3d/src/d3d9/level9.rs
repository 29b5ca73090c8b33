//! Maps the constant buffers, textures and samplers of a level 9 shader to Direct3D 9 registers.

use std::collections::BTreeMap;

use hlslc_base::interface::{Interface, ResourceId, ResourceKind, Scalar, Variable};
use hlslc_bytecode::d3d9::{ConstantMapping, Conversion, Level9, LoopMapping, RegisterSet, SamplerMapping, Shader};

use super::Input;
use super::uniforms::{Object, REGISTER_BYTES, Read, Sample, Uniforms, Uses, WORD_BYTES, scalar_at};

pub(super) fn place(input: Input<'_>) -> (Uniforms, Level9) {
    let (Uses { reads, samples }, mut uniforms) = (Uses::of(input), Uniforms::new(input));
    uniforms.position_offset = (!input.capabilities.is_pixel()).then(|| uniforms.floats.allocate(1));
    let (counts, floats): (Vec<Read>, Vec<Read>) = reads.into_iter().partition(|read| read.set == RegisterSet::Int);
    let chunk = Level9 {
        constants: map_constants(input.interface, &floats, &mut uniforms),
        loops: map_loops(input.interface, &counts, &mut uniforms),
        samplers: map_samplers(input, &samples, &mut uniforms),
        position_offset: uniforms.position_offset,
        shader: Shader::new(input.capabilities.into()),
    };
    uniforms.place_tables(input);
    (uniforms, chunk)
}

/// `None` if the Direct3D 10 program does without the resource. No result then depends on it, so its registers need
/// no mapping.
fn slot(interface: &Interface, resource: ResourceId) -> Option<u32> {
    interface.resources.get(resource)?.binding.map(|binding| binding.register)
}

fn map_constants(interface: &Interface, reads: &[Read], uniforms: &mut Uniforms) -> Vec<ConstantMapping> {
    let key = |read: &Read, row: u32| (slot(interface, read.buffer), read.buffer, row);
    let mut targets = BTreeMap::new();
    for read in reads {
        let variable = variable_at(interface, read.buffer, read.row * REGISTER_BYTES + read.lane * WORD_BYTES);
        let rows = match variable.filter(|_| read.is_indexed) {
            Some(array) => array.offset / REGISTER_BYTES..(array.offset + array.size).div_ceil(REGISTER_BYTES),
            None => read.row..read.row + 1,
        };
        targets.extend(rows.map(|row| (key(read, row), 0)));
    }
    let mut mappings = Vec::<ConstantMapping>::new();
    for (&(buffer, resource, row), target) in &mut targets {
        *target = uniforms.floats.allocate(1);
        let Some(buffer) = buffer else { continue };
        let conversion = |lane: usize| conversion(interface, resource, row * REGISTER_BYTES + lane as u32 * WORD_BYTES);
        let conversions = std::array::from_fn(conversion);
        match mappings.last_mut() {
            Some(last) if (last.buffer, last.row + last.count, last.conversions) == (buffer, row, conversions) => {
                last.count += 1;
            }
            _ => mappings.push(ConstantMapping { buffer, row, count: 1, target: *target, conversions }),
        }
    }
    reads.iter().for_each(|read| uniforms.registers[read.value] = targets[&key(read, read.row)]);
    mappings
}

fn map_loops(interface: &Interface, counts: &[Read], uniforms: &mut Uniforms) -> Vec<LoopMapping> {
    let mapping = |&Read { value, buffer, row, lane, .. }: &Read| {
        uniforms.registers[value] = uniforms.integers.allocate(1);
        Some(LoopMapping { buffer: slot(interface, buffer)?, row, lane, target: uniforms.registers[value] })
    };
    counts.iter().filter_map(mapping).collect()
}

/// Each pair of a sampler and a texture is one `s#` register.
fn map_samplers(input: Input<'_>, samples: &[Sample], uniforms: &mut Uniforms) -> Vec<SamplerMapping> {
    let number = |it: Object| slot(input.interface, it.resource).map(|first| (first + it.element) as u8);
    let pair = |sample: &Sample| number(sample.sampler).zip(number(sample.texture));
    let mut pairs: Vec<_> = samples.iter().map(pair).collect();
    pairs.sort_unstable();
    pairs.dedup();
    for sample in samples {
        uniforms.bind_sample(input, sample, pairs.partition_point(|other| *other < pair(sample)) as u32);
    }
    let mapping =
        |(target, pair): (u8, Option<_>)| pair.map(|(sampler, texture)| SamplerMapping { texture, sampler, target });
    (0..=u8::MAX).zip(pairs).filter_map(mapping).collect()
}

fn variable_at(interface: &Interface, resource: ResourceId, offset: u32) -> Option<&Variable> {
    let resource = interface.resources.get(resource).filter(|it| it.kind == ResourceKind::ConstantBuffer)?;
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
