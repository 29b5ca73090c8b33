//! DXC's options for DXIL and its container.

use hlslc_container::Container;
use tempfile::TempDir;

use super::{folder, read, run, succeed};

const SOURCE: &str = r#"
    #define SMALL "CBV(b0)"
    #define WIDE SMALL ", DescriptorTable(SRV(t0, numDescriptors = 9)), RootFlags(SAMPLER_HEAP_DIRECTLY_INDEXED)"
    float4 tint;
    Texture2D unused : register(t0), albedo;
    [RootSignature("CBV(b0), DescriptorTable(SRV(t0, numDescriptors = 2))")]
    float4 main(float2 a : A, float3 b : B, float2 c : C) : SV_Target { return tint * albedo[a] * b.x * c.x; }"#;

fn tags(folder: &TempDir, name: &str) -> String {
    let bytes = read(folder, name);
    let chunks = Container::read(&bytes).unwrap().chunks;
    chunks.iter().map(|chunk| String::from_utf8_lossy(&chunk.tag.0)).collect::<Vec<_>>().join(" ")
}

fn holds(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

#[test]
fn a_shader_has_a_listing_and_a_header() {
    let folder = folder(&[("a", SOURCE)]);
    let listing = succeed(folder.path(), "-T ps_6_0 a");
    assert!(listing.contains("define void @main()"), "{listing}");
    succeed(folder.path(), "-T ps_6_0 a -Fo a.dxil -Fc a.ll -Fh a.h -Vn lit -Zi -Qembed_debug -Fd a.pdb");
    assert_eq!(succeed(folder.path(), "-dumpbin a.dxil"), listing);
    assert_eq!(read(&folder, "a.ll"), listing.as_bytes());
    assert!(holds(&read(&folder, "a.h"), b"const unsigned char lit[] = {\n  0x44, 0x58, 0x42, 0x43, "));
    assert!(folder.path().join("a.pdb").exists());
}

#[test]
fn what_is_stripped_can_still_be_written_apart() {
    let folder = folder(&[("a", SOURCE)]);
    succeed(folder.path(), "-T ps_6_0 a -Fo whole");
    succeed(folder.path(), "-T ps_6_0 a -Fo bare -Qstrip_reflect -Qstrip_rootsignature -Fre re -Frs rs -Fsh sh");
    assert_eq!(tags(&folder, "whole"), "SFI0 ISG1 OSG1 PSV0 RTS0 STAT HASH DXIL");
    assert_eq!((tags(&folder, "bare"), tags(&folder, "rs")), ("SFI0 ISG1 OSG1 PSV0 HASH DXIL".into(), "RTS0".into()));
    let (whole, hash) = (read(&folder, "whole"), read(&folder, "sh"));
    assert!(holds(&whole, &read(&folder, "re")) && hash.len() == 20 && holds(&whole, &hash));
    assert!(succeed(folder.path(), "reflect re").contains("albedo"));
    assert!(!succeed(folder.path(), "reflect bare").contains("albedo"));
    assert!(succeed(folder.path(), "-T ps_6_0 a -Qstrip_reflect -Qkeep_reflect_in_dxil").contains("albedo"));
}

#[test]
fn a_root_signature_comes_from_a_macro_or_a_file_and_must_fit() {
    let folder = folder(&[("a", SOURCE)]);
    succeed(folder.path(), "-T ps_6_0 a -Fo own -Frs own.rs -rootsig-define UNDEFINED");
    succeed(folder.path(), "-T ps_6_0 a -Fo wide -Frs wide.rs -rootsig-define WIDE");
    succeed(folder.path(), "-T rootsig_1_1 -E WIDE --relaxed a -Fo alone.rs");
    succeed(folder.path(), "-T ps_6_0 -dumpbin own -setrootsignature wide.rs -Fo set");
    succeed(folder.path(), "-T ps_6_0 -dumpbin set -extractrootsignature -Fo back.rs");
    let wide = read(&folder, "wide.rs");
    assert!(wide != read(&folder, "own.rs") && wide == read(&folder, "alone.rs") && wide == read(&folder, "back.rs"));
    succeed(folder.path(), "-T ps_6_0 -dumpbin wide -verifyrootsignature own.rs");

    succeed(folder.path(), "-T rootsig_1_1 -E SMALL a -Fo small.rs");
    for option in ["-rootsig-define SMALL", "-setrootsignature small.rs", "-verifyrootsignature small.rs"] {
        let (status, _, errors) = run(folder.path(), &format!("-T ps_6_0 a {option} -Fo wide -Frs wide.rs"));
        assert!(status == 1 && errors.contains("'albedo' at t0 in space 0 is not fully bound"), "{errors}");
    }
    assert_eq!(read(&folder, "wide.rs"), wide);
    assert!(run(folder.path(), "-T rootsig_1_1 -E WIDE a").2.contains("fxc lacks"));
}

#[test]
fn options_reach_the_code() {
    let folder = folder(&[("a", &SOURCE.replace("[RootSignature", "//"))]);
    let list = |options| {
        succeed(folder.path(), &format!("-T ps_6_2 a {options}")).split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let plain = list("-pack-prefix-stable");
    for (options, text) in [
        ("-pack-optimized", "; B 0 xyz 0 NONE"),
        ("-denorm ftz", r#""fp32-denorm-mode"="ftz""#),
        ("-auto-binding-space 3", "T0 t0,space3"),
        ("-flegacy-resource-reservation", "T0 t1 1"),
        ("-validator-version 1.4", "!{i32 1, i32 4}"),
        ("-all-resources-bound", "!{i32 0, i64 256}"),
        ("-Gis", "fmul float"),
        ("-precise-output SV_Target", "fmul float"),
    ] {
        assert!(list(options).contains(text) && !plain.contains(text), "{options}: {}", list(options));
    }
    let (status, _, errors) = run(folder.path(), "-T ps_6_6 a -validator-version 1.5");
    assert_eq!((status, &errors[..]), (1, "error: there is no validator 1.5 for ps_6_6, which takes 1.6 to 1.9\n"));
}

#[test]
fn a_manifest_builds_dxil() {
    let manifest = "version = 1\noutput = 'out'\nheader = true\nreflection = true\n[[shader]]\nsource = 'a.hlsl'\n\
                    profile = 'ps_6_2'\noptions = ['-Qstrip_reflect', '-HV', '2018']";
    let folder = folder(&[("a.hlsl", SOURCE), ("shaders.toml", manifest)]);
    assert_eq!(run(folder.path(), "build").0, 0);
    assert_eq!(tags(&folder, "out/a.main.cso"), "SFI0 ISG1 OSG1 PSV0 RTS0 HASH DXIL");
    assert!(holds(&read(&folder, "out/a.main.json"), b"albedo") && holds(&read(&folder, "out/a.main.h"), b"g_main"));
}

#[test]
fn an_unbounded_array_fills_a_parameter_that_has_a_length() {
    let source = "Texture2D all[][3];
                  float4 pick(Texture2D some[8][3]) { return some[7][1][0..xx]; }
                  float4 main() : SV_Target { return pick(all); }";
    let listing = succeed(folder(&[("a", source)]).path(), "-T ps_6_0 a");
    assert!(listing.contains("@dx.op.createHandle(i32 57, i8 0, i32 0, i32 22, i1 false)"), "{listing}");
}

#[test]
fn the_items_for_unnamed_bit_fields_come_last() {
    let source = "struct B { uint a : 8; uint : 8; uint b : 16; uint : 0; };
                  uint main() : SV_Target { B x = { 3, 5, 7, 9 }; return x.a * 10 + x.b; }";
    let listing = succeed(folder(&[("a", source)]).path(), "-T ps_6_0 a");
    assert!(listing.contains("i8 0, i32 35)"), "{listing}");
}

#[test]
fn a_local_array_of_resources_has_no_element_past_its_end() {
    let source = "Buffer a, b; float4 main() : SV_Target { Buffer both[2] = { a, b }; uint k = K; return both[k][0]; }";
    let folder = folder(&[("a", source)]);
    succeed(folder.path(), "-T ps_6_0 a -DK=1");
    assert!(run(folder.path(), "-T ps_6_0 a -DK=2").2.contains("out of bounds"));
}

#[test]
fn a_constructor_draws_no_warning_of_promotion_and_a_template_takes_a_stream() {
    let source = "struct V { float4 p : SV_Position; };
                  template<typename T> void emit(T all) { all.Append((V)min12int2(1, 2).x); }
                  [maxvertexcount(1)] void main(point V v[1], inout PointStream<V> all) { emit(all); }";
    let folder = folder(&[("a", source)]);
    assert!(succeed(folder.path(), "-T gs_6_0 a -WX").contains("emitStream"));
    succeed(folder.path(), "-T gs_6_2 a -WX -enable-16bit-types");
}

#[test]
fn a_change_to_a_mesh_or_to_its_payload_is_a_difference() {
    let source = "struct V { float4 p : SV_Position; }; struct L { uint a[4]; }; groupshared L g;
        [numthreads(4, 1, 1)] void task(uint i : SV_GroupIndex) { g.a[i] = i + (i == 3) * N; DispatchMesh(1, 1, 1, g); }
        [numthreads(4, 1, 1)] [outputtopology(\"line\")]
        void mesh(uint i : SV_GroupIndex, in payload L l, out vertices V v[4], out indices uint2 x[4]) {
            SetMeshOutputCounts(4, 4); v[i].p = l.a[i]; x[i] = uint2(i, i ^ N);
        }";
    let folder = folder(&[("a", source)]);
    for (stage, place) in
        [("-T as_6_5 -E task", "word 3 of the payload"), ("-T ms_6_5 -E mesh", "index 1 of primitive")]
    {
        for (name, options) in [("one", "-DN=1"), ("plain", "-DN=1 -Od"), ("two", "-DN=2")] {
            succeed(folder.path(), &format!("{stage} a {options} -Fo {name}"));
        }
        succeed(folder.path(), "diff one plain");
        let verdict = format!("{:?}", run(folder.path(), "diff one two"));
        assert!(verdict.contains(place), "{verdict}");
    }
}
