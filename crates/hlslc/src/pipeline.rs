//! The stages of a compilation, in order. `translation` has those from bytecode.

use hlslc_base::source::Location;
use hlslc_diagnostics::Reported;
use hlslc_diagnostics::message::api as message;
use hlslc_lower::Checked;
use hlslc_syntax::TranslationUnit;
use hlslc_target::Stage;

use crate::job::Job;
use crate::options::Options;
use crate::session::Session;
use crate::{back_end, members, root_signature, settings};

pub fn compile(input: TranslationUnit<'_>, options: &Options, session: &mut Session) -> Result<Vec<u8>, Reported> {
    let profile = options.profile.0;
    session.diagnostics.leniency = settings::leniency(options);
    settings::check(options).map_err(|error| session.diagnostics.fail(error))?;
    if profile.stage == Stage::RootSignature {
        return root_signature::compile(input, options, session);
    }

    // Preprocess, parse and check.
    let checker = settings::checker(options);
    let name = if profile.is_model_6() { options.dxil.root_signature_macro.as_deref() } else { None };
    let (mut ast, root_signature) =
        hlslc_syntax::parse_with_macro(input, name, &checker.language, &mut session.sources, &mut session.diagnostics);
    session.diagnostics.check()?;
    session.clock.lap("parse");
    let program = hlslc_sema::check(&mut ast, &checker, None, &mut session.diagnostics).program;
    session.diagnostics.check()?;
    // The tree's memory serves the later stages.
    let mut names = { ast }.names;
    session.clock.lap("check");
    match profile.stage {
        #[cfg(feature = "effects")]
        Stage::Effect => crate::effect::compile(&program, &names, options, session),
        #[cfg(not(feature = "effects"))]
        Stage::Effect => Err(session.diagnostics.fail(message::left_out(Location::NONE, "effects"))),
        Stage::Library if profile.is_model_6() => members::compile(&program, &names, &checker, options, session),
        #[cfg(feature = "dxbc")]
        Stage::Library => {
            let exports = hlslc_sema::exports(&program, &names, &checker, &mut session.diagnostics)?;
            crate::library::compile(&program, &names, &exports, options, session)
        }
        #[cfg(not(feature = "dxbc"))]
        Stage::Library => Err(session.diagnostics.fail(message::left_out(Location::NONE, "dxbc"))),
        Stage::Texture => Err(session.diagnostics.fail(message::profile_not_built(Location::NONE, profile))),
        // Elaborate, optimise, legalise and write.
        _ => {
            let mut entry =
                hlslc_sema::entry(&program, &names, &options.entry_point, &checker, &mut session.diagnostics)?;
            if let Some((text, location)) = root_signature {
                entry.attributes.root_signature = Some((names.intern(&text), location));
            }
            let back_end = back_end::find(options, &mut session.diagnostics)?;
            Job { checked: Checked { program: &program, names: &names, entry: &entry }, options }.run(back_end, session)
        }
    }
}
