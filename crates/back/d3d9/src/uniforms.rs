//! What live code reads of uniforms and samplers, and the registers that those have been given.

use hlslc_base::id::IdVec;
use hlslc_binding::Space;
use hlslc_bytecode::d3d9::{
    Declaration, Definition, Destination, Meaning, Register, RegisterFile, RegisterSet, TextureKind,
};
use hlslc_interface::{Dimension, REGISTER_BYTES, ResourceId, WORD_BYTES};
use hlslc_ir::{Op, Range, Type, Value};

use crate::unit::Unit;

pub(super) const ROW_WORDS: u32 = REGISTER_BYTES / WORD_BYTES;

/// A live `Uniform`.
#[derive(Clone, Copy)]
pub(super) struct Read {
    pub value: Value,
    pub buffer: ResourceId,
    pub set: RegisterSet,
    pub row: u32,
    pub lane: u32,
    pub is_indexed: bool,
    /// The row after the last that an index can reach.
    pub end: u32,
}

impl Read {
    pub fn word(&self) -> u32 {
        self.row * ROW_WORDS + self.lane
    }
}

/// A resource, or an element of an array of them.
#[derive(Clone, Copy)]
pub(super) struct Object {
    pub resource: ResourceId,
    pub element: u32,
}

/// A live sample.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub value: Value,
    pub sampler: Object,
    pub texture: Object,
}

#[derive(Default)]
pub(super) struct Uses {
    pub reads: Vec<Read>,
    pub samples: Vec<Sample>,
}

impl Uses {
    pub fn of(Unit { function, liveness, .. }: Unit<'_>) -> Self {
        let object = |it: Value| Object {
            resource: function[it].resource(),
            element: function.constant(function.operand(it, 0)).unwrap_or(0),
        };
        let mut uses = Self::default();
        for user in liveness.values() {
            let (value, set) = match function[user].op {
                Op::Uniform if function[user].ty == Type::Float => (user, RegisterSet::Float),
                Op::Counted => (function.operand(user, 0), RegisterSet::Int),
                Op::INe => (function.operand(user, 0), RegisterSet::Bool),
                op if op.is_access() => {
                    let [texture, sampler] = [0, 1].map(|index| object(function.operand(user, index)));
                    uses.samples.push(Sample { value: user, sampler, texture });
                    continue;
                }
                _ => continue,
            };
            if let Some([buffer, index]) = function.matches(value, Op::Uniform) {
                let (word, is_indexed) = (function[value].word(), !function[value].is_free());
                let (row, lane) = (word / ROW_WORDS, word % ROW_WORDS);
                let (buffer, end) =
                    (function[buffer].resource(), row + Range::of(function, index).most.max(0) as u32 + 1);
                uses.reads.push(Read { value: user, buffer, set, row, lane, is_indexed, end });
            }
        }
        uses
    }
}

#[derive(Default)]
pub(super) struct Uniforms {
    /// The register number for each [`Read`], [`Sample`] and `LoadTable`.
    pub registers: IdVec<Value, u32>,
    pub floats: Space,
    pub integers: Space,
    /// The rows of the constant tables.
    pub definitions: Vec<Definition>,
    /// At level 9, the constant that moves the position.
    pub position_offset: Option<u32>,
    /// In the order of their registers.
    samplers: Vec<Sampler>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Sampler {
    register: u32,
    kind: TextureKind,
    compares: bool,
}

impl Uniforms {
    pub fn new(unit: Unit<'_>) -> Self {
        Self { registers: IdVec::filled(unit.function.size(), 0), ..Self::default() }
    }

    /// False if the register has another kind of texture already.
    pub fn bind_sample(&mut self, unit: Unit<'_>, sample: &Sample, register: u32) -> bool {
        let kind = match unit.interface.resources.get(sample.texture.resource).map(|it| it.dimension) {
            Some(Dimension::Texture3D) => TextureKind::Volume,
            Some(Dimension::TextureCube) => TextureKind::Cube,
            _ => TextureKind::Plane,
        };
        let sampler = Sampler { register, kind, compares: unit.function.access(sample.value).reference.is_some() };
        self.registers[sample.value] = register;
        if let Err(at) = self.samplers.binary_search_by_key(&register, |it| it.register) {
            self.samplers.insert(at, sampler);
        }
        self.samplers.contains(&sampler)
    }

    /// How many coordinates a sampler reads.
    pub fn axes(&self, sampler: Register) -> usize {
        let found = self.samplers.iter().find(|it| it.register == sampler.number);
        found.map_or(TextureKind::Plane.axes(), |it| it.kind.axes() + usize::from(it.compares))
    }

    /// Gives the constant tables their registers, once the uniforms have theirs.
    pub fn place_tables(&mut self, Unit { function, liveness, .. }: Unit<'_>) {
        let mut firsts = IdVec::filled(function.storage.arrays.len(), None);
        for load in liveness.values().filter(|&value| function[value].op == Op::LoadTable) {
            let array = &function.storage.arrays[function[load].array()];
            self.registers[load] = *firsts[function[load].array()].get_or_insert_with(|| {
                let first = self.floats.allocate(array.rows);
                let rows = array.table.as_deref().unwrap_or_default().chunks(array.columns.into());
                self.definitions.extend((first..).zip(rows).map(|(number, row)| Definition {
                    register: RegisterFile::Constant.at(number),
                    words: std::array::from_fn(|lane| row.get(lane).copied().unwrap_or(0)),
                }));
                first
            });
        }
    }

    pub fn sampler_declarations(&self) -> impl Iterator<Item = Declaration> {
        self.samplers.iter().map(|&Sampler { register, kind, .. }| Declaration {
            meaning: Meaning::Sampler(kind),
            destination: Destination::whole(RegisterFile::Sampler.at(register)),
        })
    }
}
