//! An error or a warning about optimised code, with what may cure it.

use hlslc_diagnostics::Diagnostic;
use hlslc_ir::{Function, Hint, LoopSite, Value};

pub struct Finding {
    pub diagnostic: Diagnostic,
    /// The loops that may cure it if they are unrolled. For a warning, that is only tried.
    pub loops: Vec<LoopSite>,
    /// The warning to give if they are.
    pub notice: Option<Diagnostic>,
}

impl From<Diagnostic> for Finding {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic, loops: Vec::new(), notice: None }
    }
}

/// The site of a loop, unless the source says to keep it.
pub fn unrollable(function: &Function, opener: Value) -> Option<LoopSite> {
    if function[opener].hint() == Hint::Keep { None } else { function.loop_of(opener).1 }
}
