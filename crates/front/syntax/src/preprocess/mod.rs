//! The preprocessor: a source and all that it includes, to one run of tokens.
//!
//! This file holds the state that the parts share, and the loop over the tokens of files.

mod condition;
mod directive;
mod expand;
mod guard;
mod include;
mod macros;
mod pragma;
mod print;
#[cfg(test)]
mod tests;

use std::ops::Range;

use directive::Conditional;
use hlslc_base::intern::Interner;
use hlslc_base::limits;
use hlslc_base::source::{Location, TooLarge};
use hlslc_diagnostics::message::syntax as message;
use hlslc_diagnostics::{Diagnostic, Diagnostics, Reported, Severity};
use include::Includes;
use macros::Macros;

use crate::lexer::Lexer;
use crate::token::{Flags, Token, TokenKind};
use crate::{Sources, words};
pub use include::{IncludeHandler, IncludeKind, IncludeRequest, IncludedFile};
pub use pragma::{WarningPragmas, pack_matrix};
pub use print::{print, print_run};

/// A source to read.
pub struct Input<'a> {
    /// What diagnostics call the source.
    pub name: &'a str,
    pub contents: &'a [u8],
    /// Macros to define first, each a name and its text. A name may have parameters.
    pub defines: &'a [(String, String)],
    /// Without one, `#include` is an error.
    pub includes: Option<&'a mut dyn IncludeHandler>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Parse,
    Print,
}

/// A preprocessed source.
pub struct Tokens {
    /// The last is `End`.
    pub tokens: Vec<Token>,
    pub names: Interner,
    /// Whether no token is a `Pragma` or a `QualifiedName`.
    pub is_plain: bool,
}

struct Preprocessor<'a, 'input> {
    purpose: Purpose,
    sources: &'a mut Sources,
    diagnostics: &'a mut Diagnostics,
    names: Interner,
    lexer: Lexer,
    includes: Includes<'input>,
    /// The open `#if`s, outermost first.
    conditionals: Vec<Conditional>,
    macros: Macros,
    /// The tokens so far. An unfinished expansion or directive keeps its work at the end.
    output: Vec<Token>,
    /// Tokens that macros gave and that are yet to be read, the next one last.
    pending: Vec<Token>,
    /// How many more tokens directives and expansions may handle.
    fuel: usize,
    /// How many expansions are waiting for an inner one.
    depth: usize,
    is_plain: bool,
}

/// `epilogue` is text to read after the source, with its macros.
pub fn run(
    input: Input,
    epilogue: Option<&str>,
    purpose: Purpose,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Result<Tokens, Reported> {
    let mut preprocessor = Preprocessor {
        purpose,
        sources,
        diagnostics,
        names: Interner::new(&words::SEED, expected_names(input.contents.len())),
        lexer: Lexer::new(0..0),
        includes: Includes::new(input.includes),
        conditionals: Vec::new(),
        macros: Macros::new(),
        output: Vec::with_capacity(room_for_tokens(input.contents.len())),
        pending: Vec::new(),
        fuel: limits::MACRO_TOKENS,
        depth: 0,
        is_plain: true,
    };
    for (name, text) in input.defines {
        let line = format!("{name} {text}").replace('\n', " ");
        preprocessor.lexer = Lexer::new(preprocessor.add_file("<defines>", line.as_bytes(), Location::NONE)?);
        directive::define(&mut preprocessor)?;
    }
    include::enter_main_file(&mut preprocessor, input.name, input.contents)?;
    preprocessor.read_all()?;
    if let Some(text) = epilogue {
        preprocessor.output.clear();
        preprocessor.lexer = Lexer::new(preprocessor.add_file("<entry point>", text.as_bytes(), Location::NONE)?);
        preprocessor.read_all()?;
    }
    preprocessor.diagnostics.check()?;
    Ok(Tokens { tokens: preprocessor.output, names: preprocessor.names, is_plain: preprocessor.is_plain })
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

impl Preprocessor<'_, '_> {
    fn read_all(&mut self) -> Result<(), Reported> {
        loop {
            let token = self.copy_ordinary_tokens();
            if self.output.len() >= limits::TOKENS {
                return Err(self.diagnostics.fail(message::token_limit(token.location, limits::TOKENS)));
            }
            if self.obey(token)? {
                continue;
            }
            if token.kind == TokenKind::End {
                self.output.push(token);
                return Ok(());
            }
            let start = self.output.len();
            expand::expand_in_file(self, token)?;
            self.is_plain &= self.output[start..].iter().all(|token| token.kind != TokenKind::QualifiedName);
        }
    }

    /// Moves tokens from the file to the output, and returns the first that needs more than that.
    #[inline(never)]
    fn copy_ordinary_tokens(&mut self) -> Token {
        let (text, mut lexer) = (self.sources.map.text(), self.lexer);
        loop {
            let token = lexer.next(text, &mut self.names);
            let is_ordinary = match token.kind {
                TokenKind::Identifier => self.macros.find(token.symbol()).is_none(),
                TokenKind::QualifiedName | TokenKind::Hash | TokenKind::UnclosedComment | TokenKind::End => false,
                _ => true,
            };
            if !is_ordinary || self.output.len() >= limits::TOKENS {
                self.lexer = lexer;
                return token;
            }
            self.output.push(token);
        }
    }

    /// The next token of the files, with directives obeyed and no macro expanded.
    fn next_in_files(&mut self) -> Result<Token, Reported> {
        loop {
            let token = self.lexer.next(self.sources.map.text(), &mut self.names);
            if !self.obey(token)? {
                return self.charge(1, token.location).map(|()| token);
            }
        }
    }

    /// Acts on a token that starts a directive or ends an included file, and says whether it was one.
    fn obey(&mut self, token: Token) -> Result<bool, Reported> {
        match token.kind {
            TokenKind::Hash if token.flags.contains(Flags::STARTS_LINE) => {
                directive::obey(self, token.location)?;
                self.charge(1, token.location)?;
            }
            TokenKind::UnclosedComment => {
                self.complain(message::unclosed_comment(token.location));
            }
            TokenKind::End => return Ok(include::leave_file(self)),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Takes tokens from the fuel.
    fn charge(&mut self, tokens: usize, location: Location) -> Result<(), Reported> {
        self.fuel = self
            .fuel
            .checked_sub(tokens)
            .ok_or_else(|| self.diagnostics.fail(message::macro_token_limit(location, limits::MACRO_TOKENS)))?;
        Ok(())
    }

    /// Once the fuel is spent every line ends at once, and the end of the directive reports that.
    fn next_in_line(&mut self) -> Token {
        let Some(fuel) = self.fuel.checked_sub(1) else { return Token::new(TokenKind::End, self.lexer.location()) };
        self.fuel = fuel;
        self.lexer.next_in_line(self.sources.map.text(), &mut self.names)
    }

    fn skip_line(&mut self) -> Range<usize> {
        self.lexer.skip_line(self.sources.map.text())
    }

    fn spelling(&self, token: Token) -> &[u8] {
        token.spelling(self.sources.map.text(), &self.names)
    }

    fn add_file(&mut self, name: &str, contents: &[u8], included_at: Location) -> Result<Range<usize>, Reported> {
        let added = self.sources.map.add_file(name.into(), contents, included_at);
        added.map_err(|TooLarge| self.source_too_large(included_at))
    }

    #[cold]
    fn source_too_large(&mut self, location: Location) -> Reported {
        self.diagnostics.fail(message::source_limit(location, limits::SOURCE_BYTES >> 20))
    }

    /// Reports a fault that stops a compilation, but that fxc lets pass when it only preprocesses.
    #[cold]
    fn complain(&mut self, error: Diagnostic) {
        let severity = if self.purpose == Purpose::Print { Severity::Warning } else { Severity::Error };
        self.diagnostics.push(Diagnostic { severity, ..error });
    }

    #[cold]
    fn complain_of(&mut self, unexpected: Token, expected: &str) {
        let found = unexpected.describe(self.sources.map.text(), &self.names);
        self.complain(message::unexpected_in_directive(unexpected.location, found, expected));
    }
}
