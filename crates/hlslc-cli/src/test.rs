//! `hlslc test`: runs `.shader_test` files.

use std::fs;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use hlslc_runner::{Outcome, Route, Script, Target, Vkd3d};

use crate::{Failure, output};

fn command() -> Command {
    let choice = |name: &'static str, values: &'static [&'static str]| {
        Arg::new(name).long(name).value_parser(values.to_vec()).default_value(values[0])
    };
    Command::new("hlslc test")
        .bin_name("hlslc test")
        .about("Runs .shader_test files on a Vulkan driver")
        .arg(choice("target", &["dxbc"]).help("What the shaders are compiled to"))
        .arg(choice("via", &["vkd3d"]).help("What turns bytecode into SPIR-V"))
        .arg(
            Arg::new("verdicts")
                .long("verdicts")
                .action(ArgAction::SetTrue)
                .help("Run nothing: check which shaders compile, and the [preproc] sections"),
        )
        .arg(
            Arg::new("path").required(true).num_args(1..).value_parser(value_parser!(PathBuf)).help("Files or folders"),
        )
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    skipped: usize,
}

impl Tally {
    fn add(&mut self, path: &Path, outcome: Outcome) -> Result<(), String> {
        match outcome {
            Outcome::Passed => self.passed += 1,
            Outcome::Skipped => self.skipped += 1,
            Outcome::Failed(failures) => {
                self.failed += 1;
                for failure in failures {
                    let message = failure.message.trim_end().replace('\n', "\n    ");
                    output::print(format!("{}:{}: {message}\n", path.display(), failure.line).as_bytes())?;
                }
            }
        }
        Ok(())
    }
}

/// The first word is the subcommand's name.
pub fn run(words: Vec<String>) -> Result<(), Failure> {
    let arguments = command().get_matches_from(words);
    let paths = scripts(&arguments)?;
    let route = if arguments.get_flag("verdicts") { None } else { Some(route()?) };
    let mut tally = Tally::default();
    for path in paths {
        let text = fs::read(&path).map_err(|error| format!("cannot read '{}': {error}", path.display()))?;
        let script = Script::parse(&String::from_utf8_lossy(&text));
        let outcomes = match &route {
            Some(route) => hlslc_runner::run_isolated(route.as_ref(), &script).map_err(|error| error.to_string())?,
            None => hlslc_runner::check_verdicts(&script, Target::Dxbc),
        };
        outcomes.into_iter().try_for_each(|outcome| tally.add(&path, outcome))?;
    }
    let Tally { passed, failed, skipped } = tally;
    output::print(format!("{passed} passed, {failed} failed, {skipped} skipped\n").as_bytes())?;
    if failed == 0 { Ok(()) } else { Err(Failure::Shown) }
}

fn route() -> Result<Box<dyn Route>, String> {
    Ok(Box::new(Vkd3d::load().map_err(|error| error.to_string())?))
}

fn scripts(arguments: &ArgMatches) -> Result<Vec<PathBuf>, String> {
    let mut all = Vec::new();
    for path in arguments.get_many::<PathBuf>("path").into_iter().flatten() {
        let found =
            hlslc_runner::find_scripts(path).map_err(|error| format!("cannot read '{}': {error}", path.display()))?;
        if found.is_empty() {
            return Err(format!("'{}' holds no .shader_test file", path.display()));
        }
        all.extend(found);
    }
    Ok(all)
}
