//! The built-in types that are not numbers: what each is, and what it needs.

use hlslc_interface::Dimension;
use hlslc_syntax::ast::ObjectType;

use super::need::{ANY, Need};
use crate::types::{ArrayRole, EffectObject, ObjectKind, Permission, StreamKind};

pub enum ObjectRow {
    Object(ObjectKind, Need),
    /// An array in all but name.
    Patch(ArrayRole),
}

pub fn row(object: ObjectType) -> ObjectRow {
    use ObjectKind::{ByteAddressBuffer, Effect, Sampler, Stream, StructuredBuffer, Texture};
    use Permission::{RasterizerOrdered, Read, ReadWrite};
    let (kind, need) = match object {
        ObjectType::InputPatch => return ObjectRow::Patch(ArrayRole::InputPatch),
        ObjectType::OutputPatch => return ObjectRow::Patch(ArrayRole::OutputPatch),
        ObjectType::String => (ObjectKind::String, ANY),
        ObjectType::Texture => (ObjectKind::UntypedTexture, ANY),
        ObjectType::Texture1D => (Texture(Dimension::Texture1D, Read), ANY),
        ObjectType::Texture1DArray => (Texture(Dimension::Texture1DArray, Read), ANY),
        ObjectType::Texture2D => (Texture(Dimension::Texture2D, Read), ANY),
        ObjectType::SubpassInput => (Texture(Dimension::Texture2D, Read), Need::Vulkan),
        ObjectType::Texture2DArray => (Texture(Dimension::Texture2DArray, Read), ANY),
        ObjectType::Texture2DMS => (Texture(Dimension::Texture2DMs, Read), ANY),
        ObjectType::SubpassInputMS => (Texture(Dimension::Texture2DMs, Read), Need::Vulkan),
        ObjectType::Texture2DMSArray => (Texture(Dimension::Texture2DMsArray, Read), ANY),
        ObjectType::Texture3D => (Texture(Dimension::Texture3D, Read), ANY),
        ObjectType::TextureCube => (Texture(Dimension::TextureCube, Read), ANY),
        ObjectType::TextureCubeArray => (Texture(Dimension::TextureCubeArray, Read), ANY),
        ObjectType::Buffer => (Texture(Dimension::Buffer, Read), ANY),
        ObjectType::StructuredBuffer => (StructuredBuffer(Read), ANY),
        ObjectType::ByteAddressBuffer => (ByteAddressBuffer(Read), ANY),
        ObjectType::RWTexture1D => (Texture(Dimension::Texture1D, ReadWrite), ANY),
        ObjectType::RWTexture1DArray => (Texture(Dimension::Texture1DArray, ReadWrite), ANY),
        ObjectType::RWTexture2D => (Texture(Dimension::Texture2D, ReadWrite), ANY),
        ObjectType::RWTexture2DArray => (Texture(Dimension::Texture2DArray, ReadWrite), ANY),
        ObjectType::RWTexture3D => (Texture(Dimension::Texture3D, ReadWrite), ANY),
        ObjectType::RWBuffer => (Texture(Dimension::Buffer, ReadWrite), ANY),
        ObjectType::RWStructuredBuffer => (StructuredBuffer(ReadWrite), ANY),
        ObjectType::RWByteAddressBuffer => (ByteAddressBuffer(ReadWrite), ANY),
        ObjectType::AppendStructuredBuffer => (ObjectKind::AppendBuffer, ANY),
        ObjectType::ConsumeStructuredBuffer => (ObjectKind::ConsumeBuffer, ANY),
        ObjectType::RasterizerOrderedTexture1D => (Texture(Dimension::Texture1D, RasterizerOrdered), ANY),
        ObjectType::RasterizerOrderedTexture1DArray => (Texture(Dimension::Texture1DArray, RasterizerOrdered), ANY),
        ObjectType::RasterizerOrderedTexture2D => (Texture(Dimension::Texture2D, RasterizerOrdered), ANY),
        ObjectType::RasterizerOrderedTexture2DArray => (Texture(Dimension::Texture2DArray, RasterizerOrdered), ANY),
        ObjectType::RasterizerOrderedTexture3D => (Texture(Dimension::Texture3D, RasterizerOrdered), ANY),
        ObjectType::RasterizerOrderedBuffer => (Texture(Dimension::Buffer, RasterizerOrdered), ANY),
        ObjectType::RasterizerOrderedStructuredBuffer => (StructuredBuffer(RasterizerOrdered), ANY),
        ObjectType::RasterizerOrderedByteAddressBuffer => (ByteAddressBuffer(RasterizerOrdered), ANY),
        ObjectType::ConstantBuffer => (ObjectKind::ConstantBuffer, ANY),
        ObjectType::TextureBuffer => (ObjectKind::TextureBuffer, ANY),
        ObjectType::PointStream => (Stream(StreamKind::Point), ANY),
        ObjectType::LineStream => (Stream(StreamKind::Line), ANY),
        ObjectType::TriangleStream => (Stream(StreamKind::Triangle), ANY),
        ObjectType::Sampler | ObjectType::SamplerState => (Sampler(Dimension::None), ANY),
        ObjectType::Sampler1D => (Sampler(Dimension::Texture1D), Need::LegacySamplers),
        ObjectType::Sampler2D => (Sampler(Dimension::Texture2D), Need::LegacySamplers),
        ObjectType::Sampler3D => (Sampler(Dimension::Texture3D), Need::LegacySamplers),
        ObjectType::SamplerCube => (Sampler(Dimension::TextureCube), Need::LegacySamplers),
        ObjectType::SamplerComparisonState => (ObjectKind::ComparisonSampler, ANY),
        ObjectType::BlendState => (Effect(EffectObject::BlendState), ANY),
        ObjectType::DepthStencilState => (Effect(EffectObject::DepthStencilState), ANY),
        ObjectType::RasterizerState => (Effect(EffectObject::RasterizerState), ANY),
        ObjectType::DepthStencilView => (Effect(EffectObject::DepthStencilView), ANY),
        ObjectType::RenderTargetView => (Effect(EffectObject::RenderTargetView), ANY),
        ObjectType::StateBlock => (Effect(EffectObject::StateBlock), ANY),
        ObjectType::VertexShader => (Effect(EffectObject::VertexShader), ANY),
        ObjectType::HullShader => (Effect(EffectObject::HullShader), ANY),
        ObjectType::DomainShader => (Effect(EffectObject::DomainShader), ANY),
        ObjectType::GeometryShader => (Effect(EffectObject::GeometryShader), ANY),
        ObjectType::PixelShader => (Effect(EffectObject::PixelShader), ANY),
        ObjectType::ComputeShader => (Effect(EffectObject::ComputeShader), ANY),
        ObjectType::VertexFragment => (Effect(EffectObject::VertexFragment), ANY),
        ObjectType::PixelFragment => (Effect(EffectObject::PixelFragment), ANY),
    };
    ObjectRow::Object(kind, need)
}
