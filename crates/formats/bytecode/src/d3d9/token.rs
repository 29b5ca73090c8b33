//! The 32-bit tokens of instructions and operands.

use hlslc_container::{Cursor, ReadError};

use super::{
    Destination, Instruction, Meaning, Opcode, Register, RegisterFile, Relative, ResultFlags, Source, SourceModifier,
    TextureKind, Usage, Version,
};
use crate::{Lane, Swizzle, WriteMask};

#[derive(Clone, Copy)]
pub(super) struct Field {
    shift: u32,
    bits: u32,
}

impl Field {
    const fn new(shift: u32, bits: u32) -> Self {
        Self { shift, bits }
    }

    pub const fn get(self, token: u32) -> u32 {
        token >> self.shift & ((1 << self.bits) - 1)
    }

    pub const fn with(self, value: u32) -> u32 {
        (value & ((1 << self.bits) - 1)) << self.shift
    }
}

pub(super) const OPCODE: Field = Field::new(0, 16);
pub(super) const COMMENT_LENGTH: Field = Field::new(16, 15);
const CONTROL: Field = Field::new(16, 8);
const LENGTH: Field = Field::new(24, 4);
const PREDICATED: Field = Field::new(28, 1);
const COISSUED: Field = Field::new(30, 1);

/// Set in every token that follows an instruction's first, but for the values of definitions.
const PARAMETER: u32 = 1 << 31;
const NUMBER: Field = Field::new(0, 11);
const FILE_HIGH: Field = Field::new(11, 2);
const FILE_LOW: Field = Field::new(28, 3);
const RELATIVE: Field = Field::new(13, 1);
const MASK: Field = Field::new(16, 4);
const FLAGS: Field = Field::new(20, 4);
const SHIFT: Field = Field::new(24, 4);
const SWIZZLE: Field = Field::new(16, 8);
const MODIFIER: Field = Field::new(24, 4);
const USAGE: Field = Field::new(0, 5);
const USAGE_INDEX: Field = Field::new(16, 4);
const TEXTURE_KIND: Field = Field::new(27, 4);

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
            self.tokens[start] |= LENGTH.with((self.tokens.len() - start - 1) as u32);
        }
    }

    pub fn instruction(&mut self, instruction: &Instruction) {
        let token = instruction.opcode as u32
            | CONTROL.with(instruction.control.into())
            | PREDICATED.with(instruction.predicate.is_some().into())
            | COISSUED.with(instruction.is_coissued.into());
        self.statement(token, |this| {
            instruction.destination.iter().for_each(|destination| this.destination(destination));
            for source in instruction.predicate.iter().chain(&instruction.sources) {
                let fields = SWIZZLE.with(source.swizzle.bits().into()) | MODIFIER.with(source.modifier as u32);
                this.operand(source.register, source.relative, fields);
            }
        });
    }

    pub fn destination(&mut self, &Destination { register, relative, mask, flags, shift }: &Destination) {
        let fields = MASK.with(mask.bits().into()) | FLAGS.with(flags.bits().into()) | SHIFT.with(shift as u32);
        self.operand(register, relative, fields);
    }

    pub fn meaning(&mut self, meaning: Meaning) {
        let fields = match meaning {
            Meaning::Implied => 0,
            Meaning::Semantic(usage, index) => USAGE.with(usage as u32) | USAGE_INDEX.with(index.into()),
            Meaning::Sampler(kind) => TEXTURE_KIND.with(kind as u32),
        };
        self.tokens.push(PARAMETER | fields);
    }

    fn operand(&mut self, Register { file, number }: Register, relative: Option<Relative>, fields: u32) {
        let file = match number >> NUMBER.bits {
            0 => file as u32,
            bank => BEFORE_HIGH_CONSTANTS + bank,
        };
        let place = NUMBER.with(number) | FILE_LOW.with(file) | FILE_HIGH.with(file >> FILE_LOW.bits);
        self.tokens.push(PARAMETER | place | RELATIVE.with(relative.is_some().into()) | fields);
        if self.version.model.major >= 2
            && let Some(Relative { register, lane }) = relative
        {
            self.operand(register, None, SWIZZLE.with(Swizzle::splat(lane).bits().into()));
        }
    }
}

pub(super) struct Reader<'a> {
    pub version: Version,
    pub tokens: Cursor<'a>,
}

impl Reader<'_> {
    pub fn instruction(&mut self, opcode: Opcode, token: u32) -> Result<Instruction, ReadError> {
        let destination = opcode.info().has_destination.then(|| self.destination()).transpose()?;
        let predicate = (PREDICATED.get(token) != 0).then(|| self.source()).transpose()?;
        let sources = (0..opcode.sources(self.version)).map(|_| self.source()).collect::<Result<_, _>>()?;
        let (control, is_coissued) = (CONTROL.get(token) as u8, COISSUED.get(token) != 0);
        Ok(Instruction { opcode, control, is_coissued, predicate, destination, sources })
    }

    pub fn destination(&mut self) -> Result<Destination, ReadError> {
        let (token, register, relative) = self.operand()?;
        Ok(Destination {
            register,
            relative,
            mask: WriteMask::from_bits(MASK.get(token) as u8),
            flags: ResultFlags::from_bits_truncate(FLAGS.get(token) as u8),
            shift: ((SHIFT.get(token) as i8) << SHIFT.bits) >> SHIFT.bits,
        })
    }

    pub fn meaning(&self, token: u32, register: Register) -> Result<Meaning, ReadError> {
        let is_named = self.version.is_pixel() && self.version.model.major < 3;
        Ok(match register.file {
            RegisterFile::Sampler => Meaning::Sampler(TextureKind::read(TEXTURE_KIND.get(token))?),
            RegisterFile::Input | RegisterFile::Output if !is_named => {
                Meaning::Semantic(Usage::read(USAGE.get(token))?, USAGE_INDEX.get(token) as u8)
            }
            _ => Meaning::Implied,
        })
    }

    fn source(&mut self) -> Result<Source, ReadError> {
        let (token, register, relative) = self.operand()?;
        Ok(Source { register, relative, swizzle: swizzle(token), modifier: SourceModifier::read(MODIFIER.get(token))? })
    }

    fn operand(&mut self) -> Result<(u32, Register, Option<Relative>), ReadError> {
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

fn register(token: u32) -> Result<Register, ReadError> {
    if token & PARAMETER == 0 {
        return Err(ReadError::Invalid("an instruction has too few operands"));
    }
    let (file, number) = (FILE_LOW.get(token) | FILE_HIGH.get(token) << FILE_LOW.bits, NUMBER.get(token));
    Ok(match file.wrapping_sub(BEFORE_HIGH_CONSTANTS) {
        bank @ 1..=3 => RegisterFile::Constant.at(bank << NUMBER.bits | number),
        _ => RegisterFile::read(file)?.at(number),
    })
}
