//! The one loop of attempts.

use hlslc_base::limits::{COMPILATION_FUEL, MOST_ATTEMPTS};
use hlslc_diagnostics::message::lower as message;
use hlslc_diagnostics::{Diagnostics, Reported};
use hlslc_ir::{LoopSite, Module};

use crate::emit::Emitter;
use crate::options::{Checked, Options};
use crate::plan::{Budget, Needs, Unrolling};
use crate::walk::{Walker, bodies};

/// The module's interface describes every resource and signature row, with nothing marked as used or placed.
///
/// `review` gets each module that is complete, to optimise it, and names the loops that it wants unrolled. The result
/// is the first module for which it asks nothing new.
pub fn elaborate(
    checked: Checked<'_>,
    options: &Options<'_>,
    budget: &mut Budget,
    diagnostics: &mut Diagnostics,
    mut review: impl FnMut(&mut Module) -> Vec<(LoopSite, Unrolling)>,
) -> Result<Module, Reported> {
    let (mut needs, location) = (Needs::default(), checked.program[checked.entry.function].location);
    for _ in 0..MOST_ATTEMPTS {
        if !budget.begin_walk(checked.program) {
            return Err(diagnostics.fail(message::source_too_large(location, COMPILATION_FUEL)));
        }
        let mut walker = Walker::new(Emitter::new(checked, options, &mut needs, budget));
        let bodies = bodies(&mut walker);
        let Some(mut module) = walker.code.finish(bodies, diagnostics)? else { continue };
        budget.charge_for(&module);
        for (site, unrolling) in review(&mut module) {
            needs.request(site, unrolling);
        }
        if !needs.end_attempt() {
            return Ok(module);
        }
    }
    Err(diagnostics.fail(message::too_many_attempts(location, MOST_ATTEMPTS)))
}
