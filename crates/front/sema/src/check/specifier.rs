//! From types as they are written to the type table.

use hlslc_base::{List, Location};
use hlslc_diagnostics::Diagnostic;
use hlslc_syntax::ast::{self, Dialect, ObjectType};

use super::declaration::record;
use super::{Checker, expression};
use crate::build::{Builder, composite};
use crate::builtins::need::Need;
use crate::names::{Binding, Definition, NameKind, Specified};
use crate::report::{Checked, message};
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
        ast::TypeKind::Numeric(scalar, shape) if !cx.language().has_16_bit_types => {
            Specified::plain(TypeId::of(scalar, shape))
        }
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
        ast::TypeKind::Numeric(scalar, shape) => {
            if scalar.is_minimum_precision() {
                cx.build.report.object(message::promoted_type(location, scalar.spelling(), scalar.native().spelling()));
            }
            TypeId::of(scalar.native(), shape)
        }
        ast::TypeKind::Vector { element, size } => {
            let scalar = element_scalar(cx, element, message::vector_element)?;
            TypeId::of(scalar, Shape::Vector(side(cx, size, message::vector_size)?))
        }
        ast::TypeKind::Matrix { element, rows, columns } => {
            let scalar = element_scalar(cx, element, message::matrix_element)?;
            let (rows, columns) = (side(cx, rows, message::matrix_size)?, side(cx, columns, message::matrix_size)?);
            TypeId::of(scalar, Shape::Matrix { rows, columns })
        }
        ast::TypeKind::Object { object, element, samples } => {
            let mut object = object_type(cx, object, element, location)?;
            object.samples = samples.map_or(Ok(0), |samples| sample_count(cx, samples, location))?;
            let ty = cx.build.program.types.intern(TypeKind::Object(object));
            composite::within_limits(&mut cx.build, ty, location)?
        }
        ast::TypeKind::Patch { role, element, length: written } => {
            let array = Array { element: resolve(cx, element)?.ty, length: length(cx, written)?, role };
            composite::array(&mut cx.build, array, location)?
        }
        ast::TypeKind::Named(name) => return named(cx, cx.scopes.find(name.symbol, NameKind::Type), name),
        ast::TypeKind::Path(path) => {
            let (found, name) = cx.find_path(path, NameKind::Type)?;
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
    match cx.refer(name, found) {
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
        build.forbid(!specified.ty.is_matrix(), specifier.location, message::majority_without_matrix)?;
        let conflicts = specified.majority.replace(majority).is_some_and(|earlier| earlier != majority);
        build.forbid(conflicts, specifier.location, message::conflicting_majorities)?;
    }
    let normalized = specifier.modifiers & (Modifiers::UNORM | Modifiers::SNORM);
    let is_float = specified.ty.numeric().is_some_and(|numeric| numeric.scalar.is_float());
    build.forbid(
        normalized.bits().count_ones() > u32::from(is_float),
        specifier.location,
        message::invalid_normalization,
    )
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

/// A type without its outermost `[]`, and the location of that if there is one.
pub type Unsized = (TypeId, Option<Location>);

pub fn with_inner_dimensions(cx: &mut Checker, element: TypeId, dimensions: List<ast::Dimension>) -> Checked<Unsized> {
    match &cx.ast[dimensions] {
        [ast::Dimension { size: None, location }, inner @ ..] => Ok((arrays_of(cx, element, inner)?, Some(*location))),
        all => Ok((arrays_of(cx, element, all)?, None)),
    }
}

pub fn arrays_of(cx: &mut Checker, element: TypeId, dimensions: &[ast::Dimension]) -> Checked<TypeId> {
    dimensions.iter().try_rfold(element, |element, &ast::Dimension { size, location }| {
        let Some(size) = size else { return cx.fail(message::implicit_inner_array(location)) };
        let length = length(cx, size)?;
        composite::array(&mut cx.build, Array { element, length, role: ArrayRole::Plain }, location)
    })
}

fn length(cx: &mut Checker, size: ast::ExpressionId) -> Checked<u32> {
    let (location, choices) = (cx.ast[size].location, cx.build.folded_choices);
    match expression::integer(cx, size)? {
        Some(length @ 1..=LONGEST_ARRAY) => {
            if cx.build.folded_choices > choices {
                cx.build.report.object(message::choice_as_length(location));
            }
            Ok(length as u32)
        }
        Some(_) => cx.fail(message::array_length_out_of_range(location)),
        None => cx.fail(message::array_length_not_literal(location)),
    }
}

fn sample_count(cx: &mut Checker, count: ast::ExpressionId, at: Location) -> Checked<u8> {
    match expression::integer(cx, count)? {
        Some(samples @ 0..=MOST_SAMPLES) => Ok(samples as u8),
        _ => cx.fail(message::invalid_sample_count(at)),
    }
}

fn object_type(cx: &mut Checker, written: ObjectType, element: Option<ast::TypeId>, at: Location) -> Checked<Object> {
    let heeds_packing = cx.language().elements_heed_packing;
    let element =
        element.map(|it| if heeds_packing { resolve(cx, it) } else { resolve_as_written(cx, it) }).transpose()?;
    let need = match written.dialect {
        Dialect::All | Dialect::Model5_1 => Need::Nothing,
        Dialect::Legacy => Need::LegacySamplers,
        Dialect::Vulkan => Need::Vulkan,
    };
    if let Some(error) = need.unmet(cx.build.options, written, at) {
        return cx.fail(error);
    }
    let mut object = Object::plain(written.kind);
    if let Some(element) = element {
        composite::check_element(&mut cx.build, written.kind, element.ty, at)?;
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
    } else if matches!(written.kind, ObjectKind::Texture(..)) {
        object.element = TypeId::FLOAT4;
    }
    Ok(object)
}
