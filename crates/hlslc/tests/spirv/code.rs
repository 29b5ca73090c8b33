//! The instructions, versions and extensions of a module, and what the source may do.

use expect_test::expect;
use hlslc::{SpirvOptions, VulkanVersion};
use spirv::{Capability, Decoration, ExecutionMode, LoopControl, Op, SelectionControl};

use crate::{check, compile, count, decorations, has_capability, operands, output};

#[test]
fn what_vulkan_lacks_is_an_error() {
    let text = "ByteAddressBuffer b; uint main() : SV_Target { uint status; b.Load(0, status); return status; }";
    check(
        "ps_5_0",
        text,
        |_| {},
        expect!["a.hlsl(1,63): error X8100: Vulkan does not tell whether a raw or structured buffer is resident"],
    );
    check(
        "ps_3_0",
        "",
        |_| {},
        expect![
            "error X8100: ps_3_0 cannot be compiled to SPIR-V: use a shader profile from 4_0 on, with /Gec for old source"
        ],
    );
}

#[test]
fn a_vector_operation_stays_one_instruction() {
    let module =
        compile("ps_5_0", "float4 main(float4 a : A, float4 b : B) : SV_Target { return a * b.wzyx + a; }", |_| {});
    let counts =
        [Op::FMul, Op::FAdd, Op::VectorShuffle, Op::CompositeExtract].map(|op| count(module.as_ref().unwrap(), op));
    assert_eq!(counts, [1, 1, 1, 0]);
}

#[test]
fn an_operation_of_several_steps_stays_a_vector_too() {
    let text = "float4 main(int4 a : A, int4 b : B, float4 c : C) : SV_Target { return a / b + asin(c) + fmod(c, 3); }";
    let module = compile("ps_5_0", text, |_| {}).unwrap();
    assert_eq!([Op::UDiv, Op::CompositeExtract].map(|op| count(&module, op)), [1, 0]);
}

#[test]
fn each_environment_has_its_version() {
    let text = "RWByteAddressBuffer b; void main() { b.Store(0, 1); }";
    use VulkanVersion::{V1_0, V1_1, V1_1Spirv1_4, V1_2, V1_3};
    let minor = |version| output("ps_5_0", text, |options| options.spirv.environment = version).unwrap().bytes[5];
    assert_eq!([V1_0, V1_1, V1_1Spirv1_4, V1_2, V1_3].map(minor), [0, 3, 4, 5, 6]);
    assert_eq!(SpirvOptions::default().environment, V1_0);
}

#[test]
fn macros_tell_the_stage_and_the_versions() {
    let text = "#if __SHADER_TARGET_STAGE == __SHADER_STAGE_COMPUTE && __SHADER_STAGE_COMPUTE == 5 && __SHADER_STAGE_VERTEX == 1
        #if __SHADER_TARGET_MAJOR == 5 && __SHADER_TARGET_MINOR == 1 && __SPIRV_MAJOR_VERSION__ == 1 && __SPIRV_MINOR_VERSION__ == 5
        [numthreads(1, 1, 1)] void main() {}
        #endif
        #endif";
    assert!(compile("cs_5_1", text, |options| options.environment = VulkanVersion::V1_2).is_ok());
}

#[test]
fn hints_become_controls() {
    let text = "RWBuffer<uint> b; void main(uint n : N) {
        [unroll] for (uint i = 0; i < n; ++i) b[i] = 1;
        [loop] for (uint j = 0; j < 2; ++j) b[j] = 2;
        [unroll] for (uint k = 0; k < 100; ++k) b[k] = 3;
        [branch] if (n == 4) b[0] = 4;
        [flatten] if (n == 5) b[0] = 5; }";
    let module = compile("ps_5_0", text, |_| {}).unwrap();
    assert_eq!(
        operands(&module, Op::LoopMerge, 2),
        [LoopControl::UNROLL, LoopControl::DONT_UNROLL].map(|it| it.bits())
    );
    let controls = [SelectionControl::DONT_FLATTEN, SelectionControl::FLATTEN].map(|it| it.bits());
    assert!(operands(&module, Op::SelectionMerge, 1).ends_with(&controls));
}

#[test]
fn minimum_precision_is_relaxed() {
    let text = "Texture2D<min16float4> t; SamplerState s;
        min16float4 main(min16float2 uv : UV, float k : K) : SV_Target { return t.Sample(s, uv * k) * uv.x; }";
    expect![[r#"
        a value RelaxedPrecision
        a value RelaxedPrecision
        in.var.UV RelaxedPrecision
        out.var.SV_Target RelaxedPrecision
        t RelaxedPrecision"#]]
    .assert_eq(&decorations(&compile("ps_5_0", text, |_| {}).unwrap(), &[Decoration::RelaxedPrecision]));
}

#[test]
fn strict_floats_keep_signed_zeros_infinities_and_nans() {
    let text = "float main(float a : A) : SV_Depth { return a * 0; }";
    let preserves = |is_strict| {
        let module = output("ps_5_0", text, |options| options.ieee_strict = is_strict).unwrap().bytes;
        operands(&module, Op::ExecutionMode, 1).contains(&(ExecutionMode::SignedZeroInfNanPreserve as u32))
    };
    assert_eq!([false, true].map(preserves), [false, true]);
}

#[test]
fn what_only_dxbc_forbids_compiles_in_silence() {
    let bodies = [
        "float4 v = 0; v[n] = 1; result[0] = v;",
        "float4 v = 0; for (uint i = 0; i < n; ++i) v[i] = i; result[0] = v;",
        "for (uint i = 0; i < n; ++i) result[i] = many[i].Load(0);",
        "if (n > 3) GroupMemoryBarrierWithGroupSync();",
        "result[n].y = 2;",
        "large[n] = n; result[0] = large[0] + wide[n].a[n] + h;",
    ];
    for body in bodies {
        let text = format!(
            "RWBuffer<float4> result; Texture2D many[4]; groupshared float large[10000]; half h;
            struct Wide {{ float4 a[200]; }}; StructuredBuffer<Wide> wide;
            [numthreads(8, 1, 1)] void main(uint n : SV_GroupIndex) {{ {body} }}"
        );
        assert!(output("cs_5_0", &text, |_| {}).unwrap().warnings.is_empty(), "{body}");
    }
}

#[test]
fn a_gradient_unrolls_no_loop() {
    let text = "Texture2D t; SamplerState s; float4 main(float2 uv : UV) : SV_Target {
        for (int i = 0; i < 100 && uv.x < 1; ++i) uv += t.Sample(s, uv).xy; return uv.x; }";
    let output = output("ps_5_0", text, |_| {}).unwrap();
    assert_eq!((count(&output.bytes, Op::ImageSampleImplicitLod), output.warnings.len()), (1, 0));
}

#[test]
fn a_pixel_is_demoted_only_where_that_is_known_to_work() {
    let text = "float4 main(float a : A) : SV_Target { clip(a); return ddx(a); }";
    let demotes = |set| has_capability(&compile("ps_5_0", text, set).unwrap(), Capability::DemoteToHelperInvocation);
    assert!(!demotes(|_| {}));
    assert!(demotes(|options| options.environment = VulkanVersion::V1_3));
    assert!(demotes(|options| options.extensions.push("SPV_EXT_demote_to_helper_invocation".into())));
    assert!(demotes(SpirvOptions::use_direct3d_conventions));
}

#[test]
fn a_list_of_extensions_allows_no_others() {
    let text = r#"uint main([[vk::builtin("ViewIndex")]] uint view : V) : SV_StencilRef { return view; }"#;
    check(
        "ps_5_0",
        text,
        |options| options.extensions.push("KHR".into()),
        expect![
            "error X8100: the shader needs SPV_EXT_shader_stencil_export: add -fspv-extension=SPV_EXT_shader_stencil_export"
        ],
    );
    let both =
        |options: &mut SpirvOptions| options.extensions = vec!["KHR".into(), "SPV_EXT_shader_stencil_export".into()];
    assert_eq!(count(&compile("ps_5_0", text, both).unwrap(), Op::Extension), 2);
}
