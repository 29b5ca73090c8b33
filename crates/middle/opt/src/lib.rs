//! The optimiser: a fixed list of passes, each of which reads one function and builds another.
//!
//! Folding, value numbering and store forwarding happen in the builder, and dead code is never copied, so every pass
//! does those too. A pass first makes a plan, and is skipped if the plan is empty.

mod check;
mod direct3d9;
mod flatten;
mod gradients;
mod hoist;
mod phases;
mod precise;
mod rebuild;
mod scopes;
mod simplify;
mod uniformity;

use hlslc_interface::VaryingId;
use hlslc_ir::{Function, Hint, Liveness, Rules};
use hlslc_target::{Features, Profile};

pub use self::check::{Finding, check};
pub use self::direct3d9::{Direct3d9, legalise, read_precomputed};
pub use self::phases::split_into_phases;
use self::rebuild::Input;
pub use self::uniformity::uniform_inputs;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub profile: Profile,
    /// Set where the code is for Direct3D 9, as a level 9 shader's second program is.
    pub direct3d9: Option<Direct3d9<'a>>,
    pub rules: Rules,
    /// What to do with a branch that has no hint of its own.
    pub default_hint: Hint,
    /// Allow what fxc refuses for no good reason.
    pub relaxed: bool,
    /// The target can pick an element of an array of resources at run time.
    pub indexes_resources: bool,
    /// A barrier in varying flow is an error.
    pub checks_barriers: bool,
    /// A loop that keeps a pixel from its neighbours' gradients is unrolled, or reported.
    pub checks_gradients: bool,
    /// See [`uniform_inputs`].
    pub uniform_inputs: &'a [VaryingId],
    /// The names of passes to leave out.
    pub skipped: &'a [String],
}

pub struct Pass {
    pub name: &'static str,
    /// The back ends, or the shader's meaning, depend on it.
    pub is_required: bool,
    run: fn(Input<'_>) -> Option<Function>,
}

pub const PASSES: [Pass; 8] = [
    Pass { name: "precise", is_required: true, run: precise::run },
    Pass { name: "simplify", is_required: false, run: simplify::run },
    Pass { name: "flatten", is_required: false, run: flatten::run },
    Pass { name: "scopes", is_required: true, run: scopes::run },
    // Removing scopes leaves new branches, and flattening them may leave loop parameters unchanged.
    Pass { name: "flatten", is_required: false, run: flatten::run },
    Pass { name: "parameters", is_required: false, run: simplify::run_on_parameters },
    Pass { name: "hoist", is_required: false, run: hoist::run },
    Pass { name: "gradients", is_required: true, run: gradients::run },
];

impl Pass {
    /// The new function, or `None` if there is nothing to do.
    pub fn run(&self, function: &Function, liveness: &Liveness, options: &Options<'_>) -> Option<Function> {
        (self.run)(Input { function, liveness, options })
    }
}

/// Runs every pass, and shows `observe` the result of each that did something.
pub fn optimise(function: &mut Function, options: &Options<'_>, mut observe: impl FnMut(&Pass, &Function)) -> Liveness {
    verify("elaboration", function);
    let mut liveness = Liveness::of(function);
    for pass in PASSES.iter().filter(|pass| {
        pass.is_required || options.direct3d9.is_some() || !options.skipped.iter().any(|name| name == pass.name)
    }) {
        if let Some(rebuilt) = pass.run(function, &liveness, options) {
            *function = rebuilt;
            verify(pass.name, function);
            liveness = Liveness::of(function);
            observe(pass, function);
        }
    }
    liveness
}

fn verify(after: &str, function: &Function) {
    if cfg!(debug_assertions)
        && let Err(fault) = hlslc_ir::verify(function, Features::all())
    {
        panic!("after {after}: {fault}");
    }
}
