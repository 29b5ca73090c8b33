//! The intrinsic functions, and the forms by which their arguments are typed. A new one is a row here and an expansion
//! in the elaborator.

use hlslc_base::scalar;
use hlslc_interface::{Dimension, Heap};

use self::Domain::{Floats, Only};
use self::Gives::{Nothing, Rebuilt, Same, Shaped};
use super::need::{ANY, COMPUTE, MODEL_4, MODEL_5, Need};
pub use super::ray::RayCall;
pub use super::search::SearchCall;
pub use super::wave::{Among, Combiner, Wave};
use crate::constant;
use crate::constant::fold;
use crate::constant::fold::Fold::{self, Bitwise, Never, Number, Numbers, Real, Reals, Total, Unary};
use crate::types::ScalarType::{Bool, Double, Float, Int, Uint};
use crate::types::{Majority, ScalarType, Shape, TypeId};

/// A row for each name of an intrinsic: how its arguments are typed, what it needs, and how constants fold.
pub(crate) struct IntrinsicRow {
    pub intrinsic: Intrinsic,
    pub form: Form,
    pub need: Need,
    pub fold: Fold,
}

/// Makes a function from a name to its row.
macro_rules! rows {
    ($(#[$doc:meta])* $function:ident { $($name:literal $intrinsic:expr, $form:expr, $need:expr, $fold:expr;)* }) => {
        $(#[$doc])*
        pub(super) fn $function(name: &str) -> Option<&'static IntrinsicRow> {
            use Intrinsic::*;
            Some(match name {
                $($name => const { &IntrinsicRow { intrinsic: $intrinsic, form: $form, need: $need, fold: $fold } },)*
                _ => return None,
            })
        }
    };
}
pub(super) use rows;

/// Each entry is a variant of [`Intrinsic`], and then its rows.
macro_rules! intrinsics {
    ($($(#[$doc:meta])* $variant:ident $(($($field:ty),*))?
        $($name:literal $(($($value:expr),*))?: $form:expr, $need:expr, $fold:expr;)*
    )*) => {
        /// The arguments arrive in the types that the row's form gives them, the outputs last.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Intrinsic {
            $($(#[$doc])* $variant $(($($field),*))?,)*
        }

        impl IntrinsicRow {
            /// As fxc has it.
            pub(super) fn of_fxc(name: &str) -> Option<&'static Self> {
                Some(match name {
                    $($($name => const {
                        const INTRINSIC: Intrinsic = Intrinsic::$variant $(($($value),*))?;
                        &Self { intrinsic: INTRINSIC, form: $form, need: $need, fold: $fold }
                    },)*)*
                    _ => return None,
                })
            }
        }
    };
}

intrinsics! {
    Abs "abs": numbers(1), ANY, Number(|[x, ..]| x.abs(), |[x, ..]| x.abs());
    Clamp "clamp": numbers(3), ANY, Number(|[x, a, b]| scalar::min(scalar::max(x, a), b), |[x, a, b]| x.max(a).min(b));
    Mad "mad": numbers(3), ANY, Numbers(fold::multiply_add, fold::multiply_add);
    Max "max": numbers(2), ANY, Number(|[a, b, _]| scalar::max(a, b), |[a, b, _]| a.max(b));
    Min "min": numbers(2), ANY, Number(|[a, b, _]| scalar::min(a, b), |[a, b, _]| a.min(b));
    Sign "sign": each(1, Domain::Numbers, Shaped(Int)), ANY, Number(|[x, ..]| fold::sign(x), |[x, ..]| x.signum());
    All "all": each(1, Only(Bool), Gives::Scalar), ANY, Numbers(fold::all, fold::all);
    Any "any": each(1, Only(Bool), Gives::Scalar), ANY, Numbers(fold::any, fold::any);

    Acos "acos": floats(1), ANY, Unary(libm::acos);
    Asin "asin": floats(1), ANY, Unary(libm::asin);
    Atan "atan": floats(1), ANY, Unary(libm::atan);
    Atan2 "atan2": floats(2), ANY, Real(|[y, x, _]| libm::atan2(y, x));
    Ceil "ceil": floats(1), ANY, Unary(f64::ceil);
    Cos "cos": floats(1), ANY, Unary(scalar::cos);
    Cosh "cosh": floats(1), ANY, Unary(libm::cosh);
    Degrees "degrees": floats(1), ANY, Unary(f64::to_degrees);
    Exp "exp": floats(1), ANY, Unary(libm::exp);
    Exp2 "exp2": floats(1), ANY, Unary(scalar::exp2);
    Floor "floor": floats(1), ANY, Unary(f64::floor);
    Fma "fma": each(3, Only(Double), Same), Need::Doubles, Never;
    Fmod "fmod": floats(2), ANY, Total(constant::float_remainder);
    Frac "frac": floats(1), ANY, Unary(|x| x - x.floor());
    /// `frexp(x, out exponent)`
    Frexp "frexp": Form::Each { inputs: 1, outputs: 1, domain: Floats, gives: Same }, ANY, Never;
    IsFinite "isfinite": TEST, ANY, Unary(|x| (x as f32).is_finite().into());
    IsInf "isinf": TEST, ANY, Unary(|x| (x as f32).is_infinite().into());
    IsNan "isnan": TEST, ANY, Unary(|x| x.is_nan().into());
    Ldexp "ldexp": floats(2), ANY, Real(|[x, exponent, _]| x * scalar::exp2(exponent));
    Lerp "lerp": floats(3), ANY, Real(|[a, b, t]| a + t * (b - a));
    Log "log": floats(1), ANY, Unary(libm::log);
    Log10 "log10": floats(1), ANY, Unary(libm::log10);
    Log2 "log2": floats(1), ANY, Unary(scalar::log2);
    /// `modf(x, out whole)`
    Modf "modf": Form::Each { inputs: 1, outputs: 1, domain: Floats, gives: Same }, ANY, Never;
    Pow "pow": floats(2), ANY, Total(libm::pow);
    Radians "radians": floats(1), ANY, Unary(f64::to_radians);
    Rcp "rcp": each(1, Domain::Reals, Same), ANY, Unary(f64::recip);
    Round "round": floats(1), ANY, Unary(scalar::round);
    Rsqrt "rsqrt": floats(1), ANY, Unary(|x| 1.0 / x.sqrt());
    Saturate "saturate": each(1, Domain::Reals, Same), ANY, Unary(scalar::saturate);
    Sin "sin": floats(1), ANY, Unary(scalar::sin);
    /// `sincos(x, out sine, out cosine)`
    Sincos "sincos": Form::Each { inputs: 1, outputs: 2, domain: Floats, gives: Nothing }, ANY, Never;
    Sinh "sinh": floats(1), ANY, Unary(libm::sinh);
    Smoothstep "smoothstep": floats(3), ANY, Real(fold::smoothstep);
    Sqrt "sqrt": floats(1), ANY, Unary(f64::sqrt);
    Step "step": floats(2), ANY, Real(|[edge, x, _]| (x >= edge).into());
    Tan "tan": floats(1), ANY, Unary(libm::tan);
    Tanh "tanh": floats(1), ANY, Unary(libm::tanh);
    Trunc "trunc": floats(1), ANY, Unary(f64::trunc);

    Cross "cross": vectors(2, Same), ANY, Reals(fold::cross);
    Distance "distance": vectors(2, Gives::Scalar), ANY, Reals(fold::distance);
    Dot "dot": Form::Vectors { inputs: 2, domain: Domain::Numbers, gives: Gives::Scalar }, ANY,
        Numbers(fold::dot, fold::dot);
    Dst "dst": Form::Quad { inputs: 2, shape: Shape::Vector(4), domain: Domain::Numbers }, ANY, Never;
    FaceForward "faceforward": vectors(3, Same), ANY, Reals(fold::face_forward);
    Length "length": vectors(1, Gives::Scalar), ANY, Reals(fold::length);
    Lit "lit": Form::Quad { inputs: 3, shape: Shape::Scalar, domain: Floats }, ANY, Never;
    Noise "noise": vectors(1, Gives::Scalar), Need::TextureShader, Never;
    Normalize "normalize": vectors(1, Same), ANY, Reals(fold::normalize);
    Reflect "reflect": vectors(2, Same), ANY, Reals(fold::reflect);
    Refract "refract": Form::Refract, ANY, Reals(fold::refract);
    ColorToUbyte4 "D3DCOLORtoUBYTE4": function(&[FLOAT4], INT4), ANY, Never;
    Determinant "determinant": Form::Determinant, ANY, Reals(fold::determinant);
    Transpose "transpose": Form::Transpose, ANY, Numbers(fold::transpose, fold::transpose);
    /// At least one side is a matrix, and the inner sizes are equal. The other forms arrive as `Dot` or as a product.
    Mul "mul": Form::Mul, ANY, Numbers(fold::multiply, fold::multiply);

    /// The bits of scalars as the result's type, which may be the same.
    Bitcast
        "asfloat": Form::Bitcast(Float), ANY, Bitwise(|x| x as u32);
        "asint": Form::Bitcast(Int), Need::BitCasts, Bitwise(|x| x as u32);
        "asuint": Form::Bitcast(Uint), Need::BitCasts, Bitwise(|x| x as u32);
    /// `asuint(double, out low, out high)`
    SplitDouble
    /// `asdouble(low, high)`
    JoinDouble "asdouble": each(2, Only(Uint), Shaped(Double)), MODEL_5, Never;
    F16ToF32 "f16tof32": each(1, Only(Uint), Rebuilt(Float)), Need::HalfConversions,
        Bitwise(|x| scalar::half_to_float(x as u32).to_bits());
    F32ToF16 "f32tof16": each(1, Only(Float), Rebuilt(Uint)), Need::HalfConversions,
        Bitwise(|x| scalar::float_to_half(f32::from_bits(x as u32)));
    CountBits "countbits": each(1, Only(Uint), Same), MODEL_4, Bitwise(|x| (x as u32).count_ones());
    FirstBitHigh "firstbithigh": each(1, Domain::Integers, Shaped(Uint)), MODEL_4, Bitwise(fold::highest_bit);
    FirstBitLow "firstbitlow": each(1, Only(Uint), Same), MODEL_4, Bitwise(|x| scalar::trailing_bit(x as u32));
    ReverseBits "reversebits": each(1, Only(Uint), Same), MODEL_4, Bitwise(|x| (x as u32).reverse_bits());
    /// `msad4(reference, source, accumulator)`
    Msad4 "msad4": function(&[TypeId::UINT, UINT2, UINT4], UINT4), MODEL_4, Never;
    /// Sums of pairs of words, the low one first.
    AddUint64 "AddUint64": Form::Vectors { inputs: 2, domain: Only(Uint), gives: Same }, Need::Model5, Never;

    IsNormal
    /// `and` and `or`, of `bool`s.
    And
    Or
    /// `select(condition, a, b)`. The condition has the shape of the others, or they are objects. A call is
    /// checked into the node of `?:`.
    Select
    /// `dot2add(a, b, sum)`: halves, and a `float`.
    Dot2Add
    /// `dot4add_i8packed(a, b, sum)`, signed if the sum is.
    Dot4Add
    /// Four integers as the bytes of a word.
    Pack(Clamp)
    /// The reverse, signed if the result is.
    Unpack
    SourceMark
    /// `vk::RawBufferLoad(address)`, with the exponent of the address's alignment.
    AddressLoad(u8, Majority)
    /// `vk::RawBufferStore(address, value)`
    AddressStore(u8, Majority)
    /// `vk::ReadClock(scope)`
    ReadClock
    Wave(Wave)
    Ray(RayCall)
    /// `SetMeshOutputCounts(vertices, primitives)`
    MeshCounts
    /// `DispatchMesh(x, y, z, payload)`
    DispatchMesh
    /// A method of a ray query or of a feedback map, which is its first argument.
    Search(SearchCall)
    /// `GetAttributeAtVertex(input, vertex)`
    AttributeAtVertex
    /// `heap[index]`. The result has the type of the resource, or is a descriptor that nothing has converted.
    FromHeap(Heap)
    /// `Barrier(memory, semantics)`, with [flags](crate::flag). A UAV may stand for the memory.
    FlaggedBarrier

    Clip "clip": each(1, Floats, Nothing), ANY, Never;
    Ddx "ddx": floats(1), ANY, Never;
    DdxCoarse "ddx_coarse": floats(1), MODEL_5, Never;
    DdxFine "ddx_fine": floats(1), MODEL_5, Never;
    Ddy "ddy": floats(1), ANY, Never;
    DdyCoarse "ddy_coarse": floats(1), MODEL_5, Never;
    DdyFine "ddy_fine": floats(1), MODEL_5, Never;
    Fwidth "fwidth": floats(1), ANY, Never;
    EvaluateAttributeCentroid "EvaluateAttributeCentroid": Form::Evaluate(None), Need::Evaluation, Never;
    EvaluateAttributeAtSample "EvaluateAttributeAtSample": Form::Evaluate(Some(TypeId::UINT)), Need::Evaluation, Never;
    EvaluateAttributeSnapped "EvaluateAttributeSnapped": Form::Evaluate(Some(INT2)), Need::Evaluation, Never;
    RenderTargetSampleCount "GetRenderTargetSampleCount": function(&[], UINT1), Need::RenderTarget, Never;
    RenderTargetSamplePosition "GetRenderTargetSamplePosition": function(&[TypeId::INT], FLOAT2), Need::RenderTarget, Never;

    Abort "abort": ACTION, MODEL_4, Never;
    Printf "printf": Form::Print, MODEL_4, Never;
    Errorf "errorf": Form::Print, MODEL_4, Never;
    CheckAccessFullyMapped "CheckAccessFullyMapped": function(&[TypeId::UINT], TypeId::BOOL), MODEL_5, Never;
    NonUniformResourceIndex "NonUniformResourceIndex": numbers(1), Need::IndexedResources, Never;
    Barrier(Barrier)
        "AllMemoryBarrier"(ALL_MEMORY): ACTION, COMPUTE, Never;
        "AllMemoryBarrierWithGroupSync"(Barrier { group_sync: true, ..ALL_MEMORY }): ACTION, COMPUTE, Never;
        "DeviceMemoryBarrier"(DEVICE_MEMORY): ACTION, MODEL_4, Never;
        "DeviceMemoryBarrierWithGroupSync"(Barrier { group_sync: true, ..DEVICE_MEMORY }): ACTION, COMPUTE, Never;
        "GroupMemoryBarrier"(GROUP_MEMORY): ACTION, COMPUTE, Never;
        "GroupMemoryBarrierWithGroupSync"(Barrier { group_sync: true, ..GROUP_MEMORY }): ACTION, COMPUTE, Never;
    /// The first argument is an l-value, passed `InOut`: an integer of groupshared memory or of a UAV (or a
    /// `float` for the exchanges). Then come the value to compare, if any, the value, and perhaps an `out` for the old
    /// value. All have one type. The l-value may also be a parameter, which must then stand for such memory.
    Interlocked(Atomic)
        "InterlockedAdd"(Atomic::Add): Form::Interlocked(2, 3), Need::Atomics, Never;
        "InterlockedAnd"(Atomic::And): Form::Interlocked(2, 3), Need::Atomics, Never;
        "InterlockedOr"(Atomic::Or): Form::Interlocked(2, 3), Need::Atomics, Never;
        "InterlockedXor"(Atomic::Xor): Form::Interlocked(2, 3), Need::Atomics, Never;
        "InterlockedMin"(Atomic::Min): Form::Interlocked(2, 3), Need::Atomics, Never;
        "InterlockedMax"(Atomic::Max): Form::Interlocked(2, 3), Need::Atomics, Never;
        "InterlockedExchange"(Atomic::Exchange): Form::Interlocked(3, 3), Need::Atomics, Never;
        "InterlockedCompareExchange"(Atomic::CompareExchange): Form::Interlocked(4, 4), Need::Atomics, Never;
        "InterlockedCompareStore"(Atomic::CompareExchange): Form::Interlocked(3, 3), Need::Atomics, Never;
    /// A sampler, then `float` coordinates. It returns a `float4`.
    Tex(Dimension, TexMode)
        "tex1D"(Dimension::Texture1D, TexMode::Plain): Form::Tex, Need::LegacySampling, Never;
        "tex1Dbias"(Dimension::Texture1D, TexMode::Bias): Form::Tex, Need::LegacySampling, Never;
        "tex1Dgrad"(Dimension::Texture1D, TexMode::Grad): Form::Tex, Need::LegacySampling, Never;
        "tex1Dlod"(Dimension::Texture1D, TexMode::Lod): Form::Tex, Need::LegacySampling, Never;
        "tex1Dproj"(Dimension::Texture1D, TexMode::Proj): Form::Tex, Need::LegacySampling, Never;
        "tex2D"(Dimension::Texture2D, TexMode::Plain): Form::Tex, Need::LegacySampling, Never;
        "tex2Dbias"(Dimension::Texture2D, TexMode::Bias): Form::Tex, Need::LegacySampling, Never;
        "tex2Dgrad"(Dimension::Texture2D, TexMode::Grad): Form::Tex, Need::LegacySampling, Never;
        "tex2Dlod"(Dimension::Texture2D, TexMode::Lod): Form::Tex, Need::LegacySampling, Never;
        "tex2Dproj"(Dimension::Texture2D, TexMode::Proj): Form::Tex, Need::LegacySampling, Never;
        "tex3D"(Dimension::Texture3D, TexMode::Plain): Form::Tex, Need::LegacySampling, Never;
        "tex3Dbias"(Dimension::Texture3D, TexMode::Bias): Form::Tex, Need::LegacySampling, Never;
        "tex3Dgrad"(Dimension::Texture3D, TexMode::Grad): Form::Tex, Need::LegacySampling, Never;
        "tex3Dlod"(Dimension::Texture3D, TexMode::Lod): Form::Tex, Need::LegacySampling, Never;
        "tex3Dproj"(Dimension::Texture3D, TexMode::Proj): Form::Tex, Need::LegacySampling, Never;
        "texCUBE"(Dimension::TextureCube, TexMode::Plain): Form::Tex, Need::LegacySampling, Never;
        "texCUBEbias"(Dimension::TextureCube, TexMode::Bias): Form::Tex, Need::LegacySampling, Never;
        "texCUBEgrad"(Dimension::TextureCube, TexMode::Grad): Form::Tex, Need::LegacySampling, Never;
        "texCUBElod"(Dimension::TextureCube, TexMode::Lod): Form::Tex, Need::LegacySampling, Never;
        "texCUBEproj"(Dimension::TextureCube, TexMode::Proj): Form::Tex, Need::LegacySampling, Never;
    /// `(detail, density, out detail, out density)`
    ProcessIsolineTessFactors "ProcessIsolineTessFactors": procedure(&[FLOAT; 2], &[FLOAT; 2]), MODEL_5, Never;
    /// This and the next two take `(edges, scale, out edges, out inside, out unrounded)`.
    ProcessTriTessFactors(Reduction)
        "ProcessTriTessFactorsAvg"(Reduction::Average): TRIANGLE_FACTORS, MODEL_5, Never;
        "ProcessTriTessFactorsMax"(Reduction::Max): TRIANGLE_FACTORS, MODEL_5, Never;
        "ProcessTriTessFactorsMin"(Reduction::Min): TRIANGLE_FACTORS, MODEL_5, Never;
    ProcessQuadTessFactors(Reduction)
        "ProcessQuadTessFactorsAvg"(Reduction::Average): QUAD_FACTORS, MODEL_5, Never;
        "ProcessQuadTessFactorsMax"(Reduction::Max): QUAD_FACTORS, MODEL_5, Never;
        "ProcessQuadTessFactorsMin"(Reduction::Min): QUAD_FACTORS, MODEL_5, Never;
    Process2DQuadTessFactors(Reduction)
        "Process2DQuadTessFactorsAvg"(Reduction::Average): QUAD_2D_FACTORS, MODEL_5, Never;
        "Process2DQuadTessFactorsMax"(Reduction::Max): QUAD_2D_FACTORS, MODEL_5, Never;
        "Process2DQuadTessFactorsMin"(Reduction::Min): QUAD_2D_FACTORS, MODEL_5, Never;
}

/// `asuint` with three arguments.
pub(crate) const SPLIT_DOUBLE: IntrinsicRow = IntrinsicRow {
    intrinsic: Intrinsic::SplitDouble,
    form: Form::Each { inputs: 1, outputs: 2, domain: Only(Double), gives: Nothing },
    need: Need::Doubles,
    fold: Never,
};

pub(super) const ALL_MEMORY: Barrier = Barrier { group_memory: true, device_memory: true, group_sync: false };
const DEVICE_MEMORY: Barrier = Barrier { group_memory: false, ..ALL_MEMORY };
const GROUP_MEMORY: Barrier = Barrier { device_memory: false, ..ALL_MEMORY };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomic {
    Add,
    And,
    Or,
    Xor,
    Min,
    Max,
    Exchange,
    /// `InterlockedCompareStore` too, which has no old value.
    CompareExchange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Barrier {
    pub group_memory: bool,
    pub device_memory: bool,
    pub group_sync: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TexMode {
    /// One coordinate for each axis.
    Plain,
    /// Coordinates and two gradients, each with one `float` for each axis.
    Grad,
    /// A `float4`, as for `Lod` and `Proj`.
    Bias,
    Lod,
    Proj,
}

/// The range that integers are held to before they are packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clamp {
    None,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Average,
    Max,
    Min,
}

/// Which scalars an intrinsic works on.
#[derive(Clone, Copy)]
pub(crate) enum Domain {
    /// Floats up to 32 bits. Anything else becomes `float`.
    Floats,
    /// `double` too.
    Reals,
    /// Anything, but `bool` becomes `float`.
    Numbers,
    /// Integers. A float becomes `int`, and a `bool` `uint`.
    Integers,
    /// Integers of every width. Anything else becomes `int`.
    Widths,
    /// `uint` and `uint64_t`, and nothing else.
    Unsigned,
    Everything,
    Only(ScalarType),
}

/// The result, in terms of the type that the arguments have in common.
#[derive(Clone, Copy)]
pub(crate) enum Gives {
    Same,
    /// The same shape of another scalar.
    Shaped(ScalarType),
    /// As `Shaped`, and the shape is [rebuilt](Shape::rebuilt).
    Rebuilt(ScalarType),
    /// One component.
    Scalar,
    Fixed(TypeId),
    Nothing,
}

#[derive(Clone, Copy)]
pub(crate) enum Form {
    /// This many inputs, then outputs, all of one type and of any shape.
    Each {
        inputs: usize,
        outputs: usize,
        domain: Domain,
        gives: Gives,
    },
    /// Those of `DispatchMesh`, or of a [`RayCall`] that ends in a struct.
    Payload,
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
    /// One input of any shape, and then those of fixed types.
    Leading {
        domain: Domain,
        rest: &'static [TypeId],
        gives: Gives,
    },
    Barrier,
    Refract,
    Determinant,
    Transpose,
    Mul,
    Bitcast(ScalarType),
    /// A pixel shader's input, and perhaps another argument.
    Evaluate(Option<TypeId>),
    Print,
    /// The least and the most arguments.
    Interlocked(usize, usize),
    /// So many arguments, for a target that is a `float`.
    FloatInterlocked(usize),
    Select,
    /// Four integers, for a packed type.
    Pack(ScalarType),
    Tex,
}

const FLOAT: TypeId = TypeId::FLOAT;
const FLOAT2: TypeId = TypeId::vector(ScalarType::Float, 2);
const FLOAT3: TypeId = TypeId::vector(ScalarType::Float, 3);
const FLOAT4: TypeId = TypeId::FLOAT4;
const INT2: TypeId = TypeId::vector(ScalarType::Int, 2);
const INT4: TypeId = TypeId::vector(ScalarType::Int, 4);
const UINT1: TypeId = TypeId::of(ScalarType::Uint, Shape::Vector(1));
const UINT2: TypeId = TypeId::vector(ScalarType::Uint, 2);
const UINT4: TypeId = TypeId::vector(ScalarType::Uint, 4);

pub(super) const fn each(inputs: usize, domain: Domain, gives: Gives) -> Form {
    Form::Each { inputs, outputs: 0, domain, gives }
}

pub(super) const fn floats(inputs: usize) -> Form {
    each(inputs, Domain::Floats, Gives::Same)
}

const fn numbers(inputs: usize) -> Form {
    each(inputs, Domain::Numbers, Gives::Same)
}

const fn vectors(inputs: usize, gives: Gives) -> Form {
    Form::Vectors { inputs, domain: Domain::Floats, gives }
}

pub(super) const fn function(inputs: &'static [TypeId], result: TypeId) -> Form {
    Form::Fixed { inputs, outputs: &[], result }
}

const fn procedure(inputs: &'static [TypeId], outputs: &'static [TypeId]) -> Form {
    Form::Fixed { inputs, outputs, result: TypeId::VOID }
}

pub(super) const ACTION: Form = procedure(&[], &[]);
pub(super) const TEST: Form = each(1, Domain::Floats, Gives::Shaped(ScalarType::Bool));
const TRIANGLE_FACTORS: Form = procedure(&[FLOAT3, FLOAT], &[FLOAT3, FLOAT, FLOAT]);
const QUAD_FACTORS: Form = procedure(&[FLOAT4, FLOAT], &[FLOAT4, FLOAT2, FLOAT2]);
const QUAD_2D_FACTORS: Form = procedure(&[FLOAT4, FLOAT2], &[FLOAT4, FLOAT2, FLOAT2]);
