//! DXC's command line.

use super::{folder, read, run, succeed};

const PLAIN: &str = "float4 main() : SV_Target { return 1; }";

#[test]
fn a_module_has_a_listing_and_a_header() {
    let folder = folder(&[("a.hlsl", PLAIN)]);
    let listing = succeed(folder.path(), "-T ps_6_0 -spirv a.hlsl");
    assert!(listing.contains("OpEntryPoint Fragment"), "{listing}");
    succeed(folder.path(), "-Tps_6_0 -spirv a.hlsl -Fo a.spv -Fh a.h -Vn plain");
    assert_eq!(succeed(folder.path(), "-Tps_6_0 -dumpbin a.spv"), listing);
    let header = String::from_utf8(read(&folder, "a.h")).unwrap();
    assert!(header.contains("const unsigned char plain[] = {\n  0x03, 0x02, 0x23, 0x07, "), "{header}");
}

#[test]
fn a_failed_run_says_where_and_keeps_the_old_output() {
    let folder = folder(&[("a.hlsl", "static\nfloat a = b;"), ("out", "old")]);
    let (status, _, errors) = run(folder.path(), "-T ps_6_0 -spirv a.hlsl -Fo out");
    assert!(status == 1 && errors.starts_with("a.hlsl:2:11: error: "), "{errors}");
    assert_eq!(read(&folder, "out"), b"old");
}

#[test]
fn what_is_not_built_has_its_number() {
    let folder = folder(&[("a", PLAIN)]);
    for line in ["-T lib_6_x a", "-T ps_6_9 -spirv a", "-T ps_6_0 -spirv -ast-dump a"] {
        let (status, _, errors) = run(folder.path(), line);
        assert!(status == 1 && errors.contains("error X9998: "), "{line}: {errors}");
    }
}

#[test]
fn options_that_the_profile_lacks_are_refused() {
    let folder = folder(&[("a", PLAIN)]);
    for option in ["-enable-16bit-types", "-fvk-invert-y"] {
        let (status, _, errors) = run(folder.path(), &format!("-T ps_6_1 -spirv {option} a"));
        assert!(status == 1 && errors.starts_with(&format!("error: {option} ")), "{errors}");
    }
}

#[test]
fn a_source_can_be_preprocessed_or_have_its_includes_listed() {
    let folder = folder(&[("a.hlsl", "#include <b.h>"), ("b.h", "near"), ("lib/b.h", "far")]);
    succeed(folder.path(), "-T ps_6_0 -Ilib -P a.hlsl");
    assert!(read(&folder, "a.i").ends_with(b"far\n"));
    let rule = succeed(folder.path(), "-T ps_6_0 -Ilib -M a.hlsl -Fo a.spv");
    assert!(rule.starts_with("a.spv: \\\n  a.hlsl \\\n  lib"), "{rule}");
}

#[test]
fn a_manifest_takes_the_profiles_and_the_options() {
    let manifest = "version = 1\noutput = 'out'\n[[shader]]\nsource = 'a.hlsl'\nprofile = 'ps_6_2'\n\
                    options = ['-spirv', '-HV', '2018', '-Wno-conversion']";
    let folder = folder(&[("a.hlsl", PLAIN), ("shaders.toml", manifest)]);
    assert_eq!(run(folder.path(), "build").0, 0);
    assert!(read(&folder, "out/a.main.spv").starts_with(&[3, 2, 0x23, 7]));
}

#[cfg(unix)]
#[test]
fn under_the_name_dxc_older_profiles_are_lifted() {
    let folder = folder(&[("a", "__SHADER_TARGET_MAJOR")]);
    let link = folder.path().join("dxc");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_hlslc"), &link).unwrap();
    let status = std::process::Command::new(link).args(["-Tps_5_0", "-spirv", "-P", "a"]).current_dir(&folder).status();
    assert!(status.unwrap().success() && read(&folder, "a.i").ends_with(b"6\n"));
}

#[test]
fn a_build_notices_a_file_that_has_include_did_not_find() {
    let manifest = "version = 1\noutput = 'out'\n[[shader]]\nsource = 'a'\nprofile = 'ps_6_0'\noptions = ['-spirv']";
    let source = format!("#if __has_include(\"b.h\")\n#error found\n#endif\n{PLAIN}");
    let folder = folder(&[("a", &source), ("shaders.toml", manifest)]);
    assert_eq!(run(folder.path(), "build").0, 0);
    std::fs::write(folder.path().join("b.h"), "").unwrap();
    assert!(run(folder.path(), "build").2.contains("#error found"));
}

#[test]
fn a_build_replaces_no_include_that_a_failed_shader_never_reached() {
    let manifest = "version = 1\noutput = 'out'\n[[shader]]\nsource = 'a'\nprofile = 'ps_5_0'\nheader = 'a.h'\n\
                    [[shader]]\nsource = 'b'\nprofile = 'ps_5_0'";
    let failing = "#include \"missing.h\"\n#include \"out/a.h\"";
    let folder = folder(&[("a", PLAIN), ("b", failing), ("out/a.h", "kept"), ("shaders.toml", manifest)]);
    let (status, _, errors) = run(folder.path(), "build");
    assert!(status != 0 && errors.contains("'missing.h'"), "{errors}");
    assert_eq!(read(&folder, "out/a.h"), b"kept");
}
