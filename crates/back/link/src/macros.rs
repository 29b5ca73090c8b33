//! Lifting spells out all that a Direct3D 9 instruction does. Once constants have folded, this step takes back what the
//! instruction does by itself, so that the back end selects it again and a shader needs no more slots than its parts.

use hlslc_ir::{Function, Op, Type, Value};
use hlslc_opt::{Finding, Rebuilder, Subject};
use hlslc_target::Stage;

pub fn restore(subject: Subject<'_>) -> Result<Function, Vec<Finding>> {
    let is_pixel = subject.options.target.profile.stage == Stage::Pixel;
    Ok(Rebuilder::new(subject).run(&mut |rebuilder: &mut Rebuilder<'_>, value: Value| {
        let old = rebuilder.old;
        rebuilder.builder.origin = old.origin(value);
        let new = match (old[value].op, old.operands(value)) {
            // `rsq` and `log` ignore the sign.
            (op @ (Op::Rsq | Op::Log2), &[size]) if old[size].op == Op::FAbs => {
                let operand = rebuilder.get(old.operand(size, 0));
                rebuilder.builder.unary(op, operand)
            }
            // `pow` gives 1 for the exponent 0, whatever the base.
            (Op::Exp2, &[guarded]) => {
                let exponent = rebuilder.get(unguarded(old, guarded).unwrap_or(guarded));
                rebuilder.builder.unary(Op::Exp2, exponent)
            }
            // That is `cmp`, which only pixel shaders have.
            (Op::Select, &[test, a, b]) if is_pixel && old[value].ty == Type::Float && tests_sign(old, test) => {
                let arms = if old[test].op == Op::FGe { [a, b] } else { [b, a] };
                let operands = [old.operand(test, 0), arms[0], arms[1]].map(|it| rebuilder.get(it));
                rebuilder.builder.apply(Op::SelectBySign, &operands)
            }
            // The back end finds `lrp` only in a sum.
            (Op::Fma, &[a, b, c]) if old.matches::<2>(b, Op::FAdd).or(old.matches(a, Op::FAdd)).is_some() => {
                let [a, b, c] = [a, b, c].map(|it| rebuilder.get(it));
                let product = rebuilder.builder.binary(Op::FMul, a, b);
                rebuilder.builder.binary(Op::FAdd, product, c)
            }
            _ => rebuilder.copy(value),
        };
        rebuilder.set(value, new);
    }))
}

fn tests_sign(function: &Function, test: Value) -> bool {
    let sides = function.matches(test, Op::FGe).or(function.matches(test, Op::FLt));
    sides.is_some_and(|[_, right]| function.float_constant(right) == Some(0.0))
}

/// The product in `e == 0 ? 0 : log2(b) * e`.
fn unguarded(function: &Function, value: Value) -> Option<Value> {
    let [test, zero, product] = function.matches(value, Op::Select)?;
    let ([tested, right], [a, b]) = (function.matches(test, Op::FEq)?, function.matches(product, Op::FMul)?);
    let is_power = [[a, b], [b, a]].into_iter().any(|[logarithm, exponent]| {
        function[logarithm].op == Op::Log2 && unsigned(function, exponent) == unsigned(function, tested)
    });
    if is_power && [zero, right].iter().all(|&it| function.float_constant(it) == Some(0.0)) {
        Some(product)
    } else {
        None
    }
}

/// What a value is made from by changes of sign alone.
fn unsigned(function: &Function, mut value: Value) -> Value {
    while matches!(function[value].op, Op::FNeg | Op::FAbs) {
        value = function.operand(value, 0);
    }
    value
}
