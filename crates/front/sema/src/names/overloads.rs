//! The functions that share a name in a scope, as lists from the latest to the first.

use hlslc_base::IdVec;

use super::binding::{OverloadId, TemplateId};
use super::spaces::Moment;
use crate::tree::FunctionId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Callee {
    Function(FunctionId),
    Template(TemplateId),
}

#[derive(Clone, Copy)]
pub struct Overload {
    pub callee: Callee,
    pub earlier: Option<OverloadId>,
    /// From when on templates see it.
    pub since: Moment,
    /// Whether `using` has brought it from another scope.
    pub is_borrowed: bool,
}

/// Each with the length of its list.
#[derive(Default)]
pub struct Overloads(IdVec<OverloadId, (Overload, u32)>);

impl Overloads {
    pub fn add(&mut self, overload: Overload) -> OverloadId {
        self.0.push((overload, overload.earlier.map_or(0, |earlier| self.0[earlier].1) + 1))
    }

    pub fn count(&self, latest: OverloadId) -> usize {
        self.0[latest].1 as usize
    }

    pub fn all(&self, latest: OverloadId) -> impl Iterator<Item = Overload> {
        std::iter::successors(Some(self.0[latest].0), |overload| Some(self.0[overload.earlier?].0))
    }

    /// Those that are declared in the scope itself, and are no templates.
    pub fn own_functions(&self, latest: OverloadId) -> impl Iterator<Item = FunctionId> {
        self.all(latest).filter_map(|overload| match overload.callee {
            Callee::Function(function) if !overload.is_borrowed => Some(function),
            _ => None,
        })
    }
}
