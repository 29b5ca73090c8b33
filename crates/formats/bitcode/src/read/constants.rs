//! Reads a block of constants, in which one may refer to a later one.

use hlslc_container::{Result, present, require};

use super::stream::{Record, Stream, signed};
use super::tables::{NESTING, Tables, operator, unknown};
use crate::codes::{block, constant};
use crate::instruction::{CastOp, ValueId};
use crate::module::Module;
use crate::types::{Type, TypeId};
use crate::value::Constant;

const MISFIT: &str = "a constant does not fit its type";

enum Slot {
    Made(ValueId),
    /// Its operands are numbers of values.
    Waiting {
        ty: TypeId,
        form: Form,
        operands: Vec<u64>,
    },
}

#[derive(Clone, Copy)]
enum Form {
    Aggregate,
    Cast(CastOp),
    Gep { inbounds: bool },
}

pub fn read_constants(stream: &mut Stream, module: &mut Module, tables: &mut Tables) -> Result<()> {
    let (mut block, mut ty, mut slots) = (stream.enter(block::CONSTANTS)?, TypeId::I32, Vec::new());
    while let Some((code, mut record)) = stream.next_record(&mut block)? {
        if code == constant::SET_TYPE {
            ty = tables.ty(record.next()?)?;
            require(ty != TypeId::VOID, MISFIT)?;
        } else {
            slots.push(read_constant(module, ty, code, record)?);
        }
    }
    let mut block = Constants { module, tables, slots };
    let values = (0..block.slots.len()).map(|index| block.make(index)).collect::<Result<Vec<_>>>()?;
    tables.values.extend(values);
    Ok(())
}

fn read_constant(module: &mut Module, ty: TypeId, code: u64, mut record: Record) -> Result<Slot> {
    let waiting = |form, operands| Ok(Slot::Waiting { ty, form, operands });
    Ok(Slot::Made(match (code, module[ty]) {
        (constant::NULL, _) => module.zero(ty),
        (constant::UNDEF, _) => module.undef(ty),
        (constant::INTEGER, Type::Int { .. }) => module.scalar(ty, signed(record.next()?) as u64),
        (constant::FLOAT, _) if ty.is_float() => module.scalar(ty, record.next()?),
        (
            constant::DATA | constant::STRING | constant::ZERO_ENDED_STRING,
            Type::Array { element, length } | Type::Vector { element, length },
        ) => {
            let mask = u64::MAX >> (64 - present(module.types.bits(element), MISFIT)?);
            let end = if code == constant::ZERO_ENDED_STRING { Some(0) } else { None };
            let elements: Vec<_> = record.0.iter().map(|bits| bits & mask).chain(end).collect();
            require(elements.len() == length as usize && element != TypeId::I1, MISFIT)?;
            module.data(ty, &elements)
        }
        (constant::AGGREGATE, _) => return waiting(Form::Aggregate, record.0.to_vec()),
        (constant::CAST, _) => {
            let [op, _, value] = record.take()?;
            return waiting(Form::Cast(operator(CastOp::ALL, CastOp::code, op)?), vec![value]);
        }
        (constant::GEP | constant::INBOUNDS_GEP, _) => {
            // Each operand follows its type, and the type that is pointed to may come before all.
            let operands = record.0.iter().skip(1 + record.0.len() % 2).step_by(2).copied().collect();
            return waiting(Form::Gep { inbounds: code == constant::INBOUNDS_GEP }, operands);
        }
        _ => return Err(unknown("kind of constant", code)),
    }))
}

struct Constants<'a> {
    module: &'a mut Module,
    tables: &'a mut Tables,
    slots: Vec<Slot>,
}

impl Constants<'_> {
    /// Makes a constant of the block, after those that it waits for.
    fn make(&mut self, index: usize) -> Result<ValueId> {
        let mut stack = vec![(index, Vec::new())];
        loop {
            require(stack.len() <= NESTING.into(), "its constants nest too deeply")?;
            let (index, made) = stack.last_mut().expect("the last one returns");
            let value = match self.slots[*index] {
                Slot::Made(value) => value,
                Slot::Waiting { ty, form, ref operands } => {
                    if let Some(&number) = operands.get(made.len()) {
                        match number.checked_sub(self.tables.values.len() as u64) {
                            Some(own) if own < self.slots.len() as u64 => stack.push((own as usize, Vec::new())),
                            _ => made.push(self.tables.value(number)?),
                        }
                        continue;
                    }
                    self.combine(ty, form, made)?
                }
            };
            self.slots[*index] = Slot::Made(value);
            stack.pop();
            match stack.last_mut() {
                Some((_, made)) => made.push(value),
                None => return Ok(value),
            }
        }
    }

    fn combine(&mut self, ty: TypeId, form: Form, operands: &[ValueId]) -> Result<ValueId> {
        let module = &mut *self.module;
        require(operands.iter().all(|&operand| !module[operand].kind.is_local()), "a constant has a variable in it")?;
        let value = match form {
            Form::Aggregate => {
                let length = match module[ty] {
                    Type::Array { length, .. } | Type::Vector { length, .. } => Some(length as usize),
                    Type::Struct { fields, .. } => Some(module.types[fields].len()),
                    _ => None,
                };
                let fits =
                    |(index, &member): (u64, &ValueId)| module.types.member(ty, index) == Some(module[member].ty);
                require(length == Some(operands.len()) && (0..).zip(operands).all(fits), MISFIT)?;
                module.aggregate(ty, operands)
            }
            Form::Cast(op) => module.constant(ty, Constant::Cast { op, value: operands[0] }),
            Form::Gep { inbounds } => present(module.constant_gep(inbounds, operands), MISFIT)?,
        };
        require(module[value].ty == ty, MISFIT)?;
        let depths = &mut self.tables.depths;
        let depth = operands.iter().filter_map(|operand| depths.get(operand)).max().map_or(1, |depth| depth + 1);
        depths.insert(value, depth);
        require(depth <= NESTING, "its constants nest too deeply")?;
        Ok(value)
    }
}
