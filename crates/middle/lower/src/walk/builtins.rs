//! Evaluates the arguments of intrinsics and methods, and stores their `out` ones.

use hlslc_diagnostics::message::lower as message;
use hlslc_ir::{Access, Op, Type, Value};
use hlslc_sema::intrinsic::{Atomic, Intrinsic};
use hlslc_sema::method::{Method, MethodCall};
use hlslc_sema::tree::{Argument, Direction, Expression, ExpressionId};
use hlslc_sema::types::{Object, ObjectKind, TypeId};

use super::call::store_output;
use super::expression::{evaluate, scalar};
use super::locate::locate_target;
use super::walker::Walker;
use crate::emit::{Values, ir_type, is_unset};
use crate::entry::geometry;
use crate::error::{Result, fail};
use crate::intrinsics::{Answer, Arguments, Operands, atomic, buffer_method, debug, expand_intrinsic, texture_method};
use crate::lvalue::{Root, byte_offset};

#[inline(never)]
pub fn call_intrinsic(
    cx: &mut Walker<'_>,
    node: &Expression,
    intrinsic: Intrinsic,
    arguments: &[Argument],
) -> Result<Values> {
    if let Intrinsic::Interlocked(kind) = intrinsic {
        return interlocked(cx, node, kind, arguments).map(|()| Values::new());
    }
    let mut operands = Operands::new();
    for argument in arguments.iter().filter(|argument| argument.direction == Direction::In) {
        operands.push(evaluate(cx, argument.value)?);
    }
    cx.code.begin_operation(node.location);
    finish_intrinsic(cx, node.ty, intrinsic, arguments, &operands)
}

#[inline(never)]
fn finish_intrinsic(
    cx: &mut Walker<'_>,
    result: TypeId,
    intrinsic: Intrinsic,
    arguments: &[Argument],
    operands: &Operands,
) -> Result<Values> {
    cx.code.spend(operands.iter().map(|operand| operand.len() as u32).sum())?;
    if matches!(intrinsic, Intrinsic::Printf | Intrinsic::Errorf | Intrinsic::Abort) {
        return debug::expand(&mut cx.code, intrinsic, arguments, operands).map(|()| Values::new());
    }
    let ty = arguments.first().map_or(result, |argument| argument.ty);
    let mut values = cx.code.with_precision(ty, |code| expand_intrinsic(code, intrinsic, ty, result, operands))?;
    // The values of the `out` arguments follow the result.
    let count = cx.types.components(result) as usize;
    let mut rest = &values[count..];
    for argument in arguments.iter().filter(|argument| argument.direction == Direction::Out) {
        let (output, after) = rest.split_at(cx.types.components(argument.ty) as usize);
        store_output(cx, argument, output)?;
        rest = after;
    }
    values.truncate(count);
    Ok(values)
}

#[inline(never)]
pub fn interlocked(cx: &mut Walker<'_>, node: &Expression, kind: Atomic, arguments: &[Argument]) -> Result<()> {
    let target = locate_target(cx, arguments[0].value)?;
    let operands = arguments.iter().filter(|argument| argument.direction == Direction::In);
    let data = operands.map(|argument| scalar(cx, argument.value)).collect::<Result<Values>>()?;
    cx.code.begin_operation(node.location);
    let (resource, coordinates, level) = match target.root {
        Root::Texel(texel) => (texel.resource, texel.coordinates().into(), None),
        Root::Memory(memory) if memory.is_writable => {
            let (offset, anchor) = byte_offset(&mut cx.code, &target, memory);
            let is_raw = cx.code.builder[memory.object].op == Op::Shared
                && cx.code.builder.storage.shared[cx.code.builder[memory.object].shared()].stride == 0;
            (memory.object, memory.element.filter(|_| !is_raw).into_iter().chain([offset]).collect::<Values>(), anchor)
        }
        Root::Overrun => (cx.code.builder.poison(Type::Object), Values::from_slice(&[cx.code.builder.zero()]), None),
        _ => {
            if target.parameter(cx.program).is_some_and(|parameter| cx.code.needs.pass_by_reference(parameter)) {
                return Ok(());
            }
            return fail(message::bad_atomic_target(node.location));
        }
    };
    let access =
        Access { resource: Some(resource), coordinates: &coordinates, level, data: &data, ..Access::default() };
    let old = atomic(&mut cx.code, kind, arguments[1].ty, &access);
    let output = arguments.last().filter(|argument| argument.direction == Direction::Out);
    output.map_or(Ok(()), |output| {
        let old = cx.code.builder.convert(Op::Bitcast, ir_type(output.ty), old);
        store_output(cx, output, &[old])
    })
}

#[inline(never)]
pub fn call_method(cx: &mut Walker<'_>, node: &Expression, call: &MethodCall) -> Result<Values> {
    let arguments = cx.nested(|cx| method_arguments(cx, call))?;
    cx.code.begin_operation(node.location);
    finish_method(cx, node, call, arguments)
}

#[inline(never)]
fn finish_method(cx: &mut Walker<'_>, node: &Expression, call: &MethodCall, arguments: Arguments) -> Result<Values> {
    let Answer { values, status } = match (arguments.object.kind, call.method) {
        (ObjectKind::Stream(_), method) => {
            match method {
                Method::Append => {
                    geometry::append(&mut cx.store.ports, &mut cx.code, arguments.resource, arguments.value)?
                }
                _ => geometry::restart_strip(&mut cx.store.ports, &mut cx.code, arguments.resource)?,
            }
            return Ok(Values::new());
        }
        (ObjectKind::Texture(dimension, _), _) => texture_method(&mut cx.code, node.ty, call, dimension, arguments),
        _ => buffer_method(&mut cx.store, &mut cx.code, node.ty, call, &arguments)?,
    };
    if let Some((argument, status)) = call.status.zip(status) {
        // As in fxc, the variable already holds what `CheckAccessFullyMapped` says of it.
        let is_mapped = cx.code.builder.unary(Op::IsMapped, status);
        let status = cx.code.builder.convert(Op::Bitcast, Type::Int, is_mapped);
        store_output(cx, &argument, &[status])?;
    }
    for (argument, &value) in cx.program[call.outputs].iter().zip(&values) {
        store_output(cx, argument, &[value])?;
    }
    Ok(if cx.types.components(node.ty) == 0 { Values::new() } else { values })
}

#[inline(never)]
fn method_arguments(cx: &mut Walker<'_>, call: &MethodCall) -> Result<Arguments> {
    fn optional(cx: &mut Walker<'_>, argument: Option<ExpressionId>) -> Result<Values> {
        argument.map_or(Ok(Values::new()), |argument| evaluate(cx, argument))
    }
    fn single(cx: &mut Walker<'_>, argument: Option<ExpressionId>) -> Result<Option<Value>> {
        argument.map(|argument| scalar(cx, argument)).transpose()
    }
    let (resource, object) = used_object(cx, call.object)?;
    let sampler = call.sampler.map(|sampler| used_object(cx, sampler)).transpose()?.map(|(sampler, _)| sampler);
    let (coordinates, level, compare) =
        (optional(cx, call.coordinates)?, single(cx, call.level)?, single(cx, call.compare)?);
    let value = optional(cx, call.value)?;
    let gradients =
        [optional(cx, call.gradients.map(|both| both[0]))?, optional(cx, call.gradients.map(|both| both[1]))?];
    let mut offsets = Values::new();
    for &offset in &cx.program[call.offsets] {
        offsets.extend(evaluate(cx, offset)?);
    }
    let clamp = single(cx, call.clamp)?;
    Ok(Arguments { resource, object, sampler, coordinates, level, compare, value, gradients, offsets, clamp })
}

/// Evaluates an object that is about to be used.
pub fn used_object(cx: &mut Walker<'_>, expression: ExpressionId) -> Result<(Value, Object)> {
    let object = cx.types.object(cx.program.type_of(expression)).expect("only objects have methods");
    let value = scalar(cx, expression)?;
    if !is_unset(&cx.code.builder, value) {
        return Ok((value, object));
    }
    let error = message::object_uninitialized(cx.program[expression].location);
    // fxc minds a sampler even if nothing uses the sample.
    if matches!(object.kind, ObjectKind::Sampler(_) | ObjectKind::ComparisonSampler) && cx.code.is_reachable() {
        return fail(error);
    }
    Ok((cx.code.builder.faulty(Type::Object, error), object))
}
