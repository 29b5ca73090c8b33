//! What the preprocessor knows at a point of the source, and the budget that its work is charged to.

use std::ops::Range;

use hlslc_base::source::{TooLarge, feed_lines};
use hlslc_base::{Interner, Location, limits};
use hlslc_diagnostics::message::syntax as message;
use hlslc_diagnostics::{Diagnostic, Diagnostics, Reported, Severity};

use super::files::Includes;
use super::macros::Macros;
use crate::lexer::{Lexer, join_split_tokens};
use crate::sources::{MacroRules, Sources};
use crate::token::{Parsed, Token, TokenKind};
use crate::words;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Parse,
    Print,
}

/// An open `#if`.
pub struct Conditional {
    pub location: Location,
    /// Whether one of its branches has been live.
    pub was_taken: bool,
    pub has_else: bool,
}

pub struct Preprocessor<'a, 'input> {
    purpose: Purpose,
    pub rules: MacroRules,
    pub sources: &'a mut Sources,
    pub diagnostics: &'a mut Diagnostics,
    pub names: Interner,
    pub lexer: Lexer,
    pub includes: Includes<'input>,
    /// The open `#if`s, outermost first.
    pub conditionals: Vec<Conditional>,
    pub macros: Macros,
    /// The tokens so far. An unfinished expansion or directive keeps its work at the end.
    pub output: Vec<Token>,
    /// Tokens that macros gave and that are yet to be read, the next one last.
    pub pending: Vec<Token>,
    /// How many more tokens directives and expansions may handle.
    fuel: usize,
    /// How many expansions are waiting for an inner one.
    pub depth: usize,
    pub is_plain: bool,
}

/// A source repeats its names more as it grows.
fn expected_names(bytes: usize) -> usize {
    const FEWEST: usize = 64;
    (4 * bytes.isqrt()).max(FEWEST)
}

/// A large source gets far more room than it needs. Untouched pages cost nothing, and glibc keeps twice the largest
/// block that it has seen freed, so the next compilation reuses this one's pages instead of faulting in new ones.
fn room_for_tokens(bytes: usize) -> usize {
    const LARGE_BYTES: usize = 1 << 17;
    const MOST_TOKENS: usize = 1 << 21;
    const BYTES_PER_TOKEN: usize = 4;
    if bytes < LARGE_BYTES { bytes / BYTES_PER_TOKEN + 64 } else { 2 * bytes.min(MOST_TOKENS / 2) }
}

impl<'a, 'input> Preprocessor<'a, 'input> {
    /// `bytes` is the size of the source.
    pub fn new(
        purpose: Purpose,
        rules: MacroRules,
        bytes: usize,
        includes: Includes<'input>,
        sources: &'a mut Sources,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let mut names = Interner::new(&words::SEED, expected_names(bytes));
        let macros = Macros::new(rules, &mut names);
        Self {
            purpose,
            rules,
            sources,
            diagnostics,
            names,
            lexer: Lexer::new(0..0, rules),
            includes,
            conditionals: Vec::new(),
            macros,
            output: Vec::with_capacity(room_for_tokens(bytes)),
            pending: Vec::new(),
            fuel: limits::MACRO_TOKENS,
            depth: 0,
            is_plain: true,
        }
    }

    /// Moves tokens from the file to the output, and returns the first that needs more than that.
    #[inline(never)]
    pub fn copy_ordinary_tokens(&mut self) -> Token {
        let (text, mut lexer) = (self.sources.map.text(), self.lexer);
        loop {
            let token = lexer.next(text, &mut self.names);
            let is_ordinary = match token.kind {
                TokenKind::Identifier => self.macros.find(token.symbol()).is_none(),
                TokenKind::QualifiedName | TokenKind::Hash | TokenKind::UnclosedComment | TokenKind::End => false,
                _ => true,
            };
            // The last one goes through the output too, or each would first be written to where the result goes.
            self.output.push(token);
            if !is_ordinary || self.output.len() > limits::TOKENS {
                self.lexer = lexer;
                return self.output.pop().expect("it has just been pushed");
            }
        }
    }

    /// Takes tokens from the fuel.
    pub fn charge(&mut self, tokens: usize, location: Location) -> Parsed<()> {
        let left = self.fuel.checked_sub(tokens);
        self.fuel =
            left.ok_or_else(|| self.diagnostics.fail(message::macro_token_limit(location, limits::MACRO_TOKENS)))?;
        Ok(())
    }

    /// Once the fuel is spent every line ends at once, and the end of the directive reports that.
    pub fn next_in_line(&mut self) -> Token {
        let Some(fuel) = self.fuel.checked_sub(1) else { return Token::new(TokenKind::End, self.lexer.location()) };
        self.fuel = fuel;
        self.lexer.next_in_line(self.sources.map.text(), &mut self.names)
    }

    pub fn skip_line(&mut self) -> Range<usize> {
        self.lexer.skip_line(self.sources.map.text())
    }

    pub fn spelling(&self, token: Token) -> &[u8] {
        token.spelling(self.sources.map.text(), &self.names)
    }

    /// Adds a file that no other includes.
    pub fn add_file(&mut self, name: &str, contents: &[u8]) -> Parsed<Range<usize>> {
        let added = self.sources.map.add_file(name.into(), contents, Location::NONE);
        let text = added.map_err(|TooLarge| self.source_too_large(Location::NONE))?;
        self.prepare(text.clone());
        Ok(text)
    }

    /// Makes a file's lines and tokens what C takes them to be.
    pub fn prepare(&mut self, file: Range<usize>) {
        if self.rules.is_c() {
            let text = self.sources.map.text_mut(file);
            feed_lines(text);
            join_split_tokens(text);
        }
    }

    #[cold]
    pub fn source_too_large(&mut self, location: Location) -> Reported {
        self.diagnostics.fail(message::source_limit(location, limits::SOURCE_BYTES >> 20))
    }

    /// Reports a fault that stops a compilation, but that fxc lets pass when it only preprocesses.
    #[cold]
    pub fn complain(&mut self, error: Diagnostic) {
        let severity =
            if self.purpose == Purpose::Print && !self.rules.is_c() { Severity::Warning } else { Severity::Error };
        self.diagnostics.push(Diagnostic { severity, ..error });
    }

    /// Reports what only fxc's preprocessor minds, unless the text is merely printed.
    #[cold]
    pub fn object(&mut self, objection: Diagnostic) {
        if self.purpose != Purpose::Print {
            self.diagnostics.push(objection);
        }
    }

    #[cold]
    pub fn complain_of(&mut self, unexpected: Token, expected: &str) {
        let found = unexpected.describe(self.sources.map.text(), &self.names);
        self.complain(message::unexpected_in_directive(unexpected.location, found, expected));
    }
}
