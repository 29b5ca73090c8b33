//! The Vulkan back end: optimised IR to SPIR-V. `docs/spirv.md` describes the output.

mod address;
mod check;
mod code;
mod declare;
pub mod decode;
mod emit;
mod extensions;
mod kind;
mod lanes;
mod options;
mod path;
mod peephole;
mod writer;

use hlslc_diagnostics::{Diagnostics, Reported};
use hlslc_ir::{Liveness, Module, find_usage};

use self::declare::{bindings, locations, subpass};
use self::emit::entry;
use self::options::Unit;
pub use self::options::{Attribute, AttributeKind, GLOBALS, Options, SAMPLE_COUNT_ID};

/// `liveness` has an entry for each of the module's bodies. Rows that state a register keep it as their location.
pub fn generate(
    mut module: Module,
    mut liveness: Vec<Liveness>,
    options: &Options<'_>,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<u8>, Reported> {
    // Vulkan has no stage that copies control points by itself.
    module.add_pass_through();
    if module.bodies.len() > liveness.len() {
        liveness.insert(0, Liveness::of(&module.bodies[0].function));
    }
    subpass::mark(&mut module, &liveness, options);
    let unit = Unit { module: &module, liveness: &liveness, options };
    let mut placement = find_usage(&module, &liveness);
    check::limits(unit, diagnostics);
    check::attributes(&placement, options, diagnostics);
    let locations = locations::assign(&module.interface, options, diagnostics);
    diagnostics.check()?;
    let bindings = bindings::assign(unit, &mut placement, diagnostics)?;
    let words = entry::write(unit, &placement, &bindings, locations, diagnostics);
    diagnostics.check().map(|()| words)
}
