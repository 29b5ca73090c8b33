//! Appends LLVM instructions to a block, and makes each that is pure only once where it is visible.

use arrayvec::ArrayVec;
use hlslc_base::define_id;
use hlslc_base::id::IdVec;
use hlslc_bitcode::{
    Alignment, BinaryOp, BlockId, CastOp, Flags, FunctionId, Instruction, Module, Predicate, TypeId, ValueId,
};
use hlslc_ir::Type;
use hlslc_target::Model;
use rustc_hash::FxHashMap;

use super::callees::Callees;
use super::structs::Structs;
use crate::description::Parameter;
use crate::metadata::Variable;
use crate::operation::Operation;

/// `SampleCmpGrad` has as many, with its number.
const MOST_ARGUMENTS: usize = 18;

define_id! {
    /// A region of the IR. What is made in it is visible until it ends.
    pub struct Scope;
}

/// An argument of an operation. The parameter says which type a constant has.
#[derive(Clone, Copy)]
pub enum Argument {
    Value(ValueId),
    Number(u32),
    Undefined,
}

pub type Arguments = ArrayVec<Argument, MOST_ARGUMENTS>;

impl From<ValueId> for Argument {
    fn from(value: ValueId) -> Self {
        Self::Value(value)
    }
}

impl From<u32> for Argument {
    fn from(number: u32) -> Self {
        Self::Number(number)
    }
}

impl From<Option<ValueId>> for Argument {
    fn from(value: Option<ValueId>) -> Self {
        value.map_or(Self::Undefined, Self::Value)
    }
}

/// A list of [`Argument`]s, from values, numbers and options.
macro_rules! arguments {
    ($($argument:expr),*) => { [$($crate::write::code::Argument::from($argument)),*] };
}

pub(super) use arguments;

/// A pure instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Cast(CastOp, ValueId, TypeId),
    Binary(BinaryOp, ValueId, ValueId),
    Extract(ValueId, u32),
    Element(ValueId, ValueId),
    Call(Operation, TypeId, ValueId, Option<ValueId>),
}

/// What the functions of a module share.
#[derive(Default)]
pub struct Common {
    /// One for each range of a library.
    pub variables: Vec<Variable>,
    pub structs: Structs,
    /// By their symbols.
    pub imports: FxHashMap<String, FunctionId>,
    pub annotations: Vec<(FunctionId, Vec<Parameter>)>,
    /// By variable, and by the start of a member.
    pub shared: FxHashMap<(u32, u32), ValueId>,
}

pub struct Code {
    pub common: Common,
    pub module: Module,
    pub model: Model,
    pub block: BlockId,
    /// What is being written is `precise`.
    pub is_exact: bool,
    /// An operation that was called though the model lacks it.
    pub lacking: Option<Operation>,
    pub callees: Callees,
    function: FunctionId,
    scope: Scope,
    is_open: IdVec<Scope, bool>,
    made: FxHashMap<Key, (ValueId, Scope)>,
}

pub const fn llvm_type(ty: Type) -> TypeId {
    match ty {
        Type::Bool => TypeId::I1,
        Type::Int16 => TypeId::I16,
        Type::Int => TypeId::I32,
        Type::Int64 => TypeId::I64,
        Type::Half => TypeId::HALF,
        Type::Float => TypeId::FLOAT,
        Type::Double => TypeId::DOUBLE,
        Type::Void | Type::Object | Type::Tuple => TypeId::VOID,
    }
}

/// Functions, blocks and scopes.
impl Code {
    pub fn new(module: Module, model: Model, callees: Callees) -> Self {
        Self {
            common: Common::default(),
            module,
            model,
            block: BlockId::new(0),
            is_exact: false,
            lacking: None,
            callees,
            function: FunctionId::new(0),
            scope: Scope::new(0),
            is_open: IdVec::new(),
            made: FxHashMap::with_capacity_and_hasher(56, Default::default()),
        }
    }

    pub fn begin(&mut self, function: FunctionId) {
        self.is_open.iter_mut().for_each(|is_open| *is_open = false);
        (self.function, self.scope) = (function, self.is_open.push(true));
        let entry = self.module.new_block();
        self.enter(entry);
    }

    pub fn enter(&mut self, block: BlockId) {
        self.module.place(self.function, block);
        self.block = block;
    }

    pub fn arguments(&self) -> &[ValueId] {
        &self.module[self.function].arguments
    }

    pub fn scope(&self) -> Scope {
        self.scope
    }

    pub fn is_open(&self, scope: Scope) -> bool {
        self.is_open[scope]
    }

    /// Gives the scope around the new one.
    pub fn open(&mut self) -> Scope {
        std::mem::replace(&mut self.scope, self.is_open.push(true))
    }

    pub fn close(&mut self, outer: Scope) {
        self.is_open[std::mem::replace(&mut self.scope, outer)] = false;
    }

    pub fn once(&mut self, key: Key, make: impl FnOnce(&mut Self) -> ValueId) -> ValueId {
        if let Some(&(value, scope)) = self.made.get(&key)
            && self.is_open[scope]
        {
            return value;
        }
        let value = make(self);
        self.made.insert(key, (value, self.scope));
        value
    }

    /// Room for a value, which is set aside as the function starts.
    pub fn allocate(&mut self, ty: TypeId, alignment: Alignment) -> ValueId {
        let (entry, count) = (self.module[self.function].blocks[0], self.module.i32(1));
        self.module.insert(entry, 0, Instruction::Alloca { ty, count, alignment })
    }
}

/// Instructions.
impl Code {
    pub fn type_of(&self, value: ValueId) -> TypeId {
        self.module[value].ty
    }

    pub fn bits(&self, ty: TypeId) -> u32 {
        self.module.types.bits(ty).expect("it is a scalar")
    }

    pub fn append(&mut self, instruction: Instruction) -> ValueId {
        self.module.append(self.block, instruction)
    }

    /// `overload` is ignored where the operation has none.
    pub fn call(&mut self, operation: Operation, overload: TypeId, arguments: &[Argument]) -> ValueId {
        if operation.since() > self.model {
            self.lacking = Some(operation);
        }
        let callee = self.callees.get(&mut self.module, operation, overload);
        let mut values = ArrayVec::<_, MOST_ARGUMENTS>::new();
        values.push(self.module.i32(operation as u32));
        for (position, &argument) in arguments.iter().enumerate() {
            let ty = || self.module.types.signature(self.module[callee].ty).expect("it is a function").1[position + 1];
            values.push(match argument {
                Argument::Value(value) => value,
                Argument::Number(number) => self.module.scalar(ty(), number.into()),
                Argument::Undefined => self.module.undef(ty()),
            });
        }
        let call = self.module.call(self.block, callee, &values);
        if self.is_exact && overload.is_float() && self.type_of(call) != TypeId::VOID {
            self.mark(call, "dx.precise");
        }
        call
    }

    pub fn mark(&mut self, instruction: ValueId, kind: &str) {
        let one = self.module.metadata_scalar(TypeId::I32, 1);
        let node = self.module.metadata.node(&[Some(one)]);
        self.module.attach(instruction, kind, node);
    }

    fn float_flags(&self, is_float: bool) -> Flags {
        if is_float && !self.is_exact { Flags::FAST } else { Flags::NONE }
    }

    pub fn binary(&mut self, op: BinaryOp, left: ValueId, right: ValueId) -> ValueId {
        self.append(Instruction::Binary { op, flags: self.float_flags(op.is_float()), left, right })
    }

    /// As [`binary`](Self::binary), for what may be asked for again.
    pub fn binary_once(&mut self, op: BinaryOp, left: ValueId, right: ValueId) -> ValueId {
        self.once(Key::Binary(op, left, right), |code| code.binary(op, left, right))
    }

    pub fn binary_with(&mut self, op: BinaryOp, left: ValueId, right: u64) -> ValueId {
        let right = self.module.scalar(self.type_of(left), right);
        self.binary_once(op, left, right)
    }

    pub fn compare(&mut self, predicate: Predicate, left: ValueId, right: ValueId) -> ValueId {
        self.append(Instruction::Compare { predicate, flags: self.float_flags(predicate.is_float()), left, right })
    }

    pub fn compare_with(&mut self, predicate: Predicate, left: ValueId, right: u64) -> ValueId {
        let right = self.module.scalar(self.type_of(left), right);
        self.compare(predicate, left, right)
    }

    pub fn select(&mut self, condition: ValueId, if_true: ValueId, if_false: ValueId) -> ValueId {
        self.append(Instruction::Select { condition, if_true, if_false })
    }

    pub fn cast(&mut self, op: CastOp, value: ValueId, to: TypeId) -> ValueId {
        if self.type_of(value) == to {
            return value;
        }
        self.once(Key::Cast(op, value, to), |code| code.append(Instruction::Cast { op, value, to }))
    }

    /// The same number in another width.
    pub fn resize(&mut self, value: ValueId, to: TypeId, is_signed: bool) -> ValueId {
        let op = match (to.is_float(), self.bits(to) > self.bits(self.type_of(value))) {
            (true, true) => CastOp::FpExt,
            (true, false) => CastOp::FpTrunc,
            (false, true) if is_signed => CastOp::SExt,
            (false, true) => CastOp::ZExt,
            (false, false) => CastOp::Trunc,
        };
        self.cast(op, value, to)
    }

    pub fn extract(&mut self, aggregate: ValueId, index: u32) -> ValueId {
        self.once(Key::Extract(aggregate, index), |code| code.append(Instruction::ExtractValue { aggregate, index }))
    }

    /// An integer of 64 bits or a double, from its two words.
    pub fn join(&mut self, low: ValueId, high: ValueId, to: TypeId) -> ValueId {
        if to == TypeId::DOUBLE {
            return self.call(Operation::MakeDouble, to, &arguments![low, high]);
        }
        let [low, high] = [low, high].map(|word| self.cast(CastOp::ZExt, word, to));
        let high = self.binary_with(BinaryOp::Shl, high, u32::BITS.into());
        self.binary(BinaryOp::Or, high, low)
    }

    /// The low or the high word of such a value.
    pub fn word(&mut self, wide: ValueId, is_high: bool) -> ValueId {
        if self.type_of(wide) == TypeId::DOUBLE {
            let key = Key::Call(Operation::SplitDouble, TypeId::DOUBLE, wide, None);
            let words = self.once(key, |code| code.call(Operation::SplitDouble, TypeId::DOUBLE, &arguments![wide]));
            return self.extract(words, is_high.into());
        }
        let lowered = if is_high { self.binary_with(BinaryOp::LShr, wide, u32::BITS.into()) } else { wide };
        self.cast(CastOp::Trunc, lowered, TypeId::I32)
    }

    /// The address of an element of an array.
    pub fn element(&mut self, array: ValueId, index: ValueId) -> ValueId {
        let operands = [array, self.module.i32(0), index];
        if self.module.as_scalar(index).is_some() && self.module.as_instruction(array).is_none() {
            return self.module.constant_gep(true, &operands).expect("it is an array");
        }
        self.once(Key::Element(array, index), |code| {
            let operands = code.module.operands(operands);
            code.append(Instruction::Gep { inbounds: false, operands })
        })
    }

    pub fn load(&mut self, pointer: ValueId) -> ValueId {
        let (ty, _) = self.module.types.pointee(self.type_of(pointer)).expect("it is a pointer");
        self.append(Instruction::Load { pointer, alignment: self.alignment(ty), volatile: false })
    }

    pub fn store(&mut self, pointer: ValueId, value: ValueId) {
        let alignment = self.alignment(self.type_of(value));
        self.append(Instruction::Store { pointer, value, alignment, volatile: false });
    }

    pub fn alignment(&self, scalar: TypeId) -> Alignment {
        Alignment::of_bytes(self.bits(scalar) / 8)
    }
}
