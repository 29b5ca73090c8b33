//! Finds a source for a vector of values, and writes the arithmetic that it needs.

use arrayvec::ArrayVec;
use hlslc_bytecode::d3d9::{Destination, Opcode, Register, RegisterFile, Source, SourceModifier};
use hlslc_bytecode::{Lane, Swizzle, WriteMask};
use hlslc_diagnostics::message::d3d9 as message;
use hlslc_ir::{Op, Value};
use rustc_hash::FxHashMap;

use super::patterns::{HALF, Patterns, Step, common};
use super::program::{COLOR, Program};
use crate::lanes::{Picks, fits, mask_of, only};
use crate::unit::Result;

/// A value for each position that matters.
pub(super) type Vector = [Option<Value>; 4];

/// No profile has a quarter of this many slots, so it only bounds the search.
const MOST_REGISTERS: usize = 128;

pub(super) struct Selector<'a> {
    pub program: Program<'a>,
    patterns: Patterns<'a>,
    /// What this phase has computed.
    computed: FxHashMap<Vector, Register>,
}

pub(super) fn vector_of(values: &[Value]) -> Vector {
    std::array::from_fn(|lane| values.get(lane).copied())
}

fn first_of(vector: Vector) -> Value {
    vector.into_iter().flatten().next().expect("a vector has a lane")
}

fn is_scalar(vector: Vector) -> bool {
    common(vector.into_iter().flatten()).is_some()
}

impl<'a> Selector<'a> {
    pub fn new(program: Program<'a>) -> Self {
        Self { patterns: program.patterns, program, computed: FxHashMap::default() }
    }

    pub fn end_phase(&mut self) {
        self.program.end_phase();
        self.computed.clear();
    }

    pub fn source(&mut self, vector: Vector) -> Result<Source> {
        let (function, values) = (self.patterns.function, || vector.into_iter().flatten());
        let number =
            |value: Value| if function[value].op == Op::Undefined { Some(0) } else { function.constant(value) };
        if values().all(|value| number(value).is_some()) {
            return match values().find(|&value| number(value).is_some_and(|bits| f32::from_bits(bits).abs() > 1.0)) {
                Some(value) => self.program.refuse(value, message::constant_out_of_range),
                None => Ok(self.program.literal(vector.map(|value| number(value?)))),
            };
        }
        match common(values().map(|value| self.patterns.peel(value).1)) {
            Some(modifier) => Ok(self.unmodified(vector.map(|it| Some(self.patterns.peel(it?).0)))?.modified(modifier)),
            None => self.unmodified(vector),
        }
    }

    fn unmodified(&mut self, vector: Vector) -> Result<Source> {
        let mut places = [None; 4];
        for (place, value) in places.iter_mut().zip(vector) {
            *place = value.map(|value| self.program.stored(value)).transpose()?;
        }
        let registers = places.iter().flatten().map(|place| place.map(|(register, _)| register));
        let Some(register) = common(registers).flatten() else {
            // A scalar is computed once, into every lane.
            return Ok(self.computed(if is_scalar(vector) { [Some(first_of(vector)); 4] } else { vector })?.into());
        };
        let picks: Picks = places.map(|place| Some(place??.1));
        let is_alpha = mask_of(&vector) == Lane::W.into();
        let can_repeat = |&lane: &Lane| self.patterns.has_phases() || lane == Lane::W || is_alpha && lane == Lane::Z;
        let mut swizzles =
            [Swizzle::IDENTITY].into_iter().chain(Lane::ALL.into_iter().filter(can_repeat).map(Swizzle::splat));
        match (swizzles.find(|&it| fits(it, &picks)), picks.into_iter().flatten().next()) {
            (Some(swizzle), _) => Ok(Source::from(register).swizzled(swizzle)),
            (None, Some(lane)) if is_scalar(vector) => {
                let axis = self.program.literal(Lane::ALL.map(|it| Some(f32::from(it == lane).to_bits())));
                let result = self.program.temporary(None);
                self.program.compute(Opcode::Dp3, Destination::whole(result), &[register.into(), axis]);
                Ok(result.into())
            }
            _ => Ok(self.computed(vector)?.into()),
        }
    }

    /// A temporary that holds the vector.
    pub fn computed(&mut self, vector: Vector) -> Result<Register> {
        if let Some(&register) = self.computed.get(&vector) {
            return Ok(register);
        }
        let register = self.program.temporary(None);
        self.fill(register, vector)?;
        self.computed.insert(vector, register);
        Ok(register)
    }

    /// Writes the vector with one instruction if it can, or else the colour and the alpha apart, or each lane.
    pub fn fill(&mut self, register: Register, vector: Vector) -> Result<()> {
        if self.program.homes.len() > MOST_REGISTERS {
            return self.program.refuse(first_of(vector), message::far_too_long);
        }
        let (mask, has_any_mask) = (mask_of(&vector), self.patterns.has_phases());
        let is_writable = has_any_mask || [COLOR, Lane::W.into(), WriteMask::ALL].contains(&mask);
        if is_writable && self.is_one_instruction(vector)? {
            self.write(register, vector)
        } else if mask.contains(Lane::W) {
            [COLOR, Lane::W.into()].into_iter().try_for_each(|part| self.fill(register, only(vector, part)))
        } else if has_any_mask {
            mask.lanes().try_for_each(|lane| self.write(register, only(vector, lane.into())))
        } else {
            self.program.refuse(first_of(vector), message::colors_unlike)
        }
    }

    /// Whether the lanes take the same step. One that only moves them must find them in one operand.
    fn is_one_instruction(&mut self, vector: Vector) -> Result<bool> {
        let steps = vector.map(|value| Some(self.patterns.step(value?)));
        let shape = |it: &Step| {
            (it.opcode, it.flags, it.shift, if it.is_dot_product() { Some(it.operands.clone()) } else { None })
        };
        let Some((opcode, ..)) = common(steps.iter().flatten().map(shape)) else { return Ok(false) };
        if self.tests_alpha(opcode) {
            return Ok(common(steps.iter().flatten().map(|step| step.operands[0])).is_some());
        }
        if is_scalar(vector) || opcode != Opcode::Mov {
            return Ok(true);
        }
        let mut origins = ArrayVec::<_, 4>::new();
        for (lane, step) in Lane::ALL.into_iter().zip(&steps).filter_map(|(lane, step)| Some((lane, step.as_ref()?))) {
            let (inner, modifier) = self.patterns.peel(step.operands[0]);
            let place = self.program.stored(inner)?;
            if place.is_some_and(|(_, own)| own != lane) {
                return Ok(false);
            }
            origins.push((modifier, place.map(|(register, _)| register), self.patterns.function[inner].is_free()));
        }
        Ok(common(origins.into_iter()).is_some())
    }

    /// Whether a choice has to be a `cnd` on the alpha of `r0`, which is all that ps_1_1 has.
    fn tests_alpha(&self, opcode: Opcode) -> bool {
        matches!(opcode, Opcode::Cmp | Opcode::Cnd) && !Opcode::Cmp.is_in(self.patterns.version)
    }

    fn write(&mut self, register: Register, vector: Vector) -> Result<()> {
        let (patterns, value) = (self.patterns, first_of(vector));
        let step = patterns.step(value);
        let operand = |index: usize| vector.map(|value| Some(patterns.step(value?).operands[index]));
        let destination =
            Destination { flags: step.flags, shift: step.shift, ..Destination::new(register, mask_of(&vector)) };
        if self.tests_alpha(step.opcode) {
            let arms = [self.source(operand(1))?, self.source(operand(2))?];
            return self.choose(&step, destination, arms);
        }
        self.check(value, &step)?;
        let mut sources = ArrayVec::<Source, 3>::new();
        if !step.is_dot_product() {
            for index in 0..step.operands.len() {
                sources.push(self.source(operand(index))?);
            }
        } else if destination.mask == Lane::W.into() && !patterns.has_phases() {
            // A dot product always writes the colour.
            let whole = self.computed([Some(value); 4])?;
            self.program.compute(Opcode::Mov, Destination::new(register, destination.mask), &[whole.into()]);
            return Ok(());
        } else {
            for side in step.operands.chunks(step.operands.len() / 2) {
                sources.push(self.source(vector_of(side))?);
            }
        }
        self.free_ports(&mut sources, if step.is_dot_product() { WriteMask::ALL } else { destination.mask });
        self.program.compute(step.opcode, destination, &sources);
        Ok(())
    }

    /// Refuses a value that the profile has no instruction for.
    fn check(&mut self, value: Value, step: &Step) -> Result<()> {
        let instruction = &self.patterns.function[value];
        let only_moves = step.operands[..] == [value] && !self.patterns.has_modifier(value);
        let lacking = match step.opcode {
            _ if only_moves && !instruction.is_free() && self.program.stored(value)?.is_none() => instruction.op.name(),
            opcode if !opcode.is_in(self.patterns.version) => opcode.name(),
            _ => return Ok(()),
        };
        self.program.refuse(value, |at, profile| message::no_instruction(at, profile, lacking))
    }

    /// The test comes last, so that nothing else needs `r0` before it is read.
    fn choose(&mut self, step: &Step, destination: Destination, [first, second]: [Source; 2]) -> Result<()> {
        let (tested, test) = ([None, None, None, Some(step.operands[0])], self.program.temporary(Some(0)));
        let alpha = Source::from(test).swizzled(Swizzle::splat(Lane::W));
        let sources = if step.opcode == Opcode::Cnd {
            self.fill(test, tested)?;
            [alpha, first, second]
        } else {
            // A number is negative if a half less that number is more than a half.
            let sources = [self.program.literal([Some(HALF.to_bits()); 4]), self.source(tested)?];
            self.program.compute(Opcode::Sub, Destination::new(test, Lane::W.into()), &sources);
            [alpha, second, first]
        };
        self.program.compute(Opcode::Cnd, destination, &sources);
        Ok(())
    }

    /// An instruction reads at most two registers of a file, and in ps_1_4 a constant takes no modifier.
    fn free_ports(&mut self, sources: &mut [Source], mask: WriteMask) {
        for at in 0..sources.len() {
            let Source { register, swizzle, modifier, .. } = sources[at];
            let is_third =
                at == 2 && !register.is_temporary() && sources[..2].iter().all(|it| it.register.file == register.file);
            let is_modified_constant = register.file == RegisterFile::Constant && modifier != SourceModifier::None;
            if is_third || is_modified_constant && self.patterns.has_phases() {
                let copy = Destination::new(self.program.temporary(None), mask);
                self.program.compute(Opcode::Mov, copy, &[Source::from(register).swizzled(swizzle)]);
                sources[at] = Source::from(copy.register).modified(modifier);
            }
        }
    }
}
