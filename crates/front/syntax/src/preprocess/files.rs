//! The stack of open files, and the limits on opening more.

use std::io;
use std::ops::Range;

use hlslc_base::limits;
use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::syntax as message;

use super::guard::Guards;
use crate::handler::{IncludeHandler, IncludeKind, IncludeRequest, IncludedFile};
use crate::lexer::Lexer;

pub struct OpenFile {
    pub path: String,
    pub text: Range<usize>,
    /// Where the includer goes on.
    pub resume: Lexer,
    pub outer_conditionals: usize,
}

pub struct Includes<'a> {
    handler: Option<&'a mut dyn IncludeHandler>,
    /// The source first.
    open: Vec<OpenFile>,
    pub guards: Guards,
    count: usize,
    bytes: u64,
}

impl<'a> Includes<'a> {
    pub fn new(handler: Option<&'a mut dyn IncludeHandler>) -> Self {
        Self { handler, open: Vec::new(), guards: Guards::default(), count: 0, bytes: 0 }
    }

    /// How many of the open `#if`s belong to the files that include this one.
    pub fn outer_conditionals(&self) -> usize {
        self.open.last().map_or(0, |file| file.outer_conditionals)
    }

    /// Whether the source is open.
    pub fn has_begun(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn never_read_again(&mut self, text: &[u8]) {
        if let Some(file) = self.open.last() {
            self.guards.set_once(file.text.clone(), text);
        }
    }

    /// Asks the handler for the file of an `#include`.
    pub fn fetch(&mut self, name: &str, kind: IncludeKind, at: Location) -> Result<IncludedFile<'_>, Diagnostic> {
        let depth = self.open.len() - 1;
        self.count += 1;
        if depth == limits::INCLUDE_DEPTH || self.count > limits::INCLUDES {
            return Err(message::include_limit(at, limits::INCLUDE_DEPTH, limits::INCLUDES));
        }
        let Some(handler) = &mut self.handler else { return Err(message::no_include_handler(at, name)) };
        let request = IncludeRequest { name, kind, includer: &self.open[depth].path, depth };
        let file = handler.open(&request).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => message::include_not_found(at, name),
            _ => message::include_failed(at, name, error),
        })?;
        self.bytes += file.contents.len() as u64;
        if self.bytes > limits::INCLUDED_BYTES {
            return Err(message::included_bytes_limit(at, limits::INCLUDED_BYTES >> 30));
        }
        Ok(file)
    }

    pub fn enter(&mut self, file: OpenFile) {
        self.open.push(file);
    }

    /// Closes an included file, and says where its includer goes on. The source itself stays open.
    pub fn leave(&mut self) -> Option<Lexer> {
        if self.open.len() > 1 { Some(self.open.pop()?.resume) } else { None }
    }
}
