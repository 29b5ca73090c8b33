//! Turns the terms of an lvalue into the address that its root takes.

use hlslc_ir::{Address, ArrayCell, Builder, Op, Value};
use hlslc_sema::layout::{Layout, REGISTER};
use hlslc_sema::types::{Contents, Types};

use super::root::{Lvalue, Memory, Root, Term, row_layout};
use super::variables::{MemoryArray, Store};
use crate::emit::Emitter;
use crate::entry::{Port, row_step};

/// The bytes from one element of a term to the next, in a value that starts at the root's component `origin`.
fn stride(types: &Types, layout: Layout, origin: u32, term: &Term) -> u32 {
    if term.length < 2 {
        return Layout { ty: term.element, ..layout }.stride(types);
    }
    let first = term.first - origin;
    layout.component_offset(types, first + term.step) - layout.component_offset(types, first)
}

/// Whether the root can apply the term at run time.
pub fn is_addressable(store: &Store, code: &Emitter<'_>, lvalue: &Lvalue, term: &Term) -> bool {
    let steps_by_rows = |layout, origin| stride(code.types, layout, origin, term).is_multiple_of(REGISTER);
    if code.types.contents(lvalue.ty).contains(Contents::OBJECTS) {
        let is_declared = matches!(lvalue.root, Root::Uniform(_) | Root::Input { .. });
        let leaf = code.types.innermost(term.element).0;
        return is_declared
            && (code.types.object(leaf).is_some() || code.types.contents(leaf).contains(Contents::INTERFACES));
    }
    match lvalue.root {
        Root::Constant(_) | Root::Uniform(_) if !code.target.indexes_constants => false,
        Root::Input { .. } if !code.target.indexes_variables => false,
        Root::Slots(local) => {
            let array = store.variables.array_at(code.types, local, term.first);
            array.is_some_and(|array| steps_by_rows(row_layout(code.types, array.ty), array.first))
        }
        Root::Constant(constant) => steps_by_rows(row_layout(code.types, code.program.type_of(constant)), 0),
        Root::Uniform(uniform) => steps_by_rows(uniform.layout, 0),
        Root::Input { port, .. } => rows_apart(code, &store.ports.inputs[port].1, lvalue, term).is_some(),
        Root::Mesh { port, .. } => rows_apart(code, &store.ports.mesh[port].1, lvalue, term).is_some(),
        Root::Memory(_) | Root::OutOfRange { .. } | Root::Overrun => true,
        Root::Texel(_) | Root::Parts(_) => false,
    }
}

/// The rows of a signature from one element of a term to the next, if it can index them.
pub fn rows_apart(code: &Emitter<'_>, port: &Port, lvalue: &Lvalue, term: &Term) -> Option<u32> {
    row_step(&code.interface, code.target, port, lvalue.start, (term.step, term.length))
}

/// The sum of each term's index times its `step`.
pub fn weighted_sum(builder: &mut Builder, terms: &[Term], step: impl Fn(&Term) -> u32) -> Value {
    terms.iter().fold(builder.zero(), |sum, term| {
        let product = match step(term) {
            1 => term.index,
            step => builder.binary_with(Op::IMul, term.index, step),
        };
        if sum == builder.zero() { product } else { builder.binary(Op::IAdd, sum, product) }
    })
}

/// The registers that the terms move an lvalue by.
pub fn row(code: &mut Emitter<'_>, lvalue: &Lvalue, layout: Layout, origin: u32) -> Value {
    weighted_sum(&mut code.builder, &lvalue.terms, |term| stride(code.types, layout, origin, term) / REGISTER)
}

impl MemoryArray {
    /// Where the word lies that is so many `bytes` into one of the root's components, given the [`row`] of the terms.
    pub fn cell(self, builder: &mut Builder, types: &Types, row: Value, component: u32, bytes: u32) -> ArrayCell {
        let offset = row_layout(types, self.ty).component_offset(types, component - self.first) + bytes;
        let row = builder.binary_with(Op::IAdd, row, offset / REGISTER);
        ArrayCell { array: self.id, row, column: (offset % REGISTER / 4) as u8 }
    }
}

/// Gives the addresses of an lvalue's components in turn. The lanes of a vector share their offset.
pub struct Addresses {
    memory: Memory,
    dynamic: Value,
    /// The constant part of the offset in use.
    base: u32,
    /// The payload alone must tell which member is meant.
    is_typed: bool,
}

impl Addresses {
    pub fn new(code: &mut Emitter<'_>, lvalue: &Lvalue, memory: Memory) -> Self {
        let dynamic = weighted_sum(&mut code.builder, &lvalue.terms, |term| stride(code.types, memory.layout, 0, term));
        let base = if lvalue.terms.is_empty() { 0 } else { memory.layout.component_offset(code.types, lvalue.start) };
        let is_typed =
            if code[memory.object].op == Op::Shared { code.target.has_widths() } else { code.target.has_typed_buffers };
        Self { memory, dynamic, base, is_typed }
    }

    pub fn of(&mut self, builder: &mut Builder, types: &Types, component: u32, bytes: u32) -> Address {
        let Memory { object, element, layout, .. } = self.memory;
        let each = types.components(layout.ty);
        let element = element.unwrap_or_else(|| builder.int(component / each));
        let bytes = layout.component_offset(types, component % each) + bytes;
        if self.dynamic == builder.zero() || self.is_typed {
            return Address { object, element, offset: self.dynamic, bytes };
        }
        if !(self.base..self.base + REGISTER).contains(&bytes) {
            self.base = bytes;
        }
        let offset = builder.binary_with(Op::IAdd, self.dynamic, self.base);
        Address { object, element, offset, bytes: bytes - self.base }
    }
}

/// The whole byte offset of an lvalue's first component in its element. In a typed buffer, also what that is where
/// every term's index is 0.
pub fn byte_offset(code: &mut Emitter<'_>, lvalue: &Lvalue, memory: Memory) -> (Value, Option<Value>) {
    let mut addresses = Addresses::new(code, lvalue, memory);
    let address = addresses.of(&mut code.builder, code.types, lvalue.component(0), 0);
    let anchor = if addresses.is_typed { Some(code.builder.int(address.bytes)) } else { None };
    (code.builder.binary_with(Op::IAdd, address.offset, address.bytes), anchor)
}
