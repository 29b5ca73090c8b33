//! The cursor over the tokens, and the tree that grows behind it.

use hlslc_base::{Interner, List, Location, Span, limits};
use hlslc_diagnostics::message::syntax as message;
use hlslc_diagnostics::{Diagnostic, Diagnostics, Reported};
use hlslc_target::Language;

use super::scopes::Scopes;
use crate::ast::{
    Ast, Attributes, Declaration, DeclarationId, Expression, ExpressionId, ExpressionKind, Majority, Name, Operation,
    Statement, StatementId, StatementKind, TypeId, TypeOrValue, TypeSpecifier,
};
use crate::preprocess::pack_matrix;
use crate::stray;
use crate::token::{Parsed, Token, TokenKind, Tokens};
use crate::words::{BuiltinType, Cxx, KEYWORDS_OF_FXC, Keyword, WORDS, Word};

/// Each `#pragma pack_matrix`, with the index of the token after it.
type Packings = Vec<(usize, Option<Majority>)>;

pub struct Parser<'a> {
    pub source: &'a [u8],
    pub language: Language,
    diagnostics: &'a mut Diagnostics,
    /// The last is `End`, which is never passed.
    tokens: Vec<Token>,
    position: usize,
    /// The token at `position`.
    pub token: Token,
    /// The token before it.
    previous: Location,
    packings: Packings,
    pub scopes: Scopes,
    pub ast: Ast,
    pub depth: usize,
    /// The most that the depth and the height of an expression have come to.
    pub deepest: usize,
    /// Whether this is the value of an effect's state, where `point` and `texture` are names.
    pub is_in_state: bool,
    /// Whether the next name that is declared is a template's.
    pub is_after_template_head: bool,
    /// The arguments after the name of the template at hand.
    pub specialized: Option<List<TypeOrValue>>,
    /// Set once more errors would mislead: the preprocessor has failed, or the rest of the input has been skipped.
    gave_up: Option<Reported>,
    /// The items of unfinished lists, innermost last.
    pub expressions: Vec<ExpressionId>,
    pub operations: Vec<Operation>,
    pub statements: Vec<StatementId>,
}

/// Takes out the pragmas, and splits each qualified name into identifiers and `::`.
fn make_plain(tokens: &[Token], source: &[u8], names: &mut Interner) -> (Vec<Token>, Packings) {
    let (mut plain, mut packings) = (Vec::with_capacity(tokens.len()), Packings::new());
    for &token in tokens {
        match token.kind {
            TokenKind::Pragma => {
                packings.extend(pack_matrix(token.text(source)).map(|packing| (plain.len(), packing)));
            }
            TokenKind::QualifiedName => {
                let whole = names[token.symbol()].to_owned();
                for (index, part) in whole.split("::").enumerate() {
                    if index > 0 {
                        plain.push(Token::new(TokenKind::ColonColon, token.location));
                    }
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

/// Whether the text of a pragma is like `#pragma def(ps, c0, 1, 2, 3, 4)`.
fn is_register_definition(text: &[u8]) -> bool {
    text.starts_with(b"#pragma def ") && text.split(|&byte| byte == b',').count() == 6
}

impl<'a> Parser<'a> {
    pub fn new(tokens: Tokens, language: &Language, source: &'a [u8], diagnostics: &'a mut Diagnostics) -> Self {
        let Tokens { tokens, mut names, is_plain, .. } = tokens;
        if !is_plain && !language.has_defined_registers {
            let defines =
                |token: &&Token| token.kind == TokenKind::Pragma && is_register_definition(token.text(source));
            tokens.iter().filter(defines).for_each(|token| diagnostics.push(message::pragma_def(token.location)));
        }
        let (tokens, packings) = if is_plain { (tokens, Vec::new()) } else { make_plain(&tokens, source, &mut names) };
        Self {
            source,
            gave_up: diagnostics.check().err(),
            diagnostics,
            position: 0,
            token: tokens[0],
            previous: Location::NONE,
            packings,
            scopes: Scopes::new(&names, language),
            ast: Ast::new(names, tokens.len()),
            tokens,
            depth: 0,
            deepest: 0,
            is_in_state: false,
            language: *language,
            is_after_template_head: false,
            specialized: None,
            expressions: Vec::with_capacity(32),
            operations: Vec::with_capacity(16),
            statements: Vec::with_capacity(64),
        }
    }

    /// Adds a node that ends with the token just read.
    #[inline]
    pub fn add_expression(&mut self, kind: ExpressionKind, location: Location) -> ExpressionId {
        self.ast.ends.expressions.push(self.previous);
        self.ast.expressions.push(Expression { kind, location })
    }

    #[inline]
    pub fn add_statement(&mut self, kind: StatementKind, attributes: Attributes, location: Location) -> StatementId {
        self.ast.ends.statements.push(self.previous);
        self.ast.statements.push(Statement { kind, attributes, location })
    }

    #[inline]
    pub fn add_type(&mut self, specifier: TypeSpecifier) -> TypeId {
        self.ast.ends.types.push(self.previous);
        self.ast.types.push(specifier)
    }

    #[inline]
    pub fn add_declaration(&mut self, declaration: Declaration, first: Location) -> DeclarationId {
        self.ast.ends.declarations.push(Span { first, last: self.previous });
        self.ast.declarations.push(declaration)
    }

    /// How many tokens have been read.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Makes the `>` this many tokens ahead the end of a template's arguments.
    pub fn mark_close_angle(&mut self, ahead: usize) {
        self.tokens[self.position + ahead].kind = TokenKind::CloseAngle;
    }

    pub fn peek(&self, ahead: usize) -> Token {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    #[inline]
    pub fn advance(&mut self) -> Token {
        let token = self.token;
        self.previous = token.location;
        if let Some(&next) = self.tokens.get(self.position + 1) {
            (self.position, self.token) = (self.position + 1, next);
        }
        token
    }

    pub fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    pub fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, kind: TokenKind) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.missing(kind)) }
    }

    /// Expects the `}` of a list, which only the end of the input can lack. The list stands all the same.
    pub fn close_brace(&mut self) {
        self.expect(TokenKind::CloseBrace).ok();
    }

    /// Whether the input ends here, which is an error. What has been read of it may stand.
    pub fn lacks_at_end(&mut self, expected: &str) -> bool {
        let is_end = self.at(TokenKind::End);
        if is_end {
            self.unexpected(expected);
        }
        is_end
    }

    /// Expects a `>`, which may be the start of a longer operator.
    pub fn close_angle(&mut self) -> Parsed<()> {
        self.token.kind = match self.token.kind {
            TokenKind::ShiftRight => TokenKind::Greater,
            TokenKind::GreaterEqual => TokenKind::Equal,
            TokenKind::CloseAngle => return self.expect(TokenKind::CloseAngle),
            _ => return self.expect(TokenKind::Greater),
        };
        self.previous = self.token.location;
        Ok(())
    }

    #[inline]
    pub fn word_of(&self, token: Token) -> Option<Word> {
        if token.kind == TokenKind::Identifier { Some(self.scopes.word(token.symbol())) } else { None }
    }

    /// The meaning of a token ahead, given the name before its `::` or else the scopes that are open. For DXC.
    pub fn word_in_place(&self, ahead: usize) -> Option<Word> {
        let at = (self.position + ahead).min(self.tokens.len() - 1);
        let symbol = self.word_of(self.tokens[at]).map(|_| self.tokens[at].symbol())?;
        Some(match self.tokens[..at] {
            [.., space, Token { kind: TokenKind::ColonColon, .. }] if space.kind == TokenKind::Identifier => {
                self.scopes.member(space.symbol(), symbol)
            }
            [.., Token { kind: TokenKind::ColonColon | TokenKind::Dot, .. }] => self.scopes.word(symbol),
            _ => self.scopes.word_in_sight(symbol),
        })
    }

    /// The kind of the token before one that is ahead.
    pub fn token_before(&self, ahead: usize) -> TokenKind {
        let before = (self.position + ahead).checked_sub(1).and_then(|at| self.tokens.get(at));
        before.map_or(TokenKind::End, |token| token.kind)
    }

    pub fn word(&self) -> Option<Word> {
        self.word_of(self.token)
    }

    #[inline]
    pub fn keyword(&self) -> Option<Keyword> {
        if let Some(Word::Keyword(keyword)) = self.word() { Some(keyword) } else { None }
    }

    #[inline]
    pub fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        self.keyword() == Some(keyword) && self.eat(TokenKind::Identifier)
    }

    pub fn at_cxx(&self, keyword: Cxx) -> bool {
        self.word() == Some(Word::Cxx(keyword))
    }

    pub fn eat_cxx(&mut self, keyword: Cxx) -> bool {
        self.at_cxx(keyword) && self.eat(TokenKind::Identifier)
    }

    /// The empty name, for what has none.
    pub fn no_name(&mut self) -> Name {
        Name { symbol: self.ast.names.intern(""), location: self.token.location }
    }

    pub fn spelling(&self) -> &[u8] {
        self.token.spelling(self.source, &self.ast.names)
    }

    /// Any identifier, even a keyword.
    #[inline]
    pub fn identifier(&mut self) -> Parsed<Name> {
        if !self.at(TokenKind::Identifier) {
            return Err(self.unexpected("a name"));
        }
        let token = self.advance();
        Ok(Name { symbol: token.symbol(), location: token.location })
    }

    /// An identifier that a declaration may take.
    #[inline]
    pub fn name(&mut self) -> Parsed<Name> {
        if self.at(TokenKind::Identifier)
            && self.token.symbol().index() >= WORDS.len()
            && self.word() == Some(Word::Name)
        {
            self.identifier()
        } else {
            self.known_name()
        }
    }

    /// The same for a word that has or has had a meaning.
    #[inline(never)]
    fn known_name(&mut self) -> Parsed<Name> {
        if !self.word().is_some_and(Word::is_free) {
            return Err(self.unexpected("a name"));
        }
        let spelling = &self.ast[self.token.symbol()];
        if self.token.symbol().index() < WORDS.len()
            && !self.is_in_state
            && KEYWORDS_OF_FXC.iter().any(|word| word.eq_ignore_ascii_case(spelling))
        {
            self.object(message::keyword_as_name(self.token.location, spelling));
        }
        self.identifier()
    }

    /// The name of a local, a parameter or a field, which may be that of a scalar type.
    #[inline]
    pub fn inner_name(&mut self) -> Parsed<Name> {
        if matches!(self.word(), Some(Word::Type(BuiltinType::Numeric(..)))) && !self.language.has_cxx_grammar {
            self.identifier()
        } else {
            self.name()
        }
    }

    pub fn pack_matrix(&self) -> Option<Majority> {
        self.packings[..self.packings.partition_point(|(start, _)| *start <= self.position)].last()?.1
    }

    /// Notes that the tree goes this deep.
    #[inline]
    pub fn reach(&mut self, depth: usize) -> Parsed<()> {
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
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach(self.depth + 1)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Parses one statement or declaration. After an error it skips to the end of that.
    #[inline]
    pub fn recovering<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let start = self.position;
        parse(self).inspect_err(|_| self.skip_item(start))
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
        (self.is_in_state, self.is_after_template_head) = (false, false);
    }

    #[cold]
    pub fn error(&mut self, error: Diagnostic) -> Reported {
        let reported = self.gave_up.unwrap_or_else(|| self.diagnostics.fail(error));
        if self.at(TokenKind::End) {
            self.gave_up = Some(reported);
        }
        reported
    }

    /// Reports what only fxc's grammar lacks. Parsing goes on.
    #[cold]
    pub fn object(&mut self, objection: Diagnostic) {
        if self.gave_up.is_none() {
            self.diagnostics.push(objection);
        }
    }

    /// Skips a `;` that stands where fxc takes none.
    pub fn eat_extra_semicolon(&mut self) -> bool {
        let found = self.eat(TokenKind::Semicolon);
        if found {
            self.object(message::extra_semicolon(self.previous));
        }
        found
    }

    #[cold]
    fn missing(&mut self, kind: TokenKind) -> Reported {
        self.unexpected(&format!("'{}'", kind.spelling()))
    }

    #[cold]
    pub fn unexpected(&mut self, expected: &str) -> Reported {
        let token = self.token;
        if token.kind == TokenKind::Invalid && token.text(self.source).starts_with(b"\"") {
            let row = if token.length == u16::MAX { message::long_string } else { message::unclosed_string };
            return self.error(row(token.location));
        }
        let found = token.describe(self.source, &self.ast.names);
        let mut error = message::unexpected_token(token.location, found, expected);
        if token.kind == TokenKind::Invalid {
            stray::explain(&mut error, &self.source[token.payload as usize..]);
        }
        self.error(error)
    }

    #[cold]
    pub fn too_deep(&mut self) -> Reported {
        let location = self.token.location;
        self.position = self.tokens.len() - 1;
        self.token = self.tokens[self.position];
        self.error(message::nesting_limit(location, limits::NESTING))
    }
}
