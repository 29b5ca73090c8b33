//! The nodes that convert, and the warnings that go with them.

use hlslc_base::Location;
use smallvec::SmallVec;

use super::{Builder, doubts, lvalue};
use crate::builtins::intrinsic::Intrinsic;
use crate::constant;
use crate::report::{Checked, message};
use crate::tree::{Argument, Bits, Direction, ExpressionId, ExpressionKind};
use crate::types::conversion::{buffer_contents, converts_back, is_explicit, is_implicit, takes_any_length};
use crate::types::{Numeric, ObjectKind, ScalarType, Shape, TypeId, TypeKind};

/// No operation makes a larger constant from one operand, so `(Huge)0` and copies of tables cost no memory.
pub const MOST_FOLDED_COMPONENTS: u32 = 256;

/// Converts as assignments, arguments and returns do.
#[inline]
pub fn implicit(build: &mut Builder, value: ExpressionId, to: TypeId) -> Checked<ExpressionId> {
    let from = build.ty(value);
    if from == to {
        return Ok(value);
    }
    let location = build.location(value);
    if !is_implicit(&build.program.types, from, to) {
        return build.fail(message::no_implicit_conversion(location, build.spell(from), build.spell(to)));
    }
    if let Some((from, to)) = from.numeric().zip(to.numeric()) {
        warn_of_truncation(build, from.shape, to.shape, location);
        doubts::implicit_scalars(build, value, from.scalar, to.scalar);
        if build.options.language.has_dxc_types {
            doubts::smaller_type(build, value, from, to);
        }
    } else if is_sliced(build, from, to) {
        build.report.object(message::derived_as_base(location, build.spell(from), build.spell(to)));
    }
    Ok(convert(build, value, to))
}

/// Whether this is code that will run on hardware whose integers are floats.
pub fn has_float_integers(build: &Builder) -> bool {
    build.options.language.integers_are_floats && build.body.frame.function.is_some()
}

/// Whether an implicit conversion leaves out the fields that a struct adds to its base.
fn is_sliced(build: &Builder, from: TypeId, to: TypeId) -> bool {
    let is_struct = |ty| matches!(build.program.types.kind(ty), TypeKind::Struct(_));
    is_struct(from) && is_struct(to) && build.components(from) > build.components(to)
}

#[inline]
pub fn warn_of_truncation(build: &mut Builder, from: Shape, to: Shape, location: Location) {
    if from.components() > to.components() {
        build.report.object(message::truncation(location));
    }
}

/// Converts an operand of an operator or an intrinsic, whose shape is known to fit.
#[inline]
pub fn operand(build: &mut Builder, value: ExpressionId, to: Numeric) -> ExpressionId {
    if let Some(from) = build.ty(value).numeric() {
        warn_of_truncation(build, from.shape, to.shape, build.location(value));
        doubts::implicit_scalars(build, value, from.scalar, to.scalar);
    }
    convert(build, value, to.id())
}

/// Converts as a cast does.
pub fn explicit(build: &mut Builder, value: ExpressionId, to: TypeId, location: Location) -> Checked<ExpressionId> {
    let value = if build.ty(value) == to { value } else { open_buffer(build, value) };
    let from = build.ty(value);
    if !is_explicit(&build.program.types, from, to) {
        return build.fail(message::no_conversion(location, build.spell(from), build.spell(to)));
    }
    Ok(convert(build, value, to))
}

/// The contents of a `ConstantBuffer<T>`, or any other value as it is.
pub fn open_buffer(build: &mut Builder, value: ExpressionId) -> ExpressionId {
    match buffer_contents(&build.program.types, build.ty(value)) {
        Some(contents) => build.node(ExpressionKind::BufferContents(value), contents, build.location(value)),
        None => value,
    }
}

/// A value whose type nothing else decides: literals become `int` or `float`.
#[inline]
pub fn concrete(build: &mut Builder, value: ExpressionId) -> ExpressionId {
    match build.ty(value).numeric() {
        Some(Numeric { scalar, shape }) if scalar.is_literal() => {
            convert(build, value, TypeId::of(scalar.concrete(), shape))
        }
        _ => value,
    }
}

/// Makes a conversion that is known to be legal.
#[inline]
pub fn convert(build: &mut Builder, value: ExpressionId, to: TypeId) -> ExpressionId {
    if build.ty(value) == to { value } else { convert_to_other(build, value, to) }
}

#[inline(never)]
fn convert_to_other(build: &mut Builder, value: ExpressionId, to: TypeId) -> ExpressionId {
    let (from, location) = (build.ty(value), build.location(value));
    // On Direct3D 9 a large `uint` keeps its value as an `int`, which 32 bits cannot say.
    let scalars = || from.numeric().zip(to.numeric()).map(|(from, to)| (from.scalar, to.scalar));
    let stays = has_float_integers(build)
        && scalars() == Some((ScalarType::Uint, ScalarType::Int))
        && doubts::has_sign_bit(build, value);
    if !stays && let Some(bits) = fold(build, value, to) {
        if let Some((from, to)) = scalars()
            && from.is_float()
            && to.is_integer()
        {
            doubts::out_of_range(build, value, to);
        }
        return build.constant(bits, to, location);
    }
    let kind = match (build.program[value].kind, from.numeric()) {
        // It may take a literal's type, which no conversion has.
        (ExpressionKind::Error, _) => ExpressionKind::Error,
        // A choice between literals has no type of its own either.
        (ExpressionKind::Select { .. }, Some(from)) if from.scalar.is_literal() => {
            let Some(numeric) = to.numeric() else {
                let select = concrete(build, value);
                return convert(build, select, to);
            };
            let typed = retype(build, value, numeric);
            return convert(build, typed, to);
        }
        (_, Some(_)) => ExpressionKind::Convert(concrete(build, value)),
        (_, None) if is_descriptor(build, from) => {
            let typed = descriptor_as(build, value, build.program.types.component_type(to, 0));
            if build.ty(typed) == to {
                return typed;
            }
            ExpressionKind::Convert(typed)
        }
        (ExpressionKind::Null, _) if build.program.effect.literals.contains_key(&value) => return value,
        (ExpressionKind::Null, _) if build.program.types.object(to).is_some() => ExpressionKind::Null,
        _ if matches!(build.program.types.kind(to), TypeKind::Interface(_)) => {
            lvalue::refer_to(build, value);
            ExpressionKind::AsInterface(value)
        }
        _ if buffer_contents(&build.program.types, from).is_some() => {
            let contents = open_buffer(build, value);
            return convert(build, contents, to);
        }
        _ => ExpressionKind::Convert(value),
    };
    build.node(kind, to, location)
}

#[inline]
fn fold(build: &Builder, value: ExpressionId, to: TypeId) -> Option<SmallVec<[Bits; 16]>> {
    let (bits, from, types) = (build.value(value)?, build.ty(value), &build.program.types);
    let count = types.components(to);
    if count > MOST_FOLDED_COMPONENTS || to.numeric().is_none() && !build.has_room_to_fold() {
        return None;
    }
    let reshape = types.reshape(from, to);
    let component = |at: u32| {
        let source = reshape.source(at);
        let (from, to) = (types.component_scalar(from, source)?, types.component_scalar(to, at)?);
        Some(constant::convert(bits[source as usize], from, to))
    };
    (0..count).map(component).collect()
}

pub fn is_descriptor(build: &Builder, ty: TypeId) -> bool {
    build.program.types.object(ty).is_some_and(|object| object.kind == ObjectKind::Descriptor)
}

/// Gives an element of a heap, or a choice between such, the type of its resource. Anything else stays as it is.
#[cold]
fn descriptor_as(build: &mut Builder, mut rest: ExpressionId, to: TypeId) -> ExpressionId {
    let mut links = Vec::new();
    while let ExpressionKind::Select { condition, then, otherwise, is_lazy } = build.program[rest].kind {
        links.push((condition, descriptor_as(build, then, to), is_lazy, build.location(rest)));
        rest = otherwise;
    }
    if let kind @ ExpressionKind::Intrinsic { intrinsic: Intrinsic::FromHeap(_), .. } = build.program[rest].kind {
        rest = build.node(kind, to, build.location(rest));
    }
    links.into_iter().rfold(rest, |otherwise, (condition, then, is_lazy, location)| {
        build.node(ExpressionKind::Select { condition, then, otherwise, is_lazy }, to, location)
    })
}

/// Gives a choice between literals its type.
fn retype(build: &mut Builder, mut rest: ExpressionId, to: Numeric) -> ExpressionId {
    let mut links = SmallVec::<[_; 2]>::new();
    while let ExpressionKind::Select { condition, then, otherwise, is_lazy } = build.program[rest].kind {
        links.push((condition, then, is_lazy, build.location(rest)));
        rest = otherwise;
    }
    rest = convert(build, rest, to.id());
    for (condition, then, is_lazy, location) in links.into_iter().rev() {
        let is_single = to.shape.components() == 1 || build.ty(condition) == TypeId::BOOL;
        let tests = TypeId::of(ScalarType::Bool, if is_single { Shape::Scalar } else { to.shape });
        let (condition, then) = (convert(build, condition, tests), convert(build, then, to.id()));
        rest = build.node(ExpressionKind::Select { condition, then, otherwise: rest, is_lazy }, to.id(), location);
    }
    rest
}

/// An argument as a parameter takes it.
#[inline]
pub fn argument(build: &mut Builder, value: ExpressionId, ty: TypeId, direction: Direction) -> Checked<Argument> {
    let is_as_given = ty.numeric().is_none() && takes_any_length(&build.program.types, build.ty(value), ty);
    let ty = if is_as_given { build.ty(value) } else { ty };
    let value = match direction {
        Direction::In => implicit(build, value, ty)?,
        _ if converts_back(&build.program.types, build.ty(value), ty) => {
            if let Some((parameter, argument)) = ty.numeric().zip(build.ty(value).numeric()) {
                doubts::narrowing(build, parameter.scalar, argument.scalar, build.location(value));
            }
            lvalue::writable(build, value)?
        }
        _ => {
            let (from, to) = (build.spell(ty), build.spell(build.ty(value)));
            return build.fail(message::no_output_conversion(build.location(value), from, to));
        }
    };
    Ok(Argument { value, ty, direction })
}
