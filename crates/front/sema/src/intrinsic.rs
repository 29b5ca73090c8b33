//! The intrinsic functions, and the types in which their arguments arrive.

use hlslc_interface::Dimension;

/// Unless stated, an intrinsic works on each component, and its arguments and result have one type. "Float" means a
/// float of any width that the intrinsic supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    // Of floats or integers.
    Abs,
    Clamp,
    Mad,
    Max,
    Min,
    /// It returns `int`s.
    Sign,

    // Of floats.
    Acos,
    Asin,
    Atan,
    Atan2,
    Ceil,
    Cos,
    Cosh,
    Ddx,
    DdxCoarse,
    DdxFine,
    Ddy,
    DdyCoarse,
    DdyFine,
    Degrees,
    Exp,
    Exp2,
    Floor,
    /// Of doubles alone.
    Fma,
    Fmod,
    Frac,
    /// `frexp(x, out exponent)`.
    Frexp,
    Fwidth,
    Ldexp,
    Lerp,
    Log,
    Log10,
    Log2,
    /// `modf(x, out whole)`.
    Modf,
    Pow,
    Radians,
    Rcp,
    Round,
    Rsqrt,
    Saturate,
    Sin,
    /// `void sincos(x, out sine, out cosine)`.
    Sincos,
    Sinh,
    Smoothstep,
    Sqrt,
    Step,
    Tan,
    Tanh,
    Trunc,

    // From floats to `bool`s.
    IsFinite,
    IsInf,
    IsNan,

    // From `bool`s of any shape to one.
    All,
    Any,

    // Of float vectors, or scalars, of one length.
    Cross,
    Distance,
    /// Of integers too.
    Dot,
    /// Of two vectors of four.
    Dst,
    FaceForward,
    Length,
    Noise,
    Normalize,
    Reflect,
    /// The third argument is a scalar.
    Refract,
    /// From three scalars to a vector of four.
    Lit,
    /// From a `float4` to an `int4`.
    ColorToUbyte4,

    /// Of a square float matrix.
    Determinant,
    /// Of a matrix.
    Transpose,
    /// Vector by matrix, matrix by vector or matrix by matrix, of floats or integers. The inner sizes are equal. The
    /// other forms of `mul` arrive as `Dot` or as a product.
    Mul,

    /// `asfloat`, `asint` and `asuint`: the bits of 32-bit scalars as the result's type, which may be the same.
    Bitcast,
    /// `asdouble(uint low, uint high)`.
    JoinDouble,
    /// `void asuint(double, out uint low, out uint high)`.
    SplitDouble,
    /// From `uint`s to `float`s.
    F16ToF32,
    /// From `float`s to `uint`s.
    F32ToF16,
    /// Of `uint`s.
    CountBits,
    /// Of `int`s or `uint`s.
    FirstBitHigh,
    FirstBitLow,
    /// Of `uint`s.
    ReverseBits,
    /// `uint4 msad4(uint reference, uint2 source, uint4 accumulator)`.
    Msad4,
    /// `uint4 AddUint64(uint4, uint4)`, or of `uint2`: sums of pairs of words, the low one first.
    AddUint64,

    /// `void clip(floats)`.
    Clip,
    Abort,
    /// A string, then numbers of any type.
    Printf,
    Errorf,
    Barrier(Barrier),
    /// The first argument is a place, passed `InOut`: an `int` or `uint` of groupshared memory or of a UAV (or a
    /// `float` for `Exchange`). Then come the value to compare, if any, the value, and perhaps an `out` for the old
    /// value. All have one type. The place may also be a parameter, which must then stand for such memory.
    Interlocked(Atomic),
    /// From a `uint` to a `bool`.
    CheckAccessFullyMapped,
    /// Its argument, marked.
    NonUniformResourceIndex,
    /// Of a pixel shader's input.
    EvaluateAttributeCentroid,
    /// With a `uint` sample index.
    EvaluateAttributeAtSample,
    /// With an `int2` offset.
    EvaluateAttributeSnapped,
    /// It returns a `uint`.
    RenderTargetSampleCount,
    /// From an `int` to a `float2`.
    RenderTargetSamplePosition,
    /// `tex2D` and its like: a sampler, then `float` coordinates. It returns a `float4`.
    Tex(Dimension, TexMode),
    /// `(float detail, float density, out float, out float)`.
    ProcessIsolineTessFactors,
    /// `(float3 edges, float scale, out float3 edges, out float inside, out float unrounded)`.
    ProcessTriTessFactors(Reduction),
    /// `(float4 edges, float scale, out float4 edges, out float2 inside, out float2 unrounded)`.
    ProcessQuadTessFactors(Reduction),
    /// As `ProcessQuadTessFactors`, with a `float2` scale.
    Process2DQuadTessFactors(Reduction),
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Average,
    Max,
    Min,
}
