//! The operators and intrinsics that work on each component alone, and what they compute.

use self::Element::{Bool, Double, Float, Int, Uint};

/// The type of a vector's components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Bool,
    Int,
    Uint,
    Float,
    Double,
}

impl Element {
    pub fn is_real(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }
}

#[derive(Debug)]
pub struct Operation {
    /// `#` stands for each operand in turn.
    pub spelling: &'static str,
    pub role: Role,
    /// The kinds of operands that it takes.
    pub scalars: &'static [Element],
    /// Direct3D 9 lacks it, or computes it inexactly.
    pub needs_integers: bool,
    /// An integer result may be out of range: the evaluator wraps it.
    pub compute: fn(&[f64]) -> f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The operands have the result's type.
    Plain,
    /// The same, and it has a form such as `+=`.
    Compound,
    /// The second operand is positive.
    Division,
    Comparison,
    /// The first operand is a condition.
    Selection,
    /// An atomic operation that must give the original value.
    Exchange,
}

impl Operation {
    pub fn arity(&self) -> usize {
        self.spelling.matches('#').count()
    }

    /// The name of a function.
    pub fn name(&self) -> &'static str {
        self.spelling.split('(').next().unwrap_or_default()
    }

    /// The `+` of `(# + #)`.
    pub fn operator(&self) -> &'static str {
        self.spelling.trim_matches(['(', ')', '#', ' '])
    }
}

const NUMBERS: &[Element] = &[Int, Uint, Float, Double];
const ALL: &[Element] = &[Bool, Int, Uint, Float, Double];
const SIGNED: &[Element] = &[Int, Float, Double];
const INTEGERS: &[Element] = &[Int, Uint];

type Compute = fn(&[f64]) -> f64;

const fn general(spelling: &'static str, role: Role, scalars: &'static [Element], compute: Compute) -> Operation {
    Operation { spelling, role, scalars, needs_integers: false, compute }
}

const fn integer(spelling: &'static str, role: Role, scalars: &'static [Element], compute: Compute) -> Operation {
    Operation { spelling, role, scalars, needs_integers: true, compute }
}

fn truth(is_true: bool) -> f64 {
    u8::from(is_true).into()
}

fn bits(number: f64) -> u32 {
    number as i64 as u32
}

/// The index of a bit, or all ones if there is none.
fn found(exists: bool, index: u32) -> f64 {
    if exists { index } else { u32::MAX }.into()
}

/// A product of two 32-bit integers can be too long for an `f64`, and then only its low bits count.
fn product(x: &[f64]) -> f64 {
    if (x[0] * x[1]).abs() < f64::from(u32::MAX) { x[0] * x[1] } else { bits(x[0]).wrapping_mul(bits(x[1])).into() }
}

pub static ADD: Operation = general("(# + #)", Role::Compound, NUMBERS, |x| x[0] + x[1]);
pub static MULTIPLY: Operation = general("(# * #)", Role::Compound, NUMBERS, product);
pub static AND: Operation = integer("(# & #)", Role::Compound, INTEGERS, |x| (bits(x[0]) & bits(x[1])).into());
pub static REMAINDER: Operation = integer("(# % #)", Role::Division, INTEGERS, |x| x[0] % x[1]);
pub static CLAMP: Operation = general("clamp(#, #, #)", Role::Plain, NUMBERS, |x| x[0].max(x[1]).min(x[2]));
pub static ABS: Operation = general("abs(#)", Role::Plain, SIGNED, |x| x[0].abs());
pub static FLOOR: Operation = general("floor(#)", Role::Plain, &[Float], |x| x[0].floor());

static OTHERS: &[Operation] = &[
    general("(# - #)", Role::Compound, NUMBERS, |x| x[0] - x[1]),
    general("(- #)", Role::Plain, SIGNED, |x| -x[0]),
    general("min(#, #)", Role::Plain, NUMBERS, |x| x[0].min(x[1])),
    general("max(#, #)", Role::Plain, NUMBERS, |x| x[0].max(x[1])),
    general("saturate(#)", Role::Plain, &[Float, Double], |x| x[0].clamp(0.0, 1.0)),
    general("frac(#)", Role::Plain, &[Float], |x| x[0] - x[0].floor()),
    general("ceil(#)", Role::Plain, &[Float], |x| x[0].ceil()),
    general("trunc(#)", Role::Plain, &[Float], |x| x[0].trunc()),
    general("step(#, #)", Role::Plain, &[Float], |x| truth(x[1] >= x[0])),
    general("lerp(#, #, 0.5f)", Role::Plain, &[Float], |x| (x[0] + x[1]) / 2.0),
    general("(# / 2.0f)", Role::Plain, &[Float], |x| x[0] / 2.0),
    general("(# < #)", Role::Comparison, NUMBERS, |x| truth(x[0] < x[1])),
    general("(# <= #)", Role::Comparison, NUMBERS, |x| truth(x[0] <= x[1])),
    general("(# > #)", Role::Comparison, NUMBERS, |x| truth(x[0] > x[1])),
    general("(# >= #)", Role::Comparison, NUMBERS, |x| truth(x[0] >= x[1])),
    general("(# == #)", Role::Comparison, ALL, |x| truth(x[0] == x[1])),
    general("(# != #)", Role::Comparison, ALL, |x| truth(x[0] != x[1])),
    general("(# && #)", Role::Plain, &[Bool], |x| x[0].min(x[1])),
    general("(# || #)", Role::Plain, &[Bool], |x| x[0].max(x[1])),
    general("(!#)", Role::Plain, &[Bool], |x| 1.0 - x[0]),
    general("(# ? # : #)", Role::Selection, ALL, |x| if x[0] != 0.0 { x[1] } else { x[2] }),
    integer("round(#)", Role::Plain, &[Float], |x| x[0].round_ties_even()),
    integer("(# | #)", Role::Compound, INTEGERS, |x| (bits(x[0]) | bits(x[1])).into()),
    integer("(# ^ #)", Role::Compound, INTEGERS, |x| (bits(x[0]) ^ bits(x[1])).into()),
    integer("(~#)", Role::Plain, INTEGERS, |x| (!bits(x[0])).into()),
    integer("(# << #)", Role::Compound, INTEGERS, |x| bits(x[0]).wrapping_shl(bits(x[1])).into()),
    integer("(# >> #)", Role::Compound, INTEGERS, |x| (x[0] as i64 >> (bits(x[1]) % u32::BITS)) as f64),
    integer("(# / #)", Role::Division, INTEGERS, |x| (x[0] / x[1]).trunc()),
    integer("sign(#)", Role::Plain, &[Int], |x| truth(x[0] > 0.0) - truth(x[0] < 0.0)),
    integer("countbits(#)", Role::Plain, &[Uint], |x| bits(x[0]).count_ones().into()),
    integer("reversebits(#)", Role::Plain, &[Uint], |x| bits(x[0]).reverse_bits().into()),
    integer("firstbitlow(#)", Role::Plain, &[Uint], |x| found(bits(x[0]) != 0, bits(x[0]).trailing_zeros())),
    integer("firstbithigh(#)", Role::Plain, &[Uint], |x| found(bits(x[0]) != 0, bits(x[0]).max(1).ilog2())),
    integer("mad(#, #, #)", Role::Plain, INTEGERS, |x| product(x) + x[2]),
    // The shapes that become instructions on bit fields.
    integer("((# >> 3) & 31)", Role::Plain, INTEGERS, |x| (bits(x[0]) >> 3 & 31).into()),
    integer("((# & 4080) >> 4)", Role::Plain, INTEGERS, |x| (bits(x[0]) >> 4 & 255).into()),
    integer("((# << 26) >> 28)", Role::Plain, &[Int], |x| ((bits(x[0]) << 26).cast_signed() >> 28).into()),
    integer("(((# & 15) << 2) | (# & ~60))", Role::Plain, INTEGERS, |x| {
        ((bits(x[0]) & 15) << 2 | bits(x[1]) & !60).into()
    }),
    integer("((# << 4) + (# & 15))", Role::Plain, INTEGERS, |x| (bits(x[0]) << 4 | bits(x[1]) & 15).into()),
];

/// The first operand is the place, and the result is what is stored there.
pub static ATOMICS: &[Operation] = &[
    integer("InterlockedAdd(#, #)", Role::Plain, INTEGERS, |x| x[0] + x[1]),
    integer("InterlockedAnd(#, #)", Role::Plain, INTEGERS, |x| (bits(x[0]) & bits(x[1])).into()),
    integer("InterlockedOr(#, #)", Role::Plain, INTEGERS, |x| (bits(x[0]) | bits(x[1])).into()),
    integer("InterlockedXor(#, #)", Role::Plain, INTEGERS, |x| (bits(x[0]) ^ bits(x[1])).into()),
    integer("InterlockedMin(#, #)", Role::Plain, INTEGERS, |x| x[0].min(x[1])),
    integer("InterlockedMax(#, #)", Role::Plain, INTEGERS, |x| x[0].max(x[1])),
    integer("InterlockedExchange(#, #)", Role::Exchange, INTEGERS, |x| x[1]),
    integer("InterlockedCompareExchange(#, #, #)", Role::Exchange, INTEGERS, |x| x[if x[0] == x[1] { 2 } else { 0 }]),
];

/// Sums and products stand several times, as they do in real shaders.
pub fn all() -> impl Iterator<Item = &'static Operation> {
    [&ADD, &ADD, &ADD, &MULTIPLY, &MULTIPLY, &AND, &REMAINDER, &CLAMP, &ABS, &FLOOR].into_iter().chain(OTHERS)
}
