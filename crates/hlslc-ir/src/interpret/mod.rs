//! Runs a function with Direct3D's arithmetic. It is the oracle for the optimiser.
//!
//! All invocations run in lockstep under a mask, as on a GPU. Each four in a row are a quad, in reading order, and all
//! together are a thread group, so barriers hold without doing anything.

mod environment;
mod memory;
#[cfg(test)]
mod tests;
mod values;

use hlslc_base::interface::VaryingId;

pub use self::environment::{Environment, Event, Handle, Request, Word};
use self::memory::Memory;
use self::values::Values;
use crate::access::Access;
use crate::evaluate::{TRUE, evaluate};
use crate::function::{Function, Region, Type, Value, VaryingComponent};
use crate::liveness::Liveness;
use crate::op::{AtomicOp, Effect, Op};

const WORD_BYTES: u32 = 4;

/// The function was still running when its fuel was spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfFuel;

/// Runs `invocations` of a function. Each instruction costs one fuel for each invocation that executes it. Gives the
/// fuel spent.
pub fn interpret(
    function: &Function,
    environment: &mut dyn Environment,
    invocations: usize,
    fuel: u64,
) -> Result<u64, OutOfFuel> {
    let mut machine = Machine {
        function,
        liveness: Liveness::of(function),
        environment,
        values: Values::new(function, invocations),
        memory: Memory::default(),
        is_discarded: vec![false; invocations],
        open: Vec::new(),
        fuel,
    };
    let everyone: Vec<usize> = (0..invocations).collect();
    for value in function.values().filter(|&value| function[value].is_free()) {
        if machine.liveness.is_live(value) {
            machine.execute(value, &everyone);
        }
    }
    machine.region(function.body(), everyone)?;
    Ok(fuel - machine.fuel)
}

/// The invocations that have jumped to a construct's end or, for a loop, to its next trip.
struct Open {
    opener: Value,
    exited: Vec<usize>,
    continuing: Vec<usize>,
}

struct Machine<'a> {
    function: &'a Function,
    liveness: Liveness,
    environment: &'a mut dyn Environment,
    values: Values,
    memory: Memory,
    /// A discarded pixel runs on for its neighbours' sake, without effects.
    is_discarded: Vec<bool>,
    open: Vec<Open>,
    fuel: u64,
}

impl Machine<'_> {
    fn region(&mut self, region: Region, mut active: Vec<usize>) -> Result<(), OutOfFuel> {
        let function = self.function;
        let mut next = region.start;
        while next < region.end && !active.is_empty() {
            let (value, op) = (next, function[next].op);
            next = if op.opens_construct() { function.end(value) } else { value }.next();
            if !self.liveness.is_live(value) || function[value].is_free() {
                continue;
            }
            self.fuel = self.fuel.checked_sub(active.len() as u64).ok_or(OutOfFuel)?;
            match op.effect() {
                Effect::Control if op.opens_construct() => active = self.construct(value, active)?,
                Effect::Control if op.is_jump() => self.jump(value, std::mem::take(&mut active)),
                Effect::Control => {}
                _ => self.execute(value, &active),
            }
        }
        Ok(())
    }

    /// Gives the invocations that come out of its end.
    fn construct(&mut self, opener: Value, mut active: Vec<usize>) -> Result<Vec<usize>, OutOfFuel> {
        let function = self.function;
        self.open.push(Open { opener, exited: Vec::new(), continuing: Vec::new() });
        match function[opener].op {
            Op::If => {
                let condition = function.operand(opener, 0);
                let (first, second) = active.iter().partition(|&&it| self.values.get(condition, it) != 0);
                self.environment.observe_branch(opener, &[&first, &second].map(|arm: &Vec<usize>| arm.len()));
                function
                    .arms(opener)
                    .into_iter()
                    .zip([first, second])
                    .try_for_each(|(arm, active)| self.region(arm, active))?;
            }
            Op::Switch => {
                let case_of = |&invocation: &usize| {
                    let selector = Some(self.values.get(function.operand(opener, 0), invocation) as u32);
                    let matches =
                        |&case: &Value| function.operands(case).iter().any(|&it| function.constant(it) == selector);
                    function
                        .cases(opener)
                        .find(matches)
                        .or_else(|| function.cases(opener).find(|&case| function[case].detail != 0))
                };
                let chosen: Vec<_> = active.iter().map(case_of).collect();
                for case in function.cases(opener) {
                    let members = active.iter().zip(&chosen).filter(|(_, it)| **it == Some(case)).map(|(&it, _)| it);
                    self.region(function.region_after(case), members.collect())?;
                }
            }
            _ => {
                self.carry(opener, 0, &active);
                while !active.is_empty() {
                    self.region(function.region_after(opener), active)?;
                    active = std::mem::take(&mut self.open.last_mut().expect("it was pushed above").continuing);
                    active.sort_unstable();
                }
            }
        }
        let mut exited = self.open.pop().expect("it was pushed above").exited;
        exited.sort_unstable();
        Ok(exited)
    }

    fn jump(&mut self, jump: Value, active: Vec<usize>) {
        let &[target] = self.function.operands(jump) else { return };
        let is_exit = self.function[jump].op == Op::Exit;
        self.carry(
            if is_exit { self.function.end(target) } else { target },
            self.function[jump].immediate as usize,
            &active,
        );
        let open = self.open.iter_mut().rfind(|open| open.opener == target).expect("the target is open");
        if is_exit { &mut open.exited } else { &mut open.continuing }.extend(active);
    }

    /// Gives the merges or parameters after a marker one of their operands, all at once.
    fn carry(&mut self, marker: Value, operand: usize, active: &[usize]) {
        let function = self.function;
        for &invocation in active {
            let arguments: Vec<u64> =
                function.carried(marker).map(|it| self.values.get(function.operand(it, operand), invocation)).collect();
            function.carried(marker).zip(arguments).for_each(|(it, bits)| self.values.set(it, invocation, bits));
        }
    }

    fn execute(&mut self, value: Value, active: &[usize]) {
        for &invocation in active {
            let bits = match self.function[value].op.effect() {
                Effect::Write if self.is_discarded[invocation] && self.function[value].op != Op::StoreArray => 0,
                Effect::Write => self.write(value, invocation).into(),
                _ => self.read(value, invocation),
            };
            self.values.set(value, invocation, bits);
        }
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
        Word { element: self.word(value, 1, invocation), offset }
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
            Op::Undefined => 0,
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
            Op::IsMapped => {
                if word(0) != 0 {
                    TRUE
                } else {
                    0
                }
            }
            Op::BufferStatus => TRUE,
            Op::LoadTable | Op::LoadArray => {
                let found = self.memory.load_array(function, instruction, invocation, word(0));
                found.unwrap_or_else(|| {
                    self.environment.observe_undefined_read();
                    0
                })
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
            op => {
                let bits: smallvec::SmallVec<[u64; 8]> =
                    operands.iter().map(|&it| self.values.get(it, invocation)).collect();
                let result = evaluate(op, instruction.ty, function[operands[0]].ty, &bits);
                let scale = (instruction.ty == Type::Float).then(|| rounding_scale(op, result, &bits)).flatten();
                let Some(scale) = scale else { return result };
                self.environment.rounded(value, f32::from_bits(result as u32), scale).to_bits()
            }
        };
        bits.into()
    }

    fn load(&mut self, handle: Handle, location: Word) -> u32 {
        match handle {
            Handle::Shared(id) => self.memory.shared(self.function, id, location).map_or(0, |word| *word),
            Handle::Resource { .. } => self.environment.load(handle, location),
        }
    }

    fn store(&mut self, handle: Handle, location: Word, bits: u32) {
        match handle {
            Handle::Shared(id) => {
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
            (Some(op), _) => evaluate(op, Type::Int, Type::Int, &[old.into(), data[0].into()]) as u32,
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
