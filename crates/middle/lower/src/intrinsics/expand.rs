//! Picks the expansion of each intrinsic function.

use hlslc_ir::{Op, Rules, Type};
use hlslc_sema::intrinsic::Intrinsic;
use hlslc_sema::types::TypeId;
use smallvec::SmallVec;

use super::{emulation, float, geometric, integer, legacy, system, tessellation, trigonometry};
use crate::emit::{Emitter, Lanes, Values, by_kind, float_remainder, ir_type, scalar_of};
use crate::error::Result;

/// The values of the `in` arguments.
pub type Operands = SmallVec<[Values; 3]>;

/// The intrinsics that are one opcode.
fn single_opcode(intrinsic: Intrinsic, ty: TypeId) -> Option<Op> {
    Some(match intrinsic {
        Intrinsic::Abs if scalar_of(ty).is_float() => Op::FAbs,
        Intrinsic::Ceil => Op::Ceil,
        Intrinsic::Cos => Op::Cos,
        Intrinsic::CountBits => Op::CountBits,
        Intrinsic::Exp2 => Op::Exp2,
        Intrinsic::FirstBitLow => Op::TrailingBit,
        Intrinsic::Floor => Op::Floor,
        Intrinsic::Frac => Op::Frac,
        Intrinsic::Log2 => Op::Log2,
        Intrinsic::NonUniformResourceIndex => Op::NonUniform,
        Intrinsic::Rcp => Op::Rcp,
        Intrinsic::ReverseBits => Op::ReverseBits,
        Intrinsic::Round => Op::Round,
        Intrinsic::Rsqrt => Op::Rsq,
        Intrinsic::Saturate => Op::Saturate,
        Intrinsic::Sin => Op::Sin,
        Intrinsic::Sqrt => Op::Sqrt,
        Intrinsic::Trunc => Op::Trunc,
        _ => return None,
    })
}

/// `ty` is the type of the first argument.
pub fn expand_intrinsic(
    code: &mut Emitter<'_>,
    intrinsic: Intrinsic,
    ty: TypeId,
    result: TypeId,
    operands: &Operands,
) -> Result<Values> {
    let (target, is_legacy) = (code.target, code.target.has_legacy_intrinsics);
    use Intrinsic as I;
    let [a, b, c] = [0, 1, 2].map(|position| operands.get(position).map_or(&[][..], |operand| operand));
    let (scalar, lanes) = (scalar_of(ty), &mut Lanes(&mut code.builder));
    let (min, max) = (by_kind(scalar, [Op::FMin, Op::IMin, Op::UMin]), by_kind(scalar, [Op::FMax, Op::IMax, Op::UMax]));
    if target.emulates_bit_functions
        && let Some(values) = emulation::expand(lanes, intrinsic, scalar, [a, b, c])
    {
        return Ok(values);
    }
    if let Some(op) = single_opcode(intrinsic, ty) {
        return Ok(lanes.unary(op, a));
    }
    let one = |value| Values::from_slice(&[value]);
    Ok(match intrinsic {
        I::Abs if scalar.is_unsigned() => a.into(),
        I::Abs => a.iter().map(|&value| lanes.0.integer_abs(value)).collect(),
        I::Min => lanes.binary(min, a, b),
        I::Max => lanes.binary(max, a, b),
        I::Clamp => {
            let raised = lanes.binary(max, a, b);
            lanes.binary(min, &raised, c)
        }
        I::Mad | I::Fma if scalar.is_float() => lanes.apply(Op::Fma, [a, b, c]),
        I::Mad | I::Fma => integer::multiply_add(lanes, a, b, c),
        I::Sign => integer::sign(lanes, scalar, a),
        I::All => one(lanes.reduce(Op::And, a)),
        I::Any => one(lanes.reduce(Op::Or, a)),

        I::Acos | I::Asin | I::Atan | I::Atan2 | I::Cosh | I::Sinh | I::Tan | I::Tanh | I::Sincos => {
            trigonometry::expand(lanes, intrinsic, a, b)
        }
        I::Degrees => lanes.scale(a, 1.0_f64.to_degrees()),
        I::Radians => lanes.scale(a, 1.0_f64.to_radians()),
        I::Exp => float::exp(lanes, a),
        I::Log => float::log(lanes, a, std::f64::consts::LN_2),
        I::Log10 => float::log(lanes, a, std::f64::consts::LOG10_2),
        I::Pow => float::pow(lanes, a, b, target.products_in_a_power),
        I::Fmod => float_remainder(lanes, a, b),
        I::Frexp if is_legacy => legacy::frexp(lanes, a),
        I::Frexp => float::frexp(lanes, a),
        I::Ldexp => float::ldexp(lanes, a, b),
        I::Modf => float::modf(lanes, a),
        I::Lerp => float::lerp(lanes, a, b, c),
        I::Smoothstep => float::smoothstep(lanes, a, b, c),
        I::Step => float::step(lanes, a, b),
        I::IsNan | I::IsFinite if target.assumes_finite && code.options.rules == Rules::Relaxed => {
            Values::from_elem(lanes.0.bool(intrinsic == I::IsFinite), a.len())
        }
        I::IsNan => lanes.binary(Op::FNe, a, a),
        I::IsInf => float::is_infinite(lanes, a),
        I::IsFinite => float::is_finite(lanes, a),

        I::Cross => geometric::cross(lanes, a, b),
        I::Distance => {
            let difference = lanes.subtract(a, b);
            geometric::length(lanes, &difference)
        }
        I::Dot => one(geometric::dot(lanes, a, b)),
        I::Dst => geometric::dst(lanes, a, b),
        I::FaceForward => geometric::face_forward(lanes, a, b, c),
        I::Length => geometric::length(lanes, a),
        I::Normalize if a.len() == 1 && is_legacy => legacy::normalize_scalar(lanes, a),
        I::Normalize => geometric::normalize(lanes, a),
        I::Reflect => geometric::reflect(lanes, a, b),
        I::Refract => geometric::refract(lanes, a, b, c),
        I::Lit if is_legacy => legacy::lit(lanes, [a, b, c], target.has_lit),
        I::Lit => float::lit(lanes, [a, b, c], target.products_in_a_power),
        I::ColorToUbyte4 => float::color_to_bytes(lanes, a),
        I::Determinant => geometric::determinant(lanes, a),
        I::Transpose => geometric::transpose(ty, a),
        I::Mul => geometric::multiply(lanes, ty, a, b),

        I::Bitcast => lanes.bitcast(ir_type(result), a),
        I::JoinDouble => integer::join_doubles(lanes, a, b),
        I::SplitDouble => {
            [Op::DoubleLow, Op::DoubleHigh].iter().flat_map(|&half| lanes.convert(half, Type::Int, a)).collect()
        }
        I::F16ToF32 => lanes.unary(Op::F16ToF32, a),
        I::F32ToF16 => lanes.unary(Op::F32ToF16, a),
        I::FirstBitHigh => integer::highest_bit(lanes, scalar, a),
        I::Msad4 => integer::msad4(lanes, a, b, c),
        I::AddUint64 => integer::add_wide(lanes, a, b),

        I::Tex(dimension, mode) => legacy::sample(code, dimension, mode, operands)?,
        I::ProcessIsolineTessFactors
        | I::ProcessTriTessFactors(_)
        | I::ProcessQuadTessFactors(_)
        | I::Process2DQuadTessFactors(_) => tessellation::expand(code, intrinsic, a, b),
        _ => system::expand(code, result, intrinsic, a, b)?,
    })
}
