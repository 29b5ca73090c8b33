//! Parts of values: fields, swizzles, elements and texels.

use hlslc_diagnostics::message::sema as message;
use hlslc_interface::Dimension;
use hlslc_syntax::ast::{self, Name};
use smallvec::SmallVec;

use super::method;
use crate::check::context::Context;
use crate::check::scope::{Binding, NameKind};
use crate::check::{Checked, conversion, expression};
use crate::tree::{Bits, ExpressionId, ExpressionKind, Swizzle};
use crate::types::{Access, Numeric, Object, ObjectKind, Scalar, Shape, TypeId, TypeKind};

pub fn member(cx: &mut Context, base: ast::ExpressionId, member: Name) -> Checked<ExpressionId> {
    let base = expression::check(cx, base)?;
    member_of(cx, base, member)
}

fn member_of(cx: &mut Context, base: ExpressionId, member: Name) -> Checked<ExpressionId> {
    let (ty, text) = (cx.ty(base), &cx.ast[member.symbol]);
    let found = match cx.program.types.kind(ty) {
        TypeKind::Numeric(numeric) => {
            parse_swizzle(text, numeric.shape).map(|picked| swizzle(cx, base, numeric, picked))
        }
        TypeKind::Struct(id) => match cx.scopes.member(cx.scopes.struct_spaces[id], member.symbol, NameKind::Value) {
            Some(Binding::Field(index)) => Some(field(cx, base, index)),
            Some(Binding::Variable(variable)) => Some(expression::variable(cx, variable, member.location)),
            _ => None,
        },
        TypeKind::Object(_) if conversion::buffer_contents(&cx.program.types, ty).is_some() => {
            let contents = conversion::open_buffer(cx, base);
            return member_of(cx, contents, member);
        }
        TypeKind::Object(_) if matches!(text, "mips" | "sample") => {
            return cx.fail_at(member, message::invalid_mips);
        }
        TypeKind::Object(object) if text == "Length" => method::length(cx, base, object),
        TypeKind::Array(array) if text == "Length" => {
            Some(cx.constant([array.length.into()], TypeId::UINT, member.location))
        }
        _ => None,
    };
    found.ok_or_else(|| cx.error(message::invalid_subscript(member.location, text)))
}

/// A run of a constant's components.
fn constant_part(cx: &mut Context, base: ExpressionId, first: u32, ty: TypeId) -> Option<ExpressionId> {
    let count = Some(cx.components(ty)).filter(|&count| count <= conversion::MOST_FOLDED_COMPONENTS)?;
    let part: SmallVec<[Bits; 16]> = cx.value(base)?.get(first as usize..)?.get(..count as usize)?.into();
    Some(cx.constant(part, ty, cx.location(base)))
}

pub fn field(cx: &mut Context, base: ExpressionId, index: u32) -> ExpressionId {
    let field = &cx.program.types.fields(cx.ty(base))[index as usize];
    let (ty, first) = (field.ty, field.first_component);
    constant_part(cx, base, first, ty)
        .unwrap_or_else(|| cx.node(ExpressionKind::Field { base, index }, ty, cx.location(base)))
}

#[inline]
fn parse_swizzle(text: &str, shape: Shape) -> Option<Swizzle> {
    let (text, mut picked) = (text.as_bytes(), SmallVec::<[u8; 8]>::new());
    if shape.is_matrix() {
        let (prefix, lowest): (&[u8], _) = if text.starts_with(b"_m") { (b"_m", b'0') } else { (b"_", b'1') };
        for part in text.chunks(prefix.len() + 2) {
            let &[row, column] = part.strip_prefix(prefix)? else { return None };
            let (row, column) = (row.wrapping_sub(lowest), column.wrapping_sub(lowest));
            picked.push((row < shape.rows() && column < shape.columns()).then(|| row * shape.columns() + column)?);
        }
    } else {
        let letters = if matches!(text[0], b'w'..=b'z') { b"xyzw" } else { b"rgba" };
        for letter in text {
            picked.push(letters[..usize::from(shape.columns())].iter().position(|known| known == letter)? as u8);
        }
    }
    Swizzle::new(&picked)
}

fn swizzle(cx: &mut Context, base: ExpressionId, numeric: Numeric, components: Swizzle) -> ExpressionId {
    let (picked, location) = (components.as_slice(), cx.location(base));
    if let Some(bits) = cx.value(base) {
        let bits: SmallVec<[Bits; 4]> = picked.iter().map(|&component| bits[usize::from(component)]).collect();
        return cx.constant(bits, TypeId::vector(numeric.scalar, picked.len() as u8), location);
    }
    let base = conversion::concrete(cx, base);
    let ty = TypeId::vector(numeric.scalar.concrete(), picked.len() as u8);
    cx.node(ExpressionKind::Swizzle { base, components }, ty, location)
}

pub fn index(cx: &mut Context, base: ast::ExpressionId, index: ast::ExpressionId) -> Checked<ExpressionId> {
    if let ast::ExpressionKind::Index { base: inner, index: level } = cx.ast[base].kind
        && let ast::ExpressionKind::Member { base: texture, member } = cx.ast[inner].kind
        && matches!(&cx.ast[member.symbol], "mips" | "sample")
    {
        return index_twice(cx, texture, member, [level, index]);
    }
    let base = expression::check(cx, base)?;
    let index = expression::check(cx, index)?;
    index_of(cx, base, index)
}

/// `texture.mips[level][coordinates]`, unless `mips` or `sample` is a mere field.
fn index_twice(
    cx: &mut Context,
    base: ast::ExpressionId,
    member: Name,
    [first, second]: [ast::ExpressionId; 2],
) -> Checked<ExpressionId> {
    let base = expression::check(cx, base)?;
    let (first, second) = (expression::check(cx, first)?, expression::check(cx, second)?);
    if let Some(object) = cx.program.types.object(cx.ty(base))
        && let ObjectKind::Texture(dimension, Access::Read) = object.kind
        && dimension != Dimension::Buffer
        && dimension.is_multisampled() == (&cx.ast[member.symbol] == "sample")
    {
        let level = coordinates(cx, first, 1)?;
        return element(cx, base, object, second, Some(level));
    }
    let part = member_of(cx, base, member)?;
    let part = index_of(cx, part, first)?;
    index_of(cx, part, second)
}

fn index_of(cx: &mut Context, base: ExpressionId, index: ExpressionId) -> Checked<ExpressionId> {
    let base = conversion::concrete(cx, base);
    let ty = match cx.program.types.kind(cx.ty(base)) {
        TypeKind::Array(array) => array.element,
        TypeKind::Numeric(Numeric { scalar, shape: Shape::Vector(_) }) => TypeId::scalar(scalar),
        TypeKind::Numeric(Numeric { scalar, shape: Shape::Matrix { columns, .. } }) => {
            TypeId::of(scalar, Shape::Vector(columns))
        }
        TypeKind::Object(object) => return element(cx, base, object, index, None),
        _ => return not_indexable(cx, base),
    };
    let Some(Numeric { scalar, shape: Shape::Scalar }) = cx.ty(index).numeric() else {
        return cx.fail(message::invalid_index(cx.location(index)));
    };
    // fxc takes a float that is not a constant as unsigned, so a negative one gives 0.
    let is_unsigned =
        scalar.is_unsigned() || scalar.is_float() && !matches!(cx.program[index].kind, ExpressionKind::Constant(_));
    let index = conversion::convert(cx, index, if is_unsigned { TypeId::UINT } else { TypeId::INT });
    let first = cx.integer_value(index).and_then(|at| u32::try_from(at).ok()?.checked_mul(cx.components(ty)));
    let folded = first.and_then(|first| constant_part(cx, base, first, ty));
    Ok(folded.unwrap_or_else(|| cx.node(ExpressionKind::Index { base, index }, ty, cx.location(base))))
}

fn not_indexable(cx: &mut Context, base: ExpressionId) -> Checked<ExpressionId> {
    cx.fail(message::not_indexable(cx.location(base), cx.spell(cx.ty(base))))
}

fn element(
    cx: &mut Context,
    resource: ExpressionId,
    object: Object,
    index: ExpressionId,
    level: Option<ExpressionId>,
) -> Checked<ExpressionId> {
    let count = match object.kind {
        ObjectKind::Texture(dimension, _) if !dimension.is_cube() => dimension.coordinates(),
        ObjectKind::StructuredBuffer(_) => 1,
        _ => return not_indexable(cx, resource),
    };
    let coordinates = coordinates(cx, index, count)?;
    Ok(cx.node(ExpressionKind::Element { resource, coordinates, level }, object.element, cx.location(resource)))
}

fn coordinates(cx: &mut Context, index: ExpressionId, count: u8) -> Checked<ExpressionId> {
    match cx.ty(index).numeric().map(|numeric| numeric.shape) {
        Some(shape) if shape == Shape::Scalar || shape == Shape::Vector(count) => {
            Ok(conversion::convert(cx, index, TypeId::vector(Scalar::Uint, count)))
        }
        _ => cx.fail(message::invalid_coordinates(cx.location(index), count)),
    }
}
