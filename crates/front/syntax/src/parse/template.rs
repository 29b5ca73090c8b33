//! The heads of templates.

use hlslc_base::List;
use hlslc_diagnostics::message::syntax as message;
use smallvec::SmallVec;

use super::declaration::{self, Enclosure};
use super::{Parser, path, types};
use crate::ast::{Declaration, Name, Template, TemplateParameter, TemplateParameterKind};
use crate::token::{Parsed, TokenKind};
use crate::words::{Cxx, Keyword, Word};

pub fn template(parser: &mut Parser, enclosure: Enclosure) -> Parsed<Declaration> {
    let start = parser.position();
    parser.advance();
    if !parser.at(TokenKind::Less) {
        parser.nested(|parser| declaration::declaration(parser, enclosure))?;
        parser.specialized = None;
        return Ok(Declaration::Ignored);
    }
    let outside = parser.scopes.open();
    let parameters = parser.nested(parameters)?;
    let (inside, outer) = (parser.scopes.open(), parser.specialized.take());
    parser.is_after_template_head = true;
    let declaration = parser.nested(|parser| declaration::declaration(parser, enclosure));
    let arguments = std::mem::replace(&mut parser.specialized, outer);
    parser.is_after_template_head = false;
    parser.scopes.close_between(outside, inside);
    let tokens = (parser.position() - start) as u32;
    Ok(Declaration::Template(Template { parameters, declaration: declaration?, arguments, tokens }))
}

/// Declares the name of a struct or an alias, which is a template's if it is the first after a head.
pub fn declare_type(parser: &mut Parser, name: Name, word: Word) {
    let is_template = std::mem::take(&mut parser.is_after_template_head);
    parser.scopes.declare_type(name.symbol, if is_template { Word::Template } else { word });
}

/// Declares the method templates of the struct whose brace opens here, as a method may call one that comes after it.
pub fn declare_methods(parser: &mut Parser) {
    let (mut depth, mut is_after_head) = (0, false);
    for at in 0.. {
        let token = parser.peek(at);
        match (token.kind, parser.word_of(token)) {
            (TokenKind::OpenBrace, _) => (depth, is_after_head) = (depth + 1, false),
            (TokenKind::CloseBrace, _) if depth > 1 => depth -= 1,
            (TokenKind::CloseBrace | TokenKind::End, _) => return,
            _ if depth == 0 => return,
            (TokenKind::Semicolon, _) => is_after_head = false,
            (_, Some(Word::Cxx(Cxx::Template))) if depth == 1 => is_after_head = true,
            (_, Some(Word::Name)) if is_after_head && parser.peek(at + 1).kind == TokenKind::OpenParenthesis => {
                parser.scopes.declare_function_template(token.symbol());
                is_after_head = false;
            }
            _ => {}
        }
    }
}

fn parameters(parser: &mut Parser) -> Parsed<List<TemplateParameter>> {
    path::open_angle(parser)?;
    let mut all = SmallVec::<[TemplateParameter; 4]>::new();
    while if all.is_empty() { !parser.at(TokenKind::CloseAngle) } else { parser.eat(TokenKind::Comma) } {
        all.push(parameter(parser)?);
    }
    parser.close_angle()?;
    Ok(parser.ast.template_parameters.add(all))
}

fn parameter(parser: &mut Parser) -> Parsed<TemplateParameter> {
    let is_template = parser.eat_cxx(Cxx::Template);
    if is_template {
        let scope = parser.scopes.open();
        parser.nested(parameters)?;
        parser.scopes.close(scope);
    }
    // `typename A::B value` declares no type.
    let is_path = parser.peek(1).kind == TokenKind::ColonColon
        || parser.peek(1).kind == TokenKind::Identifier
            && matches!(parser.peek(2).kind, TokenKind::ColonColon | TokenKind::Less);
    let kind = match !is_path && (parser.eat_cxx(Cxx::Typename) || parser.eat_keyword(Keyword::Class)) {
        true if is_template => TemplateParameterKind::Template,
        true => TemplateParameterKind::Type,
        false => TemplateParameterKind::Value(types::specifier(parser)?),
    };
    if parser.at(TokenKind::Dot) {
        return Err(parser.error(message::variadic_template(parser.token.location)));
    }
    let name = if parser.at(TokenKind::Identifier) { Some(parser.name()?) } else { None };
    let default = if parser.eat(TokenKind::Equal) { Some(path::type_or_value(parser)?) } else { None };
    match (name, kind) {
        (Some(name), TemplateParameterKind::Type) => parser.scopes.declare_type(name.symbol, Word::Typedef(None)),
        (Some(name), TemplateParameterKind::Template) => parser.scopes.declare_type(name.symbol, Word::Template),
        (Some(name), TemplateParameterKind::Value(_)) => parser.scopes.declare_value(name.symbol),
        (None, _) => {}
    }
    Ok(TemplateParameter { name: name.unwrap_or_else(|| parser.no_name()), kind, default })
}
