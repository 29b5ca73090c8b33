//! Errors and warnings as callers see them.

use std::fmt;

use hlslc_base::source::{Location, SourceMap};
use hlslc_container::ReadError;
use hlslc_diagnostics as internal;

/// Why a call failed. It prints as its diagnostics, one a line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Error {
    /// The errors and warnings, in order. One at least is an error.
    pub diagnostics: Vec<Diagnostic>,
    /// What [`Options::dump_ir`](crate::Options::dump_ir) asked for, as far as the compilation got.
    pub ir: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Error {}

/// An error or a warning. It prints in its [`MessageFormat`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it made the call fail.
    pub severity: Severity,
    /// It is an error only by [`warnings_are_errors`](crate::Options::warnings_are_errors).
    pub was_warning: bool,
    /// The number after the `X`. 9998 marks valid input that hlslc cannot compile yet, and 9999 a bug in hlslc.
    pub code: u16,
    /// The name of DXC's `-W` flag for it, such as `conversion`.
    pub flag: Option<&'static str>,
    /// How it prints.
    pub format: MessageFormat,
    /// What is wrong.
    pub message: String,
    /// Where, unless it concerns the whole source.
    pub place: Option<Place>,
    /// Other places that explain it.
    pub notes: Vec<Note>,
}

/// How grave a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The call can still succeed.
    Warning,
    /// The call fails.
    Error,
    /// No fault: the text of a `#pragma message`, or a count of the warnings that are not shown. Its code is 0.
    Note,
}

/// How a [`Diagnostic`] prints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MessageFormat {
    /// `file(line,column): error X3004: text`
    #[default]
    Fxc,
    /// `file:line:column: error: text`, as DXC's do.
    Clang,
    /// `file(line,column): error: text`
    Msvc,
    /// `file +line:column: error: text`
    Vi,
}

/// More about a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// What to see there.
    pub message: String,
    /// Where to look.
    pub place: Option<Place>,
}

/// A point in a source file, as `#line` has renamed it. It prints as `file(line,column)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The source's name, or the path that the include handler gave.
    pub file: String,
    /// Counted from one.
    pub line: u32,
    /// In bytes, counted from one.
    pub column: u32,
    /// The line's first thousand bytes, for showing.
    pub line_text: String,
}

impl Diagnostic {
    pub(crate) fn resolve(diagnostic: internal::Diagnostic, format: MessageFormat, sources: &SourceMap) -> Self {
        let note = |(location, message)| Note { message, place: Place::resolve(location, sources) };
        Self {
            severity: match diagnostic.severity {
                internal::Severity::Note => Severity::Note,
                internal::Severity::Warning => Severity::Warning,
                internal::Severity::Error => Severity::Error,
            },
            was_warning: false,
            code: diagnostic.code.0,
            flag: if diagnostic.flag.is_empty() { None } else { Some(diagnostic.flag) },
            format,
            message: diagnostic.message,
            place: Place::resolve(diagnostic.location, sources),
            notes: diagnostic.notes.into_iter().map(note).collect(),
        }
    }
}

impl Place {
    fn resolve(location: Location, sources: &SourceMap) -> Option<Self> {
        const MOST_BYTES: usize = 1000;
        let (position, text) = (sources.position(location)?, sources.line_text(location)?);
        let line_text = String::from_utf8_lossy(&text[..text.len().min(MOST_BYTES)]).into_owned();
        Some(Self { file: position.file.into(), line: position.line, column: position.column, line_text })
    }
}

impl Diagnostic {
    fn write_place(&self, place: Option<&Place>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(place @ Place { file, line, column, .. }) = place else { return Ok(()) };
        match self.format {
            MessageFormat::Fxc | MessageFormat::Msvc => write!(f, "{place}: "),
            MessageFormat::Clang => write!(f, "{file}:{line}:{column}: "),
            MessageFormat::Vi => write!(f, "{file} +{line}:{column}: "),
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { severity, code, message, .. } = self;
        self.write_place(self.place.as_ref(), f)?;
        let is_hlslcs_fault = [internal::Code::NOT_BUILT, internal::Code::INTERNAL].contains(&internal::Code(*code));
        match self.flag {
            _ if *severity == Severity::Note => write!(f, "note: {message}")?,
            _ if self.format == MessageFormat::Fxc || is_hlslcs_fault => write!(f, "{severity} X{code}: {message}")?,
            Some(flag) if *severity == Severity::Error => write!(f, "{severity}: {message} [-Werror,-W{flag}]")?,
            Some(flag) => write!(f, "{severity}: {message} [-W{flag}]")?,
            None => write!(f, "{severity}: {message}")?,
        }
        for note in &self.notes {
            f.write_str("\n")?;
            self.write_place(note.place.as_ref(), f)?;
            write!(f, "note: {}", note.message)?;
        }
        Ok(())
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.iter().try_for_each(|place| write!(f, "{place}: "))?;
        write!(f, "note: {}", self.message)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({},{})", self.file, self.line, self.column)
    }
}

pub(crate) fn unreadable(error: ReadError) -> internal::Diagnostic {
    match error {
        ReadError::NotBuilt(what) => internal::message::not_built(Location::NONE, what),
        _ => internal::message::api::invalid_bytecode(Location::NONE, error),
    }
}
