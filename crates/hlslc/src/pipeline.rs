//! The stages of a compilation, in order.

use std::fmt::Write;

use hlslc_base::diagnostic::{Code, Reported};
use hlslc_base::interface::SystemValue;
use hlslc_base::profile::Stage;
use hlslc_base::source::Location;
use hlslc_bytecode::dxbc::Metadata;
use hlslc_ir::{Liveness, Module};
use hlslc_opt::{Finding, PASSES};
use hlslc_syntax::Input;

use crate::{DumpIr, Options, Session, Target, root_signature, settings, vulkan};

const CREATOR: &str = concat!("hlslc ", env!("CARGO_PKG_VERSION"));
pub const INVALID_BYTECODE: Code = Code(8000);
const UNKNOWN_PASS: Code = Code(8001);

/// How often a shader is elaborated again with more of its loops unrolled.
const UNROLLING_ROUNDS: usize = 4;

pub fn compile(input: Input<'_>, options: &Options, session: &mut Session) -> Result<Vec<u8>, Reported> {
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
    let mut ast = hlslc_syntax::parse(input, profile.model, &mut session.sources, &mut session.diagnostics)?;
    let program = hlslc_sema::check(&mut ast, settings::checker(options), &mut session.diagnostics)?;
    let is_other_kind = matches!(profile.stage, Stage::Effect | Stage::Library | Stage::Texture);
    if is_other_kind || profile.is_direct3d9() || profile.is_level9() {
        let message = format!("compiling for {profile} is not built yet");
        return Err(session.diagnostics.error(Code::NOT_BUILT, Location::NONE, message));
    }
    let entry = hlslc_sema::entry(
        &program,
        &ast.names,
        &options.entry_point,
        settings::checker(options),
        &mut session.diagnostics,
    )?;
    let checked = hlslc_lower::Input { program: &program, names: &ast.names, entry: &entry };
    let (mut module, liveness) = optimised(checked, options, session)?;
    if options.target == Target::SpirV {
        return vulkan::from_source((module, liveness), checked, options, session);
    }

    let declare = |(text, location)| {
        root_signature::Declared::parse(&ast.names[text], location, options, &mut session.diagnostics)
    };
    let root_signature = entry.attributes.root_signature.map(declare).transpose()?;
    let chunk = root_signature.as_ref().map(root_signature::Declared::chunk);
    let metadata = Metadata { creator: CREATOR, flags: settings::recorded_flags(options), chunks: chunk.as_slice() };
    let back_end =
        hlslc_d3d::Options { rules: settings::rules(options), flags: settings::global_flags(options), metadata };
    let bytecode = hlslc_d3d::generate(&mut module, &liveness, &back_end, &mut session.diagnostics)?;
    root_signature.iter().try_for_each(|declared| declared.cover(&module.interface, &mut session.diagnostics))?;
    Ok(bytecode)
}

/// Elaborates and optimises an entry point. If that shows that some loops have to be unrolled, it starts again.
fn optimised(
    input: hlslc_lower::Input<'_>,
    options: &Options,
    session: &mut Session,
) -> Result<(Module, Vec<Liveness>), Reported> {
    let mut must_unroll = Vec::new();
    for round in 1.. {
        let mut module =
            hlslc_lower::elaborate(input, &settings::elaborator(options, &must_unroll), &mut session.diagnostics)?;
        session.ir.clear();
        let (liveness, findings) = optimise(&mut module, options, &mut session.ir);

        let unrolled = must_unroll.len();
        for &location in findings.iter().flat_map(|finding| &finding.loops) {
            must_unroll.extend(Some(location).filter(|location| !must_unroll.contains(location)));
        }
        if must_unroll.len() == unrolled || round == UNROLLING_ROUNDS {
            findings.into_iter().for_each(|finding| session.diagnostics.push(finding.diagnostic));
            return session.diagnostics.check().map(|()| (module, liveness));
        }
        findings.into_iter().filter_map(|finding| finding.notice).for_each(|notice| session.diagnostics.push(notice));
    }
    unreachable!("the last round returns")
}

fn optimise(module: &mut Module, options: &Options, dump: &mut String) -> (Vec<Liveness>, Vec<Finding>) {
    if options.dump_ir == DumpIr::EveryPass {
        _ = write!(dump, "; after elaboration\n{module}");
    }
    let inputs = module.interface.inputs.enumerate();
    let uniform_inputs: Vec<_> =
        inputs.filter(|(_, row)| row.system_value == SystemValue::GroupId).map(|(id, _)| id).collect();
    let optimiser = settings::optimiser(options, &uniform_inputs);
    let (mut all_liveness, mut findings) = (Vec::new(), Vec::new());
    for body in &mut module.bodies {
        let liveness = hlslc_opt::optimise(&mut body.function, &optimiser, |pass, function| {
            if options.dump_ir == DumpIr::EveryPass {
                _ = write!(dump, "; after {}\n{function}", pass.name);
            }
        });
        findings.extend(hlslc_opt::check(&body.function, &liveness, &optimiser));
        all_liveness.push(liveness);
    }
    if options.dump_ir == DumpIr::Final {
        _ = write!(dump, "{module}");
    }
    (all_liveness, findings)
}
