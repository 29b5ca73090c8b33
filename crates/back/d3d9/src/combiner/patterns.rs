//! Recognises what one instruction or one modifier of a version 1 pixel shader computes.

use arrayvec::ArrayVec;
use hlslc_bytecode::Lane;
use hlslc_bytecode::d3d9::{Opcode, Register, RegisterFile, ResultFlags, SourceModifier, Version};
use hlslc_ir::{Function, Op, Value};

use crate::select::end_of;
use crate::varyings::Varyings;

/// What `cnd` compares with.
pub(super) const HALF: f32 = 0.5;

/// What one instruction does for one lane. A dot product has the lanes of both its vectors as operands.
#[derive(Clone, PartialEq)]
pub(super) struct Step {
    pub opcode: Opcode,
    pub flags: ResultFlags,
    pub shift: i8,
    pub operands: ArrayVec<Value, 8>,
}

impl Step {
    pub fn is_dot_product(&self) -> bool {
        matches!(self.opcode, Opcode::Dp3 | Opcode::Dp4)
    }
}

/// The one thing that all the items are.
pub(super) fn common<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|first| items.all(|other| other == *first))
}

#[derive(Clone, Copy)]
pub(super) struct Patterns<'a> {
    pub function: &'a Function,
    pub varyings: &'a Varyings,
    pub version: Version,
}

impl Patterns<'_> {
    /// Whether this is ps_1_4, which samples into temporaries, in up to two phases.
    pub fn has_phases(self) -> bool {
        Opcode::Phase.is_in(self.version)
    }

    /// The register and lane of an input.
    pub fn input_lane(self, value: Value) -> Option<(Register, Lane)> {
        let place = if self.function[value].op == Op::Input { self.function[value].varying() } else { return None };
        Some((self.varyings.inputs[place.varying]?.register, Lane::new(place.component.into())))
    }

    /// The sample and lane of a texel.
    pub fn texel_lane(self, value: Value) -> Option<(Value, Lane)> {
        let [sample] = self.function.matches(value, Op::Extract)?;
        Some((sample, Lane::new(self.function[value].component() as usize)))
    }

    /// The `t#` register whose first lanes these values are.
    pub fn coordinates(self, values: &[Value]) -> Option<Register> {
        let register = |(&value, lane): (&Value, Lane)| {
            let (register, own) = self.input_lane(value)?;
            if own == lane && register.file == RegisterFile::Texture { Some(register) } else { None }
        };
        common(values.iter().zip(Lane::ALL).map(register))?
    }

    /// The left operand of `op`, if the right one is this number.
    fn with(self, value: Value, op: Op, number: f32) -> Option<Value> {
        let [left, right] = self.function.matches(value, op)?;
        if self.function.float_constant(right) == Some(number.into()) { Some(left) } else { None }
    }

    fn negated(self, value: Value) -> Option<Value> {
        self.function.matches(value, Op::FNeg).map(|[inner]| inner)
    }

    /// The dividend and the divisor.
    pub fn quotient(self, value: Value) -> Option<[Value; 2]> {
        let [a, b] = self.function.matches(value, Op::FMul)?;
        let divided = |(dividend, factor)| self.function.matches(factor, Op::Rcp).map(|[divisor]| [dividend, divisor]);
        [(a, b), (b, a)].into_iter().find_map(divided)
    }

    /// A value without what a source modifier can do to it. All but negation need a number from 0 to 1.
    pub fn peel(self, value: Value) -> (Value, SourceModifier) {
        let signed = self.with(value, Op::FAdd, -1.0).and_then(|it| self.with(it, Op::FMul, 2.0));
        let signed = signed.or_else(|| self.with(self.with(value, Op::FMul, 2.0)?, Op::FAdd, -HALF));
        let forms = [
            (signed, SourceModifier::Signed),
            (self.with(value, Op::FAdd, -HALF), SourceModifier::Bias),
            (self.with(value, Op::FAdd, 1.0).and_then(|it| self.negated(it)), SourceModifier::Complement),
        ];
        let is_unit = |&inner: &Value| {
            matches!(self.function[inner].op, Op::Extract | Op::Saturate)
                || self.input_lane(inner).is_some_and(|(register, _)| register.file == RegisterFile::Input)
        };
        let found = forms.into_iter().find_map(|(inner, modifier)| Some((inner.filter(is_unit)?, modifier)));
        let negated = || self.negated(value).map(|inner| (inner, SourceModifier::Negate));
        found.or_else(negated).unwrap_or((value, SourceModifier::None))
    }

    pub fn has_modifier(self, value: Value) -> bool {
        self.peel(value).0 != value
    }

    pub fn step(self, value: Value) -> Step {
        let (value, flags) = match self.function.matches(value, Op::Saturate) {
            Some([unclamped]) => (unclamped, ResultFlags::SATURATE),
            None => (value, ResultFlags::empty()),
        };
        let mut shifts = if self.has_phases() { -3..=3 } else { -1..=2 };
        let scaled = shifts.find_map(|shift: i8| Some((self.with(value, Op::FMul, 2_f32.powi(shift.into()))?, shift)));
        let (value, shift) = scaled.unwrap_or((value, 0));
        let (opcode, operands) = self.operation(value);
        Step { opcode, flags, shift, operands }
    }

    fn operation(self, value: Value) -> (Opcode, ArrayVec<Value, 8>) {
        let of = |opcode: Opcode, operands: &[Value]| (opcode, operands.iter().copied().collect());
        match (self.function[value].op, self.function.operands(value)) {
            _ if self.has_modifier(value) => of(Opcode::Mov, &[value]),
            (Op::FAdd, &[a, b]) => match [(a, b), (b, a)].into_iter().find_map(|(term, sum)| self.fused(term, sum)) {
                Some((opcode, operands)) => of(opcode, &operands),
                None => of(Opcode::Add, &[a, b]),
            },
            (Op::FMul, operands) => of(Opcode::Mul, operands),
            (Op::Fma, operands) => of(Opcode::Mad, operands),
            (Op::SelectBySign, &[sign, at_least_zero, negative]) => {
                let tested = self.with(sign, Op::FAdd, HALF).and_then(|it| self.negated(it));
                match tested {
                    Some(tested) if self.has_phases() || !Opcode::Cmp.is_in(self.version) => {
                        of(Opcode::Cnd, &[tested, negative, at_least_zero])
                    }
                    _ => of(Opcode::Cmp, &[sign, at_least_zero, negative]),
                }
            }
            (Op::Dot, operands @ [_, _, _, _, _, _]) => of(Opcode::Dp3, operands),
            (Op::Dot, operands @ [_, _, _, _, _, _, _, _]) => of(Opcode::Dp4, operands),
            _ => of(Opcode::Mov, &[value]),
        }
    }

    /// `lrp` or `mad`, if the term is a product.
    fn fused(self, term: Value, sum: Value) -> Option<(Opcode, [Value; 3])> {
        let [a, b] = if self.has_modifier(term) { None } else { self.function.matches(term, Op::FMul) }?;
        let blend = |(share, step)| Some((Opcode::Lrp, [share, end_of(self.function, step, sum)?, sum]));
        [(a, b), (b, a)].into_iter().find_map(blend).or(Some((Opcode::Mad, [a, b, sum])))
    }
}
