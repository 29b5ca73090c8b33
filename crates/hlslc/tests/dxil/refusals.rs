//! What Microsoft's validator would refuse is an error, as nothing checks a signed container again.

use crate::{assert_refused, compile, options};

/// Each case is the declarations of a shader, the body of its `main`, and a part of the error.
#[track_caller]
fn assert_bodies_refused(profile: &str, cases: &[(&str, &str, &str)]) {
    for (declarations, body, reason) in cases {
        assert_refused(profile, &[(&shader(declarations, body), reason)]);
    }
}

fn shader(declarations: &str, body: &str) -> String {
    format!("{declarations} float4 main(float4 p : P) : SV_Target {{ {body} return p; }}")
}

#[test]
fn a_loop_needs_an_exit() {
    let (view, reason) = ("RWBuffer<uint> u;", "no loop without an exit");
    assert_bodies_refused(
        "ps_6_0",
        &[
            ("", "for (;;) p += 1;", reason),
            ("", "while (true) { if (p.x > 1) discard; p *= 2; }", reason),
            (view, "for (uint i = 3; i >= 0; i--) u[i] = 1;", reason),
            (view, "for (uint i = 0; i < p.x; i++) if (p.y > 0) while (true) u[i] = WaveActiveSum(i);", reason),
        ],
    );
    let halved = "float halved(float x) { for (;;) { if (x < 1) return x; x /= 2; } }";
    compile(&options("ps_6_0"), &shader(halved, "for (;;) { p.x += halved(p.y); if (p.x > 9) return 0; }"));
}

#[test]
fn what_is_not_set_is_no_coordinate_and_is_not_stored() {
    assert_bodies_refused(
        "ps_6_0",
        &[
            ("Texture2D t;", "uint2 at; p = t[at];", "a coordinate is not set"),
            ("RWBuffer<float> u;", "float x; u[0] = x;", "not set is written"),
            ("RWByteAddressBuffer u;", "uint x; u.Store(0, x);", "not set is written"),
        ],
    );
    compile(&options("ps_6_0"), &shader("RWBuffer<uint> u;", "uint at; InterlockedAdd(u[at], 1);"));
    assert_refused("vs_6_0", &[("void main(out float4 p : SV_Position) { p.xy = 1; }", "not all components")]);
}

#[test]
fn some_operations_need_a_group_or_a_quad() {
    assert_bodies_refused("ps_6_0", &[("", "AllMemoryBarrier();", "no thread group")]);
    assert_refused("vs_6_0", &[("float main(float x : X) : X { return QuadReadAcrossX(x); }", "no quads")]);
}

#[test]
fn texels_must_suit_the_operation() {
    let (wide, raw) = ("no sampling of 64-bit texels", "unsigned scalars");
    assert_bodies_refused(
        "ps_6_7",
        &[
            ("Texture2D<double> t; SamplerState s;", "p = t.Sample(s, p.xy);", wide),
            ("Texture2D<uint64_t> t; SamplerState s;", "p = t.Gather(s, p.xy);", wide),
            ("Texture2D<float> t; SamplerState s;", "p = t.GatherRaw(s, p.xy);", raw),
            ("Texture2D<uint2> t; SamplerState s;", "p = t.GatherRaw(s, p.xy);", raw),
            ("RWTexture2D<uint2> u;", "InterlockedAdd(u[p.xy].x, 1);", "scalar"),
        ],
    );
    compile(&options("ps_6_7"), &shader("Texture2D<uint64_t> t; SamplerState s;", "p = t.GatherRaw(s, p.xy);"));
    assert_bodies_refused("ps_6_5", &[("RWStructuredBuffer<uint64_t> u;", "InterlockedAdd(u[0], 1ull);", "6.6")]);
}

#[test]
fn inputs_must_suit_what_is_asked_of_them() {
    let inner = "float main(uint c : SV_InnerCoverage) : SV_Target { return c + IsHelperLane(); }";
    let view = "float main(uint v : SV_ViewID, float rows[32] : R) : SV_Target { return v + rows[1]; }";
    assert_refused(
        "ps_6_5",
        &[
            ("float4 main(float4 p : SV_Position) : SV_Target { return EvaluateAttributeCentroid(p); }", "SV_Position"),
            (
                "float main(nointerpolation float x : X) : SV_Target { return EvaluateAttributeCentroid(x); }",
                "not interpolated",
            ),
            (inner, "needs Shader Model 6.6"),
            (view, "a row free for SV_ViewID"),
            ("float main(min16uint f : SV_IsFrontFace) : SV_Target { return f; }", "must be a uint"),
            ("min16uint main() : SV_Coverage { return 1; }", "must be a uint"),
            ("float main(uint a : SV_Coverage, uint b : SV_Coverage) : SV_Target { return a + b; }", "more than once"),
        ],
    );
    compile(&options("ps_6_6"), inner);
    compile(&options("ps_6_5"), &view.replace("32", "31"));
}

#[test]
fn a_patch_needs_a_control_point() {
    let text = r#"
        struct Factors { float edges[2] : SV_TessFactor; };
        Factors factors() { return (Factors)1; }
        [domain("isoline")] [partitioning("integer")] [outputtopology("line")] [patchconstantfunc("factors")]
        [outputcontrolpoints(0)] float main() : X { return 1; }"#;
    assert_refused("hs_6_0", &[(text, "outputcontrolpoints")]);
}
