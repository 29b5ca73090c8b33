//! The steps and the values of ray queries.

use hlslc_bitcode::{TypeId, ValueId};
use hlslc_ir::{SearchOp, Type, Value};

use super::code::{Arguments, arguments, llvm_type};
use super::context::Context;
use super::values::{get, handle};
use crate::immediate::{QUERY_STEPS, QUERY_VALUES};
use crate::operation::Operation;

#[cold]
pub fn write(cx: &mut Context<'_>, op: SearchOp, value: Value) -> ValueId {
    let function = cx.function;
    let (instruction, operands) = (function[value], function.operands(value));
    match op {
        SearchOp::NewQuery => cx.code.call(Operation::AllocateRayQuery, TypeId::VOID, &arguments![instruction.bits()]),
        SearchOp::QueryValue => {
            let (_, both) = QUERY_VALUES.iter().find(|row| row.0 == instruction.query_value()).expect("it has a row");
            let (operation, place) =
                (both[usize::from(function.constant(operands[1]) == Some(1))], instruction.place());
            let (query, cell) = (get(cx, operands[0]), arguments![place / 4, place % 4]);
            let cell = &cell[cell.len() + 1 - operation.class().parameters.len()..];
            cx.code.call(operation, llvm_type(instruction.ty), &[&arguments![query], cell].concat())
        }
        _ => {
            let &(_, operation) = QUERY_STEPS.iter().find(|row| row.0 == instruction.op).expect("it has a row");
            let argument = |&it: &Value| if function[it].ty == Type::Object { handle(cx, it) } else { get(cx, it) };
            let arguments: Arguments = operands.iter().map(argument).map(Into::into).collect();
            cx.code.call(operation, if op == SearchOp::Proceed { TypeId::I1 } else { TypeId::VOID }, &arguments)
        }
    }
}
