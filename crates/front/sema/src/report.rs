//! The checker's errors and warnings, and its budget of work.

use std::mem::replace;

use hlslc_base::Location;
use hlslc_base::limits::CHECKER_FUEL;
pub use hlslc_diagnostics::message::sema as message;
use hlslc_diagnostics::message::{not_built, notes};
use hlslc_diagnostics::{Code, Diagnostic, Diagnostics, Reported};

/// An `Err` has been reported, or [shelved](Reporter::shelve).
pub type Checked<T> = Result<T, Reported>;

/// A message whose one blank is a name.
pub type NameRow<'a> = fn(Location, &'a str) -> Diagnostic;

pub fn unbuilt(at: Location) -> Diagnostic {
    not_built(at, "code that needs nodes, buffer pointers or inline SPIR-V")
}

pub struct Reporter<'a> {
    diagnostics: &'a mut Diagnostics,
    /// The first error in the full expression at hand. The rest of that is checked in silence.
    muted_by: Option<Reported>,
    /// What is left of [`CHECKER_FUEL`].
    fuel: Checked<usize>,
    /// Whether an error only rules out what is being tried, such as one template among the overloads of a call.
    is_trial: bool,
    /// Whether anything has been [shelved](Self::shelve).
    has_shelved: bool,
    /// The first error of the latest trial that failed.
    pub trial_error: Option<Diagnostic>,
    /// Where the templates that are being instantiated are used, innermost last.
    pub instance_uses: Vec<Location>,
}

/// What becomes of errors.
#[must_use]
pub struct Mood {
    muted_by: Option<Reported>,
    is_trial: bool,
}

impl Mood {
    pub const REAL: Self = Self { muted_by: None, is_trial: false };
    pub const TRIAL: Self = Self { muted_by: None, is_trial: true };
}

impl<'a> Reporter<'a> {
    pub fn new(diagnostics: &'a mut Diagnostics) -> Self {
        Self {
            diagnostics,
            muted_by: None,
            fuel: Ok(CHECKER_FUEL),
            is_trial: false,
            has_shelved: false,
            trial_error: None,
            instance_uses: Vec::new(),
        }
    }

    pub fn diagnostics(&self) -> &Diagnostics {
        self.diagnostics
    }

    pub fn is_trial(&self) -> bool {
        self.is_trial
    }

    #[cold]
    pub fn error(&mut self, error: Diagnostic) -> Reported {
        if let Some(reported) = self.muted_by {
            reported
        } else if self.is_trial {
            self.trial_error = Some(error.clone());
            self.mute(Diagnostics::default().fail(error))
        } else {
            self.diagnostics.fail(self.with_uses(error))
        }
    }

    /// Fails without a message, for what hlslc does not have yet. That is an error only where an entry point reaches it:
    /// the failure makes what is being declared invalid, and a statement that meets either says [`unbuilt`] if reached.
    #[cold]
    pub fn shelve(&mut self) -> Reported {
        self.has_shelved = true;
        let error = unbuilt(Location::NONE);
        if self.is_trial { self.error(error) } else { Diagnostics::default().fail(error) }
    }

    /// Whether a failure must come from something that is shelved, as there is no error.
    pub fn is_shelved<T>(&self, checked: &Checked<T>) -> bool {
        checked.is_err() && self.has_shelved && !self.is_trial && self.diagnostics.check().is_ok()
    }

    /// Whether that is why the latest trial failed.
    pub fn has_shelved_trial(&self) -> bool {
        self.trial_error.as_ref().is_some_and(|error| error.code == Code::NOT_BUILT)
    }

    fn with_uses(&self, mut error: Diagnostic) -> Diagnostic {
        const MOST_SHOWN: usize = 4;
        let inner = self.instance_uses.iter().skip(1).rev().take(MOST_SHOWN - 1);
        inner.chain(self.instance_uses.first()).for_each(|&at| error.add(notes::instance_used(at)));
        error
    }

    /// Reports a limit, in a trial too, and spends all the fuel.
    #[cold]
    pub fn give_up(&mut self, error: Diagnostic) -> Reported {
        let reported = self.fuel.err().unwrap_or_else(|| self.diagnostics.fail(self.with_uses(error)));
        self.fuel = Err(reported);
        reported
    }

    /// Returns the mood that was.
    pub fn set_mood(&mut self, Mood { muted_by, is_trial }: Mood) -> Mood {
        Mood { muted_by: replace(&mut self.muted_by, muted_by), is_trial: replace(&mut self.is_trial, is_trial) }
    }

    /// Gives a warning, or an error that some compilations let pass. Checking goes on as if the code were right.
    #[cold]
    pub fn object(&mut self, objection: Diagnostic) {
        if self.muted_by.is_none() && !self.is_trial {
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
        self.fuel = left.ok_or_else(|| self.give_up(message::checker_limit(location, CHECKER_FUEL)));
        self.fuel.map(drop)
    }
}
