//! `#include`: going into a file, and back out at its end.

use std::ops::Range;

use hlslc_base::source::{Location, TooLarge};
use hlslc_diagnostics::Reported;
use hlslc_diagnostics::message::syntax as message;

use super::expand::{self, Context};
use super::files::OpenFile;
use super::guard::Guard;
use super::print::print_run;
use super::state::Preprocessor;
use crate::handler::{IncludeKind, IncludedFile};
use crate::lexer::Lexer;

pub fn enter_main_file(preprocessor: &mut Preprocessor, name: &str, contents: &[u8]) -> Result<(), Reported> {
    let text = preprocessor.add_file(name, contents, Location::NONE)?;
    enter_file(preprocessor, name.into(), text);
    Ok(())
}

fn enter_file(preprocessor: &mut Preprocessor, path: String, text: Range<usize>) {
    let resume = std::mem::replace(&mut preprocessor.lexer, Lexer::new(text.clone()));
    let outer_conditionals = preprocessor.conditionals.len();
    preprocessor.includes.enter(OpenFile { path, text, resume, outer_conditionals });
}

/// Goes back to the includer at the end of a file, and says whether there is one.
pub fn leave_file(preprocessor: &mut Preprocessor) -> bool {
    for unclosed in preprocessor.conditionals.split_off(preprocessor.includes.outer_conditionals()) {
        preprocessor.complain(message::unclosed_if(unclosed.location));
    }
    let Some(includer) = preprocessor.includes.leave() else { return false };
    preprocessor.lexer = includer;
    true
}

/// Reads what follows `#include`, and goes into the file.
pub fn obey(preprocessor: &mut Preprocessor, location: Location) -> Result<(), Reported> {
    let (name, kind) = file_name(preprocessor, location)?;
    let opened = preprocessor.includes.fetch(&name, kind, location);
    let IncludedFile { path, contents } = opened.map_err(|error| preprocessor.diagnostics.fail(error))?;
    let added = preprocessor.sources.map.add_file(path.clone(), &contents, location);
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
