//! The environment that a shader runs in during one trial.

use std::hash::Hash;
use std::rc::Rc;

use hlslc_fx::preshader::{Preshader, Table};
use hlslc_interface::{
    ComponentType, InputPrimitive, Interface, RayValue, RegisterClass, Resource, ResourceKind, Signature, SystemValue,
    Varying,
};
use hlslc_ir::interpret::{Callout, Environment, Event, Handle, Inexact, MeshWord, Request, Schedule, Word};
use hlslc_ir::{Family, Op, SharedId, Type, Value, VaryingComponent};
use hlslc_target::Stage;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::outcome::{Destination, Outcome, UNWRITTEN, Written, letter, show};
use crate::resources::{Kind, Register};
use crate::tables::{Reach, Tables};
use crate::trial::{Rounding, Trial};
use crate::{preshader, scalars, series, textures};

const WORD_BYTES: u32 = 4;
const TEXEL_BYTES: u32 = 16;
/// The most that an input changes from one pixel to the next.
const PIXEL_STEP: f32 = 1.0 / 16.0;
const MOST_READS_SHOWN: usize = 48;

/// The name of each row, by signature.
pub type Rows = [Vec<Rc<str>>; 3];

pub struct World<'a> {
    interface: &'a Interface,
    rows: &'a Rows,
    trial: &'a Trial<'a>,
    rounding: Rounding,
    pub outcome: Outcome,
    /// How many vertices each invocation has emitted to each stream.
    emitted: FxHashMap<(usize, u32), u32>,
    /// How many calls each invocation has made.
    calls: FxHashMap<usize, u32>,
    /// The floats that the preshader has written.
    computed: FxHashMap<(Table, u32), u32>,
    /// The words of no known type that it has read, without their top bits.
    untyped: FxHashSet<u32>,
    /// Of the body that runs.
    pub tables: Option<&'a Tables>,
    pub invocations: usize,
    pub arms: FxHashSet<(Value, bool)>,
}

fn kind_of(row: &Varying) -> Kind {
    if row.component_type.as_word() == ComponentType::Float { Kind::Float } else { Kind::Integer }
}

impl<'a> World<'a> {
    pub fn new(interface: &'a Interface, rows: &'a Rows, trial: &'a Trial<'a>, rounding: Rounding) -> Self {
        let (outcome, emitted, calls, computed, untyped, tables, arms) = Default::default();
        Self {
            interface,
            rows,
            trial,
            rounding,
            outcome,
            emitted,
            calls,
            computed,
            untyped,
            tables,
            invocations: 1,
            arms,
        }
    }

    pub fn run_preshader(&mut self, program: &Preshader) {
        let computed = preshader::run(program, self.trial, self.rounding, |constant, word| {
            let (id, _) = self.interface.resources.enumerate().find(|(_, it)| it.name == constant.name)?;
            let (.., bits) =
                self.initial(Handle::Resource { id, index: 0 }, Word { element: 0, offset: word * WORD_BYTES });
            Some(preshader::as_float(constant.ty.kind, bits))
        });
        self.computed = computed.cells;
        self.outcome.is_undefined |= computed.is_undefined;
    }

    /// A word of the buffer that stands for some outputs of the preshader.
    fn computed(&mut self, table: Table, word: u32) -> u32 {
        let float = f32::from_bits(self.computed.get(&(table, word)).copied().unwrap_or(0));
        self.outcome.is_undefined |= !float.is_finite();
        match table {
            Table::BoolOutput => (float != 0.0).into(),
            Table::IntOutput => float.round() as i32 as u32,
            _ => float.to_bits(),
        }
    }

    pub fn finish(mut self) -> Outcome {
        let writes = std::mem::take(&mut self.outcome.writes);
        let is_seen = |place: &Destination| match *place {
            // A geometry shader's outputs after its last vertex go nowhere.
            Destination::Output { invocation, vertex, .. } if self.interface.profile.stage == Stage::Geometry => {
                self.emitted.iter().any(|(&(emitter, _), &count)| emitter == invocation && vertex < count)
            }
            Destination::Output { invocation, .. } => !writes.contains_key(&Destination::Discarded { invocation }),
            _ => true,
        };
        self.outcome.writes =
            writes.iter().filter(|(place, _)| is_seen(place)).map(|(place, it)| (place.clone(), *it)).collect();
        self.outcome
    }

    fn resource(&self, handle: Handle) -> (&'a Resource, Register) {
        let Handle::Resource { id, index } = handle else { unreachable!("the interpreter keeps shared memory") };
        (&self.interface.resources[id], Register::of(&self.interface.resources[id], index))
    }

    fn note(&mut self, name: impl FnOnce() -> String, kind: Kind, bits: u32) -> u32 {
        if kind == Kind::Unknown {
            self.untyped.insert(f32::from_bits(bits).abs().to_bits());
        }
        if let Some(reads) = self.outcome.reads.as_mut()
            && reads.len() < MOST_READS_SHOWN
        {
            let read = format!("{} = {}", name(), show(kind, bits));
            if !reads.contains(&read) {
                reads.push(read);
            }
        }
        bits
    }

    /// Notes something that DXIL leaves undefined, and of which a compiler may make anything.
    fn leave_open(&mut self, happens: bool) {
        self.outcome.proves_nothing |= happens && self.interface.profile.is_model_6();
    }

    fn check_index(&mut self, load: Value, row: u32) {
        self.leave_open(self.tables.is_some_and(|tables| tables.reach(load, row) == Reach::Beyond));
    }

    fn trace(&mut self, access: impl Hash) {
        self.outcome.accesses = self.trial.random((self.outcome.accesses, access));
    }

    fn record(&mut self, place: Destination, kind: Kind, bits: u32) {
        let otherwise = if matches!(place, Destination::Output { .. }) { UNWRITTEN } else { 0 };
        self.outcome.writes.insert(place, Written { bits, kind, otherwise });
    }

    fn output(&self, invocation: usize, place: VaryingComponent) -> Destination {
        let VaryingComponent { signature, varying, component } = place;
        let stream = self.interface.varyings(signature)[varying].stream.into();
        let vertex = self.emitted.get(&(invocation, stream)).copied().unwrap_or(0);
        let row = self.rows[signature as usize][varying.index()].clone();
        Destination::Output { invocation, vertex, is_patch: signature == Signature::PatchConstant, row, component }
    }

    fn made_up_input(&self, invocation: usize, place: VaryingComponent, vertex: u32) -> u32 {
        let (trial, component) = (self.trial, usize::from(place.component));
        let row = &self.interface.varyings(place.signature)[place.varying];
        let key = (&self.rows[place.signature as usize][place.varying.index()], component, vertex);
        let threads = self.interface.properties.threads.map(|count| count.max(1));
        let thread = || invocation as u32 / threads[..component % 3].iter().product::<u32>() % threads[component % 3];
        let group = || trial.group(component, threads[component % 3]);
        let stage = self.interface.profile.stage;
        match row.system_value {
            SystemValue::GroupIndex | SystemValue::OutputControlPointId => invocation as u32,
            SystemValue::GroupThreadId => thread(),
            SystemValue::GroupId => group(),
            SystemValue::DispatchThreadId => group() * threads[component % 3] + thread(),
            SystemValue::GsInstanceId => {
                (trial.number * self.invocations as u32 + invocation as u32)
                    % self.interface.properties.geometry.instances.unwrap_or(1).max(1)
            }
            SystemValue::IsFrontFace => u32::from(trial.truth(key)).wrapping_neg(),
            _ if trial.landmarks.colors.contains(key.0) => (f32::from(trial.integer(key) as u8) / 255.0).to_bits(),
            _ if stage == Stage::Pixel && kind_of(row) == Kind::Float => {
                let step = |axis: usize| (invocation >> axis & 1) as f32 * PIXEL_STEP * trial.fraction((key, axis));
                (trial.float(key) + step(0) + step(1)).to_bits()
            }
            _ if matches!(stage, Stage::Pixel | Stage::Hull) => trial.word(kind_of(row), key),
            _ => trial.word(kind_of(row), (key, invocation)),
        }
    }

    fn initial(&self, handle: Handle, location: Word) -> (Register, Kind, u32) {
        let (resource, register) = self.resource(handle);
        let offset = match resource.kind {
            ResourceKind::TextureBuffer => {
                location.element.wrapping_mul(TEXEL_BYTES).wrapping_add(location.offset % TEXEL_BYTES)
            }
            _ => location.offset,
        };
        let kind = self.trial.landmarks.kinds.at(resource, offset);
        (register, kind, self.trial.word(kind, (register, location)))
    }

    /// The words of a texel lie at its first coordinate, and at an offset that stands for all the others.
    fn texel(request: &Request, component: usize) -> Word {
        let at = |axis: usize| {
            let part = |words: &[u32]| words.get(axis).copied().unwrap_or(0);
            part(&request.coordinates).wrapping_add(part(&request.offsets))
        };
        let first = texel_word(&[at(0), at(1), at(2), request.level.unwrap_or(0)]);
        Word { offset: first.offset + component as u32 * WORD_BYTES, ..first }
    }
}

fn texel_word(coordinates: &[u32]) -> Word {
    const PITCH: u32 = 4099;
    let rest = coordinates[1..].iter().rev().fold(0, |rest: u32, &next| rest.wrapping_mul(PITCH).wrapping_add(next));
    Word { element: coordinates[0], offset: rest.wrapping_mul(TEXEL_BYTES) }
}

impl Environment for World<'_> {
    fn input(&mut self, invocation: usize, place: VaryingComponent, vertex: u32) -> u32 {
        let properties = &self.interface.properties;
        let points = properties.tessellation.input_control_points.max(properties.tessellation.output_control_points);
        let is_of_triangle = self.interface.profile.stage == Stage::Pixel;
        let vertices = if is_of_triangle { InputPrimitive::Triangle } else { properties.geometry.input }.vertices();
        self.outcome.proves_nothing |= vertex >= points.max(vertices);
        if place.signature == Signature::Output {
            let written = self.outcome.writes.get(&self.output(vertex as usize, place));
            return written.map_or(0, |it| it.bits);
        }
        let name = &self.rows[place.signature as usize][place.varying.index()];
        let kind = kind_of(&self.interface.varyings(place.signature)[place.varying]);
        let bits = self.made_up_input(invocation, place, vertex);
        if self.outcome.watched.is_some_and(|watched| watched != invocation) {
            return bits;
        }
        self.note(|| format!("{name}[{vertex}].{} in invocation {invocation}", letter(place.component)), kind, bits)
    }

    fn uniform(&mut self, buffer: Handle, word: u32) -> u32 {
        if let Some(table) = preshader::table(&self.resource(buffer).0.name) {
            return self.computed(table, word);
        }
        let (register, kind, bits) = self.initial(buffer, Word { element: 0, offset: word.wrapping_mul(WORD_BYTES) });
        self.note(|| format!("c{register:?}[{}].{}", word / 4, letter(word as u8)), kind, bits)
    }

    fn event(&mut self, invocation: usize, event: Event) {
        match event {
            Event::Output(place, bits) => match &self.interface.varyings(place.signature)[place.varying] {
                row if row.semantic == hlslc_ir::EXECUTED => {
                    self.outcome.executed += f64::from(bits) / self.invocations as f64
                }
                _ if bits == UNWRITTEN && !self.interface.profile.is_model_6() => {}
                row => self.record(self.output(invocation, place), kind_of(row), bits),
            },
            Event::MeshOutput(place, vertex, bits) => {
                let (row, is_patch) = (&self.rows[place.signature as usize], place.signature != Signature::Output);
                let (row, component) = (row[place.varying.index()].clone(), place.component);
                let kind = kind_of(&self.interface.varyings(place.signature)[place.varying]);
                self.record(Destination::Output { invocation: 0, vertex, is_patch, row, component }, kind, bits);
            }
            Event::Mesh(word @ MeshWord::Payload { .. }, bits) => {
                self.record(Destination::Mesh(word), Kind::Unknown, bits)
            }
            Event::Mesh(word, bits) => self.record(Destination::Mesh(word), Kind::Integer, bits),
            Event::Answer(place, ty, bits) => {
                let before = self.argument(invocation, place, ty);
                let written = (0..).zip(scalars::words(ty, bits).zip(scalars::words(ty, before)));
                for (word, ((kind, bits), (_, otherwise))) in written {
                    let place = Destination::Answer { invocation, place: Some(place), word };
                    self.outcome.writes.insert(place, Written { bits, kind, otherwise });
                }
            }
            Event::IgnoreHit | Event::AcceptHit => {
                let fate = 1 + u32::from(event == Event::AcceptHit);
                self.record(Destination::Answer { invocation, place: None, word: 0 }, Kind::Integer, fate);
            }
            Event::Discard => self.record(Destination::Discarded { invocation }, Kind::Integer, 1),
            Event::Emit(stream) => {
                let count = *self.emitted.entry((invocation, stream)).and_modify(|count| *count += 1).or_insert(1);
                self.record(Destination::Vertices { invocation, stream }, Kind::Integer, count);
            }
            Event::Cut(stream) => {
                if let Some(&vertex) = self.emitted.get(&(invocation, stream)) {
                    self.record(Destination::Cut { invocation, stream, vertex }, Kind::Integer, 1);
                }
            }
        }
    }

    fn payload(&mut self, offset: u32) -> u32 {
        let bits = self.trial.word(Kind::Unknown, ("payload", offset));
        self.note(|| format!("word {} of the payload", offset / WORD_BYTES), Kind::Unknown, bits)
    }

    fn argument(&mut self, invocation: usize, place: u32, ty: Type) -> u64 {
        scalars::made_up(self.trial, ty, ("argument", invocation, place))
    }

    /// What is passed is compared as an output is. So what comes back need depend only on which call it is.
    fn call(&mut self, invocation: usize, callout: &Callout) -> u64 {
        let call = *self.calls.entry(invocation).and_modify(|count| *count += 1).or_insert(0);
        let symbol = callout.import.map(|import| &self.interface.imports[import].symbol);
        let registers: Vec<_> = callout.objects.iter().map(|&object| self.resource(object).1).collect();
        let callee = self.trial.random((callout.op, symbol, registers));
        self.record(Destination::Passed { invocation, call, position: None, word: 0 }, Kind::Integer, callee as u32);
        for &(position, ty, bits) in &callout.scalars {
            for (word, (kind, bits)) in (0..).zip(scalars::words(ty, bits)) {
                self.record(Destination::Passed { invocation, call, position: Some(position), word }, kind, bits);
            }
        }
        self.trial.random((callee, invocation, call))
    }

    fn returned(&mut self, outcome: u64, place: u32, ty: Type) -> u64 {
        scalars::made_up(self.trial, ty, (outcome, place))
    }

    fn ray_value(&mut self, invocation: usize, which: RayValue, component: u32) -> u32 {
        let hits = if which == RayValue::TCurrent { self.calls.get(&invocation) } else { None };
        self.trial
            .word(if which.is_float() { Kind::Float } else { Kind::Integer }, (which, component, invocation, hits))
    }

    fn access(&mut self, request: &Request) -> [u32; 5] {
        let registers = [request.resource, request.sampler].map(|handle| handle.map(|handle| self.resource(handle).1));
        let [x, y, z, w] = match (request.op, request.resource) {
            (Op::Load | Op::LoadView, Some(texture)) => {
                std::array::from_fn(|it| self.load(texture, Self::texel(request, it)))
            }
            (Op::Store, Some(view)) => {
                for (component, &bits) in request.data.iter().enumerate().take(self.resource(view).0.components.into())
                {
                    self.store(view, Self::texel(request, component), bits, Type::Int);
                }
                [0; 4]
            }
            (op, texture) if matches!(op.family(), Family::Query(_)) => {
                let samples = texture.map_or(0, |texture| self.resource(texture).0.samples);
                textures::measure(self.trial, registers[0], samples, request)
            }
            _ => textures::sample(self.trial, registers, request),
        };
        [x, y, z, w, self.trial.truth(registers).into()]
    }

    fn load(&mut self, buffer: Handle, location: Word) -> u32 {
        let (resource, _) = self.resource(buffer);
        self.outcome.proves_nothing |= resource.kind.is_structured() && location.offset >= resource.stride;
        let (register, kind, bits) = self.initial(buffer, location);
        let place = Destination::Memory(register, location);
        if resource.kind.class() == RegisterClass::View {
            self.trace((register, location, false));
        }
        match self.outcome.writes.get(&place) {
            Some(stored) => stored.bits,
            None => self.note(|| place.to_string(), kind, bits),
        }
    }

    fn store(&mut self, buffer: Handle, location: Word, bits: u32, ty: Type) {
        let (register, kind, otherwise) = self.initial(buffer, location);
        self.trace((register, location, true));
        let kind = match ty {
            Type::Float => Kind::Float,
            Type::Half => Kind::Halves,
            _ => kind,
        };
        self.outcome.writes.insert(Destination::Memory(register, location), Written { bits, kind, otherwise });
    }

    fn locate(&mut self, view: Handle, coordinates: &[u32]) -> Word {
        match (self.resource(view).0.kind, coordinates) {
            (ResourceKind::TypedView, _) => texel_word(coordinates),
            (_, &[element, offset]) => Word { element, offset },
            _ => Word { element: 0, offset: coordinates[0] },
        }
    }

    fn count(&mut self, view: Handle, step: i32) -> u32 {
        const FIRST: u32 = 1 << 12;
        self.trace((self.resource(view).1, step));
        let untouched = Written { bits: FIRST, kind: Kind::Integer, otherwise: FIRST };
        let counter = self.outcome.writes.entry(Destination::Counter(self.resource(view).1)).or_insert(untouched);
        let new = counter.bits.wrapping_add_signed(step);
        std::mem::replace(&mut counter.bits, new)
    }

    fn interpolate(&mut self, op: Op, input: u32, place: [u32; 2]) -> u32 {
        // An offset is four bits, and no target has more samples than those can count.
        const PLACES: u32 = 16;
        (f32::from_bits(input) + PIXEL_STEP * self.trial.fraction((op.name(), place.map(|it| it % PLACES)))).to_bits()
    }

    fn observe_branch(&mut self, branch: Value, holds: bool) {
        self.arms.insert((branch, holds));
    }

    fn undefined(&self) -> u32 {
        UNWRITTEN
    }

    fn schedule(&self) -> Schedule {
        self.trial.schedule
    }

    fn observe_shared(&mut self, _: SharedId, location: Word, is_store: bool) {
        self.trace((location, is_store));
    }

    fn observe_array_read(&mut self, load: Value, row: u32, found: Option<u32>) {
        self.outcome.is_undefined |= found.is_none();
        self.check_index(load, row);
        if let Some(tables) = self.tables.filter(|_| !self.interface.profile.is_model_6()) {
            self.outcome.indexing.record(tables.reach(load, row), found.unwrap_or(0));
        }
    }

    fn observe_uniform_read(&mut self, load: Value, row: u32) {
        self.check_index(load, row);
    }

    fn observe_open_result(&mut self) {
        self.leave_open(true);
    }

    fn observe_odd_float(&mut self, number: f32) {
        self.outcome.is_undefined |= number.is_nan();
        self.outcome.takes_word_for_float |= self.untyped.contains(&number.abs().to_bits());
    }

    fn rounded(&mut self, operation: &Inexact) -> f32 {
        self.outcome.is_undefined |= !operation.result.is_finite();
        let (result, scale) = match operation.op {
            Op::Sin if self.trial.uses_series => (series::sin(operation.first_operand), 1.0),
            Op::Cos if self.trial.uses_series => (series::cos(operation.first_operand), 1.0),
            _ => (operation.result, operation.scale),
        };
        self.rounding.apply(self.trial, operation.value, result, scale)
    }
}
