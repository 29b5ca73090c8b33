//! What is left of the work and the stack that a compilation may take.

use hlslc_base::limits::{COMPILATION_FUEL, ELABORATED_CARRIES, ELABORATED_SIZE, ELABORATION_DEPTH, ELABORATION_FUEL};
use hlslc_base::source::Location;
use hlslc_diagnostics::Code;
use hlslc_ir::Module;
use hlslc_sema::tree::Program;

use crate::context::Context;
use crate::error::{Result, fail};

/// What the later stages take, in the walk's steps.
const STEPS_PER_INSTRUCTION: u64 = 24;
const STEPS_PER_OPERAND: u64 = 4;
const STEPS_PER_UNIFORM: u64 = 8;

/// The shaders of an effect share one.
#[derive(Default)]
pub struct Budget {
    /// Of the walk at hand.
    fuel: u32,
    depth: u32,
    /// By all that came before that walk.
    spent: u64,
}

impl Budget {
    /// Charges for work outside the elaborator.
    pub fn charge(&mut self, steps: usize) {
        self.spent += steps as u64;
    }

    /// Whether a walk may start.
    pub(crate) fn begin_walk(&mut self, program: &Program) -> bool {
        (self.fuel, self.depth) = (ELABORATION_FUEL, ELABORATION_DEPTH);
        let may_start = self.spent < COMPILATION_FUEL;
        self.spent += STEPS_PER_UNIFORM * program.uniform_members + program.variables.len() as u64 / 4;
        may_start
    }

    pub(crate) fn end_walk(&mut self) {
        self.spent += u64::from(ELABORATION_FUEL - self.fuel);
    }

    pub(crate) fn charge_for(&mut self, module: &Module) {
        for function in module.bodies.iter().map(|body| &body.function) {
            self.spent +=
                STEPS_PER_INSTRUCTION * function.size() as u64 + STEPS_PER_OPERAND * function.operand_count() as u64;
        }
    }

    /// Whether most of the walk's fuel is left, so that some may go on unrolling that is not needed.
    pub(crate) fn is_ample(&self) -> bool {
        self.fuel > ELABORATION_FUEL - ELABORATION_FUEL / 256
    }
}

impl Context<'_> {
    /// Charges for nodes visited or components moved.
    #[inline]
    pub fn spend(&mut self, fuel: u32) -> Result<()> {
        match self.budget.fuel.checked_sub(fuel) {
            Some(left) if self.builder.size() <= ELABORATED_SIZE => self.budget.fuel = left,
            _ => return self.too_large(),
        }
        Ok(())
    }

    /// Visits a node one level further down.
    #[inline]
    pub fn nested<T>(&mut self, visit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(1)?;
        if self.budget.depth == 0 {
            return too_deep(self.location());
        }
        self.budget.depth -= 1;
        let result = visit(self);
        self.budget.depth += 1;
        result
    }

    #[inline]
    pub fn check_carries(&self) -> Result<()> {
        if self.slots.carried() <= ELABORATED_CARRIES { Ok(()) } else { too_many_carries(self.location()) }
    }

    #[cold]
    fn too_large(&self) -> Result<()> {
        let cause = if self.builder.size() > ELABORATED_SIZE {
            format!("inlined and unrolled, it has over {ELABORATED_SIZE} scalar operations")
        } else {
            format!("inlining and unrolling it takes over {ELABORATION_FUEL} steps")
        };
        fail(Code::TOO_COMPLEX, self.location(), format!("the shader is too large: {cause}"))
    }
}

#[cold]
pub fn too_many_carries<T>(location: Location) -> Result<T> {
    let message = format!("the shader is too large: its branches and jumps carry over {ELABORATED_CARRIES} values");
    fail(Code::TOO_COMPLEX, location, message)
}

#[cold]
fn too_deep<T>(location: Location) -> Result<T> {
    let message = format!("calls, statements and expressions together nest more than {ELABORATION_DEPTH} deep");
    fail(Code::TOO_COMPLEX, location, message)
}
