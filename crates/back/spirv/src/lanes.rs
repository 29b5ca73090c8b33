//! Writes operations on whole vectors, and gathers lanes into new ones.

use hlslc_base::scalar::nearest_half;
use spirv::{GlslStd450Op as GLOp, Op as Spv};

use crate::peephole;
use crate::writer::{Id, Ids, Kind, Writer};

/// A lane of a vector, or with a width of 1 a scalar.
#[derive(Clone, Copy, Default)]
pub struct Held {
    pub id: Id,
    pub kind: Kind,
    pub width: u8,
    pub lane: u8,
}

pub fn construct(writer: &mut Writer, kind: Kind, lanes: &[Id]) -> Id {
    let ty = writer.numeric(kind, lanes.len());
    if let [only] = *lanes { only } else { peephole::construct(writer, ty, lanes) }
}

pub fn gather(writer: &mut Writer, lanes: &[Held], kind: Kind) -> Id {
    let (first, width) = (lanes[0], lanes.len());
    let second = lanes.iter().copied().find(|lane| lane.id != first.id).unwrap_or(first);
    let is_in_order = (0..).zip(lanes).all(|(position, lane)| (lane.id, lane.lane) == (first.id, position));
    let is_shuffle =
        lanes.iter().all(|it| [first.id, second.id].contains(&it.id) && it.width > 1 && it.kind == first.kind);
    let ty = writer.numeric(first.kind, width);
    let id = if is_in_order && usize::from(first.width) == width {
        first.id
    } else if width == 1 {
        writer.shared_value(Spv::CompositeExtract, ty, &[first.id, first.lane.into()])
    } else if is_shuffle {
        let picks = lanes.iter().map(|it| u32::from(it.lane + if it.id == first.id { 0 } else { first.width }));
        writer.shared_value(Spv::VectorShuffle, ty, &[first.id, second.id].into_iter().chain(picks).collect::<Ids>())
    } else {
        let scalars: Ids = lanes.iter().map(|&lane| gather(writer, &[lane], kind)).collect();
        return construct(writer, kind, &scalars);
    };
    Lanes { writer, width }.cast(id, first.kind, kind)
}

/// Writes operations on vectors of one width.
pub struct Lanes<'a> {
    pub writer: &'a mut Writer,
    pub width: usize,
}

impl<'a> Lanes<'a> {
    pub fn single(writer: &'a mut Writer) -> Self {
        Self { writer, width: 1 }
    }

    pub fn splat(&mut self, kind: Kind, bits: u64) -> Id {
        self.writer.constants(kind, std::iter::repeat_n(bits, self.width))
    }

    pub fn uint(&mut self, number: u32) -> Id {
        self.splat(Kind::Uint, number.into())
    }

    pub fn real(&mut self, kind: Kind, number: f64) -> Id {
        let bits = match kind {
            Kind::Double => number.to_bits(),
            Kind::Half => nearest_half(number).into(),
            _ => (number as f32).to_bits().into(),
        };
        self.splat(kind, bits)
    }

    pub fn apply(&mut self, op: Spv, kind: Kind, operands: &[Id]) -> Id {
        let ty = self.writer.numeric(kind, self.width);
        let (op, operands) = peephole::shortened(self.writer, op, operands);
        self.writer.value(op, ty, &operands)
    }

    pub fn extended(&mut self, op: GLOp, kind: Kind, operands: &[Id]) -> Id {
        let ty = self.writer.numeric(kind, self.width);
        self.writer.extended(op, ty, operands)
    }

    pub fn integer(&mut self, op: Spv, left: Id, right: Id) -> Id {
        let ty = self.writer.numeric(Kind::Uint, self.width);
        let (op, operands) = peephole::shortened(self.writer, op, &[left, right]);
        self.writer.shared_value(op, ty, &operands)
    }

    /// An integer operation with a constant on its right, unless that changes nothing.
    pub fn integer_with(&mut self, op: Spv, left: Id, right: u32) -> Id {
        if matches!((op, right), (Spv::IAdd | Spv::ShiftRightLogical, 0) | (Spv::IMul | Spv::UDiv, 1)) {
            return left;
        }
        let right = self.uint(right);
        self.integer(op, left, right)
    }

    pub fn test_with(&mut self, op: Spv, left: Id, right: u32) -> Id {
        let right = self.uint(right);
        self.apply(op, Kind::Bool, &[left, right])
    }

    pub fn select(&mut self, kind: Kind, condition: Id, if_true: Id, if_false: Id) -> Id {
        self.apply(Spv::Select, kind, &[condition, if_true, if_false])
    }

    /// `bits` where the condition holds, and `otherwise` elsewhere.
    pub fn replace(&mut self, condition: Id, bits: u32, otherwise: Id) -> Id {
        let bits = self.uint(bits);
        self.select(Kind::Uint, condition, bits, otherwise)
    }

    /// The same bits as another type of the same size. True is all ones.
    pub fn cast(&mut self, id: Id, from: Kind, to: Kind) -> Id {
        match (from, to) {
            _ if from == to => id,
            (Kind::Bool, _) => {
                let [ones, zeros] = [u32::MAX.into(), 0].map(|bits| self.splat(to, bits));
                self.select(to, id, ones, zeros)
            }
            (_, Kind::Bool) => {
                let bits = self.cast(id, from, Kind::Uint);
                self.test_with(Spv::INotEqual, bits, 0)
            }
            _ => {
                let ty = self.writer.numeric(to, self.width);
                peephole::bitcast(self.writer, ty, id)
            }
        }
    }
}
