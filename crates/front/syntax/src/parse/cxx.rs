//! The smaller things that DXC has from C++: `using`, enums, the names of operators and `_Static_assert`.

use hlslc_diagnostics::message::syntax as message;

use super::path::{self, Usage};
use super::{Parser, declaration, expression, template, types};
use crate::ast::{BinaryOperator, Declaration, Enum, Enumerator, Name, TypeId, TypeKind, Variable};
use crate::token::{Parsed, TokenKind};
use crate::words::{Cxx, Keyword, Word};

pub fn using(parser: &mut Parser) -> Parsed<Declaration> {
    parser.advance();
    let declaration = if parser.eat_keyword(Keyword::Namespace) {
        let path = path::path(parser, Usage::Type)?.add(parser);
        parser.scopes.use_namespace(parser.ast[path][path.len() - 1].name.symbol);
        Declaration::UsingNamespace(path)
    } else if parser.peek(1).kind == TokenKind::Equal {
        let name = parser.name()?;
        parser.advance();
        let specifier = types::with_dimensions(parser)?;
        template::declare_type(parser, name, Word::Typedef(None));
        let (qualifier, dimensions, bindings, annotations, initializer) = Default::default();
        let alias = Variable { qualifier, name, dimensions, bindings, annotations, initializer };
        Declaration::Typedef { specifier, names: parser.ast.variables.add([alias]) }
    } else {
        parser.eat_cxx(Cxx::Typename);
        let path = path::path(parser, Usage::Type)?.add(parser);
        if let [.., space, last] = parser.ast[path] {
            parser.scopes.note_member(last.name.symbol, parser.scopes.member(space.name.symbol, last.name.symbol));
        }
        Declaration::Using(path)
    };
    parser.expect(TokenKind::Semicolon)?;
    Ok(declaration)
}

pub fn static_assert(parser: &mut Parser) -> Parsed<Declaration> {
    parser.advance();
    let arguments = expression::arguments(parser)?;
    let (condition, message) = match parser.ast[arguments] {
        [condition] => (condition, None),
        [condition, message] => (condition, Some(message)),
        _ => return Err(parser.unexpected("a condition and a message before it")),
    };
    parser.expect(TokenKind::Semicolon)?;
    Ok(Declaration::StaticAssert { condition, message })
}

/// A definition, or `enum E` as the name of a type.
pub fn enumeration(parser: &mut Parser) -> Parsed<TypeKind> {
    parser.advance();
    let is_scoped = parser.eat_keyword(Keyword::Class) || parser.eat_keyword(Keyword::Struct);
    declaration::attributes(parser)?;
    let starts_body = |kind| matches!(kind, TokenKind::OpenBrace | TokenKind::Colon);
    let name = match starts_body(parser.token.kind) {
        true if !is_scoped => None,
        _ if starts_body(parser.peek(1).kind) => Some(parser.name()?),
        _ => return Ok(path::path(parser, Usage::Type)?.into_type(parser)),
    };
    let underlying = if parser.eat(TokenKind::Colon) { Some(types::specifier(parser)?) } else { None };
    if let Some(name) = name {
        parser.scopes.declare_type(name.symbol, Word::Record);
    }
    parser.expect(TokenKind::OpenBrace)?;
    let mut enumerators = Vec::new();
    while !parser.at(TokenKind::CloseBrace) {
        let name = parser.name()?;
        let value = if parser.eat(TokenKind::Equal) { Some(expression::initializer(parser)?) } else { None };
        if !is_scoped {
            parser.scopes.note_member(name.symbol, Word::Name);
        }
        enumerators.push(Enumerator { name, value });
        if !parser.eat(TokenKind::Comma) {
            break;
        }
    }
    parser.expect(TokenKind::CloseBrace)?;
    let enumerators = parser.ast.enumerators.add(enumerators);
    Ok(TypeKind::Enum(parser.ast.enums.push(Enum { name, is_scoped, underlying, enumerators })))
}

/// `operator+` or `operator float` as one name, with the type of such a conversion.
pub fn operator_name(parser: &mut Parser) -> Parsed<(Name, Option<TypeId>)> {
    let (location, first) = (parser.advance().location, parser.token);
    let mut text = format!("operator{}", String::from_utf8_lossy(parser.spelling()));
    let mut result = None;
    match first.kind {
        TokenKind::Identifier => {
            text.insert("operator".len(), ' ');
            result = Some(parser.nested(types::specifier)?);
        }
        TokenKind::OpenParenthesis | TokenKind::OpenBracket => {
            let is_call = parser.advance().kind == TokenKind::OpenParenthesis;
            let close = if is_call { TokenKind::CloseParenthesis } else { TokenKind::CloseBracket };
            parser.expect(close)?;
            text.push_str(close.spelling());
        }
        kind => {
            let is_allowed = match kind.binary_operator() {
                Some((operator, _)) => !matches!(operator, BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight),
                None => matches!(kind, TokenKind::Bang | TokenKind::Tilde | TokenKind::Comma),
            };
            if !is_allowed {
                return Err(parser.error(message::operator_not_overloadable(location, text)));
            }
            parser.advance();
        }
    }
    Ok((Name { symbol: parser.ast.names.intern(&text), location }, result))
}
