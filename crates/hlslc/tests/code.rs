//! The instructions that small shaders compile to.

use expect_test::{Expect, expect};
use hlslc::{Options, Source};

fn check(profile: &str, text: &str, expected: Expect) {
    let output = hlslc::compile(Source::new("a.hlsl", text), &Options::new(profile.parse().unwrap())).unwrap();
    let listing = hlslc::disassemble(&output.bytes).unwrap();
    let is_code = |line: &&str| !line.starts_with("//") && !line.starts_with("dcl_") && *line != profile;
    let lines = listing.lines().filter(is_code).map(|line| line.trim_end().replace(".000000", ".0") + "\n");
    expected.assert_eq(&lines.collect::<String>());
}

#[test]
fn a_product_a_sum_and_a_clamp_are_one_instruction() {
    check(
        "ps_4_0",
        "float4 k; float4 main(float4 a : A, float4 b : B) : SV_Target { return saturate(k - a * abs(b)); }",
        expect![[r#"
            mad_sat o0.xyzw, -v0.xyzw, |v1.xyzw|, cb0[0].xyzw
            ret
        "#]],
    );
}

#[test]
fn scalar_statements_are_packed() {
    let text =
        "float4 main(float4 a : A) : SV_Target { float x = a.w * 2, y = a.z * 3; return float4(x + 1, y + 4, 0, 1); }";
    check(
        "ps_4_0",
        text,
        expect![[r#"
        mad o0.xy, v0.wzww, l(2.0, 3.0, 0.0, 0.0), l(1.0, 4.0, 0.0, 0.0)
        mov o0.zw, l(0,0,0,1.0)
        ret
    "#]],
    );
}

#[test]
fn lanes_that_fold_away_rejoin_their_vector() {
    check(
        "ps_4_0",
        "float3 main(float3 a : A) : SV_Target { return a * float3(1, 3, 5) + float3(2, 0, 7); }",
        expect![[r#"
            mad o0.xyz, v0.xyzx, l(1.0, 3.0, 5.0, 0.0), l(2.0, -0.0, 7.0, 0.0)
            ret
        "#]],
    );
}

#[test]
fn a_matrix_product_follows_the_layout() {
    let text = "float4x4 m; void main(float3 p : P, out float4 a : SV_Position, out float3 b : B)
        { a = mul(float4(p, 1), m); b = mul((float3x3)m, p); }";
    check(
        "vs_4_0",
        text,
        expect![[r#"
        mov r0.xyz, v0.xyzx
        mov r0.w, l(1.0)
        dp4 o0.x, r0.xyzw, cb0[0].xyzw
        dp4 o0.y, r0.xyzw, cb0[1].xyzw
        dp4 o0.z, r0.xyzw, cb0[2].xyzw
        dp4 o0.w, r0.xyzw, cb0[3].xyzw
        mul r0.xyz, cb0[0].xyzx, v0.xxxx
        mad r0.xyz, cb0[1].xyzx, v0.yyyy, r0.xyzx
        mad o1.xyz, cb0[2].xyzx, v0.zzzz, r0.xyzx
        ret
    "#]],
    );
}

#[test]
fn a_loop_carries_its_values_without_copies() {
    let text =
        "int n; float4 main(float4 v : A) : SV_Target { for (int i = 0; i < n; ++i) v = v.yzwx * v + i; return v; }";
    check(
        "ps_4_0",
        text,
        expect![[r#"
            mov r0.x, l(0)
            mov r1.xyzw, v0.xyzw
            loop
              ige r0.y, r0.x, cb0[0].x
              breakc_nz r0.y
              itof r0.y, r0.x
              mad r1.xyzw, r1.yzwx, r1.xyzw, r0.yyyy
              iadd r0.x, r0.x, l(1)
            endloop
            mov o0.xyzw, r1.xyzw
            ret
        "#]],
    );
}

#[test]
fn a_swap_in_a_loop_goes_through_a_spare_register() {
    let text = "int n; float4 main(float4 a : A, float4 b : B) : SV_Target
        { for (int i = 0; i < n; ++i) { float4 t = a; a = b; b = t; } return a - b; }";
    check(
        "ps_4_0",
        text,
        expect![[r#"
            mov r0.x, l(0)
            mov r1.xyzw, v1.xyzw
            mov r2.xyzw, v0.xyzw
            loop
              ige r0.y, r0.x, cb0[0].x
              breakc_nz r0.y
              iadd r0.x, r0.x, l(1)
              mov r3.xyzw, r2.xyzw
              mov r2.xyzw, r1.xyzw
              mov r1.xyzw, r3.xyzw
            endloop
            add o0.xyzw, r2.xyzw, -r1.xyzw
            ret
        "#]],
    );
}

#[test]
fn a_branch_that_an_outer_one_settles_is_gone() {
    let text = "bool c; float4 pick(float4 a) { [branch] if (c) return sin(a); return cos(a); }
        float4 main(float4 a : A) : SV_Target { [branch] if (c) a = pick(a); return a; }";
    check(
        "ps_4_0",
        text,
        expect![[r#"
        if_nz cb0[0].x
          sincos o0.xyzw, null, v0.xyzw
        else
          mov o0.xyzw, v0.xyzw
        endif
        ret
    "#]],
    );
}

#[test]
fn neighbouring_fields_share_a_load_and_a_store() {
    let text = "struct S { float2 a; float b, c; }; StructuredBuffer<S> from; RWStructuredBuffer<S> to;
        [numthreads(8, 1, 1)] void main(uint i : SV_DispatchThreadID) { to[(i >> 2) & 7] = from[i]; }";
    check(
        "cs_5_0",
        text,
        expect![[r#"
            ubfe r0.x, l(3), l(2), vThreadID.x
            ld_structured_indexable(structured_buffer, stride=16)(mixed,mixed,mixed,mixed) r1.xyzw, vThreadID.x, l(0), t0.xyzw
            store_structured u0.xyzw, r0.x, l(0), r1.xyzw
            ret
        "#]],
    );
}

#[test]
fn minimum_precision_reaches_the_operands() {
    check(
        "ps_5_0",
        "float main(float a : A) : SV_Target { min16float h = (min16float)a * 3; return h * h; }",
        expect![[r#"
            mul r0.x {min16f}, v0.x {def32 as min16f}, l(3.0) {def32 as min16f}
            mul o0.x, r0.x {min16f as def32}, r0.x {min16f as def32}
            ret
        "#]],
    );
}

#[test]
fn an_interface_call_has_a_body_for_each_class() {
    let text = "interface Light { float shade(float x); };
        class Dim : Light { float by; float shade(float x) { return x * by; } };
        class Off : Light { float shade(float x) { return 0; } };
        Light lights[2]; Dim dim;
        float main(float x : X) : SV_Target { return lights[1].shade(x) + 1; }";
    check(
        "ps_5_0",
        text,
        expect![[r#"
        fcall fp0[1][0]
        add o0.x, r0.x, l(1.0)
        ret
        label fb0
        mov r0.x, l(0)
        ret
        label fb1
        mov r0.yz, this[1].xxyx
        mul r0.x, v0.x, cb[r0.y + 0][r0.z + 0].x
        ret
    "#]],
    );
}

#[test]
fn phases_are_timed_only_on_request() {
    let mut options = hlslc::Options::new("ps_5_0".parse().unwrap());
    let phases = |options: &hlslc::Options| -> Vec<_> {
        let output = hlslc::compile(hlslc::Source::new("empty.hlsl", "void main() {}"), options).unwrap();
        output.timings.into_iter().map(|(phase, _)| phase).collect()
    };
    assert!(phases(&options).is_empty());
    options.time_passes = true;
    assert_eq!(phases(&options), ["parse", "check", "elaborate", "analyse", "generate"]);
}

#[test]
fn messages_are_for_the_debug_layer() {
    let text = r#"float main(float x : X) : SV_Target { printf("x is %f", x); if (x < 0) abort(); return x; }"#;
    check(
        "ps_5_0",
        text,
        expect![[r#"
        printf "x is %f", v0.x
        lt r0.x, v0.x, l(0.0)
        if_nz r0.x
          abort
        endif
        mov o0.x, v0.x
        ret
    "#]],
    );
}

#[test]
fn separate_work_on_a_patch_is_forked_and_then_joined() {
    let text = r#"uint2 seeds;
        struct Patch { float edges[2] : SV_TessFactor; uint a : A; uint b : B; uint c : C; };
        uint stir(uint x) { [unroll] for (uint i = 1; i <= 8; ++i) x = x * x ^ i; return x; }
        Patch constants() { uint a = stir(seeds.x), b = stir(seeds.y); Patch p = { 1, 1, a, b, a + b }; return p; }
        [domain("isoline")] [partitioning("integer")] [outputtopology("line")] [outputcontrolpoints(0)]
        [patchconstantfunc("constants")] void main() {}"#;
    let output = hlslc::compile(Source::new("a.hlsl", text), &Options::new("hs_5_0".parse().unwrap())).unwrap();
    let listing = hlslc::disassemble(&output.bytes).unwrap();
    let outline: Vec<&str> = listing.lines().filter(|line| line.starts_with("hs_") || line.contains("vpc")).collect();
    expect![[r#"
        hs_5_0
        hs_decls 
        hs_fork_phase 
        hs_fork_phase 
        hs_fork_phase 
        hs_join_phase 
        dcl_input vpc0.y
        dcl_input vpc1.y
        iadd o0.z, vpc0.y, vpc1.y"#]]
    .assert_eq(&outline.join("\n"));
}

#[test]
fn an_integer_does_not_pass_through_a_float_sum() {
    let text = "struct Spark { float life; uint id; }; RWStructuredBuffer<Spark> sparks;
        [numthreads(1, 1, 1)] void main() { Spark spark = sparks[0]; spark.life -= 0.25; sparks[1] = spark; }";
    check(
        "cs_5_0",
        text,
        expect![[r#"
        ld_structured_indexable(structured_buffer, stride=8)(mixed,mixed,mixed,mixed) r0.xy, l(0), l(0), u0.xyxx
        add r0.z, r0.x, l(-0.250000)
        store_structured u0.xy, l(1), l(0), r0.zyyy
        ret
    "#]],
    );
}

#[test]
fn an_index_does_not_run_from_one_uniform_into_the_next() {
    let text = "float4 p, q, r; float4 main(int i : I) : SV_Target { float4 all[3] = { p, q, r }; return all[i]; }";
    check(
        "ps_5_0",
        text,
        expect![[r#"
        ieq r0.x, v0.x, l(1)
        movc r0.xyzw, r0.xxxx, cb0[1].xyzw, cb0[2].xyzw
        movc o0.xyzw, v0.xxxx, r0.xyzw, cb0[0].xyzw
        ret
    "#]],
    );
}

#[test]
fn an_index_stays_non_uniform_through_a_choice() {
    let text = "Buffer<float> all[3]; float main(uint i : I) : SV_Target {
        uint merged = 0;
        [branch] if (i > 7) merged = NonUniformResourceIndex(i & 1);
        return all[merged][0] * all[NonUniformResourceIndex(i ? 1 : 2)][0];
    }";
    check(
        "ps_5_1",
        text,
        expect![[r#"
        ult r0.x, l(7), v0.x
        if_nz r0.x
          and r0.x, v0.x, l(1)
        else
          mov r0.x, l(0)
        endif
        ld r0.x, l(0, 0, 0, 0), T0[r0.x + 0].xxxx { nonuniform }
        movc r0.y, v0.x, l(1), l(2)
        ld r0.y, l(0, 0, 0, 0), T0[r0.y + 0].xxxx { nonuniform }
        mul o0.x, r0.x, r0.y
        ret
    "#]],
    );
}

#[test]
fn a_full_float_does_not_pass_through_a_narrow_product() {
    let text = "float2 main(float2 a : A) : SV_Target { min16float x = (min16float)a.x * 2; return float2(x, a.y); }";
    check(
        "ps_5_0",
        text,
        expect![[r#"
        mul o0.x, v0.x, l(2.0)
        mov o0.y, v0.y
        ret
    "#]],
    );
}

#[test]
fn only_what_is_narrow_throughout_is_computed_in_16_bits() {
    let text = "void main(float3 a : A, out float fused : SV_Target0, out uint bits : SV_Target1) {
        min16float narrow = (min16float)a.z, sum = (min16float)(a.x * a.y) + narrow, square = sum * sum;
        fused = square * square;
        bits = asuint((float)sqrt(narrow)) + 1;
    }";
    check(
        "ps_5_0",
        text,
        expect![[r#"
            mad r0.x, v0.x, v0.y, v0.z
            mul r0.x {min16f}, r0.x {def32 as min16f}, r0.x {def32 as min16f}
            mul o0.x, r0.x {min16f as def32}, r0.x {min16f as def32}
            sqrt r0.x, v0.z
            iadd o1.x, r0.x, l(1)
            ret
        "#]],
    );
}

#[test]
fn a_raw_address_is_not_split_where_it_would_wrap() {
    let text = "ByteAddressBuffer words;
        uint3 main(int i : I) : SV_Target { return uint3(words.Load(4 * (i + 1)), words.Load(8 * i), words.Load(8 * i + 4)); }";
    check(
        "ps_5_0",
        text,
        expect![[r#"
        imad r0.x, v0.x, l(4), l(4)
        ld_raw_indexable(raw_buffer)(mixed,mixed,mixed,mixed) o0.x, r0.x, t0.xxxx
        ishl r0.x, v0.x, l(3)
        ld_raw_indexable(raw_buffer)(mixed,mixed,mixed,mixed) o0.yz, r0.x, t0.xxyx
        ret
    "#]],
    );
}

#[test]
fn a_structured_buffer_of_bare_matrices_ignores_the_default_packing() {
    check(
        "ps_4_0",
        "#pragma pack_matrix(row_major)
         typedef float2x2 Rows; struct Wrapper { float2x2 m; };
         StructuredBuffer<float2x2> bare; StructuredBuffer<Rows> named; StructuredBuffer<Wrapper> wrapped;
         float3 main() : SV_Target { return float3(bare[0]._12, named[0]._12, wrapped[0].m._12); }",
        expect![[r#"
            ld_structured o0.x, l(0), l(8), t0.xxxx
            ld_structured o0.y, l(0), l(4), t1.xxxx
            ld_structured o0.z, l(0), l(4), t2.xxxx
            ret
        "#]],
    );
}

#[test]
fn the_field_of_a_local_struct_hides_a_local_around_it() {
    check(
        "ps_4_0",
        "int3 main() : SV_Target {
             int a = 2;
             struct S { int a; int field() { return a; } int parameter(int a) { return a; } } s = { 3 };
             return int3(s.field(), s.parameter(5), a);
         }",
        expect![[r#"
            mov o0.xyz, l(3,5,2,0)
            ret
        "#]],
    );
}

#[test]
fn what_fxc_folds_away_is_not_read() {
    let constants = [
        ("return isfinite(b) + isnan(b);", 1.0),
        ("return exp(1000.0) + x > 0;", 1.0),
        ("return (n + 1) - (n + 21);", -20.0),
        ("return n + (3 + -n);", 3.0),
        ("return clamp(x, 2, 2);", 2.0),
        ("return (n & 63) - 1000u > 0;", 1.0),
        ("float zeros[9] = (float[9])0; return zeros[n];", 0.0),
        ("int k = 0; [loop] while (k < 0) k += n; return k + 5;", 5.0),
    ];
    let compile = |body: &str| {
        let text = format!("bool b; int n; float x; float main() : SV_Target {{ {body} }}");
        hlslc::compile(Source::new("a.hlsl", &text), &Options::new("ps_5_0".parse().unwrap())).unwrap().bytes
    };
    for (body, value) in constants {
        assert!(compile(body) == compile(&format!("return {value:?};")), "{body}");
    }
}

#[test]
fn the_shader_that_the_architecture_page_follows_compiles_as_it_says() {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../ARCHITECTURE.md")).unwrap();
    let blocks = |kind: &'static str| page.split("```").filter_map(move |block| block.strip_prefix(kind));
    let mut options = hlslc::Options::new("ps_5_0".parse().unwrap());
    options.dump_ir = hlslc::DumpIr::EveryPass;
    let output = hlslc::compile(hlslc::Source::new("a.hlsl", blocks("hlsl\n").next().unwrap()), &options).unwrap();
    let shown = output.ir + &hlslc::disassemble(&output.bytes).unwrap();
    let excerpts: Vec<_> = blocks("ir\n").chain(blocks("asm\n")).collect();
    assert!(excerpts.len() == 3 && excerpts.iter().all(|it| shown.contains(it.trim_end())), "{shown}");
}
