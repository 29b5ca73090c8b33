//! The elaborator: from the typed tree to the IR, in one walk from the entry point.
//!
//! The walk is a partial evaluation. Variables are [slots](hlslc_ir::Slots) that hold values, so assignment emits
//! nothing; a constant condition walks one arm; every call is inlined; a loop is unrolled when that is asked for,
//! needed, or no larger. Resources are values like any other.
//!
//! It always ends. The call graph has no cycles, and each node visited costs fuel. Some needs show only in the middle
//! of the walk: this array must live in memory, that loop must unroll. They go into sets that only grow, and the walk
//! starts again, a bounded number of times.

mod breakless;
mod budget;
mod call;
mod context;
mod direct3d9;
mod entry;
mod error;
mod expression;
mod indexed_loops;
mod instances;
mod intrinsics;
mod lanes;
mod linkage;
mod loops;
mod methods;
mod needs;
mod operators;
mod overrun;
mod place;
mod resources;
mod sites;
mod statement;
#[cfg(test)]
mod tests;
mod unrolling;
mod variables;

use hlslc_base::intern::Interner;
use hlslc_base::limits::{COMPILATION_FUEL, MOST_ATTEMPTS};
use hlslc_diagnostics::{Code, Diagnostics, Reported};
use hlslc_ir::{LoopSite, Module, Rules};
use hlslc_sema::tree::{Entry, Program};
use hlslc_target::{Capabilities, Model, Profile};

pub use crate::budget::Budget;
use crate::entry::Description;
use crate::needs::Needs;
pub use crate::needs::Unrolling;

/// A checked file, and the entry point in it.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub program: &'a Program,
    pub names: &'a Interner,
    pub entry: &'a Entry,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub profile: Profile,
    /// Set where the code is for Direct3D 9, as a level 9 shader's second program is.
    pub direct3d9: Option<Capabilities>,
    /// Code that mentions `precise` gets [`Rules::Exact`] whatever this says.
    pub rules: Rules,
    /// Accept valid code that fxc refuses.
    pub relaxed: bool,
    /// False under `/Od`: a loop unrolls only where that is asked for or needed.
    pub optimise: bool,
    /// `/Gfa`: a loop unrolls wherever its trips are known, though that be larger.
    pub avoid_loops: bool,
    /// `/Gec`: Direct3D 9's semantics are system values.
    pub backwards_compatible: bool,
    /// The target declares the members of buffers and may move them. An address then only names a member, so an index
    /// cannot run from one into the next.
    pub typed_buffers: bool,
    /// Describe the layouts of the buffers that the code does not touch too.
    pub describes_unused_buffers: bool,
    /// The target can pick an element of an array of resources at run time.
    pub indexes_resources: bool,
    /// Buffers, arrays and shared memory must fit Direct3D's sizes, system values and whole texels must be
    /// written, and a forced unrolling draws a warning.
    pub has_dxbc_limits: bool,
    /// `[unroll]` caps no trips, and a loop whose trips are not known only carries it on as a hint.
    pub unroll_is_a_hint: bool,
    /// An input or an output is one variable, and not a run of registers. So an array or a matrix uses up one semantic,
    /// a matrix goes by rows whatever its majority, and inputs that share a semantic must share a location.
    pub varyings_are_variables: bool,
    /// A true `bool` in a buffer or an output is 1, and not all ones.
    pub stores_true_as_one: bool,
}

impl Options {
    pub fn new(profile: Profile) -> Self {
        let rules = Rules::Relaxed;
        Self {
            profile,
            direct3d9: Capabilities::of(profile).filter(|_| profile.is_direct3d9()),
            rules,
            relaxed: false,
            optimise: true,
            avoid_loops: false,
            backwards_compatible: false,
            typed_buffers: false,
            describes_unused_buffers: false,
            indexes_resources: profile.model >= Model::V5_1,
            has_dxbc_limits: true,
            unroll_is_a_hint: false,
            varyings_are_variables: false,
            stores_true_as_one: false,
        }
    }
}

/// The module's interface describes every resource and signature row, with nothing marked as used or placed.
///
/// `review` gets each module that is complete, to optimise it, and names the loops that it wants unrolled. The result is
/// the first module for which it asks nothing new.
pub fn elaborate(
    input: Input<'_>,
    options: &Options,
    budget: &mut Budget,
    diagnostics: &mut Diagnostics,
    mut review: impl FnMut(&mut Module) -> Vec<(LoopSite, Unrolling)>,
) -> Result<Module, Reported> {
    let (mut needs, location) = (Needs::default(), input.program[input.entry.function].location);
    for _ in 0..MOST_ATTEMPTS {
        if !budget.begin_walk(input.program) {
            let message = format!("the source is too large: compiling it takes over {COMPILATION_FUEL} steps");
            return Err(diagnostics.error(Code::TOO_COMPLEX, location, message));
        }
        let mut description = Description::new(input, options.profile);
        let bodies = entry::bodies(input, options, &mut description, &mut needs, budget);
        budget.end_walk();
        if !needs.end_attempt() {
            let Description { mut interface, resources, warnings, .. } = description;
            // Direct3D 9 unrolls so many loops that fxc does not mention it.
            let notices = std::mem::take(&mut needs.notices)
                .into_iter()
                .filter(|_| options.direct3d9.is_none() && options.has_dxbc_limits);
            notices.chain(warnings).for_each(|warning| diagnostics.push(warning));
            let bodies = bodies.map_err(|error| diagnostics.fail(*error))?;
            resources.describe_layouts(input, options, &mut interface, diagnostics)?;
            let mut module = Module { interface, bodies };
            budget.charge_for(&module);
            for (site, unrolling) in review(&mut module) {
                needs.request(site, unrolling);
            }
            if !needs.end_attempt() {
                return Ok(module);
            }
        }
    }
    let message = format!("the shader is too complex: its arrays and loops do not settle in {MOST_ATTEMPTS} attempts");
    Err(diagnostics.error(Code::TOO_COMPLEX, location, message))
}
