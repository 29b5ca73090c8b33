//! Metadata: a graph of strings, values and nodes, with roots in named lists and on instructions.

use std::ops::Index;

use hlslc_base::{Symbol, define_id, index_fields};

use crate::instruction::ValueId;
use crate::intern::{Interned, Lists};

define_id! {
    pub struct MetadataId;
    pub struct MetadataList;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    String(Symbol),
    /// A constant, a global or a function.
    Value(ValueId),
    Node(MetadataList),
    Distinct(MetadataList),
}

#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    pub instruction: ValueId,
    pub kind: Symbol,
    pub node: MetadataId,
}

/// The metadata of a module.
#[derive(Clone, Debug)]
pub struct MetadataTable {
    pub(crate) nodes: Interned<MetadataId, Metadata>,
    pub(crate) lists: Lists<MetadataList, Option<MetadataId>>,
    /// No list of these holds a null.
    pub named: Vec<(Symbol, MetadataList)>,
    pub attachments: Vec<Attachment>,
}

index_fields!(MetadataTable { lists: MetadataList => [Option<MetadataId>], });

impl Index<MetadataId> for MetadataTable {
    type Output = Metadata;

    fn index(&self, id: MetadataId) -> &Metadata {
        &self.nodes.items[id]
    }
}

impl MetadataTable {
    pub(crate) fn new() -> Self {
        let (nodes, lists) = (Interned::with_capacity(112), Lists::with_capacity(56));
        Self { nodes, lists, named: Vec::with_capacity(12), attachments: Vec::new() }
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = MetadataId> + ExactSizeIterator + use<> {
        self.nodes.items.ids()
    }

    pub fn string(&mut self, text: Symbol) -> MetadataId {
        self.nodes.intern(Metadata::String(text))
    }

    pub fn value(&mut self, value: ValueId) -> MetadataId {
        self.nodes.intern(Metadata::Value(value))
    }

    pub fn node(&mut self, operands: &[Option<MetadataId>]) -> MetadataId {
        let operands = self.lists.intern(operands);
        self.nodes.intern(Metadata::Node(operands))
    }

    /// A node that equals no other. Its operands are itself and then `rest`, as in hints for branches and loops.
    pub fn distinct(&mut self, rest: &[Option<MetadataId>]) -> MetadataId {
        let operands = self.lists.intern(&[&[Some(self.nodes.items.next_id())], rest].concat());
        self.nodes.items.push(Metadata::Distinct(operands))
    }

    /// Adds a named list, or replaces the one of that name.
    pub fn set_named(&mut self, name: Symbol, nodes: &[Option<MetadataId>]) {
        let list = self.lists.intern(nodes);
        match self.named.iter_mut().find(|named| named.0 == name) {
            Some(named) => named.1 = list,
            None => self.named.push((name, list)),
        }
    }

    /// The operands of a node, or none for a string or a value.
    pub fn operands(&self, id: MetadataId) -> Option<&[Option<MetadataId>]> {
        match self[id] {
            Metadata::Node(list) | Metadata::Distinct(list) => Some(&self[list]),
            Metadata::String(_) | Metadata::Value(_) => None,
        }
    }
}
