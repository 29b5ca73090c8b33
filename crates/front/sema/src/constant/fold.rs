//! Intrinsics of constants, which array sizes, case labels and the default values of uniforms may hold. Floats are
//! computed in `f64`, and integers exactly.

use std::iter::Sum;
use std::ops::{Add, Mul};

use hlslc_base::scalar;
use smallvec::{SmallVec, smallvec};

use super::{float, from_float, from_integer, integer};
use crate::tree::Bits;
use crate::types::{Numeric, ScalarType, Shape};

/// How an intrinsic folds. Of two functions, the first is for floats and the second for integers and `bool`s.
#[derive(Clone, Copy)]
pub enum Fold {
    Never,
    /// From each component's bits, extended by its sign, to those of the result.
    Bitwise(fn(i64) -> u32),
    Unary(fn(f64) -> f64),
    /// Each component, from those of up to three arguments.
    Real(fn([f64; 3]) -> f64),
    /// These are exact only when they fold, so a component that is not finite must not spoil the others.
    Total(fn(f64, f64) -> f64),
    Number(fn([f64; 3]) -> f64, fn([i128; 3]) -> i128),
    /// All components at once.
    Reals(Whole<f64>),
    Numbers(Whole<f64>, Whole<i128>),
}

type Values<T> = SmallVec<[T; 16]>;
type Whole<T> = fn(&Operands<T>) -> Values<T>;

/// The components of three arguments, the first standing in for any that is missing.
pub struct Operands<T> {
    a: Values<T>,
    b: Values<T>,
    c: Values<T>,
    /// That of the first.
    shape: Shape,
}

impl<T: Copy> Operands<T> {
    fn new(arguments: &[(&[Bits], Numeric)], value: fn(Bits, ScalarType) -> T) -> Self {
        let [a, b, c] = [0, 1, 2].map(|position| {
            let (bits, numeric) = arguments.get(position).unwrap_or(&arguments[0]);
            bits.iter().map(|&bits| value(bits, numeric.scalar)).collect()
        });
        Self { a, b, c, shape: arguments[0].1.shape }
    }

    fn map(&self, operation: impl Fn([T; 3]) -> T) -> Values<T> {
        self.a.iter().zip(&self.b).zip(&self.c).map(|((&a, &b), &c)| operation([a, b, c])).collect()
    }
}

impl Fold {
    /// The result's components, if it folds. There is at least one argument.
    pub fn apply(self, arguments: &[(&[Bits], Numeric)], result: ScalarType) -> Option<Values<Bits>> {
        let (first, Numeric { scalar, .. }) = arguments[0];
        match self {
            Self::Bitwise(operation) => {
                Some(first.iter().map(|&bits| operation(integer(bits, scalar) as i64).into()).collect())
            }
            // Sums of the largest products may not fit an `i128`.
            Self::Numbers(..)
                if !scalar.is_float()
                    && scalar.size() == 8
                    && arguments.iter().any(|it| it.0.iter().any(|&bits| bits >> 62 != 0)) =>
            {
                None
            }
            _ if scalar.is_float() => self.on_floats(&Operands::new(arguments, float), result),
            _ => self.on_integers(&Operands::new(arguments, integer), result),
        }
    }

    fn on_floats(self, operands: &Operands<f64>, result: ScalarType) -> Option<Values<Bits>> {
        let values = match self {
            Self::Unary(operation) => operands.map(|[x, ..]| operation(x)),
            Self::Real(operation) | Self::Number(operation, _) => operands.map(operation),
            Self::Total(operation) => operands.map(|[a, b, _]| operation(a, b)),
            Self::Reals(operation) | Self::Numbers(operation, _) => operation(operands),
            Self::Never | Self::Bitwise(_) => return None,
        };
        if !matches!(self, Self::Total(_)) && !values.iter().all(|value| value.is_finite()) {
            return None;
        }
        Some(values.iter().map(|&value| from_float(if value.is_nan() { f64::NAN } else { value }, result)).collect())
    }

    fn on_integers(self, operands: &Operands<i128>, result: ScalarType) -> Option<Values<Bits>> {
        let values = match self {
            Self::Number(_, operation) => operands.map(operation),
            Self::Numbers(_, operation) => operation(operands),
            _ => return None,
        };
        // A result that its type cannot hold is left to the later stages: it wraps, but not on Direct3D 9.
        let exact = |&value: &i128| {
            let bits = from_integer(value, result);
            if integer(bits, result) == value { Some(bits) } else { None }
        };
        values.iter().map(exact).collect()
    }
}

/// `f64`, or `i128`, in which no sum of products overflows.
pub trait Component: Copy + PartialEq + From<bool> + Add<Output = Self> + Mul<Output = Self> + Sum {}

impl Component for f64 {}
impl Component for i128 {}

/// The index of the highest bit that differs from the sign; all ones if there is none.
pub fn highest_bit(x: i64) -> u32 {
    (if x < 0 { !x } else { x }).checked_ilog2().unwrap_or(u32::MAX)
}

pub fn sign(x: f64) -> f64 {
    f64::from(x > 0.0) - f64::from(x < 0.0)
}

pub fn smoothstep([low, high, x]: [f64; 3]) -> f64 {
    let t = scalar::saturate((x - low) / (high - low));
    t * t * (3.0 - 2.0 * t)
}

pub fn multiply_add<T: Component>(operands: &Operands<T>) -> Values<T> {
    operands.map(|[a, b, c]| a * b + c)
}

pub fn all<T: Component>(Operands { a, .. }: &Operands<T>) -> Values<T> {
    smallvec![T::from(!a.contains(&false.into()))]
}

pub fn any<T: Component>(Operands { a, .. }: &Operands<T>) -> Values<T> {
    smallvec![T::from(a.iter().any(|&value| value != false.into()))]
}

fn inner_product<T: Component>(a: &[T], b: &[T]) -> T {
    a.iter().zip(b).map(|(&a, &b)| a * b).sum()
}

pub fn dot<T: Component>(Operands { a, b, .. }: &Operands<T>) -> Values<T> {
    smallvec![inner_product(a, b)]
}

pub fn length(Operands { a, .. }: &Operands<f64>) -> Values<f64> {
    smallvec![inner_product(a, a).sqrt()]
}

pub fn distance(operands: &Operands<f64>) -> Values<f64> {
    let difference = operands.map(|[a, b, _]| a - b);
    smallvec![inner_product(&difference, &difference).sqrt()]
}

pub fn normalize(operands: &Operands<f64>) -> Values<f64> {
    let length = length(operands)[0];
    operands.map(|[x, ..]| if length == 0.0 { x } else { x / length })
}

pub fn cross(Operands { a, b, .. }: &Operands<f64>) -> Values<f64> {
    [(1, 2), (2, 0), (0, 1)].iter().map(|&(i, j)| a[i] * b[j] - a[j] * b[i]).collect()
}

pub fn reflect(operands @ Operands { a, b, .. }: &Operands<f64>) -> Values<f64> {
    operands.map(|[incident, normal, _]| incident - 2.0 * inner_product(a, b) * normal)
}

pub fn refract(Operands { a, b, c, .. }: &Operands<f64>) -> Values<f64> {
    let (cosine, ratio) = (inner_product(a, b), c[0]);
    let bent_cosine_squared = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
    let factor = ratio * cosine + bent_cosine_squared.sqrt();
    let refracted = a.iter().zip(b).map(|(incident, normal)| ratio * incident - factor * normal);
    if bent_cosine_squared >= 0.0 { refracted.collect() } else { smallvec![0.0; a.len()] }
}

pub fn face_forward(operands @ Operands { b, c, .. }: &Operands<f64>) -> Values<f64> {
    operands.map(|[normal, ..]| if inner_product(b, c) < 0.0 { normal } else { -normal })
}

pub fn transpose<T: Component>(Operands { a, shape, .. }: &Operands<T>) -> Values<T> {
    let (rows, columns) = (usize::from(shape.rows()), usize::from(shape.columns()));
    (0..a.len()).map(|at| a[at % rows * columns + at / rows]).collect()
}

/// A vector on the left is a row, and one on the right a column.
pub fn multiply<T: Component>(Operands { a, b, shape, .. }: &Operands<T>) -> Values<T> {
    let inner = usize::from(shape.columns());
    let width = b.len() / inner;
    let product = |at: usize| (0..inner).map(|k| a[at / width * inner + k] * b[k * width + at % width]).sum();
    (0..usize::from(shape.rows()) * width).map(product).collect()
}

pub fn determinant(Operands { a, shape, .. }: &Operands<f64>) -> Values<f64> {
    smallvec![expand_first_row(a, shape.rows().into())]
}

fn expand_first_row(matrix: &[f64], side: usize) -> f64 {
    if side == 1 {
        return matrix[0];
    }
    let term = |column: usize| {
        let minor: Values<f64> = (side..matrix.len()).filter(|at| at % side != column).map(|at| matrix[at]).collect();
        let sign = if column.is_multiple_of(2) { 1.0 } else { -1.0 };
        sign * matrix[column] * expand_first_row(&minor, side - 1)
    };
    (0..side).map(term).sum()
}
