//! Conversions, operators, constants and initializers.

use expect_test::{Expect, expect};

fn check(globals: &str, body: &str, expected: Expect) {
    expected.assert_eq(&crate::body(globals, body));
}

#[test]
fn literals_take_the_type_of_the_other_operand() {
    check(
        "cbuffer b { uint u; half2 h; double d; int i; }",
        "u + 1; h * 0.5; h * 0.5f; d * 0.1; i * 0.5; u >> 1; 1 << u;",
        expect![[r#"
            (u Add uint(1))
            (h Multiply half2(0.5, 0.5))
            ((float2)h Multiply float2(0.5, 0.5))
            (d Multiply double(0.10000000149011612))
            ((float)i Multiply float(0.5))
            (u ShiftRight uint(1))
            (int(1) ShiftLeft (int)u)
        "#]],
    );
}

#[test]
fn literals_fold_in_64_bits() {
    check(
        "",
        "double a = 1.0 / 3.0; float b = 16777216.0 + 1.0 - 16777216.0; float c = 16777216.0f + 1.0 - 16777216.0;",
        expect![[r#"
            double a = double(0.3333333432674408)
            float b = float(1)
            float c = float(0)
        "#]],
    );
}

#[test]
fn large_literals_are_negative_unless_hexadecimal() {
    check(
        "",
        "float a = 4294967295; float b = 0xffffffff; uint c = 0xffffffff >> 28; bool d = ~0 == 4294967295;",
        expect![[r#"
            float a = float(-1)
            float b = float(4294967300)
            uint c = uint(15)
            bool d = bool(1)
        "#]],
    );
}

#[test]
fn a_choice_between_literals_has_no_type_of_its_own() {
    check(
        "bool c; bool2 v; double d;",
        "d * (c ? 0.1 : 2); float2 a = (c ? 1 : 2) * (1).xx; uint2 b = v ? 1 : 0;",
        expect![[r#"
            (d Multiply (c ? double(0.10000000149011612) : double(2)))
            float2 a = (float2)((c ? int2(1, 1) : int2(2, 2)) Multiply int2(1, 1))
            uint2 b = (v ? uint2(1, 1) : uint2(0, 0))
        "#]],
    );
}

#[test]
fn a_chain_converts_as_it_goes() {
    check(
        "int i; bool b; float3 v;",
        "2 * 3 + i + b + v < 4; b & b; b + b;",
        expect![[r#"
            (int(6) Add i Add (int)b Add v Less float3(4, 4, 4))
            (int)(b And b)
            ((int)b Add (int)b)
        "#]],
    );
}

#[test]
fn a_long_sum_is_one_node() {
    let printed = crate::body("float x;", &format!("x{};", " + x".repeat(20_000)));
    assert_eq!((printed.matches("Add").count(), printed.matches('(').count()), (20_000, 1));
}

#[test]
fn division_by_zero_is_left_for_later() {
    check(
        "",
        "1 / 0; 7 / -2; 7 % -2; 7.5 % 2;",
        expect![[r#"
        (int(1) Divide int(0))
        int(-3)
        int(1)
        float(1.5)
    "#]],
    );
}

#[test]
fn matrices_are_swizzled_and_truncated_row_by_row() {
    check(
        "float3x2 m; static const int3x3 k = { 1, 2, 3, 4, 5, 6, 7, 8, 9 };",
        "m._21_32; m._m01; m[1].y; (int2x2)k; k[2].zx; transpose((float2x3)k);",
        expect![[r#"
            m.[2, 5]
            m.[1]
            m[int(1)].[1]
            int2x2(1, 2, 4, 5)
            int2(9, 7)
            float3x2(1, 4, 2, 5, 3, 6)
        "#]],
    );
}

#[test]
fn initializers_flatten() {
    check(
        "struct S { int2 a; double b; Texture2D t; }; Texture2D t; float3 v;",
        "S s = { { v.xy }, 0.1, t }; int2 pairs[] = { 1.5, float2(2, 3), { true } };",
        expect![[r#"
            S s = S{v.[0, 1], double(0.10000000149011612), t}
            int2[2] pairs = int2[2](1, 2, 3, 1)
        "#]],
    );
}

#[test]
fn tables_keep_their_identity_unless_the_index_is_constant() {
    check(
        "static const float table[] = { 1, 2, 3 }; int i;",
        "table[i]; table[1]; table[3]; float a[table[2]];",
        expect![[r#"
            table[i]
            float(2)
            table[int(3)]
            float[3] a
        "#]],
    );
}

#[test]
fn intrinsics_of_constants_are_constants() {
    check(
        "",
        "normalize(float2(3, 4)); mul(float2(1, 2), float2x2(1, 2, 3, 4)); asuint(1.0); max(2, 3); sqrt(-1.0);",
        expect![[r#"
            float2(0.6, 0.8)
            float2(7, 10)
            uint(1065353216)
            int(3)
            Sqrt<float>(float(-1))
        "#]],
    );
}

#[test]
fn bit_scans_and_integer_products_are_constants() {
    check(
        "",
        "firstbithigh(64u); firstbithigh(int3(-1, -9, 0)); dot(int2(1, -2), int2(3, 4)); mad(2u, 3u, 4u);
         mad(65536, 65536, 1);",
        expect![[r#"
            uint(6)
            uint3(4294967295, 3, 4294967295)
            int(-5)
            uint(10)
            Mad<int>(int(65536), int(65536), int(1))
        "#]],
    );
}

#[test]
fn geometry_and_tests_of_constants_are_constants() {
    check(
        "",
        "determinant(float3x3(2, 0, 1, 1, 3, 2, 1, 1, 4)); faceforward(float2(1, 2), float2(1, 0), float2(1, 0));
         refract(float2(0.8, -0.6), float2(0, 1), 0.75); refract(float2(0.8, -0.6), float2(0, 1), 2); isinf(1e60);",
        expect![[r#"
            float(18)
            float2(-1, -2)
            float2(0.6, -0.8)
            float2(0, 0)
            bool(1)
        "#]],
    );
}

#[test]
fn compound_assignments_compute_in_the_common_type() {
    check(
        "",
        "int2 i = 0; i *= 0.5; i.y++; --i;",
        expect![[r#"
        int2 i = int2(0, 0)
        New(i Multiply= float2(0.5, 0.5))
        Old(i.[1] Add= int(1))
        New(i Subtract= int2(1, 1))
    "#]],
    );
}

#[test]
fn casts_and_constructors_can_be_places() {
    check(
        "",
        "float4 v; int i; (float2)v = 1; float3(v.zw, i) = v.xyz;",
        expect![[r#"
            float4 v
            int i
            (float2)v = float2(1, 1)
            float3{v.[2, 3], i} = v.[0, 1, 2]
        "#]],
    );
}

#[test]
fn a_constant_buffer_stands_for_its_contents() {
    check(
        "struct S { float a; }; ConstantBuffer<S> one, many[]; uint i;",
        "S s = one; many[i].a;",
        expect![[r#"
        S s = *one
        *many[i].a
    "#]],
    );
}

#[test]
fn names_are_found_from_the_inside_out() {
    check(
        "float x; namespace a { float x; namespace b { float y; } } struct S { static const int n = 2; };",
        "a::x + a::b::y + S::n; int x = 1; x + ::x;",
        expect![[r#"
            (a::x Add a::b::y Add float(2))
            int x = int(1)
            ((float)x Add x)
        "#]],
    );
}

#[test]
fn intrinsics_of_integers_fold_exactly() {
    let calls = "max(0xfffffffeu, 1u); clamp(-2147483647, -5, 5); dot(int2(16384, 3), int2(16384, 1)); mad(16385, 2, 1); \
                 abs(-2147483647 - 1); sign(0xffffffffu); firstbithigh(-8); transpose(int2x2(1, 2, 3, 2147483647));";
    expect![[r#"
        uint(4294967294)
        int(-5)
        int(268435459)
        int(32771)
        Abs<int>(int(-2147483648))
        int(1)
        uint(2)
        int2x2(1, 3, 2, 2147483647)
    "#]]
    .assert_eq(&crate::body("", calls));
}

#[test]
fn integer_products_fold_if_their_type_holds_them() {
    check(
        "",
        "mad(50000u, 50000u, 0u); mad(50000, 50000, 0); mad(0xffffffff, 0xffffffff, 0);",
        expect![[r#"
            uint(2500000000)
            Mad<int>(int(50000), int(50000), int(0))
            Mad<uint>(uint(4294967295), uint(4294967295), uint(0))
        "#]],
    );
}
