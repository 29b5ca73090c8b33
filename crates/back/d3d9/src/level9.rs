//! Maps the constant buffers, textures and samplers of a level 9 shader to Direct3D 9 registers.

use std::collections::BTreeMap;

use hlslc_base::id::IdVec;
use hlslc_binding::Space;
use hlslc_bytecode::d3d9::{ConstantMapping, Conversion, Level9, RegisterSet, SamplerMapping, Shader, WordMapping};
use hlslc_diagnostics::message::d3d9 as message;
use hlslc_interface::{
    ComponentType, Dimension, Interpolation, Placement, REGISTER_BYTES, ResourceId, Scalar, SystemValue, WORD_BYTES,
};
use hlslc_ir::Value;
use hlslc_target::Stage;

use super::uniforms::{Object, ROW_WORDS, Read, Sample, Uniforms, Uses};
use crate::unit::{Result, Unit};

/// Refuses what the Direct3D 10 program of a pixel shader has and a level 9 device lacks.
pub fn check_level9(placement: &Placement<'_>) -> Result<()> {
    let profile = placement.interface.profile;
    if profile.stage != Stage::Pixel {
        return Ok(());
    }
    // Direct3D 9 hardware interpolates every input, with perspective.
    for row in placement.interface.inputs.iter().filter(|row| row.system_value == SystemValue::None) {
        let what = match row.interpolation {
            _ if row.component_type != ComponentType::Float => "integer inputs",
            Interpolation::Constant => "nointerpolation usage",
            Interpolation::NoPerspective | Interpolation::NoPerspectiveCentroid => "noperspective usage",
            _ => continue,
        };
        return Err(message::not_interpolated(row.location, what, profile));
    }
    // The device cannot create an array or a 1D texture. That of `tex1D` is a plane.
    placement.all_bound().map(|it| it.resource).try_for_each(|texture| match texture.dimension {
        Dimension::Texture1D => Err(message::no_1d_textures(texture.location, &texture.name, profile)),
        dimension if dimension.is_array() => Err(message::no_texture_arrays(texture.location, &texture.name, profile)),
        _ => Ok(()),
    })
}

pub(super) fn place(unit: Unit<'_>) -> (Uniforms, Level9) {
    let (Uses { reads, samples }, mut uniforms) = (Uses::of(unit), Uniforms::new(unit));
    if !unit.capabilities.is_pixel() && !unit.capabilities.is_function {
        uniforms.position_offset = Some(uniforms.floats.allocate(1));
    }
    let of = |set: RegisterSet| reads.iter().filter(|read| read.set == set).copied().collect::<Vec<_>>();
    let (placement, registers) = (unit.placement, &mut uniforms.registers);
    let mut chunk = Level9 {
        loops: map_words(unit, &of(RegisterSet::Int), &mut uniforms.integers, registers),
        conditions: map_words(unit, &of(RegisterSet::Bool), &mut Space::default(), registers),
        constants: map_constants(placement, &of(RegisterSet::Float), &mut uniforms),
        samplers: map_samplers(unit, &samples, &mut uniforms),
        position_offset: uniforms.position_offset,
        is_function: unit.capabilities.is_function,
        shader: Shader::new(unit.capabilities.into()),
    };
    for (target, &(buffer, row)) in (ConstantMapping::FIRST_CLIP_PLANE..).zip(&unit.interface.properties.clip_planes) {
        let mapping = |buffer| ConstantMapping { buffer, row, count: 1, target, conversions: [Conversion::Float; 4] };
        chunk.constants.extend(slot(placement, buffer).map(mapping));
    }
    uniforms.place_tables(unit);
    (uniforms, chunk)
}

/// `None` if the Direct3D 10 program does without the resource. No result then depends on it, so its registers need
/// no mapping.
fn slot(placement: &Placement<'_>, resource: ResourceId) -> Option<u32> {
    Some(placement.bound(resource)?.binding.register)
}

fn map_constants(placement: &Placement<'_>, reads: &[Read], uniforms: &mut Uniforms) -> Vec<ConstantMapping> {
    let key = |read: &Read, row: u32| (slot(placement, read.buffer), read.buffer, row);
    // For each row, its register and the first lane that is read. As in fxc, the lanes before that are not converted.
    let mut targets = BTreeMap::new();
    for read in reads {
        let variable = placement.interface.variable_at(read.buffer, read.word() * WORD_BYTES);
        let rows = match variable {
            Some(array) if read.is_indexed => {
                array.offset / REGISTER_BYTES..(array.offset + array.size).div_ceil(REGISTER_BYTES).min(read.end)
            }
            _ => read.row..read.row + 1,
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
        let conversions =
            [0, 1, 2, 3].map(|lane| match placement.interface.component_at(resource, row * ROW_WORDS + lane) {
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
fn map_words(unit: Unit<'_>, reads: &[Read], space: &mut Space, registers: &mut IdVec<Value, u32>) -> Vec<WordMapping> {
    let (mut targets, mut mappings) = (BTreeMap::new(), Vec::new());
    for &Read { value, buffer, row, lane, .. } in reads {
        registers[value] = *targets.entry((buffer, row, lane)).or_insert_with(|| {
            let target = space.allocate(1);
            mappings.extend(slot(unit.placement, buffer).map(|buffer| WordMapping { buffer, row, lane, target }));
            target
        });
    }
    mappings
}

/// Each pair of a sampler and a texture is one `s#` register.
fn map_samplers(unit: Unit<'_>, samples: &[Sample], uniforms: &mut Uniforms) -> Vec<SamplerMapping> {
    let number = |it: Object| slot(unit.placement, it.resource).map(|first| (first + it.element) as u8);
    let pair = |sample: &Sample| number(sample.sampler).zip(number(sample.texture));
    let mut pairs: Vec<_> = samples.iter().map(pair).collect();
    pairs.sort_unstable();
    pairs.dedup();
    for sample in samples {
        uniforms.bind_sample(unit, sample, pairs.partition_point(|other| *other < pair(sample)) as u32);
    }
    let mapping =
        |(target, pair): (u8, Option<_>)| pair.map(|(sampler, texture)| SamplerMapping { texture, sampler, target });
    (0..=u8::MAX).zip(pairs).filter_map(mapping).collect()
}

fn conversion(scalar: Scalar) -> Conversion {
    match scalar {
        Scalar::Bool => Conversion::Bool,
        _ if scalar.is_signed() => Conversion::Int,
        _ if scalar.is_unsigned() => Conversion::Uint,
        _ => Conversion::Float,
    }
}
