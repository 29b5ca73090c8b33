//! Ray queries and sampler feedback.

use hlslc::reflection::{BindingKind, Dimension};

use crate::{assert_refused, compile, listing, options, reflect};

const MAPS: &str =
    "FeedbackTexture2DArray<SAMPLER_FEEDBACK_MIP_REGION_USED> map; Texture2DArray<float> t; SamplerState s;";

#[test]
fn the_examples_compile() {
    let text = listing(&options("cs_6_5"), include_str!("../../../../examples/shadows.hlsl"));
    assert!(text.contains("Raytracing tier 1.1") && text.contains("allocateRayQuery(i32 178, i32 516)"), "{text}");
    compile(&options("lib_6_3"), include_str!("../../../../examples/spheres.hlsl"));
}

#[test]
fn a_query_that_is_not_used_needs_nothing() {
    assert!(!listing(&options("ps_6_0"), "void main() { RayQuery<0> unused[4]; }").contains("Ray"));
}

#[test]
fn a_query_has_constant_flags_and_is_private() {
    assert_refused(
        "ps_6_5",
        &[
            ("void main() { RayQuery q; }", "template argument 1"),
            ("uint flags; void main() { RayQuery<flags> q; }", "a constant of ray flags"),
            ("void main() { RayQuery<0, 1> q; }", "opacity micromaps"),
            ("void main() { RayQuery<0> q; RayQuery<1> other = q; }", "'RayQuery<0>' to 'RayQuery<1>'"),
            ("void main() { RayQuery<0> q = { 0 }; }", "to 'RayQuery<0>'"),
            ("void main() { RayQuery<0> q; q.CommitProceduralPrimitiveHit(); }", "CommitProceduralPrimitiveHit"),
            ("struct S { RayQuery<0> q[2]; } s; void main() {}", "local or static"),
            ("void main(RayQuery<0> q : Q) {}", "local or static"),
        ],
    );
}

#[test]
fn feedback_takes_the_arguments_of_its_sample() {
    let body = "map.WriteSamplerFeedbackBias(t, s, float3(1, 2, 3), -40);
        map.WriteSamplerFeedbackGrad(t, s, 1, float2(2, 3), float2(4, 5), 6);";
    let source = format!("{MAPS} void main() {{ {body} }}");
    let text = listing(&options("ps_6_5"), &source).replace("float ", "").replace(".000000e+00", "");
    assert!(text.contains(", 1, 2, 3, undef, -1.600000e+01, undef)"), "{text}");
    assert!(text.contains(", 1, 1, 1, undef, 2, 3, undef, 4, 5, undef, 6)"), "{text}");
    let bindings = reflect(&options("ps_6_5"), &source).bindings;
    let map = bindings.iter().find(|binding| binding.name == "map").unwrap();
    assert_eq!(
        (map.kind, map.dimension, map.class),
        (BindingKind::FeedbackTexture, Some(Dimension::Texture2DArray), 'u')
    );
}

#[test]
fn feedback_needs_derivatives_and_a_texture_of_its_shape() {
    assert_refused(
        "vs_6_5",
        &[
            (&format!("{MAPS} void main() {{ map.WriteSamplerFeedback(t, s, 1); }}"), "no derivatives"),
            (
                &format!("{MAPS} Texture2D flat; void main() {{ map.WriteSamplerFeedbackLevel(flat, s, 1, 0); }}"),
                "Level",
            ),
            ("FeedbackTexture2D<2> map; void main() {}", "a kind of sampler feedback"),
        ],
    );
}

#[test]
fn a_lane_may_change_where_another_stage_is_called() {
    let text = r#"RWBuffer<uint> lanes; struct P { uint x; };
        [shader("raygeneration")] void trace() {
            P p = { WaveGetLaneIndex() + WaveGetLaneIndex() }; CallShader(0, p); lanes[0] = WaveGetLaneIndex();
        }"#;
    assert_eq!(listing(&options("lib_6_5"), text).matches("call i32 @dx.op.waveGetLaneIndex").count(), 2);
}

#[test]
fn a_known_element_of_a_library_s_unbounded_array_has_a_constant_address() {
    let text = r#"Texture2D all[] : register(t0); struct P { float4 colour; };
        [shader("miss")] void sky(inout P p) { p.colour = all[2].Load(0); }"#;
    assert!(listing(&options("lib_6_6"), text).contains("%dx.types.Handle* getelementptr inbounds ([0 x "));
}
