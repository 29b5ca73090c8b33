//! The states of `fx_2_0`.

use super::table::StateType::{Colour, Numbers, Object, Registers};
use super::table::{
    ADDRESSES, BLEND_OPERATIONS, COMPARISONS, Names, Owner, Row, STENCIL_OPERATIONS, State, StateType, numbered,
};
use crate::types::{NumberType, ObjectType};

const STAGES: u32 = 8;
/// Vertex shaders' samplers are numbered from 257.
const SAMPLERS: u32 = 261;
const ANY: u32 = u32::MAX;

#[rustfmt::skip]
const BLENDS: Names = &[
    ("ZERO", 1), ("ONE", 2), ("SRCCOLOR", 3), ("INVSRCCOLOR", 4), ("SRCALPHA", 5), ("INVSRCALPHA", 6), ("DESTALPHA", 7),
    ("INVDESTALPHA", 8), ("DESTCOLOR", 9), ("INVDESTCOLOR", 10), ("SRCALPHASAT", 11), ("BOTHSRCALPHA", 12),
    ("BOTHINVSRCALPHA", 13), ("BLENDFACTOR", 14), ("INVBLENDFACTOR", 15), ("SRCCOLOR2", 16), ("INVSRCCOLOR2", 17),
];
#[rustfmt::skip]
const TEXTURE_OPERATIONS: Names = &[
    ("DISABLE", 1), ("SELECTARG1", 2), ("SELECTARG2", 3), ("MODULATE", 4), ("MODULATE2X", 5), ("MODULATE4X", 6),
    ("ADD", 7), ("ADDSIGNED", 8), ("ADDSIGNED2X", 9), ("SUBTRACT", 10), ("ADDSMOOTH", 11), ("BLENDDIFFUSEALPHA", 12),
    ("BLENDTEXTUREALPHA", 13), ("BLENDFACTORALPHA", 14), ("BLENDTEXTUREALPHAPM", 15), ("BLENDCURRENTALPHA", 16),
    ("PREMODULATE", 17), ("MODULATEALPHA_ADDCOLOR", 18), ("MODULATECOLOR_ADDALPHA", 19),
    ("MODULATEINVALPHA_ADDCOLOR", 20), ("MODULATEINVCOLOR_ADDALPHA", 21), ("BUMPENVMAP", 22),
    ("BUMPENVMAPLUMINANCE", 23), ("DOTPRODUCT3", 24), ("MULTIPLYADD", 25), ("LERP", 26),
];
#[rustfmt::skip]
const ARGUMENTS: Names = &[
    ("DIFFUSE", 0), ("CURRENT", 1), ("TEXTURE", 2), ("TFACTOR", 3), ("SPECULAR", 4), ("TEMP", 5), ("CONSTANT", 6),
    ("COMPLEMENT", 0x10), ("ALPHAREPLICATE", 0x20),
];
#[rustfmt::skip]
pub const FILTERS: Names = &[
    ("NONE", 0), ("POINT", 1), ("LINEAR", 2), ("ANISOTROPIC", 3), ("PYRAMIDALQUAD", 6), ("GAUSSIANQUAD", 7),
];
#[rustfmt::skip]
const COORDINATES: Names = &[
    ("PASSTHRU", 0), ("CAMERASPACENORMAL", 0x1_0000), ("CAMERASPACEPOSITION", 0x2_0000),
    ("CAMERASPACEREFLECTIONVECTOR", 0x3_0000), ("SPHEREMAP", 0x4_0000),
];
#[rustfmt::skip]
const VERTEX_FORMATS: Names = &[
    ("XYZ", 0x2), ("XYZRHW", 0x4), ("XYZB1", 0x6), ("XYZB2", 0x8), ("XYZB3", 0xa), ("XYZB4", 0xc), ("XYZB5", 0xe),
    ("XYZW", 0x4002), ("NORMAL", 0x10), ("PSIZE", 0x20), ("DIFFUSE", 0x40), ("SPECULAR", 0x80), ("TEX0", 0),
    ("TEX1", 0x100), ("TEX2", 0x200), ("TEX3", 0x300), ("TEX4", 0x400), ("TEX5", 0x500), ("TEX6", 0x600),
    ("TEX7", 0x700), ("TEX8", 0x800), ("LASTBETA_UBYTE4", 0x1000), ("LASTBETA_D3DCOLOR", 0x8000),
];
#[rustfmt::skip]
const WRAPS: Names = &[("COORD0", 1), ("COORD1", 2), ("COORD2", 4), ("COORD3", 8), ("U", 1), ("V", 2), ("W", 4)];
#[rustfmt::skip]
const VERTEX_BLENDS: Names = &[
    ("DISABLE", 0), ("1WEIGHTS", 1), ("2WEIGHTS", 2), ("3WEIGHTS", 3), ("TWEENING", 255), ("0WEIGHTS", 256),
];
#[rustfmt::skip]
const PLANES: Names = &[
    ("CLIPPLANE0", 1), ("CLIPPLANE1", 2), ("CLIPPLANE2", 4), ("CLIPPLANE3", 8), ("CLIPPLANE4", 16), ("CLIPPLANE5", 32),
];
#[rustfmt::skip]
const TRANSFORMS: Names = &[("DISABLE", 0), ("COUNT1", 1), ("COUNT2", 2), ("COUNT3", 3), ("COUNT4", 4), ("PROJECTED", 256)];
const FOGS: Names = &[("NONE", 0), ("EXP", 1), ("EXP2", 2), ("LINEAR", 3)];
const MATERIAL_SOURCES: Names = &[("MATERIAL", 0), ("COLOR1", 1), ("COLOR2", 2)];
const CHANNELS: Names = &[("RED", 1), ("GREEN", 2), ("BLUE", 4), ("ALPHA", 8)];
const DEGREES: Names = &[("LINEAR", 1), ("QUADRATIC", 2), ("CUBIC", 3), ("QUINTIC", 5)];

/// Direct3D 10's sampler states, and those that each stands for here.
pub const ALIASES: [(&str, &[&str]); 2] =
    [("Filter", &["MagFilter", "MinFilter", "MipFilter"]), ("MipLODBias", &["MipMapLodBias"])];

/// `TEXCOORDSIZE3_1` says in a vertex format that the second coordinate has three components.
pub fn coordinate_size(name: &str) -> Option<u32> {
    const FORMATS: [u32; 4] = [3, 0, 1, 2];
    let &[size @ b'1'..=b'4', b'_', set @ b'0'..=b'7'] = name.strip_prefix("TEXCOORDSIZE")?.as_bytes() else {
        return None;
    };
    Some(FORMATS[usize::from(size - b'1')] << (16 + 2 * (set - b'0')))
}

const fn named(name: &'static str, names: Names) -> Row {
    (name, Numbers(NumberType::Int, 1), 1, names)
}

const fn int(name: &'static str) -> Row {
    named(name, &[])
}

const fn floats(name: &'static str, count: u32) -> Row {
    (name, Numbers(NumberType::Float, count), 1, &[])
}

const fn float(name: &'static str) -> Row {
    floats(name, 1)
}

const fn other(name: &'static str, ty: StateType) -> Row {
    (name, ty, 1, &[])
}

const fn each(indexes: u32, (name, ty, _, names): Row) -> Row {
    (name, ty, indexes, names)
}

const fn constants(name: &'static str, scalar: NumberType) -> Row {
    each(ANY, other(name, Registers(scalar)))
}

#[rustfmt::skip]
pub static STATES: [State; 179] = numbered(&[
    (Owner::Pass, &[
        named("ZEnable", &[("USEW", 2)]), named("FillMode", &[("POINT", 1), ("WIREFRAME", 2), ("SOLID", 3)]),
        named("ShadeMode", &[("FLAT", 1), ("GOURAUD", 2), ("PHONG", 3)]), int("ZWriteEnable"), int("AlphaTestEnable"),
        int("LastPixel"), named("SrcBlend", BLENDS), named("DestBlend", BLENDS),
        named("CullMode", &[("NONE", 1), ("CW", 2), ("CCW", 3)]), named("ZFunc", COMPARISONS), int("AlphaRef"),
        named("AlphaFunc", COMPARISONS), int("DitherEnable"), int("AlphaBlendEnable"), int("FogEnable"),
        int("SpecularEnable"), other("FogColor", Colour), named("FogTableMode", FOGS), float("FogStart"), float("FogEnd"),
        float("FogDensity"), int("RangeFogEnable"), int("StencilEnable"), named("StencilFail", STENCIL_OPERATIONS),
        named("StencilZFail", STENCIL_OPERATIONS), named("StencilPass", STENCIL_OPERATIONS),
        named("StencilFunc", COMPARISONS), int("StencilRef"), int("StencilMask"), int("StencilWriteMask"),
        other("TextureFactor", Colour), named("Wrap0", WRAPS), named("Wrap1", WRAPS), named("Wrap2", WRAPS),
        named("Wrap3", WRAPS), named("Wrap4", WRAPS), named("Wrap5", WRAPS), named("Wrap6", WRAPS), named("Wrap7", WRAPS),
        named("Wrap8", WRAPS), named("Wrap9", WRAPS), named("Wrap10", WRAPS), named("Wrap11", WRAPS),
        named("Wrap12", WRAPS), named("Wrap13", WRAPS), named("Wrap14", WRAPS), named("Wrap15", WRAPS), int("Clipping"),
        int("Lighting"), other("Ambient", Colour), named("FogVertexMode", FOGS), int("ColorVertex"), int("LocalViewer"),
        int("NormalizeNormals"), named("DiffuseMaterialSource", MATERIAL_SOURCES),
        named("SpecularMaterialSource", MATERIAL_SOURCES), named("AmbientMaterialSource", MATERIAL_SOURCES),
        named("EmissiveMaterialSource", MATERIAL_SOURCES), named("VertexBlend", VERTEX_BLENDS),
        named("ClipPlaneEnable", PLANES), float("PointSize"), float("PointSize_Min"), float("PointSize_Max"),
        int("PointSpriteEnable"), int("PointScaleEnable"), float("PointScale_A"), float("PointScale_B"),
        float("PointScale_C"), int("MultiSampleAntialias"), int("MultiSampleMask"),
        named("PatchEdgeStyle", &[("DISCRETE", 0), ("CONTINUOUS", 1)]),
        named("DebugMonitorToken", &[("ENABLE", 0), ("DISABLE", 1)]), int("IndexedVertexBlendEnable"),
        named("ColorWriteEnable", CHANNELS), float("TweenFactor"), named("BlendOp", BLEND_OPERATIONS),
        named("PositionDegree", DEGREES), named("NormalDegree", DEGREES), int("ScissorTestEnable"),
        float("SlopeScaleDepthBias"), int("AntialiasedLineEnable"), float("MinTessellationLevel"),
        float("MaxTessellationLevel"), float("AdaptiveTess_X"), float("AdaptiveTess_Y"), float("AdaptiveTess_Z"),
        float("AdaptiveTess_W"), int("EnableAdaptiveTessellation"), int("TwoSidedStencilMode"),
        named("CCW_StencilFail", STENCIL_OPERATIONS), named("CCW_StencilZFail", STENCIL_OPERATIONS),
        named("CCW_StencilPass", STENCIL_OPERATIONS), named("CCW_StencilFunc", COMPARISONS),
        named("ColorWriteEnable1", CHANNELS), named("ColorWriteEnable2", CHANNELS), named("ColorWriteEnable3", CHANNELS),
        other("BlendFactor", Colour), int("SRGBWriteEnable"), float("DepthBias"), int("SeparateAlphaBlendEnable"),
        named("SrcBlendAlpha", BLENDS), named("DestBlendAlpha", BLENDS), named("BlendOpAlpha", BLEND_OPERATIONS),

        each(STAGES, named("ColorOp", TEXTURE_OPERATIONS)), each(STAGES, named("ColorArg0", ARGUMENTS)),
        each(STAGES, named("ColorArg1", ARGUMENTS)), each(STAGES, named("ColorArg2", ARGUMENTS)),
        each(STAGES, named("AlphaOp", TEXTURE_OPERATIONS)), each(STAGES, named("AlphaArg0", ARGUMENTS)),
        each(STAGES, named("AlphaArg1", ARGUMENTS)), each(STAGES, named("AlphaArg2", ARGUMENTS)),
        each(STAGES, named("ResultArg", ARGUMENTS)), each(STAGES, float("BumpEnvMat00")),
        each(STAGES, float("BumpEnvMat01")), each(STAGES, float("BumpEnvMat10")), each(STAGES, float("BumpEnvMat11")),
        each(STAGES, named("TexCoordIndex", COORDINATES)), each(STAGES, float("BumpEnvLScale")),
        each(STAGES, float("BumpEnvLOffset")), each(STAGES, named("TextureTransformFlags", TRANSFORMS)),
        each(STAGES, other("Constant", Colour)), float("PatchSegments"), named("FVF", VERTEX_FORMATS),

        floats("ProjectionTransform", 16), floats("ViewTransform", 16), each(256, floats("WorldTransform", 16)),
        each(STAGES, floats("TextureTransform", 16)), floats("MaterialDiffuse", 4), floats("MaterialAmbient", 4),
        floats("MaterialSpecular", 4), floats("MaterialEmissive", 4), float("MaterialPower"),
        each(ANY, named("LightType", &[("POINT", 1), ("SPOT", 2), ("DIRECTIONAL", 3)])),
        each(ANY, floats("LightDiffuse", 4)), each(ANY, floats("LightSpecular", 4)), each(ANY, floats("LightAmbient", 4)),
        each(ANY, floats("LightPosition", 3)), each(ANY, floats("LightDirection", 3)), each(ANY, float("LightRange")),
        each(ANY, float("LightFalloff")), each(ANY, float("LightAttenuation0")), each(ANY, float("LightAttenuation1")),
        each(ANY, float("LightAttenuation2")), each(ANY, float("LightTheta")), each(ANY, float("LightPhi")),
        each(ANY, int("LightEnable")),

        other("VertexShader", Object(ObjectType::VertexShader)), other("PixelShader", Object(ObjectType::PixelShader)),
        constants("VertexShaderConstantF", NumberType::Float), constants("VertexShaderConstantB", NumberType::Bool),
        constants("VertexShaderConstantI", NumberType::Int), constants("VertexShaderConstant", NumberType::Float),
        each(ANY, floats("VertexShaderConstant1", 4)), each(ANY, floats("VertexShaderConstant2", 8)),
        each(ANY, floats("VertexShaderConstant3", 12)), each(ANY, floats("VertexShaderConstant4", 16)),
        constants("PixelShaderConstantF", NumberType::Float), constants("PixelShaderConstantB", NumberType::Bool),
        constants("PixelShaderConstantI", NumberType::Int), constants("PixelShaderConstant", NumberType::Float),
        each(ANY, floats("PixelShaderConstant1", 4)), each(ANY, floats("PixelShaderConstant2", 8)),
        each(ANY, floats("PixelShaderConstant3", 12)), each(ANY, floats("PixelShaderConstant4", 16)),
    ]),
    (Owner::Sampler, &[
        each(SAMPLERS, other("Texture", Object(ObjectType::Texture))), each(SAMPLERS, named("AddressU", ADDRESSES)),
        each(SAMPLERS, named("AddressV", ADDRESSES)), each(SAMPLERS, named("AddressW", ADDRESSES)),
        each(SAMPLERS, other("BorderColor", Colour)), each(SAMPLERS, named("MagFilter", FILTERS)),
        each(SAMPLERS, named("MinFilter", FILTERS)), each(SAMPLERS, named("MipFilter", FILTERS)),
        each(SAMPLERS, float("MipMapLodBias")), each(SAMPLERS, int("MaxMipLevel")), each(SAMPLERS, int("MaxAnisotropy")),
        each(SAMPLERS, int("SRGBTexture")), each(SAMPLERS, int("ElementIndex")), each(SAMPLERS, int("DMapOffset")),
    ]),
    (Owner::Pass, &[each(SAMPLERS, other("Sampler", Object(ObjectType::Sampler)))]),
]);
