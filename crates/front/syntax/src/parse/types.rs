//! Type specifiers: modifiers, built-in and declared types, and the definitions of records.

use hlslc_base::{List, Location, limits};
use hlslc_diagnostics::message::syntax as message;
use smallvec::SmallVec;

use super::declaration::{self, Enclosure};
use super::{Parser, expression};
use crate::ast::object::{Dialect, Template};
use crate::ast::{
    Dimension, ExpressionId, Modifiers, Name, ObjectType, Record, RecordKind, ScalarType, Shape, TypeId, TypeKind,
    TypeSpecifier,
};
use crate::token::{Parsed, TokenKind};
use crate::words::{self, BuiltinType, Keyword, Word};

/// The names of `a::b::c`, or a name alone.
pub type Path = SmallVec<[Name; 2]>;

/// What only a variable or a function can be.
pub const OF_STORAGE: Modifiers = Modifiers::STATIC
    .union(Modifiers::UNIFORM)
    .union(Modifiers::EXTERN)
    .union(Modifiers::SHARED)
    .union(Modifiers::GROUPSHARED)
    .union(Modifiers::INLINE)
    .union(Modifiers::EXPORT);
pub const OF_PARAMETERS: Modifiers = Modifiers::INOUT.union(Modifiers::PRIMITIVE);
/// What fxc takes in a cast or a typedef.
pub const OF_TYPES: Modifiers =
    OF_STORAGE.union(OF_PARAMETERS).union(Modifiers::INTERPOLATION).complement().union(Modifiers::SAMPLE);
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
        _ => parser.word_of(parser.peek(path_end(parser, ahead) - 1)).is_some_and(Word::is_type),
    }
}

pub fn is_type_keyword(keyword: Keyword) -> bool {
    use Keyword::{Class, Interface, Matrix, Struct, Unsigned, Vector, Void};
    matches!(keyword, Class | Interface | Matrix | Struct | Unsigned | Vector | Void)
}

/// How far ahead the path that starts `ahead` tokens on ends.
#[inline]
pub fn path_end(parser: &Parser, mut ahead: usize) -> usize {
    ahead += usize::from(parser.peek(ahead).kind != TokenKind::ColonColon);
    while parser.peek(ahead).kind == TokenKind::ColonColon {
        ahead += 2;
    }
    ahead
}

pub fn path(parser: &mut Parser) -> Parsed<Path> {
    let mut names = Path::new();
    names.push(match parser.token.kind {
        TokenKind::ColonColon => Name { symbol: parser.ast.names.intern(""), location: parser.token.location },
        _ => parser.name()?,
    });
    while parser.eat(TokenKind::ColonColon) {
        names.push(parser.name()?);
    }
    Ok(names)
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
        if all.intersects(modifier) {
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

/// The rest of a specifier whose modifiers have been read.
pub fn specifier_after(parser: &mut Parser, modifiers: Modifiers) -> Parsed<TypeId> {
    let (location, pack_matrix) = (parser.token.location, parser.pack_matrix());
    let kind = kind(parser)?;
    Ok(parser.add_type(TypeSpecifier { kind, modifiers, pack_matrix, location }))
}

fn kind(parser: &mut Parser) -> Parsed<TypeKind> {
    let word = match parser.word() {
        // A variable has taken the name of a built-in type, but no variable can stand here.
        Some(Word::Name) => Some(words::first_meaning(parser.token.symbol(), &parser.ast.names)),
        word => word,
    };
    match word {
        Some(Word::Type(builtin) | Word::SoftType(builtin)) if parser.peek(1).kind != TokenKind::ColonColon => {
            let token = parser.advance();
            if let Some(Word::SoftType(BuiltinType::Object(ObjectType { dialect: Dialect::Model5_1, .. }))) = word {
                parser.object(message::early_buffer_template(token.location, &parser.ast[token.symbol()]));
            }
            builtin_kind(parser, builtin)
        }
        Some(Word::Keyword(keyword)) if is_type_keyword(keyword) => {
            parser.nested(|parser| keyword_kind(parser, keyword))
        }
        _ if word.is_some_and(Word::is_free) || parser.at(TokenKind::ColonColon) => named(parser),
        _ => Err(parser.unexpected("a type")),
    }
}

fn named(parser: &mut Parser) -> Parsed<TypeKind> {
    let path = path(parser)?;
    Ok(if let [name] = path[..] { TypeKind::Named(name) } else { TypeKind::Path(parser.ast.paths.add(path)) })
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
    }
}

fn object_kind(parser: &mut Parser, object: ObjectType) -> Parsed<TypeKind> {
    if object.template == Template::Bare || (object.template == Template::Optional && !parser.at(TokenKind::Less)) {
        return Ok(TypeKind::Object { object, element: None, samples: None });
    }
    parser.expect(TokenKind::Less)?;
    let element = specifier(parser)?;
    object_to(parser, parser.ast[element].modifiers - NORMALIZED, parser.ast[element].location);
    let has_samples = object.template == Template::Sampled && parser.eat(TokenKind::Comma);
    let samples = if has_samples { Some(expression::in_angle_brackets(parser)?) } else { None };
    parser.close_angle()?;
    Ok(TypeKind::Object { object, element: Some(element), samples })
}

/// `<element, size, ...>`
fn template_arguments<const SIZES: usize>(parser: &mut Parser) -> Parsed<(TypeId, [ExpressionId; SIZES])> {
    parser.expect(TokenKind::Less)?;
    let (element, mut sizes) = (specifier(parser)?, [ExpressionId::new(0); SIZES]);
    for size in &mut sizes {
        parser.expect(TokenKind::Comma)?;
        *size = expression::in_angle_brackets(parser)?;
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
        Keyword::Vector if !parser.at(TokenKind::Less) => builtin_kind(parser, words::VECTOR),
        Keyword::Matrix if !parser.at(TokenKind::Less) => builtin_kind(parser, words::MATRIX),
        Keyword::Vector => template_arguments(parser).map(|(element, [size])| TypeKind::Vector { element, size }),
        _ => template_arguments(parser).map(|(element, [rows, columns])| TypeKind::Matrix { element, rows, columns }),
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
        _ => return Ok(TypeKind::Numeric(ScalarType::Uint, Shape::Scalar)),
    };
    parser.advance();
    Ok(TypeKind::Numeric(scalar.unsigned(), shape))
}

/// A definition, or `struct S` as the name of a type.
fn record(parser: &mut Parser, kind: RecordKind) -> Parsed<TypeKind> {
    let location = parser.advance().location;
    let starts_body = |kind| matches!(kind, TokenKind::OpenBrace | TokenKind::Colon);
    if !starts_body(parser.token.kind) && !starts_body(parser.peek(1).kind) {
        return match parser.word() {
            Some(Word::Typedef(_) | Word::SoftType(_)) => Err(parser.unexpected("the name of a struct")),
            _ => named(parser),
        };
    }
    let name = if starts_body(parser.token.kind) { None } else { Some(parser.name()?) };
    if name.is_none() && kind == RecordKind::Class {
        parser.object(message::nameless_class(location));
    }
    let mut bases = SmallVec::<[TypeId; 4]>::new();
    while parser.eat(if bases.is_empty() { TokenKind::Colon } else { TokenKind::Comma }) {
        bases.push(specifier_after(parser, Modifiers::empty())?);
    }
    if let Some(name) = name {
        parser.scopes.declare_type(name.symbol, Word::Record);
    }
    let scope = parser.scopes.open();
    let members = declaration::in_braces(parser, Enclosure::Record);
    parser.scopes.close_keeping_types(scope);
    let record = Record { kind, name, bases: parser.ast.type_lists.add(bases), members: members?, location };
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
