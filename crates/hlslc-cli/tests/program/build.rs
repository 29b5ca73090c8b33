//! `hlslc build`.

use std::fs;

use expect_test::expect;
use tempfile::TempDir;

use super::{TINTED, folder, read, run, succeed};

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
    let build = || succeed(folder.path(), "build p/shaders.toml");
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
        hlslc: error: varied/x.cso: varied.hlsl N=x does not compile
        varied.hlsl(4,36): error X3004: undeclared identifier 'y'
        hlslc: error: varied/y.cso: varied.hlsl N=y does not compile
        hlslc: error: varied/x_1.cso: varied.hlsl N=x+1 does not compile
        2 built, 0 up to date, 4 failed
    "#]]
    .assert_eq(&results[0].1);
}

#[cfg(unix)]
#[test]
fn an_interrupted_build_leaves_whole_files_and_is_taken_up_again() {
    use std::process::{Command, Stdio};

    let folder = project(&MANIFEST.replace("[1, 2, 3]", &format!("{:?}", (0..20_000).collect::<Vec<_>>())));
    let (root, outputs) = (folder.path().join("p"), folder.path().join("p/build/varied"));
    let interrupt = || {
        let count = || fs::read_dir(&outputs).map_or(0, Iterator::count);
        let (before, mut hlslc) = (count(), Command::new(env!("CARGO_BIN_EXE_hlslc")));
        let mut child = hlslc.args(["build", "-j1"]).current_dir(&root).stdout(Stdio::piped()).spawn().unwrap();
        while count() == before && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(130));
        (String::from_utf8(output.stdout).unwrap(), count())
    };
    let (_, written) = interrupt();
    assert!(interrupt().0.contains(&format!(" {} up to date", written + 1)));
    assert!(
        fs::read_dir(&outputs).unwrap().all(|file| hlslc::reflect(&fs::read(file.unwrap().path()).unwrap()).is_ok())
    );
    assert_eq!(fs::read_dir(root.join("build")).unwrap().count(), 3, "only the outputs and the record are left");
}
