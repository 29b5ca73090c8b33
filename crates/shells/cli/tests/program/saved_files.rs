//! Files as people save them give the same bytecode as clean ones.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use super::{folder, read, succeed};

const MAIN: &str =
    "#include \"Sub\\Scale.HLSLI\"\nfloat4 main(float4 a : A) : SV_Target // note\n{\n    return SCALE(a);\n}\n";
const INCLUDED: &str = "// note\n#define SCALE(x) \\\n    (x * 3)\n";

fn with_comment(text: &str, comment: &[u8]) -> Vec<u8> {
    text.split("note").map(str::as_bytes).collect::<Vec<_>>().join(comment)
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let forms: [fn(&str) -> Vec<u8>; 12] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| with_comment(text, b"caf\xe9 \x93quoted\x94"),
        // In Shift-JIS the second byte of this character is a backslash.
        |text| with_comment(text, b"\x8b\x40\x94\x5c"),
        |text| format!("{text}\0").into(),
        |text| format!("{text}\x1a").into(),
        |text| text.trim_end().into(),
    ];
    let results = forms.iter().enumerate().map(|(index, form)| {
        let folder = folder(&[("é/sub/scale.hlsli", "")]);
        fs::write(folder.path().join("é/a.hlsl"), form(MAIN)).unwrap();
        fs::write(folder.path().join("é/sub/scale.hlsli"), form(INCLUDED)).unwrap();
        succeed(folder.path(), &format!("/T ps_5_0 é/a.hlsl /Zi /Fo {index}"));
        read(&folder, &index.to_string())
    });
    let results: Vec<_> = results.collect();
    assert_eq!(results.iter().position(|bytes| *bytes != results[0]), None);
}

#[test]
fn standard_input_and_output_are_files_too() {
    let folder = folder(&[("a", MAIN), ("sub/scale.hlsli", INCLUDED)]);
    succeed(folder.path(), "/T ps_5_0 a /Fo out");
    let mut hlslc = Command::new(env!("CARGO_BIN_EXE_hlslc"));
    hlslc.args(["/T", "ps_5_0", "-", "/Fo", "-"]).current_dir(&folder).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = hlslc.spawn().unwrap();
    child.stdin.take().unwrap().write_all(MAIN.as_bytes()).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, read(&folder, "out"));
}
