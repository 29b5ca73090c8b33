//! The Vulkan back end: optimised IR to SPIR-V. `docs/spirv.md` describes the output.
//!
//! `flow` walks each body once. It gathers the lanes of each vector operation into a pack, and hands the pack to
//! `arithmetic`, `memory`, `image` or `varyings`. Variables are declared when the code first names them.

mod arithmetic;
mod bindings;
mod context;
mod entry;
mod flow;
mod image;
mod layout;
mod limits;
mod memory;
mod path;
mod ports;
mod resources;
mod values;
mod varyings;
mod writer;

use hlslc_base::diagnostic::{Diagnostics, Reported};
use hlslc_base::interface::RegisterClass;
use hlslc_base::source::Location;
use hlslc_ir::{Liveness, Module, Rules, mark_usage};

pub use self::limits::NOT_IN_VULKAN;

/// The `SpecId` of the constant that stands for the render target's sample count.
pub const SAMPLE_COUNT_ID: u32 = 65535;

pub struct Options<'a> {
    pub entry_point: &'a str,
    /// The minor number of the SPIR-V version, 3 to 6.
    pub version: u32,
    pub rules: Rules,
    /// The last one that applies counts.
    pub shifts: &'a [Shift],
    /// A resource that names no register gets the one that Direct3D would give it.
    pub shifts_automatic_bindings: bool,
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

/// A `[[vk::...]]` attribute.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    /// The place of the resource, or of the signature row's semantic.
    pub subject: Location,
    /// The name of the variable, if it lies in `$Globals`.
    pub global: Option<&'a str>,
    pub kind: AttributeKind<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeKind<'a> {
    Binding { binding: u32, set: u32 },
    CounterBinding(u32),
    Location(u32),
    Index(u32),
    PushConstant,
    ConstantId(u32),
    ImageFormat(&'a str),
    PointSize,
}

impl<'a> Options<'a> {
    fn attributes_at(&self, subject: Location) -> impl Iterator<Item = AttributeKind<'a>> + use<'a> {
        self.attributes.iter().filter(move |it| it.subject == subject && it.global.is_none()).map(|it| it.kind)
    }

    fn global_attribute(&self, name: &str) -> Option<AttributeKind<'a>> {
        self.attributes.iter().find(|it| it.global == Some(name)).map(|it| it.kind)
    }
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
    limits::check(&module, &liveness, options, diagnostics)?;
    let bindings = bindings::assign(&mut module.interface, options, diagnostics)?;
    Ok(entry::write(&module, &liveness, &bindings, options))
}
