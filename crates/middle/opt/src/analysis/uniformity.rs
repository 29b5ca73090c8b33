//! Which values, and which stretches of code, can differ between invocations that work together: the pixels of a quad
//! in a pixel shader, and the threads of a group in a compute shader.
//!
//! One walk states each fact as implications, "if this varies then so does that". Only inside a loop can a cause turn
//! up after its effect, so only there are they kept, and each is followed once.

use hlslc_base::define_id;
use hlslc_base::id::IdVec;
use hlslc_interface::{Interpolation, SystemValue, VaryingId};
use hlslc_ir::{Function, Op, Value};
use hlslc_target::{Gradients, Stage};
use rustc_hash::FxHashMap;

use super::static_flow::is_static;
use crate::subject::{Options, Subject};

/// Whether an input is the same for a whole quad, or for a whole group.
fn is_uniform_input(Options { interface, target, .. }: &Options<'_>, id: VaryingId) -> bool {
    interface.inputs.get(id).is_some_and(|row| match (target.profile.stage, row.system_value) {
        (stage, system_value) if stage.has_threads() => system_value == SystemValue::GroupId,
        (Stage::Pixel, SystemValue::SampleIndex | SystemValue::Coverage | SystemValue::InnerCoverage) => false,
        (Stage::Pixel, SystemValue::Position) => false,
        (Stage::Pixel, _) => row.interpolation == Interpolation::Constant && target.has_flat_inputs,
        _ => false,
    })
}

define_id! {
    /// Something that may turn out to vary. The first ones are the values, and the arrays follow.
    struct Fact;
}

define_id! {
    struct Implication;
}

#[derive(Default)]
struct Facts {
    holds: IdVec<Fact, bool>,
    /// The latest implication that each fact is the cause of.
    latest: FxHashMap<Fact, Implication>,
    /// An effect, and the one before it of the same cause.
    implications: IdVec<Implication, (Fact, Option<Implication>)>,
    open_loops: u32,
}

impl Facts {
    fn set(&mut self, fact: Fact) {
        let (mut pending, mut next) = (Vec::new(), Some(fact));
        while let Some(fact) = next {
            if !std::mem::replace(&mut self.holds[fact], true) && self.open_loops > 0 {
                let chain = std::iter::successors(self.latest.remove(&fact), |&it| self.implications[it].1);
                pending.extend(chain.map(|it| self.implications[it].0));
            }
            next = pending.pop();
        }
    }

    fn imply(&mut self, cause: Fact, effect: Fact) {
        if self.holds[cause] {
            self.set(effect);
        } else if self.open_loops > 0 && !self.holds[effect] {
            let earlier = self.latest.insert(cause, self.implications.next_id());
            self.implications.push((effect, earlier));
        }
    }

    fn any_of<const N: usize>(&mut self, causes: [Fact; N]) -> Fact {
        let effect = self.holds.push(false);
        causes.into_iter().for_each(|cause| self.imply(cause, effect));
        effect
    }
}

fn fact(value: Value) -> Fact {
    Fact::new(value.index())
}

/// The fact of a construct's opener is that the invocations which enter it together part as they do so, or for a loop
/// that they leave it at different times.
#[derive(Clone, Copy)]
struct Construct {
    opener: Value,
    /// They leave by different exits, or on different trips.
    splits: Fact,
    /// Only some jump past its end, so they are still apart after it.
    leaks: Fact,
    /// They start the next trip by different `continue`s.
    has_uneven_trips: Fact,
    /// They are apart where the walk is, or where the construct inside began.
    are_apart: Fact,
    /// The same, counted from the start of the shader to where this construct begins.
    were_apart: Fact,
}

pub struct Uniformity {
    facts: Facts,
    constructs: FxHashMap<Value, Construct>,
    divergence: IdVec<Value, Option<Value>>,
}

impl Uniformity {
    pub fn of(subject: Subject<'_>) -> Self {
        let function = subject.function;
        let holds = IdVec::filled(function.size() + function.storage.arrays.len(), false);
        let mut facts = Facts { holds, ..Facts::default() };
        let (never, are_apart) = (facts.any_of([]), facts.any_of([]));
        let [splits, leaks, has_uneven_trips, were_apart] = [never; 4];
        let shader = Construct { opener: Value::new(0), splits, leaks, has_uneven_trips, are_apart, were_apart };
        let mut walk = Walk { subject, facts, open: vec![shader], ended: shader, constructs: FxHashMap::default() };
        subject.walk().for_each(|value| walk.visit(value));
        let divergence = IdVec::filled(function.size(), None);
        let mut uniformity = Self { facts: walk.facts, constructs: walk.constructs, divergence };
        uniformity.find_divergence(subject);
        uniformity
    }

    /// For a branch or a switch, whether its selector does. For a loop, whether its count does.
    pub fn varies(&self, value: Value) -> bool {
        self.facts.holds[fact(value)]
    }

    /// Whether only some invocations may skip a part of a loop's trip.
    pub fn has_uneven_trips(&self, opener: Value) -> bool {
        self.facts.holds[self.constructs[&opener].has_uneven_trips]
    }

    /// The construct before which all invocations were last together, unless they are together here.
    pub fn divergence(&self, value: Value) -> Option<Value> {
        self.divergence[value]
    }

    fn find_divergence(&mut self, subject: Subject<'_>) {
        let (mut open, mut current) = (Vec::new(), None);
        for value in subject.walk() {
            self.divergence[value] = current;
            match subject.function[value].op {
                Op::Else | Op::Case => current = open.last().and_then(|&(_, inside)| inside),
                Op::End => {
                    let (opener, _) = open.pop().expect("a construct is open");
                    let leaks = self.facts.holds[self.constructs[&opener].leaks];
                    current = self.divergence[opener].or(if leaks { Some(opener) } else { None });
                }
                op if op.opens_construct() => {
                    current = current.or(if self.varies(value) { Some(value) } else { None });
                    open.push((value, current));
                }
                _ => {}
            }
        }
    }
}

struct Walk<'a> {
    subject: Subject<'a>,
    facts: Facts,
    /// The first stands for the whole shader.
    open: Vec<Construct>,
    ended: Construct,
    constructs: FxHashMap<Value, Construct>,
}

impl Walk<'_> {
    fn innermost(&mut self) -> &mut Construct {
        self.open.last_mut().expect("the shader is open")
    }

    fn visit(&mut self, value: Value) {
        let function = self.subject.function;
        let (instruction, inside) = (&function[value], *self.innermost());
        let array = || Fact::new(function.size() + instruction.array().index());
        // Outside a loop a cause must be known before its effects are stated.
        for &operand in function.operands(value).iter().filter(|&&it| function[it].op != Op::Constant) {
            self.facts.imply(fact(operand), fact(value));
        }
        match instruction.op {
            Op::Else | Op::Case => self.innermost().are_apart = fact(inside.opener),
            Op::End => self.end(),
            op if op.is_jump() => self.jump(value),
            op if op.opens_construct() => self.begin(value),
            Op::Input if !is_uniform_input(self.subject.options, instruction.varying().varying) => {
                self.facts.set(fact(value));
            }
            Op::Phi => self.facts.imply(self.ended.splits, fact(value)),
            Op::Param => {
                let carried = &function.operands(value)[1..];
                if carried.iter().any(|&other| !are_alike(function, carried[0], other, 4)) {
                    self.facts.imply(inside.has_uneven_trips, fact(value));
                }
            }
            Op::LoadArray => self.facts.imply(array(), fact(value)),
            Op::StoreArray => {
                for cause in [fact(value), inside.were_apart, inside.are_apart] {
                    self.facts.imply(cause, array());
                }
            }
            op if op.writes() || op.is_convergent() || op == Op::LaneIndex => self.facts.set(fact(value)),
            _ => {}
        }
    }

    fn begin(&mut self, opener: Value) {
        let (op, outer) = (self.subject.function[opener].op, *self.innermost());
        // A target with flow registers takes every other branch to vary, whatever it tests.
        let parent = if self.open.len() > 1 { Some(outer.opener) } else { None };
        if op == Op::If && self.subject.options.target.has_flow_registers && !is_static(self.subject, opener, parent) {
            self.facts.set(fact(opener));
        }
        self.facts.open_loops += u32::from(op == Op::Loop);
        let construct = Construct {
            opener,
            splits: if op == Op::Loop { fact(opener) } else { self.facts.any_of([]) },
            leaks: self.facts.any_of([]),
            has_uneven_trips: self.facts.any_of([]),
            are_apart: fact(opener),
            were_apart: self.facts.any_of([outer.were_apart, outer.are_apart]),
        };
        if op == Op::Loop {
            self.facts.imply(construct.leaks, construct.splits);
        }
        self.open.push(construct);
    }

    fn end(&mut self) {
        self.ended = self.open.pop().expect("a construct is open");
        self.constructs.insert(self.ended.opener, self.ended);
        if self.subject.function[self.ended.opener].op == Op::Loop {
            self.facts.open_loops -= 1;
            if self.facts.open_loops == 0 {
                self.facts.latest = FxHashMap::default();
            }
        }
        let before = self.innermost().are_apart;
        self.innermost().are_apart = self.facts.any_of([before, self.ended.leaks]);
    }

    /// A jump parts the invocations that entered its target, if they are apart in any construct on its way.
    fn jump(&mut self, jump: Value) {
        let function = self.subject.function;
        let target = function.operands(jump).first();
        let first = self.open.iter().rposition(|construct| Some(&construct.opener) == target).unwrap_or(0);
        let parts = self.facts.any_of([]);
        for construct in &self.open[first..] {
            self.facts.imply(construct.are_apart, parts);
        }
        for passed in &self.open[first + 1..] {
            self.facts.imply(parts, passed.leaks);
        }
        match function[jump].op {
            Op::Exit => self.facts.imply(parts, self.open[first].splits),
            Op::Continue => self.facts.imply(parts, self.open[first].has_uneven_trips),
            _ => {}
        }
    }
}

/// Whether two values are the same sum, as the copies of a loop's step are.
fn are_alike(function: &Function, a: Value, b: Value, reach: u32) -> bool {
    let (operands, others) = (function.operands(a), function.operands(b));
    a == b
        || reach > 0
            && function[a].op == function[b].op
            && function[a].op.is_arithmetic()
            && operands.len() == others.len()
            && operands.iter().zip(others).all(|(&a, &b)| are_alike(function, a, b, reach - 1))
}

/// Whether this is a gradient of something that has to be computed. Every pixel has the inputs and the constants.
pub fn needs_neighbours(Subject { function, options, .. }: Subject<'_>, value: Value) -> bool {
    let op = function[value].op;
    op.is_gradient() && {
        let measured = if op.is_access() { function.access(value).coordinates } else { function.operands(value) };
        // For some targets they must not even pass through a temporary.
        let is_one_input =
            |&operand: &Value| function[operand].op == Op::Input && function.side_by_side(measured[0], operand);
        measured.iter().any(|&operand| !function[operand].is_free())
            || options.target.gradients == Gradients::OfInputs
                && (op == Op::SampleBias || !measured.iter().all(is_one_input))
    }
}
