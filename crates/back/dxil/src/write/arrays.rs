//! The arrays and tables that are indexed at run time. Each column that is read is an array of scalars.

use hlslc_base::id::IdVec;
use hlslc_bitcode::{Alignment, Global, Linkage, Predicate, TypeId, ValueId};
use hlslc_ir::{ArrayId, Op, Type, Value};

use super::code::llvm_type;
use super::context::Context;
use super::held::Held;
use super::values::{get, get_bits};

#[derive(Clone, Copy)]
struct Column {
    /// A float if only floats are read from it.
    ty: TypeId,
    variable: Option<ValueId>,
}

pub struct Arrays {
    columns: IdVec<ArrayId, [Option<Column>; 4]>,
}

impl Arrays {
    pub fn new(cx: &Context<'_>) -> Self {
        let mut columns = IdVec::filled(cx.function.storage.arrays.len(), [None::<Column>; 4]);
        if !columns.is_empty() {
            let live = cx.liveness.values().map(|value| cx.function[value]);
            for load in live.filter(|it| matches!(it.op, Op::LoadArray | Op::LoadTable)) {
                let column = &mut columns[load.array()][usize::from(load.column())];
                let is_float = load.ty == Type::Float && column.is_none_or(|it| it.ty == TypeId::FLOAT);
                *column = Some(Column { ty: if is_float { TypeId::FLOAT } else { TypeId::I32 }, variable: None });
            }
        }
        Self { columns }
    }

    /// The address of the cell, and its type. `None` if nothing reads it, or if it surely lies past the end.
    fn locate(&mut self, cx: &mut Context<'_>, value: Value) -> Option<(ValueId, TypeId)> {
        let (id, position) = (cx.function[value].array(), usize::from(cx.function[value].column()));
        let (array, column) = (&cx.function.storage.arrays[id], self.columns[id][position].as_mut()?);
        let row = get(cx, cx.function.operand(value, 0));
        if cx.code.module.as_scalar(row).is_some_and(|row| row >= array.rows.into()) {
            return None;
        }
        let variable = *column.variable.get_or_insert_with(|| {
            let module = &mut cx.code.module;
            let ty = module.types.array(column.ty, array.rows);
            let Some(table) = &array.table else { return cx.code.allocate(ty, Alignment::of_bytes(4)) };
            let cells: Vec<u64> = table.chunks(array.columns.into()).map(|row| row[position].into()).collect();
            let (name, contents) = (format!("table.{}", module.globals().count()), module.data(ty, &cells));
            let name = module.names.intern(&name);
            module.add_global(Global {
                name,
                ty,
                space: 0,
                linkage: Linkage::Internal,
                constant: true,
                unnamed_address: true,
                initializer: Some(contents),
                alignment: Alignment::of_bytes(4),
            })
        });
        Some((cx.code.element(variable, row), column.ty))
    }

    pub fn load(&mut self, cx: &mut Context<'_>, value: Value) -> Held {
        let ty = llvm_type(cx.function[value].ty);
        let Some((pointer, _)) = self.locate(cx, value) else { return cx.code.module.zero(ty).into() };
        let cell = cx.code.load(pointer);
        if ty == TypeId::I1 { cx.code.compare_with(Predicate::Ne, cell, 0) } else { cell }.into()
    }

    pub fn store(&mut self, cx: &mut Context<'_>, value: Value) {
        if let Some((pointer, ty)) = self.locate(cx, value) {
            let cell = get_bits(cx, cx.function.operand(value, 1), ty);
            cx.code.store(pointer, cell);
        }
    }
}
