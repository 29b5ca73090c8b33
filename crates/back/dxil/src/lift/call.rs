//! The arguments of an operation, lifted and checked. They go by their positions after the operation's number.

use std::ops::Range;

use hlslc_bitcode::ValueId;
use hlslc_container::{ReadError, Result, present, require};
use hlslc_ir::{Type, Value};
use smallvec::SmallVec;

use super::context::{Context, Values};
use crate::call::Call as View;
use crate::operation::Operation;

pub struct Call<'a> {
    pub view: View<'a>,
    pub result: ValueId,
    pub operation: Operation,
    pub arguments: &'a [ValueId],
    /// The types of the fields of its result, or of the result itself.
    pub results: SmallVec<[Type; 5]>,
}

impl<'a> Call<'a> {
    pub fn new(cx: &Context<'a>, result: ValueId) -> Result<Self> {
        let module = cx.module;
        let view = View::of(module, result).ok_or(ReadError::NotBuilt("lifting unknown operations"))?;
        let View { operation, arguments, .. } = view;
        Ok(Self { view, result, operation, arguments, results: cx.part_types(module[result].ty)? })
    }

    /// The type of the result, or of its first field.
    pub fn ty(&self) -> Result<Type> {
        present(self.results.first().copied(), "a result has the wrong type")
    }

    /// The position of the parameter that has this name in the table of operations.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.operation.class().parameters.iter().position(|parameter| parameter.1 == name)
    }

    pub fn number(&self, position: usize) -> Result<u32> {
        present(self.view.word(position), "an argument must be a constant")
    }

    /// The entry of a table that a constant argument picks.
    pub fn pick<T: Copy>(&self, position: usize, table: &[T]) -> Result<T> {
        present(table.get(self.number(position)? as usize).copied(), "an operation has an unknown form")
    }

    pub fn values(&self, cx: &mut Context<'_>, positions: Range<usize>) -> Result<Values> {
        self.arguments[positions].iter().map(|&argument| cx.scalar(argument)).collect()
    }

    /// An address, a coordinate or the like, which has a fixed type. One that is left undefined is 0.
    pub fn typed(&self, cx: &mut Context<'_>, position: usize, ty: Type) -> Result<Value> {
        let argument = self.arguments[position];
        let value = if cx.module.is_undef(argument) { cx.builder.zero_of(ty) } else { cx.scalar(argument)? };
        require(cx.builder[value].ty == ty, "an argument has the wrong type")?;
        Ok(value)
    }

    pub fn int(&self, cx: &mut Context<'_>, position: usize) -> Result<Value> {
        self.typed(cx, position, Type::Int)
    }

    /// So many of those in a row.
    pub fn run(&self, cx: &mut Context<'_>, first: usize, count: u8, ty: Type) -> Result<Values> {
        (first..first + usize::from(count)).map(|position| self.typed(cx, position, ty)).collect()
    }
}
