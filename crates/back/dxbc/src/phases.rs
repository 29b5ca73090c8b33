//! Splits a hull shader's patch-constant function into phases, which a driver may run in parallel.

use hlslc_interface::{Interface, Precision};
use hlslc_ir::{Body, Liveness};
use hlslc_opt::{Options, Subject, split_into_phases};
use hlslc_target::Stage;

/// Replaces the last body of a hull shader by fork and join phases.
pub fn split_patch_constants(bodies: &mut Vec<Body>, liveness: &mut Vec<Liveness>, options: &Options<'_>) {
    let Interface { profile, patch_constants, .. } = options.interface;
    // A join phase would read an output of minimum precision back with fewer bits than it was computed with.
    if profile.stage == Stage::Hull
        && patch_constants.iter().all(|row| row.precision == Precision::Full)
        && let Some((body, live)) = bodies.last().zip(liveness.last())
        && let Some(phases) = split_into_phases(Subject { function: &body.function, liveness: live, options })
    {
        let last = liveness.len() - 1;
        liveness.splice(last.., phases.iter().map(|phase| Liveness::of(&phase.function)));
        bodies.splice(last.., phases);
    }
}
