//! A library of Shader Model 6: each member goes through the stages of a shader, and one back end then writes them all.

use std::collections::HashSet;

use hlslc_base::Location;
use hlslc_base::intern::Interner;
use hlslc_diagnostics::message::{library as message, not_built};
use hlslc_diagnostics::{Diagnostic, Reported};
use hlslc_interface::{plain_name, renamed};
use hlslc_lower::Checked;
use hlslc_sema::tree::Program;
use hlslc_target::{Profile, Stage};

use crate::back_end;
use crate::job::{Job, Member, optimised};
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
    let is_exported = |symbol: &str, is_asked| match options.exports[..] {
        [] => is_asked || options.default_linkage == Linkage::External,
        _ => options.exports.iter().any(|(_, own)| is_named(symbol, own)),
    };
    let mut members = hlslc_sema::members(program, names, checker, is_exported, &mut session.diagnostics)?;
    members.retain(|member| !options.exports_shaders_only || member.stage != Stage::Library);
    let (mut compiled, mut ir, mut staged) = (Vec::with_capacity(members.len()), String::new(), options.clone());
    for member in &members {
        let checked = Checked { program, names, entry: &member.entry };
        staged.profile.0 = Profile { stage: member.stage, ..options.profile.0 };
        let code = optimised(Job { checked, options: &staged }, &(back_end.target)(&staged), back_end.steps, session)?;
        ir += &session.ir;
        let symbols = symbols(own_symbol(checked), code.module.interface.routine.is_some(), options);
        compiled.push(Member { checked, code, symbols });
    }
    session.ir = ir;
    check_symbols(&compiled, options).map_err(|error| session.diagnostics.fail(error))?;
    write(program, compiled, options, session)
}

fn own_symbol(checked: Checked<'_>) -> &str {
    checked.program.symbol(checked.entry.function).expect("a member is not internal")
}

fn is_named(symbol: &str, name: &str) -> bool {
    symbol == name || plain_name(symbol) == name
}

/// Those that a function is exported under. A shader that has signatures has only its name.
fn symbols(own: &str, is_routine: bool, options: &Options) -> Vec<String> {
    let spell = |name| if is_routine { renamed(own, plain_name(name)) } else { plain_name(name).into() };
    match options.exports[..] {
        [] => vec![spell(own)],
        _ => options.exports.iter().filter(|(_, it)| is_named(own, it)).map(|(new, _)| spell(new)).collect(),
    }
}

fn check_symbols(members: &[Member<'_>], options: &Options) -> Result<(), Diagnostic> {
    let is_found = |name: &str| members.iter().any(|member| is_named(own_symbol(member.checked), name));
    if let Some((_, name)) = options.exports.iter().find(|(_, own)| !is_found(own)) {
        return Err(message::no_such_export(Location::NONE, name));
    }
    let imports = members.iter().flat_map(|member| member.code.module.interface.imports.iter());
    let mut taken: HashSet<_> = imports.map(|import| &import.symbol).collect();
    for Member { checked, symbols, .. } in members {
        if let Some(symbol) = symbols.iter().find(|symbol| !taken.insert(symbol)) {
            return Err(message::exports_collide(checked.program[checked.entry.function].location, plain_name(symbol)));
        }
    }
    Ok(())
}
