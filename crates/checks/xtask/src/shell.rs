//! Knows where things are, and builds what the tasks use.

use std::env;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};
use xshell::{Shell, cmd};

use crate::report::Result;

pub const LIBRARY: &str = "libhlslc_d3dcompiler.so";
pub const DXC_LIBRARY: &str = "libhlslc_dxcompiler.so";
pub const HEADERS: &str = "crates/shells/d3dcompiler/include";

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).expect("the crate is three folders down")
}

pub fn target() -> PathBuf {
    env::var_os("CARGO_TARGET_DIR").map_or(root().join("target"), |folder| root().join(folder))
}

/// The files under a folder that have one of these extensions, in order.
pub fn files(folder: &Path, extensions: &[&str]) -> impl Iterator<Item = PathBuf> {
    let paths = WalkDir::new(folder).sort_by_file_name().into_iter().flatten().map(DirEntry::into_path);
    paths.filter(|path| extensions.iter().any(|&it| path.extension() == Some(it.as_ref())))
}

/// A shell that works in a folder, which it makes if need be.
pub fn within(folder: impl AsRef<Path>) -> Result<Shell> {
    let sh = Shell::new()?;
    sh.change_dir(sh.create_dir(folder)?);
    Ok(sh)
}

/// One of Cargo's profiles.
#[derive(Clone, Copy)]
pub struct Build {
    pub profile: &'static str,
    pub folder: &'static str,
}

impl Build {
    pub const DEBUG: Self = Self { profile: "dev", folder: "debug" };
    pub const RELEASE: Self = Self { profile: "release", folder: "release" };
    /// That of this program, whose crates are compiled already.
    pub const OWN: Self = if cfg!(debug_assertions) { Self::DEBUG } else { Self::RELEASE };

    /// Builds the program and the libraries for this system, and gives their folder.
    pub fn run(self) -> Result<PathBuf> {
        let sh = within(root())?;
        cmd!(sh, "cargo build -p hlslc-cli -p hlslc-d3dcompiler -p hlslc-dxcompiler --profile")
            .arg(self.profile)
            .run()?;
        Ok(target().join(self.folder))
    }
}

/// Compiles a program of `tests/clients`. Its warnings are the lint for C.
pub fn c_client(compiler: &str, name: &str, headers: &Path, libraries: &[&str], program: &Path) -> Result {
    let (sh, lints) = (within(root())?, ["-Wall", "-Wextra", "-Wshadow", "-Wstrict-prototypes", "-Wundef", "-Werror"]);
    Ok(cmd!(sh, "{compiler} -std=c11 -O1 {lints...} -I {headers} tests/clients/{name}.c {libraries...} -o {program}")
        .run()?)
}
