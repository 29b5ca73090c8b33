//! Runs `.shader_test` files: it compiles their shaders with hlslc, draws with them on a Vulkan driver, and probes the
//! results. `docs/testing.md` describes the format.
//!
//! `script` parses a file. A [`Route`] turns shaders into SPIR-V and a description of their descriptors, and `vulkan`
//! knows no more of them than that. `scene` holds what the sections have set, and obeys commands.

mod compile;
mod isolate;
mod mojoshader;
mod probe;
mod route;
mod scene;
mod script;
mod vulkan;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

pub use compile::check_verdicts;
pub use isolate::run_isolated;
pub use mojoshader::MojoShader;
pub use route::{Own, Route, Target, Vkd3d};
use scene::Scene;
pub use script::Script;
use vulkan::Device;

/// Why a command could not be carried out, in words for the person who runs the tests.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self(message)
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Self {
        Self(message.into())
    }
}

type Result<T, E = Error> = std::result::Result<T, E>;

/// Something wrong at a line of a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub line: usize,
    pub message: String,
}

impl Failure {
    fn new(line: usize, error: impl ToString) -> Self {
        Self { line, message: error.to_string() }
    }
}

/// What came of one section.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Skipped,
    Failed(Vec<Failure>),
}

/// An open Vulkan device, and the route by which shaders reach it.
pub struct Runner<'a> {
    device: Rc<Device>,
    route: &'a dyn Route,
}

impl<'a> Runner<'a> {
    pub fn new(route: &'a dyn Route) -> Result<Self> {
        Ok(Self { device: Device::open()?, route })
    }

    /// Runs each `[test]` section when its outcome is asked for, from the one of index `first` on.
    pub fn run<'b>(&'b self, script: &'b Script, first: usize) -> impl Iterator<Item = Outcome> + 'b {
        let (mut scene, mut tests) = (Scene::new(&self.device, self.route), 0);
        script.sections.iter().filter_map(move |section| {
            if !section.is_test() {
                scene.apply(section);
                return None;
            }
            tests += 1;
            (tests > first).then(|| scene.run(section))
        })
    }
}

/// The path itself, or for a folder each `.shader_test` file under it, in the order of their names.
pub fn find_scripts(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !fs::metadata(path)?.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut found = Vec::new();
    for entry in entries {
        if entry.file_type()?.is_dir() || entry.path().extension().is_some_and(|ending| ending == "shader_test") {
            found.extend(find_scripts(&entry.path())?);
        }
    }
    Ok(found)
}
