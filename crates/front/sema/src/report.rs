//! The checker's errors and warnings, and its budget of work.

use std::mem::replace;

use hlslc_base::Location;
use hlslc_base::limits::CHECKER_FUEL;
pub use hlslc_diagnostics::message::sema as message;
use hlslc_diagnostics::{Diagnostic, Diagnostics, Reported};

/// An `Err` has been reported.
pub type Checked<T> = Result<T, Reported>;

/// A message whose one blank is a name.
pub type NameRow<'a> = fn(Location, &'a str) -> Diagnostic;

pub struct Reporter<'a> {
    diagnostics: &'a mut Diagnostics,
    /// The first error in the full expression at hand. The rest of that is checked in silence.
    muted_by: Option<Reported>,
    /// What is left of [`CHECKER_FUEL`].
    fuel: Checked<usize>,
}

impl<'a> Reporter<'a> {
    pub fn new(diagnostics: &'a mut Diagnostics) -> Self {
        Self { diagnostics, muted_by: None, fuel: Ok(CHECKER_FUEL) }
    }

    pub fn diagnostics(&self) -> &Diagnostics {
        self.diagnostics
    }

    #[cold]
    pub fn error(&mut self, error: Diagnostic) -> Reported {
        self.muted_by.unwrap_or_else(|| self.diagnostics.fail(error))
    }

    /// Gives a warning, or an error that some compilations let pass. Checking goes on as if the code were right.
    #[cold]
    pub fn object(&mut self, objection: Diagnostic) {
        if self.muted_by.is_none() {
            self.diagnostics.push(objection);
        }
    }

    /// Says no more of the full expression at hand.
    pub fn mute(&mut self, cause: Reported) -> Reported {
        *self.muted_by.insert(cause)
    }

    /// Starts a full expression, which may be inside another. [`end_expression`](Self::end_expression) takes the
    /// result.
    pub fn start_expression(&self) -> Option<Reported> {
        self.muted_by
    }

    /// Fails if any part of the full expression did.
    pub fn end_expression(&mut self, outer: Option<Reported>) -> Checked<()> {
        replace(&mut self.muted_by, outer).map_or(Ok(()), Err)
    }

    /// Charges for work that can grow faster than the source.
    #[inline]
    pub fn spend(&mut self, steps: usize, location: Location) -> Checked<()> {
        let left = self.fuel?.checked_sub(steps);
        self.fuel = left.ok_or_else(|| self.error(message::checker_limit(location, CHECKER_FUEL)));
        self.fuel.map(drop)
    }
}
