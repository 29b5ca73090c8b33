//! The registers of uniforms and samplers, and the constant table.

use expect_test::expect;

use crate::{check, check_comments};

#[test]
fn uniforms_go_largest_first_around_those_that_are_placed() {
    let text = "float one = 2; float4x4 m; float4 unused : register(c0); float4 placed : register(vs, c2) : register(ps, c9);
        struct S { float a; int b; } s;
        float4 main(float3 p : POSITION, uniform float w) : POSITION { return float4(mul(p, (float3x3)m), one * w + s.b) + placed; }";
    check_comments(
        "vs_2_0",
        text,
        ["Parameters", "vs_2_0"],
        expect![[r#"
        // Parameters:
        //   float $w;
        //   float4x4 m;
        //   float one;
        //   float4 placed;
        //   struct
        //   {
        //       float a;
        //       int b;
        //   
        //   } s;
        // Registers:
        //   Name         Reg   Size
        //   ------------ ----- ----
        //   one          c1       1
        //   placed       c2       1
        //   m            c3       3
        //   s            c6       2
        //   $w           c8       1
        // Default values:
        //   one
        //     c1   = { 2, 0, 0, 0 };
    "#]],
    );
}

#[test]
fn a_default_in_a_loop_register_is_an_integer() {
    let text = "struct Walk { float step; int count; }; Walk walk = { 2, 3 };
        float4 main(float4 p : POSITION) : POSITION { for (int i = 0; i < walk.count; i++) p *= p; return p; }";
    check_comments(
        "vs_2_0",
        text,
        ["Default values", "vs_2_0"],
        expect![[r#"
        // Default values:
        //   walk
        //     i0   = { 2, 0, 1, 0 };
        //     i1   = { 3, 0, 1, 0 };
    "#]],
    );
}

#[test]
fn a_c_register_holds_a_bool_and_not_the_count_of_a_loop() {
    let text = "int count : register(c4); bool on : register(c5);
        float4 main(float4 v : TEXCOORD) : COLOR {
            for (int i = 0; i < count; i++) v *= v;
            [branch] if (on) v = frac(v);
            return v;
        }";
    check(
        "ps_3_0",
        text,
        expect![[r#"
            def c0, 0, 0, 0, 0
            dcl_texcoord v0
            mov r0, v0
            rep i0
              mul r0, r0, r0
            endrep
            mov r1.x, c5
            if_ne r1.x, c0.x
              frc oC0, r0
            else
              mov oC0, r0
            endif
        "#]],
    );
}

#[test]
fn a_bool_that_is_only_in_a_b_register_keeps_its_branch() {
    let text = "bool on : register(b3); float4 main(float4 a : TEXCOORD) : COLOR { if (on) a *= a; return a; }";
    check(
        "ps_3_0",
        text,
        expect![[r#"
        dcl_texcoord v0
        if b3
          mul oC0, v0, v0
        else
          mov oC0, v0
        endif
    "#]],
    );
}

#[test]
fn each_number_of_a_uniform_has_a_static_register_of_its_own() {
    let text = "struct S { float2 f; bool2x2 on; } s = { 1, 0, true, true, false, false }; int3 counts;
        float4 main(float4 p : POSITION) : POSITION {
            [branch] if (s.on[1][0]) p = frac(p);
            for (float i = 0; i < counts.y; i++) p *= p;
            return p;
        }";
    check_comments(
        "vs_2_0",
        text,
        ["Registers", "approximately"],
        expect![[r#"
        // Registers:
        //   Name         Reg   Size
        //   ------------ ----- ----
        //   s            b0       5
        //   counts       i0       2
        // Default values:
        //   s
        //     b0   = { -1 };
        //     b1   = { 0 };
        //     b2   = { -1 };
        //     b3   = { -1 };
        //     b4   = { 0 };
            vs_2_0
            dcl_position v0
            if b4
              frc r0, v0
            else
              mov r0, v0
            endif
            rep i1
              mul r0, r0, r0
            endrep
            mov oPos, r0
    "#]],
    );
}

#[test]
fn a_texture_places_its_pair_and_a_sampler_does_not() {
    let text = "Texture2D free, placed : register(s3); sampler s : register(s0), ramp;
        float4 main(float2 uv : TEXCOORD) : COLOR { return free.Sample(s, uv) + placed.Sample(s, uv) + tex1D(ramp, uv.x); }";
    check_comments(
        "ps_2_0",
        text,
        ["Parameters", "ps_2_0"],
        expect![[r#"
        // Parameters:
        //   sampler2D ramp;
        //   texture2D s+free;
        //   texture2D s+placed;
        // Registers:
        //   Name         Reg   Size
        //   ------------ ----- ----
        //   s+free       s1       1
        //   ramp         s2       1
        //   s+placed     s3       1
    "#]],
    );
}
