//! Builds hlslc for other systems, packs it, and uses it as others would. These tasks run on Linux.

mod bench;
mod clients;
mod cross;
mod release;
mod windows;

pub use self::cross::X64;
use crate::report::Result;

/// A name, what it does, and the doing.
type Task = (&'static str, &'static str, fn() -> Result);

pub const TASKS: &[Task] = &[
    ("windows", "build hlslc.exe and the DLLs, 64- and 32-bit, into target/windows", cross::windows),
    ("dist", "pack the program, library, header and CMake module into target/dist", || release::dist().map(drop)),
    ("check-rings", "find modules that import each other", crate::rings::check),
    ("check-library", "call the C library as its users do", clients::library),
    ("check-cmake", "build a project with the CMake module, with Make and Ninja", clients::cmake),
    ("check-build-script", "run the build.rs example", clients::build_script),
    ("check-wine", "draw under Wine with a debug build of the 64-bit DLL", windows::check_debug_library),
    (
        "check-windows",
        "the same with what `windows` built, run hlslc.exe, and check the exports",
        windows::check_release,
    ),
    ("check-wasm", "build the hlslc crate for wasm32", cross::wasm),
    ("check-dist", "use the release archive outside the checkout", release::check_dist),
    ("check-install", "install the last commit with cargo, and package every crate", release::check_install),
    ("bench-build", "time `hlslc build` on 10,000 permutations", bench::build),
];

/// Runs the tasks in order. `None` unless each word names one.
pub fn run(words: &[String]) -> Option<Result> {
    let tasks: Vec<_> = words.iter().map(|word| TASKS.iter().find(|task| task.0 == word)).collect::<Option<_>>()?;
    let run = |(name, _, task): &Task| task().map(|()| eprintln!("{name}: done"));
    (!tasks.is_empty()).then(|| tasks.into_iter().try_for_each(run))
}
