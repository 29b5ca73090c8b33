//! The Vulkan back end: optimised IR to SPIR-V. `docs/spirv.md` describes the output.
//!
//! `flow` walks each body once. `pack` finds the lanes of each vector operation, which then go together to
//! `arithmetic`, `memory`, `image` or `varyings`. Variables are declared when the code first names them.

mod arithmetic;
mod attributes;
mod bindings;
mod built_ins;
mod context;
mod entry;
mod flow;
mod formats;
mod image;
mod layout;
mod limits;
mod locations;
mod memory;
mod pack;
mod path;
mod ports;
mod resources;
mod values;
mod varyings;
mod writer;

use hlslc_base::diagnostic::{Diagnostics, Reported};
use hlslc_base::interface::RegisterClass;
use hlslc_ir::{Liveness, Module, Rules, mark_usage};

pub use self::attributes::{Attribute, AttributeKind, BAD_ATTRIBUTE};
pub use self::limits::NOT_IN_VULKAN;
pub use self::writer::Version;

/// The `SpecId` of the constant that stands for the render target's sample count.
pub const SAMPLE_COUNT_ID: u32 = 65535;
/// The constant buffer of the uniforms that are declared in none.
pub const GLOBALS: &str = "$Globals";

pub struct Options<'a> {
    pub entry_point: &'a str,
    pub version: Version,
    pub rules: Rules,
    /// The last one that applies counts.
    pub shifts: &'a [Shift],
    /// A resource that names no register gets the one that Direct3D would give it.
    pub shifts_automatic_bindings: bool,
    /// The binding and the set of [`GLOBALS`].
    pub globals_binding: Option<(u32, u32)>,
    /// Rows take their locations in the order of their semantics.
    pub sorts_locations: bool,
    pub inverts_y: bool,
    pub attributes: &'a [Attribute<'a>],
}

/// What is added to a register to make a binding.
#[derive(Clone, Copy, Debug)]
pub struct Shift {
    pub class: RegisterClass,
    /// `None` for every space.
    pub space: Option<u32>,
    pub amount: u32,
}

/// `liveness` has an entry for each of the module's bodies. Rows that have registers keep them as their locations.
pub fn generate(
    mut module: Module,
    mut liveness: Vec<Liveness>,
    options: &Options<'_>,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<u8>, Reported> {
    module.add_pass_through();
    if module.bodies.len() > liveness.len() {
        liveness.insert(0, Liveness::of(&module.bodies[0].function));
    }
    for (body, liveness) in module.bodies.iter().zip(&liveness) {
        mark_usage(&mut module.interface, &body.function, liveness);
    }
    limits::check(&module, &liveness, options, diagnostics);
    attributes::check(&module.interface, options, diagnostics);
    locations::check(&module.interface, options, diagnostics);
    diagnostics.check()?;
    let bindings = bindings::assign(&mut module.interface, options, diagnostics)?;
    Ok(entry::write(&module, &liveness, &bindings, options))
}
