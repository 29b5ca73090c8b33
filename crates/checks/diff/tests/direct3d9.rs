//! Comparing Direct3D 9 bytecode, and through that what hlslc makes for it.

use hlslc::{Options, Source};
use hlslc_diff::{Verdict, compare, compare_level9};

fn compile(profile: &str, text: &str) -> Vec<u8> {
    hlslc::compile(Source::new("a.hlsl", text), &Options::new(profile.parse().unwrap())).unwrap().bytes
}

fn check(verdict: Verdict) {
    assert!(matches!(verdict, Verdict::Same { .. }), "{verdict}");
}

#[test]
fn uniforms_are_matched_by_name_whatever_their_registers() {
    let text = |result| format!("bool on; float4 a, b; float4 main() : COLOR {{ if (on) return {result}; return a; }}");
    check(compare(&compile("ps_2_0", &text("b")), &compile("ps_3_0", &text("b").replace("if (", "[branch] if ("))));
    assert!(matches!(compare(&compile("ps_2_0", &text("b")), &compile("ps_3_0", &text("-b"))), Verdict::Different(_)));
}

/// Each is the body of a function of `a`, `k`, `n` and `list`.
const BODIES: [&str; 17] = [
    "return a.x < k.y && a.z != 0 || a.w >= 1 ? a.wzxy : k;",
    "return trunc(a) + floor(k) + ceil(a.yxwz) + sign(a);",
    "return int4(a * 3) / (abs(n) + 1) + int4(k * 5) % 3;",
    "uint4 u = abs(a) * 7; return u / 4 + u % 8 + u / 3;",
    "return float4(normalize(a.zxy), dot(a.xy, k.zw) + k.x);",
    "float s, c; sincos(a.x, s, c); return float4(s, c, sin(a.y), tan(k.x / 100));",
    "return saturate(pow(abs(a) + 1, k.x / 50)) + sqrt(abs(k)) + fmod(a, 3);",
    "return list[clamp(n, 0, 8)] * list[clamp(n + 2, 0, 8)].yxzw;",
    "const float table[5] = { 1, 4, 9, 16, 25 }; return table[clamp(n, 0, 4)] * a;",
    "switch (abs(n)) { case 1: case 2: a += k; break; case 3: return k; default: a = -a; break; } return a;",
    "for (int i = 0; i < 4; i++) { if (a[i] < 0) continue; if (k[i] > 2) break; a.x += k[i]; } return a;",
    "return lerp(a.xxxy, k, a.w) + cross(a.xyz, k.zyx).xyzx + any(a > k);",
    "float2 exponent, mantissa = frexp(a.xy, exponent); return (abs(mantissa) * exp2(exponent)).xyxy;",
    "float big = a.x > 0 ? a.x : k.x * 1e9; return a.y > 0 ? frac(a.z) : min(big, 1e20);",
    "return all(int3(a.xyz) == int3(k.xyz)) + 2 * any(floor(a)) + 3 * a * k.x + 4 * a * k.x - 5 * a * k.x;",
    "return list[min(uint(a.x), 8)] + list[int(frac(a.y) * 2 - 0.9)];",
    "return a.x * float4(1, 2, 3, 4) + dot(k.xyz * float3(1, 2, 3), a.xyz) + dot(k.xyz * float3(1, 2, 3), a.wzy);",
];

#[test]
fn both_programs_of_a_level_9_shader_agree() {
    for body in BODIES {
        let shared = format!("float4 k; int n; float4 list[9]; float4 f(float4 a) {{ {body} }}");
        let vertex =
            format!("{shared} float4 main(float4 a : A, out float4 b : B) : SV_Position {{ b = f(a); return a; }}");
        let pixel =
            format!("{shared} float4 main(float4 p : SV_Position, float4 b : B) : SV_Target {{ return f(b); }}");
        for (profile, text) in [("vs", &vertex), ("ps", &pixel)] {
            for level in ["9_1", "9_3"] {
                let verdict = compare_level9(&compile(&format!("{profile}_4_0_level_{level}"), text));
                assert!(matches!(verdict, Verdict::Same { .. }), "{profile} {level}: {body}\n{verdict}");
            }
        }
    }
}

#[test]
fn vs_1_1_agrees_with_vs_3_0() {
    for body in BODIES.into_iter().filter(|body| !body.contains("sincos")) {
        let text = format!("float4 k; int n; float4 list[9]; float4 main(float4 a : POSITION) : POSITION {{ {body} }}");
        check(compare(&compile("vs_3_0", &text), &compile("vs_1_1", &text)));
    }
}

#[test]
fn version_1_pixel_shaders_agree_with_ps_2_0() {
    for result in [
        "t * c * 2",
        "lerp(t, u, c.a) + k",
        "float4(t.rgb * k.rgb, 1 - u.a)",
        "dot(t.xyz * 2 - 1, c.xyz * 2 - 1) * u",
        "t * k.y",
    ] {
        let text = format!(
            "sampler a, b; float4 k; float4 main(float2 p : TEXCOORD1, float2 q : TEXCOORD0, float4 c : COLOR) : COLOR {{
                float4 t = tex2D(a, p), u = tex2D(b, q); return saturate({result}); }}"
        );
        ["ps_1_1", "ps_1_4"]
            .iter()
            .for_each(|profile| check(compare(&compile("ps_2_0", &text), &compile(profile, &text))));
    }
}

#[test]
fn version_1_addresses_textures_as_ps_2_0_does() {
    let (all, later) = (["ps_1_1", "ps_1_3", "ps_1_4"], ["ps_1_3", "ps_1_4"]);
    let bodies: [(&str, &[&str]); 12] = [
        ("return max(abs(t * 2 - 1), k);", &["ps_1_4"]),
        ("clip(u); return t;", &all),
        ("return t.a > 0.5 ? t : k;", &all),
        ("return t.a < k.a ? t : k;", &all),
        ("return tex2D(b, t.ar);", &all),
        ("return tex2D(b, t.gb);", &all),
        ("return tex3D(b, t.rgb);", &later),
        ("return tex1D(ramp, dot(u, t.rgb));", &later),
        ("return tex2D(b, mul(float2x3(u, v), t.rgb));", &all),
        ("return texCUBE(b, mul(float3x3(u, v, w), t.rgb * 2 - 1));", &all),
        ("clip(t.rg - k.rg); return t;", &["ps_1_4"]),
        ("return tex2Dproj(b, p);", &["ps_1_4"]),
    ];
    let text = |body: &str, outputs: &str| {
        format!(
            "sampler a, b; sampler1D ramp; float4 k; float4 f(float4 p, float3 u, float3 v, float3 w, float4 t, inout float depth) {{ {body} }}
            float4 main(float4 p : TEXCOORD0, float3 u : TEXCOORD1, float3 v : TEXCOORD2, float3 w : TEXCOORD3 {outputs}) : COLOR {{
                float depth = 0; float4 color = f(p, u, v, w, tex2D(a, p.xy), depth); {} return saturate(color); }}",
            if outputs.is_empty() { "" } else { "z = depth;" }
        )
    };
    let depth = text("depth = dot(u, t.rgb) / dot(v, t.rgb); return k;", ", out float z : DEPTH");
    for (text, profiles) in
        bodies.map(|(body, profiles)| (text(body, ""), profiles)).into_iter().chain([(depth, &later[..])])
    {
        for profile in profiles {
            let verdict = compare(&compile("ps_2_0", &text), &compile(profile, &text));
            assert!(matches!(verdict, Verdict::Same { .. }), "{profile}: {text}\n{verdict}");
        }
    }
}

fn assemble(text: &str) -> Vec<u8> {
    hlslc::assemble(Source::new("a.asm", text)).unwrap().bytes
}

#[test]
fn a_bumped_sample_is_a_sample_at_bumped_coordinates() {
    let bumped = assemble("ps_1_1 \n tex t0 \n texbem t1, t0 \n mov r0, t1");
    let spelt =
        "ps_1_4 \n texld r0, t0 \n texcrd r1.xyz, t1 \n bem r1.xy, r1, r0 \n phase \n texld r1, r1 \n mov r0, r1";
    check(compare(&bumped, &assemble(spelt)));
    let lit = assemble("ps_1_1 \n tex t0 \n texbeml t1, t0 \n mov r0, t1");
    assert!(matches!(compare(&bumped, &lit), Verdict::Different(_)));
}

#[test]
fn an_indexed_output_is_each_of_its_registers_in_turn() {
    let start = "vs_3_0 \n dcl_position v0 \n dcl_texcoord0 o0 \n dcl_texcoord1 o1 \n defi i0, 2, 0, 1, 0 \n";
    let spelt = assemble(&format!("{start} mul o0, v0, c0 \n mul o1, v0, c1"));
    check(compare(&spelt, &assemble(&format!("{start} loop aL, i0 \n mul o0[aL], v0, c0[aL] \n endloop"))));
}

#[test]
fn a_loop_has_the_trips_of_its_count_start_and_step() {
    for (control, rows) in [("0, 2, 1", &[][..]), ("-3, 2, 1", &[]), ("3, 6, -2", &[6, 4, 2]), ("2, 1, 0", &[1, 1])] {
        let start = format!("vs_3_0 \n dcl_position v0 \n dcl_position o0 \n defi i0, {control}, 0 \n add r0, v0, c0");
        let shader = |body: &str| assemble(&format!("{start} \n {body} mov o0, r0"));
        let spelt: String = rows.iter().map(|row| format!("mad r0, r0, v0, c{row} \n")).collect();
        check(compare(&shader(&spelt), &shader("loop aL, i0 \n mad r0, r0, v0, c0[aL] \n endloop \n")));
    }
}

#[test]
fn shadows_and_guarded_loops_agree_at_level_9() {
    let shadow = "Texture2D t; SamplerComparisonState s;
        float4 main(float4 p : SV_Position, float3 at : AT) : SV_Target { return t.SampleCmpLevelZero(s, at.xy * 2, at.z); }";
    check(compare_level9(&compile("ps_4_0_level_9_1", shadow)));
    let guarded = "bool on; int n; float4 main(float4 a : A) : SV_Position { if (on) for (int i = 0; i < n; i++) a *= a; return a; }";
    check(compare_level9(&compile("vs_4_0_level_9_1", guarded)));
}

#[test]
fn a_loop_from_a_uniform_start_stays_a_loop() {
    let text = "int first; float4 list[9]; float4 main(float4 a : A) : SV_Position {
        for (int i = first; i < first + 3; i++) a += list[i]; return a; }";
    check(compare_level9(&compile("vs_4_0_level_9_3", text)));
}

#[test]
fn taps_and_packed_varyings_agree_at_level_9() {
    let text = "Texture2D t; SamplerState s; float2 texel; float4 main(float4 p : SV_Position, float2 a : A, float2 b : B) : SV_Target {
        float4 sum = 0;
        for (int y = -1; y <= 2; y++) for (int x = -1; x <= 2; x++) sum += t.Sample(s, b + float2(x, y) * texel) * (x + 3 * y);
        return sum + t.Sample(s, a + float2(0, 2)); }";
    check(compare_level9(&compile("ps_4_0_level_9_1", text)));
}

#[test]
fn a_count_past_an_array_gives_the_sum_of_the_whole_array() {
    let text = |body| format!("float4 a[4]; int n; float4 main(float4 p : POSITION) : POSITION {{ {body} return p; }}");
    for profile in ["vs_1_1", "vs_2_0", "vs_3_0"] {
        let bounded = compile(
            profile,
            &text("[unroll] for (int i = 0; i < 4; i++) if (i < n) { if (p.x > 0) p *= 2; p += a[i]; }"),
        );
        check(compare(
            &bounded,
            &compile(profile, &text("for (int i = 0; i < n; i++) { if (p.x > 0) p *= 2; p += a[i]; }")),
        ));
    }
}

#[test]
fn a_loop_that_cannot_be_left_idles_after_its_break() {
    let bodies = [
        "int i; for (i = 0; i < n; i++) { a = a.yzwx * 0.5; if (a.x > k) break; a += 1; } return a + i;",
        "[loop] for (int i = 0; i < 9; i++, a.w += 1) { if (a.y < k) continue; if (a.x > i) break; a.xy += a.zw; } return a;",
        "for (int i = 0; i < n; i++) { if (a.x > k) return a * i; a += 0.5; if (a.y > k) break; } return -a;",
        "for (int i = 0; i < n; i++) { for (int j = 0; j < 3; j++) { if (a.x > k) return j; a += 0.25; } } return a;",
        "for (int i = 0; i < n; i++) return k; return a;",
        "for (int i = 0; i < n; i++) { a += k; break; } return a;",
        "int i = 0; for (; i++ < 5;) { if (a.x > k) break; a += 1; } return a + i;",
    ];
    for body in bodies {
        let text = format!("float k; int n; float4 main(float4 a : POSITION) : POSITION {{ {body} }}");
        check(compare(&compile("vs_3_0", &text), &compile("vs_2_0", &text)));
    }
}

#[test]
fn the_trips_after_a_break_do_not_overflow_in_vs_2_0() {
    for the_loop in [
        "for (int i = 0; i < n; i++, t *= 2) { if (t > a.x) break; a.y += t; }",
        "for (int i = 0; i < 200; t *= 2, i++) { if (t > a.x) return a * t; a.y += t; }",
        "for (int i = 0; i < 200; i++) { if (i > a.x) break; a.y += exp2(i); }",
        "for (int i = 0; i < 200; t += exp2(i), i++) { if (t > a.x) break; a.y += t; }",
    ] {
        let text = format!(
            "int n; float4 main(float4 a : POSITION) : POSITION {{
            float t = 1; a.x = min(a.x, 9); [loop] {the_loop} return a * t; }}"
        );
        check(compare(&compile("vs_3_0", &text), &compile("vs_2_0", &text)));
    }
}

#[test]
fn the_unrolled_trips_after_an_exit_do_not_overflow() {
    for the_loop in [
        "[unroll(9)] for (int i = 0; i < a.w; i++) z *= z + 2;",
        "[unroll] for (int i = 0; i < 12; i++) { if (dot(z, z) > 4) break; z = z * z.yx + a.xy + 1; }",
        "[unroll] for (int i = 0; i < 12; i++) { if (a.z > 0) { if (dot(z, z) > 4) return z.xyxy; z = z * z + 1; } }",
    ] {
        let kept = format!(
            "float4 main(float4 a : POSITION) : POSITION {{
            a = clamp(a, -2, 2); float2 z = a.xy; {the_loop} return z.yxyx; }}"
        );
        let rolled = kept.replace("[unroll]", "[loop]").replace("[unroll(9)]", "[loop]");
        check(compare(&compile("vs_3_0", &rolled), &compile("vs_2_0", &kept)));
    }
}

#[test]
fn a_test_that_an_exit_skips_is_still_a_bool_when_it_is_blended() {
    let text = |attribute: &str| {
        format!(
            "float4 f(float4 a) {{ float3 z = a.xyz; {attribute} for (int i = 0; i < 3; i++) {{
                [unroll] for (int j = 0; j < 9; j++) z = z.yzx * 0.5 + a.zxy * z.x * 0.125;
                {attribute} for (int k = 0; k < 3; k++) if (a.w > z.y) return float4(z, 1); }} return z.xyxz; }}
            float4 main(float4 a : POSITION) : POSITION {{ return f(clamp(a, -2, 2)); }}"
        )
    };
    check(compare(&compile("vs_3_0", &text("[loop]")), &compile("vs_3_0", &text("[unroll]"))));
}
