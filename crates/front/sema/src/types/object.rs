//! Textures, buffers, samplers, streams and the objects of effects.

use hlslc_interface::Dimension;

use super::{Majority, TypeId};

/// A type that is one opaque component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub kind: ObjectKind,
    /// The template argument, `float4` for a texture without one. [`TypeId::VOID`] where there can be none.
    pub element: TypeId,
    /// The layout of `element`, if it is a matrix.
    pub majority: Majority,
    pub normalization: Normalization,
    /// The sample count of a multisampled texture. Zero if it is not given.
    pub samples: u8,
}

impl Object {
    pub const fn plain(kind: ObjectKind) -> Self {
        Self { kind, element: TypeId::VOID, majority: Majority::Column, normalization: Normalization::None, samples: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectKind {
    /// `sampler` and `SamplerState` have [`Dimension::None`], `sampler2D` and its like have one.
    Sampler(Dimension),
    ComparisonSampler,
    /// Textures and typed buffers.
    Texture(Dimension, Permission),
    StructuredBuffer(Permission),
    ByteAddressBuffer(Permission),
    AppendBuffer,
    ConsumeBuffer,
    ConstantBuffer,
    TextureBuffer,
    Stream(StreamKind),
    /// `texture`, without a dimension or methods.
    UntypedTexture,
    String,
    Effect(EffectObject),
}

impl ObjectKind {
    /// That of a texture or a typed buffer.
    pub const fn dimension(self) -> Dimension {
        if let Self::Texture(dimension, _) = self { dimension } else { Dimension::None }
    }

    /// The letter of the registers that bind it, in lower case.
    pub const fn register_letter(self) -> Option<u8> {
        match self {
            Self::Sampler(_) | Self::ComparisonSampler => Some(b's'),
            Self::Texture(_, permission) | Self::StructuredBuffer(permission) | Self::ByteAddressBuffer(permission) => {
                Some(if permission.is_writable() { b'u' } else { b't' })
            }
            Self::AppendBuffer | Self::ConsumeBuffer => Some(b'u'),
            Self::ConstantBuffer => Some(b'b'),
            Self::TextureBuffer | Self::UntypedTexture => Some(b't'),
            Self::Stream(_) | Self::String | Self::Effect(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Permission {
    Read,
    ReadWrite,
    RasterizerOrdered,
}

impl Permission {
    pub const fn is_writable(self) -> bool {
        !matches!(self, Self::Read)
    }
}

/// `unorm` and `snorm` on a texture's element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Normalization {
    None,
    Unsigned,
    Signed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StreamKind {
    Point,
    Line,
    Triangle,
}

/// The objects that only the effect runtime uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EffectObject {
    VertexShader,
    HullShader,
    DomainShader,
    GeometryShader,
    PixelShader,
    ComputeShader,
    VertexFragment,
    PixelFragment,
    BlendState,
    DepthStencilState,
    RasterizerState,
    RenderTargetView,
    DepthStencilView,
    /// The type of `sampler_state { ... }` too.
    StateBlock,
    /// The type of `compile ...` and its like.
    CompiledShader,
    /// The type of `NULL`.
    Null,
}
