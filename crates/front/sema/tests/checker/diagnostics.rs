//! Errors and warnings. Each line of a source holds one fault.

use expect_test::{Expect, expect};
use hlslc_sema::Options;
use hlslc_target::Switches;

fn check(options: Options, source: &str, expected: Expect) {
    expected.assert_eq(&crate::run(source, options, |_, _| String::new()));
}

fn pixel() -> Options {
    crate::options("ps_5_0")
}

#[test]
fn faults_of_expressions() {
    check(
        pixel(),
        "struct S { float a; }; float4 u; Texture2D t; SamplerState s; void never_called() { float2 v; const int k = 1;
         missing;
         float3 wide = v;
         (float3)v;
         v.z;
         v.xx = 1;
         k = 2;
         u = 0;
         v & 1;
         float3(v);
         S pair = { 1, 2 };
         t[uint3(0, 0, 0)];
         t.Store(0);
         t.Sample(s);
         dot(float2x2(1, 2, 3, 4), v);
         if (v) {}
         u.xyz ? v : v;
         }",
        expect![[r#"
            2: Error X3004: undeclared identifier 'missing'
            3: Error X3017: cannot implicitly convert from 'float2' to 'float3'
            4: Error X3017: cannot convert from 'float2' to 'float3'
            5: Error X3018: invalid subscript 'z'
            6: Error X3025: l-value names a component twice
            7: Error X3025: l-value specifies const object
            8: Error X3025: global variables are implicitly constant, enable compatibility mode (/Gec) to allow modification
            9: Error X3082: int or unsigned int type required
            10: Error X3014: incorrect number of arguments to numeric-type constructor: 2 components of 3
            11: Error X3017: the initializer has 2 components, but 'S' has 1
            12: Error X3120: invalid type for index: it must be a scalar, or a vector of 2
            13: Error X3088: Texture2D<float4> object does not have method 'Store'
            14: Error X3013: 'Sample': no matching 1 parameter intrinsic method for (SamplerState)
            15: Error X3013: 'dot': no matching 2 parameter intrinsic function for (float2x2, float2)
            16: Error X3019: if statement conditional expressions must evaluate to a scalar
            17: Error X3017: cannot implicitly convert from 'float2' to 'float3'
        "#]],
    );
}

#[test]
fn faults_of_declarations() {
    check(
        pixel(),
        "float a; int a;
         float b[a];
         float c[0];
         float d = a;
         static uniform float e;
         row_major float4 f;
         half g;
         RWBuffer<double3> h;
         struct S { S inner; };
         interface I { void m(); }; class C : I { };
         int p(); float p();
         void q(int x = 1, int y);
         float r() { }
         void s(int x) { } void s(uint x) { } void t() { s(1); }
         cbuffer B { float i : packoffset(c0); float j; }",
        expect![[r#"
            1: Error X3003: redefinition of 'a'
            2: Error X3058: array dimensions must be literal scalar expressions
            3: Error X3059: array dimension must be between 1 and 65536
            4: Error X3011: 'd': initial value must be a literal expression
            5: Error X3007: 'e': cannot be both 'static' and 'uniform'
            6: Error X3077: non-matrix types cannot be declared 'row_major' or 'column_major'
            7: Error X3650: 'g': global variables cannot use the 'half' type in ps_5_0, unless /Gec is given
            8: Error X3037: elements of typed buffers and textures must fit in four 32-bit quantities
            9: Error X3111: 'inner': types cannot contain members of their own type
            10: Error X3108: the class does not implement 'm'
            11: Error X3068: 'p': function return value differs from prototype
            12: Error X3044: 'y': missing default value for parameter
            14: Error X3067: 's': ambiguous function call
            15: Error X3530: cannot mix packoffset elements with nonpackoffset elements in a cbuffer
        "#]],
    );
}

#[test]
fn a_failed_declaration_gives_one_error() {
    check(
        pixel(),
        "float a[-1]; void f(float b[]) { } void main() { a[0] + 1; f(a); }",
        expect![[r#"
        1: Error X3059: array dimension must be between 1 and 65536
        1: Error X3072: array dimensions must be explicit here
    "#]],
    );
}

#[test]
fn a_texel_cannot_be_empty() {
    check(
        pixel(),
        "struct Nothing { }; Texture2D<Nothing> t;",
        expect![[r#"
        1: Error X3037: elements of typed buffers and textures must fit in four 32-bit quantities
    "#]],
    );
}

#[test]
fn types_cannot_grow_without_bound() {
    let doubled: String = (0..40).map(|n| format!("struct S{} {{ S{n} a, b; }};\n", n + 1)).collect();
    check(
        pixel(),
        &format!("struct S0 {{ float a; }}; float4 big[65536][65536];\n{doubled} S40 last;"),
        expect![[r#"
        1: Error X3059: the type has more than 4194304 components
        24: Error X3059: the type has more than 4194304 components
    "#]],
    );
}

#[test]
fn warnings() {
    check(
        pixel(),
        "const float k = 1; double d; void main() {
         float2 a = k.xxx;
         float b = d;
         float2 c = (1, 2);
         [fast] if (b) {}
         for (int a = 0; ; ) {}
         float2 quiet = (float2)k.xxx + (float)d;
         }",
        expect![[r#"
            1: Warning X3207: initializer used on a global 'const' variable, which the application must set; if a literal is desired, use 'static const' instead
            2: Warning X3206: implicit truncation of vector type
            3: Warning X3205: conversion from larger type to smaller, possible loss of data
            4: Warning X3081: comma expression used where a vector constructor may have been intended
            4: Warning X3081: comma expression used where an initializer list may have been intended
            5: Warning X3554: unknown attribute fast, or attribute invalid for this statement
            6: Warning X3078: 'a': loop control variable conflicts with a previous declaration in the outer scope; most recent declaration will be used
        "#]],
    );
}

#[test]
fn some_faults_count_only_where_they_are_reached() {
    let source = "Texture2D t; RWTexture2D<float2> w; int k;
         void faulty() {
         t.Load(0, 8);
         w[uint2(0, 0)].x = 1;
         switch (k) { case 0: k + 1; case 1: break; }
         GroupMemoryBarrier(); }";
    check(pixel(), &format!("{source} void main() {{ if (false) GroupMemoryBarrier(); }}"), expect![""]);
    check(
        pixel(),
        &format!("{source} void main() {{ faulty(); }}"),
        expect![[r#"
            3: Error X4566: texture offsets must be between -8 and 7
            4: Error X4596: typed UAV stores must write all declared components
            5: Error X3533: non-empty case statements must have break or return
            6: Error X3664: 'GroupMemoryBarrier': only compute shaders have it, and the target is ps_5_0
        "#]],
    );
}

#[test]
fn options_admit_more() {
    let source = "sampler2D s; float u; void main() { tex2D(s, u); }";
    check(
        pixel(),
        source,
        expect![[r#"
            1: Error X3523: 'tex2D': DX9-style intrinsics are disabled when not in DX9 compatibility mode (/Gec)
        "#]],
    );
    check(crate::switched("ps_5_0", Switches { relaxed: true, ..Switches::default() }), source, expect![""]);
    check(
        crate::switched("ps_5_0", Switches { strict: true, ..Switches::default() }),
        source,
        expect![[r#"
        1: Error X3086: 'sampler2D' is deprecated in strict mode
    "#]],
    );
    check(
        crate::switched("ps_5_0", Switches { backwards_compatible: true, ..Switches::default() }),
        "half u; void main() { u = 1; }",
        expect![""],
    );
}

#[test]
fn profiles_differ() {
    let recast = "void main() { float2 v; (int2)v = 1; }";
    check(crate::options("ps_3_0"), recast, expect![""]);
    check(
        crate::options("ps_4_0"),
        recast,
        expect![[r#"
        1: Error X3025: a cast that changes the type of components is not an l-value
    "#]],
    );
    check(
        crate::options("ps_4_0"),
        "Texture2D t; SamplerState s; void main() { t.Gather(s, 0); }",
        expect![[r#"
        1: Error X4532: 'Gather': needs shader model 4.1, and the target is ps_4_0
    "#]],
    );
    check(
        crate::options("ps_4_1"),
        "struct S { Texture2D t; } s; Texture2D all[];",
        expect![[r#"
        1: Error X3090: 's': ps_4_1 does not allow textures or samplers to be members of compound types
        1: Error X3074: 'all': implicit array missing initial value
    "#]],
    );
}

#[test]
fn states_may_hold_any_names_but_must_type_check() {
    check(
        pixel(),
        "void main(uniform float x) {} SamplerState s { Filter = ANY | NAME; }; float v < int limit = 1; >;
         technique10 { pass { SetPixelShader(CompileShader(ps_4_0, main(v))); } }
         BlendState b { Op = v.y; };
         PixelShader p = compile ps_4_0 main();
         float w < int limit; >;",
        expect![[r#"
            3: Error X3018: invalid subscript 'y'
            4: Error X3013: 'main': the arguments do not match the function's uniform parameters
            5: Error X3012: 'limit': missing initial value
        "#]],
    );
}

#[test]
fn an_unfinished_struct_has_the_components_of_its_base() {
    let source = "struct E {}; struct B { float a; }; struct D : B { E e[2]; Texture2D<D> t; }; void main() {}";
    assert_eq!(crate::run(source, crate::options("ps_5_0"), |_, _| String::new()), "");
}
