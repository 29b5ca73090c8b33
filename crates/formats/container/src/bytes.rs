//! Checked reading and plain writing of little-endian data.

use std::ops::Range;

use hlslc_interface::Numbered;
use thiserror::Error;

/// Why bytecode cannot be read.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum ReadError {
    #[error("the data is not compiled shader bytecode")]
    NotBytecode,
    #[error("{0} is cut short")]
    Truncated(&'static str),
    #[error("the bytecode has an unknown {what} ({number:#x})")]
    Unknown { what: &'static str, number: u32 },
    #[error("the bytecode is corrupt: {0}")]
    Invalid(&'static str),
    #[error("the bytecode has no {0}")]
    Missing(&'static str),
    #[error("{0} is not built yet")]
    NotBuilt(&'static str),
}

pub type Result<T, E = ReadError> = std::result::Result<T, E>;

/// Fails as corrupt unless a rule of the format holds.
pub fn require(holds: bool, fault: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(ReadError::Invalid(fault)) }
}

/// Fails as corrupt if something is not found.
pub fn present<T>(found: Option<T>, fault: &'static str) -> Result<T> {
    found.ok_or(ReadError::Invalid(fault))
}

/// The value that `number` stands for.
pub fn known<T: Numbered>(number: u32) -> Result<T> {
    T::from_number(number).ok_or(ReadError::Unknown { what: T::WHAT, number })
}

/// A word of two 16-bit fields.
pub fn pair(low: u32, high: u32) -> u32 {
    high << 16 | low & 0xffff
}

/// Undoes [`pair`].
pub fn halves(word: u32) -> [u32; 2] {
    [word & 0xffff, word >> 16]
}

/// A position in a block of data whose offsets count from its start.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    block: &'a [u8],
    rest: &'a [u8],
    /// What an error calls the block.
    what: &'static str,
}

impl<'a> Cursor<'a> {
    pub fn new(block: &'a [u8], what: &'static str) -> Self {
        Self { block, rest: block, what }
    }

    pub fn at(&self, offset: u32) -> Result<Self> {
        Ok(Self { rest: self.block.get(offset as usize..).ok_or(ReadError::Truncated(self.what))?, ..*self })
    }

    pub fn offset(&self) -> usize {
        self.block.len() - self.rest.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn bytes(&mut self, count: u32) -> Result<&'a [u8]> {
        self.rest.split_off(..count as usize).ok_or(ReadError::Truncated(self.what))
    }

    pub fn word(&mut self) -> Result<u32> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or(ReadError::Truncated(self.what))?;
        self.rest = rest;
        Ok(u32::from_le_bytes(*bytes))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u32; N]> {
        self.part(0..N)
    }

    /// A record of which only some words are stored. The others are 0.
    pub fn part<const N: usize>(&mut self, stored: Range<usize>) -> Result<[u32; N]> {
        let mut words = [0; N];
        for word in &mut words[stored] {
            *word = self.word()?;
        }
        Ok(words)
    }

    /// What `read` makes of each of the `count` records at `offset`.
    pub fn records<T, const N: usize>(
        &self,
        offset: u32,
        count: u32,
        mut read: impl FnMut([u32; N]) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut records = self.at(offset)?;
        (0..count).map(|_| read(records.array()?)).collect()
    }

    /// Takes the next `count` words as a block of their own.
    pub fn words(&mut self, count: u32, what: &'static str) -> Result<Self> {
        Ok(Self::new(self.bytes(count.saturating_mul(4))?, what))
    }

    pub fn remaining_words(&mut self) -> Vec<u32> {
        std::iter::from_fn(|| self.word().ok()).collect()
    }

    /// The zero-terminated text at `offset`.
    pub fn text(&self, offset: u32) -> Result<String> {
        /// Many records can name one text, so its length bounds how far a small file can swell.
        const LONGEST: usize = 4096;
        let rest = self.at(offset)?.rest;
        let length = rest.iter().take(LONGEST).position(|&byte| byte == 0);
        let length = length.ok_or(ReadError::Invalid("a name has no end"))?;
        Ok(String::from_utf8_lossy(&rest[..length]).into_owned())
    }
}

/// Appends a block of data, whose offsets count from its start, to a buffer.
pub struct Block<'a> {
    out: &'a mut Vec<u8>,
    start: usize,
}

impl<'a> Block<'a> {
    /// fxc's filler.
    const PADDING: u8 = 0xab;

    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { start: out.len(), out }
    }

    /// The block that starts where the buffer does.
    pub fn whole(out: &'a mut Vec<u8>) -> Self {
        Self { start: 0, out }
    }

    pub fn offset(&self) -> u32 {
        (self.out.len() - self.start) as u32
    }

    /// Pads to a whole word, and returns the offset there.
    pub fn align(&mut self) -> u32 {
        self.out.resize(self.start + self.offset().next_multiple_of(4) as usize, Self::PADDING);
        self.offset()
    }

    /// The same with DXC's filler.
    pub fn pad_with_zeros(&mut self) {
        self.out.resize(self.start + self.offset().next_multiple_of(4) as usize, 0);
    }

    /// Leaves room for words that [`Self::set`] fills later, and returns its offset.
    pub fn reserve(&mut self, bytes: u32) -> u32 {
        let offset = self.align();
        self.out.resize(self.out.len() + bytes as usize, 0);
        offset
    }

    pub fn set(&mut self, offset: u32, words: &[u32]) {
        let (places, _) = self.out[self.start + offset as usize..][..4 * words.len()].as_chunks_mut();
        places.iter_mut().zip(words).for_each(|(place, word)| *place = word.to_le_bytes());
    }

    pub fn words(&mut self, words: &[u32]) -> u32 {
        let offset = self.reserve(4 * words.len() as u32);
        self.set(offset, words);
        offset
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> u32 {
        let offset = self.offset();
        self.out.extend_from_slice(bytes);
        offset
    }

    pub fn text(&mut self, text: &str) -> u32 {
        let offset = self.bytes(text.as_bytes());
        self.out.push(0);
        offset
    }
}
