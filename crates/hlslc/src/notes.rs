//! The notes that only the source's text can give: how the compiler came to the place of a diagnostic.

use hlslc_base::{Location, SourceMap};
use hlslc_diagnostics::message::notes;
use hlslc_diagnostics::{Diagnostic, Severity};

/// The includes are told once for each run of diagnostics in one file. `cut` is a NUL that hides the rest of a file.
pub fn add(all: &mut [Diagnostic], sources: &SourceMap, mut cut: Option<Location>) {
    let mut told = Vec::new();
    for diagnostic in all.iter_mut().filter(|it| it.severity != Severity::Note) {
        let at = diagnostic.location;
        for (name, defined_at) in sources.macros_used_at(at) {
            diagnostic.add(notes::macro_defined(defined_at, name));
        }
        let includers: Vec<_> = sources.reading_order(at).into_iter().rev().skip(1).collect();
        if includers != told {
            includers
                .iter()
                .filter(|&&it| it != Location::NONE)
                .for_each(|&it| diagnostic.add(notes::included_here(it)));
            told = includers;
        }
        if diagnostic.severity == Severity::Error
            && let Some(at) = cut.take()
        {
            diagnostic.add(notes::cut_by_nul(at));
        }
    }
}
