//! Marks all that a `precise` value is computed from, and the conditions that choose it. Such a function is elaborated
//! under exact rules, and this rebuild relaxes the rest.
//!
//! ```text
//! %1 = fmul a, b            %1 = [precise] fmul a, b
//! %2 = precise %1      ->
//! ```

use hlslc_base::id::IdVec;
use hlslc_ir::{Contents, Function, Marks, Op, Value};
use rustc_hash::FxHashMap;

use crate::rebuild::Rebuilder;
use crate::subject::Subject;

pub fn run(subject: Subject<'_>) -> Option<Function> {
    let function = subject.function;
    let was_exact = function.rules < subject.options.rules;
    if !was_exact && !function.contents.contains(Contents::PRECISE) {
        return None;
    }
    let live = |ops: &'static [Op]| subject.walk().filter(move |&value| ops.contains(&function[value].op));
    let mut is_precise = IdVec::filled(function.size(), false);
    let mut pending: Vec<Value> = live(&[Op::Precise]).collect();
    let mut stores = Some(live(&[Op::StoreArray, Op::StoreMemory]));
    let deciders = deciders(subject);
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_precise[value], true) {
            pending.extend(function.operands(value).iter().chain(deciders.get(&value).into_iter().flatten()));
            if matches!(function[value].op, Op::LoadArray | Op::LoadMemory) {
                pending.extend(stores.take().into_iter().flatten());
            }
        }
    }
    Some(Rebuilder::new(subject).run(&mut |rebuilder: &mut Rebuilder<'_>, value: Value| {
        let instruction = function[value];
        let new = match function.matches(value, Op::Precise) {
            Some([marked]) => rebuilder.get(marked),
            None if !is_precise[value] || !instruction.op.is_arithmetic() => rebuilder.copy(value),
            None => rebuilder.copy_as(value, instruction.with_marks(instruction.marks | Marks::PRECISE)),
        };
        rebuilder.set(value, new);
    }))
}

/// For a phi, a parameter or a store, the constructs that decide it. For a construct, those that decide how it is left.
fn deciders(subject: Subject<'_>) -> FxHashMap<Value, Vec<Value>> {
    let function = subject.function;
    let (mut deciders, mut open, mut latest) = (FxHashMap::<Value, Vec<Value>>::default(), Vec::new(), None);
    for value in subject.walk() {
        match function[value].op {
            Op::End => latest = open.pop(),
            Op::Phi | Op::Param => deciders.entry(value).or_default().extend(latest),
            Op::StoreArray | Op::StoreMemory => deciders.entry(value).or_default().extend(&open),
            Op::Exit | Op::Continue => {
                let target = function.operand(value, 0);
                deciders.entry(target).or_default().extend(open.iter().rev().take_while(|&&inner| inner != target));
            }
            op if op.opens_construct() => {
                open.push(value);
                latest = Some(value);
            }
            _ => {}
        }
    }
    deciders
}
