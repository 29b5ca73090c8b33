//! `#pragma`. Each stays in the output as one token, for the parser and for preprocessed text.

use hlslc_base::source::{Location, SourceMap, TooLarge};
use hlslc_diagnostics::message::syntax as message;
use hlslc_diagnostics::{Code, Diagnostic, Reported, Severity};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Preprocessor, print_run};
use crate::ast::Majority;
use crate::token::{Token, TokenKind};

/// Reads what follows `#pragma`.
pub fn obey(preprocessor: &mut Preprocessor, location: Location) -> Result<(), Reported> {
    let name = preprocessor.next_in_line();
    let name = String::from_utf8_lossy(preprocessor.spelling(name)).into_owned();
    // fxc expands no macro here.
    let start = preprocessor.output.len();
    while let token = preprocessor.next_in_line()
        && token.kind != TokenKind::End
    {
        preprocessor.output.push(token);
    }
    let arguments = print_run(&preprocessor.output[start..], preprocessor.sources.map.text(), &preprocessor.names);
    let arguments = String::from_utf8_lossy(&arguments);
    preprocessor.output.truncate(start);
    let text = format!("#pragma {name} {arguments}");
    let is_understood = match name.as_str() {
        "once" => {
            preprocessor.includes.never_read_again(preprocessor.sources.map.text());
            return Ok(());
        }
        "pack_matrix" => pack_matrix(text.as_bytes()).is_some(),
        "warning" => preprocessor.sources.warnings.read(&arguments, location).is_some(),
        "" | "def" | "message" | "ruledisable" => true,
        _ => false,
    };
    if !is_understood {
        preprocessor.diagnostics.push(message::unknown_pragma(location, name));
    }
    let added = preprocessor.sources.map.add_text(text.trim_end().as_bytes());
    let range = added.map_err(|TooLarge| preprocessor.source_too_large(location))?;
    let (payload, length) = (range.start as u32, range.len().try_into().unwrap_or(u16::MAX));
    preprocessor.output.push(Token { payload, length, ..Token::new(TokenKind::Pragma, location) });
    preprocessor.is_plain = false;
    Ok(())
}

fn parenthesised(text: &str) -> Option<&str> {
    Some(text.trim().strip_prefix('(')?.trim_end_matches([';', ' ']).strip_suffix(')')?.trim())
}

/// What the text of a `Pragma` token sets the packing of matrices to, if it is a `pack_matrix`. `()` unsets it.
pub fn pack_matrix(text: &[u8]) -> Option<Option<Majority>> {
    match parenthesised(str::from_utf8(text).ok()?.strip_prefix("#pragma pack_matrix")?)? {
        "row_major" => Some(Some(Majority::Row)),
        "column_major" => Some(Some(Majority::Column)),
        "" => Some(None),
        _ => None,
    }
}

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
}

impl WarningPragmas {
    /// Reads `(disable : 3206 3571; error : 3557)`, `(push)` or `(pop)`.
    fn read(&mut self, arguments: &str, location: Location) -> Option<()> {
        for clause in parenthesised(arguments)?.split(';') {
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

    fn pop(&mut self, location: Location) {
        let Some(mark) = self.pushed.pop() else { return };
        let mut codes: Vec<_> = self.changes[mark..].iter().map(|(_, code, _)| code.0).collect();
        codes.sort_unstable();
        codes.dedup();
        for code in codes.into_iter().map(Code) {
            self.changes.push((location, code, treatment(&self.changes[..mark], code)));
        }
    }

    /// Says for each warning in turn what it becomes, or `None` if it is turned off.
    pub fn reviewer<'a>(&self, sources: &'a SourceMap) -> impl FnMut(&Diagnostic) -> Option<Severity> + use<'a> {
        let mut by_code = FxHashMap::<Code, Vec<_>>::default();
        for &(location, code, treatment) in &self.changes {
            by_code.entry(code).or_default().push((location, treatment));
        }
        let mut seen = FxHashSet::default();
        move |warning| {
            let Some(changes) = by_code.get(&warning.code) else { return Some(Severity::Warning) };
            let place = sources.reading_order(warning.location);
            let earlier = changes.partition_point(|&(location, _)| sources.reading_order(location) < place);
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

fn treatment(changes: &[(Location, Code, Treatment)], code: Code) -> Treatment {
    changes.iter().rfind(|change| change.1 == code).map_or(Treatment::Default, |change| change.2)
}
