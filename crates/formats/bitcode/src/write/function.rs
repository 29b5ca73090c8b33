//! Writes the body of a function.

use super::abbreviations::{BINARY, FLAGGED_BINARY, RETURN, UNREACHABLE};
use super::constants::write_constants;
use super::numbering::Numbering;
use super::stream::{Stream, signed};
use crate::codes::operand::{
    ACROSS_THREADS, EXPLICIT_ALLOCA_TYPE, EXPLICIT_CALL_TYPE, SEQUENTIALLY_CONSISTENT, TAIL_CALL,
};
use crate::codes::{block, function, metadata};
use crate::instruction::{Flags, FunctionId, Instruction, ValueId};
use crate::metadata::Attachment;
use crate::module::Module;
use crate::types::TypeId;

/// `attachments` are those of the module, in the order of the ids of their instructions.
pub fn write_body(
    stream: &mut Stream,
    module: &Module,
    numbers: &mut Numbering,
    attachments: &[Attachment],
    id: FunctionId,
) {
    let next = numbers.enter(id).into();
    let open = stream.enter(block::FUNCTION, 4);
    stream.record(function::BLOCK_COUNT, &[module[id].blocks.len() as u64]);
    write_constants(stream, module, numbers);
    let mut record = Record { module, numbers, next, fields: Vec::with_capacity(32), looks_ahead: false };
    for (value, instruction) in module.body(id) {
        record.fields.clear();
        record.looks_ahead = false;
        let code = record.fill(value, instruction);
        record.write(stream, code);
        record.next += u64::from(module[value].ty != TypeId::VOID);
    }
    let mut attached = None;
    for (position, (value, _)) in (0..).zip(module.body(id)).take_while(|_| !attachments.is_empty()) {
        let first = attachments.partition_point(|attachment| attachment.instruction < value);
        let own = attachments[first..].iter().take_while(|attachment| attachment.instruction == value);
        record.fields.clear();
        record.fields.extend(own.flat_map(|own| [record.numbers.kind(own.kind), record.numbers.metadata(own.node)]));
        if !record.fields.is_empty() {
            attached.get_or_insert_with(|| stream.enter(block::ATTACHMENTS, 3));
            stream.record_with(metadata::ATTACHMENT, &[position], record.fields.iter().copied());
        }
    }
    if let Some(attached) = attached {
        stream.leave(attached);
    }
    stream.leave(open);
}

/// The fields of one instruction.
struct Record<'a> {
    module: &'a Module,
    numbers: &'a Numbering<'a>,
    /// The number of the instruction's result, from which operands count back.
    next: u64,
    fields: Vec<u64>,
    /// Whether an operand comes with its type, for which abbreviations have no room.
    looks_ahead: bool,
}

impl Record<'_> {
    fn plain(&mut self, fields: &[u64]) -> &mut Self {
        self.fields.extend_from_slice(fields);
        self
    }

    fn value(&mut self, value: ValueId) -> &mut Self {
        self.fields.push((self.next as u32).wrapping_sub(self.numbers.value(value) as u32).into());
        self
    }

    /// An operand whose type a reader cannot tell from the others.
    fn typed(&mut self, value: ValueId) -> &mut Self {
        self.value(value);
        if self.numbers.value(value) >= self.next {
            self.fields.push(self.numbers.type_of(value));
            self.looks_ahead = true;
        }
        self
    }

    fn flags(&mut self, flags: Flags) {
        if flags != Flags::NONE {
            self.fields.push(flags.0.into());
        }
    }

    /// Gives the record's code.
    fn fill(&mut self, result: ValueId, instruction: &Instruction) -> u64 {
        let (module, numbers) = (self.module, self.numbers);
        match *instruction {
            Instruction::Binary { op, flags, left, right } => {
                self.typed(left).value(right).plain(&[op.code()]).flags(flags);
                function::BINARY
            }
            Instruction::Compare { predicate, flags, left, right } => {
                self.typed(left).value(right).plain(&[predicate.code()]).flags(flags);
                function::COMPARE
            }
            Instruction::Cast { op, value, to } => {
                self.typed(value).plain(&[numbers.ty(to), op.code()]);
                function::CAST
            }
            Instruction::Select { condition, if_true, if_false } => {
                self.typed(if_true).value(if_false).typed(condition);
                function::SELECT
            }
            Instruction::Call { callee, arguments, attributes, tail } => {
                let (callee, convention) = (&module[callee], EXPLICIT_CALL_TYPE | if tail { TAIL_CALL } else { 0 });
                self.plain(&[numbers.attributes(attributes), convention, numbers.ty(callee.ty)]).value(callee.value);
                module[arguments].iter().for_each(|&argument| _ = self.value(argument));
                function::CALL
            }
            Instruction::Phi { ty, incoming } => {
                self.plain(&[numbers.ty(ty)]);
                for &(value, from) in &module[incoming] {
                    self.plain(&[signed(self.next as i64 - numbers.value(value) as i64), numbers.block(from)]);
                }
                function::PHI
            }
            Instruction::ExtractValue { aggregate, index } => {
                self.typed(aggregate).plain(&[index.into()]);
                function::EXTRACT_VALUE
            }
            Instruction::InsertValue { aggregate, value, index } => {
                self.typed(aggregate).typed(value).plain(&[index.into()]);
                function::INSERT_VALUE
            }
            Instruction::ExtractElement { vector, index } => {
                self.typed(vector).typed(index);
                function::EXTRACT_ELEMENT
            }
            Instruction::InsertElement { vector, value, index } => {
                self.typed(vector).value(value).typed(index);
                function::INSERT_ELEMENT
            }
            Instruction::Shuffle { left, right, mask } => {
                self.typed(left).value(right).value(mask);
                function::SHUFFLE
            }
            Instruction::Alloca { ty, count, alignment } => {
                let alignment = EXPLICIT_ALLOCA_TYPE | u64::from(alignment.0);
                self.plain(&[numbers.ty(ty), numbers.type_of(count), numbers.value(count), alignment]);
                function::ALLOCA
            }
            Instruction::Gep { inbounds, operands } => {
                self.plain(&[inbounds.into(), numbers.pointee_of(module[operands][0])]);
                module[operands].iter().for_each(|&operand| _ = self.typed(operand));
                function::GEP
            }
            Instruction::Load { pointer, alignment, volatile } => {
                self.typed(pointer).plain(&[numbers.type_of(result), alignment.0.into(), volatile.into()]);
                function::LOAD
            }
            Instruction::Store { pointer, value, alignment, volatile } => {
                self.typed(pointer).typed(value).plain(&[alignment.0.into(), volatile.into()]);
                function::STORE
            }
            Instruction::Atomic { op, pointer, value } => {
                self.typed(pointer).value(value).plain(&[op.code(), 0, SEQUENTIALLY_CONSISTENT, ACROSS_THREADS]);
                function::ATOMIC
            }
            Instruction::CompareExchange { pointer, expected, value } => {
                self.typed(pointer).typed(expected).value(value);
                self.plain(&[0, SEQUENTIALLY_CONSISTENT, ACROSS_THREADS, SEQUENTIALLY_CONSISTENT, 0]);
                function::COMPARE_EXCHANGE
            }
            Instruction::Jump(target) => {
                self.plain(&[numbers.block(target)]);
                function::BRANCH
            }
            Instruction::Branch { condition, if_true, if_false } => {
                self.plain(&[numbers.block(if_true), numbers.block(if_false)]).value(condition);
                function::BRANCH
            }
            Instruction::Switch { value, default, cases } => {
                self.plain(&[numbers.type_of(value)]).value(value).plain(&[numbers.block(default)]);
                for &(label, target) in &module[cases] {
                    self.plain(&[numbers.value(label), numbers.block(target)]);
                }
                function::SWITCH
            }
            Instruction::Return(value) => {
                value.into_iter().for_each(|value| _ = self.typed(value));
                function::RETURN
            }
            Instruction::Unreachable => function::UNREACHABLE,
        }
    }

    fn write(&self, stream: &mut Stream, code: u64) {
        let (width, fields) = (self.numbers.type_width(), &self.fields[..]);
        match (code, fields.len()) {
            (function::GEP, _) => stream.packed_with(width.gep(), &fields[..2], fields[2..].iter().copied()),
            _ if self.looks_ahead => stream.record(code, fields),
            (function::BINARY, 3) => stream.packed(BINARY, fields),
            (function::BINARY, _) => stream.packed(FLAGGED_BINARY, fields),
            (function::CAST, _) => stream.packed(width.cast(), fields),
            (function::LOAD, _) => stream.packed(width.load(), fields),
            (function::RETURN, 0) => stream.packed(RETURN, fields),
            (function::UNREACHABLE, _) => stream.packed(UNREACHABLE, fields),
            _ => stream.record(code, fields),
        }
    }
}
