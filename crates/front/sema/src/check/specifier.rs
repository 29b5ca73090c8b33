//! From types as they are written to the type table.

use hlslc_base::{List, Location};
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::not_built;
use hlslc_syntax::ast::{self, Dialect, Name, ObjectType, TypeOrValue};

use super::declaration::{enumeration, record};
use super::template::instance;
use super::{Checker, expression, lookup};
use crate::build::{Builder, composite};
use crate::builtins::need::Need;
use crate::names::{Binding, Definition, Family, NameKind, Specified};
use crate::overload::intrinsic::concrete_type;
use crate::report::{Checked, message};
use crate::tree::Modifiers;
use crate::types::{
    Array, ArrayRole, Majority, Normalization, Object, ObjectKind, ScalarType, Shape, TypeId, TypeKind,
};

const LONGEST_ARRAY: i64 = 65536;
const MOST_SAMPLES: i64 = 128;
/// `RAY_FLAG_FORCE_OMM_2_STATE`
const OF_MICROMAPS: u16 = 0x400;
const OF_THE_TYPE: Modifiers =
    Modifiers::ROW_MAJOR.union(Modifiers::COLUMN_MAJOR).union(Modifiers::UNORM).union(Modifiers::SNORM);

#[inline]
pub fn resolve(cx: &mut Checker, id: ast::TypeId) -> Checked<Specified> {
    let specified = resolve_lazily(cx, id)?;
    instance::complete(cx, specified.ty, cx.ast[id].location).map(|()| specified)
}

/// As [`resolve`], for a type that is only named. The instance of a template may lack its members.
#[inline]
pub fn resolve_lazily(cx: &mut Checker, id: ast::TypeId) -> Checked<Specified> {
    let mut specified = resolve_as_written(cx, id)?;
    if specified.majority.is_none() && specified.ty.is_matrix() {
        specified.majority = cx.ast[id].pack_matrix;
    }
    Ok(specified)
}

/// The type that a constructor names. There DXC does not warn that it is promoted.
#[inline]
pub fn of_constructor(cx: &mut Checker, id: ast::TypeId) -> Checked<TypeId> {
    match cx.ast[id].kind {
        ast::TypeKind::Numeric(scalar, shape) if scalar.is_minimum_precision() && cx.language().has_dxc_types => {
            Ok(TypeId::of(if cx.language().has_16_bit_types { scalar.promoted() } else { scalar }, shape))
        }
        _ => Ok(resolve(cx, id)?.ty),
    }
}

/// As [`resolve`], without the `#pragma pack_matrix` that is in force.
#[inline]
fn resolve_as_written(cx: &mut Checker, id: ast::TypeId) -> Checked<Specified> {
    let specifier = &cx.ast[id];
    let mut specified = match specifier.kind {
        ast::TypeKind::Numeric(scalar, shape) if !cx.language().has_16_bit_types => {
            if matches!(scalar, ScalarType::Min10Float | ScalarType::Min12Int) && cx.language().warns_of_narrowest_types
            {
                let wider = if scalar.is_float() { ScalarType::Min16Float } else { ScalarType::Min16Int };
                cx.build.report.object(message::promoted_type(specifier.location, scalar.spelling(), wider.spelling()));
            }
            Specified::plain(TypeId::of(scalar, shape))
        }
        _ => {
            cx.depth += 1;
            let resolved = resolve_other(cx, specifier);
            cx.depth -= 1;
            resolved?
        }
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
                let held_as = scalar.promoted().held_as();
                cx.build.report.object(message::promoted_type(location, scalar.spelling(), held_as.spelling()));
            }
            TypeId::of(scalar.promoted(), shape)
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
            self::object(cx, object, element, samples.map(TypeOrValue::Value), location)?
        }
        ast::TypeKind::Patch { role, element, length: written } => {
            let array = Array { element: resolve(cx, element)?.ty, length: length(cx, written)?, role };
            composite::array(&mut cx.build, array, location)?
        }
        ast::TypeKind::Named(name) => return named(cx, cx.scopes.find(name.symbol, NameKind::Type), name),
        ast::TypeKind::Path(path) => {
            let (found, name) = lookup::path(cx, path, NameKind::Type)?;
            return named(cx, found, name);
        }
        ast::TypeKind::Array { element, dimensions } => {
            let element = resolve(cx, element)?.ty;
            with_dimensions(cx, element, dimensions)?
        }
        ast::TypeKind::Record(record) => record::define(cx, &cx.ast[record])?,
        ast::TypeKind::Enum(declared) => enumeration::define(cx, &cx.ast[declared])?,
        ast::TypeKind::Of(operand) => {
            refuse_function(cx, operand)?;
            let value = cx.unevaluated(|cx| expression::check(cx, operand))?;
            let ty = cx.build.ty(value);
            let plain = Specified::plain(if ty.is_enum() { ty } else { concrete_type(ty) });
            let is_const = names_constant(cx, operand)?;
            return Ok(if is_const { Specified { modifiers: Modifiers::CONST, ..plain } } else { plain });
        }
    };
    Ok(Specified::plain(ty))
}

/// DXC has types of functions. Were this to fail as a trial does, another specialisation would be chosen than there.
fn refuse_function(cx: &mut Checker, id: ast::ExpressionId) -> Checked<()> {
    if let ast::ExpressionKind::Path(path) = cx.ast[id].kind
        && cx.build.report.is_trial()
        && let (Some(_), name) = lookup::path(cx, path, NameKind::Function)?
    {
        return Err(cx.build.report.give_up(not_built(name.location, "the type of a function")));
    }
    Ok(())
}

/// Whether an expression is the name of a variable that is `const` or uniform.
fn names_constant(cx: &mut Checker, id: ast::ExpressionId) -> Checked<bool> {
    let found = match cx.ast[id].kind {
        ast::ExpressionKind::Name(name) => cx.scopes.find(name, NameKind::Value),
        ast::ExpressionKind::Path(path) => lookup::path(cx, path, NameKind::Value)?.0,
        _ => None,
    };
    let Some(Definition { binding: Binding::Variable(variable), .. }) = found else { return Ok(false) };
    Ok(cx.build.program[variable].modifiers.intersects(Modifiers::CONST | Modifiers::UNIFORM))
}

/// The type that a name means. That of a template alone means the instance with all its defaults.
pub fn named(cx: &mut Checker, found: Option<Definition>, name: Name) -> Checked<Specified> {
    let mut binding = cx.refer(name, found);
    if let Some(Binding::Template(family)) = binding {
        binding = Some(instance::of(cx, family, &[], name)?);
    }
    match binding {
        Some(Binding::Type(specified)) => Ok(specified),
        Some(Binding::Invalid(reported)) => Err(reported),
        _ => cx.refuse_unbuilt(name).and_then(|()| cx.fail_at(name, message::unknown_type)),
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
    if let Some(first) = dimensions.first() {
        instance::complete(cx, element, first.location)?;
    }
    dimensions.iter().try_rfold(element, |element, &ast::Dimension { size, location }| {
        let Some(size) = size else { return cx.fail(message::implicit_inner_array(location)) };
        let length = length(cx, size)?;
        composite::array(&mut cx.build, Array { element, length, role: ArrayRole::Plain }, location)
    })
}

fn length(cx: &mut Checker, size: ast::ExpressionId) -> Checked<u32> {
    let (location, choices) = (cx.ast[size].location, cx.build.folded_choices);
    let is_c = cx.language().has_cxx_grammar;
    let length = if is_c {
        Some(expression::integer_constant(cx, size, "an array's length")?)
    } else {
        expression::integer(cx, size)?
    };
    match length {
        Some(length @ 1..) if length <= LONGEST_ARRAY || is_c && length <= u32::MAX.into() => {
            if cx.build.folded_choices > choices {
                cx.build.report.object(message::choice_as_length(location));
            }
            Ok(length as u32)
        }
        // An empty array is a way to rule a template out.
        Some(0) if is_c && !cx.build.report.is_trial() => Err(cx.build.report.shelve()),
        Some(_) => cx.fail(message::array_length_out_of_range(location)),
        None => cx.fail(message::array_length_not_literal(location)),
    }
}

/// An object type whose name is the argument of a template, with arguments of its own.
pub fn object_instance(
    cx: &mut Checker,
    written: ObjectType,
    arguments: &[TypeOrValue],
    name: Name,
) -> Checked<Specified> {
    if written.kind.takes_number() {
        return of_number(cx, written, arguments, name.location).map(Specified::plain);
    }
    let element = match *arguments {
        [] => None,
        [TypeOrValue::Type(element)] | [TypeOrValue::Type(element), _] => Some(element),
        _ => return cx.fail(message::wrong_template_argument(name.location, "a type")),
    };
    object(cx, written, element, arguments.get(1).copied(), name.location).map(Specified::plain)
}

/// Declares the templates whose argument is a number, if the source spells them.
pub fn declare_objects(cx: &mut Checker) {
    for (text, object) in ObjectType::of_numbers() {
        if let Some(symbol) = cx.ast.names.find(text) {
            let (name, binding) =
                (Name { symbol, location: Location::NONE }, Binding::Template(Family::Object(object)));
            cx.scopes.declare(NameKind::Type, Definition { name, binding });
        }
    }
}

/// A ray query has a second argument, which must be 0 before Shader Model 6.9.
#[cold]
fn of_number(cx: &mut Checker, written: ObjectType, arguments: &[TypeOrValue], at: Location) -> Checked<TypeId> {
    let mut numbers = Vec::new();
    for &argument in arguments {
        let value = expression::of_argument(cx, argument)?;
        numbers.push(cx.build.integer_value(value).and_then(|number| u16::try_from(number).ok()));
    }
    let number = match (written.kind, &numbers[..]) {
        (_, []) => return cx.fail(message::missing_template_argument(at, written, 1)),
        (ObjectKind::RayQuery, &[Some(flags)] | &[Some(flags), Some(0)]) if flags & OF_MICROMAPS == 0 => flags,
        (ObjectKind::RayQuery, _) => {
            return cx.fail(message::wrong_template_argument(at, "a constant of ray flags, without opacity micromaps"));
        }
        (_, &[Some(kind @ 0..=1)]) => kind,
        _ => return cx.fail(message::wrong_template_argument(at, "a kind of sampler feedback")),
    };
    Ok(cx.build.program.types.intern(TypeKind::Object(Object { number, ..Object::plain(written.kind) })))
}

fn object(
    cx: &mut Checker,
    written: ObjectType,
    element: Option<ast::TypeId>,
    samples: Option<TypeOrValue>,
    at: Location,
) -> Checked<TypeId> {
    if element.is_none() && written.needs_element() {
        return cx.fail(message::missing_template_argument(at, written, 1));
    }
    let mut object = object_type(cx, written, element, at)?;
    if let Some(samples) = samples {
        let count = expression::of_argument(cx, samples)?;
        let Some(count @ 0..=MOST_SAMPLES) = cx.build.integer_value(count) else {
            return cx.fail(message::invalid_sample_count(at));
        };
        object.number = count as u16;
    }
    let ty = cx.build.program.types.intern(TypeKind::Object(object));
    composite::within_limits(&mut cx.build, ty, at)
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
    if heeds_packing && matches!(written.kind, ast::ObjectKind::ByteAddressBuffer(_)) {
        object.majority = cx.build.options.majority;
    }
    if let Some(element) = element {
        instance::complete(cx, element.ty, at)?;
        composite::check_element(&mut cx.build, written.kind, element.ty, at)?;
        object.element = element.ty;
        if cx.types().innermost(element.ty).0.is_matrix() {
            // In DXIL only the options decide.
            let stated = element.majority.filter(|_| !cx.language().has_dxil_buffers);
            object.majority =
                stated.unwrap_or(if heeds_packing { cx.build.options.majority } else { Majority::Column });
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

/// The `T` of a built-in's `name<T>`.
pub fn only_argument(cx: &mut Checker, segment: ast::Segment) -> Checked<Option<Specified>> {
    match cx.ast[segment.arguments.unwrap_or_default()] {
        [] => Ok(None),
        [ast::TypeOrValue::Type(id)] => resolve(cx, id).map(Some),
        _ => cx.fail(message::wrong_template_argument(segment.name.location, "one type")),
    }
}
