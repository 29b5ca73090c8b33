//! Measures hlslc on a corpus, and fails if a figure is below its floor. It runs the `hlslc` program that lies beside it.
//! The tasks of [`delivery`] need no corpus.

mod corpus;
mod costs;
mod delivery;
mod diff;
mod direct3d9;
mod loaders;
mod mutations;
mod peers;
mod shell;
mod spirv;
mod wine;

use std::process::ExitCode;

use corpus::Case;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
/// Says whether the figure holds.
type Task = fn(&[Case]) -> Result<bool>;

/// The cases that a task takes.
type Filter = fn(&Case) -> bool;

const DXBC: Filter = |case| SHADERS(case) && !case.is_direct3d9();
const DIRECT3D9: Filter = |case| SHADERS(case) && case.is_direct3d9();
const SHADERS: Filter = |case| !case.is_effect();

const TASKS: &[(&str, &str, Filter, Task)] = &[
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

fn main() -> Result<ExitCode> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    if let Some(result) = delivery::run(&words) {
        return Ok(result
            .inspect_err(|error| eprintln!("error: {error}"))
            .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS));
    }
    let task = TASKS.iter().find(|task| words.first().is_some_and(|name| name == task.0));
    let (Some((.., filter, task)), Some(folder)) = (task, words.get(1)) else {
        eprintln!(
            "Usage: xtask TASK FOLDER [EVERY]\n\nFOLDER holds cases.tsv. With EVERY, only one case in so many runs.\n"
        );
        TASKS.iter().for_each(|(name, help, ..)| eprintln!("  {name:<10} {help}"));
        eprintln!("\nOr: xtask TASK...\n");
        delivery::TASKS.iter().for_each(|(name, help, _)| eprintln!("  {name:<20} {help}"));
        return Ok(ExitCode::FAILURE);
    };
    let every = words.get(2).map_or(Ok(std::num::NonZeroUsize::MIN), |word| word.parse())?;
    let cases: Vec<_> = corpus::read(folder.as_ref())?.into_iter().filter(filter).step_by(every.get()).collect();
    Ok(if task(&cases)? { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Prints a share, and says whether it reaches its floor.
fn holds(what: &str, part: usize, all: usize, floor_percent: usize) -> bool {
    println!("{what}: {part} of {all} ({:.1}%), and the floor is {floor_percent}%", 100.0 * part as f64 / all as f64);
    all > 0 && 100 * part >= floor_percent * all
}
