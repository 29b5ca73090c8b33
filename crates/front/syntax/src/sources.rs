//! What goes into the front end, with the files that `#include` names, and what is kept of it for showing messages.

use std::borrow::Cow;
use std::io;

use hlslc_base::{Location, SourceMap};

use crate::warnings::WarningPragmas;

/// A source to read.
pub struct TranslationUnit<'a> {
    /// What diagnostics call the source.
    pub name: &'a str,
    pub contents: &'a [u8],
    /// Macros to define first, each a name and its text. A name may have parameters.
    pub defines: &'a [(String, String)],
    /// Without one, `#include` is an error.
    pub includes: Option<&'a mut dyn IncludeHandler>,
    pub rules: MacroRules,
}

/// Whose preprocessor reads a source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MacroRules {
    #[default]
    Fxc,
    /// C's, as DXC has it.
    C,
    /// The same, but the operands of `##` are expanded first, and need not make one token.
    LegacyC,
}

impl MacroRules {
    pub(crate) fn is_c(self) -> bool {
        self != Self::Fxc
    }
}

/// What is needed to show the diagnostics of every stage, whether or not the source parses.
#[derive(Debug, Default)]
pub struct Sources {
    pub map: SourceMap,
    pub warnings: WarningPragmas,
    /// The first NUL byte that hides the rest of a file.
    pub first_cut: Option<Location>,
}

/// Supplies the files that `#include` names. The compiler reads none itself.
pub trait IncludeHandler {
    /// Finds a file. An error ends the compilation, and its text is shown.
    fn open(&mut self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile<'_>>;
}

/// One `#include`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct IncludeRequest<'a> {
    /// What stands between the quotes or the angle brackets.
    pub name: &'a str,
    /// Which of the two it stands between.
    pub kind: IncludeKind,
    /// The path of the file that holds the directive: the source's name, or what the handler called it.
    pub includer: &'a str,
    /// How many included files are open. It is zero for a directive in the source itself.
    pub depth: usize,
}

/// How an `#include` spells its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IncludeKind {
    /// `#include "name"`
    Local,
    /// `#include <name>`
    System,
}

/// What an [`IncludeHandler`] found.
#[derive(Clone, Debug)]
pub struct IncludedFile<'a> {
    pub(crate) path: String,
    pub(crate) contents: Cow<'a, [u8]>,
}

impl<'a> IncludedFile<'a> {
    /// A file with the path that diagnostics show for it, and its bytes as they were saved.
    pub fn new(path: impl Into<String>, contents: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { path: path.into(), contents: contents.into() }
    }

    /// The path that diagnostics show.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its bytes, as they were saved.
    pub fn contents(&self) -> &[u8] {
        &self.contents
    }
}
