//! A constructor of places as a place: `int2(a, b) += c`.

use hlslc_ir::Value;
use hlslc_sema::tree::ExpressionId;
use hlslc_sema::types::TypeId;

use super::{Place, Root, locate_target};
use crate::context::{Context, Values};
use crate::error::Result;
use crate::operators::convert_component;

#[cold]
#[inline(never)]
pub fn locate(cx: &mut Context<'_>, operands: &[ExpressionId], ty: TypeId) -> Result<Place> {
    let parts = operands.iter().map(|&part| cx.nested(|cx| locate_target(cx, part))).collect::<Result<_>>()?;
    cx.constructed.push(parts);
    Ok(Place::new(Root::Parts(cx.constructed.len() - 1), ty))
}

#[cold]
#[inline(never)]
pub fn read(cx: &mut Context<'_>, parts: usize, ty: TypeId) -> Result<Values> {
    let mut whole = Values::new();
    for part in cx.constructed[parts].clone() {
        for (component, value) in (0..).zip(cx.nested(|cx| super::read(cx, &part))?) {
            whole.push(convert_component(&mut cx.builder, value, cx.types.component_type(part.ty, component), ty));
        }
    }
    Ok(whole)
}

#[cold]
#[inline(never)]
pub fn write(cx: &mut Context<'_>, parts: usize, ty: TypeId, mut rest: &[Value]) -> Result<()> {
    for part in cx.constructed[parts].clone() {
        let own;
        (own, rest) = rest.split_at(cx.types.components(part.ty) as usize);
        let convert = |(component, &value)| {
            convert_component(&mut cx.builder, value, ty, cx.types.component_type(part.ty, component))
        };
        let values: Values = (0..).zip(own).map(convert).collect();
        cx.nested(|cx| super::write(cx, &part, &values))?;
    }
    Ok(())
}
