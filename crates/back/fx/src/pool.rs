//! The part of an effect that its records name by offset, as a reader sees it.

use std::cell::Cell;

use hlslc_bytecode::ReadError;
use hlslc_container::Cursor;

pub const WHAT: &str = "the effect";
/// How deeply types and samplers may nest.
const DEEPEST: u32 = 64;
/// Records can share what they name. This is how many times its own size a file may swell to.
const SWELLING: usize = 256;

pub type Result<T> = std::result::Result<T, ReadError>;

pub struct Pool<'a> {
    bytes: &'a [u8],
    budget: Cell<usize>,
}

impl<'a> Pool<'a> {
    pub fn new(bytes: &'a [u8], file_size: usize) -> Self {
        Self { bytes, budget: Cell::new(file_size.saturating_mul(SWELLING)) }
    }

    pub fn spend(&self, bytes: usize, depth: u32) -> Result<()> {
        if bytes >= self.budget.get() || depth >= DEEPEST {
            return Err(ReadError::Missing("end to what the effect's records name"));
        }
        self.budget.set(self.budget.get() - bytes - 1);
        Ok(())
    }

    pub fn at(&self, offset: u32) -> Result<Cursor<'a>> {
        self.spend(size_of::<u32>(), 0)?;
        Cursor::new(self.bytes, WHAT).at(offset)
    }

    /// A length, and so many bytes.
    pub fn blob(&self, offset: u32) -> Result<&'a [u8]> {
        let mut cursor = self.at(offset)?;
        let length = cursor.word()?;
        self.spend(length as usize, 0)?;
        cursor.bytes(length)
    }

    pub fn words(&self, offset: u32, count: u32) -> Result<Vec<u32>> {
        self.spend(count as usize, 0)?;
        Ok(self.at(offset)?.words(count, WHAT)?.remaining_words())
    }

    /// Text up to a NUL.
    pub fn text(&self, offset: u32) -> Result<String> {
        let text =
            latin(self.bytes.get(offset as usize..).ok_or(ReadError::Missing("text where the effect names one"))?);
        self.spend(text.len(), 0).map(|()| text)
    }
}

/// The text of a string, which is held with a character for each byte: UTF-8 if it is that, and else Latin-1.
pub fn readable(held: &str) -> String {
    String::from_utf8(held.chars().map(|byte| byte as u8).collect()).unwrap_or_else(|_| held.into())
}

/// Each byte up to a NUL is one character.
pub fn latin(bytes: &[u8]) -> String {
    bytes.iter().take_while(|&&byte| byte != 0).map(|&byte| char::from(byte)).collect()
}

/// `count` items, without trusting the count for an allocation.
pub fn repeat<T>(count: u32, mut item: impl FnMut() -> Result<T>) -> Result<Vec<T>> {
    (0..count).map(|_| item()).collect()
}
