//! Checks the workspace, builds releases, and measures the `hlslc` program that lies beside it on a corpus.

mod api;
mod corpus;
mod delivery;
mod gate;
mod loaders;
mod mutations;
mod peers;
mod references;
mod report;
mod rings;
mod shell;
mod spirv;
mod wine;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use corpus::Case;
use delivery::cross::{X64, X86};
use delivery::{bench, clients, cross, dxcompiler, release, windows};
use report::{Result, require};

/// A name, what it does, and the doing.
type Chore = (&'static str, &'static str, fn() -> Result);

const CHORES: &[Chore] = &[
    ("windows", "build hlslc.exe and the DLLs, 64- and 32-bit, into target/windows", cross::windows),
    ("dist", "pack the program, libraries, header and CMake module into target/dist", || release::dist().map(drop)),
    ("check-rings", "find modules that import each other", rings::check),
    ("check-api", "compare the public API with the last release's", api::check),
    ("record-api", "take the public API for that of a release", api::record),
    ("check-library", "call the C library as its users do", clients::library),
    ("check-dxcompiler", "call DXC's interface from C++ and through hassle-rs", dxcompiler::check),
    ("check-cmake", "build a project with the CMake module, with Make and Ninja", clients::cmake),
    ("check-build-script", "run the build.rs example", clients::build_script),
    ("check-wine", "draw under Wine with a debug build of the 64-bit DLL", || windows::check_debug_library(&X64)),
    ("check-wine32", "the same with the 32-bit DLL", || windows::check_debug_library(&X86)),
    ("check-windows", "the same with what `windows` built, run hlslc.exe, and check exports", windows::check_release),
    ("check-wasm", "build the hlslc crate for wasm32", cross::wasm),
    ("check-dist", "use the release archive outside the checkout", release::check_dist),
    ("check-install", "install the last commit with cargo, and package every crate", release::check_install),
    ("bench-build", "time `hlslc build` on 10,000 permutations", bench::build),
];

/// Says whether the figure holds.
type Task = fn(&[Case]) -> Result<bool>;

/// The cases that a task takes.
type Filter = fn(&Case) -> bool;

const DXBC: Filter = |case| SHADERS(case) && !case.is_direct3d9();
const DIRECT3D9: Filter = |case| SHADERS(case) && case.is_direct3d9();
const SHADERS: Filter = |case| !case.is_effect();

const TASKS: &[(&str, &str, Filter, Task)] = &[
    ("gate", "compare bytes and messages with those of the program HLSLC_BEFORE", |_| true, gate::run),
    ("diff", "compare our bytecode with fxc's", DXBC, |cases| references::diff(cases, 97)),
    ("diff9", "the same for shader models 1 to 3", DIRECT3D9, |cases| references::diff(cases, 97)),
    ("effects", "the same for effects", Case::is_effect, |cases| references::diff(cases, 95)),
    ("loaders", "load our effects with MojoShader, Wine and vkd3d", Case::is_effect, loaders::run),
    ("costs", "count instructions, executed ones and temporaries beside fxc's", SHADERS, references::costs),
    ("validator", "validate fxc's Direct3D 9 bytecode", DIRECT3D9, references::validator),
    ("assembler", "list fxc's Direct3D 9 bytecode and assemble it again", DIRECT3D9, references::assembler),
    ("mojoshader", "parse our Direct3D 9 bytecode with MojoShader", DIRECT3D9, loaders::mojoshader),
    ("level9", "compile for level 9, and compare the two programs of each shader", SHADERS, references::level9),
    ("mutations", "count the changed instructions that `hlslc diff` notices", DXBC, mutations::run),
    ("spirv", "validate the SPIR-V of every source and of every blob of fxc's", DXBC, spirv::run),
    ("measure", "time hlslc beside the other compilers on the PATH, and count as `costs` does", SHADERS, |cases| {
        peers::run(cases)?;
        references::costs(cases).map(|_| true)
    }),
];

fn main() -> ExitCode {
    let result = run(&Vec::from_iter(std::env::args().skip(1)));
    result.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(words: &[String]) -> Result {
    if let [name, folder, rest @ ..] = words
        && let Some((.., filter, task)) = TASKS.iter().find(|task| task.0 == name)
    {
        let every = rest.first().map_or(Ok(NonZeroUsize::MIN), |word| word.parse())?;
        let cases: Vec<_> = corpus::read(folder.as_ref())?.into_iter().filter(filter).step_by(every.get()).collect();
        return require(task(&cases)?, "a figure does not hold");
    }
    let chores: Vec<_> = words.iter().filter_map(|word| CHORES.iter().find(|chore| chore.0 == word)).collect();
    require(!words.is_empty() && chores.len() == words.len(), &usage())?;
    chores.into_iter().try_for_each(|(name, _, chore)| chore().map(|()| eprintln!("{name}: done")))
}

fn usage() -> String {
    let row = |name, help| format!("  {name:<20} {help}\n");
    let chores: String = CHORES.iter().map(|(name, help, _)| row(name, help)).collect();
    let corpus: String = TASKS.iter().map(|(name, help, ..)| row(name, help)).collect();
    format!(
        "name a task\n\nUsage: xtask TASK...\n\n{chores}\nOr: xtask TASK FOLDER [EVERY]\n\n\
         FOLDER holds shaders, as docs/performance.md says. With EVERY, only one case in so many runs.\n\n{corpus}"
    )
}
