//! What the exports that read source give back: output, messages, and the `HRESULT` that fxc has for the fault.

use std::panic::{self, AssertUnwindSafe};
use std::ptr;

use hlslc::{Diagnostic, Error, Output, Severity};
use hlslc_base::source::Location;
use hlslc_diagnostics::message;

use crate::arguments::Out;
use crate::blob::Blob;
use crate::com::Status;

/// A failure, with its messages.
pub struct Refusal(pub Status, pub String);

impl Refusal {
    pub fn new(status: Status, error: hlslc_diagnostics::Diagnostic) -> Self {
        Self(status, format!("error X{}: {}\n", error.code.0, error.message))
    }

    /// fxc has no number for a fault in the arguments themselves.
    pub fn of_arguments(status: Status, fault: &str) -> Self {
        Self(status, format!("invalid arguments: {fault}\n"))
    }
}

impl From<Error> for Refusal {
    fn from(Error { mut diagnostics, .. }: Error) -> Self {
        let mut statuses = diagnostics.iter().filter(|it| it.severity == Severity::Error).map(status_of);
        let status = statuses.find(|&status| status != Status::INVALID_DATA).unwrap_or(Status::INVALID_DATA);
        if let Some(first) = diagnostics.iter().position(|it| it.was_warning) {
            let (row, mut notice) = (message::api::warning_as_error(Location::NONE), diagnostics[first].clone());
            (notice.code, notice.message, notice.notes) = (row.code.0, row.message, Vec::new());
            diagnostics.insert(first, notice);
        }
        Self(status, lines(&diagnostics))
    }
}

/// What fxc returns for an error that comes alone.
fn status_of(error: &Diagnostic) -> Status {
    match error.code {
        _ if error.was_warning => Status::INVALID_DATA,
        // A malformed comment or directive.
        1001 | 1500..=1504 | 1508..=1514 => Status::INVALID_DATA,
        // A conflict with the template.
        3698 => Status::INVALID_ARGUMENT,
        // An operation that the profile lacks.
        4532 => Status::NOT_IMPLEMENTED,
        _ => Status::FAIL,
    }
}

fn lines(all: &[Diagnostic]) -> String {
    all.iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}

/// Where the output and the messages go.
pub struct Results(pub Out<*mut Blob>, pub Out<*mut Blob>);

impl Results {
    pub fn give(self, create: fn(Vec<u8>) -> *mut Blob, work: impl FnOnce() -> Result<Output, Refusal>) -> Status {
        let panicked = |_| Err(Refusal::new(Status::FAIL, message::internal(Location::NONE, "unknown cause")));
        match panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(panicked) {
            Ok(Output { bytes, warnings, .. }) => {
                self.0.store(|| create(bytes));
                self.1.store(|| if warnings.is_empty() { ptr::null_mut() } else { Blob::of_text(lines(&warnings)) });
                Status::OK
            }
            Err(Refusal(status, messages)) => {
                self.0.store(ptr::null_mut);
                self.1.store(|| Blob::of_text(messages));
                status
            }
        }
    }
}
