//! The `hlslc` program: the command lines of fxc and DXC, and subcommands of its own.

mod arguments;
mod build;
mod command;
mod compile;
mod depfile;
mod destination;
mod diff;
mod dxc;
mod flags;
mod header;
mod includes;
mod input;
mod output;
mod parts;
mod reflect;
mod report;
mod test;

use std::env;
use std::path::Path;
use std::process::ExitCode;

use hlslc_dxc::Refusal;

use self::command::Syntax;

fn main() -> ExitCode {
    run().unwrap_or_else(|refusal| {
        report::to_standard_error(&format!("hlslc: {refusal}\n"));
        ExitCode::FAILURE
    })
}

/// An error is a message to show. The reason for any other failure has been shown already.
fn run() -> Result<ExitCode, Refusal> {
    let mut words = env::args_os();
    let is_dxc =
        Path::new(&words.next().unwrap_or_default()).file_stem().is_some_and(|it| it.eq_ignore_ascii_case("dxc"));
    let words: Result<Vec<_>, _> = words.map(|word| word.into_string()).collect();
    let words = words.map_err(|word| format!("the argument '{}' is not Unicode", word.display()))?;
    Ok(match words.first().map(String::as_str) {
        _ if is_dxc => compile::run(&arguments::parse(words, Syntax::Dxc)?),
        Some("build") => build::run(words),
        Some("reflect") => reflect::run(words),
        Some("diff") => diff::run(words),
        Some("test") => test::run(words),
        _ => compile::run(&arguments::parse(words, Syntax::Fxc)?),
    }?)
}
