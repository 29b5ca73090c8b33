//! Runs the project's own `tests/shaders/**/*.shader_test`.
//!
//! Each file's verdicts are checked everywhere. Its `[test]` sections run on every target. They need a Vulkan
//! driver, and are left out with a notice where there is none, unless `HLSLC_REQUIRE_DEVICE` is set.

use std::path::Path;
use std::{env, fs};

use hlslc_runner::{Error, Outcome, Own, Runner, Script, Target};
use libtest_mimic::{Arguments, Failed, Trial};

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/shaders");
    let missing = run(Target::Dxbc, "").err().filter(|_| env::var_os("HLSLC_REQUIRE_DEVICE").is_none());
    if let Some(error) = &missing {
        eprintln!("Shaders are compiled but not run: {error}");
    }
    let mut trials = Vec::new();
    // A published crate has no such folder.
    for path in hlslc_runner::find_scripts(&root).unwrap_or_default() {
        let name = path.strip_prefix(&root).expect("it was found there").with_extension("").display().to_string();
        let text = fs::read_to_string(&path).expect("a script is UTF-8");
        let script = Script::parse(&text);
        let verdicts = move || conclude(hlslc_runner::check_verdicts(&script, Target::Dxbc));
        trials.push(Trial::test(format!("verdicts::{name}"), verdicts));
        for &target in Target::ALL.iter().filter(|_| missing.is_none()) {
            let text = text.clone();
            trials.push(Trial::test(format!("{}::{name}", target.name()), move || conclude(run(target, &text)?)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn run(target: Target, text: &str) -> Result<Vec<Outcome>, Error> {
    let route = Own(target);
    Ok(Runner::new(&route)?.run(&Script::parse(text), 0).collect())
}

fn conclude(outcomes: Vec<Outcome>) -> Result<(), Failed> {
    let failures =
        outcomes.into_iter().flat_map(|outcome| if let Outcome::Failed(all) = outcome { all } else { vec![] });
    let report: String = failures.map(|failure| format!("line {}: {}\n", failure.line, failure.message)).collect();
    if report.is_empty() { Ok(()) } else { Err(report.into()) }
}
