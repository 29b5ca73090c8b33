//! What a command line of DXC's asks for, or why it is refused.

use std::fmt;

use hlslc::{Options, Source};
use hlslc_container::parts::Strip;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Compile,
    /// `-P`
    Preprocess,
    /// `-M`: print the files that the source includes.
    ListIncludes,
    /// `-dumpbin`
    Load,
    Help,
    Version,
}

#[derive(Debug)]
pub struct Request {
    pub action: Action,
    pub inputs: Vec<String>,
    pub options: Options,
    /// Each as `name` or `name=text`.
    pub defines: Vec<String>,
    pub include_folders: Vec<String>,
    pub shows_includes: bool,
    /// What to take out of a container.
    pub strip: Strip,
    pub files: Files,
}

/// The names of the outputs, and of the files that hold parts for the container.
#[derive(Debug, Default)]
pub struct Files {
    pub object: Option<String>,
    pub listing: Option<String>,
    pub header: Option<String>,
    /// The array in the header.
    pub variable: Option<String>,
    /// By [`Extract`](crate::parts::Extract).
    pub extracts: [Option<String>; 3],
    pub debug: Option<String>,
    pub private_data: Option<String>,
    pub new_private_data: Option<String>,
    pub new_root_signature: Option<String>,
    pub tested_root_signature: Option<String>,
    /// The root signature is written in place of the shader.
    pub extracts_root_signature: bool,
    pub messages: Option<String>,
    pub preprocessed: Option<String>,
    pub wants_depfile: bool,
    pub depfile: Option<String>,
    pub depfile_targets: Vec<String>,
    pub wants_empty_rules: bool,
}

impl Request {
    pub fn define<'a>(&self, source: Source<'a>) -> Source<'a> {
        self.defines.iter().map(|it| macro_parts(it)).fold(source, |source, (name, text)| source.define(name, text))
    }
}

/// The name and the text of a `-D`. A macro with no `=` is 1.
pub fn macro_parts(define: &str) -> (&str, &str) {
    define.split_once('=').unwrap_or((define, "1"))
}

/// It prints as a message of the compiler's with no place.
#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    Invalid(String),
    /// DXC would obey. The text names what hlslc lacks.
    NotBuilt(String),
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self::Invalid(message)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(message) => write!(f, "error: {message}"),
            Self::NotBuilt(what) => write!(f, "error X9998: {what} is not built yet"),
        }
    }
}
