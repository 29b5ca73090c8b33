//! `#include`: the handler that supplies files, and the stack of those that are open.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use hlslc_base::limits;
use hlslc_base::source::{Location, TooLarge};
use hlslc_diagnostics::Reported;
use hlslc_diagnostics::message::syntax as message;

use super::expand::{self, Context};
use super::guard::{Guard, Guards};
use super::{Preprocessor, print_run};
use crate::lexer::Lexer;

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
    path: String,
    contents: Cow<'a, [u8]>,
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

struct OpenFile {
    path: String,
    text: Range<usize>,
    /// Where the includer goes on.
    resume: Lexer,
    outer_conditionals: usize,
}

pub struct Includes<'a> {
    handler: Option<&'a mut dyn IncludeHandler>,
    /// The source first.
    open: Vec<OpenFile>,
    guards: Guards,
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
        self.open.last().into_iter().for_each(|file| self.guards.set_once(file.text.clone(), text));
    }
}

pub fn enter_main_file(preprocessor: &mut Preprocessor, name: &str, contents: &[u8]) -> Result<(), Reported> {
    let text = preprocessor.add_file(name, contents, Location::NONE)?;
    enter_file(preprocessor, name.into(), text);
    Ok(())
}

fn enter_file(preprocessor: &mut Preprocessor, path: String, text: Range<usize>) {
    let resume = std::mem::replace(&mut preprocessor.lexer, Lexer::new(text.clone()));
    let outer_conditionals = preprocessor.conditionals.len();
    preprocessor.includes.open.push(OpenFile { path, text, resume, outer_conditionals });
}

/// Goes back to the includer at the end of a file, and says whether there is one.
pub fn leave_file(preprocessor: &mut Preprocessor) -> bool {
    for unclosed in preprocessor.conditionals.split_off(preprocessor.includes.outer_conditionals()) {
        preprocessor.complain(message::unclosed_if(unclosed.location));
    }
    let has_includer = preprocessor.includes.open.len() > 1;
    if let Some(file) = preprocessor.includes.open.pop_if(|_| has_includer) {
        preprocessor.lexer = file.resume;
    }
    has_includer
}

/// Reads what follows `#include`, and goes into the file.
pub fn obey(preprocessor: &mut Preprocessor, location: Location) -> Result<(), Reported> {
    let (name, kind) = file_name(preprocessor, location)?;
    let Preprocessor { includes, diagnostics, sources, .. } = preprocessor;
    let depth = includes.open.len() - 1;
    includes.count += 1;
    if depth == limits::INCLUDE_DEPTH || includes.count > limits::INCLUDES {
        let (depth, count) = (limits::INCLUDE_DEPTH, limits::INCLUDES);
        return Err(diagnostics.fail(message::include_limit(location, depth, count)));
    }
    let Some(handler) = &mut includes.handler else {
        return Err(diagnostics.fail(message::no_include_handler(location, name)));
    };
    let request = IncludeRequest { name: &name, kind, includer: &includes.open[depth].path, depth };
    let IncludedFile { path, contents } = handler.open(&request).map_err(|error| {
        diagnostics.fail(match error.kind() {
            io::ErrorKind::NotFound => message::include_not_found(location, &name),
            _ => message::include_failed(location, &name, error),
        })
    })?;
    includes.bytes += contents.len() as u64;
    if includes.bytes > limits::INCLUDED_BYTES {
        return Err(diagnostics.fail(message::included_bytes_limit(location, limits::INCLUDED_BYTES >> 30)));
    }
    let added = sources.map.add_file(path.clone(), &contents, location);
    let text = added.map_err(|TooLarge| preprocessor.source_too_large(location))?;
    let Preprocessor { includes, sources, names, macros, .. } = preprocessor;
    match includes.guards.of_earlier(text.clone(), sources.map.text(), names) {
        Guard::Once => sources.map.remove_last_file(),
        Guard::Macro(name)
            if macros.is_defined(name) && expand::expandable(preprocessor, name, location)?.is_some() =>
        {
            preprocessor.sources.map.remove_last_file();
        }
        _ => enter_file(preprocessor, path, text),
    }
    Ok(())
}

/// Reads the rest of the line. A backslash in the name is no escape.
fn file_name(preprocessor: &mut Preprocessor, location: Location) -> Result<(String, IncludeKind), Reported> {
    let name = delimited(preprocessor.lexer.rest(preprocessor.sources.map.text()));
    if let Some(name) = name {
        preprocessor.skip_line();
        return Ok(name);
    }
    let start = expand::expand_line(preprocessor, Context::Closed)?;
    let text = print_run(&preprocessor.output[start..], preprocessor.sources.map.text(), &preprocessor.names);
    preprocessor.output.truncate(start);
    delimited(&text).ok_or_else(|| preprocessor.diagnostics.fail(message::include_without_name(location)))
}

fn delimited(text: &[u8]) -> Option<(String, IncludeKind)> {
    let (kind, close, rest) = match text {
        [b' ' | b'\t', ..] => return delimited(&text[text.iter().position(|byte| !b" \t".contains(byte))?..]),
        [b'"', rest @ ..] => (IncludeKind::Local, b'"', rest),
        [b'<', rest @ ..] => (IncludeKind::System, b'>', rest),
        _ => return None,
    };
    let end = memchr::memchr2(close, b'\n', rest).filter(|&end| rest[end] == close)?;
    Some((String::from_utf8_lossy(&rest[..end]).into_owned(), kind))
}
