//! What a run may write, and where.

use std::fs;

use expect_test::expect;

use super::{TINTED, folder, read, run, succeed};

const SOURCE: &str = "#include \"blur.h\"\nnamespace N { float4 f() : SV_Target { return 1; } }";

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let files = [("a.hlsl", SOURCE), ("blur.h", TINTED), ("options", "/O3"), ("sub/x.cso", "old")];
    let folder = folder(&files);
    let lines = [
        "/Fo a.hlsl",
        "/Fo new /Fe new.log /Fh sub/../blur.h",
        "/Fe ./blur.h /E missing",
        "/P ./a.hlsl",
        "@options /Fo new -MF options",
        "/Fo sub/x.cso /Fc ./sub/x.cso",
        "/Fo sub/x.cso /Fe sub//x.cso /E missing",
        "/Fo new /Fh sub/../new.d -MD",
    ];
    expect![[r#"
        hlslc: error: the output 'a.hlsl' would replace the input 'a.hlsl'
        hlslc: error: the output 'sub/../blur.h' would replace the input 'blur.h'
        hlslc: error: the output './blur.h' would replace the input 'blur.h'
        hlslc: error: the output './a.hlsl' would replace the input 'a.hlsl'
        hlslc: error: the output 'options' would replace the input 'options'
        hlslc: error: more than one output is to be written to './sub/x.cso'
        hlslc: error: more than one output is to be written to 'sub//x.cso'
        hlslc: error: more than one output is to be written to 'new.d'
    "#]]
    .assert_eq(&lines.map(|line| run(folder.path(), &format!("/T ps_5_0 a.hlsl {line}")).2).concat());
    assert!(files.iter().all(|(name, text)| read(&folder, name) == text.as_bytes()));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), files.len());
}

#[test]
fn only_bytecode_replaces_bytecode() {
    let folder = folder(&[("a", TINTED)]);
    succeed(folder.path(), "/T ps_5_0 a /Fo a.cso");
    let whole = read(&folder, "a.cso");
    assert_eq!(run(folder.path(), "/dumpbin a.cso /Fc a.cso").0, 1);
    assert_eq!(run(folder.path(), "-spirv a.cso /Fo a.cso").0, 1);
    succeed(folder.path(), "/dumpbin a.cso /Qstrip_reflect /Fo a.cso");
    assert!(read(&folder, "a.cso").len() < whole.len());
}

#[cfg(unix)]
#[test]
fn links_are_seen_through_and_modes_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = folder(&[("a", TINTED), ("out", "old")]);
    let path = |name| folder.path().join(name);
    for (link, target) in [("link", "a"), ("here", "."), ("dangling", "new")] {
        symlink(target, path(link)).unwrap();
    }
    for line in ["a /Fo link", "link /Fo here/a", "a /Fo dangling /Fc here/new"] {
        assert_eq!(run(folder.path(), &format!("/T ps_5_0 {line}")).0, 1, "{line}");
    }
    assert_eq!(read(&folder, "a"), TINTED.as_bytes());
    fs::set_permissions(path("out"), PermissionsExt::from_mode(0o640)).unwrap();
    succeed(folder.path(), "/T ps_5_0 a /Fo out /Fc /dev/null /Fh /dev/null");
    assert_eq!(fs::metadata(path("out")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn a_stream_that_goes_to_a_log_is_added_to() {
    let folder = folder(&[("a", "float2 main() : SV_Target { return float3(1, 2, 3); }"), ("log", "before\n")]);
    let script = r#"{ "$0" /T ps_5_0 a /Fc /dev/stdout /Fe /dev/stderr /Fh /dev/fd/3; echo after; } >>log 2>&1 3>&1"#;
    let mut shell = std::process::Command::new("sh");
    assert!(shell.args(["-c", script, env!("CARGO_BIN_EXE_hlslc")]).current_dir(&folder).status().unwrap().success());
    let log = String::from_utf8(read(&folder, "log")).unwrap();
    assert!(log.starts_with("before\n") && log.ends_with("after\n"), "{log}");
    assert_eq!(["X3206", "\nps_5_0", "g_main"].map(|text| log.matches(text).count()), [1, 2, 1]);
}

#[test]
fn the_source_and_include_folders_take_backslashes() {
    let folder = folder(&[("src/a.hlsl", SOURCE), ("lib/common/blur.h", TINTED)]);
    assert!(succeed(folder.path(), r"/T ps_5_0 .\src\a.hlsl /I lib\common\").contains("tint"));
}

#[test]
fn a_header_of_a_function_in_a_namespace_is_c() {
    let folder = folder(&[("a", SOURCE), ("blur.h", "")]);
    assert!(succeed(folder.path(), "/T ps_5_0 a /E N::f /Fh -").contains("const BYTE g_N_f[]"));
}

#[test]
fn a_depfile_takes_a_target_and_empty_rules_and_lists_response_files() {
    let folder = folder(&[("a", SOURCE), ("blur.h", TINTED), ("options", "/setprivate data"), ("data", "1234")]);
    expect![[r#"
        $(OUT) b: \
          a \
          blur.h \
          data \
          options
        blur.h:
        data:
        options:
    "#]]
    .assert_eq(&succeed(folder.path(), "/T ps_5_0 @options a /Fo out -MF - -MP -MT $(OUT) -MTb"));
}

#[test]
fn the_strings_of_an_effect_stay_utf_8() {
    let text = "Größe 大小 ที่";
    let folder = folder(&[("a", &format!("float a < string label = \"{text}\"; >; technique T {{}}"))]);
    for profile in ["fx_2_0", "fx_5_0"] {
        run(folder.path(), &format!("/T {profile} a /Fo out"));
        for line in ["reflect --json out", "/dumpbin out"] {
            assert!(succeed(folder.path(), line).contains(&format!("\"{text}\"")), "{profile} {line}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_depfile_is_not_named_after_a_device() {
    let folder = folder(&[("a", TINTED)]);
    std::os::unix::fs::symlink("/dev/null", folder.path().join("null")).unwrap();
    succeed(folder.path(), "/T ps_5_0 a /Fo null /Fh a.h -MD");
    assert!(read(&folder, "a.h.d").starts_with(b"a.h:"));
    assert_eq!(run(folder.path(), "/T ps_5_0 a /Fo null -MD").0, 1);
    assert!(succeed(folder.path(), "/T ps_5_0 a /Fo null -MF -").starts_with("null:"));
}

#[test]
fn messages_do_not_replace_an_include_that_a_failed_run_never_reached() {
    for first in ["#include <missing.h>", "#error no"] {
        let source = format!("{first}\n#define NAME(a, b) <a##b.h>\n#include NAME(b, c)");
        let folder = folder(&[("a", &source), ("lib/bc.h", "kept")]);
        for target in ["/T ps_5_0", "-T ps_6_0 -spirv", "-T ps_6_0 -M"] {
            let errors = run(folder.path(), &format!("{target} /I lib a /Fe lib/bc.h")).2;
            assert!(errors.starts_with('a') && errors.contains("'lib/bc.h' is not replaced"), "{errors}");
            assert_eq!(read(&folder, "lib/bc.h"), b"kept");
        }
        for (target, start) in [("-T ps_6_0 -spirv", b"a:1:"), ("/T ps_5_0", b"a(1,")] {
            assert_eq!(run(folder.path(), &format!("{target} /I lib a /Fe log")).0, 1);
            assert!(read(&folder, "log").starts_with(start));
        }
    }
}

#[test]
fn messages_replace_any_other_file_once_all_includes_are_known() {
    let folder = folder(&[("a", "#include \"b.h\""), ("b.h", "float f();"), ("log", "old")]);
    for line in ["-T ps_6_0 a -Fe b.h", "-T ps_6_0 -M a -Fe b.h", "-T ps_6_0 -M a -Fe a"] {
        assert!(run(folder.path(), line).2.contains("would replace the input"), "{line}");
    }
    assert_eq!(run(folder.path(), "/T ps_5_0 a /Fe log").0, 1);
    assert!(read(&folder, "log").starts_with(b"error X3501"));
}

#[test]
fn brackets_in_a_depfile_stand_for_no_other_file() {
    let source = format!("#include <a[1].h>\n#include <b[1].h>\n{TINTED}");
    let folder = folder(&[("a", &source), ("a[1].h", ""), ("a1.h", ""), ("b[1].h", "")]);
    assert!(succeed(folder.path(), "/T ps_5_0 a /Fo out -MF -").ends_with("a?1].h \\\n  b[1].h\n"));
}
