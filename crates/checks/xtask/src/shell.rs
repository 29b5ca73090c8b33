//! Runs other programs, and knows where things are.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use walkdir::{DirEntry, WalkDir};

use crate::report::{Result, require};

pub const LIBRARY: &str = "libhlslc_d3dcompiler.so";
pub const HEADERS: &str = "crates/shells/d3dcompiler/include";

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).expect("the crate is three folders down")
}

/// The files under a folder that have one of these extensions, in order.
pub fn files(folder: &Path, extensions: &[&str]) -> impl Iterator<Item = PathBuf> {
    let paths = WalkDir::new(folder).sort_by_file_name().into_iter().flatten().map(DirEntry::into_path);
    paths.filter(|path| extensions.iter().any(|&it| path.extension() == Some(it.as_ref())))
}

pub fn target() -> PathBuf {
    env::var_os("CARGO_TARGET_DIR").map_or(root().join("target"), |folder| root().join(folder))
}

/// A program and its first arguments, parted by spaces. It runs in the checkout.
pub fn command(line: &str) -> Command {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).current_dir(root());
    command
}

pub fn in_folder(folder: &Path, program: impl AsRef<OsStr>, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command.args(arguments.split_whitespace()).current_dir(folder);
    command
}

/// Fails unless the program succeeds, and gives what it printed.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))?;
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    require(output.status.success(), &format!("{command:?} ended with {}\n{text}", output.status))?;
    Ok(text)
}

/// Copies a file, and makes the folder for it.
pub fn copy(from: &Path, to: &Path) -> Result {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::copy(from, to).map_err(|error| format!("cannot copy {}: {error}", from.display()))?;
    Ok(())
}

/// Builds the program and the library for this system, and gives their folder.
pub fn build(profile: &Profile) -> Result<PathBuf> {
    run(command("cargo build -p hlslc-cli -p hlslc-d3dcompiler --profile").arg(profile.name()))?;
    Ok(target().join(&profile.folder))
}

/// One of Cargo's profiles.
pub struct Profile {
    pub folder: String,
}

impl Profile {
    pub fn debug() -> Self {
        Self { folder: "debug".into() }
    }

    pub fn release() -> Self {
        Self { folder: "release".into() }
    }

    /// The one that this program is built with, whose crates are compiled already.
    pub fn own() -> Result<Self> {
        let program = env::current_exe()?;
        let folder = program.parent().and_then(Path::file_name).ok_or("xtask is in no profile's folder")?;
        Ok(Self { folder: folder.to_string_lossy().into() })
    }

    pub fn name(&self) -> &str {
        if self.folder == "debug" { "dev" } else { &self.folder }
    }
}

/// The command that compiles a program of `tests/clients`. Its warnings are the lint for C.
pub fn c_client(compiler: &str, name: &str, libraries: &str, program: &Path) -> Command {
    const LINTS: &str = "-std=c11 -O1 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wundef -Werror";
    let mut command = command(&format!("{compiler} {LINTS} tests/clients/{name}.c {libraries} -o"));
    command.arg(program);
    command
}
