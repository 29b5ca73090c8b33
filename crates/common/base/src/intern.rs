//! Names as dense ids, so that tables keyed by a name are plain vectors.

use crate::define_id;

define_id! {
    /// An interned name or string. Symbols count up from zero, the names of the [`Seed`] first.
    pub struct Symbol;
}

const WORD: usize = 8;

/// A place in a hash table with open addressing.
#[derive(Clone, Copy, Debug)]
struct Slot {
    /// The first eight bytes, padded with zeros. Most names are compared by this and the length alone.
    head: u64,
    length: u32,
    symbol: Option<Symbol>,
}

impl Slot {
    const FREE: Self = Self { head: 0, length: 0, symbol: None };
}

/// The names that an [`Interner`] starts with, hashed when hlslc itself is compiled.
#[derive(Debug)]
pub struct Seed {
    slots: [Slot; Self::SLOTS],
    /// Where each name starts in the text, and where the last one ends.
    starts: [u32; Self::MOST_NAMES + 1],
    text: [u8; Self::MOST_BYTES],
    names: usize,
}

impl Seed {
    const SLOTS: usize = 1024;
    const MOST_NAMES: usize = 640;
    const MOST_BYTES: usize = 8192;

    pub const EMPTY: Self = Self {
        slots: [Slot::FREE; Self::SLOTS],
        starts: [0; Self::MOST_NAMES + 1],
        text: [0; Self::MOST_BYTES],
        names: 0,
    };

    /// Gives the next symbol to the name that `parts` spell together, which must be new.
    pub const fn push(&mut self, parts: &[&str]) {
        let start = self.starts[self.names] as usize;
        let (mut part, mut end) = (0, start);
        while part < parts.len() {
            let bytes = parts[part].as_bytes();
            self.text.split_at_mut(end).1.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
            end += bytes.len();
            part += 1;
        }
        let name = self.text.split_at(end).0.split_at(start).1;
        let slot =
            Slot { head: head(name, name.len()), length: name.len() as u32, symbol: Some(Symbol::new(self.names)) };
        place(&mut self.slots, slot, name);
        self.names += 1;
        self.starts[self.names] = end as u32;
    }
}

/// The names of one compilation.
#[derive(Clone, Debug)]
pub struct Interner {
    seed: &'static Seed,
    /// The names that have been seen, the seed's too. At most half are taken, and the length is a power of two.
    slots: Vec<Slot>,
    taken: usize,
    /// The seed's fields, for the names after its own.
    starts: Vec<u32>,
    text: String,
}

impl Interner {
    /// `expected` is a guess at the number of names.
    pub fn new(seed: &'static Seed, expected: usize) -> Self {
        let mut starts = Vec::with_capacity(expected);
        starts.push(0);
        let slots = vec![Slot::FREE; (2 * expected).next_power_of_two().max(2)];
        Self { seed, slots, taken: 0, starts, text: String::with_capacity(expected * 2 * WORD) }
    }

    pub fn intern(&mut self, name: &str) -> Symbol {
        self.intern_start(name.as_bytes(), name.len())
    }

    /// Interns the first `length` bytes of `text`, which must be UTF-8. Seeing the bytes after them lets the lexer
    /// load a short name as one word.
    #[inline(always)]
    pub fn intern_start(&mut self, text: &[u8], length: usize) -> Symbol {
        let (head, name) = (head(text, length), &text[..length]);
        self.probe(&self.slots, head, name).unwrap_or_else(|free| self.insert(free, head, name))
    }

    /// The symbol of a name, if it has one.
    pub fn find(&self, name: &str) -> Option<Symbol> {
        let (head, name) = (head(name.as_bytes(), name.len()), name.as_bytes());
        self.probe(&self.slots, head, name).or_else(|_| self.probe(&self.seed.slots, head, name)).ok()
    }

    /// The number of symbols: the length of a vector that they index.
    pub fn count(&self) -> usize {
        self.seed.names + self.starts.len() - 1
    }

    #[inline]
    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        let (text, starts) = match symbol.index().checked_sub(self.seed.names) {
            Some(index) => (self.text.as_bytes(), &self.starts[index..]),
            None => (&self.seed.text[..], &self.seed.starts[symbol.index()..]),
        };
        &text[starts[0] as usize..starts[1] as usize]
    }

    /// The name's symbol, or else the free slot where it belongs.
    #[inline(always)]
    fn probe(&self, slots: &[Slot], head: u64, name: &[u8]) -> Result<Symbol, usize> {
        let mask = slots.len() - 1;
        let mut at = hash(head, name) & mask;
        while let slot @ Slot { symbol: Some(symbol), .. } = slots[at] {
            if (slot.head, slot.length as usize) == (head, name.len())
                && (name.len() <= WORD || self.bytes(symbol) == name)
            {
                return Ok(symbol);
            }
            at = (at + 1) & mask;
        }
        Err(at)
    }

    #[inline(never)]
    fn insert(&mut self, free: usize, head: u64, name: &[u8]) -> Symbol {
        let symbol = self.probe(&self.seed.slots, head, name).unwrap_or_else(|_| {
            self.text.push_str(as_text(name));
            self.starts.push(self.text.len() as u32);
            Symbol::new(self.count() - 1)
        });
        self.slots[free] = Slot { head, length: name.len() as u32, symbol: Some(symbol) };
        self.taken += 1;
        if self.taken * 2 > self.slots.len() {
            self.grow();
        }
        symbol
    }

    #[cold]
    fn grow(&mut self) {
        let mut slots = vec![Slot::FREE; self.slots.len() * 4];
        for (slot, symbol) in self.slots.iter().filter_map(|&slot| Some((slot, slot.symbol?))) {
            place(&mut slots, slot, self.bytes(symbol));
        }
        self.slots = slots;
    }
}

impl std::ops::Index<Symbol> for Interner {
    type Output = str;

    #[inline]
    fn index(&self, symbol: Symbol) -> &str {
        match symbol.index().checked_sub(self.seed.names) {
            Some(index) => &self.text[self.starts[index] as usize..self.starts[index + 1] as usize],
            None => as_text(self.bytes(symbol)),
        }
    }
}

fn as_text(name: &[u8]) -> &str {
    str::from_utf8(name).expect("names are UTF-8")
}

/// Puts a name in a table that lacks it.
const fn place(slots: &mut [Slot], slot: Slot, name: &[u8]) {
    let mask = slots.len() - 1;
    let mut at = hash(slot.head, name) & mask;
    while slots[at].symbol.is_some() {
        at = (at + 1) & mask;
    }
    slots[at] = slot;
}

/// The first `length` bytes of `text`, at most eight, as a word.
#[inline]
const fn head(text: &[u8], length: usize) -> u64 {
    let length = if length < WORD { length } else { WORD };
    if let Some(word) = text.first_chunk::<WORD>() {
        return u64::from_le_bytes(*word) & ((1u128 << (8 * length)) - 1) as u64;
    }
    let mut word = [0; WORD];
    word.split_at_mut(length).0.copy_from_slice(text.split_at(length).0);
    u64::from_le_bytes(word)
}

#[inline]
const fn hash(head: u64, name: &[u8]) -> usize {
    const fn mix(word: u64) -> u64 {
        let product = word as u128 * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    }
    let mut state = mix(head);
    let mut rest = name;
    while rest.len() > WORD
        && let Some((front, word)) = rest.split_last_chunk::<WORD>()
    {
        state = mix(state ^ u64::from_le_bytes(*word));
        rest = front;
    }
    (state >> 32) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    static SEED: Seed = {
        let mut seed = Seed::EMPTY;
        seed.push(&["if"]);
        seed.push(&["min16float", "4", "x4"]);
        seed
    };

    #[test]
    fn seeded_names_come_first() {
        let mut names = Interner::new(&SEED, 0);
        assert_eq!(names.intern("min16float4x4"), Symbol::new(1));
        assert_eq!(names.intern_start(b"if (x) return;", 2), Symbol::new(0));
        assert_eq!(names.find("min16float4x3"), None);
        assert_eq!(names.intern(""), Symbol::new(2));
    }

    #[test]
    fn symbols_survive_growth() {
        let mut names = Interner::new(&SEED, 0);
        let spelled: Vec<_> = (0..5000).map(|number| format!("a_long_common_prefix_{number}")).collect();
        let symbols: Vec<_> = spelled.iter().map(|name| names.intern(name)).collect();
        assert_eq!(names.count(), 5002);
        for (name, symbol) in spelled.iter().zip(symbols) {
            assert_eq!((names.find(name), &names[symbol]), (Some(symbol), name.as_str()));
        }
    }
}
