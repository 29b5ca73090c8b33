//! Lvalues: parts of variables, buffers and inputs, with their indexes evaluated once.
//!
//! An lvalue is a run of components of a [`Root`]. A constant index moves the run; a dynamic one is a [`Term`]. Each
//! kind of root turns the terms that it can into an address, and the others are resolved by trying every element.

use hlslc_ir::{Access, Slot, Value};
use hlslc_sema::layout::{Layout, Packing};
use hlslc_sema::tree::{BufferKind, ExpressionId, Program, Storage, Variable, VariableId};
use hlslc_sema::types::{Contents, Majority, Object, StructId, TypeId, Types};
use smallvec::SmallVec;

use crate::emit::Emitter;

#[derive(Clone)]
pub struct Lvalue {
    pub root: Root,
    pub ty: TypeId,
    /// The first component, where every term's index is 0.
    pub start: u32,
    pub terms: SmallVec<[Term; 1]>,
    /// After a swizzle, the components counted from `start`.
    pub picks: Option<[u8; 16]>,
    pub is_precise: bool,
}

/// An index that is no constant.
#[derive(Clone, Copy)]
pub struct Term {
    pub index: Value,
    /// The first component of what is indexed.
    pub first: u32,
    pub element: TypeId,
    /// The components in an element.
    pub step: u32,
    pub length: u32,
    /// It indexes a vector or a matrix.
    pub is_lane: bool,
}

#[derive(Clone, Copy)]
pub enum Root {
    Slots(Local),
    /// A `Constant` expression.
    Constant(ExpressionId),
    Uniform(Uniform),
    Memory(Memory),
    Texel(Texel),
    /// A parameter of the entry point, by its number among the [`Ports`](crate::entry::Ports). Until a primitive or a
    /// patch is indexed it has no `vertex`, and the lvalue spans them all.
    Input {
        port: usize,
        vertex: Option<Value>,
    },
    /// An array that a mesh shader puts out, by its number among the ports. Until it is indexed it has no `element`.
    Mesh {
        port: usize,
        element: Option<Value>,
    },
    /// A constructor that is stored to, by its number in [`Store::constructed`](super::variables::Store::constructed).
    Parts(usize),
    /// A constant index was out of range. `is_literal` if the source spells it out.
    OutOfRange {
        is_literal: bool,
    },
    /// The trip of an unrolled loop has run off an array.
    Overrun,
}

#[derive(Clone, Copy)]
pub struct Local {
    pub first: Slot,
    pub ty: TypeId,
    /// `None` for a temporary.
    pub variable: Option<VariableId>,
    /// Some of its arrays live in memory, and leave their slots unused.
    pub has_arrays: bool,
}

/// Numbers in a constant or texture buffer, and the resources that are declared among them.
#[derive(Clone, Copy)]
pub struct Uniform {
    pub buffer: Option<Value>,
    pub is_texture: bool,
    pub layout: Layout,
    /// In bytes.
    pub offset: u32,
    /// The variable whose objects these are.
    pub variable: Option<VariableId>,
    /// They are the members of a class that is linked at run time.
    pub this: Option<This>,
}

/// An element of a structured buffer, shared memory, or a value in the device's memory.
#[derive(Clone, Copy)]
pub struct Memory {
    pub object: Value,
    /// `None` for a whole shared array, whose element `layout` describes.
    pub element: Option<Value>,
    pub layout: Layout,
    pub is_writable: bool,
}

#[derive(Clone, Copy)]
pub struct Texel {
    pub resource: Value,
    pub object: Object,
    pub coordinates: [Value; 4],
    pub coordinate_count: u8,
    pub level: Option<Value>,
}

impl Texel {
    pub fn access(&self) -> Access<'_> {
        let coordinates = &self.coordinates[..usize::from(self.coordinate_count)];
        Access { resource: Some(self.resource), coordinates, level: self.level, ..Access::default() }
    }
}

impl Lvalue {
    pub fn new(root: Root, ty: TypeId) -> Self {
        Self { root, ty, start: 0, terms: SmallVec::new(), picks: None, is_precise: false }
    }

    /// The parameter that this is part of.
    pub fn parameter(&self, program: &Program) -> Option<VariableId> {
        let Root::Slots(Local { variable, .. }) = self.root else { return None };
        variable.filter(|&variable| program[variable].storage == Storage::Parameter)
    }

    /// A uniform global or parameter, as the application sets it.
    pub fn uniform(code: &mut Emitter<'_>, id: VariableId) -> Self {
        let (variable, (resource, offset, packing)) = (&code.program[id], code.resources.numbers_of(id));
        let is_texture = packing != Packing::Spread && is_in_texture_buffer(code.program, variable);
        let buffer = resource.map(|resource| code.touch(resource, code.zero()));
        let layout = Layout { packing, ..variable.layout() };
        let uniform = Uniform { buffer, is_texture, layout, offset, variable: Some(id), this: None };
        Self::new(Root::Uniform(uniform), variable.ty)
    }

    /// An element of a structured buffer.
    pub fn element(buffer: Value, object: Object, element: Value) -> Self {
        let layout = Layout { ty: object.element, majority: object.majority, packing: Packing::Tight };
        let is_writable = object.kind.register_letter() == Some(b'u');
        Self::new(Root::Memory(Memory { object: buffer, element: Some(element), layout, is_writable }), object.element)
    }

    /// The root's component that is the lvalue's `component`.
    pub fn component(&self, component: u32) -> u32 {
        self.start + self.picks.map_or(component, |picks| picks[component as usize].into())
    }

    /// Narrows a numeric lvalue to some of its components.
    pub fn pick(&mut self, components: impl Iterator<Item = u32>) {
        let mut picks = [0; 16];
        for (pick, component) in picks.iter_mut().zip(components) {
            *pick = (self.component(component) - self.start) as u8;
        }
        self.picks = Some(picks);
    }

    /// Moves on by `skipped` components.
    pub fn skip(&mut self, skipped: u32) {
        match self.picks {
            Some(_) => self.pick(skipped..16),
            None => self.start += skipped,
        }
    }

    /// The lvalue where one term's index is `index`.
    pub fn at(&self, position: usize, index: u32) -> Self {
        let mut lvalue = self.clone();
        let shift = index * lvalue.terms.remove(position).step;
        lvalue.start += shift;
        lvalue.terms[position..].iter_mut().for_each(|term| term.first += shift);
        lvalue
    }
}

pub fn is_in_texture_buffer(program: &Program, variable: &Variable) -> bool {
    matches!(variable.storage, Storage::Uniform { buffer, .. } if program[buffer].kind == BufferKind::Texture)
}

/// The layout of an array in the rows of an `x#` register or a table. Those hold only words.
pub fn row_layout(types: &Types, ty: TypeId) -> Layout {
    let packing = if types.contents(ty).contains(Contents::NARROW) { Packing::Spread } else { Packing::Registers };
    Layout { ty, majority: Majority::Row, packing }
}

/// Where the data of a class is, behind a pointer.
#[derive(Clone, Copy)]
pub struct This {
    /// The `Instance` that gives the class.
    pub pointer: Value,
    pub class: StructId,
    /// That of the class whose method runs, which may be a base.
    pub ty: TypeId,
}
