//! What one call of the API gathers, and what it gives back.

use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use hlslc_base::source::Location;
use hlslc_diagnostics::{Diagnostics, Reported, message};
use hlslc_syntax::Sources;

use crate::clock::Clock;
use crate::diagnostic::{Diagnostic, Error, MessageFormat, Severity};
use crate::options::Options;
use crate::warnings::Warnings;
use crate::{notes, settings};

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
    warnings: Warnings,
    format: MessageFormat,
    /// The text that `Options::dump_ir` asks for.
    pub ir: String,
    pub clock: Clock,
    pub budget: hlslc_lower::Budget,
}

impl Session {
    pub fn new(options: &Options) -> Self {
        let usual = if settings::follows_dxc(options) { MessageFormat::Clang } else { MessageFormat::Fxc };
        let format = options.message_format.unwrap_or(usual);
        Self { warnings: Warnings::new(options), format, ..Self::default() }
    }

    /// Turns a panic, which is a bug in hlslc, into a diagnostic.
    pub fn guard<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Reported>) -> Result<T, Reported> {
        panic::catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|payload| {
            let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
            Err(self.diagnostics.fail(message::internal(Location::NONE, text.unwrap_or("unknown cause"))))
        })
    }

    pub fn resolve(&mut self) -> Vec<Diagnostic> {
        let mut by_pragmas = self.sources.warnings.reviewer(&self.sources.map);
        let review = |warning: &_| if self.warnings.shows(warning) { by_pragmas(warning) } else { None };
        let mut all = std::mem::take(&mut self.diagnostics).finish(review);
        all.retain(|it| it.severity != hlslc_diagnostics::Severity::Note || self.warnings.shows(it));
        notes::add(&mut all, &self.sources.map, self.sources.first_cut);
        let mut all: Vec<_> =
            all.into_iter().map(|it| Diagnostic::resolve(it, self.format, &self.sources.map)).collect();
        for warning in &mut all {
            if warning.severity == Severity::Warning && self.warnings.makes_error_of(warning.flag) {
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
