//! The Vulkan back end: optimised IR to SPIR-V. `docs/spirv.md` describes the output.
//!
//! `flow` walks each body once. `pack` finds the lanes of each vector operation, which then go together to
//! `arithmetic`, `memory`, `image` or `varyings`. Variables are declared when the code first names them:
//! by `ports`, or by `resources` with the `blocks` of buffers.

mod address;
mod arithmetic;
mod attributes;
mod bindings;
mod blocks;
mod built_ins;
mod context;
mod declarer;
pub mod decode;
mod entry;
mod extensions;
mod flow;
mod formats;
mod image;
mod layout;
mod limits;
mod locations;
mod memory;
mod pack;
mod packing;
mod path;
mod ports;
mod resources;
mod ruler;
mod settings;
mod values;
mod varyings;
mod writer;

use hlslc_diagnostics::{Diagnostics, Reported};
use hlslc_ir::{Liveness, Module, Rules, mark_usage};

pub use self::attributes::{Attribute, AttributeKind, BAD_ATTRIBUTE};
pub use self::limits::NOT_IN_VULKAN;
pub use self::settings::{BindingShift, BufferLayout, RegisterBinding, RegisterType, SpirvOptions, VulkanVersion};

/// The `SpecId` of the constant that stands for the render target's sample count.
pub const SAMPLE_COUNT_ID: u32 = 65535;
/// The constant buffer of the uniforms that are declared in none.
pub const GLOBALS: &str = "$Globals";

pub struct Options<'a> {
    pub settings: &'a SpirvOptions,
    pub entry_point: &'a str,
    pub rules: Rules,
    /// The module comes from bytecode, which says nothing of its author's hints.
    pub is_translation: bool,
    /// Some field has a `[[vk::offset]]`.
    pub states_offsets: bool,
    pub attributes: &'a [Attribute<'a>],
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
    let locations = locations::assign(&module.interface, options, diagnostics);
    diagnostics.check()?;
    let bindings = bindings::assign(&mut module, &liveness, options, diagnostics)?;
    let words = entry::write(&module, &liveness, &bindings, &locations, options, diagnostics);
    diagnostics.check().map(|()| words)
}
