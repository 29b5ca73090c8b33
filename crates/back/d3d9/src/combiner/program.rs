//! A version 1 pixel shader as it grows, over virtual registers, and the instructions that load its texels and
//! coordinates.

use hlslc_base::source::Location;
use hlslc_binding::Space;
use hlslc_bytecode::d3d9::{
    Definition, Destination, Instruction, Opcode, Register, RegisterFile, Shader, Source, SourceModifier,
};
use hlslc_bytecode::{Lane, Swizzle, WriteMask};
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::d3d9 as message;
use hlslc_ir::{Op, Value};
use hlslc_target::Profile;
use rustc_hash::FxHashMap;

use super::patterns::Patterns;
use super::stages::Addressing;
use crate::literals::Words;
use crate::uniforms::Uniforms;
use crate::unit::{Result, Unit};

pub(super) const COLOR: WriteMask = WriteMask::first(3);

/// `why` is a row of the table of messages.
pub(super) fn refuse<T>(unit: Unit<'_>, at: Location, why: impl FnOnce(Location, Profile) -> Diagnostic) -> Result<T> {
    Err(why(if at == Location::NONE { unit.location } else { at }, unit.interface.profile))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Load {
    Texel(Value),
    Coordinates(Register),
}

pub(super) struct Program<'a> {
    pub unit: Unit<'a>,
    pub patterns: Patterns<'a>,
    /// For each virtual register, the real one that it must be.
    pub homes: Vec<Option<u32>>,
    /// The coordinates that the first phase has computed for each sample.
    pub coordinates: FxHashMap<Value, Register>,
    uniforms: &'a Uniforms,
    shader: Shader,
    constants: Space,
    /// The arithmetic of the current phase. Its texture instructions are in the shader already.
    arithmetic: Vec<Instruction>,
    /// What this phase has loaded.
    loaded: FxHashMap<Load, Register>,
}

impl<'a> Program<'a> {
    pub fn new(unit: Unit<'a>, patterns: Patterns<'a>, uniforms: &'a Uniforms) -> Self {
        let (shader, constants) = (Shader::new(patterns.version), uniforms.floats.clone());
        let (homes, coordinates, arithmetic, loaded) = Default::default();
        Self { unit, patterns, homes, coordinates, uniforms, shader, constants, arithmetic, loaded }
    }

    pub fn finish(mut self) -> (Shader, Vec<Option<u32>>) {
        self.shader.instructions.append(&mut self.arithmetic);
        (self.shader, self.homes)
    }

    pub fn end_phase(&mut self) {
        self.shader.instructions.append(&mut self.arithmetic);
        self.shader.instructions.push(Instruction::new(Opcode::Phase, None, &[]));
        self.loaded.clear();
    }

    pub fn refuse<T>(&self, value: Value, why: impl FnOnce(Location, Profile) -> Diagnostic) -> Result<T> {
        refuse(self.unit, self.unit.function.location(value), why)
    }

    pub fn temporary(&mut self, home: Option<u32>) -> Register {
        self.homes.push(home);
        RegisterFile::Temporary.at(self.homes.len() as u32 - 1)
    }

    pub fn compute(&mut self, opcode: Opcode, destination: Destination, sources: &[Source]) {
        self.arithmetic.push(Instruction::new(opcode, Some(destination), sources));
    }

    pub fn literal(&mut self, words: Words) -> Source {
        let holds =
            |it: &&Definition| it.words.iter().zip(words).all(|(&held, word)| word.is_none_or(|word| word == held));
        let known = self.shader.definitions.iter().find(holds).map(|it| it.register);
        Source::from(known.unwrap_or_else(|| {
            let register = RegisterFile::Constant.at(self.constants.allocate(1));
            let filler = words.into_iter().flatten().next().unwrap_or(0);
            self.shader.definitions.push(Definition { register, words: words.map(|word| word.unwrap_or(filler)) });
            register
        }))
    }

    /// Adds a texture instruction for `value`. Before ps_1_4 each stage has one, and they come in order.
    pub fn address(&mut self, value: Value, opcode: Opcode, to: Destination, sources: &[Source]) -> Result<Register> {
        let (instruction, all) = (Instruction::new(opcode, Some(to), sources), &self.shader.instructions);
        let place = match all.binary_search_by_key(&Some(to.register), |it| it.destination.map(|it| it.register)) {
            _ if self.patterns.has_phases() => all.len(),
            Ok(_) => return self.refuse(value, message::coordinates_used_twice),
            Err(place) => place,
        };
        if !opcode.is_in(self.patterns.version) {
            return self.refuse(value, |at, profile| message::no_instruction(at, profile, opcode.name()));
        }
        self.shader.instructions.insert(place, instruction);
        Ok(to.register)
    }

    /// Writes the instructions that end in the stage `last`.
    pub fn address_stages(&mut self, value: Value, addressing: &Addressing, last: u32) -> Result<Register> {
        let first = last + 1 - addressing.opcodes.len() as u32;
        let source =
            addressing.texel.map(|(sample, modifier)| self.texel(sample).map(|it| Source::from(it).modified(modifier)));
        let source = source.transpose()?;
        if source.is_some_and(|source| source.register.number >= first) {
            return self.refuse(value, message::feeds_earlier_sampler);
        }
        for (stage, &opcode) in (first..).zip(&addressing.opcodes) {
            self.address(value, opcode, Destination::whole(RegisterFile::Texture.at(stage)), source.as_slice())?;
        }
        Ok(RegisterFile::Texture.at(last))
    }

    /// In ps_1_4, the source of a sample that needs no first phase.
    pub fn direct_source(&self, sample: Value) -> Option<Source> {
        let access = self.unit.function.access(sample);
        let register = self.patterns.coordinates(access.coordinates)?;
        let Some(divisor) = access.level else { return Some(register.into()) };
        let projected = Source::from(register).swizzled(Swizzle::new([Lane::X, Lane::Y, Lane::W, Lane::W]));
        let is_projection = access.coordinates.len() <= 2 && self.patterns.input_lane(divisor)? == (register, Lane::W);
        if is_projection { Some(projected.modified(SourceModifier::DivideByW)) } else { None }
    }

    fn texel(&mut self, sample: Value) -> Result<Register> {
        if let Some(&register) = self.loaded.get(&Load::Texel(sample)) {
            return Ok(register);
        }
        if self.unit.function[sample].op != Op::Sample {
            return self.refuse(sample, message::sample_is_not_plain);
        }
        let register =
            if self.patterns.has_phases() { self.sample_in_phase(sample) } else { self.sample_in_stage(sample) }?;
        self.loaded.insert(Load::Texel(sample), register);
        Ok(register)
    }

    fn sample_in_phase(&mut self, sample: Value) -> Result<Register> {
        let (numbers, is_divided) = (&self.uniforms.registers, self.unit.function.access(sample).level.is_some());
        let computed = if is_divided { None } else { self.coordinates.get(&sample).map(|&it| Source::from(it)) };
        let Some(source) = computed.or(self.direct_source(sample)) else {
            return self.refuse(sample, message::coordinates_computed);
        };
        if self.loaded.keys().any(|it| matches!(*it, Load::Texel(other) if numbers[other] == numbers[sample])) {
            return self.refuse(sample, message::sampler_read_twice);
        }
        let destination = Destination::whole(self.temporary(Some(numbers[sample])));
        self.address(sample, Opcode::Tex, destination, &[source])
    }

    fn sample_in_stage(&mut self, sample: Value) -> Result<Register> {
        let (number, is_divided) = (self.uniforms.registers[sample], self.unit.function.access(sample).level.is_some());
        match Addressing::of_sample(self.patterns, sample) {
            _ if is_divided => self.refuse(sample, message::coordinates_computed),
            Some(it) if it.stage.is_none_or(|stage| stage == number) => self.address_stages(sample, &it, number),
            Some(_) => self.refuse(sample, message::coordinates_of_other_stage),
            None => self.refuse(sample, message::coordinates_computed),
        }
    }

    fn coordinate(&mut self, value: Value, source: Register) -> Result<Register> {
        if let Some(&register) = self.loaded.get(&Load::Coordinates(source)) {
            return Ok(register);
        }
        let register = if self.patterns.has_phases() {
            let destination = Destination::new(self.temporary(None), COLOR);
            self.address(value, Opcode::TexCoord, destination, &[source.into()])?
        } else {
            self.address(value, Opcode::TexCoord, Destination::whole(source), &[])?
        };
        self.loaded.insert(Load::Coordinates(source), register);
        Ok(register)
    }

    /// Where a value lies without any arithmetic, if it does.
    pub fn stored(&mut self, value: Value) -> Result<Option<(Register, Lane)>> {
        if let Some((sample, lane)) = self.patterns.texel_lane(value) {
            return Ok(Some((self.texel(sample)?, lane)));
        }
        Ok(match self.patterns.input_lane(value) {
            Some((register, lane)) if register.file == RegisterFile::Texture => match lane {
                Lane::W => self.refuse(value, message::fourth_coordinate)?,
                _ => Some((self.coordinate(value, register)?, lane)),
            },
            None if self.unit.function[value].op == Op::Uniform => {
                let lane = Lane::new(self.unit.function[value].word() as usize);
                Some((RegisterFile::Constant.at(self.uniforms.registers[value]), lane))
            }
            color => color,
        })
    }
}
