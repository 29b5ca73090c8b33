//! `#pragma warning` and `#pragma dxc diagnostic`: which warnings the source turns off, or makes errors of.

use hlslc_base::{Location, SourceMap};
use hlslc_diagnostics::{Code, Diagnostic, Severity};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Treatment {
    Default,
    Disable,
    Once,
    Error,
}

/// What each `#pragma warning` asked for, in reading order.
#[derive(Debug, Default)]
pub struct WarningPragmas {
    changes: Vec<(Location, Code, Treatment)>,
    /// The length of `changes` at each `push` that is yet to be popped.
    pushed: Vec<usize>,
    /// DXC's, which name a warning by its flag.
    by_flag: Vec<(Location, String, Treatment)>,
    /// The same for `by_flag`.
    pushed_by_flag: Vec<usize>,
}

impl WarningPragmas {
    /// Reads what the parentheses hold: `disable : 3206 3571; error : 3557`, `push` or `pop`.
    pub(crate) fn read(&mut self, arguments: &str, location: Location) -> Option<()> {
        for clause in arguments.split(';') {
            let (specifier, numbers) = clause.split_once(':').unwrap_or((clause, ""));
            let treatment = match specifier.trim() {
                "default" | "enable" => Treatment::Default,
                "disable" => Treatment::Disable,
                "once" => Treatment::Once,
                "error" => Treatment::Error,
                "push" => {
                    self.pushed.push(self.changes.len());
                    continue;
                }
                "pop" => {
                    self.pop(location);
                    continue;
                }
                _ => return None,
            };
            for number in numbers.split([' ', ',']).filter(|number| !number.is_empty()) {
                self.changes.push((location, Code(number.parse().ok()?), treatment));
            }
        }
        Some(())
    }

    /// Reads what follows `#pragma dxc`: `diagnostic`, then `push`, `pop`, or a treatment and `"-Wname"`.
    pub(crate) fn read_dxc(&mut self, arguments: &str, location: Location) -> Option<()> {
        let mut words = arguments.strip_prefix("diagnostic")?.split([' ', '"']).filter(|word| !word.is_empty());
        let treatment = match words.next()? {
            "ignored" => Treatment::Disable,
            "warning" => Treatment::Default,
            "error" | "fatal" => Treatment::Error,
            "push" => {
                self.pushed_by_flag.push(self.by_flag.len());
                return Some(());
            }
            "pop" => {
                let (before, since) = self.by_flag.split_at(self.pushed_by_flag.pop()?);
                let mut flags: Vec<_> = since.iter().map(|change| change.1.clone()).collect();
                flags.sort_unstable();
                flags.dedup();
                let old = |flag: &str| before.iter().rfind(|it| it.1 == flag).map_or(Treatment::Default, |it| it.2);
                let restored: Vec<_> = flags.iter().map(|flag| (location, flag.clone(), old(flag))).collect();
                self.by_flag.extend(restored);
                return Some(());
            }
            _ => return None,
        };
        self.by_flag.push((location, words.next()?.strip_prefix("-W")?.into(), treatment));
        Some(())
    }

    /// What DXC's pragmas before a warning make of it.
    fn treatment_by_flag(&self, warning: &Diagnostic, sources: &SourceMap) -> Option<Treatment> {
        let is_before = |location| sources.reading_order(location) < sources.reading_order(warning.location);
        let earlier = &self.by_flag[..self.by_flag.partition_point(|change| is_before(change.0))];
        Some(earlier.iter().rfind(|change| change.1 == warning.flag || change.1 == "everything")?.2)
    }

    fn pop(&mut self, location: Location) {
        let Some(mark) = self.pushed.pop() else { return };
        let mut codes: Vec<_> = self.changes[mark..].iter().map(|(_, code, _)| code.0).collect();
        codes.sort_unstable();
        codes.dedup();
        for code in codes.into_iter().map(Code) {
            let before = self.changes[..mark].iter().rfind(|change| change.1 == code);
            self.changes.push((location, code, before.map_or(Treatment::Default, |change| change.2)));
        }
    }

    /// Says for each warning in turn what it becomes, or `None` if it is turned off.
    pub fn reviewer<'a>(&'a self, sources: &'a SourceMap) -> impl FnMut(&Diagnostic) -> Option<Severity> + use<'a> {
        let mut by_code = FxHashMap::<Code, Vec<_>>::default();
        for &(location, code, treatment) in &self.changes {
            by_code.entry(code).or_default().push((location, treatment));
        }
        let mut seen = FxHashSet::default();
        move |warning| {
            match self.treatment_by_flag(warning, sources) {
                Some(Treatment::Disable) => return None,
                Some(Treatment::Error) if !warning.flag.is_empty() => return Some(Severity::Error),
                _ => {}
            }
            let Some(changes) = by_code.get(&warning.code) else { return Some(Severity::Warning) };
            let order = sources.reading_order(warning.location);
            let earlier = changes.partition_point(|&(location, _)| sources.reading_order(location) < order);
            let [here, at_end] = [&changes[..earlier], changes].map(|changes| changes.last().map(|change| change.1));
            let is_first = seen.insert(warning.code);
            // fxc gives most warnings after it has read the whole source, so a `disable` that lasts also reaches back.
            match (here, at_end) {
                (Some(Treatment::Error), _) => Some(Severity::Error),
                (Some(Treatment::Disable), _) | (_, Some(Treatment::Disable)) => None,
                (Some(Treatment::Once), _) if !is_first => None,
                _ => Some(Severity::Warning),
            }
        }
    }
}
