//! Compares pairs of shaders that hlslc compiles.

use expect_test::{Expect, expect};
use hlslc::{Options, Source};

fn compile(profile: &str, text: &str) -> Vec<u8> {
    let mut options = Options::new(profile.parse().unwrap());
    options.ieee_strict = true;
    hlslc::compile(Source::new("a.hlsl", text), &options).unwrap().bytes
}

/// The two shaders are `text` with each of `parts` in place of `@`.
fn check(profile: &str, text: &str, parts: [&str; 2], expected: Expect) {
    let [first, second] = parts.map(|part| compile(profile, &text.replace('@', part)));
    expected.assert_eq(hlslc_diff::compare(&first, &second).to_string().lines().next().unwrap());
}

const PIXEL: &str = "Texture2D t; SamplerState s; int n; float4 main(float4 a : A, float4 b : B) : SV_Target { @ }";

#[test]
fn reassociation_is_no_difference() {
    let parts = ["return frac(100 * (a * b + a * b.x));", "return frac((100 * a) * (b + b.x));"];
    check("ps_5_0", PIXEL, parts, expect!["no difference in 40 trials, which took 0 of 0 arms of branches"]);
}

#[test]
fn a_small_change_of_a_constant_is_a_difference() {
    check(
        "ps_5_0",
        PIXEL,
        ["return a * 3.14159;", "return a * 3.1425;"],
        expect!["different: output SV_TARGET0.x in invocation 0 is 1.881473 in the first and 1.8820179 in the second"],
    );
}

#[test]
fn a_branch_on_a_rare_value_is_taken() {
    let parts = ["[branch] if (n == 7341) return a; return b;", "[branch] if (n == 7341) return -a; return b;"];
    check(
        "ps_5_0",
        PIXEL,
        parts,
        expect![
            "different: output SV_TARGET0.x in invocation 0 is -0.7173358 in the first and 0.7173358 in the second"
        ],
    );
}

#[test]
fn a_distant_bound_is_reached() {
    check(
        "ps_5_0",
        PIXEL,
        ["return min(a, 1000);", "return min(a, 2000);"],
        expect!["different: output SV_TARGET0.z in invocation 0 is 1000.0 in the first and 2000.0 in the second"],
    );
}

#[test]
fn every_instance_of_a_geometry_shader_runs() {
    let text = "struct V { uint face : FACE; }; [instance(6)] [maxvertexcount(1)]
        void main(point V v[1], uint i : SV_GSInstanceID, inout PointStream<V> s) { V o = { @ }; s.Append(o); }";
    check(
        "gs_5_0",
        text,
        ["i", "i & 3"],
        expect!["different: output FACE0.x in invocation 0 is 4 in the first and 0 in the second"],
    );
}

#[test]
fn distant_thread_groups_run() {
    let text = "RWBuffer<uint> u; [numthreads(8, 1, 1)] void main(uint i : SV_DispatchThreadID) { u[i] = @; }";
    check(
        "cs_5_0",
        text,
        ["i", "i & 255"],
        expect!["different: u0[386848] at byte 0 is 386848 in the first and 32 in the second"],
    );
}

#[test]
fn a_register_has_one_type_whatever_its_name() {
    let text = "@; SamplerState s; float4 main(float3 a : A) : SV_Target { return MAP.Sample(s, a); }";
    let parts = ["#define MAP cube\nTextureCube cube", "#define MAP volume\nTexture3D volume"];
    check(
        "ps_5_0",
        text,
        parts,
        expect![
            "different: the type of 'cube' is (TextureCube, Float, 0, ResourceFlags(0x0)) in the first and (Texture3D, Float, 0, ResourceFlags(0x0)) in the second"
        ],
    );
}

#[test]
fn a_texture_shows_where_it_is_sampled() {
    check(
        "ps_5_0",
        PIXEL,
        ["return t.Sample(s, a.xy);", "return t.Sample(s, a.xy, int2(0, 1));"],
        expect![
            "different: output SV_TARGET0.x in invocation 0 is 0.8235228 in the first and 0.99996716 in the second"
        ],
    );
}

#[test]
fn a_shader_that_hangs_only_now_and_then_does_not_pass() {
    check(
        "ps_5_0",
        PIXEL,
        ["return a;", "[loop] while (n == 5 && a.x < 2) a.x *= 0.5; return a;"],
        expect!["cannot tell: in trial 52 the first shader ends at once, and the second runs on"],
    );
}

#[test]
fn an_input_shows_where_it_is_evaluated() {
    let parts = ["return EvaluateAttributeAtSample(a, 1);", "return EvaluateAttributeAtSample(a, 2);"];
    let expected = expect![
        "different: output SV_TARGET0.x in invocation 0 is 0.6062846 in the first and 0.63573533 in the second"
    ];
    check("ps_5_0", PIXEL, parts, expected);
}

#[test]
fn bindings_are_part_of_the_interface() {
    let text = "Buffer<float4> b : register(@); float4 main() : SV_Target { return b[0]; }";
    check(
        "ps_5_0",
        text,
        ["t0", "t1"],
        expect!["different: the register of 'b' is t0 in the first and t1 in the second"],
    );
}

#[test]
fn threads_meet_in_shared_memory() {
    let text = "RWStructuredBuffer<uint> u; groupshared uint g[8];
        [numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex)
        { g[i] = i; GroupMemoryBarrierWithGroupSync(); u[i] = @; }";
    check(
        "cs_5_0",
        text,
        ["g[7 - i]", "i ^ 7"],
        expect!["no difference in 48 trials, which took 0 of 0 arms of branches"],
    );
    check(
        "cs_5_0",
        text,
        ["g[7 - i]", "g[i]"],
        expect!["different: u0[0] at byte 0 is 7 in the first and 0 in the second"],
    );
}

#[test]
fn a_strip_ends_where_it_is_cut() {
    let text = "struct V { float4 p : SV_Position; };
        [maxvertexcount(2)] void main(line V v[2], inout LineStream<V> s) { s.Append(v[0]); @ s.Append(v[1]); }";
    check(
        "gs_5_0",
        text,
        ["", "s.RestartStrip();"],
        expect!["different: the cut before vertex 1 of stream 0 in invocation 0 is 0 in the first and 1 in the second"],
    );
}

#[test]
fn the_largest_tessellation_factor_clamps() {
    let text = "struct Empty {}; float f; struct Factors { float edges[2] : SV_TessFactor; };
        Factors factors() { Factors all = { @, 1 }; return all; }
        [domain(\"isoline\")] [partitioning(\"integer\")] [outputtopology(\"line\")] [outputcontrolpoints(1)]
        [patchconstantfunc(\"factors\")] [maxtessfactor(3.0)]
        float main(InputPatch<Empty, 5> patch) : A { return 0; }";
    check(
        "hs_5_0",
        text,
        ["min(f, 3)", "f"],
        expect!["no difference in 48 trials, which took 0 of 0 arms of branches"],
    );
    let module = hlslc_diff::lift(&compile("hs_5_0", &text.replace('@', "f"))).unwrap();
    assert_eq!(module.interface.properties.tessellation.input_control_points, 5);
}

#[test]
fn a_status_is_all_ones_or_zero() {
    let start = "uint status; t.Load(n, 0, status);";
    let parts = ["return status;", "return CheckAccessFullyMapped(status) ? 0xffffffffu : 0u;"];
    check(
        "ps_5_0",
        &PIXEL.replace('@', &format!("{start} @")),
        parts,
        expect!["no difference in 48 trials, which took 0 of 0 arms of branches"],
    );
}

#[test]
fn costs_count_each_trip_of_a_loop() {
    let [few, many] = [2, 12].map(|trips| {
        compile("ps_5_0", &PIXEL.replace('@', &format!("[loop] for (int i = 0; i < {trips}; ++i) a *= a; return a;")))
    });
    let [few, many] = hlslc_diff::costs([&few, &many]).unwrap().map(|cost| cost.executed.unwrap());
    assert!(many - few >= 30.0 && (many - few) % 10.0 == 0.0, "{few} and {many}");
}

#[test]
fn costs_count_direct3d9_instructions_too() {
    let [few, many] = [2, 12].map(|trips| {
        let body = format!("[loop] for (int i = 0; i < {trips}; ++i) a *= a; return a;");
        compile("ps_3_0", &format!("float4 main(float4 a : TEXCOORD) : COLOR {{ {body} }}"))
    });
    let [few, many] = hlslc_diff::costs([&few, &many]).unwrap();
    // A trip is the product and the `endrep`.
    assert_eq!((many.executed.unwrap() - few.executed.unwrap(), many.temporaries), (20.0, Some(1)));
}
