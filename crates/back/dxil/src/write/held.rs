//! How a value of the IR is held: as an LLVM value, and a last step that is taken only where a reader needs it.
//!
//! So `a + -b` becomes a subtraction, a `half` that was widened is still at hand, and an address keeps its stride.

use hlslc_bitcode::{BinaryOp, CastOp, TypeId, ValueId};

use super::code::Code;

#[derive(Clone, Copy)]
pub struct Held {
    pub id: ValueId,
    pub step: Step,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// It is the value. Or else it is narrower and stands for the same number, or is as wide and has the same bits.
    Convert { is_signed: bool },
    /// For a bool, this is `not`. A float may be narrower too.
    Negate,
    /// `id * factor + addend`, in 32 bits.
    Scale { factor: u32, addend: u32 },
}

impl From<ValueId> for Held {
    fn from(id: ValueId) -> Self {
        Self::narrow(id, false)
    }
}

impl Held {
    pub const fn narrow(id: ValueId, is_signed: bool) -> Self {
        Self { id, step: Step::Convert { is_signed } }
    }

    /// What was loaded as `id`, for a value of type `ty`. Only a word can be taken for another kind of number.
    pub fn loaded(code: &mut Code, id: ValueId, is_signed: bool, ty: TypeId) -> Self {
        let from = code.type_of(id);
        if from.is_float() == ty.is_float() || code.bits(from) == code.bits(ty) {
            return Self::narrow(id, is_signed);
        }
        code.resize(id, if from.is_float() { TypeId::FLOAT } else { TypeId::I32 }, is_signed).into()
    }

    /// The value, whose own type is `ty`, converted to a width of its kind.
    #[inline]
    pub fn finish(self, code: &mut Code, ty: TypeId, to: TypeId) -> ValueId {
        if matches!(self.step, Step::Convert { .. }) && code.type_of(self.id) == to {
            return self.id;
        }
        self.take_step(code, ty, to)
    }

    fn take_step(self, code: &mut Code, ty: TypeId, to: TypeId) -> ValueId {
        let Self { id, step } = self;
        let whole = match step {
            Step::Convert { is_signed } if code.type_of(id).is_float() == ty.is_float() => {
                return code.resize(id, to, is_signed);
            }
            Step::Convert { .. } => code.cast(CastOp::Bitcast, id, ty),
            Step::Negate => negate(code, id),
            Step::Scale { factor, addend } => scale(code, id, factor, addend),
        };
        code.resize(whole, to, false)
    }

    /// The `i1` that an integer was widened from, and whether true became all ones.
    pub fn as_bool(self, code: &Code) -> Option<(ValueId, bool)> {
        match self.step {
            Step::Convert { is_signed } if code.type_of(self.id) == TypeId::I1 => Some((self.id, is_signed)),
            _ => None,
        }
    }

    /// What it is the negative of.
    pub fn negated(self) -> Option<ValueId> {
        match self.step {
            Step::Negate | Step::Scale { factor: u32::MAX, addend: 0 } => Some(self.id),
            _ => None,
        }
    }

    /// A word times `by`, plus `plus`.
    pub fn scaled(self, code: &mut Code, by: u32, plus: u32) -> Self {
        let (id, factor, addend) = match self.step {
            Step::Scale { factor, addend } => (self.id, factor, addend),
            _ => (self.finish(code, TypeId::I32, TypeId::I32), 1, 0),
        };
        let (factor, addend) = (factor.wrapping_mul(by), addend.wrapping_mul(by).wrapping_add(plus));
        Self { id, step: Step::Scale { factor, addend } }
    }

    /// A word that is a multiple of `divisor`, divided by that.
    pub fn divided(self, code: &mut Code, divisor: u32) -> Self {
        let exactly =
            |number: u32| Some(number as i32).filter(|it| it % divisor as i32 == 0).map(|it| it / divisor as i32);
        if let Step::Scale { factor, addend } = self.step
            && let (Some(factor), Some(addend)) = (exactly(factor), exactly(addend))
        {
            return Self { id: self.id, step: Step::Scale { factor: factor as u32, addend: addend as u32 } };
        }
        let whole = self.word(code);
        divide(code, whole, divisor).into()
    }

    /// The quotient and the remainder of an offset.
    pub fn split(self, code: &mut Code, stride: u32) -> (Self, Self) {
        if let Step::Scale { factor, addend } = self.step
            && factor as i32 % stride as i32 == 0
        {
            let rest = (addend as i32).rem_euclid(stride as i32) as u32;
            return (self.scaled(code, 1, rest.wrapping_neg()).divided(code, stride), code.module.i32(rest).into());
        }
        let whole = self.word(code);
        let steps = Self::from(divide(code, whole, stride));
        let passed = steps.scaled(code, stride.wrapping_neg(), 0);
        (steps, Self::from(whole).plus(code, passed))
    }

    /// The sum of two words.
    pub fn plus(self, code: &mut Code, other: Self) -> Self {
        let [(left, first), (right, second)] = [self, other].map(|term| match term.step {
            Step::Scale { factor, addend } => (scale(code, term.id, factor, 0), addend),
            _ => (term.word(code), 0),
        });
        let (sum, constant) = match [left, right].map(|term| code.module.as_scalar(term)) {
            [_, Some(constant)] => (left, constant as u32),
            [Some(constant), _] => (right, constant as u32),
            _ => (code.binary_once(BinaryOp::Add, left, right), 0),
        };
        Self::from(sum).scaled(code, 1, first.wrapping_add(second).wrapping_add(constant))
    }

    pub fn word(self, code: &mut Code) -> ValueId {
        self.finish(code, TypeId::I32, TypeId::I32)
    }
}

pub fn divide(code: &mut Code, word: ValueId, divisor: u32) -> ValueId {
    match code.module.as_scalar(word) {
        Some(constant) => code.module.i32(constant as u32 / divisor),
        None if divisor == 1 => word,
        None if divisor.is_power_of_two() => code.binary_with(BinaryOp::LShr, word, divisor.ilog2().into()),
        None => code.binary_with(BinaryOp::UDiv, word, divisor.into()),
    }
}

pub fn negate(code: &mut Code, value: ValueId) -> ValueId {
    let ty = code.type_of(value);
    if ty == TypeId::I1 {
        return code.binary_with(BinaryOp::Xor, value, 1);
    }
    let (op, zero) = if ty.is_float() { (BinaryOp::FSub, 1 << (code.bits(ty) - 1)) } else { (BinaryOp::Sub, 0) };
    let zero = code.module.scalar(ty, zero);
    if code.is_exact { code.binary(op, zero, value) } else { code.binary_once(op, zero, value) }
}

fn scale(code: &mut Code, word: ValueId, factor: u32, addend: u32) -> ValueId {
    if let Some(constant) = code.module.as_scalar(word) {
        return code.module.i32((constant as u32).wrapping_mul(factor).wrapping_add(addend));
    }
    let product = match factor {
        1 => word,
        u32::MAX => {
            let addend = code.module.i32(addend);
            return code.binary_once(BinaryOp::Sub, addend, word);
        }
        _ if factor.is_power_of_two() => code.binary_with(BinaryOp::Shl, word, factor.ilog2().into()),
        _ => code.binary_with(BinaryOp::Mul, word, factor.into()),
    };
    if addend == 0 { product } else { code.binary_with(BinaryOp::Add, product, addend.into()) }
}
