//! Passing a limit is an error that names it, and no input needs more stack than callers give.

use std::{io, thread};

use expect_test::{Expect, expect};
use hlslc::{FlowControl, IncludeHandler, IncludeRequest, IncludedFile, Options, Source};

/// Frames are several times as large in a build that is not optimised.
const STACK: usize = if cfg!(debug_assertions) { 8 << 20 } else { 1 << 20 };

/// Every file includes itself, but `big`, which is a long comment.
struct Includes;

impl IncludeHandler for Includes {
    fn open(&mut self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile<'_>> {
        let text = if request.name == "big" { format!("//{}", " ".repeat(1 << 24)) } else { "#include <a>".into() };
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
    check(&"#include <big>\n".repeat(17), "", expect!["X1521: the source is over the limit of 256 MiB"]);
    check(
        &chain(30, "$define M# M@ M@\n").replace('$', "#"),
        "M30",
        expect!["X1521: macros expand to more than the limit of 8388608 tokens"],
    );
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
