//! Narrows an lvalue by an index.

use hlslc_ir::Value;
use hlslc_sema::tree::{ExpressionId, ExpressionKind};
use hlslc_sema::types::{TypeId, TypeKind};

use super::address::is_addressable;
use super::read::read;
use super::root::{Local, Lvalue, Memory, Root, Term};
use super::variables::Store;
use crate::emit::Emitter;
use crate::error::Result;
use crate::plan::Way;

#[inline(never)]
pub fn apply_index(
    store: &mut Store,
    code: &mut Emitter<'_>,
    lvalue: &mut Lvalue,
    expression: ExpressionId,
    index: Value,
    element: TypeId,
) -> Result<()> {
    code.begin_operation(code.program[expression].location);
    let length = match code.types.kind(lvalue.ty) {
        TypeKind::Array(array) => array.length,
        TypeKind::Numeric(numeric) if numeric.shape.is_matrix() => numeric.shape.rows().into(),
        TypeKind::Numeric(numeric) => numeric.shape.components(),
        _ => 1,
    };
    let is_of_objects = code.types.object(code.types.innermost(element).0).is_some();
    let is_checked = code.target.checks_known_indexes
        && match lvalue.root {
            Root::Uniform(_) => !lvalue.ty.is_matrix() && lvalue.ty.numeric().is_some(),
            Root::Slots(_) => is_of_objects && length > 0 && store.trip.is_none(),
            _ => false,
        };
    let constant = match code.constant(index) {
        // The range of a resource is then left to run time.
        Some(constant) if is_of_objects && code.target.indexes_resources && constant >= length && !is_checked => None,
        None if is_of_objects && length == 1 => Some(0),
        constant => constant,
    };
    let is_literal = matches!(code.program[expression].kind, ExpressionKind::Constant(_));
    let is_past_the_end = constant.is_some_and(|constant| constant >= length);
    let overruns = is_past_the_end && !is_literal && length > 0 && store.trip.is_some();
    if overruns && let Some(trip) = &mut store.trip {
        trip.note_overrun(expression);
    }
    if overruns || code.is_poison(index) || matches!(lvalue.root, Root::Overrun) {
        *lvalue = Lvalue::new(Root::Overrun, element);
        return Ok(());
    }
    if is_past_the_end {
        lvalue.root = Root::OutOfRange { is_literal: is_literal || is_checked };
        return Ok(());
    }
    let step = code.types.components(element);
    match (&mut lvalue.root, constant) {
        (
            Root::Input { vertex: outer @ None, .. }
            | Root::Mesh { element: outer @ None, .. }
            | Root::Memory(Memory { element: outer @ None, .. }),
            _,
        ) => {
            *outer = Some(index);
        }
        (_, Some(constant)) => lvalue.skip(constant * step),
        (_, None) if step == 0 => {}
        (_, None) => {
            if lvalue.picks.is_some() {
                let values = read(store, code, lvalue)?;
                *lvalue = temporary(code, lvalue.ty, &values);
            }
            let is_lane = lvalue.ty.numeric().is_some();
            let term = Term { index, first: lvalue.start, element, step, length, is_lane };
            if !code.target.indexes_variables {
                let way = match lvalue.root {
                    _ if is_addressable(store, code, lvalue, &term) => Way::Address,
                    _ if !code.target.indexes_constants => Way::Compare,
                    root if term.step == 1 || matches!(root, Root::Input { .. }) => Way::ShortBlend,
                    _ => Way::LongBlend,
                };
                store.indexings.note(code, index, length, way);
            }
            lvalue.terms.push(term);
        }
    }
    Ok(())
}

/// It lasts to the end of the block.
pub fn temporary(code: &mut Emitter<'_>, ty: TypeId, values: &[Value]) -> Lvalue {
    let first = code.slots.allocate(values.iter().copied());
    Lvalue::new(Root::Slots(Local { first, ty, variable: None, has_arrays: false }), ty)
}
