//! The stages of a compilation, in order.

use std::fmt::Write;

use hlslc_base::source::Location;
use hlslc_bytecode::dxbc::Metadata;
use hlslc_diagnostics::{Code, Reported, Severity};
use hlslc_interface::Precision;
use hlslc_ir::{Function, Liveness, Module};
use hlslc_lower::Unrolling;
use hlslc_opt::{Finding, PASSES, Step, Subject};
use hlslc_syntax::TranslationUnit;
use hlslc_target::Stage;

use crate::clock::Clock;
use crate::{DumpIr, Options, Session, Target, direct3d9, effect, root_signature, settings, vulkan};

pub const CREATOR: &str = concat!("hlslc ", env!("CARGO_PKG_VERSION"));
pub const INVALID_BYTECODE: Code = Code(8000);
const UNKNOWN_PASS: Code = Code(8001);

pub fn compile(input: TranslationUnit<'_>, options: &Options, session: &mut Session) -> Result<Vec<u8>, Reported> {
    let profile = options.profile.0;
    if let Some(name) =
        options.skip_passes.iter().find(|&name| PASSES.iter().all(|it| it.name != name || it.is_required))
    {
        return Err(session.diagnostics.error(
            UNKNOWN_PASS,
            Location::NONE,
            format!("'{name}' is no pass that can be skipped"),
        ));
    }
    if options.target == Target::SpirV {
        vulkan::check_profile(profile, session)?;
    }
    if profile.stage == Stage::RootSignature {
        return root_signature::compile(input, options, session);
    }
    let checker = settings::checker(options);
    let mut ast = hlslc_syntax::parse(input, &checker.language, &mut session.sources, &mut session.diagnostics);
    session.diagnostics.check()?;
    session.clock.lap("parse");
    let program = hlslc_sema::check(&mut ast, &checker, None, &mut session.diagnostics).program;
    session.diagnostics.check()?;
    // The tree's memory serves the later stages.
    let names = { ast }.names;
    session.clock.lap("check");
    if profile.stage == Stage::Effect {
        return effect::compile(&program, &names, options, session);
    }
    if matches!(profile.stage, Stage::Library | Stage::Texture) {
        let message = format!("compiling for {profile} is not built yet");
        return Err(session.diagnostics.error(Code::NOT_BUILT, Location::NONE, message));
    }
    let entry = hlslc_sema::entry(&program, &names, &options.entry_point, &checker, &mut session.diagnostics)?;
    shader(hlslc_lower::Checked { program: &program, names: &names, entry: &entry }, options, session)
}

/// The stages after checking.
pub fn shader(
    checked: hlslc_lower::Checked<'_>,
    options: &Options,
    session: &mut Session,
) -> Result<Vec<u8>, Reported> {
    let profile = options.profile.0;
    if profile.is_direct3d9() {
        return direct3d9::compile(checked, options, session);
    }
    let target = &settings::target(options);
    let (mut module, mut liveness) = optimised(checked, options, target, &[], session)?;
    if options.target == Target::SpirV {
        return vulkan::from_source((module, liveness), checked, options, session);
    }

    split_patch_constants(&mut module, &mut liveness, target, options);
    let declare = |(text, location)| {
        root_signature::Declared::parse(&checked.names[text], location, options, &mut session.diagnostics)
    };
    let root_signature = checked.entry.attributes.root_signature.map(declare).transpose()?;
    let chunk = root_signature.as_ref().map(root_signature::Declared::chunk);
    let metadata = Metadata { creator: CREATOR, flags: settings::recorded_flags(options), chunks: chunk.as_slice() };
    let back_end =
        hlslc_dxbc::Options { rules: settings::rules(options), flags: settings::global_flags(options), metadata };
    let (bytecode, placement) =
        hlslc_dxbc::generate(&module, &liveness, &back_end).map_err(|error| session.diagnostics.fail(error))?;
    root_signature.iter().try_for_each(|declared| declared.cover(&placement, &mut session.diagnostics))?;
    if profile.is_level9() {
        return direct3d9::add_level9(&bytecode, &placement, checked, options, session);
    }
    Ok(bytecode)
}

/// Replaces a hull shader's patch-constant function, which is its last body, by fork and join phases.
fn split_patch_constants(
    module: &mut Module,
    liveness: &mut Vec<Liveness>,
    target: &hlslc_target::Target,
    options: &Options,
) {
    // A join phase would read an output of minimum precision back with fewer bits than it was computed with.
    if options.profile.0.stage == Stage::Hull
        && module.interface.patch_constants.iter().all(|row| row.precision == Precision::Full)
        && let Some((body, live)) = module.bodies.last().zip(liveness.last())
        && let options = &settings::optimiser(options, target, &module.interface)
        && let Some(phases) =
            hlslc_opt::split_into_phases(Subject { function: &body.function, liveness: live, options })
    {
        let last = liveness.len() - 1;
        liveness.splice(last.., phases.iter().map(|phase| Liveness::of(&phase.function)));
        module.bodies.splice(last.., phases);
    }
}

/// Elaborates, optimises and legalises an entry point. If that shows that some loops have to be unrolled, it starts again.
pub fn optimised(
    input: hlslc_lower::Checked<'_>,
    options: &Options,
    target: &hlslc_target::Target,
    steps: &[Step],
    session: &mut Session,
) -> Result<(Module, Vec<Liveness>), Reported> {
    let elaborator = settings::elaborator(options, target);
    let Session { diagnostics, ir, clock, budget, .. } = session;
    let (mut liveness, mut findings, mut notices) = (Vec::new(), Vec::<Finding>::new(), Vec::new());
    let module = hlslc_lower::elaborate(input, &elaborator, budget, diagnostics, |module| {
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
    diagnostics.check().map(|()| (module, liveness))
}

fn optimise(
    module: &mut Module,
    options: &Options,
    target: &hlslc_target::Target,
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
            _ = write!(
                dump,
                "; after {name}
{function}"
            );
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
