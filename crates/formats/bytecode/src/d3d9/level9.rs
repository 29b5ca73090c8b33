//! The `Aon9` chunk: a shader model 2 program, and tables from which the runtime fills its registers.

use hlslc_container::{Block, Cursor, Result, halves, known, pair};
use hlslc_interface::{Row, SystemValue, numbered};
use hlslc_target::Model;

use super::{Shader, Version};
use crate::Lane;

const HEADER_BYTES: u32 = 36;
/// The only kind of runtime constant that shaders read.
const POSITION_OFFSET: u32 = 0;

/// The upper half of the version token, for vertices and for pixels.
type Kinds = [[u8; 2]; 2];
const SHADER_KINDS: Kinds = [[0xfe, 0xff], [0xff, 0xff]];
const FUNCTION_KINDS: Kinds = [*b"VL", *b"PL"];

numbered! {
    /// What a word of a constant buffer holds. The runtime makes a float of it.
    pub enum Conversion: "Conversion" {
        Float = 0 "FLT",
        Bool = 1 "BOOL",
        Int = 2 "INT",
        Uint = 3 "UINT",
    }
}

/// Rows of a constant buffer that are copied to `c#` registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConstantMapping {
    pub buffer: u32,
    pub row: u32,
    pub count: u32,
    pub target: u32,
    pub conversions: [Conversion; 4],
}

impl ConstantMapping {
    /// The targets from here on are the device's clip planes.
    pub const FIRST_CLIP_PLANE: u32 = 0x1000;
}

/// A word of a constant buffer that is the count of an `i#` register, or the value of a `b#`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WordMapping {
    pub buffer: u32,
    pub row: u32,
    pub lane: u32,
    pub target: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SamplerMapping {
    pub texture: u8,
    pub sampler: u8,
    pub target: u8,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Level9 {
    pub constants: Vec<ConstantMapping>,
    pub loops: Vec<WordMapping>,
    pub conditions: Vec<WordMapping>,
    pub samplers: Vec<SamplerMapping>,
    /// The `c#` register that moves a vertex by half a pixel, to where Direct3D 10 would draw it.
    pub position_offset: Option<u32>,
    /// It is a function of a library: its inputs are `v#` or `t#`, and its outputs `oT#`.
    pub is_function: bool,
    pub shader: Shader,
}

impl Level9 {
    /// The number of a row's Direct3D 9 register: that of its Direct3D 10 one, not counting the position's.
    pub fn register_number<'a>(mut signature: impl Iterator<Item = Row<'a>>, row: Row<'_>) -> u32 {
        let number = |row: Row<'_>| row.register.index().unwrap_or(0);
        let follows_position = signature.any(|it| it.system_value == SystemValue::Position && number(it) < number(row));
        number(row) - u32::from(follows_position)
    }

    /// The lane of a row's component. A row that ends its register, and does not start it, lies in reverse: ps_2_0 can
    /// read `wzyx`, and not `zw`.
    pub fn lane(row: Row<'_>, component: u8) -> Lane {
        let (first, last) = (row.first_lane(), Lane::W as u8);
        let is_reversed = first > 0 && first + row.components > last;
        Lane::new(if is_reversed { last - component } else { first + component }.into())
    }

    /// The reverse of [`lane`](Self::lane).
    pub fn component(row: Row<'_>, lane: Lane) -> Option<u8> {
        (0..row.components).find(|&component| Self::lane(row, component) == lane)
    }

    pub fn read(chunk: &[u8]) -> Result<Self> {
        let chunk = Cursor::new(chunk, "the level 9 chunk");
        let [_size, _version, size, offset, constants, loops, conditions, samplers, runtime] = chunk.at(0)?.array()?;
        let constants = table(chunk, constants, |[source, extent, conversions]| {
            let ([buffer, row], [count, target]) = (halves(source), halves(extent));
            let [x, y, z, w] = conversions.to_le_bytes().map(|byte| known(byte.into()));
            Ok(ConstantMapping { buffer, row, count, target, conversions: [x?, y?, z?, w?] })
        })?;
        let [loops, conditions] = [loops, conditions].map(|extent| {
            table(chunk, extent, |[source, rest]| {
                let ([buffer, row], [lane, target]) = (halves(source), halves(rest));
                Ok(WordMapping { buffer, row, lane, target })
            })
        });
        let samplers = table(chunk, samplers, |[word]| {
            let [texture, sampler, target, _] = word.to_le_bytes();
            Ok(SamplerMapping { texture, sampler, target })
        })?;
        let runtime = table(chunk, runtime, |[word]| Ok(halves(word)))?;
        let position_offset = runtime.iter().find(|[kind, _]| *kind == POSITION_OFFSET).map(|&[_, target]| target);
        let mut program = chunk.at(offset)?.bytes(size)?.to_vec();
        let is_function = rename(&mut program, FUNCTION_KINDS, SHADER_KINDS);
        let shader = Shader::read(&program)?;
        Ok(Self { constants, loops: loops?, conditions: conditions?, samplers, position_offset, is_function, shader })
    }

    /// `None` where [`Shader::to_bytes`] gives that.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        let (mut bytes, mut program) = (Vec::new(), self.shader.to_bytes()?);
        let mut version = Version { model: Model::V2_0, ..self.shader.version }.token().to_le_bytes();
        if self.is_function {
            rename(&mut program, SHADER_KINDS, FUNCTION_KINDS);
            rename(&mut version, SHADER_KINDS, FUNCTION_KINDS);
        }
        let mut out = Block::new(&mut bytes);
        out.reserve(HEADER_BYTES);
        let samplers = self.samplers.iter().map(|it| [u32::from_le_bytes([it.texture, it.sampler, it.target, 0])]);
        let samplers = write_table(&mut out, samplers);
        let constants = self.constants.iter().map(|it| {
            let conversions = u32::from_le_bytes(it.conversions.map(|conversion| conversion as u8));
            [pair(it.buffer, it.row), pair(it.count, it.target), conversions]
        });
        let constants = write_table(&mut out, constants);
        let [conditions, loops] = [&self.conditions, &self.loops]
            .map(|all| write_table(&mut out, all.iter().map(|it| [pair(it.buffer, it.row), pair(it.lane, it.target)])));
        let runtime = write_table(&mut out, self.position_offset.iter().map(|&target| [pair(POSITION_OFFSET, target)]));
        let (offset, version) = (out.bytes(&program), u32::from_le_bytes(version));
        let size = program.len() as u32;
        out.set(0, &[out.offset(), version, size, offset, constants, loops, conditions, samplers, runtime]);
        Some(bytes)
    }
}

/// Changes the kind in the version token that `tokens` start with. Says whether it was one of `from`.
fn rename(tokens: &mut [u8], from: Kinds, to: Kinds) -> bool {
    let [_minor, _major, low, high, ..] = tokens else { return false };
    let Some(stage) = from.iter().position(|&kind| kind == [*low, *high]) else { return false };
    [*low, *high] = to[stage];
    true
}

/// `extent` holds the table's count and offset.
fn table<T, const N: usize>(chunk: Cursor<'_>, extent: u32, read: impl Fn([u32; N]) -> Result<T>) -> Result<Vec<T>> {
    let [count, offset] = halves(extent);
    chunk.records(offset, count, read)
}

fn write_table<const N: usize>(out: &mut Block<'_>, records: impl ExactSizeIterator<Item = [u32; N]>) -> u32 {
    let extent = pair(records.len() as u32, out.offset());
    records.for_each(|record| _ = out.words(&record));
    extent
}
