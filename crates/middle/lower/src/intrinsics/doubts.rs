//! fxc's warnings about the arguments of intrinsics. It gives them whether or not the result is used.

use hlslc_diagnostics::message::numbers;
use hlslc_ir::{Function, Op, Value};
use hlslc_sema::intrinsic::Intrinsic as I;
use hlslc_sema::types::ScalarType;

use super::float::{most_products_of_fxc, products};
use crate::emit::operators::check_divisor;
use crate::emit::{Emitter, may_be_negative};

/// How many operations back the sign of a power's base is traced.
const REACH: u32 = 4;

/// `scalar` is that of the first argument.
pub fn check(code: &mut Emitter<'_>, intrinsic: I, scalar: ScalarType, [a, b]: [&[Value]; 2]) {
    let has = |code: &Emitter<'_>, test: fn(f64) -> bool| a.iter().any(|&it| code.float_constant(it).is_some_and(test));
    match intrinsic {
        I::Abs if scalar.is_unsigned() => code.object(numbers::unsigned_abs(code.location())),
        I::Sqrt | I::Rsqrt if has(code, |x| x < 0.0) => code.doubt(numbers::imaginary_root),
        I::Asin | I::Acos if has(code, |x| x.abs() > 1.0) => code.doubt(numbers::imaginary_root),
        I::Log | I::Log2 | I::Log10 if has(code, |x| x < 0.0) => code.doubt(numbers::indefinite_logarithm),
        I::IsNan | I::IsInf | I::IsFinite if a.iter().all(|&it| is_finite(code, it)) => {
            code.doubt(numbers::needless_test)
        }
        I::Fmod => check_divisor(code, b),
        I::Pow
            if takes_logarithm(code, b)
                && a.iter().any(|&it| may_be_negative(code, it) || is_unbounded(code, it, REACH)) =>
        {
            code.object(numbers::negative_power(code.location()));
        }
        _ => {}
    }
    if matches!(intrinsic, I::Rcp | I::Rsqrt) {
        check_divisor(code, a);
    }
}

fn is_finite(function: &Function, value: Value) -> bool {
    let is_number = |value: Value| function.float_constant(value).is_some_and(f64::is_finite);
    match function[value].op {
        Op::IToF | Op::UToF | Op::Saturate | Op::Sin | Op::Cos => true,
        Op::Select => function.operands(value)[1..].iter().all(|&it| is_number(it)),
        _ => is_number(value),
    }
}

/// Whether fxc computes a power with these exponents from the logarithm of its base.
fn takes_logarithm(function: &Function, exponents: &[Value]) -> bool {
    let Some(exponent) = function.float_constant(exponents[0]) else { return true };
    let is_product = exponent.fract() == 0.0
        && (exponent <= 0.0 || products(exponent as u32) <= most_products_of_fxc(exponent, exponents.len()));
    exponents.iter().any(|&it| it != exponents[0]) || !is_product && exponent.abs() != 0.5
}

/// Whether a float is made by sums and products from a number of which nothing is known.
fn is_unbounded(function: &Function, value: Value, reach: u32) -> bool {
    match (function[value].op, function.operands(value)) {
        (Op::Input | Op::Uniform | Op::LoadBuffer | Op::LoadMemory, _) => true,
        _ if reach == 0 => false,
        (Op::Bitcast | Op::IToF | Op::FConvert, &[inner]) => {
            matches!(function[inner].op, Op::Input | Op::Uniform | Op::LoadBuffer | Op::LoadMemory)
        }
        (Op::FAdd | Op::FMul, &[a, b]) if a != b => {
            is_unbounded(function, a, reach - 1) || is_unbounded(function, b, reach - 1)
        }
        (Op::Dot, terms) => {
            let (left, right) = terms.split_at(terms.len() / 2);
            left != right && [left[0], right[0]].into_iter().any(|term| is_unbounded(function, term, reach - 1))
        }
        _ => false,
    }
}
