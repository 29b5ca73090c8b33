//! A whole shader: a version token, comments, statements and an end token.

use hlslc_container::{Cursor, ReadError, Result, known};
use hlslc_target::{Capabilities, Model, Profile, Variant};

use super::token::{COMMENT_LENGTH, OPCODE, Reader, Writer};
use super::{
    ConstantTable, Declaration, Definition, Destination, Instruction, Meaning, Opcode, Register, RegisterFile,
    TextureKind, Version,
};

const COMMENT: u32 = 0xfffe;
const END: u32 = 0xffff;
const CONSTANT_TABLE: [u8; 4] = *b"CTAB";

/// A comment other than the constant table, such as a preshader or debug information.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    /// The first word is mostly four letters that say what follows.
    pub words: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shader {
    pub version: Version,
    pub constants: Option<ConstantTable>,
    pub comments: Vec<Comment>,
    pub definitions: Vec<Definition>,
    pub declarations: Vec<Declaration>,
    pub instructions: Vec<Instruction>,
}

impl Shader {
    /// The most bytes that a constant table can have.
    pub const LARGEST_TABLE: usize = 4 * (COMMENT_LENGTH.most() as usize - 1);

    pub fn new(version: Version) -> Self {
        let (comments, definitions, declarations, instructions) = Default::default();
        Self { version, constants: None, comments, definitions, declarations, instructions }
    }

    pub fn has_magic(bytes: &[u8]) -> bool {
        bytes.first_chunk().and_then(|&token| Version::from_token(u32::from_le_bytes(token))).is_some()
    }

    pub fn read(bytes: &[u8]) -> Result<Self> {
        Self::read_observing(bytes, |_, _| {})
    }

    /// Tells the opcode and the offset of each statement.
    pub(super) fn read_observing(bytes: &[u8], mut observe: impl FnMut(Opcode, usize)) -> Result<Self> {
        let mut tokens = Cursor::new(bytes, "the shader");
        let version = tokens.word().ok().and_then(Version::from_token).ok_or(ReadError::NotBytecode)?;
        let (mut shader, mut reader) = (Self::new(version), Reader { version, tokens });
        loop {
            let (offset, token) = (reader.tokens.offset(), reader.tokens.word()?);
            match OPCODE.get(token) {
                END => return Ok(shader),
                COMMENT => shader.read_comment(reader.tokens.bytes(4 * COMMENT_LENGTH.get(token))?)?,
                number => {
                    observe(known(number)?, offset);
                    shader.read_statement(&mut reader, known(number)?, token)?;
                }
            }
        }
    }

    fn read_comment(&mut self, bytes: &[u8]) -> Result<()> {
        match bytes.strip_prefix(&CONSTANT_TABLE) {
            Some(table) if self.constants.is_none() => self.constants = Some(ConstantTable::read(table)?),
            _ => self.comments.push(Comment { words: Cursor::new(bytes, "a comment").remaining_words() }),
        }
        Ok(())
    }

    fn read_statement(&mut self, reader: &mut Reader<'_>, opcode: Opcode, token: u32) -> Result<()> {
        match opcode {
            Opcode::Declare => {
                let (meaning, destination) = (reader.tokens.word()?, reader.destination()?);
                let meaning = reader.meaning(meaning, destination.register)?;
                self.declarations.push(Declaration { meaning, destination });
            }
            Opcode::Define | Opcode::DefineInteger | Opcode::DefineBoolean => {
                let (register, tokens) = (reader.destination()?.register, &mut reader.tokens);
                let words = if opcode == Opcode::DefineBoolean { [tokens.word()?, 0, 0, 0] } else { tokens.array()? };
                self.definitions.push(Definition { register, words });
            }
            _ => self.instructions.push(reader.instruction(opcode, token)?),
        }
        Ok(())
    }

    /// `None` if the constant table or a comment is larger than the format allows.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        let mut writer = Writer { version: self.version, tokens: Vec::with_capacity(64 + 5 * self.instructions.len()) };
        writer.tokens.push(self.version.token());
        let table = self.constants.as_ref().map(|table| {
            let bytes = [&CONSTANT_TABLE[..], &table.to_bytes(self.version.token())].concat();
            Comment { words: Cursor::new(&bytes, "the constant table").remaining_words() }
        });
        for Comment { words } in table.iter().chain(&self.comments) {
            if 4 * words.len() > Self::LARGEST_TABLE + CONSTANT_TABLE.len() {
                return None;
            }
            writer.tokens.push(COMMENT | COMMENT_LENGTH.put(words.len() as u32));
            writer.tokens.extend(words);
        }
        for definition in &self.definitions {
            writer.statement(definition.opcode() as u32, |writer| {
                writer.destination(&Destination::whole(definition.register));
                let count = if definition.opcode() == Opcode::DefineBoolean { 1 } else { 4 };
                writer.tokens.extend(&definition.words[..count]);
            });
        }
        for declaration in &self.declarations {
            writer.statement(Opcode::Declare as u32, |writer| {
                writer.meaning(declaration.meaning);
                writer.destination(&declaration.destination);
            });
        }
        self.instructions.iter().for_each(|instruction| writer.instruction(instruction));
        writer.tokens.push(END);
        Some(writer.tokens.iter().flat_map(|token| token.to_le_bytes()).collect())
    }

    /// The profile that the constant table names, or else the one that the version stands for.
    pub fn profile(&self) -> Profile {
        let Version { stage, model } = self.version;
        let named = self.constants.as_ref().and_then(|table| Profile::parse(&table.target));
        let agrees =
            |profile: &Profile| Capabilities::of(*profile).is_some_and(|it| Version::from(&it) == self.version);
        named.filter(agrees).unwrap_or(match (model.major, model.minor) {
            (1, _) | (_, 0) => Profile::new(stage, model),
            (2, 1) => Profile { stage, model: Model::V2_0, variant: Variant::A },
            (major, _) => Profile { stage, model: Model::new(major, 0), variant: Variant::Software },
        })
    }

    pub fn declaration(&self, register: Register) -> Option<&Declaration> {
        self.declarations.iter().find(|declaration| declaration.destination.register == register)
    }

    pub fn texture_kind(&self, sampler: Register) -> TextureKind {
        match self.declaration(sampler) {
            Some(Declaration { meaning: Meaning::Sampler(kind), .. }) => *kind,
            _ => TextureKind::Unknown,
        }
    }
}

impl Definition {
    pub fn opcode(&self) -> Opcode {
        match self.register.file {
            RegisterFile::Integer => Opcode::DefineInteger,
            RegisterFile::Boolean => Opcode::DefineBoolean,
            _ => Opcode::Define,
        }
    }
}
