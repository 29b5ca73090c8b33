//! The `hlslc` program: fxc's command line, and subcommands of its own.

mod arguments;
mod build;
mod command;
mod compile;
mod depfile;
mod destination;
mod diff;
mod failure;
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

use self::failure::Failure;

fn main() -> ExitCode {
    let Err(failure) = run() else { return ExitCode::SUCCESS };
    match failure {
        Failure::Shown => {}
        Failure::Message(message) => report::to_standard_error(&format!("hlslc: error: {message}\n")),
        Failure::Status(status) => return status.into(),
    }
    ExitCode::FAILURE
}

fn run() -> Result<(), Failure> {
    let words = std::env::args_os().skip(1).map(|word| word.into_string());
    let words: Result<Vec<_>, _> = words.collect();
    let words = words.map_err(|word| format!("the argument '{}' is not Unicode", word.display()))?;
    match words.first().map(String::as_str) {
        Some("build") => build::run(words),
        Some("reflect") => reflect::run(words),
        Some("diff") => diff::run(words),
        Some("test") => test::run(words),
        _ => compile::run(&arguments::parse(words)?),
    }
}
