//! From types as they are written to the type table.

use hlslc_base::id::List;
use hlslc_base::intern::Symbol;
use hlslc_base::limits::{NESTING, TYPE_COMPONENTS};
use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::sema as message;
use hlslc_interface::Dimension;
use hlslc_syntax::ast::{self, Modifiers as Written, ObjectType, ScalarType};

use super::context::Context;
use super::declaration::{find_path, record};
use super::scope::{Binding, NameKind};
use super::{Checked, expression};
use crate::types::{
    Access, Array, ArrayRole, Contents, EffectObject, Majority, Normalization, Object, ObjectKind, Scalar, Shape,
    StreamKind, TypeId, TypeKind,
};

const LONGEST_ARRAY: i64 = 65536;
const MOST_SAMPLES: i64 = 128;
/// The size in bytes of the largest texel.
const LARGEST_TEXEL: u32 = 16;

/// A type with what its specifier, and any typedef in it, adds.
#[derive(Clone, Copy)]
pub struct Specified {
    pub ty: TypeId,
    pub majority: Option<Majority>,
    pub modifiers: Written,
    /// The typedef that names it.
    pub alias: Option<Symbol>,
}

impl Specified {
    pub fn plain(ty: TypeId) -> Self {
        Self { ty, majority: None, modifiers: Written::empty(), alias: None }
    }
}

#[inline]
pub fn resolve(cx: &mut Context, id: ast::TypeId) -> Checked<Specified> {
    let mut specified = resolve_as_written(cx, id)?;
    if specified.majority.is_none() && specified.ty.numeric().is_some_and(|numeric| numeric.shape.is_matrix()) {
        specified.majority = cx.ast[id].pack_matrix.map(|majority| match majority {
            ast::Majority::Row => Majority::Row,
            ast::Majority::Column => Majority::Column,
        });
    }
    Ok(specified)
}

/// As [`resolve`], without the `#pragma pack_matrix` that is in force.
#[inline]
fn resolve_as_written(cx: &mut Context, id: ast::TypeId) -> Checked<Specified> {
    let specifier = &cx.ast[id];
    let mut specified = match specifier.kind {
        ast::TypeKind::Numeric(scalar, shape) => {
            Specified::plain(TypeId::of(scalar_type(scalar), numeric_shape(shape)))
        }
        _ => resolve_other(cx, specifier)?,
    };
    if specifier.modifiers.intersects(Written::ROW_MAJOR | Written::COLUMN_MAJOR | Written::UNORM | Written::SNORM) {
        apply_type_modifiers(cx, &mut specified, specifier)?;
    }
    specified.modifiers |= specifier.modifiers;
    Ok(specified)
}

fn resolve_other(cx: &mut Context, specifier: &ast::TypeSpecifier) -> Checked<Specified> {
    let location = specifier.location;
    let ty = match specifier.kind {
        ast::TypeKind::Void => TypeId::VOID,
        ast::TypeKind::Numeric(scalar, shape) => TypeId::of(scalar_type(scalar), numeric_shape(shape)),
        ast::TypeKind::Vector { element, size } => {
            let scalar = element_scalar(cx, element, message::vector_element)?;
            TypeId::of(scalar, Shape::Vector(side(cx, size, message::vector_size)?))
        }
        ast::TypeKind::Matrix { element, rows, columns } => {
            let scalar = element_scalar(cx, element, message::matrix_element)?;
            let (rows, columns) = (side(cx, rows, message::matrix_size)?, side(cx, columns, message::matrix_size)?);
            TypeId::of(scalar, Shape::Matrix { rows, columns })
        }
        ast::TypeKind::Object { object, element, count } => object_type(cx, object, element, count, location)?,
        ast::TypeKind::Named(name) => return named(cx, cx.scopes.find(name.symbol, NameKind::Type), name),
        ast::TypeKind::Path(path) => {
            let (binding, name) = find_path(cx, path, NameKind::Type)?;
            return named(cx, binding, name);
        }
        ast::TypeKind::Array { element, dimensions } => {
            let element = resolve(cx, element)?.ty;
            with_dimensions(cx, element, dimensions)?
        }
        ast::TypeKind::Record(record) => record::define(cx, &cx.ast[record])?,
    };
    Ok(Specified::plain(ty))
}

fn named(cx: &mut Context, binding: Option<Binding>, name: ast::Name) -> Checked<Specified> {
    match binding {
        Some(Binding::Type(specified)) => Ok(specified),
        Some(Binding::Invalid(reported)) => Err(reported),
        _ => cx.fail(message::unknown_type(name.location, &cx.ast[name.symbol])),
    }
}

fn apply_type_modifiers(cx: &mut Context, specified: &mut Specified, specifier: &ast::TypeSpecifier) -> Checked<()> {
    let numeric = specified.ty.numeric();
    for (modifier, majority) in [(Written::ROW_MAJOR, Majority::Row), (Written::COLUMN_MAJOR, Majority::Column)] {
        if !specifier.modifiers.contains(modifier) {
            continue;
        }
        if !numeric.is_some_and(|numeric| numeric.shape.is_matrix()) {
            return cx.fail(message::majority_without_matrix(specifier.location));
        }
        if specified.majority.replace(majority).is_some_and(|earlier| earlier != majority) {
            return cx.fail(message::conflicting_majorities(specifier.location));
        }
    }
    let normalized = specifier.modifiers & (Written::UNORM | Written::SNORM);
    let is_float = numeric.is_some_and(|numeric| numeric.scalar.is_float());
    if normalized.bits().count_ones() > u32::from(is_float) {
        return cx.fail(message::invalid_normalization(specifier.location));
    }
    Ok(())
}

#[inline]
fn scalar_type(scalar: ScalarType) -> Scalar {
    match scalar {
        ScalarType::Bool => Scalar::Bool,
        ScalarType::Int => Scalar::Int,
        ScalarType::Uint => Scalar::Uint,
        ScalarType::Half => Scalar::Half,
        ScalarType::Float => Scalar::Float,
        ScalarType::Double => Scalar::Double,
        ScalarType::Min10Float => Scalar::Min10Float,
        ScalarType::Min16Float => Scalar::Min16Float,
        ScalarType::Min12Int => Scalar::Min12Int,
        ScalarType::Min16Int => Scalar::Min16Int,
        ScalarType::Min16Uint => Scalar::Min16Uint,
    }
}

fn numeric_shape(shape: ast::Shape) -> Shape {
    match shape {
        ast::Shape::Scalar => Shape::Scalar,
        ast::Shape::Vector(length) => Shape::Vector(length),
        ast::Shape::Matrix { rows, columns } => Shape::Matrix { rows, columns },
    }
}

fn element_scalar(cx: &mut Context, element: ast::TypeId, row: fn(Location) -> Diagnostic) -> Checked<Scalar> {
    match resolve(cx, element)?.ty.numeric() {
        Some(numeric) if numeric.shape == Shape::Scalar => Ok(numeric.scalar),
        _ => cx.fail(row(cx.ast[element].location)),
    }
}

fn side(cx: &mut Context, size: ast::ExpressionId, row: fn(Location) -> Diagnostic) -> Checked<u8> {
    match expression::integer(cx, size)? {
        Some(size @ 1..=4) => Ok(size as u8),
        _ => cx.fail(row(cx.ast[size].location)),
    }
}

/// An array of `element` with explicit dimensions, or `element` itself if there are none.
#[inline]
pub fn with_dimensions(cx: &mut Context, element: TypeId, dimensions: List<ast::Dimension>) -> Checked<TypeId> {
    if dimensions.is_empty() {
        return Ok(element);
    }
    match with_inner_dimensions(cx, element, dimensions)? {
        (ty, None) => Ok(ty),
        (_, Some(location)) => cx.fail(message::implicit_array(location)),
    }
}

/// As [`with_dimensions`], but an outermost `[]` is left off, and its place is returned.
pub fn with_inner_dimensions(
    cx: &mut Context,
    element: TypeId,
    dimensions: List<ast::Dimension>,
) -> Checked<(TypeId, Option<Location>)> {
    let mut ty = element;
    for (position, dimension) in cx.ast[dimensions].iter().enumerate().rev() {
        if position == 0 && dimension.size.is_none() {
            return Ok((ty, Some(dimension.location)));
        }
        ty = with_dimension(cx, ty, dimension)?;
    }
    Ok((ty, None))
}

pub fn with_dimension(cx: &mut Context, element: TypeId, dimension: &ast::Dimension) -> Checked<TypeId> {
    let Some(size) = dimension.size else {
        return cx.fail(message::implicit_inner_array(dimension.location));
    };
    let length = length(cx, size)?;
    array(cx, Array { element, length, role: ArrayRole::Plain }, dimension.location)
}

fn length(cx: &mut Context, size: ast::ExpressionId) -> Checked<u32> {
    let location = cx.ast[size].location;
    match expression::integer(cx, size)? {
        Some(length @ 1..=LONGEST_ARRAY) => Ok(length as u32),
        Some(_) => cx.fail(message::array_length_out_of_range(location)),
        None => cx.fail(message::array_length_not_literal(location)),
    }
}

pub fn array(cx: &mut Context, array: Array, location: Location) -> Checked<TypeId> {
    if array.element == TypeId::VOID {
        return cx.fail(message::void_array(location));
    }
    let ty = cx.program.types.intern(TypeKind::Array(array));
    within_limits(cx, ty, location)
}

pub fn within_limits(cx: &mut Context, ty: TypeId, location: Location) -> Checked<TypeId> {
    if cx.components(ty) > TYPE_COMPONENTS {
        cx.fail(message::type_size_limit(location, TYPE_COMPONENTS))
    } else if cx.program.types.depth(ty) > NESTING {
        cx.fail(message::type_depth_limit(location, NESTING))
    } else {
        Ok(ty)
    }
}

fn object_type(
    cx: &mut Context,
    object: ObjectType,
    element: Option<ast::TypeId>,
    count: Option<ast::ExpressionId>,
    location: Location,
) -> Checked<TypeId> {
    // For a matrix that is itself the element, fxc heeds neither `/Zpr` nor the pragma, while `dxc -spirv` does.
    let (resolve, default_majority): (fn(&mut Context, _) -> _, _) =
        if cx.options.vulkan { (resolve, cx.options.majority) } else { (resolve_as_written, Majority::Column) };
    let element = element.map(|element| resolve(cx, element)).transpose()?;
    let kind = match object_kind(object) {
        Ok(kind) => kind,
        Err(role) => {
            let length = count.map_or(Ok(1), |count| length(cx, count))?;
            return array(
                cx,
                Array { element: element.map_or(TypeId::VOID, |given| given.ty), length, role },
                location,
            );
        }
    };
    let is_legacy = matches!(kind, ObjectKind::Sampler(dimension) if dimension != Dimension::None);
    if is_legacy && cx.options.strict && !cx.options.profile.is_direct3d9() {
        return cx.fail(message::deprecated_object(location, object.spelling()));
    }
    if matches!(object, ObjectType::SubpassInput | ObjectType::SubpassInputMS) && !cx.options.vulkan {
        return cx.fail(message::vulkan_object(location, object.spelling()));
    }
    let mut object = Object::plain(kind);
    if let Some(element) = element {
        check_element(cx, kind, element.ty, location)?;
        object.element = element.ty;
        if cx.program.types.innermost(element.ty).0.numeric().is_some_and(|numeric| numeric.shape.is_matrix()) {
            object.majority = element.majority.unwrap_or(default_majority);
        }
        if element.modifiers.contains(Written::UNORM) {
            object.normalization = Normalization::Unsigned;
        } else if element.modifiers.contains(Written::SNORM) {
            object.normalization = Normalization::Signed;
        }
    } else if matches!(kind, ObjectKind::Texture(..)) {
        object.element = TypeId::FLOAT4;
    }
    if let Some(count) = count {
        let Some(samples @ 0..=MOST_SAMPLES) = expression::integer(cx, count)? else {
            return cx.fail(message::invalid_sample_count(location));
        };
        object.samples = samples as u8;
    }
    let ty = cx.program.types.intern(TypeKind::Object(object));
    within_limits(cx, ty, location)
}

fn check_element(cx: &mut Context, kind: ObjectKind, element: TypeId, location: Location) -> Checked<()> {
    let types = &cx.program.types;
    let is_struct = matches!(types.kind(element), TypeKind::Struct(_));
    if element == TypeId::VOID || types.contents(element).contains(Contents::OBJECTS) {
        return cx.fail(message::object_element(location));
    }
    match kind {
        ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer if !is_struct => {
            cx.fail(message::constant_buffer_element(location))
        }
        ObjectKind::Texture(..) => {
            let first = types.component_type(element, 0);
            let size = types.components(element) * first.numeric().map_or(0, |numeric| numeric.scalar.size());
            if types.array(element).is_some() || !(1..=LARGEST_TEXEL).contains(&size) {
                return cx.fail(message::texel_size(location));
            }
            if (1..types.components(element)).any(|component| types.component_type(element, component) != first) {
                return cx.fail(message::mixed_texel(location));
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

/// What a built-in type is: an object, or else a patch.
fn object_kind(object: ObjectType) -> Result<ObjectKind, ArrayRole> {
    use Access::{RasterizerOrdered, Read, ReadWrite};
    use ObjectKind::{ByteAddressBuffer, Effect, Sampler, Stream, StructuredBuffer, Texture};
    Ok(match object {
        ObjectType::InputPatch => return Err(ArrayRole::InputPatch),
        ObjectType::OutputPatch => return Err(ArrayRole::OutputPatch),
        ObjectType::String => ObjectKind::String,
        ObjectType::Texture => ObjectKind::UntypedTexture,
        ObjectType::Texture1D => Texture(Dimension::Texture1D, Read),
        ObjectType::Texture1DArray => Texture(Dimension::Texture1DArray, Read),
        ObjectType::Texture2D | ObjectType::SubpassInput => Texture(Dimension::Texture2D, Read),
        ObjectType::Texture2DArray => Texture(Dimension::Texture2DArray, Read),
        ObjectType::Texture2DMS | ObjectType::SubpassInputMS => Texture(Dimension::Texture2DMs, Read),
        ObjectType::Texture2DMSArray => Texture(Dimension::Texture2DMsArray, Read),
        ObjectType::Texture3D => Texture(Dimension::Texture3D, Read),
        ObjectType::TextureCube => Texture(Dimension::TextureCube, Read),
        ObjectType::TextureCubeArray => Texture(Dimension::TextureCubeArray, Read),
        ObjectType::Buffer => Texture(Dimension::Buffer, Read),
        ObjectType::StructuredBuffer => StructuredBuffer(Read),
        ObjectType::ByteAddressBuffer => ByteAddressBuffer(Read),
        ObjectType::RWTexture1D => Texture(Dimension::Texture1D, ReadWrite),
        ObjectType::RWTexture1DArray => Texture(Dimension::Texture1DArray, ReadWrite),
        ObjectType::RWTexture2D => Texture(Dimension::Texture2D, ReadWrite),
        ObjectType::RWTexture2DArray => Texture(Dimension::Texture2DArray, ReadWrite),
        ObjectType::RWTexture3D => Texture(Dimension::Texture3D, ReadWrite),
        ObjectType::RWBuffer => Texture(Dimension::Buffer, ReadWrite),
        ObjectType::RWStructuredBuffer => StructuredBuffer(ReadWrite),
        ObjectType::RWByteAddressBuffer => ByteAddressBuffer(ReadWrite),
        ObjectType::AppendStructuredBuffer => ObjectKind::AppendBuffer,
        ObjectType::ConsumeStructuredBuffer => ObjectKind::ConsumeBuffer,
        ObjectType::RasterizerOrderedTexture1D => Texture(Dimension::Texture1D, RasterizerOrdered),
        ObjectType::RasterizerOrderedTexture1DArray => Texture(Dimension::Texture1DArray, RasterizerOrdered),
        ObjectType::RasterizerOrderedTexture2D => Texture(Dimension::Texture2D, RasterizerOrdered),
        ObjectType::RasterizerOrderedTexture2DArray => Texture(Dimension::Texture2DArray, RasterizerOrdered),
        ObjectType::RasterizerOrderedTexture3D => Texture(Dimension::Texture3D, RasterizerOrdered),
        ObjectType::RasterizerOrderedBuffer => Texture(Dimension::Buffer, RasterizerOrdered),
        ObjectType::RasterizerOrderedStructuredBuffer => StructuredBuffer(RasterizerOrdered),
        ObjectType::RasterizerOrderedByteAddressBuffer => ByteAddressBuffer(RasterizerOrdered),
        ObjectType::ConstantBuffer => ObjectKind::ConstantBuffer,
        ObjectType::TextureBuffer => ObjectKind::TextureBuffer,
        ObjectType::PointStream => Stream(StreamKind::Point),
        ObjectType::LineStream => Stream(StreamKind::Line),
        ObjectType::TriangleStream => Stream(StreamKind::Triangle),
        ObjectType::Sampler | ObjectType::SamplerState => Sampler(Dimension::None),
        ObjectType::Sampler1D => Sampler(Dimension::Texture1D),
        ObjectType::Sampler2D => Sampler(Dimension::Texture2D),
        ObjectType::Sampler3D => Sampler(Dimension::Texture3D),
        ObjectType::SamplerCube => Sampler(Dimension::TextureCube),
        ObjectType::SamplerComparisonState => ObjectKind::ComparisonSampler,
        ObjectType::BlendState => Effect(EffectObject::BlendState),
        ObjectType::DepthStencilState => Effect(EffectObject::DepthStencilState),
        ObjectType::RasterizerState => Effect(EffectObject::RasterizerState),
        ObjectType::DepthStencilView => Effect(EffectObject::DepthStencilView),
        ObjectType::RenderTargetView => Effect(EffectObject::RenderTargetView),
        ObjectType::StateBlock => Effect(EffectObject::StateBlock),
        ObjectType::VertexShader => Effect(EffectObject::VertexShader),
        ObjectType::HullShader => Effect(EffectObject::HullShader),
        ObjectType::DomainShader => Effect(EffectObject::DomainShader),
        ObjectType::GeometryShader => Effect(EffectObject::GeometryShader),
        ObjectType::PixelShader => Effect(EffectObject::PixelShader),
        ObjectType::ComputeShader => Effect(EffectObject::ComputeShader),
        ObjectType::VertexFragment => Effect(EffectObject::VertexFragment),
        ObjectType::PixelFragment => Effect(EffectObject::PixelFragment),
    })
}
