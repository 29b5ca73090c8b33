//! The rest of what Shader Model 6 has from C++, and what it refuses.

use hlslc_target::LanguageVersion::{V202x, V2016, V2018};

use crate::{accepted, in_version, refused};

#[test]
fn literals_have_64_bits_until_they_meet_a_type() {
    accepted("HOLDS((1 << 35) >> 33 == 4 && -1 < 0xFFFFFFFF && 0b101 == 5 && 010 == 8 && -0x10 >> 1 == -8);");
    accepted("HOLDS(sizeof(1l) == 4 && sizeof(1ull) == 8 && sizeof(1.0h) == 4 && sizeof(1.0l) == 8);");
    refused("static int a = sizeof(1);", "'literal int'");
    refused("static float a = 1f;", "well-formed number");
    assert_eq!(in_version(V202x, "HOLDS(sizeof(1) == 4 && sizeof(4000000000) == 8 && 0xFFFFFFFF > 0);"), "");
}

#[test]
fn overloads_are_ranked_as_by_dxc() {
    let ranks = [
        ("int", ["int64_t", "uint", "bool", "min16uint", "float", "half"].as_slice()),
        ("uint", &["uint64_t", "int", "int64_t", "min16int", "double", "half"]),
        ("uint64_t", &["int64_t", "uint", "float", "half"]),
        ("half", &["double", "bool", "int"]),
        ("min16float", &["float", "int", "half"]),
        ("min16uint", &["uint", "int", "bool", "float"]),
    ];
    for (from, order) in ranks {
        for pair in order.windows(2) {
            accepted(&format!("int f({}); int2 f({}); HOLDS(sizeof(f(({from})1)) == 4);", pair[0], pair[1]));
        }
    }
    refused("int f(int); int f(uint); static int a = f(1);", "ambiguous");
}

#[test]
fn an_intrinsic_comes_before_a_function_that_is_not_named_in_full() {
    accepted("namespace n { int3 abs(int); HOLDS(sizeof(abs(1u)) == 4); } HOLDS(sizeof(n::abs(1u)) == 12);");
    accepted("struct S {}; int3 abs(S); HOLDS(sizeof(abs((S)0)) == 12);");
}

#[test]
fn namespaces_lend_their_names() {
    let spaces =
        "namespace a { static const int x = 1; int f(int); struct S {}; int3 g(S); } namespace b { int2 f(float); }";
    accepted(&format!(
        "{spaces} using namespace a; using b::f; HOLDS(x == 1 && sizeof(f(1.0f)) == 8 && sizeof(f(1)) == 4);"
    ));
    accepted(&format!(
        "{spaces} HOLDS(sizeof(g((a::S)0)) == 12); namespace c {{ using namespace a; }} HOLDS(c::x == 1);"
    ));
    accepted(&format!(
        "{spaces} namespace c {{ static const int x = 2; void h() {{ using namespace a; HOLDS(x == 2); }} }}"
    ));
    refused(&format!("{spaces} void h() {{ {{ using namespace a; }} x; }}"), "undeclared");
    refused(&format!("{spaces} static int x; using namespace a; static int y = x;"), "ambiguous");
    accepted("namespace a { cbuffer C { int inside; } } static int b = inside;");
}

#[test]
fn enums_are_types_of_their_own() {
    accepted("enum E { A, B = 5, C, D = B | 2 }; HOLDS(C == 6 && E::D == 7 && sizeof(E) == 4); static E e = A | ~B;");
    accepted("enum class E : uint64_t { A = 1 }; HOLDS(sizeof(E) == 8 && (int)E::A == 1 && E::A == (E)1);");
    accepted(
        "enum E { A }; enum F { B }; int f(E); int2 f(F); int3 f(int); HOLDS(sizeof(f(B)) == 8 && sizeof(f(0)) == 12);",
    );
    refused("enum E { A }; static E e = 0;", "from 'literal int' to 'E'");
    refused("enum class E { A }; static int a = E::A;", "from 'E' to 'int'");
    refused("enum class E { A }; static E a = E::A | E::A;", "type mismatch");
    refused("enum class E { A }; static int a = A;", "undeclared");
    refused("enum E : float { A };", "underlying type");
    assert!(in_version(V2016, "enum E { A };").contains("syntax error"));
}

#[test]
fn bit_fields_share_words_of_one_type() {
    accepted("struct S { uint a : 3, b : 29; uint c : 1; int d : 1; float e; uint f : 1; }; HOLDS(sizeof(S) == 20);");
    refused("struct S { float a : 3; };", "must be an integer");
    refused("struct S { uint a : 33; };", "from 1 to 32");
    refused("struct S { uint a : 3, b : 3; }; static S s = { 1 };", "too few items");
}

#[test]
fn only_some_operators_can_be_methods() {
    refused("struct S { void operator=(int a); };", "not allowed");
    refused("struct S { int operator<<(int a); };", "not allowed");
    refused("struct S { int operator[](int a, int b); };", "this many parameters");
    refused("struct S { int a; }; static S s; static bool b = s == s;", "no operator '=='");
}

#[test]
fn the_version_of_2021_is_stricter() {
    let sources = [
        ("struct A { int a; }; struct B { int b; }; static A a; static B b = a;", "from 'A' to 'B'"),
        ("static bool2 a; static bool2 b = a && a;", "use 'and'"),
        ("static bool2 a; static int2 b = a ? 1 : 2;", "use 'select'"),
        ("int f() { for (int i = 0; i < 2; i++); return i; }", "undeclared"),
    ];
    for (source, reason) in sources {
        refused(source, reason);
        assert_eq!(in_version(V2018, source), "");
    }
}

#[test]
fn declarations_are_those_of_cxx() {
    accepted(
        "struct S; S f(int, float = 2); struct S { int a; }; typedef int I; typedef int I; static int const a = 1;",
    );
    accepted(
        "struct O { struct I { int f() { return later; } }; static const int later = 1; struct J; }; struct O::J {};",
    );
    accepted("float f(float4x4 matrix, int vector, int half, int pass) { return matrix[vector][half + pass]; }");
    accepted(
        "namespace n { struct Texture {}; struct Buffer {}; } namespace n { Buffer f(); } using namespace n; Texture g();",
    );
    accepted("struct sampler2D { int a; }; static sampler2D s;");
    refused("struct S { typedef int I; };", "write 'using'");
    refused("struct S { const int a; };", "cannot be 'const'");
    refused("struct S { static int a = 1; };", "'static const' scalar");
    refused("int f(int a = 1); int f(int a = 1) { return a; }", "default argument");
    refused("int f(bool a) { if (a) return 1; }", "may reach the end");
    refused("struct S { int a; }; static S s; static S t = true ? s : s;", "chooses only");
    refused("struct S { float a; }; Texture2D<S> t;", "scalars or vectors");
    refused("sampler s; static float4 a = tex2D(s, 0);", "DX9-style");
    refused("string s;", "missing initial value");
    refused("HOLDS(1 > 2);", "static assertion failed: 1 > 2");
}

#[test]
fn the_syntax_of_effects_is_passed_over() {
    let source =
        "BlendState b { X = 1; }; SamplerState s { Y = 2; }; float f <int a = 1;>; technique10 T { pass P { ? } }";
    let messages = in_version(V2018, source);
    assert_eq!(messages.lines().filter(|line| line.contains("Warning X3086")).count(), 5, "{messages}");
    assert!(!messages.contains("Error"), "{messages}");
}

#[test]
fn a_value_in_sight_comes_before_a_type_that_is_not() {
    accepted("static const int X = 5; namespace a { typedef int X; } HOLDS(2 * (X) - 1 == 9 && (a::X)-1 == -1);");
    accepted("struct A { using N = int; }; struct B { static const int N = 3; }; HOLDS((B::N) - 1 == 2);");
    accepted("struct A { enum Kind { K }; }; enum { Kind = 4 }; HOLDS((Kind) + 1 == 5);");
    accepted(
        "namespace n { template<int> struct v; } struct A { static const int v = 2; }; HOLDS(A::v < 3 && 4 > A::v);",
    );
    accepted("template<class T> static const int size = sizeof(T); HOLDS((size<int2>) - 1 == 7);");
}

#[test]
fn tokens_are_those_of_c() {
    accepted("static const int $a$b = 1\\\n2, lo\\\r\nng_\\\nname = 3; HOLDS($a$b =\\\n= 12 && long_name == 3);");
    accepted("static\u{a0}int a;\u{3000}");
    accepted("HOLDS(0x1.8p1 == 3 && 0x.8P-1f == 0.25 && 0x1p+4 == 16 && 0x1p-1074 > 0);");
}

#[test]
fn declarations_take_the_rarer_forms() {
    accepted("[[]] __inline float pair()[2]; HOLDS(sizeof(pair()) == 8);");
    accepted("void f(const out int a, inout int b = 1) {} globallycoherent AppendStructuredBuffer<int> all;");
    refused("struct S { int a; struct { int a; }; };", "redefinition");
}

#[test]
fn a_constant_operand_may_decide_that_a_function_returns() {
    accepted("int f(bool a) { if (a || true) return 1; } int g(bool a) { while (!(a && false)) {} }");
    refused("int f(bool a) { if (a && true) return 1; }", "may reach the end");
}
