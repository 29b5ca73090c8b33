//! The expressions of `#if` and `#elif`. fxc computes them in unsigned 32-bit integers, so `-1 < 0` is false.

use hlslc_base::{Location, limits};
use hlslc_diagnostics::message::syntax as message;

use super::expand::{self, Context};
use super::macros::Macros;
use super::state::Preprocessor;
use crate::ast::BinaryOperator;
use crate::literal;
use crate::token::{Parsed, Precedence, Token, TokenKind};
use crate::words::Special;

const NOT_IN_FXC: [TokenKind; 4] = [TokenKind::Percent, TokenKind::ShiftLeft, TokenKind::ShiftRight, TokenKind::Tilde];

/// Reads the rest of a line as a condition. One with a fault is false.
pub fn evaluate(cx: &mut Preprocessor) -> Parsed<bool> {
    let start = expand::expand_line(cx, Context::Condition)?;
    let end = Token::new(TokenKind::End, cx.lexer.location());
    let (source, macros) = (cx.sources.map.text(), &cx.macros);
    let mut evaluator = Evaluator { source, macros, rest: &cx.output[start..], end, depth: 0 };
    let value = evaluator.conditional().and_then(|value| evaluator.expect(TokenKind::End).map(|()| value));
    if let Some(&Token { kind, location, .. }) = cx.output[start..].iter().find(|it| NOT_IN_FXC.contains(&it.kind)) {
        cx.object(message::operator_in_condition(location, kind.spelling()));
    }
    cx.output.truncate(start);
    match value {
        Ok(Ok(value)) => return Ok(value != 0),
        Ok(Err(DivisionByZero(location))) => cx.complain(message::division_by_zero(location)),
        Err(Fault::Unexpected(token)) => cx.complain_of(token, "an integer expression"),
        Err(Fault::TooDeep(location)) => {
            return Err(cx.diagnostics.fail(message::condition_limit(location, limits::NESTING)));
        }
    }
    Ok(false)
}

/// No fault on the side of `&&`, `||` or `?:` that does not count.
#[derive(Clone, Copy)]
struct DivisionByZero(Location);

type Value = Result<u32, DivisionByZero>;

enum Fault {
    Unexpected(Token),
    TooDeep(Location),
}

struct Evaluator<'a> {
    source: &'a [u8],
    macros: &'a Macros,
    rest: &'a [Token],
    end: Token,
    depth: usize,
}

impl Evaluator<'_> {
    fn peek(&self) -> Token {
        self.rest.first().copied().unwrap_or(self.end)
    }

    fn next(&mut self) -> Token {
        self.rest.split_off_first().copied().unwrap_or(self.end)
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        self.peek().kind == kind && self.next().kind == kind
    }

    fn expect(&mut self, kind: TokenKind) -> Result<(), Fault> {
        if self.eat(kind) { Ok(()) } else { Err(Fault::Unexpected(self.peek())) }
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result<Value, Fault>) -> Result<Value, Fault> {
        if self.depth == limits::NESTING {
            return Err(Fault::TooDeep(self.peek().location));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn conditional(&mut self) -> Result<Value, Fault> {
        let condition = self.binary(Precedence::Loosest)?;
        if !self.eat(TokenKind::Question) {
            return Ok(condition);
        }
        let then = self.nested(Self::conditional)?;
        self.expect(TokenKind::Colon)?;
        let otherwise = self.nested(Self::conditional)?;
        Ok(condition.and_then(|condition| if condition != 0 { then } else { otherwise }))
    }

    fn binary(&mut self, tighter_than: Precedence) -> Result<Value, Fault> {
        let mut left = self.unary()?;
        while let Some((operator, precedence)) = self.peek().kind.binary_operator()
            && precedence > tighter_than
        {
            let location = self.next().location;
            let right = self.nested(|evaluator| evaluator.binary(precedence))?;
            left = left.and_then(|left| match (operator, left) {
                (BinaryOperator::And, 0) => Ok(0),
                (BinaryOperator::Or, 1..) => Ok(1),
                (BinaryOperator::And | BinaryOperator::Or, _) => Ok((right? != 0).into()),
                _ => operator.on_integers(left.into(), right?.into()).ok_or(DivisionByZero(location)),
            });
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Value, Fault> {
        let token = self.next();
        Ok(match token.kind {
            TokenKind::Plus | TokenKind::PlusPlus | TokenKind::MinusMinus => self.nested(Self::unary)?,
            TokenKind::Minus => self.nested(Self::unary)?.map(u32::wrapping_neg),
            TokenKind::Tilde => self.nested(Self::unary)?.map(|value| !value),
            TokenKind::Bang => self.nested(Self::unary)?.map(|value| (value == 0).into()),
            TokenKind::OpenParenthesis => {
                let value = self.nested(Self::conditional)?;
                self.expect(TokenKind::CloseParenthesis)?;
                value
            }
            TokenKind::Number => Ok(literal::integer_token(token, self.source).ok_or(Fault::Unexpected(token))?),
            TokenKind::Character => Ok(literal::unescape(token.text(self.source)).next().unwrap_or(0).into()),
            TokenKind::Identifier if token.symbol() == Special::Defined.symbol() => Ok(self.defined()?.into()),
            TokenKind::Identifier | TokenKind::QualifiedName => Ok(0),
            _ => return Err(Fault::Unexpected(token)),
        })
    }

    fn defined(&mut self) -> Result<bool, Fault> {
        let has_parentheses = self.eat(TokenKind::OpenParenthesis);
        let name = self.next();
        if !name.is_name() {
            return Err(Fault::Unexpected(name));
        }
        if has_parentheses {
            self.expect(TokenKind::CloseParenthesis)?;
        }
        Ok(self.macros.is_defined(name.symbol()))
    }
}
