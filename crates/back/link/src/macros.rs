//! Lifting spells out all that a Direct3D 9 instruction does. Once constants have folded, this step takes back what the
//! instruction does by itself, so that the back end selects it again and a shader needs no more slots than its parts.

use hlslc_ir::{Function, Op, Value};
use hlslc_opt::{Finding, Rebuilder, Subject};

pub fn restore(subject: Subject<'_>) -> Result<Function, Vec<Finding>> {
    Ok(Rebuilder::new(subject).run(&mut |rebuilder: &mut Rebuilder<'_>, value: Value| {
        let old = rebuilder.old;
        rebuilder.builder.origin = old.origin(value);
        let new = match (old[value].op, old.operands(value)) {
            // `rsq` and `log` ignore the sign.
            (op @ (Op::Rsq | Op::Log2), &[size]) if old[size].op == Op::FAbs => {
                let operand = rebuilder.get(old.operand(size, 0));
                rebuilder.builder.unary(op, operand)
            }
            // Only `pow` is lifted to a test for equality, that of its exponent with 0.
            (Op::Select, &[test, _, product]) if old[test].op == Op::FEq && is_scaled_logarithm(old, product) => {
                rebuilder.get(product)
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

fn is_scaled_logarithm(function: &Function, value: Value) -> bool {
    function.matches::<2>(value, Op::FMul).is_some_and(|factors| factors.iter().any(|&it| function[it].op == Op::Log2))
}
