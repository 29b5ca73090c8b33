//! The bits of every value in every invocation, and of memory.

use rustc_hash::FxHashMap;

use super::arithmetic;
use super::environment::{Callout, Handle, Request, Word, Words};
use crate::function::{ArrayId, Function, Instruction, SharedId, Value};
use crate::op::Op;
use crate::types::Type;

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

    /// One with no import.
    pub fn callout(&self, function: &Function, value: Value, invocation: usize) -> Callout {
        let (objects, scalars): (Vec<_>, Vec<_>) =
            function.operands(value).iter().partition(|&&it| function[it].ty == Type::Object);
        let set = (0..).zip(scalars).filter(|&(_, scalar): &(u32, Value)| function[scalar].op != Op::Undefined);
        Callout {
            op: if function[value].op == Op::Feedback { function[value].sampling() } else { function[value].op },
            import: None,
            objects: objects.into_iter().map(|it| self.handle(it, invocation)).collect(),
            scalars: set.map(|(position, it)| (position, function[it].ty, self.get(it, invocation))).collect(),
        }
    }

    pub fn request(&self, function: &Function, value: Value, invocation: usize) -> Request {
        let (instruction, access) = (&function[value], function.access(value));
        let word = |value: Value| self.get(value, invocation) as u32;
        let split = |&it: &Value| words_of(function[it].ty, self.get(it, invocation));
        let words = |part: &[Value]| part.iter().flat_map(split).collect::<Words>();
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

pub(super) const WORD_BYTES: u32 = 4;

/// The one or two words of a scalar, the low one first.
pub(super) fn words_of(ty: Type, bits: u64) -> impl Iterator<Item = u32> {
    (0..ty.size().div_ceil(WORD_BYTES)).map(move |word| (bits >> (u32::BITS * word)) as u32)
}

/// A scalar that starts at byte `offset` of its word. `word` gives that word, and the next.
pub(super) fn from_words(ty: Type, offset: u32, mut word: impl FnMut(u32) -> u32) -> u64 {
    match ty.size() {
        2 => u64::from(word(0) >> (8 * (offset & 2)) & 0xffff),
        8 => u64::from(word(0)) + (u64::from(word(1)) << u32::BITS),
        _ => word(0).into(),
    }
}

/// The arrays of each invocation, and the group's shared memory. A word reads as 0 until it is written, and an access
/// out of range reads 0 and writes nothing.
#[derive(Default)]
pub(super) struct Memory {
    /// By invocation, array, row and column.
    arrays: FxHashMap<(usize, ArrayId, u32, u8), u32>,
    shared: FxHashMap<(SharedId, u64), u32>,
}

impl Memory {
    pub fn load_array(&self, function: &Function, load: &Instruction, invocation: usize, row: u32) -> Option<u32> {
        let array = &function.storage.arrays[load.array()];
        let word = match &array.table {
            Some(table) => table.get(row as usize * usize::from(array.columns) + usize::from(load.column())),
            None => self.arrays.get(&(invocation, load.array(), row, load.column())),
        };
        word.copied()
    }

    pub fn store_array(&mut self, function: &Function, store: &Instruction, invocation: usize, row: u32, bits: u32) {
        if row < function.storage.arrays[store.array()].rows {
            self.arrays.insert((invocation, store.array(), row, store.column()), bits);
        }
    }

    pub fn shared(&mut self, function: &Function, id: SharedId, location: Word) -> Option<&mut u32> {
        let shared = function.storage.shared[id];
        let byte = u64::from(location.element) * u64::from(shared.stride) + u64::from(location.offset);
        let stride = if shared.stride == 0 { WORD_BYTES } else { shared.stride };
        let size = u64::from(shared.elements) * u64::from(stride);
        if byte < size { Some(self.shared.entry((id, byte)).or_default()) } else { None }
    }
}
