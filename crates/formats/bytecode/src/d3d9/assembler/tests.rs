use expect_test::{Expect, expect};

use super::*;

/// What assembles must also come back from its listing and from its bytes.
fn outcome(text: &str) -> String {
    match assemble(text) {
        Ok(shader) => {
            let listing = shader.to_string();
            assert_eq!(assemble(&listing).as_ref(), Ok(&shader));
            assert_eq!(Shader::read(&shader.to_bytes().unwrap()).unwrap(), shader);
            listing.lines().take_while(|line| !line.is_empty()).map(|line| format!("{}\n", &line[4..])).collect()
        }
        Err(error) => format!("{}: {}\n", error.location.0, error.message),
    }
}

fn check(texts: &[&str], expected: Expect) {
    expected.assert_eq(&texts.iter().copied().map(outcome).collect::<String>());
}

#[test]
fn old_spellings_comments_and_indexes() {
    check(
        &["vs.1.1 ; it's old\n def c[4], 1.f, -.5, 1e-3, -1.#INF dcl_texcoord1 v2 // input\n /* a\n b */
           mov a0.x, v2.r  m4x4 oPos, v2, c[2 + a0.x + 7 - 1]  MOV oT0.rg, -c3[a0.x].yz"],
        expect![[r#"
              vs_1_1
              def c4, 1, -0.5, 0.00100000005, -1.#INF
              dcl_texcoord1 v2
              mov a0.x, v2.x
              m4x4 oPos, v2, c8[a0.x]
              mov oT0.xy, -c3[a0.x].yzzz
        "#]],
    );
}

#[test]
fn version_1_pixel_shaders_have_modifiers_and_pairs() {
    check(
        &[
            "ps.1.1 tex t0 texbem t1, t0 dp3_x2_sat r0.rgb, t1_bx2, -v0_bias +mov_d2 r0.a, 1 - t0.a",
            "ps_1_4 texcrd r1.xy, t0_da.xyw phase texld r0, r1.xyz_dz",
        ],
        expect![[r#"
            ps_1_1
            tex t0
            texbem t1, t0
            dp3_x2_sat r0.xyz, t1_bx2, -v0_bias
            mov_d2 r0.w, 1-t0.w
            ps_1_4
            texcrd r1.xy, t0_dw.xyww
            phase
            texld r0, r1_dz.xyzz
        "#]],
    );
}

#[test]
fn model_3_has_flow_control_and_predicates() {
    check(
        &["ps_3_0 defi i0, 3, 0, -1, 0 defb b1, true dcl_color1_pp_centroid v0.xy dcl vFace dcl_cube s2
           loop aL, i0 setp_ge p0, v[aL], c0 (!p0.x) texldb_pp r0, v0, s2 break_ne r0.x, -r0_abs.y endloop
           if !b1 call l3 else texkill r0 endif ret label l3 ret"],
        expect![[r#"
              ps_3_0
              defi i0, 3, 0, -1, 0
              defb b1, true
              dcl_color1_pp_centroid v0.xy
              dcl vFace
              dcl_cube s2
              loop aL, i0
                setp_ge p0, v0[aL], c0
                (!p0.x) texldb_pp r0, v0, s2
                break_ne r0.x, -r0_abs.y
              endloop
              if !b1
                call l3
              else
                texkill r0
              endif
              ret
              label l3
              ret
        "#]],
    );
}

#[test]
fn faults_are_located() {
    check(
        &[
            "",
            "vs_1_4",
            "vs_1_1 texld r0, v0, s0",
            "vs_1_1 mov r0",
            "vs_1_1 mov r0, r1, r2",
            "vs_1_1 mov r12, v0",
            "vs_1_1 mov r0, c[a0.y]",
            "vs_1_1 mov r0, c[-1]",
            "vs_3_0 mov oPos, v0",
            "vs_2_0 mov_sat r0, v0",
            "vs_2_0 rep i0 endif",
            "vs_2_0 if b0",
            "ps_2_0 mov r0.yx, v0",
            "ps_2_0 mov r0, v0.xg",
            "ps_2_0 mov r0, v0_bx2",
            "ps_2_0 def r0, 1, 2, 3, 4",
            "ps_2_0 def c0, 1, two",
            "ps_3_0 dcl v0",
            "ps_2_0 é /*",
        ],
        expect![[r#"
            0: expected a version, such as vs_1_1 or ps_3_0
            0: expected a version, such as vs_1_1 or ps_3_0
            7: vs_1_1 has no instruction 'texld'
            7: 'mov' has too few operands
            7: 'mov' has too many operands
            11: register 12 is out of range: vs_1_1 has 12 of 'r'
            17: this is no index in vs_1_1
            15: register -1 is out of range: vs_1_1 has 8192 of 'c'
            11: vs_3_0 has no register 'opos'
            7: '_sat' is not valid here in vs_2_0
            14: no block is open for this 'endif'
            7: this block has no end
            11: the lanes of a mask must be in order
            18: invalid mask or swizzle 'xg'
            15: ps_2_0 has no modifier 'x_bx2'
            7: 'def' cannot define this register
            18: expected a number
            7: 'dcl' cannot declare this register in ps_3_0
            7: expected an instruction
        "#]],
    );
}
