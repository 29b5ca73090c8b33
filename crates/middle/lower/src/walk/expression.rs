//! Evaluates expressions to their components.

use hlslc_base::id::List;
use hlslc_diagnostics::message::not_built;
use hlslc_ir::{Builder, Op, Value};
use hlslc_sema::tree::{Expression, ExpressionId, ExpressionKind, Step, UnaryOperator, VariableId, Yields};
use hlslc_sema::types::TypeId;
use smallvec::SmallVec;

use super::locate::{gives_length, locate, locate_target, with_length};
use super::walker::Walker;
use super::{bit_field, builtins, call, lazy};
use crate::emit::{
    Emitter, Unrolled, Values, constant_component, convert, convert_component, ir_type, is_unset, lanewise, operators,
};
use crate::error::{Result, ensure, message};
use crate::lvalue::{Lvalue, Root};

pub fn evaluate(cx: &mut Walker<'_>, id: ExpressionId) -> Result<Values> {
    cx.nested(|cx| {
        let node = &cx.program[id];
        match node.kind {
            ExpressionKind::Constant(components) => constant(&mut cx.code, &cx.program[components], node.ty),
            ExpressionKind::String(_) | ExpressionKind::Null | ExpressionKind::Error => {
                cx.code.filled(node.ty, Builder::undefined)
            }
            ExpressionKind::Variable(_)
            | ExpressionKind::Field { .. }
            | ExpressionKind::Index { .. }
            | ExpressionKind::Swizzle { .. }
            | ExpressionKind::Element { .. }
            | ExpressionKind::BufferContents(_) => load(cx, id),
            ExpressionKind::Convert(operand) => conversion(cx, node, operand),
            ExpressionKind::AsInterface(operand) => call::as_interface(cx, operand),
            ExpressionKind::Construct(operands) => construct(cx, node, &cx.program[operands]),
            ExpressionKind::Unary { operator, operand } => unary(cx, node, operator, operand),
            ExpressionKind::Binary { first, steps } => chain(cx, first, steps),
            ExpressionKind::BitField { word, bits } => bit_field::read(cx, node, word, bits),
            ExpressionKind::Select { is_lazy: true, .. } => lazy::select(cx, id),
            ExpressionKind::Select { .. } => select(cx, id),
            ExpressionKind::Assign { .. } | ExpressionKind::Update { .. } => assign(cx, node, |_, values| values),
            ExpressionKind::Sequence(operands) => sequence(cx, node, &cx.program[operands]),
            ExpressionKind::Call { function, arguments } => call::inline(cx, id, function, &cx.program[arguments]),
            ExpressionKind::Intrinsic { intrinsic, arguments } => {
                builtins::intrinsic(cx, node, intrinsic, &cx.program[arguments])
            }
            ExpressionKind::Method(call) => builtins::method(cx, node, &cx.program[call]),
        }
    })
}

/// Evaluates an expression of one component.
pub fn scalar(cx: &mut Walker<'_>, id: ExpressionId) -> Result<Value> {
    Ok(evaluate(cx, id)?[0])
}

#[inline(never)]
fn constant(code: &mut Emitter<'_>, bits: &[u64], ty: TypeId) -> Result<Values> {
    let mut bits = bits.iter();
    code.filled(ty, |builder, ty| constant_component(builder, ty, bits.next().copied().unwrap_or(0)))
}

#[inline(never)]
fn load(cx: &mut Walker<'_>, id: ExpressionId) -> Result<Values> {
    let (lvalue, Expression { ty, location, .. }) = (locate(cx, id)?, cx.program[id]);
    ensure!(lvalue.ty == ty || !cx.types.is_unbounded(ty), not_built(location, "the whole of an array of no length"));
    cx.code.begin_operation(location);
    let mut values = cx.read(&lvalue)?;
    mark_unset(&mut cx.code, &lvalue, &mut values);
    Ok(values)
}

/// Has each of the values that were read be reported if it is not set and yet is used.
#[inline]
fn mark_unset(code: &mut Emitter<'_>, lvalue: &Lvalue, values: &mut [Value]) {
    // A struct or an array may be copied with parts that are not set. In a loop that fxc keeps, an earlier trip may
    // have set anything.
    if let Root::Slots(local) = lvalue.root
        && let Some(variable) = local.variable
        && lvalue.ty.numeric().is_some()
        && code.unrolled < Unrolled::Unasked
    {
        for value in values {
            if is_unset(code, *value) {
                *value = uninitialized(code, variable, lvalue.ty);
            }
        }
    }
}

#[cold]
fn uninitialized(code: &mut Emitter<'_>, variable: VariableId, ty: TypeId) -> Value {
    code.builder.faulty(ir_type(ty), message::uninitialized(code.location(), code.name(code.program[variable].name)))
}

#[inline(never)]
fn conversion(cx: &mut Walker<'_>, node: &Expression, operand: ExpressionId) -> Result<Values> {
    if node.ty.numeric().is_none() && gives_length(cx, node, operand) {
        let start = with_length(cx, node, operand)?;
        return cx.read(&start);
    }
    let values = evaluate(cx, operand)?;
    cx.code.begin_operation(node.location);
    convert(&mut cx.code, values, cx.program.type_of(operand), node.ty)
}

#[inline(never)]
fn construct(cx: &mut Walker<'_>, node: &Expression, operands: &[ExpressionId]) -> Result<Values> {
    let mut result = Values::new();
    for &operand in operands {
        let values = evaluate(cx, operand)?;
        cx.code.begin_operation(cx.program[operand].location);
        cx.code.spend(values.len() as u32)?;
        let mut values = values.into_iter();
        cx.types.for_each_component(cx.program.type_of(operand), &mut |from| {
            let to = cx.types.component_type(node.ty, result.len() as u32);
            result.extend(values.next().map(|value| convert_component(&mut cx.code.builder, value, from, to)));
        });
    }
    Ok(result)
}

#[inline(never)]
fn sequence(cx: &mut Walker<'_>, node: &Expression, operands: &[ExpressionId]) -> Result<Values> {
    let last = operands.iter().try_fold(Values::new(), |_, &operand| evaluate(cx, operand))?;
    Ok(if node.ty == TypeId::VOID { Values::new() } else { last })
}

#[inline(never)]
fn unary(cx: &mut Walker<'_>, node: &Expression, operator: UnaryOperator, operand: ExpressionId) -> Result<Values> {
    let values = evaluate(cx, operand)?;
    cx.code.begin_operation(node.location);
    Ok(operators::unary(&mut cx.code, operator, node.ty, &values))
}

#[inline(never)]
fn chain(cx: &mut Walker<'_>, first: ExpressionId, steps: List<Step>) -> Result<Values> {
    let (mut values, mut ty) = (evaluate(cx, first)?, cx.program.type_of(first));
    for step in &cx.program[steps] {
        let operand_type = cx.program.type_of(step.operand);
        cx.code.begin_operation(step.location);
        values = convert(&mut cx.code, values, ty, operand_type)?;
        if step.is_lazy {
            (values, ty) = (lazy::step(cx, step, values[0])?, step.ty);
            continue;
        }
        let right = evaluate(cx, step.operand)?;
        cx.code.begin_operation(step.location);
        cx.code.spend(right.len() as u32)?;
        values = operators::binary(&mut cx.code, step.operator, operand_type, &values, &right);
        ty = step.ty;
    }
    Ok(values)
}

/// Follows a chain of `?:` to its end, and chooses on the way back.
#[inline(never)]
fn select(cx: &mut Walker<'_>, mut id: ExpressionId) -> Result<Values> {
    let mut links = SmallVec::<[_; 1]>::new();
    while let ExpressionKind::Select { condition, then, otherwise, is_lazy: false } = cx.program[id].kind {
        links.push((&cx.program[id], evaluate(cx, condition)?, evaluate(cx, then)?));
        id = otherwise;
    }
    let mut rest = evaluate(cx, id)?;
    for (node, condition, then) in links.into_iter().rev().filter(|(.., then)| !then.is_empty()) {
        cx.code.begin_operation(node.location);
        let operands = [&condition[..], &then, &rest];
        rest = cx.code.with_precision(node.ty, |code| lanewise(&mut code.builder, Op::Select, operands));
    }
    Ok(rest)
}

/// Carries out an `Assign` or an `Update`. `keep` picks from the lvalue and the result.
#[inline(never)]
pub fn assign<T>(cx: &mut Walker<'_>, node: &Expression, keep: fn(Lvalue, Values) -> T) -> Result<T> {
    let (ExpressionKind::Assign { place: lvalue, value: operand }
    | ExpressionKind::Update { place: lvalue, operand, .. }) = node.kind
    else {
        unreachable!("no other expression stores")
    };
    if let ExpressionKind::BitField { word, bits } = cx.program[lvalue].kind {
        return bit_field::assign(cx, node, (word, bits), operand).map(|(lvalue, result)| keep(lvalue, result));
    }
    let (lvalue, right) = place_and_value(cx, lvalue, operand)?;
    cx.code.begin_operation(node.location);
    let result = store(cx, node, &lvalue, right)?;
    Ok(keep(lvalue, result))
}

#[inline]
pub fn place_and_value(cx: &mut Walker<'_>, place: ExpressionId, value: ExpressionId) -> Result<(Lvalue, Values)> {
    if cx.code.options.orders_as_dxc {
        let values = evaluate(cx, value)?;
        return Ok((locate_target(cx, place)?, values));
    }
    Ok((locate_target(cx, place)?, evaluate(cx, value)?))
}

#[inline(never)]
fn store(cx: &mut Walker<'_>, node: &Expression, lvalue: &Lvalue, right: Values) -> Result<Values> {
    let ExpressionKind::Update { operator, operand, yields, .. } = node.kind else {
        return cx.write(lvalue, &right).map(|()| right);
    };
    let (ty, mut old) = (cx.program.type_of(operand), cx.read(lvalue)?);
    if cx.code.target.refuses_unset_values {
        mark_unset(&mut cx.code, lvalue, &mut old);
    }
    let left = convert(&mut cx.code, old.clone(), lvalue.ty, ty)?;
    let result = operators::binary(&mut cx.code, operator, ty, &left, &right);
    let new = convert(&mut cx.code, result, ty, lvalue.ty)?;
    cx.write(lvalue, &new)?;
    Ok(if yields == Yields::Old { old } else { new })
}
