//! What names mean. Types, variables and functions have separate names.
//!
//! Globals and locals are found in a table that symbols index. Only the members of namespaces and structs are hashed.

use hlslc_base::define_id;
use hlslc_base::id::IdVec;
use hlslc_base::intern::{Interner, Symbol};
use hlslc_diagnostics::Reported;
use rustc_hash::FxHashMap;

use super::specifier::Specified;
use crate::tree::{BufferId, FunctionId, Program, VariableId};
use crate::types::StructId;

define_id! {
    /// A namespace, or the members of a struct.
    pub struct SpaceId;
}

define_id! {
    struct EntryId;
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NameKind {
    Value,
    Function,
    /// Namespaces too.
    Type,
}

#[derive(Clone, Copy)]
pub enum Binding {
    Variable(VariableId),
    /// The variable of a `for` loop. It outlives the loop, and may be declared again.
    LoopVariable(VariableId),
    /// An index into the fields of the method's struct.
    Field(u32),
    /// The latest overload. [`Scopes::overloads`] gives them all.
    Function(FunctionId),
    Type(Specified),
    Namespace(SpaceId),
    /// A declaration that failed. Its uses give no more errors.
    Invalid(Reported),
}

struct Space {
    name: Option<Symbol>,
    parent: Option<SpaceId>,
    owner: Option<StructId>,
    base: Option<SpaceId>,
    /// The number of blocks around it. Its members hide the locals of those.
    depth: u32,
}

struct Entry {
    binding: Binding,
    slot: usize,
    /// The number of blocks around it.
    depth: u32,
    shadowed: Option<EntryId>,
}

/// Where a scope starts.
#[derive(Clone, Copy)]
pub struct Mark(usize);

pub struct Scopes {
    /// The innermost entry of each symbol and kind.
    slots: Vec<Option<EntryId>>,
    entries: IdVec<EntryId, Entry>,
    depth: u32,
    spaces: IdVec<SpaceId, Space>,
    members: FxHashMap<(SpaceId, Symbol, NameKind), Binding>,
    /// The innermost open namespace or struct.
    pub space: Option<SpaceId>,
    pub struct_spaces: IdVec<StructId, SpaceId>,
    earlier_overloads: IdVec<FunctionId, Option<FunctionId>>,
    /// The globals that were declared in a namespace or struct.
    nested: Vec<(SpaceId, Binding)>,
    nested_buffers: Vec<(SpaceId, BufferId)>,
}

const KINDS: usize = 3;

impl Scopes {
    pub fn new(symbols: usize) -> Self {
        Self {
            slots: vec![None; symbols * KINDS],
            entries: IdVec::with_capacity(64),
            depth: 0,
            spaces: IdVec::new(),
            members: FxHashMap::default(),
            space: None,
            struct_spaces: IdVec::new(),
            earlier_overloads: IdVec::new(),
            nested: Vec::new(),
            nested_buffers: Vec::new(),
        }
    }

    pub fn open_block(&mut self) -> Mark {
        self.depth += 1;
        Mark(self.entries.len())
    }

    pub fn close_block(&mut self, mark: Mark) {
        self.depth -= 1;
        for entry in self.entries.raw_mut().drain(mark.0..).rev() {
            self.slots[entry.slot] = entry.shadowed;
        }
    }

    pub fn add_namespace(&mut self, name: Symbol) -> SpaceId {
        self.spaces.push(Space { name: Some(name), parent: self.space, owner: None, base: None, depth: 0 })
    }

    /// The space of the next struct.
    pub fn add_struct(&mut self, name: Option<Symbol>, base: Option<StructId>) -> SpaceId {
        let (owner, base) = (Some(self.struct_spaces.next_id()), base.map(|base| self.struct_spaces[base]));
        let space = self.spaces.push(Space { name, parent: self.space, owner, base, depth: self.depth });
        self.struct_spaces.push(space);
        space
    }

    pub fn current_struct(&self) -> Option<StructId> {
        self.spaces[self.space?].owner
    }

    /// What a name already means in the innermost scope.
    pub fn declared_here(&self, name: Symbol, kind: NameKind) -> Option<Binding> {
        match self.space {
            Some(space) if self.depth == 0 => self.own_member(space, name, kind),
            _ => self.innermost(name, kind).filter(|entry| entry.depth == self.depth).map(|entry| entry.binding),
        }
    }

    pub fn declare(&mut self, name: Symbol, kind: NameKind, binding: Binding) {
        match self.space {
            Some(space) if self.depth == 0 => self.declare_member(space, name, kind, binding),
            _ => {
                let slot = name.index() * KINDS + kind as usize;
                let entry = Entry { binding, slot, depth: self.depth, shadowed: self.slots[slot] };
                self.slots[slot] = Some(self.entries.push(entry));
            }
        }
    }

    pub fn declare_member(&mut self, space: SpaceId, name: Symbol, kind: NameKind, binding: Binding) {
        self.members.insert((space, name, kind), binding);
        if matches!(binding, Binding::Variable(_) | Binding::Function(_)) {
            self.nested.push((space, binding));
        }
    }

    /// Records the overload that was the latest before a new function.
    pub fn add_function(&mut self, earlier: Option<FunctionId>) {
        self.earlier_overloads.push(earlier);
    }

    /// A function and the overloads before it.
    pub fn overloads(&self, latest: FunctionId) -> impl Iterator<Item = FunctionId> {
        std::iter::successors(Some(latest), |&function| self.earlier_overloads[function])
    }

    #[inline]
    pub fn find(&self, name: Symbol, kind: NameKind) -> Option<Binding> {
        let entry = self.innermost(name, kind);
        if self.space.is_none() {
            return entry.map(|entry| entry.binding);
        }
        std::iter::successors(self.space, |&space| self.spaces[space].parent)
            .take_while(|&space| entry.is_none_or(|entry| entry.depth <= self.spaces[space].depth))
            .find_map(|space| self.member(space, name, kind))
            .or(entry.map(|entry| entry.binding))
    }

    pub fn global(&self, name: Symbol, kind: NameKind) -> Option<Binding> {
        let shadowed = |entry: &&Entry| entry.shadowed.map(|id| &self.entries[id]);
        let mut entries = std::iter::successors(self.innermost(name, kind), shadowed);
        entries.find(|entry| entry.depth == 0).map(|entry| entry.binding)
    }

    /// A member of a namespace, or of a struct or its bases.
    pub fn member(&self, space: SpaceId, name: Symbol, kind: NameKind) -> Option<Binding> {
        std::iter::successors(Some(space), |&space| self.spaces[space].base)
            .find_map(|space| self.own_member(space, name, kind))
    }

    pub fn own_member(&self, space: SpaceId, name: Symbol, kind: NameKind) -> Option<Binding> {
        self.members.get(&(space, name, kind)).copied()
    }

    #[inline]
    fn innermost(&self, name: Symbol, kind: NameKind) -> Option<&Entry> {
        self.slots[name.index() * KINDS + kind as usize].map(|id| &self.entries[id])
    }

    /// Records that a buffer is declared in the current namespace, if there is one.
    pub fn add_buffer(&mut self, buffer: BufferId) {
        self.nested_buffers.extend(self.space.map(|space| (space, buffer)));
    }

    /// Puts their namespaces before the names of variables, free functions, buffers and structs.
    pub fn qualify_names(&self, program: &mut Program, names: &mut Interner) {
        let mut qualify = |space: SpaceId, name: &mut Symbol| {
            let spaces = std::iter::successors(Some(space), |&space| self.spaces[space].parent);
            let mut parts: Vec<&str> = spaces.filter_map(|space| Some(&names[self.spaces[space].name?])).collect();
            parts.reverse();
            parts.push(&names[*name]);
            *name = names.intern(&parts.join("::"));
        };
        for &(space, binding) in &self.nested {
            match binding {
                Binding::Variable(variable) => qualify(space, &mut program.variables[variable].name),
                Binding::Function(function) if program[function].owner.is_none() => {
                    qualify(space, &mut program.functions[function].name);
                }
                _ => {}
            }
        }
        for &(space, buffer) in &self.nested_buffers {
            qualify(space, &mut program.buffers[buffer].name);
        }
        for (declared, &own) in program.types.structs.iter_mut().zip(self.struct_spaces.iter()) {
            if let (Some(name), Some(space), None) = (&mut declared.name, self.spaces[own].parent, declared.outer) {
                qualify(space, name);
            }
        }
    }
}
