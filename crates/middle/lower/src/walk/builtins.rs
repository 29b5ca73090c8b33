//! Evaluates the arguments of intrinsics and methods, and stores their `out` ones.

use hlslc_ir::{Access, Instruction, Op, Type, Value};
use hlslc_sema::intrinsic::{Atomic, Intrinsic};
use hlslc_sema::layout::{Layout, Packing};
use hlslc_sema::method::{Method, MethodCall};
use hlslc_sema::tree::{Argument, Direction, Expression, ExpressionId};
use hlslc_sema::types::{Majority, Object, ObjectKind, TypeId};

use super::call::store_output;
use super::expression::{evaluate, scalar};
use super::locate::locate_target;
use super::unrolling::note_needed_constant;
use super::walker::Walker;
use super::{link, mesh, search};
use crate::emit::{Values, ir_type, is_unset};
use crate::entry::geometry;
use crate::error::{Result, fail, message};
use crate::intrinsics::{Answer, Arguments, Call, atomic, buffer_method, texture_method};
use crate::lvalue::{Lvalue, Memory, Root, byte_offset};

#[inline(never)]
pub fn intrinsic(cx: &mut Walker<'_>, node: &Expression, which: Intrinsic, arguments: &[Argument]) -> Result<Values> {
    if let Intrinsic::Interlocked(kind) = which {
        return interlocked(cx, node, kind, arguments).map(|()| Values::new());
    }
    match which {
        Intrinsic::Ray(call) => return link::ray(cx, node, call, arguments),
        Intrinsic::MeshCounts => return mesh::set_counts(cx, node.location, arguments).map(|()| Values::new()),
        Intrinsic::DispatchMesh => return mesh::dispatch(cx, node.location, arguments).map(|()| Values::new()),
        Intrinsic::Search(call) => return search::method(cx, node, call, arguments),
        _ => {}
    }
    let mut call = Call { intrinsic: which, result: node.ty, arguments, operands: Default::default() };
    for argument in arguments.iter().filter(|argument| argument.direction == Direction::In) {
        call.operands.push(evaluate(cx, argument.value)?);
    }
    cx.code.begin_operation(node.location);
    match which {
        Intrinsic::AddressLoad(alignment, majority) | Intrinsic::AddressStore(alignment, majority) => {
            at_address(cx, &call, alignment, majority)
        }
        _ => finish_intrinsic(cx, &call),
    }
}

/// Loads from the device's memory, or stores there if the call has a value.
#[cold]
#[inline(never)]
fn at_address(cx: &mut Walker<'_>, call: &Call<'_>, alignment: u8, majority: Majority) -> Result<Values> {
    let ty = call.arguments.get(1).map_or(call.result, |stored| stored.ty);
    if !cx.types.has_numbers(ty) {
        return Ok(Values::new());
    }
    let memory =
        Instruction::of(Op::DeviceMemory).with_layout(cx.code.describe(ty, majority)).with_alignment(alignment);
    let (object, layout) = (cx.code.builder.emit(memory, &[]), Layout { ty, majority, packing: Packing::Tight });
    let memory = Memory { object, element: Some(call.operands[0][0]), layout, is_writable: true };
    let lvalue = Lvalue::new(Root::Memory(memory), ty);
    match call.operands.get(1) {
        Some(stored) => cx.write(&lvalue, stored).map(|()| Values::new()),
        None => cx.read(&lvalue),
    }
}

#[inline(never)]
fn finish_intrinsic(cx: &mut Walker<'_>, call: &Call<'_>) -> Result<Values> {
    let (mut values, &Call { result, arguments, .. }) = (call.expand(&mut cx.code)?, call);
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
fn interlocked(cx: &mut Walker<'_>, node: &Expression, kind: Atomic, arguments: &[Argument]) -> Result<()> {
    let target = locate_target(cx, arguments[0].value)?;
    let operands = arguments.iter().filter(|argument| argument.direction == Direction::In);
    let data = operands.map(|argument| scalar(cx, argument.value)).collect::<Result<Values>>()?;
    cx.code.begin_operation(node.location);
    let (resource, coordinates, level) = match target.root {
        Root::Texel(texel) => (texel.resource, texel.access().coordinates.into(), texel.level),
        Root::Memory(memory) if memory.is_writable => {
            let (offset, anchor) = byte_offset(&mut cx.code, &target, memory);
            let object = cx.code[memory.object];
            let is_raw = object.op == Op::Shared && cx.code.storage.shared[object.shared()].stride == 0;
            let element = if is_raw { None } else { memory.element };
            (memory.object, element.into_iter().chain([offset]).collect::<Values>(), anchor)
        }
        Root::Overrun => (cx.code.builder.poison(Type::Object), Values::from_slice(&[cx.code.zero()]), None),
        _ if target.parameter(cx.program).is_some_and(|it| cx.code.needs.pass_by_reference(it)) => return Ok(()),
        _ => return fail(message::bad_atomic_target(node.location)),
    };
    let access =
        Access { resource: Some(resource), coordinates: &coordinates, level, data: &data, ..Access::default() };
    let old = atomic(&mut cx.code, kind, arguments[1].ty, &access);
    let Some(output) = arguments.last().filter(|argument| argument.direction == Direction::Out) else { return Ok(()) };
    let old = cx.code.builder.convert(Op::Bitcast, ir_type(output.ty), old);
    store_output(cx, output, &[old])
}

#[inline(never)]
pub fn method(cx: &mut Walker<'_>, node: &Expression, call: &MethodCall) -> Result<Values> {
    let arguments = cx.nested(|cx| method_arguments(cx, call, node.ty))?;
    cx.code.begin_operation(node.location);
    finish_method(cx, arguments)
}

#[inline(never)]
fn finish_method(cx: &mut Walker<'_>, arguments: Arguments<'_>) -> Result<Values> {
    let (&Arguments { call, result, resource, .. }, ports) = (&arguments, &mut cx.store.ports);
    let Answer { values, status } = match arguments.object.kind {
        ObjectKind::Stream(_) if call.method == Method::Append => {
            return geometry::append(ports, &mut cx.code, resource, arguments.value).map(|()| Values::new());
        }
        ObjectKind::Stream(_) => return geometry::restart_strip(ports, &mut cx.code, resource).map(|()| Values::new()),
        ObjectKind::Texture(dimension, _) => texture_method(&mut cx.code, dimension, arguments),
        _ => buffer_method(&mut cx.store, &mut cx.code, &arguments)?,
    };
    if let Some(argument) = call.status {
        // As in fxc, the variable already holds what `CheckAccessFullyMapped` says of it.
        let is_mapped = match status {
            Some(status) => cx.code.builder.unary(Op::IsMapped, status),
            None => cx.code.builder.bool(true),
        };
        let status = if cx.code.target.mapped_is_one {
            let [one, zero] = [1, 0].map(|bits| cx.code.builder.int(bits));
            cx.code.builder.select(is_mapped, one, zero)
        } else {
            cx.code.builder.convert(Op::Bitcast, Type::Int, is_mapped)
        };
        store_output(cx, &argument, &[status])?;
    }
    for (argument, &value) in cx.program[call.outputs].iter().zip(&values) {
        store_output(cx, argument, &[value])?;
    }
    Ok(if cx.types.components(result) == 0 { Values::new() } else { values })
}

#[inline(never)]
fn method_arguments<'a>(cx: &mut Walker<'_>, call: &'a MethodCall, result: TypeId) -> Result<Arguments<'a>> {
    fn optional(cx: &mut Walker<'_>, argument: Option<ExpressionId>) -> Result<Values> {
        argument.map_or(Ok(Values::new()), |argument| evaluate(cx, argument))
    }
    fn single(cx: &mut Walker<'_>, argument: Option<ExpressionId>) -> Result<Option<Value>> {
        argument.map(|argument| scalar(cx, argument)).transpose()
    }
    let (resource, object) = used_object(cx, call.object)?;
    let sampler = call.sampler.map(|sampler| used_object(cx, sampler)).transpose()?.map(|(sampler, _)| sampler);
    let (at, compare, level) = (optional(cx, call.coordinates)?, single(cx, call.compare)?, single(cx, call.level)?);
    let value = optional(cx, call.value)?;
    let gradients =
        [optional(cx, call.gradients.map(|both| both[0]))?, optional(cx, call.gradients.map(|both| both[1]))?];
    let mut offsets = Values::new();
    for &offset in &cx.program[call.offsets] {
        offsets.extend(evaluate(cx, offset)?);
        if !matches!(call.method, Method::Gather(_) | Method::GatherCmp(_)) {
            note_needed_constant(cx, offset, message::offset_unrolls);
        }
    }
    let clamp = single(cx, call.clamp)?;
    Ok(Arguments { call, result, resource, object, sampler, at, level, compare, value, gradients, offsets, clamp })
}

/// Evaluates an object that is about to be used.
pub fn used_object(cx: &mut Walker<'_>, expression: ExpressionId) -> Result<(Value, Object)> {
    let object = cx.types.object(cx.program.type_of(expression)).expect("only objects have methods");
    let value = scalar(cx, expression)?;
    if !is_unset(&cx.code, value) {
        return Ok((value, object));
    }
    let error = message::object_uninitialized(cx.program[expression].location);
    // fxc minds a sampler even if nothing uses the sample.
    if matches!(object.kind, ObjectKind::Sampler(_) | ObjectKind::ComparisonSampler) && cx.code.is_reachable() {
        return fail(error);
    }
    Ok((cx.code.builder.faulty(Type::Object, error), object))
}
