//! Namespaces, structs and their like, with their members and their `using namespace` directives.

use hlslc_base::{IdVec, Symbol};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::binding::{Definition, NameKind, SpaceId};
use crate::types::StructId;

/// A point in the order of declarations.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(u32);

impl Moment {
    pub const FIRST: Self = Self(0);
    pub const LAST: Self = Self(u32::MAX);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SpaceKind {
    Namespace,
    Struct(StructId),
    Enum,
    /// The parameters of a template's instance.
    Arguments,
}

#[derive(Clone, Copy)]
pub struct Space {
    pub kind: SpaceKind,
    pub name: Option<Symbol>,
    pub parent: Option<SpaceId>,
    pub base: Option<SpaceId>,
    /// Whether a template's arguments decide the base. Its members then hide no other names.
    pub has_dependent_base: bool,
    /// The number of blocks around it. Its members hide the locals of those.
    pub depth: u32,
}

/// Namespaces whose members a directive has brought into sight, sorted.
pub type Nominated = SmallVec<[SpaceId; 8]>;

#[derive(Default)]
pub struct Spaces {
    pub all: IdVec<SpaceId, Space>,
    members: FxHashMap<(SpaceId, Symbol, NameKind), (Definition, Moment)>,
    /// For each symbol, a bit for each kind of member that has it. Most names need no hashing.
    member_kinds: Vec<u8>,
    /// The directives in each namespace, or outside all.
    directives: FxHashMap<Option<SpaceId>, Vec<SpaceId>>,
    clock: u32,
}

impl Spaces {
    /// A moment after all so far.
    pub fn tick(&mut self) -> Moment {
        self.clock += 1;
        Moment(self.clock)
    }

    pub fn outwards(&self, space: Option<SpaceId>) -> impl Iterator<Item = SpaceId> {
        std::iter::successors(space, |&space| self.all[space].parent)
    }

    pub fn bases(&self, space: SpaceId) -> impl Iterator<Item = SpaceId> {
        std::iter::successors(Some(space), |&space| self.all[space].base)
    }

    pub fn declare(&mut self, space: SpaceId, kind: NameKind, definition: Definition) {
        let (symbol, now) = (definition.name.symbol, self.tick());
        self.members.entry((space, symbol, kind)).or_insert((definition, now)).0 = definition;
        if self.member_kinds.len() <= symbol.index() {
            self.member_kinds.resize(symbol.index() + 1, 0);
        }
        self.member_kinds[symbol.index()] |= 1 << kind as u8;
    }

    #[inline]
    pub fn any_has(&self, name: Symbol, kind: NameKind) -> bool {
        self.member_kinds.get(name.index()).is_some_and(|kinds| kinds & 1 << kind as u8 != 0)
    }

    /// A member of the space itself. That of a namespace must be declared by `horizon`.
    pub fn own(&self, space: SpaceId, name: Symbol, kind: NameKind, horizon: Moment) -> Option<Definition> {
        let &(definition, since) = self.members.get(&(space, name, kind))?;
        if since <= horizon || self.all[space].kind != SpaceKind::Namespace { Some(definition) } else { None }
    }

    pub fn member_count(&self) -> usize {
        self.members.len()
    }

    pub fn members(&self) -> impl Iterator<Item = (SpaceId, Definition)> {
        self.members.iter().map(|(key, member)| (key.0, member.0))
    }

    /// Returns how many different directives all namespaces have now.
    pub fn add_directive(&mut self, holder: Option<SpaceId>, target: SpaceId) -> usize {
        let targets = self.directives.entry(holder).or_default();
        if !targets.contains(&target) {
            targets.push(target);
        }
        self.directives.values().map(Vec::len).sum()
    }

    pub fn directives(&self, holder: Option<SpaceId>) -> &[SpaceId] {
        if self.directives.is_empty() { &[] } else { self.directives.get(&holder).map_or(&[], Vec::as_slice) }
    }

    /// Adds namespaces, and those that their own directives name.
    pub fn nominate(&self, nominated: &mut Nominated, targets: &[SpaceId]) {
        let mut pending = Nominated::from_slice(targets);
        while let Some(target) = pending.pop() {
            if let Err(position) = nominated.binary_search(&target) {
                nominated.insert(position, target);
                pending.extend_from_slice(self.directives(Some(target)));
            }
        }
    }
}
