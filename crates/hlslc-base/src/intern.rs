//! Names as dense ids, so that tables keyed by a name are plain vectors.

use crate::define_id;

define_id! {
    /// An interned name or string. Symbols count up from zero, the names of the [`Seed`] first.
    pub struct Symbol;
}

/// The size of a fresh hash table. A power of two.
const FIRST_SLOTS: usize = 2048;
const WORD: usize = 8;

#[derive(Clone, Copy, Debug)]
struct Entry {
    /// The first eight bytes, padded with zeros. Most names are compared by this and the length alone.
    head: u64,
    start: u32,
    length: u32,
}

/// The names that an [`Interner`] starts with, hashed when hlslc itself is compiled.
pub struct Seed {
    slots: [Option<Symbol>; FIRST_SLOTS],
    entries: [Entry; Self::MOST_NAMES],
    text: [u8; Self::MOST_BYTES],
    names: usize,
    bytes: usize,
}

impl Seed {
    const MOST_NAMES: usize = 640;
    const MOST_BYTES: usize = 8192;

    pub const EMPTY: Self = Self {
        slots: [None; FIRST_SLOTS],
        entries: [Entry { head: 0, start: 0, length: 0 }; Self::MOST_NAMES],
        text: [0; Self::MOST_BYTES],
        names: 0,
        bytes: 0,
    };

    /// Gives the next symbol to the name that `parts` spell together, which must be new.
    pub const fn push(&mut self, parts: &[&str]) {
        let start = self.bytes;
        let mut part = 0;
        while part < parts.len() {
            let bytes = parts[part].as_bytes();
            self.text.split_at_mut(self.bytes).1.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
            self.bytes += bytes.len();
            part += 1;
        }
        let name = self.text.split_at(self.bytes).0.split_at(start).1;
        let head = head(name, name.len());
        let mut slot = hash(head, name) % FIRST_SLOTS;
        while self.slots[slot].is_some() {
            slot = (slot + 1) % FIRST_SLOTS;
        }
        self.slots[slot] = Some(Symbol::new(self.names));
        self.entries[self.names] = Entry { head, start: start as u32, length: name.len() as u32 };
        self.names += 1;
    }
}

/// The names of one compilation.
#[derive(Clone, Debug)]
pub struct Interner {
    /// Open addressing, at most half full.
    slots: Vec<Option<Symbol>>,
    entries: Vec<Entry>,
    text: String,
}

impl Interner {
    pub fn new(seed: &Seed) -> Self {
        let mut entries = Vec::with_capacity(FIRST_SLOTS / 2);
        entries.extend_from_slice(&seed.entries[..seed.names]);
        let mut text = String::with_capacity(2 * Seed::MOST_BYTES);
        text.push_str(str::from_utf8(&seed.text[..seed.bytes]).expect("a seed is made of strings"));
        Self { slots: seed.slots.to_vec(), entries, text }
    }

    pub fn intern(&mut self, name: &str) -> Symbol {
        self.intern_start(name.as_bytes(), name.len())
    }

    /// Interns the first `length` bytes of `text`, which must be UTF-8. Seeing the bytes after them lets the lexer
    /// load a short name as one word.
    #[inline(always)]
    pub fn intern_start(&mut self, text: &[u8], length: usize) -> Symbol {
        let (head, name) = (head(text, length), &text[..length]);
        self.probe(head, name).unwrap_or_else(|slot| self.insert(slot, head, name))
    }

    /// The symbol of a name, if it has one.
    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.probe(head(name.as_bytes(), name.len()), name.as_bytes()).ok()
    }

    /// The number of symbols: the length of a vector that they index.
    #[inline]
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// The name's symbol, or else the free slot where it belongs.
    #[inline]
    fn probe(&self, head: u64, name: &[u8]) -> Result<Symbol, usize> {
        let mask = self.slots.len() - 1;
        let mut slot = hash(head, name) & mask;
        while let Some(symbol) = self.slots[slot] {
            let entry = &self.entries[symbol.index()];
            if entry.head == head
                && entry.length as usize == name.len()
                && (name.len() <= WORD || self.bytes(entry) == name)
            {
                return Ok(symbol);
            }
            slot = (slot + 1) & mask;
        }
        Err(slot)
    }

    #[inline]
    fn bytes(&self, entry: &Entry) -> &[u8] {
        &self.text.as_bytes()[entry.start as usize..][..entry.length as usize]
    }

    #[inline(never)]
    fn insert(&mut self, slot: usize, head: u64, name: &[u8]) -> Symbol {
        let symbol = Symbol::new(self.entries.len());
        self.entries.push(Entry { head, start: self.text.len() as u32, length: name.len() as u32 });
        self.text.push_str(str::from_utf8(name).expect("names are UTF-8"));
        self.slots[slot] = Some(symbol);
        if self.entries.len() * 2 > self.slots.len() {
            self.grow();
        }
        symbol
    }

    #[cold]
    fn grow(&mut self) {
        let mut slots = vec![None; self.slots.len() * 4];
        let mask = slots.len() - 1;
        for (index, entry) in self.entries.iter().enumerate() {
            let mut slot = hash(entry.head, self.bytes(entry)) & mask;
            while slots[slot].is_some() {
                slot = (slot + 1) & mask;
            }
            slots[slot] = Some(Symbol::new(index));
        }
        self.slots = slots;
    }
}

impl std::ops::Index<Symbol> for Interner {
    type Output = str;

    #[inline]
    fn index(&self, symbol: Symbol) -> &str {
        let entry = &self.entries[symbol.index()];
        &self.text[entry.start as usize..][..entry.length as usize]
    }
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
        let mut names = Interner::new(&SEED);
        assert_eq!(names.intern("min16float4x4"), Symbol::new(1));
        assert_eq!(names.intern_start(b"if (x) return;", 2), Symbol::new(0));
        assert_eq!(names.find("min16float4x3"), None);
        assert_eq!(names.intern(""), Symbol::new(2));
    }

    #[test]
    fn symbols_survive_growth() {
        let mut names = Interner::new(&SEED);
        let spelled: Vec<_> = (0..5000).map(|number| format!("a_long_common_prefix_{number}")).collect();
        let symbols: Vec<_> = spelled.iter().map(|name| names.intern(name)).collect();
        assert_eq!(names.count(), 5002);
        for (name, symbol) in spelled.iter().zip(symbols) {
            assert_eq!((names.find(name), &names[symbol]), (Some(symbol), name.as_str()));
        }
    }
}
