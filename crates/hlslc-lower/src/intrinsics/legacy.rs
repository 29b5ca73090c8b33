//! `tex2D` and its like, whose sampler stands for a texture too.

use hlslc_base::interface::Dimension;
use hlslc_ir::{Access, Op};
use hlslc_sema::intrinsic::TexMode;
use hlslc_sema::types::TypeId;

use crate::context::{Context, Values};
use crate::error::Result;
use crate::lanes::Lanes;
use crate::methods::access;
use crate::{place, resources};

pub fn sample(cx: &mut Context<'_>, dimension: Dimension, mode: TexMode, inputs: &[Values]) -> Result<Values> {
    let (sampler, at, axes) = (inputs[0][0], &inputs[1], usize::from(dimension.axes()));
    let mut coordinates = Values::from_slice(&at[..axes]);
    let (op, level) = match mode {
        TexMode::Plain => (Op::Sample, None),
        TexMode::Grad => (Op::SampleGradient, None),
        TexMode::Bias => (Op::SampleBias, Some(at[3])),
        TexMode::Lod => (Op::SampleLevel, Some(at[3])),
        TexMode::Proj => {
            coordinates = Lanes(&mut cx.builder).binary(Op::FDiv, &coordinates, &at[3..]);
            (Op::Sample, None)
        }
    };
    let [mut ddx, mut ddy] = [2, 3].map(|position| inputs.get(position).cloned().unwrap_or_default());
    // A one-dimensional texture is the middle of a two-dimensional one.
    let is_line = dimension == Dimension::Texture1D && !cx.options.profile.is_direct3d9();
    if is_line {
        coordinates.push(cx.builder.float(0.5));
        let flat = (mode == TexMode::Grad).then(|| cx.builder.float(0.0));
        ddx.extend(flat);
        ddy.extend(flat);
    }
    let resource =
        Some(resources::legacy_texture(cx, sampler, if is_line { Dimension::Texture2D } else { dimension })?);
    let parts = Access {
        resource,
        sampler: Some(sampler),
        coordinates: &coordinates,
        level,
        ddx: &ddx,
        ddy: &ddy,
        ..Access::default()
    };
    let texel = access(cx, op, 0, &parts);
    Ok(place::read_texel(cx, texel, TypeId::FLOAT4))
}
