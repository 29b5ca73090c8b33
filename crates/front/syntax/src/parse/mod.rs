//! The parser: recursive descent over the preprocessor's tokens.
//!
//! This file holds the cursor and the state that the parts share. After an error the parser skips to the end of the
//! statement or declaration and goes on, so that one run finds several.

mod declaration;
mod effect;
mod expression;
mod scopes;
mod statement;
#[cfg(test)]
mod tests;
mod types;

use hlslc_base::id::{IdVec, Pool};
use hlslc_base::intern::Interner;
use hlslc_base::limits;
use hlslc_diagnostics::message::syntax as message;
use hlslc_diagnostics::{Diagnostic, Diagnostics, Reported};
use hlslc_target::Model;
use scopes::Scopes;

use crate::ast::{Ast, ExpressionId, Majority, Name, Operation, StatementId};
use crate::preprocess::{self, Tokens};
use crate::token::{Token, TokenKind};
use crate::words::{BuiltinType, Keyword, Word};

type Parsed<T> = Result<T, Reported>;

/// Each `#pragma pack_matrix`, with the index of the token after it.
type Packings = Vec<(usize, Option<Majority>)>;

struct Parser<'a> {
    source: &'a [u8],
    diagnostics: &'a mut Diagnostics,
    /// The last is `End`, which is never passed.
    tokens: Vec<Token>,
    position: usize,
    /// The token at `position`.
    token: Token,
    packings: Packings,
    scopes: Scopes,
    ast: Ast,
    depth: usize,
    /// The most that the depth and the height of an expression have come to.
    deepest: usize,
    /// Whether this is the value of an effect's state, where `point` and `texture` are names.
    is_in_state: bool,
    /// Set once the rest of the input has been skipped, after which errors would mislead.
    gave_up: Option<Reported>,
    /// The items of unfinished lists, innermost last.
    expressions: Vec<ExpressionId>,
    operations: Vec<Operation>,
    statements: Vec<StatementId>,
}

pub fn run(tokens: Tokens, model: Model, source: &[u8], diagnostics: &mut Diagnostics) -> Parsed<Ast> {
    let Tokens { tokens, mut names, is_plain } = tokens;
    let (tokens, packings) = if is_plain { (tokens, Vec::new()) } else { make_plain(&tokens, source, &mut names) };
    let mut parser = Parser {
        source,
        diagnostics,
        position: 0,
        token: tokens[0],
        packings,
        scopes: Scopes::new(&names, model),
        ast: sized_ast(names, tokens.len()),
        tokens,
        depth: 0,
        deepest: 0,
        is_in_state: false,
        gave_up: None,
        expressions: Vec::with_capacity(32),
        operations: Vec::with_capacity(16),
        statements: Vec::with_capacity(64),
    };
    parser.ast.top_level = declaration::file(&mut parser);
    parser.diagnostics.check()?;
    Ok(parser.ast)
}

/// A tree with room for what typical code of this many tokens needs.
fn sized_ast(names: Interner, tokens: usize) -> Ast {
    // A small source is far from typical.
    let tokens = tokens + 128;
    Ast {
        expressions: IdVec::with_capacity(tokens / 2),
        statements: IdVec::with_capacity(tokens / 10),
        declarations: IdVec::with_capacity(tokens / 12),
        types: IdVec::with_capacity(tokens / 8),
        expression_lists: Pool::with_capacity(tokens / 8),
        statement_lists: Pool::with_capacity(tokens / 10),
        declaration_lists: Pool::with_capacity(tokens / 12),
        operations: Pool::with_capacity(tokens / 12),
        variables: Pool::with_capacity(tokens / 12),
        ..Ast::new(names)
    }
}

/// Takes out the pragmas, and splits each qualified name into identifiers and `::`.
fn make_plain(tokens: &[Token], source: &[u8], names: &mut Interner) -> (Vec<Token>, Packings) {
    let (mut plain, mut packings) = (Vec::with_capacity(tokens.len()), Packings::new());
    for &token in tokens {
        match token.kind {
            TokenKind::Pragma => {
                packings.extend(preprocess::pack_matrix(token.text(source)).map(|packing| (plain.len(), packing)));
            }
            TokenKind::QualifiedName => {
                let whole = names[token.symbol()].to_owned();
                for (index, part) in whole.split("::").enumerate() {
                    plain.extend((index > 0).then_some(Token::new(TokenKind::ColonColon, token.location)));
                    if !part.is_empty() {
                        plain.push(token.with_symbol(TokenKind::Identifier, names.intern(part)));
                    }
                }
            }
            _ => plain.push(token),
        }
    }
    (plain, packings)
}

impl Parser<'_> {
    #[inline]
    fn peek(&self, ahead: usize) -> Token {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    #[inline]
    fn advance(&mut self) -> Token {
        let token = self.token;
        if let Some(&next) = self.tokens.get(self.position + 1) {
            (self.position, self.token) = (self.position + 1, next);
        }
        token
    }

    #[inline]
    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.missing(kind)) }
    }

    /// Expects a `>`, which may be the start of a longer operator.
    fn close_angle(&mut self) -> Parsed<()> {
        self.token.kind = match self.token.kind {
            TokenKind::ShiftRight => TokenKind::Greater,
            TokenKind::GreaterEqual => TokenKind::Equal,
            _ => return self.expect(TokenKind::Greater),
        };
        Ok(())
    }

    #[inline]
    fn word_of(&self, token: Token) -> Option<Word> {
        (token.kind == TokenKind::Identifier).then(|| self.scopes.word(token.symbol()))
    }

    #[inline]
    fn word(&self) -> Option<Word> {
        self.word_of(self.token)
    }

    #[inline]
    fn keyword(&self) -> Option<Keyword> {
        if let Some(Word::Keyword(keyword)) = self.word() { Some(keyword) } else { None }
    }

    #[inline]
    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        self.keyword() == Some(keyword) && self.eat(TokenKind::Identifier)
    }

    /// Any identifier, even a keyword.
    #[inline]
    fn identifier(&mut self) -> Parsed<Name> {
        if !self.at(TokenKind::Identifier) {
            return Err(self.unexpected("a name"));
        }
        let token = self.advance();
        Ok(Name { symbol: token.symbol(), location: token.location })
    }

    /// An identifier that a declaration may take.
    #[inline]
    fn name(&mut self) -> Parsed<Name> {
        if self.word().is_some_and(Word::is_free) { self.identifier() } else { Err(self.unexpected("a name")) }
    }

    /// The name of a local, a parameter or a field, which may be that of a scalar type.
    #[inline]
    fn inner_name(&mut self) -> Parsed<Name> {
        if matches!(self.word(), Some(Word::Type(BuiltinType::Numeric(..)))) { self.identifier() } else { self.name() }
    }

    fn pack_matrix(&self) -> Option<Majority> {
        self.packings[..self.packings.partition_point(|(start, _)| *start <= self.position)].last()?.1
    }

    /// Notes that the tree goes this deep.
    #[inline]
    fn reach(&mut self, depth: usize) -> Parsed<()> {
        if depth > self.deepest {
            if depth > limits::NESTING {
                return Err(self.too_deep());
            }
            self.deepest = depth;
        }
        Ok(())
    }

    /// Parses something one level deeper.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach(self.depth + 1)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Parses one statement or declaration. After an error it skips to the end of that.
    #[inline]
    fn recovering<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let start = self.position;
        parse(self).inspect_err(|_| self.skip_item(start)).ok()
    }

    /// Skips past the `;` or the braces that end the item at `start`, or up to the `}` around it.
    #[cold]
    fn skip_item(&mut self, start: usize) {
        let step = |depth: usize, token: &Token| match token.kind {
            TokenKind::OpenBrace => depth + 1,
            TokenKind::CloseBrace => depth.saturating_sub(1),
            _ => depth,
        };
        let mut depth = self.tokens[start..self.position].iter().fold(0, step);
        // The semicolons in the head of a `for` end nothing.
        let is_loop = self.word_of(self.tokens[start]) == Some(Word::Keyword(Keyword::For));
        while !(self.at(TokenKind::End) || (self.at(TokenKind::CloseBrace) && depth == 0 && self.position > start)) {
            let token = self.advance();
            depth = step(depth, &token);
            let ends = token.kind == TokenKind::CloseBrace || (token.kind == TokenKind::Semicolon && !is_loop);
            if depth == 0 && ends && self.keyword() != Some(Keyword::Else) {
                break;
            }
        }
        self.is_in_state = false;
    }

    #[cold]
    fn error(&mut self, error: Diagnostic) -> Reported {
        let reported = self.gave_up.unwrap_or_else(|| self.diagnostics.fail(error));
        if self.at(TokenKind::End) {
            self.gave_up = Some(reported);
        }
        reported
    }

    #[cold]
    fn missing(&mut self, kind: TokenKind) -> Reported {
        self.unexpected(&format!("'{}'", kind.spelling()))
    }

    #[cold]
    fn unexpected(&mut self, expected: &str) -> Reported {
        let token = self.token;
        if token.kind == TokenKind::Invalid && token.text(self.source).starts_with(b"\"") {
            let row = if token.length == u16::MAX { message::long_string } else { message::unclosed_string };
            return self.error(row(token.location));
        }
        let found = token.describe(self.source, &self.ast.names);
        self.error(message::unexpected_token(token.location, found, expected))
    }

    #[cold]
    fn too_deep(&mut self) -> Reported {
        let location = self.token.location;
        self.position = self.tokens.len() - 1;
        self.token = self.tokens[self.position];
        self.error(message::nesting_limit(location, limits::NESTING))
    }
}
