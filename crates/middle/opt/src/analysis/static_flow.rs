//! Finds the branches that a condition register can decide, and the loops that a count register can run, on a target
//! that [has such registers](hlslc_target::Target::has_flow_registers).

use hlslc_interface::{Resource, Scalar};
use hlslc_ir::evaluate::evaluate;
use hlslc_ir::{Function, Op, Range, Region, Type, Value};
use hlslc_target::FlowControl;
use smallvec::SmallVec;

use crate::subject::Subject;

/// Trips are counted up to here.
const MOST_COUNTED: u32 = 1024;
/// How many operations deep a loop's test and step may be, for their trips to be counted.
const REACH: u32 = 3;

/// The uniform that `value` reads, if it is the value of a uniform `bool`, and whether it is that value's negation.
pub fn bool_uniform(Subject { function, options, .. }: Subject<'_>, value: Value) -> Option<(Value, bool)> {
    if !options.target.has_flow_registers {
        return None;
    }
    let is_negated = function[value].op == Op::IEq;
    let [uniform, zero] = function.matches(value, if is_negated { Op::IEq } else { Op::INe })?;
    let [object, _] = function.matches(uniform, Op::Uniform)?;
    function.matches::<1>(object, Op::Object)?;
    let component = options.interface.component_at(function[object].resource(), function[uniform].word())?;
    let is_bool = component.scalar == Scalar::Bool && function.constant(zero) == Some(0);
    if is_bool { Some((uniform, is_negated)) } else { None }
}

/// As [`bool_uniform`], for one that a condition register may hold. An application that places a uniform in a float
/// register alone sets it only there.
pub fn bool_register(subject: Subject<'_>, value: Value) -> Option<(Value, bool)> {
    let (uniform, is_negated) = bool_uniform(subject, value)?;
    let resource = resource_of(subject, uniform);
    let is_placed = resource.requested_register.is_some() && !subject.options.target.has_constant_buffers;
    let may_hold = !is_placed || resource.requested_static_registers.condition.is_some();
    if subject.function[uniform].is_free() && may_hold { Some((uniform, is_negated)) } else { None }
}

fn resource_of<'a>(Subject { function, options, .. }: Subject<'a>, uniform: Value) -> &'a Resource {
    &options.interface.resources[function[function.operand(uniform, 0)].resource()]
}

/// Whether an `if` needs no dynamic flow control. `parent` is the construct around it.
pub fn is_static(subject: Subject<'_>, branch: Value, parent: Option<Value>) -> bool {
    let function = subject.function;
    let counted = || parent.filter(|&it| function[it].op == Op::Loop).and_then(|it| Counted::of(subject, it));
    bool_register(subject, function.operand(branch, 0)).is_some()
        || counted().is_some_and(|counted| counted.test == branch && counted.is_static())
}

/// Whether the target has no way to keep an `if`, inside these constructs.
pub fn cannot_branch(subject: Subject<'_>, branch: Value, around: impl ExactSizeIterator<Item = Value>) -> bool {
    let is_dynamic = |it: Value| subject.function[it].op == Op::If && !is_static(subject, it, None);
    match subject.options.target.flow {
        FlowControl::None => true,
        FlowControl::Static => around.chain([branch]).any(is_dynamic) && !must_branch(subject, branch),
        FlowControl::Dynamic => around.len() >= subject.options.target.most_nested_branches,
    }
}

/// Whether an `if` tests a uniform that the source puts in a condition register alone, which no arithmetic can read.
pub fn must_branch(subject: Subject<'_>, branch: Value) -> bool {
    let Some((uniform, _)) = bool_uniform(subject, subject.function.operand(branch, 0)) else { return false };
    let resource = resource_of(subject, uniform);
    resource.requested_static_registers.condition.is_some()
        && resource.requested_register.is_none()
        && subject.function[uniform].is_free()
}

/// Whether a loop or a branch may be speculated, as it has to be where the branch around it cannot stay, or where that
/// has a gradient.
pub fn can_speculate(subject: Subject<'_>, opener: Value) -> bool {
    let (function, target) = (subject.function, subject.options.target);
    let stays_inside = |value: Value| match function[value].op {
        Op::Exit | Op::Continue => function.operand(value, 0) >= opener,
        op => op == Op::Discard || op != Op::Return && !op.writes(),
    };
    let can_stay = || match (function[opener].op, target.flow) {
        (Op::If | Op::Loop, FlowControl::Dynamic) => true,
        (Op::If, FlowControl::Static) => must_branch(subject, opener),
        (Op::Loop, _) => Counted::of(subject, opener).is_some_and(Counted::is_static),
        _ => false,
    };
    target.has_flow_registers
        && can_stay()
        && Region { start: opener, end: function.end(opener) }.values().all(stays_inside)
}

#[derive(Clone, Copy)]
pub enum Trips {
    Constant(u32),
    Uniform(Value),
}

/// A loop that starts by leaving once it has run a known number of trips.
#[derive(Clone, Copy)]
pub struct Counted {
    /// The `if` that leaves.
    pub test: Value,
    pub trips: Trips,
    /// The counter, and its values once the test is passed.
    pub counter: Option<(Value, Range)>,
    /// A register can do the counting, as the way out needs no code.
    pub is_whole: bool,
    has_other_exits: bool,
}

impl Counted {
    pub fn is_static(self) -> bool {
        self.is_whole && !self.has_other_exits
    }

    pub fn of(subject: Subject<'_>, opener: Value) -> Option<Self> {
        let function = subject.function;
        let is_pure = |&value: &Value| function[value].op.is_pure();
        let test = subject.steps(function.region_after(opener)).find(|value| !is_pure(value))?;
        let [condition] = function.matches(test, Op::If)?;
        let [first, second] = function.arms(test).map(|arm| subject.steps(arm).next());
        if function.matches(first?, Op::Exit) != Some([opener]) || function.matches(second?, Op::Exit) != Some([test]) {
            return None;
        }
        let (trips, counter) = match function.uniform_trips(opener, condition) {
            Some(uniform) => (Trips::Uniform(uniform), None),
            None => simulate(function, opener, condition)?,
        };
        // What comes before the test also sees the value that fails it.
        let is_read_early = |value: Value| matches!(function[value].op, Op::Uniform | Op::LoadTable | Op::Select);
        let early = subject.steps(function.region_after(opener)).take_while(|&value| value != test).any(is_read_early);
        let counter = if early { None } else { counter };
        let end = function.end(opener);
        let has_other_exits = function[end].exits() > 1;
        let phis = function.carried(end).filter(|&phi| subject.liveness.is_live(phi));
        let mut carried: Vec<Value> = phis.map(|phi| function.operand(phi, 0)).collect();
        carried.sort_unstable();
        // The other exits put what they carry in the parameters that this one carries. What it carries from outside
        // the loop is set beforehand.
        let is_ready = |same: &[Value]| {
            let is_own = function[same[0]].op == Op::Param && same[0] > opener;
            is_own && (same.len() == 1 || !has_other_exits) || same[0] < opener || function[same[0]].is_free()
        };
        Some(Self { test, trips, counter, is_whole: carried.chunk_by(Value::eq).all(is_ready), has_other_exits })
    }
}

/// Runs a condition that depends on one counter and on constants alone. Also gives the range of an integer counter.
fn simulate(function: &Function, opener: Value, condition: Value) -> Option<(Trips, Option<(Value, Range)>)> {
    let compared = function.matches(condition, Op::Not).map_or(condition, |[inner]| inner);
    let uncast = |&value: &Value| function.matches(value, Op::IToF).map_or(value, |[inner]| inner);
    let index = function.operands(compared).iter().map(uncast).find(|&it| function[it].op == Op::Param)?;
    let [first, next] = function.counter(opener, index)?;
    let (mut bits, mut range) = (function.constant(first)?.into(), Range::of(function, first));
    for trips in 0..MOST_COUNTED {
        if value_at(function, condition, (index, bits), REACH)? != 0 {
            let counter = if function[index].ty == Type::Int { Some((index, range)) } else { None };
            return Some((Trips::Constant(trips), counter));
        }
        let number = (bits as i32).into();
        range = range.union(Range { least: number, most: number });
        bits = value_at(function, next, (index, bits), REACH)?;
    }
    Some((Trips::Constant(MOST_COUNTED), None))
}

fn value_at(function: &Function, value: Value, known: (Value, u64), reach: u32) -> Option<u64> {
    let (instruction, operands) = (&function[value], function.operands(value));
    match instruction.op {
        _ if value == known.0 => Some(known.1),
        Op::Constant => Some(instruction.bits().into()),
        op if reach > 0 && op.is_arithmetic() && instruction.ty.size() < 8 => {
            let bits = operands.iter().map(|&operand| value_at(function, operand, known, reach - 1));
            Some(evaluate(op, instruction.ty, function[operands[0]].ty, &bits.collect::<Option<SmallVec<[u64; 3]>>>()?))
        }
        _ => None,
    }
}
