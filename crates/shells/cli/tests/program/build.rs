//! `hlslc build`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use expect_test::expect;
use tempfile::TempDir;

use super::{TINTED, folder, read, run, succeed};

const HLSLC: &str = env!("CARGO_BIN_EXE_hlslc");

const MANIFEST: &str = "version = 1
include = ['common']
[[shader]]
source = 'plain.hlsl'
profile = 'ps_4_0'
[[shader]]
source = 'varied.hlsl'
profile = 'ps_5_0'
output = 'varied/{N}.cso'
permutations = { N = [1, 2, 3] }
";

const VARIED: &str = "#if N == 2\n#include <two.h>\n#endif\nfloat4 main() : SV_Target { return N; }";

fn project(manifest: &str) -> TempDir {
    folder(&[("p/shaders.toml", manifest), ("p/plain.hlsl", TINTED), ("p/varied.hlsl", VARIED), ("p/common/two.h", "")])
}

#[test]
fn only_what_changed_is_built_again() {
    let folder = project(MANIFEST);
    let build = || build(&folder);
    let edit = |name: &str, text: &str| fs::write(folder.path().join("p").join(name), text).map(|()| build()).unwrap();
    let log = [
        build(),
        build(),
        edit("common/two.h", "// edited"),
        edit("shaders.toml", &format!("{MANIFEST}options = ['/Gis']")),
        edit("build/plain.main.cso", "damaged"),
        edit("build/.hlslc-build", "damaged"),
    ];
    expect![[r#"
        4 built, 0 up to date, 0 failed
        0 built, 4 up to date, 0 failed
        1 built, 3 up to date, 0 failed
        3 built, 1 up to date, 0 failed
        1 built, 3 up to date, 0 failed
        4 built, 0 up to date, 0 failed
    "#]]
    .assert_eq(&log.concat());
    succeed(&folder.path().join("p"), "/T ps_5_0 varied.hlsl /Gis /DN=3 /Fo alone");
    assert_eq!(read(&folder, "p/build/varied/3.cso"), read(&folder, "p/alone"));
}

fn write(folder: &TempDir, name: &str, text: &str) {
    fs::write(folder.path().join("p").join(name), text).unwrap();
}

fn build(folder: &TempDir) -> String {
    succeed(folder.path(), "build p/shaders.toml")
}

fn names(folder: &TempDir, path: &str) -> String {
    let entries = fs::read_dir(folder.path().join(path)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names.join(" ")
}

#[test]
fn a_new_file_that_hides_an_include_is_noticed() {
    let folder = project(MANIFEST);
    build(&folder);
    let before = read(&folder, "p/build/varied/2.cso");
    write(&folder, "TWO.h", "#undef N\n#define N 7");
    assert_eq!(build(&folder), "1 built, 3 up to date, 0 failed\n");
    assert_ne!(read(&folder, "p/build/varied/2.cso"), before);
    write(&folder, "two.h", "");
    build(&folder);
    assert_eq!(read(&folder, "p/build/varied/2.cso"), before);
}

#[cfg(target_os = "linux")]
#[test]
fn the_compiler_is_known_by_its_contents() {
    let folder = project(MANIFEST);
    let script = r#"cp "$0" one; cp one two; echo >>two; touch -d 2001-01-01 one two
                    for compiler in "$0" ./one ./two; do "$compiler" build p/shaders.toml; done"#;
    let output = Command::new("sh").args(["-c", script, HLSLC]).current_dir(&folder).output().unwrap();
    expect![[r#"
        4 built, 0 up to date, 0 failed
        0 built, 4 up to date, 0 failed
        4 built, 0 up to date, 0 failed
    "#]]
    .assert_eq(&String::from_utf8(output.stdout).unwrap());
}

#[test]
fn a_build_waits_for_another_and_then_reads_the_files_as_they_are() {
    let manifest = MANIFEST.replace("'ps_4_0'", "'ps_4_0'\noptions = ['@options']");
    let folder = project(&manifest);
    write(&folder, "options", "/O1");
    build(&folder);
    let build_after = |edits: &[(&str, &str)]| {
        let other = fs::File::options().append(true).open(folder.path().join("p/build/.hlslc-build")).unwrap();
        fs4::FileExt::lock(&other).unwrap();
        let mut hlslc = Command::new(HLSLC);
        hlslc.arg("build").current_dir(folder.path().join("p")).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = hlslc.spawn().unwrap();
        let said = BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        assert_eq!(said, "hlslc: waiting for another build in 'build'");
        edits.iter().for_each(|(name, text)| write(&folder, name, text));
        fs4::FileExt::unlock(&other).unwrap();
        String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
    };
    let edits = [("common/two.h", "// edited"), ("shaders.toml", &manifest.replace("3]", "3, 4]"))];
    assert_eq!(build_after(&edits), "2 built, 3 up to date, 0 failed\n");
    assert_eq!(build_after(&[("options", "/Gis")]), "1 built, 4 up to date, 0 failed\n");
}

#[test]
fn only_its_own_unchanged_outputs_are_removed() {
    let folder = project(MANIFEST);
    write(
        &folder,
        "other.toml",
        "version = 1\n[[shader]]\nsource = 'plain.hlsl'\nprofile = 'ps_5_0'\noutput = 'other'",
    );
    succeed(folder.path(), "build p/other.toml");
    build(&folder);
    write(&folder, "build/varied/2.cso", "edited");
    write(&folder, "build/notes", "");
    write(&folder, "shaders.toml", &MANIFEST.replace("'varied/", "'./varied/").replace("1, 2, 3", "1"));
    assert_eq!(build(&folder), "1 built, 1 up to date, 0 failed, 1 removed\n");
    assert_eq!(names(&folder, "p/build/varied"), "1.cso 2.cso");

    fs::remove_file(folder.path().join("p/build/varied/2.cso")).unwrap();
    write(&folder, "shaders.toml", "version = 1\n[[shader]]\nsource = 'lost'\nprofile = 'ps_5_0'");
    assert_eq!(run(folder.path(), "build p/shaders.toml").1, "0 built, 0 up to date, 1 failed\n");
    write(&folder, "shaders.toml", "version = 1");
    assert_eq!(build(&folder), "0 built, 0 up to date, 0 failed, 2 removed\n");
    assert_eq!(names(&folder, "p/build"), ".hlslc-build notes other");
}

#[test]
fn no_output_replaces_a_source_an_include_the_manifest_or_another_output() {
    let outputs = ["../plain.hlsl", "../shaders.toml", "../common/two.h", "x/../Varied/1.cso", ".hlslc-build"];
    let errors = outputs.map(|output| {
        let folder = project(&MANIFEST.replace("'ps_4_0'", &format!("'ps_4_0'\noutput = '{output}'")));
        let (status, _, errors) = run(&folder.path().join("p"), "build");
        assert!(
            status == 1 && read(&folder, "p/common/two.h").is_empty() && !folder.path().join("p/build/varied").exists()
        );
        errors.replace('\\', "/")
    });
    expect![[r#"
        hlslc: error: shaders.toml: the output '../plain.hlsl' would replace the input 'plain.hlsl'
        hlslc: error: shaders.toml: the output '../shaders.toml' would replace the input 'shaders.toml'
        hlslc: error: shaders.toml: the output '../common/two.h' would replace the input 'common/two.h'
        hlslc: error: shaders.toml: more than one compilation would write 'varied/1.cso'
        hlslc: error: shaders.toml: the name '.hlslc-build' is kept for the build's own files
    "#]]
    .assert_eq(&errors.concat());
}

#[test]
fn headers_reflection_and_undefined_macros_are_as_on_the_command_line() {
    let folder = project(
        "version = 1\nheader = true\n[[shader]]\nsource = 'a'\nprofile = 'ps_5_0'\noutput = '{FOG}.cso'\nreflection = true
         options = ['/Qstrip_reflect']\npermutations = { FOG = [false, true] }\nundefined = { FOG = false }",
    );
    write(&folder, "a", &format!("#ifdef FOG\n#define tint fog\n#endif\n{TINTED}"));
    build(&folder);
    let root = folder.path().join("p");
    for (number, define) in [(0, ""), (1, " /DFOG")] {
        let header = succeed(&root, &format!("/T ps_5_0 a /Qstrip_reflect /Vn g_main_FOG_{number} /Fh -{define}"));
        assert_eq!(read(&folder, &format!("p/build/{number}.h")), header.as_bytes());
        succeed(&root, &format!("/T ps_5_0 a /Fo whole{define}"));
        assert_eq!(read(&folder, &format!("p/build/{number}.json")), succeed(&root, "reflect --json whole").as_bytes());
    }
    fs::remove_file(root.join("build/1.json")).unwrap();
    assert_eq!(build(&folder), "1 built, 1 up to date, 0 failed\n");
}

#[test]
fn what_another_version_left_in_the_folder_is_replaced() {
    let folder = project(MANIFEST);
    fs::create_dir_all(folder.path().join("p/build/.hlslc-stagingAb12Cd/0")).unwrap();
    write(&folder, "build/.hlslc-build", r#"{"compiler":"0.1.0 None","inputs":{},"entries":{}}"#);
    assert_eq!(build(&folder) + &build(&folder), "4 built, 0 up to date, 0 failed\n0 built, 4 up to date, 0 failed\n");
    assert_eq!(names(&folder, "p/build"), ".hlslc-build plain.main.cso varied");
}

#[test]
fn failures_come_in_order_and_stop_nothing_else() {
    let results = [1, 4].map(|threads| {
        let folder =
            project(&MANIFEST.replace("[1, 2, 3]", "['x', 1, 'y', 'x+1', 3]").replace("plain.hlsl", "lost.hlsl"));
        let (status, output, errors) = run(&folder.path().join("p"), &format!("build -j {threads}"));
        (
            status,
            errors.replace("No such file or directory (os error 2)", "not found") + &output,
            read(&folder, "p/build/varied/3.cso"),
        )
    });
    assert_eq!((results[0].0, &results[0]), (1, &results[1]));
    expect![[r#"
        hlslc: error: lost.main.cso: cannot read 'lost.hlsl': not found
        varied.hlsl(4,36): error X3004: undeclared identifier 'x'
        <defines>(1,1): note: the macro 'N' is expanded there, and defined here
        hlslc: error: varied/x.cso: varied.hlsl N=x does not compile
        varied.hlsl(4,36): error X3004: undeclared identifier 'y'
        <defines>(1,1): note: the macro 'N' is expanded there, and defined here
        hlslc: error: varied/y.cso: varied.hlsl N=y does not compile
        hlslc: error: varied/x_1.cso: varied.hlsl N=x+1 does not compile
        2 built, 0 up to date, 4 failed
    "#]]
    .assert_eq(&results[0].1);
}

#[cfg(unix)]
#[test]
fn an_interrupted_or_killed_build_leaves_whole_files_and_is_taken_up_again() {
    let folder = project(&MANIFEST.replace("[1, 2, 3]", &format!("{:?}", (0..20_000).collect::<Vec<_>>())));
    let (root, outputs) = (folder.path().join("p"), folder.path().join("p/build/varied"));
    let interrupt = |signal, status| {
        let count = || fs::read_dir(&outputs).map_or(0, Iterator::count);
        let (before, mut hlslc) = (count(), Command::new(HLSLC));
        let mut child = hlslc.args(["build", "-j1"]).current_dir(&root).stdout(Stdio::piped()).spawn().unwrap();
        while count() == before && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", child.id())).status().unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), status);
        (String::from_utf8(output.stdout).unwrap(), count())
    };
    interrupt("INT", Some(130));
    let (_, written) = interrupt("KILL", None);
    assert!(interrupt("INT", Some(130)).0.contains(&format!(" {} up to date", written + 1)));
    assert!(
        fs::read_dir(&outputs).unwrap().all(|file| hlslc::reflect(&fs::read(file.unwrap().path()).unwrap()).is_ok())
    );
    assert_eq!(fs::read_dir(root.join("build")).unwrap().count(), 3, "only the outputs and the record are left");
}

#[cfg(target_os = "linux")]
#[test]
fn an_output_may_lie_on_another_file_system_but_must_be_a_file() {
    let (folder, elsewhere) = (project(MANIFEST), tempfile::tempdir_in("/dev/shm").unwrap());
    let path = |name| folder.path().join("p/build").join(name);
    fs::create_dir(path("")).unwrap();
    std::os::unix::fs::symlink(&elsewhere, path("varied")).unwrap();
    build(&folder);
    write(&folder, "varied.hlsl", TINTED);
    assert_eq!(build(&folder), "3 built, 1 up to date, 0 failed\n");
    assert_eq!(fs::read_dir(&elsewhere).unwrap().count(), 3);

    fs::remove_file(path("plain.main.cso")).unwrap();
    std::os::unix::fs::symlink(&elsewhere, path("plain.main.cso")).unwrap();
    assert!(run(&folder.path().join("p"), "build").2.contains("it is not a file"));
}
