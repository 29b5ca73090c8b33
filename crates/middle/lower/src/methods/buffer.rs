//! The methods of raw and structured buffers.

use hlslc_ir::{Access, Address, Function, Instruction, Op, Range, Type, Value};
use hlslc_sema::layout::{Layout, Packing};
use hlslc_sema::method::{Method, MethodCall};
use hlslc_sema::types::TypeId;

use super::{Arguments, Outcome};
use crate::context::{Context, Values, ir_type};
use crate::error::Result;
use crate::intrinsics::atomic;
use crate::lanes::Lanes;
use crate::place::{self, Place, Root};

pub(super) fn call(cx: &mut Context<'_>, result: TypeId, call: &MethodCall, arguments: &Arguments) -> Result<Outcome> {
    let (buffer, object, zero) = (arguments.resource, arguments.object, cx.builder.zero());
    let at = arguments.coordinates.first().copied().unwrap_or(zero);
    let (element, offset) = if call.method == Method::Load { (at, zero) } else { (zero, at) };
    let (near, skipped) = shared_offset(&cx.builder, offset);
    let address = |word| Address { object: buffer, element, offset: near, word: skipped / 4 + word };
    let values = match call.method {
        Method::Load => {
            let mut place = Place::element(buffer, object, element);
            if let (Root::Memory(memory), false) = (&mut place.root, cx.options.typed_buffers) {
                memory.layout.packing = Packing::TightRows;
            }
            place::read(cx, &place)?
        }
        Method::LoadWords => {
            let op = if object.kind.register_letter() == Some(b'u') { Op::LoadMemory } else { Op::LoadBuffer };
            (0..cx.types.components(result)).map(|word| cx.builder.load(op, Type::Int, address(word))).collect()
        }
        Method::StoreWords => {
            (0..).zip(&arguments.value).for_each(|(word, &value)| cx.builder.store(address(word), value));
            Values::new()
        }
        Method::Interlocked(kind) => {
            let data: Values = arguments.compare.into_iter().chain(arguments.value.iter().copied()).collect();
            let ty = call.value.map_or(TypeId::UINT, |value| cx.program.type_of(value));
            let access = Access { resource: Some(buffer), coordinates: &[offset], data: &data, ..Access::default() };
            let old = [atomic(cx, kind, ty, &access)];
            let ty = output_type(cx, call);
            Lanes(&mut cx.builder).bitcast(ty, &old)
        }
        Method::IncrementCounter => Values::from_slice(&[count(cx, Op::IncrementCounter, buffer)]),
        Method::DecrementCounter => Values::from_slice(&[count(cx, Op::DecrementCounter, buffer)]),
        Method::Append => {
            let last = Place::element(buffer, object, count(cx, Op::IncrementCounter, buffer));
            place::write(cx, &last, &arguments.value)?;
            Values::new()
        }
        Method::Consume => {
            let last = Place::element(buffer, object, count(cx, Op::DecrementCounter, buffer));
            place::read(cx, &last)?
        }
        _ => dimensions(cx, call, arguments),
    };
    Ok(Outcome { values, status: call.status.map(|_| cx.builder.load(Op::BufferStatus, Type::Int, address(0))) })
}

fn count(cx: &mut Context<'_>, op: Op, buffer: Value) -> Value {
    cx.builder.emit(Instruction::new(op, Type::Int), &[buffer])
}

fn output_type(cx: &Context<'_>, call: &MethodCall) -> Type {
    cx.program[call.outputs].first().map_or(Type::Int, |output| ir_type(output.ty))
}

/// The length, and the stride if that is asked for.
fn dimensions(cx: &mut Context<'_>, call: &MethodCall, arguments: &Arguments) -> Values {
    let resource = Access { resource: Some(arguments.resource), ..Access::default() };
    let mut values = Values::from_slice(&[cx.builder.access(Instruction::of(Op::BufferSize), &resource)]);
    if call.outputs.len() > 1 && cx.options.typed_buffers {
        values.push(cx.builder.access(Instruction::of(Op::BufferStride), &resource));
    } else if call.outputs.len() > 1 {
        let layout =
            Layout { ty: arguments.object.element, majority: arguments.object.majority, packing: Packing::Tight };
        values.push(cx.builder.int(layout.size(cx.types)));
    }
    match output_type(cx, call) {
        Type::Int => values,
        ty => Lanes(&mut cx.builder).convert(Op::UToF, ty, &values),
    }
}

/// Words that lie close together share an offset, so that one instruction can move them. This gives it, and the bytes
/// after it. An address does not wrap, so a negative offset must not be one that those bytes make valid.
fn shared_offset(function: &Function, offset: Value) -> (Value, u32) {
    let (near, bytes) = function.split_offset(offset);
    let stride = function.matches(near, Op::IMul).and_then(|[_, stride]| function.constant(stride));
    let cannot_wrap = || stride.is_some_and(|stride| bytes < stride) || Range::of(function, near).is_natural();
    if bytes < 16 && bytes % 4 == 0 && cannot_wrap() { (near, bytes) } else { (offset, 0) }
}
