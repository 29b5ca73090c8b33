//! Directives, and the skipping of dead `#if` blocks.

use std::ops::Range;

use hlslc_base::source::TooLarge;
use hlslc_base::{List, Location, Symbol};
use hlslc_diagnostics::message::syntax as message;
use smallvec::SmallVec;

use super::condition;
use super::expand::{self, Context};
use super::files::{Guard, OpenFile, delimited};
use super::macros::{Form, MacroId};
use super::pragma::pragma;
use super::print::print_run;
use super::state::{Conditional, Preprocessor};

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
        b"pragma" => pragma(cx, location, |cx| expand::expand_line(cx, Context::Closed))?,
        b"error" => {
            let words = rest_of_line(cx);
            return Err(cx.diagnostics.fail(message::error_directive(location, words)));
        }
        b"warning" if cx.rules.is_c() => {
            let words = rest_of_line(cx);
            cx.diagnostics.push(message::warning_directive(location, words.trim_start()));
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

/// Each word that is left, after a space.
fn rest_of_line(cx: &mut Preprocessor) -> String {
    let line = cx.skip_line();
    let text = String::from_utf8_lossy(&cx.sources.map.text()[line]);
    text.split_whitespace().filter(|word| *word != "\\").flat_map(|word| [" ", word]).collect()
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
    let (form, is_variadic) = if cx.lexer.rest(cx.sources.map.text()).starts_with(b"(") {
        let Some((parameters, is_variadic)) = parameters(cx) else { return Ok(()) };
        (Form::Function(parameters), is_variadic)
    } else {
        (Form::Object, false)
    };
    let text = cx.skip_line();
    if cx.lexer.open_string > location {
        object_to_open_string(cx, b"'");
    }
    // The body is read when it is first needed, and each name in it is then looked for among the parameters.
    let parameters = if let Form::Function(parameters) = form { parameters.len() } else { 0 };
    cx.charge((text.len() / 4).saturating_mul(1 + parameters / 64), location)?;
    let has_operators = cx.rules.is_c() && cx.sources.map.text()[text.clone()].contains(&b'#');
    let id = cx.macros.add(form, location, text);
    cx.macros.all[id].is_variadic = is_variadic;
    if has_operators {
        check_operators(cx, id);
    }

    // The caller's definitions override in silence: as in fxc, they never fail under `/WX`.
    if let Some(earlier) = cx.macros.bind(name, Some(id))
        && cx.includes.has_begun()
        && !cx.macros.are_alike([earlier, id], cx.sources.map.text(), &mut cx.names)
    {
        cx.diagnostics.push(message::macro_redefined(location, &cx.names[name]));
    }
    Ok(())
}

/// fxc reads the strings even of text that it skips. One of the `excuses` on its line may make a quotation mark harmless.
#[cold]
fn object_to_open_string(cx: &mut Preprocessor, excuses: &[u8]) {
    let location = std::mem::replace(&mut cx.lexer.open_string, Location::NONE);
    let mut lines = cx.sources.map.text()[..location.0 as usize].rsplit(|&byte| byte == b'\n');
    let is_excused = lines.next().is_some_and(|line| line.iter().any(|byte| excuses.contains(byte)));
    if !is_excused && lines.next().is_none_or(|earlier| !earlier.trim_ascii_end().ends_with(b"\\")) {
        cx.object(message::unclosed_quote(location));
    }
}

/// Checks that each `#` and `##` of a C macro has its operands.
fn check_operators(cx: &mut Preprocessor, id: MacroId) {
    let body = cx.macros.body(id, cx.sources.map.text(), &mut cx.names);
    let (body, is_function) = (&cx.macros.bodies[body], matches!(cx.macros.all[id].form, Form::Function(_)));
    let lacks_operand = |&(at, token): &(usize, &Token)| match token.kind {
        TokenKind::Hash => is_function && body.get(at + 1).is_none_or(|next| next.kind != TokenKind::Parameter),
        TokenKind::HashHash => at == 0 || at + 1 == body.len(),
        _ => false,
    };
    if let Some((_, &Token { kind, location, .. })) = body.iter().enumerate().find(lacks_operand) {
        cx.complain(message::missing_macro_operand(location, kind.spelling()));
    }
}

/// Whether a token is the first dot of C's `...`. The others are then read.
fn is_ellipsis(cx: &mut Preprocessor, first: Token) -> bool {
    cx.rules.is_c() && first.kind == TokenKind::Dot && (0..2).all(|_| cx.next_in_line().kind == TokenKind::Dot)
}

/// The names in the parentheses, and whether the last takes all the remaining arguments.
fn parameters(cx: &mut Preprocessor) -> Option<(List<Symbol>, bool)> {
    let mut names = SmallVec::<[Symbol; 8]>::new();
    cx.next_in_line();
    loop {
        let name = cx.next_in_line();
        if name.kind == TokenKind::CloseParenthesis && names.is_empty() {
            cx.object(message::no_macro_parameters(name.location));
            return Some((List::EMPTY, false));
        }
        let mut is_variadic = is_ellipsis(cx, name);
        if !name.is_name() && !is_variadic {
            cx.complain_of(name, "a parameter's name");
            return None;
        }
        names.push(if is_variadic { cx.names.intern("__VA_ARGS__") } else { name.symbol() });
        let mut separator = cx.next_in_line();
        if !is_variadic && is_ellipsis(cx, separator) {
            (is_variadic, separator) = (true, cx.next_in_line());
        }
        if separator.kind == TokenKind::CloseParenthesis {
            let mut sorted = names.clone();
            sorted.sort_unstable();
            if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
                cx.object(message::repeated_macro_parameter(name.location, &cx.names[pair[0]]));
            }
            return Some((cx.macros.parameters.add(names), is_variadic));
        } else if separator.kind != TokenKind::Comma || is_variadic {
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
    if was_taken && !is_else && cx.lexer.is_at_line_end(cx.sources.map.text()) {
        cx.object(message::empty_elif(name.location));
    }
    let is_live = !was_taken && (is_else || condition::evaluate(cx)?);
    cx.conditionals.pop();
    cx.conditionals.push(Conditional { location, was_taken: was_taken || is_live, has_else: is_else });
    Ok(is_live)
}

#[cold]
fn complain_of_branch(cx: &mut Preprocessor, name: Token) {
    let is_open = cx.conditionals.len() > cx.includes.outer_conditionals();
    let row = match (cx.spelling(name) == b"else", is_open) {
        (true, true) => message::else_after_else,
        (false, true) => message::elif_after_else,
        (true, false) => message::unexpected_else,
        (false, false) => message::unexpected_elif,
    };
    cx.complain(row(name.location));
}

/// Moves to the innermost conditional's next live branch, or to its `#endif`.
fn skip_dead_blocks(cx: &mut Preprocessor) -> Parsed<()> {
    cx.skip_line();
    let (mut depth, start) = (0, cx.lexer.location());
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
    if cx.lexer.open_string > start {
        object_to_open_string(cx, b"'#");
    }
    Ok(())
}

fn line(cx: &mut Preprocessor) -> Parsed<()> {
    let written = cx.lexer.rest(cx.sources.map.text()).iter().find(|byte| !b" \t0123456789".contains(byte));
    if written.is_some_and(|&byte| byte == b'_' || byte.is_ascii_alphabetic()) {
        object_to_macro_in_line(cx);
    }
    let start = expand::expand_line(cx, Context::Closed)?;
    let end = Token::new(TokenKind::End, cx.lexer.location());
    let [number, file] = [start, start + 1].map(|index| cx.output.get(index).copied().unwrap_or(end));
    cx.output.truncate(start);
    renumber(cx, number, file);
    Ok(())
}

#[cold]
fn object_to_macro_in_line(cx: &mut Preprocessor) {
    let mut line = cx.lexer;
    for _ in ["number", "file"] {
        let token = line.next_in_line(cx.sources.map.text(), &mut cx.names);
        if token.is_name() && cx.macros.find(token.symbol()).is_some() {
            cx.object(message::macro_in_line(token.location));
        }
    }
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
    let resume = std::mem::replace(&mut cx.lexer, Lexer::new(text.clone(), cx.rules));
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
    cx.prepare(text.clone());
    let Preprocessor { includes, sources, names, macros, rules, .. } = cx;
    match includes.guards.of_earlier(text.clone(), *rules, sources.map.text(), names) {
        Guard::Once => sources.map.remove_last_file(),
        Guard::OnceAtEachPath if includes.guards.has_path(&path) => sources.map.remove_last_file(),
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
