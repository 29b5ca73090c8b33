//! The first error ends an attempt.

use hlslc_diagnostics::Diagnostic;
pub use hlslc_diagnostics::message::lower as message;

pub type Result<T, E = Box<Diagnostic>> = std::result::Result<T, E>;

#[cold]
pub fn fail<T>(error: Diagnostic) -> Result<T> {
    Err(Box::new(error))
}

macro_rules! ensure {
    ($holds:expr, $error:expr) => {
        let true = ($holds) else { return $crate::error::fail($error) };
    };
}
pub(crate) use ensure;
