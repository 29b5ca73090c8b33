//! Moves the scalars of parameters, results and payloads in and out of their vectors, matrices and structs.

use hlslc_bitcode::{Alignment, CastOp, Instruction, Predicate, TypeId, ValueId};
use hlslc_interface::{Interface, TypeClass};
use smallvec::SmallVec;

use super::code::Code;
use super::structs::{Described, Slot, Way, component_type, leaf_type};
use crate::declare::numbers;
use crate::description::{Component, Leaf};

/// A scalar, a vector or a matrix of a slot, which is moved whole.
pub struct Piece {
    leaf: Leaf,
    /// The place of its first scalar.
    pub first: u32,
    /// The position of its slot.
    pub slot: usize,
    /// The indexes that lead to it in memory. `None` if it passes as a value.
    path: Option<SmallVec<[u32; 4]>>,
}

/// In order of their places.
pub fn pieces(interface: &Interface, slots: &[Slot]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (slot, &Slot { ty, way, mut first, .. }) in slots.iter().enumerate() {
        visit(interface, (ty, 0), &mut SmallVec::from_slice(&[0]), &mut |leaf, path| {
            pieces.push(Piece { leaf, first, slot, path: if way == Way::Address { Some(path.into()) } else { None } });
            first += pieces[pieces.len() - 1].count();
        });
    }
    pieces.sort_by_key(|piece| piece.first);
    pieces
}

/// `depth` is how many of the type's indexes `path` has already.
fn visit(
    interface: &Interface,
    (id, depth): (Described, usize),
    path: &mut SmallVec<[u32; 4]>,
    found: &mut dyn FnMut(Leaf, &[u32]),
) {
    let ty = &interface.types[id];
    let mut descend = |index: u32, inner| {
        path.push(index);
        visit(interface, inner, path, found);
        path.pop();
    };
    match ty.lengths.get(depth) {
        _ if ty.columns == 0 => {}
        Some(&length) => (0..length).for_each(|index| descend(index, (id, depth + 1))),
        None if ty.class == TypeClass::Struct => {
            (0..).zip(&ty.members).for_each(|(index, it)| descend(index, (it.ty, 0)))
        }
        None => found(numbers(ty).expect("it is no struct"), path),
    }
}

impl Piece {
    pub fn count(&self) -> u32 {
        self.leaf.vectors().map_or(0, |(_, count, length)| count * length)
    }

    fn component(&self) -> Component {
        self.leaf.vectors().map_or(Component::None, |it| it.0)
    }

    pub fn is_signed(&self) -> bool {
        self.component() == Component::I16
    }

    /// That of each scalar, where a bool has one bit.
    pub fn scalar_type(&self) -> TypeId {
        component_type(self.component(), TypeId::I1)
    }

    fn lane_type(&self) -> TypeId {
        component_type(self.component(), if self.path.is_some() { TypeId::I32 } else { TypeId::I1 })
    }

    /// Its scalar, or one vector of all its scalars.
    pub fn flat_type(&self, code: &mut Code) -> TypeId {
        if let Leaf::Scalar(_) = self.leaf {
            self.lane_type()
        } else {
            code.module.types.vector(self.lane_type(), self.count())
        }
    }

    /// Where a scalar lies in that vector. A matrix that is a value has its rows there.
    fn lane(&self, code: &mut Code, place: u32) -> ValueId {
        let at = place - self.first;
        code.module.i32(match self.leaf {
            Leaf::Matrix { rows, columns, is_row_major: false, .. } if self.path.is_some() => {
                at % u32::from(columns) * u32::from(rows) + at / u32::from(columns)
            }
            _ => at,
        })
    }

    pub fn extract(&self, code: &mut Code, flat: ValueId, place: u32) -> ValueId {
        let lane = match self.leaf {
            Leaf::Scalar(_) => flat,
            _ => {
                let index = self.lane(code, place);
                code.append(Instruction::ExtractElement { vector: flat, index })
            }
        };
        if self.lane_type() == self.scalar_type() { lane } else { code.compare_with(Predicate::Ne, lane, 0) }
    }

    pub fn insert(&self, code: &mut Code, flat: ValueId, place: u32, scalar: ValueId) -> ValueId {
        let value = match code.module.as_scalar(scalar) {
            Some(bits) => code.module.scalar(self.lane_type(), bits),
            None => code.cast(CastOp::ZExt, scalar, self.lane_type()),
        };
        if let Leaf::Scalar(_) = self.leaf {
            return value;
        }
        let index = self.lane(code, place);
        code.append(Instruction::InsertElement { vector: flat, value, index })
    }

    fn alignment(&self, code: &Code) -> Alignment {
        Alignment::of_bytes(code.bits(self.lane_type()).div_ceil(8))
    }

    /// Its address as one of the flat type, in the variable at `base`.
    fn locate(&self, code: &mut Code, base: ValueId, path: &[u32]) -> ValueId {
        let mut pointer = base;
        if path.len() > 1 {
            let indexes: SmallVec<[_; 4]> = path.iter().map(|&index| code.module.i32(index)).collect();
            let operands = code.module.operands([base].into_iter().chain(indexes));
            pointer = code.append(Instruction::Gep { inbounds: true, operands });
        }
        let flat = self.flat_type(code);
        let to = code.module.types.pointer(flat, 0);
        code.cast(CastOp::Bitcast, pointer, to)
    }

    /// Gives it in its flat type, from the value or the address of its slot.
    pub fn read(&self, code: &mut Code, slot: ValueId) -> ValueId {
        let Some(path) = &self.path else {
            let flat = self.flat_type(code);
            return self.reinterpret(code, slot, flat);
        };
        let (pointer, alignment) = (self.locate(code, slot, path), self.alignment(code));
        code.append(Instruction::Load { pointer, alignment, volatile: false })
    }

    pub fn write(&self, code: &mut Code, slot: ValueId, value: ValueId) {
        let (pointer, alignment) =
            (self.locate(code, slot, self.path.as_ref().expect("it is in memory")), self.alignment(code));
        code.append(Instruction::Store { pointer, value, alignment, volatile: false });
    }

    /// Gives what passes as a value, from its flat type.
    pub fn to_value(&self, code: &mut Code, flat: ValueId) -> ValueId {
        let ty = leaf_type(&mut code.module, self.leaf, TypeId::I1);
        self.reinterpret(code, flat, ty)
    }

    /// A matrix becomes a vector through memory, and back, in the form that DXC's linker undoes.
    fn reinterpret(&self, code: &mut Code, value: ValueId, to: TypeId) -> ValueId {
        if code.type_of(value) == to {
            return value;
        }
        let (flat, alignment) = (self.flat_type(code), self.alignment(code));
        let variable = code.allocate(flat, alignment);
        let [pointer, source] = [code.type_of(value), to].map(|ty| {
            let to = code.module.types.pointer(ty, 0);
            code.cast(CastOp::Bitcast, variable, to)
        });
        code.append(Instruction::Store { pointer, value, alignment, volatile: false });
        code.append(Instruction::Load { pointer: source, alignment, volatile: false })
    }
}
