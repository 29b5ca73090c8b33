//! Measures hlslc on a corpus, and fails if a figure is below its floor. It runs the `hlslc` program that lies beside it.
//! The tasks of [`delivery`] need no corpus.

mod corpus;
mod costs;
mod delivery;
mod diff;
mod direct3d9;
mod gate;
mod loaders;
mod mutations;
mod peers;
mod report;
mod rings;
mod shell;
mod spirv;
mod wine;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use corpus::Case;
use report::{Result, require};

/// Says whether the figure holds.
type Task = fn(&[Case]) -> Result<bool>;

/// The cases that a task takes.
type Filter = fn(&Case) -> bool;

const DXBC: Filter = |case| SHADERS(case) && !case.is_direct3d9();
const DIRECT3D9: Filter = |case| SHADERS(case) && case.is_direct3d9();
const SHADERS: Filter = |case| !case.is_effect();

const TASKS: &[(&str, &str, Filter, Task)] = &[
    ("gate", "compare bytes and messages with those of the program HLSLC_BEFORE", |_| true, gate::run),
    ("diff", "compare our bytecode with fxc's", DXBC, diff::run),
    ("diff9", "the same for shader models 1 to 3", DIRECT3D9, diff::run),
    ("effects", "the same for effects", Case::is_effect, diff::effects),
    ("loaders", "load our effects with MojoShader, Wine and vkd3d", Case::is_effect, loaders::run),
    ("costs", "count executed instructions and temporaries beside fxc's", SHADERS, costs::run),
    ("validator", "validate fxc's Direct3D 9 bytecode", DIRECT3D9, direct3d9::validator),
    ("assembler", "list fxc's Direct3D 9 bytecode and assemble it again", DIRECT3D9, direct3d9::assembler),
    ("mojoshader", "parse our Direct3D 9 bytecode with MojoShader", DIRECT3D9, direct3d9::mojoshader),
    ("level9", "compile for level 9, and compare the two programs of each shader", SHADERS, direct3d9::level9),
    ("mutations", "count the changed instructions that `hlslc diff` notices", DXBC, mutations::run),
    ("spirv", "validate the SPIR-V of every source and of every blob of fxc's", DXBC, spirv::run),
    ("peers", "time glslangValidator, slangc and vkd3d-compiler beside hlslc", DXBC, peers::run),
];

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let result = delivery::run(&words).or_else(|| run_on_corpus(&words)).unwrap_or_else(|| Err(usage().into()));
    result.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// `None` unless the words are a task and a folder.
fn run_on_corpus(words: &[String]) -> Option<Result> {
    let [name, folder, rest @ ..] = words else { return None };
    let (.., filter, task) = TASKS.iter().find(|task| task.0 == name)?;
    let run = || {
        let every = rest.first().map_or(Ok(NonZeroUsize::MIN), |word| word.parse())?;
        let cases: Vec<_> = corpus::read(folder.as_ref())?.into_iter().filter(filter).step_by(every.get()).collect();
        require(task(&cases)?, "a figure does not hold")
    };
    Some(run())
}

fn usage() -> String {
    let row = |name, help| format!("  {name:<20} {help}\n");
    let delivery: String = delivery::TASKS.iter().map(|(name, help, _)| row(name, help)).collect();
    let corpus: String = TASKS.iter().map(|(name, help, ..)| row(name, help)).collect();
    format!(
        "name a task\n\nUsage: xtask TASK...\n\n{delivery}\nOr: xtask TASK FOLDER [EVERY]\n\n\
         FOLDER holds cases.tsv. With EVERY, only one case in so many runs.\n\n{corpus}"
    )
}
