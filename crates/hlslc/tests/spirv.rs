//! The conventions of the SPIR-V, and translation from bytecode. `tests/shaders` runs the code itself.

use std::collections::HashMap;
use std::io::Write;
use std::process::Command;

use expect_test::{Expect, expect};
use hlslc::{BindingShift, Dialect, FileIncludes, Options, RegisterType, Source, SpirvOptions, Target, VulkanVersion};
use hlslc_bytecode::dxbc::{Container, Shader};
use hlslc_lift::{Purpose, lift_dxbc};
use spirv::{Decoration, Op};

/// Where `spirv-val` is installed.
fn validate(module: &[u8], environment: &str) {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(module).unwrap();
    let arguments = ["--scalar-block-layout", "--target-env", environment];
    match Command::new("spirv-val").args(arguments).arg(file.path()).output() {
        Ok(output) => assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr)),
        Err(error) => assert!(std::env::var_os("HLSLC_REQUIRE_DEVICE").is_none(), "cannot run spirv-val: {error}"),
    }
}

fn instructions(module: &[u8]) -> Vec<(Op, Vec<u32>)> {
    let mut words = module.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).skip(5);
    let next = || {
        let first = words.next()?;
        Some((Op::from_u32(first & 0xffff)?, words.by_ref().take((first >> 16) as usize - 1).collect()))
    };
    std::iter::from_fn(next).collect()
}

fn compile(profile: &str, text: &str, set: fn(&mut SpirvOptions)) -> Result<Vec<u8>, hlslc::Error> {
    let mut options = Options::new(profile.parse().unwrap());
    options.target = Target::SpirV;
    set(&mut options.spirv);
    let module = hlslc::compile(Source::new("a.hlsl", text), &options)?.bytes;
    validate(&module, if options.spirv.environment == VulkanVersion::V1_1 { "vulkan1.1" } else { "vulkan1.3" });
    Ok(module)
}

/// Where each named thing is placed.
fn places(module: &[u8]) -> String {
    use Decoration::{Binding, Component, DescriptorSet, Index, InputAttachmentIndex, Location, SpecId};
    let (mut names, mut lines) = (HashMap::new(), Vec::new());
    for (op, operands) in instructions(module) {
        let text =
            || operands[1..].iter().flat_map(|word| word.to_le_bytes()).filter(|&byte| byte != 0).map(char::from);
        match (op, operands.get(1).copied().and_then(Decoration::from_u32)) {
            (Op::Name, _) => _ = names.insert(operands[0], text().collect::<String>()),
            (Op::Decorate, Some(DescriptorSet)) if operands[2] == 0 => {}
            (
                Op::Decorate,
                Some(it @ (Binding | Component | DescriptorSet | Index | InputAttachmentIndex | Location | SpecId)),
            ) => {
                lines.push(format!("{} {it:?} {}", names[&operands[0]], operands[2]));
            }
            _ => {}
        }
    }
    lines.sort();
    lines.join("\n")
}

fn check(profile: &str, text: &str, set: fn(&mut SpirvOptions), expected: Expect) {
    expected.assert_eq(&compile(profile, text, set).map_or_else(|error| error.to_string(), |module| places(&module)));
}

const SAMPLING: &str =
    "Texture2D t : register(t0); SamplerState s : register(s0); Texture2D far : register(t2, space1);
    float4 main(float2 uv : UV) : SV_Target { return t.Sample(s, uv) + far[uv]; }";

#[test]
fn two_resources_on_one_binding_name_the_flags() {
    check(
        "ps_5_1",
        SAMPLING,
        |_| {},
        expect![
            "a.hlsl(1,42): error X8101: 't' and 's' are both at binding 0 of set 0: move one with -fvk-t-shift, -fvk-s-shift or [[vk::binding]]"
        ],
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
        in.var.UV0 Location 0
        out.var.SV_Target0 Location 0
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
        out.var.SV_Target0 Location 0"#]],
    );
}

#[test]
fn patch_constants_follow_the_stated_locations_of_control_points() {
    let text = r#"struct Point { [[vk::location(1)]] float4 p : P; }; struct Patch { float4 k : K; float e[2] : SV_TessFactor; };
        [domain("isoline")] float4 main(OutputPatch<Point, 2> points, Patch patch) : SV_Position
        { return points[1].p * patch.k; }"#;
    check(
        "ds_5_0",
        text,
        |_| {},
        expect![[r#"
        in.var.K0 Location 2
        in.var.P0 Location 1"#]],
    );
}

#[test]
fn streams_share_their_clip_distances() {
    let text = "struct V { float3 c : SV_ClipDistance; };
        [maxvertexcount(2)] void main(point V v[1], inout PointStream<V> a, inout PointStream<V> b)
        { a.Append(v[0]); b.Append(v[0]); }";
    let module = instructions(&compile("gs_5_0", text, |_| {}).unwrap());
    let all = |wanted: Op| module.iter().filter(move |(op, _)| *op == wanted).map(|(_, operands)| operands);
    let length = |array: &Vec<u32>| all(Op::Constant).find(|constant| constant[1] == array[2]).unwrap()[2];
    // The distances, and the one vertex that comes in.
    assert_eq!(all(Op::TypeArray).map(length).collect::<Vec<_>>(), [3, 1]);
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
        out.var.SV_Target0 Location 0
        tint SpecId 7"#]],
    );
}

#[test]
fn locations_go_in_order_unless_they_are_stated() {
    let text = "struct In { [[vk::location(4)]] float2x2 m : M; [[vk::location(1)]] float4 p : P; };
        void main(In i, out float a : A, out float4 p : SV_Position, out float b : B) { p = i.p; a = i.m[0][0]; b = i.m[1][1]; }";
    check(
        "vs_5_0",
        text,
        |_| {},
        expect![[r#"
        in.var.M0 Location 4
        in.var.M1 Location 5
        in.var.P0 Location 1
        out.var.A0 Location 0
        out.var.B0 Location 1"#]],
    );
    let text = "float4 main([[vk::location(1)]] float4 a : A, float4 b : B) : SV_Target { return a + b; }";
    check(
        "ps_5_0",
        text,
        |_| {},
        expect!["a.hlsl(1,58): error X8102: 'B0' needs a [[vk::location]], as others have one"],
    );
}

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

fn count(module: &[u8], wanted: Op) -> usize {
    instructions(module).iter().filter(|(op, _)| *op == wanted).count()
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
fn y_is_inverted_on_request() {
    let negations = |set| {
        count(&compile("vs_5_0", "float4 main(float4 p : P) : SV_Position { return p; }", set).unwrap(), Op::FNegate)
    };
    assert_eq!([negations(|_| {}), negations(|options| options.invert_y = true)], [0, 1]);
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
        in.var.UV0 Location 0
        other Binding 0
        out.var.SV_Target0 Location 0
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
        in.var.UV0 Location 0
        old Binding 2
        out.var.SV_Target0 Location 0"#]]
    .assert_eq(&places(&hlslc::compile(Source::new("a.hlsl", text), &options).unwrap().bytes));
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
        out.var.SV_Target0 Location 0"#]],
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
    let error = hlslc::compile(Source::new("a.hlsl", text), &Options::new("ps_5_0".parse().unwrap())).unwrap_err();
    expect!["a.hlsl(1,35): error X3000: 'SubpassInput' needs -spirv"].assert_eq(&error.diagnostics[0].to_string());
}

#[test]
fn a_named_built_in_takes_no_location() {
    let text = r#"float4 main([[vk::builtin("DrawIndex")]] uint draw : A, [[vk::builtin("BaseVertex")]] int base : B,
        uint id : SV_VertexID, [[vk::builtin("ViewIndex")]] uint view : C, [[vk::builtin("DeviceIndex")]] uint device : D,
        float4 p : P, [[vk::builtin("PointSize")]] out float size : S, [[vk::builtin("ViewportMaskNV")]] out int mask : M)
        : SV_Position { size = draw + base + id + view + device; mask = 1; return p; }"#;
    check("vs_5_0", text, |_| {}, expect!["in.var.P0 Location 0"]);
    let text = r#"float4 main([[vk::builtin("HelperInvocation")]] bool helps : A) : SV_Target { return helps; }"#;
    check(
        "ps_5_0",
        text,
        |options| options.environment = VulkanVersion::V1_3,
        expect!["out.var.SV_Target0 Location 0"],
    );
    check(
        "ps_5_0",
        &text.replace("HelperInvocation", "DrawIndex"),
        |_| {},
        expect!["a.hlsl(1,55): error X8102: this stage has no such built-in on this side"],
    );
    check(
        "ps_5_0",
        &text.replace("bool", "float2").replace("return helps", "return helps.x"),
        |_| {},
        expect!["a.hlsl(1,64): error X8102: this built-in has another type"],
    );
    check(
        "ps_5_0",
        &text.replace("HelperInvocation", "Helper"),
        |_| {},
        expect!["a.hlsl(1,52): error X8102: no built-in that hlslc knows has this name"],
    );
}

#[test]
fn a_field_lies_at_its_stated_offset() {
    let text = "struct Push { [[vk::offset(64)]] float a; float2 b; [[vk::offset(96)]] float4 c[2]; };
        [[vk::push_constant]] Push push; float4 main(uint n : N) : SV_Target { return push.c[n] * push.a + push.b.y; }";
    let module = instructions(&compile("ps_5_0", text, |_| {}).unwrap());
    let offsets =
        module.iter().filter(|(op, operands)| *op == Op::MemberDecorate && operands[2] == Decoration::Offset as u32);
    assert_eq!(offsets.map(|(_, operands)| operands[3]).collect::<Vec<_>>(), [64, 68, 96]);
    check(
        "ps_5_0",
        &text.replace("96", "72"),
        |_| {},
        expect![
            "a.hlsl(1,55): error X8102: the field cannot lie at offset 72: the next that is free and aligned is 80"
        ],
    );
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
        in.var.A0 Location 0
        in.var.B0 Location 1
        out.var.SV_Target0 Location 0
        out.var.SV_Target1 Index 1
        out.var.SV_Target1 Location 0"#]],
    );
}

fn bytecode() -> Vec<u8> {
    let text = "Texture2D t : register(t1); SamplerState s : register(s2); RWStructuredBuffer<uint2> u : register(u3);
        float4 c[4];
        float4 main(float2 a : A, float b : B, uint n : N) : SV_Target {
            float4 sum = t.Sample(s, a);
            for (uint i = 0; i < n; ++i) { switch (i) { case 1: return sum; default: sum += c[i] * b; break; } u[i] = n; }
            return sum;
        }";
    hlslc::compile(Source::new("a.hlsl", text), &Options::new("ps_5_0".parse().unwrap())).unwrap().bytes
}

#[test]
fn bytecode_keeps_its_registers() {
    let module = hlslc::translate(&bytecode(), &SpirvOptions::default()).unwrap().bytes;
    validate(&module, "vulkan1.1");
    expect![[r#"
        $Globals Binding 0
        in.var.A0 Location 0
        in.var.B0 Component 2
        in.var.B0 Location 0
        in.var.N0 Location 1
        out.var.SV_Target0 Location 0
        s Binding 2
        t Binding 1
        u Binding 3"#]]
    .assert_eq(&places(&module));
}

#[test]
fn bytecode_whose_rows_overlap_is_refused() {
    let mut shader = Shader::read(&bytecode()).unwrap();
    let inputs = shader.inputs.as_mut().unwrap();
    inputs[1].mask = inputs[0].mask;
    let error = lift_dxbc(&shader, Purpose::Translation).err().unwrap();
    expect!["the bytecode is corrupt: two rows of a signature overlap"].assert_eq(&error.to_string());
}

#[test]
fn corrupt_bytecode_is_never_an_internal_error() {
    let (bytecode, options) = (bytecode(), SpirvOptions::default());
    let codes = |bytes: &[u8]| hlslc::translate(bytes, &options).err().map(|error| error.diagnostics[0].code);
    assert!((0..bytecode.len()).step_by(7).all(|length| codes(&bytecode[..length]) == Some(8000)));
    let container = Container::read(&bytecode).unwrap();
    for (index, chunk) in container.chunks.iter().enumerate() {
        for at in 0..chunk.data.len() {
            let mut data = chunk.data.to_vec();
            data[at] ^= 1 << (at / 4 % 8);
            let mut chunks = container.chunks.clone();
            chunks[index].data = &data;
            assert_ne!(codes(&Container { chunks }.to_bytes()), Some(9999), "byte {at} of chunk {index}");
        }
    }
}
