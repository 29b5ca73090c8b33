//! Builds for Windows and for wasm32. The standard library is built too, so no target needs to be installed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::report::{Result, require};
use crate::shell::{self, Profile, command, run};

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

/// The `library` folder of Rust's source.
fn rust_source() -> Result<PathBuf> {
    let sysroot = run(&mut command("rustc --print sysroot"))?;
    let installed = Path::new(sysroot.trim()).join("lib/rustlib/src/rust/library");
    let folder = env::var_os("HLSLC_RUST_SOURCE").map_or(installed, PathBuf::from);
    let advice = "Rust's source is missing: run `rustup component add rust-src`, or set HLSLC_RUST_SOURCE to its `library` folder";
    require(folder.join("std").exists(), advice)?;
    Ok(folder)
}

fn cargo_build(target: &str, profile: &Profile) -> Result<Command> {
    let mut cargo = command("cargo build -Zbuild-std=std,panic_abort --target");
    cargo.args([target, "--profile", profile.name()]);
    cargo.env("RUSTC_BOOTSTRAP", "1").env("__CARGO_TESTS_ONLY_SRC_ROOT", rust_source()?);
    Ok(cargo)
}

impl Windows {
    /// Where `windows` leaves its files.
    pub fn output(&self) -> PathBuf {
        shell::target().join("windows").join(self.folder)
    }

    /// Builds packages, and gives the folder that they are in.
    fn build(&self, packages: &[&str], profile: &Profile) -> Result<PathBuf> {
        let mut cargo = cargo_build(self.target, profile)?;
        let setting = |name| format!("CARGO_TARGET_{}_{name}", self.target.to_uppercase().replace('-', "_"));
        cargo.args(packages.iter().flat_map(|package| ["-p", package])).env(setting("LINKER"), self.compiler);
        if *self == X86 {
            cargo.env(setting("RUSTFLAGS"), format!("-Clink-arg=-B{0} -L{0}", start_up_objects()?.display()));
        }
        run(cargo.env("CARGO_PROFILE_RELEASE_STRIP", "true"))?;
        Ok(shell::target().join(self.target).join(&profile.folder))
    }

    pub fn build_library(&self, profile: &Profile, into: &Path) -> Result {
        copy_library(&self.build(&["hlslc-d3dcompiler"], profile)?, into)
    }
}

fn copy_library(built: &Path, into: &Path) -> Result {
    LIBRARY_NAMES.iter().try_for_each(|name| shell::copy(&built.join("hlslc_d3dcompiler.dll"), &into.join(name)))
}

/// On 32 bits these register the tables for unwinding, and Cargo does not build them.
fn start_up_objects() -> Result<PathBuf> {
    let folder = shell::target().join("windows-start-up");
    fs::create_dir_all(&folder)?;
    for name in ["rsbegin", "rsend"] {
        let mut rustc = command("rustc --target i686-pc-windows-gnu --emit=obj -O");
        rustc.arg(rust_source()?.join(format!("rtstartup/{name}.rs"))).arg("-o").arg(folder.join(format!("{name}.o")));
        run(rustc.env("RUSTC_BOOTSTRAP", "1"))?;
    }
    Ok(folder)
}

pub fn windows() -> Result {
    for system in [X64, X86] {
        let built = system.build(&["hlslc-cli", "hlslc-d3dcompiler"], &Profile::release())?;
        copy_library(&built, &system.output())?;
        shell::copy(&built.join("hlslc.exe"), &system.output().join("hlslc.exe"))?;
    }
    Ok(())
}

pub fn wasm() -> Result {
    run(cargo_build("wasm32-unknown-unknown", &Profile::debug())?.args(["-p", "hlslc"])).map(drop)
}
