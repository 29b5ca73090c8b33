//! Libraries of DXIL: what passes in and out of their functions is compared.

use hlslc::{Options, Source};
use hlslc_diff::{Verdict, compare};

const SHARED: &str =
    "struct P { float2 a; bool b; float2x2 m; }; RaytracingAccelerationStructure scene; RWBuffer<float> sink;
    float other(inout float2 a, out int b, P c);";

/// The libraries are `text` with each part in place of `@`. The first two are alike.
#[track_caller]
fn check(text: &str, parts: [&str; 3]) {
    let [reference, alike, unlike] = parts.map(|part| {
        let text = [SHARED, &text.replace('@', part)].concat();
        hlslc::compile(Source::new("a.hlsl", &text), &Options::new("lib_6_5".parse().unwrap())).unwrap().bytes
    });
    let verdicts = [alike, unlike].map(|other| compare(&reference, &other));
    assert!(matches!(verdicts, [Verdict::Same { .. }, Verdict::Different(_)]), "{verdicts:#?}");
}

#[test]
fn results_and_outputs_count() {
    check("export float2 f(float2x2 m) { return @; }", ["m[1]", "transpose(m)._12_22", "m._12_22"]);
    check("export void f(inout P p) { @; }", ["p.a = p.a.yx", "p.a.yx = p.a.xy", "p.a.x = p.a.y; p.a.y = p.a.x"]);
}

#[test]
fn an_import_is_a_function_of_what_it_is_given() {
    let text = "export float f(float2 a) { int b; P c = (P)0; c.m[0] = a; float d = other(a, b, c); return @; }";
    check(text, ["d * a.y + b", "b + a.y * d", "d * c.m[0].y + b"]);
}

#[test]
fn a_trace_counts_with_its_ray_and_its_payload() {
    let text = "[shader(\"closesthit\")] void f(inout P p, BuiltInTriangleIntersectionAttributes hit) {
        RayDesc ray = { WorldRayOrigin(), 0, hit.barycentrics, 1, @ }; TraceRay(scene, 0, 255, 0, 1, 0, ray, p); sink[0] = p.a.x; }";
    check(text, ["ObjectToWorld3x4()[1][3]", "ObjectToWorld4x3()[3][1]", "ObjectToWorld3x4()[2][3]"]);
}

#[test]
fn the_fate_of_a_hit_counts() {
    let text =
        "[shader(\"anyhit\")] void f(inout P p, BuiltInTriangleIntersectionAttributes hit) { if (p.a.x > 0) { @ } }";
    check(
        text,
        ["p.a.y = 1; IgnoreHit();", "p.a.y = 1; IgnoreHit(); p.a.y = 2;", "p.a.y = 1; AcceptHitAndEndSearch();"],
    );
}

#[test]
fn the_functions_and_the_subobjects_must_be_the_same() {
    check("@", ["export void f() {}", "export void f() { sink; }", "export void g() {}"]);
    check("RaytracingPipelineConfig depth = { @ };", ["2", "1 + 1", "3"]);
}
