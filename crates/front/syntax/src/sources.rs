//! What goes into the front end, and what is kept of it for showing messages.

use hlslc_base::source::SourceMap;

use crate::handler::IncludeHandler;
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
}

/// What is needed to show the diagnostics of every stage, whether or not the source parses.
#[derive(Debug, Default)]
pub struct Sources {
    pub map: SourceMap,
    pub warnings: WarningPragmas,
}
