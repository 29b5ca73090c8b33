//! Paths, and the template arguments in them.

use hlslc_base::List;
use smallvec::SmallVec;

use super::{Parser, ahead, cxx, expression, types};
use crate::ast::{ExpressionKind, Name, Path, Segment, TypeKind, TypeOrValue};
use crate::token::{Parsed, TokenKind};
use crate::words::Cxx;

/// A path that is not in the tree yet. It has one segment at least.
pub struct Segments(SmallVec<[Segment; 2]>);

impl Segments {
    /// The name, if that is all there is.
    pub fn only_name(&self) -> Option<Name> {
        if let [Segment { name, arguments: None }] = self.0[..] { Some(name) } else { None }
    }

    pub fn add(self, parser: &mut Parser) -> Path {
        parser.ast.paths.add(self.0)
    }

    pub fn into_type(self, parser: &mut Parser) -> TypeKind {
        self.only_name().map_or_else(|| TypeKind::Path(self.add(parser)), TypeKind::Named)
    }

    pub fn into_value(self, parser: &mut Parser) -> ExpressionKind {
        self.only_name().map_or_else(|| ExpressionKind::Path(self.add(parser)), |it| ExpressionKind::Name(it.symbol))
    }

    /// The name that a declaration gives, and its qualifier. The arguments after it go to the template at hand.
    pub fn into_declared(mut self, parser: &mut Parser) -> (Name, Path) {
        let Segment { name, arguments } = self.0.remove(self.0.len() - 1);
        parser.specialized = parser.specialized.or(arguments);
        (name, self.add(parser))
    }
}

/// Where a path stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// No comparison can follow.
    Type,
    Value,
}

pub fn path(parser: &mut Parser, usage: Usage) -> Parsed<Segments> {
    let mut segments = SmallVec::new();
    if parser.at(TokenKind::ColonColon) {
        segments.push(Segment { name: parser.no_name(), arguments: None });
        parser.advance();
    } else if parser.at_cxx(Cxx::Decltype) {
        let (name, ty) = (parser.no_name(), parser.nested(types::of_expression)?);
        segments.push(Segment { name, arguments: Some(parser.ast.template_arguments.add([TypeOrValue::Type(ty)])) });
        parser.expect(TokenKind::ColonColon)?;
    }
    loop {
        let is_certain = parser.eat_cxx(Cxx::Template) || usage == Usage::Type;
        let has_arguments = ahead::arguments_end(parser, 0, is_certain).is_some();
        segments.push(match parser.at_cxx(Cxx::Operator) {
            true => Segment { name: cxx::operator_name(parser)?.0, arguments: None },
            false => Segment {
                name: parser.name()?,
                arguments: if has_arguments { Some(parser.nested(arguments)?) } else { None },
            },
        });
        if !parser.eat(TokenKind::ColonColon) {
            return Ok(Segments(segments));
        }
    }
}

/// Expects a `<`. For DXC any expression may follow, as its `>` is then told from the operator.
pub fn open_angle(parser: &mut Parser) -> Parsed<()> {
    if parser.language.has_cxx_grammar
        && parser.at(TokenKind::Less)
        && let Some(angles) = ahead::angles(parser, 0)
    {
        parser.mark_close_angle(angles.close);
    }
    parser.expect(TokenKind::Less)
}

fn arguments(parser: &mut Parser) -> Parsed<List<TypeOrValue>> {
    open_angle(parser)?;
    let mut all = SmallVec::<[TypeOrValue; 4]>::new();
    while if all.is_empty() { !parser.at(TokenKind::CloseAngle) } else { parser.eat(TokenKind::Comma) } {
        all.push(type_or_value(parser)?);
    }
    parser.close_angle()?;
    Ok(parser.ast.template_arguments.add(all))
}

pub fn type_or_value(parser: &mut Parser) -> Parsed<TypeOrValue> {
    let is_whole = |run: ahead::TypeRun| {
        matches!(parser.peek(run.end).kind, TokenKind::Comma | TokenKind::CloseAngle | TokenKind::CloseParenthesis)
            && (run.is_type || !run.has_dimensions)
    };
    if ahead::type_run(parser, 0).is_some_and(is_whole) {
        types::with_dimensions(parser).map(TypeOrValue::Type)
    } else {
        expression::in_angle_brackets(parser).map(TypeOrValue::Value)
    }
}
