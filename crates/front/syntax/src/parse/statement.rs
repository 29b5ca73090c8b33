//! Statements.

use hlslc_base::{List, Location, limits};
use hlslc_diagnostics::message::syntax as message;
use smallvec::SmallVec;

use super::declaration::{self, Enclosure};
use super::expression::expression;
use super::scopes::Scope;
use super::{Parser, ahead, types};
use crate::ast::{Arm, Attributes, Case, ExpressionId, Label, StatementId, StatementKind};
use crate::token::{Parsed, TokenKind};
use crate::words::{BuiltinType, Cxx, Keyword, Word};

pub fn statement(parser: &mut Parser) -> Parsed<StatementId> {
    let attributes = declaration::attributes(parser)?;
    statement_after(parser, attributes)
}

/// The rest of a statement whose attributes have been read.
fn statement_after(parser: &mut Parser, mut attributes: Attributes) -> Parsed<StatementId> {
    let location = parser.token.location;
    let kind = parser.nested(|parser| match parser.keyword() {
        Some(Keyword::If) => if_chain(parser, std::mem::take(&mut attributes)),
        Some(Keyword::For) => for_loop(parser),
        Some(Keyword::While) => while_loop(parser),
        Some(Keyword::Do) => do_loop(parser),
        Some(Keyword::Switch) => switch(parser),
        Some(Keyword::Break) => jump(parser, StatementKind::Break),
        Some(Keyword::Continue) => jump(parser, StatementKind::Continue),
        Some(Keyword::Discard) => jump(parser, StatementKind::Discard),
        Some(Keyword::Return) => {
            parser.advance();
            optional_expression(parser, TokenKind::Semicolon).map(StatementKind::Return)
        }
        None if parser.at(TokenKind::OpenBrace) => block(parser),
        _ => simple(parser),
    })?;
    Ok(parser.add_statement(kind, attributes, location))
}

fn block(parser: &mut Parser) -> Parsed<StatementKind> {
    parser.advance();
    let scope = parser.scopes.open();
    let statements = sequence(parser, |_| false);
    parser.scopes.close(scope);
    parser.close_brace();
    Ok(StatementKind::Block(statements))
}

/// The statements up to a `}`, or to what `ends` them sooner.
fn sequence(parser: &mut Parser, ends: impl Fn(&Parser) -> bool) -> List<StatementId> {
    sequence_from(parser, parser.statements.len(), ends)
}

/// The same, after the unfinished statements from `start` on.
fn sequence_from(parser: &mut Parser, start: usize, ends: impl Fn(&Parser) -> bool) -> List<StatementId> {
    while !parser.at(TokenKind::CloseBrace) && !parser.at(TokenKind::End) && !ends(parser) {
        add_recovering(parser);
    }
    parser.ast.statement_lists.add(parser.statements.drain(start..))
}

/// Adds a statement to the unfinished ones, or an error node in its place.
#[inline]
fn add_recovering(parser: &mut Parser) {
    let location = parser.token.location;
    let parsed = parser.recovering(statement);
    let id =
        parsed.unwrap_or_else(|reported| parser.add_statement(StatementKind::Error(reported), List::EMPTY, location));
    parser.statements.push(id);
}

/// A declaration, an expression or nothing, and its `;`.
fn simple(parser: &mut Parser) -> Parsed<StatementKind> {
    if starts_declaration(parser) {
        return declaration::declaration(parser, Enclosure::Function).map(StatementKind::Declaration);
    }
    Ok(optional_expression(parser, TokenKind::Semicolon)?.map_or(StatementKind::Empty, StatementKind::Expression))
}

/// Two names in a row are a declaration even if the first is no type, so that the checker can say so.
fn starts_declaration(parser: &Parser) -> bool {
    match parser.word() {
        Some(Word::Modifier(_) | Word::Keyword(Keyword::Typedef)) => true,
        Some(Word::Type(_)) => parser.peek(1).kind != TokenKind::OpenParenthesis,
        Some(Word::Cxx(Cxx::Enum | Cxx::Using | Cxx::StaticAssert)) => true,
        None if !parser.at(TokenKind::ColonColon) => false,
        Some(Word::Keyword(keyword)) => types::is_type_keyword(keyword),
        _ if parser.language.has_cxx_grammar => {
            let is_before_name = |run: ahead::TypeRun| parser.peek(run.end).kind == TokenKind::Identifier;
            !matches!(parser.peek(1).kind, TokenKind::OpenBracket | TokenKind::Dot | TokenKind::Equal)
                && ahead::type_run(parser, 0).is_some_and(is_before_name)
        }
        Some(Word::SoftType(BuiltinType::Object(_))) if parser.peek(1).kind == TokenKind::Less => true,
        _ => parser.peek(ahead::path(parser, 0).1).kind == TokenKind::Identifier,
    }
}

fn optional_expression(parser: &mut Parser, end: TokenKind) -> Parsed<Option<ExpressionId>> {
    let value = if parser.at(end) { None } else { Some(expression(parser)?) };
    parser.expect(end)?;
    Ok(value)
}

fn condition(parser: &mut Parser) -> Parsed<ExpressionId> {
    let declares = parser.language.has_cxx_grammar && starts_declaration(parser);
    if declares { declaration::in_condition(parser) } else { expression(parser) }
}

/// A keyword, then a condition in parentheses.
fn head(parser: &mut Parser) -> Parsed<ExpressionId> {
    parser.advance();
    parser.expect(TokenKind::OpenParenthesis)?;
    let value = condition(parser)?;
    parser.expect(TokenKind::CloseParenthesis)?;
    Ok(value)
}

fn jump(parser: &mut Parser, kind: StatementKind) -> Parsed<StatementKind> {
    parser.advance();
    parser.expect(TokenKind::Semicolon)?;
    Ok(kind)
}

/// The block of an `else { if`, which is open while the `if` is read as more arms of the chain.
struct ElseBlock {
    first_arm: usize,
    scope: Scope,
    location: Location,
    /// How deep the arms before it go.
    deepest: usize,
}

fn if_chain(parser: &mut Parser, mut attributes: Attributes) -> Parsed<StatementKind> {
    let (mut arms, mut blocks) = (SmallVec::<[Arm; 2]>::new(), Vec::new());
    let mut otherwise = loop {
        let location = parser.token.location;
        arms.push(Arm { attributes, condition: head(parser)?, body: statement(parser)?, location });
        if !parser.eat_keyword(Keyword::Else) {
            break None;
        }
        if parser.at(TokenKind::OpenBrace) && is_if(parser, 1) {
            let (location, deepest) = (parser.advance().location, std::mem::take(&mut parser.deepest));
            blocks.push(ElseBlock { first_arm: arms.len(), scope: parser.scopes.open(), location, deepest });
        }
        attributes = declaration::attributes(parser)?;
        if parser.keyword() != Some(Keyword::If) {
            break Some(statement_after(parser, attributes)?);
        }
    };
    while let Some(block) = blocks.pop() {
        if !parser.at(TokenKind::CloseBrace) {
            let arms = parser.ast.arms.add(arms.drain(block.first_arm..));
            let inner = StatementKind::If { arms, otherwise };
            let inner = parser.add_statement(inner, List::EMPTY, parser.ast[arms][0].location);
            otherwise = Some(finish_else_block(parser, inner, block.location)?);
        }
        parser.deepest = parser.deepest.max(block.deepest);
        parser.scopes.close(block.scope);
        parser.expect(TokenKind::CloseBrace)?;
    }
    Ok(StatementKind::If { arms: parser.ast.arms.add(arms), otherwise })
}

/// Whether an `if` starts this many tokens ahead, perhaps with an attribute.
fn is_if(parser: &Parser, ahead: usize) -> bool {
    let has_attribute =
        parser.peek(ahead).kind == TokenKind::OpenBracket && parser.peek(ahead + 2).kind == TokenKind::CloseBracket;
    parser.word_of(parser.peek(if has_attribute { ahead + 3 } else { ahead })) == Some(Word::Keyword(Keyword::If))
}

/// More follows the `if` in an `else` block, so the two nest after all.
fn finish_else_block(parser: &mut Parser, first: StatementId, location: Location) -> Parsed<StatementId> {
    parser.reach(parser.deepest + 2)?;
    let start = parser.statements.len();
    parser.statements.push(first);
    let kind = StatementKind::Block(parser.nested(|parser| Ok(sequence_from(parser, start, |_| false)))?);
    Ok(parser.add_statement(kind, List::EMPTY, location))
}

fn for_loop(parser: &mut Parser) -> Parsed<StatementKind> {
    parser.advance();
    parser.expect(TokenKind::OpenParenthesis)?;
    let location = parser.token.location;
    let start = simple(parser)?;
    let start = parser.add_statement(start, List::EMPTY, location);
    let condition = if parser.at(TokenKind::Semicolon) { None } else { Some(condition(parser)?) };
    parser.expect(TokenKind::Semicolon)?;
    Ok(StatementKind::For {
        start,
        condition,
        step: optional_expression(parser, TokenKind::CloseParenthesis)?,
        body: statement(parser)?,
    })
}

fn while_loop(parser: &mut Parser) -> Parsed<StatementKind> {
    Ok(StatementKind::While { condition: head(parser)?, body: statement(parser)? })
}

fn do_loop(parser: &mut Parser) -> Parsed<StatementKind> {
    parser.advance();
    let body = statement(parser)?;
    if parser.keyword() != Some(Keyword::While) {
        return Err(parser.unexpected("'while'"));
    }
    let condition = head(parser)?;
    parser.expect(TokenKind::Semicolon)?;
    Ok(StatementKind::DoWhile { body, condition })
}

fn switch(parser: &mut Parser) -> Parsed<StatementKind> {
    let selector = head(parser)?;
    if parser.language.has_cxx_grammar {
        return c_switch(parser, selector);
    }
    parser.expect(TokenKind::OpenBrace)?;
    let (scope, mut cases) = (parser.scopes.open(), Vec::new());
    while is_label(parser, 0) {
        let case = label(parser)?;
        cases.push(Case { body: sequence(parser, |parser| is_label(parser, 0)), ..case });
    }
    parser.scopes.close(scope);
    match cases.last() {
        None => return Err(parser.unexpected("'case' or 'default'")),
        Some(last) if last.body.is_empty() => parser.object(message::label_at_end(last.location)),
        Some(_) => {}
    }
    parser.expect(TokenKind::CloseBrace)?;
    Ok(StatementKind::Switch { selector, cases: parser.ast.cases.add(cases) })
}

fn is_label(parser: &Parser, ahead: usize) -> bool {
    matches!(parser.word_of(parser.peek(ahead)), Some(Word::Keyword(Keyword::Case | Keyword::Default)))
}

/// A case that has no statements yet.
fn label(parser: &mut Parser) -> Parsed<Case> {
    let is_default = parser.keyword() == Some(Keyword::Default);
    let location = parser.advance().location;
    let label = if is_default { Label::Default } else { Label::Value(expression(parser)?) };
    parser.expect(TokenKind::Colon)?;
    Ok(Case { label, body: List::EMPTY, location })
}

/// The body of a `switch` as C has it: any statement, with labels in its blocks at any depth. Those blocks are spliced
/// in.
fn c_switch(parser: &mut Parser, selector: ExpressionId) -> Parsed<StatementKind> {
    let (scope, start, mut cases) = (parser.scopes.open(), parser.statements.len(), Vec::new());
    let mut case = Case { label: Label::None, body: List::EMPTY, location: parser.token.location };
    let mut open_blocks = 0;
    loop {
        if is_label(parser, 0) {
            let body = parser.ast.statement_lists.add(parser.statements.drain(start..));
            cases.push(Case { body, ..std::mem::replace(&mut case, label(parser)?) });
            if parser.at(TokenKind::CloseBrace) {
                parser.error(message::label_without_statement(case.location));
            }
            continue;
        } else if parser.at(TokenKind::OpenBrace) && (open_blocks == 0 || holds_label(parser)) {
            open_blocks += 1;
            if open_blocks > limits::NESTING {
                return Err(parser.too_deep());
            }
            parser.advance();
        } else if open_blocks > 0 && (parser.at(TokenKind::CloseBrace) || parser.at(TokenKind::End)) {
            open_blocks -= 1;
            parser.close_brace();
        } else {
            add_recovering(parser);
        }
        if open_blocks == 0 {
            break;
        }
    }
    parser.scopes.close(scope);
    cases.push(Case { body: parser.ast.statement_lists.add(parser.statements.drain(start..)), ..case });
    Ok(StatementKind::Switch { selector, cases: parser.ast.cases.add(cases) })
}

/// Whether the block that opens here has a label before any inner `switch`.
fn holds_label(parser: &Parser) -> bool {
    let (mut depth, mut at) = (1, 0);
    while depth > 0 {
        at += 1;
        match parser.peek(at).kind {
            TokenKind::OpenBrace => depth += 1,
            TokenKind::CloseBrace => depth -= 1,
            TokenKind::End => break,
            _ if parser.word_of(parser.peek(at)) == Some(Word::Keyword(Keyword::Switch)) => break,
            _ if is_label(parser, at) => return true,
            _ => {}
        }
    }
    false
}
