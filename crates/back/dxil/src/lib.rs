//! Shader Model 6 for Direct3D 12: optimised IR to DXIL, and DXIL back to IR. `docs/dxil.md` describes the output.

mod call;
mod check;
pub mod declare;
pub mod description;
pub mod immediate;
mod lift;
pub mod listing;
mod metadata;
pub mod operation;
mod options;
pub mod parts;
mod write;

use hlslc_diagnostics::{Diagnostics, Reported};
use hlslc_ir::{Liveness, Module};

pub use self::lift::lift;
pub use self::options::Options;

/// Gives the container. `liveness` has an entry for each of the module's bodies.
pub fn generate(
    module: &Module,
    liveness: &[Liveness],
    options: &Options<'_>,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<u8>, Reported> {
    check::check(module, liveness, diagnostics);
    diagnostics.check()?;
    let declared = declare::declare(module, liveness, options).map_err(|error| diagnostics.fail(error))?;
    let (code, entries) =
        write::write(module, liveness, &declared, options).map_err(|error| diagnostics.fail(error))?;
    Ok(parts::finish(code, declared, entries, options))
}
