//! The bits of every value in every invocation.

use rustc_hash::FxHashMap;

use super::arithmetic;
use super::environment::{Handle, Request, Words};
use crate::function::{Function, Value};
use crate::op::Op;

/// The bits of an invocation's number that give its column and its row in the quad.
const RIGHT: usize = 1;
const BELOW: usize = 2;

pub(super) struct Values {
    invocations: usize,
    /// Of the function.
    size: usize,
    bits: Vec<u64>,
    tuples: FxHashMap<(Value, usize), [u32; 5]>,
}

impl Values {
    pub fn new(function: &Function, invocations: usize) -> Self {
        let size = function.size();
        Self { invocations, size, bits: vec![0; size * invocations], tuples: FxHashMap::default() }
    }

    pub fn get(&self, value: Value, invocation: usize) -> u64 {
        self.bits[invocation * self.size + value.index()]
    }

    pub fn set(&mut self, value: Value, invocation: usize, bits: u64) {
        self.bits[invocation * self.size + value.index()] = bits;
    }

    pub fn handle(&self, object: Value, invocation: usize) -> Handle {
        Handle::unpack(self.get(object, invocation))
    }

    pub fn component(&self, tuple: Value, invocation: usize, component: u32) -> u32 {
        self.tuples.get(&(tuple, invocation)).map_or(0, |components| components[component as usize])
    }

    pub fn set_components(&mut self, tuple: Value, invocation: usize, components: [u32; 5]) {
        self.tuples.insert((tuple, invocation), components);
    }

    /// A neighbour that did not compute the value lends whatever it held last, as on a GPU.
    pub fn derivative(&self, op: Op, value: Value, invocation: usize) -> u32 {
        let (from, step) = match op {
            Op::DdxFine => (invocation & !RIGHT, RIGHT),
            Op::DdyFine => (invocation & !BELOW, BELOW),
            Op::DdxCoarse => (invocation & !(RIGHT | BELOW), RIGHT),
            _ => (invocation & !(RIGHT | BELOW), BELOW),
        };
        let [near, far] = [from, from + step].map(|it| self.get(value, it.min(self.invocations - 1)));
        arithmetic::write(arithmetic::read(far) - arithmetic::read(near))
    }

    pub fn request(&self, function: &Function, value: Value, invocation: usize) -> Request {
        let (instruction, access) = (&function[value], function.access(value));
        let word = |value: Value| self.get(value, invocation) as u32;
        let words = |part: &[Value]| part.iter().map(|&it| word(it)).collect::<Words>();
        Request {
            op: instruction.op,
            ty: instruction.ty,
            channel: if instruction.op == Op::Gather { instruction.channel() } else { 0 },
            resource: access.resource.map(|it| self.handle(it, invocation)),
            sampler: access.sampler.map(|it| self.handle(it, invocation)),
            coordinates: words(access.coordinates),
            offsets: words(access.offsets),
            level: access.level.map(word),
            reference: access.reference.map(word),
            ddx: words(access.ddx),
            ddy: words(access.ddy),
            clamp: access.clamp.map(word),
            data: words(access.data),
        }
    }
}
