//! The types of parameters, and their numbers, as an effect holds them.

use hlslc_base::source::Location;
use hlslc_diagnostics::message::effects as message;
use hlslc_interface::Dimension;
use hlslc_sema::layout::Layout;
use hlslc_sema::types::{self as hlsl, EffectObject, Majority, Object, ObjectKind, StructId, TypeKind};
use hlslc_target::{Model, Profile, Stage};

use super::constants::scalar;
use super::context::{Context, Result};
use crate::types::{Kind, Member, NumberType, Numeric, ObjectType, Shape, Type};

const INTERFACE_BYTES: u32 = 16;

/// `None` for a type that effects leave out.
pub fn describe(cx: &mut Context<'_>, layout: Layout, location: Location) -> Result<Option<Type>> {
    let types = &cx.program.types;
    let (leaf, count) = types.innermost(layout.ty);
    let (element, spelling) = (Layout { ty: leaf, ..layout }, leaf.spelling(types, cx.names));
    let kind = match types.kind(leaf) {
        TypeKind::Numeric(numeric) if numeric.scalar != hlsl::ScalarType::Double || cx.is_direct3d9() => {
            Some(Kind::Numeric(describe_numeric(cx, numeric, layout.majority)))
        }
        TypeKind::Struct(id) => Some(structure(cx, id, element, location)?),
        TypeKind::Interface(_) if cx.model == Model::V5_0 => Some(Kind::Interface),
        TypeKind::Object(object) => match object.kind {
            ObjectKind::Effect(
                EffectObject::StateBlock | EffectObject::VertexFragment | EffectObject::PixelFragment,
            ) => return Ok(None),
            ObjectKind::ComparisonSampler if cx.is_direct3d9() => return Ok(None),
            kind => match object_type(kind) {
                // A file for both kinds of effect declares Direct3D 10's objects too.
                Some(object) if cx.is_direct3d9() && object.direct3d9_number().is_none() => return Ok(None),
                Some(object) if cx.model < Model::V5_0 && object.is_direct3d11() => return Ok(None),
                Some(object) if object.is_sampler() && !cx.is_direct3d9() => Some(Kind::Object(ObjectType::Sampler)),
                object => object.map(Kind::Object),
            },
        },
        _ => None,
    };
    let Some(kind) = kind else {
        return cx.fail(message::unsupported_type(location, Profile::new(Stage::Effect, cx.model), spelling));
    };
    let plain = Type::plain(kind, if leaf == layout.ty { 0 } else { count });
    if cx.is_direct3d9() {
        return Ok(Some(plain));
    }
    // Unlike a shader's reflection, an effect knows no typedef and no `half`.
    let name = match (types.kind(leaf), &plain.kind) {
        (TypeKind::Struct(id), _) => types.qualified_name(id, cx.names),
        (TypeKind::Numeric(_), _) => spelling.replace("half", "float"),
        (_, Kind::Object(ObjectType::String)) => "String".to_owned(),
        (TypeKind::Object(Object { kind: ObjectKind::Sampler(_), .. }), _) => "SamplerState".to_owned(),
        _ => spelling.split('<').next().unwrap_or_default().to_owned(),
    };
    let (size, stride) = match plain.kind {
        Kind::Interface => (INTERFACE_BYTES * plain.count(), INTERFACE_BYTES),
        _ => (layout.size(types), element.stride(types)),
    };
    Ok(Some(Type { name, size, stride, ..plain }))
}

fn describe_numeric(cx: &Context<'_>, numeric: hlsl::Numeric, majority: Majority) -> Numeric {
    let shape = match numeric.shape {
        hlsl::Shape::Scalar => Shape::Scalar,
        hlsl::Shape::Vector(_) => Shape::Vector,
        // In `fx_2_0` only the shaders know how a matrix lies in registers.
        hlsl::Shape::Matrix { .. } if majority == Majority::Row || cx.is_direct3d9() => Shape::RowMajor,
        hlsl::Shape::Matrix { .. } => Shape::ColumnMajor,
    };
    let scalar = match scalar(numeric.scalar) {
        NumberType::Uint if cx.is_direct3d9() => NumberType::Int,
        other => other,
    };
    Numeric { scalar, shape, rows: numeric.shape.rows().into(), columns: numeric.shape.columns().into() }
}

fn structure(cx: &mut Context<'_>, id: StructId, layout: Layout, location: Location) -> Result<Kind> {
    let (structs, has_classes, has_bases) = (&cx.program.types.structs, cx.model == Model::V5_0, !cx.is_direct3d9());
    let mut related = |id: StructId| describe(cx, Layout { ty: structs[id].ty, ..layout }, location);
    let base = match structs[id].base {
        Some(base) if has_bases => related(base)?,
        _ => None,
    };
    let mut interfaces = Vec::new();
    for interface in &structs[id].interfaces {
        if has_classes && structs[id].base.is_none_or(|base| !structs[base].interfaces.contains(interface)) {
            interfaces.extend(related(*interface)?);
        }
    }
    let inherited = if let (Some(_), Some(id)) = (&base, structs[id].base) { structs[id].fields.len() } else { 0 };
    let whole_base =
        |ty: &Type| Member { name: "$super".to_owned(), semantic: String::new(), offset: 0, ty: ty.clone() };
    let mut members: Vec<_> = base.iter().map(whole_base).collect();
    for field in &structs[id].fields[inherited..] {
        let (offset, layout) = layout.field(field);
        let (name, semantic) = (cx.text(Some(field.name)), cx.text(field.semantic.map(|semantic| semantic.text)));
        let offset = if cx.is_direct3d9() { 0 } else { offset };
        members.extend(describe(cx, layout, field.location)?.map(|ty| Member { name, semantic, offset, ty }));
    }
    Ok(Kind::Struct { members, base: if has_classes { base.map(Box::new) } else { None }, interfaces })
}

/// The textures of each dimension, and their writable forms.
const TEXTURES: [(Dimension, ObjectType, Option<ObjectType>); 11] = [
    (Dimension::None, ObjectType::Buffer, Some(ObjectType::RwBuffer)),
    (Dimension::Buffer, ObjectType::Buffer, Some(ObjectType::RwBuffer)),
    (Dimension::Texture1D, ObjectType::Texture1D, Some(ObjectType::RwTexture1D)),
    (Dimension::Texture1DArray, ObjectType::Texture1DArray, Some(ObjectType::RwTexture1DArray)),
    (Dimension::Texture2D, ObjectType::Texture2D, Some(ObjectType::RwTexture2D)),
    (Dimension::Texture2DArray, ObjectType::Texture2DArray, Some(ObjectType::RwTexture2DArray)),
    (Dimension::Texture3D, ObjectType::Texture3D, Some(ObjectType::RwTexture3D)),
    (Dimension::Texture2DMs, ObjectType::Texture2DMs, None),
    (Dimension::Texture2DMsArray, ObjectType::Texture2DMsArray, None),
    (Dimension::TextureCube, ObjectType::TextureCube, None),
    (Dimension::TextureCubeArray, ObjectType::TextureCubeArray, None),
];

pub fn object_type(kind: ObjectKind) -> Option<ObjectType> {
    let by_access = |access: hlsl::Permission, read, written| if access.is_writable() { written } else { Some(read) };
    Some(match kind {
        ObjectKind::Sampler(Dimension::Texture1D) => ObjectType::Sampler1D,
        ObjectKind::Sampler(Dimension::Texture2D) => ObjectType::Sampler2D,
        ObjectKind::Sampler(Dimension::Texture3D) => ObjectType::Sampler3D,
        ObjectKind::Sampler(Dimension::TextureCube) => ObjectType::SamplerCube,
        ObjectKind::Sampler(_) | ObjectKind::ComparisonSampler => ObjectType::Sampler,
        ObjectKind::Texture(dimension, access) => {
            let (_, read, written) = TEXTURES.into_iter().find(|&(own, ..)| own == dimension)?;
            by_access(access, read, written)?
        }
        ObjectKind::StructuredBuffer(access) => {
            by_access(access, ObjectType::StructuredBuffer, Some(ObjectType::RwStructuredBuffer))?
        }
        ObjectKind::ByteAddressBuffer(access) => {
            by_access(access, ObjectType::ByteAddressBuffer, Some(ObjectType::RwByteAddressBuffer))?
        }
        ObjectKind::AppendBuffer => ObjectType::AppendStructuredBuffer,
        ObjectKind::ConsumeBuffer => ObjectType::ConsumeStructuredBuffer,
        ObjectKind::UntypedTexture => ObjectType::Texture,
        ObjectKind::String => ObjectType::String,
        ObjectKind::Effect(EffectObject::VertexShader) => ObjectType::VertexShader,
        ObjectKind::Effect(EffectObject::HullShader) => ObjectType::HullShader5,
        ObjectKind::Effect(EffectObject::DomainShader) => ObjectType::DomainShader5,
        ObjectKind::Effect(EffectObject::GeometryShader) => ObjectType::GeometryShader,
        ObjectKind::Effect(EffectObject::PixelShader) => ObjectType::PixelShader,
        ObjectKind::Effect(EffectObject::ComputeShader) => ObjectType::ComputeShader5,
        ObjectKind::Effect(EffectObject::BlendState) => ObjectType::BlendState,
        ObjectKind::Effect(EffectObject::DepthStencilState) => ObjectType::DepthStencilState,
        ObjectKind::Effect(EffectObject::RasterizerState) => ObjectType::RasterizerState,
        ObjectKind::Effect(EffectObject::RenderTargetView) => ObjectType::RenderTargetView,
        ObjectKind::Effect(EffectObject::DepthStencilView) => ObjectType::DepthStencilView,
        ObjectKind::Effect(_)
        | ObjectKind::ConstantBuffer
        | ObjectKind::TextureBuffer
        | ObjectKind::AccelerationStructure
        | ObjectKind::RayQuery
        | ObjectKind::Feedback(_)
        | ObjectKind::Descriptor
        | ObjectKind::Stream(_) => {
            return None;
        }
    })
}
