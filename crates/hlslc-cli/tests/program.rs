//! The program, called as builds call it.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// The status, standard output and standard error.
fn run(folder: &Path, line: &str) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_hlslc")).args(line.split(' ')).current_dir(folder).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn a_response_file_can_preprocess_with_a_depfile() {
    let files = [("a.hlsl", "#include <b.h>"), ("my lib/b.h", "A B"), ("options", "/DA /D B=x\r\n/I\"my lib\"")];
    let folder = folder(&files);
    assert_eq!(run(folder.path(), "@options a.hlsl /P out -MD"), (0, String::new(), String::new()));
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap().replace("lib\\\\", "lib/");
    assert_eq!(read("out"), "#line 1 \"my lib/b.h\"\n1 x\n");
    assert!(read("out.d").starts_with("out: \\\n  a.hlsl \\\n  my\\ lib"));
}

#[test]
fn a_failed_run_says_where_and_keeps_the_old_output() {
    let folder = folder(&[("a.hlsl", "float a b;\nfloat c = ;"), ("out", "old")]);
    let (status, _, errors) = run(folder.path(), "/nologo /T ps_5_0 a.hlsl /Fo out /Fe log");
    let places: Vec<_> = errors.lines().map(|line| line.split(": syntax").next().unwrap()).collect();
    assert_eq!((status, places), (1, vec!["a.hlsl(1,9): error X3000", "a.hlsl(2,11): error X3000"]));
    assert_eq!(fs::read_to_string(folder.path().join("out")).unwrap(), "old");
    assert_eq!(fs::read_to_string(folder.path().join("log")).unwrap(), errors);
}

#[test]
fn what_is_not_bytecode_is_not_listed() {
    let (status, listing, errors) = run(folder(&[("a", "DXBC?")]).path(), "/dumpbin a");
    assert!(status == 1 && listing.is_empty() && errors.starts_with("error X"), "{errors}");
}

#[test]
fn the_last_line_of_a_test_run_counts_sections() {
    let folder = folder(&[("in/a.shader_test", "[preproc]\npass\n[preproc fail]\n"), ("in/notes", "[preproc]")]);
    let (status, report, _) = run(folder.path(), "test --verdicts in");
    assert_eq!(status, 1);
    assert!(report.ends_with("a.shader_test:3: it must be refused, but compiles\n1 passed, 1 failed, 0 skipped\n"));
}

#[test]
fn the_manual_names_every_option_of_the_help() {
    let manual = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/cli.md")).unwrap();
    let (_, help, _) = run(Path::new("."), "/?");
    let options = help.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let unlisted: Vec<_> = options.filter(|option| !manual.contains(option)).collect();
    assert_eq!(unlisted, ["/O1", "/O2"], "the manual gives the levels as a range");
}
