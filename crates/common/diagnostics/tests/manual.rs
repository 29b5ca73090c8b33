//! Makes the manual's page of diagnostics from the table.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

const HEAD: &str = "# Errors and warnings

Every message of hlslc, by number. The numbers are fxc's where fxc has one. A word in braces stands for a name or a number.
Shader Model 6 shows no numbers, but names [the `-W` flag](dxc.md#messages) that a warning has here.
This page is made from the compiler's table: `UPDATE_EXPECT=1 cargo test -p hlslc-diagnostics` writes it.

| Number | Kind | Message |
|---|---|---|
";

const KINDS: [(&str, &str); 7] = [
    ("Error", "Error"),
    ("OldError", "Error before Shader Model 6"),
    ("FxcError", "Error, except with `-spirv`"),
    ("Strict", "Error, except with `--relaxed` or `-spirv`"),
    ("Warning", "Warning"),
    ("OldWarning", "Warning before Shader Model 6"),
    ("FxcWarning", "Warning, except with `-spirv`"),
];

fn gather(path: &Path, rows: &mut BTreeSet<String>) {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().for_each(|entry| gather(&entry.unwrap().path(), rows));
    }
    let text = fs::read_to_string(path).unwrap();
    let Some((_, table)) = text.split_once("\ntable! {") else { return };
    let table: String = table
        .lines()
        .filter(|line| !line.trim().starts_with("//"))
        .map(|line| line.trim_end_matches('\\').trim_start())
        .map(|line| line.to_owned() + if line.ends_with("\";") { "\n" } else { "" })
        .collect();
    for (head, rest) in table.lines().filter_map(|row| row.strip_suffix("\";")?.split_once('"')) {
        let (flag, message) = match rest.split_once("\"]") {
            Some((flag, rest)) if head.ends_with('[') => (format!(", `-W{flag}`"), &rest.trim_start()[1..]),
            _ => (String::new(), rest),
        };
        let [kind, number, ..] = head.split(' ').collect::<Vec<_>>()[..] else { panic!("{head}") };
        if kind != "Note" {
            let (_, kind) = KINDS.iter().find(|it| it.0 == kind).unwrap();
            let message = message
                .replace("\\\"", "\"")
                .replace('|', "\\|")
                .replace('<', "\\<")
                .replace("{{", "{")
                .replace("}}", "}");
            rows.insert(format!("| X{number} | {kind}{flag} | {message} |\n"));
        }
    }
}

#[test]
fn the_manual_lists_every_row() {
    let mut rows = BTreeSet::new();
    gather(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/message"), &mut rows);
    expect_test::expect_file!["../../../../docs/diagnostics.md"]
        .assert_eq(&(HEAD.to_owned() + &String::from_iter(rows)));
}
