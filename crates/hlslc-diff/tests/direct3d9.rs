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
    let text = |result| {
        format!("bool on; float4 a, b; float4 main() : COLOR {{ [branch] if (on) return {result}; return a; }}")
    };
    check(compare(&compile("ps_2_0", &text("b")), &compile("ps_3_0", &text("b"))));
    assert!(matches!(compare(&compile("ps_2_0", &text("b")), &compile("ps_3_0", &text("-b"))), Verdict::Different(_)));
}

/// Each is the body of a function of `a`, `k`, `n` and `list`.
const BODIES: [&str; 12] = [
    "return a.x < k.y && a.z != 0 || a.w >= 1 ? a.wzxy : k;",
    "return trunc(a) + floor(k) + ceil(a.yxwz) + sign(a);",
    "return int4(a * 3) / (abs(n) + 1) + int4(k * 5) % 3;",
    "uint4 u = abs(a) * 7; return u / 4 + u % 8 + u / 3;",
    "return float4(normalize(a.zxy), dot(a.xy, k.zw) + k.x);",
    "float s, c; sincos(a.x, s, c); return float4(s, c, sin(a.y), tan(k.x / 100));",
    "return saturate(pow(abs(a) + 1, k.x / 50)) + sqrt(abs(k)) + fmod(a, 3);",
    "return list[clamp(n, 0, 8)] * list[clamp(n + 2, 0, 8)].yxzw;",
    "const float table[5] = { 1, 4, 9, 16, 25 }; return table[clamp(n, 0, 4)] * a;",
    "switch (n) { case 1: case 2: a += k; break; case 3: return k; default: a = -a; break; } return a;",
    "for (int i = 0; i < 4; i++) { if (a[i] < 0) continue; if (k[i] > 2) break; a.x += k[i]; } return a;",
    "return lerp(a.xxxy, k, a.w) + cross(a.xyz, k.zyx).xyzx + any(a > k);",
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
