//! Types. One refers only to types with smaller ids.

use std::ops::Index;

use hlslc_base::{Symbol, define_id, index_fields};

use crate::intern::{Interned, Lists};

define_id! {
    pub struct TypeId;
    pub struct TypeList;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Label,
    Metadata,
    Half,
    Float,
    Double,
    Int {
        bits: u32,
    },
    Pointer {
        to: TypeId,
        space: u32,
    },
    Array {
        element: TypeId,
        length: u32,
    },
    Vector {
        element: TypeId,
        length: u32,
    },
    /// Two structs of one module must not share a name.
    Struct {
        name: Option<Symbol>,
        fields: TypeList,
        packed: bool,
    },
    Opaque {
        name: Symbol,
    },
    Function {
        result: TypeId,
        parameters: TypeList,
    },
}

macro_rules! first_types {
    ($($index:literal $name:ident $ty:expr,)*) => {
        impl TypeId {
            $(pub const $name: Self = Self::new($index);)*
        }

        const FIRST: &[Type] = &[$($ty),*];
    };
}

first_types! {
    0 I32 Type::Int { bits: 32 },
    1 I1 Type::Int { bits: 1 },
    2 I8 Type::Int { bits: 8 },
    3 I16 Type::Int { bits: 16 },
    4 I64 Type::Int { bits: 64 },
    5 HALF Type::Half,
    6 FLOAT Type::Float,
    7 DOUBLE Type::Double,
    8 VOID Type::Void,
    9 LABEL Type::Label,
    10 METADATA Type::Metadata,
}

impl TypeId {
    pub fn is_float(self) -> bool {
        matches!(self, Self::HALF | Self::FLOAT | Self::DOUBLE)
    }
}

/// The types of a module.
#[derive(Clone, Debug)]
pub struct Types {
    types: Interned<TypeId, Type>,
    lists: Lists<TypeList, TypeId>,
}

index_fields!(Types { lists: TypeList => [TypeId], });

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types.items[id]
    }
}

impl Types {
    pub(crate) fn new() -> Self {
        let mut types = Interned::with_capacity(56);
        for &ty in FIRST {
            types.intern(ty);
        }
        Self { types, lists: Lists::with_capacity(28) }
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = TypeId> + ExactSizeIterator + use<> {
        self.types.items.ids()
    }

    pub fn intern(&mut self, ty: Type) -> TypeId {
        self.types.intern(ty)
    }

    pub fn list(&mut self, types: &[TypeId]) -> TypeList {
        self.lists.intern(types)
    }

    pub fn pointer(&mut self, to: TypeId, space: u32) -> TypeId {
        self.intern(Type::Pointer { to, space })
    }

    pub fn array(&mut self, element: TypeId, length: u32) -> TypeId {
        self.intern(Type::Array { element, length })
    }

    pub fn vector(&mut self, element: TypeId, length: u32) -> TypeId {
        self.intern(Type::Vector { element, length })
    }

    pub fn structure(&mut self, name: Option<Symbol>, fields: &[TypeId]) -> TypeId {
        let fields = self.list(fields);
        self.intern(Type::Struct { name, fields, packed: false })
    }

    pub fn function(&mut self, result: TypeId, parameters: &[TypeId]) -> TypeId {
        let parameters = self.list(parameters);
        self.intern(Type::Function { result, parameters })
    }

    /// What a pointer points to, and its address space.
    pub fn pointee(&self, pointer: TypeId) -> Option<(TypeId, u32)> {
        match self[pointer] {
            Type::Pointer { to, space } => Some((to, space)),
            _ => None,
        }
    }

    /// The result and the parameters of a function type.
    pub fn signature(&self, function: TypeId) -> Option<(TypeId, &[TypeId])> {
        match self[function] {
            Type::Function { result, parameters } => Some((result, &self[parameters])),
            _ => None,
        }
    }

    /// A field of a struct, or the element of an array or a vector whatever the index.
    pub fn member(&self, aggregate: TypeId, index: u64) -> Option<TypeId> {
        match self[aggregate] {
            Type::Array { element, .. } | Type::Vector { element, .. } => Some(element),
            Type::Struct { fields, .. } => self[fields].get(usize::try_from(index).ok()?).copied(),
            _ => None,
        }
    }

    /// The width of an integer or a float.
    pub fn bits(&self, scalar: TypeId) -> Option<u32> {
        match self[scalar] {
            Type::Half => Some(16),
            Type::Float => Some(32),
            Type::Double => Some(64),
            Type::Int { bits } => Some(bits),
            _ => None,
        }
    }

    /// The bits of an integer, as a signed number.
    pub fn signed(&self, integer: TypeId, bits: u64) -> i64 {
        let spare = 64 - self.bits(integer).unwrap_or(64);
        (bits << spare) as i64 >> spare
    }

    /// The types that this one is made of.
    pub fn parts(&self, id: TypeId) -> impl DoubleEndedIterator<Item = TypeId> {
        let (first, rest) = match self[id] {
            Type::Pointer { to: part, .. } | Type::Array { element: part, .. } | Type::Vector { element: part, .. } => {
                (Some(part), &[][..])
            }
            Type::Struct { fields, .. } => (None, &self[fields]),
            Type::Function { result, parameters } => (Some(result), &self[parameters]),
            _ => (None, &[][..]),
        };
        first.into_iter().chain(rest.iter().copied())
    }
}
