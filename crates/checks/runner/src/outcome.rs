//! What comes of a command and of a section.

use serde::{Deserialize, Serialize};

/// Why a command could not be carried out, in words for the person who runs the tests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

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

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Something wrong at a line of a script.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub line: usize,
    pub message: String,
}

impl Failure {
    pub(crate) fn new(line: usize, error: impl ToString) -> Self {
        Self { line, message: error.to_string() }
    }
}

/// What came of one section.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Passed,
    /// It is not meant for this target.
    Skipped,
    /// It is meant for this target, and cannot run here for this reason.
    Excused(Failure),
    Failed(Vec<Failure>),
}

impl From<ash::vk::Result> for Error {
    fn from(result: ash::vk::Result) -> Self {
        Self(format!("Vulkan fails: {result}"))
    }
}
