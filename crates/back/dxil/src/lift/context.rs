//! The state of the body that is being lifted, and what each value of the bitcode stands for.

use hlslc_bitcode::{self as llvm, Constant, Module, TypeId, ValueId, ValueKind};
use hlslc_container::{ReadError, Result, present, require};
use hlslc_interface::{Heap, ResourceId};
use hlslc_ir::{Builder, Op, Slot, Slots, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::declared::Declared;
use super::variables::{Variable, Variables};
use crate::metadata::without_arrays;
use crate::parts::Contents;

const MOST_INSTRUCTIONS: usize = 1 << 22;

pub type Values = SmallVec<[Value; 5]>;

/// What is known of a value without running the code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// A scalar, or the fields of a struct.
    Numbers,
    /// The one part is the index of a scalar in the variable.
    Pointer(Variable),
    /// The one part is the index of an element.
    Handle(ResourceId),
    /// The same, before `annotateHandle` has told its type.
    Descriptor(Heap),
}

#[derive(Clone)]
pub struct Held {
    pub form: Form,
    pub parts: Values,
}

impl Held {
    pub fn indexed(form: Form, index: Value) -> Self {
        Self { form, parts: smallvec![index] }
    }

    pub fn numbers(parts: impl IntoIterator<Item = Value>) -> Self {
        Self { form: Form::Numbers, parts: parts.into_iter().collect() }
    }
}

impl From<Value> for Held {
    fn from(value: Value) -> Self {
        Self::numbers([value])
    }
}

pub struct Context<'a> {
    pub module: &'a Module,
    pub library: &'a Contents,
    /// The function's parameters that pass out, each with the place of its first scalar and the type of each.
    pub outputs: Vec<(Variable, u32, Vec<Type>)>,
    /// The place of the first scalar of its result.
    pub result: u32,
    /// The types that pass between functions, so that each is described once.
    pub described: FxHashMap<TypeId, hlslc_interface::TypeId>,
    pub declared: Declared<'a>,
    pub builder: Builder,
    pub slots: Slots,
    pub variables: Variables,
    /// The calls that are marked `dx.precise`.
    pub precise: FxHashSet<ValueId>,
    held: FxHashMap<ValueId, Held>,
    /// For the values that must outlive the loops they are in.
    kept: FxHashMap<ValueId, Slot>,
}

impl<'a> Context<'a> {
    pub fn new(module: &'a Module, library: &'a Contents, declared: Declared<'a>, builder: Builder) -> Self {
        let marked = module.metadata.attachments.iter().filter(|attachment| &module[attachment.kind] == "dx.precise");
        let (precise, (held, kept)) = (marked.map(|attachment| attachment.instruction).collect(), Default::default());
        Self {
            module,
            library,
            outputs: Vec::new(),
            result: 0,
            described: FxHashMap::default(),
            declared,
            builder,
            slots: Slots::sparse(),
            variables: Variables::new(module),
            precise,
            held,
            kept,
        }
    }

    /// Floats of minimum precision get all 32 bits. A pointer is an index, and only constants have eight bits.
    pub fn scalar_type(&self, ty: TypeId) -> Result<Type> {
        Ok(match ty {
            TypeId::I1 => Type::Bool,
            TypeId::I16 => Type::Int16,
            TypeId::I8 | TypeId::I32 => Type::Int,
            TypeId::I64 => Type::Int64,
            TypeId::HALF if self.declared.is_native() => Type::Half,
            TypeId::HALF | TypeId::FLOAT => Type::Float,
            TypeId::DOUBLE => Type::Double,
            _ if self.module.types.pointee(ty).is_some() => Type::Int,
            _ => return Err(ReadError::Invalid("a value has no type of numbers")),
        })
    }

    pub fn part_types(&self, ty: TypeId) -> Result<SmallVec<[Type; 5]>> {
        /// A matrix has the most.
        const MOST_PARTS: u32 = 16;
        match self.module[ty] {
            llvm::Type::Void => Ok(SmallVec::new()),
            _ if self.module.types.member(ty, 0).is_none() => Ok(smallvec![self.scalar_type(ty)?]),
            _ if self.variables.scalars(ty) <= MOST_PARTS => Ok(self.scalar_types(ty)?.into()),
            _ => Err(ReadError::NotBuilt("lifting DXIL that computes with long vectors or arrays")),
        }
    }

    /// Those of all the scalars in a type, in order.
    pub fn scalar_types(&self, ty: TypeId) -> Result<Vec<Type>> {
        const MOST_STEPS: usize = 1 << 16;
        let (mut found, mut waiting, mut steps) = (Vec::new(), vec![ty], 0);
        while let Some(ty) = waiting.pop() {
            steps += 1;
            require(steps + waiting.len() + self.variables.scalars(ty) as usize <= MOST_STEPS, "a value is too large")?;
            match self.module[ty] {
                _ if self.variables.scalars(ty) == 0 => {}
                llvm::Type::Array { element, length } | llvm::Type::Vector { element, length } => {
                    waiting.extend(std::iter::repeat_n(element, length as usize));
                }
                llvm::Type::Struct { fields, .. } => waiting.extend(self.module.types[fields].iter().rev()),
                _ => found.push(self.scalar_type(ty)?),
            }
        }
        Ok(found)
    }

    fn undefined(&mut self, ty: TypeId) -> Result<Values> {
        Ok(self.part_types(ty)?.into_iter().map(|ty| self.builder.undefined(ty)).collect())
    }

    /// Makes slots for the parts of a value.
    pub fn allocate(&mut self, value: ValueId) -> Result<Slot> {
        let parts = self.undefined(self.module[value].ty)?;
        Ok(self.slots.allocate(parts))
    }

    pub fn keep_in_slots(&mut self, value: ValueId) -> Result<()> {
        let slot = self.allocate(value)?;
        self.kept.insert(value, slot);
        Ok(())
    }

    pub fn define(&mut self, value: ValueId, held: Held) -> Result<()> {
        let types = held.parts.iter().map(|&part| self.builder[part].ty);
        let is_resource = matches!(held.form, Form::Handle(_)) && !self.kept.contains_key(&value);
        require(is_resource || types.eq(self.part_types(self.module[value].ty)?), "a result has the wrong type")?;
        if let Some(&slot) = self.kept.get(&value) {
            self.slots.set_all(slot, &held.parts);
        }
        self.held.insert(value, held);
        Ok(())
    }

    pub fn held(&mut self, value: ValueId) -> Result<Held> {
        const UNSEEN: &str = "a value is used where it is not defined";
        require(self.builder.size() < MOST_INSTRUCTIONS, "it has too much code")?;
        let ty = self.module[value].ty;
        match self.module[value].kind {
            ValueKind::Constant(constant) => self.constant(ty, &constant),
            ValueKind::Global(global) if let Some(&range) = self.library.ranges.get(&global) => {
                require(range < self.declared.description.ranges.len(), "a resource is not declared")?;
                Ok(Held::indexed(Form::Handle(ResourceId::new(range)), self.builder.zero()))
            }
            ValueKind::Global(global) => {
                let variable = self.variables.global(self.module, &mut self.declared, &mut self.builder, global)?;
                Ok(Held::indexed(Form::Pointer(variable), self.builder.zero()))
            }
            _ => {
                let mut held = present(self.held.get(&value), UNSEEN)?.clone();
                if let Some(&slot) = self.kept.get(&value) {
                    held.parts = self.slots.get_all(slot, held.parts.len() as u32).collect();
                }
                require(held.parts.iter().all(|&part| self.builder.is_visible(part)), UNSEEN)?;
                Ok(held)
            }
        }
    }

    /// A scalar, or the lanes of a vector.
    pub fn numbers(&mut self, value: ValueId) -> Result<Values> {
        match self.held(value)? {
            Held { form: Form::Numbers, parts } if self.module.types.pointee(self.module[value].ty).is_none() => {
                Ok(parts)
            }
            _ => Err(ReadError::Invalid("an operand is not a number")),
        }
    }

    pub fn scalar(&mut self, value: ValueId) -> Result<Value> {
        match self.held(value)? {
            Held { form: Form::Numbers, parts } if self.module.types.bits(self.module[value].ty).is_some() => {
                Ok(parts[0])
            }
            _ => Err(ReadError::Invalid("an operand is not a number")),
        }
    }

    fn constant(&mut self, ty: TypeId, constant: &Constant) -> Result<Held> {
        match *constant {
            Constant::Undef => Ok(Held::numbers(self.undefined(ty)?)),
            Constant::Scalar(bits) => {
                let (own, bits) = (self.scalar_type(ty)?, self.declared.scalar_bits(ty, bits));
                Ok(self.builder.bits(own, bits).into())
            }
            Constant::Cast { value, .. } if self.module.types.pointee(ty).is_some() => self.pointer_cast(value, ty),
            Constant::Gep { operands, .. } => self.element_pointer(&self.module[operands]),
            Constant::Null if self.module.types.pointee(ty).is_none() => {
                Ok(Held::numbers(self.part_types(ty)?.into_iter().map(|ty| self.builder.zero_of(ty))))
            }
            Constant::Data(lanes) if let llvm::Type::Vector { element, .. } = self.module[ty] => {
                let bits = self.module[lanes].iter().map(|&bits| self.declared.scalar_bits(element, bits));
                Ok(Held::numbers(
                    self.part_types(ty)?.into_iter().zip(bits).map(|(ty, bits)| self.builder.bits(ty, bits)),
                ))
            }
            Constant::Aggregate(lanes) if matches!(self.module[ty], llvm::Type::Vector { .. }) => {
                self.part_types(ty)?;
                self.module[lanes].iter().map(|&lane| self.scalar(lane)).collect::<Result<Values>>().map(Held::numbers)
            }
            _ => Err(ReadError::NotBuilt("lifting DXIL that computes with constant aggregates")),
        }
    }

    pub fn pointer(&mut self, value: ValueId) -> Result<(Variable, Value)> {
        match self.held(value)? {
            Held { form: Form::Pointer(variable), parts } => Ok((variable, parts[0])),
            _ => Err(ReadError::Invalid("a pointer names no variable")),
        }
    }

    /// It goes on naming the same scalar.
    pub fn pointer_cast(&mut self, value: ValueId, to: TypeId) -> Result<Held> {
        let (variable, index) = self.pointer(value)?;
        present(self.module.types.pointee(to), "it computes with an address")?;
        Ok(Held::indexed(Form::Pointer(variable), index))
    }

    /// `operands` are those of a `getelementptr`.
    pub fn element_pointer(&mut self, operands: &[ValueId]) -> Result<Held> {
        let (module, Held { form, parts }) = (self.module, self.held(operands[0])?);
        let (mut ty, _) = present(module.types.pointee(module[operands[0]].ty), "a pointer names no variable")?;
        let mut sum = *present(parts.first().filter(|_| form != Form::Numbers), "a pointer names no variable")?;
        // In an array of resources each counts as one.
        let unit =
            if let Form::Handle(_) = form { self.variables.scalars(without_arrays(module, ty)?.0).max(1) } else { 1 };
        for (position, &operand) in operands[1..].iter().enumerate() {
            let field = module.as_scalar(operand).unwrap_or(0);
            let before = if position == 0 { None } else { self.variables.field_start(ty, field) };
            if position > 0 {
                ty = module.types.member(ty, field).expect("the reader has followed the indexes");
            }
            let term = match (before, module.as_scalar(operand)) {
                (Some(before), _) => self.builder.int(before),
                (None, Some(bits)) => {
                    let index = module.types.signed(module[operand].ty, bits) as u32;
                    self.builder.int(index.wrapping_mul(self.variables.scalars(ty) / unit))
                }
                (None, None) => {
                    let index = self.scalar(operand)?;
                    let index = self.builder.resize(index, Type::Int, true);
                    match self.variables.scalars(ty) / unit {
                        1 => index,
                        scalars => self.builder.binary_with(Op::IMul, index, scalars),
                    }
                }
            };
            sum = match [sum, term].map(|value| self.builder.constant(value)) {
                [Some(first), Some(second)] => self.builder.int(first.wrapping_add(second)),
                [Some(0), _] => term,
                _ => self.builder.binary(Op::IAdd, sum, term),
            };
        }
        Ok(Held::indexed(form, sum))
    }
}
