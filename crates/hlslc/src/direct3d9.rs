//! The end of the pipeline for shader models 1 to 3, and for the second program of a level 9 shader.

use hlslc_base::capabilities::Capabilities;
use hlslc_base::diagnostic::{Diagnostics, Reported};
use hlslc_base::interface::Interface;
use hlslc_bytecode::d3d9::ConstantTable;
use hlslc_bytecode::dxbc::{Chunk, Container, Tag};
use hlslc_d3d::d3d9::{self, Input};

use crate::pipeline::{CREATOR, optimised};
use crate::{Options, Session, settings};

/// fxc records this flag (`D3DCOMPILE_NO_PRESHADER`) for every shader outside an effect.
const NO_PRESHADER: u32 = 1 << 8;

pub fn compile(checked: hlslc_lower::Input<'_>, options: &Options, session: &mut Session) -> Result<Vec<u8>, Reported> {
    let flags = settings::recorded_flags(options) | NO_PRESHADER;
    let table = ConstantTable { creator: CREATOR.to_owned(), flags, ..ConstantTable::default() };
    run(checked, None, options, session, |input, diagnostics| d3d9::generate(input, table, diagnostics))
}

/// Compiles the entry point again, for Direct3D 9, and puts that first in the container. `interface` is the container's.
pub fn add_level9(
    bytecode: &[u8],
    interface: &Interface,
    checked: hlslc_lower::Input<'_>,
    options: &Options,
    session: &mut Session,
) -> Result<Vec<u8>, Reported> {
    let data = &run(checked, Some(interface), options, session, d3d9::generate_level9)?;
    let mut container = Container::read(bytecode).expect("the container has just been written");
    container.chunks.insert(0, Chunk { tag: Tag::LEVEL_9, data });
    Ok(container.to_bytes())
}

fn run(
    checked: hlslc_lower::Input<'_>,
    interface: Option<&Interface>,
    options: &Options,
    session: &mut Session,
    generate: impl FnOnce(Input<'_>, &mut Diagnostics) -> Result<Vec<u8>, Reported>,
) -> Result<Vec<u8>, Reported> {
    let capabilities = Capabilities::of(options.profile.0).expect("the profile has a Direct3D 9 program");
    let (module, liveness) = optimised(checked, options, Some(capabilities), session)?;
    let input = Input {
        function: &module.bodies[0].function,
        liveness: &liveness[0],
        interface: interface.unwrap_or(&module.interface),
        capabilities: &capabilities,
        is_partial_precision: options.partial_precision,
        location: checked.program[checked.entry.function].location,
    };
    generate(input, &mut session.diagnostics)
}
