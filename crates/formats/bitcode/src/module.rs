//! A module in memory, and how to build one.

use hlslc_base::intern::Seed;
use hlslc_base::{IdVec, Interner, List, Pool, Symbol, index_fields};
use rustc_hash::FxHashMap;

use crate::attribute::{Attribute, AttributesId};
use crate::instruction::{BlockId, FunctionId, Instruction, ValueId};
use crate::intern::Lists;
use crate::metadata::{Attachment, Metadata, MetadataId, MetadataTable};
use crate::types::{Type, TypeId, Types};
use crate::value::{Constant, ConstantList, DataList, Function, Global, GlobalId, Linkage, Value, ValueKind};

#[derive(Clone, Debug)]
pub struct Module {
    pub triple: Symbol,
    pub data_layout: Symbol,
    pub names: Interner,
    pub types: Types,
    pub metadata: MetadataTable,
    pub functions: IdVec<FunctionId, Function>,
    pub(crate) globals: IdVec<GlobalId, Global>,
    pub(crate) global_values: IdVec<GlobalId, ValueId>,
    pub(crate) values: IdVec<ValueId, Value>,
    pub(crate) blocks: IdVec<BlockId, Vec<ValueId>>,
    /// Only listings show these.
    pub(crate) value_names: FxHashMap<ValueId, Symbol>,
    pub(crate) block_names: FxHashMap<BlockId, Symbol>,
    constants: FxHashMap<(TypeId, Constant), ValueId>,
    constant_lists: Lists<ConstantList, ValueId>,
    data: Lists<DataList, u64>,
    attributes: Lists<AttributesId, Attribute>,
    operands: Pool<ValueId>,
    edges: Pool<(ValueId, BlockId)>,
}

index_fields!(Module {
    names: Symbol => str,
    types: TypeId => Type,
    metadata: MetadataId => Metadata,
    functions: FunctionId => Function,
    globals: GlobalId => Global,
    values: ValueId => Value,
    blocks: BlockId => [ValueId],
    constant_lists: ConstantList => [ValueId],
    data: DataList => [u64],
    attributes: AttributesId => [Attribute],
    operands: List<ValueId> => [ValueId],
    edges: List<(ValueId, BlockId)> => [(ValueId, BlockId)],
});

impl Module {
    pub fn new(triple: &str, data_layout: &str) -> Self {
        static NO_NAMES: Seed = Seed::EMPTY;
        let mut names = Interner::new(&NO_NAMES, 64);
        Self {
            triple: names.intern(triple),
            data_layout: names.intern(data_layout),
            names,
            types: Types::new(),
            metadata: MetadataTable::new(),
            functions: IdVec::with_capacity(16),
            globals: IdVec::new(),
            global_values: IdVec::new(),
            values: IdVec::with_capacity(256),
            blocks: IdVec::new(),
            value_names: FxHashMap::default(),
            block_names: FxHashMap::default(),
            constants: FxHashMap::with_capacity_and_hasher(56, Default::default()),
            constant_lists: Lists::with_capacity(0),
            data: Lists::with_capacity(0),
            attributes: Lists::with_capacity(3),
            operands: Pool::with_capacity(256),
            edges: Pool::default(),
        }
    }

    /// The length of a vector that [`ValueId`]s index.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// The length of a vector that [`BlockId`]s index.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// The struct of this name and these fields.
    pub fn named_struct(&mut self, name: &str, fields: &[TypeId]) -> TypeId {
        self.types.structure(Some(self.names.intern(name)), fields)
    }
}

/// Constants.
impl Module {
    pub fn constant(&mut self, ty: TypeId, constant: Constant) -> ValueId {
        let value = Value { ty, kind: ValueKind::Constant(constant) };
        *self.constants.entry((ty, constant)).or_insert_with(|| self.values.push(value))
    }

    /// An integer or a float, from as many of the low bits as its type has.
    pub fn scalar(&mut self, ty: TypeId, bits: u64) -> ValueId {
        let width = self.types.bits(ty).expect("the type is a scalar");
        self.constant(ty, Constant::Scalar(bits & (u64::MAX >> (64 - width))))
    }

    pub fn i32(&mut self, number: u32) -> ValueId {
        self.constant(TypeId::I32, Constant::Scalar(number.into()))
    }

    pub fn undef(&mut self, ty: TypeId) -> ValueId {
        self.constant(ty, Constant::Undef)
    }

    pub fn zero(&mut self, ty: TypeId) -> ValueId {
        self.constant(ty, if self.types.bits(ty).is_some() { Constant::Scalar(0) } else { Constant::Null })
    }

    /// A struct, an array or a vector of constants.
    pub fn aggregate(&mut self, ty: TypeId, members: &[ValueId]) -> ValueId {
        let members = self.constant_lists.intern(members);
        self.constant(ty, Constant::Aggregate(members))
    }

    /// An array or a vector of scalars, from the bits of each, in the form that LLVM gives it.
    pub fn data(&mut self, ty: TypeId, elements: &[u64]) -> ValueId {
        let element = self.types.member(ty, 0).expect("the type has elements");
        if elements.iter().all(|&bits| bits == 0) {
            self.zero(ty)
        } else if matches!(element, TypeId::HALF | TypeId::I1) {
            let members: Vec<_> = elements.iter().map(|&bits| self.scalar(element, bits)).collect();
            self.aggregate(ty, &members)
        } else {
            let elements = self.data.intern(elements);
            self.constant(ty, Constant::Data(elements))
        }
    }

    /// `operands` are the pointer and the indexes. Gives `None` if they do not fit its type.
    pub fn constant_gep(&mut self, inbounds: bool, operands: &[ValueId]) -> Option<ValueId> {
        let (to, space) = self.gep_target(operands)?;
        let (ty, operands) = (self.types.pointer(to, space), self.constant_lists.intern(operands));
        Some(self.constant(ty, Constant::Gep { inbounds, operands }))
    }

    /// The bits of a constant integer or float.
    pub fn as_scalar(&self, value: ValueId) -> Option<u64> {
        match self[value].kind {
            ValueKind::Constant(Constant::Scalar(bits)) => Some(bits),
            _ => None,
        }
    }

    pub fn is_undef(&self, value: ValueId) -> bool {
        matches!(self[value].kind, ValueKind::Constant(Constant::Undef))
    }

    /// The values that a constant is made of.
    pub fn constant_operands<'a>(&'a self, constant: &'a Constant) -> &'a [ValueId] {
        match constant {
            Constant::Aggregate(operands) | Constant::Gep { operands, .. } => &self[*operands],
            Constant::Cast { value, .. } => std::slice::from_ref(value),
            Constant::Undef | Constant::Null | Constant::Scalar(_) | Constant::Data(_) => &[],
        }
    }
}

/// Globals and functions. They are written in the order of their making.
impl Module {
    /// Gives the global's address.
    pub fn add_global(&mut self, global: Global) -> ValueId {
        let ty = self.types.pointer(global.ty, global.space);
        let value = self.values.push(Value { ty, kind: ValueKind::Global(self.globals.push(global)) });
        self.global_values.push(value);
        value
    }

    /// Each global with its address.
    pub fn globals(&self) -> impl Iterator<Item = (ValueId, &Global)> {
        self.global_values.iter().copied().zip(self.globals.iter())
    }

    pub fn attributes(&mut self, attributes: &[Attribute]) -> Option<AttributesId> {
        if attributes.is_empty() { None } else { Some(self.attributes.intern(attributes)) }
    }

    /// A new function, which is a declaration until a block is placed in it. `ty` is its function type.
    pub fn add_function(&mut self, name: &str, ty: TypeId, attributes: &[Attribute]) -> FunctionId {
        let (name, attributes) = (self.names.intern(name), self.attributes(attributes));
        let kind = ValueKind::Function(self.functions.next_id());
        let value = self.values.push(Value { ty: self.types.pointer(ty, 0), kind });
        let (linkage, arguments, blocks) = (Linkage::External, Vec::new(), Vec::new());
        self.functions.push(Function { name, ty, value, linkage, attributes, arguments, blocks })
    }

    /// Makes a declaration of each function.
    pub fn drop_bodies(&mut self) {
        for function in self.functions.iter_mut() {
            function.arguments.clear();
            function.blocks.clear();
        }
        self.metadata.attachments.clear();
    }
}

/// Blocks and instructions.
impl Module {
    /// A block that is in no function yet. It can be a target, and take instructions, before it is placed.
    pub fn new_block(&mut self) -> BlockId {
        self.blocks.push(Vec::new())
    }

    /// Makes a block the last of a function. The first one brings the function's arguments into being.
    pub fn place(&mut self, function: FunctionId, block: BlockId) {
        let function = &mut self.functions[function];
        if function.blocks.is_empty() {
            let (_, parameters) = self.types.signature(function.ty).expect("a function has a function type");
            let arguments = (0..).zip(parameters).map(|(index, &ty)| Value { ty, kind: ValueKind::Argument(index) });
            function.arguments.extend(arguments.map(|argument| self.values.push(argument)));
        }
        function.blocks.push(block);
    }

    /// The arguments of a call, or the operands of a `getelementptr`.
    pub fn operands(&mut self, values: impl IntoIterator<Item = ValueId>) -> List<ValueId> {
        self.operands.add(values)
    }

    /// The incoming values of a phi, or the cases of a switch.
    pub fn edges(&mut self, edges: impl IntoIterator<Item = (ValueId, BlockId)>) -> List<(ValueId, BlockId)> {
        self.edges.add(edges)
    }

    pub fn append(&mut self, block: BlockId, instruction: Instruction) -> ValueId {
        self.insert(block, self.blocks[block].len(), instruction)
    }

    pub fn insert(&mut self, block: BlockId, position: usize, instruction: Instruction) -> ValueId {
        let ty = self.result_type(&instruction).expect("the operands suit the instruction");
        let value = self.values.push(Value { ty, kind: ValueKind::Instruction(instruction) });
        self.blocks[block].insert(position, value);
        value
    }

    pub fn call(&mut self, block: BlockId, callee: FunctionId, arguments: &[ValueId]) -> ValueId {
        let arguments = self.operands(arguments.iter().copied());
        self.append(block, Instruction::Call { callee, arguments, attributes: None, tail: false })
    }

    /// Replaces the incoming values of a phi, which can start with `List::EMPTY`.
    pub fn set_incoming(&mut self, phi: ValueId, edges: impl IntoIterator<Item = (ValueId, BlockId)>) {
        let (ty, incoming) = (self[phi].ty, self.edges(edges));
        self.replace(phi, Instruction::Phi { ty, incoming });
    }

    /// Gives an instruction other operands, or another operator with the same type of result.
    pub fn replace(&mut self, value: ValueId, instruction: Instruction) {
        self.values[value].kind = ValueKind::Instruction(instruction);
    }

    /// What a pointer is derived from by indexes and casts.
    pub fn base(&self, mut pointer: ValueId) -> ValueId {
        // Damaged code can derive a pointer from itself.
        for _ in 0..self.value_count() {
            pointer = match &self[pointer].kind {
                ValueKind::Instruction(Instruction::Gep { operands, .. }) => self[*operands][0],
                ValueKind::Instruction(Instruction::Cast { value, .. }) => *value,
                ValueKind::Constant(it @ (Constant::Gep { .. } | Constant::Cast { .. })) => {
                    self.constant_operands(it)[0]
                }
                _ => break,
            };
        }
        pointer
    }

    pub fn as_instruction(&self, value: ValueId) -> Option<&Instruction> {
        match &self[value].kind {
            ValueKind::Instruction(instruction) => Some(instruction),
            _ => None,
        }
    }

    pub fn instructions(&self, block: BlockId) -> impl DoubleEndedIterator<Item = (ValueId, &Instruction)> {
        self[block].iter().filter_map(|&value| Some((value, self.as_instruction(value)?)))
    }

    /// The instructions of all blocks of a function, in order.
    pub fn body(&self, function: FunctionId) -> impl Iterator<Item = (ValueId, &Instruction)> {
        self[function].blocks.iter().flat_map(|&block| self.instructions(block))
    }

    /// Visits the values that an instruction reads, but for a callee.
    #[inline]
    pub fn for_each_operand(&self, instruction: &Instruction, mut visit: impl FnMut(ValueId)) {
        use Instruction as I;
        let operands: &[ValueId] = match *instruction {
            I::Cast { value, .. }
            | I::ExtractValue { aggregate: value, .. }
            | I::Alloca { count: value, .. }
            | I::Load { pointer: value, .. }
            | I::Branch { condition: value, .. }
            | I::Return(Some(value)) => &[value],
            I::Binary { left, right, .. } | I::Compare { left, right, .. } => &[left, right],
            I::InsertValue { aggregate, value, .. } => &[aggregate, value],
            I::ExtractElement { vector, index } => &[vector, index],
            I::Store { pointer, value, .. } | I::Atomic { pointer, value, .. } => &[pointer, value],
            I::Select { condition, if_true, if_false } => &[condition, if_true, if_false],
            I::InsertElement { vector, value, index } => &[vector, value, index],
            I::Shuffle { left, right, mask } => &[left, right, mask],
            I::CompareExchange { pointer, expected, value } => &[pointer, expected, value],
            I::Call { arguments: list, .. } | I::Gep { operands: list, .. } => &self[list],
            I::Phi { incoming, .. } => return self[incoming].iter().for_each(|edge| visit(edge.0)),
            I::Switch { value, cases, .. } => {
                visit(value);
                return self[cases].iter().for_each(|case| visit(case.0));
            }
            I::Jump(_) | I::Return(None) | I::Unreachable => &[],
        };
        operands.iter().copied().for_each(visit);
    }

    /// Where a block leads, with one entry for each edge.
    pub fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let (first, cases) = match self.instructions(block).next_back() {
            Some((_, &Instruction::Jump(target))) => ([Some(target), None], List::EMPTY),
            Some((_, &Instruction::Branch { if_true, if_false, .. })) => ([Some(if_true), Some(if_false)], List::EMPTY),
            Some((_, &Instruction::Switch { default, cases, .. })) => ([Some(default), None], cases),
            _ => ([None, None], List::EMPTY),
        };
        first.into_iter().flatten().chain(self[cases].iter().map(|case| case.1))
    }

    /// `None` if the operands do not have the kinds of types that decide it.
    pub(crate) fn result_type(&mut self, instruction: &Instruction) -> Option<TypeId> {
        use Instruction as I;
        Some(match *instruction {
            I::Binary { left: like, .. }
            | I::Select { if_true: like, .. }
            | I::InsertValue { aggregate: like, .. }
            | I::InsertElement { vector: like, .. }
            | I::Atomic { value: like, .. } => self[like].ty,
            I::Compare { left, .. } => match self[self[left].ty] {
                Type::Vector { length, .. } => self.types.vector(TypeId::I1, length),
                _ => TypeId::I1,
            },
            I::Cast { to: ty, .. } | I::Phi { ty, .. } => ty,
            I::Call { callee, .. } => self.types.signature(self[callee].ty)?.0,
            I::ExtractValue { aggregate, index } => self.types.member(self[aggregate].ty, index.into())?,
            I::ExtractElement { vector, .. } => self.types.member(self[vector].ty, 0)?,
            I::Shuffle { left, mask, .. } => {
                let Type::Vector { length, .. } = self[self[mask].ty] else { return None };
                self.types.vector(self.types.member(self[left].ty, 0)?, length)
            }
            I::Alloca { ty, .. } => self.types.pointer(ty, 0),
            I::Gep { operands, .. } => {
                let (to, space) = self.gep_target(&self[operands])?;
                self.types.pointer(to, space)
            }
            I::Load { pointer, .. } => self.types.pointee(self[pointer].ty)?.0,
            I::CompareExchange { value, .. } => self.types.structure(None, &[self[value].ty, TypeId::I1]),
            I::Store { .. } | I::Jump(_) | I::Branch { .. } | I::Switch { .. } | I::Return(_) | I::Unreachable => {
                TypeId::VOID
            }
        })
    }

    fn gep_target(&self, operands: &[ValueId]) -> Option<(TypeId, u32)> {
        let (mut ty, space) = self.types.pointee(self[*operands.first()?].ty)?;
        for &index in operands.iter().skip(2) {
            ty = self.types.member(ty, self.as_scalar(index).unwrap_or(u64::MAX))?;
        }
        Some((ty, space))
    }
}

/// Shorthands for metadata.
impl Module {
    pub fn metadata_string(&mut self, text: &str) -> MetadataId {
        self.metadata.string(self.names.intern(text))
    }

    pub fn metadata_scalar(&mut self, ty: TypeId, bits: u64) -> MetadataId {
        let value = self.scalar(ty, bits);
        self.metadata.value(value)
    }

    pub fn set_named(&mut self, name: &str, nodes: &[Option<MetadataId>]) {
        self.metadata.set_named(self.names.intern(name), nodes);
    }

    pub fn named(&self, name: &str) -> Option<&[Option<MetadataId>]> {
        let name = self.names.find(name)?;
        self.metadata.named.iter().find(|named| named.0 == name).map(|named| &self.metadata[named.1])
    }

    pub fn attach(&mut self, instruction: ValueId, kind: &str, node: MetadataId) {
        self.metadata.attachments.push(Attachment { instruction, kind: self.names.intern(kind), node });
    }
}
