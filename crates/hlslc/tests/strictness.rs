//! Which of fxc's refusals and warnings hold under `relaxed`, and which for SPIR-V.

use hlslc::{Dialect, Options, Source, Target};

fn options(profile: &str) -> Options {
    Options::new(profile.parse().unwrap())
}

fn relaxed(profile: &str) -> Options {
    let mut options = options(profile);
    options.relaxed = true;
    options
}

fn spirv() -> Options {
    let mut options = options("ps_5_0");
    options.target = Target::SpirV;
    options
}

/// The messages for a pixel shader with these declarations and statements.
fn messages(options: &Options, declarations: &str, statements: &str) -> String {
    let text = format!(
        "{declarations}\nfloat4 u; int n; uint m;\nfloat4 main() : SV_Target {{ float4 r = u; {statements} return r; }}"
    );
    whole(options, &text)
}

fn whole(options: &Options, text: &str) -> String {
    let diagnostics = match hlslc::compile(Source::new("a", text), options) {
        Ok(output) => output.warnings,
        Err(error) => error.diagnostics,
    };
    diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

#[test]
fn code_with_one_meaning_that_fxc_refuses_needs_relaxed_and_says_so() {
    for (declarations, statements) in [
        ("#if 1 << 2\n#endif", ""),
        ("#define F() 1", "r += F();"),
        ("struct S { float x; }; ConstantBuffer<S> c;", "r += c.x;"),
        ("[[vk::binding(1)]] Texture2D t;", ""),
        ("", "bool b = n; b += 1; r += b;"),
        ("struct S { float x; };", "S a = { 1 }, b = { 2 }; S c = n ? a : b; r += c.x;"),
    ] {
        let strict = messages(&options("ps_5_0"), declarations, statements);
        let case = format!("{declarations} {statements}: {strict}");
        assert!(strict.contains("error X") && strict.contains("(--relaxed allows it)"), "{case}");
        for lenient in [relaxed("ps_5_0"), spirv()] {
            assert!(!messages(&lenient, declarations, statements).contains("error"), "{case}");
        }
    }
}

#[test]
fn code_without_a_meaning_is_refused_even_if_relaxed() {
    let race = "groupshared uint g; RWBuffer<uint> b;
        [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) { g = i; GroupMemoryBarrierWithGroupSync(); b[i] = g; }";
    for options in [options("cs_5_0"), relaxed("cs_5_0")] {
        let text = whole(&options, race);
        assert!(text.contains("error X3695") && !text.contains("--relaxed"), "{text}");
    }
}

#[test]
fn a_value_from_the_trip_before_is_unset_only_if_the_source_unrolls_the_loop() {
    let sum =
        |hint| format!("float last; {hint} for (int i = 0; i < 2; i++) {{ if (u[i] > 0) r.w += last; last = u[i]; }}");
    assert_eq!(messages(&options("ps_5_0"), "", &sum("")), "");
    assert_eq!(messages(&spirv(), "", &sum("")), "");
    assert!(messages(&options("ps_5_0"), "", &sum("[unroll]")).contains("error X4000"));
}

#[test]
fn threads_race_in_a_loop_only_if_the_source_unrolls_it() {
    for (value, message) in [("0", "warning X3584"), ("t", "error X3695")] {
        let text = |hint| {
            format!(
                "groupshared uint g[8]; RWBuffer<uint> b; [numthreads(8, 1, 1)] void main(uint t : SV_GroupIndex) {{
                 {hint} for (uint i = 0; i < 2; i++) g[i] = {value}; GroupMemoryBarrierWithGroupSync(); b[t] = g[t]; }}"
            )
        };
        assert_eq!(whole(&options("cs_5_0"), &text("")), "");
        assert!(whole(&options("cs_5_0"), &text("[unroll]")).contains(message), "{value}");
    }
}

#[test]
fn the_warnings_of_fxc_are_not_given_for_spirv() {
    for (number, statements) in [
        ("X3078", "for (int i = 0; i < n; i++) r += i; for (int i = 0; i < n; i++) r *= i;"),
        ("X3203", "r += n < m;"),
        ("X3556", "r += n / (n + 3);"),
        ("X3571", "r = pow(r, u.x);"),
    ] {
        let text = messages(&options("ps_5_0"), "", statements);
        assert!(text.contains(&format!("warning {number}")), "{statements}: {text}");
        assert_eq!(messages(&spirv(), "", statements), "");
    }
}

#[test]
fn code_that_leaves_no_doubt_has_no_warning() {
    for statements in ["r += 1 < m;", "r += m / (m + 3);", "r = pow(abs(r), u.x);", "r = pow(r, 2);"] {
        assert_eq!(messages(&options("ps_5_0"), "", statements), "", "{statements}");
    }
}

#[test]
fn an_unsigned_sum_that_wraps_is_refused_where_integers_are_floats() {
    for sum in ["SUM + 1", "SUM * 1", "(0, SUM)", "u.x > 0 ? SUM : 1"] {
        let text = format!(
            "#define SUM (3000000000 + 3000000000)\nfloat4 u; float4 main() : POSITION {{ uint k = {sum}; return u * k; }}"
        );
        assert!(whole(&options("vs_3_0"), &text).contains("error X3548"), "{sum}");
    }
}

#[test]
fn these_refusals_have_the_numbers_of_fxc() {
    let sample = |how| format!("sampler s; float4 main(float4 p : TEXCOORD) : POSITION {{ return {how}; }}");
    for (profile, text, number) in [
        ("ps_5_0", "#if 0\n#else\n#elif 1\n#endif".into(), "X1513"),
        ("ps_5_0", "#if 1\n#else\n#else\n#endif".into(), "X1514"),
        ("ps_5_0", "cbuffer C { float a : packoffset(b0); }".into(), "X3541"),
        ("vs_2_0", sample("tex2D(s, p.xy)"), "X4545"),
        ("vs_3_0", sample("tex2Dgrad(s, p.xy, p.z, p.w)"), "X5296"),
        ("ps_2_0", sample("tex2Dgrad(s, p.xy, p.z, p.w)").replace("POSITION", "COLOR"), "X5190"),
    ] {
        let said = whole(&options(profile), &text);
        assert!(said.lines().next().unwrap().contains(number), "{text}: {said}");
    }
}

/// Checks that a source draws an error of this number, and none once `relaxed` is set.
#[track_caller]
fn check_strict(profile: &str, number: u16, text: &str) {
    let strict = whole(&options(profile), text);
    let first = strict.lines().find(|line| line.contains("error X")).unwrap_or_default();
    assert!(
        first.contains(&format!("error X{number}")) && first.ends_with("(--relaxed allows it)"),
        "{text}: {strict}"
    );
    let lenient = whole(&relaxed(profile), text);
    assert!(!lenient.contains("error X"), "{text}: {lenient}");
}

fn pixel(declarations: &str, statements: &str) -> String {
    format!("float4 u; int n;\n{declarations}\nfloat4 main() : SV_Target {{ {statements} }}")
}

#[test]
fn the_preprocessor_of_fxc_is_narrower_than_that_of_c() {
    for (number, lines) in [
        (1005, "#define NOTE \"open"),
        (1005, "#if 0\n 3\" wide\n#endif"),
        (1500, "#define AT 9\n#line AT"),
        (1500, "#if 1\n#elif \n#endif"),
        (1516, "#define TWICE(x) x * 2\n#define APPLY(f) f(1)\n#define TWO APPLY(TWICE)\nstatic int k = TWO;"),
        (3000, "#define OPEN(x) x ##\nstatic int k = OPEN(1);"),
        (3000, "#define OPEN(x) ## x\nstatic int k = OPEN(1);"),
    ] {
        check_strict("ps_5_0", number, &pixel(lines, "return u;"));
    }
}

#[test]
fn fxc_takes_these_neighbours_of_what_it_refuses() {
    for (declarations, statements) in [
        ("#define QUOTE '\"'\n#if 0\n#error 3\" wide\n'\"' // \"\n#endif", "return u;"),
        ("#define TWICE(x) x * 2\n#define APPLY(f) f(1)\n#define ALIAS APPLY", "return APPLY(TWICE) + ALIAS(TWICE);"),
        ("#define SPREAD(x) x.xxxx\n#define UNUSED(x) x ##", "return SPREAD(1) + (2).xxxx + 3u.xxxx + 0x4.xxxx;"),
        (
            "sampler s = sampler_state { MinFilter = linear; };",
            "float sample = 1; unsigned int k = 2; return sample + k;",
        ),
        ("float f(int x) { return 1; } float f(float x) { return 2; }", "return f(1 << n);"),
        ("float f(int x) { return 1; } float f(uint x) { return 2; }", "return f(1u << n) + f(3000000000);"),
        ("float f(row_major float2x2 x) { return 1; } float f(column_major float2x2 x) { return 2; }", "return u;"),
        ("TextureCubeArray t;", "float w, h, count; t.GetDimensions(w, h, count); return w;"),
    ] {
        assert_eq!(whole(&options("ps_5_0"), &pixel(declarations, statements)), "", "{declarations}");
    }
}

#[test]
fn the_words_and_numbers_of_fxc_are_narrower_too() {
    for statements in [
        "return 0X1F;",
        "return 1.xxxx;",
        "return 12.rrrr;",
        "unsigned k = 1; return k;",
        "float linear = 1; return linear;",
        "float Pass = 1; return Pass;",
        "float decl = 1; return decl;",
    ] {
        check_strict("ps_5_0", 3000, &pixel("", statements));
    }
}

#[test]
fn calls_that_fxc_cannot_make_need_relaxed() {
    let base = "struct B { float a; float f() { return 1; } }; struct D : B { float f(float x) { return x; } };";
    let counter = "interface I { float f(); }; class C : I { float v; float f() { return ++v; } }; C c;";
    for (number, declarations, statements) in [
        (3013, base, "D d = { 1 }; return d.f();"),
        (3013, "", "return msad4((uint1)n, n, n);"),
        (3067, "float f(int x) { return 1; } float f(uint x) { return 2; }", "return f(1 << n);"),
        (3535, "", "return NonUniformResourceIndex(n);"),
        (3547, counter, "I i = c; return i.f();"),
        (4598, "TextureCubeArray t;", "float w, h, count; t.GetDimensions(w, h, count); return count;"),
    ] {
        check_strict("ps_5_0", number, &pixel(declarations, statements));
    }
    check_strict("ps_2_0", 3535, &pixel("", "int k = 5; return k & 3;"));
    assert_eq!(whole(&options("ps_2_0"), &pixel("", "const int k = 5; return k & 3;")), "");
    check_strict("fx_5_0", 3000, "Texture2D t; technique11 T { pass { GenerateMips(t); } }");
}

#[test]
fn signatures_that_fxc_refuses_need_relaxed() {
    check_strict("ps_5_0", 3501, "static float4 main() : SV_Target { return 1; }");
    for input in ["noperspective uint x : A", "sample uint x : A", "uint x : A_centroid", "int x : SV_IsFrontFace"] {
        check_strict("ps_5_0", 4576, &format!("float4 main({input}) : SV_Target {{ return x; }}"));
    }
    assert_eq!(whole(&options("ps_5_0"), "float4 main(centroid uint x : SV_Coverage) : SV_Target { return x; }"), "");
    let mut legacy = options("ps_4_0");
    legacy.dialect = Dialect::BackwardsCompatible;
    assert!(whole(&legacy, "float4 main(float2 at : VPOS) : COLOR { return at.x; }").contains("error X4576"));
}

#[test]
fn rare_faults_and_warnings_have_the_numbers_of_fxc() {
    let (gather, compare) = ("Texture2D t; SamplerState s;", "Texture2DArray t; SamplerComparisonState s;");
    let majorities = "float f(row_major float2x2 x) { return 1; } float f(float2x2 x) { return 2; }";
    for (profile, expected, declarations, statements) in [
        ("ps_5_0", "error X1002", "", "return 0x10000000000000000;"),
        ("ps_5_0", "error X1003", "", "return 02000000000000000000000;"),
        ("ps_5_0", "error X1004", "", "return 18446744073709551616u;"),
        ("ps_5_0", "error X1518", "#define EMPTY\n#if EMPTY\n#endif", "return u;"),
        ("ps_5_0", "error X3005", "namespace N { static float x; }", "return N.x;"),
        ("ps_5_0", "error X3005: 'k': identifier represents a variable, and no", "", "float k = 1; return k(2);"),
        ("ps_5_0", "error X3011", "float k = 1 + k;", "return u;"),
        ("ps_5_0", "error X3011", "float f(float a, float b = a) { return b; }", "return u;"),
        ("ps_5_0", "error X3017", "", "return float4(\"text\");"),
        ("ps_5_0", "error X3017", "", "return u ? u.xy : 1;"),
        ("ps_5_0", "error X3020", "", "return (u.xy ? u : 1).x;"),
        ("ps_5_0", "error X3025", "", "float a = 1; +a = 2; return a;"),
        ("ps_5_0", "error X3067", majorities, "return f((float2x2)u);"),
        ("ps_4_1", "error X3535", gather, "return t.GatherBlue(s, u.xy);"),
        ("ps_4_0", "error X3535", "", "return AddUint64((uint4)u, (uint4)u);"),
        ("ps_5_0", "error X3549", "", "float a = 1; InterlockedAdd(a, 1); return a;"),
        ("ps_5_1", "error X3591", "cbuffer C : register(t1) { float c; };", "return c;"),
        ("ps_5_1", "error X3591", "Texture2D t : register(space1);", "return u;"),
        ("ps_4_0", "error X3672", "", "return EvaluateAttributeCentroid(u);"),
        ("ps_5_0", "error X3681", "RWBuffer<float> b : register(u1);", "InterlockedAdd(b[0], 1); return u;"),
        ("ps_4_0", "error X3684", "", "uint a, b; asuint((double)u.x, a, b); return a;"),
        ("ps_4_0_level_9_1", "error X3684", "", "return (float)(double)u.x;"),
        ("ps_4_0", "error X4532", compare, "return t.SampleCmpLevelZero(s, u.xyz, 1);"),
        ("ps_5_0", "warning X3203", "", "return (uint)n < 3000000000;"),
        ("ps_5_0", "warning X3564", "#pragma ruledisable 0x1", "return u;"),
    ] {
        let found = whole(&options(profile), &pixel(declarations, statements));
        assert!(found.lines().next().is_some_and(|first| first.contains(expected)), "{statements}: {found}");
    }
    for (expected, input) in [("X4502", "float x : SV_CullDistance2"), ("X4555", "float x : SV_SampleIndex")] {
        let found = whole(&options("vs_5_0"), &format!("float4 main({input}) : SV_Position {{ return x; }}"));
        assert!(found.contains(expected), "{found}");
    }
}
