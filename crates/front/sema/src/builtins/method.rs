//! The methods of textures, buffers and streams: which objects have each, its parameters, and what it needs.

use hlslc_interface::Dimension;

use super::intrinsic::Atomic;
use super::need::{ANY, MODEL_4_1, MODEL_5, MODEL_6_7, MODEL_6_8, Need};
use crate::tree::method::Channel::{Alpha, Blue, Green, Raw, Red};
use crate::tree::method::Method;
use crate::types::ObjectKind::{
    self, AppendBuffer, ByteAddressBuffer, ConsumeBuffer, Stream, StructuredBuffer, Texture,
};
use crate::types::{Permission, ScalarType, TypeId};

/// Of the rows with one name and owner, a call takes the first that its arguments fit.
pub struct MethodRow {
    pub name: &'static str,
    pub is_owner: fn(ObjectKind) -> bool,
    pub method: Method,
    pub required: &'static [Parameter],
    pub optional: &'static [Parameter],
    pub result: Pattern,
    pub need: Need,
}

/// What an argument is for, and its type.
#[derive(Clone, Copy)]
pub struct Parameter(pub Role, pub Pattern);

/// The field of [`MethodCall`](crate::method::MethodCall) that an argument fills.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Sampler,
    Coordinates,
    Level,
    Compare,
    Value,
    Gradient,
    Offset,
    Clamp,
    Output,
    Status,
}

/// A type, in terms of the object and the arguments.
#[derive(Clone, Copy)]
pub enum Pattern {
    Is(TypeId),
    Sampler(ObjectKind),
    Element,
    /// Four of the element's scalars.
    Gathered,
    /// A `float` for each axis, and one for the layer.
    Point,
    /// A `float` for each axis.
    Axes,
    /// An `int` for each axis. Cubes and buffers have no such parameter.
    Offset,
    /// An `int` for each axis, the layer and the level.
    Texel,
    /// A `float` if all outputs are floats, or else a `uint`.
    Count,
    /// As many parameters of `Count` as the object has sizes.
    Sizes,
    /// This integer, without a sign if the argument has none. For a word, a literal of DXC's has none unless it is negative.
    Ordered(ScalarType),
    /// The 32-bit type that holds the argument's bits.
    Moved,
    /// The call's template argument, or else the type of the argument, or else `uint`.
    Given,
}

const fn vector(scalar: ScalarType, length: u8) -> Pattern {
    Pattern::Is(TypeId::vector(scalar, length))
}

const fn words(count: u8) -> Pattern {
    vector(ScalarType::Uint, count)
}

const VOID: Pattern = Pattern::Is(TypeId::VOID);
const FLOAT: Pattern = Pattern::Is(TypeId::FLOAT);
const UINT: Pattern = Pattern::Is(TypeId::UINT);

const SAMPLER: Parameter = Parameter(Role::Sampler, Pattern::Sampler(ObjectKind::Sampler(Dimension::None)));
const COMPARER: Parameter = Parameter(Role::Sampler, Pattern::Sampler(ObjectKind::ComparisonSampler));
const POINT: Parameter = Parameter(Role::Coordinates, Pattern::Point);
const AXES: Parameter = Parameter(Role::Coordinates, Pattern::Axes);
const TEXEL: Parameter = Parameter(Role::Coordinates, Pattern::Texel);
const INDEX: Parameter = Parameter(Role::Coordinates, Pattern::Is(TypeId::INT));
const ADDRESS: Parameter = Parameter(Role::Coordinates, UINT);
const LEVEL: Parameter = Parameter(Role::Level, FLOAT);
const MIP: Parameter = Parameter(Role::Level, UINT);
const SAMPLE: Parameter = Parameter(Role::Level, Pattern::Is(TypeId::INT));
const DEPTH: Parameter = Parameter(Role::Compare, FLOAT);
const EXPECTED: Parameter = Parameter(Role::Compare, UINT);
const WORD: Parameter = Parameter(Role::Value, UINT);
const ORDERED: Parameter = Parameter(Role::Value, Pattern::Ordered(ScalarType::Int));
const ELEMENT: Parameter = Parameter(Role::Value, Pattern::Element);
const GRADIENT: Parameter = Parameter(Role::Gradient, Pattern::Axes);
const OFFSET: Parameter = Parameter(Role::Offset, Pattern::Offset);
const CLAMP: Parameter = Parameter(Role::Clamp, FLOAT);
const STATUS: Parameter = Parameter(Role::Status, UINT);
const OUT_WORD: Parameter = Parameter(Role::Output, UINT);
const OUT_ORDERED: Parameter = Parameter(Role::Output, Pattern::Ordered(ScalarType::Int));
const LONG: Parameter = Parameter(Role::Value, vector(ScalarType::Uint64, 1));
const ORDERED_LONG: Parameter = Parameter(Role::Value, Pattern::Ordered(ScalarType::Int64));
const OUT_LONG: Parameter = Parameter(Role::Output, LONG.1);
const OUT_ORDERED_LONG: Parameter = Parameter(Role::Output, ORDERED_LONG.1);
const EXPECTED_LONG: Parameter = Parameter(Role::Compare, LONG.1);
const REAL: Parameter = Parameter(Role::Value, FLOAT);
const OUT_REAL: Parameter = Parameter(Role::Output, FLOAT);
const EXPECTED_REAL: Parameter = Parameter(Role::Compare, FLOAT);
const COUNT: Parameter = Parameter(Role::Output, Pattern::Count);
const SIZES: Parameter = Parameter(Role::Output, Pattern::Sizes);

const GATHER: &[Parameter] = &[SAMPLER, POINT];
const GATHER_EACH: &[Parameter] = &[SAMPLER, POINT, OFFSET, OFFSET, OFFSET, OFFSET];
const COMPARE: &[Parameter] = &[COMPARER, POINT, DEPTH];
const COMPARE_EACH: &[Parameter] = &[COMPARER, POINT, DEPTH, OFFSET, OFFSET, OFFSET, OFFSET];
const EXCHANGE: &[Parameter] =
    &[ADDRESS, Parameter(Role::Value, Pattern::Moved), Parameter(Role::Output, Pattern::Moved)];

macro_rules! methods {
    ($($is_owner:expr => {
        $($name:literal: $method:expr, $required:expr, $optional:expr, $result:expr, $need:expr;)*
    })*) => {
        &[$($(MethodRow {
            name: $name, is_owner: $is_owner, method: $method, required: $required, optional: $optional,
            result: $result, need: $need,
        },)*)*]
    };
}

pub static METHODS: &[MethodRow] = {
    use Method::*;
    use Pattern::{Element, Gathered, Given};
    methods! {
        has_levels => {
            "Sample": Sample, &[SAMPLER, POINT], &[OFFSET, CLAMP, STATUS], Element, ANY;
            "SampleLevel": SampleLevel, &[SAMPLER, POINT, LEVEL], &[OFFSET, STATUS], Element, ANY;
            "SampleBias": SampleBias, &[SAMPLER, POINT, LEVEL], &[OFFSET, CLAMP, STATUS], Element, ANY;
            "SampleGrad": SampleGrad, &[SAMPLER, POINT, GRADIENT, GRADIENT], &[OFFSET, CLAMP, STATUS], Element, ANY;
            "CalculateLevelOfDetail": CalculateLevelOfDetail, &[SAMPLER, AXES], &[], FLOAT, MODEL_4_1;
            "CalculateLevelOfDetailUnclamped": CalculateLevelOfDetailUnclamped, &[SAMPLER, AXES], &[], FLOAT, MODEL_4_1;
            "CalculateLevelOfDetail": CalculateLevelOfDetail, &[COMPARER, AXES], &[], FLOAT, MODEL_6_8;
            "CalculateLevelOfDetailUnclamped": CalculateLevelOfDetailUnclamped, &[COMPARER, AXES], &[], FLOAT, MODEL_6_8;
            "GetDimensions": GetDimensions, &[SIZES], &[], VOID, ANY;
            "GetDimensions": GetDimensions, &[MIP, SIZES, COUNT], &[], VOID, ANY;
        }
        |kind| has_levels(kind) && kind.dimension() != Dimension::Texture3D => {
            "SampleCmp": SampleCmp, COMPARE, &[OFFSET, CLAMP, STATUS], FLOAT, ANY;
            "SampleCmpLevelZero": SampleCmpLevelZero, COMPARE, &[OFFSET, STATUS], FLOAT, ANY;
            "SampleCmpLevel": SampleLevel, &[COMPARER, POINT, DEPTH, LEVEL], &[OFFSET, STATUS], FLOAT, Need::Dxc;
            "SampleCmpBias": SampleBias, &[COMPARER, POINT, DEPTH, LEVEL], &[OFFSET, CLAMP, STATUS], FLOAT, Need::Dxc;
            "SampleCmpGrad": SampleGrad, &[COMPARER, POINT, DEPTH, GRADIENT, GRADIENT], &[OFFSET, CLAMP, STATUS], FLOAT, Need::Dxc;
        }
        |kind| has_levels(kind) && (kind.dimension().axes() == 2 || kind.dimension().is_cube()) => {
            "Gather": Gather(Red), GATHER, &[OFFSET, STATUS], Gathered, MODEL_4_1;
            "GatherRed": Gather(Red), GATHER, &[OFFSET, STATUS], Gathered, MODEL_4_1;
            "GatherGreen": Gather(Green), GATHER, &[OFFSET, STATUS], Gathered, Need::Model5;
            "GatherBlue": Gather(Blue), GATHER, &[OFFSET, STATUS], Gathered, Need::Model5;
            "GatherAlpha": Gather(Alpha), GATHER, &[OFFSET, STATUS], Gathered, Need::Model5;
            "GatherCmp": GatherCmp(Red), COMPARE, &[OFFSET, STATUS], Gathered, MODEL_5;
            "GatherCmpRed": GatherCmp(Red), COMPARE, &[OFFSET, STATUS], Gathered, MODEL_5;
            "GatherCmpGreen": GatherCmp(Green), COMPARE, &[OFFSET, STATUS], Gathered, MODEL_5;
            "GatherCmpBlue": GatherCmp(Blue), COMPARE, &[OFFSET, STATUS], Gathered, MODEL_5;
            "GatherCmpAlpha": GatherCmp(Alpha), COMPARE, &[OFFSET, STATUS], Gathered, MODEL_5;
        }
        |kind| has_levels(kind) && kind.dimension().axes() == 2 => {
            "GatherRaw": Gather(Raw), GATHER, &[OFFSET, STATUS], Gathered, MODEL_6_7;
            "GatherRed": Gather(Red), GATHER_EACH, &[STATUS], Gathered, MODEL_5;
            "GatherGreen": Gather(Green), GATHER_EACH, &[STATUS], Gathered, Need::Model5;
            "GatherBlue": Gather(Blue), GATHER_EACH, &[STATUS], Gathered, Need::Model5;
            "GatherAlpha": Gather(Alpha), GATHER_EACH, &[STATUS], Gathered, Need::Model5;
            "GatherCmpRed": GatherCmp(Red), COMPARE_EACH, &[STATUS], Gathered, MODEL_5;
            "GatherCmpGreen": GatherCmp(Green), COMPARE_EACH, &[STATUS], Gathered, MODEL_5;
            "GatherCmpBlue": GatherCmp(Blue), COMPARE_EACH, &[STATUS], Gathered, MODEL_5;
            "GatherCmpAlpha": GatherCmp(Alpha), COMPARE_EACH, &[STATUS], Gathered, MODEL_5;
        }
        |kind| has_one_sample(kind) && !kind.dimension().is_cube() => {
            "Load": Load, &[TEXEL], &[OFFSET, STATUS], Element, ANY;
        }
        has_one_sample => {
            "SubpassLoad": Load, &[], &[], Element, Need::Subpass;
        }
        |kind| matches!(kind, Texture(dimension, Permission::ReadWrite) if dimension.is_multisampled()) => {
            "Load": Load, &[TEXEL, SAMPLE], &[STATUS], Element, MODEL_6_7;
        }
        |kind| matches!(kind, Texture(dimension, Permission::Read) if dimension.is_multisampled()) => {
            "Load": Load, &[TEXEL, SAMPLE], &[OFFSET, STATUS], Element, ANY;
            "SubpassLoad": Load, &[SAMPLE], &[], Element, Need::Subpass;
        }
        |kind| kind.dimension().is_multisampled() => {
            "GetSamplePosition": GetSamplePosition, &[SAMPLE], &[], vector(ScalarType::Float, 2), MODEL_4_1;
            "GetDimensions": GetDimensions, &[SIZES, COUNT], &[], VOID, ANY;
        }
        |kind| matches!(kind, Texture(Dimension::Buffer, _) | ByteAddressBuffer(_)) => {
            "GetDimensions": GetDimensions, &[OUT_WORD], &[], VOID, ANY;
        }
        |kind| matches!(kind, Texture(dimension, permission) if permission.is_writable() && !dimension.is_multisampled()) => {
            "Load": Load, &[TEXEL], &[STATUS], Element, ANY;
            "GetDimensions": GetDimensions, &[SIZES], &[], VOID, ANY;
        }
        |kind| matches!(kind, ByteAddressBuffer(_)) => {
            "Load": LoadWords, &[ADDRESS], &[STATUS], Given, ANY;
            "Load2": LoadWords, &[ADDRESS], &[STATUS], words(2), ANY;
            "Load3": LoadWords, &[ADDRESS], &[STATUS], words(3), ANY;
            "Load4": LoadWords, &[ADDRESS], &[STATUS], words(4), ANY;
        }
        |kind| matches!(kind, ByteAddressBuffer(permission) if permission.is_writable()) => {
            "Store": StoreWords, &[ADDRESS, Parameter(Role::Value, Given)], &[], VOID, ANY;
            "Store2": StoreWords, &[ADDRESS, Parameter(Role::Value, words(2))], &[], VOID, ANY;
            "Store3": StoreWords, &[ADDRESS, Parameter(Role::Value, words(3))], &[], VOID, ANY;
            "Store4": StoreWords, &[ADDRESS, Parameter(Role::Value, words(4))], &[], VOID, ANY;
            "InterlockedAdd": Interlocked(Atomic::Add), &[ADDRESS, WORD], &[OUT_WORD], VOID, Need::Atomics;
            "InterlockedAnd": Interlocked(Atomic::And), &[ADDRESS, WORD], &[OUT_WORD], VOID, Need::Atomics;
            "InterlockedOr": Interlocked(Atomic::Or), &[ADDRESS, WORD], &[OUT_WORD], VOID, Need::Atomics;
            "InterlockedXor": Interlocked(Atomic::Xor), &[ADDRESS, WORD], &[OUT_WORD], VOID, Need::Atomics;
            "InterlockedMin": Interlocked(Atomic::Min), &[ADDRESS, ORDERED], &[OUT_ORDERED], VOID, Need::Atomics;
            "InterlockedMax": Interlocked(Atomic::Max), &[ADDRESS, ORDERED], &[OUT_ORDERED], VOID, Need::Atomics;
            "InterlockedExchange": Interlocked(Atomic::Exchange), &[ADDRESS, WORD, OUT_WORD], &[], VOID, Need::Dxc;
            "InterlockedExchange": Interlocked(Atomic::Exchange), EXCHANGE, &[], VOID, Need::Atomics;
            "InterlockedCompareStore":
                Interlocked(Atomic::CompareExchange), &[ADDRESS, EXPECTED, WORD], &[], VOID, Need::Atomics;
            "InterlockedCompareExchange":
                Interlocked(Atomic::CompareExchange), &[ADDRESS, EXPECTED, WORD, OUT_WORD], &[], VOID, Need::Atomics;
            "InterlockedAdd64": Interlocked(Atomic::Add), &[ADDRESS, LONG], &[OUT_LONG], VOID, Need::Dxc;
            "InterlockedAnd64": Interlocked(Atomic::And), &[ADDRESS, LONG], &[OUT_LONG], VOID, Need::Dxc;
            "InterlockedOr64": Interlocked(Atomic::Or), &[ADDRESS, LONG], &[OUT_LONG], VOID, Need::Dxc;
            "InterlockedXor64": Interlocked(Atomic::Xor), &[ADDRESS, LONG], &[OUT_LONG], VOID, Need::Dxc;
            "InterlockedMin64":
                Interlocked(Atomic::Min), &[ADDRESS, ORDERED_LONG], &[OUT_ORDERED_LONG], VOID, Need::Dxc;
            "InterlockedMax64":
                Interlocked(Atomic::Max), &[ADDRESS, ORDERED_LONG], &[OUT_ORDERED_LONG], VOID, Need::Dxc;
            "InterlockedExchange64": Interlocked(Atomic::Exchange), &[ADDRESS, LONG, OUT_LONG], &[], VOID, Need::Dxc;
            "InterlockedCompareStore64":
                Interlocked(Atomic::CompareExchange), &[ADDRESS, EXPECTED_LONG, LONG], &[], VOID, Need::Dxc;
            "InterlockedCompareExchange64":
                Interlocked(Atomic::CompareExchange), &[ADDRESS, EXPECTED_LONG, LONG, OUT_LONG], &[], VOID, Need::Dxc;
            "InterlockedExchangeFloat": Interlocked(Atomic::Exchange), &[ADDRESS, REAL, OUT_REAL], &[], VOID, Need::Dxc;
            "InterlockedCompareStoreFloatBitwise":
                Interlocked(Atomic::CompareExchange), &[ADDRESS, EXPECTED_REAL, REAL], &[], VOID, Need::Dxc;
            "InterlockedCompareExchangeFloatBitwise":
                Interlocked(Atomic::CompareExchange), &[ADDRESS, EXPECTED_REAL, REAL, OUT_REAL], &[], VOID, Need::Dxc;
        }
        |kind| matches!(kind, StructuredBuffer(_) | AppendBuffer | ConsumeBuffer) => {
            "GetDimensions": GetDimensions, &[OUT_WORD, OUT_WORD], &[], VOID, ANY;
        }
        |kind| matches!(kind, StructuredBuffer(_)) => {
            "Load": Load, &[INDEX], &[STATUS], Element, ANY;
        }
        |kind| matches!(kind, StructuredBuffer(permission) if permission.is_writable()) => {
            "IncrementCounter": IncrementCounter, &[], &[], UINT, Need::Atomics;
            "DecrementCounter": DecrementCounter, &[], &[], UINT, Need::Atomics;
        }
        |kind| kind == AppendBuffer => { "Append": Append, &[ELEMENT], &[], VOID, Need::Atomics; }
        |kind| kind == ConsumeBuffer => { "Consume": Consume, &[], &[], Element, Need::Atomics; }
        |kind| matches!(kind, Stream(_)) => {
            "Append": Append, &[ELEMENT], &[], VOID, ANY;
            "RestartStrip": RestartStrip, &[], &[], VOID, ANY;
        }
    }
};

/// Whether it is a read-only texture or typed buffer that is not multisampled.
fn has_one_sample(kind: ObjectKind) -> bool {
    matches!(kind, Texture(dimension, Permission::Read) if !dimension.is_multisampled())
}

/// Whether it is a texture with mip levels. Those can be sampled.
pub fn has_levels(kind: ObjectKind) -> bool {
    has_one_sample(kind) && kind.dimension() != Dimension::Buffer
}
