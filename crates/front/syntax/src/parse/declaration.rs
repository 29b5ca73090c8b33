//! Declarations, with their attributes, semantics and registers.

use hlslc_base::List;
use hlslc_diagnostics::message::library;
use hlslc_diagnostics::message::syntax as message;
use hlslc_interface::PayloadAccess;
use smallvec::SmallVec;

use super::path::{self, Usage};
use super::{Parser, cxx, effect, expression, statement, template, types};
use crate::ast::{
    Attribute, Attributes, Bindings, Buffer, BufferKind, Declaration, DeclarationId, ExpressionId, ExpressionKind,
    Function, Modifiers, Name, PackOffset, Parameter, Path, Register, ScalarType, TypeId, TypeKind, TypeSpecifier,
    Variable,
};
use crate::token::{Parsed, TokenKind};
use crate::words::{Cxx, Keyword, Word};

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Enclosure {
    /// The file, a namespace or a buffer.
    Global,
    Record,
    Function,
    Annotations,
}

pub fn in_braces(parser: &mut Parser, enclosure: Enclosure) -> Parsed<List<DeclarationId>> {
    parser.expect(TokenKind::OpenBrace)?;
    let members = parser.nested(|parser| Ok(sequence(parser, enclosure, TokenKind::CloseBrace)))?;
    parser.close_brace();
    Ok(members)
}

pub fn sequence(parser: &mut Parser, enclosure: Enclosure, end: TokenKind) -> List<DeclarationId> {
    let mut declarations = SmallVec::<[DeclarationId; 16]>::new();
    while !parser.at(end) && !parser.at(TokenKind::End) {
        let first = parser.token.location;
        let is_empty = if enclosure == Enclosure::Record {
            parser.eat_extra_semicolon()
        } else {
            parser.eat(TokenKind::Semicolon)
        };
        if !is_empty {
            let parsed = parser.recovering(|parser| declaration(parser, enclosure));
            declarations
                .push(parsed.unwrap_or_else(|reported| parser.add_declaration(Declaration::Error(reported), first)));
        }
    }
    parser.ast.declaration_lists.add(declarations.iter().copied())
}

pub fn declaration(parser: &mut Parser, enclosure: Enclosure) -> Parsed<DeclarationId> {
    let first = parser.token.location;
    let attributes = attributes(parser)?;
    let modifiers = types::modifiers(parser);
    let is_bare = attributes.is_empty() && modifiers.is_empty();
    let declaration = match (enclosure, parser.keyword()) {
        _ if parser.language.has_cxx_grammar
            && let Some(parsed) = of_cxx(parser, enclosure, attributes) =>
        {
            parsed
        }
        (Enclosure::Global, Some(Keyword::Cbuffer | Keyword::Tbuffer)) => buffer(parser, attributes, modifiers),
        (Enclosure::Global, Some(Keyword::Namespace)) if is_bare => namespace(parser),
        (Enclosure::Global, Some(Keyword::Fxgroup)) if is_bare => effect::group(parser),
        (Enclosure::Global, Some(word)) if is_bare && effect::technique_kind(word).is_some() => {
            effect::technique(parser)
        }
        (_, Some(Keyword::Typedef)) if attributes.is_empty() && enclosure != Enclosure::Annotations => {
            if enclosure == Enclosure::Record {
                parser.object(message::type_in_struct(first));
            }
            types::object_to(parser, modifiers, first);
            typedef(parser, modifiers)
        }
        _ => variables_or_function(parser, enclosure, attributes, modifiers),
    }?;
    Ok(parser.add_declaration(declaration, first))
}

/// The declarations that only DXC has, and those that it passes over or refuses.
fn of_cxx(parser: &mut Parser, enclosure: Enclosure, attributes: Attributes) -> Option<Parsed<Declaration>> {
    let location = parser.token.location;
    Some(match parser.word()? {
        Word::Cxx(Cxx::Template) if enclosure != Enclosure::Function => template::template(parser, enclosure),
        Word::Cxx(Cxx::Using) => cxx::using(parser),
        Word::Cxx(Cxx::StaticAssert) => cxx::static_assert(parser),
        Word::Cxx(Cxx::Operator) if enclosure == Enclosure::Record => {
            cxx::operator_name(parser).and_then(|(name, result)| match result {
                Some(result) => function(parser, attributes, result, (name, List::EMPTY)),
                None => Err(parser.unexpected("a type before the operator")),
            })
        }
        Word::Keyword(Keyword::Typedef) if enclosure == Enclosure::Record => {
            Err(parser.error(message::nested_typedef(location)))
        }
        Word::Keyword(word) if effect::technique_kind(word).is_some() => {
            effect::ignore(parser, "technique", TokenKind::CloseBrace).map(|()| Declaration::Ignored)
        }
        word if word.is_of_effects() && parser.peek(1).kind == TokenKind::Identifier => effect::ignore_object(parser),
        _ => return None,
    })
}

/// The `int a = b` of `if (int a = b)`.
pub fn in_condition(parser: &mut Parser) -> Parsed<ExpressionId> {
    let (location, specifier, name) = (parser.token.location, types::specifier(parser)?, parser.name()?);
    if !parser.at(TokenKind::Equal) {
        return Err(parser.unexpected("'='"));
    }
    let variable = variable(parser, (name, List::EMPTY))?;
    let variables = parser.ast.variables.add([variable]);
    let id = parser.add_declaration(Declaration::Variables { attributes: List::EMPTY, specifier, variables }, location);
    Ok(parser.add_expression(ExpressionKind::Declared(id), location))
}

fn namespace(parser: &mut Parser) -> Parsed<Declaration> {
    parser.advance();
    let name = parser.name()?;
    let scope = parser.scopes.open_namespace(name.symbol);
    let members = in_braces(parser, Enclosure::Global);
    parser.scopes.close_namespace(name.symbol, scope);
    Ok(Declaration::Namespace { name, members: members? })
}

fn buffer(parser: &mut Parser, attributes: Attributes, modifiers: Modifiers) -> Parsed<Declaration> {
    let kind = if parser.keyword() == Some(Keyword::Cbuffer) { BufferKind::Constant } else { BufferKind::Texture };
    parser.advance();
    Ok(Declaration::Buffer(Buffer {
        kind,
        attributes,
        modifiers,
        name: parser.name()?,
        bindings: bindings(parser)?,
        annotations: effect::annotations(parser)?,
        members: in_braces(parser, Enclosure::Global)?,
    }))
}

fn typedef(parser: &mut Parser, earlier: Modifiers) -> Parsed<Declaration> {
    parser.advance();
    let (location, modifiers) = (parser.token.location, earlier | types::modifiers(parser));
    types::forbid(parser, modifiers & (types::OF_STORAGE | types::OF_PARAMETERS), location);
    types::object_to(parser, modifiers - types::OF_TYPES, location);
    let specifier = types::specifier_after(parser, modifiers)?;
    let integer_shape = match parser.ast[specifier].kind {
        TypeKind::Numeric(ScalarType::Int, shape) => Some(shape),
        TypeKind::Named(name) => match parser.scopes.word(name.symbol) {
            Word::Typedef(shape) => shape,
            _ => None,
        },
        _ => None,
    };
    let mut names = Vec::new();
    while names.is_empty() || parser.eat(TokenKind::Comma) {
        let (name, dimensions) = (parser.name()?, types::dimensions(parser)?);
        parser.scopes.declare_type(name.symbol, Word::Typedef(integer_shape.filter(|_| dimensions.is_empty())));
        let (qualifier, bindings, annotations, initializer) = Default::default();
        names.push(Variable { qualifier, name, dimensions, bindings, annotations, initializer });
    }
    parser.expect(TokenKind::Semicolon)?;
    Ok(Declaration::Typedef { specifier, names: parser.ast.variables.add(names) })
}

fn variables_or_function(
    parser: &mut Parser,
    enclosure: Enclosure,
    mut attributes: Attributes,
    modifiers: Modifiers,
) -> Parsed<Declaration> {
    let specifier = types::specifier_after(parser, modifiers)?;
    let TypeSpecifier { kind, location, .. } = parser.ast[specifier];
    let defines_type = matches!(kind, TypeKind::Record(record) if parser.ast[record].name.is_some());
    if defines_type && enclosure == Enclosure::Record {
        parser.object(message::type_in_struct(location));
    }
    let may_stand_alone = defines_type || matches!(kind, TypeKind::Enum(_));
    if may_stand_alone && (parser.eat(TokenKind::Semicolon) || parser.lacks_at_end("a name")) {
        return Ok(Declaration::Variables { attributes, specifier, variables: List::EMPTY });
    }
    let is_nameless = matches!(kind, TypeKind::Record(_))
        && enclosure == Enclosure::Record
        && parser.language.has_cxx_grammar
        && parser.at(TokenKind::Semicolon);
    let name = if is_nameless { (parser.no_name(), List::EMPTY) } else { declared_name(parser, enclosure)? };
    let may_be_function = matches!(enclosure, Enclosure::Global | Enclosure::Record) || parser.language.has_cxx_grammar;
    if may_be_function && parser.at(TokenKind::OpenParenthesis) {
        types::forbid(parser, modifiers & types::OF_PARAMETERS, location);
        if parser.language.has_cxx_grammar && matches!(kind, TypeKind::Record(_) | TypeKind::Enum(_)) {
            parser.error(message::type_in_result(location));
        }
        return function(parser, attributes, specifier, name);
    }
    types::forbid(parser, modifiers & (types::OF_PARAMETERS | Modifiers::EXPORT), location);
    let is_template = std::mem::take(&mut parser.is_after_template_head) && name.1.is_empty();
    if is_template {
        parser.scopes.variable_templates.insert(name.0.symbol);
        parser.scopes.declare_type(name.0.symbol, Word::Template);
    }
    if parser.language.has_cxx_grammar
        && parser.at(TokenKind::OpenBracket)
        && parser.peek(1).kind == TokenKind::OpenBracket
    {
        let later = some_attributes(parser)?;
        attributes = parser.ast.attributes.add([&parser.ast[attributes], &parser.ast[later]].concat());
    }
    let variables = variables(parser, enclosure, name)?;
    if parser.language.has_cxx_grammar && enclosure != Enclosure::Function {
        parser.ast[variables].iter().for_each(|variable| parser.scopes.note_member(variable.name.symbol, Word::Name));
    }
    // Its declaration as a variable has hidden it.
    if is_template {
        parser.scopes.declare_type(name.0.symbol, Word::Template);
    }
    Ok(Declaration::Variables { attributes, specifier, variables })
}

/// A name and its qualifier.
type DeclaredName = (Name, Path);

#[inline]
fn declared_name(parser: &mut Parser, enclosure: Enclosure) -> Parsed<DeclaredName> {
    let is_path = match parser.peek(1).kind {
        TokenKind::ColonColon => true,
        TokenKind::Less if matches!(parser.word(), Some(Word::Template | Word::FunctionTemplate)) => true,
        _ => parser.at_cxx(Cxx::Operator),
    };
    if is_path {
        return Ok(path::path(parser, Usage::Type)?.into_declared(parser));
    } else if parser.at(TokenKind::Colon) && enclosure == Enclosure::Record && parser.language.has_bit_fields {
        return Ok((parser.no_name(), List::EMPTY));
    }
    Ok((if enclosure == Enclosure::Global { parser.name()? } else { parser.inner_name()? }, List::EMPTY))
}

pub fn variables(parser: &mut Parser, enclosure: Enclosure, first: DeclaredName) -> Parsed<List<Variable>> {
    let first = variable(parser, first)?;
    let mut others = Vec::new();
    while parser.eat(TokenKind::Comma) {
        let name = declared_name(parser, enclosure)?;
        others.push(variable(parser, name)?);
    }
    parser.expect(TokenKind::Semicolon)?;
    Ok(parser.ast.variables.add(std::iter::once(first).chain(others)))
}

/// What follows a variable's name.
fn variable(parser: &mut Parser, (name, qualifier): DeclaredName) -> Parsed<Variable> {
    let dimensions = types::dimensions(parser)?;
    let bindings = bindings(parser)?;
    let annotations = effect::annotations(parser)?;
    let initializer = if parser.language.has_cxx_grammar && effect::ignore_states(parser)? {
        None
    } else if parser.at(TokenKind::OpenBrace) {
        Some(effect::state_blocks(parser)?)
    } else if parser.eat(TokenKind::Equal) {
        Some(expression::initializer(parser)?)
    } else {
        None
    };
    parser.scopes.declare_value(name.symbol);
    Ok(Variable { qualifier, name, dimensions, bindings, annotations, initializer })
}

fn function(parser: &mut Parser, attributes: Attributes, result: TypeId, name: DeclaredName) -> Parsed<Declaration> {
    let (name, qualifier) = name;
    if std::mem::take(&mut parser.is_after_template_head) {
        parser.scopes.declare_function_template(name.symbol);
    } else if !parser.language.has_cxx_grammar || !parser.scopes.is_declared_type(name.symbol) {
        parser.scopes.declare_value(name.symbol);
    }
    let scope = parser.scopes.open();
    let parameters = parameters(parser)?;
    let result = if parser.language.has_cxx_grammar { array_result(parser, result)? } else { result };
    let bindings = bindings(parser)?;
    let body = if parser.at(TokenKind::OpenBrace) { Some(statement::statement(parser)?) } else { None };
    if body.is_none() && !parser.eat(TokenKind::Semicolon) {
        return Err(parser.unexpected("'{' or ';'"));
    }
    parser.scopes.close(scope);
    let function = Function { attributes, result, qualifier, name, parameters, bindings, body };
    Ok(Declaration::Function(parser.ast.functions.push(function)))
}

/// The result of `float f()[2]`.
fn array_result(parser: &mut Parser, element: TypeId) -> Parsed<TypeId> {
    let result = types::array_of(parser, element)?;
    parser.ast.types[result].modifiers =
        parser.ast[element].modifiers & types::OF_STORAGE | parser.ast[result].modifiers;
    Ok(result)
}

fn parameters(parser: &mut Parser) -> Parsed<List<Parameter>> {
    parser.expect(TokenKind::OpenParenthesis)?;
    if parser.peek(1).kind == TokenKind::CloseParenthesis {
        parser.eat_keyword(Keyword::Void);
    }
    let mut parameters = SmallVec::<[Parameter; 4]>::new();
    while if parameters.is_empty() { !parser.at(TokenKind::CloseParenthesis) } else { parser.eat(TokenKind::Comma) } {
        let (attributes, specifier) = (attributes(parser)?, types::specifier(parser)?);
        let is_nameless = parser.language.has_cxx_grammar && !parser.at(TokenKind::Identifier);
        let name = if is_nameless { parser.no_name() } else { parser.inner_name()? };
        types::forbid(
            parser,
            parser.ast[specifier].modifiers & (types::OF_STORAGE - Modifiers::UNIFORM),
            name.location,
        );
        parameters.push(Parameter { attributes, specifier, variable: variable(parser, (name, List::EMPTY))? });
    }
    parser.expect(TokenKind::CloseParenthesis)?;
    Ok(parser.ast.parameters.add(parameters.iter().copied()))
}

#[inline]
pub fn attributes(parser: &mut Parser) -> Parsed<Attributes> {
    if parser.at(TokenKind::OpenBracket) { some_attributes(parser) } else { Ok(List::EMPTY) }
}

fn some_attributes(parser: &mut Parser) -> Parsed<Attributes> {
    let mut attributes = SmallVec::<[Attribute; 4]>::new();
    while parser.eat(TokenKind::OpenBracket) {
        let is_double = parser.eat(TokenKind::OpenBracket);
        if is_double && parser.language.has_cxx_grammar && parser.eat(TokenKind::CloseBracket) {
            parser.expect(TokenKind::CloseBracket)?;
            continue;
        }
        attributes.push(attribute(parser)?);
        if is_double {
            parser.object(message::double_brackets(attributes[attributes.len() - 1].name.location));
            while parser.eat(TokenKind::Comma) {
                attributes.push(attribute(parser)?);
            }
            parser.expect(TokenKind::CloseBracket)?;
        }
        parser.expect(TokenKind::CloseBracket)?;
    }
    Ok(parser.ast.attributes.add(attributes))
}

fn attribute(parser: &mut Parser) -> Parsed<Attribute> {
    let (mut namespace, mut name, mut arguments) = (None, parser.identifier()?, List::EMPTY);
    if parser.eat(TokenKind::ColonColon) {
        (namespace, name) = (Some(name.symbol), parser.identifier()?);
    }
    if parser.at(TokenKind::OpenParenthesis) {
        if parser.peek(1).kind == TokenKind::CloseParenthesis && !parser.language.has_cxx_grammar {
            parser.advance();
            return Err(parser.unexpected("an expression"));
        }
        arguments = expression::arguments(parser)?;
    }
    Ok(Attribute { namespace, name, arguments })
}

#[inline]
fn bindings(parser: &mut Parser) -> Parsed<Bindings> {
    if parser.at(TokenKind::Colon) { some_bindings(parser) } else { Ok(Bindings::default()) }
}

fn some_bindings(parser: &mut Parser) -> Parsed<Bindings> {
    let (mut bindings, mut registers) = (Bindings::default(), SmallVec::<[Register; 2]>::new());
    while parser.eat(TokenKind::Colon) {
        match parser.keyword() {
            Some(Keyword::Register) => registers.push(register(parser)?),
            Some(Keyword::PackOffset) => bindings.pack_offset = Some(pack_offset(parser)?),
            _ if parser.language.has_bit_fields && starts_width(parser) => {
                bindings.width = Some(parser.nested(expression::in_angle_brackets)?);
            }
            _ if parser.language.has_cxx_grammar && parser.peek(1).kind == TokenKind::OpenParenthesis => {
                bindings.access.get_or_insert_default().0 |= payload_access(parser)?;
            }
            _ => bindings.semantic = Some(parser.identifier()?),
        }
    }
    bindings.registers = parser.ast.registers.add(registers);
    Ok(bindings)
}

/// The bits of `read(caller, miss)` or `write(anyhit)`.
#[cold]
fn payload_access(parser: &mut Parser) -> Parsed<u16> {
    let access = match if parser.at(TokenKind::Identifier) { &parser.ast[parser.token.symbol()] } else { "" } {
        "read" => PayloadAccess::READ,
        "write" => PayloadAccess::WRITE,
        _ => return Err(parser.unexpected("'read' or 'write'")),
    };
    let (_, _, mut bits) = (parser.advance(), parser.advance(), 0);
    while !parser.eat(TokenKind::CloseParenthesis) {
        if bits != 0 {
            parser.expect(TokenKind::Comma)?;
        }
        let stage = parser.identifier()?;
        let name = &parser.ast[stage.symbol];
        match PayloadAccess::STAGES.iter().position(|known| known.eq_ignore_ascii_case(name)) {
            Some(position) => bits |= access << (4 * position),
            None => return Err(parser.error(library::unknown_payload_stage(stage.location, name))),
        }
    }
    Ok(bits)
}

/// A name after the colon is a semantic, even if it names a constant.
fn starts_width(parser: &Parser) -> bool {
    !parser.at(TokenKind::Identifier) || parser.at_cxx(Cxx::SizeOf)
}

/// The number in `space3`.
fn space(name: &str) -> Option<u32> {
    let (prefix, number) = name.split_at_checked("space".len())?;
    if prefix.eq_ignore_ascii_case("space") { number.parse().ok() } else { None }
}

/// The first letter of `c12` in lower case, and the rest.
fn split_class(name: &str) -> (u8, &str) {
    (name.as_bytes()[0].to_ascii_lowercase(), &name[1..])
}

fn register(parser: &mut Parser) -> Parsed<Register> {
    let location = parser.advance().location;
    parser.expect(TokenKind::OpenParenthesis)?;
    let (mut profile, mut name) = (None, parser.identifier()?);
    // A profile's name goes on with a letter, and a register's with a digit.
    let is_profile = split_class(&parser.ast[name.symbol]).1.starts_with(char::is_alphabetic);
    if is_profile && space(&parser.ast[name.symbol]).is_none() && parser.eat(TokenKind::Comma) {
        (profile, name) = (Some(name.symbol), parser.identifier()?);
    }
    if let space @ Some(_) = space(&parser.ast[name.symbol]) {
        parser.expect(TokenKind::CloseParenthesis)?;
        return Ok(Register { profile, class: None, index: None, offset: None, space, location });
    }
    let (class, number) = split_class(&parser.ast[name.symbol]);
    // fxc overlooks letters after the number of a constant register only.
    let digits = if class == b'c' { number.trim_end_matches(char::is_alphabetic) } else { number };
    let index = if number.is_empty() { Some(0) } else { digits.parse().ok() };
    let mut register = Register { profile, class: Some(class), index, offset: None, space: None, location };
    if parser.eat(TokenKind::OpenBracket) {
        register.offset = Some(parser.nested(expression::expression)?);
        parser.expect(TokenKind::CloseBracket)?;
    }
    if parser.eat(TokenKind::Comma) {
        let word = parser.word().map(|_| &parser.ast[parser.token.symbol()]);
        register.space = word.and_then(|word| if word.eq_ignore_ascii_case("space") { Some(0) } else { space(word) });
        // After a bracket fxc overlooks any other word, as in `register(ps[2], c3)`.
        if register.space.is_none() && (register.offset.is_none() || parser.word().is_none()) {
            return Err(parser.unexpected("a register space such as 'space1'"));
        }
        parser.advance();
    }
    parser.expect(TokenKind::CloseParenthesis)?;
    Ok(register)
}

fn pack_offset(parser: &mut Parser) -> Parsed<PackOffset> {
    let location = parser.advance().location;
    parser.expect(TokenKind::OpenParenthesis)?;
    let name = parser.identifier()?;
    let lane = if parser.eat(TokenKind::Dot) { Some(parser.identifier()?) } else { None };
    let spelling = lane.map_or("x", |lane| &parser.ast[lane.symbol]);
    let component =
        ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|&it| it == spelling).map(|at| at as u8 % 4);
    let (class, number) = split_class(&parser.ast[name.symbol]);
    let register = if number.is_empty() { Some(0) } else { number.parse().ok() };
    let (Some(register), Some(component)) = (register, component) else {
        return Err(parser.error(message::invalid_pack_offset(name.location)));
    };
    parser.expect(TokenKind::CloseParenthesis)?;
    Ok(PackOffset { class, register, component, location })
}
