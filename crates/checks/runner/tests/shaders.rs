//! Runs the project's own `.shader_test` and `.test` files, under `tests/shaders`.
//!
//! Each script's verdicts are checked everywhere. Its `[test]` sections run on every target, and at Shader Model 6 too
//! if one of them asks for that. They need a Vulkan driver, and are left out with a notice where there is none, unless
//! `HLSLC_REQUIRE_DEVICE` is set.

use std::path::Path;
use std::{env, fs};

use hlslc_runner::{
    Dxc, Dxil, Error, Failure, Model6, OffloadTest, Outcome, Own, Route, Runner, Script, Target, Toolchain,
};
use libtest_mimic::{Arguments, Failed, Trial};

const DXIL: Dxil = Dxil { compiler: Dxc::Own, via: None };

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/shaders");
    let missing = run(Target::Dxbc, &Script::parse("")).err().filter(|_| env::var_os("HLSLC_REQUIRE_DEVICE").is_none());
    if let Some(error) = &missing {
        eprintln!("Shaders are compiled but not run: {error}");
    }
    let mut trials = Vec::new();
    // A published crate has no such folder.
    for path in hlslc_runner::find_scripts(&root).unwrap_or_default() {
        let name = path.strip_prefix(&root).expect("it was found there").with_extension("").display().to_string();
        let text = fs::read_to_string(&path).expect("a script is UTF-8");
        if path.extension().is_some_and(|ending| ending != "test") {
            trials.extend(script_trials(&name, &path, &text, missing.is_none()));
        } else if missing.is_none() {
            let again = text.clone();
            let work = move || conclude(vec![OffloadTest::new(text).run(Toolchain::Vulkan(&Dxc::Own))?]);
            trials.push(Trial::test(format!("model6::{name}"), work));
            let work = move || conclude(vec![OffloadTest::new(again).run(Toolchain::DirectX(&DXIL))?]);
            trials.push(Trial::test(format!("dxil::{name}"), work));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn script_trials(name: &str, path: &Path, text: &str, has_device: bool) -> Vec<Trial> {
    let model_6 = if Script::parse(text).asks_for_model_6() { Some(Target::Model6) } else { None };
    let mut trials = Vec::new();
    for (target, label) in [(Target::Dxbc, "verdicts")].into_iter().chain(model_6.map(|it| (it, "model6::verdicts"))) {
        let script = Script::parse(text).at(path);
        let work = move || conclude(hlslc_runner::check_verdicts(&script, target, &Dxc::Own));
        trials.push(Trial::test(format!("{label}::{name}"), work));
    }
    for target in Target::ALL.iter().copied().chain(model_6).chain(model_6.map(|_| Target::Dxil)).filter(|_| has_device)
    {
        let (script, label) =
            (Script::parse(text).at(path), if target == Target::Model6 { "model6" } else { target.name() });
        trials.push(Trial::test(format!("{label}::{name}"), move || conclude(run(target, &script)?)));
    }
    trials
}

fn run(target: Target, script: &Script) -> Result<Vec<Outcome>, Error> {
    let route: &dyn Route = match target {
        Target::Model6 => &Model6(Dxc::Own),
        Target::Dxil => &DXIL,
        _ => &Own(target),
    };
    Ok(Runner::new(route)?.run(script, 0).collect())
}

fn conclude(outcomes: Vec<Outcome>) -> Result<(), Failed> {
    let mut report = String::new();
    for outcome in outcomes {
        match outcome {
            Outcome::Failed(all) => report.extend(all.iter().map(|it| format!("line {}: {}\n", it.line, it.message))),
            Outcome::Excused(Failure { line, message }) => eprintln!("line {line} is skipped: {message}"),
            Outcome::Passed | Outcome::Skipped => {}
        }
    }
    if report.is_empty() { Ok(()) } else { Err(report.into()) }
}
