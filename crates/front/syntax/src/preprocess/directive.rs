//! Directives, and the skipping of dead `#if` blocks.

use std::ops::Range;

use hlslc_base::source::TooLarge;
use hlslc_base::{List, Location, Symbol};
use hlslc_diagnostics::message::{notes, syntax as message};
use smallvec::SmallVec;

use super::condition;
use super::expand::{self, Context};
use super::files::{Guard, OpenFile};
use super::macros::Form;
use super::print::print_run;
use super::state::{Conditional, Preprocessor};
use crate::ast::Majority;
use crate::lexer::Lexer;
use crate::literal;
use crate::sources::{IncludeKind, IncludedFile};
use crate::token::{Parsed, Token, TokenKind};
use crate::words::Special;

/// Obeys the directive whose `#` was just read, and moves to the end of its line or of the block that it rules out.
pub fn obey(cx: &mut Preprocessor, location: Location) -> Parsed<()> {
    let name = cx.next_in_line();
    match cx.spelling(name) {
        b"define" => define(cx)?,
        b"undef" => {
            if let Some(name) = macro_name(cx) {
                cx.macros.bind(name, None);
                expect_end(cx);
            }
        }
        spelling @ (b"if" | b"ifdef" | b"ifndef") => {
            let was_taken = match spelling {
                b"if" => condition::evaluate(cx)?,
                b"ifdef" => is_defined(cx, location)?,
                _ => !is_defined(cx, location)?,
            };
            cx.conditionals.push(Conditional { location, was_taken, has_else: false });
            if !was_taken {
                skip_dead_blocks(cx)?;
            }
        }
        spelling @ (b"elif" | b"else") => {
            if spelling == b"else" {
                expect_end(cx);
            }
            if !next_branch(cx, name)? {
                skip_dead_blocks(cx)?;
            }
        }
        b"endif" if cx.conditionals.len() > cx.includes.outer_conditionals() => {
            cx.conditionals.pop();
            expect_end(cx);
        }
        b"endif" => cx.complain(message::unexpected_endif(location)),
        b"include" => return include(cx, location),
        b"line" => line(cx)?,
        b"pragma" => pragma(cx, location)?,
        b"error" => {
            let line = cx.skip_line();
            let text = String::from_utf8_lossy(&cx.sources.map.text()[line]);
            let words = text.split_whitespace().filter(|word| *word != "\\");
            let spaced: String = words.flat_map(|word| [" ", word]).collect();
            return Err(cx.diagnostics.fail(message::error_directive(location, spaced)));
        }
        b"" => cx.object(message::nameless_directive(location)),
        // A C preprocessor that ran first writes `# 12 "file"`.
        _ if name.kind == TokenKind::Number => {
            cx.object(message::nameless_directive(location));
            let file = cx.next_in_line();
            renumber(cx, name, file);
        }
        spelling => cx.complain(message::unknown_directive(name.location, spelling.escape_ascii())),
    }
    cx.skip_line();
    Ok(())
}

fn expect_end(cx: &mut Preprocessor) {
    let token = { cx.lexer }.next_in_line(cx.sources.map.text(), &mut cx.names);
    if !matches!(token.kind, TokenKind::End | TokenKind::UnclosedComment) {
        cx.object(message::extra_token(token.location, token.describe(cx.sources.map.text(), &cx.names)));
    }
}

fn macro_name(cx: &mut Preprocessor) -> Option<Symbol> {
    let token = cx.next_in_line();
    if !token.is_name() {
        cx.complain_of(token, "a name");
        return None;
    }
    Some(token.symbol())
}

fn is_defined(cx: &mut Preprocessor, location: Location) -> Parsed<bool> {
    let Some(name) = macro_name(cx) else { return Ok(false) };
    expect_end(cx);
    Ok(expand::expandable(cx, name, location)?.is_some() && cx.macros.is_defined(name))
}

/// Reads what follows `#define`.
pub fn define(cx: &mut Preprocessor) -> Parsed<()> {
    let Some(name) = macro_name(cx) else { return Ok(()) };
    let location = Location(cx.lexer.location().0 - cx.names[name].len() as u32);
    if name == Special::Defined.symbol() {
        cx.object(message::defines_defined(location));
    }
    let form = if cx.lexer.rest(cx.sources.map.text()).starts_with(b"(") {
        let Some(parameters) = parameters(cx) else { return Ok(()) };
        Form::Function(parameters)
    } else {
        Form::Object
    };
    let text = cx.skip_line();
    // The body is read when it is first needed, and each name in it is then looked for among the parameters.
    let parameters = if let Form::Function(parameters) = form { parameters.len() } else { 0 };
    cx.charge((text.len() / 4).saturating_mul(1 + parameters / 64), location)?;
    let id = cx.macros.add(form, location, text);
    // The caller's definitions override in silence: as in fxc, they never fail under `/WX`.
    if let Some(earlier) = cx.macros.bind(name, Some(id))
        && cx.includes.has_begun()
        && !cx.macros.are_alike([earlier, id], cx.sources.map.text(), &mut cx.names)
    {
        cx.diagnostics.push(message::macro_redefined(location, &cx.names[name]));
    }
    Ok(())
}

fn parameters(cx: &mut Preprocessor) -> Option<List<Symbol>> {
    let mut names = SmallVec::<[Symbol; 8]>::new();
    cx.next_in_line();
    loop {
        let name = cx.next_in_line();
        if name.kind == TokenKind::CloseParenthesis && names.is_empty() {
            cx.object(message::no_macro_parameters(name.location));
            return Some(List::EMPTY);
        } else if !name.is_name() {
            cx.complain_of(name, "a parameter's name");
            return None;
        }
        names.push(name.symbol());
        let separator = cx.next_in_line();
        if separator.kind == TokenKind::CloseParenthesis {
            let mut sorted = names.clone();
            sorted.sort_unstable();
            if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
                cx.object(message::repeated_macro_parameter(name.location, &cx.names[pair[0]]));
            }
            return Some(cx.macros.parameters.add(names));
        } else if separator.kind != TokenKind::Comma {
            cx.complain_of(separator, "',' or ')'");
            return None;
        }
    }
}

/// Obeys an `#elif` or `#else`, and says whether what follows is live. One that is out of place changes nothing.
fn next_branch(cx: &mut Preprocessor, name: Token) -> Parsed<bool> {
    let is_else = cx.spelling(name) == b"else";
    let innermost = cx.conditionals[cx.includes.outer_conditionals()..].last();
    let Some(&Conditional { location, was_taken, .. }) = innermost.filter(|open| !open.has_else) else {
        complain_of_branch(cx, name);
        return Ok(true);
    };
    let is_live = !was_taken && (is_else || condition::evaluate(cx)?);
    cx.conditionals.pop();
    cx.conditionals.push(Conditional { location, was_taken: was_taken || is_live, has_else: is_else });
    Ok(is_live)
}

#[cold]
fn complain_of_branch(cx: &mut Preprocessor, name: Token) {
    let row = if cx.spelling(name) == b"else" { message::unexpected_else } else { message::unexpected_elif };
    cx.complain(row(name.location));
}

/// Moves to the innermost conditional's next live branch, or to its `#endif`.
fn skip_dead_blocks(cx: &mut Preprocessor) -> Parsed<()> {
    let mut depth = 0;
    cx.skip_line();
    while cx.lexer.skip_to_directive(cx.sources.map.text()).is_some() {
        let name = cx.next_in_line();
        match cx.spelling(name) {
            b"if" | b"ifdef" | b"ifndef" => depth += 1,
            b"endif" if depth > 0 => depth -= 1,
            b"endif" => {
                cx.conditionals.pop();
                break;
            }
            b"elif" | b"else" if depth == 0 => {
                if cx.conditionals.last().is_some_and(|open| open.has_else) {
                    complain_of_branch(cx, name);
                } else if next_branch(cx, name)? {
                    break;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn line(cx: &mut Preprocessor) -> Parsed<()> {
    let start = expand::expand_line(cx, Context::Closed)?;
    let end = Token::new(TokenKind::End, cx.lexer.location());
    let [number, file] = [start, start + 1].map(|index| cx.output.get(index).copied().unwrap_or(end));
    cx.output.truncate(start);
    renumber(cx, number, file);
    Ok(())
}

fn renumber(cx: &mut Preprocessor, number: Token, file: Token) {
    let Some(line) = literal::integer_token(number, cx.sources.map.text()) else {
        return cx.complain_of(number, "a line number");
    };
    let name = match (file.kind, cx.spelling(file)) {
        // Tools write Windows paths here both with and without escapes.
        (TokenKind::String, [_, name @ .., _]) => {
            Some(String::from_utf8_lossy(name).replace(r"\\", r"\").replace("\\\"", "\""))
        }
        (TokenKind::End, _) => None,
        _ => return cx.complain_of(file, "a file's name in quotes"),
    };
    cx.skip_line();
    cx.sources.map.renumber(cx.lexer.location(), line, name);
}

pub fn enter_file(cx: &mut Preprocessor, path: String, text: Range<usize>) {
    let resume = std::mem::replace(&mut cx.lexer, Lexer::new(text.clone()));
    let outer_conditionals = cx.conditionals.len();
    cx.includes.enter(OpenFile { path, text, resume, outer_conditionals });
}

/// Goes back to the includer at the end of a file, and says whether there is one.
pub fn leave_file(cx: &mut Preprocessor) -> bool {
    for unclosed in cx.conditionals.split_off(cx.includes.outer_conditionals()) {
        cx.complain(message::unclosed_if(unclosed.location));
    }
    let Some(includer) = cx.includes.leave() else { return false };
    cx.lexer = includer;
    true
}

/// Reads what follows `#include`, and goes into the file.
fn include(cx: &mut Preprocessor, location: Location) -> Parsed<()> {
    let (name, kind) = file_name(cx, location)?;
    let opened = cx.includes.fetch(&name, kind, location);
    let IncludedFile { path, contents } = opened.map_err(|error| cx.diagnostics.fail(error))?;
    let added = cx.sources.map.add_file(path.clone(), &contents, location);
    let text = added.map_err(|TooLarge| cx.source_too_large(location))?;
    let Preprocessor { includes, sources, names, macros, .. } = cx;
    match includes.guards.of_earlier(text.clone(), sources.map.text(), names) {
        Guard::Once => sources.map.remove_last_file(),
        Guard::Macro(name) if macros.is_defined(name) && expand::expandable(cx, name, location)?.is_some() => {
            cx.sources.map.remove_last_file();
        }
        _ => enter_file(cx, path, text),
    }
    Ok(())
}

/// Reads the rest of the line. A backslash in the name is no escape.
fn file_name(cx: &mut Preprocessor, location: Location) -> Parsed<(String, IncludeKind)> {
    if let Some(name) = delimited(cx.lexer.rest(cx.sources.map.text())) {
        cx.skip_line();
        return Ok(name);
    }
    let start = expand::expand_line(cx, Context::Closed)?;
    let text = print_run(&cx.output[start..], cx.sources.map.text(), &cx.names);
    cx.output.truncate(start);
    delimited(&text).ok_or_else(|| cx.diagnostics.fail(message::include_without_name(location)))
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

/// Reads what follows `#pragma`. It stays in the output as one token, for the parser and for preprocessed text.
fn pragma(cx: &mut Preprocessor, location: Location) -> Parsed<()> {
    let name = cx.next_in_line();
    let name = String::from_utf8_lossy(cx.spelling(name)).into_owned();
    // fxc expands no macro here.
    let start = cx.output.len();
    while let token = cx.next_in_line()
        && token.kind != TokenKind::End
    {
        cx.output.push(token);
    }
    if name == "message" {
        print_message(cx, start, location);
    }
    let arguments = print_run(&cx.output[start..], cx.sources.map.text(), &cx.names);
    let arguments = String::from_utf8_lossy(&arguments);
    cx.output.truncate(start);
    let text = format!("#pragma {name} {arguments}");
    match name.as_str() {
        "once" => {
            cx.object(message::pragma_once(location));
            cx.includes.never_read_again(cx.sources.map.text());
            return Ok(());
        }
        // As in fxc, arguments that make no sense are passed over in silence.
        "warning" => _ = parenthesised(&arguments).and_then(|inside| cx.sources.warnings.read(inside, location)),
        "dxc" if cx.sources.warnings.is_dxcs => _ = cx.sources.warnings.read_dxc(&arguments, location),
        "" | "def" | "message" | "pack_matrix" | "ruledisable" => {}
        _ => cx.diagnostics.push(message::unknown_pragma(location, name)),
    }
    let added = cx.sources.map.add_text(text.trim_end().as_bytes());
    let range = added.map_err(|TooLarge| cx.source_too_large(location))?;
    let (payload, length) = (range.start as u32, range.len().try_into().unwrap_or(u16::MAX));
    cx.output.push(Token { payload, length, ..Token::new(TokenKind::Pragma, location) });
    cx.is_plain = false;
    Ok(())
}

/// Prints the strings among the tokens of the output from `start` on, if they are in parentheses.
fn print_message(cx: &mut Preprocessor, start: usize, location: Location) {
    if let [Token { kind: TokenKind::OpenParenthesis, .. }, rest @ ..] = &cx.output[start..] {
        let strings = rest.iter().filter(|it| it.kind == TokenKind::String).map(|it| it.text(cx.sources.map.text()));
        let text: Vec<u8> = strings.flat_map(|quoted| &quoted[1..quoted.len() - 1]).copied().collect();
        cx.diagnostics.push(notes::pragma_message(location, String::from_utf8_lossy(&text)));
    }
}

fn parenthesised(text: &str) -> Option<&str> {
    Some(text.trim().strip_prefix('(')?.trim_end_matches([';', ' ']).strip_suffix(')')?.trim())
}

/// What the text of a `Pragma` token sets the packing of matrices to, if it is a `pack_matrix`. `()` unsets it.
pub fn pack_matrix(text: &[u8]) -> Option<Option<Majority>> {
    match parenthesised(str::from_utf8(text).ok()?.strip_prefix("#pragma pack_matrix")?)? {
        "row_major" => Some(Some(Majority::Row)),
        "column_major" => Some(Some(Majority::Column)),
        "" => Some(None),
        _ => None,
    }
}
