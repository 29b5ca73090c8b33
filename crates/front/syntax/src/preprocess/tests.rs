//! The preprocessor, from text to text.

use std::io;

use expect_test::{Expect, expect};
use hlslc_diagnostics::Diagnostics;

use crate::{IncludeHandler, IncludeRequest, IncludedFile, MacroRules, Sources, TranslationUnit};

struct Files;

impl IncludeHandler for Files {
    fn open(&mut self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile<'_>> {
        let text = match request.name {
            "once.h" => "#pragma once\nonce",
            "a/all.h" | "b/all.h" | r"b\..\a\.\all.h" => "#pragma once\n#include \"beside.h\"",
            "beside.h" => &request.includer[..1],
            "self.h" => "#include \"self.h\"\n#include \"self.h\"",
            "open.h" => "#if 0",
            r"sub\where.h" => "\n__FILE__ __LINE__",
            _ => return Err(io::ErrorKind::NotFound.into()),
        };
        Ok(IncludedFile::new(request.name, text.as_bytes().to_vec()))
    }
}

/// The output, then each diagnostic with its line.
fn run(text: &str) -> String {
    run_by(MacroRules::Fxc, text)
}

fn run_by(rules: MacroRules, text: &str) -> String {
    let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
    let defines = [("GIVEN(x)", "x"), ("GIVEN(x)", "[x]")].map(|(name, text)| (name.into(), text.into()));
    let input =
        TranslationUnit { name: "a", contents: text.as_bytes(), defines: &defines, includes: Some(&mut Files), rules };
    let mut output =
        String::from_utf8(crate::preprocess(input, &mut sources, &mut diagnostics).unwrap_or_default()).unwrap();
    for diagnostic in diagnostics.iter() {
        let line = sources.map.position(diagnostic.location).unwrap().line;
        output += &format!("{line}: X{} {}\n", diagnostic.code.0, diagnostic.message);
    }
    output
}

/// Compares the output without its layout.
fn check(text: &str, expected: Expect) {
    let output = run(text);
    let words: Vec<_> =
        output.lines().filter(|line| !line.starts_with("#line")).flat_map(str::split_whitespace).collect();
    expected.assert_eq(&words.join(" "));
}

#[test]
fn a_macro_does_not_expand_inside_itself() {
    check("#define x x + y\n#define y x * 2\n#define id(a) a\nid(id(x)) y GIVEN(y)", expect!["x y [y]"]);
}

#[test]
fn a_call_may_start_in_a_macro_and_end_in_the_file() {
    check("#define f(a, b) b a\n#define g f(1,\ng\n#ifdef f\n2\n#endif\n) f\n(3, 4)", expect!["2 1 f (3, 4)"]);
}

#[test]
fn every_kind_of_bracket_hides_commas() {
    check("#define second(a, b) b\nsecond({1, 2}, m[3, (4, 5)])", expect!["m[3, (4, 5)]"]);
}

#[test]
fn arguments_expand_before_they_are_pasted() {
    check(
        "#define N 2\n#define join(a, b) x a ## b y\njoin(Texture, N) join(, N) join(N, ) join(t, 2D) join(+, =)",
        expect!["x Texture2 y x 2 y x 2 y x t2D y x += y"],
    );
}

#[test]
fn a_pasted_name_expands() {
    check("#define ab 1\n#define join(a, b) a ## b\njoin(a, b)", expect!["1"]);
}

#[test]
fn stringifying_escapes_quotes_and_expands_nothing() {
    check("#define N 2\n#define text(a) #a\ntext( N+ /**/ \"\\n\" )", expect![[r#""2+ \"\\n\"""#]]);
}

#[test]
fn a_qualified_name_is_one_name() {
    check("#define b 1\n#define n::c 2\na::b n::c b", expect!["a::b 2 1"]);
}

#[test]
fn tokens_that_macros_put_together_stay_apart() {
    check("#define minus -\n#define id(a) a\n-minus id(a)id(b) id(1).x", expect!["- - a b 1 .x"]);
}

#[test]
fn conditions_are_unsigned() {
    check("#if -1 > 0 && 1 << 31 >> 31 == 1 && ~0 % 10 == 5 && 'a' == 97 && !unknown\nyes\n#endif", expect!["yes"]);
}

#[test]
fn defined_shields_its_name_even_from_a_macro() {
    check("#define A 0\n#define HAS defined(A)\n#if HAS && defined A && !defined(B)\nyes\n#endif", expect!["yes"]);
}

#[test]
fn only_a_division_that_counts_is_a_fault() {
    check(
        "#if 0 && 1 / 0 || (1 ? 1 : 1 % 0)\nyes\n#endif\n#if 1 / 0\n#endif",
        expect!["yes 4: X1503 division by zero in preprocessor expression"],
    );
}

#[test]
fn a_dead_block_hides_all_but_conditionals() {
    let dead = "#if 0\n#error\n#if 1\n#else\n#endif\n/*\n#endif\n*/ it's \"/*\" x #endif\ny \\\n#endif\n";
    check(&format!("{dead}/**/ # elif 1\nlive\n#elif 1 / 0\n#else\ndead\n#endif"), expect!["live"]);
}

#[test]
fn a_definition_goes_on_through_comments_and_splices() {
    check("#define a 1 /*\n*/ 2 \\\r\n 3 \"//\" // 4\nb a", expect![[r#"b 1 2 3 "//""#]]);
}

#[test]
fn only_a_different_redefinition_warns() {
    check("#define f(a) a + 1\n#define f(b) b  +  1\n#define f(a) a + 2", expect!["3: X1519 'f': macro redefinition"]);
}

#[test]
fn like_headers_in_two_folders_each_include_their_own() {
    check_c("#include <a/all.h>\n#include <b/all.h>\n#include <a/all.h>\n#include <b\\..\\a\\.\\all.h>", "a b");
}

#[test]
fn includes_know_their_place() {
    check(
        "#define NAME <once.h>\n#include NAME\n#include \"once.h\"\n#include \"sub\\where.h\"\n__LINE__",
        expect![[r#"once "sub\\where.h" 2 5"#]],
    );
}

#[test]
fn a_conditional_ends_with_its_file() {
    check(
        "#include \"open.h\"\nlive\n#endif",
        expect!["live 1: X1502 unexpected end of file: #if has no #endif 3: X1510 unexpected #endif"],
    );
}

#[test]
fn text_keeps_its_lines_and_pragmas() {
    let text = "a\n\n  b /* c */ d\n#pragma pack_matrix(row_major)\n#line 40 \"c:\\\\x.h\"\ne GIVEN(\nf)\ng";
    expect![[r##"
        #line 1 "a"
        a

          b d
        #pragma pack_matrix (row_major)
        #line 40 "c:\\x.h"
        e [
        f]
        g
    "##]]
    .assert_eq(&run(text));
}

#[test]
fn endless_inputs_meet_a_limit() {
    check(
        "#include \"self.h\"",
        expect!["1: X1506 too many nested #includes: the limits are 64 deep and 65536 in all"],
    );
    check(
        &format!("#define f(a) a\n{}1{}", "f(".repeat(300), ")".repeat(300)),
        expect!["2: X1521 macro calls nest more than the limit of 200 deep"],
    );
    check(&format!("#if {}", "(".repeat(300)), expect!["1: X1521 the condition nests more than the limit of 200 deep"]);
    let doubling: String = (0..40).map(|level| format!("#define m{} m{level} m{level}\n", level + 1)).collect();
    check(
        &format!("#define m0 {}\n{doubling}m40", "x ".repeat(99)),
        expect!["42: X1521 directives and macros handle more than the limit of 8388608 tokens"],
    );
}

#[test]
fn faults_are_located() {
    check(
        "#define f(a) a\nf(1, 2)\n#define 3\n#oops\n#if 1 2\n#endif\n/*",
        expect![
            "f 2: X1516 wrong number of arguments for macro 'f': expected 1, found 2 3: X1500 syntax error: unexpected token '3', expected a name 4: X1504 invalid preprocessor command 'oops' 5: X1500 syntax error: unexpected token '2', expected an integer expression 7: X1001 comment continues past end of file"
        ],
    );
    check("\n#include <absent.h>", expect!["2: X1507 failed to open source file: 'absent.h'"]);
}

#[test]
fn predefined_macros_are_fxcs() {
    check("[D3DX DIRECT3D] D3DX_VERSION HLSL_VERSION", expect!["[] 0xa2f 0x2"]);
    check("#ifdef __LINE__\nseen\n#elif __LINE__ == 3\nunseen\n#endif", expect!["unseen"]);
}

#[test]
fn only_the_source_is_warned_of_a_redefinition() {
    check("GIVEN(1)", expect!["[1]"]);
    check("#define GIVEN 2", expect!["1: X1519 'GIVEN': macro redefinition"]);
}

#[test]
fn a_macro_that_would_reach_itself_is_left_alone() {
    check("#define A 1 + B\n#define B 2 + A\n#define C 3 + D\n#define D 4\nA C", expect!["A 3 + 4"]);
}

#[test]
fn arguments_are_expanded_before_they_are_quoted() {
    check("#define N 7\n#define TEXT(x) #x\n#define LETTER(x) #@x\nTEXT(N) LETTER(q)", expect![[r#""7" 'q'"#]]);
}

#[test]
fn a_nul_ends_the_source() {
    check("before\0after", expect!["before"]);
    check("// \0\n/* \0 */\n#if 0\n\0\n#endif\n#define A 1 \0 2\nA b", expect!["1 b"]);
}

#[track_caller]
fn check_c(text: &str, expected: &str) {
    let output = run_by(MacroRules::C, text);
    let words = output.lines().filter(|line| !line.starts_with("#line")).flat_map(str::split_whitespace);
    assert_eq!(words.collect::<Vec<_>>().join(" "), expected);
}

#[test]
fn c_ends_a_line_at_a_lone_carriage_return() {
    check_c("a // b\rc\r\n#define D d\rD\n", "a c d");
}

#[test]
fn c_expands_a_macro_once_inside_itself() {
    check_c("#define a a b\n#define b a b\na", "a a b");
    check_c("#define id(x) x\n#define n id(n) + 1\nid(id(n))", "n + 1");
    check_c("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2*9*g");
}

#[test]
fn c_quotes_and_pastes_arguments_as_they_are_written() {
    let macros = "#define N 4\n#define cat(a, b) a##b\n#define late(a, b) cat(a, b)\n#define str(a) #a\n";
    check_c(
        &format!("{macros}cat(x, N) late(x, N) str(N  + \"\\n\") cat(,) cat(, y) cat(y,)"),
        r#"xN x4 "N + \"\\n\"" y y"#,
    );
    check_c("#define both a ## b\nboth", "ab");
    check_c("#define cat(a, b) a##b\ncat(1, +)", "2: X1500 pasting formed '1+', which is not one token");
    check_c("#define bad(a) #b", "1: X1500 '#' lacks an operand");
    assert!(run_by(MacroRules::LegacyC, &format!("{macros}cat(x, N)")).contains("x4"));
}

#[test]
fn c_macros_take_any_number_of_arguments() {
    check_c("#define f(a, ...) g(a, ##__VA_ARGS__)\nf(1) f(1, 2, (3, 4))", "g(1) g(1,2, (3, 4))");
    check_c(
        "#define third(a, b, c, rest...) c\n#define count(...) third(__VA_ARGS__, 2, 1)\ncount(x) count(x, y)",
        "1 2",
    );
    check_c("#define second(a, b) b\nsecond\n([1, 2])", "2]");
}

#[test]
fn c_expands_the_parts_of_a_qualified_name() {
    check_c("#define N space\n#define x y \\ \n z\nN::x", "space::y z");
}

#[test]
fn c_conditions_have_64_bits_and_signs() {
    check_c("#if -1 < 0 && -1 > 0u && (1 << 40) >> 39 == 2 && -7 / 2 == -3 && true && !false\nyes\n#endif", "yes");
    check_c("#if __has_include(\"once.h\") && !__has_include(<none.h>) && !__has_feature(x)\nyes\n#endif", "yes");
}

#[test]
fn c_has_operators_and_directives_of_its_own() {
    check_c("__COUNTER__ __COUNTER__ __INCLUDE_LEVEL__ D3DX", "0 1 0 D3DX");
    check_c("#define P(x) _Pragma(#x)\na P(pack_matrix(row_major)) b", "a #pragma pack_matrix (row_major) b");
    check_c("#warning look out", "1: X1520 look out");
}
