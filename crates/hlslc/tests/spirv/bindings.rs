//! Descriptors: their bindings, formats and decorations.

use expect_test::expect;
use hlslc::{
    BindingShift, Dialect, FileIncludes, Options, RegisterBinding, RegisterType, Source, SpirvOptions, Target,
    VulkanVersion,
};
use spirv::{Decoration, ImageFormat, Op};

use crate::{check, compile, count, decorations, instructions, operands, places};

const SAMPLING: &str =
    "Texture2D t : register(t0); SamplerState s : register(s0); Texture2D far : register(t2, space1);
    float4 main(float2 uv : UV) : SV_Target { return t.Sample(s, uv) + far[uv]; }";

#[test]
fn a_texture_and_a_sampler_may_share_a_binding() {
    check(
        "ps_5_1",
        SAMPLING,
        |_| {},
        expect![[r#"
        far Binding 2
        far DescriptorSet 1
        in.var.UV Location 0
        out.var.SV_Target Location 0
        s Binding 0
        t Binding 0"#]],
    );
}

#[test]
fn two_that_cannot_be_one_descriptor_name_the_shift() {
    let text = "cbuffer C : register(b0) { uint k; }; Texture2D t : register(t0); Texture3D alias : register(t0);
        [[vk::binding(1)]] Buffer<float> a; [[vk::binding(1)]] ByteAddressBuffer b; RWBuffer<uint> unused : register(u0);
        float4 main() : SV_Target { return t.Load(k) + alias.Load(k) + a[0] + b.Load(0); }";
    check(
        "ps_5_0",
        text,
        |_| {},
        expect![[r#"
        a.hlsl(1,49): warning X8101: 'C' and 't' are both at binding 0 of set 0, and cannot be one descriptor: part them with -fvk-t-shift
        a.hlsl(1,77): warning X8101: 'C' and 'alias' are both at binding 0 of set 0, and cannot be one descriptor: part them with -fvk-t-shift
        a.hlsl(2,82): warning X8101: 'a' and 'b' are both at binding 1 of set 0, and cannot be one descriptor: part them with [[vk::binding]]
        C Binding 0
        a Binding 1
        alias Binding 0
        b Binding 1
        out.var.SV_Target Location 0
        t Binding 0"#]],
    );
}

#[test]
fn a_shift_moves_the_registers_of_its_space() {
    let shifts = |options: &mut SpirvOptions| {
        options.shifts =
            vec![BindingShift::new(RegisterType::T, 10, None), BindingShift::new(RegisterType::T, 20, Some(1))];
        options.environment = VulkanVersion::V1_3;
    };
    check(
        "ps_5_1",
        SAMPLING,
        shifts,
        expect![[r#"
        far Binding 22
        far DescriptorSet 1
        in.var.UV Location 0
        out.var.SV_Target Location 0
        s Binding 0
        t Binding 10"#]],
    );
}

#[test]
fn free_bindings_go_in_order_of_declaration() {
    let text =
        "Buffer<uint> unused; AppendStructuredBuffer<uint> list; uint global; [[vk::binding(1)]] Buffer<uint> placed;
        [numthreads(1, 1, 1)] void main() { list.Append(placed[global]); }";
    check(
        "cs_5_0",
        text,
        |_| {},
        expect![[r#"
        $Globals Binding 4
        counter.var.list Binding 3
        list Binding 2
        placed Binding 1"#]],
    );
}

#[test]
fn an_included_declaration_comes_where_it_is_included() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.h"), "Buffer<float> second; cbuffer Third { float third; };").unwrap();
    let text = "Buffer<float> first;\n#include <a.h>\nBuffer<float> fourth;
        float main() : SV_Depth { return first[0] + second[0] + third + fourth[0]; }";
    let (mut options, mut includes) = (Options::new("ps_5_0".parse().unwrap()), FileIncludes::new([folder.path()]));
    options.target = Target::SpirV;
    let module = hlslc::compile(Source::new("a.hlsl", text).includes(&mut includes), &options).unwrap().bytes;
    expect![[r#"
        Third Binding 2
        first Binding 0
        fourth Binding 3
        second Binding 1"#]]
    .assert_eq(&places(&module));
}

#[test]
fn each_declaration_of_a_macro_has_its_own_attributes() {
    let text = "#define MAP(name, t, s) [[vk::binding(t)]] Texture2D name; [[vk::binding(s)]] SamplerState name##_s;
        #define REST cbuffer C { float k; }; [[vk::binding(7)]] Buffer<float> b; Buffer<float> c;
        #define ROWS [[vk::location(3)]] float2 uv : TEXCOORD0; [[vk::location(1)]] float f : TEXCOORD1;
        MAP(map, 3, 4) REST struct In { ROWS };
        float4 main(In i) : SV_Target { return map.Sample(map_s, i.uv) * i.f + k + b[0] + c[0]; }";
    check(
        "ps_5_0",
        text,
        |_| {},
        expect![[r#"
        C Binding 0
        b Binding 7
        c Binding 1
        in.var.TEXCOORD0 Location 3
        in.var.TEXCOORD1 Location 1
        map Binding 3
        map_s Binding 4
        out.var.SV_Target Location 0"#]],
    );
}

#[test]
fn a_view_that_passes_values_across_a_barrier_is_coherent() {
    let coherent = |barrier: &str| {
        let text = format!(
            "RWStructuredBuffer<uint> passed; RWTexture1D<uint> image; RWBuffer<uint> result;
            [numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex)
            {{ passed[i] = i; image[i] = i; {barrier}(); result[i] = passed[63 - i] + image[63 - i]; }}"
        );
        let module = instructions(&compile("cs_5_0", &text, |_| {}).unwrap());
        module.iter().filter(|(op, operands)| *op == Op::Decorate && operands[1] == Decoration::Coherent as u32).count()
    };
    assert_eq!(["DeviceMemoryBarrierWithGroupSync", "GroupMemoryBarrierWithGroupSync"].map(coherent), [2, 0]);
}

#[test]
fn constants_can_be_pushed_and_specialized() {
    let text = "struct Push { float2 scale; float4 tints[2]; }; [[vk::push_constant]] Push push;
        [[vk::constant_id(7)]] const int tint = 1; [[vk::constant_id(8)]] const bool is_on = true;
        float4 main() : SV_Target { return is_on ? push.tints[tint] * push.scale.y : 0; }";
    check(
        "ps_5_0",
        text,
        |_| {},
        expect![[r#"
        is_on SpecId 8
        out.var.SV_Target Location 0
        tint SpecId 7"#]],
    );
}

#[test]
fn a_combined_descriptor_is_one_variable() {
    let text = "[[vk::combinedImageSampler]] [[vk::binding(3, 1)]] Texture2D t;
        [[vk::combinedImageSampler]] [[vk::binding(3, 1)]] SamplerState s; SamplerState other;
        float4 main(float2 uv : UV) : SV_Target { return t.Sample(s, uv) + t.Sample(other, uv) + t[uv]; }";
    check(
        "ps_5_0",
        text,
        |_| {},
        expect![[r#"
        in.var.UV Location 0
        other Binding 0
        out.var.SV_Target Location 0
        t Binding 3
        t DescriptorSet 1"#]],
    );
    assert_eq!(count(&compile("ps_5_0", text, |_| {}).unwrap(), Op::SampledImage), 1);
    check(
        "ps_5_0",
        &text.replace("(3, 1)]] Sampler", "(4, 1)]] Sampler"),
        |_| {},
        expect![
            "a.hlsl(2,73): error X8102: 's' needs a [[vk::combinedImageSampler]] texture that states the same binding"
        ],
    );
    let text = "[[vk::combinedImageSampler]] [[vk::binding(2)]] sampler2D old;
        float4 main(float2 uv : UV) : SV_Target { return tex2D(old, uv); }";
    let mut options = Options::new("ps_4_0".parse().unwrap());
    (options.target, options.dialect) = (Target::SpirV, Dialect::BackwardsCompatible);
    expect![[r#"
        in.var.UV Location 0
        old Binding 2
        out.var.SV_Target Location 0"#]]
    .assert_eq(&places(&hlslc::compile(Source::new("a.hlsl", text), &options).unwrap().bytes));
}

#[test]
fn a_combined_sampler_takes_the_shift_of_its_texture() {
    check(
        "ps_5_0",
        "[[vk::combinedImageSampler]] Texture2D t : register(t1);
         [[vk::combinedImageSampler]] SamplerState s : register(s1);
         float4 main() : SV_Target { return t.Sample(s, 0); }",
        |it| {
            it.shifts = vec![BindingShift::new(RegisterType::T, 10, None), BindingShift::new(RegisterType::S, 30, None)]
        },
        expect![[r#"
        out.var.SV_Target Location 0
        t Binding 11"#]],
    );
}

#[test]
fn a_uniform_parameter_may_have_the_name_of_a_specialization_constant() {
    check(
        "ps_5_0",
        "[[vk::constant_id(3)]] const int k = 2; int global() { return k; }
         float4 main(uniform float4 k) : SV_Target { return global() * k; }",
        |_| {},
        expect![[r#"
        $Params Binding 0
        k SpecId 3
        out.var.SV_Target Location 0"#]],
    );
}

#[test]
fn subpass_inputs_are_read_at_the_pixel() {
    let text = "[[vk::input_attachment_index(1)]] SubpassInput albedo;
        [[vk::input_attachment_index(2)]] SubpassInputMS<uint2> ids;
        float4 read(SubpassInput input) { return input.SubpassLoad(); }
        float4 main(uint n : SV_SampleIndex) : SV_Target { return read(albedo) * ids.SubpassLoad(n).y; }";
    check(
        "ps_5_0",
        text,
        |_| {},
        expect![[r#"
        albedo Binding 0
        albedo InputAttachmentIndex 1
        ids Binding 1
        ids InputAttachmentIndex 2
        out.var.SV_Target Location 0"#]],
    );
    check(
        "ps_5_0",
        &text.replace("[[vk::input_attachment_index(1)]]", ""),
        |_| {},
        expect!["a.hlsl(3,56): error X8102: SubpassLoad needs an input that has a [[vk::input_attachment_index]]"],
    );
    check(
        "ps_5_0",
        &text.replace("SubpassLoad()", "Load(0)"),
        |_| {},
        expect!["a.hlsl(3,56): error X8102: a subpass input can only be read with SubpassLoad"],
    );
    let mut options = Options::new("ps_5_0".parse().unwrap());
    options.relaxed = true;
    let error = hlslc::compile(Source::new("a.hlsl", text), &options).unwrap_err();
    expect!["a.hlsl(1,35): error X3000: 'SubpassInput' needs -spirv"].assert_eq(&error.diagnostics[0].to_string());
}

#[test]
fn an_image_format_must_suit_the_texels() {
    let text = r#"[[vk::image_format("rg16f")]] RWTexture2D<float2> u; [numthreads(1, 1, 1)] void main() { u[uint2(0, 0)] *= 2; }"#;
    check("cs_5_0", text, |_| {}, expect!["u Binding 0"]);
    check(
        "cs_5_0",
        &text.replace("rg16f", "rg16ui"),
        |_| {},
        expect!["a.hlsl(1,52): error X8102: this format does not hold the type of the image's texels"],
    );
}

#[test]
fn options_place_the_globals_and_sort_the_locations() {
    let text = "float4 tint;\n#ifdef __spirv__
        void main(float4 b : B, float4 a : A, [[vk::location(0)]] out float4 x : SV_Target0,
            [[vk::location(0), vk::index(1)]] out float4 y : SV_Target1) { x = a * tint; y = b; }\n#endif";
    let set =
        |options: &mut SpirvOptions| (options.globals_binding, options.alphabetical_locations) = (Some((5, 2)), true);
    check(
        "ps_5_0",
        text,
        set,
        expect![[r#"
            $Globals Binding 5
            $Globals DescriptorSet 2
            in.var.A Location 0
            in.var.B Location 1
            out.var.SV_Target0 Location 0
            out.var.SV_Target1 Index 1
            out.var.SV_Target1 Location 0"#]],
    );
}

#[test]
fn a_buffer_follows_its_resources_and_an_empty_one_takes_no_binding() {
    let text = "[[vk::constant_id(1)]] const int unused = 1; cbuffer Only { Texture2D t; };
        cbuffer C { float k; Texture2D inside; }; Texture2D last; Texture2D spaced : register(space2);
        float4 main() : SV_Target { return t.Load(0) + k + inside.Load(0) + last.Load(0) + spaced.Load(0); }";
    check(
        "ps_5_0",
        text,
        |_| {},
        expect![[r#"
        C Binding 2
        inside Binding 1
        last Binding 3
        out.var.SV_Target Location 0
        spaced Binding 0
        spaced DescriptorSet 2
        t Binding 0"#]],
    );
}

#[test]
fn the_resources_of_a_struct_take_bindings_in_a_row() {
    let text = "struct S { SamplerState s; Texture2D t[2]; Texture2D u; };
        Texture2D gap : register(t2); S free; S named : register(t20); Texture2D pair[2]; Texture2D last;
        float4 main() : SV_Target { return free.u.Sample(free.s, 0) + named.u.Sample(named.s, 0) + last.Load(0); }";
    check(
        "ps_5_0",
        text,
        |_| {},
        expect![[r#"
        free.s Binding 3
        free.u Binding 6
        last Binding 7
        named.s Binding 20
        named.u Binding 23
        out.var.SV_Target Location 0"#]],
    );
}

#[test]
fn a_counter_is_bound_when_the_code_first_uses_it() {
    let text = "RWStructuredBuffer<uint> a, b; Texture2D t;
        float4 main() : SV_Target { uint n = b.IncrementCounter(); return t.Load(n) + a[a.DecrementCounter()]; }";
    check(
        "ps_5_0",
        text,
        |_| {},
        expect![[r#"
        a Binding 0
        counter.var.a Binding 4
        counter.var.b Binding 3
        out.var.SV_Target Location 0
        t Binding 2"#]],
    );
    check(
        "ps_5_0",
        text,
        SpirvOptions::use_direct3d_conventions,
        expect![[r#"
        a Binding 0
        b Binding 2
        counter.var.a Binding 1
        counter.var.b Binding 3
        out.var.SV_Target0 Location 0
        t Binding 4"#]],
    );
}

#[test]
fn automatic_bindings_can_start_at_the_shift() {
    let text = "Texture2D unused; Texture2D a; Texture2D b : register(t1); float g;
        float4 main() : SV_Target { return a.Load(0) + b.Load(0) + g; }";
    fn shifts(options: &mut SpirvOptions) {
        options.shifts =
            vec![BindingShift::new(RegisterType::T, 10, None), BindingShift::new(RegisterType::B, 20, None)];
        options.auto_shift_bindings = true;
    }
    check(
        "ps_5_0",
        text,
        shifts,
        expect![[r#"
        $Globals Binding 20
        a Binding 12
        b Binding 11
        out.var.SV_Target Location 0"#]],
    );
}

#[test]
fn a_table_binds_every_register() {
    fn table(options: &mut SpirvOptions) {
        options.register_bindings = vec![
            RegisterBinding::new(RegisterType::T, 0, 0, 7, 2),
            RegisterBinding::new(RegisterType::S, 0, 0, 8, 2),
            RegisterBinding::new(RegisterType::T, 2, 1, 9, 0),
        ];
    }
    check(
        "ps_5_1",
        SAMPLING,
        table,
        expect![[r#"
        far Binding 9
        in.var.UV Location 0
        out.var.SV_Target Location 0
        s Binding 8
        s DescriptorSet 2
        t Binding 7
        t DescriptorSet 2"#]],
    );
    check(
        "ps_5_1",
        &SAMPLING.replace("(t2", "(t3").replace(": register(s0)", ""),
        table,
        expect![[r#"
            a.hlsl(1,42): error X8104: with -fvk-bind-register, 's' needs a register
            a.hlsl(1,56): error X8104: 'far' needs -fvk-bind-register t3 1 BINDING SET"#]],
    );
}

#[test]
fn unused_resources_are_declared_on_request() {
    let text = "Texture2D t; float g; cbuffer C { float c; }; AppendStructuredBuffer<uint> list; void main() {}";
    check(
        "ps_5_0",
        text,
        |options| options.preserve_bindings = true,
        expect![[r#"
        $Globals Binding 1
        C Binding 2
        counter.var.list Binding 4
        list Binding 3
        t Binding 0"#]],
    );
}

#[test]
fn a_view_says_how_it_is_used() {
    let text = "RWTexture1D<float> read, written, both; RWStructuredBuffer<float> source, result;
        [numthreads(1, 1, 1)] void main() { written[0] = read[0]; both[0] += 1; result[0] = source[0]; }";
    let module = compile("cs_5_0", text, |_| {}).unwrap();
    expect![[r#"
        read NonWritable
        result NonReadable
        source NonWritable
        written NonReadable"#]]
    .assert_eq(&decorations(&module, &[Decoration::NonReadable, Decoration::NonWritable]));
}

#[test]
fn the_texel_type_gives_the_format() {
    let text = "RWTexture1D<float4> a; RWTexture1D<uint2> b; RWTexture1D<half> c; RWTexture1D<float3> d; Buffer<min16int4> e;
        Texture1D<int> f; [numthreads(1, 1, 1)] void main() { a[0] = 1; b[0] = 1; c[0] = 1; d[0] = 1; a[1] = e[0]; a[2] = f[0]; }";
    let formats = |set| {
        let formats = operands(&compile("cs_5_0", text, set).unwrap(), Op::TypeImage, 7);
        formats.into_iter().filter_map(ImageFormat::from_u32).collect::<Vec<_>>()
    };
    use ImageFormat::{R16f, Rg32ui, Rgba16i, Rgba32f, Unknown};
    assert_eq!(formats(|_| {}), [Rgba32f, Rg32ui, R16f, Unknown, Rgba16i, Unknown]);
    assert_eq!(formats(|options| options.unknown_image_formats = true), [Unknown; 4]);
    assert_eq!(formats(SpirvOptions::use_direct3d_conventions), [Unknown; 4]);
}

#[test]
fn hlsl_can_be_recorded_for_reflection() {
    let text = "struct S { float a; }; AppendStructuredBuffer<S> list; Texture2D<unorm float2> t; ConstantBuffer<S> c;
        float4 main(float4 p : SV_Position, uint n : Index2) : SV_Target { list.Append((S)c.a); return t.Load(n).x + p; }";
    let module = compile("ps_5_1", text, |options| options.reflect = true).unwrap();
    let wanted = [Decoration::UserSemantic, Decoration::UserTypeGOOGLE, Decoration::CounterBuffer];
    expect![[r#"
        c UserTypeGOOGLE constantbuffer:<S>
        in.var.Index2 UserSemantic Index2
        in.var.SV_Position UserSemantic SV_Position
        list CounterBuffer counter.var.list
        list UserTypeGOOGLE appendstructuredbuffer:<S>
        out.var.SV_Target UserSemantic SV_Target
        t UserTypeGOOGLE texture2d:<unorm float2>"#]]
    .assert_eq(&decorations(&module, &wanted));
}

#[test]
fn an_acceleration_structure_is_never_declared_as_a_buffer() {
    let text = "RaytracingAccelerationStructure scene; void main() {}";
    assert!(compile("ps_6_5", text, |_| {}).is_ok());
    assert!(
        compile("ps_6_5", text, |options| options.preserve_bindings = true).unwrap_err().to_string().contains("X9998")
    );
}
