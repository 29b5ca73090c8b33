//! The syntax of effects: annotations, state blocks, techniques and inline assembly.

use hlslc_base::List;

use hlslc_diagnostics::message::syntax as message;

use super::declaration::{self, Enclosure};
use super::{Parser, expression};
use crate::ast::{
    Declaration, DeclarationId, ExpressionId, ExpressionKind, Group, Name, Pass, State, StateValue, Technique,
    TechniqueKind,
};
use crate::literal;
use crate::preprocess::print_run;
use crate::token::{Flags, Parsed, TokenKind};
use crate::words::{Keyword, Word};

#[inline]
pub fn annotations(parser: &mut Parser) -> Parsed<List<DeclarationId>> {
    if !parser.at(TokenKind::Less) {
        return Ok(List::EMPTY);
    } else if parser.language.has_cxx_grammar {
        return ignore(parser, "annotation", TokenKind::Greater).map(|()| List::EMPTY);
    }
    parser.advance();
    parser.nested(some_annotations)
}

/// Passes over a part of an effect as DXC does, up to an `end` that is outside any braces, or closes them.
#[cold]
pub fn ignore(parser: &mut Parser, what: &str, end: TokenKind) -> Parsed<()> {
    parser.object(message::effect_syntax(parser.token.location, what));
    let mut depth = 0usize;
    while !parser.at(TokenKind::End) {
        let kind = parser.advance().kind;
        match kind {
            TokenKind::OpenBrace => depth += 1,
            TokenKind::CloseBrace => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 && kind == end {
            return Ok(());
        }
    }
    parser.expect(end)
}

/// Passes over the declaration of an object of effects.
pub fn ignore_object(parser: &mut Parser) -> Parsed<Declaration> {
    let location = parser.advance().location;
    parser.object(message::effect_syntax(location, "object"));
    let name = parser.name()?;
    declaration::variables(parser, Enclosure::Global, (name, List::EMPTY)).map(|_| Declaration::Ignored)
}

/// Passes over the states after a variable, and says whether it has any.
pub fn ignore_states(parser: &mut Parser) -> Parsed<bool> {
    let is_assigned =
        parser.at(TokenKind::Equal) && parser.word_of(parser.peek(1)) == Some(Word::Keyword(Keyword::SamplerState));
    let has_states = is_assigned || parser.at(TokenKind::OpenBrace);
    if has_states {
        ignore(parser, "state block", TokenKind::CloseBrace)?;
    }
    Ok(has_states)
}

fn some_annotations(parser: &mut Parser) -> Parsed<List<DeclarationId>> {
    let (scope, mut annotations) = (parser.scopes.open(), Vec::new());
    while !parser.at(TokenKind::Greater) && !parser.at(TokenKind::GreaterEqual) {
        if !parser.eat_extra_semicolon() {
            annotations.push(declaration::declaration(parser, Enclosure::Annotations)?);
        }
    }
    parser.scopes.close(scope);
    parser.close_angle()?;
    Ok(parser.ast.declaration_lists.add(annotations))
}

/// The `{ states }` or `{ { states }, { states } }` after a variable.
pub fn state_blocks(parser: &mut Parser) -> Parsed<ExpressionId> {
    let location = parser.token.location;
    let is_list = parser.peek(1).kind == TokenKind::OpenBrace && parser.eat(TokenKind::OpenBrace);
    let mut blocks = vec![state_block(parser)?];
    if is_list {
        while parser.eat(TokenKind::Comma) {
            blocks.push(state_block(parser)?);
        }
        parser.expect(TokenKind::CloseBrace)?;
    }
    let kind = ExpressionKind::Braces(parser.ast.expression_lists.add(blocks));
    Ok(parser.add_expression(kind, location))
}

fn state_block(parser: &mut Parser) -> Parsed<ExpressionId> {
    let location = parser.token.location;
    let kind = ExpressionKind::States(states(parser)?);
    Ok(parser.add_expression(kind, location))
}

/// States in braces.
pub fn states(parser: &mut Parser) -> Parsed<List<State>> {
    parser.expect(TokenKind::OpenBrace)?;
    let (was_in_state, mut states) = (std::mem::replace(&mut parser.is_in_state, true), Vec::new());
    while !parser.eat(TokenKind::CloseBrace) {
        if !parser.eat_extra_semicolon() {
            states.push(parser.nested(state)?);
        }
    }
    parser.is_in_state = was_in_state;
    Ok(parser.ast.states.add(states))
}

fn state(parser: &mut Parser) -> Parsed<State> {
    let name = parser.identifier()?;
    let index = if parser.eat(TokenKind::OpenBracket) { Some(state_index(parser)?) } else { None };
    let value = if index.is_none() && parser.at(TokenKind::OpenParenthesis) {
        StateValue::Call(expression::arguments(parser)?)
    } else {
        parser.expect(TokenKind::Equal)?;
        if parser.eat(TokenKind::Less) {
            let value = expression::in_angle_brackets(parser)?;
            parser.close_angle()?;
            StateValue::Reference(value)
        } else if let Some(name) = name_with_digit_first(parser) {
            StateValue::Assign(name)
        } else {
            StateValue::Assign(expression::initializer(parser)?)
        }
    };
    parser.expect(TokenKind::Semicolon)?;
    Ok(State { name, index, value })
}

/// A value such as `3WEIGHTS`, which the lexer takes for a number.
fn name_with_digit_first(parser: &mut Parser) -> Option<ExpressionId> {
    if !parser.at(TokenKind::Number) || literal::number(parser.token.text(parser.source)).is_some() {
        return None;
    }
    let text = String::from_utf8_lossy(parser.token.text(parser.source));
    let kind = ExpressionKind::Name(parser.ast.names.intern(&text));
    let location = parser.advance().location;
    Some(parser.add_expression(kind, location))
}

fn state_index(parser: &mut Parser) -> Parsed<u32> {
    let Some(index) = literal::integer_token(parser.token, parser.source) else {
        return Err(parser.unexpected("an integer"));
    };
    parser.advance();
    parser.expect(TokenKind::CloseBracket)?;
    Ok(index)
}

pub fn assembly(parser: &mut Parser) -> Parsed<ExpressionId> {
    let location = parser.advance().location;
    parser.expect(TokenKind::OpenBrace)?;
    let mut tokens = Vec::new();
    while !parser.at(TokenKind::CloseBrace) && !parser.at(TokenKind::End) {
        tokens.push(parser.advance());
    }
    let mut lines = Vec::new();
    for line in tokens.chunk_by(|_, next| !next.flags.contains(Flags::STARTS_LINE)) {
        let text = print_run(line, parser.source, &parser.ast.names);
        let symbol = parser.ast.names.intern(&String::from_utf8_lossy(&text));
        lines.push(Name { symbol, location: line[0].location });
    }
    parser.expect(TokenKind::CloseBrace)?;
    let kind = ExpressionKind::Assembly(parser.ast.lines.add(lines));
    Ok(parser.add_expression(kind, location))
}

pub fn technique_kind(keyword: Keyword) -> Option<TechniqueKind> {
    match keyword {
        Keyword::Technique => Some(TechniqueKind::Direct3d9),
        Keyword::Technique10 => Some(TechniqueKind::Direct3d10),
        Keyword::Technique11 => Some(TechniqueKind::Direct3d11),
        _ => None,
    }
}

pub fn technique(parser: &mut Parser) -> Parsed<Declaration> {
    let Some(kind) = parser.keyword().and_then(technique_kind) else { return Err(parser.unexpected("a technique")) };
    let location = parser.advance().location;
    let (name, annotations, mut passes) = (optional_name(parser)?, annotations(parser)?, Vec::new());
    parser.expect(TokenKind::OpenBrace)?;
    while !parser.eat(TokenKind::CloseBrace) {
        if !parser.eat_extra_semicolon() {
            passes.push(pass(parser)?);
        }
    }
    Ok(Declaration::Technique(Technique { kind, name, annotations, passes: parser.ast.passes.add(passes), location }))
}

fn optional_name(parser: &mut Parser) -> Parsed<Option<Name>> {
    if parser.at(TokenKind::Identifier) { parser.name().map(Some) } else { Ok(None) }
}

fn pass(parser: &mut Parser) -> Parsed<Pass> {
    if !parser.spelling().eq_ignore_ascii_case(b"pass") {
        return Err(parser.unexpected("'pass' or '}'"));
    }
    let location = parser.advance().location;
    Ok(Pass { name: optional_name(parser)?, annotations: annotations(parser)?, states: states(parser)?, location })
}

pub fn group(parser: &mut Parser) -> Parsed<Declaration> {
    parser.advance();
    let (name, annotations, mut techniques) = (parser.name()?, annotations(parser)?, Vec::new());
    parser.expect(TokenKind::OpenBrace)?;
    while techniques.is_empty() || !parser.eat(TokenKind::CloseBrace) {
        if parser.keyword() == Some(Keyword::Technique) {
            return Err(parser.unexpected("'technique10' or 'technique11'"));
        } else if !parser.eat(TokenKind::Semicolon) {
            let (first, technique) = (parser.token.location, technique(parser)?);
            techniques.push(parser.add_declaration(technique, first));
        }
    }
    Ok(Declaration::Group(Group { name, annotations, techniques: parser.ast.declaration_lists.add(techniques) }))
}
