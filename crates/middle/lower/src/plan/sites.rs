//! Tells apart the times that the walk meets one loop: by the calls that lead to it and the trips around it.

use hlslc_base::id::IdVec;
use hlslc_base::source::Location;
use hlslc_ir::LoopSite;
use hlslc_sema::tree::{ExpressionId, FunctionId, LoopId};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step {
    /// The entry point, or a hull shader's patch-constant function.
    Entry(FunctionId),
    /// A call through an interface reaches several functions.
    Call(ExpressionId, FunctionId),
    /// Of a loop that is unrolled.
    Trip(LoopId, u32),
    Loop(LoopId),
}

/// The steps from the entry point to where the walk is. They get numbers only once a loop is met.
#[derive(Default)]
pub struct Path {
    steps: SmallVec<[Step; 8]>,
    /// The sites of the first few steps.
    known: Vec<LoopSite>,
}

impl Path {
    pub fn new(entry: FunctionId) -> Self {
        Self { steps: smallvec![Step::Entry(entry)], known: Vec::new() }
    }

    /// The functions that the walk is in.
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> {
        self.steps.iter().filter_map(|step| match *step {
            Step::Entry(id) | Step::Call(_, id) => Some(id),
            Step::Trip(..) | Step::Loop(_) => None,
        })
    }

    pub fn push(&mut self, step: Step) {
        self.steps.push(step);
    }

    #[inline]
    pub fn pop(&mut self) {
        self.steps.pop();
        self.known.truncate(self.steps.len());
    }
}

struct Link {
    /// The same chain without its trips.
    family: LoopSite,
    location: Location,
}

/// Interned chains of steps. They outlive an attempt, so a site means the same in the next.
#[derive(Default)]
pub struct Sites {
    ids: FxHashMap<(Option<LoopSite>, Step), LoopSite>,
    links: IdVec<LoopSite, Link>,
}

impl Sites {
    pub fn of(&mut self, path: &mut Path, id: LoopId, location: Location) -> LoopSite {
        for &step in &path.steps[path.known.len()..] {
            path.known.push(self.extend(path.known.last().copied(), step, Location::NONE));
        }
        self.extend(path.known.last().copied(), Step::Loop(id), location)
    }

    /// One site for all that differ only in the trips around them.
    pub fn family(&self, site: LoopSite) -> LoopSite {
        self.links[site].family
    }

    pub fn location(&self, site: LoopSite) -> Location {
        self.links[site].location
    }

    fn extend(&mut self, parent: Option<LoopSite>, step: Step, location: Location) -> LoopSite {
        if let Some(&site) = self.ids.get(&(parent, step)) {
            return site;
        }
        let family = match parent.map(|parent| self.family(parent)) {
            Some(outer) if matches!(step, Step::Trip(..)) => outer,
            outer if outer != parent => self.extend(outer, step, location),
            _ => self.links.next_id(),
        };
        let site = self.links.push(Link { family, location });
        self.ids.insert((parent, step), site);
        site
    }
}
