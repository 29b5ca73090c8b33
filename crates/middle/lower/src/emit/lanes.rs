//! Arithmetic on whole vectors. Each operation emits its lanes one after another, which is what the packer looks for.

use hlslc_ir::{Builder, Op, Type, Value};

use super::values::Values;

/// An operand of one component stands for every lane.
pub struct Lanes<'a>(pub &'a mut Builder);

#[inline]
fn lane(values: &[Value], index: usize) -> Value {
    values[index.min(values.len() - 1)]
}

impl Lanes<'_> {
    #[inline]
    pub fn apply<const N: usize>(&mut self, op: Op, operands: [&[Value]; N]) -> Values {
        let length = operands.iter().map(|operand| operand.len()).max().unwrap_or(0);
        let mut result = Values::new();
        for index in 0..length {
            result.push(self.0.apply(op, &operands.map(|operand| lane(operand, index))));
        }
        result
    }

    pub fn unary(&mut self, op: Op, operand: &[Value]) -> Values {
        self.apply(op, [operand])
    }

    pub fn binary(&mut self, op: Op, left: &[Value], right: &[Value]) -> Values {
        self.apply(op, [left, right])
    }

    pub fn convert(&mut self, op: Op, ty: Type, operand: &[Value]) -> Values {
        operand.iter().map(|&value| self.0.convert(op, ty, value)).collect()
    }

    pub fn bitcast(&mut self, ty: Type, operand: &[Value]) -> Values {
        self.convert(Op::Bitcast, ty, operand)
    }

    pub fn select(&mut self, condition: &[Value], if_true: &[Value], if_false: &[Value]) -> Values {
        self.apply(Op::Select, [condition, if_true, if_false])
    }

    /// A float or a double, whichever `like` holds.
    pub fn real(&mut self, like: &[Value], number: f64) -> [Value; 1] {
        [self.0.real(self.0[like[0]].ty, number)]
    }

    /// `op` with a float constant on its right.
    pub fn with_real(&mut self, op: Op, left: &[Value], right: f64) -> Values {
        let right = self.real(left, right);
        self.binary(op, left, &right)
    }

    /// `op` with an integer constant on its right.
    pub fn with_int(&mut self, op: Op, left: &[Value], right: u32) -> Values {
        let right = self.0.int(right);
        self.binary(op, left, &[right])
    }

    pub fn add(&mut self, left: &[Value], right: &[Value]) -> Values {
        self.binary(Op::FAdd, left, right)
    }

    pub fn negate(&mut self, operand: &[Value]) -> Values {
        self.unary(Op::FNeg, operand)
    }

    pub fn subtract(&mut self, left: &[Value], right: &[Value]) -> Values {
        let negated = self.negate(right);
        self.add(left, &negated)
    }

    pub fn multiply(&mut self, left: &[Value], right: &[Value]) -> Values {
        self.binary(Op::FMul, left, right)
    }

    pub fn scale(&mut self, operand: &[Value], factor: f64) -> Values {
        self.with_real(Op::FMul, operand, factor)
    }

    /// `left * right + sum`, which the back end may fuse.
    pub fn multiply_add(&mut self, left: &[Value], right: &[Value], sum: &[Value]) -> Values {
        let product = self.multiply(left, right);
        self.add(&product, sum)
    }

    /// `operand * factor + sum`
    pub fn affine(&mut self, operand: &[Value], factor: f64, sum: f64) -> Values {
        let product = self.scale(operand, factor);
        self.with_real(Op::FAdd, &product, sum)
    }

    /// `operand` where `condition` holds, and 0 elsewhere.
    pub fn masked(&mut self, condition: &[Value], operand: &[Value]) -> Values {
        let zero = self.0.bits(self.0[operand[0]].ty, 0);
        self.select(condition, operand, &[zero])
    }

    /// Combines all lanes into one, by halves, so that each step is a vector operation.
    pub fn reduce(&mut self, op: Op, operand: &[Value]) -> Value {
        let mut values = Values::from_slice(operand);
        while values.len() > 1 {
            let half = values.len() / 2;
            let mut combined = self.binary(op, &values[..half], &values[half..2 * half]);
            combined.extend_from_slice(&values[2 * half..]);
            values = combined;
        }
        values[0]
    }
}

pub fn transposed(matrix: &[Value], columns: usize) -> Values {
    (0..columns).flat_map(|column| matrix.iter().copied().skip(column).step_by(columns)).collect()
}
