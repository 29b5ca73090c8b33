//! The stages that one entry point goes through after checking, and what they ask of a back end.

use std::fmt::Write;

use hlslc_diagnostics::{Reported, Severity};
use hlslc_ir::{Function, Liveness, Module};
use hlslc_lower::{Checked, Unrolling};
use hlslc_opt::{Finding, Step};
use hlslc_sema::tree::Program;
use hlslc_target::Target;

use crate::clock::Clock;
use crate::options::{DumpIr, Options};
use crate::session::Session;
use crate::settings;

pub struct BackEnd {
    /// What the elaborator and the optimiser may count on.
    pub target: fn(&Options) -> Target,
    /// They rewrite what the target lacks.
    pub steps: &'static [Step],
    pub write: fn(Job<'_>, Optimised, &mut Session) -> Result<Vec<u8>, Reported>,
    /// Writes the members of a library of Shader Model 6.
    pub write_library: Option<WriteLibrary>,
}

type WriteLibrary = fn(&Program, Vec<Member<'_>>, &Options, &mut Session) -> Result<Vec<u8>, Reported>;

/// A shader or a function of a library.
pub struct Member<'a> {
    pub checked: Checked<'a>,
    pub code: Optimised,
    /// The names that it is exported under.
    pub symbols: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub checked: Checked<'a>,
    pub options: &'a Options,
}

#[cfg_attr(not(any(feature = "dxbc", feature = "d3d9", feature = "dxil", feature = "spirv")), expect(dead_code))]
pub struct Optimised {
    pub module: Module,
    /// Of each body.
    pub liveness: Vec<Liveness>,
}

impl Job<'_> {
    /// Where errors about the whole shader point.
    #[cfg(feature = "d3d9")]
    pub fn location(self) -> hlslc_base::Location {
        self.checked.program[self.checked.entry.function].location
    }

    pub fn run(self, back_end: &BackEnd, session: &mut Session) -> Result<Vec<u8>, Reported> {
        let code = optimised(self, &(back_end.target)(self.options), back_end.steps, session)?;
        (back_end.write)(self, code, session)
    }
}

/// Elaborates, optimises and legalises an entry point. If that shows that some loops have to be unrolled, it starts again.
pub fn optimised(
    Job { checked, options }: Job<'_>,
    target: &Target,
    steps: &[Step],
    session: &mut Session,
) -> Result<Optimised, Reported> {
    let elaborator = settings::elaborator(options, target);
    let Session { diagnostics, ir, clock, budget, .. } = session;
    let (mut liveness, mut findings, mut notices) = (Vec::new(), Vec::<Finding>::new(), Vec::new());
    let module = hlslc_lower::elaborate(checked, &elaborator, budget, diagnostics, |module| {
        clock.lap("elaborate");
        ir.clear();
        (liveness, findings) = optimise(module, options, target, steps, ir, clock);
        clock.lap("analyse");
        let mut requests = Vec::new();
        for Finding { diagnostic, loops, notice } in &mut findings {
            let is_error = diagnostic.severity == Severity::Error;
            let unrolling = if is_error { Unrolling::Required } else { Unrolling::Preferred };
            requests.extend(loops.iter().map(|&site| (site, unrolling)));
            notices.extend(notice.take());
        }
        requests
    });
    notices.into_iter().for_each(|notice| diagnostics.push(notice));
    let module = module?;
    findings.into_iter().for_each(|finding| diagnostics.push(finding.diagnostic));
    diagnostics.check().map(|()| Optimised { module, liveness })
}

fn optimise(
    module: &mut Module,
    options: &Options,
    target: &Target,
    steps: &[Step],
    dump: &mut String,
    clock: &mut Clock,
) -> (Vec<Liveness>, Vec<Finding>) {
    if options.dump_ir == DumpIr::EveryPass {
        _ = write!(dump, "; after elaboration\n{module}");
    }
    let (optimiser, mut findings) = (settings::optimiser(options, target, &module.interface), Vec::new());
    let mut observe = |name, function: &Function| {
        clock.lap(name);
        if options.dump_ir == DumpIr::EveryPass {
            _ = write!(dump, "; after {name}\n{function}");
        }
    };
    let functions = module.bodies.iter_mut().map(|body| &mut body.function);
    let liveness = functions
        .map(|it| hlslc_opt::optimise_and_legalise(it, &optimiser, steps, &mut findings, &mut observe))
        .collect();
    if options.dump_ir == DumpIr::Final {
        _ = write!(dump, "{module}");
    }
    (liveness, findings)
}
