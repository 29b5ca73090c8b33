//! Overloads, arguments, methods and intrinsics.

use expect_test::{Expect, expect};

fn check(globals: &str, body: &str, expected: Expect) {
    expected.assert_eq(&crate::body(globals, body));
}

#[test]
fn overloads_prefer_splats_then_other_scalars_then_truncation() {
    check(
        "void f(float2 x) {} void f(int3 x) {} void f(double x) {} float s; float3 v; uint3 u;",
        "f(s); f(v); f(u); f(1.0l);",
        expect![[r#"
            f#0((float2)s)
            f#1((int3)v)
            f#1((int3)u)
            f#2(double(1))
        "#]],
    );
}

#[test]
fn defaults_come_from_the_prototype() {
    check(
        "void f(int a, float2 b = { 1, 2 }); void f(int a, float2 b) {}",
        "f(1.5);",
        expect![[r#"
        f#0(int(1), float2(1, 2))
    "#]],
    );
}

#[test]
fn outputs_keep_their_places() {
    check(
        "void f(out float2 a, inout int b) { a = b; }",
        "int2 i; float2 v; f(i, v.y); f((int2)v, i.x);",
        expect![[r#"
            int2 i
            float2 v
            f#0(Out float2 i, InOut int v.[1])
            int2 $Temporary
            (f#0(Out float2 $Temporary, InOut int i.[0]), v = (float2)$Temporary)
        "#]],
    );
}

#[test]
fn own_functions_hide_intrinsics_that_they_can_replace() {
    check(
        "float saturate(float x) { return x; } float2 v;",
        "saturate(v.x); saturate(v);",
        expect![[r#"
            saturate#0(v.[0])
            saturate#0((float)v)
            2: Warning X3206: implicit truncation of vector type
        "#]],
    );
}

#[test]
fn this_is_written_back_only_where_it_can_change() {
    check(
        "struct A { float x; float get() { return x; } void set() { x = get(); } }; struct B : A { int y; }; B given;",
        "B b = given; b.get(); b.set(); given.set();",
        expect![[r#"
            B b = given
            get#0(InOut A (A)b)
            set#1(InOut A (A)b)
            set#1(InOut A (A)given)
        "#]],
    );
}

#[test]
fn classes_convert_to_their_interfaces() {
    check(
        "interface I { int f(); }; class C : I { int f(); }; int C::f() { return 1; } I any;
         int use(I i) { return i.f(); }",
        "C c; use(c); any.f();",
        expect![[r#"
            C c
            use#2((c as I))
            f#0(any)
        "#]],
    );
}

#[test]
fn intrinsic_arguments_arrive_in_one_type() {
    check(
        "int i; float3 v; uint2 u;",
        "lerp(v, 1, i); max(i, u); sqrt(i); sign(v); all(u); int s; sincos(i, s, s);",
        expect![[r#"
            Lerp<float3>(v, float3(1, 1, 1), (float3)i)
            Max<uint2>((uint2)i, u)
            Sqrt<float>((float)i)
            Sign<int3>(v)
            All<bool>((bool2)u)
            int s
            Sincos<void>((float)i, Out float s, Out float s)
        "#]],
    );
}

#[test]
fn mul_has_four_forms() {
    check(
        "float4x3 m; float4 v; float3 w;",
        "mul(v, m); mul(m, w); mul(v, v); mul(2, w); mul(w, m);",
        expect![[r#"
        Mul<float3>(v, m)
        Mul<float4>(m, w)
        Dot<float>(v, v)
        (float3(2, 2, 2) Multiply w)
        Mul<float3>(w, (float3x3)m)
        2: Warning X3206: implicit truncation of vector type
    "#]],
    );
}

#[test]
fn atomics_work_in_the_type_of_their_target() {
    check(
        "groupshared uint g; RWByteAddressBuffer b; int i;",
        "int old; InterlockedMax(g, i, old); b.InterlockedMin(0, i); b.InterlockedCompareStore(4, i, 2);",
        expect![[r#"
            int old
            Interlocked(Max)<void>(InOut uint g, (uint)i, Out uint old)
            b.Interlocked(Min)(at: uint(0), value: i)
            b.Interlocked(CompareExchange)(at: uint(4), compare: (uint)i, value: uint(2))
            2: Warning X3203: signed/unsigned mismatch, unsigned assumed
        "#]],
    );
}

#[test]
fn method_arguments_get_their_roles() {
    check(
        "Texture2DArray t; TextureCube<float> c; Texture2DMS<int2> m; SamplerState s; SamplerComparisonState k;",
        "uint status; t.SampleGrad(s, 0, 1, 2, 3, 4, status); c.SampleCmp(k, 0, 1, 2); t.GatherBlue(s, 0, 1, 2, 3, 4);
         m.Load(0, 1); m.sample[1][uint2(2, 3)]; t.mips[1][uint3(2, 3, 4)];",
        expect![[r#"
            uint status
            t.SampleGrad(sampler: s, at: float3(0, 0, 0), ddx: float2(1, 1), ddy: float2(2, 2), offset: int2(3, 3), clamp: float(4), Out uint status)
            c.SampleCmp(sampler: k, at: float3(0, 0, 0), compare: float(1), clamp: float(2))
            t.Gather(Blue)(sampler: s, at: float3(0, 0, 0), offset: int2(1, 1), offset: int2(2, 2), offset: int2(3, 3), offset: int2(4, 4))
            m.Load(at: int2(0, 0), level: int(1))
            m[uint2(2, 3), uint(1)]
            t[uint3(2, 3, 4), uint(1)]
        "#]],
    );
}

#[test]
fn buffers_load_elements_and_report_sizes() {
    check(
        "StructuredBuffer<float2> b; Texture1D t;",
        "uint n; float w; b.Load(1); b.Load(1, n); b.GetDimensions(n, n); t.GetDimensions(w); t.GetDimensions(1, w, w);",
        expect![[r#"
            uint n
            float w
            b[uint(1)]
            b.Load(at: int(1), Out uint n)
            b.GetDimensions(Out uint n, Out uint n)
            t.GetDimensions(Out float w)
            t.GetDimensions(level: uint(1), Out float w, Out float w)
        "#]],
    );
}
