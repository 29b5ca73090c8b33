//! Typed statements.

use hlslc_base::{List, Location};

use super::{ExpressionId, LoopId, VariableId};

/// Statements in order. Nested braces are spliced in.
pub type Block = List<Statement>;

#[derive(Clone, Copy, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub location: Location,
}

#[derive(Clone, Copy, Debug)]
pub enum StatementKind {
    Evaluate(ExpressionId),
    /// A local variable takes the value of its initializer, or becomes undefined. The initializer may read it.
    ///
    /// A local can be used outside the block that declares it: in a later case of a `switch`.
    Declare(VariableId),
    /// `if`, with one more arm for each `else if`.
    If {
        arms: List<Arm>,
        otherwise: Block,
    },
    /// A `for` loop's first clause comes before it, as statements of their own.
    Loop(LoopId),
    /// The selector is an `int` or a `uint`.
    Switch {
        selector: ExpressionId,
        cases: List<Case>,
        hint: SwitchHint,
    },
    Break,
    Continue,
    /// The value has the function's return type.
    Return(Option<ExpressionId>),
    Discard,
}

#[derive(Clone, Copy, Debug)]
pub struct Arm {
    /// One `bool`.
    pub condition: ExpressionId,
    pub body: Block,
    pub hint: BranchHint,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchHint {
    None,
    Branch,
    Flatten,
}

/// A body with all its labels.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// Distinct across the `switch`.
    pub values: List<u32>,
    pub is_default: bool,
    pub body: Block,
    /// The end of its body can be reached, and leads into the next case, or out of the last.
    pub falls_through: bool,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SwitchHint {
    None,
    Branch,
    Flatten,
    ForceCase,
    Call,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Loop {
    /// One `bool`. A `for` loop may have none.
    pub condition: Option<ExpressionId>,
    /// False for `do`.
    pub tests_first: bool,
    pub body: Block,
    pub step: Option<ExpressionId>,
    pub hint: LoopHint,
    pub allows_uav_condition: bool,
    pub exits: Exits,
    /// The variables from outside the loop that its body or condition may write, sorted, each once. Statics that
    /// callees write are included.
    pub body_writes: List<VariableId>,
    /// The same for the step.
    pub step_writes: List<VariableId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LoopHint {
    #[default]
    None,
    /// With the most trips, if that is given: an `int`, which counts where it is a constant above 0.
    Unroll(Option<ExpressionId>),
    Loop,
    FastOpt,
}

bitflags::bitflags! {
    /// The jumps in a loop's body that leave it or its iteration.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Exits: u8 {
        const BREAK = 1;
        const CONTINUE = 2;
        const RETURN = 4;
    }
}
