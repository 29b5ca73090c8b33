//! The rule for Make or Ninja that names each file that a run has read.
//!
//! The two share only a few escapes. A character that Make cannot be told is written as its wildcard, `?`. Ninja finds no
//! such file and compiles every time, so neither is ever left with a stale output.

use std::env;
use std::path::Path;

use crate::destination::Destination;
use crate::input::STANDARD_STREAM;

/// What `-MD`, `-MF`, `-MT` and `-MP` ask for.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Depfile {
    pub is_wanted: bool,
    pub path: Option<String>,
    /// In Make's syntax already.
    pub targets: Vec<String>,
    pub has_empty_rules: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Prerequisite,
    Target,
}

impl Depfile {
    /// The output that the rule is for: the first file, or else the first device.
    pub fn subject<'a>(&self, outputs: &[&'a str]) -> Option<&'a str> {
        let named = outputs.iter().copied().filter(|&output| output != STANDARD_STREAM && *self != Self::default());
        named.min_by_key(|output| Destination::of(output).file().is_none())
    }

    /// `output` is the [subject](Self::subject). No depfile is named after a device.
    pub fn path(&self, output: Option<&str>) -> Result<Option<String>, String> {
        match (&self.path, output) {
            (None, _) if !self.is_wanted => Ok(None),
            (Some(path), _) if output.is_some() || !self.targets.is_empty() => Ok(Some(path.clone())),
            (None, Some(output)) if Destination::of(output).file().is_some() => Ok(Some(format!("{output}.d"))),
            _ => Err("a depfile needs an output file to speak of".into()),
        }
    }

    pub fn text(&self, output: Option<&str>, source: Option<&str>, others: &[&Path]) -> String {
        // A file must be spelled in its empty rule as it is in the first.
        let role = if self.has_empty_rules { Role::Target } else { Role::Prerequisite };
        let others: Vec<_> = others.iter().map(|path| escape(&path.to_string_lossy(), role)).collect();
        let mut files: Vec<_> = source.map(|path| escape(path, Role::Prerequisite)).into_iter().collect();
        files.extend(others.iter().cloned());
        // Make reads `target: a=b` as an assignment. The compiler is a true prerequisite to put before such a file.
        if files.first().is_some_and(|first| first.contains('=')) {
            files.insert(0, escape(&env::current_exe().unwrap_or_default().to_string_lossy(), Role::Target));
        }
        let mut text = match output {
            Some(output) if self.targets.is_empty() => escape(output, Role::Target),
            _ => self.targets.join(" "),
        };
        text.push(':');
        text.extend(files.iter().map(|file| format!(" \\\n  {file}")));
        text.push('\n');
        if self.has_empty_rules {
            text.extend(others.iter().map(|file| format!("{file}:\n")));
        }
        text
    }
}

fn escape(path: &str, role: Role) -> String {
    const AFTER_DRIVE_LETTER: usize = 1;
    let is_unspellable = |(at, character): (usize, char)| match character {
        ';' | '|' => true,
        '[' => names_another_file(path),
        '=' | '%' => role == Role::Target,
        // Make takes `a(b)` for a member of an archive.
        ')' => at + 1 == path.len() && path.contains('('),
        '\\' | ':' | ' ' | '&' => at + 1 == path.len(),
        _ => character.is_ascii_control(),
    };
    let is_pattern = path.char_indices().any(is_unspellable);
    let mut text = String::new();
    for (at, character) in path.char_indices() {
        if is_unspellable((at, character)) || is_pattern && (character == '[' || character == '\\' && cfg!(unix)) {
            text.push('?');
            continue;
        }
        if matches!(character, ' ' | '#') || character == ':' && !(cfg!(windows) && at == AFTER_DRIVE_LETTER) {
            // The backslashes before an escape are doubled.
            let backslashes = text.len() - text.trim_end_matches('\\').len();
            text.extend(std::iter::repeat_n('\\', backslashes + 1));
        } else if character == '$' {
            text.push('$');
        }
        text.push(character);
    }
    text
}

/// Make takes `a[1].h` for `a1.h`, if there is such a file. One that is made later is newer than the output.
fn names_another_file(path: &str) -> bool {
    glob::glob(&path.replace("[^", "[!")).is_ok_and(|mut files| files.next().is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_make_would_misread_is_escaped() {
        let text = Depfile::default().text(Some("a b%.o"), Some("a.hlsl"), &[Path::new("$#=.h")]);
        assert_eq!(text, "a\\ b?.o: \\\n  a.hlsl \\\n  $$\\#=.h\n");
        assert_eq!(escape(r"a\ b:c", Role::Target), r"a\\\ b\:c");
        assert_eq!(escape("50;[a]\n=", Role::Target), "50??a]??");
        assert_eq!(escape("a (1)/b%(2)", Role::Prerequisite), r"a\ (1)/b%(2?");
        assert_eq!(escape("a%20b.h", Role::Target), "a?20b.h");
    }
}
