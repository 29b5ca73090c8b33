//! What a graph or a linker has had to say. After an error, every later call on it fails.

use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hlslc_diagnostics::{Diagnostic, Severity};

use crate::blob::Blob;
use crate::com::Status;

#[derive(Default)]
pub struct Log {
    text: String,
    has_failed: bool,
}

impl Log {
    /// Gives `E_FAIL`.
    pub fn add(&mut self, diagnostic: Diagnostic) -> Status {
        let is_error = diagnostic.severity == Severity::Error;
        self.has_failed |= is_error;
        self.text +=
            &format!("{} X{}: {}\n", if is_error { "error" } else { "warning" }, diagnostic.code.0, diagnostic.message);
        Status::FAIL
    }

    pub fn check(&self) -> Result<(), Status> {
        if self.has_failed { Err(Status::FAIL) } else { Ok(()) }
    }

    /// Null if there is nothing to say.
    pub fn blob(&self) -> *mut Blob {
        if self.text.is_empty() { ptr::null_mut() } else { Blob::of_text(&*self.text) }
    }
}

/// An object stays usable after a panic, which its caller has seen as a failure.
pub fn lock<T>(state: &Mutex<T>) -> MutexGuard<'_, T> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
