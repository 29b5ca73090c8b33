//! The states of `fx_4_0` and later.

use super::table::StateType::{Numbers, Object};
use super::table::{
    ADDRESSES, BLEND_OPERATIONS, COMPARISONS, Names, Owner, Row, STENCIL_OPERATIONS, State, numbered, value_of,
};
use crate::types::{NumberType, ObjectType};

const COMPARING_FILTER: u32 = 0x80;
pub const ANISOTROPIC_FILTER: u32 = 0x40;
/// The bit of a filter that makes each of Direct3D 9's three linear.
pub const LINEAR_FILTERS: [(&str, u32); 3] = [("MinFilter", 0x10), ("MagFilter", 4), ("MipFilter", 1)];
/// The states after so many are the shader stages that `fx_5_0` adds.
pub const BEFORE_MODEL_5: usize = 56;
const TARGETS: u32 = 8;

#[rustfmt::skip]
const FILTERS: Names = &[
    ("MIN_MAG_MIP_POINT", 0), ("MIN_MAG_POINT_MIP_LINEAR", 1), ("MIN_POINT_MAG_LINEAR_MIP_POINT", 4),
    ("MIN_POINT_MAG_MIP_LINEAR", 5), ("MIN_LINEAR_MAG_MIP_POINT", 0x10), ("MIN_LINEAR_MAG_POINT_MIP_LINEAR", 0x11),
    ("MIN_MAG_LINEAR_MIP_POINT", 0x14), ("MIN_MAG_MIP_LINEAR", 0x15), ("ANISOTROPIC", 0x55), ("TEXT_1BIT", 0x8000_0000),
];
#[rustfmt::skip]
const BLENDS: Names = &[
    ("ZERO", 1), ("ONE", 2), ("SRC_COLOR", 3), ("INV_SRC_COLOR", 4), ("SRC_ALPHA", 5), ("INV_SRC_ALPHA", 6),
    ("DEST_ALPHA", 7), ("INV_DEST_ALPHA", 8), ("DEST_COLOR", 9), ("INV_DEST_COLOR", 10), ("SRC_ALPHA_SAT", 11),
    ("BLEND_FACTOR", 14), ("INV_BLEND_FACTOR", 15), ("SRC1_COLOR", 16), ("INV_SRC1_COLOR", 17), ("SRC1_ALPHA", 18),
    ("INV_SRC1_ALPHA", 19),
];

/// The value of a filter's name, in upper case. Any filter can be a comparing one.
pub fn filter(name: &str) -> Option<u32> {
    match name.strip_prefix("COMPARISON_") {
        Some(rest) => Some(value_of(FILTERS, rest)? | COMPARING_FILTER),
        None => value_of(FILTERS, name),
    }
}

const fn named(name: &'static str, names: Names) -> Row {
    (name, Numbers(NumberType::Uint, 1), 1, names)
}

const fn number(name: &'static str, scalar: NumberType) -> Row {
    (name, Numbers(scalar, 1), 1, &[])
}

const fn object(name: &'static str, ty: ObjectType) -> Row {
    (name, Object(ty), 1, &[])
}

const fn per_target((name, ty, _, names): Row) -> Row {
    (name, ty, TARGETS, names)
}

#[rustfmt::skip]
pub static STATES: [State; 59] = numbered(&[
    (Owner::Pass, &[
        object("RasterizerState", ObjectType::RasterizerState), object("DepthStencilState", ObjectType::DepthStencilState),
        object("BlendState", ObjectType::BlendState), per_target(object("RenderTargetView", ObjectType::RenderTargetView)),
        object("DepthStencilView", ObjectType::DepthStencilView), object("GenerateMips", ObjectType::Texture),
        object("VertexShader", ObjectType::VertexShader), object("PixelShader", ObjectType::PixelShader),
        object("GeometryShader", ObjectType::GeometryShader), number("DS_StencilRef", NumberType::Uint),
        ("AB_BlendFactor", Numbers(NumberType::Float, 4), 1, &[]), number("AB_SampleMask", NumberType::Uint),
    ]),
    (Owner::Rasterizer, &[
        named("FillMode", &[("WIREFRAME", 2), ("SOLID", 3)]), named("CullMode", &[("NONE", 1), ("FRONT", 2), ("BACK", 3)]),
        number("FrontCounterClockwise", NumberType::Bool), number("DepthBias", NumberType::Int),
        number("DepthBiasClamp", NumberType::Float), number("SlopeScaledDepthBias", NumberType::Float),
        number("DepthClipEnable", NumberType::Bool), number("ScissorEnable", NumberType::Bool),
        number("MultisampleEnable", NumberType::Bool), number("AntialiasedLineEnable", NumberType::Bool),
    ]),
    (Owner::DepthStencil, &[
        number("DepthEnable", NumberType::Bool), named("DepthWriteMask", &[("ZERO", 0), ("ALL", 1)]),
        named("DepthFunc", COMPARISONS), number("StencilEnable", NumberType::Bool), number("StencilReadMask", NumberType::Uint),
        number("StencilWriteMask", NumberType::Uint), named("FrontFaceStencilFail", STENCIL_OPERATIONS),
        named("FrontFaceStencilDepthFail", STENCIL_OPERATIONS), named("FrontFaceStencilPass", STENCIL_OPERATIONS),
        named("FrontFaceStencilFunc", COMPARISONS), named("BackFaceStencilFail", STENCIL_OPERATIONS),
        named("BackFaceStencilDepthFail", STENCIL_OPERATIONS), named("BackFaceStencilPass", STENCIL_OPERATIONS),
        named("BackFaceStencilFunc", COMPARISONS),
    ]),
    (Owner::Blend, &[
        number("AlphaToCoverageEnable", NumberType::Bool), per_target(number("BlendEnable", NumberType::Bool)),
        per_target(named("SrcBlend", BLENDS)), per_target(named("DestBlend", BLENDS)),
        per_target(named("BlendOp", BLEND_OPERATIONS)), per_target(named("SrcBlendAlpha", BLENDS)),
        per_target(named("DestBlendAlpha", BLENDS)), per_target(named("BlendOpAlpha", BLEND_OPERATIONS)),
        per_target(number("RenderTargetWriteMask", NumberType::Uint)),
    ]),
    (Owner::Sampler, &[
        named("Filter", FILTERS), named("AddressU", ADDRESSES), named("AddressV", ADDRESSES), named("AddressW", ADDRESSES),
        number("MipLODBias", NumberType::Float), number("MaxAnisotropy", NumberType::Uint), named("ComparisonFunc", COMPARISONS),
        ("BorderColor", Numbers(NumberType::Float, 4), 1, &[]), number("MinLOD", NumberType::Float),
        number("MaxLOD", NumberType::Float), object("Texture", ObjectType::Texture),
    ]),
    (Owner::Pass, &[
        object("HullShader", ObjectType::HullShader5), object("DomainShader", ObjectType::DomainShader5),
        object("ComputeShader", ObjectType::ComputeShader5),
    ]),
]);

/// Each call's states, in the order of its arguments.
pub const CALLS: &[(&str, &[&str])] = &[
    ("SetRasterizerState", &["RasterizerState"]),
    ("SetDepthStencilState", &["DepthStencilState", "DS_StencilRef"]),
    ("SetBlendState", &["BlendState", "AB_BlendFactor", "AB_SampleMask"]),
    ("OMSetRenderTargets", &["RenderTargetView", "DepthStencilView"]),
    ("SetRenderTargets", &["RenderTargetView", "DepthStencilView"]),
    ("GenerateMips", &["GenerateMips"]),
    ("SetVertexShader", &["VertexShader"]),
    ("SetHullShader", &["HullShader"]),
    ("SetDomainShader", &["DomainShader"]),
    ("SetGeometryShader", &["GeometryShader"]),
    ("SetPixelShader", &["PixelShader"]),
    ("SetComputeShader", &["ComputeShader"]),
];
