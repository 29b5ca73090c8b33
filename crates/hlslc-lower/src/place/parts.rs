//! A constructor of places as a place: `int2(a, b) += c`.

use hlslc_sema::tree::ExpressionId;
use hlslc_sema::types::TypeId;

use super::{Place, Root, locate_target};
use crate::context::{Context, Values};
use crate::error::Result;
use crate::operators::convert;
use hlslc_ir::Value;

#[cold]
#[inline(never)]
pub fn locate(cx: &mut Context<'_>, operands: &[ExpressionId], ty: TypeId) -> Result<Place> {
    let parts = operands.iter().map(|&part| cx.nested(|cx| locate_target(cx, part))).collect::<Result<_>>()?;
    cx.constructed.push(parts);
    Ok(Place::new(Root::Parts(cx.constructed.len() - 1), ty))
}

/// The type that a part has inside the whole.
fn converted_type(part: &Place, whole: TypeId) -> TypeId {
    part.ty.numeric().zip(whole.numeric()).map_or(part.ty, |(part, whole)| TypeId::of(whole.scalar, part.shape))
}

#[cold]
#[inline(never)]
pub fn read(cx: &mut Context<'_>, parts: usize, ty: TypeId) -> Result<Values> {
    let mut whole = Values::new();
    for part in cx.constructed[parts].clone() {
        let values = cx.nested(|cx| super::read(cx, &part))?;
        whole.extend(convert(cx, values, part.ty, converted_type(&part, ty))?);
    }
    Ok(whole)
}

#[cold]
#[inline(never)]
pub fn write(cx: &mut Context<'_>, parts: usize, ty: TypeId, mut rest: &[Value]) -> Result<()> {
    for part in cx.constructed[parts].clone() {
        let own;
        (own, rest) = rest.split_at(cx.types.components(part.ty) as usize);
        let values = convert(cx, Values::from_slice(own), converted_type(&part, ty), part.ty)?;
        cx.nested(|cx| super::write(cx, &part, &values))?;
    }
    Ok(())
}
