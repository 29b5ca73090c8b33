//! What only Shader Model 6 has, or lacks, in its interface, and the short forms of its code.

use expect_test::expect;
use hlslc::Denormals;
use spirv::{Decoration, ExecutionMode, GlslStd450Op as GLOp, Op};

use crate::{check, compile, count, decorations, instructions, operands};

fn pixel(declarations: &str, body: &str) -> String {
    format!("{declarations} float4 main(float4 v : V) : SV_Target {{ {body} }}")
}

#[test]
fn a_product_with_a_matrix_is_one_instruction() {
    let text = pixel("float4x4 a; row_major float4x4 b[8];", "return mul(b[v.x], mul(v, a));");
    let module = compile("ps_6_0", &text, |_| {}).unwrap();
    let counts = [Op::MatrixTimesVector, Op::VectorTimesMatrix, Op::Dot, Op::Load].map(|op| count(&module, op));
    assert_eq!(counts, [1, 1, 0, 3]);
}

#[test]
fn a_precise_product_is_the_same_in_every_shader() {
    let text = pixel("float4x4 a;", "precise float4 p = mul(v, a); return p;");
    assert_eq!(count(&compile("ps_6_0", &text, |_| {}).unwrap(), Op::Dot), 4);
}

#[test]
fn functions_of_glsl_stand_for_their_formulas() {
    let module = compile("ps_6_0", &pixel("", "return pow(normalize(v), v) - length(v.xy);"), |_| {}).unwrap();
    assert_eq!(operands(&module, Op::ExtInst, 3), [GLOp::Normalize, GLOp::Pow, GLOp::Length].map(|it| it as u32));
    assert_eq!([Op::Dot, Op::FMul].map(|op| count(&module, op)), [0, 0]);
}

#[test]
fn each_element_of_a_flattened_array_has_a_binding() {
    let text = pixel("Texture2D maps[3]; SamplerState s[2] : register(s1);", "return maps[v.z].Sample(s[1], v.xy);");
    let expected = expect![[r#"
        in.var.V Location 0
        maps[0] Binding 3
        maps[1] Binding 4
        maps[2] Binding 5
        out.var.SV_Target Location 0
        s[1] Binding 2"#]];
    check("ps_6_0", &text, |it| it.flatten_resource_arrays = true, expected);
}

#[test]
fn an_acceleration_structure_takes_its_binding() {
    let text = pixel(
        "RaytracingAccelerationStructure scene; Texture2D a; Texture2D b [[vk::binding(7)]];",
        "return a[v.xy] + b[v.xy];",
    );
    let expected = expect![[r#"
        a Binding 1
        b Binding 7
        in.var.V Location 0
        out.var.SV_Target Location 0"#]];
    check("ps_6_5", &text, |_| {}, expected);
}

#[test]
fn the_default_set_is_for_what_names_none() {
    let maps = "Texture2D a : register(t1), b : register(t1, space0); [[vk::binding(5)]] Texture2D c; float4 d;";
    let expected = expect![[r#"
        $Globals Binding 0
        $Globals DescriptorSet 3
        a Binding 1
        a DescriptorSet 3
        b Binding 1
        c Binding 5
        c DescriptorSet 3
        in.var.V Location 0
        out.var.SV_Target Location 0"#]];
    check("ps_6_0", &pixel(maps, "return a[v.xy] + b[v.xy] + c[v.xy] + d;"), |it| it.default_set = 3, expected);
}

#[test]
fn attributes_and_options_give_modes() {
    let text = pixel("[[vk::post_depth_coverage]] [earlydepthstencil]", "return v;");
    let module = compile("ps_6_2", &text, |it| it.denormals = Denormals::Preserve).unwrap();
    use ExecutionMode::{DenormPreserve, EarlyFragmentTests, OriginUpperLeft, PostDepthCoverage};
    let modes = [DenormPreserve, OriginUpperLeft, EarlyFragmentTests, PostDepthCoverage];
    assert_eq!(operands(&module, Op::ExecutionMode, 1), modes.map(|it| it as u32));
}

#[test]
fn a_uniform_parameter_is_an_input_and_a_struct_takes_no_location() {
    let text =
        "struct S { float a : A; }; int main(uniform float u : U, [[vk::location(5)]] S s) : O { return u + s.a; }";
    check(
        "vs_6_0",
        text,
        |_| {},
        expect![[r#"
        in.var.A Location 1
        in.var.U Location 0
        out.var.O Location 0"#]],
    );
    assert_eq!(decorations(&compile("vs_6_0", text, |_| {}).unwrap(), &[Decoration::Flat]), "out.var.O Flat");
}

#[test]
fn what_dxc_refuses_for_vulkan_is_refused() {
    let refusals = [
        ("struct S { Texture2D t; float f; }; S s;", ""),
        ("int2x2 m;", ""),
        ("[[vk::counter_binding(1)]] Texture2D t;", ""),
        ("[[vk::constant_id(1)]] int n;", ""),
        ("", "GetRenderTargetSampleCount();"),
        ("Texture2D t; SamplerComparisonState s;", "v = t.GatherCmpBlue(s, v.xy, 1);"),
        ("[[vk::stencil_ref_unchanged_back]] [[vk::stencil_ref_less_equal_back]]", ""),
        ("[[vk::index(1)]]", ""),
    ];
    let refusal = |(declarations, body): (&str, &str)| {
        let error = compile("ps_6_0", &pixel(declarations, &format!("{body} return v;")), |_| {}).unwrap_err();
        error.diagnostics[0].message.clone() + "\n"
    };
    expect![[r#"
        's': for Vulkan, a global struct that holds resources can hold only textures and samplers
        'm': for Vulkan, a matrix of integers or bools in a buffer must be row_major
        [[vk::counter_binding]] applies only to structured buffers that can be written
        a specialization constant needs a default value
        Shader Model 6 has no GetRenderTargetSampleCount for Vulkan
        Shader Model 6 has no comparing gather of any channel but red for Vulkan
        there can be only one [[vk::stencil_ref_...]] for each face
        [[vk::index]] is 0 or 1, on an output of a pixel shader that has [[vk::location(0)]]
    "#]]
    .assert_eq(&refusals.map(refusal).concat());
}

#[test]
fn the_options_for_direct3d_do_only_what_they_do_in_dxc() {
    let text = "float4 main(float3x2 m : M, float b : B) : SV_Position { return m[2].y + b; }";
    let module = compile("vs_6_0", text, |it| it.use_direct3d_conventions()).unwrap();
    assert_eq!(decorations(&module, &[Decoration::Location]), "in.var.B Location 3\nin.var.M Location 0");
}

#[test]
fn the_interpolation_of_a_field_replaces_that_of_its_struct() {
    let text = "struct S { centroid float a : A; float b : B; };
                float4 main(nointerpolation S s) : SV_Target { return s.a + s.b; }";
    let module = compile("ps_6_0", text, |_| {}).unwrap();
    assert_eq!(decorations(&module, &[Decoration::Centroid, Decoration::Flat]), "in.var.A Centroid\nin.var.B Flat");
}

#[test]
fn a_subpass_input_needs_no_index() {
    let module = compile("ps_6_0", &pixel("SubpassInput depth;", "return depth.SubpassLoad();"), |_| {}).unwrap();
    assert_eq!(operands(&module, Op::TypeImage, 2), [spirv::Dim::DimSubpassData as u32]);
    assert_eq!(decorations(&module, &[Decoration::InputAttachmentIndex]), "");
}

#[test]
fn an_array_of_distances_uses_up_one_semantic() {
    let text = "float main(float b[2] : SV_ClipDistance1, float2 a[3] : SV_ClipDistance0) : SV_Target { return b[1]; }";
    // They end in the length of the array, and the index into it.
    assert!(operands(&compile("ps_6_0", text, |_| {}).unwrap(), Op::Constant, 2).ends_with(&[8, 7]));
}

#[test]
fn folding_keeps_denormals_if_they_are_to_be_preserved() {
    for (expression, bits) in [
        ("asfloat(1) * 2.0f + asfloat(3)", 5),
        ("asfloat(0x00800000) / 4.0f", 0x0020_0000),
        ("max(asfloat(7), zero)", 7),
        ("(float)(double)(asfloat(9) - zero)", 9),
        ("asfloat(1) > 0.0f ? asfloat(6) : zero", 6),
    ] {
        let text = format!("uint main() : SV_Target {{ float zero = 0; return asuint({expression}); }}");
        let kept = compile("ps_6_2", &text, |it| it.denormals = Denormals::Preserve).unwrap();
        let flushed = compile("ps_6_2", &text, |it| it.denormals = Denormals::FlushToZero).unwrap();
        assert_eq!([kept, flushed].map(|module| operands(&module, Op::Constant, 2)), [[bits], [0]], "{expression}");
    }
}

#[test]
fn each_vector_of_a_struct_moves_whole() {
    let declarations = "struct S { float3 a; float2 b; float3 c; }; RWStructuredBuffer<S> s;";
    let module = compile("ps_6_0", &pixel(declarations, "s[0] = s[1]; return 0;"), |_| {}).unwrap();
    assert_eq!([Op::Load, Op::Store].map(|op| count(&module, op)), [3, 4]);
}

#[test]
fn limits_of_direct3d_are_left_to_the_device() {
    let geometry = "struct S { float v : V; };
        [maxvertexcount(2000)] [instance(42)] void main(point S s[1], inout LineStream<S> lines) { lines.Append(s[0]); }";
    let hull = r#"struct S { float v : V; }; struct F { float edges[3] : SV_TessFactor; };
        F factors() { return (F)1; }
        [domain("quad")] [partitioning("integer")] [outputtopology("line")] [maxtessfactor(100.0)]
        [outputcontrolpoints(5)] [patchconstantfunc("factors")] S main() { return (S)1; }"#;
    for (profile, text, mode, numbers) in [
        ("gs_6_0", geometry, ExecutionMode::Invocations, &[42][..]),
        ("gs_6_0", geometry, ExecutionMode::OutputVertices, &[2000]),
        ("hs_6_0", hull, ExecutionMode::OutputVertices, &[5]),
        ("cs_6_0", "[numthreads(1, 2, 128)] void main() {}", ExecutionMode::LocalSize, &[1, 2, 128]),
    ] {
        let code = instructions(&compile(profile, text, |_| {}).unwrap());
        let found = code.iter().find(|(op, operands)| *op == Op::ExecutionMode && operands[1] == mode as u32);
        assert_eq!(found.map(|it| &it.1[2..]), Some(numbers), "{mode:?}");
    }
}
