//! What names mean at a point of the source. Types, variables and functions have separate names.
//!
//! Globals and locals are found in a table that symbols index. Only the members of namespaces and structs are hashed.
//! Closing a block takes its entries out of that table, but keeps them: each leads to the one in sight before it.

use std::mem::{replace, take};

use hlslc_base::{IdVec, Interner, Symbol, define_id};
use smallvec::SmallVec;

use super::binding::{Binding, Definition, NameKind, OverloadId, SpaceId};
use super::overloads::{Callee, Overload, Overloads};
use super::spaces::{Moment, Nominated, Space, SpaceKind, Spaces};
use crate::tree::{BufferId, Program};
use crate::types::{StructId, TypeId};

define_id! {
    struct EntryId;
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

/// Where a template is written: what its instances see of the file.
#[derive(Clone, Copy)]
pub struct Context {
    pub space: Option<SpaceId>,
    pub horizon: Moment,
}

/// The blocks and the context that were open before a template's.
pub struct Suspended {
    locals: SmallVec<[EntryId; 16]>,
    depth: u32,
    directives: Vec<(u32, SpaceId)>,
    context: Context,
}

/// Where a name is looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Within {
    /// From the innermost scope outwards.
    Sight,
    /// A namespace or a struct, or else the file.
    Space(Option<SpaceId>),
}

/// The meanings of a name that are equally near. Directives can make them several.
pub type Found = SmallVec<[Definition; 1]>;

pub struct Scopes {
    /// The innermost entry of each symbol and kind.
    slots: Vec<Option<EntryId>>,
    entries: IdVec<EntryId, Entry>,
    latest: Option<EntryId>,
    depth: u32,
    /// The `using namespace` directives of the open blocks, each with its depth.
    directives: Vec<(u32, SpaceId)>,
    /// Whether there has been any, anywhere.
    has_directives: bool,
    pub(crate) spaces: Spaces,
    /// Its space is the innermost open namespace or struct.
    context: Context,
    struct_spaces: IdVec<StructId, SpaceId>,
    enum_spaces: Vec<SpaceId>,
    pub(crate) overloads: Overloads,
    /// The globals that were declared in a namespace or struct.
    nested: Vec<(SpaceId, Binding)>,
    nested_buffers: Vec<(SpaceId, BufferId)>,
}

const KINDS: usize = 3;

fn slot(name: Symbol, kind: NameKind) -> usize {
    name.index() * KINDS + kind as usize
}

/// Blocks and spaces open and close.
impl Scopes {
    /// `entries` is a guess at the number of declarations.
    pub(crate) fn new(symbols: usize, entries: usize) -> Self {
        Self {
            slots: vec![None; symbols * KINDS],
            entries: IdVec::with_capacity(entries),
            latest: None,
            depth: 0,
            directives: Vec::new(),
            has_directives: false,
            spaces: Spaces::default(),
            context: Context { space: None, horizon: Moment::LAST },
            struct_spaces: IdVec::new(),
            enum_spaces: Vec::new(),
            overloads: Overloads::default(),
            nested: Vec::new(),
            nested_buffers: Vec::new(),
        }
    }

    pub(crate) fn open_block(&mut self) -> Mark {
        self.depth += 1;
        Mark(self.latest)
    }

    pub(crate) fn close_block(&mut self, mark: Mark) {
        while self.directives.pop_if(|directive| directive.0 == self.depth).is_some() {}
        self.depth -= 1;
        while let Some(id) = self.latest
            && self.latest != mark.0
        {
            self.hide(id);
        }
    }

    /// Takes the latest entry out of sight.
    #[inline]
    fn hide(&mut self, id: EntryId) {
        let entry = &self.entries[id];
        self.slots[slot(entry.definition.name.symbol, entry.kind)] = entry.shadowed;
        self.latest = entry.earlier;
    }

    pub(crate) fn is_in_block(&self) -> bool {
        self.depth > 0
    }

    /// What a template that is declared here sees.
    pub(crate) fn context(&mut self) -> Context {
        Context { horizon: self.context.horizon.min(self.spaces.tick()), ..self.context }
    }

    /// Puts all blocks out of sight, and goes to where a template is written.
    pub(crate) fn suspend(&mut self, context: Context) -> Suspended {
        let mut locals = SmallVec::new();
        while let Some(id) = self.latest
            && self.entries[id].depth > 0
        {
            self.hide(id);
            locals.push(id);
        }
        let (depth, directives) = (take(&mut self.depth), take(&mut self.directives));
        Suspended { locals, depth, directives, context: replace(&mut self.context, context) }
    }

    /// Returns how many names come into sight again.
    pub(crate) fn resume(&mut self, Suspended { locals, depth, directives, context }: Suspended) -> usize {
        for &id in locals.iter().rev() {
            let entry = &self.entries[id];
            self.slots[slot(entry.definition.name.symbol, entry.kind)] = Some(id);
            self.latest = Some(id);
        }
        (self.depth, self.directives, self.context) = (depth, directives, context);
        locals.len()
    }

    pub(crate) fn current(&self) -> Scope {
        Scope { latest: self.latest, space: self.space() }
    }

    pub(crate) fn space(&self) -> Option<SpaceId> {
        self.context.space
    }

    /// Makes a namespace or a struct the innermost, or none. Returns the one that was.
    pub(crate) fn enter(&mut self, space: Option<SpaceId>) -> Option<SpaceId> {
        replace(&mut self.context.space, space)
    }

    /// The same for a struct that is defined here, wherever it was first named.
    pub(crate) fn enter_definition(&mut self, space: SpaceId) -> Option<SpaceId> {
        let defined = &mut self.spaces.all[space];
        (defined.parent, defined.depth) = (self.context.space, self.depth);
        self.enter(Some(space))
    }

    pub(crate) fn space_of(&self, id: StructId) -> SpaceId {
        self.struct_spaces[id]
    }

    pub(crate) fn space_of_enum(&self, ty: TypeId) -> Option<SpaceId> {
        Some(self.enum_spaces[ty.enum_number()?])
    }

    /// Adds a space inside the innermost. That of a struct or an enum belongs to the next of those.
    pub(crate) fn add_space(&mut self, kind: SpaceKind, name: Option<Symbol>) -> SpaceId {
        let (parent, depth) = (self.space(), self.depth);
        let space = self.spaces.all.push(Space { kind, name, parent, base: None, has_dependent_base: false, depth });
        match kind {
            SpaceKind::Struct(_) => _ = self.struct_spaces.push(space),
            SpaceKind::Enum => self.enum_spaces.push(space),
            SpaceKind::Namespace | SpaceKind::Arguments => {}
        }
        space
    }

    pub(crate) fn current_struct(&self) -> Option<StructId> {
        if let SpaceKind::Struct(id) = self.spaces.all[self.space()?].kind { Some(id) } else { None }
    }

    /// Whether this is a part of a template's instance, or of the head of one.
    pub(crate) fn is_in_template(&self) -> bool {
        self.context.horizon != Moment::LAST
    }
}

/// Names are declared.
impl Scopes {
    /// What a name already means in the innermost scope.
    pub(crate) fn declared_here(&self, name: Symbol, kind: NameKind) -> Option<Binding> {
        match self.space() {
            Some(space) if self.depth == 0 => self.own_member(space, name, kind),
            _ => Some(self.innermost(name, kind).filter(|entry| entry.depth == self.depth)?.definition.binding),
        }
    }

    pub(crate) fn declare(&mut self, kind: NameKind, definition: Definition) {
        match self.space() {
            Some(space) if self.depth == 0 => self.spaces.declare(space, kind, definition),
            _ => {
                let slot = &mut self.slots[slot(definition.name.symbol, kind)];
                let entry = Entry { definition, kind, depth: self.depth, shadowed: *slot, earlier: self.latest };
                self.latest = Some(self.entries.push(entry));
                *slot = self.latest;
            }
        }
    }

    /// Lengthens a list of overloads. One in a struct or a block is seen whenever that is.
    pub(crate) fn add_overload(
        &mut self,
        callee: Callee,
        earlier: Option<OverloadId>,
        is_borrowed: bool,
    ) -> OverloadId {
        let since = if self.depth > 0 || self.current_struct().is_some() { Moment::FIRST } else { self.spaces.tick() };
        self.overloads.add(Overload { callee, earlier, since, is_borrowed })
    }

    #[inline]
    pub(crate) fn has_directives(&self) -> bool {
        self.has_directives
    }

    /// Returns how many directives there are now.
    pub(crate) fn add_directive(&mut self, target: SpaceId) -> usize {
        self.has_directives = true;
        if self.depth == 0 {
            return self.spaces.add_directive(self.space(), target);
        }
        self.directives.push((self.depth, target));
        self.directives.len()
    }

    /// Records that a global variable or a function is declared in the current space, if there is one.
    #[inline]
    pub(crate) fn add_nested(&mut self, binding: Binding) {
        if let (Some(space), 0) = (self.space(), self.depth) {
            self.nested.push((space, binding));
        }
    }

    /// The same for a buffer.
    pub(crate) fn add_buffer(&mut self, buffer: BufferId) {
        self.nested_buffers.extend(self.context.space.map(|space| (space, buffer)));
    }

    /// Puts their namespaces before the names of variables, free functions, buffers and structs.
    pub(crate) fn qualify_names(&self, program: &mut Program, names: &mut Interner) {
        let mut qualify = |space: SpaceId, name: &mut Symbol| {
            let spaces = self.spaces.outwards(Some(space));
            let mut parts: Vec<&str> = spaces.filter_map(|space| Some(&names[self.spaces.all[space].name?])).collect();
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
            if let (Some(name), Some(space), None) = (&mut declared.name, self.spaces.all[own].parent, declared.outer) {
                qualify(space, name);
            }
        }
    }
}

/// Names are looked up.
impl Scopes {
    /// The definitions of a scope, hidden ones too: those of blocks and of the file, the latest first, and then
    /// members.
    pub fn visible(&self, scope: Scope) -> impl Iterator<Item = Definition> {
        let entries = std::iter::successors(scope.latest, |&id| self.entries[id].earlier);
        let spaces = &self.spaces;
        let is_open = move |space| spaces.outwards(scope.space).any(|open| spaces.bases(open).any(|it| it == space));
        let members = spaces.members().filter(move |member| is_open(member.0));
        entries.map(|id| self.entries[id].definition).chain(members.map(|member| member.1))
    }

    #[inline]
    pub(crate) fn find(&self, name: Symbol, kind: NameKind) -> Option<Definition> {
        if self.spaces.any_has(name, kind) {
            return self.in_sight(name, kind).first().copied();
        }
        self.innermost(name, kind).map(|entry| entry.definition)
    }

    #[inline]
    pub(crate) fn find_all(&self, within: Within, name: Symbol, kind: NameKind) -> Found {
        match within {
            Within::Sight if self.spaces.any_has(name, kind) => self.in_sight(name, kind),
            Within::Sight => self.innermost(name, kind).map_or(Found::new(), |it| Found::from_buf([it.definition])),
            Within::Space(space) => self.qualified(space, name, kind),
        }
    }

    /// The members of a nominated namespace count as those of the innermost open one that is around it.
    fn in_sight(&self, name: Symbol, kind: NameKind) -> Found {
        let (spaces, entry) = (&self.spaces, self.innermost(name, kind));
        let own = |space| spaces.own(space, name, kind, self.context.horizon);
        let open = || {
            spaces
                .outwards(self.space())
                .take_while(|&it| entry.is_none_or(|entry| entry.depth <= spaces.all[it].depth))
        };
        let (mut found, mut nominated) = (Found::new(), Nominated::new());
        self.directives.iter().for_each(|&(_, target)| spaces.nominate(&mut nominated, &[target]));
        for space in open() {
            let mut fixed_bases = std::iter::successors(Some(space), |&it| {
                spaces.all[it].base.filter(|_| !spaces.all[it].has_dependent_base)
            });
            found.extend(fixed_bases.find_map(own));
            if spaces.all[space].kind == SpaceKind::Namespace {
                spaces.nominate(&mut nominated, spaces.directives(Some(space)));
                let is_inside =
                    |&&other: &&SpaceId| other != space && spaces.outwards(Some(other)).any(|it| it == space);
                found.extend(nominated.iter().filter(is_inside).filter_map(|&other| own(other)));
            }
            if !found.is_empty() {
                return found;
            }
        }
        found.extend(entry.map(|entry| entry.definition));
        if entry.is_none_or(|entry| entry.depth == 0) {
            spaces.nominate(&mut nominated, spaces.directives(None));
            found.extend(nominated.into_iter().filter_map(own));
        }
        if found.is_empty() && self.is_in_template() {
            found.extend(open().find_map(|space| self.member(space, name, kind)));
        }
        found
    }

    fn qualified(&self, space: Option<SpaceId>, name: Symbol, kind: NameKind) -> Found {
        let own = space.map_or_else(|| self.global(name, kind), |space| self.member(space, name, kind));
        if let Some(definition) = own {
            return Found::from_buf([definition]);
        }
        let mut nominated = Nominated::new();
        self.spaces.nominate(&mut nominated, self.spaces.directives(space));
        nominated.into_iter().filter_map(|space| self.member(space, name, kind)).collect()
    }

    /// The names of those that are open, from the innermost on.
    pub(crate) fn namespaces(&self) -> impl Iterator<Item = Symbol> {
        let open = self.spaces.outwards(self.space()).map(|space| self.spaces.all[space]);
        open.filter(|space| space.kind == SpaceKind::Namespace).filter_map(|space| space.name)
    }

    pub(crate) fn global(&self, name: Symbol, kind: NameKind) -> Option<Definition> {
        let shadowed = |entry: &&Entry| entry.shadowed.map(|id| &self.entries[id]);
        let mut entries = std::iter::successors(self.innermost(name, kind), shadowed);
        entries.find(|entry| entry.depth == 0).map(|entry| entry.definition)
    }

    /// A member of a namespace, or of a struct or its bases.
    pub(crate) fn member(&self, space: SpaceId, name: Symbol, kind: NameKind) -> Option<Definition> {
        self.spaces.bases(space).find_map(|space| self.spaces.own(space, name, kind, Moment::LAST))
    }

    pub(crate) fn own_member(&self, space: SpaceId, name: Symbol, kind: NameKind) -> Option<Binding> {
        Some(self.spaces.own(space, name, kind, Moment::LAST)?.binding)
    }

    /// The functions of a name that the innermost namespace or struct has itself, or else the file.
    pub(crate) fn own_overloads(&self, space: Option<SpaceId>, name: Symbol) -> Option<OverloadId> {
        let binding = match space {
            Some(space) => self.own_member(space, name, NameKind::Function)?,
            None => self.global(name, NameKind::Function)?.binding,
        };
        if let Binding::Overloads(latest) = binding { Some(latest) } else { None }
    }

    /// Whether the code at hand sees an overload, without the help of its arguments.
    pub(crate) fn sees(&self, overload: &Overload) -> bool {
        overload.since <= self.context.horizon
    }

    /// The innermost namespace around a space, or `None` for the file.
    pub(crate) fn namespace_of(&self, space: SpaceId) -> Option<SpaceId> {
        self.spaces.outwards(Some(space)).find(|&it| self.spaces.all[it].kind == SpaceKind::Namespace)
    }

    #[inline]
    fn innermost(&self, name: Symbol, kind: NameKind) -> Option<&Entry> {
        self.slots[slot(name, kind)].map(|id| &self.entries[id])
    }
}
