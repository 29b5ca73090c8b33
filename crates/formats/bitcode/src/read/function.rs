//! Reads the body of a function, and checks the types of its operands.

use hlslc_container::{ReadError, Result, present, require};
use rustc_hash::FxHashMap;

use super::constants::read_constants;
use super::stream::{Entry, Record, Stream, signed};
use super::tables::{Tables, alignment, entry, narrow, operator, unknown};
use crate::codes::{block, function, metadata, operand, symbol};
use crate::instruction::{AtomicOp, BinaryOp, BlockId, CastOp, Flags, FunctionId, Instruction, Predicate, ValueId};
use crate::metadata::{Attachment, MetadataId};
use crate::module::Module;
use crate::types::TypeId;
use crate::value::{Value, ValueKind};

const MISFIT: &str = "an operand has the wrong type";

pub fn read_body(stream: &mut Stream, module: &mut Module, tables: &mut Tables, id: FunctionId) -> Result<()> {
    let (mut block, shared) = (stream.enter(block::FUNCTION)?, tables.values.len());
    let mut body = Body { module, tables, id, current: 0, awaited: FxHashMap::default(), code: Vec::new() };
    loop {
        match stream.next(&mut block)? {
            Entry::Record(function::BLOCK_COUNT) => body.make_blocks(stream)?,
            Entry::Record(function::LOCATION | function::SAME_LOCATION) => {}
            Entry::Record(code) => {
                let instruction = body.instruction(code, &mut stream.record())?;
                let value = instruction.map(|instruction| body.define(instruction)).transpose()?;
                body.code.push(value);
            }
            Entry::Block(block::CONSTANTS) if body.code.is_empty() => read_constants(stream, body.module, body.tables)?,
            Entry::Block(block::ATTACHMENTS) => body.read_attachments(stream)?,
            Entry::Block(block::SYMBOLS) => body.read_names(stream)?,
            Entry::Block(_) => stream.skip()?,
            Entry::End => break,
        }
    }
    require(body.current > 0 && body.current == body.module[id].blocks.len(), "a function has no end")?;
    require(body.awaited.is_empty(), "it uses a value that it never defines")?;
    tables.values.truncate(shared);
    Ok(())
}

struct Body<'a> {
    module: &'a mut Module,
    tables: &'a mut Tables,
    id: FunctionId,
    /// The position of the block that takes instructions.
    current: usize,
    /// The values that are used before their definitions, by their numbers.
    awaited: FxHashMap<u32, ValueId>,
    /// All instructions, with `None` for those of debug information.
    code: Vec<Option<ValueId>>,
}

impl Body<'_> {
    fn make_blocks(&mut self, stream: &mut Stream) -> Result<()> {
        require(self.module[self.id].blocks.is_empty(), "a function counts its blocks twice")?;
        let count = stream.record().next()?;
        stream.charge(count.saturating_add(self.module.types.parts(self.module[self.id].ty).count() as u64))?;
        for _ in 0..count {
            let block = self.module.new_block();
            self.module.place(self.id, block);
        }
        self.tables.values.extend(&self.module[self.id].arguments);
        Ok(())
    }

    fn define(&mut self, instruction: Instruction) -> Result<ValueId> {
        let ty = present(self.module.result_type(&instruction), MISFIT)?;
        let (block, value) =
            (self.block(self.current as u64)?, Value { ty, kind: ValueKind::Instruction(instruction) });
        let awaited = if ty == TypeId::VOID { None } else { self.awaited.remove(&self.next_number()) };
        let id = awaited.unwrap_or_else(|| self.module.values.push(value));
        require(std::mem::replace(&mut self.module.values[id], value).ty == ty, MISFIT)?;
        if ty != TypeId::VOID {
            self.tables.values.push(id);
        }
        self.module.blocks[block].push(id);
        self.current += usize::from(instruction.ends_block());
        Ok(id)
    }

    fn next_number(&self) -> u32 {
        self.tables.values.len() as u32
    }

    fn block(&self, number: u64) -> Result<BlockId> {
        entry(&self.module[self.id].blocks, number, "it uses a block that it lacks")
    }

    /// The value that lies `distance` before the next one.
    fn value_at(&mut self, distance: u64, ty: TypeId) -> Result<ValueId> {
        let number = self.next_number().wrapping_sub(distance as u32);
        let value = self.tables.value(number.into()).unwrap_or_else(|_| {
            let stand_in = Value { ty, kind: ValueKind::Instruction(Instruction::Unreachable) };
            *self.awaited.entry(number).or_insert_with(|| self.module.values.push(stand_in))
        });
        require(self.module[value].ty == ty && self.awaited.len() <= 1 << 20, MISFIT)?;
        Ok(value)
    }

    fn value(&mut self, record: &mut Record, ty: TypeId) -> Result<ValueId> {
        self.value_at(record.next()?, ty)
    }

    /// An operand that comes with its type if it is not defined yet.
    fn typed(&mut self, record: &mut Record) -> Result<(ValueId, TypeId)> {
        let distance = record.next()?;
        let ty = match self.tables.value(self.next_number().wrapping_sub(distance as u32).into()) {
            Ok(value) => self.module[value].ty,
            Err(_) => self.tables.ty(record.next()?)?,
        };
        Ok((self.value_at(distance, ty)?, ty))
    }

    /// A pointer, and the type that it points to.
    fn pointer(&mut self, record: &mut Record) -> Result<(ValueId, TypeId)> {
        let (pointer, ty) = self.typed(record)?;
        Ok((pointer, present(self.module.types.pointee(ty), MISFIT)?.0))
    }

    fn typed_as(&mut self, record: &mut Record, expected: Option<TypeId>) -> Result<ValueId> {
        let (value, ty) = self.typed(record)?;
        require(Some(ty) == expected, MISFIT)?;
        Ok(value)
    }

    fn instruction(&mut self, code: u64, record: &mut Record) -> Result<Option<Instruction>> {
        use function::{ALLOCA, ATOMIC, BRANCH, COMPARE_EXCHANGE, GEP, LOAD, PHI, RETURN, STORE, SWITCH, UNREACHABLE};
        Ok(Some(match code {
            function::CALL => return self.call(record),
            ALLOCA | GEP | LOAD | STORE | ATOMIC | COMPARE_EXCHANGE => self.memory(code, record)?,
            PHI | BRANCH | SWITCH | RETURN | UNREACHABLE => self.flow(code, record)?,
            _ => self.arithmetic(code, record)?,
        }))
    }

    fn arithmetic(&mut self, code: u64, record: &mut Record) -> Result<Instruction> {
        let (first, ty) = self.typed(record)?;
        let element = self.module.types.member(ty, 0);
        let is_float = element.unwrap_or(ty).is_float();
        let flags = |record: &mut Record| Flags(record.next().unwrap_or(0) as u8 & Flags::FAST.0);
        Ok(match code {
            function::BINARY => {
                let (right, suitable) =
                    (self.value(record, ty)?, BinaryOp::ALL.iter().filter(|op| op.is_float() == is_float));
                let op = operator(suitable, BinaryOp::code, record.next()?)?;
                Instruction::Binary { op, flags: flags(record), left: first, right }
            }
            function::COMPARE => {
                let (right, suitable) =
                    (self.value(record, ty)?, Predicate::ALL.iter().filter(|op| op.is_float() == is_float));
                let predicate = operator(suitable, Predicate::code, record.next()?)?;
                Instruction::Compare { predicate, flags: flags(record), left: first, right }
            }
            function::CAST => {
                let [to, op] = record.take()?;
                Instruction::Cast {
                    op: operator(CastOp::ALL, CastOp::code, op)?,
                    value: first,
                    to: self.tables.ty(to)?,
                }
            }
            function::SELECT => Instruction::Select {
                if_true: first,
                if_false: self.value(record, ty)?,
                condition: self.typed(record)?.0,
            },
            function::EXTRACT_VALUE => Instruction::ExtractValue { aggregate: first, index: only_index(record)? },
            function::INSERT_VALUE => {
                Instruction::InsertValue { aggregate: first, value: self.typed(record)?.0, index: only_index(record)? }
            }
            function::EXTRACT_ELEMENT => Instruction::ExtractElement { vector: first, index: self.typed(record)?.0 },
            function::INSERT_ELEMENT => {
                let value = self.value(record, present(element, MISFIT)?)?;
                Instruction::InsertElement { vector: first, value, index: self.typed(record)?.0 }
            }
            function::SHUFFLE => {
                Instruction::Shuffle { left: first, right: self.value(record, ty)?, mask: self.typed(record)?.0 }
            }
            _ => return Err(unknown("instruction", code)),
        })
    }

    fn memory(&mut self, code: u64, record: &mut Record) -> Result<Instruction> {
        if code == function::ALLOCA {
            let [ty, _, count, bits] = record.take()?;
            require(bits & operand::EXPLICIT_ALLOCA_TYPE != 0, MISFIT)?;
            let (ty, count) = (self.tables.ty(ty)?, self.tables.value(count)?);
            return Ok(Instruction::Alloca { ty, count, alignment: alignment(bits & operand::ALLOCA_ALIGNMENT)? });
        }
        if code == function::GEP {
            let [inbounds, _] = record.take()?;
            let operands = record.rest(|record| Ok(self.typed(record)?.0))?;
            return Ok(Instruction::Gep { inbounds: inbounds != 0, operands: self.module.operands(operands) });
        }
        let (pointer, ty) = self.pointer(record)?;
        Ok(match code {
            function::LOAD => {
                let [_, align, volatile] = record.take()?;
                Instruction::Load { pointer, alignment: alignment(align)?, volatile: volatile != 0 }
            }
            function::STORE => {
                let (value, [align, volatile]) = (self.typed_as(record, Some(ty))?, record.take()?);
                Instruction::Store { pointer, value, alignment: alignment(align)?, volatile: volatile != 0 }
            }
            function::ATOMIC => {
                let value = self.value(record, ty)?;
                Instruction::Atomic { op: operator(AtomicOp::ALL, AtomicOp::code, record.next()?)?, pointer, value }
            }
            _ => {
                let expected = self.typed_as(record, Some(ty))?;
                Instruction::CompareExchange { pointer, expected, value: self.value(record, ty)? }
            }
        })
    }

    fn flow(&mut self, code: u64, record: &mut Record) -> Result<Instruction> {
        Ok(match (code, record.0) {
            (function::PHI, _) => {
                let ty = self.tables.ty(record.next()?)?;
                let incoming = record.rest(|record| {
                    Ok((self.value_at(signed(record.next()?) as u64, ty)?, self.block(record.next()?)?))
                })?;
                Instruction::Phi { ty, incoming: self.module.edges(incoming) }
            }
            (function::BRANCH, &[target]) => Instruction::Jump(self.block(target)?),
            (function::BRANCH, _) => {
                let (if_true, if_false) = (self.block(record.next()?)?, self.block(record.next()?)?);
                Instruction::Branch { condition: self.value(record, TypeId::I1)?, if_true, if_false }
            }
            (function::SWITCH, _) => {
                let ty = self.tables.ty(record.next()?)?;
                let (value, default) = (self.value(record, ty)?, self.block(record.next()?)?);
                let cases = record.rest(|record| {
                    let label = self.tables.value(record.next()?)?;
                    require(self.module[label].ty == ty && self.module.as_scalar(label).is_some(), MISFIT)?;
                    Ok((label, self.block(record.next()?)?))
                })?;
                Instruction::Switch { value, default, cases: self.module.edges(cases) }
            }
            (function::RETURN, []) => Instruction::Return(None),
            (function::RETURN, _) => Instruction::Return(Some(self.typed(record)?.0)),
            _ => Instruction::Unreachable,
        })
    }

    /// Gives `None` for a call that takes metadata, as only those of debug information do.
    fn call(&mut self, record: &mut Record) -> Result<Option<Instruction>> {
        let [attributes, convention] = record.take()?;
        if convention & operand::EXPLICIT_CALL_TYPE != 0 {
            record.next()?;
        }
        let callee = self.typed(record)?.0;
        let ValueKind::Function(callee) = self.module[callee].kind else {
            return Err(ReadError::Invalid("it calls through a pointer"));
        };
        let (result, parameters) = present(self.module.types.signature(self.module[callee].ty), MISFIT)?;
        require(parameters.len() == record.0.len(), "a call has the wrong number of arguments")?;
        if result == TypeId::VOID && parameters.contains(&TypeId::METADATA) {
            return Ok(None);
        }
        let parameters = parameters.to_vec();
        let arguments: Vec<_> = parameters.into_iter().map(|ty| self.value(record, ty)).collect::<Result<_>>()?;
        let (arguments, attributes) = (self.module.operands(arguments), self.tables.attributes(attributes)?);
        Ok(Some(Instruction::Call { callee, arguments, attributes, tail: convention & operand::TAIL_CALL != 0 }))
    }

    fn read_attachments(&mut self, stream: &mut Stream) -> Result<()> {
        let mut block = stream.enter(block::ATTACHMENTS)?;
        while let Some((code, mut record)) = stream.next_record(&mut block)? {
            // Those of the function itself come without a position.
            if code == metadata::ATTACHMENT
                && record.0.len() % 2 == 1
                && let Some(instruction) = entry(&self.code, record.next()?, "an attachment has no instruction")?
            {
                for &[kind, node] in record.0.as_chunks().0 {
                    let kind = *present(self.tables.kinds.get(&kind), "an attachment has no kind")?;
                    require(node < self.module.metadata.ids().len() as u64, "an attachment has no node")?;
                    let node = MetadataId::new(node as usize);
                    self.module.metadata.attachments.push(Attachment { instruction, kind, node });
                }
            }
        }
        Ok(())
    }

    fn read_names(&mut self, stream: &mut Stream) -> Result<()> {
        let mut block = stream.enter(block::SYMBOLS)?;
        while let Some((code, mut record)) = stream.next_record(&mut block)? {
            let (number, name) = (record.next()?, self.module.names.intern(&record.text()));
            match code {
                symbol::VALUE => self.module.value_names.insert(self.tables.value(number)?, name),
                symbol::BLOCK => self.module.block_names.insert(self.block(number)?, name),
                _ => None,
            };
        }
        Ok(())
    }
}

fn only_index(record: &mut Record) -> Result<u32> {
    require(record.0.len() == 1, "it takes a member of a member of a value")?;
    narrow(record.next()?)
}
