//! Builds for Windows and for wasm32. The standard library is built too, so no target needs to be installed.

use std::env;
use std::path::{Path, PathBuf};

use xshell::{Cmd, Shell, cmd};

use crate::report::{Result, require};
use crate::shell::{self, Build, root, within};

#[derive(PartialEq, Eq)]
pub struct Windows {
    /// The `pc` targets import a library that Windows 7 and Wine 8 lack.
    target: &'static str,
    pub compiler: &'static str,
    folder: &'static str,
}

pub const X64: Windows =
    Windows { target: "x86_64-win7-windows-gnu", compiler: "x86_64-w64-mingw32-gcc", folder: "x64" };
pub const X86: Windows = Windows { target: "i686-win7-windows-gnu", compiler: "i686-w64-mingw32-gcc", folder: "x86" };

pub const LIBRARY_NAMES: [&str; 2] = ["d3dcompiler_47.dll", "d3dcompiler_43.dll"];
pub const DXC_LIBRARY_NAME: &str = "dxcompiler.dll";

/// The `library` folder of Rust's source.
fn rust_source(sh: &Shell) -> Result<PathBuf> {
    let installed = Path::new(&cmd!(sh, "rustc --print sysroot").read()?).join("lib/rustlib/src/rust/library");
    let folder = env::var_os("HLSLC_RUST_SOURCE").map_or(installed, PathBuf::from);
    let advice = "Rust's source is missing: run `rustup component add rust-src`, or set HLSLC_RUST_SOURCE to its `library` folder";
    require(folder.join("std").exists(), advice)?;
    Ok(folder)
}

fn cargo_build<'a>(sh: &'a Shell, target: &str, build: Build) -> Result<Cmd<'a>> {
    let cargo = cmd!(sh, "cargo build -Zbuild-std=std,panic_abort --target {target} --profile").arg(build.profile);
    Ok(cargo.env("RUSTC_BOOTSTRAP", "1").env("__CARGO_TESTS_ONLY_SRC_ROOT", rust_source(sh)?))
}

impl Windows {
    /// Where `windows` leaves its files.
    pub fn output(&self) -> PathBuf {
        shell::target().join("windows").join(self.folder)
    }

    /// Builds the libraries and any other packages, copies the libraries to a folder, and gives the folder of the build.
    pub fn build(&self, packages: &[&str], build: Build, into: &Path) -> Result<PathBuf> {
        let (sh, built) = (within(root())?, shell::target().join(self.target).join(build.folder));
        let setting = |name| format!("CARGO_TARGET_{}_{name}", self.target.to_uppercase().replace('-', "_"));
        sh.set_var(setting("LINKER"), self.compiler);
        sh.set_var("CARGO_PROFILE_RELEASE_STRIP", "true");
        if *self == X86 {
            sh.set_var(setting("RUSTFLAGS"), format!("-Clink-arg=-B{0} -L{0}", start_up_objects(&sh)?.display()));
        }
        cargo_build(&sh, self.target, build)?
            .args(["-p", "hlslc-d3dcompiler", "-p", "hlslc-dxcompiler"])
            .args(packages)
            .run()?;
        for name in LIBRARY_NAMES {
            sh.copy_file(built.join("hlslc_d3dcompiler.dll"), sh.create_dir(into)?.join(name))?;
        }
        sh.copy_file(built.join("hlslc_dxcompiler.dll"), into.join(DXC_LIBRARY_NAME))?;
        Ok(built)
    }
}

/// On 32 bits these register the tables for unwinding, and Cargo does not build them.
fn start_up_objects(sh: &Shell) -> Result<PathBuf> {
    let (folder, source) = (sh.create_dir(shell::target().join("windows-start-up"))?, rust_source(sh)?);
    for name in ["rsbegin", "rsend"] {
        let rustc = cmd!(sh, "rustc --target i686-pc-windows-gnu --emit=obj -O {source}/rtstartup/{name}.rs");
        rustc.arg("--out-dir").arg(&folder).env("RUSTC_BOOTSTRAP", "1").run()?;
    }
    Ok(folder)
}

pub fn windows() -> Result {
    for system in [X64, X86] {
        let built = system.build(&["-p", "hlslc-cli"], Build::RELEASE, &system.output())?;
        within(built)?.copy_file("hlslc.exe", system.output())?;
    }
    Ok(())
}

pub fn wasm() -> Result {
    Ok(cargo_build(&within(root())?, "wasm32-unknown-unknown", Build::DEBUG)?.args(["-p", "hlslc"]).run()?)
}
