//! Bytes to tokens, and quick ways over the text that needs none: comments, macro bodies and dead `#if` blocks.
//!
//! As in fxc, a backslash before a line break is white space: it joins lines, never the halves of a token. For C those
//! are [joined](join_split_tokens) first.

use std::ops::Range;

use hlslc_base::{Interner, Location};
use memchr::{memchr, memchr3};

use crate::sources::MacroRules;
use crate::token::{Flags, Token, TokenKind};

/// Between a backslash and the line break that it hides.
const MOST_TRAILING_SPACES: usize = 1024;
/// How much of a token may follow a line break inside it.
const LONGEST_SPLIT_TOKEN: usize = 256;

/// A place in one file. Each method takes the whole source map's text.
#[derive(Clone, Copy, Debug)]
pub struct Lexer {
    position: usize,
    end: usize,
    /// The flags of the next token, so far.
    flags: Flags,
    /// For C, `a::b` is three tokens, and spaces may follow the backslash that joins lines.
    is_c: bool,
    /// The last string that was skipped and that its line does not close.
    pub open_string: Location,
}

/// Whether a line break ends the input, as it does in a directive.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Line,
    File,
}

impl Lexer {
    pub fn new(range: Range<usize>, rules: MacroRules) -> Self {
        let (position, end, is_c) = (range.start, range.end, rules.is_c());
        Self { position, end, flags: Flags::STARTS_LINE, is_c, open_string: Location::NONE }
    }

    pub fn location(&self) -> Location {
        Location(self.position as u32)
    }

    /// What is left to read.
    pub fn rest<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[self.position..self.end]
    }

    /// The next token of the file.
    #[inline(always)]
    pub fn next(&mut self, text: &[u8], names: &mut Interner) -> Token {
        self.scan(&text[..self.end], names, Extent::File)
    }

    /// The next token of this line, or `End`.
    pub fn next_in_line(&mut self, text: &[u8], names: &mut Interner) -> Token {
        self.scan(&text[..self.end], names, Extent::Line)
    }

    #[inline(always)]
    fn scan(&mut self, text: &[u8], names: &mut Interner, extent: Extent) -> Token {
        let mut flags = std::mem::replace(&mut self.flags, Flags::empty());
        let mut start = self.position;
        let (kind, end) = loop {
            let Some(&first) = text.get(start) else { break (TokenKind::End, start) };
            match CLASSES[usize::from(first)] {
                Class::Space => start = spaces_end(text, start + 1),
                Class::LineBreak if extent == Extent::Line => break (TokenKind::End, start),
                Class::LineBreak => {
                    flags |= Flags::STARTS_LINE;
                    start = spaces_end(text, start + 1);
                }
                Class::Letter => break name(text, start, self.is_c),
                Class::Digit
                    if self.is_c
                        && let Some(end) = hex_float_end(text, start) =>
                {
                    break (TokenKind::Number, end);
                }
                Class::Digit => break (TokenKind::Number, number_end(text, start)),
                Class::Single(kind) => break (kind, start + 1),
                Class::Slash => match byte(text, start + 1) {
                    b'/' => start = line_comment_end(text, start),
                    b'*' => match block_comment_end(text, start) {
                        Some(end) => start = end,
                        None => break (TokenKind::UnclosedComment, text.len()),
                    },
                    b'=' => break (TokenKind::SlashEqual, start + 2),
                    _ => break (TokenKind::Slash, start + 1),
                },
                Class::Backslash => match &text[start + 1..] {
                    [b'\n', ..] => start += 2,
                    [b'\r', b'\n', ..] => start += 3,
                    rest if self.is_c
                        && let Some(spaces) = memchr(b'\n', &rest[..rest.len().min(MOST_TRAILING_SPACES)])
                        && rest[..spaces].trim_ascii().is_empty() =>
                    {
                        start += spaces + 2
                    }
                    _ => break (TokenKind::Invalid, start + 1),
                },
                Class::BeyondAscii
                    if self.is_c
                        && let Some(length) = wide_space(&text[start..]) =>
                {
                    start += length
                }
                Class::BeyondAscii => break (TokenKind::Invalid, start + 1),
                Class::Nul => break (TokenKind::End, start),
                Class::Other => break punctuation(text, start, self.is_c),
            }
            flags |= Flags::AFTER_SPACE;
        };
        self.position = end;
        let mut token = Token { kind, flags, length: 0, payload: start as u32, location: Location(start as u32) };
        if token.is_name() {
            token.payload = names.intern_start(&text[start..], end - start).index() as u32;
        } else if let Ok(length) = u16::try_from(end - start) {
            token.length = length;
        } else if kind != TokenKind::UnclosedComment {
            (token.kind, token.length) = (TokenKind::Invalid, u16::MAX);
        }
        token
    }

    #[inline]
    fn joins_lines(&self, text: &[u8], line_break: usize) -> bool {
        if !self.is_c {
            return is_spliced(text, line_break);
        }
        text[..line_break].iter().rev().find(|byte| !b" \t\r".contains(byte)) == Some(&b'\\')
    }

    /// Moves to the line break that ends this line, and returns what it passed.
    pub fn skip_line(&mut self, text: &[u8]) -> Range<usize> {
        let (text, start) = (&text[..self.end], self.position);
        let mut at = start;
        self.position = loop {
            let Some(offset) = memchr3(b'\n', b'/', b'"', &text[at..]) else { break text.len() };
            at += offset;
            match text[at] {
                b'\n' if !self.joins_lines(text, at) => break at,
                b'\n' => at += 1,
                _ => at = self.comment_or_string_end(text, at),
            }
        };
        start..self.position
    }

    /// Moves from the end of a line to just after the `#` of the next directive, if there is one.
    pub fn skip_to_directive(&mut self, text: &[u8]) -> Option<Location> {
        let text = &text[..self.end];
        // The end of the last comment that had nothing before it on its line.
        let mut leading_comment_end = 0;
        let mut at = self.position;
        while let Some(offset) = memchr3(b'#', b'/', b'"', &text[at..]) {
            at += offset;
            let before = text[..at].iter().rposition(|&byte| !matches!(CLASSES[usize::from(byte)], Class::Space));
            let is_first = before.is_some_and(|before| {
                before + 1 == leading_comment_end || (text[before] == b'\n' && !self.joins_lines(text, before))
            });
            if text[at] == b'#' && is_first {
                self.position = at + 1;
                return Some(Location(at as u32));
            }
            let is_comment = text[at..].starts_with(b"/*");
            at = self.comment_or_string_end(text, at);
            if is_comment && is_first {
                leading_comment_end = at;
            }
        }
        self.position = text.len();
        None
    }

    /// The end of the comment or string that starts here, or else the next byte.
    fn comment_or_string_end(&mut self, text: &[u8], start: usize) -> usize {
        match text[start..] {
            [b'/', b'/', ..] => line_comment_end(text, start),
            [b'/', b'*', ..] => block_comment_end(text, start).unwrap_or(text.len()),
            [b'"', ..] => {
                let (kind, end) = string(text, start);
                if kind == TokenKind::Invalid {
                    self.open_string = Location(start as u32);
                }
                end
            }
            _ => start + 1,
        }
    }

    /// Whether only spaces are left of this line.
    pub fn is_at_line_end(&self, text: &[u8]) -> bool {
        self.rest(text).iter().find(|byte| !b" \t\r".contains(byte)).is_none_or(|&byte| byte == b'\n')
    }
}

#[derive(Clone, Copy)]
enum Class {
    Space,
    LineBreak,
    Letter,
    Digit,
    /// Punctuation that is never the start of a longer token.
    Single(TokenKind),
    Slash,
    Backslash,
    /// As in fxc, it ends the input where a token could start: callers pass whole buffers.
    Nul,
    BeyondAscii,
    Other,
}

/// The tokens that start with one mark, or `Invalid`: `+`, `++` and `+=`.
#[derive(Clone, Copy)]
struct Mark {
    alone: TokenKind,
    doubled: TokenKind,
    before_equal: TokenKind,
}

static MARKS: [Mark; 256] = {
    const NONE: TokenKind = TokenKind::Invalid;
    let mut marks = [Mark { alone: NONE, doubled: NONE, before_equal: NONE }; 256];
    each!(kind in TokenKind::ALL => match *kind.spelling().as_bytes() {
        [first] => marks[first as usize].alone = *kind,
        [first, b'='] => marks[first as usize].before_equal = *kind,
        [first, _] => marks[first as usize].doubled = *kind,
        _ => {}
    });
    marks
};

static CLASSES: [Class; 256] = {
    let mut classes = [Class::BeyondAscii; 256];
    let mut byte = 0;
    while byte < 128u8 {
        classes[byte as usize] = match byte {
            b' ' | b'\t' | b'\r' | b'\x0b' | b'\x0c' => Class::Space,
            b'\n' => Class::LineBreak,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Class::Letter,
            b'0'..=b'9' => Class::Digit,
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' | b'?' | b'~' => {
                Class::Single(MARKS[byte as usize].alone)
            }
            b'/' => Class::Slash,
            b'\\' => Class::Backslash,
            0 => Class::Nul,
            _ => Class::Other,
        };
        byte += 1;
    }
    classes
};

/// The byte at an offset, or zero past the end.
#[inline(always)]
fn byte(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(0)
}

#[inline(always)]
fn is_letter(text: &[u8], at: usize) -> bool {
    matches!(CLASSES[usize::from(byte(text, at))], Class::Letter)
}

/// The length of the space of Unicode's, such as the one that does not break, that a text starts with.
#[cold]
fn wide_space(text: &[u8]) -> Option<usize> {
    let first = text[..text.len().min(size_of::<char>())].utf8_chunks().next()?.valid().chars().next()?;
    if first.is_whitespace() { Some(first.len_utf8()) } else { None }
}

/// A word with `byte` in each of its eight bytes.
const fn spread(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// The end of a run of spaces, found eight bytes at a time. Within eight bytes of the file's end it may stop short.
#[inline(always)]
fn spaces_end(text: &[u8], mut at: usize) -> usize {
    while let Some(word) = text[at..].first_chunk() {
        let others = u64::from_le_bytes(*word) ^ spread(b' ');
        if others != 0 {
            return at + others.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at
}

/// The end of a run of letters, digits and underscores, found eight bytes at a time: a loop over single bytes costs a
/// mispredicted branch for each name.
#[inline(always)]
fn word_end(text: &[u8], mut at: usize) -> usize {
    const TOPS: u64 = spread(0x80);
    /// Sets the top bit of each seven-bit byte that lies in the range.
    const fn within(bytes: u64, low: u8, high: u8) -> u64 {
        (bytes + spread(0x80 - low)) & !(bytes + spread(0x7f - high))
    }
    while let Some(word) = text[at..].first_chunk() {
        let word = u64::from_le_bytes(*word);
        let bytes = word & !TOPS;
        let inside = within(bytes | spread(0x20), b'a', b'z') | within(bytes, b'0', b'9') | within(bytes, b'_', b'_');
        let outside = (!inside | word) & TOPS;
        if outside != 0 {
            return at + outside.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + text[at..].iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()
}

#[inline(always)]
fn name(text: &[u8], start: usize, is_c: bool) -> (TokenKind, usize) {
    let mut kind = TokenKind::Identifier;
    let mut end = word_end(text, start);
    if is_c {
        while byte(text, end) == b'$' {
            end = word_end(text, end + 1);
        }
        return (kind, end);
    }
    while byte(text, end) == b':' && byte(text, end + 1) == b':' && is_letter(text, end + 2) {
        (kind, end) = (TokenKind::QualifiedName, word_end(text, end + 2));
    }
    (kind, end)
}

/// A number takes all letters that follow it, so that `2D` and `4x4` can be pasted. The parser judges it.
#[inline]
fn number_end(text: &[u8], start: usize) -> usize {
    let digits_end = |from: usize| from + text[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut at = digits_end(start);
    // The dot of `1.xxx` starts a swizzle.
    if byte(text, at) == b'.' && !matches!(byte(text, at + 1), b'x' | b'r') {
        at = digits_end(at + 1);
        if byte(text, at) == b'#' && is_letter(text, at + 1) {
            at += 1;
        }
    }
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = text[at..] {
        at += 2;
    }
    word_end(text, at)
}

/// The end of a number such as `0x1.8p-3f`, if one starts here.
#[inline]
fn hex_float_end(text: &[u8], start: usize) -> Option<usize> {
    let [b'0', b'x' | b'X', rest @ ..] = &text[start..] else { return None };
    let digits = rest.iter().take_while(|&&byte| byte.is_ascii_hexdigit() || byte == b'.').count();
    match rest[digits..] {
        [b'p' | b'P', b'+' | b'-' | b'0'..=b'9', ..] => Some(word_end(text, start + "0x".len() + digits + "p+".len())),
        _ => None,
    }
}

/// Moves each backslash and line break that may split a token to the end of that token.
pub fn join_split_tokens(text: &mut [u8]) {
    let is_of_word: fn(&u8) -> bool = |byte| byte.is_ascii_alphanumeric() || b"_$".contains(byte);
    let is_of_operator: fn(&u8) -> bool = |byte| b"+-*/%<>=!&|^:#".contains(byte);
    let mut end = text.len();
    while let Some(at @ 1..) = memchr::memrchr(b'\\', &text[..end]) {
        end = at;
        let length = match text[at..] {
            [_, b'\n', ..] => 2,
            [_, b'\r', b'\n', ..] => 3,
            _ => continue,
        };
        if let Some(goes_on) = [is_of_word, is_of_operator].into_iter().find(|is_of| is_of(&text[at - 1])) {
            let rest = text[at + length..].iter().take(LONGEST_SPLIT_TOKEN).take_while(|byte| goes_on(byte)).count();
            text[at..at + length + rest].rotate_left(length);
        }
    }
}

#[inline(always)]
fn punctuation(text: &[u8], start: usize, is_c: bool) -> (TokenKind, usize) {
    let Mark { alone, doubled, before_equal } = MARKS[usize::from(text[start])];
    let (kind, length) = match (text[start], byte(text, start + 1)) {
        (b'.', b'0'..=b'9') => return (TokenKind::Number, number_end(text, start)),
        (b':', b':') if is_letter(text, start + 2) && !is_c => return name(text, start, is_c),
        (b'$', _) if is_c => return name(text, start, is_c),
        (b'"', _) => return string(text, start),
        (b'\'', _) => character(&text[start..]),
        (b'<', b'<') if byte(text, start + 2) == b'=' => (TokenKind::ShiftLeftEqual, 3),
        (b'>', b'>') if byte(text, start + 2) == b'=' => (TokenKind::ShiftRightEqual, 3),
        (_, b'=') if before_equal != TokenKind::Invalid => (before_equal, 2),
        (first, second) if first == second && doubled != TokenKind::Invalid => (doubled, 2),
        _ => (alone, 1),
    };
    (kind, start + length)
}

/// A string that is still open at the end of its line is `Invalid`.
fn string(text: &[u8], start: usize) -> (TokenKind, usize) {
    let mut at = start + 1;
    loop {
        match text[at..] {
            [b'"', ..] => return (TokenKind::String, at + 1),
            [] | [b'\n', ..] => return (TokenKind::Invalid, at),
            [b'\\', b'\r', b'\n', ..] => at += 3,
            [b'\\', _, ..] => at += 2,
            _ => at += 1,
        }
    }
}

fn character(text: &[u8]) -> (TokenKind, usize) {
    let close = match text {
        [_, b'\\', _, rest @ ..] => 3 + rest.iter().take(8).take_while(|byte| byte.is_ascii_hexdigit()).count(),
        _ => 2,
    };
    if byte(text, close) == b'\'' && !text[..close].contains(&b'\n') {
        (TokenKind::Character, close + 1)
    } else {
        (TokenKind::Invalid, 1)
    }
}

fn is_spliced(text: &[u8], line_break: usize) -> bool {
    matches!(text[..line_break], [.., b'\\'] | [.., b'\\', b'\r'])
}

/// The line break that ends a `//` comment.
#[inline]
fn line_comment_end(text: &[u8], mut at: usize) -> usize {
    while let Some(offset) = memchr(b'\n', &text[at..]) {
        at += offset;
        // In Shift-JIS the second byte of a character may be a backslash, which continues nothing.
        if !is_spliced(text, at) || matches!(text[..at], [.., 0x80..=0xff, b'\\'] | [.., 0x80..=0xff, b'\\', b'\r']) {
            return at;
        }
        at += 1;
    }
    text.len()
}

fn block_comment_end(text: &[u8], start: usize) -> Option<usize> {
    // Slashes are rarer than stars inside comments.
    let first = start + 3;
    let mut slashes = memchr::memchr_iter(b'/', text.get(first..)?).map(|offset| first + offset);
    slashes.find(|&slash| text[slash - 1] == b'*').map(|slash| slash + 1)
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use super::*;
    use crate::words::SEED;

    fn check(text: &[u8], expected: Expect) {
        let (mut lexer, mut names) = (Lexer::new(0..text.len(), MacroRules::Fxc), Interner::new(&SEED, 0));
        let tokens: Vec<_> =
            std::iter::repeat_with(|| lexer.next(text, &mut names)).take_while(|t| t.kind != TokenKind::End).collect();
        let spelled: Vec<_> =
            tokens.iter().map(|token| String::from_utf8_lossy(token.spelling(text, &names))).collect();
        expected.assert_eq(&spelled.join(" "));
    }

    #[test]
    fn all_punctuation_reads_back() {
        for &kind in TokenKind::ALL.iter().filter(|kind| !kind.spelling().is_empty()) {
            let text = kind.spelling().as_bytes();
            let token = Lexer::new(0..text.len(), MacroRules::Fxc).next(text, &mut Interner::new(&SEED, 0));
            assert_eq!((token.kind, token.length.into()), (kind, text.len()));
        }
    }

    #[test]
    fn a_word_ends_at_the_first_byte_that_no_name_holds() {
        for byte in 0..=u8::MAX {
            let text = [&b"abcdefghiJ0"[..], &[byte], b" and some padding"].concat();
            assert_eq!(word_end(&text, 0), 11 + usize::from(byte.is_ascii_alphanumeric() || byte == b'_'), "{byte}");
        }
    }

    #[test]
    fn numbers_leave_swizzles_alone() {
        check(
            b"1.xxx 1..xx 2.5f.rr 1e-3-1 .5h 1.#INF 0xe+1 4x4",
            expect!["1 . xxx 1. . xx 2.5f . rr 1e-3 - 1 .5h 1.#INF 0xe + 1 4x4"],
        );
    }

    #[test]
    fn comments_may_hold_any_bytes() {
        check(b"a/*/ \xe9 * / **/b // \x95\x5c\nc // \\\r\n d\ne\\\nf", expect!["a b c e f"]);
    }

    #[test]
    fn strings_hide_comments() {
        check(br#""a \" // b" '\'' '"' x"#, expect![[r#""a \" // b" '\'' '"' x"#]]);
    }
}
