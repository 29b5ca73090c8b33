//! `hlslc test`: runs `.shader_test` and `.test` files.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use hlslc_runner::{Dxc, Dxil, Failure, Model6, OffloadTest, Outcome, Own, Route, Script, Target, Toolchain, Vkd3d};

use crate::{input, output};

const NO_BYTECODE: &str = "--via needs a target that is bytecode";

fn command() -> Command {
    let targets: Vec<_> = Target::ALL.iter().chain([&Target::Dxil]).map(|target| target.name()).collect();
    let (option, switch) =
        (|name| Arg::new(name).long(name), |name| Arg::new(name).long(name).action(ArgAction::SetTrue));
    let paths = Arg::new("path").required(true).num_args(1..).value_parser(value_parser!(PathBuf));
    let compiler = option("compiler").value_name("program").value_parser(value_parser!(PathBuf));
    Command::new("hlslc test")
        .bin_name("hlslc test")
        .about("Runs .shader_test and .test files on a Vulkan driver")
        .arg(option("target").value_parser(targets).help("What to compile to (default: every target but dxil)"))
        .arg(option("model").value_parser(["6"]).help("Run .shader_test files at Shader Model 6"))
        .arg(option("via").value_parser(["vkd3d"]).help("What turns bytecode into SPIR-V, if not hlslc"))
        .arg(compiler.help("What compiles Shader Model 6, if not hlslc. It takes DXC's command line"))
        .arg(switch("verdicts").help("Run nothing: check which shaders compile, and the [preproc] sections"))
        .arg(switch("verbose").help("Print each test that passes too"))
        .arg(paths.help("Files or folders"))
}

#[derive(Default)]
struct Tally {
    is_verbose: bool,
    passed: usize,
    failed: usize,
    skipped: usize,
}

impl Tally {
    /// `line` is where the test starts, if that is known.
    fn add(&mut self, path: &Path, line: Option<usize>, label: &str, outcome: Outcome) -> Result<(), String> {
        let (count, remarks, label) = match outcome {
            Outcome::Passed => {
                let remark = line.filter(|_| self.is_verbose).map(|line| Failure { line, message: "passed".into() });
                (&mut self.passed, Vec::from_iter(remark), label.to_owned())
            }
            Outcome::Skipped => (&mut self.skipped, Vec::new(), label.to_owned()),
            Outcome::Excused(reason) => (&mut self.skipped, vec![reason], format!("{label}skipped: ")),
            Outcome::Failed(failures) => (&mut self.failed, failures, label.to_owned()),
        };
        *count += 1;
        remarks.into_iter().try_for_each(|Failure { line, message }| {
            output::print(format!("{}:{line}: {label}{}\n", path.display(), message.trim_end().replace('\n', "\n    ")))
        })
    }
}

pub fn run(words: Vec<String>) -> Result<ExitCode, String> {
    let arguments = command().get_matches_from(words);
    let compiler = arguments.get_one("compiler").cloned().map_or(Dxc::Own, Dxc::Program);
    let (paths, dxil) = (scripts(&arguments)?, dxil_route(&arguments, &compiler)?);
    let others = if dxil.is_none() { routes(&arguments, &compiler)? } else { Vec::new() };
    let routes: Vec<&dyn Route> =
        others.iter().map(Box::as_ref).chain(dxil.iter().map(|it| it as &dyn Route)).collect();
    let toolchain = dxil.as_ref().map_or(Toolchain::Vulkan(&compiler), Toolchain::DirectX);
    let mut tally = Tally { is_verbose: arguments.get_flag("verbose"), ..Tally::default() };
    let is_for_verdicts = arguments.get_flag("verdicts");
    for path in paths {
        let text = input::read_text(&path)?;
        if path.extension().is_some_and(|ending| ending == "test") {
            let runs = !is_for_verdicts && routes.iter().any(|it| !matches!(it.target(), Target::Dxbc | Target::D3d9));
            let outcome = if runs {
                hlslc_runner::run_offload_isolated(toolchain, &OffloadTest::new(text))
            } else {
                Ok(Outcome::Skipped)
            };
            tally.add(&path, Some(1), "", outcome.map_err(|error| error.to_string())?)?;
            continue;
        }
        let script = Script::parse(&text).at(&path);
        for route in &routes {
            let (outcomes, lines) = if is_for_verdicts {
                (hlslc_runner::check_verdicts(&script, route.target(), &compiler), Vec::new())
            } else {
                (hlslc_runner::run_isolated(*route, &script).map_err(|it| it.to_string())?, script.test_lines())
            };
            let label = if routes.len() > 1 { format!("{}: ", route.target().name()) } else { String::new() };
            for (index, outcome) in outcomes.into_iter().enumerate() {
                tally.add(&path, lines.get(index).copied(), &label, outcome)?;
            }
        }
    }
    let Tally { passed, failed, skipped, .. } = tally;
    output::print(format!("{passed} passed, {failed} failed, {skipped} skipped\n"))?;
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn dxil_route(arguments: &ArgMatches, compiler: &Dxc) -> Result<Option<Dxil>, String> {
    if arguments.get_one::<String>("target").is_none_or(|name| name != Target::Dxil.name()) {
        return Ok(None);
    }
    let via =
        if arguments.contains_id("via") { Some(Vkd3d::load(Target::Dxil).map_err(|it| it.to_string())?) } else { None };
    Ok(Some(Dxil { compiler: compiler.clone(), via }))
}

fn routes(arguments: &ArgMatches, compiler: &Dxc) -> Result<Vec<Box<dyn Route>>, String> {
    let (named, is_via) = (arguments.get_one::<String>("target"), arguments.contains_id("via"));
    if arguments.contains_id("model") {
        return match named {
            Some(name) if name != Target::Model6.name() => Err(format!("Shader Model 6 has no target {name}")),
            _ if is_via => Err(NO_BYTECODE.into()),
            _ => Ok(vec![Box::new(Model6(compiler.clone()))]),
        };
    }
    // Whether a shader compiles, and what another reader makes of it, are questions about bytecode.
    let takes_bytecode = is_via || arguments.get_flag("verdicts");
    let is_wanted =
        |target: &&Target| named.map_or(!takes_bytecode || **target != Target::SpirV, |name| name == target.name());
    let route = |&target| -> Result<Box<dyn Route>, String> {
        match (is_via, target) {
            (false, _) => Ok(Box::new(Own(target))),
            (true, Target::SpirV) => Err(NO_BYTECODE.into()),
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
            return Err(format!("'{}' holds no .shader_test file and no .test file", path.display()));
        }
        all.extend(found);
    }
    Ok(all)
}
