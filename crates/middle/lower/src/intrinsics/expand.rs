//! Picks the expansion of each intrinsic function.

use std::cell::RefCell;
use std::f64::consts::{LN_2, LOG2_E, LOG10_2};

use hlslc_base::scalar::COLOR_TO_BYTE;
use hlslc_ir::{Access, Barrier, Builder, Instruction, Op, Rules, Type};
use hlslc_sema::intrinsic::Intrinsic as I;
use hlslc_sema::tree::Argument;
use hlslc_sema::types::TypeId;
use smallvec::{SmallVec, smallvec};

use super::geometric::{self, dot, length};
use super::{doubts, float, integer, method, system, tessellation, trigonometry, wave, widths};
use crate::emit::{
    Emitter, Values, Vector, by_kind, float_remainder, ir_type, lanewise, read_texel, scalar_of, shape_of, transposed,
};
use crate::error::Result;

pub struct Call<'a> {
    pub intrinsic: I,
    pub result: TypeId,
    pub arguments: &'a [Argument],
    /// The values of the `in` arguments.
    pub operands: SmallVec<[Values; 3]>,
}

impl Call<'_> {
    /// The result, and then the values of the `out` arguments.
    pub fn expand(&self, code: &mut Emitter<'_>) -> Result<Values> {
        let ty = self.arguments.first().map_or(self.result, |argument| argument.ty);
        code.spend(self.operands.iter().map(|operand| operand.len() as u32).sum())?;
        code.with_precision(ty, |code| expand(code, self, ty))
    }
}

/// `ty` is the type of the first argument.
fn expand(code: &mut Emitter<'_>, call: &Call<'_>, ty: TypeId) -> Result<Values> {
    let [a, b] = [0, 1].map(|position| call.operands.get(position).map_or(&[][..], |operand| operand));
    Ok(match call.intrinsic {
        I::Tex(dimension, mode) => method::sample(code, dimension, mode, &call.operands)?,
        I::Ddx | I::DdxCoarse => system::derivative(code, Op::DdxCoarse, a),
        I::Ddy | I::DdyCoarse => system::derivative(code, Op::DdyCoarse, a),
        I::DdxFine => system::derivative(code, Op::DdxFine, a),
        I::DdyFine => system::derivative(code, Op::DdyFine, a),
        I::Fwidth => {
            let changes = [Op::DdxCoarse, Op::DdyCoarse].map(|op| system::derivative(code, op, a));
            let [across, down] = changes.map(|change| lanewise(&mut code.builder, Op::FAbs, [&change]));
            lanewise(&mut code.builder, Op::FAdd, [&across, &down])
        }
        I::Clip => {
            let any = Vector::new(&RefCell::new(&mut code.builder), a).binary(Op::FLt, 0.0).reduce(Op::Or)[0];
            code.discard(any);
            Values::new()
        }
        I::Barrier(kind) => {
            let mut flags = Barrier::empty();
            flags.set(Barrier::THREADS, kind.group_sync);
            flags.set(Barrier::SHARED_MEMORY, kind.group_memory);
            flags.set(Barrier::DEVICE_VIEWS, kind.device_memory);
            code.builder.emit(Instruction::of(Op::Barrier).with_barrier(flags), &[]);
            Values::new()
        }
        I::EvaluateAttributeCentroid => system::evaluate_attribute(code, Op::EvaluateCentroid, a, b)?,
        I::EvaluateAttributeAtSample => system::evaluate_attribute(code, Op::EvaluateSample, a, b)?,
        I::EvaluateAttributeSnapped => system::evaluate_attribute(code, Op::EvaluateSnapped, a, b)?,
        I::RenderTargetSampleCount => {
            let count = code.builder.access(Instruction::new(Op::SampleCount, Type::Int), &Access::default());
            code.require_pixel_shader(&[count], "render target");
            smallvec![count]
        }
        I::RenderTargetSamplePosition => {
            let sample = Access { level: Some(a[0]), ..Access::default() };
            let position = code.builder.access(Instruction::of(Op::SamplePosition), &sample);
            code.require_pixel_shader(&[position], "render target");
            read_texel(code, position, call.result)
        }
        I::Wave(which) => wave::expand(code, which, scalar_of(ty), a, b),
        I::AttributeAtVertex => a.iter().map(|&input| system::at_vertex(code, input, b[0])).collect::<Result<_>>()?,
        I::FromHeap(heap) => smallvec![code.descriptor(heap, call.result, a[0])?],
        I::FlaggedBarrier => system::flagged_barrier(code, a[0], b[0]).map(|()| Values::new())?,
        I::SourceMark => Values::new(),
        I::ReadClock => smallvec![code.builder.emit(Instruction::of(Op::Clock), a)],
        I::Noise => code.filled(call.result, Builder::distinct_undefined).inspect(|it| code.refuse(it, "noise"))?,
        I::Printf | I::Errorf | I::Abort => {
            system::debug(code, call.intrinsic, call.arguments, &call.operands)?;
            Values::new()
        }
        _ => {
            doubts::check(code, call.intrinsic, scalar_of(ty), [a, b]);
            formula(code, call, ty)
        }
    })
}

/// The intrinsics that are only arithmetic.
fn formula(code: &mut Emitter<'_>, call: &Call<'_>, ty: TypeId) -> Values {
    let (target, scalar, builder) = (code.target, scalar_of(ty), RefCell::new(&mut code.builder));
    let [a, b, c] = [0, 1, 2].map(|position| Vector::new(&builder, call.operands.get(position).map_or(&[], |it| it)));
    let (min, max) = (by_kind(scalar, [Op::FMin, Op::IMin, Op::UMin]), by_kind(scalar, [Op::FMax, Op::IMax, Op::UMax]));
    let both = |[first, second]: [Vector<'_>; 2]| first.iter().chain(second.iter()).copied().collect();
    if target.emulates_bit_functions
        && let Some(result) = integer::emulate(call.intrinsic, scalar, [a, b, c])
    {
        return result.values();
    }
    if let Some(result) = widths::on_bits(call.intrinsic, scalar, a) {
        return result.values();
    }
    let is_signed = !scalar_of(call.result).is_unsigned();
    let result = match call.intrinsic {
        function
            if target.has_library()
                && let Some(op) = trigonometry::instruction(function) =>
        {
            a.unary(op)
        }
        I::Atan2 if target.has_c_functions => a.binary(Op::Atan2, b),
        I::Atan2 if target.has_library() => trigonometry::angle(a, b),
        I::Fmod if target.has_c_functions => a.binary(Op::FRem, b),
        I::Abs if scalar.is_float() => a.unary(Op::FAbs),
        I::Abs if scalar.is_unsigned() => a,
        I::Abs => a.map(Builder::integer_abs),
        I::Min => a.binary(min, b),
        I::Max => a.binary(max, b),
        I::Clamp => a.binary(max, b).binary(min, c),
        I::Saturate => a.unary(Op::Saturate),
        I::Mad | I::Fma if scalar.is_float() => Vector::apply(Op::Fma, [a, b, c]),
        I::Mad | I::Fma => a * b + c,
        I::Sign => integer::sign(scalar, a),
        I::All => a.reduce(Op::And),
        I::Any => a.reduce(Op::Or),
        I::And => a & b,
        I::Or => a | b,

        I::Ceil => a.unary(Op::Ceil),
        I::Floor => a.unary(Op::Floor),
        I::Round => a.unary(Op::Round),
        I::Trunc => a.unary(Op::Trunc),
        I::Frac => a.unary(Op::Frac),
        I::Fmod => float_remainder(a, b),
        I::Modf => return both(float::modf(a)),
        I::Frexp if target.has_legacy_intrinsics => return both(float::legacy_frexp(a)),
        I::Frexp => return both(float::frexp(a, target.has_c_functions)),
        I::Ldexp => a * b.unary(Op::Exp2),
        I::IsNan | I::IsFinite if target.assumes_finite && code.options.rules == Rules::Relaxed => {
            a.map(|builder, _| builder.bool(call.intrinsic == I::IsFinite))
        }
        I::IsNan => a.binary(Op::FNe, a),
        I::IsInf => a.unary(Op::FAbs).binary(Op::FEq, f64::INFINITY),
        I::IsFinite => a.unary(Op::FAbs).binary(Op::FLt, f64::INFINITY),
        I::IsNormal => float::is_normal(a),

        I::Rcp => a.unary(Op::Rcp),
        I::Sqrt => a.unary(Op::Sqrt),
        I::Rsqrt => a.unary(Op::Rsq),
        I::Exp2 => a.unary(Op::Exp2),
        I::Exp => (a * LOG2_E).unary(Op::Exp2),
        I::Log2 => a.unary(Op::Log2),
        I::Log => a.unary(Op::Log2) * LN_2,
        I::Log10 => a.unary(Op::Log2) * LOG10_2,
        I::Pow => float::pow(a, b, target.products_in_a_power),
        I::Lerp => float::lerp(a, b, c),
        I::Smoothstep => float::smoothstep(a, b, c),
        I::Step => b.binary(Op::FGe, a).mask(b.constant(1.0)),
        I::Lit if target.has_legacy_intrinsics => float::legacy_lit([a, b, c], target.has_lit),
        I::Lit => float::lit([a, b, c], target.products_in_a_power),

        I::Sin => a.unary(Op::Sin),
        I::Cos => a.unary(Op::Cos),
        I::Sincos => return both([a.unary(Op::Sin), a.unary(Op::Cos)]),
        I::Tan => a.unary(Op::Sin) / a.unary(Op::Cos),
        I::Acos | I::Asin | I::Atan | I::Atan2 => trigonometry::inverse(call.intrinsic, a, b),
        I::Cosh | I::Sinh | I::Tanh => trigonometry::hyperbolic(call.intrinsic, a),
        I::Degrees => a * 1.0_f64.to_degrees(),
        I::Radians => a * 1.0_f64.to_radians(),

        I::Dot => dot(a, b),
        I::Cross => geometric::cross(a, b),
        I::Length => length(a),
        I::Distance => length(a - b),
        I::Dst => a.of(&[a.constant(1)[0], (a.swizzle([1]) * b.swizzle([1]))[0], a[2], b[3]]),
        I::Normalize if a.len() == 1 && target.has_legacy_intrinsics => {
            integer::sign(scalar, a).convert(Op::IToF, Type::Float)
        }
        I::Normalize => dot(a, a).unary(Op::Rsq) * a,
        I::FaceForward => dot(b, c).binary(Op::FLt, 0.0).select(a, -a),
        I::Reflect => geometric::reflect(a, b),
        I::Refract => geometric::refract(a, b, c),
        I::Determinant => geometric::determinant(a),
        I::Transpose => return transposed(&a, shape_of(ty).columns().into()),
        I::Mul => return geometric::multiply(a, b, shape_of(ty).columns().into(), target),

        I::Bitcast => a.convert(Op::Bitcast, ir_type(call.result)),
        I::JoinDouble => return integer::join_doubles(a, b),
        I::SplitDouble => return both([Op::LowWord, Op::HighWord].map(|half| a.unary(half))),
        I::F16ToF32 => a.unary(Op::F16ToF32),
        I::F32ToF16 => a.unary(Op::F32ToF16),
        I::ColorToUbyte4 => (a.swizzle([2, 1, 0, 3]) * COLOR_TO_BYTE).unary(Op::FToI),
        I::CountBits => a.unary(Op::CountBits),
        I::ReverseBits => a.unary(Op::ReverseBits),
        I::FirstBitLow => a.unary(Op::TrailingBit),
        I::FirstBitHigh => integer::first_bit_high(scalar, a),
        I::Msad4 => integer::msad4(a, b, c),
        I::AddUint64 => return integer::add_wide(a, b),
        I::Dot2Add if target.widens_half_products => {
            dot(a.resized(Type::Float, false), b.resized(Type::Float, false)) + c
        }
        I::Dot2Add => dot(a, b).resized(Type::Float, false) + c,
        I::Dot4Add => a.binary(if is_signed { Op::IDotBytes } else { Op::UDotBytes }, b) + c,
        I::Pack(clamp) => widths::pack(a, clamp),
        I::Unpack => widths::unpack(a, ir_type(call.result), is_signed),
        I::CheckAccessFullyMapped => a.binary(Op::INe, 0),
        I::NonUniformResourceIndex => a.unary(Op::NonUniform),

        I::ProcessIsolineTessFactors
        | I::ProcessTriTessFactors(_)
        | I::ProcessQuadTessFactors(_)
        | I::Process2DQuadTessFactors(_) => {
            return tessellation::factors(call.intrinsic, code.interface.properties.tessellation.partitioning, a, b);
        }
        other => unreachable!("{other:?} is no formula"),
    };
    result.values()
}
