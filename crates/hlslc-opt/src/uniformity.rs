//! Which values, and which stretches of code, can differ between the pixels of a quad or the threads of a group.

use hlslc_base::id::IdVec;
use hlslc_ir::{ArrayId, Contents, Effect, Op, Value};

use crate::direct3d9::is_static;
use crate::rebuild::Input;

/// Facts only ever go from uniform to varying, and one more walk carries them once more round each loop. After this
/// many, what is still uniform is taken to be so: the facts only decide on errors and on moving gradients.
const MOST_WALKS: usize = 8;

#[derive(Clone, Copy, Default)]
struct Facts {
    /// For a construct: its invocations may leave it at different times.
    varies: bool,
    /// The construct before which all invocations were last together, unless they are together here.
    divergence: Option<Value>,
}

pub(crate) struct Uniformity {
    facts: IdVec<Value, Facts>,
    arrays_vary: IdVec<ArrayId, bool>,
}

/// The outermost and the innermost construct that part the invocations at some place.
#[derive(Clone, Copy, Default)]
struct Parting(Option<(Value, Value)>);

impl Parting {
    fn within(self, construct: Value) -> Self {
        Self(Some((self.0.map_or(construct, |(outermost, _)| outermost), construct)))
    }
}

struct Open {
    opener: Value,
    before: Parting,
    inside: Parting,
    /// Only some invocations jump past its end, so they are still apart after it.
    leaks: bool,
}

impl Uniformity {
    pub fn of(input: Input<'_>) -> Self {
        let function = input.function;
        let mut uniformity = Self {
            facts: IdVec::filled(function.size(), Facts::default()),
            arrays_vary: IdVec::filled(function.storage.arrays.len(), false),
        };
        let walks = if function.contents.contains(Contents::LOOP) { MOST_WALKS } else { 1 };
        (0..walks).find(|_| !uniformity.walk(input));
        uniformity
    }

    pub fn varies(&self, value: Value) -> bool {
        self.facts[value].varies
    }

    pub fn divergence(&self, value: Value) -> Option<Value> {
        self.facts[value].divergence
    }

    fn mark(&mut self, value: Value) -> bool {
        !std::mem::replace(&mut self.facts[value].varies, true)
    }

    /// Says whether it learnt anything.
    fn walk(&mut self, input: Input<'_>) -> bool {
        let function = input.function;
        let (mut open, mut parting, mut ended) = (Vec::<Open>::new(), Parting::default(), Value::new(0));
        let mut learnt = false;
        for value in input.walk() {
            let (instruction, operands) = (&function[value], function.operands(value));
            let has_varying_operand = operands.iter().any(|&operand| self.varies(operand));
            self.facts[value].divergence = parting.0.map(|(outermost, _)| outermost);
            let varies = match instruction.op {
                Op::Input => {
                    !input.options.uniform_inputs.contains(&instruction.varying().varying) || has_varying_operand
                }
                Op::Merge => has_varying_operand || self.varies(ended),
                Op::LoadArray => has_varying_operand || self.arrays_vary[instruction.array()],
                Op::StoreArray => {
                    let varies = has_varying_operand || parting.0.is_some();
                    learnt |= varies && !std::mem::replace(&mut self.arrays_vary[instruction.array()], true);
                    false
                }
                Op::Else | Op::Case => {
                    parting = open.last().map_or(parting, |construct| construct.inside);
                    false
                }
                Op::End => {
                    let Open { opener, before, leaks, .. } = open.pop().expect("a construct is open");
                    (ended, parting) = (opener, if leaks { before.within(opener) } else { before });
                    false
                }
                op if op.opens_construct() => {
                    let before = parting;
                    // Direct3D 9 takes every branch but a static one to vary, whatever it tests.
                    let is_dynamic =
                        |target| op == Op::If && !is_static(input, target, value, open.last().map(|it| it.opener));
                    let has_varying_operand = has_varying_operand || input.options.direct3d9.is_some_and(is_dynamic);
                    if has_varying_operand || op == Op::Loop && self.varies(value) {
                        parting = parting.within(value);
                    }
                    open.push(Open { opener: value, before, inside: parting, leaks: false });
                    has_varying_operand
                }
                op if op.is_jump() => {
                    let target = operands.first().copied();
                    if parting.0.is_some_and(|(_, innermost)| target.is_none_or(|target| innermost >= target)) {
                        for passed in open.iter_mut().rev().take_while(|it| Some(it.opener) != target) {
                            passed.leaks = true;
                            learnt |= function[passed.opener].op == Op::Loop && self.mark(passed.opener);
                        }
                        learnt |= op == Op::Exit && self.mark(operands[0]);
                    }
                    false
                }
                op => has_varying_operand || op.effect() == Effect::Write,
            };
            learnt |= varies && self.mark(value);
        }
        learnt
    }
}
