//! The `hlslc` program: fxc's command line, and subcommands of its own.

mod arguments;
mod build;
mod command;
mod compile;
mod depfile;
mod destination;
mod diff;
mod flags;
mod header;
mod includes;
mod input;
mod output;
mod parts;
mod reflect;
mod report;
mod test;

use std::process::ExitCode;

fn main() -> ExitCode {
    run().unwrap_or_else(|message| {
        report::to_standard_error(&format!("hlslc: error: {message}\n"));
        ExitCode::FAILURE
    })
}

/// An error is a message to show. The reason for any other failure has been shown already.
fn run() -> Result<ExitCode, String> {
    let words: Result<Vec<_>, _> = std::env::args_os().skip(1).map(|word| word.into_string()).collect();
    let words = words.map_err(|word| format!("the argument '{}' is not Unicode", word.display()))?;
    match words.first().map(String::as_str) {
        Some("build") => build::run(words),
        Some("reflect") => reflect::run(words),
        Some("diff") => diff::run(words),
        Some("test") => test::run(words),
        _ => compile::run(&arguments::parse(words)?),
    }
}
