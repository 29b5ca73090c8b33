//! A library of Shader Model 6: each member goes through the stages of a shader, and one back end then writes them all.

use hlslc_base::Location;
use hlslc_base::intern::Interner;
use hlslc_diagnostics::Reported;
use hlslc_diagnostics::message::not_built;
use hlslc_lower::Checked;
use hlslc_sema::tree::Program;
use hlslc_target::Profile;

use crate::back_end;
use crate::job::{Job, optimised};
use crate::options::{Linkage, Options};
use crate::session::Session;

pub fn compile(
    program: &Program,
    names: &Interner,
    checker: &hlslc_sema::Options,
    options: &Options,
    session: &mut Session,
) -> Result<Vec<u8>, Reported> {
    let back_end = back_end::find(options, &mut session.diagnostics)?;
    let Some(write) = back_end.write_library else {
        return Err(session.diagnostics.fail(not_built(Location::NONE, "a library for this target")));
    };
    let is_exported = |_: &str, _: &str, is_asked| is_asked || options.default_linkage == Linkage::External;
    let members = hlslc_sema::members(program, names, checker, is_exported, &mut session.diagnostics)?;
    let (mut compiled, mut ir, mut staged) = (Vec::with_capacity(members.len()), String::new(), options.clone());
    for member in &members {
        let checked = Checked { program, names, entry: &member.entry };
        staged.profile.0 = Profile { stage: member.stage, ..options.profile.0 };
        let code = optimised(Job { checked, options: &staged }, &(back_end.target)(&staged), back_end.steps, session)?;
        ir += &session.ir;
        compiled.push((checked, code));
    }
    session.ir = ir;
    write(compiled, options, session)
}
