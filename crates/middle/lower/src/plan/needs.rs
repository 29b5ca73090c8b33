//! What an attempt learns too late to act on. The sets only grow, and the next attempt starts from them.

use std::collections::BTreeSet;

use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_ir::{Function, Hint, LoopSite, Op, Value};
use hlslc_sema::tree::VariableId;
use hlslc_sema::types::TypeId;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::sites::Sites;

/// An array inside a variable: its first component there, and its type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ArrayPart {
    pub variable: VariableId,
    pub first: u32,
    pub ty: TypeId,
}

/// What a loop with no attribute is asked to do. A request can only be replaced by a later one here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unrolling {
    /// It would give better code.
    Preferred,
    /// It was preferred, and the loop turned out to have no bound.
    Abandoned,
    Required,
}

/// The warning that says why a loop is unrolled.
type Notice = fn(Location) -> Diagnostic;

/// Whether another attempt can make a value a constant.
pub enum Constancy {
    OnceUnrolled,
    LoopIsKept,
    Never,
}

#[derive(Default)]
pub struct Needs {
    /// The arrays that must live in memory.
    pub arrays: BTreeSet<ArrayPart>,
    pub sites: Sites,
    loops: FxHashMap<LoopSite, Unrolling>,
    /// The families of the loops that are to be unrolled.
    unrolled_families: FxHashSet<LoopSite>,
    /// The last trips of the loops that nothing ends.
    cuts: FxHashMap<LoopSite, u32>,
    /// Those that this attempt has found.
    new_cuts: Vec<(LoopSite, u32)>,
    /// Which loops an index has forced to unroll.
    pub notices: Vec<Diagnostic>,
    /// The `inout` parameters that are the targets of atomics, and so stand for the memory that is passed.
    pub references: FxHashSet<VariableId>,
    /// The variables that an interface may stand for. They last as long as the shader does.
    pub instances: BTreeSet<VariableId>,
    /// The `groupshared` variables that a stage other than compute uses, and so has for itself.
    pub unshared: Vec<VariableId>,
    /// Whether this attempt added anything, which makes its result worthless.
    grew: bool,
}

impl Needs {
    /// Whether another attempt is needed. Cuts are settled last, as any other need may change them.
    pub fn end_attempt(&mut self) -> bool {
        let is_unsettled = self.grew || !self.new_cuts.is_empty();
        self.cuts.extend(self.new_cuts.drain(..));
        if std::mem::take(&mut self.grew) {
            self.cuts.clear();
        }
        is_unsettled
    }

    pub fn keep_in_memory(&mut self, part: ArrayPart) {
        self.grew |= self.arrays.insert(part);
    }

    /// Whether this attempt can rely on that.
    pub fn keep_for_interface(&mut self, variable: VariableId) -> bool {
        self.grew |= self.instances.insert(variable);
        !self.grew
    }

    pub fn unshare(&mut self, variable: VariableId) {
        if !self.unshared.contains(&variable) {
            self.unshared.push(variable);
            self.grew = true;
        }
    }

    /// False if that cannot help, as an earlier attempt has asked for it.
    pub fn pass_by_reference(&mut self, parameter: VariableId) -> bool {
        self.grew |= self.references.insert(parameter);
        self.grew
    }

    /// A loop that is unrolled in one trip of an outer loop is tried so in the others, lest each cost an attempt.
    pub fn unrolling(&self, site: LoopSite) -> Option<Unrolling> {
        let is_likely = self.unrolled_families.contains(&self.sites.family(site));
        self.loops.get(&site).copied().or(if is_likely { Some(Unrolling::Preferred) } else { None })
    }

    /// Whether that is new.
    pub fn request(&mut self, site: LoopSite, unrolling: Unrolling) -> bool {
        let is_new = self.loops.get(&site).is_none_or(|&earlier| earlier < unrolling);
        if is_new {
            self.loops.insert(site, unrolling);
            self.unrolled_families.insert(self.sites.family(site));
            self.grew = true;
        }
        is_new
    }

    pub fn last_trip(&self, site: LoopSite) -> Option<u32> {
        self.cuts.get(&site).copied()
    }

    pub fn cut(&mut self, site: LoopSite, last_trip: u32) {
        self.new_cuts.push((site, last_trip));
    }

    pub fn has_new_cuts(&self) -> bool {
        !self.new_cuts.is_empty()
    }

    /// Asks to unroll the loops that keep `value` from being a constant: as required if there is a notice to give of
    /// that, and else as preferred.
    pub fn unroll_behind(&mut self, function: &Function, value: Value, notice: Option<Notice>) -> Constancy {
        let unrolling = if notice.is_some() { Unrolling::Required } else { Unrolling::Preferred };
        let loops = loops_behind(function, value);
        if loops.iter().any(|&(opener, _)| function[opener].hint() == Hint::Keep) {
            return Constancy::LoopIsKept;
        }
        for site in loops.iter().filter_map(|&(_, site)| site) {
            if self.request(site, unrolling)
                && let Some(notice) = notice
            {
                self.notices.push(notice(self.sites.location(site)));
            }
        }
        if loops.is_empty() { Constancy::Never } else { Constancy::OnceUnrolled }
    }
}

/// The loops, by opener and site, whose counters `value` is made from. None if it also needs the shader's data.
pub fn loops_behind(function: &Function, value: Value) -> SmallVec<[(Value, Option<LoopSite>); 2]> {
    /// How many instructions are looked at, which makes the cost a constant.
    const REACH: usize = 64;
    let mut pending: SmallVec<[Value; 8]> = smallvec![value];
    let mut loops = SmallVec::new();
    for _ in 0..REACH {
        let Some(value) = pending.pop() else { break };
        match function[value].op {
            Op::Param => {
                loops.push(function.loop_of(value));
                pending.push(function.operand(value, 0));
            }
            Op::Input | Op::Uniform | Op::Extract | Op::LoadBuffer | Op::LoadMemory => return SmallVec::new(),
            _ => pending.extend_from_slice(function.operands(value)),
        }
    }
    loops
}
