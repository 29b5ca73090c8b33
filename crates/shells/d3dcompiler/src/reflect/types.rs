//! `ID3D11ShaderReflectionType`.

use std::rc::Rc;

use hlslc_base::id::IdVec;
use hlslc_bytecode::dxbc::{Reflection, scalar_number};
use hlslc_interface::TypeId;

use super::strings::Storage;
use crate::arguments::{Out, Text};
use crate::com::{Method, Status, methods};

/// `D3D11_SHADER_TYPE_DESC`
#[derive(Clone, Copy)]
#[repr(C)]
struct Description {
    class: u32,
    scalar: u32,
    rows: u32,
    columns: u32,
    elements: u32,
    members: u32,
    offset: u32,
    name: Text,
}

/// A type in one place: the type of a member knows that member's offset.
#[repr(C)]
pub struct Type {
    methods: *const Method,
    shape: Option<Rc<Shape>>,
    offset: u32,
}

/// What all places of a type share.
struct Shape {
    description: Description,
    members: Vec<(Text, Type)>,
    pointee: Option<Type>,
    base: Option<Type>,
    interfaces: Vec<Type>,
}

// SAFETY: nothing in it changes, and its counts are touched only when the root is made and dropped.
unsafe impl Sync for Type {}

impl Type {
    pub fn invalid() -> &'static Self {
        static INVALID: Type = Type { methods: METHODS.as_ptr(), shape: None, offset: 0 };
        &INVALID
    }

    fn at(&self, offset: u32) -> Self {
        Self { methods: self.methods, shape: self.shape.clone(), offset }
    }

    fn members(&self) -> &[(Text, Self)] {
        self.shape.as_ref().map_or(&[], |shape| &shape.members)
    }

    fn interfaces(&self) -> &[Self] {
        self.shape.as_ref().map_or(&[], |shape| &shape.interfaces)
    }

    fn base(&self) -> Option<&Self> {
        self.shape.as_ref()?.base.as_ref()
    }

    /// Itself, then its bases.
    fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |ty| ty.base())
    }

    fn is(&self, other: &Self) -> bool {
        matches!((&self.shape, &other.shape), (Some(a), Some(b)) if Rc::ptr_eq(a, b))
    }

    /// The answer to a question about two types.
    fn relation(&self, other: Option<&Self>, holds: impl FnOnce(&Self) -> bool) -> Status {
        match other {
            _ if self.shape.is_none() => Status::FAIL,
            Some(other) if holds(other) => Status::OK,
            Some(_) => Status::FALSE,
            None => Status::FAIL,
        }
    }
}

/// In reflection data a type comes after those that it names.
pub fn all(reflection: &Reflection, storage: &mut Storage) -> IdVec<TypeId, Type> {
    let mut types = IdVec::<TypeId, Type>::new();
    for ty in reflection.types.iter() {
        let relatives = &ty.relatives;
        let description = Description {
            class: ty.class.number(),
            scalar: scalar_number(ty.scalar),
            rows: ty.rows,
            columns: ty.columns,
            elements: ty.elements,
            members: ty.members.len() as u32,
            offset: 0,
            name: if ty.name.is_empty() { Text::NULL } else { storage.text(&ty.name) },
        };
        let shape = Shape {
            description,
            members: ty.members.iter().map(|it| (storage.text(&it.name), types[it.ty].at(it.offset))).collect(),
            pointee: relatives.pointee.map(|id| types[id].at(0)),
            base: relatives.base.map(|id| types[id].at(0)),
            interfaces: relatives.interfaces.iter().map(|&id| types[id].at(0)).collect(),
        };
        types.push(Type { methods: METHODS.as_ptr(), shape: Some(Rc::new(shape)), offset: 0 });
    }
    types
}

#[rustfmt::skip]
const METHODS: &[Method] = methods![
    description, member_by_index, member_by_name, member_name, is_equal, pointee, base, interface_count,
    interface_by_index, is_of_type, implements,
];

windows_abi! {
    fn description(this: &Type, result: Out<Description>) -> Status {
        let description = this.shape.as_ref().map(|shape| Description { offset: this.offset, ..shape.description });
        result.describe(description.as_ref(), 0, Status::FAIL)
    }

    fn member_by_index(this: &Type, index: u32) -> &Type {
        this.members().get(index as usize).map_or(Type::invalid(), |(_, ty)| ty)
    }

    fn member_by_name(this: &Type, name: Text) -> &Type {
        this.members().iter().find(|member| member.0.is(name)).map_or(Type::invalid(), |(_, ty)| ty)
    }

    fn member_name(this: &Type, index: u32) -> Text {
        if this.shape.is_none() {
            // SAFETY: the string is static.
            return unsafe { Text::of(c"$Invalid") };
        }
        this.members().get(index as usize).map_or(Text::NULL, |&(name, _)| name)
    }

    fn is_equal(this: &Type, other: Option<&Type>) -> Status {
        this.relation(other, |other| this.is(other))
    }

    fn pointee(this: &Type) -> Option<&Type> {
        this.shape.as_ref().map_or(Some(this), |shape| shape.pointee.as_ref())
    }

    fn base(this: &Type) -> Option<&Type> {
        if this.shape.is_none() { Some(this) } else { this.base() }
    }

    fn interface_count(this: &Type) -> u32 {
        this.interfaces().len() as u32
    }

    fn interface_by_index(this: &Type, index: u32) -> &Type {
        this.interfaces().get(index as usize).unwrap_or(Type::invalid())
    }

    fn is_of_type(this: &Type, other: Option<&Type>) -> Status {
        this.relation(other, |other| this.lineage().any(|ty| ty.is(other)))
    }

    fn implements(this: &Type, other: Option<&Type>) -> Status {
        let mut interfaces = this.lineage().flat_map(Type::interfaces);
        this.relation(other, |other| interfaces.any(|it| it.is(other)))
    }
}
