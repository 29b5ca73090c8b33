//! Arithmetic on whole vectors. Each operation emits its lanes one after another, which is what the packer looks for.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, Deref, Div, Mul, Neg, Shl, Shr, Sub};

use hlslc_ir::{Builder, Op, Type, Value};

use super::values::Values;

/// An operand of one component stands for every lane.
#[inline]
pub fn lanewise<const N: usize>(builder: &mut Builder, op: Op, operands: [&[Value]; N]) -> Values {
    let mut result = Values::new();
    for lane in 0..operands.iter().map(|operand| operand.len()).max().unwrap_or(0) {
        result.push(builder.apply(op, &operands.map(|operand| operand[lane.min(operand.len() - 1)])));
    }
    result
}

pub fn transposed(matrix: &[Value], columns: usize) -> Values {
    (0..columns).flat_map(|column| matrix.iter().copied().skip(column).step_by(columns)).collect()
}

/// The lanes of a scalar, a vector or a matrix, for writing formulas. Each operator emits code as Rust evaluates it,
/// with the opcode for the lanes' type. Integers count as unsigned.
#[derive(Clone, Copy)]
pub struct Vector<'a> {
    builder: &'a RefCell<&'a mut Builder>,
    lanes: [Value; 16],
    length: usize,
}

impl<'a> Vector<'a> {
    pub fn new(builder: &'a RefCell<&'a mut Builder>, values: &[Value]) -> Self {
        let mut lanes = [Value::new(0); 16];
        lanes[..values.len()].copy_from_slice(values);
        Self { builder, lanes, length: values.len() }
    }

    /// Another vector in the same function.
    pub fn of(self, values: &[Value]) -> Self {
        Self::new(self.builder, values)
    }

    pub fn swizzle<const N: usize>(self, lanes: [usize; N]) -> Self {
        self.of(&lanes.map(|lane| self[lane]))
    }

    pub fn values(self) -> Values {
        Values::from_slice(&self)
    }

    /// Lends the builder. No operator may run until `work` returns.
    pub fn build<T>(self, work: impl FnOnce(&mut Builder) -> T) -> T {
        work(&mut self.builder.borrow_mut())
    }

    pub fn map(mut self, mut emit: impl FnMut(&mut Builder, Value) -> Value) -> Self {
        self.build(|builder| self.lanes[..self.length].iter_mut().for_each(|lane| *lane = emit(builder, *lane)));
        self
    }

    pub fn ty(self) -> Type {
        self.build(|builder| builder[self[0]].ty)
    }

    /// A scalar of the lanes' type.
    pub fn constant(self, number: impl Into<f64>) -> Self {
        let (ty, number) = (self.ty(), number.into());
        self.of(&[
            self.build(|it| if ty.is_integer() { it.bits(ty, number as i64 as u64) } else { it.real(ty, number) })
        ])
    }

    pub fn constants<const N: usize>(self, numbers: [i32; N]) -> Self {
        self.of(&numbers.map(|number| self.constant(number)[0]))
    }

    pub fn apply<const N: usize>(op: Op, operands: [Self; N]) -> Self {
        operands[0].build(|builder| operands[0].of(&lanewise(builder, op, operands.each_ref().map(|it| &it[..]))))
    }

    pub fn unary(self, op: Op) -> Self {
        Self::apply(op, [self])
    }

    pub fn binary(self, op: Op, right: impl Operand<'a>) -> Self {
        Self::apply(op, [self, right.beside(self)])
    }

    pub fn convert(self, op: Op, ty: Type) -> Self {
        self.map(|builder, value| builder.convert(op, ty, value))
    }

    /// The same numbers at another width, or at their own.
    pub fn resized(self, ty: Type, is_signed: bool) -> Self {
        self.map(|builder, value| builder.resize(value, ty, is_signed))
    }

    pub fn select(self, if_true: Self, if_false: Self) -> Self {
        Self::apply(Op::Select, [self, if_true, if_false])
    }

    /// `operand` where this holds, and 0 elsewhere.
    pub fn mask(self, operand: Self) -> Self {
        self.select(operand, operand.constant(0))
    }

    /// Combines all lanes into one, by halves, so that each step is a vector operation.
    pub fn reduce(mut self, op: Op) -> Self {
        while let half @ 1.. = self.len() / 2 {
            let combined = self.of(&self[..half]).binary(op, self.of(&self[half..2 * half]));
            self = self.of(&combined.iter().chain(&self[2 * half..]).copied().collect::<Values>());
        }
        self
    }
}

impl Deref for Vector<'_> {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.lanes[..self.length]
    }
}

/// A vector, or a number that takes the type of the vector beside it.
pub trait Operand<'a> {
    fn beside(self, other: Vector<'a>) -> Vector<'a>;
}

impl<'a> Operand<'a> for Vector<'a> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'a, T: Into<f64>> Operand<'a> for T {
    fn beside(self, other: Vector<'a>) -> Vector<'a> {
        other.constant(self)
    }
}

macro_rules! operators {
    ($($name:ident::$method:ident = |$left:ident, $right:ident| $result:expr;)*) => {$(
        impl<'a, T: Operand<'a>> $name<T> for Vector<'a> {
            type Output = Self;

            fn $method(self, right: T) -> Self {
                let ($left, $right) = (self, right.beside(self));
                $result
            }
        }
    )*};
}

operators! {
    Add::add = |a, b| a.binary(if a.ty().is_integer() { Op::IAdd } else { Op::FAdd }, b);
    Sub::sub = |a, b| a.add(-b);
    Mul::mul = |a, b| a.binary(if a.ty().is_integer() { Op::IMul } else { Op::FMul }, b);
    Div::div = |a, b| a.binary(if a.ty().is_integer() { Op::UDiv } else { Op::FDiv }, b);
    BitAnd::bitand = |a, b| a.binary(Op::And, b);
    BitOr::bitor = |a, b| a.binary(Op::Or, b);
    Shl::shl = |a, b| a.binary(Op::Shl, b);
    Shr::shr = |a, b| a.binary(Op::UShr, b);
}

impl Neg for Vector<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(if self.ty().is_integer() { Op::INeg } else { Op::FNeg })
    }
}
