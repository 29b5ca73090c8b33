//! The two wrappings of a preshader: comments after a version token in `fx_2_0`, and chunks of a container later.

use std::ops::Range;

use hlslc_bytecode::ReadError;
use hlslc_bytecode::d3d9::{Comment, ConstantTable, Shader};
use hlslc_container::{Chunk, Container, Cursor, Tag};

use super::{Dialect, Instruction, LANES, Opcode, Operand, Preshader, Table, WORD_BYTES};

const STATE_VERSION: u32 = 0x4658_0200;
const IN_SHADER_VERSION: u32 = 0x4658_0201;
const CONTAINER_VERSION: u32 = 0x4658_0400;
const COMMENT: u32 = 0xfffe;
const END: u32 = 0xffff;
const CODE_END: [u32; 2] = [0xf0f0_f0f0, 0x0f0f_0f0f];
const SPREADS_FIRST: u32 = 1 << 31;
const OPCODE_SHIFT: u32 = 20;
/// An instruction has its lanes in the low half of its token, and a comment its length in the high half.
const HALF_BITS: u32 = 16;
const LOW_HALF: u32 = (1 << HALF_BITS) - 1;

const IN_SHADER: Tag = Tag(*b"PRES");
const INPUTS: Tag = Tag(*b"CTAB");
const DOUBLE_LITERALS: Tag = Tag(*b"CLIT");
const WORD_LITERALS: Tag = Tag(*b"CLI4");
const OUTPUTS: Tag = Tag(*b"PRSI");
const CODE: Tag = Tag(*b"FXLC");
const WHAT: &str = "a preshader";

fn bytes(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// The span of the float registers that are written, the empty spans of the other two sets, and then a list of runs for
/// each set.
fn outputs(registers: Range<u32>) -> Vec<u8> {
    let (first, count) = (registers.start, registers.len() as u32);
    bytes([first, 0, 0, count, 0, 0, 1, first, count, 0, 0])
}

impl Preshader {
    fn code(&self) -> Vec<u8> {
        let mut words = vec![self.instructions.len() as u32];
        for instruction in &self.instructions {
            let spreads = if instruction.spreads_first { SPREADS_FIRST } else { 0 };
            let token = spreads | (instruction.opcode as u32) << OPCODE_SHIFT | instruction.lanes;
            words.extend([token, instruction.sources.len() as u32]);
            for operand in instruction.sources.iter().chain([&instruction.destination]) {
                words.push(operand.index.is_some().into());
                words.extend(operand.index.into_iter().flat_map(|(table, offset)| [table as u32, offset]));
                words.extend([operand.table as u32, operand.offset]);
            }
        }
        bytes(words.into_iter().chain(CODE_END))
    }

    /// For `fx_2_0`. One inside a shader says which of the shader's constant registers it writes.
    pub fn to_comments(&self, registers: Option<Range<u32>>) -> Vec<u8> {
        let version = if registers.is_some() { IN_SHADER_VERSION } else { STATE_VERSION };
        let literals = self.literals.iter().flat_map(|&bits| [bits as u32, (bits >> 32) as u32]);
        let outputs = registers.map(|registers| (OUTPUTS, outputs(registers)));
        let rest =
            [(DOUBLE_LITERALS, bytes([self.literals.len() as u32].into_iter().chain(literals))), (CODE, self.code())];
        let mut out = bytes([version]);
        for (tag, data) in [(INPUTS, self.inputs.to_bytes(version))].into_iter().chain(outputs).chain(rest) {
            let token = (data.len() as u32 / WORD_BYTES + 1) << HALF_BITS | COMMENT;
            out.extend(token.to_le_bytes().into_iter().chain(tag.0).chain(data));
        }
        out.extend(END.to_le_bytes());
        out
    }

    /// For a shader whose constant `registers` it writes.
    pub(super) fn to_shader_comment(&self, registers: Range<u32>) -> Comment {
        let data = self.to_comments(Some(registers));
        Comment { words: [IN_SHADER.0].iter().chain(data.as_chunks().0).copied().map(u32::from_le_bytes).collect() }
    }

    /// The one inside a shader of an `fx_2_0` effect.
    pub fn of_shader(shader: &Shader) -> Result<Option<Self>, ReadError> {
        let words = shader.comments.iter().find_map(|it| it.words.strip_prefix(&[u32::from_le_bytes(IN_SHADER.0)]));
        words.map(|words| Self::read(&bytes(words.iter().copied()))).transpose()
    }

    pub fn to_container(&self) -> Vec<u8> {
        let literals =
            bytes([self.literals.len() as u32].into_iter().chain(self.literals.iter().map(|&bits| bits as u32)));
        let parts = [(INPUTS, self.inputs.to_bytes(CONTAINER_VERSION)), (WORD_LITERALS, literals), (CODE, self.code())];
        Container { chunks: parts.iter().map(|(tag, data)| Chunk { tag: *tag, data }).collect() }.to_bytes()
    }

    /// Reads either wrapping.
    pub fn read(data: &[u8]) -> Result<Self, ReadError> {
        let (dialect, chunks) = match Container::has_magic(data) {
            true => (Dialect::Typed, Container::read(data)?.chunks),
            false => (Dialect::Floats, comments(data)?),
        };
        let mut preshader = Self { dialect, ..Self::default() };
        for Chunk { tag, data } in chunks {
            let mut cursor = Cursor::new(data, WHAT);
            match tag {
                INPUTS => preshader.inputs = ConstantTable::read(data)?,
                DOUBLE_LITERALS | WORD_LITERALS => {
                    for _ in 0..cursor.word()? {
                        let (low, high) = (cursor.word()?, if tag == WORD_LITERALS { 0 } else { cursor.word()? });
                        preshader.literals.push(u64::from(high) << 32 | u64::from(low));
                    }
                }
                CODE => {
                    preshader.instructions =
                        (0..cursor.word()?).map(|_| instruction(&mut cursor)).collect::<Result<_, _>>()?
                }
                _ => {}
            }
        }
        Ok(preshader)
    }
}

fn comments(data: &[u8]) -> Result<Vec<Chunk<'_>>, ReadError> {
    let (mut cursor, mut chunks) = (Cursor::new(data, WHAT), Vec::new());
    cursor.word()?;
    loop {
        let token = cursor.word()?;
        if token & LOW_HALF != COMMENT {
            return Ok(chunks);
        }
        let tag = Tag(cursor.word()?.to_le_bytes());
        chunks.push(Chunk { tag, data: cursor.bytes(WORD_BYTES * (token >> HALF_BITS).saturating_sub(1))? });
    }
}

fn instruction(cursor: &mut Cursor<'_>) -> Result<Instruction, ReadError> {
    let [token, sources] = cursor.array()?;
    let opcode = Opcode::ALL.iter().find(|&&it| it as u32 == (token & !SPREADS_FIRST) >> OPCODE_SHIFT);
    let cell = |cursor: &mut Cursor<'_>| {
        let [table, offset] = cursor.array()?;
        let table = Table::ALL.into_iter().find(|&it| it as u32 == table);
        Ok((table.ok_or(ReadError::Missing("known table in a preshader"))?, offset))
    };
    let mut operand = || {
        let index = if cursor.word()? == 0 { None } else { Some(cell(cursor)?) };
        cell(cursor).map(|(table, offset)| Operand { table, offset, index })
    };
    Ok(Instruction {
        opcode: *opcode.ok_or(ReadError::Missing("known opcode in a preshader"))?,
        lanes: (token & LOW_HALF).min(LANES),
        spreads_first: token & SPREADS_FIRST != 0,
        sources: (0..sources).map(|_| operand()).collect::<Result<_, _>>()?,
        destination: operand()?,
    })
}
