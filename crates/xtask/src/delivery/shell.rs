//! Runs other programs, and knows where things are.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::Result;

pub const LIBRARY: &str = "libhlslc_d3dcompiler.so";

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is two folders down")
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

pub fn require(holds: bool, fault: &str) -> Result {
    if holds { Ok(()) } else { Err(fault.into()) }
}

/// Copies a file, and makes the folder for it.
pub fn copy(from: &Path, to: &Path) -> Result {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::copy(from, to).map_err(|error| format!("cannot copy {}: {error}", from.display()))?;
    Ok(())
}

#[derive(Clone, Copy)]
pub enum Profile {
    Debug,
    Release,
}

impl Profile {
    pub fn name(self) -> &'static str {
        if matches!(self, Self::Debug) { "dev" } else { "release" }
    }

    pub fn folder(self) -> &'static str {
        if matches!(self, Self::Debug) { "debug" } else { "release" }
    }

    /// Builds the program and the library for this system, and gives their folder.
    pub fn build(self) -> Result<PathBuf> {
        run(command("cargo build -p hlslc-cli -p hlslc-d3dcompiler --profile").arg(self.name()))?;
        Ok(target().join(self.folder()))
    }
}
