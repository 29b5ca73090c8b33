//! Which types convert to which, and the nodes that convert.

use hlslc_base::source::Location;
use hlslc_diagnostics::message::sema as message;
use hlslc_interface::Dimension;
use smallvec::SmallVec;

use super::Checked;
use super::context::Context;
use super::expression::{conditional, place};
use crate::constant;
use crate::tree::{Bits, ExpressionId, ExpressionKind};
use crate::types::{Contents, EffectObject, Numeric, ObjectKind, Scalar, Shape, StructId, TypeId, TypeKind, Types};

/// No operation makes a larger constant from one operand, so `(Huge)0` and copies of tables cost no memory.
pub const MOST_FOLDED_COMPONENTS: u32 = 256;

pub fn shape_converts(from: Shape, to: Shape) -> bool {
    let (have, want) = (from.components(), to.components());
    match (from.is_matrix(), to.is_matrix()) {
        _ if have == 1 || want == 1 => true,
        (true, false) => have == want || (have > want && (from.rows() == 1 || from.columns() == 1)),
        (false, true) => have == want || (have > want && to.rows() == 1),
        _ => from.rows() >= to.rows() && from.columns() >= to.columns(),
    }
}

pub fn is_implicit(types: &Types, from: TypeId, to: TypeId) -> bool {
    match (types.kind(from), types.kind(to)) {
        _ if from == to => true,
        (TypeKind::Numeric(from), TypeKind::Numeric(to)) => shape_converts(from.shape, to.shape),
        (TypeKind::Numeric(_) | TypeKind::Void, _) | (_, TypeKind::Numeric(_) | TypeKind::Void) => false,
        (TypeKind::Struct(class), TypeKind::Interface(interface)) => {
            types.structs[class].interfaces.contains(&interface)
        }
        (TypeKind::Struct(derived), TypeKind::Struct(base)) if distance(types, derived, base).is_some() => true,
        _ => match buffer_contents(types, from) {
            Some(contents) => is_implicit(types, contents, to),
            None => {
                types.components(from) == types.components(to) && components_match(types, from, to, component_is_same)
            }
        },
    }
}

fn is_explicit(types: &Types, from: TypeId, to: TypeId) -> bool {
    let (have, want) = (types.components(from), types.components(to));
    let shape = |ty: TypeId| ty.numeric().map(|numeric| numeric.shape);
    let has_objects = |ty: TypeId| types.contents(ty).contains(Contents::OBJECTS);
    if is_implicit(types, from, to) {
        true
    } else if from == TypeId::VOID || to == TypeId::VOID || shape(from).and(shape(to)).is_some() {
        false
    } else if have == 1 && shape(from).is_some() {
        !has_objects(to)
    } else if shape(from).is_some_and(|shape| shape.rows() > 1 && shape.columns() > 1)
        || shape(to).is_some_and(|shape| shape.rows() > 1)
    {
        have == want && components_match(types, from, to, component_converts)
    } else {
        have >= want
            && (!(has_objects(from) || has_objects(to)) || components_match(types, from, to, component_converts))
    }
}

/// How many steps of inheritance lead from one struct to another.
pub fn distance(types: &Types, derived: StructId, base: StructId) -> Option<usize> {
    std::iter::successors(Some(derived), |&id| types.structs[id].base).position(|id| id == base)
}

/// The `T` of a `ConstantBuffer<T>` or `TextureBuffer<T>`, which stands for its contents.
pub fn buffer_contents(types: &Types, ty: TypeId) -> Option<TypeId> {
    let object = types.object(ty)?;
    matches!(object.kind, ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer).then_some(object.element)
}

/// Whether each component of `to` passes a test with that of `from`, which has at least as many.
pub fn components_match(types: &Types, from: TypeId, to: TypeId, test: fn(&Types, TypeId, TypeId) -> bool) -> bool {
    let (from_leaf, to_leaf) = (types.innermost(from).0, types.innermost(to).0);
    let is_uniform = |leaf: TypeId| !matches!(types.kind(leaf), TypeKind::Struct(_));
    let count = if is_uniform(from_leaf) && is_uniform(to_leaf) { 1 } else { types.components(to) };
    from_leaf == to_leaf
        || (0..count).all(|at| test(types, types.component_type(from, at), types.component_type(to, at)))
}

/// Whether one component can stand for another unchanged.
pub fn component_is_same(types: &Types, from: TypeId, to: TypeId) -> bool {
    use ObjectKind::{ComparisonSampler, Effect, Sampler, Texture, UntypedTexture};
    let (Some(source), Some(target)) = (types.object(from), types.object(to)) else { return from == to };
    match (source.kind, target.kind) {
        (Effect(EffectObject::Null), _) => true,
        (Effect(EffectObject::StateBlock), Sampler(_) | ComparisonSampler | Effect(_)) => true,
        (Effect(EffectObject::CompiledShader), Effect(_)) => true,
        (Sampler(from), Sampler(to)) => from == to || from == Dimension::None || to == Dimension::None,
        (Texture(..), UntypedTexture) | (UntypedTexture, Texture(..)) => true,
        (Texture(..), Texture(..)) => {
            // `half4` and `float4` texels are the same, and so are normalized and plain ones.
            let texel = |ty: TypeId| ty.numeric().map(|texel| (texel.scalar.is_float(), texel.shape.components()));
            let are_alike = texel(source.element).is_some_and(|found| found.0 && Some(found) == texel(target.element));
            source.kind == target.kind && (source.element == target.element || are_alike)
        }
        _ => from == to,
    }
}

pub fn component_converts(types: &Types, from: TypeId, to: TypeId) -> bool {
    from.numeric().and(to.numeric()).is_some() || component_is_same(types, from, to)
}

/// The scalar in which arithmetic on two others is done.
#[inline]
pub fn common_scalar(a: Scalar, b: Scalar) -> Scalar {
    let (low, high) = if (a as u8) < (b as u8) { (a, b) } else { (b, a) };
    match (low, high) {
        _ if low.is_literal() || low == high => high,
        (_, Scalar::Half) => Scalar::Float,
        (Scalar::Min16Uint, Scalar::Int) => Scalar::Uint,
        _ => high.concrete(),
    }
}

/// The shape in which an operator works on two others.
#[inline]
pub fn common_shape(a: Shape, b: Shape) -> Option<Shape> {
    let (small, large) = if a.components() <= b.components() { (a, b) } else { (b, a) };
    let is_line = |shape: Shape| shape.rows() == 1 || shape.columns() == 1;
    match (a.is_matrix(), b.is_matrix()) {
        _ if b.components() == 1 => Some(a),
        _ if a.components() == 1 => Some(b),
        (true, true) => shape_converts(large, small).then_some(small),
        _ => (a.components() == b.components() || (is_line(a) && is_line(b))).then_some(small),
    }
}

/// Converts as assignments, arguments and returns do.
#[inline]
pub fn implicit(cx: &mut Context, value: ExpressionId, to: TypeId) -> Checked<ExpressionId> {
    let from = cx.ty(value);
    if from == to {
        return Ok(value);
    }
    let location = cx.location(value);
    if !is_implicit(&cx.program.types, from, to) {
        return cx.fail(message::no_implicit_conversion(location, cx.spell(from), cx.spell(to)));
    }
    if let Some((from, to)) = from.numeric().zip(to.numeric()) {
        warn_of_truncation(cx, from.shape, to.shape, location);
        check_range(cx, value, from.scalar, to.scalar);
    }
    Ok(convert(cx, value, to))
}

fn check_range(cx: &mut Context, value: ExpressionId, from: Scalar, to: Scalar) {
    let location = cx.location(value);
    let is_negative = || cx.value(value).is_some_and(|bits| bits.iter().any(|&bits| bits > i32::MAX as Bits));
    match (from, to) {
        (Scalar::LiteralInt, Scalar::Uint)
            if cx.options.profile.is_direct3d9()
                && cx.body.function.is_some()
                && (is_negative() || cx.body.wrapped == Some(value)) =>
        {
            cx.error_if_reached(location, message::negative_uint);
        }
        (Scalar::Double, Scalar::Float) | (Scalar::Float, Scalar::Min16Float | Scalar::Min10Float)
            if cx.value(value).is_none() =>
        {
            cx.diagnostics.push(message::precision_loss(location));
        }
        _ => {}
    }
}

#[inline]
pub fn warn_of_truncation(cx: &mut Context, from: Shape, to: Shape, location: Location) {
    if from.components() > to.components() {
        cx.diagnostics.push(message::truncation(location));
    }
}

/// Converts an operand of an operator or an intrinsic, whose shape is known to fit.
#[inline]
pub fn operand(cx: &mut Context, value: ExpressionId, to: Numeric) -> ExpressionId {
    if let Some(from) = cx.ty(value).numeric() {
        warn_of_truncation(cx, from.shape, to.shape, cx.location(value));
    }
    convert(cx, value, to.id())
}

/// Converts as a cast does.
pub fn explicit(cx: &mut Context, value: ExpressionId, to: TypeId, location: Location) -> Checked<ExpressionId> {
    let value = if cx.ty(value) == to { value } else { open_buffer(cx, value) };
    let from = cx.ty(value);
    if !is_explicit(&cx.program.types, from, to) {
        return cx.fail(message::no_conversion(location, cx.spell(from), cx.spell(to)));
    }
    Ok(convert(cx, value, to))
}

/// The contents of a `ConstantBuffer<T>`, or any other value as it is.
pub fn open_buffer(cx: &mut Context, value: ExpressionId) -> ExpressionId {
    match buffer_contents(&cx.program.types, cx.ty(value)) {
        Some(contents) => cx.node(ExpressionKind::BufferContents(value), contents, cx.location(value)),
        None => value,
    }
}

/// A value whose type nothing else decides: literals become `int` or `float`.
#[inline]
pub fn concrete(cx: &mut Context, value: ExpressionId) -> ExpressionId {
    match cx.ty(value).numeric() {
        Some(Numeric { scalar, shape }) if scalar.is_literal() => {
            convert(cx, value, TypeId::of(scalar.concrete(), shape))
        }
        _ => value,
    }
}

/// Makes a conversion that is known to be legal.
#[inline]
pub fn convert(cx: &mut Context, value: ExpressionId, to: TypeId) -> ExpressionId {
    if cx.ty(value) == to { value } else { convert_to_other(cx, value, to) }
}

fn convert_to_other(cx: &mut Context, value: ExpressionId, to: TypeId) -> ExpressionId {
    let (from, location) = (cx.ty(value), cx.location(value));
    // On Direct3D 9 a large `uint` keeps its value as an `int`, which 32 bits cannot say.
    let is_large = || cx.value(value).is_some_and(|bits| bits.iter().any(|&bits| bits > i32::MAX as Bits));
    let scalars = || from.numeric().zip(to.numeric()).map(|(from, to)| (from.scalar, to.scalar));
    let stays = cx.options.profile.is_direct3d9()
        && cx.body.function.is_some()
        && scalars() == Some((Scalar::Uint, Scalar::Int))
        && is_large();
    if !stays && let Some(bits) = fold(cx, value, to) {
        return cx.constant(bits, to, location);
    }
    let kind = match (cx.program[value].kind, from.numeric()) {
        // A choice between literals has no type of its own either.
        (ExpressionKind::Select { .. }, Some(from)) if from.scalar.is_literal() => {
            let Some(numeric) = to.numeric() else {
                let select = concrete(cx, value);
                return convert(cx, select, to);
            };
            return conditional::retype(cx, value, numeric);
        }
        (_, Some(_)) => ExpressionKind::Convert(concrete(cx, value)),
        (ExpressionKind::Null, _) if cx.program.effect.literals.contains_key(&value) => return value,
        (ExpressionKind::Null, _) if cx.program.types.object(to).is_some() => ExpressionKind::Null,
        _ if matches!(cx.program.types.kind(to), TypeKind::Interface(_)) => {
            place::refer_to(cx, value);
            ExpressionKind::AsInterface(value)
        }
        _ if buffer_contents(&cx.program.types, from).is_some() => {
            let contents = open_buffer(cx, value);
            return convert(cx, contents, to);
        }
        _ => ExpressionKind::Convert(value),
    };
    cx.node(kind, to, location)
}

#[inline]
fn fold(cx: &Context, value: ExpressionId, to: TypeId) -> Option<SmallVec<[Bits; 16]>> {
    let (bits, from, types) = (cx.value(value)?, cx.ty(value), &cx.program.types);
    let count = types.components(to);
    if count > MOST_FOLDED_COMPONENTS || to.numeric().is_none() && !cx.has_room_to_fold() {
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
