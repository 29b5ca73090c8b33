//! Each expansion against the function that it stands for.

use super::{pixel_shader, run};

const A: [f32; 4] = [0.25, -0.5, 0.75, -0.9];
const B: [f32; 4] = [1.5, 2.0, -3.0, -0.125];

fn check(expression: &str, expected: [f32; 4]) {
    let actual = run(&pixel_shader("", &format!("float4 t; return {expression};")).unwrap(), A, B);
    let is_close = actual
        .iter()
        .zip(expected)
        .all(|(actual, expected)| (actual - expected).abs() < 2e-4 * expected.abs().max(1.0));
    assert!(is_close, "{expression} is {actual:?}, not {expected:?}");
}

fn check_lanes(expression: &str, function: fn(f32, f32) -> f32) {
    check(expression, std::array::from_fn(|lane| function(A[lane], B[lane])));
}

#[test]
fn circular_and_hyperbolic_functions_hold_in_every_quadrant() {
    check_lanes("acos(a)", |a, _| a.acos());
    check_lanes("asin(a)", |a, _| a.asin());
    check_lanes("atan(b)", |_, b| b.atan());
    check_lanes("atan2(a, b)", f32::atan2);
    check_lanes("tan(a)", |a, _| a.tan());
    check_lanes("sinh(b)", |_, b| b.sinh());
    check_lanes("cosh(b)", |_, b| b.cosh());
    check_lanes("tanh(b)", |_, b| b.tanh());
}

#[test]
fn powers_and_logarithms() {
    check_lanes("exp(b)", |_, b| b.exp());
    check_lanes("log(abs(b))", |_, b| b.abs().ln());
    check_lanes("log10(abs(b))", |_, b| b.abs().log10());
    check_lanes("pow(abs(a), b)", |a, b| a.abs().powf(b));
    check_lanes("ldexp(a, b)", |a, b| a * b.exp2());
}

#[test]
fn a_small_constant_power_works_for_a_negative_base() {
    check_lanes("pow(b, 5)", |_, b| b.powi(5));
    check_lanes("pow(b, -2)", |_, b| b.powi(-2));
}

#[test]
fn the_parts_of_a_float() {
    check_lanes("fmod(b, a)", |a, b| b % a);
    check_lanes("modf(b, t) + 10 * t", |_, b| b.fract() + 10.0 * b.trunc());
    check("frexp(abs(b), t) + 10 * t", [10.75, 20.5, 20.75, -19.5]);
    check("sign(float4(a.xy, a.x - 0.25, 0)) + 10 * sign(int4(b))", [11.0, 9.0, -10.0, 0.0]);
    check("float4(isinf(1 / (a.x - 0.25)), isfinite(a.x), isnan(sqrt(a.y)), isnan(a.x))", [1.0, 1.0, 1.0, 0.0]);
}

#[test]
fn interpolation() {
    check_lanes("lerp(a, b, 0.25)", |a, b| a + 0.25 * (b - a));
    check("smoothstep(-0.5, 0.5, a)", [0.84375, 0.0, 1.0, 0.0]);
    check("step(a, b)", [1.0, 1.0, 0.0, 1.0]);
}

#[test]
fn vectors() {
    check("float4(cross(a.xyz, b.xyz), distance(a.x, b.x))", [0.0, 1.875, 1.25, 1.25]);
    check(
        "float4(reflect(a.xy, float2(0, 1)), refract(float2(0.6, -0.8), float2(0, 1), b.x))",
        [0.25, 0.5, 0.9, -0.43589],
    );
    check("lit(a.x, a.z, b.y)", [1.0, 0.25, 0.5625, 1.0]);
}

#[test]
fn determinants() {
    let sizes = "determinant(float2x2(a)), determinant(float3x3(a.xyz, b.xyz, 1, 2, 3))";
    check(&format!("float4({sizes}, determinant(float4x4(a, b, 1, 2, 3, 4, 0, 1, 0, 2)), 0)"), [0.15, 7.5, 0.75, 0.0]);
}

#[test]
fn a_product_of_matrices_is_the_same_however_they_lie() {
    let product = [0.25 * 1.5 + 0.5 * 3.0, 0.5 + 0.0625, 0.75 * 1.5 + 2.7, 1.5 + 0.1125];
    for left in ["float2x2(a)", "transpose(float2x2(a.xzyw))", "float2x2(a.x, u[0].x + a.y, a.z, u[0].x + a.w)"] {
        for right in ["float2x2(b)", "transpose(float2x2(b.xz + u[0].xx, b.yw - u[0].xx))"] {
            check(&format!("float4(mul({left}, {right}))"), product);
        }
    }
    check("float4(mul(a.xy, float2x2(b)), mul(float2x2(a), b.xz))", [product[0], product[1], product[0], product[2]]);
}

#[test]
fn integers() {
    check("int4(b * 5) / 2 + 100 * (int4(b * 5) % 4)", [303.0, 205.0, -307.0, 0.0]);
    check("int4(firstbithigh(uint4(abs(b) * 4)))", [2.0, 3.0, 3.0, -1.0]);
    check("msad4(b.y * 0x101, uint2(0x04030201, 5), 10)", [11.0, 11.0, 13.0, 15.0]);
    check("AddUint64(uint2(0xffffffff, 1), uint2(b.yy)).xyxy", [1.0, 4.0, 1.0, 4.0]);
}

#[test]
fn each_operation_of_a_macro_is_a_group_of_its_own() {
    let module = pixel_shader("\n#define BOTH float4(a.xy * b.xy, a.zw * b.zw)\n", "return BOTH;").unwrap();
    let function = &module.bodies[0].function;
    let products = function.values().filter(|&value| function[value].op == hlslc_ir::Op::FMul);
    let groups: Vec<_> = products.map(|value| function.group(value)).collect();
    assert_eq!(groups.chunk_by(|a, b| a == b).map(<[_]>::len).collect::<Vec<_>>(), [2, 2]);
}
