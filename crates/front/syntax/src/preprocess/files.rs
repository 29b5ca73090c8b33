//! The stack of open files, the limits on opening more, and the guards by which a header is read once.

use std::io;
use std::ops::Range;

use hlslc_base::{Interner, Location, Symbol, limits};
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::{notes, syntax as message};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lexer::Lexer;
use crate::sources::{IncludeHandler, IncludeKind, IncludeRequest, IncludedFile, MacroRules};
use crate::token::TokenKind;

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

    /// How many included files are open.
    pub fn depth(&self) -> usize {
        self.open.len().saturating_sub(1)
    }

    /// Whether the source is open.
    pub fn has_begun(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn never_read_again(&mut self, rules: MacroRules, text: &[u8], names: &mut Interner) {
        let Some(file) = self.open.last() else { return };
        let guard = if has_only_directives(file.text.clone(), rules, text, names) {
            self.guards.paths.insert(resolved(&file.path));
            Guard::OnceAtEachPath
        } else {
            Guard::Once
        };
        self.guards.first_like(file.text.clone(), text).guard = Some(guard);
    }

    /// Asks the handler for the file of an `#include`.
    pub fn fetch(&mut self, name: &str, kind: IncludeKind, at: Location) -> Result<IncludedFile<'_>, Diagnostic> {
        let depth = self.depth();
        self.count += 1;
        if depth == limits::INCLUDE_DEPTH || self.count > limits::INCLUDES {
            return Err(message::include_limit(at, limits::INCLUDE_DEPTH, limits::INCLUDES));
        }
        let Some(handler) = &mut self.handler else { return Err(message::no_include_handler(at, name)) };
        let request = IncludeRequest { name, kind, includer: &self.open[depth].path, depth };
        let file = handler.open(&request).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => match error.get_ref() {
                Some(places) => message::include_not_found(at, name).with(notes::searched(Location::NONE, places)),
                None => message::include_not_found(at, name),
            },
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

#[derive(Clone, Copy)]
pub enum Guard {
    /// It said `#pragma once`.
    Once,
    /// It said so too, and has only directives. A copy in another folder may include other files, and declares nothing twice.
    OnceAtEachPath,
    /// All of it is under an `#ifndef` of this macro.
    Macro(Symbol),
    None,
}

#[derive(Default)]
pub struct Guards {
    /// The texts of the files so far, by length. Paths cannot tell files apart: a handler may not resolve them.
    texts: FxHashMap<usize, Vec<Text>>,
    /// Of the files with [`Guard::OnceAtEachPath`].
    paths: FxHashSet<String>,
}

struct Text {
    start: usize,
    /// A macro is looked for once the text comes a second time.
    guard: Option<Guard>,
}

impl Guards {
    /// The guard of the earlier file with the same text, if there is one.
    pub fn of_earlier(&mut self, file: Range<usize>, rules: MacroRules, text: &[u8], names: &mut Interner) -> Guard {
        let Text { start, guard } = self.first_like(file.clone(), text);
        let find = || guarding_macro(file.clone(), rules, text, names).map_or(Guard::None, Guard::Macro);
        if *start == file.start { Guard::None } else { *guard.get_or_insert_with(find) }
    }

    pub fn has_path(&self, path: &str) -> bool {
        self.paths.contains(&resolved(path))
    }

    fn first_like(&mut self, file: Range<usize>, text: &[u8]) -> &mut Text {
        let rivals = self.texts.entry(file.len()).or_default();
        let position = rivals.iter().position(|rival| text[rival.start..].starts_with(&text[file.clone()]));
        let position = position.unwrap_or_else(|| {
            rivals.push(Text { start: file.start, guard: None });
            rivals.len() - 1
        });
        &mut rivals[position]
    }
}

/// One spelling for the paths that differ only in their slashes, `.` and `..`.
fn resolved(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn has_only_directives(file: Range<usize>, rules: MacroRules, text: &[u8], names: &mut Interner) -> bool {
    let mut lexer = Lexer::new(file, rules);
    loop {
        match lexer.next(text, names).kind {
            TokenKind::Hash => _ = lexer.skip_line(text),
            kind => return kind == TokenKind::End,
        }
    }
}

/// The `X` of a file that is one `#ifndef X` or `#if !defined(X)`, with no other branch.
fn guarding_macro(file: Range<usize>, rules: MacroRules, text: &[u8], names: &mut Interner) -> Option<Symbol> {
    let mut lexer = Lexer::new(file, rules);
    if lexer.next(text, names).kind != TokenKind::Hash {
        return None;
    }
    let line = std::iter::repeat_with(|| lexer.next_in_line(text, names));
    let line: Vec<_> = line.take_while(|token| token.kind != TokenKind::End).take(8).collect();
    let name = match line.iter().map(|token| token.spelling(text, names)).collect::<Vec<_>>()[..] {
        [b"ifndef", _] => line[1],
        [b"if", b"!", b"defined", _] => line[3],
        [b"if", b"!", b"defined", b"(", _, b")"] => line[4],
        _ => return None,
    };
    let mut depth = 1;
    while depth > 0 {
        lexer.skip_to_directive(text)?;
        match lexer.next_in_line(text, names).spelling(text, names) {
            b"if" | b"ifdef" | b"ifndef" => depth += 1,
            b"endif" => depth -= 1,
            b"elif" | b"else" if depth == 1 => return None,
            _ => {}
        }
    }
    lexer.skip_line(text);
    if name.is_name() && lexer.next(text, names).kind == TokenKind::End { Some(name.symbol()) } else { None }
}

/// The name of a file between quotes or angle brackets.
pub fn delimited(text: &[u8]) -> Option<(String, IncludeKind)> {
    let (kind, close, rest) = match text {
        [b' ' | b'\t', ..] => return delimited(&text[text.iter().position(|byte| !b" \t".contains(byte))?..]),
        [b'"', rest @ ..] => (IncludeKind::Local, b'"', rest),
        [b'<', rest @ ..] => (IncludeKind::System, b'>', rest),
        _ => return None,
    };
    let end = memchr::memchr2(close, b'\n', rest).filter(|&end| rest[end] == close)?;
    Some((String::from_utf8_lossy(&rest[..end]).into_owned(), kind))
}
