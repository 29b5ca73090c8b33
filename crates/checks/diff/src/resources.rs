//! Names resources by their registers, and says what their words hold.

use std::fmt;

use hlslc_bytecode::d3d9::{ConstantClass, ConstantKind, ConstantTable, ConstantType, RegisterSet};
use hlslc_interface::{Interface, RegisterClass, Resource, ReturnType, Scalar, TypeClass, TypeId};
use rustc_hash::FxHashMap;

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
    /// The descriptor heaps lie here.
    const HEAP: u32 = u32::MAX - 1;

    pub fn of(resource: &Resource, element: u32) -> Self {
        let number = resource.requested_register.unwrap_or(0).wrapping_add(element);
        Self {
            class: resource.kind.class(),
            space: if resource.heap.is_some() { Self::HEAP } else { resource.space },
            number,
        }
    }
}

impl fmt::Debug for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.class.letter(), self.number)?;
        match self.space {
            0 => Ok(()),
            Self::HEAP => write!(f, ":heap"),
            space => write!(f, ":space{space}"),
        }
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
    /// Two floats of 16 bits.
    Halves,
    /// Two integers of 16 bits.
    Shorts,
    /// Of an integer of 64 bits.
    HighWord,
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
                let alignment = if resource.kind.is_structured() { 1 } else { ROW_BYTES };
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

/// What a register of a Direct3D 9 constant holds, where all its words are floats.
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
            Scalar::Int64 | Scalar::Uint64 => &[Kind::Integer, Kind::HighWord],
            Scalar::Float16 => &[Kind::Halves],
            Scalar::Int16 | Scalar::Uint16 => &[Kind::Shorts],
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
                self.words.push((offset as u32 / WORD_BYTES * WORD_BYTES, kind));
                offset += u64::from(ty.scalar.size().min(WORD_BYTES));
            }
        }
        offset
    }
}
