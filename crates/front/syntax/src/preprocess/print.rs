//! Tokens back to text.

use hlslc_base::{Interner, SourceMap};

use crate::token::{Flags, Token, TokenKind, Tokens};

/// A whole preprocessed source, with each token on its line and `#line` directives where blank lines will not do.
pub fn print(tokens: &Tokens, sources: &SourceMap) -> Vec<u8> {
    const MOST_BLANK_LINES: u32 = 8;
    let mut text = Vec::with_capacity(sources.text().len());
    let mut last_line: Option<(&str, u32)> = None;
    let mut previous: Option<Token> = None;
    for &token in tokens.tokens.iter().filter(|token| token.kind != TokenKind::End) {
        let Some(position) = sources.position(token.location) else { continue };
        let needs_line = token.kind == TokenKind::Pragma || previous.is_some_and(|last| last.kind == TokenKind::Pragma);
        let lines_ahead =
            last_line.filter(|(file, _)| *file == position.file).map(|(_, line)| position.line.checked_sub(line));
        match lines_ahead {
            Some(Some(lines @ 1..=MOST_BLANK_LINES)) => text.extend((0..lines).map(|_| b'\n')),
            // The body of a macro has the place of its name, which is before that of a later line's argument.
            Some(lines @ (Some(0) | None)) if !needs_line && (lines.is_some() || !starts_line(token)) => {
                write(&mut text, previous.replace(token), token, sources.text(), &tokens.names);
                continue;
            }
            _ => {
                text.extend(previous.map(|_| b'\n'));
                text.extend(format!("#line {} ", position.line).bytes().chain(quote(position.file.as_bytes())));
                text.push(b'\n');
            }
        }
        if starts_line(token) {
            text.extend((1..position.column.min(u8::MAX.into())).map(|_| b' '));
        }
        write(&mut text, None, token, sources.text(), &tokens.names);
        (last_line, previous) = (Some((position.file, position.line)), Some(token));
    }
    text.push(b'\n');
    text
}

fn starts_line(token: Token) -> bool {
    token.flags.contains(Flags::STARTS_LINE)
}

/// Some tokens, with one space or line break wherever the source had any.
pub fn print_run(tokens: &[Token], source: &[u8], names: &Interner) -> Vec<u8> {
    let (mut text, mut previous) = (Vec::new(), None);
    for &token in tokens.iter().filter(|token| token.kind != TokenKind::End) {
        if starts_line(token) && previous.take().is_some() {
            text.push(b'\n');
        }
        write(&mut text, previous.replace(token), token, source, names);
    }
    text
}

/// The string that `#` makes of an argument.
pub fn stringify(tokens: &[Token], source: &[u8], names: &Interner) -> Vec<u8> {
    let mut text = print_run(tokens, source, names);
    text.iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = b' ');
    quote(&text)
}

pub fn quote(text: &[u8]) -> Vec<u8> {
    let mut quoted = vec![b'"'];
    for &byte in text {
        if matches!(byte, b'"' | b'\\') {
            quoted.push(b'\\');
        }
        quoted.push(byte);
    }
    quoted.push(b'"');
    quoted
}

fn write(text: &mut Vec<u8>, previous: Option<Token>, token: Token, source: &[u8], names: &Interner) {
    let spelling = token.spelling(source, names);
    if let (Some(previous), Some(&last), Some(&first)) = (previous, text.last(), spelling.first()) {
        let left = previous.spelling(source, names);
        let written = source.get(previous.location.0 as usize..).unwrap_or_default();
        let were_adjacent = written.strip_prefix(left).is_some_and(|after| after.starts_with(spelling));
        if token.flags.contains(Flags::AFTER_SPACE) || (!were_adjacent && might_join(previous.kind, last, first)) {
            text.push(b' ');
        }
    }
    text.extend_from_slice(spelling);
}

/// Whether two tokens that a macro put side by side might be read back as one.
fn might_join(previous: TokenKind, last: u8, first: u8) -> bool {
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let is_in_operator = |byte: u8| b"+-*/%<>=!&|^:#".contains(&byte);
    (is_in_word(last) && is_in_word(first))
        || (is_in_operator(last) && is_in_operator(first))
        || (previous == TokenKind::Number && (first == b'.' || is_in_word(first)))
        || (last == b'.' && first.is_ascii_digit())
}
