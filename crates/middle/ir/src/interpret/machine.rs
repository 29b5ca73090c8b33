//! Steps the threads through the instructions.

use smallvec::SmallVec;

use super::arithmetic::{compute, mask};
use super::environment::{Environment, Event, Handle, Inexact, Schedule, Word};
use super::plan::Plan;
use super::search::Queries;
use super::state::{Memory, Values, WORD_BYTES, from_words, words_of};
use super::wave::Wave;
use super::{link, mesh};
use crate::function::{Access, AtomicOp, Barrier, Function, Instruction, Marks, PayloadKind, Value, VaryingComponent};
use crate::op::{ControlOp, DeviceOp, Family, LoadOp, NameOp, Op, WriteOp};
use crate::types::Type;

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
        queries: Queries::default(),
        is_discarded: vec![false; invocations],
        together: Vec::new(),
        trips: 0,
        fuel,
    };
    for &value in &plan.free {
        let common = if function[value].op == Op::Input { None } else { Some(machine.execute(value, 0)) };
        for invocation in 0..invocations {
            let bits = common.unwrap_or_else(|| machine.execute(value, invocation));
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
    queries: Queries,
    /// A discarded pixel runs on for its neighbours' sake, without effects.
    is_discarded: Vec<bool>,
    /// The invocations that have met at the instruction which is running, in order.
    together: Vec<usize>,
    /// The trips that the running thread has finished in its innermost loop.
    trips: u32,
    fuel: u64,
}

impl Machine<'_> {
    fn run(&mut self, mut threads: Vec<Thread>) -> Result<(), OutOfFuel> {
        loop {
            threads.iter_mut().try_for_each(|thread| self.run_alone(thread))?;
            threads.retain(|thread| self.function[thread.at].op != Op::Return);
            let Some(hindmost) = threads.iter().min_by(|a, b| a.progress().cmp(b.progress())) else { return Ok(()) };
            let meeting: SmallVec<[_; 4]> = hindmost.progress().collect();
            let has_met = |thread: &Thread| thread.progress().eq(meeting.iter().copied());
            self.together.clear();
            self.together.extend(threads.iter().filter(|thread| has_met(thread)).map(|thread| thread.invocation));
            self.together.sort_unstable();
            for thread in threads.iter_mut().filter(|thread| has_met(thread)) {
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
                op if op.is_convergent() || op == Op::DispatchMesh => return Ok(()),
                Op::Barrier if instruction.barrier().contains(Barrier::THREADS) => return Ok(()),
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
        if let Family::Control(op) = op.family() {
            thread.at = self.plan.next[self.control(op, thread)];
            return Ok(());
        }
        self.trips = thread.loops.last().map_or(0, |&(_, trips)| trips);
        let bits = self.execute(value, invocation);
        self.values.set(value, invocation, bits);
        thread.at = self.plan.next[value];
        Ok(())
    }

    /// Gives the marker after which the thread goes on.
    fn control(&mut self, op: ControlOp, thread: &mut Thread) -> Value {
        let (function, value, invocation) = (self.function, thread.at, thread.invocation);
        match op {
            ControlOp::If => {
                let holds = self.word(value, 0, invocation) != 0;
                self.environment.observe_branch(value, holds);
                if holds { value } else { function.region_after(value).end }
            }
            ControlOp::Switch => function.case_for(value, self.word(value, 0, invocation)),
            ControlOp::Loop => {
                thread.loops.push((value, 0));
                self.carry(value, 0, invocation)
            }
            ControlOp::Exit | ControlOp::Continue => {
                let (target, operand) = (function.operand(value, 0), function[value].edge());
                if op == ControlOp::Exit {
                    thread.loops.retain(|&(opener, _)| opener < target);
                    return self.carry(function.end(target), operand, invocation);
                }
                thread.loops.retain(|&(opener, _)| opener <= target);
                thread.loops.last_mut().expect("the target is open").1 += 1;
                self.carry(target, operand, invocation)
            }
            ControlOp::Else | ControlOp::Case | ControlOp::Scope | ControlOp::End | ControlOp::Return => value,
            ControlOp::Param | ControlOp::Phi | ControlOp::Nop => value,
        }
    }

    /// Gives the phis or parameters after a marker one of their operands, all at once. Returns the marker.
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

    /// The byte that a `LoadBuffer`, `LoadMemory` or `StoreMemory` reaches.
    fn address(&self, value: Value, invocation: usize) -> Word {
        let offset = self.word(value, 2, invocation).wrapping_add(self.function[value].offset());
        let element = self.values.get(self.function.operand(value, 1), invocation);
        if self.handle(value, invocation) != Handle::Device {
            return Word { element: element as u32, offset };
        }
        let address = element.wrapping_add(offset.into());
        Word { element: (address >> u32::BITS) as u32, offset: address as u32 }
    }

    fn handle(&self, user: Value, invocation: usize) -> Handle {
        self.values.handle(self.function.operand(user, 0), invocation)
    }

    /// Runs any instruction but a control one, and gives its result.
    fn execute(&mut self, value: Value, invocation: usize) -> u64 {
        match self.function[value].op.family() {
            Family::Name(op) => self.name(op, value, invocation),
            Family::Move(_) | Family::Integer(_) | Family::Float(_) | Family::Convert(_) => {
                self.arithmetic(value, invocation)
            }
            Family::Device(op) => self.ask_device(op, value, invocation).into(),
            Family::Load(op) => self.read(op, value, invocation),
            Family::Wave(op) => {
                let (size, together, is_helper) = (self.environment.wave_size(), &self.together, &self.is_discarded);
                Wave { size, together, is_helper }.execute(op, self.function, &mut self.values, value, invocation)
            }
            Family::Link(op) => link::execute((op, value), invocation, self.function, &self.values, self.environment),
            Family::Mesh(op) => {
                let state = (&self.values, &mut self.memory);
                mesh::execute((op, value), invocation, self.function, state, self.environment);
                0
            }
            Family::Search(op) => {
                self.queries.execute((op, value), invocation, self.function, &self.values, self.environment)
            }
            Family::Fetch(_) | Family::Query(_) => {
                let results = self.environment.access(&self.values.request(self.function, value, invocation));
                self.values.set_components(value, invocation, results);
                results[0].into()
            }
            Family::Write(op) if op == WriteOp::StoreArray || !self.is_discarded[invocation] => {
                self.write(op, value, invocation)
            }
            Family::Write(_) | Family::Control(_) => 0,
        }
    }

    fn name(&self, op: NameOp, value: Value, invocation: usize) -> u64 {
        let instruction = &self.function[value];
        match op {
            NameOp::Constant | NameOp::LargeInteger => instruction.bits().into(),
            NameOp::Undefined => u64::from(self.environment.undefined()) & instruction.ty.ones(),
            NameOp::Object => {
                Handle::Resource { id: instruction.resource(), index: self.word(value, 0, invocation) }.pack()
            }
            NameOp::Shared => Handle::Shared(instruction.shared()).pack(),
            NameOp::DeviceMemory => Handle::Device.pack(),
            NameOp::Extract => from_words(instruction.ty, 0, |word| {
                self.values.component(self.function.operand(value, 0), invocation, instruction.component() + word)
            }),
        }
    }

    fn ask_device(&mut self, op: DeviceOp, value: Value, invocation: usize) -> u32 {
        let (instruction, operands) = (&self.function[value], self.function.operands(value));
        let word = |operand: usize| if operand < operands.len() { self.word(value, operand, invocation) } else { 0 };
        match op {
            DeviceOp::IsMapped => mask(word(0) != 0),
            DeviceOp::Counted => mask(self.trips >= word(0)),
            DeviceOp::EvaluateCentroid | DeviceOp::EvaluateSample | DeviceOp::EvaluateSnapped => {
                self.environment.interpolate(instruction.op, word(0), [word(1), word(2)])
            }
            DeviceOp::DdxCoarse | DeviceOp::DdyCoarse | DeviceOp::DdxFine | DeviceOp::DdyFine => {
                self.values.derivative(instruction.op, operands[0], invocation)
            }
        }
    }

    fn read(&mut self, op: LoadOp, value: Value, invocation: usize) -> u64 {
        let (function, instruction) = (self.function, &self.function[value]);
        let word = |operand: usize| self.word(value, operand, invocation);
        match op {
            LoadOp::Input => {
                let (place, vertex) = (instruction.varying().plus_rows(word(1)), word(0));
                from_words(instruction.ty, 0, |word| self.environment.input(invocation, word_of(place, word), vertex))
            }
            LoadOp::Instance => {
                self.environment.instance(instruction.pointer(), word(0), instruction.instance_field()).into()
            }
            LoadOp::Uniform => {
                let (buffer, at) =
                    (self.handle(value, invocation), instruction.word().wrapping_add(word(1).wrapping_mul(4)));
                self.environment.observe_uniform_read(value, at / 4);
                from_words(instruction.ty, instruction.offset(), |word| {
                    self.environment.uniform(buffer, at.wrapping_add(word))
                })
            }
            LoadOp::BufferStatus => mask(true).into(),
            LoadOp::LoadTable | LoadOp::LoadArray => {
                let row = word(0);
                let found = self.memory.load_array(function, instruction, invocation, row);
                self.environment.observe_array_read(value, row, found);
                found.unwrap_or(0).into()
            }
            LoadOp::LoadBuffer | LoadOp::LoadMemory => {
                self.load(self.handle(value, invocation), self.address(value, invocation), instruction.ty)
            }
        }
    }

    fn arithmetic(&mut self, value: Value, invocation: usize) -> u64 {
        let (instruction, operands) = (&self.function[value], self.function.operands(value));
        let (op, source) = (instruction.op, self.function[operands[0]].ty);
        let bits: SmallVec<[u64; 8]> = operands.iter().map(|&it| self.values.get(it, invocation)).collect();
        let result = compute(op, instruction.ty, source, &bits);
        if is_open(instruction, source, &bits) {
            self.environment.observe_open_result();
        }
        if !matches!(source, Type::Float | Type::Half) || matches!(op, Op::Bitcast | Op::FNeg | Op::FAbs) {
            return result;
        }
        let as_float = |ty, bits| if ty == Type::Half { compute(Op::FConvert, Type::Float, ty, &[bits]) } else { bits };
        let floats: SmallVec<[f32; 8]> =
            bits.iter().map(|&bits| f32::from_bits(as_float(source, bits) as u32)).collect();
        for &number in floats.iter().filter(|it| it.is_subnormal() || it.is_nan()) {
            self.environment.observe_odd_float(number);
        }
        let exact = f32::from_bits(as_float(instruction.ty, result) as u32);
        let Some(scale) = rounding_scale(op, exact, &floats) else { return result };
        let scale = if is_coarse(instruction) { COARSE_ROUNDING * scale } else { scale };
        let operation = Inexact { value, op, first_operand: floats[0], result: exact, scale };
        let rounded = self.environment.rounded(&operation).to_bits().into();
        if source == Type::Half { compute(Op::FConvert, Type::Half, Type::Float, &[rounded]) } else { rounded }
    }

    fn load(&mut self, handle: Handle, byte: Word, ty: Type) -> u64 {
        from_words(ty, byte.offset, |word| match (handle, word_at(byte, word)) {
            (Handle::Shared(id), at) if self.function.storage.payload_kind(id) == Some(PayloadKind::Received) => {
                let stride = self.function.storage.shared[id].stride;
                self.environment.payload(at.element.wrapping_mul(stride).wrapping_add(at.offset))
            }
            (Handle::Shared(id), location) => {
                self.environment.observe_shared(id, location, false);
                self.memory.shared(self.function, id, location).map_or(0, |word| *word)
            }
            (_, location) => self.environment.load(handle, location),
        })
    }

    fn store(&mut self, handle: Handle, byte: Word, mut bits: u64, ty: Type) {
        if ty.size() == 2 {
            let shift = 8 * (byte.offset & 2);
            bits = self.load(handle, byte, Type::Int) & !(ty.ones() << shift) | bits << shift;
        }
        for (location, bits) in (0..).map(|word| word_at(byte, word)).zip(words_of(ty, bits)) {
            if let Handle::Shared(id) = handle {
                self.environment.observe_shared(id, location, true);
                self.memory.shared(self.function, id, location).into_iter().for_each(|word| *word = bits);
            } else {
                self.environment.store(handle, location, bits, ty);
            }
        }
    }

    fn write(&mut self, op: WriteOp, value: Value, invocation: usize) -> u64 {
        let function = self.function;
        let instruction = &function[value];
        let word = |operand: usize| self.word(value, operand, invocation);
        match op {
            WriteOp::StoreArray => self.memory.store_array(function, instruction, invocation, word(0), word(1)),
            WriteOp::StoreMemory => {
                let stored = function.operand(value, 3);
                let (bits, ty) = (self.values.get(stored, invocation), function[stored].ty);
                self.store(self.handle(value, invocation), self.address(value, invocation), bits, ty)
            }
            WriteOp::Store => _ = self.environment.access(&self.values.request(function, value, invocation)),
            WriteOp::Feedback => {
                _ = self.environment.call(invocation, &self.values.callout(function, value, invocation))
            }
            WriteOp::Atomic => return self.atomic(value, &function.access(value), invocation),
            WriteOp::IncrementCounter => return self.environment.count(self.handle(value, invocation), 1).into(),
            WriteOp::DecrementCounter => {
                return self.environment.count(self.handle(value, invocation), -1).wrapping_sub(1).into();
            }
            WriteOp::Output => {
                let (place, written) = (instruction.varying().plus_rows(word(0)), function.operand(value, 1));
                for (word, bits) in (0..).zip(words_of(function[written].ty, self.values.get(written, invocation))) {
                    self.environment.event(invocation, Event::Output(word_of(place, word), bits));
                }
            }
            WriteOp::Emit => self.environment.event(invocation, Event::Emit(instruction.stream())),
            WriteOp::Cut => self.environment.event(invocation, Event::Cut(instruction.stream())),
            WriteOp::Discard if word(0) != 0 => {
                self.is_discarded[invocation] = true;
                self.environment.event(invocation, Event::Discard);
            }
            WriteOp::Discard | WriteOp::Barrier | WriteOp::Message | WriteOp::Abort | WriteOp::Clock => {}
        }
        0
    }

    fn atomic(&mut self, value: Value, access: &Access<'_>, invocation: usize) -> u64 {
        let (ty, handle) = (self.function[value].ty, self.handle(value, invocation));
        let coordinates: Vec<_> = access.coordinates.iter().map(|&it| self.values.get(it, invocation) as u32).collect();
        let data: Vec<_> = access.data.iter().map(|&it| self.values.get(it, invocation)).collect();
        let location = match (handle, coordinates.as_slice()) {
            (Handle::Shared(_), &[element, offset]) => Word { element, offset },
            (Handle::Shared(_), _) => Word { element: 0, offset: coordinates[0] },
            _ => self.environment.locate(handle, &coordinates),
        };
        let old = self.load(handle, location, ty);
        let combined = |op| compute(op, ty, ty, &[old, data[0]]);
        let new = match self.function[value].atomic_op() {
            AtomicOp::Add => combined(Op::IAdd),
            AtomicOp::And => combined(Op::And),
            AtomicOp::Or => combined(Op::Or),
            AtomicOp::Xor => combined(Op::Xor),
            AtomicOp::IMin => combined(Op::IMin),
            AtomicOp::IMax => combined(Op::IMax),
            AtomicOp::UMin => combined(Op::UMin),
            AtomicOp::UMax => combined(Op::UMax),
            AtomicOp::Exchange => data[0],
            AtomicOp::CompareExchange if old == data[0] => data[1],
            AtomicOp::CompareExchange => old,
        };
        self.store(handle, location, new, ty);
        old
    }
}

/// The first or the second word of the scalar at a byte. The low bits of an address are ignored.
fn word_at(byte: Word, word: u32) -> Word {
    Word { offset: (byte.offset - byte.offset % WORD_BYTES).wrapping_add(word * WORD_BYTES), ..byte }
}

fn word_of(place: VaryingComponent, word: u32) -> VaryingComponent {
    VaryingComponent { component: place.component + 4 * word as u8, ..place }
}

/// For an inexact operation, the size of its result or of its largest term.
fn rounding_scale(op: Op, result: f32, operands: &[f32]) -> Option<f32> {
    let (left, right) = operands.split_at(operands.len() / 2);
    Some(result.abs().max(match op {
        Op::FMul | Op::Rcp | Op::FDiv | Op::Sqrt | Op::Rsq | Op::Exp2 | Op::Log2 | Op::Sin | Op::Cos => 0.0,
        Op::Tan | Op::Asin | Op::Acos | Op::Atan | Op::Atan2 | Op::Sinh | Op::Cosh | Op::Tanh => 0.0,
        Op::FAdd | Op::Fma => operands.last()?.abs(),
        Op::Dot => left.iter().zip(right).map(|(a, b)| (a * b).abs()).fold(0.0, f32::max),
        _ => return None,
    }))
}

/// Whether an integer divides by zero, or is of minimum precision and would be another number if it had 32 bits.
fn is_open(instruction: &Instruction, source: Type, operands: &[u64]) -> bool {
    let Instruction { op, ty, marks, .. } = *instruction;
    let wide = || compute(op, Type::Int, if source == Type::Int16 { Type::Int } else { source }, operands);
    matches!((op, operands), (Op::UDiv | Op::URem | Op::IDiv | Op::IRem, [_, 0]))
        || ty == Type::Int16 && marks.contains(Marks::MINIMUM_PRECISION) && wide() > i16::MAX as u64
}

/// How much more a [coarse](is_coarse) result may be rounded than one of 32 bits.
const COARSE_ROUNDING: f32 = 4096.0;

/// Whether an instruction gives a float that has 16 bits, or may have.
pub fn is_coarse(instruction: &Instruction) -> bool {
    instruction.ty == Type::Half
        || instruction.ty == Type::Float && instruction.marks.contains(Marks::MINIMUM_PRECISION)
}
