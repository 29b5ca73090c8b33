//! Passing a limit is an error that names it, and no input needs more stack than callers give.

use std::{io, thread};

use expect_test::{Expect, expect};
use hlslc::{FlowControl, IncludeHandler, IncludeRequest, IncludedFile, Options, Source, Target};

/// Frames are several times as large in a build that is not optimised.
const STACK: usize = if cfg!(debug_assertions) { 8 << 20 } else { 1 << 20 };

/// Every file includes itself, but for long comments: `big`, and the same under a guard.
struct Includes;

impl IncludeHandler for Includes {
    fn open(&mut self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile<'_>> {
        let comment = || format!("//{}\n", " ".repeat(1 << 24));
        let text = match request.name {
            "big" => comment(),
            "guarded" => {
                format!("// A header.\n#ifndef G\n#define G\n#if 1\n#else\n#endif\n{}#endif // G\n", comment())
            }
            "defined" => format!("#if !defined(D)\n#define D\n{}#endif", comment()),
            "once" => format!("#pragma once\n{}", comment()),
            "branches" => "#ifndef B\n#define B\n#else\nstatic int again = 1;\n#endif".into(),
            "trailing" => "#ifndef T\n#define T\n#endif\n+ 1".into(),
            "counts" => "#ifndef C\n#define C\n+ 1\n#endif".into(),
            _ => "#include <a>".into(),
        };
        Ok(IncludedFile::new(request.name, text.into_bytes()))
    }
}

/// The listing, or the first error.
fn compile(declarations: &str, body: &str, set: impl FnOnce(&mut Options)) -> Result<String, String> {
    let text = format!("{declarations}\nint n; float4 main(float4 a : A) : SV_Target {{ {body} return a; }}");
    let mut options = Options::new("ps_5_0".parse().unwrap());
    set(&mut options);
    let work = move || hlslc::compile(Source::new("deep", &text).includes(&mut Includes), &options);
    let result = thread::Builder::new().stack_size(STACK).spawn(work).unwrap().join().unwrap();
    let first = |error: hlslc::Error| format!("X{}: {}", error.diagnostics[0].code, error.diagnostics[0].message);
    result.map(|output| hlslc::disassemble(&output.bytes).unwrap()).map_err(first)
}

fn check(declarations: &str, body: &str, expected: Expect) {
    expected.assert_eq(&compile(declarations, body, |_| {}).err().unwrap_or("compiles".into()));
}

/// `#` stands for each number from 1 to `count`, and `@` for the one before.
fn chain(count: usize, link: &str) -> String {
    (1..=count).map(|index| link.replace('#', &index.to_string()).replace('@', &(index - 1).to_string())).collect()
}

#[test]
fn the_preprocessor_has_limits() {
    check("#include <a>", "", expect!["X1506: too many nested #includes: the limits are 64 deep and 65536 in all"]);
    check(&"#include <big>\n".repeat(9), "", expect!["X1521: the source is over the limit of 128 MiB"]);
    check(
        &chain(30, "$define M# M@ M@\n").replace('$', "#"),
        "M30",
        expect!["X1521: directives and macros handle more than the limit of 8388608 tokens"],
    );
    check(
        &format!("#define M {}\nM M M M M", "; ".repeat(1 << 20)),
        "",
        expect!["X1521: the source has more than the limit of 4194304 tokens"],
    );
}

#[test]
fn a_guarded_header_is_held_once() {
    for header in ["guarded", "defined", "once"] {
        check(&format!("#include <{header}>\n").repeat(9), "", expect!["compiles"]);
    }
    check(&"#include <branches>\n".repeat(2), "a = again;", expect!["compiles"]);
    let sum = |lines: &str| compile("", &format!("a = 0\n{lines};"), |_| {}).unwrap();
    assert_eq!(sum(&"#include <trailing>\n".repeat(3)), sum("+ 3"));
    assert_eq!(sum(&"#include <counts>\n#include <counts>\n#undef C\n".repeat(3)), sum("+ 3"));
}

#[test]
fn chains_are_not_nesting() {
    let macros = chain(1000, "$define M# (M@ + 1)\n$define F#(x) F@(x)\n").replace('$', "#");
    let counted = compile(&format!("#define M0 0\n#define F0(x) x\n{macros}"), "a = F1000(n) + M1000;", |_| {});
    assert_eq!(counted, compile("", "a = n + 1000;", |_| {}));
    check("", &format!("a = {} 0;", chain(1000, "n == # ? a * # :")), expect!["compiles"]);
    check("", &(chain(1000, "if (n == #) { a = #; } else {") + &"}".repeat(1000)), expect!["compiles"]);
}

#[test]
fn the_checker_has_limits() {
    let doubled = format!("struct S0 {{ float x; }}; {}", chain(20, "struct S# { S@ x, y; };"));
    check(
        &format!("{doubled} S20 many;"),
        "",
        expect!["X3059: the uniforms and their members are over the limit of 262144"],
    );
    check(
        &format!("struct S0 {{ float x; }}; {}", chain(300, "struct S# : S@ {};")),
        "",
        expect!["X3059: the type is nested more than 200 deep"],
    );
    let base = format!("struct Base {{ {} }};", chain(2000, "float x#;"));
    check(
        &(base + &chain(2000, "struct S# : Base {};")),
        "",
        expect!["X3079: the source is too complex: checking it takes over 67108864 steps"],
    );
}

#[test]
fn what_jumps_carry_has_limits() {
    let breaks = |count| {
        let (variables, sum) = (chain(count, "float4 a# = 0;"), chain(count, "a += a#;"));
        format!("{variables} [loop] while (n) {{ {} }} {sum}", chain(count, "a# += a; if (a#.x > #) break;"))
    };
    check(
        "",
        &breaks(1000),
        expect!["X3079: the shader is too large: its branches and jumps carry over 3145728 live values"],
    );
    check(
        "",
        &breaks(3000),
        expect!["X3079: the shader is too large: its branches and jumps carry over 16777216 values"],
    );
}

#[test]
fn variables_that_die_in_a_switch_cost_nothing_at_its_end() {
    let cases = chain(3000, "case #: a# = a * #; a += a#; break;");
    check("", &format!("{} switch (n) {{ {cases} }}", chain(3000, "float4 a#;")), expect!["compiles"]);
}

#[test]
fn effects_have_limits() {
    let error = |text: String| {
        let error = hlslc::compile(Source::new("a", &text), &Options::new("fx_5_0".parse().unwrap())).unwrap_err();
        error.diagnostics[0].message.clone()
    };
    expect!["the effect's globals have over 4194304 components"].assert_eq(&error(chain(2, "float a#[2000][2000];")));
    let shader = "float f(uniform int j) : SV_Target { return j; } struct S0 { float x; };";
    let uniforms = chain(16, "struct S# { S@ x, y; };") + "S16 unused;";
    let passes = chain(200, "pass { SetPixelShader(CompileShader(ps_5_0, f(#))); }");
    expect!["the source is too large: compiling it takes over 134217728 steps"]
        .assert_eq(&error(format!("{shader} {uniforms} technique11 T {{ {passes} }}")));
}

#[test]
fn types_have_limits() {
    check(
        "struct S0 { float x; };",
        "S0 big[4096][4096];",
        expect!["X3059: the type has more than 4194304 components"],
    );
    check(
        &format!("struct S0 {{ float x; }}; {}", chain(300, "struct S# { S@ x; };")),
        "",
        expect!["X3059: the type is nested more than 200 deep"],
    );
}

#[test]
fn elaboration_has_limits() {
    let first = "float4 f0(float4 x) { return x; }";
    check(
        &format!("{first} {}", chain(1000, "float4 f#(float4 x) { return f@(x); }")),
        "a = f1000(a);",
        expect!["X3079: calls, statements and expressions together nest more than 640 deep"],
    );
    let loops = chain(3, "[unroll] for (int i# = 0; i# < 999; ++i#)");
    check(
        "struct Big { float4 x[256]; };",
        &format!("Big b = (Big)0, c; {loops} c = b;"),
        expect!["X3079: the shader is too large: inlining and unrolling it takes over 16777216 steps"],
    );
    check(
        "",
        &format!("{loops} a = sin(sin(sin(sin(a))));"),
        expect!["X3079: the shader is too large: inlined and unrolled, it has over 1048576 scalar operations"],
    );
}

#[test]
fn nesting_of_any_kind_and_depth_is_answered() {
    let kinds = [
        ("a = ", "(", "a", ")", ";"),
        ("a = ", "- ", "a", "", ";"),
        ("a = ", "sin(", "a", ")", ";"),
        ("a = ", "square(", "a", ")", ";"),
        ("a = ", "SAME(", "a", ")", ";"),
        ("a = ", "float4(", "a", ")", ";"),
        ("a = ", "(a + ", "a", " * a)", ";"),
        ("a = ", "n ? a : ", "a", "", ";"),
        ("", "a += ", "a", "", ";"),
        ("a = ", "", "a", ".yzwx", ";"),
        ("a = ", "table[", "n", "]", ";"),
        ("a = ", "map.Load(", "a", ".xyz)", ";"),
        ("float4 b = ", "{", "a", "}", ";"),
        ("", "{", "a *= a;", "}", ""),
        ("", "if (a.x++ > n) ", "a *= a;", "", ""),
        ("", "while (a.x++ < n) ", "a *= a;", "", ""),
        ("", "[unroll(1)] while (a.x++ < n) ", "a *= a;", "", ""),
        ("", "switch (n) { default: ", "a *= a;", "break; }", ""),
    ];
    let declarations = "#define SAME(x) x\nint table[2]; Texture2D map; float4 square(float4 x) { return x * x; }";
    for (before, opening, inside, closing, after) in kinds {
        for depth in [30, 62, 95, 195, 5000] {
            let body = format!("{before}{}{inside}{}{after}", opening.repeat(depth), closing.repeat(depth));
            if let Err(error) = compile(declarations, &body, |_| {}) {
                assert!(depth > 30 && error.contains("nest"), "{opening} {depth} deep: {error}");
            }
        }
    }
}

#[test]
fn deep_calls_of_deep_code_are_answered() {
    let links = ["return f@(x) + 1;", "if (x.x > #) return f@(x); return 0;", "while (x.x < #) x = f@(x); return x;"];
    for (link, depth) in links.into_iter().flat_map(|link| [30, 60, 100, 150, 200, 300].map(|depth| (link, depth))) {
        let functions = chain(depth, &format!("float4 f#(float4 x) {{ {link} }}"));
        let declarations = format!("float4 f0(float4 x) {{ return x * x; }} {functions}");
        if let Err(error) = compile(&declarations, &format!("a = f{depth}(a);"), |_| {}) {
            assert!(depth > 30 && error.contains("nest"), "{link} {depth} deep: {error}");
        }
    }
}

#[test]
fn what_fxc_refuses_names_the_flag_that_allows_it() {
    let refused = [
        ("X3696", "if (n) for (;;) a *= 2;"),
        ("X3500", "a[n] = 1;"),
        ("X3500", "float2x2 m = a; m[n] = 1; a = m;"),
        ("X3708", "while (a.x++ < 9) switch (n) { case 1: continue; }"),
    ];
    for (code, body) in refused {
        let error = compile("", body, |_| {}).unwrap_err();
        assert!(error.starts_with(code) && error.contains("--relaxed"), "{error}");
        compile("", body, |options| options.relaxed = true).unwrap();
    }
}

#[test]
fn a_bound_on_the_range_of_a_limit_lets_a_loop_unroll() {
    for limit in ["min(n, 4)", "min((uint)n, 4)", "(n & 3)", "clamp(a.y, 0, 4)", "(n ? 2 : 4)", "4 * saturate(a.y)"] {
        let listing = compile("", &format!("[unroll] for (int i = 0; i < {limit}; ++i) a.x *= a.z;"), |_| {});
        assert!(!listing.unwrap_or_else(|error| panic!("{limit}: {error}")).contains("loop"));
    }
    compile("", "[unroll] for (int i = clamp(1 % ((n & 7) + 1), 0, 3); i > 0; --i) a.x *= a.z;", |_| {}).unwrap();
}

#[test]
fn avoiding_flow_control_unrolls_what_it_can_afford() {
    let loops = |body: &str, flow_control| {
        compile("", body, |options| options.flow_control = flow_control).unwrap().matches("endloop").count()
    };
    let twenty = "for (int i = 0; i < 20; ++i) a = sin(a);";
    assert_eq!([FlowControl::Automatic, FlowControl::Avoid].map(|it| loops(twenty, it)), [1, 0]);
    assert!(loops(&(chain(5, "for (int i# = 0; i# < 60; ++i#)") + "a.x *= a.x;"), FlowControl::Avoid) > 0);
}

/// The first error in a source for Shader Model 6, which must have one.
fn refusal_of_model_6(declarations: &str, body: &str) -> String {
    let set = |options: &mut Options| (options.profile, options.target) = ("ps_6_0".parse().unwrap(), Target::SpirV);
    compile(declarations, body, set).unwrap_err()
}

#[test]
fn templates_have_limits() {
    let deep = format!("{}S<N + 1>::value{}", "abs(".repeat(190), ")".repeat(190));
    for declaration in [
        "template<int N> struct S { static const int value = S<N + 1>::value; };",
        "template<int N> struct S : S<N + 1> {};",
        "template<int N> struct S { S<N + 1> inner; };",
        "template<int N> struct T; template<int N> using S = typename T<N>::U; template<int N> struct T { using U = S<N + 1>; };",
        "template<int N, class T = int> struct S; template<int N> struct S<N, typename S<N + 1>::T> {};",
        &format!("template<int N> struct S {{ static const int value = {deep}; }};"),
    ] {
        let expected = "X3079: templates and their expressions nest more than the limit of 640 deep";
        assert_eq!(refusal_of_model_6(declaration, "a = S<0>::value;"), expected, "{declaration}");
    }
    let endless = "template<int N> int f() { return f<N + 1>(); }";
    assert_eq!(
        refusal_of_model_6(endless, "a = f<0>();"),
        "X3079: templates are instantiated more than the limit of 256 deep"
    );
    let wide = format!("template<int N> int f() {{ {} return f<2 * N>() + f<2 * N + 1>(); }}", ";".repeat(4000));
    assert_eq!(
        refusal_of_model_6(&wide, "a = f<1>();"),
        "X3079: the source is too complex: checking it takes over 67108864 steps"
    );
}
