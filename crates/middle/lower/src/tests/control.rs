//! Calls, branches and loops.

use expect_test::{Expect, expect};
use hlslc_ir::Op;

use super::{count, pixel_shader, run};

/// Shows the loops that are left, and the result for `a = (1, 2, 3, 4)` and `b = 0`.
fn check(declarations: &str, body: &str, expected: Expect) {
    let module = pixel_shader(declarations, body);
    let outcome = module.map(|module| {
        format!("{} loops, {:?}", count(&module, Op::Loop), run(&module, [1.0, 2.0, 3.0, 4.0], [0.0; 4]))
    });
    expected.assert_eq(&outcome.unwrap_or_else(|error| error));
}

#[test]
fn inout_is_copied_in_and_out() {
    let twice = "void twice(inout float x, inout float y) { x += 1; y += 10; }";
    check(twice, "twice(a.x, a.x); twice(a.y, a.z); return a;", expect!["0 loops, [11.0, 3.0, 13.0, 4.0]"]);
}

#[test]
fn an_argument_may_call_the_same_function() {
    let minus = "float4 minus(float4 x, float4 y) { return x - y; }";
    check(minus, "return minus(a, minus(b, a));", expect!["0 loops, [2.0, 4.0, 6.0, 8.0]"]);
}

#[test]
fn a_return_leaves_a_loop_in_a_callee() {
    let find = "float find(float most) { for (float x = 1; ; x *= 2) if (x > most) return x; return 0; }";
    check(find, "return float4(find(a.x), find(a.w), 0, 0);", expect!["2 loops, [2.0, 8.0, 0.0, 0.0]"]);
}

#[test]
fn continue_runs_the_step() {
    let body = "for (int i = 0; i < a.w; ++i) { if (i == a.x) continue; b += i; } return b;";
    check("", body, expect!["1 loops, [5.0, 5.0, 5.0, 5.0]"]);
    check("", &format!("[unroll(3)] {body}"), expect!["0 loops, [2.0, 2.0, 2.0, 2.0]"]);
}

#[test]
fn a_loop_unrolls_only_if_that_is_no_larger() {
    check("", "for (int i = 0; i < 3; ++i) b += a; return b;", expect!["0 loops, [3.0, 6.0, 9.0, 12.0]"]);
    check("", "for (int i = 0; i < 30; ++i) b += a; return b;", expect!["1 loops, [30.0, 60.0, 90.0, 120.0]"]);
}

#[test]
fn a_store_to_a_lane_unrolls_its_loop() {
    check("", "int i = 0; while (i < 4) { b[3 - i] = a[i]; ++i; } return b;", expect!["0 loops, [4.0, 3.0, 2.0, 1.0]"]);
}

#[test]
fn an_array_of_textures_bounds_the_loop_that_indexes_it() {
    let body = "for (int i = 0; i < a.z; ++i) b += maps[i].Load(0); return b;";
    check("Texture2D maps[5];", body, expect!["0 loops, [3.0, 3.0, 3.0, 3.0]"]);
}

#[test]
fn a_case_can_use_what_an_earlier_one_declares() {
    let body = "switch (int(a.y)) { case 1: float x = 5; b = x; break; default: x = 7; b = x; break; } return b;";
    check("", body, expect!["0 loops, [7.0, 7.0, 7.0, 7.0]"]);
}

#[test]
fn a_long_chain_of_branches_does_not_nest() {
    let chain: String = (0..500).map(|arm| format!("if (a.w * 100 == {arm}) b = {arm}; else ")).collect();
    check("", &format!("{chain} b = -1; return b;"), expect!["0 loops, [400.0, 400.0, 400.0, 400.0]"]);
}

#[test]
fn an_instance_of_a_known_class_runs_its_method() {
    let classes = "interface I { float f(); }; class C : I { float x; float f() { return 2 * x; } }; float g(I i) { return i.f(); }";
    check(classes, "C c; c.x = a.z; return g(c);", expect!["0 loops, [6.0, 6.0, 6.0, 6.0]"]);
}

#[test]
fn endless_unrolling_is_an_error() {
    check(
        "",
        "[unroll] for (int i = 0; i >= 0; i *= 2) b += a; return b;",
        expect![
            "X3511: unable to unroll loop, loop does not appear to terminate in a timely manner (1024 iterations); use the [unroll(n)] attribute to force an exact higher number"
        ],
    );
}

#[test]
fn calls_that_nest_too_deeply_are_an_error_on_a_small_stack() {
    let chain: String =
        (1..1000).map(|level| format!("float4 f{level}(float4 x) {{ return f{}(x); }}", level - 1)).collect();
    let deep = move || {
        check(
            &format!("float4 f0(float4 x) {{ return x; }} {chain}"),
            "return f999(a);",
            expect!["X3079: calls, statements and expressions together nest more than 640 deep"],
        )
    };
    // Frames are several times larger without optimisation.
    let stack_bytes = if cfg!(debug_assertions) { 4 << 20 } else { 1 << 20 };
    std::thread::Builder::new().stack_size(stack_bytes).spawn(deep).unwrap().join().unwrap();
}
