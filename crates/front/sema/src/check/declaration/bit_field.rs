//! Bit fields. A run of them that fits one integer shares a field, its word.

use hlslc_syntax::ast::{self, Name};

use crate::check::{Checker, expression};
use crate::names::{Binding, NameKind};
use crate::report::{Checked, message};
use crate::types::{BitField, BitRange, Field, Numeric, ScalarType, Shape, StructId, TypeId};

/// The word that the next bit field may join.
pub struct OpenWord {
    /// Of its first bit field, as that is declared.
    ty: TypeId,
    used: u32,
}

/// Adds a bit field, given as a whole field, to a struct. Returns the index of its word, if that is new.
pub fn add(
    cx: &mut Checker,
    owner: StructId,
    open: &mut Option<OpenWord>,
    field: Field,
    width: ast::ExpressionId,
) -> Checked<Option<u32>> {
    let (name, ty) = (Name { symbol: field.name, location: field.location }, field.ty);
    let scalar = match ty.numeric() {
        Some(Numeric { scalar: ScalarType::Bool, shape: Shape::Scalar }) => ScalarType::Uint,
        Some(Numeric { scalar, shape: Shape::Scalar }) if scalar.is_integer() => scalar,
        _ => return cx.fail_at(name, message::invalid_bit_field_type),
    };
    cx.forbid_at(field.semantic.is_some(), name, message::bit_field_semantic)?;
    let (size, by_size) = (8 * scalar.size(), cx.language().bit_fields_merge_by_size);
    let width = match u32::try_from(expression::integer_constant(cx, width, "a bit field's width")?) {
        Ok(0) if cx.ast[name.symbol].is_empty() => {
            open.take_if(|_| by_size);
            cx.build.program.types.structs[owner].empty_bit_fields += usize::from(by_size);
            return Ok(None);
        }
        Ok(width) if (1..=size).contains(&width) => width,
        _ => return cx.fail(message::bit_field_width(name.location, &cx.ast[name.symbol], size)),
    };
    let is_like =
        |other: TypeId| other == ty || by_size && other.numeric().is_some_and(|it| it.scalar.size() == scalar.size());
    open.take_if(|word| !is_like(word.ty) || word.used + width > size);
    let (declared, is_new) = (&mut cx.build.program.types.structs[owner], open.is_none());
    if is_new {
        declared.fields.push(Field { ty: TypeId::scalar(scalar), ..field });
    }
    let (open, word) = (open.get_or_insert(OpenWord { ty, used: 0 }), declared.fields.len() as u32 - 1);
    declared.bit_fields.push(BitField {
        name: name.symbol,
        word,
        bits: BitRange { offset: open.used as u8, width: width as u8 },
        ty,
    });
    open.used += width;
    let binding = Binding::BitField(declared.bit_fields.len() as u32 - 1);
    if !cx.ast[name.symbol].is_empty() {
        cx.declare_member(cx.scopes.space_of(owner), name, NameKind::Value, binding);
    }
    Ok(if is_new { Some(word) } else { None })
}
