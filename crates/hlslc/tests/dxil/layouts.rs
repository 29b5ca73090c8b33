//! The offsets in buffers, and the names of their types.

use expect_test::expect;
use hlslc::{MatrixPacking, Options};

use crate::{listing, options, reflect, with_16_bits};

fn source(declarations: &str, read: &str) -> String {
    format!("{declarations} float main() : SV_Target {{ return {read}; }}")
}

/// Those of the variables of the first buffer, of which one is `a`.
fn offsets(options: &Options, declarations: &str) -> Vec<u32> {
    reflect(options, &source(declarations, "a")).buffers[0].variables.iter().map(|it| it.offset).collect()
}

/// Those of the members of its first variable.
fn member_offsets(options: &Options, declarations: &str, read: &str) -> Vec<u32> {
    reflect(options, &source(declarations, read)).buffers[0].variables[0]
        .ty
        .members
        .iter()
        .map(|it| it.offset)
        .collect()
}

#[test]
fn a_change_of_precision_starts_a_register_only_outside_structs() {
    let fields = "float a; min16float b; min16int c; float d;";
    assert_eq!(offsets(&options("ps_6_0"), fields), [0, 16, 20, 32]);
    assert_eq!(member_offsets(&options("ps_6_0"), &format!("struct S {{ {fields} }}; S s;"), "s.a"), [0, 4, 8, 12]);
}

#[test]
fn resources_and_empty_structs_take_no_room_among_variables() {
    assert_eq!(
        offsets(&options("ps_6_0"), "struct E {}; cbuffer B { float a; Texture2D t[2]; E e; float b; }"),
        [0, 4, 4]
    );
}

#[test]
fn variables_that_are_not_placed_follow_all_that_are() {
    let buffer = "cbuffer B { float a : packoffset(c2.y); float b; float4 c : packoffset(c0); float d; }";
    assert_eq!(offsets(&options("ps_6_0"), buffer), [36, 40, 0, 44]);
    assert_eq!(offsets(&options("ps_6_0"), "float a; float b : register(c3); float4 c : register(c1);"), [52, 48, 16]);
}

#[test]
fn the_last_vector_of_a_matrix_of_halves_counts_as_floats() {
    assert_eq!(
        offsets(&with_16_bits("ps_6_2"), "half a; half3 b; half2x2 m; half c; half d[2]; half e;"),
        [0, 2, 16, 40, 48, 66]
    );
}

#[test]
fn a_matrix_in_a_struct_starts_a_register_by_the_default_majority() {
    let declarations = "struct S { float a; row_major float2x1 m; float b; }; S s;";
    assert_eq!(member_offsets(&options("ps_6_0"), declarations, "s.a"), [0, 4, 24]);
    let mut by_rows = options("ps_6_0");
    by_rows.matrix_packing = MatrixPacking::RowMajor;
    assert_eq!(member_offsets(&by_rows, declarations, "s.a"), [0, 16, 36]);
}

#[test]
fn a_structured_buffer_aligns_each_scalar_to_its_size() {
    let declarations = "struct S { bool b; double d; min16float m; int2x3 x; float a[2]; }; StructuredBuffer<S> s;";
    assert_eq!(member_offsets(&options("ps_6_0"), declarations, "s[0].b"), [0, 8, 16, 20, 44]);
}

#[test]
fn a_buffer_marks_the_variables_that_are_read() {
    let buffer = &reflect(&options("ps_6_0"), &source("float4 a; float b; float c[2];", "c[1]")).buffers[0];
    let variables: Vec<_> = buffer.variables.iter().map(|it| (it.size, it.is_used)).collect();
    assert_eq!((buffer.size, variables), (64, vec![(16, false), (4, false), (20, true)]));
}

#[test]
fn types_have_the_names_of_cxx() {
    let declarations = "namespace N { template<typename T, bool B> struct Pair { T v; }; }
        class Base { uint low : 3; uint high : 5; }; typedef struct : Base { unorm float u; } Derived; enum E { X };
        cbuffer B { N::Pair<uint2, true> p; Derived d[2]; E e; float2x3 m; }";
    let text = listing(&options("ps_6_0"), &source(declarations, "p.v.x"));
    let lines = text.lines().skip_while(|line| *line != "; cbuffer B").take_while(|line| *line != "; }");
    let words =
        lines.map(|line| line[1..].split_whitespace().collect::<Vec<_>>().join(" ")).filter(|line| line.len() > 1);
    expect![[r#"
        cbuffer B
        struct hostlayout.B
        struct struct.N::Pair<vector<unsigned int, 2>, true>
        uint2 v; ; Offset: 0
        } p; ; Offset: 0
        struct struct.Derived
        struct class.Base
        uint ; ; Offset: 16
        } Base; ; Offset: 16
        unorm_float u; ; Offset: 20
        } d[2];; ; Offset: 16
        uint e; ; Offset: 40
        column_major float2x3 m; ; Offset: 48
        } B; ; Offset: 0 Size: 88
    "#]]
    .assert_eq(&words.map(|line| line + "\n").collect::<String>());
}
