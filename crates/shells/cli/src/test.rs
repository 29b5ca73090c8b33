//! `hlslc test`: runs `.shader_test` files.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use hlslc_runner::{Failure, Outcome, Own, Route, Script, Target, Vkd3d};

use crate::{input, output};

fn command() -> Command {
    let targets: Vec<_> = Target::ALL.iter().map(|target| target.name()).collect();
    let verdicts = Arg::new("verdicts").long("verdicts").action(ArgAction::SetTrue);
    let paths = Arg::new("path").required(true).num_args(1..).value_parser(value_parser!(PathBuf));
    Command::new("hlslc test")
        .bin_name("hlslc test")
        .about("Runs .shader_test files on a Vulkan driver")
        .arg(Arg::new("target").long("target").value_parser(targets).help("What to compile to (default: every target)"))
        .arg(Arg::new("via").long("via").value_parser(["vkd3d"]).help("What turns bytecode into SPIR-V, if not hlslc"))
        .arg(verdicts.help("Run nothing: check which shaders compile, and the [preproc] sections"))
        .arg(paths.help("Files or folders"))
}

pub fn run(words: Vec<String>) -> Result<ExitCode, String> {
    let arguments = command().get_matches_from(words);
    let (paths, routes) = (scripts(&arguments)?, routes(&arguments)?);
    let (mut passed, mut failed, mut skipped) = (0, 0, 0);
    for path in paths {
        let script = Script::parse(&input::read_text(&path)?);
        for route in &routes {
            let outcomes = match arguments.get_flag("verdicts") {
                true => hlslc_runner::check_verdicts(&script, route.target()),
                false => hlslc_runner::run_isolated(route.as_ref(), &script).map_err(|error| error.to_string())?,
            };
            let label = if routes.len() > 1 { format!("{}: ", route.target().name()) } else { String::new() };
            for outcome in outcomes {
                match outcome {
                    Outcome::Passed => passed += 1,
                    Outcome::Skipped => skipped += 1,
                    Outcome::Failed(failures) => {
                        failed += 1;
                        for Failure { line, message } in failures {
                            let message = message.trim_end().replace('\n', "\n    ");
                            output::print(format!("{}:{line}: {label}{message}\n", path.display()))?;
                        }
                    }
                }
            }
        }
    }
    output::print(format!("{passed} passed, {failed} failed, {skipped} skipped\n"))?;
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn routes(arguments: &ArgMatches) -> Result<Vec<Box<dyn Route>>, String> {
    let (named, is_via) = (arguments.get_one::<String>("target"), arguments.contains_id("via"));
    // Whether a shader compiles, and what another reader makes of it, are questions about bytecode.
    let takes_bytecode = is_via || arguments.get_flag("verdicts");
    let is_wanted =
        |target: &&Target| named.map_or(!takes_bytecode || **target != Target::SpirV, |name| name == target.name());
    let route = |&target| -> Result<Box<dyn Route>, String> {
        match (is_via, target) {
            (false, _) => Ok(Box::new(Own(target))),
            (true, Target::SpirV) => Err("--via needs a target that is bytecode".into()),
            (true, _) => Ok(Box::new(Vkd3d::load(target).map_err(|error| error.to_string())?)),
        }
    };
    Target::ALL.iter().filter(is_wanted).map(route).collect()
}

fn scripts(arguments: &ArgMatches) -> Result<Vec<PathBuf>, String> {
    let mut all = Vec::new();
    for path in arguments.get_many::<PathBuf>("path").into_iter().flatten() {
        let found = hlslc_runner::find_scripts(path).map_err(|error| input::unreadable(path, &error))?;
        if found.is_empty() {
            return Err(format!("'{}' holds no .shader_test file", path.display()));
        }
        all.extend(found);
    }
    Ok(all)
}
