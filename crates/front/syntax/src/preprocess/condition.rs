//! The expressions of `#if` and `#elif`. C computes them in 64 bits. fxc computes them in unsigned 32-bit integers, so
//! `-1 < 0` is false.

use hlslc_base::{Location, Symbol, limits};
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
    let (line, start) = (cx.lexer, expand::expand_line(cx, Context::Condition)?);
    let end = Token::new(TokenKind::End, cx.lexer.location());
    let (source, macros) = (cx.sources.map.text(), &cx.macros);
    let mut evaluator = Evaluator {
        source,
        macros,
        is_c: cx.rules.is_c(),
        truth: cx.names.find("true").filter(|_| cx.rules.is_c()),
        rest: &cx.output[start..],
        end,
        depth: 0,
    };
    let value = evaluator.conditional().and_then(|value| evaluator.expect(TokenKind::End).map(|()| value));
    if let Some(&Token { kind, location, .. }) = cx.output[start..].iter().find(|it| NOT_IN_FXC.contains(&it.kind)) {
        cx.object(message::operator_in_condition(location, kind.spelling()));
    }
    let is_empty = cx.output.len() == start + 1;
    cx.output.truncate(start);
    match value {
        Ok(Ok(value)) => return Ok(value.is_true()),
        Ok(Err(DivisionByZero(location))) => cx.complain(message::division_by_zero(location)),
        Err(_) if is_empty && !cx.rules.is_c() && !line.is_at_line_end(cx.sources.map.text()) => {
            cx.complain(message::empty_condition(line.location()));
        }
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

type Value = Result<Integer, DivisionByZero>;

#[derive(Clone, Copy)]
struct Integer {
    bits: u64,
    is_unsigned: bool,
}

impl Integer {
    fn signed(bits: impl Into<u64>) -> Self {
        Self { bits: bits.into(), is_unsigned: false }
    }

    fn is_true(self) -> bool {
        self.bits != 0
    }

    /// As C has it. A division by zero has no result.
    fn apply(self, operator: BinaryOperator, other: Self) -> Option<Self> {
        let is_shift = matches!(operator, BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight);
        let is_unsigned = self.is_unsigned || other.is_unsigned && !is_shift;
        let [left, right] =
            [self, other].map(|it| if is_unsigned { i128::from(it.bits) } else { (it.bits as i64).into() });
        let result = match operator {
            BinaryOperator::Add => left + right,
            BinaryOperator::Subtract => left - right,
            BinaryOperator::Multiply => left.wrapping_mul(right),
            BinaryOperator::Divide => left.checked_div(right)?,
            BinaryOperator::Remainder => left.checked_rem(right)?,
            BinaryOperator::ShiftLeft => left << other.bits.min(63),
            BinaryOperator::ShiftRight => left >> other.bits.min(63),
            BinaryOperator::BitAnd => left & right,
            BinaryOperator::BitOr => left | right,
            BinaryOperator::BitXor => left ^ right,
            _ => return operator.compare(left, right).map(Self::signed),
        };
        Some(Self { bits: result as u64, is_unsigned })
    }
}

enum Fault {
    Unexpected(Token),
    TooDeep(Location),
}

struct Evaluator<'a> {
    source: &'a [u8],
    macros: &'a Macros,
    is_c: bool,
    /// The name that stands for 1.
    truth: Option<Symbol>,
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
        Ok(condition.and_then(|condition| if condition.is_true() { then } else { otherwise }))
    }

    fn binary(&mut self, tighter_than: Precedence) -> Result<Value, Fault> {
        let mut left = self.unary()?;
        while let Some((operator, precedence)) = self.peek().kind.binary_operator()
            && precedence > tighter_than
        {
            let location = self.next().location;
            let right = self.nested(|evaluator| evaluator.binary(precedence))?;
            left = left.and_then(|left| match (operator, left.is_true()) {
                (BinaryOperator::And, truth @ false) | (BinaryOperator::Or, truth @ true) => Ok(Integer::signed(truth)),
                (BinaryOperator::And | BinaryOperator::Or, _) => Ok(Integer::signed(right?.is_true())),
                _ if self.is_c => left.apply(operator, right?).ok_or(DivisionByZero(location)),
                _ => operator
                    .on_integers(left.bits as i64, right?.bits as i64)
                    .map(Integer::signed)
                    .ok_or(DivisionByZero(location)),
            });
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Value, Fault> {
        let (token, mask) = (self.next(), if self.is_c { u64::MAX } else { u32::MAX.into() });
        Ok(match token.kind {
            TokenKind::Plus | TokenKind::PlusPlus | TokenKind::MinusMinus => self.nested(Self::unary)?,
            TokenKind::Minus => {
                self.nested(Self::unary)?.map(|it| Integer { bits: it.bits.wrapping_neg() & mask, ..it })
            }
            TokenKind::Tilde => self.nested(Self::unary)?.map(|it| Integer { bits: !it.bits & mask, ..it }),
            TokenKind::Bang => self.nested(Self::unary)?.map(|it| Integer::signed(!it.is_true())),
            TokenKind::OpenParenthesis => {
                let value = self.nested(Self::conditional)?;
                self.expect(TokenKind::CloseParenthesis)?;
                value
            }
            TokenKind::Number if self.is_c => {
                let written = literal::c_integer(token.text(self.source)).ok_or(Fault::Unexpected(token))?;
                Ok(Integer { bits: written.value, is_unsigned: written.is_unsigned || written.value > i64::MAX as u64 })
            }
            TokenKind::Number => {
                Ok(Integer::signed(literal::integer_token(token, self.source).ok_or(Fault::Unexpected(token))?))
            }
            TokenKind::Character => Ok(Integer::signed(literal::unescape(token.text(self.source)).next().unwrap_or(0))),
            TokenKind::Identifier if token.symbol() == Special::Defined.symbol() => {
                Ok(Integer::signed(self.defined()?))
            }
            TokenKind::Identifier | TokenKind::QualifiedName => Ok(Integer::signed(self.truth == Some(token.symbol()))),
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
