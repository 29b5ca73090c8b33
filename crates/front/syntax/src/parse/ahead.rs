//! Looks ahead, to tell a template's arguments from comparisons, and types from values. Positions count in tokens from
//! the current one.

use hlslc_base::Symbol;
use rustc_hash::FxHashSet;

use super::Parser;
use crate::ast::ObjectType;
use crate::ast::object::Template;
use crate::token::{Precedence, TokenKind};
use crate::words::{BuiltinType, Cxx, Keyword, Word};

/// How many tokens the arguments of one template may have. A bound keeps the look ahead linear.
const LONGEST_ARGUMENTS: usize = 1024;

/// What lies between a `<` and its `>`, outside any inner brackets.
pub struct Angles {
    /// Where the `>` is.
    pub close: usize,
    has_comma: bool,
    /// An operator that binds no tighter than `<`.
    has_logic: bool,
}

fn word(parser: &Parser, at: usize) -> Option<Word> {
    parser.word_of(parser.peek(at))
}

fn takes_arguments(builtin: BuiltinType) -> bool {
    !matches!(builtin, BuiltinType::Numeric(..) | BuiltinType::Object(ObjectType { template: Template::Bare, .. }))
}

/// Whether a `<` after this token surely opens arguments, or parameters.
fn is_template(parser: &Parser, at: usize) -> bool {
    match parser.word_in_place(at) {
        Some(Word::Template | Word::Cxx(Cxx::Template)) => true,
        Some(Word::SoftType(builtin)) => takes_arguments(builtin),
        Some(_) => at > 0 && word(parser, at - 1) == Some(Word::Cxx(Cxx::Template)),
        None => false,
    }
}

/// Finds the `>` for a `<`. As in DXC, `>>` is always a shift.
pub fn angles(parser: &Parser, open: usize) -> Option<Angles> {
    let (mut brackets, mut inner, mut has_comma, mut has_logic) = (0usize, 0, false, false);
    for at in open + 1..open + LONGEST_ARGUMENTS {
        match parser.peek(at).kind {
            TokenKind::Semicolon | TokenKind::OpenBrace | TokenKind::CloseBrace | TokenKind::End => break,
            TokenKind::OpenParenthesis | TokenKind::OpenBracket => brackets += 1,
            TokenKind::CloseParenthesis | TokenKind::CloseBracket => brackets = brackets.checked_sub(1)?,
            _ if brackets > 0 => {}
            TokenKind::Less if is_template(parser, at - 1) => inner += 1,
            TokenKind::Greater if inner == 0 => return Some(Angles { close: at, has_comma, has_logic }),
            TokenKind::Greater => inner -= 1,
            TokenKind::CloseAngle => break,
            _ if inner > 0 => {}
            TokenKind::Comma => has_comma = true,
            TokenKind::Question | TokenKind::Equal => has_logic = true,
            kind if kind.binary_operator().is_some_and(|(_, precedence)| precedence <= Precedence::Order) => {
                has_logic = true
            }
            _ => {}
        }
    }
    None
}

/// Whether a token can only start a type, or a constructor.
fn is_type_word(parser: &Parser, at: usize) -> bool {
    match parser.word_in_place(at) {
        Some(Word::Modifier(_) | Word::Cxx(Cxx::Typename | Cxx::Decltype)) => true,
        Some(Word::Keyword(keyword)) => matches!(keyword, Keyword::Unsigned | Keyword::Void | Keyword::Struct),
        Some(Word::Template) => !parser.scopes.variable_templates.contains(&parser.peek(at).symbol()),
        word => word.is_some_and(Word::is_type),
    }
}

/// Where the template arguments after a name end, if it has any. `is_certain` says that only a template can stand here.
///
/// A name that is not known for a template, such as a built-in method, takes arguments where comparisons would make no sense.
pub fn arguments_end(parser: &Parser, name: usize, is_certain: bool) -> Option<usize> {
    if parser.peek(name + 1).kind != TokenKind::Less || !parser.language.has_cxx_grammar {
        return None;
    }
    let Angles { close, has_comma, has_logic } = angles(parser, name + 1)?;
    let is_called = parser.peek(close + 1).kind == TokenKind::OpenParenthesis;
    let starts_with_type =
        is_type_word(parser, name + 2) && matches!(parser.peek(name + 3).kind, TokenKind::Comma | TokenKind::Greater);
    let is_member = matches!(parser.token_before(name), TokenKind::ColonColon | TokenKind::Dot);
    let has_had = |names: &FxHashSet<Symbol>| names.contains(&parser.peek(name).symbol());
    let has_arguments = match word(parser, name) {
        _ if is_certain || starts_with_type => true,
        // `a.size < b && c > (d)`, where `size` is a template too.
        Some(_) if has_logic && parser.token_before(name) == TokenKind::Dot && has_had(&parser.scopes.values) => false,
        _ if is_template(parser, name) => true,
        Some(Word::FunctionTemplate) => is_called,
        // A variable hides no method, and no function of another namespace.
        Some(_) if is_member && has_had(&parser.scopes.function_templates) => is_called,
        _ => is_called && !has_comma && !has_logic,
    };
    if has_arguments { Some(close + 1) } else { None }
}

/// Where the last name of a path is, and where the path ends.
#[inline]
pub fn path(parser: &Parser, mut at: usize) -> (usize, usize) {
    at += usize::from(parser.peek(at).kind == TokenKind::ColonColon);
    loop {
        let end = match parser.peek(at + 1).kind {
            TokenKind::Less => arguments_end(parser, at, false).unwrap_or(at + 1),
            TokenKind::OpenParenthesis if word(parser, at) == Some(Word::Cxx(Cxx::Decltype)) => {
                brackets_end(parser, at + 1).unwrap_or(at + 1)
            }
            _ => at + 1,
        };
        if parser.peek(end).kind != TokenKind::ColonColon {
            return (at, end);
        }
        at = end + 1 + usize::from(word(parser, end + 1) == Some(Word::Cxx(Cxx::Template)));
    }
}

/// Tokens that read as a type in DXC's grammar.
pub struct TypeRun {
    pub end: usize,
    /// Whether they are one as far as the parser knows. Otherwise they are a name or a path.
    pub is_type: bool,
    pub has_dimensions: bool,
}

pub fn type_run(parser: &Parser, start: usize) -> Option<TypeRun> {
    let is_name = |at| parser.peek(at).kind == TokenKind::Identifier;
    let is_prefix = |at| match word(parser, at) {
        Some(Word::Modifier(_) | Word::Cxx(Cxx::Typename | Cxx::Enum)) => true,
        Some(Word::Keyword(Keyword::Struct | Keyword::Class)) => true,
        Some(Word::SoftModifier(_) | Word::Keyword(Keyword::Unsigned)) => is_name(at + 1),
        _ => false,
    };
    let first = (start..start + LONGEST_ARGUMENTS).find(|&at| !is_prefix(at))?;
    let (last, mut end) = match word(parser, first) {
        Some(word) if word.is_free() || is_type_word(parser, first) => path(parser, first),
        None if parser.peek(first).kind == TokenKind::ColonColon => path(parser, first),
        _ => return None,
    };
    let is_type = first > start || is_type_word(parser, last);
    end += usize::from(matches!(word(parser, end), Some(Word::Modifier(_))));
    let has_dimensions = parser.peek(end).kind == TokenKind::OpenBracket;
    while parser.peek(end).kind == TokenKind::OpenBracket {
        end = brackets_end(parser, end)?;
    }
    Some(TypeRun { end, is_type, has_dimensions })
}

/// Where the brackets or parentheses that open here end.
fn brackets_end(parser: &Parser, open: usize) -> Option<usize> {
    let mut depth = 0usize;
    for at in open..open + LONGEST_ARGUMENTS {
        match parser.peek(at).kind {
            TokenKind::OpenParenthesis | TokenKind::OpenBracket => depth += 1,
            TokenKind::CloseParenthesis | TokenKind::CloseBracket => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 {
            return Some(at + 1);
        }
    }
    None
}

/// Whether the `(` here opens a cast, in DXC's grammar. What follows tells, unless it may be a binary operator.
pub fn is_cast(parser: &Parser) -> bool {
    let Some(TypeRun { end, is_type, .. }) = type_run(parser, 1) else { return false };
    parser.peek(end).kind == TokenKind::CloseParenthesis
        && match parser.peek(end + 1).kind {
            TokenKind::Identifier | TokenKind::Number | TokenKind::Character | TokenKind::ColonColon => true,
            TokenKind::Tilde | TokenKind::Bang => true,
            TokenKind::OpenParenthesis => is_type || end > 2,
            TokenKind::Plus | TokenKind::Minus | TokenKind::PlusPlus | TokenKind::MinusMinus => is_type,
            _ => false,
        }
}
