//! Finds what a module uses, and gives each thing its number in the file.

use hlslc_base::{IdVec, Symbol};

use super::abbreviations::TypeWidth;
use crate::attribute::AttributesId;
use crate::codes::FIXED_KINDS;
use crate::instruction::{BlockId, FunctionId, Instruction, ValueId};
use crate::metadata::{Metadata, MetadataId};
use crate::module::Module;
use crate::types::TypeId;
use crate::value::{Constant, ValueKind};

const UNUSED: u32 = u32::MAX;
/// Stands in until all that is used is known.
const USED: u32 = 0;

pub struct Numbering<'a> {
    module: &'a Module,
    types: IdVec<TypeId, u32>,
    metadata: IdVec<MetadataId, u32>,
    /// Of the module's values, and of those of the function that was entered last.
    values: IdVec<ValueId, u32>,
    blocks: IdVec<BlockId, u32>,
    pub type_count: u32,
    /// The values that all functions see.
    shared_values: u32,
    /// The constants of the module, and later those of the function, in the order of their numbers.
    pub constants: Vec<ValueId>,
    pub attributes: Vec<AttributesId>,
    /// The kinds of attachments after the fixed ones.
    pub kinds: Vec<Symbol>,
}

impl<'a> Numbering<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut numbering = Self {
            module,
            types: IdVec::filled(module.types.ids().len(), UNUSED),
            metadata: IdVec::filled(module.metadata.ids().len(), UNUSED),
            values: IdVec::filled(module.value_count(), UNUSED),
            blocks: IdVec::filled(module.block_count(), UNUSED),
            type_count: 0,
            shared_values: 0,
            constants: Vec::with_capacity(64),
            attributes: Vec::new(),
            kinds: Vec::new(),
        };
        numbering.number_metadata();
        numbering.number_shared_values();
        numbering.number_types();
        numbering
    }

    fn number_metadata(&mut self) {
        let table = &self.module.metadata;
        let named = table.named.iter().flat_map(|named| table[named.1].iter().flatten().copied());
        let mut pending: Vec<_> = named.chain(table.attachments.iter().map(|attachment| attachment.node)).collect();
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut self.metadata[id], USED) == UNUSED {
                pending.extend(table.operands(id).unwrap_or_default().iter().flatten());
            }
        }
        count_used(self.metadata.iter_mut());
        for attachment in &table.attachments {
            if !self.kinds.contains(&attachment.kind) && !FIXED_KINDS.contains(&&self.module[attachment.kind]) {
                self.kinds.push(attachment.kind);
            }
        }
    }

    fn number_shared_values(&mut self) {
        let module = self.module;
        let functions = module.functions.iter().map(|function| function.value);
        for value in module.globals().map(|global| global.0).chain(functions) {
            self.values[value] = self.shared_values;
            self.shared_values += 1;
            self.types[module[value].ty] = USED;
        }
        for initializer in module.globals().filter_map(|global| global.1.initializer) {
            self.use_value(initializer);
        }
        for id in module.metadata.ids() {
            if let (Metadata::Value(value), true) = (module[id], self.metadata[id] != UNUSED) {
                self.use_value(value);
            }
        }
        self.shared_values = self.number_constants(self.shared_values);
    }

    fn number_types(&mut self) {
        let module = self.module;
        let shared = self.constants.len();
        // No record names these two, but LLVM lists them, and vkd3d looks for the first.
        self.types[TypeId::METADATA] = USED;
        if module.functions.iter().any(|function| function.blocks.len() > 1) {
            self.types[TypeId::LABEL] = USED;
        }
        for (id, function) in module.functions.enumerate() {
            self.use_attributes(function.attributes);
            for (value, instruction) in module.body(id) {
                self.types[module[value].ty] = USED;
                module.for_each_operand(instruction, |operand| self.use_value(operand));
                if let Instruction::Call { attributes, .. } = *instruction {
                    self.use_attributes(attributes);
                }
            }
        }
        self.close_constants();
        for constant in self.constants.drain(shared..) {
            self.values[constant] = UNUSED;
        }
        for ty in module.types.ids().rev() {
            if self.types[ty] == USED {
                module.types.parts(ty).for_each(|part| self.types[part] = USED);
            }
        }
        self.type_count = count_used(self.types.iter_mut());
    }

    fn use_attributes(&mut self, attributes: Option<AttributesId>) {
        if let Some(attributes) = attributes
            && !self.attributes.contains(&attributes)
        {
            self.attributes.push(attributes);
        }
    }

    #[inline]
    fn use_value(&mut self, value: ValueId) {
        if self.values[value] == UNUSED && matches!(self.module[value].kind, ValueKind::Constant(_)) {
            self.values[value] = USED;
            self.constants.push(value);
        }
    }

    /// Adds the constants that the others are made of, and notes the types of all until those have numbers.
    fn close_constants(&mut self) {
        let (module, mut next) = (self.module, 0);
        while let Some(&value) = self.constants.get(next) {
            if self.type_count == 0 {
                self.types[module[value].ty] = USED;
            }
            if let ValueKind::Constant(constant) = &module[value].kind {
                module.constant_operands(constant).iter().for_each(|&operand| self.use_value(operand));
            }
            next += 1;
        }
    }

    /// Orders the constants by type, and after their operands. Gives the number that follows theirs.
    fn number_constants(&mut self, first: u32) -> u32 {
        self.close_constants();
        let module = self.module;
        self.constants.sort_unstable_by_key(|&value| match module[value].kind {
            ValueKind::Constant(Constant::Aggregate(_) | Constant::Cast { .. } | Constant::Gep { .. }) => {
                (usize::MAX, value)
            }
            _ => (module[value].ty.index(), value),
        });
        (first..).zip(&self.constants).for_each(|(number, &value)| self.values[value] = number);
        first + self.constants.len() as u32
    }

    /// Numbers a function's blocks, arguments, constants and instructions. Gives the number of the first instruction.
    pub fn enter(&mut self, id: FunctionId) -> u32 {
        let (module, function) = (self.module, &self.module[id]);
        for constant in self.constants.drain(..) {
            if self.values[constant] >= self.shared_values {
                self.values[constant] = UNUSED;
            }
        }
        (0..).zip(&function.blocks).for_each(|(number, &block)| self.blocks[block] = number);
        (self.shared_values..).zip(&function.arguments).for_each(|(number, &value)| self.values[value] = number);
        module.body(id).for_each(|(_, instruction)| module.for_each_operand(instruction, |used| self.use_value(used)));
        let first = self.number_constants(self.shared_values + function.arguments.len() as u32);
        let results = module.body(id).filter(|&(value, _)| module[value].ty != TypeId::VOID);
        (first..).zip(results).for_each(|(number, (value, _))| self.values[value] = number);
        first
    }

    pub fn type_width(&self) -> TypeWidth {
        TypeWidth(u32::BITS - self.type_count.max(1).leading_zeros())
    }

    pub fn uses_type(&self, ty: TypeId) -> bool {
        self.types[ty] != UNUSED
    }

    pub fn uses_metadata(&self, id: MetadataId) -> bool {
        self.metadata[id] != UNUSED
    }

    pub fn ty(&self, ty: TypeId) -> u64 {
        self.types[ty].into()
    }

    pub fn type_of(&self, value: ValueId) -> u64 {
        self.ty(self.module[value].ty)
    }

    /// The number of the type that a pointer points to.
    pub fn pointee_of(&self, pointer: ValueId) -> u64 {
        self.ty(self.module.types.pointee(self.module[pointer].ty).expect("the value is a pointer").0)
    }

    pub fn value(&self, value: ValueId) -> u64 {
        debug_assert_ne!(self.values[value], UNUSED, "{value:?} is in no placed block of this function");
        self.values[value].into()
    }

    pub fn block(&self, block: BlockId) -> u64 {
        debug_assert_ne!(self.blocks[block], UNUSED, "{block:?} is not placed");
        self.blocks[block].into()
    }

    pub fn metadata(&self, id: MetadataId) -> u64 {
        self.metadata[id].into()
    }

    /// Zero stands for none.
    pub fn attributes(&self, attributes: Option<AttributesId>) -> u64 {
        self.attributes.iter().position(|&used| Some(used) == attributes).map_or(0, |position| position as u64 + 1)
    }

    pub fn kind(&self, kind: Symbol) -> u64 {
        let own = self.kinds.iter().position(|&own| own == kind).map(|position| FIXED_KINDS.len() + position);
        own.or_else(|| FIXED_KINDS.iter().position(|&fixed| fixed == &self.module[kind])).expect("the kind is used")
            as u64
    }
}

/// Numbers the entries that are used, and counts them.
fn count_used<'a>(entries: impl Iterator<Item = &'a mut u32>) -> u32 {
    let mut count = 0;
    for entry in entries.filter(|entry| **entry != UNUSED) {
        *entry = count;
        count += 1;
    }
    count
}
