//! Arithmetic in terms of the float operations that Direct3D 9 has.

use std::f32::consts::{PI, TAU};

use hlslc_ir::{FloatOp as F, IntegerOp as I, Op, Value};

use super::truth::{Floats, Truth};

/// The cosine from -π to π, in powers of the square, highest first.
const COSINE: [f32; 6] = [-2.523_985e-7, 2.476_09e-5, -0.001_388_839_7, 0.041_666_64, -0.5, 1.0];

impl Floats<'_> {
    /// An operation on whole floats. `constant` is the second operand as an integer, if it is known.
    pub fn integer(&mut self, op: I, a: Value, b: Value, constant: Option<u32>) -> Option<Value> {
        Some(match op {
            I::INeg | I::Not => self.negate(a),
            I::IAdd => self.builder.binary(Op::FAdd, a, b),
            // Signed division tests the sign of an `xor`, which is that of the product.
            I::IMul | I::Xor => self.multiply(a, b),
            I::IMax if self.builder.matches(b, Op::FNeg) == Some([a]) => self.absolute(a),
            I::IMin | I::UMin => self.bound(Op::FMin, a, b),
            I::IMax | I::UMax => self.bound(Op::FMax, a, b),
            I::UDiv => self.quotient(a, b),
            I::URem => {
                let quotient = self.quotient(a, b);
                let negated = self.negate(quotient);
                self.multiply_add(negated, b, a)
            }
            // The builder makes these two of a division by a power of two.
            I::UShr => {
                let scaled = self.with(Op::FMul, a, 1.0 / (1_u32 << (constant? % u32::BITS)) as f32);
                self.floor(scaled)
            }
            I::And => {
                let modulus = constant?.checked_add(1).filter(|it| it.is_power_of_two())? as f32;
                let scaled = self.with(Op::FMul, a, 1.0 / modulus);
                let fraction = self.builder.unary(Op::Frac, scaled);
                self.with(Op::FMul, fraction, modulus)
            }
            I::Or | I::Shl | I::IShr | I::UMulHigh | I::IMulHigh | I::CountBits | I::ReverseBits => return None,
            I::ULeadingBit | I::ILeadingBit | I::TrailingBit | I::UExtractBits | I::IExtractBits => return None,
            I::IDiv | I::IRem | I::UDotBytes | I::IDotBytes => return None,
            I::InsertBits | I::Msad | I::IEq | I::INe | I::ULt | I::UGe | I::ILt | I::IGe => return None,
        })
    }

    /// `own` is `op` in its family.
    pub fn float(&mut self, own: F, op: Op, operands: &[Value]) -> Value {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        match own {
            F::FAbs => self.absolute(a),
            F::FMin | F::FMax => self.bound(op, a, b),
            F::Floor => self.floor(a),
            F::Trunc => self.truncate(a),
            F::Ceil => {
                let negated = self.negate(a);
                let rest = self.builder.unary(Op::Frac, negated);
                self.builder.binary(Op::FAdd, a, rest)
            }
            F::Round => {
                let raised = self.with(Op::FAdd, a, 0.5);
                self.floor(raised)
            }
            F::FDiv => self.divide(a, b),
            F::Rcp => self.reciprocal(a),
            F::Sqrt => {
                let reciprocal = self.builder.unary(Op::Rsq, a);
                self.reciprocal(reciprocal)
            }
            F::Sin | F::Cos => self.circular(op, a),
            F::SelectBySign => self.builder.apply(op, operands),
            F::FNeg | F::Saturate | F::FAdd | F::FMul | F::Fma | F::Dot | F::Rsq => self.builder.apply(op, operands),
            F::Exp2 | F::Log2 | F::Frac | F::SetLess | F::SetAtLeast => self.builder.apply(op, operands),
            F::FRem | F::Tan | F::Asin | F::Acos | F::Atan | F::Atan2 | F::Sinh | F::Cosh | F::Tanh => {
                unreachable!("the elaborator writes {op:?} out")
            }
            F::FEq | F::FNe | F::FLt | F::FGe => unreachable!("a comparison is a `Truth`"),
        }
    }

    fn absolute(&mut self, value: Value) -> Value {
        if !self.capabilities.is_combiner() {
            return self.builder.unary(Op::FAbs, value);
        }
        let negated = self.negate(value);
        self.builder.apply(Op::SelectBySign, &[value, value, negated])
    }

    /// `op` is `FMin` or `FMax`.
    fn bound(&mut self, op: Op, left: Value, right: Value) -> Value {
        if !self.capabilities.is_combiner() {
            return self.builder.binary(op, left, right);
        }
        let [if_less, otherwise] = if op == Op::FMin { [left, right] } else { [right, left] };
        Truth::less(self, left, right).select(self, if_less, otherwise)
    }

    pub fn reciprocal(&mut self, value: Value) -> Value {
        self.builder.matches(value, Op::Rcp).map_or_else(|| self.builder.unary(Op::Rcp, value), |[inner]| inner)
    }

    pub fn divide(&mut self, dividend: Value, divisor: Value) -> Value {
        let reciprocal = self.reciprocal(divisor);
        self.multiply(dividend, reciprocal)
    }

    /// Of natural numbers. The half keeps an inexact reciprocal from losing a step.
    fn quotient(&mut self, dividend: Value, divisor: Value) -> Value {
        let raised = self.with(Op::FAdd, dividend, 0.5);
        let quotient = self.divide(raised, divisor);
        self.floor(quotient)
    }

    pub fn floor(&mut self, value: Value) -> Value {
        let fraction = self.builder.unary(Op::Frac, value);
        self.subtract(value, fraction)
    }

    /// Moves a number toward zero by the fraction of its size.
    pub fn truncate(&mut self, value: Value) -> Value {
        let (size, zero) = (self.builder.unary(Op::FAbs, value), self.builder.float(0.0));
        let (fraction, is_negative) = (self.builder.unary(Op::Frac, size), Truth::less(self, value, zero));
        let step = if self.capabilities.is_pixel() {
            let down = self.negate(fraction);
            is_negative.select(self, fraction, down)
        } else {
            let direction = self.affine(is_negative.one, 2.0, -1.0);
            self.multiply(direction, fraction)
        };
        self.builder.binary(Op::FAdd, value, step)
    }

    /// `op` is `Sin` or `Cos`.
    fn circular(&mut self, op: Op, angle: Value) -> Value {
        if self.capabilities.has_sincos {
            let [reduced] = if self.is_within_a_turn(angle) { [angle] } else { self.within_a_turn(angle, [0.0]) };
            return self.builder.unary(op, reduced);
        }
        // A sine is the cosine of a quarter turn less. The two go in step, to be packed if both are read.
        let squares = self.within_a_turn(angle, [0.0, -0.25]).map(|reduced| self.multiply(reduced, reduced));
        let mut sums = [self.builder.float(COSINE[0]); 2];
        for &coefficient in &COSINE[1..] {
            let coefficient = self.builder.float(coefficient);
            let products = [0, 1].map(|it| self.multiply(sums[it], squares[it]));
            sums = products.map(|product| self.builder.binary(Op::FAdd, product, coefficient));
        }
        sums[usize::from(op == Op::Sin)]
    }

    /// Whether an angle is `mad(frac(x), 2π, -π)`, as in lifted code.
    fn is_within_a_turn(&self, angle: Value) -> bool {
        let Some([a, b, offset]) = self.builder.matches(angle, Op::Fma) else { return false };
        let is = |value: Value, number: f32| self.builder.constant(value) == Some(number.to_bits());
        is(offset, -PI)
            && [[a, b], [b, a]].iter().any(|&[turns, scale]| self.builder[turns].op == Op::Frac && is(scale, TAU))
    }

    /// The angle from -π to π, after each of some shifts in turns.
    fn within_a_turn<const N: usize>(&mut self, angle: Value, shifts: [f32; N]) -> [Value; N] {
        let turns = shifts.map(|shift| self.affine(angle, 1.0 / TAU, 0.5 + shift));
        let fractions = turns.map(|turns| self.builder.unary(Op::Frac, turns));
        fractions.map(|fraction| self.affine(fraction, TAU, -PI))
    }
}
