//! Finds the branches that a `b#` register can decide, and the loops that an `i#` register can count.

use hlslc_interface::{Resource, Scalar};
use hlslc_ir::evaluate::evaluate;
use hlslc_ir::{Function, Op, Range, Type, Value};
use hlslc_target::FlowControl;
use smallvec::SmallVec;

use super::Direct3d9;
use crate::rebuild::Input;

/// Branches nest 24 deep, and one level is left for a test that leaves a loop.
const DEEPEST_KEPT: usize = 23;
/// Trips are counted up to here.
const MOST_COUNTED: u32 = 1024;
/// How many operations deep a loop's test and step may be, for their trips to be counted.
const REACH: u32 = 3;

/// The uniform that `value` reads, if it is the value of a uniform `bool`, and whether it is that value's negation.
pub(super) fn bool_uniform(target: Direct3d9<'_>, function: &Function, value: Value) -> Option<(Value, bool)> {
    let is_negated = function[value].op == Op::IEq;
    let [uniform, zero] = function.matches(value, if is_negated { Op::IEq } else { Op::INe })?;
    let [object, _] = function.matches(uniform, Op::Uniform).filter(|_| function.constant(zero) == Some(0))?;
    function.matches::<1>(object, Op::Object)?;
    let component = target.interface.component_at(function[object].resource(), function[uniform].word())?;
    (component.scalar == Scalar::Bool).then_some((uniform, is_negated))
}

/// As [`bool_uniform`], for one that a `b#` register may hold. An application that places a uniform in a `c#` register
/// alone sets it only there.
pub(super) fn bool_register(target: Direct3d9<'_>, function: &Function, value: Value) -> Option<(Value, bool)> {
    bool_uniform(target, function, value).filter(|&(uniform, _)| {
        let resource = resource_of(target, function, uniform);
        let is_placed = resource.requested_register.is_some() && target.interface.profile.is_direct3d9();
        function[uniform].is_free() && (!is_placed || resource.requested_static_registers.condition.is_some())
    })
}

/// Whether `value` is a test that a `b#` register can decide, as it cannot once the test has passed through a phi.
pub(crate) fn tests_bool_register(input: Input<'_>, value: Value) -> bool {
    input.options.direct3d9.is_some_and(|target| bool_register(target, input.function, value).is_some())
}

fn resource_of<'a>(target: Direct3d9<'a>, function: &Function, uniform: Value) -> &'a Resource {
    &target.interface.resources[function[function.operand(uniform, 0)].resource()]
}

/// Whether an `if` needs no dynamic flow control. `parent` is the construct around it.
pub(crate) fn is_static(input: Input<'_>, target: Direct3d9<'_>, branch: Value, parent: Option<Value>) -> bool {
    let function = input.function;
    let counted = || parent.filter(|&it| function[it].op == Op::Loop).and_then(|it| Counted::of(input, it));
    bool_register(target, function, function.operand(branch, 0)).is_some()
        || counted().is_some_and(|counted| counted.test == branch && counted.is_static())
}

/// Whether the target has no way to keep an `if`, inside these constructs.
pub(crate) fn cannot_branch(input: Input<'_>, branch: Value, around: impl Iterator<Item = Value>) -> bool {
    let Some(target) = input.options.direct3d9 else { return false };
    let is_dynamic = |it: Value| input.function[it].op == Op::If && !is_static(input, target, it, None);
    match target.capabilities.flow {
        FlowControl::None => true,
        FlowControl::Static => around.chain([branch]).any(is_dynamic) && !must_branch(input, branch),
        FlowControl::Dynamic => around.count() >= DEEPEST_KEPT,
    }
}

/// Whether an `if` tests a uniform that the source puts in a `b#` register alone, which no arithmetic can read.
pub(crate) fn must_branch(Input { function, options, .. }: Input<'_>, branch: Value) -> bool {
    let is_bound = |target: Direct3d9<'_>| {
        let (uniform, _) = bool_uniform(target, function, function.operand(branch, 0))?;
        let resource = resource_of(target, function, uniform);
        resource
            .requested_static_registers
            .condition
            .filter(|_| resource.requested_register.is_none() && function[uniform].is_free())
    };
    options.direct3d9.and_then(is_bound).is_some()
}

/// Whether a loop or a branch may run though its results are not wanted, as it has to where the branch around it cannot
/// stay, or where that has a gradient.
pub(crate) fn can_run_in_vain(input: Input<'_>, opener: Value) -> bool {
    let (function, flow) = (input.function, input.options.direct3d9.map(|target| target.capabilities.flow));
    let stays_inside = |value: Value| match function[value].op {
        Op::Exit | Op::Continue => function.operand(value, 0) >= opener,
        op => op == Op::Discard || op != Op::Return && !op.writes(),
    };
    let can_stay = |flow| match function[opener].op {
        Op::If => flow == FlowControl::Dynamic || flow == FlowControl::Static && must_branch(input, opener),
        Op::Loop => flow == FlowControl::Dynamic || Counted::of(input, opener).is_some_and(Counted::is_static),
        _ => false,
    };
    flow.is_some_and(can_stay) && (opener.index()..function.end(opener).index()).map(Value::new).all(stays_inside)
}

#[derive(Clone, Copy)]
pub(super) enum Trips {
    Constant(u32),
    Uniform(Value),
}

/// A loop that starts by leaving once it has run a known number of trips.
#[derive(Clone, Copy)]
pub(super) struct Counted {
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

    pub fn of(input: Input<'_>, opener: Value) -> Option<Self> {
        let function = input.function;
        let is_pure = |&value: &Value| function[value].op.is_pure();
        let test = input.steps(function.region_after(opener)).find(|value| !is_pure(value))?;
        let [condition] = function.matches(test, Op::If)?;
        let [first, second] = function.arms(test).map(|arm| input.steps(arm).next());
        if function.matches(first?, Op::Exit) != Some([opener]) || function.matches(second?, Op::Exit) != Some([test]) {
            return None;
        }
        let (trips, counter) = match function.uniform_trips(opener, condition) {
            Some(uniform) => (Trips::Uniform(uniform), None),
            None => simulate(function, opener, condition)?,
        };
        // What comes before the test also sees the value that fails it.
        let is_read_early = |value: Value| matches!(function[value].op, Op::Uniform | Op::LoadTable | Op::Select);
        let early = input.steps(function.region_after(opener)).take_while(|&value| value != test).any(is_read_early);
        let counter = counter.filter(|_| !early);
        let end = function.end(opener);
        let has_other_exits = function[end].exits() > 1;
        let phis = function.carried(end).filter(|&phi| input.liveness.is_live(phi));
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

/// Where loops cannot nest, whether the outer one is to be unrolled, so that the inner one can stay. Of two that count up
/// to uniforms, only one that indexes an array has a bound to unroll to.
pub(super) fn gives_way(input: Input<'_>, outer: Value, inner: Counted) -> bool {
    let function = input.function;
    let is_indexed_by_outer = |value: Value| {
        let Some([_, row]) = function.matches(value, Op::Uniform) else { return false };
        let scaled = function.split_offset(row).0;
        let counter = function.matches(scaled, Op::IMul).map_or(scaled, |[counter, _]| counter);
        function.parameter_behind(counter).is_some_and(|counter| function.loop_of(counter).0 == outer)
    };
    matches!(inner.trips, Trips::Uniform(_))
        && inner.is_static()
        && (Counted::of(input, outer).is_none_or(|it| matches!(it.trips, Trips::Constant(_)))
            || function.region_after(outer).values().any(is_indexed_by_outer))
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
            return Some((Trips::Constant(trips), (function[index].ty == Type::Int).then_some((index, range))));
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
        op if reach > 0 && op.is_arithmetic() && instruction.ty != Type::Double => {
            let bits = operands.iter().map(|&operand| value_at(function, operand, known, reach - 1));
            Some(evaluate(op, instruction.ty, function[operands[0]].ty, &bits.collect::<Option<SmallVec<[u64; 3]>>>()?))
        }
        _ => None,
    }
}
