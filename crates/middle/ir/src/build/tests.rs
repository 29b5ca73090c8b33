use expect_test::{Expect, expect};
use hlslc_base::id::IdVec;
use hlslc_target::Features;

use super::*;
use crate::{Marks, Op, Rules, Value};

/// Declares `%x` and `%y`, floats, and `%i` and `%j`, integers.
const INPUTS: &str = "%x: float = input<Input 0 0> 0, 0\n%y: float = input<Input 0 1> 0, 0
%i: int = input<Input 1 0> 0, 0\n%j: int = input<Input 1 1> 0, 0";

/// Requests each instruction of straight-line `text`, and shows what `%r` is computed by.
fn check(rules: Rules, text: &str, expected: Expect) {
    let old = crate::parse(&format!("{INPUTS}\n{text}\noutput<Output 0 0> 0, %r\nreturn")).unwrap();
    let mut builder = Builder::new(rules, 0);
    *builder.storage_mut() = old.storage.clone();
    let mut new = IdVec::<Value, Value>::new();
    for value in old.values().filter(|&value| old[value].op != Op::Return) {
        let operands: Vec<Value> = old.operands(value).iter().map(|&operand| new[operand]).collect();
        builder.marks = old[value].marks - Marks::FREE;
        new.push(builder.emit(old[value], &operands));
    }
    let function = builder.finish();
    crate::verify(&function, Features::all()).unwrap();
    let text = function.to_string();
    let lines = text.lines().filter(|line| !line.contains("input<") && *line != "return");
    expected
        .assert_eq(&lines.map(|line| line.replace("output<Output 0 0> 0,", "gives")).collect::<Vec<_>>().join("; "));
}

#[test]
fn constants_fold_by_direct3ds_rules() {
    check(Rules::Exact, "%r: int = ftoi 1e20", expect!["gives 2147483647"]);
    check(Rules::Exact, "%r: int = shl 1, 33", expect!["gives 2"]);
    check(Rules::Exact, "%r: float = fmul 1e-30, 1e-10", expect!["gives 0.0"]);
    check(Rules::Exact, "%r: float = fmin nan:0x7fc00000, 2.0", expect!["gives 2.0"]);
}

#[test]
fn swapped_operands_are_one_value() {
    check(
        Rules::Exact,
        "%a: float = fmul %x, %y\n%b: float = fmul %y, %x\n%r: float = fdiv %a, %b",
        expect!["%2: float = fmul %0, %1; %3: float = fdiv %2, %2; gives %3"],
    );
}

#[test]
fn inexact_rules_need_relaxed_rules() {
    let text = "%a: float = fadd %x, 0.0\n%b: float = fmul %a, 1.0\n%r: float = fdiv %b, 3.0";
    check(Rules::Relaxed, text, expect!["%1: float = fmul %0, 0.33333334; gives %1"]);
    check(Rules::Ieee, text, expect!["%1: float = fadd %0, 0.0; %2: float = fdiv %1, 3.0; gives %2"]);
    check(
        Rules::Exact,
        text,
        expect!["%1: float = fadd %0, 0.0; %2: float = fmul %1, 1.0; %3: float = fdiv %2, 3.0; gives %3"],
    );
}

#[test]
fn a_precise_instruction_is_left_alone() {
    check(
        Rules::Relaxed,
        "%r: float = [precise] fmul %x, 0.0",
        expect!["%1: float = [precise] fmul %0, 0.0; gives %1"],
    );
}

#[test]
fn only_the_clamp_that_maps_nan_to_zero_is_exactly_a_saturation() {
    check(
        Rules::Exact,
        "%a: float = fmax %x, 0.0\n%r: float = fmin %a, 1.0",
        expect!["%1: float = saturate %0; gives %1"],
    );
    check(
        Rules::Exact,
        "%a: float = fmin %x, 1.0\n%r: float = fmax %a, 0.0",
        expect!["%1: float = fmin %0, 1.0; %2: float = fmax %1, 0.0; gives %2"],
    );
}

#[test]
fn an_ordered_comparison_is_never_inverted() {
    check(
        Rules::Relaxed,
        "%a: bool = flt %x, %y\n%b: bool = not %a\n%r: int = bitcast %b",
        expect!["%2: bool = flt %0, %1; %3: bool = not %2; %4: int = bitcast %3; gives %4"],
    );
    check(
        Rules::Relaxed,
        "%a: bool = ilt %i, %j\n%b: bool = not %a\n%r: int = bitcast %b",
        expect!["%2: bool = ige %0, %1; %3: int = bitcast %2; gives %3"],
    );
}

#[test]
fn an_address_becomes_index_times_stride_plus_constant() {
    check(
        Rules::Exact,
        "%a: int = iadd 1, %i\n%b: int = shl %a, 2\n%c: int = imul %b, 3\n%r: int = iadd %c, 5",
        expect!["%1: int = imul %0, 12; %2: int = iadd %1, 17; gives %2"],
    );
}

#[test]
fn ranges_settle_comparisons() {
    check(Rules::Exact, "%a: int = and %i, 7\n%b: bool = ilt %a, 8\n%r: int = select %b, %i, %j", expect!["gives %0"]);
    check(
        Rules::Exact,
        "%a: int = imin %i, 4\n%b: bool = ult %a, 5\n%r: int = select %b, %i, %j",
        expect!["%2: int = imin %0, 4; %3: bool = ult %2, 5; %4: int = select %3, %0, %1; gives %4"],
    );
}

#[test]
fn an_operation_folds_into_both_arms_of_a_select() {
    check(
        Rules::Exact,
        "%a: bool = flt %x, %y\n%b: int = select %a, 1, 0\n%r: float = itof %b",
        expect!["%2: bool = flt %0, %1; %3: float = select %2, 1.0, 0.0; gives %3"],
    );
}

#[test]
fn a_store_is_forwarded_past_stores_that_cannot_overlap() {
    let stores = "array 0 is 8 by 1\n%k: int = iadd %i, 1\nstore_array<0 0> %i, %x";
    check(
        Rules::Exact,
        &format!("{stores}\nstore_array<0 0> %k, %y\n%r: float = load_array<0 0> %i"),
        expect!["array 0 is 8 by 1; gives %0"],
    );
    check(
        Rules::Exact,
        &format!("{stores}\nstore_array<0 0> %j, %y\n%r: float = load_array<0 0> %i"),
        expect![
            "array 0 is 8 by 1; store_array<0 0> %2, %0; store_array<0 0> %3, %1; %4: float = load_array<0 0> %2; gives %4"
        ],
    );
}

#[test]
fn a_barrier_stops_forwarding_from_shared_memory() {
    let text = "shared 0 is 8 by 4\n%g: object = shared<0>\nstore_memory %g, %i, 0, %x\nbarrier<3>\n%r: float = load_memory %g, %i, 0";
    check(
        Rules::Exact,
        text,
        expect![
            "shared 0 is 8 by 4; %2: object = shared<0>; store_memory<0> %2, %1, 0, %0; barrier<3>; %3: float = load_memory<0> %2, %1, 0; gives %3"
        ],
    );
}
