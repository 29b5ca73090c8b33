//! What names mean. Types, variables and functions have separate names.
//!
//! Globals and locals are found in a table that symbols index. Only the members of namespaces and structs are hashed.
//! Closing a block takes its entries out of that table, but keeps them: each leads to the one in sight before it.

use std::mem::replace;

use hlslc_base::{IdVec, Interner, Symbol, define_id};
use hlslc_diagnostics::Reported;
use hlslc_syntax::ast::Name;
use rustc_hash::FxHashMap;

use crate::tree::{BufferId, FunctionId, Modifiers, Program, VariableId};
use crate::types::{Majority, StructId, TypeId};

define_id! {
    /// A namespace, or the members of a struct.
    pub struct SpaceId;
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
    /// The latest overload.
    Function(FunctionId),
    Type(Specified),
    Namespace(SpaceId),
    /// A declaration that failed. Its uses give no more errors.
    Invalid(Reported),
}

/// A type with what its specifier, and any typedef in it, adds.
#[derive(Clone, Copy)]
pub struct Specified {
    pub ty: TypeId,
    pub majority: Option<Majority>,
    pub modifiers: Modifiers,
    /// The typedef that names it.
    pub alias: Option<Symbol>,
}

impl Specified {
    /// Whether it has a modifier that cannot come from a typedef.
    pub(crate) fn spells(self, modifier: Modifiers) -> bool {
        self.modifiers.contains(modifier) && self.alias.is_none()
    }

    pub(crate) fn plain(ty: TypeId) -> Self {
        Self { ty, majority: None, modifiers: Modifiers::empty(), alias: None }
    }
}

/// A name where it is declared, and what it means.
#[derive(Clone, Copy)]
pub struct Definition {
    pub name: Name,
    pub binding: Binding,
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
    definition: Definition,
    kind: NameKind,
    /// The number of blocks around it.
    depth: u32,
    shadowed: Option<EntryId>,
    earlier: Option<EntryId>,
}

/// Where a block starts.
#[derive(Clone, Copy)]
pub struct Mark(Option<EntryId>);

/// The names that are in sight at one point of the source. It stays valid.
#[derive(Clone, Copy)]
pub struct Scope {
    latest: Option<EntryId>,
    space: Option<SpaceId>,
}

#[derive(Clone, Copy)]
struct Overload {
    earlier: Option<FunctionId>,
    /// How many there are, up to this one.
    count: u32,
}

#[derive(Default)]
pub struct Scopes {
    /// The innermost entry of each symbol and kind.
    slots: Vec<Option<EntryId>>,
    entries: IdVec<EntryId, Entry>,
    latest: Option<EntryId>,
    depth: u32,
    spaces: IdVec<SpaceId, Space>,
    members: FxHashMap<(SpaceId, Symbol, NameKind), Definition>,
    /// The innermost open namespace or struct.
    space: Option<SpaceId>,
    struct_spaces: IdVec<StructId, SpaceId>,
    overloads: IdVec<FunctionId, Overload>,
    /// The globals that were declared in a namespace or struct.
    nested: Vec<(SpaceId, Binding)>,
    nested_buffers: Vec<(SpaceId, BufferId)>,
}

const KINDS: usize = 3;

fn slot(name: Symbol, kind: NameKind) -> usize {
    name.index() * KINDS + kind as usize
}

impl Scopes {
    /// `entries` is a guess at the number of declarations.
    pub(crate) fn new(symbols: usize, entries: usize) -> Self {
        Self { slots: vec![None; symbols * KINDS], entries: IdVec::with_capacity(entries), ..Self::default() }
    }

    pub(crate) fn open_block(&mut self) -> Mark {
        self.depth += 1;
        Mark(self.latest)
    }

    pub(crate) fn close_block(&mut self, mark: Mark) {
        self.depth -= 1;
        while let Some(id) = self.latest
            && self.latest != mark.0
        {
            let entry = &self.entries[id];
            self.slots[slot(entry.definition.name.symbol, entry.kind)] = entry.shadowed;
            self.latest = entry.earlier;
        }
    }

    pub(crate) fn current(&self) -> Scope {
        Scope { latest: self.latest, space: self.space }
    }

    /// The definitions of a scope, hidden ones too: those of blocks and of the file, the latest first, and then
    /// members.
    pub fn visible(&self, scope: Scope) -> impl Iterator<Item = Definition> {
        let entries = std::iter::successors(scope.latest, |&id| self.entries[id].earlier);
        let is_open = move |space| self.outwards(scope.space).any(|open| self.bases(open).any(|it| it == space));
        let members = self.members.iter().filter(move |(key, _)| is_open(key.0));
        entries.map(|id| self.entries[id].definition).chain(members.map(|(_, &definition)| definition))
    }

    fn outwards(&self, space: Option<SpaceId>) -> impl Iterator<Item = SpaceId> {
        std::iter::successors(space, |&space| self.spaces[space].parent)
    }

    fn bases(&self, space: SpaceId) -> impl Iterator<Item = SpaceId> {
        std::iter::successors(Some(space), |&space| self.spaces[space].base)
    }

    pub(crate) fn space(&self) -> Option<SpaceId> {
        self.space
    }

    /// Makes a namespace or a struct the innermost, or none. Returns the one that was.
    pub(crate) fn enter(&mut self, space: Option<SpaceId>) -> Option<SpaceId> {
        replace(&mut self.space, space)
    }

    pub(crate) fn space_of(&self, id: StructId) -> SpaceId {
        self.struct_spaces[id]
    }

    pub(crate) fn add_namespace(&mut self, name: Symbol) -> SpaceId {
        self.spaces.push(Space { name: Some(name), parent: self.space, owner: None, base: None, depth: 0 })
    }

    /// The space of the next struct.
    pub(crate) fn add_struct(&mut self, name: Option<Symbol>, base: Option<StructId>) -> SpaceId {
        let (owner, base) = (Some(self.struct_spaces.next_id()), base.map(|base| self.struct_spaces[base]));
        let space = self.spaces.push(Space { name, parent: self.space, owner, base, depth: self.depth });
        self.struct_spaces.push(space);
        space
    }

    pub(crate) fn current_struct(&self) -> Option<StructId> {
        self.spaces[self.space?].owner
    }

    /// What a name already means in the innermost scope.
    pub(crate) fn declared_here(&self, name: Symbol, kind: NameKind) -> Option<Binding> {
        match self.space {
            Some(space) if self.depth == 0 => self.own_member(space, name, kind),
            _ => Some(self.innermost(name, kind).filter(|entry| entry.depth == self.depth)?.definition.binding),
        }
    }

    pub(crate) fn declare(&mut self, kind: NameKind, definition: Definition) {
        match self.space {
            Some(space) if self.depth == 0 => self.declare_member(space, kind, definition),
            _ => {
                let slot = &mut self.slots[slot(definition.name.symbol, kind)];
                let entry = Entry { definition, kind, depth: self.depth, shadowed: *slot, earlier: self.latest };
                self.latest = Some(self.entries.push(entry));
                *slot = self.latest;
            }
        }
    }

    pub(crate) fn declare_member(&mut self, space: SpaceId, kind: NameKind, definition: Definition) {
        let Definition { name, binding } = definition;
        self.members.insert((space, name.symbol, kind), definition);
        if matches!(binding, Binding::Variable(_) | Binding::Function(_)) {
            self.nested.push((space, binding));
        }
    }

    /// Records the overload that was the latest before a new function. Functions without a name are passed over.
    pub(crate) fn add_function(&mut self, id: FunctionId, earlier: Option<FunctionId>) {
        self.overloads.raw_mut().resize(id.index(), Overload { earlier: None, count: 1 });
        let count = earlier.map_or(0, |earlier| self.overloads[earlier].count) + 1;
        self.overloads.push(Overload { earlier, count });
    }

    pub(crate) fn overload_count(&self, latest: FunctionId) -> usize {
        self.overloads[latest].count as usize
    }

    /// A function and the overloads before it.
    pub(crate) fn overloads(&self, latest: FunctionId) -> impl Iterator<Item = FunctionId> {
        std::iter::successors(Some(latest), |&function| self.overloads[function].earlier)
    }

    #[inline]
    pub(crate) fn find(&self, name: Symbol, kind: NameKind) -> Option<Definition> {
        let entry = self.innermost(name, kind);
        if self.space.is_none() {
            return entry.map(|entry| entry.definition);
        }
        self.outwards(self.space)
            .take_while(|&space| entry.is_none_or(|entry| entry.depth <= self.spaces[space].depth))
            .find_map(|space| self.member(space, name, kind))
            .or(entry.map(|entry| entry.definition))
    }

    pub(crate) fn global(&self, name: Symbol, kind: NameKind) -> Option<Definition> {
        let shadowed = |entry: &&Entry| entry.shadowed.map(|id| &self.entries[id]);
        let mut entries = std::iter::successors(self.innermost(name, kind), shadowed);
        entries.find(|entry| entry.depth == 0).map(|entry| entry.definition)
    }

    /// A member of a namespace, or of a struct or its bases.
    pub(crate) fn member(&self, space: SpaceId, name: Symbol, kind: NameKind) -> Option<Definition> {
        self.bases(space).find_map(|space| self.members.get(&(space, name, kind))).copied()
    }

    pub(crate) fn own_member(&self, space: SpaceId, name: Symbol, kind: NameKind) -> Option<Binding> {
        Some(self.members.get(&(space, name, kind))?.binding)
    }

    #[inline]
    fn innermost(&self, name: Symbol, kind: NameKind) -> Option<&Entry> {
        self.slots[slot(name, kind)].map(|id| &self.entries[id])
    }

    /// Records that a buffer is declared in the current namespace, if there is one.
    pub(crate) fn add_buffer(&mut self, buffer: BufferId) {
        self.nested_buffers.extend(self.space.map(|space| (space, buffer)));
    }

    /// Puts their namespaces before the names of variables, free functions, buffers and structs.
    pub(crate) fn qualify_names(&self, program: &mut Program, names: &mut Interner) {
        let mut qualify = |space: SpaceId, name: &mut Symbol| {
            let spaces = self.outwards(Some(space));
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
