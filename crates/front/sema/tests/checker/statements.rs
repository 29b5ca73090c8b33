//! Control flow, and what is recorded about it.

use expect_test::{Expect, expect};

fn check(globals: &str, body: &str, expected: Expect) {
    expected.assert_eq(&crate::body(globals, body));
}

#[test]
fn else_if_is_an_arm() {
    check(
        "int k;",
        "[branch] if (k) { { return; } } else if (k > 1) discard; else k + 1;",
        expect![[r#"
        if Branch (bool)k
          Return(None)
        if None (k Greater int(1))
          Discard
        else
          (k Add int(1))
    "#]],
    );
}

#[test]
fn loops_know_the_outer_variables_that_they_write() {
    check(
        "groupshared int shared_count;",
        "int a, b; [unroll(4)] for (int i = 0; a++ < 3; ++i) { int inner = 0; while (inner) { inner = b = 1; return; }
         shared_count = 1; continue; }",
        expect![[r#"
            int a
            int b
            int i = int(0)
            loop Unroll(Some(ExpressionId(9))) ((Old(a Add= int(1)) Less int(3)); New(i Add= int(1))) writes [shared_count, a, b] steps [i] exits [CONTINUE, RETURN]
              int inner = int(0)
              loop None ((bool)inner; ) writes [b, inner] steps [] exits [RETURN]
                inner = b = int(1)
                Return(None)
              shared_count = int(1)
              Continue
        "#]],
    );
}

#[test]
fn loops_include_the_statics_that_later_callees_write() {
    let source = "static int seed, other; void next(); void outer() { next(); }
                  void main() { do outer(); while (true); } void next() { static int calls; seed = ++calls; }";
    let written = crate::run(source, crate::options("ps_5_0"), |checked, _| {
        let (program, only) = (&checked.program, checked.program.loops.as_slice()[0]);
        program[only.body_writes].iter().map(|&id| format!("{} ", &checked.names[program[id].name])).collect()
    });
    assert_eq!(written, "seed calls ");
}

#[test]
fn a_loop_variable_outlives_its_loop() {
    check(
        "",
        "for (int i = 0; ; ) break; for (uint i = 1; ; ) break; i + 1;",
        expect![[r#"
            int i = int(0)
            loop None (; ) writes [] steps [] exits [BREAK]
              Break
            uint i = uint(1)
            loop None (; ) writes [] steps [] exits [BREAK]
              Break
            (i Add uint(1))
            2: Warning X3078: 'i': loop control variable conflicts with a previous declaration in the outer scope; most recent declaration will be used
        "#]],
    );
}

#[test]
fn labels_share_a_case_and_break_leaves_only_the_switch() {
    check(
        "float k;",
        "[loop] for (;;) [call] switch (k) { case 1: case 1 + 1: break; case -1: default: return; }",
        expect![[r#"
            loop Loop (; ) writes [] steps [] exits [RETURN]
              switch Call (uint)k
              case [1, 2]
                Break
              case [4294967295] default
                Return(None)
        "#]],
    );
}

#[test]
fn a_static_local_that_reads_a_local_is_set_on_first_use() {
    check(
        "float u;",
        "float x = u; static float early = u, late = x;",
        expect![[r#"
            float x = u
            if None $Temporary
            else
              late = x
              $Temporary = bool(1)
        "#]],
    );
}

#[test]
fn only_a_return_before_the_end_is_early() {
    let source = "int last() { { return 1; } } int early(bool b) { if (b) return 1; return 2; } void main() {}";
    let flags = crate::run(source, crate::options("ps_5_0"), |checked, _| {
        checked.program.functions.iter().map(|function| format!("{} ", function.returns_early)).collect()
    });
    assert_eq!(flags, "false true false ");
}
