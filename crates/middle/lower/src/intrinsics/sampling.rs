//! `tex2D` and its like, whose sampler stands for a texture too.

use hlslc_interface::Dimension;
use hlslc_ir::{Access, Instruction, Op, Value};
use hlslc_sema::intrinsic::TexMode;
use hlslc_sema::types::TypeId;

use crate::emit::{Emitter, Values, access, lanewise, read_texel};
use crate::error::{Result, fail, message};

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
