//! What shaders compile to for shader models 1 to 3 and for level 9.

mod constants;
mod flow;
mod level9;
mod limits;

use expect_test::{Expect, expect};
use hlslc::{Dialect, Options, Source};

fn listing(profile: &str, text: &str) -> Result<String, String> {
    let output = hlslc::compile(Source::new("a.hlsl", text), &Options::new(profile.parse().unwrap()));
    Ok(hlslc::disassemble(&output.map_err(|error| error.to_string())?.bytes).unwrap())
}

/// Shows the code, or the error.
fn check(profile: &str, text: &str, expected: Expect) {
    let code = |listing: String| {
        let lines = listing.lines().filter(|line| !line.starts_with("//") && !line.is_empty()).skip(1);
        lines.map(|line| format!("{}\n", &line[2..]).replacen("  ", "", usize::from(!line.contains('+')))).collect()
    };
    expected.assert_eq(&listing(profile, text).map_or_else(|error| error, code));
}

/// Shows the comments from one heading to another.
fn check_comments(profile: &str, text: &str, [from, to]: [&str; 2], expected: Expect) {
    let listing = listing(profile, text).unwrap();
    let lines = listing.lines().skip_while(|line| !line.contains(from)).take_while(|line| !line.contains(to));
    expected.assert_eq(&lines.filter(|line| line.len() > 2).map(|line| format!("{line}\n")).collect::<String>());
}

#[test]
fn a_branch_is_flattened_where_there_are_none() {
    let text = "float4 k; float4 main(float4 a : TEXCOORD) : COLOR { if (a.x < 0) return k; return a * 2; }";
    check(
        "ps_2_0",
        text,
        expect![[r#"
        def c1, 0, 0, 0, 2
        dcl t0
        mul r0, t0, c1.w
        cmp r0, t0.x, r0, c0
        mov oC0, r0
    "#]],
    );
}

#[test]
fn a_vertex_shader_blends_in_place_of_choosing() {
    check(
        "vs_2_0",
        "float4 main(float4 a : POSITION, float4 b : NORMAL) : POSITION { return a.x < b.x ? a : 0; }",
        expect![[r#"
        dcl_position v0
        dcl_normal v1
        mov r0.x, v1
        slt r0.x, v0.x, r0.x
        mul oPos, r0.x, v0
    "#]],
    );
}

#[test]
fn uniforms_drive_static_flow_control() {
    let text = "bool on; int n; float4 main(float4 a : POSITION) : POSITION {
        [branch] if (on) for (int i = 0; i < n; i++) a *= a;
        return a; }";
    check(
        "vs_2_0",
        text,
        expect![[r#"
        dcl_position v0
        if b0
          mov r0, v0
          rep i0
            mul r0, r0, r0
          endrep
          mov oPos, r0
        else
          mov oPos, v0
        endif
    "#]],
    );
}

#[test]
fn a_counted_loop_can_break() {
    let text = "float4 main(float4 a : TEXCOORD) : COLOR { for (int i = 0; i < 255; i++) { if (a.x > 9) break; a *= a.y; } return a; }";
    check(
        "ps_3_0",
        text,
        expect![[r#"
        def c0, 9, 0, 0, 0
        defi i0, 255, 0, 0, 0
        dcl_texcoord v0
        mov r0, v0
        rep i0
          break_lt c0.x, r0.x
          mul r0, r0, r0.y
        endrep
        mov oC0, r0
    "#]],
    );
}

#[test]
fn indexes_that_are_computed_together_are_loaded_together() {
    let text = "float4 bones[20]; float4 main(int2 i : BLENDINDICES) : POSITION { i *= 2; return bones[i.x] + bones[i.y + 1]; }";
    check(
        "vs_2_0",
        text,
        expect![[r#"
        def c20, 2, 0, 0, 0
        dcl_blendindices v0
        mul r0.xy, v0, c20.x
        mova a0.xy, r0
        mov r0, c0[a0.x]
        add oPos, r0, c1[a0.y]
    "#]],
    );
}

#[test]
fn a_swizzle_that_ps_2_0_lacks_is_split() {
    check(
        "ps_2_0",
        "float4 main(float4 a : TEXCOORD) : COLOR { return a.yxzw * a; }",
        expect![[r#"
        dcl t0
        mul r0.zw, t0, t0
        mul r0.xy, t0.y, t0.x
        mov oC0, r0
    "#]],
    );
}

#[test]
fn half_is_partial_precision() {
    check(
        "ps_3_0",
        "half4 main(half4 a : TEXCOORD, float2 at : VPOS) : COLOR { return a * a + (half)frac(at.x); }",
        expect![[r#"
        dcl_texcoord v0
        dcl vPos.xy
        frc r0.x, vPos.x
        mad_pp oC0, v0, v0, r0.x
    "#]],
    );
}

#[test]
fn what_a_profile_lacks_is_an_error() {
    let text = "float4 main(float4 a : POSITION) : POSITION { if (a.x < 0) discard; return a; }";
    check(
        "vs_2_0",
        text,
        expect!["a.hlsl(1,60): error X4532: cannot map expression to vs_2_0 instruction set: it has no discard"],
    );
    check(
        "ps_2_0",
        "float4 main(float4 a : TEXCOORD) : COLOR { return ddx(a); }",
        expect!["a.hlsl(1,51): error X4532: cannot map expression to ps_2_0 instruction set: it has no 'ddx_coarse'"],
    );
    check(
        "ps_2_0",
        "float4 main(float4 a : NORMAL) : COLOR { return a; }",
        expect!["a.hlsl(1,24): error X4502: semantic 'NORMAL0' is not a valid ps_2_0 input"],
    );
    check(
        "vs_2_0",
        "float4 main(float4 a : POSITION) : COLOR { return a; }",
        expect!["a.hlsl(1,8): error X4541: vertex shader must minimally write all four components of POSITION"],
    );
    check(
        "ps_1_1",
        "float4 main(float4 a : COLOR) : COLOR { return frac(a); }",
        expect!["a.hlsl(1,48): error X4532: cannot map expression to ps_1_1 instruction set: it has no 'frac'"],
    );
    check(
        "ps_4_0_level_9_1",
        "int k; float4 main() : SV_Target { return k & 5; }",
        expect!["a.hlsl(1,45): error X3535: bitwise operations are not supported on ps_4_0_level_9_1"],
    );
}

#[test]
fn version_1_uses_its_modifiers_and_pairs_colour_with_alpha() {
    let text = "sampler s; float4 main(float2 uv : TEXCOORD1, float4 c : COLOR) : COLOR {
        float4 t = tex2D(s, uv); return float4(t.rgb * c.rgb * 2, 1 - t.a); }";
    check(
        "ps_1_1",
        text,
        expect![[r#"
        tex t1
        mul_x2 r0.xyz, t1, v0
        + mov r0.w, 1-t1
    "#]],
    );
}

#[test]
fn ps_1_4_computes_coordinates_in_a_first_phase() {
    let text = "sampler a, b; float4 main(float2 uv : TEXCOORD) : COLOR { return tex2D(a, tex2D(b, uv).xy * 0.25); }";
    check(
        "ps_1_4",
        text,
        expect![[r#"
        texld r1, t0
        mov_d4 r5.xy, r1
        mov r5.z, r5.x
        phase
        texld r0, r5
    "#]],
    );
}

#[test]
fn ps_1_1_clips_and_chooses_by_alpha() {
    let text = "sampler s; float4 main(float2 uv : TEXCOORD0, float3 plane : TEXCOORD1, float4 c : COLOR) : COLOR {
        clip(plane); float4 t = tex2D(s, uv); return t.a > 0.5 ? t : c; }";
    check(
        "ps_1_1",
        text,
        expect![[r#"
        tex t0
        texkill t1
        mov r0.w, t0
        cnd r0, r0.w, t0, v0
    "#]],
    );
    check(
        "ps_1_1",
        &text.replace("clip(plane)", "clip(c.a)"),
        expect![
            "a.hlsl(2,9): error X4532: cannot map expression to ps_1_1 instruction set: it can clip only by three texture coordinates as they are"
        ],
    );
}

#[test]
fn before_ps_1_4_a_sampler_takes_the_stage_that_its_coordinates_need() {
    let text = "sampler sky, bumps; float4 main(float2 uv : TEXCOORD0, row_major float3x3 frame : TEXCOORD1) : COLOR {
        return texCUBE(sky, mul(frame, tex2D(bumps, uv).rgb * 2 - 1)); }";
    check(
        "ps_1_1",
        text,
        expect![[r#"
        tex t0
        texm3x3pad t1, t0_bx2
        texm3x3pad t2, t0_bx2
        texm3x3tex t3, t0_bx2
        mov r0, t3
    "#]],
    );
    check(
        "ps_1_1",
        &text.replace("sampler sky", "sampler sky : register(s2)"),
        expect![
            "a.hlsl(2,16): error X4532: cannot map expression to ps_1_1 instruction set: a sampler is read with the coordinates of its own number"
        ],
    );
}

#[test]
fn an_index_is_truncated() {
    let text = |index| format!("float4 all[9]; float4 main(float4 a : COLOR) : POSITION {{ return all[{index}]; }}");
    check(
        "vs_3_0",
        &text("(int)a.x"),
        expect![[r#"
        def c9, 0, 2, -1, 0
        dcl_color v0
        dcl_position o0
        frc r0.x, v0_abs.x
        slt r0.y, v0.x, c9.x
        mad r0.y, r0.y, c9.y, c9.z
        mad r0.x, r0.y, r0.x, v0.x
        mova a0.x, r0.x
        mov o0, c0[a0.x]
    "#]],
    );
    check(
        "vs_3_0",
        &text("D3DCOLORtoUBYTE4(a).x"),
        expect![[r#"
            def c9, 255.001953, 0, 2, -1
            dcl_color v0
            dcl_position o0
            mul r0.x, v0.z, c9.x
            frc r0.y, r0_abs.x
            slt r0.z, r0.x, c9.y
            mad r0.z, r0.z, c9.z, c9.w
            mad r0.x, r0.z, r0.y, r0.x
            mova a0.x, r0.x
            mov o0, c0[a0.x]
        "#]],
    );
}

#[test]
fn an_output_is_written_once_its_lanes_are_ready() {
    let text = "float4x4 m; float4 main(float4 a : POSITION, out float2 depth : TEXCOORD) : POSITION {
        a = mul(a, m); depth = a.zw; return a; }";
    check(
        "vs_2_0",
        text,
        expect![[r#"
        dcl_position v0
        dp4 oPos.x, v0, c0
        dp4 oPos.y, v0, c1
        dp4 r0.x, v0, c2
        dp4 r0.y, v0, c3
        mov oT0.xy, r0
        mov oPos.zw, r0.xxxy
    "#]],
    );
}

#[test]
fn colour_outputs_leave_no_gap() {
    check(
        "ps_3_0",
        "void main(out float4 a : COLOR0, out float4 b : COLOR2) { a = b = 1; }",
        expect!["a.hlsl(1,49): error X4538: semantic 'COLOR2' needs every COLOR before it to be written"],
    );
}

#[test]
fn what_the_hardware_cannot_honour_is_refused() {
    let cases = [
        ("ps_2_0", "float u; float4 main() : COLOR { [branch] if (u > 0) return 1; return 0; }"),
        ("ps_2_0", "float u; float4 main() : COLOR { return u / 0; }"),
        ("ps_3_0", "float4 main(float2 face : VFACE) : COLOR { return face.x; }"),
        ("vs_3_0", "float4 main() : TEXCOORD { return 1; }"),
    ];
    expect![[r#"
        a.hlsl(1,43): error X3528: ps_2_0 has no such branch for [branch] (--relaxed allows it)
        a.hlsl(1,43): warning X4008: floating point division by zero
        a.hlsl(1,43): error X4579: NaN and infinity literals not allowed by shader model (/Gis allows them)
        a.hlsl(1,27): error X4502: semantic 'VFACE0' must be a scalar
        a.hlsl(1,8): error X4541: vertex shader must minimally write all four components of POSITION
    "#]]
    .assert_eq(&cases.map(|(profile, text)| listing(profile, text).unwrap_err() + "\n").concat());
}

#[test]
fn a_product_that_only_sums_read_is_fused_into_each() {
    let text = "float4 k; float4 main(float4 a : POSITION, float4 b : NORMAL, out float4 c : COLOR) : POSITION {
        float4 near = frac(a), far = frac(b); c = k * a + near; return k * a + far; }";
    check(
        "vs_2_0",
        text,
        expect![[r#"
        dcl_position v0
        dcl_normal v1
        frc r0, v0
        frc r1, v1
        mad oD0, c0, v0, r0
        mad oPos, c0, v0, r1
    "#]],
    );
}

#[test]
fn a_blend_never_subtracts_one_arm_from_the_other() {
    let text = "float4 main(float4 p : POSITION) : POSITION {
        float least = p.x > 0 ? p.x : 1e8;
        return p.z > 0 ? p.y : least;
    }";
    check(
        "vs_2_0",
        text,
        expect![[r#"
            def c0, 0, 100000000, 0, 0
            dcl_position v0
            slt r0.xy, c0.x, v0.xzzz
            mad r0.z, -r0.x, c0.y, c0.y
            mad r0.x, r0.x, v0.x, r0.z
            mad r0.x, -r0.y, r0.x, r0.x
            mad oPos, r0.y, v0.y, r0.x
        "#]],
    );
}

#[test]
fn work_on_floats_is_not_fused_into_partial_precision() {
    let text = "float4 main(float4 v : TEXCOORD0, half h : TEXCOORD1) : COLOR {
        return float4((half)dot(v.xy, v.zw) + h, exp2((half)(log2(v.x) * v.y)), 0, 0);
    }";
    let listing = listing("ps_3_0", text).unwrap();
    assert!(listing.contains("dp2add ") && listing.contains("pow "), "{listing}");
}

#[test]
fn backwards_compatibility_makes_ps_2_0_of_version_1() {
    let mut options = Options::new("ps_1_1".parse().unwrap());
    options.dialect = Dialect::BackwardsCompatible;
    let source = Source::new("a.hlsl", "float4 main(float4 c : COLOR) : COLOR { return c * 3; }");
    let output = hlslc::compile(source, &options).unwrap();
    assert!(hlslc::disassemble(&output.bytes).unwrap().contains("ps_2_0"));
    expect!["warning X3561: with /Gec, ps_1_x is compiled as ps_2_0"].assert_eq(&output.warnings[0].to_string());
}

#[test]
fn a_mantissa_keeps_its_sign_and_reaches_one() {
    check(
        "vs_2_0",
        "float4 main() : POSITION { float2 e, m = frexp(float2(-6, 4), e); return float4(m, e); }",
        expect![[r#"
            def c0, -0.75, 1, 3, 2
            mov oPos, c0
        "#]],
    );
}

#[test]
fn a_static_struct_wraps_a_sampler() {
    let text = "struct Image { sampler2D pixels; float2 texel; }; sampler2D scene; static const Image image = { scene, 0.5, 0.25 };
        float4 near(Image from, float2 uv) { return tex2D(from.pixels, uv + from.texel); }
        float4 main(float2 uv : TEXCOORD) : COLOR { return near(image, uv); }";
    check(
        "ps_3_0",
        text,
        expect![[r#"
        def c0, 0.5, 0.25, 0, 0
        dcl_texcoord v0.xy
        dcl_2d s0
        add r0.xy, v0, c0
        texld oC0, r0, s0
    "#]],
    );
}

#[test]
fn ps_2_b_samples_with_gradients_and_minimum_precision_is_full() {
    check(
        "ps_2_b",
        "sampler s; min16float4 main(float2 a : TEXCOORD) : COLOR { return tex2D(s, a, a, a); }",
        expect![[r#"
            dcl t0.xy
            dcl_2d s0
            texldd r0, t0, s0, t0, t0
            mov oC0, r0
        "#]],
    );
}

#[test]
fn a_cosine_of_0_gives_no_highlight_and_0_has_no_direction() {
    let text =
        "float4 main() : COLOR { return float4(lit(0, 0.5, 2).z, lit(1, 0.5, 2).z, normalize(0.0), normalize(-3.0)); }";
    check(
        "ps_3_0",
        text,
        expect![[r#"
        def c0, 0, 0.25, -1, 0
        mov oC0, c0.xyxz
    "#]],
    );
}

#[test]
fn a_double_or_a_uint_of_unknown_sign_is_refused() {
    let error = |body: &str| {
        let text = format!("int n; uint m; float4 a[3]; float4 main(float4 p : TEXCOORD) : COLOR {{ {body} }}");
        listing("ps_3_0", &text).err().map(|error| error.split("error ").nth(1).unwrap()[..6].to_owned())
    };
    for body in [
        "return (uint)n;",
        "return m < n;",
        "return (uint)(p.x * 3);",
        "switch (n) { case 1: p = 0; break; } return p;",
    ] {
        assert_eq!(error(body).as_deref(), Some("X3548:"), "{body}");
    }
    assert_eq!(error("return (float)(double)p.x;").as_deref(), Some("X3684:"));
    for body in
        ["return (uint)abs(n);", "if (n > 0) return (uint)n; return 0;", "return a[p.x];", "int i = m; return (uint)i;"]
    {
        assert_eq!(error(body), None, "{body}");
    }
}
