//! Calls to the methods of textures, buffers and streams.

use hlslc_base::List;

use super::{Argument, ExpressionId};
use crate::builtins::intrinsic::Atomic;
use crate::types::Majority;

/// Each variant lists the fields of [`MethodCall`] that it uses, the optional ones in brackets. A texel comes back as
/// the texture's element type, unless stated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// sampler, coordinates, (offsets), (clamp), (status).
    Sample,
    /// As `Sample`, and `level` is the `float` bias. This and the next two may compare, as `SampleCmp` does.
    SampleBias,
    /// sampler, coordinates, a `float` level, (offsets), (status).
    SampleLevel,
    /// As `Sample`, with gradients.
    SampleGrad,
    /// As `Sample`, with a `float` to compare. It returns a `float`.
    SampleCmp,
    /// As `SampleCmp`, without a clamp.
    SampleCmpLevelZero,
    /// sampler, coordinates, (offsets: one or four), (status). It returns four of the element's scalars.
    Gather(Channel),
    /// As `Gather`, with a `float` to compare.
    GatherCmp(Channel),
    /// sampler, and coordinates without the layer. It returns a `float`.
    CalculateLevelOfDetail,
    CalculateLevelOfDetailUnclamped,
    /// Of a texture or typed buffer: `int` coordinates, (offsets), (status). The last coordinate is the mip level if
    /// the texture is read-only and has levels. For a multisampled texture, `level` is the `int` sample index.
    /// `SubpassLoad` is a load with no coordinates.
    ///
    /// Of a structured buffer: an `int` coordinate and status. Without a status or matrices it is an `Element`.
    Load,
    /// `Load` to `Load4` of a byte address buffer: a `uint` coordinate, (status). It returns as many `uint`s,
    /// or the `T` of `Load<T>`.
    LoadWords,
    /// `Store` to `Store4`: a `uint` coordinate, and a value of any type that is made of numbers.
    StoreWords,
    /// Of a byte address buffer: a `uint` coordinate, a scalar value, (compare), (outputs: the old value).
    Interlocked(Atomic),
    /// (a `uint` level), outputs: all `uint` or all `float`. For a texture they are its
    /// [`sizes`](hlslc_interface::Dimension::sizes), then the level count if `level` is given or the sample count
    /// if it is multisampled. A structured buffer gives its length and stride, another buffer its length.
    GetDimensions,
    /// `.Length`: the sizes of level 0, or a buffer's length, as `uint`s.
    Length,
    /// `level` is the `int` sample index. It returns a `float2`.
    GetSamplePosition,
    IncrementCounter,
    DecrementCounter,
    /// Of an append buffer or a stream: a value of the element type.
    Append,
    Consume,
    RestartStrip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
    /// The bits of the whole texel, unconverted.
    Raw,
}

/// The arguments, by role, in the order of evaluation. They have exactly the types that the method takes.
#[derive(Clone, Copy, Debug)]
pub struct MethodCall {
    pub method: Method,
    pub object: ExpressionId,
    pub sampler: Option<ExpressionId>,
    /// `float`s, unless stated: as many as [`Dimension::coordinates`](hlslc_interface::Dimension::coordinates).
    pub coordinates: Option<ExpressionId>,
    pub compare: Option<ExpressionId>,
    pub level: Option<ExpressionId>,
    pub value: Option<ExpressionId>,
    /// Of a value for a raw buffer that is a matrix, or an array of them.
    pub majority: Majority,
    /// Along x, then y: a `float` for each axis.
    pub gradients: Option<[ExpressionId; 2]>,
    /// Each has an `int` for each axis. They need not be constant yet.
    pub offsets: List<ExpressionId>,
    /// The least level of detail, a `float`.
    pub clamp: Option<ExpressionId>,
    pub outputs: List<Argument>,
    /// An `out uint`.
    pub status: Option<Argument>,
}

impl MethodCall {
    pub(crate) fn new(method: Method, object: ExpressionId) -> Self {
        Self {
            method,
            object,
            sampler: None,
            coordinates: None,
            level: None,
            compare: None,
            value: None,
            majority: Majority::Column,
            gradients: None,
            offsets: List::EMPTY,
            clamp: None,
            outputs: List::EMPTY,
            status: None,
        }
    }
}
