//! The signatures and resources that an entry point declares.

use std::fmt::Write;

use expect_test::{Expect, expect};
use hlslc_interface::Signature;

use super::module;

fn check(profile: &str, source: &str, expected: Expect) {
    let text = module(profile, source).map(|module| {
        let mut text = format!("{:?}\n", Vec::from_iter(module.bodies.iter().map(|body| body.phase)));
        for signature in [Signature::Input, Signature::Output, Signature::PatchConstant] {
            for row in module.interface.varyings(signature).iter() {
                let (name, index, stream) = (&row.semantic, row.semantic_index, row.stream);
                writeln!(text, "{signature:?} {stream}: {name}{index} {} {:?}", row.components, row.interpolation)
                    .unwrap();
            }
        }
        module
            .interface
            .resources
            .iter()
            .for_each(|resource| writeln!(text, "{:?} {}", resource.kind, resource.name).unwrap());
        text
    });
    expected.assert_eq(&text.unwrap_or_else(|error| error));
}

#[test]
fn the_outer_semantic_numbers_every_row() {
    let source =
        "struct S { float2x3 m : INNER; centroid float c; }; float main(S s : OUTER2) : SV_Depth { return s.c; }";
    check(
        "ps_4_0",
        source,
        expect![[r#"
        [Main]
        Input 0: OUTER2 2 Linear
        Input 0: OUTER3 2 Linear
        Input 0: OUTER4 2 Linear
        Input 0: OUTER5 1 Centroid
        Output 0: SV_Depth0 1 Linear
    "#]],
    );
}

#[test]
fn outputs_need_semantics_of_their_own() {
    check("vs_4_0", "void main(out float x) { x = 0; }", expect!["X3503: 'x': output is missing semantics"]);
    check(
        "vs_4_0",
        "float main(out float x : a0) : A { return x = 0; }",
        expect!["X4503: semantic 'a0' is used for more than one output"],
    );
}

#[test]
fn a_legacy_sampler_stands_for_a_texture_too() {
    check(
        "ps_4_0",
        "sampler s; float4 main(uniform float2 at) : SV_Target { return tex2D(s, at); }",
        expect![[r#"
        [Main]
        Output 0: SV_Target0 4 Linear
        ConstantBuffer $Params
        Sampler s
        Texture s
    "#]],
    );
}

#[test]
fn each_stream_has_its_own_rows() {
    let source = "struct V { float x : X; };
        [maxvertexcount(2)] void main(point V v[1], inout PointStream<V> first, inout PointStream<V> second)
        { second.Append(v[0]); first.Append(v[0]); }";
    check(
        "gs_5_0",
        source,
        expect![[r#"
        [Main]
        Input 0: X0 1 Linear
        Output 1: X0 1 Linear
        Output 0: X0 1 Linear
    "#]],
    );
    check("gs_4_0", source, expect!["X3514: gs_4_0 has only 1 output streams"]);
}

#[test]
fn a_hull_shader_that_copies_its_points_has_no_phase_for_them() {
    let source = |returned| {
        format!(
            r#"struct V {{ float x : X; }};
            void factors(out float edges[2] : SV_TessFactor) {{ edges[0] = edges[1] = 1; }}
            [domain("isoline")] [partitioning("integer")] [outputtopology("line")] [outputcontrolpoints(2)]
            [patchconstantfunc("factors")]
            V main(InputPatch<V, 2> all, uint i : SV_OutputControlPointID) {{ return {returned}; }}"#
        )
    };
    check(
        "hs_5_0",
        &source("all[i]"),
        expect![[r#"
        [PatchConstant]
        Input 0: X0 1 Linear
        Input 0: SV_OutputControlPointID0 1 Constant
        Output 0: X0 1 Linear
        PatchConstant 0: SV_TessFactor0 1 Linear
        PatchConstant 0: SV_TessFactor1 1 Linear
    "#]],
    );
    assert_eq!(module("hs_5_0", &source("all[0]")).unwrap().bodies.len(), 2);
}

#[test]
fn an_atomic_reaches_shared_memory_through_a_parameter() {
    let source = "groupshared uint total; void add(inout uint sum) { InterlockedAdd(sum, 1); }
        [numthreads(4, 1, 1)] void main() { add(total); }";
    expect![[r#"
        ; Main
        shared 0 is 1 by 0
        %0: object = shared<0>
        %1: int = atomic<Add> resource %0 at 0 data 1
        return
    "#]]
    .assert_eq(&module("cs_5_0", source).unwrap().to_string());
}
