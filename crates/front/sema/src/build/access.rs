//! Variables, and parts of values: fields, swizzles, elements and texels.

use hlslc_base::Location;
use hlslc_interface::Heap;
use hlslc_syntax::ast::Name;
use smallvec::SmallVec;

use super::{Builder, conversion};
use crate::builtins::intrinsic::Intrinsic;
use crate::builtins::method::has_levels;
use crate::report::{Checked, message};
use crate::tree::method::{Method, MethodCall};
use crate::tree::{Argument, Bits, Direction, ExpressionId, ExpressionKind, Modifiers, Storage, Swizzle, VariableId};
use crate::types::{Numeric, Object, ObjectKind, ScalarType, Shape, TypeId, TypeKind};

/// A use of a variable. A `const` number with a known value is that value, while tables keep their identity.
#[inline]
pub fn variable(build: &mut Builder, id: VariableId, location: Location) -> ExpressionId {
    let variable = &build.program[id];
    let ty = variable.ty;
    if variable.modifiers.contains(Modifiers::CONST)
        && ty.numeric().is_some()
        && let Some(value) = build.program.constant_value(id).and(variable.initializer)
    {
        return build.node(build.program[value].kind, ty, location);
    }
    if matches!(variable.storage, Storage::Local | Storage::Parameter) {
        build.body.frame.local_uses += 1;
    }
    build.node(ExpressionKind::Variable(id), ty, location)
}

/// A member of a value that is no struct.
pub fn builtin_member(build: &mut Builder, base: ExpressionId, member: Name) -> Checked<ExpressionId> {
    let found = match (build.program.types.kind(build.ty(base)), &build.names[member.symbol]) {
        (TypeKind::Numeric(numeric), text) => {
            parse_swizzle(text, numeric.shape).map(|picked| swizzle(build, base, numeric, picked))
        }
        (TypeKind::Object(object), text @ ("mips" | "sample")) if has_subscript(object.kind, text) => {
            return build.fail_at(member, message::invalid_mips);
        }
        (TypeKind::Object(_) | TypeKind::Array(_), "Length") if !build.options.language.arrays_have_length => {
            return build.fail(message::no_length(member.location));
        }
        (TypeKind::Object(object), "Length") => length(build, base, object),
        (TypeKind::Array(array), "Length") => {
            Some(build.constant([array.length.into()], TypeId::UINT, member.location))
        }
        _ => None,
    };
    found.map_or_else(|| build.fail_at(member, message::invalid_subscript), Ok)
}

/// Whether an object has `.mips[][]`, or `.sample[][]`.
pub fn has_subscript(kind: ObjectKind, name: &str) -> bool {
    if name == "sample" { kind.dimension().is_multisampled() } else { has_levels(kind) }
}

/// A run of a constant's components.
fn constant_part(build: &mut Builder, base: ExpressionId, first: u32, ty: TypeId) -> Option<ExpressionId> {
    let count = build.components(ty);
    if count > conversion::MOST_FOLDED_COMPONENTS {
        return None;
    }
    let part: SmallVec<[Bits; 16]> = build.value(base)?.get(first as usize..)?.get(..count as usize)?.into();
    Some(build.constant(part, ty, build.location(base)))
}

pub fn field(build: &mut Builder, base: ExpressionId, index: u32) -> ExpressionId {
    let field = &build.program.types.fields(build.ty(base))[index as usize];
    let (ty, first) = (field.ty, field.first_component);
    constant_part(build, base, first, ty)
        .unwrap_or_else(|| build.node(ExpressionKind::Field { base, index }, ty, build.location(base)))
}

#[inline]
fn parse_swizzle(text: &str, shape: Shape) -> Option<Swizzle> {
    let (text, mut picked) = (text.as_bytes(), SmallVec::<[u8; 8]>::new());
    if shape.is_matrix() {
        let (prefix, lowest): (&[u8], _) = if text.starts_with(b"_m") { (b"_m", b'0') } else { (b"_", b'1') };
        for part in text.chunks(prefix.len() + 2) {
            let &[row, column] = part.strip_prefix(prefix)? else { return None };
            let (row, column) = (row.wrapping_sub(lowest), column.wrapping_sub(lowest));
            if row >= shape.rows() || column >= shape.columns() {
                return None;
            }
            picked.push(row * shape.columns() + column);
        }
    } else {
        let letters = if matches!(text[0], b'w'..=b'z') { b"xyzw" } else { b"rgba" };
        for letter in text {
            picked.push(letters[..usize::from(shape.columns())].iter().position(|known| known == letter)? as u8);
        }
    }
    Swizzle::new(&picked)
}

fn swizzle(build: &mut Builder, base: ExpressionId, numeric: Numeric, components: Swizzle) -> ExpressionId {
    let (picked, location) = (components.as_slice(), build.location(base));
    if let Some(bits) = build.value(base) {
        let bits: SmallVec<[Bits; 4]> = picked.iter().map(|&component| bits[usize::from(component)]).collect();
        return build.constant(bits, TypeId::vector(numeric.scalar, picked.len() as u8), location);
    }
    let base = conversion::concrete(build, base);
    let ty = TypeId::vector(numeric.scalar.concrete(), picked.len() as u8);
    build.node(ExpressionKind::Swizzle { base, components }, ty, location)
}

pub fn index(build: &mut Builder, base: ExpressionId, index: ExpressionId) -> Checked<ExpressionId> {
    let base = conversion::concrete(build, base);
    let ty = match build.program.types.kind(build.ty(base)) {
        TypeKind::Array(array) => array.element,
        TypeKind::Numeric(Numeric { scalar, shape: Shape::Vector(_) }) => TypeId::scalar(scalar),
        TypeKind::Numeric(Numeric { scalar, shape: Shape::Matrix { columns, .. } }) => {
            TypeId::of(scalar, Shape::Vector(columns))
        }
        TypeKind::Object(_) => return element(build, base, index, None),
        _ => return not_indexable(build, base),
    };
    let Some(Numeric { scalar, shape: Shape::Scalar }) = build.ty(index).numeric() else {
        return build.fail(message::invalid_index(build.location(index)));
    };
    // fxc takes a float that is not a constant as unsigned, so a negative one gives 0.
    let is_unsigned =
        scalar.is_unsigned() || scalar.is_float() && !matches!(build.program[index].kind, ExpressionKind::Constant(_));
    let index = conversion::convert(build, index, if is_unsigned { TypeId::UINT } else { TypeId::INT });
    let first = build.integer_value(index).and_then(|at| u32::try_from(at).ok()?.checked_mul(build.components(ty)));
    let folded = first.and_then(|first| constant_part(build, base, first, ty));
    Ok(folded.unwrap_or_else(|| build.node(ExpressionKind::Index { base, index }, ty, build.location(base))))
}

/// `ResourceDescriptorHeap[index]`
pub fn descriptor(build: &mut Builder, heap: Heap, index: ExpressionId, location: Location) -> Checked<ExpressionId> {
    let value = coordinates(build, index, 1)?;
    let arguments = build.program.arguments.add([Argument { value, ty: TypeId::UINT, direction: Direction::In }]);
    let ty = build.program.types.plain_object(ObjectKind::Descriptor);
    Ok(build.node(ExpressionKind::Intrinsic { intrinsic: Intrinsic::FromHeap(heap), arguments }, ty, location))
}

fn not_indexable(build: &mut Builder, base: ExpressionId) -> Checked<ExpressionId> {
    build.fail(message::not_indexable(build.location(base), build.spell(build.ty(base))))
}

/// `resource[index]`, perhaps at a mip level or of a sample.
pub fn element(
    build: &mut Builder,
    resource: ExpressionId,
    index: ExpressionId,
    level: Option<ExpressionId>,
) -> Checked<ExpressionId> {
    let (count, ty) = match build.program.types.object(build.ty(resource)).map(|it| (it.kind, it.element)) {
        Some((ObjectKind::Texture(dimension, _), ty)) if !dimension.is_cube() => (dimension.coordinates(), ty),
        Some((ObjectKind::StructuredBuffer(_), ty)) => (1, ty),
        _ => return not_indexable(build, resource),
    };
    let coordinates = coordinates(build, index, count)?;
    Ok(build.node(ExpressionKind::Element { resource, coordinates, level }, ty, build.location(resource)))
}

pub fn coordinates(build: &mut Builder, index: ExpressionId, count: u8) -> Checked<ExpressionId> {
    match build.ty(index).numeric().map(|numeric| numeric.shape) {
        Some(shape) if shape == Shape::Scalar || shape == Shape::Vector(count) => {
            if shape == Shape::Scalar && count > 1 {
                build.report.object(message::scalar_coordinates(build.location(index), count));
            }
            Ok(conversion::convert(build, index, TypeId::vector(ScalarType::Uint, count)))
        }
        _ => build.fail(message::invalid_coordinates(build.location(index), count)),
    }
}

/// `object.Length`
fn length(build: &mut Builder, object: ExpressionId, ty: Object) -> Option<ExpressionId> {
    let sizes = match ty.kind {
        _ if !build.options.language.objects_have_length => return None,
        ObjectKind::Texture(dimension, _) if !dimension.is_cube() => dimension.sizes(),
        ObjectKind::StructuredBuffer(_) => 1,
        _ => return None,
    };
    let call = build.program.method_calls.push(MethodCall::new(Method::Length, object));
    Some(build.node(ExpressionKind::Method(call), TypeId::vector(ScalarType::Uint, sizes), build.location(object)))
}
