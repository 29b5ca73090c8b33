//! Statements.

use hlslc_base::{List, Location};
use hlslc_diagnostics::Reported;

use super::{Attribute, DeclarationId, ExpressionId, StatementId};

#[derive(Clone, Copy, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// Empty for an `If`, whose arms hold their own.
    pub attributes: List<Attribute>,
    /// The first token after the attributes.
    pub location: Location,
}

#[derive(Clone, Copy, Debug)]
pub enum StatementKind {
    Empty,
    Expression(ExpressionId),
    /// `Variables` or a `Typedef`.
    Declaration(DeclarationId),
    Block(List<StatementId>),
    /// An `if`, each `else if` after it, and the last `else`.
    If {
        arms: List<Arm>,
        otherwise: Option<StatementId>,
    },
    /// `start` is an `Empty`, `Expression` or `Declaration` statement.
    For {
        start: StatementId,
        condition: Option<ExpressionId>,
        step: Option<ExpressionId>,
        body: StatementId,
    },
    While {
        condition: ExpressionId,
        body: StatementId,
    },
    DoWhile {
        body: StatementId,
        condition: ExpressionId,
    },
    Switch {
        selector: ExpressionId,
        cases: List<Case>,
    },
    Break,
    Continue,
    Discard,
    Return(Option<ExpressionId>),
    /// The tokens that the parser skipped after a syntax error.
    Error(Reported),
}

/// `[attributes] if (condition) body`
#[derive(Clone, Copy, Debug)]
pub struct Arm {
    pub attributes: List<Attribute>,
    pub condition: ExpressionId,
    pub body: StatementId,
    pub location: Location,
}

/// One label of a `switch`, and the statements up to the next. Of `case 1: case 2:` the first has none.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub label: Label,
    pub body: List<StatementId>,
    pub location: Location,
}

#[derive(Clone, Copy, Debug)]
pub enum Label {
    Value(ExpressionId),
    Default,
    /// For DXC, what stands before the first label. It never runs, but may declare.
    None,
}
