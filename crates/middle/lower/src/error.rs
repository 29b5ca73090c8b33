//! The first error ends an attempt.

use hlslc_diagnostics::Diagnostic;
pub type Result<T> = std::result::Result<T, Box<Diagnostic>>;

#[cold]
pub fn fail<T>(error: Diagnostic) -> Result<T> {
    Err(Box::new(error))
}
