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
use smallvec::SmallVec;

use self::declare::resources::Common;
use self::declare::{bindings, locations, subpass};
use self::emit::entry;
use self::options::Unit;
pub use self::options::{Attribute, AttributeKind, GLOBALS, Options, SAMPLE_COUNT_ID};
use self::writer::Writer;

/// `liveness` has an entry for each of the module's bodies. Rows that state a register keep it as their location.
pub struct EntryPoint<'a> {
    pub module: Module,
    pub liveness: Vec<Liveness>,
    pub options: Options<'a>,
}

/// There is one entry point at least. Each declared resource has the same id in all, and their settings are the same.
pub fn generate(entries: &mut [EntryPoint<'_>], diagnostics: &mut Diagnostics) -> Result<Vec<u8>, Reported> {
    for EntryPoint { module, liveness, options } in entries.iter_mut() {
        // Vulkan has no stage that copies control points by itself.
        module.add_pass_through();
        if module.bodies.len() > liveness.len() {
            liveness.insert(0, Liveness::of(&module.bodies[0].function));
        }
        subpass::mark(module, liveness, options);
    }
    let units = entries.iter().map(|EntryPoint { module, liveness, options }| Unit { module, liveness, options });
    let (units, mut placements, mut locations) =
        (units.collect::<SmallVec<[_; 1]>>(), SmallVec::<[_; 1]>::new(), SmallVec::<[_; 1]>::new());
    for &unit in &units {
        let placement = find_usage(unit.module, unit.liveness);
        check::limits(unit, diagnostics);
        check::attributes(&placement, unit.options, diagnostics);
        locations.push(locations::assign(&unit.module.interface, unit.options, diagnostics));
        placements.push(placement);
    }
    diagnostics.check()?;
    let bindings = bindings::assign_all(&units, &mut placements, diagnostics)?;
    let (settings, mut common) = (units[0].options.settings, Common::new(&units));
    let mut writer = Writer::new(settings.environment.spirv_version());
    writer.source(units[0].module.interface.profile.model);
    for (((&unit, placement), bindings), locations) in units.iter().zip(&placements).zip(&bindings).zip(locations) {
        writer = entry::write((writer, &mut common), unit, placement, bindings, locations, diagnostics);
    }
    extensions::check(&writer.extensions, settings, diagnostics);
    diagnostics.check().map(|()| writer.finish())
}
