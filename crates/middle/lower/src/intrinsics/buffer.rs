//! The methods of raw and structured buffers.

use hlslc_ir::{Access, Address, Function, Instruction, Op, Range, Type, Value};
use hlslc_sema::layout::{Layout, Packing};
use hlslc_sema::method::{Method, MethodCall};
use hlslc_sema::types::TypeId;

use super::method::{Answer, Arguments};
use super::system::atomic;
use crate::emit::{Emitter, Lanes, Values, ir_type};
use crate::error::Result;
use crate::lvalue::{Lvalue, Root, Store, read, write};

pub fn buffer_method(
    store: &mut Store,
    code: &mut Emitter<'_>,
    result: TypeId,
    call: &MethodCall,
    arguments: &Arguments,
) -> Result<Answer> {
    let (buffer, object, zero) = (arguments.resource, arguments.object, code.builder.zero());
    let at = arguments.coordinates.first().copied().unwrap_or(zero);
    let (element, offset) = if call.method == Method::Load { (at, zero) } else { (zero, at) };
    let (near, skipped) = shared_offset(&code.builder, offset);
    let address = |word| Address { object: buffer, element, offset: near, word: skipped / 4 + word };
    let values = match call.method {
        Method::Load => {
            let mut lvalue = Lvalue::element(buffer, object, element);
            if let (Root::Memory(memory), false) = (&mut lvalue.root, code.target.has_typed_buffers) {
                memory.layout.packing = Packing::TightRows;
            }
            read(store, code, &lvalue)?
        }
        Method::LoadWords => {
            let op = if object.kind.register_letter() == Some(b'u') { Op::LoadMemory } else { Op::LoadBuffer };
            (0..code.types.components(result)).map(|word| code.builder.load(op, Type::Int, address(word))).collect()
        }
        Method::StoreWords => {
            (0..).zip(&arguments.value).for_each(|(word, &value)| code.builder.store(address(word), value));
            Values::new()
        }
        Method::Interlocked(kind) => {
            let data: Values = arguments.compare.into_iter().chain(arguments.value.iter().copied()).collect();
            let ty = call.value.map_or(TypeId::UINT, |value| code.program.type_of(value));
            let access = Access { resource: Some(buffer), coordinates: &[offset], data: &data, ..Access::default() };
            let old = [atomic(code, kind, ty, &access)];
            let ty = output_type(code, call);
            Lanes(&mut code.builder).bitcast(ty, &old)
        }
        Method::IncrementCounter => Values::from_slice(&[count(code, Op::IncrementCounter, buffer)]),
        Method::DecrementCounter => Values::from_slice(&[count(code, Op::DecrementCounter, buffer)]),
        Method::Append => {
            let last = Lvalue::element(buffer, object, count(code, Op::IncrementCounter, buffer));
            write(store, code, &last, &arguments.value)?;
            Values::new()
        }
        Method::Consume => {
            let last = Lvalue::element(buffer, object, count(code, Op::DecrementCounter, buffer));
            read(store, code, &last)?
        }
        _ => dimensions(code, call, arguments),
    };
    Ok(Answer { values, status: call.status.map(|_| code.builder.load(Op::BufferStatus, Type::Int, address(0))) })
}

fn count(code: &mut Emitter<'_>, op: Op, buffer: Value) -> Value {
    code.builder.emit(Instruction::new(op, Type::Int), &[buffer])
}

fn output_type(code: &Emitter<'_>, call: &MethodCall) -> Type {
    code.program[call.outputs].first().map_or(Type::Int, |output| ir_type(output.ty))
}

/// The length, and the stride if that is asked for.
fn dimensions(code: &mut Emitter<'_>, call: &MethodCall, arguments: &Arguments) -> Values {
    let resource = Access { resource: Some(arguments.resource), ..Access::default() };
    let mut values = Values::from_slice(&[code.builder.access(Instruction::of(Op::BufferSize), &resource)]);
    if call.outputs.len() > 1 && code.target.has_typed_buffers {
        values.push(code.builder.access(Instruction::of(Op::BufferStride), &resource));
    } else if call.outputs.len() > 1 {
        let layout =
            Layout { ty: arguments.object.element, majority: arguments.object.majority, packing: Packing::Tight };
        values.push(code.builder.int(layout.size(code.types)));
    }
    match output_type(code, call) {
        Type::Int => values,
        ty => Lanes(&mut code.builder).convert(Op::UToF, ty, &values),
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
