//! Writes the text form. Dead code is left out.

use std::fmt::{self, Formatter};

use hlslc_base::id::IdVec;
use hlslc_base::scalar::half_to_float;

use super::fields::{MARK_NAMES, spell, type_name};
use crate::analysis::Liveness;
use crate::function::{Access, Function, Module, Value};
use crate::op::Op;
use crate::types::Type;

impl fmt::Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (id, resource) in self.interface.resources.enumerate() {
            writeln!(f, "; object {} is {}", id.index(), resource.name)?;
        }
        self.bodies.iter().try_for_each(|body| write!(f, "; {:?}\n{}", body.phase, body.function))
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (id, array) in self.storage.arrays.enumerate() {
            write!(f, "array {} is {} by {}", id.index(), array.rows, array.columns)?;
            array.table.iter().flat_map(|table| table.iter()).try_for_each(|bits| write!(f, " {bits:#x}"))?;
            writeln!(f)?;
        }
        for (id, shared) in self.storage.shared.enumerate() {
            writeln!(f, "shared {} is {} by {}", id.index(), shared.elements, shared.stride)?;
        }
        let mut printer = Printer { function: self, names: IdVec::filled(self.size(), 0) };
        let shown = printer.name_live_values();
        let mut depth = 0;
        for value in shown {
            let op = self[value].op;
            depth -= usize::from(matches!(op, Op::Else | Op::Case | Op::End));
            write!(f, "{:1$}", "", 2 * depth)?;
            printer.instruction(f, value)?;
            depth += usize::from(op.opens_construct() || matches!(op, Op::Else | Op::Case));
        }
        Ok(())
    }
}

struct Printer<'a> {
    function: &'a Function,
    names: IdVec<Value, usize>,
}

impl Printer<'_> {
    /// Gives the instructions to show. Free values come first, as they are in no region.
    fn name_live_values(&mut self) -> Vec<Value> {
        let function = self.function;
        let liveness = Liveness::of(function);
        let mut in_live_construct = Vec::new();
        let mut shown: Vec<Value> = function
            .values()
            .filter(|&value| match function[value].op {
                Op::Else | Op::Case => in_live_construct.last() == Some(&true),
                Op::End => in_live_construct.pop() == Some(true),
                op if op.opens_construct() => {
                    in_live_construct.push(liveness.is_live(value));
                    liveness.is_live(value)
                }
                _ => liveness.is_live(value) && function.wide_constant(value).is_none(),
            })
            .collect();
        shown.sort_by_key(|&value| !function[value].is_free());
        for (name, &value) in shown.iter().filter(|&&value| has_name(function, value)).enumerate() {
            self.names[value] = name;
        }
        shown
    }

    fn instruction(&self, f: &mut Formatter<'_>, value: Value) -> fmt::Result {
        let instruction = &self.function[value];
        if has_name(self.function, value) {
            write!(f, "%{}", self.names[value])?;
            match instruction.ty {
                Type::Void => f.write_str(" = ")?,
                ty => write!(f, ": {} = ", type_name(ty))?,
            }
        }
        for (_, name) in MARK_NAMES.iter().filter(|(mark, _)| instruction.marks.contains(*mark)) {
            write!(f, "{name} ")?;
        }
        f.write_str(instruction.op.name())?;
        let fields: Vec<String> = instruction.op.fields().iter().filter_map(|&it| spell(instruction, it)).collect();
        if !fields.is_empty() {
            write!(f, "<{}>", fields.join(" "))?;
        }
        if instruction.op.is_access() {
            let access = self.function.access(value);
            for (name, part) in Access::PART_NAMES.iter().zip(access.parts()).filter(|(_, part)| !part.is_empty()) {
                write!(f, " {name}")?;
                self.operands(f, part)?;
            }
        } else if instruction.op != Op::End {
            self.operands(f, self.function.operands(value))?;
        }
        writeln!(f)
    }

    fn operands(&self, f: &mut Formatter<'_>, operands: &[Value]) -> fmt::Result {
        for (index, &operand) in operands.iter().enumerate() {
            f.write_str(if index == 0 { " " } else { ", " })?;
            match (self.function.wide_constant(operand), self.function[operand].ty) {
                (None, _) => write!(f, "%{}", self.names[operand]),
                (Some(bits), Type::Bool) => write!(f, "{}", bits != 0),
                (Some(bits), Type::Float) if f32::from_bits(bits as u32).is_nan() => write!(f, "nan:{bits:#x}"),
                (Some(bits), Type::Float) => write!(f, "{:?}", f32::from_bits(bits as u32)),
                (Some(bits), Type::Double) => write!(f, "{:?}L", f64::from_bits(bits)),
                (Some(bits), Type::Half) => write!(f, "{:?}h", half_to_float(bits as u32)),
                (Some(bits), Type::Int16) => write!(f, "{}i16", bits as i16),
                (Some(bits), Type::Int64) => write!(f, "{}i64", bits as i64),
                (Some(bits), _) => write!(f, "{}", bits as i32),
            }?;
        }
        Ok(())
    }
}

fn has_name(function: &Function, value: Value) -> bool {
    function[value].ty != Type::Void || function[value].op.opens_construct()
}
