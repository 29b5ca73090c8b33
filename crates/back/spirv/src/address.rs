//! Takes an address of the IR apart into the indexes of an access chain.
//!
//! The IR names a scalar of a buffer by its offset in Direct3D's layout, wherever the buffer's own layout puts it.

use hlslc_interface::WORD_BYTES;
use hlslc_ir::{Function, Op, Type, Value};
use smallvec::{SmallVec, smallvec};
use spirv::Op as Spv;

use crate::lanes::Lanes;
use crate::writer::{Id, Writer};

/// How many sums are looked into, which makes the cost a constant.
pub const MOST_SUMS: u32 = 4;

/// An offset in bytes: `constant`, plus each term's value times its factor.
pub struct Address {
    /// What the offset would be if every index that is no constant were 0. It picks the members of structs.
    pub anchor: u32,
    /// A word is moved, which may be half of a double.
    pub is_of_word: bool,
    constant: i32,
    terms: SmallVec<[(Id, i32); 2]>,
}

#[derive(Clone, Copy)]
pub enum Index {
    Constant(u32),
    Computed(Id),
}

impl Index {
    pub fn id(self, writer: &mut Writer) -> Id {
        match self {
            Self::Constant(index) => writer.uint(index),
            Self::Computed(id) => id,
        }
    }
}

impl Address {
    pub fn constant(offset: u32) -> Self {
        Self { anchor: offset, is_of_word: true, constant: offset as i32, terms: SmallVec::new() }
    }

    /// `offset + value * factor`. `id` gives that of each term.
    pub fn new(function: &Function, offset: u32, value: Value, factor: u32, mut id: impl FnMut(Value) -> Id) -> Self {
        let mut address = Self::constant(offset);
        address.add(function, value, factor as i32, MOST_SUMS, &mut id);
        if address.terms.is_empty() { Self::constant(address.constant as u32) } else { address }
    }

    pub fn anchored(self, anchor: u32) -> Self {
        if self.terms.is_empty() { self } else { Self { anchor, ..self } }
    }

    /// The address of a value of this type.
    pub fn of(self, ty: Type) -> Self {
        Self { is_of_word: ty.size() == WORD_BYTES, ..self }
    }

    fn add(&mut self, function: &Function, value: Value, factor: i32, sums: u32, id: &mut impl FnMut(Value) -> Id) {
        if let Some(constant) = function.constant(value) {
            self.constant = self.constant.wrapping_add(factor.wrapping_mul(constant as i32));
            return;
        }
        let (value, scale) = match (function[value].op, function.operands(value)) {
            (Op::IAdd, &[left, right]) if sums > 0 => {
                self.add(function, left, factor, sums - 1, id);
                return self.add(function, right, factor, sums - 1, id);
            }
            (Op::IMul, &[left, right]) => function.constant(right).map_or((value, 1), |scale| (left, scale)),
            (Op::Shl, &[left, right]) => {
                function.constant(right).map_or((value, 1), |bits| (left, 1_u32.wrapping_shl(bits)))
            }
            _ => (value, 1),
        };
        self.terms.push((id(value), factor.wrapping_mul(scale as i32)));
    }

    /// Goes on to a member that starts at `start`.
    pub fn enter(&mut self, start: u32) {
        self.anchor = self.anchor.saturating_sub(start);
        self.constant = self.constant.wrapping_sub(start as i32);
    }

    /// The index among `length` elements that lie `step` bytes apart. What is left is the address in that element.
    pub fn split(&mut self, writer: &mut Writer, step: u32, length: u32) -> Index {
        if length == 1 {
            return Index::Constant(0);
        }
        if self.terms.is_empty() {
            let index = (self.anchor / step).min(length - 1);
            *self = Self { is_of_word: self.is_of_word, ..Self::constant(self.anchor % step) };
            return Index::Constant(index);
        }
        let unit = self.terms.iter().fold(step, |unit, term| greatest_common_divisor(unit, term.1.unsigned_abs()));
        let (lanes, rest) = (&mut Lanes::single(writer), self.constant.rem_euclid(unit as i32));
        let units = self.whole_units(lanes, unit as i32);
        if unit == step {
            *self = Self { is_of_word: self.is_of_word, ..Self::constant(rest as u32) };
            return Index::Computed(units);
        }
        let inner = lanes.integer_with(Spv::UMod, units, step / unit);
        (self.anchor, self.constant, self.terms) = (self.anchor % step, rest, smallvec![(inner, unit as i32)]);
        Index::Computed(lanes.integer_with(Spv::UDiv, units, step / unit))
    }

    /// `unit` divides every factor.
    fn whole_units(&self, lanes: &mut Lanes<'_>, unit: i32) -> Id {
        let mut sum = None;
        for &(value, factor) in &self.terms {
            let product = lanes.integer_with(Spv::IMul, value, (factor / unit) as u32);
            sum = Some(sum.map_or(product, |sum| lanes.integer(Spv::IAdd, sum, product)));
        }
        lanes.integer_with(Spv::IAdd, sum.expect("there is a term"), self.constant.div_euclid(unit) as u32)
    }
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
