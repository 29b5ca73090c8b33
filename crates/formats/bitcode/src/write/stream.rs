//! The bitstream: blocks, records and abbreviations.

use crate::codes::{CHAR6, Field, encoding, entry};

/// A way to pack records, with its number in the block that it belongs to.
#[derive(Clone, Copy)]
pub struct Abbreviation<const FIELDS: usize> {
    pub id: u64,
    pub fields: [Field; FIELDS],
}

impl<const FIELDS: usize> Abbreviation<FIELDS> {
    /// `position` counts the abbreviations of one kind of block, in the order of their definitions.
    pub const fn new(position: u64, fields: [Field; FIELDS]) -> Self {
        Self { id: entry::FIRST_ABBREVIATION + position, fields }
    }
}

/// What [`Stream::leave`] needs to end a block.
#[must_use]
pub struct Block {
    outer_width: u32,
    start: usize,
}

pub struct Stream<'a> {
    out: &'a mut Vec<u8>,
    /// Fewer than 32 bits that are not in `out` yet.
    pending: u64,
    pending_bits: u32,
    /// Of the number that starts each entry of the current block.
    width: u32,
}

/// The six bits of each character that has them, and `u8::MAX` for the others.
const CHAR6_CODES: [u8; 256] = {
    let (mut codes, mut code) = ([u8::MAX; 256], 0);
    while code < CHAR6.len() {
        codes[CHAR6[code] as usize] = code as u8;
        code += 1;
    }
    codes
};

pub fn is_char6(text: &[u8]) -> bool {
    text.iter().all(|&byte| CHAR6_CODES[usize::from(byte)] != u8::MAX)
}

impl<'a> Stream<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out, pending: 0, pending_bits: 0, width: 2 }
    }

    #[inline]
    fn fixed(&mut self, value: u64, width: u32) {
        debug_assert!(width <= 32 && value >> width == 0);
        self.pending |= value << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 32 {
            self.out.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    #[inline]
    fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        self.fixed(0, (32 - self.pending_bits) % 32);
    }

    pub fn enter(&mut self, block: u64, width: u32) -> Block {
        self.fixed(entry::ENTER_BLOCK, self.width);
        self.vbr(block, 8);
        self.vbr(width.into(), 4);
        self.align();
        self.fixed(0, 32);
        Block { outer_width: std::mem::replace(&mut self.width, width), start: self.out.len() }
    }

    pub fn leave(&mut self, block: Block) {
        self.fixed(entry::END_BLOCK, self.width);
        self.align();
        let words = (self.out.len() - block.start) as u32 / 4;
        self.out[block.start - 4..block.start].copy_from_slice(&words.to_le_bytes());
        self.width = block.outer_width;
    }

    pub fn record(&mut self, code: u64, fields: &[u64]) {
        self.record_with(code, fields, std::iter::empty::<u64>());
    }

    /// A record of `head` and then `tail`.
    pub fn record_with(&mut self, code: u64, head: &[u64], tail: impl ExactSizeIterator<Item: Into<u64>>) {
        self.fixed(entry::RECORD, self.width);
        self.vbr(code, 6);
        self.vbr((head.len() + tail.len()) as u64, 6);
        head.iter().for_each(|&field| self.vbr(field, 6));
        tail.for_each(|field| self.vbr(field.into(), 6));
    }

    pub fn define(&mut self, fields: &[Field]) {
        self.fixed(entry::DEFINE_ABBREVIATION, self.width);
        self.vbr(fields.len() as u64, 5);
        for &field in fields {
            let (encoding, width) = match field {
                Field::Literal(value) => {
                    self.fixed(1, 1);
                    self.vbr(value, 8);
                    continue;
                }
                Field::Fixed(width) => (encoding::FIXED, Some(width)),
                Field::Vbr(width) => (encoding::VBR, Some(width)),
                Field::Array => (encoding::ARRAY, None),
                Field::Char6 => (encoding::CHAR6, None),
            };
            self.fixed(0, 1);
            self.fixed(encoding, 3);
            if let Some(width) = width {
                self.vbr(width.into(), 5);
            }
        }
    }

    /// A packed record, from the values of those fields that are not literals.
    #[inline]
    pub fn packed<const FIELDS: usize>(&mut self, abbreviation: Abbreviation<FIELDS>, values: &[u64]) {
        self.fixed(abbreviation.id, self.width);
        let fields = abbreviation.fields.into_iter().filter(|field| !matches!(field, Field::Literal(_)));
        fields.zip(values).for_each(|(field, &value)| self.field(field, value));
    }

    /// The same for an abbreviation that ends in an array.
    #[inline]
    pub fn packed_with<const FIELDS: usize>(
        &mut self,
        abbreviation: Abbreviation<FIELDS>,
        head: &[u64],
        array: impl ExactSizeIterator<Item: Into<u64>>,
    ) {
        self.packed(abbreviation, head);
        self.vbr(array.len() as u64, 6);
        array.for_each(|value| self.field(abbreviation.fields[FIELDS - 1], value.into()));
    }

    #[inline(always)]
    fn field(&mut self, field: Field, value: u64) {
        match field {
            Field::Fixed(width) => self.fixed(value, width),
            Field::Vbr(width) => self.vbr(value, width),
            Field::Char6 => self.fixed(CHAR6_CODES[value as usize].into(), 6),
            Field::Literal(_) | Field::Array => {}
        }
    }
}

/// A signed number as records hold it: the magnitude, above the sign.
pub fn signed(number: i64) -> u64 {
    number.unsigned_abs() << 1 | u64::from(number < 0)
}
