//! Shader models 1 to 3.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use hlslc_base::source::Position;
use hlslc_base::{Location, SourceMap};
use hlslc_bytecode::CompileFlags;
use hlslc_bytecode::d3d9::ConstantTable;
use hlslc_d3d9::{STEPS, Unit};
use hlslc_diagnostics::message::d3d9::counts_slots;
use hlslc_diagnostics::message::notes;
use hlslc_diagnostics::{Diagnostic, Reported};
use hlslc_interface::Placement;
use hlslc_target::{Capabilities, Target};

use crate::job::{BackEnd, Job, Optimised, optimised};
use crate::options::Options;
use crate::session::Session;
use crate::settings::{self, CREATOR};

pub const BACK_END: BackEnd = BackEnd {
    target: |options| Target::direct3d9(options.profile.0, &capabilities(options)),
    steps: STEPS,
    // fxc records this flag for every shader outside an effect.
    write: |job, code, session| fit(job, code, session, |legal| legal.generate(CompileFlags::NO_PRESHADER)),
    write_library: None,
};

fn capabilities(options: &Options) -> Capabilities {
    Capabilities::of(options.profile.0).expect("the profile has a Direct3D 9 program")
}

/// Gives what `generate` makes of the code. If that fails, it may have a second try at other code.
pub fn fit(
    job: Job<'_>,
    code: Optimised,
    session: &mut Session,
    generate: impl Fn(&mut Legal<'_>) -> Result<Vec<u8>, Diagnostic>,
) -> Result<Vec<u8>, Reported> {
    let mut legal = Legal { job, code, capabilities: capabilities(job.options) };
    let mut bytes = generate(&mut legal);
    if bytes.is_err()
        && let Some(other) = hlslc_d3d9::fallback(&legal.code.module.bodies[0].function, legal.capabilities)
    {
        legal.capabilities = other;
        legal.code = optimised(job, &legal.target(), STEPS, session)?;
        bytes = generate(&mut legal);
    }
    bytes.map_err(|refusal| session.diagnostics.fail(with_busiest_lines(refusal, &legal.code, &session.sources.map)))
}

/// Tells a shader that has too many instructions where most of them come from. A group becomes about one for each opcode.
fn with_busiest_lines(mut error: Diagnostic, code: &Optimised, sources: &SourceMap) -> Diagnostic {
    const MOST_SHOWN: usize = 5;
    if !counts_slots(&error) {
        return error;
    }
    let (function, mut seen, mut lines) = (&code.module.bodies[0].function, HashSet::new(), BTreeMap::new());
    for value in function.values().filter(|&it| code.liveness[0].is_live(it) && function[it].op.cost() > 0) {
        if !function[value].is_free()
            && let Some(Position { file, line, .. }) = sources.position(function.location(value))
            && seen.insert((function.group(value), function[value].op))
        {
            lines.entry((file, line)).or_insert((0, function.location(value))).0 += 1;
        }
    }
    let mut lines: Vec<(usize, Location)> = lines.into_values().collect();
    lines.sort_by_key(|&(count, _)| Reverse(count));
    lines
        .iter()
        .take(MOST_SHOWN)
        .for_each(|&(count, at)| error.add(notes::busy_line(at, (100 * count / seen.len()).max(1))));
    error
}

/// An entry point, optimised and legalised.
pub struct Legal<'a> {
    pub job: Job<'a>,
    pub code: Optimised,
    capabilities: Capabilities,
}

impl Legal<'_> {
    pub fn target(&self) -> Target {
        Target::direct3d9(self.job.options.profile.0, &self.capabilities)
    }

    pub fn unit<'a>(&'a self, placement: &'a Placement<'a>) -> Unit<'a> {
        Unit {
            function: &self.code.module.bodies[0].function,
            liveness: &self.code.liveness[0],
            interface: placement.interface,
            placement,
            capabilities: &self.capabilities,
            is_partial_precision: self.job.options.partial_precision,
            location: self.job.location(),
        }
    }

    pub fn generate(&self, flags: CompileFlags) -> Result<Vec<u8>, Diagnostic> {
        let flags = settings::recorded_flags(self.job.options) | flags.bits();
        let table = ConstantTable { creator: CREATOR.to_owned(), flags, ..ConstantTable::default() };
        hlslc_d3d9::generate(self.unit(&Placement::new(&self.code.module.interface)), table)
    }
}
