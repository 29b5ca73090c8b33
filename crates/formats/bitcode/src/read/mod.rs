//! Reads a module, and drops its debug information.
//!
//! In what comes back, every id is in range, every block ends with its only terminator, and the operands of calls,
//! operators, phis and stores have the right types. Metadata can have cycles, and a definition need not dominate its uses.

mod constants;
mod function;
mod stream;
mod tables;
mod types;

use std::collections::VecDeque;

use hlslc_container::{ReadError, Result, present, require};
use rustc_hash::FxHashMap;

use self::constants::read_constants;
use self::function::read_body;
use self::stream::{Block, Entry, Record, Stream};
use self::tables::{Tables, alignment, narrow, unknown};
use self::types::read_types;
use crate::attribute::{Attribute, AttributeKind};
use crate::codes::{self, LINKAGES, MAGIC, attribute, block, global, metadata, symbol};
use crate::instruction::FunctionId;
use crate::metadata::{Metadata, MetadataId};
use crate::module::Module;
use crate::value::{Global, Linkage, ValueKind};

pub fn read(bytes: &[u8]) -> Result<Module> {
    let mut stream = Stream::new(bytes.strip_prefix(&MAGIC).ok_or(ReadError::Missing("LLVM bitcode"))?);
    let first = stream.next(&mut Block::outermost())?;
    require(matches!(first, Entry::Block(block::MODULE)), "its bitcode is not a module of LLVM 3.7")?;
    let (tables, groups, initializers, bodies) = Default::default();
    Reader { module: Module::new("", ""), tables, groups, initializers, bodies }.read(&mut stream)
}

struct Reader {
    module: Module,
    tables: Tables,
    /// The groups of attributes, by their numbers.
    groups: FxHashMap<u64, Vec<Attribute>>,
    /// For each global, one more than the number of its initial value.
    initializers: Vec<u64>,
    /// The functions whose bodies are to come.
    bodies: VecDeque<FunctionId>,
}

impl Reader {
    fn read(mut self, stream: &mut Stream) -> Result<Module> {
        let mut block = stream.enter(block::MODULE)?;
        loop {
            match stream.next(&mut block)? {
                Entry::Record(code) => self.read_record(code, stream.record())?,
                Entry::Block(block::INFO) => stream.read_info()?,
                Entry::Block(block::ATTRIBUTE_GROUPS) => self.read_groups(stream)?,
                Entry::Block(block::ATTRIBUTES) => self.read_attributes(stream)?,
                Entry::Block(block::TYPES) => read_types(stream, &mut self.module, &mut self.tables)?,
                Entry::Block(block::CONSTANTS) => read_constants(stream, &mut self.module, &mut self.tables)?,
                Entry::Block(block::METADATA) => self.read_metadata(stream)?,
                Entry::Block(block::SYMBOLS) => self.read_names(stream)?,
                Entry::Block(block::FUNCTION) => {
                    let id = present(self.bodies.pop_front(), "a body has no function")?;
                    read_body(stream, &mut self.module, &mut self.tables, id)?;
                }
                Entry::Block(_) => stream.skip()?,
                Entry::End => break,
            }
        }
        require(self.bodies.is_empty(), "a function lacks its body")?;
        for (id, initializer) in self.module.globals.ids().zip(self.initializers) {
            if let Some(number) = initializer.checked_sub(1) {
                let value = self.tables.value(number)?;
                require(self.module[value].ty == self.module[id].ty, "a global's initial value has the wrong type")?;
                self.module.globals[id].initializer = Some(value);
            }
        }
        Ok(self.module)
    }

    fn read_record(&mut self, code: u64, mut record: Record) -> Result<()> {
        let module = &mut self.module;
        match code {
            codes::module::VERSION => require(record.next()? == 1, "its bitcode is not that of LLVM 3.7")?,
            codes::module::TRIPLE => module.triple = module.names.intern(&record.text()),
            codes::module::DATA_LAYOUT => module.data_layout = module.names.intern(&record.text()),
            codes::module::GLOBAL => {
                let [ty, kind, initializer, linkage, align, _section] = record.take()?;
                require(kind & global::EXPLICIT_TYPE != 0, "a global has no type")?;
                let global = Global {
                    name: module.names.intern(""),
                    ty: self.tables.ty(ty)?,
                    space: narrow(kind >> global::SPACE_SHIFT)?,
                    linkage: read_linkage(linkage)?,
                    constant: kind & global::CONSTANT != 0,
                    unnamed_address: record.take().is_ok_and(|[_visibility, _thread_local, unnamed]| unnamed != 0),
                    initializer: None,
                    alignment: alignment(align)?,
                };
                self.tables.values.push(module.add_global(global));
                self.initializers.push(initializer);
            }
            codes::module::FUNCTION => {
                let [ty, _convention, declared, linkage, attributes] = record.take()?;
                let ty = self.tables.ty(ty)?;
                present(module.types.signature(ty), "a function has the type of a value")?;
                let id = module.add_function("", ty, &[]);
                module.functions[id].linkage = read_linkage(linkage)?;
                module.functions[id].attributes = self.tables.attributes(attributes)?;
                self.tables.values.push(module[id].value);
                if declared == 0 {
                    self.bodies.push_back(id);
                }
            }
            codes::module::ALIAS => return Err(unknown("kind of global", code)),
            _ => {}
        }
        Ok(())
    }

    fn read_groups(&mut self, stream: &mut Stream) -> Result<()> {
        let (mut block, names) = (stream.enter(block::ATTRIBUTE_GROUPS)?, &mut self.module.names);
        while let Some((_, mut record)) = stream.next_record(&mut block)? {
            let [number, slot] = record.take()?;
            let group = record.rest(|record| {
                let kind = match record.next()? {
                    attribute::FLAG => AttributeKind::Flag(narrow(record.next()?)?),
                    attribute::NUMBER => AttributeKind::Number(narrow(record.next()?)?, record.next()?),
                    attribute::KEY => AttributeKind::Text { key: names.intern(&record.text_to_zero()?), value: None },
                    attribute::KEY_AND_VALUE => {
                        let key = names.intern(&record.text_to_zero()?);
                        AttributeKind::Text { key, value: Some(names.intern(&record.text_to_zero()?)) }
                    }
                    other => return Err(unknown("kind of attribute", other)),
                };
                Ok(Attribute { slot: narrow(slot)?, kind })
            })?;
            stream.charge(group.len() as u64)?;
            self.groups.insert(number, group);
        }
        Ok(())
    }

    fn read_attributes(&mut self, stream: &mut Stream) -> Result<()> {
        /// Each use of a list costs a listing time in proportion to this.
        const LONGEST: usize = 1024;
        let mut block = stream.enter(block::ATTRIBUTES)?;
        while let Some((_, record)) = stream.next_record(&mut block)? {
            let mut list = Vec::new();
            for number in record.0 {
                list.extend(present(self.groups.get(number), "it lacks a group of attributes")?);
                require(list.len() <= LONGEST, "a function has too many attributes")?;
            }
            stream.charge(list.len() as u64)?;
            self.tables.attributes.push(self.module.attributes(&list));
        }
        Ok(())
    }

    fn read_metadata(&mut self, stream: &mut Stream) -> Result<()> {
        let (mut block, module) = (stream.enter(block::METADATA)?, &mut self.module);
        // How many nodes the operands so far need.
        let (mut name, mut needed) = (String::new(), 0);
        while let Some((code, mut record)) = stream.next_record(&mut block)? {
            let mut list = |bias: u64| {
                let numbers = record.0.iter().map(|number| number.saturating_add(bias));
                needed = numbers.clone().fold(needed, u64::max);
                let ids = numbers.map(|number| Some(MetadataId::new(number.checked_sub(1)? as usize)));
                module.metadata.lists.intern(&ids.collect::<Vec<_>>())
            };
            let node = match code {
                metadata::STRING => Metadata::String(module.names.intern(&record.text())),
                metadata::VALUE => Metadata::Value(self.tables.value(record.take::<2>()?[1])?),
                metadata::NODE => Metadata::Node(list(0)),
                metadata::DISTINCT => Metadata::Distinct(list(0)),
                metadata::NAME => {
                    name = record.text();
                    continue;
                }
                metadata::NAMED => {
                    if !name.starts_with("llvm.dbg.") {
                        let nodes = list(1);
                        module.metadata.named.push((module.names.intern(&std::mem::take(&mut name)), nodes));
                    }
                    continue;
                }
                metadata::KIND => {
                    self.tables.kinds.insert(record.next()?, module.names.intern(&record.text()));
                    continue;
                }
                // The nodes of debug information keep only their numbers.
                _ => Metadata::Node(module.metadata.lists.intern(&[])),
            };
            module.metadata.nodes.items.push(node);
        }
        require(needed <= module.metadata.ids().len() as u64, "it uses metadata that it never defines")
    }

    fn read_names(&mut self, stream: &mut Stream) -> Result<()> {
        let (mut block, module) = (stream.enter(block::SYMBOLS)?, &mut self.module);
        while let Some((code, mut record)) = stream.next_record(&mut block)? {
            require(code == symbol::VALUE, "a module names a block")?;
            let (value, name) = (self.tables.value(record.next()?)?, module.names.intern(&record.text()));
            match module[value].kind {
                ValueKind::Global(id) => module.globals[id].name = name,
                ValueKind::Function(id) => module.functions[id].name = name,
                _ => return Err(ReadError::Invalid("it names a constant")),
            }
        }
        Ok(())
    }
}

fn read_linkage(code: u64) -> Result<Linkage> {
    LINKAGES.iter().find(|row| row.1 == code).map(|row| row.0).ok_or(unknown("linkage", code))
}
