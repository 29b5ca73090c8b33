//! What one call of the API gathers, and what it gives back.

use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use hlslc_base::source::Location;
use hlslc_diagnostics::{Diagnostics, Reported, message};
use hlslc_syntax::Sources;

use crate::clock::Clock;
use crate::diagnostic::{Diagnostic, Error, Severity};
use crate::notes;

/// What a call that succeeds gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The bytecode, or the preprocessed text.
    pub bytes: Vec<u8>,
    /// The warnings and what `#pragma message` prints, in order.
    pub warnings: Vec<Diagnostic>,
    /// What [`dump_ir`](crate::Options::dump_ir) asked for.
    pub ir: String,
    /// With [`time_passes`](crate::Options::time_passes), the time of each phase, in order.
    /// Their names may change with any release.
    pub timings: Vec<(&'static str, Duration)>,
}

/// What one call gathers besides its result.
#[derive(Default)]
pub struct Session {
    pub sources: Sources,
    pub diagnostics: Diagnostics,
    pub warnings_are_errors: bool,
    /// The text that `Options::dump_ir` asks for.
    pub ir: String,
    pub clock: Clock,
    pub budget: hlslc_lower::Budget,
}

impl Session {
    /// Turns a panic, which is a bug in hlslc, into a diagnostic.
    pub fn guard<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Reported>) -> Result<T, Reported> {
        panic::catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|payload| {
            let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
            Err(self.diagnostics.fail(message::internal(Location::NONE, text.unwrap_or("unknown cause"))))
        })
    }

    pub fn resolve(&mut self) -> Vec<Diagnostic> {
        let mut all = std::mem::take(&mut self.diagnostics).finish(self.sources.warnings.reviewer(&self.sources.map));
        notes::add(&mut all, &self.sources.map, self.sources.first_cut);
        let mut all: Vec<_> = all.into_iter().map(|each| Diagnostic::resolve(each, &self.sources.map)).collect();
        if self.warnings_are_errors {
            for warning in all.iter_mut().filter(|it| it.severity == Severity::Warning) {
                (warning.severity, warning.was_warning) = (Severity::Error, true);
            }
        }
        all
    }

    pub fn finish(mut self, bytes: Result<Vec<u8>, Reported>) -> Result<Output, Error> {
        let diagnostics = self.resolve();
        match bytes {
            Ok(bytes) if diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error) => {
                Ok(Output { bytes, warnings: diagnostics, ir: self.ir, timings: self.clock.laps })
            }
            _ => Err(Error { diagnostics, ir: self.ir }),
        }
    }
}
