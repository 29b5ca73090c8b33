//! The second program of a level 9 shader, and its tables.

use expect_test::expect;

use crate::check_comments;

#[test]
fn level_9_maps_buffers_and_samplers_to_registers() {
    let text = "cbuffer B : register(b3) { float4 skipped, tint; int2 n; } Texture2D t : register(t5); SamplerState s : register(s2);
        float4 main(float4 p : SV_Position, float2 uv : UV) : SV_Target { return t.Sample(s, uv) * tint + n.y; }";
    check_comments(
        "ps_4_0_level_9_1",
        text,
        ["DX9 shader constant", "approximately"],
        expect![[r#"
            // Constant buffer to DX9 shader constant mappings:
            // Target Reg Buffer  Start Reg # of Regs        Data Conversion
            // ---------- ------- --------- --------- ----------------------
            // c0         cb3             1         1  ( FLT, FLT, FLT, FLT)
            // c1         cb3             2         1  ( FLT, INT, FLT, FLT)
            // Sampler/Resource to DX9 shader sampler mappings:
            // Target Sampler Source Sampler  Source Resource
            // -------------- --------------- ----------------
            // s0             s2              t5               
            // Level9 shader bytecode:
                ps_2_0
                dcl t0.xy
                dcl_2d s0
                texld r0, t0, s0
                mov r1.y, c1
                mad r0, r0, c0, r1.y
                mov oC0, r0
        "#]],
    );
}

#[test]
fn a_shadow_at_level_9_compares_with_the_third_coordinate() {
    let text = "Texture2D t; SamplerComparisonState s;
        float4 main(float4 p : SV_Position, float4 at : AT) : SV_Target { return t.SampleCmp(s, at.xy / at.w, at.z / at.w); }";
    check_comments(
        "ps_4_0_level_9_1",
        text,
        ["Note", "Resource Bindings"],
        expect![[r#"
        // Note: shader requires additional functionality:
        //       Comparison filtering for feature level 9
    "#]],
    );
    check_comments(
        "ps_4_0_level_9_1",
        text,
        ["Level9", "approximately"],
        expect![[r#"
        // Level9 shader bytecode:
            ps_2_0
            dcl t0
            dcl_2d s0
            rcp r0.x, t0.w
            mul r0.xyz, t0, r0.x
            texld r0, r0, s0
            mov r0, r0.x
            mov oC0, r0
    "#]],
    );
}

#[test]
fn bools_counts_and_clip_planes_have_mappings() {
    let text = "float4 unused, plane; int skipped, count; bool on; int scale;
        [clipplanes(plane)] float4 main(float4 p : P) : SV_Position {
            [branch] if (on) p *= scale;
            for (int i = 0; i < count; i++) p *= p;
            return p;
        }";
    check_comments(
        "vs_4_0_level_9_1",
        text,
        ["DX9 shader constant", "Runtime"],
        expect![[r#"
        // Constant buffer to DX9 shader constant mappings:
        // Target Reg Buffer  Source Reg Component
        // ---------- ------- ---------- ---------
        // b0         cb0              2         2
        // Target Reg Buffer  Source Reg Component
        // ---------- ------- ---------- ---------
        // i0         cb0              2         1
        // Target Reg Buffer  Start Reg # of Regs        Data Conversion
        // ---------- ------- --------- --------- ----------------------
        // c1         cb0             2         1  ( FLT, FLT, FLT, INT)
        // clip0      cb0             1         1  ( FLT, FLT, FLT, FLT)
    "#]],
    );
}

#[test]
fn a_varying_that_ends_its_register_lies_in_reverse() {
    let text =
        "float4 main(float4 p : P, out float a : A, out float3 b : B) : SV_Position { a = p.w; b = p.xyz; return 1; }";
    check_comments(
        "vs_4_0_level_9_1",
        text,
        ["Level9", "approximately"],
        expect![[r#"
        // Level9 shader bytecode:
            vs_2_0
            def c1, 1, 0, 0, 0
            dcl_texcoord v0
            mov r0.x, c1
            mad oPos.xy, r0.x, c0, r0.x
            mov oPos.zw, c1.x
            mov oT0, v0.wzyx
    "#]],
    );
    let text = "float4 main(float4 p : SV_Position, float2 a : A, float2 b : B) : SV_Target { return b.x; }";
    check_comments(
        "ps_4_0_level_9_1",
        text,
        ["Level9", "approximately"],
        expect![[r#"
        // Level9 shader bytecode:
            ps_2_0
            dcl t0
            mov r0, t0.w
            mov oC0, r0
    "#]],
    );
}

#[test]
fn early_depth_needs_model_5() {
    let text = "[earlydepthstencil] float4 main() : SV_Target { return 1; }";
    let is_early = |profile| crate::listing(profile, text).unwrap().contains("forceEarlyDepthStencil");
    assert_eq!(["ps_4_0_level_9_1", "ps_4_1", "ps_5_0"].map(is_early), [false, false, true]);
}

#[test]
fn every_input_of_a_pixel_shader_is_interpolated() {
    for input in ["int x", "bool x", "nointerpolation float x", "noperspective float x"] {
        let error =
            crate::listing("ps_4_0_level_9_3", &format!("float4 main({input} : X) : SV_Target {{ return x; }}"));
        assert!(error.unwrap_err().contains("error X4568"), "{input}");
    }
}

#[test]
fn the_row_of_a_clip_plane_has_no_unwritten_lane() {
    let text = "float4 plane; [clipplanes(plane)] float4 main(float4 p : POSITION) : SV_Position { return p; }";
    let options = hlslc::Options::new("vs_4_0_level_9_1".parse().unwrap());
    let bytes = hlslc::compile(hlslc::Source::new("a.hlsl", text), &options).unwrap().bytes;
    // The index, the system value, the type, the register, and the two masks.
    let element = [0_u32, 2, 3, 1, 0x00_01].map(u32::to_le_bytes).concat();
    assert!(bytes.windows(element.len()).any(|window| window == element));
}

#[test]
fn a_texture_is_neither_a_line_nor_an_array() {
    for (ty, code) in [("Texture1D", "error X4597"), ("Texture2DArray", "error X4545")] {
        let text = format!("{ty} t; SamplerState s; float4 main(float x : X) : SV_Target {{ return t.Sample(s, x); }}");
        assert!(crate::listing("ps_4_0_level_9_3", &text).unwrap_err().contains(code), "{ty}");
    }
}
