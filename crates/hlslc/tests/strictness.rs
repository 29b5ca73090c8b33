//! Which of fxc's refusals and warnings hold under `relaxed`, and which for SPIR-V.

use hlslc::{Options, Source, Target};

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
