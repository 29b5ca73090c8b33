//! Class instances as interfaces. Such an interface is an index into a list of the lvalues that they stand for.

use hlslc_ir::{Op, Value};
use hlslc_sema::tree::{ExpressionId, ExpressionKind, VariableId};
use hlslc_sema::types::TypeKind;
use rustc_hash::FxHashSet;

use super::locate::{locate, locate_target};
use super::walker::{Instance, Walker};
use crate::emit::Values;
use crate::error::Result;
use crate::lvalue::{Initial, Local, Lvalue, Root};

#[cold]
#[inline(never)]
pub fn refer(cx: &mut Walker<'_>, operand: ExpressionId) -> Result<Values> {
    let is_store = matches!(cx.program[operand].kind, ExpressionKind::Assign { .. });
    let lvalue = if is_store { locate_target(cx, operand)? } else { locate(cx, operand)? };
    let TypeKind::Struct(class) = cx.types.kind(lvalue.ty) else { return cx.read(&lvalue) };
    let lasts = match lvalue.root {
        Root::Slots(Local { variable: Some(id), .. }) if cx.program[id].is_written && !is_this(cx, id) => {
            cx.code.needs.keep_for_interface(id)
        }
        Root::Uniform(_) | Root::Memory(_) => true,
        _ => false,
    };
    let object = if lasts { Initial::Alias(lvalue) } else { Initial::Values(cx.read(&lvalue)?) };
    cx.instances.push(Instance { class, object });
    Ok(Values::from_slice(&[cx.code.builder.int(cx.instances.len() as u32 - 1)]))
}

/// A `this` has slots of its own only if the method's object is no lvalue.
fn is_this(cx: &Walker<'_>, variable: VariableId) -> bool {
    let mut open = cx.path.functions().map(|id| &cx.program[id]);
    open.any(|function| function.has_this && cx.program[function.parameters][0] == variable)
}

/// The indexes that `interface` may be. None at all if one of them is not known or cannot be used here.
pub fn candidates(cx: &Walker<'_>, interface: Value) -> Vec<u32> {
    let (builder, mut found) = (&cx.code, Vec::new());
    let (mut pending, mut seen) = (vec![interface], FxHashSet::default());
    while let Some(value) = pending.pop() {
        match builder[value].op {
            _ if !seen.insert(value) => {}
            Op::Constant => found.push(builder[value].bits()),
            Op::Select => pending.extend(&builder.operands(value)[1..]),
            Op::Phi => pending.extend(builder.operands(value)),
            Op::Undefined => {}
            _ => return Vec::new(),
        }
    }
    let is_usable = |&index: &u32| match &cx.instances[index as usize].object {
        Initial::Alias(lvalue) => addresses(lvalue).all(|value| builder.is_visible(value)),
        Initial::Values(values) => values.iter().all(|&value| builder.is_visible(value)),
        Initial::Unset => true,
    };
    if found.iter().all(is_usable) { found } else { Vec::new() }
}

/// The values that say where an lvalue is.
fn addresses(lvalue: &Lvalue) -> impl Iterator<Item = Value> {
    let of_root = match lvalue.root {
        Root::Memory(memory) => [Some(memory.object), memory.element],
        Root::Uniform(uniform) => [uniform.buffer, None],
        _ => [None; 2],
    };
    of_root.into_iter().flatten().chain(lvalue.terms.iter().map(|term| term.index))
}
