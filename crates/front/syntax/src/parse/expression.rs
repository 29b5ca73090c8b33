//! Expressions and initializers.

use hlslc_base::{List, Location, limits};
use hlslc_diagnostics::message::syntax as message;
use hlslc_target::Literals;
use smallvec::SmallVec;

use super::path::{self, Usage};
use super::{Parser, ahead, effect, types};
use crate::ast::{ExpressionId, ExpressionKind, Modifiers, Operation, ScalarType, TypeOrValue, UnaryOperator};
use crate::literal;
use crate::token::{Parsed, Precedence, TokenKind};
use crate::words::{Cxx, Keyword, Word};

/// An expression and the height of its tree. The parser's own depth does not bound that: `a.x.x.x` is read in a loop.
#[derive(Clone, Copy)]
struct Tree {
    id: ExpressionId,
    height: u32,
}

/// Adds a node above children of which the tallest has the height `below`.
#[inline]
fn node(parser: &mut Parser, kind: ExpressionKind, location: Location, below: u32) -> Parsed<Tree> {
    parser.reach(parser.depth + below as usize + 1)?;
    Ok(Tree { id: parser.add_expression(kind, location), height: below + 1 })
}

/// An expression, with its commas.
pub fn expression(parser: &mut Parser) -> Parsed<ExpressionId> {
    Ok(comma(parser)?.id)
}

/// An expression that ends at a `>`, or for fxc at a `>>`.
pub fn in_angle_brackets(parser: &mut Parser) -> Parsed<ExpressionId> {
    Ok(if parser.language.has_cxx_grammar { assignment(parser)? } else { binary(parser, Precedence::Shift)? }.id)
}

/// A keyword, then an expression in parentheses.
pub fn head(parser: &mut Parser) -> Parsed<ExpressionId> {
    parser.advance();
    parser.expect(TokenKind::OpenParenthesis)?;
    let value = expression(parser)?;
    parser.expect(TokenKind::CloseParenthesis)?;
    Ok(value)
}

/// A list in parentheses.
pub fn arguments(parser: &mut Parser) -> Parsed<List<ExpressionId>> {
    Ok(argument_trees(parser)?.0)
}

/// What follows the `=` of a variable, a parameter or a state.
pub fn initializer(parser: &mut Parser) -> Parsed<ExpressionId> {
    let location = parser.token.location;
    let kind = match parser.keyword() {
        Some(Keyword::SamplerState | Keyword::StateBlockState) => {
            parser.advance();
            ExpressionKind::States(effect::states(parser)?)
        }
        None if parser.at(TokenKind::OpenBrace) => ExpressionKind::Braces(parser.nested(braces)?),
        _ => return Ok(assignment(parser)?.id),
    };
    Ok(parser.add_expression(kind, location))
}

fn braces(parser: &mut Parser) -> Parsed<List<ExpressionId>> {
    let start = parser.expressions.len();
    parser.advance();
    if parser.at(TokenKind::CloseBrace) && !parser.is_in_state {
        parser.object(message::empty_braces(parser.token.location));
    }
    while !parser.at(TokenKind::CloseBrace) {
        let item = initializer(parser)?;
        parser.expressions.push(item);
        if !parser.eat(TokenKind::Comma) {
            break;
        }
    }
    parser.expect(TokenKind::CloseBrace)?;
    Ok(parser.ast.expression_lists.add(parser.expressions.drain(start..)))
}

/// The list that starts with `first` and goes on while there are commas, and its greatest height.
fn list(parser: &mut Parser, first: Tree) -> Parsed<(List<ExpressionId>, u32)> {
    let (start, mut height) = (parser.expressions.len(), first.height);
    parser.expressions.push(first.id);
    while parser.eat(TokenKind::Comma) {
        let item = parser.nested(assignment)?;
        parser.expressions.push(item.id);
        height = height.max(item.height);
    }
    Ok((parser.ast.expression_lists.add(parser.expressions.drain(start..)), height))
}

fn argument_trees(parser: &mut Parser) -> Parsed<(List<ExpressionId>, u32)> {
    parser.expect(TokenKind::OpenParenthesis)?;
    if parser.eat(TokenKind::CloseParenthesis) {
        return Ok((List::EMPTY, 0));
    }
    let first = parser.nested(assignment)?;
    let arguments = list(parser, first)?;
    parser.expect(TokenKind::CloseParenthesis)?;
    Ok(arguments)
}

fn comma(parser: &mut Parser) -> Parsed<Tree> {
    let location = parser.token.location;
    let first = assignment(parser)?;
    comma_after(parser, first, location)
}

#[inline]
fn comma_after(parser: &mut Parser, first: Tree, location: Location) -> Parsed<Tree> {
    if !parser.at(TokenKind::Comma) {
        return Ok(first);
    }
    let (items, height) = list(parser, first)?;
    node(parser, ExpressionKind::Comma(items), location, height)
}

fn assignment(parser: &mut Parser) -> Parsed<Tree> {
    let location = parser.token.location;
    let left = binary(parser, Precedence::Loosest)?;
    conditional_after(parser, left, location)
}

#[inline(always)]
fn conditional_after(parser: &mut Parser, left: Tree, location: Location) -> Parsed<Tree> {
    if parser.at(TokenKind::Question) {
        return conditional(parser, left, location);
    }
    assignment_after(parser, left, location)
}

#[inline(always)]
fn assignment_after(parser: &mut Parser, left: Tree, location: Location) -> Parsed<Tree> {
    let operator = parser.token.kind.compound_assignment();
    if operator.is_none() && !parser.at(TokenKind::Equal) {
        return Ok(left);
    }
    parser.advance();
    let value = parser.nested(assignment)?;
    let kind = ExpressionKind::Assign { operator, target: left.id, value: value.id };
    node(parser, kind, location, left.height.max(value.height))
}

/// `a ? b : c ? d : e` is a chain, which nests no deeper as it grows. Later stages follow it in a loop too.
fn conditional(parser: &mut Parser, mut next: Tree, mut location: Location) -> Parsed<Tree> {
    let (mut links, mut height) = (SmallVec::<[_; 2]>::new(), 0);
    while parser.eat(TokenKind::Question) {
        let then = parser.nested(comma)?;
        parser.expect(TokenKind::Colon)?;
        links.push((next.id, then.id, location));
        (height, location) = (height.max(next.height).max(then.height), parser.token.location);
        next = parser.nested(|parser| binary(parser, Precedence::Loosest))?;
    }
    let mut rest = parser.nested(|parser| assignment_after(parser, next, location))?;
    height = height.max(rest.height);
    for (condition, then, location) in links.into_iter().rev() {
        rest = node(parser, ExpressionKind::Conditional { condition, then, otherwise: rest.id }, location, height)?;
    }
    Ok(rest)
}

#[inline]
fn binary(parser: &mut Parser, tighter_than: Precedence) -> Parsed<Tree> {
    let location = parser.token.location;
    let first = unary(parser)?;
    binary_after(parser, first, location, tighter_than)
}

#[inline(always)]
fn binary_after(parser: &mut Parser, first: Tree, location: Location, tighter_than: Precedence) -> Parsed<Tree> {
    match parser.token.kind.binary_operator() {
        Some((_, precedence)) if precedence > tighter_than => chain(parser, first, location, tighter_than),
        _ => Ok(first),
    }
}

fn chain(parser: &mut Parser, first: Tree, location: Location, tighter_than: Precedence) -> Parsed<Tree> {
    // Later stages take `(a + b) * c` for one chain.
    let goes_on = matches!(parser.ast[first.id].kind, ExpressionKind::Chain { .. });
    let (start, mut height) = (parser.operations.len(), first.height - u32::from(goes_on));
    while let Some((operator, precedence)) = parser.token.kind.binary_operator()
        && precedence > tighter_than
    {
        let location = parser.advance().location;
        let operand = parser.nested(|parser| binary(parser, precedence))?;
        parser.operations.push(Operation { operator, operand: operand.id, location });
        height = height.max(operand.height);
    }
    let rest = parser.ast.operations.add(parser.operations.drain(start..));
    node(parser, ExpressionKind::Chain { first: first.id, rest }, location, height)
}

fn unary(parser: &mut Parser) -> Parsed<Tree> {
    let location = parser.token.location;
    let operator = match parser.token.kind {
        TokenKind::Plus => UnaryOperator::Plus,
        TokenKind::Minus => UnaryOperator::Negate,
        TokenKind::Bang => UnaryOperator::LogicalNot,
        TokenKind::Tilde => UnaryOperator::BitNot,
        TokenKind::PlusPlus => UnaryOperator::PreIncrement,
        TokenKind::MinusMinus => UnaryOperator::PreDecrement,
        TokenKind::OpenParenthesis if is_cast(parser) => return parser.nested(cast),
        _ => {
            let operand = primary(parser)?;
            return postfix(parser, operand, location);
        }
    };
    parser.advance();
    let operand = parser.nested(unary)?;
    node(parser, ExpressionKind::Unary(operator, operand.id), location, operand.height)
}

/// Whether the `(` here opens a cast, and not `(float2(x, y) + z)` or the like.
fn is_cast(parser: &Parser) -> bool {
    if parser.language.has_cxx_grammar {
        return ahead::is_cast(parser);
    }
    let mut after = ahead::path(parser, 1).1;
    if !types::starts_type(parser, 1) {
        // A variable may have taken the type's name, but only a cast reads `(Light)0`.
        return parser.peek(after).kind == TokenKind::CloseParenthesis
            && parser.peek(after + 1).kind == TokenKind::Number
            && parser.word_of(parser.peek(after - 1)) == Some(Word::Name);
    }
    if parser.word_of(parser.peek(1)) == Some(Word::Keyword(Keyword::Unsigned))
        && parser.peek(after).kind == TokenKind::Identifier
    {
        after += 1;
    }
    if parser.peek(after).kind == TokenKind::Less {
        let is_inside = |ahead: &usize| {
            !matches!(parser.peek(*ahead).kind, TokenKind::Greater | TokenKind::ShiftRight | TokenKind::End)
        };
        // Template arguments are short, and a bound keeps the look ahead linear.
        after += (after..after + limits::NESTING).take_while(is_inside).count() + 1;
    }
    matches!(parser.peek(after).kind, TokenKind::CloseParenthesis | TokenKind::OpenBracket | TokenKind::Identifier)
}

fn cast(parser: &mut Parser) -> Parsed<Tree> {
    let location = parser.advance().location;
    let element = types::specifier(parser)?;
    types::object_to(parser, parser.ast[element].modifiers - types::OF_TYPES, location);
    let target = types::array_of(parser, element)?;
    parser.expect(TokenKind::CloseParenthesis)?;
    let operand = unary(parser)?;
    let kind = ExpressionKind::Cast { target, operand: operand.id };
    Ok(Tree { id: parser.add_expression(kind, location), height: operand.height + 1 })
}

#[inline(always)]
fn postfix(parser: &mut Parser, mut base: Tree, location: Location) -> Parsed<Tree> {
    loop {
        let (kind, height) = if parser.eat(TokenKind::Dot) {
            (member(parser, base.id)?, 0)
        } else if parser.eat(TokenKind::OpenBracket) {
            let index = parser.nested(comma)?;
            parser.expect(TokenKind::CloseBracket)?;
            (ExpressionKind::Index { base: base.id, index: index.id }, index.height)
        } else if parser.at(TokenKind::OpenParenthesis)
            && (is_callable(parser.ast[base.id].kind) || parser.language.has_cxx_grammar)
        {
            let (arguments, height) = argument_trees(parser)?;
            (ExpressionKind::Call { callee: base.id, arguments }, height)
        } else if parser.eat(TokenKind::PlusPlus) {
            (ExpressionKind::Unary(UnaryOperator::PostIncrement, base.id), 0)
        } else if parser.eat(TokenKind::MinusMinus) {
            (ExpressionKind::Unary(UnaryOperator::PostDecrement, base.id), 0)
        } else {
            return Ok(base);
        };
        base = node(parser, kind, location, base.height.max(height))?;
    }
}

/// What follows a dot.
#[inline]
fn member(parser: &mut Parser, base: ExpressionId) -> Parsed<ExpressionKind> {
    if parser.language.has_cxx_grammar {
        let is_called = |end| parser.peek(end).kind == TokenKind::OpenParenthesis;
        let is_path = match parser.peek(1).kind {
            TokenKind::ColonColon => true,
            TokenKind::Less => ahead::arguments_end(parser, 0, false).is_some_and(is_called),
            _ => false,
        };
        if is_path || matches!(parser.word(), Some(Word::Cxx(Cxx::Template | Cxx::Operator))) {
            return Ok(ExpressionKind::MemberPath { base, path: path::path(parser, Usage::Value)?.add(parser) });
        }
    }
    Ok(ExpressionKind::Member { base, member: parser.identifier()? })
}

fn is_callable(kind: ExpressionKind) -> bool {
    matches!(kind, ExpressionKind::Name(_) | ExpressionKind::Path(_) | ExpressionKind::Member { .. })
}

#[inline]
fn primary(parser: &mut Parser) -> Parsed<Tree> {
    let token = parser.token;
    let kind = match token.kind {
        TokenKind::Identifier
            if parser.scopes.word(token.symbol()) == Word::Name
                && !matches!(parser.peek(1).kind, TokenKind::ColonColon | TokenKind::Less) =>
        {
            ExpressionKind::Name(token.symbol())
        }
        TokenKind::Identifier | TokenKind::ColonColon => return word(parser),
        TokenKind::Number if parser.language.literals != Literals::Narrow => {
            let literal = literal::c_number(token.text(parser.source), &parser.language);
            literal.ok_or_else(|| parser.unexpected("a well-formed number of 64 bits"))?
        }
        TokenKind::Number => match literal::number(token.text(parser.source)) {
            Some(literal @ ExpressionKind::Float(..)) => literal,
            Some(literal) if token.length == 1 && parser.peek(1).kind != TokenKind::Dot => literal,
            literal => checked_integer(parser, literal)?,
        },
        TokenKind::OpenParenthesis => return parser.nested(parenthesised),
        TokenKind::String | TokenKind::Character => return quoted(parser),
        _ => return Err(parser.unexpected("an expression")),
    };
    parser.advance();
    node(parser, kind, token.location, 0)
}

/// Checks the spelling of the number at hand, which has this value unless it is malformed.
fn checked_integer(parser: &mut Parser, value: Option<ExpressionKind>) -> Parsed<ExpressionKind> {
    /// No shorter number passes 64 bits.
    const SAFE_LENGTH: usize = "0xffffffffffffffff".len();
    let (text, at) = (parser.token.text(parser.source), parser.token.location);
    if text.len() > SAFE_LENGTH
        && let Some(radix) = literal::overflow(text)
    {
        return Err(parser.error(match radix {
            16 => message::long_hexadecimal(at),
            8 => message::long_octal(at),
            _ => message::long_decimal(at),
        }));
    }
    let after = parser.source.get(parser.token.payload as usize + text.len());
    if text.starts_with(b"0X") {
        parser.object(message::capital_x(at));
    } else if after == Some(&b'.') && parser.peek(1).kind == TokenKind::Dot && text.iter().all(u8::is_ascii_digit) {
        parser.object(message::swizzled_digits(at));
    }
    value.ok_or_else(|| parser.unexpected("a well-formed number of 32 bits"))
}

/// A run of opening parentheses is read in a loop, for macros that count up give `(((0 + 1) + 1) + 1)`.
fn parenthesised(parser: &mut Parser) -> Parsed<Tree> {
    let mut inner_starts = SmallVec::<[Location; 4]>::new();
    parser.advance();
    while parser.at(TokenKind::OpenParenthesis) && !is_cast(parser) {
        inner_starts.push(parser.advance().location);
    }
    let mut tree = comma(parser)?;
    parser.expect(TokenKind::CloseParenthesis)?;
    while let Some(location) = inner_starts.pop() {
        tree = expression_after(parser, tree, location)?;
        parser.expect(TokenKind::CloseParenthesis)?;
    }
    Ok(tree)
}

/// The whole expression that starts with a primary one.
#[inline(never)]
fn expression_after(parser: &mut Parser, primary: Tree, location: Location) -> Parsed<Tree> {
    let tree = postfix(parser, primary, location)?;
    let tree = binary_after(parser, tree, location, Precedence::Loosest)?;
    let tree = conditional_after(parser, tree, location)?;
    comma_after(parser, tree, location)
}

fn quoted(parser: &mut Parser) -> Parsed<Tree> {
    let first = parser.advance();
    let mut bytes = literal::unescape(first.text(parser.source));
    let kind = if first.kind == TokenKind::Character {
        ExpressionKind::Integer(bytes.next().unwrap_or(0).into(), ScalarType::Uint)
    } else {
        let mut text: String = bytes.map(char::from).collect();
        while parser.at(TokenKind::String) {
            text.extend(literal::unescape(parser.advance().text(parser.source)).map(char::from));
        }
        ExpressionKind::String(parser.ast.names.intern(&text))
    };
    node(parser, kind, first.location, 0)
}

/// An expression that starts with a keyword, a type or a path.
fn word(parser: &mut Parser) -> Parsed<Tree> {
    let token = parser.token;
    let is_called = parser.peek(ahead::path(parser, 0).1).kind == TokenKind::OpenParenthesis;
    let kind = match parser.word() {
        Some(Word::Keyword(Keyword::True)) => ExpressionKind::Bool(true),
        Some(Word::Keyword(Keyword::False)) => ExpressionKind::Bool(false),
        Some(Word::Keyword(Keyword::Null)) => ExpressionKind::Null,
        Some(Word::Keyword(Keyword::Asm)) => return effect::assembly(parser).map(|id| Tree { id, height: 1 }),
        Some(Word::Keyword(Keyword::Compile | Keyword::CompileShader)) => return compile(parser),
        _ if parser.is_in_state && matches!(parser.spelling(), b"point" | b"texture") => {
            ExpressionKind::Name(token.symbol())
        }
        Some(Word::Keyword(Keyword::Vector | Keyword::Matrix | Keyword::Unsigned) | Word::Type(_)) => {
            return construct(parser);
        }
        Some(Word::Cxx(Cxx::SizeOf)) => return parser.nested(size_of),
        Some(Word::Cxx(Cxx::Decltype)) if ahead::path(parser, 0).0 > 0 => return path(parser),
        Some(Word::Cxx(Cxx::Typename | Cxx::Decltype)) => return construct(parser),
        Some(Word::Cxx(Cxx::Operator)) => return path(parser),
        Some(word) if !word.is_free() => return Err(parser.unexpected("an expression")),
        Some(Word::SoftType(_)) if is_called && parser.peek(1).kind != TokenKind::ColonColon => {
            return construct(parser);
        }
        _ if is_called && !parser.language.has_cxx_grammar && types::starts_type(parser, 0) => {
            return construct(parser);
        }
        _ => return path(parser),
    };
    parser.advance();
    node(parser, kind, token.location, 0)
}

fn path(parser: &mut Parser) -> Parsed<Tree> {
    let location = parser.token.location;
    let kind = path::path(parser, Usage::Value)?.into_value(parser);
    node(parser, kind, location, 0)
}

fn size_of(parser: &mut Parser) -> Parsed<Tree> {
    let location = parser.advance().location;
    let is_whole = |run: ahead::TypeRun| parser.peek(run.end).kind == TokenKind::CloseParenthesis;
    if parser.at(TokenKind::OpenParenthesis) && ahead::type_run(parser, 1).is_some_and(is_whole) {
        parser.advance();
        let operand = path::type_or_value(parser)?;
        parser.expect(TokenKind::CloseParenthesis)?;
        return node(parser, ExpressionKind::SizeOf(operand), location, 0);
    }
    let operand = unary(parser)?;
    node(parser, ExpressionKind::SizeOf(TypeOrValue::Value(operand.id)), location, operand.height)
}

fn construct(parser: &mut Parser) -> Parsed<Tree> {
    let location = parser.token.location;
    let target = types::specifier_after(parser, Modifiers::empty())?;
    let (arguments, height) = argument_trees(parser)?;
    node(parser, ExpressionKind::Construct { target, arguments }, location, height)
}

/// `compile profile f(x)` or `CompileShader(profile, f(x))`
fn compile(parser: &mut Parser) -> Parsed<Tree> {
    let has_parentheses = parser.keyword() == Some(Keyword::CompileShader);
    let location = parser.advance().location;
    let punctuation = |parser: &mut Parser, kind| if has_parentheses { parser.expect(kind) } else { Ok(()) };
    punctuation(parser, TokenKind::OpenParenthesis)?;
    let profile = parser.name()?;
    punctuation(parser, TokenKind::Comma)?;
    let callee = path(parser)?.id;
    let (arguments, height) = argument_trees(parser)?;
    let call = node(parser, ExpressionKind::Call { callee, arguments }, parser.ast[callee].location, height.max(1))?;
    punctuation(parser, TokenKind::CloseParenthesis)?;
    node(parser, ExpressionKind::Compile { profile, call: call.id }, location, call.height)
}
