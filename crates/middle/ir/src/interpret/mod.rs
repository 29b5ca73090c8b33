//! Runs a function with Direct3D's arithmetic. It is the oracle for the optimiser, so it uses none of the compiler's
//! arithmetic or analyses.
//!
//! Each four invocations in a row are a quad, in reading order, and all together are a thread group. They take turns:
//! each runs alone until it ends or must meet the others, at a barrier or a derivative. That is one of the schedules
//! that Direct3D allows, and the one in which the order of a thread's own instructions cannot decide a race.

mod arithmetic;
mod environment;
mod memory;
mod plan;
#[cfg(test)]
mod tests;
mod values;

use hlslc_interface::VaryingId;
use smallvec::SmallVec;

use self::arithmetic::{compute, mask};
pub use self::environment::{Environment, Event, Handle, Inexact, Request, Schedule, Word};
use self::memory::Memory;
use self::plan::Plan;
use self::values::Values;
use crate::access::Access;
use crate::function::{Function, Type, Value, VaryingComponent};
use crate::op::{AtomicOp, Barrier, Effect, Op};

const WORD_BYTES: u32 = 4;

/// The function was still running when its fuel was spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfFuel;

/// Runs `invocations` of a function. Each instruction but a cast costs one fuel for each invocation that executes it.
/// Gives the fuel spent.
pub fn interpret(
    function: &Function,
    environment: &mut dyn Environment,
    invocations: usize,
    fuel: u64,
) -> Result<u64, OutOfFuel> {
    let plan = Plan::of(function);
    let mut machine = Machine {
        function,
        plan: &plan,
        schedule: environment.schedule(),
        environment,
        values: Values::new(function, invocations),
        memory: Memory::default(),
        is_discarded: vec![false; invocations],
        fuel,
    };
    for &value in &plan.free {
        let common = (function[value].op != Op::Input).then(|| machine.read(value, 0));
        for invocation in 0..invocations {
            let bits = common.unwrap_or_else(|| machine.read(value, invocation));
            machine.values.set(value, invocation, bits);
        }
    }
    let start = if function[Value::new(0)].is_free() { plan.next[Value::new(0)] } else { Value::new(0) };
    let mut threads: Vec<_> =
        (0..invocations).map(|invocation| Thread { invocation, loops: Vec::new(), at: start }).collect();
    if machine.schedule == Schedule::Backward {
        threads.reverse();
    }
    machine.run(threads)?;
    Ok(fuel - machine.fuel)
}

struct Thread {
    invocation: usize,
    /// The loops that it is in, outermost first, each with the trips that it has finished.
    loops: Vec<(Value, u32)>,
    at: Value,
}

impl Thread {
    /// Orders threads by how far they have come.
    fn progress(&self) -> impl Iterator<Item = (Value, u32)> {
        self.loops.iter().copied().chain([(self.at, 0)])
    }
}

struct Machine<'a> {
    function: &'a Function,
    plan: &'a Plan,
    schedule: Schedule,
    environment: &'a mut dyn Environment,
    values: Values,
    memory: Memory,
    /// A discarded pixel runs on for its neighbours' sake, without effects.
    is_discarded: Vec<bool>,
    fuel: u64,
}

impl Machine<'_> {
    fn run(&mut self, mut threads: Vec<Thread>) -> Result<(), OutOfFuel> {
        loop {
            threads.iter_mut().try_for_each(|thread| self.run_alone(thread))?;
            threads.retain(|thread| self.function[thread.at].op != Op::Return);
            let Some(hindmost) = threads.iter().min_by(|a, b| a.progress().cmp(b.progress())) else { return Ok(()) };
            let meeting: SmallVec<[_; 4]> = hindmost.progress().collect();
            for thread in threads.iter_mut().filter(|thread| thread.progress().eq(meeting.iter().copied())) {
                self.step(thread)?;
            }
        }
    }

    /// Stops at the end, or before an instruction at which threads meet.
    fn run_alone(&mut self, thread: &mut Thread) -> Result<(), OutOfFuel> {
        loop {
            let instruction = &self.function[thread.at];
            match instruction.op {
                Op::Return | Op::DdxCoarse | Op::DdyCoarse | Op::DdxFine | Op::DdyFine => return Ok(()),
                Op::Barrier if instruction.immediate & Barrier::THREADS.bits() != 0 => return Ok(()),
                Op::LoadMemory | Op::StoreMemory | Op::Atomic
                    if self.schedule == Schedule::Lockstep
                        && self.function[self.function.operand(thread.at, 0)].op == Op::Shared =>
                {
                    return Ok(());
                }
                _ => self.step(thread)?,
            }
        }
    }

    fn step(&mut self, thread: &mut Thread) -> Result<(), OutOfFuel> {
        let (value, invocation, op) = (thread.at, thread.invocation, self.function[thread.at].op);
        self.fuel = self.fuel.checked_sub((op != Op::Bitcast).into()).ok_or(OutOfFuel)?;
        let bits = match op.effect() {
            Effect::Control => {
                thread.at = self.plan.next[self.control(thread)];
                return Ok(());
            }
            Effect::Write if self.is_discarded[invocation] && op != Op::StoreArray => 0,
            Effect::Write => self.write(value, invocation).into(),
            _ => self.read(value, invocation),
        };
        self.values.set(value, invocation, bits);
        thread.at = self.plan.next[value];
        Ok(())
    }

    /// Gives the marker after which the thread goes on.
    fn control(&mut self, thread: &mut Thread) -> Value {
        let (function, value, invocation) = (self.function, thread.at, thread.invocation);
        match function[value].op {
            Op::If => {
                let holds = self.word(value, 0, invocation) != 0;
                self.environment.observe_branch(value, holds);
                if holds { value } else { function.region_after(value).end }
            }
            Op::Switch => {
                let selector = Some(self.word(value, 0, invocation));
                let matches =
                    |&case: &Value| function.operands(case).iter().any(|&it| function.constant(it) == selector);
                let default = || function.cases(value).find(|&case| function[case].detail != 0);
                function.cases(value).find(matches).or_else(default).expect("a switch has a default")
            }
            Op::Loop => {
                thread.loops.push((value, 0));
                self.carry(value, 0, invocation)
            }
            op @ (Op::Exit | Op::Continue) => {
                let (target, operand) = (function.operand(value, 0), function[value].immediate as usize);
                if op == Op::Exit {
                    thread.loops.retain(|&(opener, _)| opener < target);
                    return self.carry(function.end(target), operand, invocation);
                }
                thread.loops.retain(|&(opener, _)| opener <= target);
                thread.loops.last_mut().expect("the target is open").1 += 1;
                self.carry(target, operand, invocation)
            }
            _ => value,
        }
    }

    /// Gives the merges or parameters after a marker one of their operands, all at once. Returns the marker.
    fn carry(&mut self, marker: Value, operand: usize, invocation: usize) -> Value {
        let function = self.function;
        let needed = function.carried(marker).filter(|&it| self.plan.is_needed[it]);
        let arguments: SmallVec<[_; 32]> =
            needed.map(|it| (it, self.values.get(function.operand(it, operand), invocation))).collect();
        for (value, bits) in arguments {
            self.values.set(value, invocation, bits);
        }
        marker
    }

    fn word(&self, user: Value, operand: usize, invocation: usize) -> u32 {
        self.values.get(self.function.operand(user, operand), invocation) as u32
    }

    fn varying(&self, value: Value, row: u32) -> VaryingComponent {
        let first = self.function[value].varying();
        VaryingComponent { varying: VaryingId::new(first.varying.index().saturating_add(row as usize)), ..first }
    }

    /// The word that a `LoadBuffer`, `LoadMemory` or `StoreMemory` reaches.
    fn address(&self, value: Value, invocation: usize) -> Word {
        let offset =
            self.word(value, 2, invocation).wrapping_add(self.function[value].immediate.wrapping_mul(WORD_BYTES));
        // The low bits of an address are ignored.
        Word { element: self.word(value, 1, invocation), offset: offset - offset % WORD_BYTES }
    }

    fn handle(&self, user: Value, invocation: usize) -> Handle {
        self.values.handle(self.function.operand(user, 0), invocation)
    }

    fn read(&mut self, value: Value, invocation: usize) -> u64 {
        let function = self.function;
        let (instruction, operands) = (&function[value], function.operands(value));
        let word = |operand: usize| self.word(value, operand, invocation);
        let bits = match instruction.op {
            Op::Constant => instruction.immediate,
            Op::Undefined => self.environment.undefined(),
            Op::Object => return Handle::Resource { id: instruction.resource(), index: word(0) }.pack(),
            Op::Shared => return Handle::Shared(instruction.shared()).pack(),
            Op::Input => self.environment.input(invocation, self.varying(value, word(1)), word(0)),
            Op::EvaluateCentroid | Op::EvaluateSample | Op::EvaluateSnapped => {
                let (input, place) = (word(0), [1, 2].map(|at| if at < operands.len() { word(at) } else { 0 }));
                self.environment.interpolate(instruction.op, input, place)
            }
            Op::Instance => self.environment.instance(instruction.pointer(), word(0), instruction.detail),
            Op::Uniform => {
                let at = instruction.immediate.wrapping_add(word(1).wrapping_mul(4));
                self.environment.uniform(self.handle(value, invocation), at)
            }
            Op::Extract => self.values.component(operands[0], invocation, instruction.immediate),
            Op::IsMapped => mask(word(0) != 0),
            Op::BufferStatus => mask(true),
            Op::LoadTable | Op::LoadArray => {
                let row = word(0);
                let found = self.memory.load_array(function, instruction, invocation, row);
                self.environment.observe_array_read(value, row, found);
                found.unwrap_or(0)
            }
            Op::LoadBuffer | Op::LoadMemory => {
                self.load(self.handle(value, invocation), self.address(value, invocation))
            }
            Op::DdxCoarse | Op::DdyCoarse | Op::DdxFine | Op::DdyFine => {
                self.values.derivative(instruction.op, operands[0], invocation)
            }
            op if op.is_access() => {
                let results = self.environment.access(&self.values.request(function, value, invocation));
                self.values.set_components(value, invocation, results);
                results[0]
            }
            _ => return self.arithmetic(value, invocation),
        };
        bits.into()
    }

    fn arithmetic(&mut self, value: Value, invocation: usize) -> u64 {
        let (instruction, operands) = (&self.function[value], self.function.operands(value));
        let (op, source) = (instruction.op, self.function[operands[0]].ty);
        let bits: SmallVec<[u64; 8]> = operands.iter().map(|&it| self.values.get(it, invocation)).collect();
        let result = compute(op, instruction.ty, source, &bits);
        if source != Type::Float || matches!(op, Op::Bitcast | Op::FNeg | Op::FAbs) {
            return result;
        }
        let float = |bits: u64| f32::from_bits(bits as u32);
        for number in bits.iter().map(|&bits| float(bits)).filter(|it| it.is_subnormal() || it.is_nan()) {
            self.environment.observe_odd_float(number);
        }
        let Some(scale) = rounding_scale(op, result, &bits) else { return result };
        let operation = Inexact { value, op, first_operand: float(bits[0]), result: float(result), scale };
        self.environment.rounded(&operation).to_bits().into()
    }

    fn load(&mut self, handle: Handle, location: Word) -> u32 {
        match handle {
            Handle::Shared(id) => {
                self.environment.observe_shared(id, location, false);
                self.memory.shared(self.function, id, location).map_or(0, |word| *word)
            }
            Handle::Resource { .. } => self.environment.load(handle, location),
        }
    }

    fn store(&mut self, handle: Handle, location: Word, bits: u32) {
        match handle {
            Handle::Shared(id) => {
                self.environment.observe_shared(id, location, true);
                self.memory.shared(self.function, id, location).into_iter().for_each(|word| *word = bits)
            }
            Handle::Resource { .. } => self.environment.store(handle, location, bits, Type::Int),
        }
    }

    fn write(&mut self, value: Value, invocation: usize) -> u32 {
        let function = self.function;
        let instruction = &function[value];
        let word = |operand: usize| self.word(value, operand, invocation);
        match instruction.op {
            Op::StoreArray => self.memory.store_array(function, instruction, invocation, word(0), word(1)),
            Op::StoreMemory => match (self.handle(value, invocation), self.address(value, invocation), word(3)) {
                (handle @ Handle::Shared(_), location, bits) => self.store(handle, location, bits),
                (handle, location, bits) => {
                    self.environment.store(handle, location, bits, function[function.operand(value, 3)].ty)
                }
            },
            Op::Store => _ = self.environment.access(&self.values.request(function, value, invocation)),
            Op::Atomic => return self.atomic(value, &function.access(value), invocation),
            Op::IncrementCounter => return self.environment.count(self.handle(value, invocation), 1),
            Op::DecrementCounter => return self.environment.count(self.handle(value, invocation), -1).wrapping_sub(1),
            Op::Output => self.environment.event(invocation, Event::Output(self.varying(value, word(0)), word(1))),
            Op::Emit => self.environment.event(invocation, Event::Emit(instruction.immediate)),
            Op::Cut => self.environment.event(invocation, Event::Cut(instruction.immediate)),
            Op::Discard if word(0) != 0 => {
                self.is_discarded[invocation] = true;
                self.environment.event(invocation, Event::Discard);
            }
            _ => {}
        }
        0
    }

    fn atomic(&mut self, value: Value, access: &Access<'_>, invocation: usize) -> u32 {
        let words = |part: &[Value]| part.iter().map(|&it| self.values.get(it, invocation) as u32).collect::<Vec<_>>();
        let (coordinates, data, handle) =
            (words(access.coordinates), words(access.data), self.handle(value, invocation));
        let location = match (handle, coordinates.as_slice()) {
            (Handle::Shared(_), &[element, offset]) => Word { element, offset },
            (Handle::Shared(_), _) => Word { element: 0, offset: coordinates[0] },
            _ => self.environment.locate(handle, &coordinates),
        };
        let location = Word { offset: location.offset - location.offset % WORD_BYTES, ..location };
        let old = self.load(handle, location);
        let op = match AtomicOp::ALL[usize::from(self.function[value].detail)] {
            AtomicOp::Add => Some(Op::IAdd),
            AtomicOp::And => Some(Op::And),
            AtomicOp::Or => Some(Op::Or),
            AtomicOp::Xor => Some(Op::Xor),
            AtomicOp::IMin => Some(Op::IMin),
            AtomicOp::IMax => Some(Op::IMax),
            AtomicOp::UMin => Some(Op::UMin),
            AtomicOp::UMax => Some(Op::UMax),
            AtomicOp::Exchange | AtomicOp::CompareExchange => None,
        };
        let new = match (op, data.as_slice()) {
            (Some(op), _) => compute(op, Type::Int, Type::Int, &[old.into(), data[0].into()]) as u32,
            (None, &[comparand, new]) => {
                if old == comparand {
                    new
                } else {
                    old
                }
            }
            (None, _) => data[0],
        };
        self.store(handle, location, new);
        old
    }
}

/// For an inexact operation, the size of its result or of its largest term.
fn rounding_scale(op: Op, result: u64, operands: &[u64]) -> Option<f32> {
    let size = |bits: &u64| f32::from_bits(*bits as u32).abs();
    let (left, right) = operands.split_at(operands.len() / 2);
    Some(size(&result).max(match op {
        Op::FMul | Op::Rcp | Op::FDiv | Op::Sqrt | Op::Rsq | Op::Exp2 | Op::Log2 | Op::Sin | Op::Cos => 0.0,
        Op::FAdd | Op::Fma => size(operands.last()?),
        Op::Dot => left.iter().zip(right).map(|(a, b)| size(a) * size(b)).fold(0.0, f32::max),
        _ => return None,
    }))
}
