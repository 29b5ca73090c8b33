//! The order of resources, and their registers.

use crate::{assert_refused, options, reflect};

/// `uses` is a sum in which `z` is a place in a texture.
fn source(declarations: &str, uses: &str) -> String {
    format!("{declarations} float4 main(int2 z : Z) : SV_Target {{ return {uses}; }}")
}

/// Each as `name:t0`, with its space if that is not 0.
fn bindings(declarations: &str, uses: &str) -> String {
    let all = reflect(&options("ps_6_0"), &source(declarations, uses)).bindings.into_iter().map(|it| match it.space {
        0 => format!("{}:{}{}", it.name, it.class, it.register),
        space => format!("{}:{}{},{space}", it.name, it.class, it.register),
    });
    all.collect::<Vec<_>>().join(" ")
}

#[test]
fn resources_fill_the_gaps_in_order_and_an_unused_one_keeps_nothing() {
    let declarations = "Texture2D c : register(t5); Texture2D a; Texture2D unused : register(t0); Texture2D b[3];
        Texture2D d : register(t2); Texture2D e; Texture2D f : register(space2);";
    assert_eq!(bindings(declarations, "f[z] + e[z] + d[z] + b[1][z] + a[z] + c[z]"), "c:t5 a:t0 b:t6 d:t2 e:t1 f:t0,2");
}

#[test]
fn the_globals_are_the_first_constant_buffer_and_texture_buffers_come_last() {
    let declarations = "cbuffer B { float b; } tbuffer T { float t; } float g; Texture2D a;";
    assert_eq!(bindings(declarations, "b + t + g + a[z]"), "a:t0 T:t1 $Globals:b0 B:b1");
}

#[test]
fn an_unbounded_array_follows_all_that_is_placed() {
    assert_eq!(
        bindings("Texture2D a[]; Texture2D b; Texture2D d : register(t2);", "a[1][z] + b[z] + d[z]"),
        "a:t3 b:t0 d:t2"
    );
}

#[test]
fn members_of_structs_follow_plain_resources_each_element_alone() {
    let declarations = "struct S { Texture2D a; Texture2D c[2]; }; S s; S r : register(t10); Texture2D x;";
    assert_eq!(bindings(declarations, "s.c[1][z] + s.a[z] + r.c[0][z] + x[z]"), "x:t0 s.c.1:t1 s.a:t2 r.c.0:t11");
}

#[test]
fn a_name_has_no_namespace_and_the_last_register_counts() {
    let declarations = "namespace N { Texture2D a : register(t2) : register(s1); cbuffer B { float b; } }";
    assert_eq!(bindings(declarations, "N::a[z] + N::b"), "a:t1 B:b0");
}

#[test]
fn resources_that_cannot_be_bound_are_errors() {
    let cases = [
        ("Texture2D a[2] : register(t0); Texture2D b : register(t1);", "a[0][z] + b[z]", "overlap at register t1"),
        ("Texture2D a[]; Texture2D b;", "a[0][z] + b[z]", "'b' does not fit"),
        ("Texture2D a[4] : register(t4294967294);", "a[0][z]", "'a' does not fit"),
        ("struct S { Texture2D a[2]; }; S s;", "s.a[z.x][z]", "constant index"),
        ("cbuffer B { float4 a[4096]; float b; }", "b", "65540 bytes"),
        ("globallycoherent RWStructuredBuffer<int> b;", "b.IncrementCounter()", "globallycoherent"),
        ("float2 v; static uint third = 2;", "v[third]", "out of bounds"),
        ("RWStructuredBuffer<int> b;", "b.IncrementCounter() + b.DecrementCounter()", "not both"),
        ("Texture2D a; [RootSignature(\"SRV(t0)\")]", "a[z]", "root descriptor"),
        ("Texture2D a[2]; [RootSignature(\"DescriptorTable(SRV(t0))\")]", "a[0][z]", "not fully bound"),
    ];
    for (declarations, uses, reason) in cases {
        assert_refused("ps_6_0", &[(&source(declarations, uses), reason)]);
    }
}
