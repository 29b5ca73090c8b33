//! The float operations that Direct3D 9 lacks, in terms of those that it has.

use std::f32::consts::{PI, TAU};

use hlslc_ir::{Builder, Op, Value};
use hlslc_target::Capabilities;

/// The cosine from -π to π, in powers of the square, highest first.
const COSINE: [f32; 6] = [-2.523_985e-7, 2.476_09e-5, -0.001_388_839_7, 0.041_666_64, -0.5, 1.0];

pub(super) struct Floats<'a> {
    pub builder: &'a mut Builder,
    pub capabilities: &'a Capabilities,
}

impl Floats<'_> {
    /// `op` with a constant on its right.
    pub fn with(&mut self, op: Op, left: Value, right: f32) -> Value {
        let right = self.builder.float(right);
        self.builder.binary(op, left, right)
    }

    pub fn negate(&mut self, value: Value) -> Value {
        self.builder.unary(Op::FNeg, value)
    }

    pub fn subtract(&mut self, left: Value, right: Value) -> Value {
        let negated = self.negate(right);
        self.builder.binary(Op::FAdd, left, negated)
    }

    pub fn multiply(&mut self, left: Value, right: Value) -> Value {
        self.builder.binary(Op::FMul, left, right)
    }

    pub fn multiply_add(&mut self, left: Value, right: Value, sum: Value) -> Value {
        let product = self.multiply(left, right);
        self.builder.binary(Op::FAdd, product, sum)
    }

    pub fn affine(&mut self, value: Value, factor: f32, sum: f32) -> Value {
        let product = self.with(Op::FMul, value, factor);
        self.with(Op::FAdd, product, sum)
    }

    pub fn absolute(&mut self, value: Value) -> Value {
        if !self.capabilities.is_combiner() {
            return self.builder.unary(Op::FAbs, value);
        }
        let negated = self.negate(value);
        self.builder.apply(Op::SelectBySign, &[value, value, negated])
    }

    pub fn reciprocal(&mut self, value: Value) -> Value {
        self.builder.matches(value, Op::Rcp).map_or_else(|| self.builder.unary(Op::Rcp, value), |[inner]| inner)
    }

    pub fn divide(&mut self, dividend: Value, divisor: Value) -> Value {
        let reciprocal = self.reciprocal(divisor);
        self.multiply(dividend, reciprocal)
    }

    /// Of natural numbers. The half keeps an inexact reciprocal from losing a step.
    pub fn quotient(&mut self, dividend: Value, divisor: Value) -> Value {
        let raised = self.with(Op::FAdd, dividend, 0.5);
        let quotient = self.divide(raised, divisor);
        self.floor(quotient)
    }

    pub fn remainder(&mut self, dividend: Value, divisor: Value, quotient: Value) -> Value {
        let negated = self.negate(quotient);
        self.multiply_add(negated, divisor, dividend)
    }

    pub fn floor(&mut self, value: Value) -> Value {
        let fraction = self.builder.unary(Op::Frac, value);
        self.subtract(value, fraction)
    }

    pub fn ceiling(&mut self, value: Value) -> Value {
        let negated = self.negate(value);
        let rest = self.builder.unary(Op::Frac, negated);
        self.builder.binary(Op::FAdd, value, rest)
    }

    /// `op` is `Sin` or `Cos`.
    pub fn circular(&mut self, op: Op, angle: Value) -> Value {
        if self.capabilities.has_sincos {
            let [reduced] = self.within_a_turn(angle, [0.0]);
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

    /// The angle from -π to π, after each of some shifts in turns.
    fn within_a_turn<const N: usize>(&mut self, angle: Value, shifts: [f32; N]) -> [Value; N] {
        let turns = shifts.map(|shift| self.affine(angle, 1.0 / TAU, 0.5 + shift));
        let fractions = turns.map(|turns| self.builder.unary(Op::Frac, turns));
        fractions.map(|fraction| self.affine(fraction, TAU, -PI))
    }
}
