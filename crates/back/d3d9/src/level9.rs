//! Maps the constant buffers, textures and samplers of a level 9 shader to Direct3D 9 registers.

use std::collections::BTreeMap;

use hlslc_base::id::IdVec;
use hlslc_bytecode::d3d9::{ConstantMapping, Conversion, Level9, RegisterSet, SamplerMapping, Shader, WordMapping};
use hlslc_interface::{Interface, ResourceId, Scalar};
use hlslc_ir::Value;

use super::Input;
use super::uniforms::{Object, REGISTER_BYTES, ROW_WORDS, Read, Sample, Space, Uniforms, Uses, WORD_BYTES};

pub(super) fn place(input: Input<'_>) -> (Uniforms, Level9) {
    let (Uses { reads, samples }, mut uniforms) = (Uses::of(input), Uniforms::new(input));
    uniforms.position_offset = (!input.capabilities.is_pixel()).then(|| uniforms.floats.allocate(1));
    let of = |set: RegisterSet| reads.iter().filter(|read| read.set == set).copied().collect::<Vec<_>>();
    let (interface, registers) = (input.interface, &mut uniforms.registers);
    let mut chunk = Level9 {
        loops: map_words(interface, &of(RegisterSet::Int), &mut uniforms.integers, registers),
        conditions: map_words(interface, &of(RegisterSet::Bool), &mut Space::default(), registers),
        constants: map_constants(interface, &of(RegisterSet::Float), &mut uniforms),
        samplers: map_samplers(input, &samples, &mut uniforms),
        position_offset: uniforms.position_offset,
        shader: Shader::new(input.capabilities.into()),
    };
    for (target, &(buffer, row)) in (ConstantMapping::FIRST_CLIP_PLANE..).zip(&interface.properties.clip_planes) {
        let mapping = |buffer| ConstantMapping { buffer, row, count: 1, target, conversions: [Conversion::Float; 4] };
        chunk.constants.extend(slot(interface, buffer).map(mapping));
    }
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
    // For each row, its register and the first lane that is read. As in fxc, the lanes before that are not converted.
    let mut targets = BTreeMap::new();
    for read in reads {
        let variable = interface.variable_at(read.buffer, read.word() * WORD_BYTES);
        let rows = match variable.filter(|_| read.is_indexed) {
            Some(array) => {
                array.offset / REGISTER_BYTES..(array.offset + array.size).div_ceil(REGISTER_BYTES).min(read.end)
            }
            None => read.row..read.row + 1,
        };
        for row in rows {
            let (_, first) = targets.entry(key(read, row)).or_insert((0, ROW_WORDS));
            *first = if read.is_indexed { 0 } else { read.lane.min(*first) };
        }
    }
    let mut mappings = Vec::<ConstantMapping>::new();
    for (&(buffer, resource, row), (target, first)) in &mut targets {
        *target = uniforms.floats.allocate(1);
        let Some(buffer) = buffer else { continue };
        let conversions = [0, 1, 2, 3].map(|lane| match interface.component_at(resource, row * ROW_WORDS + lane) {
            Some(component) if lane >= *first => conversion(component.scalar),
            _ => Conversion::Float,
        });
        match mappings.last_mut() {
            Some(last) if (last.buffer, last.row + last.count, last.conversions) == (buffer, row, conversions) => {
                last.count += 1;
            }
            _ => mappings.push(ConstantMapping { buffer, row, count: 1, target: *target, conversions }),
        }
    }
    reads.iter().for_each(|read| uniforms.registers[read.value] = targets[&key(read, read.row)].0);
    mappings
}

/// Gives each word that flow control reads a register of `space`.
fn map_words(
    interface: &Interface,
    reads: &[Read],
    space: &mut Space,
    registers: &mut IdVec<Value, u32>,
) -> Vec<WordMapping> {
    let (mut targets, mut mappings) = (BTreeMap::new(), Vec::new());
    for &Read { value, buffer, row, lane, .. } in reads {
        registers[value] = *targets.entry((buffer, row, lane)).or_insert_with(|| {
            let target = space.allocate(1);
            mappings.extend(slot(interface, buffer).map(|buffer| WordMapping { buffer, row, lane, target }));
            target
        });
    }
    mappings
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

fn conversion(scalar: Scalar) -> Conversion {
    match scalar {
        Scalar::Bool => Conversion::Bool,
        Scalar::Int | Scalar::Min16Int | Scalar::Min12Int => Conversion::Int,
        Scalar::Uint | Scalar::Min16Uint => Conversion::Uint,
        _ => Conversion::Float,
    }
}
