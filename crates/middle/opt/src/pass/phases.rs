//! Splits a hull shader's patch-constant function into phases. Work that shares nothing goes in fork phases, which a
//! device may run side by side, and what is computed from their outputs goes in a join phase. Nothing is repeated.
//!
//! ```text
//! %1 = long work            fork:  output 0, long work
//! %2 = other work      ->   fork:  output 1, other work
//! output 0, %1              join:  output 2, fadd (input 0), (input 1)
//! output 1, %2
//! output 2, fadd %1, %2
//! ```

use hlslc_base::id::IdVec;
use hlslc_ir::{Body, Function, Op, Phase, Value};
use rustc_hash::FxHashMap;

use crate::rebuild::Rebuilder;
use crate::subject::Subject;

/// The vector instructions that make a phase of their own worth its cost.
const HEAVY: u32 = 12;
/// Lighter or further work shares one more fork phase.
const MOST_HEAVY_FORKS: usize = 7;

/// The phases in the order that they run, or `None` if the function is best left as one.
pub fn split_into_phases(subject: Subject<'_>) -> Option<Vec<Body>> {
    let outputs = only_outputs(subject)?;
    let work = Work::of(subject, &outputs);
    let mut heavy: Vec<Value> = Vec::new();
    for root in outputs.iter().map(|&output| work.root(output)) {
        if !work.is_dependent[root] && work.weights[root] >= HEAVY && !heavy.contains(&root) {
            heavy.push(root);
        }
    }
    if heavy.len() < 2 {
        return None;
    }
    heavy.truncate(MOST_HEAVY_FORKS);
    let (joined, forked): (Vec<Value>, Vec<Value>) = outputs.iter().partition(|&&it| work.is_dependent[work.root(it)]);
    let mut forks = vec![Vec::new(); heavy.len() + 1];
    for &output in &forked {
        forks[heavy.iter().position(|&root| root == work.root(output)).unwrap_or(heavy.len())].push(output);
    }
    let forks = forks.iter().map(|own| (Phase::PatchConstant, own, &[][..]));
    let phases = forks.chain([(Phase::Join, &joined, &forked[..])]).filter(|(_, own, _)| !own.is_empty());
    Some(phases.map(|(phase, own, given)| Body { phase, function: extract(subject, own, given) }).collect())
}

/// The outputs, if the function does nothing else and writes them all at its one end.
fn only_outputs(subject: Subject<'_>) -> Option<Vec<Value>> {
    let function = subject.function;
    let has_effect = |&value: &Value| function[value].op.reads() || function[value].op.writes();
    let is_output = |&value: &Value| function[value].op == Op::Output;
    let outputs: Vec<Value> = subject.steps(function.body()).filter(is_output).collect();
    let returns = subject.walk().filter(|&value| function[value].op == Op::Return).count();
    if returns == 1 && subject.walk().filter(has_effect).count() == outputs.len() { Some(outputs) } else { None }
}

/// The sets of instructions that must stay in one phase, each known by one of them.
struct Work {
    parents: IdVec<Value, Value>,
    weights: IdVec<Value, u32>,
    /// The set reads an output of another.
    is_dependent: IdVec<Value, bool>,
}

impl Work {
    fn of(subject: Subject<'_>, outputs: &[Value]) -> Self {
        let (function, size) = (subject.function, subject.function.size());
        let (weights, is_dependent) = (IdVec::filled(size, 0), IdVec::filled(size, false));
        let mut work = Self { parents: function.values().collect(), weights, is_dependent };
        let mut is_written = IdVec::filled(size, false);
        let mut rows = FxHashMap::default();
        for &output in outputs {
            is_written[function.operand(output, 1)] = true;
            work.unite(output, *rows.entry(function[output].varying().varying).or_insert(output));
        }
        let mut reads = Vec::new();
        let (mut previous, mut construct_end) = (Value::new(0), Value::new(0));
        for value in subject.walk().filter(|&value| !function[value].is_free()) {
            let op = function[value].op;
            // A construct stays whole, and so do the lanes of a vector.
            let is_lane = (op, function.group(value)) == (function[previous].op, function.group(previous));
            if value <= construct_end || op == Op::Phi || is_lane && op != Op::Output {
                work.unite(value, previous);
            }
            if op.opens_construct() {
                construct_end = construct_end.max(function.end(value));
            }
            for &operand in function.operands(value).iter().filter(|&&operand| !function[operand].is_free()) {
                if is_written[operand] && op != Op::Output {
                    reads.push((value, operand));
                } else {
                    work.unite(value, operand);
                }
            }
            let root = work.root(value);
            work.weights[root] += u32::from(!is_lane && !op.is_read_in_place());
            previous = value;
        }
        for (reader, read) in reads {
            let root = work.root(reader);
            work.is_dependent[root] |= root != work.root(read);
        }
        work
    }

    fn root(&self, mut value: Value) -> Value {
        while self.parents[value] != value {
            value = self.parents[value];
        }
        value
    }

    /// The heavier set's root stays one, which keeps paths short.
    fn unite(&mut self, a: Value, b: Value) {
        let (a, b) = (self.root(a), self.root(b));
        let (root, child) = if self.weights[a] > self.weights[b] { (a, b) } else { (b, a) };
        if root != child {
            self.parents[child] = root;
            self.weights[root] += self.weights[child];
        }
    }
}

/// The function that writes just the outputs `own`, and reads back what the outputs `given` hold.
fn extract(subject: Subject<'_>, own: &[Value], given: &[Value]) -> Function {
    let (old, mut rebuilder) = (subject.function, Rebuilder::new(subject));
    for &output in given {
        let (value, zero) = (old.operand(output, 1), rebuilder.builder.zero());
        if !old[value].is_free() {
            let read = rebuilder.builder.input(old[value].ty, old[output].varying(), zero, zero);
            rebuilder.set(value, read);
        }
    }
    rebuilder.run(&mut |rebuilder: &mut Rebuilder<'_>, value: Value| {
        if old[value].op != Op::Output || own.contains(&value) {
            rebuilder.copy(value);
        }
    })
}
