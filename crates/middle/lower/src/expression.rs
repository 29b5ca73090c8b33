//! Evaluates expressions to their components.

use hlslc_base::id::List;
use hlslc_diagnostics::Diagnostic;
use hlslc_ir::{Builder, Value};
use hlslc_sema::tree::{
    BinaryOperator, Expression, ExpressionId, ExpressionKind, Step, UnaryOperator, VariableId, Yields,
};
use hlslc_sema::types::TypeId;
use smallvec::SmallVec;

use crate::context::{Context, Values, ir_type, is_unset};
use crate::error::{Result, UNINITIALIZED};
use crate::lanes::Lanes;
use crate::operators::{self, convert, convert_component};
use crate::place::{self, Place, Root};
use crate::{call, instances, intrinsics, methods};

pub fn evaluate(cx: &mut Context<'_>, id: ExpressionId) -> Result<Values> {
    cx.nested(|cx| {
        let node = &cx.program[id];
        match node.kind {
            ExpressionKind::Constant(components) => constant(cx, &cx.program[components], node.ty),
            ExpressionKind::String(_) | ExpressionKind::Null | ExpressionKind::Error => {
                cx.filled(node.ty, Builder::undefined)
            }
            ExpressionKind::Variable(_)
            | ExpressionKind::Field { .. }
            | ExpressionKind::Index { .. }
            | ExpressionKind::Swizzle { .. }
            | ExpressionKind::Element { .. }
            | ExpressionKind::BufferContents(_) => load(cx, id),
            ExpressionKind::Convert(operand) => conversion(cx, node, operand),
            ExpressionKind::AsInterface(operand) => instances::refer(cx, operand),
            ExpressionKind::Construct(operands) => construct(cx, node, &cx.program[operands]),
            ExpressionKind::Unary { operator, operand } => unary(cx, node, operator, operand),
            ExpressionKind::Binary { first, steps } => chain(cx, first, steps),
            ExpressionKind::Select { .. } => select(cx, id),
            ExpressionKind::Assign { .. } | ExpressionKind::Update { .. } => store(cx, node, |_, values| values),
            ExpressionKind::Sequence(operands) => sequence(cx, node, &cx.program[operands]),
            ExpressionKind::Call { function, arguments } => call::inline(cx, id, function, &cx.program[arguments]),
            ExpressionKind::Intrinsic { intrinsic, arguments } => {
                intrinsics::call(cx, node, intrinsic, &cx.program[arguments])
            }
            ExpressionKind::Method(call) => methods::call(cx, node, &cx.program[call]),
        }
    })
}

/// Evaluates an expression of one component.
pub fn scalar(cx: &mut Context<'_>, id: ExpressionId) -> Result<Value> {
    Ok(evaluate(cx, id)?[0])
}

#[inline(never)]
fn constant(cx: &mut Context<'_>, bits: &[u64], ty: TypeId) -> Result<Values> {
    let mut bits = bits.iter();
    cx.filled(ty, |builder, ty| operators::constant(builder, ty, bits.next().copied().unwrap_or(0)))
}

#[inline(never)]
fn load(cx: &mut Context<'_>, id: ExpressionId) -> Result<Values> {
    let place = place::locate(cx, id)?;
    cx.begin_operation(cx.program[id].location);
    let mut values = place::read(cx, &place)?;
    // A struct or an array may be copied with parts that are not set.
    if let Root::Slots(local) = place.root
        && let Some(variable) = local.variable
        && place.ty.numeric().is_some()
    {
        for value in &mut values {
            if is_unset(&cx.builder, *value) {
                *value = uninitialized(cx, variable, place.ty);
            }
        }
    }
    Ok(values)
}

#[cold]
fn uninitialized(cx: &mut Context<'_>, variable: VariableId, ty: TypeId) -> Value {
    let message = format!("use of uninitialized variable '{}'", &cx.input.names[cx.program[variable].name]);
    cx.builder.faulty(ir_type(ty), Diagnostic::warning(UNINITIALIZED, cx.location(), message))
}

#[inline(never)]
fn conversion(cx: &mut Context<'_>, node: &Expression, operand: ExpressionId) -> Result<Values> {
    let values = evaluate(cx, operand)?;
    cx.begin_operation(node.location);
    convert(cx, values, cx.program.type_of(operand), node.ty)
}

#[inline(never)]
fn construct(cx: &mut Context<'_>, node: &Expression, operands: &[ExpressionId]) -> Result<Values> {
    let mut result = Values::new();
    for &operand in operands {
        let values = evaluate(cx, operand)?;
        cx.begin_operation(cx.program[operand].location);
        cx.spend(values.len() as u32)?;
        let mut values = values.into_iter();
        cx.types.for_each_component(cx.program.type_of(operand), &mut |from| {
            let to = cx.types.component_type(node.ty, result.len() as u32);
            result.extend(values.next().map(|value| convert_component(&mut cx.builder, value, from, to)));
        });
    }
    Ok(result)
}

#[inline(never)]
fn sequence(cx: &mut Context<'_>, node: &Expression, operands: &[ExpressionId]) -> Result<Values> {
    let last = operands.iter().try_fold(Values::new(), |_, &operand| evaluate(cx, operand))?;
    Ok(if node.ty == TypeId::VOID { Values::new() } else { last })
}

#[inline(never)]
fn unary(cx: &mut Context<'_>, node: &Expression, operator: UnaryOperator, operand: ExpressionId) -> Result<Values> {
    let values = evaluate(cx, operand)?;
    cx.begin_operation(node.location);
    Ok(operators::unary(cx, operator, node.ty, &values))
}

#[inline(never)]
fn chain(cx: &mut Context<'_>, first: ExpressionId, steps: List<Step>) -> Result<Values> {
    let (mut values, mut ty) = (evaluate(cx, first)?, cx.program.type_of(first));
    for step in &cx.program[steps] {
        let operand_type = cx.program.type_of(step.operand);
        cx.begin_operation(step.location);
        values = convert(cx, values, ty, operand_type)?;
        let right = evaluate(cx, step.operand)?;
        cx.begin_operation(step.location);
        cx.spend(right.len() as u32)?;
        values = operators::binary(cx, step.operator, operand_type, &values, &right);
        ty = step.ty;
    }
    Ok(values)
}

/// Follows a chain of `?:` to its end, and chooses on the way back.
#[inline(never)]
fn select(cx: &mut Context<'_>, mut id: ExpressionId) -> Result<Values> {
    let mut links = SmallVec::<[_; 1]>::new();
    while let ExpressionKind::Select { condition, then, otherwise } = cx.program[id].kind {
        links.push((&cx.program[id], evaluate(cx, condition)?, evaluate(cx, then)?));
        id = otherwise;
    }
    let mut rest = evaluate(cx, id)?;
    while let Some((node, condition, then)) = links.pop().filter(|_| !rest.is_empty()) {
        cx.begin_operation(node.location);
        rest = cx.with_precision(node.ty, |cx| Lanes(&mut cx.builder).select(&condition, &then, &rest));
    }
    Ok(rest)
}

/// Carries out an `Assign` or an `Update`. `keep` picks from the place and the result.
#[inline(never)]
pub fn store<T>(cx: &mut Context<'_>, node: &Expression, keep: fn(Place, Values) -> T) -> Result<T> {
    let (ExpressionKind::Assign { place, value: operand } | ExpressionKind::Update { place, operand, .. }) = node.kind
    else {
        unreachable!("no other expression stores")
    };
    let (place, right) = (place::locate_target(cx, place)?, evaluate(cx, operand)?);
    cx.begin_operation(node.location);
    let result = match node.kind {
        ExpressionKind::Update { operator, yields, .. } => {
            update(cx, &place, operator, (&right, cx.program.type_of(operand)), yields)?
        }
        _ => place::write(cx, &place, &right).map(|()| right)?,
    };
    Ok(keep(place, result))
}

#[inline(never)]
fn update(
    cx: &mut Context<'_>,
    place: &Place,
    operator: BinaryOperator,
    (right, ty): (&[Value], TypeId),
    yields: Yields,
) -> Result<Values> {
    let old = place::read(cx, place)?;
    let left = convert(cx, old.clone(), place.ty, ty)?;
    let result = operators::binary(cx, operator, ty, &left, right);
    let new = convert(cx, result, ty, place.ty)?;
    place::write(cx, place, &new)?;
    Ok(if yields == Yields::Old { old } else { new })
}
