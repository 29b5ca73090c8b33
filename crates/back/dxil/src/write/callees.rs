//! Declares the function of each operation, and the structs that it takes and gives, as they are first called.

use hlslc_bitcode::{Attribute, FunctionId, Module, Type, TypeId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::operation::{Effect, Operation, Shape};

pub struct Callees {
    /// `half` has 16 bits in memory. Otherwise it is of minimum precision, and has 32.
    pub has_16_bit_types: bool,
    declared: FxHashMap<(Operation, TypeId), FunctionId>,
}

fn suffix(overload: TypeId) -> &'static str {
    match overload {
        TypeId::I1 => ".i1",
        TypeId::I16 => ".i16",
        TypeId::I32 => ".i32",
        TypeId::I64 => ".i64",
        TypeId::HALF => ".f16",
        TypeId::FLOAT => ".f32",
        TypeId::DOUBLE => ".f64",
        _ => "",
    }
}

impl Callees {
    pub fn new(has_16_bit_types: bool) -> Self {
        Self { has_16_bit_types, declared: FxHashMap::with_capacity_and_hasher(14, Default::default()) }
    }

    pub fn get(&mut self, module: &mut Module, operation: Operation, overload: TypeId) -> FunctionId {
        let class = operation.class();
        let overload = if class.is_overloaded { overload } else { TypeId::VOID };
        if let Some(&known) = self.declared.get(&(operation.leader(), overload)) {
            return known;
        }
        let mut parameters = SmallVec::<[TypeId; 18]>::from_slice(&[TypeId::I32]);
        parameters.extend(class.parameters.iter().map(|&(shape, _)| self.type_of(module, shape, overload)));
        let result = self.type_of(module, class.result, overload);
        let ty = module.types.function(result, &parameters);
        let attributes: &[Attribute] = match class.effect {
            Effect::ReadNone => &[Attribute::NOUNWIND, Attribute::READNONE],
            Effect::ReadOnly => &[Attribute::NOUNWIND, Attribute::READONLY],
            Effect::Writes => &[Attribute::NOUNWIND],
            Effect::NoDuplicate => &[Attribute::NODUPLICATE, Attribute::NOUNWIND],
            Effect::NoReturn => &[Attribute::NORETURN, Attribute::NOUNWIND],
        };
        let name = match module[module.types.pointee(overload).map_or(overload, |it| it.0)] {
            Type::Struct { name: Some(name), .. } => ["dx.op.", class.name, ".", &module[name]].concat(),
            _ => ["dx.op.", class.name, suffix(overload)].concat(),
        };
        let function = module.add_function(&name, ty, attributes);
        self.declared.insert((operation.leader(), overload), function);
        function
    }

    /// The bytes that a scalar takes in a constant buffer.
    pub fn stored_size(&self, scalar: TypeId) -> u32 {
        match scalar {
            TypeId::I16 | TypeId::HALF if self.has_16_bit_types => 2,
            TypeId::I64 | TypeId::DOUBLE => 8,
            _ => 4,
        }
    }

    pub fn type_of(&self, module: &mut Module, shape: Shape, t: TypeId) -> TypeId {
        const WORD: TypeId = TypeId::I32;
        let (name, fields): (&str, &[TypeId]) = match shape {
            Shape::Void => return TypeId::VOID,
            Shape::T => return t,
            Shape::I1 => return TypeId::I1,
            Shape::I8 => return TypeId::I8,
            Shape::I32 => return WORD,
            Shape::F16 => return TypeId::HALF,
            Shape::F32 => return TypeId::FLOAT,
            Shape::Handle => ("dx.types.Handle", &[module.types.pointer(TypeId::I8, 0)]),
            Shape::ResRet => (&["dx.types.ResRet", suffix(t)].concat(), &[t, t, t, t, WORD]),
            Shape::CBufRet => {
                let count = 16 / self.stored_size(t) as usize;
                (&["dx.types.CBufRet", suffix(t), if count == 8 { ".8" } else { "" }].concat(), &[t; 8][..count])
            }
            Shape::Four if t == TypeId::I16 => ("dx.types.fouri16", &[t; 4]),
            Shape::Four | Shape::Ballot => ("dx.types.fouri32", &[WORD; 4]),
            Shape::Dimensions => ("dx.types.Dimensions", &[WORD; 4]),
            Shape::SamplePos => ("dx.types.SamplePos", &[TypeId::FLOAT; 2]),
            Shape::SplitDouble => ("dx.types.splitdouble", &[WORD; 2]),
            Shape::Carried => ("dx.types.i32c", &[WORD, TypeId::I1]),
            Shape::TwoWords => ("dx.types.twoi32", &[WORD; 2]),
            Shape::ResBind => ("dx.types.ResBind", &[WORD, WORD, WORD, TypeId::I8]),
            Shape::Properties => ("dx.types.ResourceProperties", &[WORD; 2]),
        };
        module.named_struct(name, fields)
    }
}
