//! Errors and warnings, under fxc's numbers. Only a row of the table in [`message`] makes one.

pub mod message;

use std::fmt;

use hlslc_base::source::Location;
use rustc_hash::FxHashSet;

/// The number after the `X` in `error X3004`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Code(pub u16);

impl Code {
    /// Valid input that needs a part of hlslc that is not built yet.
    pub const NOT_BUILT: Self = Self(9998);
    /// A bug in hlslc.
    pub const INTERNAL: Self = Self(9999);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// What `#pragma message` prints.
    Note,
    Warning,
    Error,
}

/// The first column of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Error,
    /// An error, but not in Shader Model 6.
    OldError,
    /// An error, but not for SPIR-V.
    FxcError,
    /// Code with one clear meaning that fxc refuses: an error, but not under `--relaxed` or for SPIR-V.
    Strict,
    Warning,
    /// A warning, but not in Shader Model 6.
    OldWarning,
    /// A warning, but not for SPIR-V.
    FxcWarning,
    /// It has no number, and no option makes an error of it.
    Note,
}

/// How much a compilation lets pass. Each level lets pass all that those before it do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leniency {
    /// As fxc.
    #[default]
    None,
    /// `--relaxed`: code with one clear meaning compiles.
    Relaxed,
    /// SPIR-V, which follows DXC where fxc differs.
    Vulkan,
    /// Shader Model 6, which is DXC's own.
    Dxc,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// The most lenient compilation that gives it.
    pub given_up_to: Leniency,
    pub code: Code,
    /// The name of DXC's `-W` flag for it. It is empty if DXC has no such warning.
    pub flag: &'static str,
    pub location: Location,
    pub message: String,
    /// Other places that explain this one.
    pub notes: Vec<(Location, String)>,
}

impl Diagnostic {
    #[cold]
    fn new(kind: Kind, code: Code, flag: &'static str, location: Location, message: fmt::Arguments<'_>) -> Self {
        let (severity, given_up_to, remedy) = match kind {
            Kind::Error => (Severity::Error, Leniency::Dxc, ""),
            Kind::OldError => (Severity::Error, Leniency::Vulkan, ""),
            Kind::FxcError => (Severity::Error, Leniency::Relaxed, ""),
            Kind::Strict => (Severity::Error, Leniency::None, " (--relaxed allows it)"),
            Kind::Warning => (Severity::Warning, Leniency::Dxc, ""),
            Kind::OldWarning => (Severity::Warning, Leniency::Vulkan, ""),
            Kind::FxcWarning => (Severity::Warning, Leniency::Relaxed, ""),
            Kind::Note => (Severity::Note, Leniency::Dxc, ""),
        };
        Self { severity, given_up_to, code, flag, location, message: format!("{message}{remedy}"), notes: Vec::new() }
    }

    /// Adds a row of [`message::notes`].
    #[must_use]
    pub fn with(mut self, note: Self) -> Self {
        self.add(note);
        self
    }

    pub fn add(&mut self, note: Self) {
        const MOST_NOTES: usize = 24;
        if self.notes.len() < MOST_NOTES {
            self.notes.push((note.location, note.message));
        }
    }
}

/// Proof that an error is in the [`Diagnostics`], so the caller need only stop or recover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reported(());

/// All that one compilation has to say, in order.
#[derive(Debug, Default)]
pub struct Diagnostics {
    pub leniency: Leniency,
    all: Vec<Diagnostic>,
    errors: usize,
    seen: FxHashSet<(Severity, Code, Location, String)>,
}

impl Diagnostics {
    /// Later errors and warnings are dropped, as nobody reads them.
    const MOST_OF_A_SEVERITY: usize = 100;

    /// Reports an error that the caller cannot go on from, whatever the leniency.
    #[cold]
    pub fn fail(&mut self, error: Diagnostic) -> Reported {
        debug_assert_eq!(error.severity, Severity::Error);
        self.push(Diagnostic { given_up_to: Leniency::Dxc, ..error });
        Reported(())
    }

    /// Adds a diagnostic unless the leniency lifts it or it repeats one, as those of inlined and unrolled code do.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.severity == Severity::Error;
        if self.leniency > diagnostic.given_up_to || is_error && self.errors == Self::MOST_OF_A_SEVERITY {
            return;
        }
        if self.seen.insert((diagnostic.severity, diagnostic.code, diagnostic.location, diagnostic.message.clone())) {
            self.errors += usize::from(is_error);
            self.all.push(diagnostic);
        }
    }

    /// Fails if any error was reported.
    pub fn check(&self) -> Result<(), Reported> {
        if self.errors == 0 { Ok(()) } else { Err(Reported(())) }
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Diagnostic> {
        self.all.iter()
    }

    /// What is to be shown. `review` may drop a warning or make an error of it, and only then are they counted.
    pub fn finish(mut self, mut review: impl FnMut(&Diagnostic) -> Option<Severity>) -> Vec<Diagnostic> {
        let (mut shown, mut flags, mut dropped) = ([0; 3], FxHashSet::default(), 0);
        self.all.retain_mut(|diagnostic| {
            if diagnostic.severity == Severity::Warning {
                let Some(severity) = review(diagnostic) else { return false };
                diagnostic.severity = severity;
            }
            shown[diagnostic.severity as usize] += 1;
            // DXC's options may yet make an error of any one kind.
            let is_new_kind = self.leniency == Leniency::Dxc && flags.insert(diagnostic.flag);
            let is_shown = shown[diagnostic.severity as usize] <= Self::MOST_OF_A_SEVERITY || is_new_kind;
            dropped += usize::from(!is_shown && diagnostic.severity == Severity::Warning);
            is_shown
        });
        if dropped > 0 {
            self.all.push(message::notes::more_warnings(Location::NONE, dropped));
        }
        self.all
    }
}
