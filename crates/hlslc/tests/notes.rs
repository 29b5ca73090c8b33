//! The notes that explain a diagnostic.

use expect_test::{Expect, expect};
use hlslc::{FileIncludes, Options, Source};

/// `b.h` is a file of the folder `lib`.
fn messages(profile: &str, text: &str, header: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("b.h"), header).unwrap();
    let (mut includes, mut options) = (FileIncludes::new([folder.path()]), Options::new(profile.parse().unwrap()));
    options.warnings_are_errors = text.contains("message");
    let all = match hlslc::compile(Source::new("src/a", text).includes(&mut includes), &options) {
        Ok(output) => output.warnings,
        Err(error) => error.diagnostics,
    };
    all.iter().map(|it| format!("{it}\n")).collect::<String>().replace(folder.path().to_str().unwrap(), "lib")
}

fn check(text: &str, expected: Expect) {
    expected.assert_eq(&messages("ps_5_0", text, "#define INNER missing\n#define OUTER (1 + INNER)\nfloat a = OUTER;"));
}

#[test]
fn an_error_leads_back_through_macros_and_includes() {
    check(
        "\n#include <b.h>",
        expect![[r#"
        lib/b.h(3,11): error X3004: undeclared identifier 'missing'
        lib/b.h(2,9): note: the macro 'OUTER' is expanded there, and defined here
        lib/b.h(1,9): note: the macro 'INNER' is expanded there, and defined here
        src/a(2,1): note: in the file that is included here
    "#]],
    );
}

#[test]
fn a_missing_include_lists_the_folders() {
    check(
        "#include <c.h>",
        expect![[r#"
        src/a(1,1): error X1507: failed to open source file: 'c.h'
        note: there is no file at 'src/c.h' or 'lib/c.h' or 'c.h'
    "#]],
    );
}

#[test]
fn each_overload_says_why_it_does_not_fit() {
    check(
        "void f(float a) {}\nvoid f(int a, Texture2D t) {}\nvoid g() { f(1, 2); }",
        expect![[r#"
        src/a(3,12): error X3017: 'f': cannot implicitly convert the arguments (int, int)
        src/a(2,6): note: 'f(int, Texture2D<float4>)' cannot take 'int' as argument 2
        src/a(1,6): note: 'f(float)' cannot take 2 arguments
    "#]],
    );
    check(
        "void f(int a) {}\nvoid f(uint a) {}\nvoid g() { f(1.5); }",
        expect![[r#"
        src/a(3,12): error X3067: 'f': ambiguous function call
        src/a(2,6): note: one candidate is 'f(uint)'
        src/a(1,6): note: one candidate is 'f(int)'
    "#]],
    );
}

#[test]
fn an_error_of_inlined_code_names_the_calls() {
    let text = "float f(float n) { [unroll] while (n < 9) n *= n; return n; }\nfloat g(float n) { return f(n); }\n\
        float4 main(float n : N) : SV_Target { return g(n); }";
    check(
        text,
        expect![[r#"
        src/a(1,29): error X3511: unable to unroll loop, loop does not appear to terminate in a timely manner (1024 iterations); use the [unroll(n)] attribute to force an exact higher number
        src/a(2,27): note: in 'f', which is called here
        src/a(3,47): note: in 'g', which is called here
    "#]],
    );
}

#[test]
fn a_stray_character_is_named() {
    check(
        "float a = 1 \u{2013} 2;\nfloat\u{a0}b;",
        expect![[r#"
        src/a(1,13): error X3000: syntax error: unexpected token '\xe2', expected ';'
        note: the character is U+2013, a dash, not '-'
        src/a(2,6): error X3000: syntax error: unexpected token '\xc2', expected a name
        note: the character is U+00A0, a no-break space
    "#]],
    );
}

#[test]
fn a_message_is_printed_and_is_never_an_error() {
    check(
        "#pragma message(\"a\" \"b\")\nfloat4 main() : SV_Target { return 1; }",
        expect![[r#"
        src/a(1,1): note: ab
    "#]],
    );
}

#[test]
fn a_shader_that_is_too_long_is_told_where() {
    let text = "float4 main(float4 a : COLOR) : COLOR {\na = a * a + 1;\n[unroll] for (int i = 0; i < 40; i++) a = frac(a * a);\nreturn a; }";
    expect![[r#"
        src/a(1,8): error X5608: Compiled shader code uses too many arithmetic instruction slots (82). Max. allowed by the target (ps_2_0) is 64.
        src/a(3,50): note: this line takes about 95% of the instructions
        src/a(1,8): note: this line takes about 2% of the instructions
        src/a(2,7): note: this line takes about 2% of the instructions
    "#]].assert_eq(&messages("ps_2_0", text, ""));
}

#[test]
fn the_warnings_that_are_not_shown_are_counted() {
    let text = "#pragma odd\n".repeat(103) + "float4 main() : SV_Target { return 1; }";
    assert!(messages("ps_5_0", &text, "").ends_with("ignored\nnote: 3 more warnings are not shown\n"));
}
