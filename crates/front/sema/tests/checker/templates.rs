//! Templates: deduction, specialisation, what an instance sees, and when it is checked.

use crate::{accepted, refused};

const TRAITS: &str = "
template<class A, class B> struct Same { static const bool value = false; };
template<class A> struct Same<A, A> { static const bool value = true; };
template<bool B, class T = void> struct EnableIf {};
template<class T> struct EnableIf<true, T> { using type = T; };
template<int N> struct Tag { int words[N]; };
template<class T> T make();
#define IS(expression, T) HOLDS((Same<__decltype(expression), T >::value))
";

#[track_caller]
fn holds(source: &str) {
    accepted(&format!("{TRAITS}{source}"));
}

#[test]
fn arguments_are_deduced_through_built_in_types() {
    holds("template<class T> T f(T a); IS(f(1), int); IS(f(1.5), float); IS(f(uint2(1, 2)), uint2);");
    holds("template<class T, int N> vector<T, N + 1> f(vector<T, N> a); IS(f(int2(1, 2)), int3);");
    holds("template<class T, int R, int C> matrix<T, C, R> f(matrix<T, R, C> a); IS(f((half2x3)0), half3x2);");
    holds("template<class T, uint N> Tag<N> f(T a[N]); static float three[3]; IS(f(three), Tag<3>);");
    holds("template<class T> T f(Texture2D<T> a); Texture2D<uint2> image; IS(f(image), uint2);");
}

#[test]
fn arguments_are_deduced_through_instances_aliases_and_bases() {
    holds("template<int N> Tag<2 * N> f(Tag<N> a); struct D : Tag<2> {}; IS(f(make<D>()), Tag<4>);");
    holds("template<class T> using Pair = vector<T, 2>; template<class T> T f(Pair<T> a); IS(f(bool2(1, 0)), bool);");
    holds("template<template<class> class C, class T> C<int> f(C<T> a); Buffer<float> b; IS(f(b), Buffer<int>);");
}

#[test]
fn written_arguments_and_defaults_fill_the_rest() {
    holds("template<class R, class T, int N = sizeof(T)> vector<R, N / 4> f(T a); IS(f<uint>(float2(1, 2)), uint2);");
    holds("template<class T> T f(T a); IS(f<float>(1), float);");
    holds(
        "template<class T = int, class U = T> struct S { U u; }; IS(make<S<> >().u, int); IS(make<S<bool> >().u, bool);",
    );
    refused("template<class T> T f(); static int a = f();", "no matching");
    refused("template<class T> struct S {}; S<int, int> a;", "too many template arguments");
    refused("template<class T> struct S {}; S<1> a;", "must be a type");
    refused("template<int N> struct S {}; int n; S<n> a;", "must be an integer constant");
}

#[test]
fn deductions_must_agree() {
    refused("template<class T> T f(T a, T b); static float a = f(1.0f, 2u);", "no matching");
    refused("template<class T> T f(T a, T b); static float a = f(1.0f, 2.0);", "no matching");
    refused("template<class T> T f(vector<T, 3> a); static float a = f(float4(1, 2, 3, 4));", "no matching");
}

#[test]
fn a_template_is_ranked_as_any_overload() {
    holds("template<class T> Tag<1> f(T a); Tag<2> f(float a); IS(f(1u), Tag<1>);");
    refused("template<class T> int f(T a); int f(float a); static int a = f(1.0f);", "ambiguous");
}

#[test]
fn a_signature_that_fails_only_rules_its_template_out() {
    holds(
        "template<class T> typename EnableIf<sizeof(T) == 4, Tag<1> >::type f(T a);
        template<class T, typename EnableIf<sizeof(T) != 4, int>::type = 0> Tag<2> f(T a);
        IS(f(1u), Tag<1>); IS(f(uint2(1, 2)), Tag<2>);",
    );
    holds(
        "template<class T> struct Void { using type = void; };
        template<class T, class = void> struct Has { static const bool value = false; };
        template<class T> struct Has<T, typename Void<__decltype(make<T>().f())>::type> { static const bool value = true; };
        struct With { int f(); }; HOLDS(Has<With>::value && !Has<int>::value);",
    );
}

#[test]
fn the_most_specialised_struct_is_chosen() {
    let kinds = "template<class T> struct K { static const int value = 0; };
        template<class T, int N> struct K<vector<T, N> > { static const int value = 1; };
        template<class T> struct K<vector<T, 3> > { static const int value = 2; };
        template<> struct K<float3> { static const int value = 3; };
        template<class T> struct K<const T> { static const int value = 4; };
        template<class T> struct K<RWTexture2D<T> > { static const int value = 5; };
        template<class T, int N> struct K<T[N]> { static const int value = N; };";
    holds(&format!(
        "{kinds} HOLDS(K<int>::value == 0 && K<int2>::value == 1 && K<int3>::value == 2 && K<float3>::value == 3);
        HOLDS(K<const int>::value == 4 && K<int[7]>::value == 7 && K<RWTexture2D<unorm float> >::value == 5);"
    ));
    let both = "template<class A, class B> struct S {}; template<class A> struct S<A, int> {}; template<class B> struct S<int, B> {};";
    refused(&format!("{both} static S<int, int> a;"), "match equally well");
    refused("template<class T> struct S {}; static S<int> a; template<> struct S<int> {};", "after it is instantiated");
}

#[test]
fn values_recurse() {
    holds(
        "template<uint N> struct Log { static const uint value = 1 + Log<(N >> 1)>::value; };
        template<> struct Log<1> { static const uint value = 0; }; HOLDS(Log<1024>::value == 10);",
    );
    holds(
        "template<int N> static const int sum = N + sum<N - 1>; template<> static const int sum<0> = 0; HOLDS(sum<4> == 10);",
    );
}

#[test]
fn only_what_is_needed_is_instantiated() {
    accepted("template<class T> struct S { T a; int bad() { return a.none; } }; static S<int> s;");
    accepted("template<class T> struct S { typename T::none a; }; using Named = S<int>;");
    accepted("template<int N> struct S { S<N + 1> next(); }; static S<0> s;");
    refused("template<class T> int f(T a) { return a.none; } static int a = f(1u);", "invalid subscript 'none'");
    refused("template<class T> struct S; static S<int> a;", "not defined yet");
}

#[test]
fn an_instance_sees_what_its_template_does() {
    refused(
        "template<class T> int f(T a) { return b; } int g() { int b = 1; return f(1u); }",
        "undeclared identifier 'b'",
    );
    refused(
        "template<class T> int f(T a) { return g(a); } int g(int a) { return a; } static int a = f(1);",
        "undeclared",
    );
    accepted(
        "template<class T> int f(T a) { return g(a); } struct S {}; int g(S a) { return 1; } static int a = f((S)0);",
    );
}

#[test]
fn members_may_be_defined_outside() {
    accepted(
        "template<class T> struct S { T f(); template<class U> U g(U u); template<class U> struct In; static T count; };
        template<class Other> Other S<Other>::f() { return count; }
        template<class T> template<class U> U S<T>::g(U u) { return u + f(); }
        template<class T> template<class U> struct S<T>::In { T t; U u; };
        template<class T> T S<T>::count = 2;
        static S<int> s; static float a = s.g(1.0f); HOLDS(sizeof(S<int>::In<float2>) == 12);",
    );
    refused("template<class T> T f(T a); static int a = f(1);", "missing implementation");
}

#[test]
fn angle_brackets_are_told_from_comparisons() {
    holds(
        "template<int N> struct V { static const int v = N; }; HOLDS(V<1>::v < V<2>::v && V<3 < 4>::v && V<8 >> 1>::v == 4);",
    );
    accepted("template<class T> T count(T a); bool f(int count, int b) { return count < 3 && b > (1); }");
    accepted("struct S { int f() { return later<1, 2>(3); } template<int A, int B> int later(int c) { return c; } };");
    accepted("bool f(int a, int b) { return a < b == b > (a); }");
    refused("template<class T> struct S {}; static S<S<int>> a;", "syntax error");
    refused("template<class... T> struct S {};", "variadic");
}

#[test]
fn qualifiers_are_a_part_of_an_argument() {
    let kinds = "template<class T> struct Of { static const int kind = 0; };
        template<class T> struct Of<const T> { static const int kind = 1; };
        template<class T> struct Of<volatile T> { static const int kind = 2; };
        template<class T> struct Of<const volatile T> { static const int kind = 3; };";
    accepted(&format!(
        "{kinds} HOLDS(Of<int>::kind == 0 && Of<volatile int>::kind == 2 && Of<const volatile int>::kind == 3);"
    ));
    accepted(&format!(
        "{kinds} static const int c = 1; HOLDS(Of<__decltype(c)>::kind == 1 && Of<__decltype(c + 1)>::kind == 0);"
    ));
}

#[test]
fn the_type_of_an_expression_has_members() {
    accepted(
        "struct S { using Type = int3; static const int n = 2; }; S f(); static __decltype(f())::Type a; HOLDS(sizeof(a) == 12 && __decltype(f())::n == 2);",
    );
}

#[test]
fn members_are_defined_and_specialized_outside_their_template() {
    accepted(
        "template<class T> struct A { struct Plain; template<class U> struct B { static const int n = 1; }; };
        template<class T> struct A<T>::Plain { T two[2]; };
        template<class T> template<class U> struct A<T>::B<vector<U, 2> > { static const int n = sizeof(T); };
        HOLDS(sizeof(A<double>::Plain) == 16 && A<double>::B<int>::n == 1 && A<double>::B<int2>::n == 8);",
    );
}

#[test]
fn a_variable_hides_no_template_of_another_scope() {
    accepted(
        "struct S { template<int A, int B> int2 get(); }; void f(S s, int get) { HOLDS(sizeof(s.get<2, 3>()) == 8); }",
    );
    let spaces =
        "namespace n { template<int N> struct count { static const int v = N; }; } namespace m { static int count; }";
    accepted(&format!("{spaces} namespace m {{ namespace inner {{ using n::count; HOLDS(count<5>::v == 5); }} }}"));
    accepted(&format!(
        "{spaces} namespace other {{ namespace n {{ static int count; }} }} HOLDS(n::count<5>::v == 5);"
    ));
}

#[test]
fn a_field_is_compared_though_a_template_has_its_name() {
    accepted("template<class T> T size(T); struct R { int size; }; bool f(R r) { return r.size < 3 && 4 > (r.size); }");
}
