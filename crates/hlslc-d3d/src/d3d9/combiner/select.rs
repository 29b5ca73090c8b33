//! Finds a source for a vector of values, and writes the instructions that it needs.

use arrayvec::ArrayVec;
use hlslc_bytecode::d3d9::{
    Definition, Destination, Instruction, Opcode, Register, RegisterFile, ResultFlags, Shader, Source, SourceModifier,
};
use hlslc_bytecode::{Lane, Swizzle, WriteMask};
use hlslc_ir::{Function, Op, Value};
use rustc_hash::FxHashMap;

use super::refuse;
use crate::d3d9::lanes::{Picks, fits};
use crate::d3d9::select::end_of;
use crate::d3d9::uniforms::{Space, Uniforms, uses};
use crate::d3d9::varyings::Varyings;
use crate::d3d9::{Input, Result};

/// A value for each position that matters.
type Vector = [Option<Value>; 4];

/// No profile has a quarter of this many slots, so it only bounds the search.
const MOST_REGISTERS: usize = 128;
const COLOR: WriteMask = WriteMask::first(3);

/// What one instruction does for one lane.
#[derive(Clone, PartialEq)]
struct Step {
    opcode: Opcode,
    flags: ResultFlags,
    shift: i8,
    operands: ArrayVec<Value, 8>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Load {
    Texel(Value),
    Coordinates(Register),
}

pub(super) struct Selector<'a> {
    input: Input<'a>,
    function: &'a Function,
    varyings: &'a Varyings,
    uniforms: &'a Uniforms,
    shader: Shader,
    constants: Space,
    /// The arithmetic of the current phase. Its texture instructions are in the shader already.
    arithmetic: Vec<Instruction>,
    /// For each virtual register, the real one that it must be.
    homes: Vec<Option<u32>>,
    computed: FxHashMap<Vector, Register>,
    /// What this phase has loaded.
    loaded: FxHashMap<Load, Register>,
    /// The coordinates that the first phase has computed for each sample.
    coordinates: FxHashMap<Value, Register>,
}

fn only(vector: Vector, mask: WriteMask) -> Vector {
    Lane::ALL.map(|lane| vector[lane.index()].filter(|_| mask.contains(lane)))
}

fn mask_of(vector: Vector) -> WriteMask {
    Lane::ALL
        .into_iter()
        .filter(|lane| vector[lane.index()].is_some())
        .fold(WriteMask::NONE, |mask, lane| mask | lane.into())
}

fn vector_of(values: &[Value]) -> Vector {
    std::array::from_fn(|lane| values.get(lane).copied())
}

/// The one thing that all the items are.
fn common<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|first| items.all(|other| other == *first))
}

impl<'a> Selector<'a> {
    pub fn new(input: Input<'a>, varyings: &'a Varyings, uniforms: &'a Uniforms) -> Self {
        let (arithmetic, homes, computed, loaded, coordinates) = Default::default();
        let (function, shader, constants) =
            (input.function, Shader::new(input.capabilities.into()), uniforms.floats.clone());
        Self {
            input,
            function,
            varyings,
            uniforms,
            shader,
            constants,
            arithmetic,
            homes,
            computed,
            loaded,
            coordinates,
        }
    }

    pub fn finish(mut self) -> (Shader, Vec<Option<u32>>) {
        self.shader.instructions.append(&mut self.arithmetic);
        (self.shader, self.homes)
    }

    fn is_latest(&self) -> bool {
        self.shader.version.model.minor >= 4
    }

    fn refuse<T>(&self, value: Value, why: &str) -> Result<T> {
        refuse(self.input, self.function.location(value), why)
    }

    fn temporary(&mut self, home: Option<u32>) -> Register {
        self.homes.push(home);
        RegisterFile::Temporary.at(self.homes.len() as u32 - 1)
    }

    /// In ps_1_4, computes the coordinates of the dependent samples and ends the phase.
    pub fn first_phase(&mut self) -> Result<()> {
        let mut coordinates = FxHashMap::default();
        for sample in uses(self.input).1.into_iter().map(|sample| sample.value) {
            if self.is_latest() && self.direct_coordinates(sample).is_none() {
                // Three lanes are read, whatever the texture has.
                let axes = self.function.access(sample).coordinates;
                let vector = only(
                    std::array::from_fn(|lane| Some(axes[lane.min(axes.len() - 1)])),
                    WriteMask::first(axes.len().max(2)),
                );
                let register = self.computed(vector)?;
                let rest = Destination::new(register, Lane::Z.into());
                let filler = Instruction::new(
                    Opcode::Mov,
                    Some(rest),
                    &[Source::from(register).swizzled(Swizzle::splat(Lane::X))],
                );
                self.arithmetic.extend((axes.len() <= 2).then_some(filler));
                coordinates.insert(sample, register);
            }
        }
        if !coordinates.is_empty() {
            self.shader.instructions.append(&mut self.arithmetic);
            self.shader.instructions.push(Instruction::new(Opcode::Phase, None, &[]));
            (self.coordinates, self.computed, self.loaded) = (coordinates, Default::default(), Default::default());
        }
        Ok(())
    }

    /// The register and lane of an input.
    fn input_lane(&self, value: Value) -> Option<(Register, Lane)> {
        let place = Some(&self.function[value]).filter(|it| it.op == Op::Input)?.varying();
        Some((self.varyings.inputs[place.varying]?.register, Lane::new(place.component.into())))
    }

    /// The `t#` register that holds a sample's coordinates as they are.
    fn direct_coordinates(&self, sample: Value) -> Option<Register> {
        let axes = self.function.access(sample).coordinates.iter().zip(Lane::ALL);
        let registers = axes
            .map(|(&axis, lane)| self.input_lane(axis).filter(|it| it.1 == lane && it.0.file == RegisterFile::Texture));
        common(registers.map(|it| it.map(|it| it.0)))?
    }

    fn load(&mut self, opcode: Opcode, destination: Destination, source: Register) -> Register {
        let sources = self.is_latest().then_some(source.into());
        self.shader.instructions.push(Instruction::new(opcode, Some(destination), sources.as_slice()));
        // Before ps_1_4 the stages come in order.
        if sources.is_none() {
            self.shader.instructions.sort_by_key(|it| it.destination.map(|it| it.register));
        }
        destination.register
    }

    fn texel(&mut self, sample: Value) -> Result<Register> {
        let (number, instruction) = (self.uniforms.registers[sample], &self.function[sample]);
        let Some(source) = self.coordinates.get(&sample).copied().or(self.direct_coordinates(sample)) else {
            return self.refuse(sample, "the texture coordinates are computed in a way that it lacks");
        };
        if instruction.op != Op::Sample || instruction.detail != 0 {
            return self.refuse(sample, "it has only plain samples");
        }
        let is_taken = |it: &Load| match *it {
            Load::Texel(other) => self.uniforms.registers[other] == number,
            Load::Coordinates(coordinates) => !self.is_latest() && coordinates == source,
        };
        if self.loaded.keys().any(is_taken) || !self.is_latest() && source.number != number {
            return self
                .refuse(sample, "each sampler is read once, and before ps_1_4 with the coordinates of its own number");
        }
        let register = if self.is_latest() { self.temporary(Some(number)) } else { source };
        Ok(self.load(Opcode::Tex, Destination::new(register, WriteMask::ALL), source))
    }

    fn coordinate(&mut self, value: Value, source: Register) -> Result<Register> {
        let is_sampled = !self.is_latest() && self.loaded.values().any(|&it| it == source);
        if is_sampled {
            return self.refuse(value, "texture coordinates cannot be both sampled with and read");
        }
        let destination = if self.is_latest() {
            Destination::new(self.temporary(None), COLOR)
        } else {
            Destination::new(source, WriteMask::ALL)
        };
        Ok(self.load(Opcode::TexCoord, destination, source))
    }

    /// Where a value lies without any arithmetic, if it does.
    fn stored(&mut self, value: Value) -> Result<Option<(Register, Lane)>> {
        let (instruction, function) = (&self.function[value], self.function);
        let (key, lane) = match (instruction.op, self.input_lane(value)) {
            (Op::Uniform, _) => {
                return Ok(Some((
                    RegisterFile::Constant.at(self.uniforms.registers[value]),
                    Lane::new(instruction.immediate as usize),
                )));
            }
            (Op::Extract, _) => (Load::Texel(function.operand(value, 0)), Lane::new(instruction.immediate as usize)),
            (_, Some((register, Lane::W))) if register.file == RegisterFile::Texture => {
                return self.refuse(value, "it cannot read a fourth texture coordinate");
            }
            (_, Some((register, lane))) if register.file == RegisterFile::Texture => {
                (Load::Coordinates(register), lane)
            }
            (_, color) => return Ok(color),
        };
        if !self.loaded.contains_key(&key) {
            let register = match key {
                Load::Texel(sample) => self.texel(sample)?,
                Load::Coordinates(register) => self.coordinate(value, register)?,
            };
            self.loaded.insert(key, register);
        }
        Ok(Some((self.loaded[&key], lane)))
    }

    fn literal(&mut self, words: [Option<u32>; 4]) -> Source {
        let holds =
            |it: &&Definition| it.words.iter().zip(words).all(|(&held, word)| word.is_none_or(|word| word == held));
        let known = self.shader.definitions.iter().find(holds).map(|it| it.register);
        Source::from(known.unwrap_or_else(|| {
            let (register, filler) =
                (RegisterFile::Constant.at(self.constants.allocate(1)), words.into_iter().flatten().next());
            self.shader
                .definitions
                .push(Definition { register, words: words.map(|word| word.or(filler).unwrap_or(0)) });
            register
        }))
    }

    /// A value without what a source modifier can do to it. All but negation need a number from 0 to 1.
    fn peel(&self, value: Value) -> (Value, SourceModifier) {
        let function = self.function;
        let with = |value: Value, op: Op, number: f64| {
            function.matches(value, op).filter(|&[_, it]| function.float_constant(it) == Some(number)).map(|[it, _]| it)
        };
        let negated = |value: Value| function.matches(value, Op::FNeg).map(|[it]| it);
        let signed = with(value, Op::FAdd, -1.0).and_then(|it| with(it, Op::FMul, 2.0));
        let signed = signed.or_else(|| with(with(value, Op::FMul, 2.0)?, Op::FAdd, -0.5));
        let forms = [
            (signed, SourceModifier::Signed),
            (with(value, Op::FAdd, -0.5), SourceModifier::Bias),
            (with(value, Op::FAdd, 1.0).and_then(negated), SourceModifier::Complement),
        ];
        let is_unit = |&inner: &Value| {
            matches!(function[inner].op, Op::Extract | Op::Saturate)
                || self.input_lane(inner).is_some_and(|it| it.0.file == RegisterFile::Input)
        };
        let found = forms.into_iter().find_map(|(inner, modifier)| Some((inner.filter(is_unit)?, modifier)));
        found.or(negated(value).map(|inner| (inner, SourceModifier::Negate))).unwrap_or((value, SourceModifier::None))
    }

    fn source(&mut self, vector: Vector) -> Result<Source> {
        let values = || vector.into_iter().flatten();
        let number =
            |value: Value| self.function.constant(value).or((self.function[value].op == Op::Undefined).then_some(0));
        if values().all(|value| number(value).is_some()) {
            return match values().find(|&value| number(value).is_some_and(|bits| f32::from_bits(bits).abs() > 1.0)) {
                Some(value) => self.refuse(value, "its constants lie between -1 and 1"),
                None => Ok(self.literal(vector.map(|value| number(value?)))),
            };
        }
        let modifier = common(values().map(|value| self.peel(value).1)).unwrap_or(SourceModifier::None);
        let vector =
            if modifier == SourceModifier::None { vector } else { vector.map(|value| Some(self.peel(value?).0)) };
        Ok(self.unmodified(vector)?.modified(modifier))
    }

    fn unmodified(&mut self, vector: Vector) -> Result<Source> {
        let mut places = [None; 4];
        for (place, value) in places.iter_mut().zip(vector) {
            *place = value.map(|value| self.stored(value)).transpose()?;
        }
        let is_scalar = common(vector.into_iter().flatten()).is_some();
        let Some(register) = common(places.iter().flatten().map(|place| place.map(|it| it.0))).flatten() else {
            // A scalar is computed once, into every lane.
            return Ok(self
                .computed(if is_scalar { [vector.into_iter().flatten().next(); 4] } else { vector })?
                .into());
        };
        let picks: Picks = places.map(|place| Some(place??.1));
        let blue = (mask_of(vector) == Lane::W.into()).then_some(Lane::Z);
        let repeatable =
            Lane::ALL.into_iter().filter(|&lane| self.is_latest() || lane == Lane::W || Some(lane) == blue);
        let swizzle =
            [Swizzle::IDENTITY].into_iter().chain(repeatable.map(Swizzle::splat)).find(|&it| fits(it, &picks));
        match (swizzle, picks.into_iter().flatten().next()) {
            (Some(swizzle), _) => Ok(Source::from(register).swizzled(swizzle)),
            (None, Some(lane)) if is_scalar => {
                let (result, axis) =
                    (self.temporary(None), self.literal(Lane::ALL.map(|it| Some(f32::from(it == lane).to_bits()))));
                self.arithmetic.push(Instruction::new(
                    Opcode::Dp3,
                    Some(Destination::new(result, WriteMask::ALL)),
                    &[register.into(), axis],
                ));
                Ok(result.into())
            }
            _ => Ok(self.computed(vector)?.into()),
        }
    }

    fn step(&self, value: Value) -> Step {
        let (function, mut inner, mut flags, mut shift) = (self.function, value, ResultFlags::empty(), 0);
        if let Some([unclamped]) = function.matches(inner, Op::Saturate) {
            (inner, flags) = (unclamped, ResultFlags::SATURATE);
        }
        let shifts = if self.is_latest() { -3..=3 } else { -1..=2 };
        let mut scaled =
            function.matches(inner, Op::FMul).into_iter().flat_map(|it| shifts.clone().map(move |shift| (it, shift)));
        if let Some(([unscaled, _], found)) =
            scaled.find(|&([_, it], shift)| function.float_constant(it) == Some(2.0_f64.powi(shift.into())))
        {
            (inner, shift) = (unscaled, found);
        }
        let product = |value: Value| function.matches::<2>(value, Op::FMul).filter(|_| self.peel(value).0 == value);
        let (opcode, operands): (_, ArrayVec<Value, 8>) = match (function[inner].op, function.operands(inner)) {
            _ if self.peel(inner).0 != inner => (Opcode::Mov, [inner].into_iter().collect()),
            (Op::FAdd, &[a, b]) => {
                match [(a, b), (b, a)].into_iter().find_map(|(term, sum)| Some((product(term)?, sum))) {
                    Some(([x, y], sum)) => match [(x, y), (y, x)]
                        .into_iter()
                        .find_map(|(share, step)| Some([share, end_of(function, step, sum)?, sum]))
                    {
                        Some(blend) => (Opcode::Lrp, blend.into_iter().collect()),
                        None => (Opcode::Mad, [x, y, sum].into_iter().collect()),
                    },
                    None => (Opcode::Add, [a, b].into_iter().collect()),
                }
            }
            (Op::FMul, operands) => (Opcode::Mul, operands.iter().copied().collect()),
            (Op::Fma, operands) => (Opcode::Mad, operands.iter().copied().collect()),
            (Op::SelectBySign, operands) => (Opcode::Cmp, operands.iter().copied().collect()),
            (Op::Dot, operands) if operands.len() > 4 => {
                (if operands.len() == 6 { Opcode::Dp3 } else { Opcode::Dp4 }, operands.iter().copied().collect())
            }
            _ => (Opcode::Mov, [inner].into_iter().collect()),
        };
        Step { opcode, flags, shift, operands }
    }

    /// A temporary that holds the vector.
    pub fn computed(&mut self, vector: Vector) -> Result<Register> {
        if let Some(&register) = self.computed.get(&vector) {
            return Ok(register);
        }
        let first = vector.into_iter().flatten().next().expect("a vector has a lane");
        if self.homes.len() > MOST_REGISTERS {
            return self.refuse(first, "the shader is far too long for it");
        }
        let register = self.temporary(None);
        let halves = [only(vector, COLOR), only(vector, Lane::W.into())];
        for part in if self.is_one_instruction(vector)? { [vector, [None; 4]] } else { halves }
            .into_iter()
            .filter(|it| *it != [None; 4])
        {
            if self.is_one_instruction(part)?
                && (self.is_latest() || [COLOR, Lane::W.into(), WriteMask::ALL].contains(&mask_of(part)))
            {
                self.write(register, part)?;
            } else if self.is_latest() {
                mask_of(part).lanes().try_for_each(|lane| self.write(register, only(vector, lane.into())))?;
            } else {
                return self.refuse(first, "red, green and blue must be computed alike");
            }
        }
        self.computed.insert(vector, register);
        Ok(register)
    }

    /// Whether the lanes take the same step. One that only moves them must find them in one operand.
    fn is_one_instruction(&mut self, vector: Vector) -> Result<bool> {
        let steps = vector.map(|value| Some(self.step(value?)));
        let shape = |it: &Step| (it.opcode, it.flags, it.shift, (it.operands.len() > 3).then(|| it.operands.clone()));
        if common(steps.iter().flatten().map(shape)).is_none() {
            return Ok(false);
        }
        if common(vector.into_iter().flatten()).is_some() || steps.iter().flatten().any(|it| it.opcode != Opcode::Mov) {
            return Ok(true);
        }
        let mut origins = ArrayVec::<_, 4>::new();
        for (lane, step) in Lane::ALL.into_iter().zip(&steps).filter_map(|(lane, step)| Some((lane, step.as_ref()?))) {
            let (inner, modifier) = self.peel(step.operands[0]);
            let place = self.stored(inner)?;
            origins.push((
                modifier,
                place.map(|it| it.0),
                place.is_none_or(|it| it.1 == lane),
                self.function[inner].is_free(),
            ));
        }
        Ok(common(origins.into_iter()).is_some_and(|(_, _, is_in_place, _)| is_in_place))
    }

    fn write(&mut self, register: Register, vector: Vector) -> Result<()> {
        let steps = vector.map(|value| Some(self.step(value?)));
        let (value, step) = vector
            .into_iter()
            .zip(steps.clone())
            .find_map(|(value, step)| value.zip(step))
            .expect("a vector has a lane");
        let is_stuck = step.operands[..] == [value]
            && self.peel(value).0 == value
            && self.stored(value)?.is_none()
            && !self.function[value].is_free();
        if is_stuck || !step.opcode.is_in(self.shader.version) {
            let name = if is_stuck { self.function[value].op.name() } else { step.opcode.info().name };
            return self.refuse(value, &format!("it has no '{name}'"));
        }
        let mut destination =
            Destination { flags: step.flags, shift: step.shift, ..Destination::new(register, mask_of(vector)) };
        let mut sources = ArrayVec::<Source, 3>::new();
        if step.operands.len() <= 3 {
            for index in 0..step.operands.len() {
                sources.push(self.source(steps.each_ref().map(|step| Some(step.as_ref()?.operands[index])))?);
            }
        } else if destination.mask == Lane::W.into() && !self.is_latest() {
            // A dot product always writes the colour.
            (destination.flags, destination.shift) = (ResultFlags::empty(), 0);
            let whole = self.computed([Some(value); 4])?;
            self.arithmetic.push(Instruction::new(Opcode::Mov, Some(destination), &[whole.into()]));
            return Ok(());
        } else {
            for side in step.operands.chunks(step.operands.len() / 2) {
                sources.push(self.source(vector_of(side))?);
            }
        }
        self.free_ports(&mut sources, if step.operands.len() > 3 { WriteMask::ALL } else { destination.mask });
        self.arithmetic.push(Instruction::new(step.opcode, Some(destination), &sources));
        Ok(())
    }

    /// An instruction reads at most two registers of a file, and in ps_1_4 a constant takes no modifier.
    fn free_ports(&mut self, sources: &mut [Source], mask: WriteMask) {
        for at in 0..sources.len() {
            let Source { register, swizzle, modifier, .. } = sources[at];
            let is_third =
                at == 2 && !register.is_temporary() && sources[..2].iter().all(|it| it.register.file == register.file);
            if is_third
                || self.is_latest() && register.file == RegisterFile::Constant && modifier != SourceModifier::None
            {
                let copy = Destination::new(self.temporary(None), mask);
                self.arithmetic.push(Instruction::new(
                    Opcode::Mov,
                    Some(copy),
                    &[Source::from(register).swizzled(swizzle)],
                ));
                sources[at] = Source::from(copy.register).modified(modifier);
            }
        }
    }
}
