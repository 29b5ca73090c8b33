//! Takes a bitstream apart into blocks and records.

use std::rc::Rc;

use hlslc_container::{ReadError, Result, present, require};
use rustc_hash::FxHashMap;

use crate::codes::{CHAR6, Field, block, encoding, entry, info};

/// How many records a module may have, and how many fields in all. An abbreviation can make many from few bits.
const MOST_RECORDS: u64 = 1 << 22;
const MOST_FIELDS: u64 = 1 << 25;

const CUT_SHORT: ReadError = ReadError::Truncated("the bitcode");
const TOO_LARGE: &str = "its bitcode is too large";

type Abbreviations = Vec<Rc<[Field]>>;

/// A block that is being read.
pub struct Block {
    width: u32,
    shared: Rc<Abbreviations>,
    own: Abbreviations,
}

impl Block {
    pub fn outermost() -> Self {
        Self { width: 2, shared: Rc::default(), own: Vec::new() }
    }
}

pub enum Entry {
    /// With its code. [`Stream::record`] has the fields.
    Record(u64),
    /// With its kind. The caller enters or skips it.
    Block(u64),
    End,
}

pub struct Stream<'a> {
    bytes: &'a [u8],
    position: usize,
    fields: Vec<u64>,
    shared: FxHashMap<u64, Rc<Abbreviations>>,
    records_left: u64,
    fields_left: u64,
}

impl<'a> Stream<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let (fields, shared) = Default::default();
        Self { bytes, position: 0, fields, shared, records_left: MOST_RECORDS, fields_left: MOST_FIELDS }
    }

    /// Counts things that take as much memory as records do.
    pub fn charge(&mut self, records: u64) -> Result<()> {
        self.records_left = present(self.records_left.checked_sub(records), TOO_LARGE)?;
        Ok(())
    }

    fn charge_fields(&mut self, fields: u64) -> Result<u64> {
        self.fields_left = present(self.fields_left.checked_sub(fields), TOO_LARGE)?;
        Ok(fields)
    }

    fn fixed(&mut self, width: u32) -> Result<u64> {
        let (start, end) = (self.position, self.position + width as usize);
        let bytes = self.bytes.get(start / 8..end.div_ceil(8)).ok_or(CUT_SHORT)?;
        let mut word = [0; 8];
        word[..bytes.len()].copy_from_slice(bytes);
        self.position = end;
        Ok(u64::from_le_bytes(word) >> (start % 8) & ((1 << width) - 1))
    }

    fn vbr(&mut self, width: u32) -> Result<u64> {
        let (more, mut value, mut shift) = (1 << (width - 1), 0, 0);
        while shift < u64::BITS {
            let chunk = self.fixed(width)?;
            value |= (chunk & (more - 1)) << shift;
            if chunk < more {
                return Ok(value);
            }
            shift += width - 1;
        }
        Err(ReadError::Invalid("a number of its bitcode has no end"))
    }

    /// The width of a block's entries, and its length in words.
    fn block_header(&mut self) -> Result<(u64, u64)> {
        let width = self.vbr(4)?;
        self.position = self.position.next_multiple_of(32);
        Ok((width, self.fixed(32)?))
    }

    pub fn enter(&mut self, kind: u64) -> Result<Block> {
        let (width, _) = self.block_header()?;
        require((2..=32).contains(&width), "a block of its bitcode has an impossible width")?;
        Ok(Block { width: width as u32, shared: self.shared.get(&kind).cloned().unwrap_or_default(), own: Vec::new() })
    }

    pub fn skip(&mut self) -> Result<()> {
        let (_, words) = self.block_header()?;
        if words > (self.bytes.len() - self.position / 8) as u64 / 4 {
            return Err(CUT_SHORT);
        }
        self.position += 32 * words as usize;
        Ok(())
    }

    pub fn next(&mut self, block: &mut Block) -> Result<Entry> {
        loop {
            self.charge(1)?;
            self.fields.clear();
            match self.fixed(block.width)? {
                entry::END_BLOCK => {
                    self.position = self.position.next_multiple_of(32);
                    return Ok(Entry::End);
                }
                entry::ENTER_BLOCK => return Ok(Entry::Block(self.vbr(8)?)),
                entry::DEFINE_ABBREVIATION => block.own.push(self.abbreviation()?),
                entry::RECORD => {
                    let code = self.vbr(6)?;
                    self.fields.push(code);
                    self.array(Field::Vbr(6))?;
                    return Ok(Entry::Record(code));
                }
                id => {
                    let index = (id - entry::FIRST_ABBREVIATION) as usize;
                    let fields = block.shared.get(index).or_else(|| block.own.get(index - block.shared.len()));
                    self.packed(present(fields, "its bitcode uses an abbreviation that it lacks")?)?;
                    return Ok(Entry::Record(*present(self.fields.first(), "a record has no code")?));
                }
            }
        }
    }

    /// The next record of a block in which other blocks mean nothing.
    pub fn next_record(&mut self, block: &mut Block) -> Result<Option<(u64, Record<'_>)>> {
        loop {
            match self.next(block)? {
                Entry::Record(code) => return Ok(Some((code, self.record()))),
                Entry::Block(_) => self.skip()?,
                Entry::End => return Ok(None),
            }
        }
    }

    /// The record that was read last.
    pub fn record(&self) -> Record<'_> {
        Record(&self.fields[1..])
    }

    /// Reads the block of abbreviations that the blocks of a kind share.
    pub fn read_info(&mut self) -> Result<()> {
        let (mut block, mut kind) = (self.enter(block::INFO)?, None);
        loop {
            let entry = self.next(&mut block)?;
            if let Some(kind) = kind {
                self.shared.insert(kind, Rc::new(std::mem::take(&mut block.own)));
            }
            match entry {
                Entry::Record(info::SET_BLOCK) => kind = Some(self.record().next()?),
                Entry::Record(_) => kind = None,
                Entry::Block(_) => self.skip()?,
                Entry::End => return Ok(()),
            }
        }
    }

    fn abbreviation(&mut self) -> Result<Rc<[Field]>> {
        const FAULT: &str = "an abbreviation of its bitcode is impossible";
        let count = self.vbr(5)?;
        self.charge(count)?;
        let mut field = || {
            if self.fixed(1)? == 1 {
                return Ok(Field::Literal(self.vbr(8)?));
            }
            let encoding = self.fixed(3)?;
            let width = if matches!(encoding, encoding::FIXED | encoding::VBR) { self.vbr(5)? } else { 0 };
            match (encoding, width) {
                (encoding::FIXED | encoding::VBR, 0) => Ok(Field::Literal(0)),
                (encoding::FIXED, 1..=32) => Ok(Field::Fixed(width as u32)),
                (encoding::VBR, 2..=32) => Ok(Field::Vbr(width as u32)),
                (encoding::ARRAY, _) => Ok(Field::Array),
                (encoding::CHAR6, _) => Ok(Field::Char6),
                _ => Err(ReadError::Invalid(FAULT)),
            }
        };
        (0..count).map(|_| field()).collect()
    }

    fn packed(&mut self, fields: &[Field]) -> Result<()> {
        self.charge_fields(fields.len() as u64)?;
        let (head, element) = match *fields {
            [ref head @ .., Field::Array, element] => (head, Some(element)),
            _ => (fields, None),
        };
        head.iter().try_for_each(|&field| self.field(field))?;
        element.map_or(Ok(()), |element| self.array(element))
    }

    fn array(&mut self, element: Field) -> Result<()> {
        let length = self.vbr(6)?;
        (0..self.charge_fields(length)?).try_for_each(|_| self.field(element))
    }

    fn field(&mut self, field: Field) -> Result<()> {
        let value = match field {
            Field::Literal(value) => value,
            Field::Fixed(width) => self.fixed(width)?,
            Field::Vbr(width) => self.vbr(width)?,
            Field::Char6 => CHAR6[self.fixed(6)? as usize].into(),
            Field::Array => return Err(ReadError::Invalid("an array is not the last field of its record")),
        };
        self.fields.push(value);
        Ok(())
    }
}

/// The fields of a record that have not been taken yet.
#[derive(Clone, Copy)]
pub struct Record<'a>(pub &'a [u64]);

impl Record<'_> {
    pub fn next(&mut self) -> Result<u64> {
        Ok(self.take::<1>()?[0])
    }

    pub fn take<const N: usize>(&mut self) -> Result<[u64; N]> {
        let (taken, rest) = self.0.split_first_chunk().ok_or(ReadError::Truncated("a record of the bitcode"))?;
        self.0 = rest;
        Ok(*taken)
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Takes all that is left, with `read` for each item.
    pub fn rest<T>(mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.is_empty() {
            items.push(read(&mut self)?);
        }
        Ok(items)
    }

    pub fn text(self) -> String {
        String::from_utf8_lossy(&self.0.iter().map(|&byte| byte as u8).collect::<Vec<_>>()).into_owned()
    }

    pub fn text_to_zero(&mut self) -> Result<String> {
        let length = present(self.0.iter().position(|&byte| byte == 0), "a name has no end")?;
        let text = Record(&self.0[..length]).text();
        self.0 = &self.0[length + 1..];
        Ok(text)
    }
}

/// Undoes the form in which records hold a signed number. A negative zero is the least number.
pub fn signed(field: u64) -> i64 {
    match field {
        1 => i64::MIN,
        _ if field & 1 == 0 => (field >> 1) as i64,
        _ => -((field >> 1) as i64),
    }
}
