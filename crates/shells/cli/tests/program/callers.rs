//! The command lines of projects that call fxc, and what each reads of the result.

use std::fs;

use super::{TINTED, folder, read, run, succeed};

const ROOTED: &str =
    "#define ROOT \"CBV(b0)\"\nfloat4 tint; [RootSignature(ROOT)] float4 main() : SV_Target { return tint; }";

/// The numbers of a header's array.
fn array(header: &[u8], name: &str) -> Vec<u8> {
    let header = std::str::from_utf8(header).unwrap();
    let numbers = header.split_once(&format!("const BYTE {name}[] =")).unwrap().1.trim();
    let numbers = numbers.strip_prefix('{').unwrap().strip_suffix("};").unwrap();
    numbers.split(',').map(|number| number.trim().parse().unwrap()).collect()
}

#[test]
fn zed_turns_a_header_into_rust() {
    let folder = folder(&[("a.hlsl", "float4 quad(float4 p : P) : SV_Position { return p; }")]);
    let line = format!("/T vs_4_1 /E quad /Fh out.h /Vn QUAD /O3 {}", folder.path().join("a.hlsl").display());
    succeed(folder.path(), &line);
    succeed(folder.path(), &line.replace("/Fh", "/Fo").replace("out.h", "out"));
    assert_eq!(array(&read(&folder, "out.h"), "QUAD"), read(&folder, "out"));
}

#[cfg(unix)]
#[test]
fn qt_runs_fxc_from_the_path_on_a_file_with_no_extension() {
    let folder = folder(&[("input", TINTED)]);
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_hlslc"), folder.path().join("fxc")).unwrap();
    let line = format!("/nologo /E main /T ps_5_0 /Fo out /Od /Zi {}", folder.path().join("input").display());
    let mut fxc = std::process::Command::new("fxc");
    assert!(fxc.args(line.split(' ')).env("PATH", folder.path()).current_dir(&folder).status().unwrap().success());
    succeed(folder.path(), &line.replace("/Fo out", "/Fo same"));
    assert_eq!(read(&folder, "out"), read(&folder, "same"));
}

#[test]
fn firefox_joins_values_and_reads_the_includes() {
    let folder = folder(&[("a.hlsl", "#if PIXEL_SHADER == 1\n#include \"b.h\"\n#endif"), ("b.h", TINTED)]);
    let output = succeed(folder.path(), "-nologo -Tps_4_0_level_9_3 a.hlsl -Emain -VnTint -Vi -DPIXEL_SHADER -Fhout.h");
    let resolved = output.lines().find_map(|line| line.strip_prefix("Resolved to [")?.strip_suffix(']')).unwrap();
    assert_eq!(fs::read_to_string(resolved).unwrap(), TINTED);
    assert!(array(&read(&folder, "out.h"), "Tint").windows(4).any(|tag| tag == b"Aon9"));
}

#[test]
fn directxtk_strips_and_names_a_pdb() {
    let folder = folder(&[("X.fx", TINTED)]);
    let options = "/nologo /WX /Ges /Zi /Zpc /Qstrip_reflect /Qstrip_debug /Tps_4_0 /Emain /Fhx.inc /Fdx.pdb /VnX_main";
    assert_eq!(succeed(folder.path(), &format!("X.fx {options}")), "");
    let reflection = hlslc::reflect(&array(&read(&folder, "x.inc"), "X_main")).unwrap();
    assert_eq!((reflection.buffers.len(), reflection.inputs.len()), (0, 1));
    assert!(folder.path().join("x.pdb").exists());
}

#[test]
fn msbuild_writes_response_files_in_utf16() {
    let folder = folder(&[("my shaders/é.hlsl", ROOTED)]);
    let options = "\u{feff}/Zi /E\"main\" /Od /Fo\"my shaders/é.cso\" /T ps_5_1 /nologo\r\n\"my shaders/é.hlsl\"";
    fs::write(folder.path().join("a.rsp"), options.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .unwrap();
    assert_eq!(run(folder.path(), "@a.rsp").0, 0);
    assert!(read(&folder, "my shaders/é.cso").windows(4).any(|tag| tag == b"RTS0"));
}

#[test]
fn fna_compiles_an_effect() {
    let effect = "float4 tint; float4 pixel() : COLOR { return tint; }
        technique Tinted { pass { PixelShader = compile ps_2_0 pixel(); } }";
    let folder = folder(&[("x.fx", effect)]);
    assert_eq!(run(folder.path(), "/T fx_2_0 x.fx /Fo x.fxb").0, 0);
    assert!(read(&folder, "x.fxb").starts_with(&0xfeff_0901_u32.to_le_bytes()));
    assert!(succeed(folder.path(), "/dumpbin x.fxb").contains("Tinted"));
}
