//! The 32-bit tokens of instructions and operands.

use hlslc_container::{Cursor, ReadError, Result, known};

use super::{
    Destination, Instruction, Meaning, Opcode, Register, RegisterFile, Relative, ResultFlags, Source, Version,
};
use crate::bits::{Field, field};
use crate::{Lane, Swizzle, WriteMask};

pub(super) const OPCODE: Field = field(0, 16);
pub(super) const COMMENT_LENGTH: Field = field(16, 15);
const CONTROL: Field = field(16, 8);
const LENGTH: Field = field(24, 4);
const PREDICATED: Field = field(28, 1);
const COISSUED: Field = field(30, 1);

/// Set in every token that follows an instruction's first, but for the values of definitions.
const PARAMETER: u32 = 1 << 31;
const NUMBER: Field = field(0, 11);
const FILE_HIGH: Field = field(11, 2);
const FILE_LOW: Field = field(28, 3);
const RELATIVE: Field = field(13, 1);
const MASK: Field = field(16, 4);
const FLAGS: Field = field(20, 4);
const SHIFT: Field = field(24, 4);
const SWIZZLE: Field = field(16, 8);
const MODIFIER: Field = field(24, 4);
const USAGE: Field = field(0, 5);
const USAGE_INDEX: Field = field(16, 4);
const TEXTURE_KIND: Field = field(27, 4);

/// Constants from 2048 on are in three more files, which follow this number.
const BEFORE_HIGH_CONSTANTS: u32 = 10;

pub(super) struct Writer {
    pub version: Version,
    pub tokens: Vec<u32>,
}

impl Writer {
    /// Writes an opcode token and then whatever `parameters` adds.
    pub fn statement(&mut self, token: u32, parameters: impl FnOnce(&mut Self)) {
        let start = self.tokens.len();
        self.tokens.push(token);
        parameters(self);
        if self.version.model.major >= 2 {
            self.tokens[start] |= LENGTH.put((self.tokens.len() - start - 1) as u32);
        }
    }

    pub fn instruction(&mut self, instruction: &Instruction) {
        let token = instruction.opcode as u32
            | CONTROL.put(instruction.control.into())
            | PREDICATED.put(instruction.predicate.is_some().into())
            | COISSUED.put(instruction.is_coissued.into());
        self.statement(token, |this| {
            instruction.destination.iter().for_each(|destination| this.destination(destination));
            for source in instruction.predicate.iter().chain(&instruction.sources) {
                let fields = SWIZZLE.put(source.swizzle.bits().into()) | MODIFIER.put(source.modifier as u32);
                this.operand(source.register, source.relative, fields);
            }
        });
    }

    pub fn destination(&mut self, &Destination { register, relative, mask, flags, shift }: &Destination) {
        let fields = MASK.put(mask.bits().into()) | FLAGS.put(flags.bits().into()) | SHIFT.put(shift as u32);
        self.operand(register, relative, fields);
    }

    pub fn meaning(&mut self, meaning: Meaning) {
        let fields = match meaning {
            Meaning::Implied => 0,
            Meaning::Semantic(usage, index) => USAGE.put(usage as u32) | USAGE_INDEX.put(index.into()),
            Meaning::Sampler(kind) => TEXTURE_KIND.put(kind as u32),
        };
        self.tokens.push(PARAMETER | fields);
    }

    fn operand(&mut self, Register { file, number }: Register, relative: Option<Relative>, fields: u32) {
        let file = match number >> NUMBER.width {
            0 => file as u32,
            bank => BEFORE_HIGH_CONSTANTS + bank,
        };
        let place = NUMBER.put(number) | FILE_LOW.put(file) | FILE_HIGH.put(file >> FILE_LOW.width);
        self.tokens.push(PARAMETER | place | RELATIVE.put(relative.is_some().into()) | fields);
        if self.version.model.major >= 2
            && let Some(Relative { register, lane }) = relative
        {
            self.operand(register, None, SWIZZLE.put(Swizzle::splat(lane).bits().into()));
        }
    }
}

pub(super) struct Reader<'a> {
    pub version: Version,
    pub tokens: Cursor<'a>,
}

impl Reader<'_> {
    pub fn instruction(&mut self, opcode: Opcode, token: u32) -> Result<Instruction> {
        let destination = if opcode.info().has_destination { Some(self.destination()?) } else { None };
        let predicate = if PREDICATED.is_set(token) { Some(self.source()?) } else { None };
        let sources = (0..opcode.sources(self.version)).map(|_| self.source()).collect::<Result<_>>()?;
        let (control, is_coissued) = (CONTROL.get(token) as u8, COISSUED.is_set(token));
        Ok(Instruction { opcode, control, is_coissued, predicate, destination, sources })
    }

    pub fn destination(&mut self) -> Result<Destination> {
        let (token, register, relative) = self.operand()?;
        let mask = WriteMask::from_bits(MASK.get(token) as u8);
        let flags = ResultFlags::from_bits_truncate(FLAGS.get(token) as u8);
        let shift = ((SHIFT.get(token) as i8) << SHIFT.width) >> SHIFT.width;
        Ok(Destination { register, relative, mask, flags, shift })
    }

    pub fn meaning(&self, token: u32, register: Register) -> Result<Meaning> {
        let is_named = self.version.is_pixel() && self.version.model.major < 3;
        Ok(match register.file {
            RegisterFile::Sampler => Meaning::Sampler(known(TEXTURE_KIND.get(token))?),
            RegisterFile::Input | RegisterFile::Output if !is_named => {
                Meaning::Semantic(known(USAGE.get(token))?, USAGE_INDEX.get(token) as u8)
            }
            _ => Meaning::Implied,
        })
    }

    fn source(&mut self) -> Result<Source> {
        let (token, register, relative) = self.operand()?;
        Ok(Source { register, relative, swizzle: swizzle(token), modifier: known(MODIFIER.get(token))? })
    }

    fn operand(&mut self) -> Result<(u32, Register, Option<Relative>)> {
        let token = self.tokens.word()?;
        let relative = match RELATIVE.get(token) {
            0 => None,
            _ if self.version.model.major < 2 => Some(Relative { register: Register::ADDRESS, lane: Lane::X }),
            _ => {
                let index = self.tokens.word()?;
                Some(Relative { register: register(index)?, lane: swizzle(index).get(Lane::X) })
            }
        };
        Ok((token, register(token)?, relative))
    }
}

fn swizzle(token: u32) -> Swizzle {
    Swizzle::from_bits(SWIZZLE.get(token) as u8)
}

fn register(token: u32) -> Result<Register> {
    if token & PARAMETER == 0 {
        return Err(ReadError::Invalid("an instruction has too few operands"));
    }
    let (file, number) = (FILE_LOW.get(token) | FILE_HIGH.get(token) << FILE_LOW.width, NUMBER.get(token));
    Ok(match file.wrapping_sub(BEFORE_HIGH_CONSTANTS) {
        bank @ 1..=3 => RegisterFile::Constant.at(bank << NUMBER.width | number),
        _ => known::<RegisterFile>(file)?.at(number),
    })
}
