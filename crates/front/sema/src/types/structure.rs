//! Structs, classes and interfaces, and their fields.

use hlslc_base::{Location, Ordinal, Symbol};
use hlslc_syntax::ast::Modifiers;

use super::{Majority, StructId, TypeId};
use crate::tree::FunctionId;

#[derive(Clone, Debug, Default)]
pub struct Struct {
    pub name: Option<Symbol>,
    pub location: Location,
    pub ty: TypeId,
    pub is_class: bool,
    /// It has `[raypayload]`, and the qualifiers of its fields count.
    pub is_payload: bool,
    /// The struct in whose braces it is defined.
    pub outer: Option<StructId>,
    pub base: Option<StructId>,
    /// The interfaces that it implements, those of its base included.
    pub interfaces: Vec<StructId>,
    /// The base's fields come first.
    pub fields: Vec<Field>,
    /// Each lies in one of the fields, in their order. Those of the base come first.
    pub(crate) bit_fields: Vec<BitField>,
    /// Its bit fields of width 0, which lie nowhere. Only DXIL counts them.
    pub(crate) empty_bit_fields: usize,
    /// The arguments of a template's instance, as messages show them.
    pub(crate) suffix: String,
    /// The same as DXIL shows them. Only for DXIL are this and the next set.
    pub(crate) cxx_suffix: String,
    /// Those around it, each with `::` after it.
    pub(crate) namespaces: String,
    /// Its first typedef, which names it in DXIL if nothing else does.
    pub(crate) alias: Option<Symbol>,
    /// Its own methods, in the order of declaration.
    pub methods: Vec<FunctionId>,
    pub size: Packed,
    pub(crate) is_complete: bool,
    /// A base or a field needs what hlslc does not have yet, so it is never complete.
    pub(crate) is_unbuilt: bool,
    /// Of its own, of its base or of a field.
    pub(crate) has_writing_method: bool,
    /// Likewise.
    pub(crate) has_bit_fields: bool,
}

impl Struct {
    /// The field that holds one of the struct's components.
    pub fn field_at(&self, component: u32) -> &Field {
        &self.fields[self.fields.partition_point(|field| field.first_component <= component) - 1]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: Symbol,
    pub location: Location,
    pub ty: TypeId,
    /// The typedef that its declaration uses.
    pub type_alias: Option<Symbol>,
    pub majority: Majority,
    pub modifiers: Modifiers,
    pub semantic: Option<Semantic>,
    pub access: Option<hlslc_interface::PayloadAccess>,
    /// Where it starts among the struct's components.
    pub first_component: u32,
    /// Where it starts in a buffer, from the start of the struct.
    pub offset: Packed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BitField {
    pub name: Symbol,
    /// The index of the field that holds it, which has the name of its first bit field.
    pub word: u32,
    pub bits: BitRange,
    pub ty: TypeId,
}

/// Some bits of an integer, counted from the lowest. There is one at least.
#[derive(Clone, Copy, Debug)]
pub struct BitRange {
    pub offset: u8,
    pub width: u8,
}

impl BitRange {
    /// The mask of a value, before it is shifted into place.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Semantic {
    /// As written, with its index.
    pub text: Symbol,
    pub location: Location,
    pub ordinal: Ordinal,
}

/// An offset or a size under each [`Packing`](crate::layout::Packing).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Packed {
    pub registers: u32,
    pub tight: u32,
    pub spread: u32,
}
