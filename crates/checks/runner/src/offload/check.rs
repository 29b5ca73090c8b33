//! FileCheck: holds a text to the `CHECK:` lines of a file.

use std::collections::HashMap;
use std::ops::Range;

use regex_lite::Regex;

/// A test would check less than it says if these options were passed over.
const STRICTER: [&str; 3] = ["-implicit-check-not", "-match-full-lines", "-strict-whitespace"];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// So many times over.
    Plain(usize),
    Next,
    Same,
    Empty,
    Not,
    /// In any order with its neighbours of this kind.
    Dag,
}

struct Check<'a> {
    line: usize,
    kind: Kind,
    pattern: &'a str,
}

/// `words` is the command line.
pub fn run(file: &str, words: &[&str], input: &str) -> Result<(), String> {
    let checks = checks(file, &prefixes(words));
    if checks.is_empty() {
        return Err("the file has no line for FileCheck".into());
    }
    if let Some(check) = checks.iter().find(|it| it.pattern.is_empty() && it.kind != Kind::Empty) {
        return Err(format!("line {} expects nothing", check.line));
    }
    if let Some(option) = words.iter().find(|word| STRICTER.iter().any(|name| word.contains(name))) {
        return Err(format!("FileCheck's option {option} is not supported"));
    }
    let mut matcher = Matcher { input, variables: HashMap::new() };
    let (mut position, mut forbidden) = (0, Vec::new());
    for group in checks.chunk_by(|first, second| first.kind == Kind::Dag && second.kind == Kind::Dag) {
        if group[0].kind == Kind::Not {
            forbidden.push(&group[0]);
            continue;
        }
        let found = matcher.group(group, position)?;
        matcher.forbid(&std::mem::take(&mut forbidden), position..found.start)?;
        position = found.end;
    }
    matcher.forbid(&forbidden, position..input.len())
}

fn prefixes<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let value = |at: usize| {
        let rest = words[at].trim_start_matches('-').strip_prefix("check-prefix")?;
        rest.split_once('=').map(|(_, value)| value).or(words.get(at + 1).copied())
    };
    let named: Vec<_> = (0..words.len()).filter_map(value).flat_map(|list| list.split(',')).collect();
    if named.is_empty() { vec!["CHECK"] } else { named }
}

fn checks<'a>(file: &'a str, prefixes: &[&str]) -> Vec<Check<'a>> {
    let check = |(line, text): (usize, &'a str)| {
        let (head, pattern) = text.split_once(':')?;
        let word = head.rsplit(|it: char| !it.is_alphanumeric() && !"-_".contains(it)).next()?;
        let kind = prefixes.iter().find_map(|prefix| match word.strip_prefix(prefix)? {
            "" | "-LABEL" => Some(Kind::Plain(1)),
            "-NEXT" => Some(Kind::Next),
            "-SAME" => Some(Kind::Same),
            "-EMPTY" => Some(Kind::Empty),
            "-NOT" => Some(Kind::Not),
            "-DAG" => Some(Kind::Dag),
            suffix => suffix.strip_prefix("-COUNT-")?.parse().ok().filter(|&count| count > 0).map(Kind::Plain),
        })?;
        Some(Check { line, kind, pattern: pattern.trim() })
    };
    (1..).zip(file.lines()).filter_map(check).collect()
}

struct Matcher<'a> {
    input: &'a str,
    variables: HashMap<String, String>,
}

impl Matcher<'_> {
    /// The text that one check covers, or a run of those that have no order.
    fn group(&mut self, checks: &[Check], from: usize) -> Result<Range<usize>, String> {
        let mut taken = Vec::<Range<usize>>::new();
        for check in checks {
            let (mut start, mut left) = (from, if let Kind::Plain(count) = check.kind { count } else { 1 });
            while left > 0 {
                let found =
                    self.find(check, start..self.input.len())?.filter(|it| self.is_in_place(check, from..it.start));
                let found = found.ok_or_else(|| self.missing(check, start))?;
                let overlap = taken.iter().find(|it| it.start < found.end && found.start < it.end).map(|it| it.end);
                start = overlap.unwrap_or(found.end);
                if overlap.is_none() {
                    // An empty match is the same however often it is made.
                    left = if found.is_empty() { 0 } else { left - 1 };
                    taken.push(found);
                }
            }
        }
        Ok(taken.into_iter().reduce(|all, it| all.start.min(it.start)..all.end.max(it.end)).unwrap_or(from..from))
    }

    fn is_in_place(&self, check: &Check, skipped: Range<usize>) -> bool {
        let lines = self.input[skipped].matches('\n').count();
        match check.kind {
            Kind::Next => lines == 1,
            Kind::Same | Kind::Empty => lines == 0,
            _ => true,
        }
    }

    fn missing(&self, check: &Check, at: usize) -> String {
        let rest = self.input[at..].split_whitespace().take(40).collect::<Vec<_>>().join(" ");
        format!("line {} expects '{}' at '{rest}'", check.line, check.pattern)
    }

    fn forbid(&mut self, checks: &[&Check], range: Range<usize>) -> Result<(), String> {
        for check in checks {
            if self.find(check, range.clone())?.is_some() {
                return Err(format!("line {} forbids '{}', which is printed", check.line, check.pattern));
            }
        }
        Ok(())
    }

    fn find(&mut self, check: &Check, range: Range<usize>) -> Result<Option<Range<usize>>, String> {
        let source = if check.kind == Kind::Empty { "(?m)\n$".into() } else { self.expression(check.pattern) };
        let expression = Regex::new(&source).map_err(|error| format!("line {}: {error}", check.line))?;
        let Some(found) = expression.captures_at(&self.input[..range.end], range.start) else { return Ok(None) };
        for name in expression.capture_names().flatten() {
            self.variables.extend(found.name(name).map(|it| (name.into(), it.as_str().into())));
        }
        Ok(found.get(0).map(|it| it.range()))
    }

    /// A pattern is plain text but for `{{expression}}`, `[[name:expression]]` and `[[name]]`.
    fn expression(&self, mut pattern: &str) -> String {
        let mut source = String::from("(?m)");
        while let Some(first) = pattern.chars().next() {
            let inside = |open, close| pattern.strip_prefix(open).and_then(|rest: &str| rest.split_once(close));
            let (piece, rest) = match (inside("{{", "}}"), inside("[[", "]]")) {
                (Some((expression, rest)), _) => (format!("(?:{expression})"), rest),
                (_, Some((variable, rest))) => match variable.split_once(':') {
                    Some((name, expression)) => (format!("(?<{name}>{expression})"), rest),
                    None => (regex_lite::escape(self.variables.get(variable).map_or(variable, String::as_str)), rest),
                },
                _ if first.is_whitespace() => ("[ \t]+".into(), pattern.trim_start()),
                _ => (regex_lite::escape(&pattern[..first.len_utf8()]), &pattern[first.len_utf8()..]),
            };
            source += &piece;
            pattern = rest;
        }
        source
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(checks: &str) -> bool {
        run(&checks.replace("; ", "\n# "), &["%s", "--check-prefixes=C,D"], "a:   1, 2\nb: 2, 2\n\nc: [ 3 ]\n").is_ok()
    }

    #[test]
    fn checks_match_in_order_and_any_gap_is_one_space() {
        assert!(passes("C: a: 1,; D-SAME: 2; C-NEXT: b; E: z; C-EMPTY:; C-LABEL: [ 3 ]"));
        assert!(!passes("C: b; C: a") && !passes("C: a; C-NEXT: c") && !passes("C: a; C-SAME: b") && !passes("E: a"));
    }

    #[test]
    fn what_is_forbidden_is_so_only_between_its_neighbours() {
        assert!(passes("C: b; C-NOT: 1; C: c") && !passes("C: a; C-NOT: 1; C: c") && !passes("C: c; C-NOT: 3"));
    }

    #[test]
    fn what_would_go_unchecked_fails() {
        assert!(!passes("C: a; C:") && run("CHECK: a", &["--implicit-check-not=b"], "a b").is_err());
    }

    #[test]
    fn no_text_is_matched_twice() {
        assert!(passes("C-DAG: c; C-DAG: a; C: 3") && !passes("C-DAG: 1; C-DAG: 1"));
        assert!(passes("C-COUNT-3: 2") && !passes("C-COUNT-4: 2"));
    }

    #[test]
    fn patterns_have_expressions_and_variables() {
        assert!(passes("C: {{[0-9]}}, [[X:.]]; C: b: [[X]]") && !passes("C: a: [[X:.]],; C: b: [[X]]"));
    }
}
