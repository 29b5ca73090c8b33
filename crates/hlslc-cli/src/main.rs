//! The `hlslc` program: fxc's command line, and subcommands of its own.

mod arguments;
mod compile;
mod flags;
mod formats;
mod output;
mod report;
mod test;

use std::process::ExitCode;

/// Why the program ends with status 1.
#[derive(Debug)]
enum Failure {
    /// What went wrong has been shown.
    Shown,
    Message(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Message(message)
    }
}

fn main() -> ExitCode {
    let Err(failure) = run() else { return ExitCode::SUCCESS };
    if let Failure::Message(message) = failure {
        report::to_standard_error(&format!("hlslc: error: {message}\n"));
    }
    ExitCode::FAILURE
}

fn run() -> Result<(), Failure> {
    let words = std::env::args_os().skip(1).map(|word| word.into_string());
    let words: Result<Vec<_>, _> = words.collect();
    let words = words.map_err(|word| format!("the argument '{}' is not Unicode", word.display()))?;
    match words.first().map(String::as_str) {
        Some("test") => test::run(words),
        _ => compile::run(&arguments::parse(words)?),
    }
}
