//! Shaders near the limits of their profiles.

use expect_test::expect;

use crate::{check, listing};

#[test]
fn many_samples_fit_the_registers_and_the_dependent_reads() {
    let text = "sampler s; float2 at[24]; float4 main(float2 uv : TEXCOORD) : COLOR {
        float4 taps[24], sum = 0;
        for (int i = 0; i < 24; i++) taps[i] = tex2D(s, uv + at[i]);
        for (int j = 0; j < 24; j++) sum += taps[j];
        return sum; }";
    assert_eq!(listing("ps_2_0", text).unwrap().matches("texld").count(), 24);
}

#[test]
fn a_shader_over_a_limit_is_told_the_count_and_the_limit() {
    let text = "float4 main(float4 a : TEXCOORD) : COLOR { for (int i = 0; i < 70; i++) a *= a; return a; }";
    check(
        "ps_2_0",
        text,
        expect![
            "a.hlsl(1,8): error X5608: Compiled shader code uses too many arithmetic instruction slots (71). Max. allowed by the target (ps_2_0) is 64.\na.hlsl(1,73): note: this line takes about 100% of the instructions"
        ],
    );
    let text = "sampler s; float4 main(float4 a : TEXCOORD) : COLOR { for (int i = 0; i < 5; i++) a = tex2D(s, a.xy); return a; }";
    check(
        "ps_2_0",
        text,
        expect![
            "a.hlsl(1,19): error X5426: Compiled shader code uses too many levels of dependent texture reads (4). Max. allowed by the target (ps_2_0) is 3."
        ],
    );
}

/// A pixel shader with a sampler `s`, a `texel`, a `radius`, and a `sum` that it returns.
fn filter(body: &str) -> String {
    let head = "sampler s; float2 texel; float radius; float4 main(float2 uv : TEXCOORD) : COLOR";
    listing("ps_2_0", &format!("{head} {{ float4 sum = 0; {body} return sum; }}")).unwrap()
}

#[test]
fn each_tap_of_a_filter_takes_one_instruction_for_its_place() {
    let filters = [
        ("for (int y = -2; y < 4; y++) for (int x = -2; x < 3; x++) sum += tex2D(s, uv + float2(x, y) * texel);", 30),
        ("for (int y = -2; y < 4; y++) for (int x = -2; x < 3; x++) sum += tex2D(s, uv + float2(x, y) / 512);", 30),
        ("for (int i = 1; i <= 30; i++) sum += tex2D(s, uv + i * texel * radius);", 30),
        ("for (int i = 1; i <= 15; i++) sum += tex2D(s, uv + texel * i) + tex2D(s, uv - texel * i);", 30),
        ("for (int i = 0; i < 30; i++) sum += tex2D(s, uv + radius * float2(cos(i), sin(i)) * i);", 30),
    ];
    for (body, taps) in filters {
        assert_eq!(filter(body).matches("texld").count(), taps, "{body}");
    }
}

#[test]
fn two_reductions_take_their_samples_in_turn() {
    let body = "float4 low = 1; for (int i = 0; i < 13; i++) low = min(low, tex2D(s, uv + i * texel));
        for (int j = 0; j < 13; j++) sum = max(sum, tex2D(s, uv + j * texel)); sum -= low;";
    assert_eq!(filter(body).matches("texld").count(), 13);
}

#[test]
fn any_of_a_vector_is_one_dot_product() {
    check(
        "ps_2_0",
        "float4 k; float4 main(float4 a : TEXCOORD) : COLOR { return any(a - k); }",
        expect![[r#"
        def c1, 0, 0, 1, 0
        dcl t0
        add r0, t0, -c0
        dp4 r0.x, r0, r0
        cmp r0, -r0.x, c1.w, c1.z
        mov oC0, r0
    "#]],
    );
}

#[test]
fn sines_become_a_series_only_where_they_would_not_fit() {
    assert_eq!(filter("sum = sin(uv.xyxy * float4(1, 2, 3, 4));").matches("sincos").count(), 4);
    assert!(!filter("sum = sin(uv.xyxy * float4(1, 2, 3, 4)); sum *= cos(sum);").contains("sincos"));
}

#[test]
fn trips_that_can_break_share_their_registers() {
    let text = "float4 lights[24]; float4 main(float4 normal : POSITION) : POSITION {
        float4 sum = 0;
        [unroll] for (int i = 0; i < 16; i++) { if (lights[i].w < 0) break; sum += lights[i] * dot(normal, lights[i + 1]); }
        return sum; }";
    assert_eq!(listing("vs_2_0", text).unwrap().matches("dp4").count(), 16);
}

#[test]
fn branches_that_would_nest_too_deep_are_flattened() {
    let arms: String = (0..30).map(|arm| format!("[branch] if (a.x < {arm}) {{ a *= k[{arm}]; ")).collect();
    let text =
        format!("float4 k[30]; float4 main(float4 a : TEXCOORD) : COLOR {{ {arms} {} return a; }}", "}".repeat(30));
    assert_eq!(listing("ps_3_0", &text).unwrap().matches("endif").count(), 23);
}

#[test]
fn a_loop_that_samples_runs_outside_its_branch() {
    let text = "sampler s; float4 main(float4 a : TEXCOORD) : COLOR {
        if (a.z > 0) [loop] for (int i = 0; i < 3; i++) a = tex2D(s, a.xy);
        return a; }";
    check(
        "ps_3_0",
        text,
        expect![[r#"
        defi i0, 3, 0, 0, 0
        dcl_texcoord v0
        dcl_2d s0
        mov r0, v0
        rep i0
          texld r0, r0, s0
        endrep
        cmp oC0, -v0.z, v0, r0
    "#]],
    );
}

#[test]
fn a_highlight_is_one_instruction_before_model_3() {
    let text = "float4 light, halfway; float4 main(float4 normal : NORMAL) : POSITION {
        return lit(dot(normal, light), dot(normal, halfway), 20).z; }";
    check(
        "vs_1_1",
        text,
        expect![[r#"
        def c2, 20, 0, 0, 0
        dcl_normal v0
        dp4 r0.x, v0, c0
        dp4 r0.y, v0, c1
        mov r0.z, c2.x
        lit r0.z, r0.xyyz
        mov oPos, r0.z
    "#]],
    );
    assert!(!listing("vs_3_0", text).unwrap().contains("lit "));
    assert!(listing("vs_2_0", &text.replace("dot(normal, halfway)", "-normal.x")).unwrap().contains("lit "));
}

#[test]
fn a_masked_power_keeps_an_exponent_that_lit_would_limit() {
    let text = "float4 main(float2 p : POSITION) : POSITION { return p.x > 0 && p.y > 0 ? pow(p.y, 500) : 0; }";
    assert!(!listing("vs_2_0", text).unwrap().contains("lit "));
}

#[test]
fn products_that_many_samples_share_are_computed_again() {
    let taps: String =
        (0..200).map(|i| format!("v += tex2D(s, p.xy * u[{}].xy + u[{}].zw);", i % 64, i / 64)).collect();
    let text = format!(
        "float4 u[64]; sampler s; float4 main(float4 p : TEXCOORD) : COLOR {{ float4 v = 0; {taps} return v; }}"
    );
    assert_eq!(listing("ps_3_0", &text).unwrap().matches("texld").count(), 200);
}

#[test]
fn a_sampler_past_the_last_register_is_named() {
    let text = "sampler2D s : register(s17); float4 main(float2 a : TEXCOORD) : COLOR { return tex2D(s, a); }";
    check("ps_3_0", text, expect!["a.hlsl(1,11): error X4509: 's' names a register past the 16 that ps_3_0 has"]);
}
