//! What waves, heaps and the newer system values declare. `tests/shaders` has the values that a device can give.

use expect_test::expect;
use hlslc::{SpirvOptions, VulkanVersion};
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op};

use crate::{check, compile, count, decorations, has_capability, instructions, operands};

fn with_subgroups(options: &mut SpirvOptions) {
    options.environment = VulkanVersion::V1_1;
}

/// By names that every version of `spirv-val` knows.
fn with_quads(options: &mut SpirvOptions) {
    with_subgroups(options);
    options.extensions = vec!["SPV_NV_compute_shader_derivatives".into(), "SPV_NV_shader_subgroup_partitioned".into()];
}

fn compute(body: &str) -> String {
    format!("RWStructuredBuffer<uint> o; [numthreads(8, 8, 1)] void main(uint i : SV_GroupIndex) {{ {body} }}")
}

#[test]
fn each_wave_operation_has_its_capability() {
    for (call, capability) in [
        ("WaveIsFirstLane()", Capability::GroupNonUniform),
        ("WaveActiveAnyTrue(i)", Capability::GroupNonUniformVote),
        ("WaveActiveCountBits(i)", Capability::GroupNonUniformBallot),
        ("WavePrefixSum(i)", Capability::GroupNonUniformArithmetic),
        ("WaveReadLaneAt(i, i ^ 1)", Capability::GroupNonUniformShuffle),
        ("QuadReadAcrossX(i)", Capability::GroupNonUniformQuad),
        ("WaveMatch(i).x", Capability::GroupNonUniformPartitionedEXT),
        ("WaveMultiPrefixSum(i, o[0])", Capability::GroupNonUniformPartitionedEXT),
        ("WaveMultiPrefixCountBits(i, o[0])", Capability::GroupNonUniformPartitionedEXT),
    ] {
        let module = compile("cs_6_5", &compute(&format!("o[i] = {call};")), with_quads).unwrap();
        assert!(has_capability(&module, capability), "{call}");
    }
}

#[test]
fn vulkan_1_0_has_no_waves() {
    check(
        "cs_6_0",
        &compute("o[i] = WaveActiveSum(i);"),
        |_| (),
        expect!["a.hlsl:1:94: error: WaveActiveSum needs Vulkan 1.1: add -fspv-target-env=vulkan1.1"],
    );
}

#[test]
fn the_size_of_a_wave_is_for_the_pipeline_to_set() {
    check(
        "cs_6_8",
        "[WaveSize(16, 64, 32)] [numthreads(64, 1, 1)] void main() {}",
        with_subgroups,
        expect![[r#"
        a.hlsl:1:2: warning: SPIR-V has no WaveSize: ask for it with VK_EXT_subgroup_size_control
    "#]],
    );
}

#[test]
fn derivatives_group_the_threads_by_the_shape_of_the_group() {
    for (size, mode) in
        [("8, 8", ExecutionMode::DerivativeGroupQuadsKHR), ("64, 1", ExecutionMode::DerivativeGroupLinearKHR)]
    {
        let text = compute("o[i] = ddx((float)i);").replace("8, 8", size);
        let module = compile("cs_6_6", &text, with_quads).unwrap();
        assert!(operands(&module, Op::ExecutionMode, 1).contains(&(mode as u32)), "{size}");
    }
    check(
        "cs_6_6",
        &compute("o[i] = ddx((float)i);").replace("8, 8", "3, 3"),
        with_subgroups,
        expect![
            "a.hlsl:1:94: error: for derivatives, the thread group must have an even width and height, or be one row of a multiple of 4"
        ],
    );
}

const HEAPS: &str = "
    Texture2D bound : register(t1);
    float4 main(uint i : I) : SV_Target {
        Texture2D t = ResourceDescriptorHeap[NonUniformResourceIndex(i)];
        RWStructuredBuffer<float4> b = ResourceDescriptorHeap[1];
        SamplerState s = SamplerDescriptorHeap[2];
        return t.Sample(s, 0) + bound.Sample(s, 0) + b[b.IncrementCounter()];
    }";

#[test]
fn heaps_take_the_bindings_that_are_left() {
    check(
        "ps_6_6",
        HEAPS,
        with_subgroups,
        expect![[r#"
        ResourceDescriptorHeap Binding 0
        ResourceDescriptorHeap Binding 0
        SamplerDescriptorHeap Binding 2
        bound Binding 1
        counter.var.ResourceDescriptorHeap Binding 3
        in.var.I Location 0
        out.var.SV_Target Location 0"#]],
    );
    let module = compile("ps_6_6", HEAPS, with_subgroups).unwrap();
    assert!(has_capability(&module, Capability::RuntimeDescriptorArray));
    assert!(has_capability(&module, Capability::SampledImageArrayNonUniformIndexing));
}

#[test]
fn options_place_the_heaps() {
    let place = |options: &mut SpirvOptions| {
        options.resource_heap_binding = Some((4, 1));
        options.sampler_heap_binding = Some((5, 2));
        options.counter_heap_binding = Some((6, 3));
    };
    check(
        "ps_6_6",
        HEAPS,
        place,
        expect![[r#"
        ResourceDescriptorHeap Binding 4
        ResourceDescriptorHeap Binding 4
        ResourceDescriptorHeap DescriptorSet 1
        ResourceDescriptorHeap DescriptorSet 1
        SamplerDescriptorHeap Binding 5
        SamplerDescriptorHeap DescriptorSet 2
        bound Binding 1
        counter.var.ResourceDescriptorHeap Binding 6
        counter.var.ResourceDescriptorHeap DescriptorSet 3
        in.var.I Location 0
        out.var.SV_Target Location 0"#]],
    );
}

#[test]
fn a_descriptor_that_a_branch_guards_is_not_read_ahead() {
    let text = "
        SamplerState s;
        float4 main(uint i : I, float2 at : AT) : SV_Target {
            float4 colour = 1;
            if (i != ~0u) colour = ((Texture2D)ResourceDescriptorHeap[i]).Sample(s, at);
            return colour;
        }";
    assert_eq!(count(&compile("ps_6_6", text, with_subgroups).unwrap(), Op::BranchConditional), 1);
}

#[test]
fn a_buffer_is_not_read_ahead_of_the_test_of_its_index() {
    let declarations = "StructuredBuffer<uint> elements; uint rows[64], k;";
    for read in ["elements[k]", "rows[k]"] {
        for body in [
            format!("[flatten] if (k < 64) i = {read}; o[0] = i;"),
            format!("while (k < 64 && i < 99) i += {read}; o[0] = i;"),
        ] {
            let code = instructions(&compile("cs_6_0", &format!("{declarations} {}", compute(&body)), |_| ()).unwrap());
            let is_read = |(op, operands): &(Op, Vec<u32>)| *op == Op::AccessChain && operands.len() == 5;
            let test = code.iter().position(|it| it.0 == Op::BranchConditional);
            assert!(test.is_some() && test < code.iter().position(is_read), "{body}");
        }
    }
}

#[test]
fn unused_results_still_give_modes() {
    for body in ["ddx(i);", "QuadReadAcrossX(i);", "o[i] = fwidth(1.0);"] {
        let module = compile("cs_6_6", &compute(body), with_quads).unwrap();
        assert!(operands(&module, Op::ExecutionMode, 1).contains(&(ExecutionMode::DerivativeGroupQuadsKHR as u32)));
    }
    let text = "RasterizerOrderedBuffer<float> b; void main(out float depth : SV_Depth) { float unused = b[0]; }";
    let modes =
        [ExecutionMode::PixelInterlockOrderedEXT, ExecutionMode::OriginUpperLeft, ExecutionMode::DepthReplacing];
    assert_eq!(operands(&compile("ps_6_0", text, |_| ()).unwrap(), Op::ExecutionMode, 1), modes.map(|it| it as u32));
}

#[test]
fn system_values_are_built_in() {
    for (profile, parameter, built_in, capability) in [
        ("ps_6_1", "float3 v : SV_Barycentrics", BuiltIn::BaryCoordKHR, Capability::FragmentBarycentricKHR),
        (
            "ps_6_1",
            "noperspective float3 v : SV_Barycentrics",
            BuiltIn::BaryCoordNoPerspKHR,
            Capability::FragmentBarycentricKHR,
        ),
        ("ps_6_1", "uint v : SV_ViewID", BuiltIn::ViewIndex, Capability::MultiView),
        ("vs_6_1", "uint v : SV_ViewID", BuiltIn::ViewIndex, Capability::MultiView),
        ("ps_6_4", "uint v : SV_ShadingRate", BuiltIn::ShadingRateKHR, Capability::FragmentShadingRateKHR),
        ("vs_6_8", "int v : SV_StartVertexLocation", BuiltIn::BaseVertex, Capability::DrawParameters),
        ("vs_6_8", "uint v : SV_StartInstanceLocation", BuiltIn::BaseInstance, Capability::DrawParameters),
    ] {
        let result = if profile.starts_with("ps") { "SV_Target" } else { "A" };
        let module =
            compile(profile, &format!("float main({parameter}) : {result} {{ return v.x; }}"), |_| ()).unwrap();
        let found = decorations(&module, &[Decoration::BuiltIn]);
        assert!(found.ends_with(&format!("BuiltIn {}", built_in as u32)), "{parameter}: {found}");
        assert!(has_capability(&module, capability), "{parameter}");
    }
}

#[test]
fn only_what_is_read_at_a_vertex_is_per_vertex() {
    let text = "
        float main(nointerpolation float a : A, nointerpolation float b : B) : SV_Target {
            return GetAttributeAtVertex(a, 2) + a + b;
        }";
    let module = compile("ps_6_1", text, |_| ()).unwrap();
    expect![[r#"
        in.var.A Flat
        in.var.A PerVertexKHR
        in.var.B Flat"#]]
    .assert_eq(&decorations(&module, &[Decoration::PerVertexKHR, Decoration::Flat]));
}

#[test]
fn the_samples_of_a_texture_can_be_written() {
    let text = "
        RWTexture2DMS<float4> a;
        RWTexture2DMSArray<float4> b;
        [numthreads(1, 1, 1)] void main() { b.sample[1][uint3(0, 1, 2)] = a.Load(0, 3) + a[uint2(1, 1)]; }";
    let module = compile("cs_6_7", text, |_| ()).unwrap();
    assert!(has_capability(&module, Capability::StorageImageMultisample));
    assert!(has_capability(&module, Capability::ImageMSArray));
    assert_eq!((count(&module, Op::ImageRead), count(&module, Op::ImageWrite)), (2, 1));
}

#[test]
fn vulkan_has_no_sampler_feedback() {
    let from_heap = "FeedbackTexture2D<0> map = ResourceDescriptorHeap[0];
        map.WriteSamplerFeedbackLevel(ResourceDescriptorHeap[1], SamplerDescriptorHeap[0], 0.5, 1);";
    for text in [compute(from_heap), format!("FeedbackTexture2D<0> map; {}", compute(""))] {
        let error = compile("cs_6_6", &text, with_subgroups).unwrap_err().to_string();
        assert!(error.contains("no sampler feedback"), "{error}");
    }
}
