//! Type specifiers: modifiers, built-in and declared types, and the definitions of records.

use hlslc_base::{List, Location, limits};
use hlslc_diagnostics::message::syntax as message;
use smallvec::SmallVec;

use super::declaration::{self, Enclosure};
use super::path::{self, Usage};
use super::{Parser, ahead, cxx, expression, template};
use crate::ast::object::{Dialect, Template};
use crate::ast::{
    Dimension, ExpressionId, ExpressionKind, Modifiers, ObjectType, Record, RecordKind, ScalarType, Shape, TypeId,
    TypeKind, TypeSpecifier,
};
use crate::token::{Parsed, TokenKind};
use crate::words::{self, BuiltinType, Cxx, Keyword, Special, Word};

/// What only a variable or a function can be.
pub const OF_STORAGE: Modifiers = Modifiers::STATIC
    .union(Modifiers::UNIFORM)
    .union(Modifiers::EXTERN)
    .union(Modifiers::SHARED)
    .union(Modifiers::GROUPSHARED)
    .union(Modifiers::INLINE)
    .union(Modifiers::EXPORT);
pub const OF_PARAMETERS: Modifiers = Modifiers::INOUT.union(Modifiers::PRIMITIVE).union(Modifiers::MESH);
/// What fxc takes in a cast or a typedef.
pub const OF_TYPES: Modifiers =
    OF_STORAGE.union(OF_PARAMETERS).union(Modifiers::INTERPOLATION).complement().union(Modifiers::SAMPLE);
/// For DXC these may repeat, and may follow the type.
const OF_C: Modifiers = Modifiers::CONST.union(Modifiers::STATIC).union(Modifiers::INLINE).union(Modifiers::VOLATILE);
/// fxc takes these for a part of the type's name.
const NORMALIZED: Modifiers = Modifiers::SNORM.union(Modifiers::UNORM);

/// Whether a type specifier starts this many tokens ahead, where an expression might too.
#[inline]
pub fn starts_type(parser: &Parser, ahead: usize) -> bool {
    let next = parser.peek(ahead + 1).kind;
    match parser.word_of(parser.peek(ahead)) {
        Some(Word::Name) if next != TokenKind::ColonColon => false,
        Some(Word::Type(_) | Word::Modifier(_)) => true,
        Some(Word::SoftModifier(_)) => next == TokenKind::Identifier,
        Some(Word::Keyword(keyword)) => is_type_keyword(keyword),
        None if parser.peek(ahead).kind != TokenKind::ColonColon => false,
        _ => parser.word_of(parser.peek(ahead::path(parser, ahead).0)).is_some_and(Word::is_type),
    }
}

pub fn is_type_keyword(keyword: Keyword) -> bool {
    use Keyword::{Class, Interface, Matrix, Struct, Unsigned, Vector, Void};
    matches!(keyword, Class | Interface | Matrix | Struct | Unsigned | Vector | Void)
}

#[inline]
pub fn modifiers(parser: &mut Parser) -> Modifiers {
    let mut all = Modifiers::empty();
    loop {
        let modifier = match parser.word() {
            Some(Word::Modifier(modifier)) => modifier,
            Some(Word::SoftModifier(modifier)) if parser.peek(1).kind == TokenKind::Identifier => modifier,
            _ => return all,
        };
        let token = parser.advance();
        if all.intersects(modifier) && !(parser.language.has_cxx_grammar && OF_C.contains(modifier)) {
            parser.error(message::repeated_modifier(token.location, &parser.ast[token.symbol()]));
        } else if all.intersects(NORMALIZED) || modifier == Modifiers::EXPORT && !all.is_empty() {
            object_to(parser, modifier, token.location);
        }
        all |= modifier;
    }
}

/// Reports modifiers that cannot be where they are, if there are any.
#[inline]
pub fn forbid(parser: &mut Parser, misplaced: Modifiers, location: Location) {
    if !misplaced.is_empty() {
        parser.error(message::misplaced_modifier(location, misplaced.spelling()));
    }
}

/// The same for those that do no harm there.
#[inline]
pub fn object_to(parser: &mut Parser, idle: Modifiers, location: Location) {
    if !idle.is_empty() {
        parser.object(message::idle_modifier(location, idle.spelling()));
    }
}

pub fn specifier(parser: &mut Parser) -> Parsed<TypeId> {
    let modifiers = modifiers(parser);
    specifier_after(parser, modifiers)
}

/// A type that no name follows, so that it has the dimensions itself.
pub fn with_dimensions(parser: &mut Parser) -> Parsed<TypeId> {
    let element = specifier(parser)?;
    array_of(parser, element)
}

pub fn array_of(parser: &mut Parser, element: TypeId) -> Parsed<TypeId> {
    let dimensions = dimensions(parser)?;
    if dimensions.is_empty() {
        return Ok(element);
    }
    let kind = TypeKind::Array { element, dimensions };
    Ok(parser.add_type(TypeSpecifier { kind, modifiers: Modifiers::empty(), ..parser.ast[element] }))
}

/// The rest of a specifier whose modifiers have been read.
pub fn specifier_after(parser: &mut Parser, mut modifiers: Modifiers) -> Parsed<TypeId> {
    let (location, pack_matrix) = (parser.token.location, parser.pack_matrix());
    let kind = kind(parser)?;
    while parser.language.has_cxx_grammar
        && let Some(Word::Modifier(modifier)) = parser.word()
        && OF_C.contains(modifier)
    {
        modifiers |= modifier;
        parser.advance();
    }
    Ok(parser.add_type(TypeSpecifier { kind, modifiers, pack_matrix, location }))
}

fn kind(parser: &mut Parser) -> Parsed<TypeKind> {
    let word = match parser.word() {
        // A variable has taken the name of a built-in type, but no variable can stand here.
        Some(Word::Name) if parser.peek(1).kind != TokenKind::CloseAngle => {
            Some(parser.scopes.first_meaning(parser.token.symbol(), &parser.ast.names))
        }
        word => word,
    };
    match word {
        Some(Word::Type(builtin) | Word::SoftType(builtin)) if parser.peek(1).kind != TokenKind::ColonColon => {
            let token = parser.advance();
            if let Some(Word::SoftType(BuiltinType::Object(ObjectType { dialect: Dialect::Model5_1, .. }))) = word
                && !parser.language.has_cxx_grammar
            {
                parser.object(message::early_buffer_template(token.location, &parser.ast[token.symbol()]));
            }
            builtin_kind(parser, builtin)
        }
        Some(Word::Keyword(keyword)) if is_type_keyword(keyword) => {
            parser.nested(|parser| keyword_kind(parser, keyword))
        }
        Some(Word::Cxx(Cxx::Enum)) => parser.nested(cxx::enumeration),
        Some(Word::Cxx(Cxx::Typename)) => {
            parser.advance();
            named(parser)
        }
        Some(Word::Cxx(Cxx::Decltype)) if ahead::path(parser, 0).0 > 0 => named(parser),
        Some(Word::Cxx(Cxx::Decltype)) => parser.nested(expression::head).map(TypeKind::Of),
        _ if word.is_some_and(Word::is_free) || parser.at(TokenKind::ColonColon) => named(parser),
        _ => Err(parser.unexpected("a type")),
    }
}

/// `__decltype(expression)`, whatever follows.
pub fn of_expression(parser: &mut Parser) -> Parsed<TypeId> {
    let (location, kind) = (parser.token.location, TypeKind::Of(expression::head(parser)?));
    Ok(parser.add_type(TypeSpecifier { kind, modifiers: Modifiers::empty(), pack_matrix: None, location }))
}

fn named(parser: &mut Parser) -> Parsed<TypeKind> {
    Ok(path::path(parser, Usage::Type)?.into_type(parser))
}

#[inline]
fn builtin_kind(parser: &mut Parser, builtin: BuiltinType) -> Parsed<TypeKind> {
    match builtin {
        BuiltinType::Numeric(scalar, shape) => Ok(TypeKind::Numeric(scalar, shape)),
        BuiltinType::Object(object) => parser.nested(|parser| object_kind(parser, object)),
        BuiltinType::Patch(role) => {
            let (element, [length]) = parser.nested(template_arguments)?;
            Ok(TypeKind::Patch { role, element, length })
        }
        BuiltinType::Vector => parser.nested(vector),
        BuiltinType::Matrix => parser.nested(matrix),
    }
}

fn object_kind(parser: &mut Parser, object: ObjectType) -> Parsed<TypeKind> {
    // For DXC the name alone may be the argument of another template.
    let is_optional = object.template == Template::Optional || parser.language.has_cxx_grammar;
    if object.template == Template::Bare || is_optional && lacks_arguments(parser) {
        return Ok(TypeKind::Object { object, element: None, samples: None });
    }
    path::open_angle(parser)?;
    let element = if parser.language.has_cxx_grammar { with_dimensions(parser)? } else { specifier(parser)? };
    object_to(parser, parser.ast[element].modifiers - NORMALIZED, parser.ast[element].location);
    let has_samples = object.template == Template::Sampled && parser.eat(TokenKind::Comma);
    let samples = if has_samples { Some(expression::in_angle_brackets(parser)?) } else { None };
    parser.close_angle()?;
    Ok(TypeKind::Object { object, element: Some(element), samples })
}

/// Whether no `<` follows, or for DXC only a `<>`, which is skipped.
fn lacks_arguments(parser: &mut Parser) -> bool {
    let is_empty = parser.language.has_cxx_grammar && parser.peek(1).kind == TokenKind::Greater;
    !parser.at(TokenKind::Less) || is_empty && parser.eat(TokenKind::Less) && parser.eat(TokenKind::Greater)
}

fn vector(parser: &mut Parser) -> Parsed<TypeKind> {
    if lacks_arguments(parser) {
        return builtin_kind(parser, words::VECTOR);
    }
    template_arguments(parser).map(|(element, [size])| TypeKind::Vector { element, size })
}

fn matrix(parser: &mut Parser) -> Parsed<TypeKind> {
    if lacks_arguments(parser) {
        return builtin_kind(parser, words::MATRIX);
    }
    template_arguments(parser).map(|(element, [rows, columns])| TypeKind::Matrix { element, rows, columns })
}

/// Of a vector or a matrix, where DXC lets it be left out.
const DEFAULT_SIZE: u64 = 4;

/// `<element, size, ...>`
fn template_arguments<const SIZES: usize>(parser: &mut Parser) -> Parsed<(TypeId, [ExpressionId; SIZES])> {
    path::open_angle(parser)?;
    let (element, mut sizes) = (specifier(parser)?, [ExpressionId::new(0); SIZES]);
    for size in &mut sizes {
        *size = if parser.at(TokenKind::CloseAngle) {
            parser.add_expression(ExpressionKind::Integer(DEFAULT_SIZE, ScalarType::Int), parser.token.location)
        } else {
            parser.expect(TokenKind::Comma)?;
            expression::in_angle_brackets(parser)?
        };
    }
    parser.close_angle()?;
    Ok((element, sizes))
}

fn keyword_kind(parser: &mut Parser, keyword: Keyword) -> Parsed<TypeKind> {
    match keyword {
        Keyword::Struct => return record(parser, RecordKind::Struct),
        Keyword::Class => return record(parser, RecordKind::Class),
        Keyword::Interface => return record(parser, RecordKind::Interface),
        _ => parser.advance(),
    };
    match keyword {
        Keyword::Void => Ok(TypeKind::Void),
        Keyword::Unsigned => unsigned(parser),
        Keyword::Vector => vector(parser),
        _ => matrix(parser),
    }
}

/// What follows `unsigned`.
fn unsigned(parser: &mut Parser) -> Parsed<TypeKind> {
    use ScalarType::{Int, Int16, Int64};
    let (scalar, shape) = match parser.word() {
        Some(Word::Typedef(Some(shape))) => (Int, shape),
        Some(Word::Type(BuiltinType::Numeric(scalar @ Int, shape)))
        | Some(Word::SoftType(BuiltinType::Numeric(scalar @ (Int | Int16 | Int64), shape))) => (scalar, shape),
        Some(word) if word.is_type() => return Err(parser.error(message::invalid_unsigned(parser.token.location))),
        _ => {
            parser.object(message::lone_unsigned(parser.token.location));
            return Ok(TypeKind::Numeric(ScalarType::Uint, Shape::Scalar));
        }
    };
    parser.advance();
    Ok(TypeKind::Numeric(scalar.unsigned(), shape))
}

/// A definition, a declaration ahead of that, or `struct S` as the name of a type.
fn record(parser: &mut Parser, kind: RecordKind) -> Parsed<TypeKind> {
    let (location, is_cxx) = (parser.advance().location, parser.language.has_cxx_grammar);
    let attributes = if is_cxx { declaration::attributes(parser)? } else { List::EMPTY };
    let is_payload =
        parser.ast[attributes].iter().any(|it| parser.ast[it.name.symbol].eq_ignore_ascii_case("raypayload"));
    let starts_body = |kind| matches!(kind, TokenKind::OpenBrace | TokenKind::Colon);
    let after = parser.peek(if is_cxx { ahead::path(parser, 0).1 } else { 1 }).kind;
    let (name, qualifier) = if starts_body(parser.token.kind) {
        (None, List::EMPTY)
    } else if starts_body(after) || is_cxx && after == TokenKind::Semicolon {
        let (name, qualifier) = path::path(parser, Usage::Type)?.into_declared(parser);
        (Some(name), qualifier)
    } else {
        return match parser.word() {
            Some(Word::Typedef(_) | Word::SoftType(_)) if !is_cxx => Err(parser.unexpected("the name of a struct")),
            _ => named(parser),
        };
    };
    if name.is_none() && kind == RecordKind::Class {
        parser.object(message::nameless_class(location));
    }
    let mut bases = SmallVec::<[TypeId; 4]>::new();
    while parser.eat(if bases.is_empty() { TokenKind::Colon } else { TokenKind::Comma }) {
        bases.push(specifier_after(parser, Modifiers::empty())?);
    }
    if let Some(name) = name {
        template::declare_type(parser, name, Word::Record);
    }
    let mut members = None;
    if !(is_cxx && bases.is_empty() && parser.at(TokenKind::Semicolon)) {
        let scope = parser.scopes.open_space(name.map_or(Special::Temporary.symbol(), |name| name.symbol));
        if parser.language.has_templates {
            template::declare_methods(parser);
        }
        let parsed = declaration::in_braces(parser, Enclosure::Record);
        parser.scopes.close_keeping_types(scope);
        members = Some(parsed?);
    }
    let record =
        Record { kind, is_payload, qualifier, name, bases: parser.ast.type_lists.add(bases), members, location };
    Ok(TypeKind::Record(parser.ast.records.push(record)))
}

#[inline]
pub fn dimensions(parser: &mut Parser) -> Parsed<List<Dimension>> {
    if !parser.at(TokenKind::OpenBracket) {
        return Ok(List::EMPTY);
    }
    let mut dimensions = SmallVec::<[Dimension; 2]>::new();
    while parser.at(TokenKind::OpenBracket) {
        if parser.depth + dimensions.len() >= limits::NESTING {
            return Err(parser.too_deep());
        }
        let location = parser.advance().location;
        let size = if parser.at(TokenKind::CloseBracket) { None } else { Some(parser.nested(expression::expression)?) };
        parser.expect(TokenKind::CloseBracket)?;
        dimensions.push(Dimension { size, location });
    }
    Ok(parser.ast.dimensions.add(dimensions))
}
