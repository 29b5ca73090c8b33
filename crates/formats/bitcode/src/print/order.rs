//! The order in which a listing gives named structs, nodes of metadata and groups of attributes.

use hlslc_base::IdVec;
use rustc_hash::FxHashMap;

use crate::attribute::{Attribute, AttributesId};
use crate::instruction::{Instruction, ValueId};
use crate::metadata::{Attachment, Metadata, MetadataId};
use crate::module::Module;
use crate::types::{Type, TypeId};
use crate::value::ValueKind;

pub struct Order<'a> {
    module: &'a Module,
    pub structs: Vec<TypeId>,
    pub nodes: Vec<MetadataId>,
    pub node_numbers: IdVec<MetadataId, Option<usize>>,
    /// The attributes of functions themselves, without those of their parameters.
    pub groups: Vec<Vec<Attribute>>,
    group_numbers: FxHashMap<Vec<Attribute>, usize>,
    groups_of_lists: FxHashMap<AttributesId, Option<usize>>,
    pub attachments: FxHashMap<ValueId, Vec<Attachment>>,
    seen_types: IdVec<TypeId, bool>,
    seen_values: IdVec<ValueId, bool>,
}

impl<'a> Order<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut order = Self {
            module,
            structs: Vec::new(),
            nodes: Vec::new(),
            node_numbers: IdVec::filled(module.metadata.ids().len(), None),
            groups: Vec::new(),
            group_numbers: FxHashMap::default(),
            groups_of_lists: FxHashMap::default(),
            attachments: FxHashMap::default(),
            seen_types: IdVec::filled(module.types.ids().len(), false),
            seen_values: IdVec::filled(module.value_count(), false),
        };
        for &attachment in &module.metadata.attachments {
            order.attachments.entry(attachment.instruction).or_default().push(attachment);
        }
        for (value, global) in module.globals() {
            [value].into_iter().chain(global.initializer).for_each(|value| order.meet_value(value));
        }
        module.functions.iter().for_each(|function| order.meet_attributes(function.attributes));
        let mut attached = Vec::new();
        for (id, function) in module.functions.enumerate() {
            order.meet_value(function.value);
            for (value, instruction) in module.body(id) {
                order.meet_value(value);
                module.for_each_operand(instruction, |operand| order.meet_value(operand));
                if let Instruction::Call { attributes, .. } = *instruction {
                    order.meet_attributes(attributes);
                }
                attached.extend(order.attachments.get(&value).into_iter().flatten().map(|attachment| attachment.node));
            }
        }
        let named = module.metadata.named.iter().flat_map(|named| module.metadata[named.1].iter().flatten().copied());
        named.chain(attached).for_each(|node| order.meet_metadata(node));
        order
    }

    /// The number of the group that a list has for the function itself.
    pub fn group(&self, list: Option<AttributesId>) -> Option<usize> {
        self.groups_of_lists[&list?]
    }

    fn meet_attributes(&mut self, list: Option<AttributesId>) {
        let Some(list) = list else { return };
        self.groups_of_lists.entry(list).or_insert_with(|| {
            let group: Vec<_> =
                self.module[list].iter().copied().filter(|own| own.slot == Attribute::FUNCTION).collect();
            group.first()?;
            Some(*self.group_numbers.entry(group).or_insert_with_key(|group| {
                self.groups.push(group.clone());
                self.groups.len() - 1
            }))
        });
    }

    fn meet_type(&mut self, ty: TypeId) {
        if std::mem::replace(&mut self.seen_types[ty], true) {
            return;
        }
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop() {
            if let Type::Struct { name: Some(_), .. } | Type::Opaque { .. } = self.module[ty] {
                self.structs.push(ty);
            }
            let parts = self.module.types.parts(ty).rev();
            pending.extend(parts.filter(|&part| !std::mem::replace(&mut self.seen_types[part], true)));
        }
    }

    fn meet_value(&mut self, value: ValueId) {
        if !std::mem::replace(&mut self.seen_values[value], true) {
            self.meet_type(self.module[value].ty);
            if let ValueKind::Constant(constant) = &self.module[value].kind {
                self.module.constant_operands(constant).iter().for_each(|&operand| self.meet_value(operand));
            }
        }
    }

    fn meet_metadata(&mut self, root: MetadataId) {
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            if let Metadata::Value(value) = self.module[id] {
                self.meet_value(value);
            } else if let (Some(operands), None) = (self.module.metadata.operands(id), self.node_numbers[id]) {
                self.node_numbers[id] = Some(self.nodes.len());
                self.nodes.push(id);
                pending.extend(operands.iter().rev().flatten());
            }
        }
    }
}
