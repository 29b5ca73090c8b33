//! The operators and intrinsics that work on each component alone, and what they compute.

use crate::number::Element::{Bool, Double, Float, Half, Int, Int16, Int64, Uint, Uint16, Uint64};
use crate::number::{Element, Number, wrapped};

#[derive(Debug)]
pub struct Operation {
    /// `#` stands for each operand in turn.
    pub spelling: &'static str,
    pub role: Role,
    /// The kinds of operands that it takes.
    pub scalars: &'static [Element],
    pub need: Need,
    on_reals: OnReals,
    on_wholes: OnWholes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The operands have the result's type.
    Plain,
    /// The same, and it has a form such as `+=`.
    Compound,
    /// They have the result's type, which is a scalar.
    Scalars,
    /// The second operand is positive.
    Division,
    Comparison,
    /// The result is a `uint`, whatever integer the operand is.
    Count,
    /// The first operand is a condition.
    Selection,
    /// An atomic operation that must give the original value.
    Exchange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Nothing,
    /// Direct3D 9 lacks it, or computes it inexactly.
    Integers,
    /// In Shader Model 6 it takes only scalars.
    ScalarsIn6,
    Model6,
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

    /// The first operand has so many `bits`. An integer result may be out of range: the evaluator wraps it.
    pub fn compute(&self, operands: &[Number], bits: u32) -> Number {
        if operands.iter().any(|operand| matches!(operand, Number::Real(_))) {
            Number::Real((self.on_reals)(&operands.iter().map(|it| it.real()).collect::<Vec<_>>()))
        } else {
            let wholes: Vec<_> = operands.iter().map(|it| it.whole()).collect();
            (self.on_wholes)(&wholes, bits).map_or(Number::Unset, Number::Whole)
        }
    }
}

const NUMBERS: &[Element] = &[Int16, Uint16, Int, Uint, Int64, Uint64, Half, Float, Double];
const ALL: &[Element] = &[Bool, Int16, Uint16, Int, Uint, Int64, Uint64, Half, Float, Double];
const SIGNED: &[Element] = &[Int16, Int, Int64, Half, Float, Double];
const INTEGERS: &[Element] = &[Int16, Uint16, Int, Uint, Int64, Uint64];
const SHORT_REALS: &[Element] = &[Half, Float];

type OnReals = fn(&[f64]) -> f64;
/// It is told the width too. There is no result for a division by zero.
type OnWholes = fn(&[i128], u32) -> Option<i128>;

const fn both(spelling: &'static str, role: Role, scalars: &'static [Element], on: (OnReals, OnWholes)) -> Operation {
    Operation { spelling, role, scalars, need: Need::Nothing, on_reals: on.0, on_wholes: on.1 }
}

const fn real(spelling: &'static str, scalars: &'static [Element], on_reals: OnReals) -> Operation {
    both(spelling, Role::Plain, scalars, (on_reals, |_, _| None))
}

const fn integer(spelling: &'static str, role: Role, scalars: &'static [Element], on_wholes: OnWholes) -> Operation {
    needing(Need::Integers, both(spelling, role, scalars, (|_| f64::NAN, on_wholes)))
}

const fn needing(need: Need, operation: Operation) -> Operation {
    Operation { need, ..operation }
}

/// One formula of the operands `x`, for floats and for integers.
macro_rules! either {
    (|$x:ident| $result:expr) => {
        (|$x| ($result).into(), |$x, _| Some(($result).into()))
    };
}

fn unsigned(number: i128, bits: u32) -> u64 {
    wrapped(number, bits, true) as u64
}

/// The index of the highest bit that differs from the sign, or -1.
fn highest_bit(number: i128) -> i128 {
    number.max(!number).checked_ilog2().map_or(-1, i128::from)
}

fn byte(word: i128, index: u32, is_unsigned: bool) -> i128 {
    wrapped(word >> (8 * index), 8, is_unsigned)
}

pub static ADD: Operation = both("(# + #)", Role::Compound, NUMBERS, either!(|x| x[0] + x[1]));
pub static MULTIPLY: Operation =
    both("(# * #)", Role::Compound, NUMBERS, (|x| x[0] * x[1], |x, _| Some(x[0].wrapping_mul(x[1]))));
pub static AND: Operation = integer("(# & #)", Role::Compound, INTEGERS, |x, _| Some(x[0] & x[1]));
pub static REMAINDER: Operation = integer("(# % #)", Role::Division, INTEGERS, |x, _| x[0].checked_rem(x[1]));
pub static CLAMP: Operation = both("clamp(#, #, #)", Role::Plain, NUMBERS, either!(|x| x[0].max(x[1]).min(x[2])));
pub static ABS: Operation = both("abs(#)", Role::Plain, SIGNED, either!(|x| x[0].abs()));
pub static FLOOR: Operation = real("floor(#)", SHORT_REALS, |x| x[0].floor());
pub static SHIFT_RIGHT: Operation =
    integer("(# >> #)", Role::Compound, INTEGERS, |x, bits| Some(x[0] >> x[1].rem_euclid(bits.into())));

const CHOOSE: (OnReals, OnWholes) =
    (|x| x[if x[0] != 0.0 { 1 } else { 2 }], |x, _| Some(x[if x[0] != 0 { 1 } else { 2 }]));

static OTHERS: &[Operation] = &[
    both("(# - #)", Role::Compound, NUMBERS, either!(|x| x[0] - x[1])),
    both("(- #)", Role::Plain, SIGNED, either!(|x| -x[0])),
    both("min(#, #)", Role::Plain, NUMBERS, either!(|x| x[0].min(x[1]))),
    both("max(#, #)", Role::Plain, NUMBERS, either!(|x| x[0].max(x[1]))),
    real("saturate(#)", &[Half, Float, Double], |x| x[0].clamp(0.0, 1.0)),
    real("frac(#)", SHORT_REALS, |x| x[0] - x[0].floor()),
    real("ceil(#)", SHORT_REALS, |x| x[0].ceil()),
    real("trunc(#)", SHORT_REALS, |x| x[0].trunc()),
    real("step(#, #)", SHORT_REALS, |x| (x[1] >= x[0]).into()),
    real("lerp(#, #, 0.5f)", &[Float], |x| (x[0] + x[1]) / 2.0),
    real("(# / 2.0f)", &[Float], |x| x[0] / 2.0),
    real("(# / 2.0h)", &[Half], |x| x[0] / 2.0),
    both("(# < #)", Role::Comparison, NUMBERS, either!(|x| x[0] < x[1])),
    both("(# <= #)", Role::Comparison, NUMBERS, either!(|x| x[0] <= x[1])),
    both("(# > #)", Role::Comparison, NUMBERS, either!(|x| x[0] > x[1])),
    both("(# >= #)", Role::Comparison, NUMBERS, either!(|x| x[0] >= x[1])),
    both("(# == #)", Role::Comparison, ALL, either!(|x| x[0] == x[1])),
    both("(# != #)", Role::Comparison, ALL, either!(|x| x[0] != x[1])),
    needing(Need::ScalarsIn6, both("(# && #)", Role::Plain, &[Bool], either!(|x| x[0].min(x[1])))),
    needing(Need::ScalarsIn6, both("(# || #)", Role::Plain, &[Bool], either!(|x| x[0].max(x[1])))),
    needing(Need::Nothing, integer("(!#)", Role::Plain, &[Bool], |x, _| Some(1 - x[0]))),
    needing(Need::ScalarsIn6, both("(# ? # : #)", Role::Selection, ALL, CHOOSE)),
    needing(Need::Integers, real("round(#)", SHORT_REALS, |x| x[0].round_ties_even())),
    integer("(# | #)", Role::Compound, INTEGERS, |x, _| Some(x[0] | x[1])),
    integer("(# ^ #)", Role::Compound, INTEGERS, |x, _| Some(x[0] ^ x[1])),
    integer("(~#)", Role::Plain, INTEGERS, |x, _| Some(!x[0])),
    integer("(# << #)", Role::Compound, INTEGERS, |x, bits| Some(x[0] << x[1].rem_euclid(bits.into()))),
    integer("(# / #)", Role::Division, INTEGERS, |x, _| x[0].checked_div(x[1])),
    integer("sign(#)", Role::Plain, &[Int], |x, _| Some(x[0].signum())),
    integer("countbits(#)", Role::Count, INTEGERS, |x, bits| Some(unsigned(x[0], bits).count_ones().into())),
    integer("reversebits(#)", Role::Plain, &[Uint16, Uint, Uint64], |x, bits| {
        Some((unsigned(x[0], bits).reverse_bits() >> (u64::BITS - bits)).into())
    }),
    integer("firstbitlow(#)", Role::Count, INTEGERS, |x, _| {
        Some(if x[0] == 0 { -1 } else { x[0].trailing_zeros().into() })
    }),
    integer("firstbithigh(#)", Role::Count, INTEGERS, |x, _| Some(highest_bit(x[0]))),
    integer("mad(#, #, #)", Role::Plain, INTEGERS, |x, _| Some(x[0].wrapping_mul(x[1]).wrapping_add(x[2]))),
    // The shapes that become instructions on bit fields.
    integer("((# >> 3) & 31)", Role::Plain, INTEGERS, |x, _| Some(x[0] >> 3 & 31)),
    integer("((# & 4080) >> 4)", Role::Plain, INTEGERS, |x, _| Some(x[0] >> 4 & 255)),
    integer("((# << 26) >> 28)", Role::Plain, &[Int], |x, _| Some(wrapped(x[0] >> 2, 4, false))),
    integer("(((# & 15) << 2) | (# & ~60))", Role::Plain, INTEGERS, |x, _| Some((x[0] & 15) << 2 | x[1] & !60)),
    integer("((# << 4) + (# & 15))", Role::Plain, INTEGERS, |x, _| Some(x[0] << 4 | x[1] & 15)),
];

/// Some call the [`HELPERS`].
static OF_MODEL_6: &[Operation] = &[
    needing(Need::Model6, both("and(#, #)", Role::Plain, &[Bool], either!(|x| x[0].min(x[1])))),
    needing(Need::Model6, both("or(#, #)", Role::Plain, &[Bool], either!(|x| x[0].max(x[1])))),
    needing(Need::Model6, both("select(#, #, #)", Role::Selection, ALL, CHOOSE)),
    needing(Need::Model6, both("boxed(#, #, #)", Role::Plain, NUMBERS, either!(|x| x[0] + x[1] - x[2]))),
    needing(Need::Model6, both("Times<3>::of(#)", Role::Plain, NUMBERS, either!(|x| x[0] + x[0] + x[0]))),
    on_words("fields(#, #, #)", &[Int, Uint], |x, _| {
        Some(wrapped(x[0], 5, true) + wrapped(x[1], 11, false) + wrapped(x[2] + 1, 16, true))
    }),
    on_words("stepped(#, #, #)", &[Int, Uint], |x, _| Some(x[1] + [1, 5, 6, -2][(x[0] & 3) as usize] * x[2])),
    on_words("dots(#, #, #)", &[Int, Uint], |x, _| {
        let dot =
            |is_unsigned| (0..4).map(|at| byte(x[0], at, is_unsigned) * byte(x[1], at, is_unsigned)).sum::<i128>();
        Some(dot(true) + dot(false) + x[2])
    }),
    on_words("repacked(#)", &[Int, Uint], |x, _| {
        Some((0..4).map(|at| (3 * byte(x[0], at, false)).clamp(0, 255) << (8 * at)).sum())
    }),
];

const fn on_words(spelling: &'static str, scalars: &'static [Element], on_wholes: OnWholes) -> Operation {
    needing(Need::Model6, integer(spelling, Role::Scalars, scalars, on_wholes))
}

/// Templates, operators, bit fields and enums, each by the name that calls for it.
#[rustfmt::skip]
pub const HELPERS: &[(&str, &str)] = &[
    ("boxed", "template <typename T> struct Box {
    T held;
    Box operator+(Box other) { Box sum = {held + other.held}; return sum; }
    T operator()(T taken) { return held - taken; }
};
template <typename T> T boxed(T a, T b, T c) { Box<T> x = {a}, y = {b}; Box<T> sum = x + y; return sum(c); }"),
    ("Times", "template <int N> struct Times { template <typename T> static T of(T x) { return x + Times<N - 1>::of(x); } };
template <> struct Times<1> { template <typename T> static T of(T x) { return x; } };"),
    ("fields", "struct Fields { uint low : 5; int middle : 11; uint high : 16; };
template <typename T> T fields(T a, T b, T c) {
    Fields all = (Fields)0;
    all.high = c; all.low = a; all.middle = b; all.high++;
    return (T)all.low + (T)all.middle + (T)all.high;
}"),
    ("stepped", "enum class Step : int { One = 1, Five = 5, Six, Back = -2 };
template <typename T> T stepped(T which, T from, T size) {
    const Step steps[4] = {Step::One, Step::Five, Step::Six, Step::Back};
    return from + (T)(int)steps[which & 3] * size;
}"),
    ("dots", "template <typename T> T dots(T a, T b, T sum) { return dot4add_i8packed(a, b, dot4add_u8packed(a, b, sum)); }"),
    ("repacked", "template <typename T> T repacked(T word) { return (uint)pack_clamp_u8(unpack_s8s16((uint)word) * (int16_t)3); }"),
];

/// The first operand is the place, and the result is what is stored there.
pub static ATOMICS: &[Operation] = &[
    integer("InterlockedAdd(#, #)", Role::Plain, INTEGERS, |x, _| Some(x[0] + x[1])),
    integer("InterlockedAnd(#, #)", Role::Plain, INTEGERS, |x, _| Some(x[0] & x[1])),
    integer("InterlockedOr(#, #)", Role::Plain, INTEGERS, |x, _| Some(x[0] | x[1])),
    integer("InterlockedXor(#, #)", Role::Plain, INTEGERS, |x, _| Some(x[0] ^ x[1])),
    integer("InterlockedMin(#, #)", Role::Plain, INTEGERS, |x, _| Some(x[0].min(x[1]))),
    integer("InterlockedMax(#, #)", Role::Plain, INTEGERS, |x, _| Some(x[0].max(x[1]))),
    integer("InterlockedExchange(#, #)", Role::Exchange, INTEGERS, |x, _| Some(x[1])),
    integer("InterlockedCompareExchange(#, #, #)", Role::Exchange, INTEGERS, |x, _| {
        Some(x[if x[0] == x[1] { 2 } else { 0 }])
    }),
];

/// Sums and products stand several times, as they do in real shaders.
pub fn all() -> impl Iterator<Item = &'static Operation> {
    let common = [&ADD, &ADD, &ADD, &MULTIPLY, &MULTIPLY, &AND, &REMAINDER, &CLAMP, &ABS, &FLOOR, &SHIFT_RIGHT];
    common.into_iter().chain(OTHERS).chain(OF_MODEL_6)
}
