//! Eight times the input takes at most ten times the work.

use hlslc::{Options, Source};
use hlslc_base::work;

const SMALL: usize = 100;

/// In `declaration` and `statement`, `#` stands for a number that counts the repeats.
fn check_repeated(declaration: &str, statement: &str) {
    check(|size| {
        let repeat = |line: &str| (0..size).map(|index| line.replace('#', &index.to_string())).collect::<String>();
        (repeat(declaration), repeat(statement))
    });
}

/// In `body`, `@` stands for the size.
fn check_sized(body: &str) {
    check(|size| (String::new(), body.replace('@', &size.to_string())));
}

fn check(source: impl Fn(usize) -> (String, String)) {
    let [small, large] = [SMALL, 8 * SMALL].map(|size| {
        let (declarations, body) = source(size);
        let text = format!(
            "float4 u[32]; int n; Texture2D map; SamplerState filter; RWStructuredBuffer<float4> view;
            RWStructuredBuffer<uint> totals; {declarations}
            float4 main(float4 a : A) : SV_Target {{ float4 b = a, few[4] = {{a, a, a, a}}; {body} return b + few[n]; }}"
        );
        let options = Options::new("ps_5_0".parse().unwrap());
        work::measure(|| drop(hlslc::compile(Source::new("grown", &text), &options).unwrap()))
    });
    assert!(small > SMALL as u64 && large <= 10 * small, "{small} steps grow to {large}");
}

#[test]
fn with_statements() {
    check_repeated("", "b = b.wxyz * u[# % 32] + #;");
}

#[test]
fn with_terms_of_one_sum() {
    check(|size| (String::new(), format!("b = a{};", " + u[1] * a.yzwx + a".repeat(size))));
}

#[test]
fn with_values_that_are_live_together() {
    check(|size| {
        let each = |line: &str| (0..size).map(|index| line.replace('#', &index.to_string())).collect::<String>();
        (
            String::new(),
            each("float2 v# = cos(a.xy + #);") + "[loop] while (b.x < n) {" + &each("b.xy += b.yx * v#;") + "}",
        )
    });
}

#[test]
fn with_branches() {
    check_repeated("", "[branch] if (b.x > #) b += map.SampleLevel(filter, b.xy, 0); else b.y *= 3;");
    check_repeated("", "[flatten] if (b.x > #) b += map.Sample(filter, b.xy);");
}

#[test]
fn with_arms_of_one_chain() {
    check(|size| {
        (String::new(), (0..size).map(|it| format!("if (n == {it}) b *= {it}; else ")).collect::<String>() + ";")
    });
}

#[test]
fn with_cases() {
    let cases = |size| (0..size).map(|it| format!("case {it}: b += {it}; break;")).collect::<String>();
    check(|size| (String::new(), format!("switch (n) {{ {} }}", cases(size))));
}

#[test]
fn with_loops() {
    check_repeated("", "[loop] for (int i# = 0; i# < n; ++i#) { b = b.yxwz * sqrt(u[0] + #); if (b.x > 9) break; }");
}

#[test]
fn with_unrolled_trips_that_may_exit() {
    check_sized("[unroll] for (int i = 0; i < @; ++i) { if (b.x > i) break; b = b.yzwx * u[1] + i; }");
    check_sized("[unroll] for (int i = 0; i < @; ++i) { if (b.y > i) continue; if (b.x > i) return a; b *= b.yzwx; }");
}

#[test]
fn with_stores_and_loads() {
    check_repeated("", "few[(n + #) & 3] = b; b += few[# % 4];");
    check_repeated("", "view[#] = b; b += view[n];");
}

#[test]
fn with_an_array_in_registers() {
    check_sized(
        "float many[@]; [unroll] for (int i = 0; i < @; ++i) many[i] = sin(a.x * i);
        [unroll] for (int j = 0; j < @; ++j) if (b.x > j) b.y += many[j];",
    );
}

#[test]
fn with_arrays_in_memory() {
    check_repeated("", "float row#[2] = {b.x, b.y}; row#[n] = b.z; b += row#[n + 1];");
}

#[test]
fn with_functions() {
    check_repeated("float4 f#(float4 x) { if (x.y < #) return x.zwxy; return x * #; }", "b = f#(b);");
    check_repeated("float4 unused#(float4 x) { return x * #; }", "");
}

#[test]
fn with_globals() {
    check_repeated("float uniform#; static float static# = #;", "static# += b.x; b += uniform# * static#;");
}

#[test]
fn with_loops_that_an_array_bounds() {
    check_repeated("", "for (int i# = 0; i# < n; ++i#) b[i#] *= a.x;");
    check_repeated("", "[unroll] for (int i# = 0; i# < n; ++i#) b *= few[i#];");
}

#[test]
fn with_values_that_a_loop_passes_along() {
    check_sized(
        "float4 line_up[@]; [unroll] for (int i = 0; i < @; ++i) line_up[i] = a * i;
        [loop] while (b.x < n) {
            b += line_up[@ - 1];
            [unroll] for (int j = @ - 1; j > 0; --j) line_up[j] = line_up[j - 1];
        }",
    );
}

#[test]
fn with_parameters_that_are_targets_of_atomics() {
    let declaration = "void count#(inout uint total) { InterlockedAdd(total, #); }";
    check_repeated(declaration, "count#(totals[n]);");
}
