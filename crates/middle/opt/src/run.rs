//! The list of passes, and the order of optimising, checking and legalising.

use hlslc_diagnostics::Severity;
use hlslc_ir::{Function, Liveness};
use hlslc_target::Features;

use crate::check::{Finding, check};
use crate::pass::{descriptors, flatten, gradients, hoist, narrow, precise, scopes, simplify};
use crate::subject::{Options, Subject};

pub struct Pass {
    pub name: &'static str,
    /// The back ends, or the shader's meaning, depend on it.
    pub is_required: bool,
    /// Gives the new function, or `None` if there is nothing to do.
    pub run: fn(Subject<'_>) -> Option<Function>,
}

pub const PASSES: [Pass; 10] = [
    Pass { name: "precise", is_required: true, run: precise::run },
    Pass { name: "simplify", is_required: false, run: simplify::run },
    Pass { name: "flatten", is_required: false, run: flatten::run },
    Pass { name: "scopes", is_required: true, run: scopes::run },
    // Removing scopes leaves new branches, and flattening them may leave loop parameters unchanged.
    Pass { name: "flatten", is_required: false, run: flatten::run },
    Pass { name: "parameters", is_required: false, run: simplify::run_on_parameters },
    Pass { name: "narrow", is_required: false, run: narrow::run },
    Pass { name: "descriptors", is_required: true, run: descriptors::run },
    Pass { name: "hoist", is_required: false, run: hoist::run },
    Pass { name: "gradients", is_required: true, run: gradients::run },
];

/// Takes out of optimised code something that a target lacks. Each back end has its own list.
#[derive(Clone, Copy)]
pub struct Step {
    pub name: &'static str,
    pub run: fn(Subject<'_>) -> Result<Function, Vec<Finding>>,
}

/// Runs every pass, and shows `observe` the name and the result of each that did something.
pub fn optimise(
    function: &mut Function,
    options: &Options<'_>,
    mut observe: impl FnMut(&'static str, &Function),
) -> Liveness {
    verify("elaboration", function, Features::all());
    let mut liveness = Liveness::of(function);
    // Where flow has registers of its own, the optional passes too decide what can be compiled.
    let is_skipped =
        |pass: &Pass| !options.target.has_flow_registers && options.skipped.iter().any(|it| it == pass.name);
    for pass in PASSES.iter().filter(|pass| pass.is_required || !is_skipped(pass)) {
        if let Some(rebuilt) = (pass.run)(Subject { function, liveness: &liveness, options }) {
            verify(pass.name, &rebuilt, Features::all());
            (liveness, *function) = (Liveness::of(&rebuilt), rebuilt);
            observe(pass.name, function);
        }
    }
    liveness
}

/// As [`optimise`], then checks the result, and if that finds no error takes the target's `steps`.
pub fn optimise_and_legalise(
    function: &mut Function,
    options: &Options<'_>,
    steps: &[Step],
    findings: &mut Vec<Finding>,
    mut observe: impl FnMut(&'static str, &Function),
) -> Liveness {
    let mut liveness = optimise(function, options, &mut observe);
    findings.extend(check(Subject { function, liveness: &liveness, options }));
    if findings.iter().any(|finding| finding.diagnostic.severity == Severity::Error) {
        return liveness;
    }
    for step in steps {
        match (step.run)(Subject { function, liveness: &liveness, options }) {
            Ok(legal) => (liveness, *function) = (Liveness::of(&legal), legal),
            Err(faults) => {
                findings.extend(faults);
                return liveness;
            }
        }
        verify(step.name, function, Features::all());
        observe(step.name, function);
    }
    verify("legalising", function, options.target.features);
    liveness
}

fn verify(after: &str, function: &Function, allowed: Features) {
    if cfg!(debug_assertions)
        && let Err(fault) = hlslc_ir::verify(function, allowed)
    {
        panic!("after {after}: {fault}");
    }
}
