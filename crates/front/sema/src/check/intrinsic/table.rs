//! Every intrinsic function: its name, how its arguments are typed, and what it needs of the profile.

use hlslc_interface::Dimension;
use hlslc_target::Model;

use crate::intrinsic::{Atomic, Barrier, Intrinsic, Reduction, TexMode};
use crate::tree::Need;
use crate::types::{Scalar, Shape, TypeId};

#[derive(Clone, Copy)]
pub struct Row {
    pub intrinsic: Intrinsic,
    pub form: Form,
    pub need: Option<Need>,
}

/// Which scalars an intrinsic works on.
#[derive(Clone, Copy)]
pub enum Domain {
    /// Floats up to 32 bits. Anything else becomes `float`.
    Floats,
    /// `double` too.
    Reals,
    /// Anything, but `bool` becomes `int`.
    Numbers,
    /// Integers. A float becomes `int`, and a `bool` `uint`.
    Integers,
    Only(Scalar),
}

/// The result, in terms of the type that the arguments have in common.
#[derive(Clone, Copy)]
pub enum Gives {
    Same,
    /// The same shape of another scalar.
    Shaped(Scalar),
    /// One component.
    Scalar,
    Nothing,
}

#[derive(Clone, Copy)]
pub enum Form {
    /// This many inputs, then outputs, all of one type and of any shape.
    Each {
        inputs: usize,
        outputs: usize,
        domain: Domain,
        gives: Gives,
    },
    /// Scalars or vectors of one type.
    Vectors {
        inputs: usize,
        domain: Domain,
        gives: Gives,
    },
    Fixed {
        inputs: &'static [TypeId],
        outputs: &'static [TypeId],
        result: TypeId,
    },
    /// Inputs of one shape, or scalars, that give a vector of four.
    Quad {
        inputs: usize,
        shape: Shape,
        domain: Domain,
    },
    Refract,
    Determinant,
    Transpose,
    Mul,
    Bitcast(Scalar),
    /// A pixel shader's input, and perhaps another argument.
    Evaluate(Option<TypeId>),
    Print,
    Interlocked(Atomic, OldValue),
    Tex(Dimension, TexMode),
}

/// Whether an atomic operation has a last argument for the old value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OldValue {
    Never,
    Optional,
    Required,
}

const FLOAT: TypeId = TypeId::FLOAT;
const FLOAT2: TypeId = TypeId::vector(Scalar::Float, 2);
const FLOAT3: TypeId = TypeId::vector(Scalar::Float, 3);
const FLOAT4: TypeId = TypeId::FLOAT4;
const INT2: TypeId = TypeId::vector(Scalar::Int, 2);
const INT4: TypeId = TypeId::vector(Scalar::Int, 4);
const UINT1: TypeId = TypeId::of(Scalar::Uint, Shape::Vector(1));
const UINT2: TypeId = TypeId::vector(Scalar::Uint, 2);
const UINT4: TypeId = TypeId::vector(Scalar::Uint, 4);

const ANY: Option<Need> = None;
const MODEL_4: Option<Need> = Some(Need::Model(Model::V4_0));
const MODEL_4_1: Option<Need> = Some(Need::Model(Model::V4_1));
const MODEL_5: Option<Need> = Some(Need::Model(Model::V5_0));
const COMPUTE: Option<Need> = Some(Need::ComputeShader);

const fn each(inputs: usize, domain: Domain, gives: Gives) -> Form {
    Form::Each { inputs, outputs: 0, domain, gives }
}

const fn floats(inputs: usize) -> Form {
    each(inputs, Domain::Floats, Gives::Same)
}

const fn numbers(inputs: usize) -> Form {
    each(inputs, Domain::Numbers, Gives::Same)
}

const fn vectors(inputs: usize, gives: Gives) -> Form {
    Form::Vectors { inputs, domain: Domain::Floats, gives }
}

const fn function(inputs: &'static [TypeId], result: TypeId) -> Form {
    Form::Fixed { inputs, outputs: &[], result }
}

const fn procedure(inputs: &'static [TypeId], outputs: &'static [TypeId]) -> Form {
    Form::Fixed { inputs, outputs, result: TypeId::VOID }
}

const fn barrier(group_memory: bool, device_memory: bool, group_sync: bool) -> Intrinsic {
    Intrinsic::Barrier(Barrier { group_memory, device_memory, group_sync })
}

const ACTION: Form = procedure(&[], &[]);
const TEST: Form = each(1, Domain::Floats, Gives::Shaped(Scalar::Bool));
const TRIANGLE_FACTORS: Form = procedure(&[FLOAT3, FLOAT], &[FLOAT3, FLOAT, FLOAT]);
const QUAD_FACTORS: Form = procedure(&[FLOAT4, FLOAT], &[FLOAT4, FLOAT2, FLOAT2]);
const QUAD_2D_FACTORS: Form = procedure(&[FLOAT4, FLOAT2], &[FLOAT4, FLOAT2, FLOAT2]);
/// `asuint` with three arguments.
pub const SPLIT_DOUBLE: Row = Row {
    intrinsic: Intrinsic::SplitDouble,
    form: Form::Each { inputs: 1, outputs: 2, domain: Domain::Only(Scalar::Double), gives: Gives::Nothing },
    need: MODEL_5,
};

#[rustfmt::skip]
pub fn find(name: &str) -> Option<Row> {
    use Domain::{Floats, Integers, Numbers, Only, Reals};
    use Gives::{Nothing, Same, Shaped};
    use Intrinsic as I;
    use Reduction::{Average, Max, Min};
    let (intrinsic, form, need) = match name {
        "abort" => (I::Abort, ACTION, MODEL_4),
        "abs" => (I::Abs, numbers(1), ANY),
        "acos" => (I::Acos, floats(1), ANY),
        "AddUint64" => (I::AddUint64, Form::Vectors { inputs: 2, domain: Only(Scalar::Uint), gives: Same }, MODEL_5),
        "all" => (I::All, each(1, Only(Scalar::Bool), Gives::Scalar), ANY),
        "AllMemoryBarrier" => (barrier(true, true, false), ACTION, COMPUTE),
        "AllMemoryBarrierWithGroupSync" => (barrier(true, true, true), ACTION, COMPUTE),
        "any" => (I::Any, each(1, Only(Scalar::Bool), Gives::Scalar), ANY),
        "asdouble" => (I::JoinDouble, each(2, Only(Scalar::Uint), Shaped(Scalar::Double)), MODEL_5),
        "asfloat" => (I::Bitcast, Form::Bitcast(Scalar::Float), ANY),
        "asin" => (I::Asin, floats(1), ANY),
        "asint" => (I::Bitcast, Form::Bitcast(Scalar::Int), MODEL_4),
        "asuint" => (I::Bitcast, Form::Bitcast(Scalar::Uint), MODEL_4),
        "atan" => (I::Atan, floats(1), ANY),
        "atan2" => (I::Atan2, floats(2), ANY),
        "ceil" => (I::Ceil, floats(1), ANY),
        "CheckAccessFullyMapped" => (I::CheckAccessFullyMapped, function(&[TypeId::UINT], TypeId::BOOL), MODEL_5),
        "clamp" => (I::Clamp, numbers(3), ANY),
        "clip" => (I::Clip, each(1, Floats, Nothing), ANY),
        "cos" => (I::Cos, floats(1), ANY),
        "cosh" => (I::Cosh, floats(1), ANY),
        "countbits" => (I::CountBits, each(1, Only(Scalar::Uint), Same), MODEL_4),
        "cross" => (I::Cross, vectors(2, Same), ANY),
        "D3DCOLORtoUBYTE4" => (I::ColorToUbyte4, function(&[FLOAT4], INT4), ANY),
        "ddx" => (I::Ddx, floats(1), ANY),
        "ddx_coarse" => (I::DdxCoarse, floats(1), MODEL_5),
        "ddx_fine" => (I::DdxFine, floats(1), MODEL_5),
        "ddy" => (I::Ddy, floats(1), ANY),
        "ddy_coarse" => (I::DdyCoarse, floats(1), MODEL_5),
        "ddy_fine" => (I::DdyFine, floats(1), MODEL_5),
        "degrees" => (I::Degrees, floats(1), ANY),
        "determinant" => (I::Determinant, Form::Determinant, ANY),
        "DeviceMemoryBarrier" => (barrier(false, true, false), ACTION, MODEL_4),
        "DeviceMemoryBarrierWithGroupSync" => (barrier(false, true, true), ACTION, COMPUTE),
        "distance" => (I::Distance, vectors(2, Gives::Scalar), ANY),
        "dot" => (I::Dot, Form::Vectors { inputs: 2, domain: Numbers, gives: Gives::Scalar }, ANY),
        "dst" => (I::Dst, Form::Quad { inputs: 2, shape: Shape::Vector(4), domain: Numbers }, ANY),
        "errorf" => (I::Errorf, Form::Print, MODEL_4),
        "EvaluateAttributeAtSample" => (I::EvaluateAttributeAtSample, Form::Evaluate(Some(TypeId::UINT)), MODEL_5),
        "EvaluateAttributeCentroid" => (I::EvaluateAttributeCentroid, Form::Evaluate(None), MODEL_5),
        "EvaluateAttributeSnapped" => (I::EvaluateAttributeSnapped, Form::Evaluate(Some(INT2)), MODEL_5),
        "exp" => (I::Exp, floats(1), ANY),
        "exp2" => (I::Exp2, floats(1), ANY),
        "f16tof32" => (I::F16ToF32, each(1, Only(Scalar::Uint), Shaped(Scalar::Float)), MODEL_4),
        "f32tof16" => (I::F32ToF16, each(1, Only(Scalar::Float), Shaped(Scalar::Uint)), MODEL_4),
        "faceforward" => (I::FaceForward, vectors(3, Same), ANY),
        "firstbithigh" => (I::FirstBitHigh, each(1, Integers, Shaped(Scalar::Uint)), MODEL_4),
        "firstbitlow" => (I::FirstBitLow, each(1, Only(Scalar::Uint), Same), MODEL_4),
        "floor" => (I::Floor, floats(1), ANY),
        "fma" => (I::Fma, each(3, Only(Scalar::Double), Same), MODEL_5),
        "fmod" => (I::Fmod, floats(2), ANY),
        "frac" => (I::Frac, floats(1), ANY),
        "frexp" => (I::Frexp, Form::Each { inputs: 1, outputs: 1, domain: Floats, gives: Same }, ANY),
        "fwidth" => (I::Fwidth, floats(1), ANY),
        "GetRenderTargetSampleCount" => (I::RenderTargetSampleCount, function(&[], UINT1), MODEL_4_1),
        "GetRenderTargetSamplePosition" => (I::RenderTargetSamplePosition, function(&[TypeId::INT], FLOAT2), MODEL_4_1),
        "GroupMemoryBarrier" => (barrier(true, false, false), ACTION, COMPUTE),
        "GroupMemoryBarrierWithGroupSync" => (barrier(true, false, true), ACTION, COMPUTE),
        "isfinite" => (I::IsFinite, TEST, ANY),
        "isinf" => (I::IsInf, TEST, ANY),
        "isnan" => (I::IsNan, TEST, ANY),
        "ldexp" => (I::Ldexp, floats(2), ANY),
        "length" => (I::Length, vectors(1, Gives::Scalar), ANY),
        "lerp" => (I::Lerp, floats(3), ANY),
        "lit" => (I::Lit, Form::Quad { inputs: 3, shape: Shape::Scalar, domain: Floats }, ANY),
        "log" => (I::Log, floats(1), ANY),
        "log10" => (I::Log10, floats(1), ANY),
        "log2" => (I::Log2, floats(1), ANY),
        "mad" => (I::Mad, numbers(3), ANY),
        "max" => (I::Max, numbers(2), ANY),
        "min" => (I::Min, numbers(2), ANY),
        "modf" => (I::Modf, Form::Each { inputs: 1, outputs: 1, domain: Floats, gives: Same }, ANY),
        "msad4" => (I::Msad4, function(&[TypeId::UINT, UINT2, UINT4], UINT4), MODEL_4),
        "mul" => (I::Mul, Form::Mul, ANY),
        "noise" => (I::Noise, vectors(1, Gives::Scalar), Some(Need::TextureShader)),
        "NonUniformResourceIndex" => (I::NonUniformResourceIndex, numbers(1), ANY),
        "normalize" => (I::Normalize, vectors(1, Same), ANY),
        "pow" => (I::Pow, floats(2), ANY),
        "printf" => (I::Printf, Form::Print, MODEL_4),
        "Process2DQuadTessFactorsAvg" => (I::Process2DQuadTessFactors(Average), QUAD_2D_FACTORS, MODEL_5),
        "Process2DQuadTessFactorsMax" => (I::Process2DQuadTessFactors(Max), QUAD_2D_FACTORS, MODEL_5),
        "Process2DQuadTessFactorsMin" => (I::Process2DQuadTessFactors(Min), QUAD_2D_FACTORS, MODEL_5),
        "ProcessIsolineTessFactors" => (I::ProcessIsolineTessFactors, procedure(&[FLOAT; 2], &[FLOAT; 2]), MODEL_5),
        "ProcessQuadTessFactorsAvg" => (I::ProcessQuadTessFactors(Average), QUAD_FACTORS, MODEL_5),
        "ProcessQuadTessFactorsMax" => (I::ProcessQuadTessFactors(Max), QUAD_FACTORS, MODEL_5),
        "ProcessQuadTessFactorsMin" => (I::ProcessQuadTessFactors(Min), QUAD_FACTORS, MODEL_5),
        "ProcessTriTessFactorsAvg" => (I::ProcessTriTessFactors(Average), TRIANGLE_FACTORS, MODEL_5),
        "ProcessTriTessFactorsMax" => (I::ProcessTriTessFactors(Max), TRIANGLE_FACTORS, MODEL_5),
        "ProcessTriTessFactorsMin" => (I::ProcessTriTessFactors(Min), TRIANGLE_FACTORS, MODEL_5),
        "radians" => (I::Radians, floats(1), ANY),
        "rcp" => (I::Rcp, each(1, Reals, Same), ANY),
        "reflect" => (I::Reflect, vectors(2, Same), ANY),
        "refract" => (I::Refract, Form::Refract, ANY),
        "reversebits" => (I::ReverseBits, each(1, Only(Scalar::Uint), Same), MODEL_4),
        "round" => (I::Round, floats(1), ANY),
        "rsqrt" => (I::Rsqrt, floats(1), ANY),
        "saturate" => (I::Saturate, each(1, Reals, Same), ANY),
        "sign" => (I::Sign, each(1, Numbers, Shaped(Scalar::Int)), ANY),
        "sin" => (I::Sin, floats(1), ANY),
        "sincos" => (I::Sincos, Form::Each { inputs: 1, outputs: 2, domain: Floats, gives: Nothing }, ANY),
        "sinh" => (I::Sinh, floats(1), ANY),
        "smoothstep" => (I::Smoothstep, floats(3), ANY),
        "sqrt" => (I::Sqrt, floats(1), ANY),
        "step" => (I::Step, floats(2), ANY),
        "tan" => (I::Tan, floats(1), ANY),
        "tanh" => (I::Tanh, floats(1), ANY),
        "transpose" => (I::Transpose, Form::Transpose, ANY),
        "trunc" => (I::Trunc, floats(1), ANY),
        _ => match find_atomic(name) {
            Some((atomic, old_value)) => (I::Interlocked(atomic), Form::Interlocked(atomic, old_value), MODEL_5),
            None => {
                let (dimension, mode) = find_tex(name)?;
                (I::Tex(dimension, mode), Form::Tex(dimension, mode), Some(Need::Direct3d9Sampling))
            }
        },
    };
    Some(Row { intrinsic, form, need })
}

/// These are methods of byte address buffers too.
pub fn find_atomic(name: &str) -> Option<(Atomic, OldValue)> {
    Some(match name.strip_prefix("Interlocked")? {
        "Add" => (Atomic::Add, OldValue::Optional),
        "And" => (Atomic::And, OldValue::Optional),
        "Or" => (Atomic::Or, OldValue::Optional),
        "Xor" => (Atomic::Xor, OldValue::Optional),
        "Min" => (Atomic::Min, OldValue::Optional),
        "Max" => (Atomic::Max, OldValue::Optional),
        "Exchange" => (Atomic::Exchange, OldValue::Required),
        "CompareExchange" => (Atomic::CompareExchange, OldValue::Required),
        "CompareStore" => (Atomic::CompareExchange, OldValue::Never),
        _ => return None,
    })
}

fn find_tex(name: &str) -> Option<(Dimension, TexMode)> {
    const DIMENSIONS: [(&str, Dimension); 4] = [
        ("tex1D", Dimension::Texture1D),
        ("tex2D", Dimension::Texture2D),
        ("tex3D", Dimension::Texture3D),
        ("texCUBE", Dimension::TextureCube),
    ];
    let (suffix, dimension) =
        DIMENSIONS.iter().find_map(|&(prefix, found)| Some((name.strip_prefix(prefix)?, found)))?;
    let mode = match suffix {
        "" => TexMode::Plain,
        "bias" => TexMode::Bias,
        "grad" => TexMode::Grad,
        "lod" => TexMode::Lod,
        "proj" => TexMode::Proj,
        _ => return None,
    };
    Some((dimension, mode))
}
