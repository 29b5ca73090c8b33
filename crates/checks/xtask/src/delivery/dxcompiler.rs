//! Uses the library that takes the place of DXC's: from C++, and through the `hassle-rs` crate.

use std::path::Path;

use xshell::cmd;

use crate::report::{Result, require};
use crate::shell::{Build, DXC_LIBRARY, root, target, within};

/// What the client prints with Microsoft's library.
const TRANSCRIPT: &str = "tests/clients/dxcompiler.txt";

pub fn check() -> Result {
    let (sh, library) = (within(root())?, Build::OWN.run()?.join(DXC_LIBRARY));
    call(&library)?;
    // With the whole workspace named, it is the build that `cargo test --workspace` has made.
    cmd!(sh, "cargo build --workspace --example hassle").run()?;
    Ok(sh.cmd(target().join("debug/examples/hassle")).arg(library).run()?)
}

pub fn call(library: &Path) -> Result {
    let folder = tempfile::tempdir()?;
    let (sh, client) = (within(&folder)?, folder.path().join("client"));
    build_client("c++", "-ldl", &client)?;
    compare(&cmd!(sh, "{client} {library}").read()?)
}

pub fn build_client(compiler: &str, linking: &str, program: &Path) -> Result {
    let (sh, lints) = (within(root())?, ["-Wall", "-Wextra", "-Werror"]);
    Ok(cmd!(sh, "{compiler} {lints...} -fno-exceptions tests/clients/dxcompiler.cpp {linking} -o {program}").run()?)
}

pub fn compare(printed: &str) -> Result {
    let expected = within(root())?.read_file(TRANSCRIPT)?;
    for (number, (expected, printed)) in (1..).zip(expected.lines().zip(printed.lines())) {
        require(expected == printed, &format!("{TRANSCRIPT}:{number}: expected '{expected}', got '{printed}'"))?;
    }
    require(expected.lines().count() == printed.lines().count(), "the client stops early")
}
