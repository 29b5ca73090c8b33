//! Shader models 4 and 5.

use hlslc_bytecode::dxbc::{GlobalFlags, Metadata};
use hlslc_container::Chunk;
use hlslc_diagnostics::{Diagnostics, Reported};
use hlslc_interface::Placement;
use hlslc_target::Target;

use crate::job::{BackEnd, Job, Optimised};
use crate::options::{Optimization, Options};
use crate::root_signature::Declared;
use crate::settings::{self, CREATOR};
use crate::template::Merger;

pub const BACK_END: BackEnd = BackEnd {
    target: |options| Target::dxbc(options.profile.0),
    steps: &[],
    write: |job, mut code, session| Ok(write(job, &mut code, &mut session.diagnostics)?.0),
    write_library: None,
};

pub fn write<'a>(
    Job { checked, options }: Job<'_>,
    Optimised { module, liveness }: &'a mut Optimised,
    diagnostics: &mut Diagnostics,
) -> Result<(Vec<u8>, Placement<'a>), Reported> {
    let target = &(BACK_END.target)(options);
    let optimiser = settings::optimiser(options, target, &module.interface);
    hlslc_dxbc::split_patch_constants(&mut module.bodies, liveness, &optimiser);
    let merger = options.template.as_ref().map(Merger::new).transpose().map_err(|error| diagnostics.fail(error))?;
    merger.iter().try_for_each(|it| it.merge(&mut module.interface)).map_err(|error| diagnostics.fail(error))?;

    let declare = |(text, location)| Declared::parse(&checked.names[text], location, options, diagnostics);
    let root_signature = checked.entry.attributes.root_signature.map(declare).transpose()?;
    let chunk = root_signature.as_ref().map(Declared::chunk);
    let back_end = generator(options, chunk.as_slice());
    let (bytecode, placement) =
        hlslc_dxbc::generate(module, liveness, &back_end).map_err(|error| diagnostics.fail(error))?;
    root_signature.iter().try_for_each(|declared| declared.cover(&placement, diagnostics))?;
    merger.iter().try_for_each(|it| it.check(&placement)).map_err(|error| diagnostics.fail(error))?;
    Ok((bytecode, placement))
}

pub fn generator<'a>(options: &Options, chunks: &'a [Chunk<'a>]) -> hlslc_dxbc::Options<'a> {
    let metadata = Metadata { creator: CREATOR, flags: settings::recorded_flags(options), chunks };
    hlslc_dxbc::Options { rules: settings::rules(options), flags: global_flags(options), metadata }
}

fn global_flags(options: &Options) -> GlobalFlags {
    let mut flags = GlobalFlags::empty();
    flags.set(GlobalFlags::REFACTORING_ALLOWED, !options.ieee_strict);
    flags.set(GlobalFlags::SKIP_OPTIMIZATION, options.optimization == Optimization::Disabled);
    flags.set(GlobalFlags::ALL_RESOURCES_BOUND, options.all_resources_bound);
    flags
}
