//! Names resources by their registers, says what their words hold, and makes up textures.

use std::fmt;

use hlslc_bytecode::d3d9::{ConstantClass, ConstantKind, ConstantTable, ConstantType, RegisterSet};
use hlslc_interface::{Interface, RegisterClass, Resource, ReturnType, Scalar, TypeClass, TypeId};
use hlslc_ir::interpret::Request;
use hlslc_ir::{Op, Type};
use rustc_hash::FxHashMap;

use crate::trial::Trial;

const WORD_BYTES: u32 = 4;
const ROW_BYTES: u32 = 16;
/// Of a constant buffer. It bounds the walk over a layout that is corrupt.
const MOST_WORDS: usize = 16384;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register {
    class: RegisterClass,
    space: u32,
    number: u32,
}

impl Register {
    pub fn of(resource: &Resource, element: u32) -> Self {
        let number = resource.requested_register.unwrap_or(0).wrapping_add(element);
        Self { class: resource.kind.class(), space: resource.space, number }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.class.letter(), self.number)?;
        if self.space == 0 { Ok(()) } else { write!(f, ":space{}", self.space) }
    }
}

impl fmt::Debug for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

/// What a word holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Float,
    Integer,
    Bool,
    /// An `int` in a Direct3D 9 struct, all of whose words are floats.
    WholeFloat,
    /// A `bool` there.
    BoolFloat,
    DoubleLow,
    DoubleHigh,
    Unknown,
}

/// By the first register of a buffer and a byte offset, as far as reflection data tells.
#[derive(Default)]
pub struct Kinds(FxHashMap<(Register, u32), Kind>);

impl Kinds {
    pub fn of(interfaces: [&Interface; 2]) -> Self {
        let mut kinds = FxHashMap::default();
        for interface in interfaces.into_iter().rev() {
            for resource in interface.resources.iter() {
                let alignment = if resource.kind.is_structured() { WORD_BYTES } else { ROW_BYTES };
                let mut walk = Walk { interface, alignment, words: Vec::new(), steps: 0 };
                for variable in resource.buffer.iter().flat_map(|&buffer| &interface.buffers[buffer].variables) {
                    walk.visit(variable.ty, variable.offset.into());
                }
                kinds.extend(walk.words.into_iter().map(|(offset, kind)| ((Register::of(resource, 0), offset), kind)));
            }
        }
        Self(kinds)
    }

    pub fn add_structs(&mut self, interface: &Interface, table: &ConstantTable) {
        for constant in table.constants.iter().filter(|it| it.ty.class == ConstantClass::Struct) {
            let Some(buffer) = interface.resources.iter().find(|it| it.name == constant.name) else { continue };
            for word in 0..constant.ty.registers(RegisterSet::Float).saturating_mul(4).min(MOST_WORDS as u32) {
                self.0.insert((Register::of(buffer, 0), word * WORD_BYTES), member_kind(&constant.ty, word / 4));
            }
        }
    }

    pub fn at(&self, resource: &Resource, offset: u32) -> Kind {
        self.0.get(&(Register::of(resource, 0), offset)).copied().unwrap_or(match resource.return_type {
            ReturnType::Float | ReturnType::Unorm | ReturnType::Snorm => Kind::Float,
            ReturnType::Int | ReturnType::Uint => Kind::Integer,
            ReturnType::Double if offset.is_multiple_of(2 * WORD_BYTES) => Kind::DoubleLow,
            ReturnType::Double => Kind::DoubleHigh,
            ReturnType::None | ReturnType::Mixed => Kind::Unknown,
        })
    }
}

/// What a register of a Direct3D 9 struct holds.
pub fn member_kind(ty: &ConstantType, register: u32) -> Kind {
    let each = ty.registers(RegisterSet::Float) / u32::from(ty.elements.max(1));
    let mut register = register % each.max(1);
    for (_, member) in &ty.members {
        match register.checked_sub(member.registers(RegisterSet::Float)) {
            Some(rest) => register = rest,
            None => return member_kind(member, register),
        }
    }
    match ty.kind {
        ConstantKind::Bool => Kind::BoolFloat,
        ConstantKind::Int => Kind::WholeFloat,
        _ => Kind::Float,
    }
}

struct Walk<'a> {
    interface: &'a Interface,
    /// Of array elements and of the vectors of a matrix.
    alignment: u32,
    words: Vec<(u32, Kind)>,
    steps: usize,
}

impl Walk<'_> {
    /// Gives the offset after the value.
    fn visit(&mut self, id: TypeId, mut offset: u64) -> u64 {
        let ty = &self.interface.types[id];
        let (vectors, length) =
            if ty.class == TypeClass::ColumnMajorMatrix { (ty.columns, ty.rows) } else { (ty.rows, ty.columns) };
        let kinds: &[Kind] = match ty.scalar {
            Scalar::Void | Scalar::Object(_) => &[],
            Scalar::Float | Scalar::Min16Float | Scalar::Min10Float => &[Kind::Float],
            Scalar::Double => &[Kind::DoubleLow, Kind::DoubleHigh],
            Scalar::Bool => &[Kind::Bool],
            _ => &[Kind::Integer],
        };
        for index in 0..ty.elements.max(1).saturating_mul(vectors.max(1)) {
            self.steps += 1;
            if self.steps > 2 * MOST_WORDS {
                break;
            }
            let start = if index == 0 { offset } else { offset.next_multiple_of(self.alignment.into()) };
            offset = ty.members.iter().map(|it| self.visit(it.ty, start + u64::from(it.offset))).max().unwrap_or(start);
            for &kind in (0..length.min(4)).flat_map(|_| kinds) {
                self.words.push((offset as u32, kind));
                offset += u64::from(WORD_BYTES);
            }
        }
        offset
    }
}

/// The answer to a query about a resource's size or samples.
pub fn measure(trial: &Trial<'_>, register: Option<Register>, declared_samples: u32, request: &Request) -> [u32; 4] {
    let samples = if declared_samples > 0 { declared_samples } else { 1 << (trial.random(register) % 4) };
    let level = request.level.unwrap_or(0);
    std::array::from_fn(|component| {
        let size = 1 + (trial.random((register, component)) % 64) as u32;
        match request.op {
            Op::SamplePosition => (trial.fraction((register, level, component)) - 0.5).to_bits(),
            Op::SampleCount if request.ty == Type::Float => (samples as f32).to_bits(),
            Op::SampleCount => samples,
            Op::FloatSize => ((size + level % 64) as f32).to_bits(),
            _ => size + level % 64,
        }
    })
}

/// A texture is a wave in everything that selects a texel. It is smooth, so a rounding error in a coordinate stays small.
pub fn sample(trial: &Trial<'_>, registers: [Option<Register>; 2], request: &Request) -> [u32; 4] {
    // Implicit gradients play no part: where neighbours part ways, they are undefined.
    let floats = [
        &request.coordinates[..],
        request.level.as_slice(),
        request.reference.as_slice(),
        request.clamp.as_slice(),
        &request.ddx,
        &request.ddy,
    ];
    let offsets: [u32; 3] = std::array::from_fn(|axis| request.offsets.get(axis).copied().unwrap_or(0));
    // A bias of 0 is a plain sample.
    let op = if request.op == Op::SampleBias { Op::Sample } else { request.op };
    let is_one_value = matches!(op, Op::SampleCompare | Op::SampleCompareLevelZero);
    std::array::from_fn(|component| {
        let key =
            trial.random((registers, op.name(), request.channel, offsets, if is_one_value { 0 } else { component }));
        let mut phase = std::f32::consts::TAU * trial.fraction(key);
        for (part, words) in floats.iter().enumerate() {
            for (axis, &bits) in words.iter().enumerate() {
                // The wave slows down far from the origin, where rounding errors are large.
                let position = Some(f32::from_bits(bits)).filter(|it| it.is_finite()).map_or(0.0, libm::asinhf);
                phase += (1.0 + 3.0 * trial.fraction((key, part, axis))) * position;
            }
        }
        let fraction = 0.5 + 0.5 * libm::sinf(phase);
        if request.reference.is_some() { fraction } else { trial.spread(fraction) }.to_bits()
    })
}
