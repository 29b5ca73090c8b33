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

pub use self::lift::{lift, lift_member};
pub use self::options::{Export, Options, Source};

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
    let shader = [Export { symbol: options.entry_name, module, liveness }];
    let code = write::write(&shader, std::slice::from_ref(&declared), None, options);
    let (code, globals) = code.map_err(|error| diagnostics.fail(error))?;
    Ok(parts::finish(code, declared, globals.entries[0], options))
}

/// Gives the container.
pub fn generate_library(
    source: &Source<'_>,
    options: &Options<'_>,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<u8>, Reported> {
    source.members.iter().for_each(|member| check::check(member.module, member.liveness, diagnostics));
    diagnostics.check()?;
    let (mut library, declared) = declare::declare_library(source, options).map_err(|error| diagnostics.fail(error))?;
    let (code, globals) =
        write::write(source.members, &declared, Some(&library), options).map_err(|error| diagnostics.fail(error))?;
    let members = declared.into_iter().zip(source.members);
    library.members = members.map(|(it, export)| declare::member(it.description, &export.module.interface)).collect();
    Ok(parts::finish_library(code, library, &globals, options))
}
