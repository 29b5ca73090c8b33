//! What is left of the work and the stack that a compilation may take.

use hlslc_base::limits::{COMPILATION_FUEL, ELABORATED_SIZE, ELABORATION_DEPTH, ELABORATION_FUEL};
use hlslc_base::source::Location;
use hlslc_ir::Module;
use hlslc_sema::tree::Program;

use crate::error::{Result, fail, message};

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

    /// Charges for nodes visited or components moved. `size` is that of the function so far.
    #[inline]
    pub(crate) fn spend(&mut self, fuel: u32, size: usize, at: Location) -> Result<()> {
        match self.fuel.checked_sub(fuel) {
            Some(left) if size <= ELABORATED_SIZE => self.fuel = left,
            _ => return too_large(size, at),
        }
        Ok(())
    }

    /// Goes one level further down the tree. [`ascend`](Self::ascend) follows, unless this fails.
    #[inline]
    pub(crate) fn descend(&mut self, at: Location) -> Result<()> {
        if self.depth == 0 {
            return too_deep(at);
        }
        self.depth -= 1;
        Ok(())
    }

    pub(crate) fn ascend(&mut self) {
        self.depth += 1;
    }
}

// These two keep a diagnostic out of each frame of the recursion.
#[cold]
#[inline(never)]
fn too_large(size: usize, at: Location) -> Result<()> {
    fail(if size > ELABORATED_SIZE {
        message::too_many_operations(at, ELABORATED_SIZE)
    } else {
        message::too_many_steps(at, ELABORATION_FUEL)
    })
}

#[cold]
#[inline(never)]
fn too_deep(at: Location) -> Result<()> {
    fail(message::walk_too_deep(at, ELABORATION_DEPTH))
}
