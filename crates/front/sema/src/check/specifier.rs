//! From types as they are written to the type table.

use hlslc_base::id::List;
use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast::{self, ObjectType};

use super::checker::Checker;
use super::declaration::record;
use super::{expression, lookup};
use crate::build::{Builder, composite};
use crate::builtins::object::{self, ObjectRow};
use crate::names::{Binding, Definition, NameKind, Specified};
use crate::report::Checked;
use crate::tree::Modifiers;
use crate::types::{
    Array, ArrayRole, Majority, Normalization, Object, ObjectKind, ScalarType, Shape, TypeId, TypeKind,
};

const LONGEST_ARRAY: i64 = 65536;
const MOST_SAMPLES: i64 = 128;
const OF_THE_TYPE: Modifiers =
    Modifiers::ROW_MAJOR.union(Modifiers::COLUMN_MAJOR).union(Modifiers::UNORM).union(Modifiers::SNORM);

#[inline]
pub fn resolve(cx: &mut Checker, id: ast::TypeId) -> Checked<Specified> {
    let mut specified = resolve_as_written(cx, id)?;
    if specified.majority.is_none() && specified.ty.is_matrix() {
        specified.majority = cx.ast[id].pack_matrix;
    }
    Ok(specified)
}

/// As [`resolve`], without the `#pragma pack_matrix` that is in force.
#[inline]
fn resolve_as_written(cx: &mut Checker, id: ast::TypeId) -> Checked<Specified> {
    let specifier = &cx.ast[id];
    let mut specified = match specifier.kind {
        ast::TypeKind::Numeric(scalar, shape) => Specified::plain(TypeId::of(scalar, shape)),
        _ => resolve_other(cx, specifier)?,
    };
    if specifier.modifiers.intersects(OF_THE_TYPE) {
        apply_type_modifiers(&mut cx.build, &mut specified, specifier)?;
    }
    specified.modifiers |= specifier.modifiers;
    Ok(specified)
}

fn resolve_other(cx: &mut Checker, specifier: &ast::TypeSpecifier) -> Checked<Specified> {
    let location = specifier.location;
    let ty = match specifier.kind {
        ast::TypeKind::Void => TypeId::VOID,
        ast::TypeKind::Numeric(scalar, shape) => TypeId::of(scalar, shape),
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
            let (found, name) = lookup::find_path(cx, path, NameKind::Type)?;
            return named(cx, found, name);
        }
        ast::TypeKind::Array { element, dimensions } => {
            let element = resolve(cx, element)?.ty;
            with_dimensions(cx, element, dimensions)?
        }
        ast::TypeKind::Record(record) => record::define(cx, &cx.ast[record])?,
    };
    Ok(Specified::plain(ty))
}

fn named(cx: &mut Checker, found: Option<Definition>, name: ast::Name) -> Checked<Specified> {
    match lookup::refer(cx, name, found) {
        Some(Binding::Type(specified)) => Ok(specified),
        Some(Binding::Invalid(reported)) => Err(reported),
        _ => cx.fail_at(name, message::unknown_type),
    }
}

fn apply_type_modifiers(build: &mut Builder, specified: &mut Specified, specifier: &ast::TypeSpecifier) -> Checked<()> {
    for (modifier, majority) in [(Modifiers::ROW_MAJOR, Majority::Row), (Modifiers::COLUMN_MAJOR, Majority::Column)] {
        if !specifier.modifiers.contains(modifier) {
            continue;
        }
        if !specified.ty.is_matrix() {
            return build.fail(message::majority_without_matrix(specifier.location));
        }
        if specified.majority.replace(majority).is_some_and(|earlier| earlier != majority) {
            return build.fail(message::conflicting_majorities(specifier.location));
        }
    }
    let normalized = specifier.modifiers & (Modifiers::UNORM | Modifiers::SNORM);
    let is_float = specified.ty.numeric().is_some_and(|numeric| numeric.scalar.is_float());
    if normalized.bits().count_ones() > u32::from(is_float) {
        return build.fail(message::invalid_normalization(specifier.location));
    }
    Ok(())
}

fn element_scalar(cx: &mut Checker, element: ast::TypeId, row: fn(Location) -> Diagnostic) -> Checked<ScalarType> {
    match resolve(cx, element)?.ty.numeric() {
        Some(numeric) if numeric.shape == Shape::Scalar => Ok(numeric.scalar),
        _ => cx.fail(row(cx.ast[element].location)),
    }
}

fn side(cx: &mut Checker, size: ast::ExpressionId, row: fn(Location) -> Diagnostic) -> Checked<u8> {
    match expression::integer(cx, size)? {
        Some(size @ 1..=4) => Ok(size as u8),
        _ => cx.fail(row(cx.ast[size].location)),
    }
}

/// An array of `element` with explicit dimensions, or `element` itself if there are none.
#[inline]
pub fn with_dimensions(cx: &mut Checker, element: TypeId, dimensions: List<ast::Dimension>) -> Checked<TypeId> {
    if dimensions.is_empty() {
        return Ok(element);
    }
    match with_inner_dimensions(cx, element, dimensions)? {
        (ty, None) => Ok(ty),
        (_, Some(location)) => cx.fail(message::implicit_array(location)),
    }
}

/// As [`with_dimensions`], but an outermost `[]` is left off, and its location is returned.
pub fn with_inner_dimensions(
    cx: &mut Checker,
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

pub fn with_dimension(cx: &mut Checker, element: TypeId, dimension: &ast::Dimension) -> Checked<TypeId> {
    let Some(size) = dimension.size else { return cx.fail(message::implicit_inner_array(dimension.location)) };
    let length = length(cx, size)?;
    composite::array(&mut cx.build, Array { element, length, role: ArrayRole::Plain }, dimension.location)
}

fn length(cx: &mut Checker, size: ast::ExpressionId) -> Checked<u32> {
    let location = cx.ast[size].location;
    match expression::integer(cx, size)? {
        Some(length @ 1..=LONGEST_ARRAY) => Ok(length as u32),
        Some(_) => cx.fail(message::array_length_out_of_range(location)),
        None => cx.fail(message::array_length_not_literal(location)),
    }
}

fn object_type(
    cx: &mut Checker,
    object: ObjectType,
    element: Option<ast::TypeId>,
    count: Option<ast::ExpressionId>,
    location: Location,
) -> Checked<TypeId> {
    let heeds_packing = cx.language().elements_heed_packing;
    let element = match element {
        Some(element) if heeds_packing => Some(resolve(cx, element)?),
        Some(element) => Some(resolve_as_written(cx, element)?),
        None => None,
    };
    let (kind, need) = match object::row(object) {
        ObjectRow::Object(kind, need) => (kind, need),
        ObjectRow::Patch(role) => {
            let (length, element) =
                (count.map_or(Ok(1), |count| length(cx, count))?, element.map_or(TypeId::VOID, |it| it.ty));
            return composite::array(&mut cx.build, Array { element, length, role }, location);
        }
    };
    if let Some(error) = need.unmet(cx.build.options, object.spelling(), location) {
        return cx.fail(error);
    }
    let mut object = Object::plain(kind);
    if let Some(element) = element {
        composite::check_element(&mut cx.build, kind, element.ty, location)?;
        object.element = element.ty;
        if cx.types().innermost(element.ty).0.is_matrix() {
            object.majority =
                element.majority.unwrap_or(if heeds_packing { cx.build.options.majority } else { Majority::Column });
        }
        if element.modifiers.contains(Modifiers::UNORM) {
            object.normalization = Normalization::Unsigned;
        } else if element.modifiers.contains(Modifiers::SNORM) {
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
    let ty = cx.build.program.types.intern(TypeKind::Object(object));
    composite::within_limits(&mut cx.build, ty, location)
}
