//! Dynamic indexes into each kind of storage.

use expect_test::{Expect, expect};

use super::{pixel_shader, run};

/// Shows the arrays that are made, and the result for `a = (1, 2, 3, 4)` and `b = 0`.
fn check(declarations: &str, body: &str, expected: Expect) {
    let outcome = pixel_shader(declarations, body).map(|module| {
        let arrays = module.bodies[0].function.storage.arrays.iter();
        let arrays = arrays.map(|array| {
            format!("{} {}x{}, ", if array.table.is_some() { "table" } else { "array" }, array.rows, array.columns)
        });
        format!("{}{:?}", arrays.collect::<String>(), run(&module, [1.0, 2.0, 3.0, 4.0], [0.0; 4]))
    });
    expected.assert_eq(&outcome.unwrap_or_else(|error| error));
}

#[test]
fn a_constant_array_is_a_table() {
    let table = "static const float2 t[2][3] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11 };";
    check(table, "return t[a.x][a.y].xyxy;", expect!["table 6x2, [10.0, 11.0, 10.0, 11.0]"]);
}

#[test]
fn a_copy_of_a_uniform_array_is_read_from_its_buffer() {
    check(
        "float4 pick(float4 all[8], int i) { return all[i]; }",
        "return pick(u, a.y);",
        expect!["[8.0, 9.0, 10.0, 11.0]"],
    );
    check("", "float4 copy[8]; copy = u; return copy[a.y];", expect!["[8.0, 9.0, 10.0, 11.0]"]);
}

#[test]
fn only_the_array_that_is_written_by_index_lives_in_memory() {
    let declared = "struct S { float before[2]; float3 inside[5]; float after; };";
    let body = "S s = (S)1; s.inside[a.z].yz = a.zw; return float4(s.inside[3], s.before[1] + s.after);";
    check(declared, body, expect!["array 5x3, [1.0, 3.0, 4.0, 2.0]"]);
}

#[test]
fn a_row_of_a_column_major_matrix_is_selected() {
    check("float4x4 m;", "return m[a.y];", expect!["[34.0, 38.0, 42.0, 46.0]"]);
    check("row_major float4x4 m;", "return m[a.y][a.z];", expect!["[43.0, 43.0, 43.0, 43.0]"]);
}

#[test]
fn a_structured_buffer_is_packed_tightly() {
    let buffer = "struct S { float x; float3 v[3]; }; StructuredBuffer<S> all;";
    check(buffer, "return all[a.y].v[a.x].zyxx;", expect!["[206.0, 205.0, 204.0, 204.0]"]);
}

#[test]
fn a_swizzle_of_a_swizzle_is_a_place() {
    check("", "b.wzy.zx = a.xy; return b;", expect!["[0.0, 1.0, 0.0, 2.0]"]);
}

#[test]
fn a_store_to_a_dynamic_lane_is_refused() {
    check(
        "",
        "b[a.x] = 1; return b;",
        expect!["X3500: array reference cannot be used as an l-value; not natively addressable (--relaxed allows it)"],
    );
}
