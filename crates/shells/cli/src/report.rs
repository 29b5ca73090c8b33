//! Shows diagnostics: a line each for tools, and with the source and a caret on a terminal.

use std::io::{self, IsTerminal, Write};

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use hlslc::{Diagnostic, Place, Severity};

pub fn to_standard_error(text: &str) {
    // There is nowhere left to report a failure to.
    _ = anstream::stderr().write_all(text.as_bytes());
}

pub fn show(diagnostics: &[Diagnostic]) {
    match diagnostics {
        [] => {}
        _ if io::stderr().is_terminal() => to_standard_error(&diagnostics.iter().map(illustrated).collect::<String>()),
        _ => to_standard_error(&plain(diagnostics)),
    }
}

pub fn plain(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}

/// Whether a text is empty or starts with a message, of hlslc's, fxc's or DXC's. No source does.
pub fn is_log(text: &str) -> bool {
    const NOT_IN_A_PLACE: [&str; 6] = ["//", "/*", "#", ";", "\"", "{"];
    let Some(line) = text.lines().find(|line| !line.trim().is_empty()) else { return true };
    let is_label = |field: &str| matches!(field.split(" X").next(), Some("error" | "fatal error" | "warning" | "note"));
    let mut fields = line.split(": ").take_while(|field| !NOT_IN_A_PLACE.iter().any(|mark| field.contains(mark)));
    fields.any(is_label) || line.starts_with("In file included from ")
}

fn illustrated(diagnostic: &Diagnostic) -> String {
    let Diagnostic { severity, place, notes, .. } = diagnostic;
    let (level, colour) = match severity {
        Severity::Note => return format!("{diagnostic}\n"),
        Severity::Warning => (Level::WARNING, AnsiColor::Yellow),
        _ => (Level::ERROR, AnsiColor::BrightRed),
    };
    let (style, plain) = (Style::new().bold().fg_color(Some(colour.into())), diagnostic.to_string());
    // Each note prints as one line, after the message.
    let mut lines: Vec<_> = plain.rsplitn(notes.len() + 1, '\n').collect();
    let head = lines.pop().unwrap_or_default();
    let start = head.find(&format!(": {severity}")).filter(|_| place.is_some()).map_or(0, |at| at + ": ".len());
    let (before, rest) = head.split_at(start);
    let (label, after) = rest.split_at(rest.find(':').unwrap_or(0));
    let mut text = format!("{before}{style}{label}{style:#}{after}\n{}", snippet(place.as_ref(), level));
    for (line, note) in lines.iter().rev().zip(notes) {
        text += &format!("{line}\n{}", snippet(note.place.as_ref(), Level::NOTE));
    }
    text
}

/// The line of a place, with the word or the character there marked.
fn snippet(place: Option<&Place>, level: Level<'_>) -> String {
    let Some(Place { line, column, line_text, .. }) = place else { return String::new() };
    let start = *column as usize - 1;
    let (Some(rest), false) = (line_text.get(start..), line_text.is_empty()) else { return String::new() };
    let word = rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    let end = start + word.max(rest.chars().next().map_or(0, char::len_utf8));
    let marked =
        Snippet::source(line_text).line_start(*line as usize).annotation(AnnotationKind::Primary.span(start..end));
    Renderer::styled().render(&[Group::with_level(level).element(marked)]) + "\n"
}

#[cfg(test)]
mod tests {
    use expect_test::expect;
    use hlslc::{Options, Source};

    use super::*;

    #[test]
    fn a_log_is_told_from_a_source() {
        let logs = ["", "\r\n", "C:\\a b(1,2): error X3000: ';'", "a:1:2: warning: b", "note: a", "error X3501: a"];
        assert_eq!(logs.map(is_log), [true; 6]);
        let sources = ["// a: error: b", "#error: note: a", "float a; /* b: note: c", "a\nerror: b", "error = 1"];
        assert_eq!(sources.map(is_log), [false; 5]);
    }

    #[test]
    fn a_terminal_shows_the_line_and_a_caret() {
        let options = Options::new("ps_5_0".parse().unwrap());
        let error = hlslc::compile(Source::new("a.hlsl", "\nfloat x = 1 return;"), &options).unwrap_err();
        expect![[r#"
            a.hlsl(2,13): error X3000: syntax error: unexpected token 'return', expected ';'
              |
            2 | float x = 1 return;
              |             ^^^^^^
        "#]]
        .assert_eq(&anstream::adapter::strip_str(&illustrated(&error.diagnostics[0])).to_string());
    }
}
