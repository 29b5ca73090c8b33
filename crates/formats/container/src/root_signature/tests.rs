use expect_test::{Expect, expect};
use hlslc_base::source::Location;
use hlslc_diagnostics::Leniency;
use hlslc_interface::{Binding, Bound, Extent, Resource, ResourceKind, Usage};
use hlslc_target::{Model, Stage};

use super::*;

fn check(text: &str, version: Version, expected: Expect) {
    check_with(text, version, Leniency::None, expected);
}

fn check_with(text: &str, version: Version, leniency: Leniency, expected: Expect) {
    expected.assert_eq(&RootSignature::parse(text, version, leniency, Location::NONE).map_or_else(
        |error| error.message.replace("invalid root signature: ", ""),
        |signature| {
            let chunk = signature.to_chunk();
            assert_eq!(RootSignature::from_chunk(&chunk), Some(signature));
            assert!((0..chunk.len()).all(|length| RootSignature::from_chunk(&chunk[..length]).is_none()));
            chunk
                .as_chunks()
                .0
                .iter()
                .map(|&word| format!("{:x}", u32::from_le_bytes(word)))
                .collect::<Vec<_>>()
                .join(" ")
        },
    ));
}

#[test]
fn only_version_1_1_stores_flags() {
    let text = "srv(t2, space = 3), DescriptorTable(UAV(u1, numDescriptors = unbounded), visibility = SHADER_VISIBILITY_PIXEL)";
    check(text, Version::V1_0, expect!["1 2 18 0 54 0 3 0 30 0 5 38 2 3 1 40 1 ffffffff 1 0 ffffffff"]);
    check(text, Version::V1_1, expect!["2 2 18 0 5c 0 3 0 30 0 5 3c 2 3 0 1 44 1 ffffffff 1 0 0 ffffffff"]);
    check("CBV(b0, flags = DATA_STATIC)", Version::V1_0, expect!["descriptor flags need version 1.1"]);
}

#[test]
fn a_sampler_has_defaults() {
    let text = "RootFlags(ALLOW_STREAM_OUTPUT | DENY_HULL_SHADER_ROOT_ACCESS), StaticSampler(s4, mipLODBias = -1.f, filter = FILTER_COMPARISON_MIN_MAG_MIP_POINT)";
    check(text, Version::V1_1, expect!["2 0 18 1 18 44 80 1 1 1 bf800000 10 4 2 0 7f7fffff 4 0 0"]);
}

#[test]
fn ranges_may_overlap_only_for_different_stages() {
    let table = "DescriptorTable(CBV(b0, numDescriptors = 4), visibility = SHADER_VISIBILITY_VERTEX)";
    check(
        &format!("{table}, RootConstants(b3, num32BitConstants = 1)"),
        Version::V1_1,
        expect!["b3 in space 0 is bound more than once"],
    );
    check(
        &format!("{table}, CBV(b3, visibility = SHADER_VISIBILITY_PIXEL)"),
        Version::V1_1,
        expect!["2 2 18 0 5c 0 0 1 30 2 5 50 1 38 2 4 0 0 0 ffffffff 3 0 0"],
    );
}

#[test]
fn faults_are_named() {
    check("CBV(t0)", Version::V1_1, expect!["unexpected 't0', expected a setting or a 'b' register"]);
    check("CBV(b0", Version::V1_1, expect!["it ends where ')' is expected"]);
    check(
        "DescriptorTable(SRV(t0), Sampler(s0))",
        Version::V1_1,
        expect!["a descriptor table mixes samplers with other descriptors"],
    );
    check(
        "DescriptorTable(SRV(t0, numDescriptors = unbounded), UAV(u0))",
        Version::V1_1,
        expect!["u0 in space 0 follows an unbounded range, so it needs an offset"],
    );
}

#[test]
fn dxc_has_newer_names() {
    let text = "RootFlags(SAMPLER_HEAP_DIRECTLY_INDEXED | DENY_MESH_SHADER_ROOT_ACCESS), StaticSampler(s0, \
                borderColor = STATIC_BORDER_COLOR_OPAQUE_WHITE_UINT, visibility = SHADER_VISIBILITY_AMPLIFICATION)";
    check_with(text, Version::V1_1, Leniency::Dxc, expect!["2 0 18 1 18 a00 55 1 1 1 0 10 4 4 0 7f7fffff 0 0 6"]);
    check(text, Version::V1_1, expect!["fxc lacks 'SAMPLER_HEAP_DIRECTLY_INDEXED' (--relaxed allows it)"]);
}

#[test]
fn dxc_has_more_checks() {
    let check = |text, expected| check_with(text, Version::V1_1, Leniency::Dxc, expected);
    check("DescriptorTable()", expect!["a descriptor table has no ranges"]);
    check("StaticSampler(s2, mipLODBias = 16)", expect!["the mipLODBias of s2 must be from -16 to 15.99"]);
    check(
        "DescriptorTable(SRV(t0, numDescriptors = 2, offset = 4294967294), UAV(u0))",
        expect!["the range at u0 in space 0 runs past the last offset of its table"],
    );
}

/// Whether a signature covers a pixel shader's texture at `t1`.
fn covers(extent: Extent, text: &str) -> bool {
    let resource = &Resource { extent, ..Resource::new("albedo", ResourceKind::Texture, Location::NONE) };
    let bound = Bound { resource, usage: &Usage::default(), binding: Binding { register: 1, range: 0 } };
    let signature = RootSignature::parse(text, Version::V1_1, Leniency::None, Location::NONE).unwrap();
    signature.cover(Stage::Pixel, [Registers::of(bound, Model::V5_1)].into_iter(), Location::NONE).is_ok()
}

#[test]
fn a_texture_needs_a_table_that_its_stage_sees() {
    let covers = |text| covers(Extent::Single, text);
    assert!(covers("DescriptorTable(SRV(t0, numDescriptors = 2))"));
    assert!(!covers("DescriptorTable(SRV(t0))"));
    assert!(!covers("DescriptorTable(SRV(t1), visibility = SHADER_VISIBILITY_VERTEX)"));
    assert!(!covers("RootFlags(DENY_PIXEL_SHADER_ROOT_ACCESS), DescriptorTable(SRV(t1))"));
    assert!(!covers("SRV(t1)"));
}

#[test]
fn an_unbounded_array_needs_only_its_first_register() {
    let covers = |text| covers(Extent::Unbounded, text);
    assert!(covers("DescriptorTable(SRV(t1, numDescriptors = 100))"));
    assert!(!covers("DescriptorTable(SRV(t2, numDescriptors = unbounded))"));
}
