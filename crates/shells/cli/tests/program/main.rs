//! The program, called as builds call it.

mod build;
mod callers;
mod dxc;
mod dxil;
mod files;
mod parts;
mod saved_files;
mod vulkan;

use std::fs;
use std::path::Path;
use std::process::Command;

use expect_test::expect;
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

/// Standard output, of a run that succeeds and says nothing else.
fn succeed(folder: &Path, line: &str) -> String {
    let (status, output, errors) = run(folder, line);
    assert_eq!((status, errors.as_str()), (0, ""), "{line}");
    output
}

fn read(folder: &TempDir, name: &str) -> Vec<u8> {
    fs::read(folder.path().join(name)).unwrap()
}

const TINTED: &str =
    "float4 tint = {1, 2, 3, 4};\nfloat4 main(float2 uv : TEXCOORD) : SV_Target { return tint * uv.x * 0.5; }\n";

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
fn a_file_of_the_wrong_kind_or_name_is_explained() {
    let folder = folder(&[("a", TINTED), ("b", "DXBC?")]);
    succeed(folder.path(), "/T ps_5_0 a /Fo a.cso");
    let lines = ["/dumpbin b /Fo c", "/T ps_5_0 a.cso", "/T ps_5_0 /Data/lost.hlsl", "/T ps_5_0 a /Fo c /Fh c"];
    expect![[r#"
        hlslc: error: 'b' is not compiled bytecode
        hlslc: error: 'a.cso' is compiled already: read it with /dumpbin
        hlslc: error: no input file: '/Data/lost.hlsl' does not exist, so it is taken for an option
        hlslc: error: more than one output is to be written to 'c'
    "#]]
    .assert_eq(&lines.map(|line| run(folder.path(), line).2).concat());
    assert!(!folder.path().join("c").exists());
}

#[test]
fn the_last_line_of_a_test_run_counts_sections() {
    let folder = folder(&[("in/a.shader_test", "[preproc]\npass\n[preproc fail]\n"), ("in/notes", "[preproc]")]);
    let (status, report, _) = run(folder.path(), "test --verdicts --target dxbc in");
    assert_eq!(status, 1);
    assert!(report.ends_with("a.shader_test:3: it must be refused, but compiles\n1 passed, 1 failed, 0 skipped\n"));
}

#[test]
fn the_manual_names_every_option_of_the_help() {
    let page =
        |name| fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../docs").join(name)).unwrap();
    let manual = page("cli.md") + &page("spirv.md");
    let (_, help, _) = run(Path::new("."), "/?");
    let options = help.lines().filter_map(|line| line.strip_prefix("  ")?.split([' ', '=']).next());
    let unlisted: Vec<_> = options.filter(|option| !manual.contains(option)).collect();
    assert_eq!(unlisted, ["/O1", "/O2"], "the manual gives the levels as a range");
}

#[test]
fn mistyped_names_get_a_suggestion() {
    let folder = folder(&[
        ("a", TINTED),
        ("b", "float4 tint; float4 main() : SV_Target { return normalise(1) + tnit; }"),
        ("c", "float4 tint; static float4 x = Tint;"),
    ]);
    let errors = ["/T ps_5_0 a /E Main", "/T ps_5_0 b", "/T ps_5_0 c"].map(|line| run(folder.path(), line).2).concat();
    expect![[r#"
        error X3501: 'Main': entrypoint not found; did you mean 'main'?
        b(1,49): error X3004: undeclared identifier 'normalise'; did you mean 'normalize'?
        c(1,32): error X3004: undeclared identifier 'Tint'; did you mean 'tint'?
    "#]]
    .assert_eq(&errors);
}

#[test]
fn a_listing_can_show_numbers_offsets_and_tokens() {
    let listing = succeed(folder(&[("a", TINTED)]).path(), "/T ps_4_0 a /Ni /No /Lx /Fx -");
    expect![[r#"
        dcl_temps 1
        // 02000068 00000001
           0  0x00000038: mul r0.xyzw, cb0[0].xyzw, v0.xxxx
        // 08000038 001000f2 00000000 00208e46 00000000 00000000 00101006 00000000
           1  0x00000058: mul o0.xyzw, r0.xyzw, l(0x3f000000, 0x3f000000, 0x3f000000, 0x3f000000)
        // 0a000038 001020f2 00000000 00100e46 00000000 00004002 3f000000 3f000000 3f000000 3f000000
           2  0x00000080: ret 
        // 0100003e
        // Approximately 3 instruction slots used
    "#]]
    .assert_eq(&listing[listing.find("dcl_temps").unwrap()..]);
}

#[test]
fn reflection_prints_as_tables_or_as_json() {
    let source = "struct Light { float3 direction; row_major float2x2 spin; }; Light lights[2]; uint unused = 7;
        Texture2D maps[4] : register(t2, space1);
        float4 main(int3 at : PLACE1) : SV_Target { return maps[at.z].Load(at) * lights[1].direction.x; }";
    let folder = folder(&[("a", source), ("old", TINTED)]);
    succeed(folder.path(), "/T ps_5_1 a /Fo a.cso");
    succeed(folder.path(), "/T ps_2_0 old /Fo old.cso");
    expect![[r#"
        ps_5_1

        Bindings
          name      type       register  count  space
          maps      Texture2D  t2        4      1
          $Globals  cbuffer    b0        1      0

        Buffer $Globals, 96 bytes
          name         type                offset  size  used
          lights       Light[2]            0       88    yes
            direction  float3              0
            spin       row_major float2x2  16
          unused       uint                88      4     no

        Inputs
          semantic  type  register  lanes  used
          PLACE1    int3  0         xyz    xyz

        Outputs
          semantic    type    register  lanes  used
          SV_Target0  float4  0         xyzw   xyzw
        ps_2_0

        Bindings
          name  type    register  count  space
          tint  float4  c0        1      0
    "#]]
    .assert_eq(&(succeed(folder.path(), "reflect a.cso") + &succeed(folder.path(), "reflect old.cso")));
    let json: serde_json::Value = serde_json::from_str(&succeed(folder.path(), "reflect --json a.cso")).unwrap();
    let variables = &json["buffers"][0]["variables"];
    assert_eq!(variables[0]["type"]["members"][1]["offset"], 16);
    assert_eq!((&variables[1]["default"], &json["bindings"][0]["space"]), (&[7, 0, 0, 0].into(), &1.into()));
}
