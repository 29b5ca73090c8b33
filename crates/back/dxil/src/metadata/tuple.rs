//! The nodes of metadata: checked reading, and brief writing.

use hlslc_bitcode::{Metadata, MetadataId, Module, TypeId, ValueId};
use hlslc_container::{Result, known, present};
use hlslc_interface::Numbered;
use smallvec::SmallVec;

/// An operand of a node, which may be null.
pub type Operand = Option<MetadataId>;

/// The operands of a node. A null counts as a node that has none.
#[derive(Clone, Copy)]
pub struct Tuple<'a> {
    pub module: &'a Module,
    operands: &'a [Operand],
}

impl<'a> Tuple<'a> {
    pub fn named(module: &'a Module, name: &str) -> Self {
        Self { module, operands: module.named(name).unwrap_or_default() }
    }

    pub fn len(self) -> usize {
        self.operands.len()
    }

    pub fn is_empty(self) -> bool {
        self.operands.is_empty()
    }

    /// The operands from `first` on.
    pub fn from(self, first: usize) -> Self {
        Self { operands: self.operands.get(first..).unwrap_or_default(), ..self }
    }

    fn get(self, index: usize) -> Option<Metadata> {
        Some(self.module.metadata[(*self.operands.get(index)?)?])
    }

    pub fn tuple(self, index: usize) -> Result<Self> {
        let Some(&Some(id)) = self.operands.get(index) else { return Ok(Self { operands: &[], ..self }) };
        Ok(Self { operands: present(self.module.metadata.operands(id), "metadata lacks a list")?, ..self })
    }

    pub fn tuples(self) -> impl Iterator<Item = Result<Self>> {
        (0..self.len()).map(move |index| self.tuple(index))
    }

    pub fn text(self, index: usize) -> Result<&'a str> {
        /// Many nodes can name one text, so its length bounds how far a small file can swell.
        const LONGEST: usize = 4096;
        let text = match self.get(index) {
            Some(Metadata::String(text)) if self.module[text].len() <= LONGEST => Some(&self.module[text]),
            _ => None,
        };
        present(text, "metadata lacks a name")
    }

    pub fn value(self, index: usize) -> Result<ValueId> {
        let value = if let Some(Metadata::Value(value)) = self.get(index) { Some(value) } else { None };
        present(value, "metadata lacks a value")
    }

    pub fn bits(self, index: usize) -> Result<u64> {
        present(self.module.as_scalar(self.value(index)?), "metadata lacks a number")
    }

    pub fn word(self, index: usize) -> Result<u32> {
        self.bits(index).map(|bits| bits as u32)
    }

    pub fn words<const N: usize>(self) -> Result<[u32; N]> {
        let mut words = [0; N];
        for (index, word) in words.iter_mut().enumerate() {
            *word = self.word(index)?;
        }
        Ok(words)
    }

    pub fn is_set(self, index: usize) -> Result<bool> {
        Ok(self.bits(index)? != 0)
    }

    pub fn known<T: Numbered>(self, index: usize) -> Result<T> {
        known(self.word(index)?)
    }

    /// In a list of tags and values, the operands from the value of a tag on.
    pub fn find(self, tag: u32) -> Result<Option<Self>> {
        let found = self.tagged()?.find(|pair| !matches!(pair, Ok((other, _)) if *other != tag));
        found.map(|pair| Ok(pair?.1)).transpose()
    }

    /// In a list of tags and values, each tag with the operands from its value on.
    pub fn tagged(self) -> Result<impl Iterator<Item = Result<(u32, Self)>>> {
        /// More than there are, as many nodes can share one list.
        const MOST_TAGS: usize = 64;
        let pairs = present(Some(self.len() / 2).filter(|&pairs| pairs <= MOST_TAGS), "metadata has too many tags")?;
        Ok((0..pairs).map(move |pair| Ok((self.word(2 * pair)?, self.from(2 * pair + 1)))))
    }
}

pub type Operands = SmallVec<[Operand; 16]>;

/// Makes operands.
pub struct Nodes {
    pub module: Module,
    /// Most numbers are small, and come again and again.
    small: [Operand; 32],
}

impl Nodes {
    pub fn new(module: Module) -> Self {
        Self { module, small: [None; _] }
    }

    pub fn word(&mut self, word: u32) -> Operand {
        match self.small.get_mut(word as usize) {
            Some(small) => Some(*small.get_or_insert_with(|| self.module.metadata_scalar(TypeId::I32, word.into()))),
            None => self.scalar(TypeId::I32, word.into()),
        }
    }

    pub fn byte(&mut self, byte: u32) -> Operand {
        self.scalar(TypeId::I8, byte.into())
    }

    pub fn bit(&mut self, bit: bool) -> Operand {
        self.scalar(TypeId::I1, bit.into())
    }

    pub fn scalar(&mut self, ty: TypeId, bits: u64) -> Operand {
        Some(self.module.metadata_scalar(ty, bits))
    }

    pub fn text(&mut self, text: &str) -> Operand {
        Some(self.module.metadata_string(text))
    }

    pub fn value(&mut self, value: ValueId) -> Operand {
        Some(self.module.metadata.value(value))
    }

    /// A value that only names its type.
    pub fn undefined(&mut self, ty: TypeId) -> Operand {
        let value = self.module.undef(ty);
        self.value(value)
    }

    pub fn tuple(&mut self, operands: &[Operand]) -> Operand {
        Some(self.module.metadata.node(operands))
    }

    /// A null, if it would hold nothing else.
    pub fn optional(&mut self, operands: &[Operand]) -> Operand {
        if operands.iter().all(Option::is_none) { None } else { self.tuple(operands) }
    }

    pub fn words(&mut self, words: &[u32]) -> Operand {
        let operands: Operands = words.iter().map(|&word| self.word(word)).collect();
        self.tuple(&operands)
    }

    /// A list of tags and values, without those that are 0.
    pub fn tagged(&mut self, pairs: &[(u32, u32)]) -> Operand {
        let words = pairs.iter().filter(|pair| pair.1 != 0).flat_map(|&(tag, value)| [tag, value]);
        let operands: Operands = words.map(|word| self.word(word)).collect();
        self.optional(&operands)
    }

    pub fn name(&mut self, name: &str, operand: Operand) {
        if operand.is_some() {
            self.module.set_named(name, &[operand]);
        }
    }
}
