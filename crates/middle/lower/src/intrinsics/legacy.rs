//! `tex2D` and its like, whose sampler stands for a texture too, and the intrinsics that have a meaning of their own on
//! hardware without integers.

use hlslc_diagnostics::message::lower as message;
use hlslc_interface::Dimension;
use hlslc_ir::{Access, Instruction, Op, Type, Value};
use hlslc_sema::intrinsic::TexMode;
use hlslc_sema::types::{ScalarType, TypeId};

use super::integer;
use crate::emit::{Emitter, Lanes, Values, access, read_texel};
use crate::error::{Result, fail};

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
            coordinates = Lanes(&mut code.builder).binary(Op::FDiv, &coordinates, &at[3..]);
            (Op::Sample, None)
        }
    };
    let [mut ddx, mut ddy] = [2, 3].map(|position| operands.get(position).cloned().unwrap_or_default());
    // A one-dimensional texture is the middle of a two-dimensional one.
    let is_line = dimension == Dimension::Texture1D && !is_planar;
    if is_line {
        coordinates.push(code.builder.float(0.5));
        let flat = (mode == TexMode::Grad).then(|| code.builder.float(0.0));
        ddx.extend(flat);
        ddy.extend(flat);
    }
    let resource = Some(texture_of(code, sampler, if is_line { Dimension::Texture2D } else { dimension })?);
    let parts = Access {
        resource,
        sampler: Some(sampler),
        coordinates: &coordinates,
        level,
        ddx: &ddx,
        ddy: &ddy,
        ..Access::default()
    };
    let texel = access(code, Instruction::of(op), &parts);
    Ok(read_texel(code, texel, TypeId::FLOAT4))
}

/// The mantissas and then the exponents, for hardware that cannot read the bits of a float. As with fxc, a mantissa
/// keeps its sign, and its size is above a half and at most 1.
pub fn frexp(lanes: &mut Lanes<'_>, x: &[Value]) -> Values {
    let (is_nonzero, size, one) = (lanes.with_real(Op::FNe, x, 0.0), lanes.unary(Op::FAbs, x), lanes.real(x, 1.0));
    // The exponent of 0 is that of 1.
    let nonzero = lanes.select(&is_nonzero, &size, &one);
    let logarithm = lanes.unary(Op::Log2, &nonzero);
    let exponent = lanes.unary(Op::Ceil, &logarithm);
    let negated = lanes.negate(&exponent);
    let scale = lanes.unary(Op::Exp2, &negated);
    lanes.multiply(x, &scale).into_iter().chain(exponent).collect()
}

/// As the `lit` instruction has it, a cosine of 0 gives no highlight. The instruction also limits the exponent, so it
/// must not be selected for a power that the source masks by itself. Where the target `has_instruction`, the second
/// test is therefore written `-half < half`, and selection knows only that form.
pub fn lit(lanes: &mut Lanes<'_>, [diffuse, half, shininess]: [&[Value]; 3], has_instruction: bool) -> Values {
    let (zero, [one]) = (lanes.real(diffuse, 0.0), lanes.real(diffuse, 1.0));
    let bound = if has_instruction { lanes.negate(half)[0] } else { zero[0] };
    let faces = lanes.binary(Op::FLt, &[zero[0], bound], &[diffuse[0], half[0]]);
    let (is_lit, logarithm) = (lanes.reduce(Op::And, &faces), lanes.unary(Op::Log2, half));
    let product = lanes.multiply(&logarithm, shininess);
    let power = lanes.unary(Op::Exp2, &product);
    Values::from_slice(&[one, lanes.binary(Op::FMax, diffuse, &zero)[0], lanes.masked(&[is_lit], &power)[0], one])
}

/// The sign, which is 0 for 0.
pub fn normalize_scalar(lanes: &mut Lanes<'_>, x: &[Value]) -> Values {
    let sign = integer::sign(lanes, ScalarType::Float, x);
    lanes.convert(Op::IToF, Type::Float, &sign)
}

/// The texture that a sampler stands for.
fn texture_of(code: &mut Emitter<'_>, sampler: Value, dimension: Dimension) -> Result<Value> {
    let location = code.location();
    if code.builder.is_poison(sampler) {
        return Ok(sampler);
    }
    let Some([element]) = code.builder.matches(sampler, Op::Object) else {
        code.make_constant(sampler);
        return fail(message::sampler_not_known(location));
    };
    let sampler = code.builder[sampler].resource();
    match code.resources.legacy_texture((code.program, code.target), code.interface, sampler, dimension) {
        Some(texture) => Ok(code.builder.object(texture, element)),
        None => fail(message::inconsistent_sampler(location, &code.interface.resources[sampler].name)),
    }
}
