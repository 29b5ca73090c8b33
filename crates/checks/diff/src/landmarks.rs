//! Finds the numbers at which two shaders may take another way.

use std::rc::Rc;

use hlslc_ir::{Function, Op, Type, Value};

use crate::resources::Kinds;
use crate::run::Subject;
use crate::trial::Landmarks;

pub fn colors(subject: &Subject<'_>) -> Vec<Rc<str>> {
    const TO_BYTE: f32 = 255.001_95;
    let mut rows = Vec::new();
    for function in subject.module.bodies.iter().map(|body| &body.function) {
        for factors in function.values().filter_map(|value| function.matches::<2>(value, Op::FMul)) {
            if factors.iter().any(|&it| function.constant(it) == Some(TO_BYTE.to_bits())) {
                let inputs =
                    factors.iter().filter(|&&it| function[it].op == Op::Input).map(|&it| function[it].varying());
                rows.extend(inputs.map(|input| subject.rows[input.signature as usize][input.varying.index()].clone()));
            }
        }
    }
    rows
}

/// The number that an operand of a test stands for. Direct3D 9 negates its constants as it reads them, and compares
/// by subtracting them.
pub fn float_bound(function: &Function, operand: Value) -> Option<f32> {
    let signed = |value: Value| match function.matches(value, Op::FNeg) {
        Some([negated]) => function.constant(negated).map(|bits| -f32::from_bits(bits)),
        None => function.constant(value).map(f32::from_bits),
    };
    let subtracted = || function.matches::<2>(operand, Op::FAdd)?.into_iter().find_map(signed).map(|it| -it);
    signed(operand).or_else(subtracted)
}

pub fn is_test(op: Op) -> bool {
    op.is_comparison() || matches!(op, Op::Case | Op::FMin | Op::FMax | Op::IMin | Op::IMax | Op::UMin | Op::UMax)
}

pub fn of(subjects: &[Subject<'_>; 2]) -> Landmarks {
    let [first, second] = subjects.each_ref().map(|subject| subject.module);
    let (mut floats, mut integers) = (vec![0.0, 1.0], vec![0, 1]);
    for function in first.bodies.iter().chain(&second.bodies).map(|body| &body.function) {
        let tests = function.values().filter(|&it| is_test(function[it].op));
        for &operand in tests.flat_map(|test| function.operands(test)) {
            match function[operand].ty {
                Type::Float => floats.extend(float_bound(function, operand).filter(|it| it.abs() < 1e6)),
                _ => integers.extend(function.constant(operand)),
            }
        }
    }
    floats.sort_by(f32::total_cmp);
    floats.dedup();
    integers.sort_unstable();
    integers.dedup();
    let mut kinds = Kinds::of([&first.interface, &second.interface]);
    for subject in subjects.iter().rev() {
        subject.constants.into_iter().for_each(|table| kinds.add_structs(&subject.module.interface, table));
    }
    Landmarks { floats, integers, kinds, colors: subjects.iter().flat_map(colors).collect() }
}
