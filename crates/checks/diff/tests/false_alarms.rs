//! What is not a difference, each beside a like change that is one.

use hlslc::{Options, Source};
use hlslc_diff::{Verdict, compare};

fn compile(profile: &str, text: &str) -> Vec<u8> {
    let mut options = Options::new(profile.parse().unwrap());
    options.ieee_strict = profile.starts_with("cs");
    hlslc::compile(Source::new("a.hlsl", text), &options).unwrap().bytes
}

/// The shaders are `text` with each part in place of `@`. The reference comes first.
#[track_caller]
fn check_with(build: impl Fn(&str) -> Vec<u8>, text: &str, parts: [&str; 3]) {
    let [reference, alike, unlike] = parts.map(|part| build(&text.replace('@', part)));
    assert!(reference != alike);
    let verdicts = [alike, unlike].map(|other| compare(&reference, &other));
    assert!(matches!(verdicts, [Verdict::Same { .. }, Verdict::Different(_)]), "{verdicts:#?}");
}

#[track_caller]
fn check(profile: &str, text: &str, parts: [&str; 3]) {
    check_with(|text| compile(profile, text), text, parts);
}

fn assemble(text: &str) -> Vec<u8> {
    hlslc::assemble(Source::new("a.asm", text)).unwrap().bytes
}

#[test]
fn an_index_past_a_table_reads_whatever_lies_there() {
    let text = "vs_2_0 \n dcl_position v0 \n mova a0.xy, v0 \n @ \n mov oPos, r0";
    let tables = |rows: &str, second: &str| format!("{rows} mov r0, c0[a0.x].x \n add r0, r0, {second}");
    let side_by_side = tables("def c0, 1, 4, 0, 0 \n def c1, 2, 5, 0, 0 \n def c2, 0, 6, 0, 0 \n", "c0[a0.y].y");
    let in_a_row = |second| {
        let rows = [1, second, 4, 5, 6].into_iter().zip(0..).map(|(it, row)| format!("def c{row}, {it}, 0, 0, 0 \n"));
        tables(&rows.collect::<String>(), "c2[a0.y].x")
    };
    check_with(assemble, text, [&side_by_side, &in_a_row(2), &in_a_row(3)]);
}

#[test]
fn a_table_of_equal_values_is_that_value() {
    let text = "uint i; float4 main() : SV_Target { const float a[3] = { 7, 7, 7 }, b[3] = { 7, 7, 8 }; return @; }";
    check("ps_5_0", text, ["7", "min(b[i], 7)", "b[i]"]);
}

#[test]
fn an_index_that_has_lost_its_clamp_is_a_difference() {
    let text = "uint i; float4 main() : SV_Target { const float a[3] = { 1, 5, 2 }; return a[@]; }";
    check("ps_5_0", text, ["min(i, 2)", "i < 2 ? i & 1 : 2", "i"]);
}

#[test]
fn an_index_past_a_parameter_reads_whatever_lies_there() {
    let text = "int i; float a[2], b[3]; technique T { pass P { PointSize = @; } }";
    check("fx_2_0", text, ["a[i] + b[1]", "b[1] + a[i]", "b[1] + a[i + 1]"]);
}

#[test]
fn threads_may_race_for_one_address() {
    let text = "RWBuffer<uint> u; [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) { @ }";
    check("cs_5_0", text, ["u[i] = 1; u[i + 1] = 2;", "u[i + 1] = 2; u[i] = 1;", "u[i + 1] = 3; u[i] = 1;"]);
}

#[test]
fn threads_of_one_wave_see_each_other_without_a_barrier() {
    let text =
        "RWBuffer<uint> u; groupshared uint g[4], h[4]; [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) { @ }";
    let exchange = |factor: &str| {
        format!("g[i] = 1; h[i] = g[(i + 1) & 3] * {factor}; u[i] = g[(i + 1) & 3] * h[(i + 2) & 3] * g[(i + 3) & 3];")
    };
    let swapped =
        "g[i] = 1; uint next = g[(i + 1) & 3]; h[i] = next * 5; u[i] = h[(i + 2) & 3] * next * g[(i + 3) & 3];";
    check("cs_5_0", text, [&exchange("5"), swapped, &exchange("7")]);
}

#[test]
fn a_missing_barrier_is_a_difference() {
    let text = "RWBuffer<uint> u; groupshared uint g[4];
        [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) { g[i] = i + 1; @ u[i] = g[0]; }";
    check("cs_5_0", text, ["GroupMemoryBarrierWithGroupSync();", "AllMemoryBarrierWithGroupSync();", ""]);
}

#[test]
fn a_sine_may_be_its_series() {
    let text = "float4 main(float4 a : POSITION) : POSITION { return sin(a) * @; }";
    let build = |text: &str| compile(if text.contains("2.0") { "vs_1_1" } else { "vs_3_0" }, text);
    check_with(build, text, ["2", "2.0", "2.0002"]);
}

#[test]
fn an_angle_may_be_folded_through_its_series() {
    let text = "float4 main() : SV_Target { return @; }";
    check("ps_5_0", text, ["0.5000485", "0.5", "0.50002"]);
    check("ps_5_0", text, ["0", "-0.0", "0.00001"]);
}

#[test]
fn a_preshader_may_compute_a_series() {
    let text = "float x; technique T { pass P { PointSize = @; } }";
    let series = "(((((-2.523985e-7 * S + 2.47609e-5) * S - 0.0013888397) * S + 0.04166664) * S - 0.5) * S + 1)"
        .replace('S', "pow((frac(x / 6.2831853 + 0.5) - 0.5) * 6.2831853, 2)");
    check("fx_2_0", text, ["cos(x)", &series, &format!("{series} + 0.0001")]);
}

#[test]
fn a_word_of_no_type_may_be_flushed_or_may_be_nan() {
    let text = "RWByteAddressBuffer u; [numthreads(1, 1, 1)] void main() { precise float x = asfloat(u.Load(0)); @ }";
    let store = |value: &str| format!("precise float y = {value}; u.Store(4, asuint(y));");
    check("cs_5_0", text, [&store("x"), &store("x + 0"), &store("x + 1")]);
    check("cs_5_0", text, [&store("0"), &store("abs(x) * 0"), &store("x")]);
}

#[test]
fn an_integer_may_not_be_flushed() {
    let text = "uint n; RWByteAddressBuffer u; [numthreads(1, 1, 1)] void main() { precise float x = asfloat(n); @ }";
    check(
        "cs_5_0",
        text,
        ["u.Store(4, n);", "u.Store(4, 0); u.Store(4, n);", "precise float y = x + 0; u.Store(4, asuint(y));"],
    );
}

#[test]
fn members_of_a_struct_hold_values_of_their_types() {
    let text = "struct { float f; bool b[2]; int n; } s; float4 main() : POSITION { return @; }";
    // The other two read the members as plain floats.
    let build = |text: &str| {
        let floats = text.replace("bool b", "float b").replace("int n", "float n");
        compile("vs_3_0", if text.contains("floor") { &floats } else { text })
    };
    let parts = ["s.f + s.b[1] + s.n", "s.f + s.b[1] * s.b[1] + floor(s.n)", "floor(s.f) + s.b[1] + s.n"];
    check_with(build, text, parts);
}

#[test]
fn a_point_has_one_size() {
    let text = "vs_3_0 \n dcl_position v0 \n dcl_position o0 \n dcl_psize o1 \n mov o0, v0 \n @";
    check_with(assemble, text, ["mov o1, v0.x", "mov o1.x, v0.x", "mov o1, v0.y"]);
}

#[test]
fn the_low_bits_of_an_address_are_ignored() {
    let text = "ByteAddressBuffer b; uint n; uint main() : SV_Target { return b.Load(@); }";
    check("ps_5_0", text, ["n", "n & ~3", "n & ~7"]);
}

#[test]
fn a_color_is_bytes() {
    let text = "vs_2_0 \n dcl_color v0 \n def c0, 255.001953, 0, 0, 0 \n mul r0, v0, c0.x \n frc r1, r0 \n @";
    check_with(assemble, text, ["mov oPos, r0", "sub oPos, r0, r1", "mov oPos, r1"]);
}

#[test]
fn a_bool_member_is_one_value_in_either_set_of_registers() {
    let text = "struct { float3 f; bool2x2 m; bool on; } s; float4 main(float4 p : POSITION) : POSITION { @ p *= p; return p; }";
    check("vs_3_0", text, ["[branch] if (s.on)", "[flatten] if (s.on)", "[flatten] if (s.m._22)"]);
    check("vs_3_0", text, ["[branch] if (s.m._12)", "[flatten] if (s.m._12)", "[flatten] if (s.m._21)"]);
}

#[test]
fn a_line_has_one_coordinate() {
    let text = "Texture1D t; SamplerState s; float4 main(float2 at : TEXCOORD) : COLOR { return @; }";
    check("ps_3_0", text, ["t.Sample(s, at.x)", "t.Sample(s, abs(at.x) * sign(at.x))", "t.Sample(s, at.y)"]);
}

#[test]
fn dxil_may_read_anything_past_an_array() {
    let text = "float4 a[1], b[2]; uint i; float4 main() : SV_Target { return @; }";
    check("ps_6_0", text, ["b[i] + a[0]", "b[i & 1] + a[0]", "b[0] + a[0]"]);
    let text = "float4 main(float4 a[2] : A, nointerpolation uint i : I) : SV_Target { return @; }";
    check("ps_6_0", text, ["a[i]", "a[i & 1]", "a[~i & 1]"]);
}

#[test]
fn dxil_may_divide_by_zero_as_it_likes() {
    let text = "uint a, b; uint main() : SV_Target { return @; }";
    check("ps_6_0", text, ["a / b", "a / max(b, 1)", "a / (b + 1)"]);
}

#[test]
fn a_float_of_minimum_precision_may_be_rounded_to_16_bits() {
    let text = "float4 main(min16float4 a : A) : SV_Target { return @; }";
    check("ps_6_0", text, ["a * (min16float)0.1", "(float4)a * 0.1", "(float4)a * 0.11"]);
}
