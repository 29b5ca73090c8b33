//! Computes in words what is only widened and cut again, for a target whose devices need not have other widths.
//!
//! ```text
//! (uint)((uint64_t)a * b + 1)     ->    a * b + 1
//! (uint)(uint16_t)a               ->    a & 0xffff
//! ```

use hlslc_ir::{Function, Op, Type, Value};

use crate::rebuild::Rebuilder;
use crate::subject::Subject;

/// The most operations between a cut and the words that it comes from.
const DEPTH: u32 = 4;

pub fn run(subject: Subject<'_>) -> Option<Function> {
    let function = subject.function;
    let is_narrowed = |value: Value| match function.matches(value, Op::UConvert) {
        Some([source]) if function[value].ty == Type::Int => match function[source].ty {
            Type::Int64 => is_of_words(function, source, DEPTH),
            _ => function.matches(source, Op::UConvert).is_some_and(|[word]| function[word].ty == Type::Int),
        },
        _ => false,
    };
    if !subject.options.target.widths_are_optional || !subject.liveness.values().any(is_narrowed) {
        return None;
    }
    Some(Rebuilder::new(subject).run(&mut |rebuilder: &mut Rebuilder<'_>, value: Value| {
        if !is_narrowed(value) {
            rebuilder.copy(value);
            return;
        }
        let source = function.operand(value, 0);
        let new = match function[source].ty {
            Type::Int64 => low_word(rebuilder, function, source),
            _ => {
                let word = rebuilder.get(function.operand(source, 0));
                rebuilder.builder.binary_with(Op::And, word, u16::MAX.into())
            }
        };
        rebuilder.set(value, new);
    }))
}

/// Whether the low word of its result depends only on those of its two operands.
fn keeps_low_word(op: Op) -> bool {
    matches!(op, Op::IAdd | Op::IMul | Op::And | Op::Or | Op::Xor)
}

fn is_of_words(function: &Function, wide: Value, depth: u32) -> bool {
    match function[wide].op {
        Op::UConvert | Op::IConvert | Op::Join => true,
        op if depth > 0 && (keeps_low_word(op) || matches!(op, Op::INeg | Op::Not)) => {
            function.operands(wide).iter().all(|&operand| is_of_words(function, operand, depth - 1))
        }
        _ => false,
    }
}

fn low_word(rebuilder: &mut Rebuilder<'_>, function: &Function, wide: Value) -> Value {
    match (function[wide].op, function.operands(wide)) {
        (op, &[left, right]) if keeps_low_word(op) => {
            let [left, right] = [left, right].map(|operand| low_word(rebuilder, function, operand));
            rebuilder.builder.binary(op, left, right)
        }
        (op @ (Op::INeg | Op::Not), &[operand]) => {
            let operand = low_word(rebuilder, function, operand);
            rebuilder.builder.unary(op, operand)
        }
        _ => {
            let widened = rebuilder.get(wide);
            rebuilder.builder.convert(Op::UConvert, Type::Int, widened)
        }
    }
}
