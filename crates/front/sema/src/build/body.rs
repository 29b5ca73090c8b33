//! The function whose body is being built. Outside functions it stands for the initializers of globals.

use std::mem::replace;

use hlslc_base::{Location, Symbol};
use hlslc_diagnostics::Diagnostic;
use hlslc_syntax::ast::Name;

use crate::builtins::need::Need;
use crate::tree::{Block, Exits, FunctionId, Program, Requirement, Statement, StatementKind, VariableId};

pub struct Body {
    pub frame: Frame,
    /// The statements of the open blocks, innermost last.
    statements: Vec<Statement>,
    /// What the open functions need of the profile, after what the initializers of globals do.
    requirements: Vec<Requirement>,
    /// The state of an effect whose value is being built.
    pub state: Option<OpenState>,
}

/// What is known of one function so far. A method of a local struct has its own, inside that of another.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub function: Option<FunctionId>,
    pub this: Option<VariableId>,
    first_requirement: usize,
    returns: u32,
    pub mentions_precise: bool,
    /// Whether a constant condition rules this code out.
    pub is_dead: bool,
    /// Whether this is the operand of `sizeof` or its like.
    pub is_unevaluated: bool,
    /// Whether it has a `switch` over a constant, or over an enum, which DXC takes to have no other values.
    pub has_sure_switch: bool,
    /// Whether it is an error to reach this function, as a part of it is shelved.
    pub is_unbuilt: bool,
    /// How often locals and parameters have been named.
    pub local_uses: u32,
    jumps: Jumps,
}

/// Where jumps lead.
#[derive(Clone, Copy, Default)]
pub struct Jumps {
    is_in_loop: bool,
    /// Whether a `switch` is nearer than any loop.
    is_in_switch: bool,
    /// Those seen in the innermost loop.
    exits: Exits,
}

#[derive(Clone, Copy)]
pub struct OpenState {
    pub name: Symbol,
    /// The value is in angle brackets, so its names are variables.
    pub is_reference: bool,
}

impl Body {
    pub fn new() -> Self {
        Self { frame: Frame::default(), statements: Vec::with_capacity(64), requirements: Vec::new(), state: None }
    }

    /// Returns the frame of what is around the function.
    pub fn enter_function(&mut self, program: &Program, id: FunctionId) -> Frame {
        let this = if program[id].has_this { Some(program[program[id].parameters][0]) } else { None };
        let frame = Frame { function: Some(id), this, first_requirement: self.requirements.len(), ..Frame::default() };
        replace(&mut self.frame, frame)
    }

    /// Gives a function its body, and what has been seen there.
    pub fn leave_function(&mut self, program: &mut Program, id: FunctionId, block: Block, outer: Frame) {
        let seen = replace(&mut self.frame, outer);
        let ends_in_return = program[block].last().is_some_and(|last| matches!(last.kind, StatementKind::Return(_)));
        let function = &mut program.functions[id];
        function.body = Some(block);
        function.returns_early = seen.returns > u32::from(ends_in_return);
        function.mentions_precise |= seen.mentions_precise;
        function.requirements = program.requirements.add(self.requirements.drain(seen.first_requirement..));
    }

    pub fn start_block(&self) -> usize {
        self.statements.len()
    }

    pub fn push(&mut self, kind: StatementKind, location: Location) {
        self.statements.push(Statement { kind, location });
    }

    pub fn end_block(&mut self, program: &mut Program, start: usize) -> Block {
        program.statements.add(self.statements.drain(start..))
    }

    pub fn enter_loop(&mut self) -> Jumps {
        replace(&mut self.frame.jumps, Jumps { is_in_loop: true, ..Jumps::default() })
    }

    /// Returns the jumps that leave the loop or its trip.
    pub fn leave_loop(&mut self, outer: Jumps) -> Exits {
        let exits = self.frame.jumps.exits;
        self.frame.jumps = Jumps { exits: outer.exits | (exits & Exits::RETURN), ..outer };
        exits
    }

    pub fn is_in_switch(&self) -> bool {
        self.frame.jumps.is_in_switch
    }

    /// Returns what it was.
    pub fn set_in_switch(&mut self, is_in_switch: bool) -> bool {
        replace(&mut self.frame.jumps.is_in_switch, is_in_switch)
    }

    /// Notes a jump, and says whether it has anywhere to go.
    pub fn jump(&mut self, exit: Exits) -> bool {
        let Frame { jumps, returns, .. } = &mut self.frame;
        if exit == Exits::BREAK && jumps.is_in_switch {
            return true;
        }
        jumps.exits |= exit;
        *returns += u32::from(exit == Exits::RETURN);
        jumps.is_in_loop || exit == Exits::RETURN
    }

    /// Notes that the code at hand needs something of the profile, should an entry point reach it.
    pub fn require(&mut self, need: Need, name: Name) {
        if need != Need::Nothing && !self.frame.is_dead {
            self.requirements.push(Requirement::Feature { need, name });
        }
    }

    /// A fault that is reported only if an entry point reaches the code at hand.
    #[cold]
    pub fn if_reached(&mut self, location: Location, row: fn(Location) -> Diagnostic) {
        if !self.frame.is_dead {
            self.requirements.push(Requirement::Unreached { row, location });
        }
    }

    /// What the initializers of globals need, once all functions are left.
    pub fn into_requirements(self) -> Vec<Requirement> {
        self.requirements
    }
}
