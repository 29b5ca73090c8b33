//! A level 9 shader is DXBC, with the entry point compiled again for Direct3D 9 as its first chunk.

use hlslc_container::{Chunk, Container, Tag};
use hlslc_diagnostics::Reported;
use hlslc_interface::Placement;

use super::{d3d9, dxbc};
use crate::job::{BackEnd, Job, Optimised, optimised};
use crate::session::Session;

/// In fxc's order. Reflection data and signatures follow.
const FIRST_CHUNKS: [Tag; 5] = [Tag::LEVEL_9, Tag::CODE, Tag::EXTENDED_CODE, Tag::STATISTICS, Tag::FEATURES];

pub const BACK_END: BackEnd = BackEnd { write, ..dxbc::BACK_END };

fn write(job: Job<'_>, mut code: Optimised, session: &mut Session) -> Result<Vec<u8>, Reported> {
    let (bytecode, placement) = dxbc::write(job, &mut code, &mut session.diagnostics)?;
    if !job.options.relaxed {
        hlslc_d3d9::check_level9(&placement).map_err(|error| session.diagnostics.fail(error))?;
    }
    let data = &second_program(job, &placement, session)?;
    let mut container = Container::read(&bytecode).expect("the container has just been written");
    container.chunks.insert(0, Chunk { tag: Tag::LEVEL_9, data });
    container.chunks.sort_by_key(|chunk| FIRST_CHUNKS.iter().position(|&tag| tag == chunk.tag).unwrap_or(usize::MAX));
    Ok(container.to_bytes())
}

/// The contents of the chunk. `placement` is that of the first program.
pub fn second_program(job: Job<'_>, placement: &Placement<'_>, session: &mut Session) -> Result<Vec<u8>, Reported> {
    let code = optimised(job, &(d3d9::BACK_END.target)(job.options), d3d9::BACK_END.steps, session)?;
    d3d9::fit(job, code, session, |legal| hlslc_d3d9::generate_level9(legal.unit(placement)))
}
