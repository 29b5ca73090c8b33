//! `hlslc::reflect` on SPIR-V.

use expect_test::expect;
use hlslc::reflection::{Descriptor, Varying};

use crate::compile;

const PIXEL: &str = "cbuffer Frame : register(b1, space2) { float4 unused; row_major float3x4 world; float2x4 other; };
    Texture2DArray maps[] : register(t0, space1); SamplerState s; RWTexture3D<float> volume; Buffer<float> texels;
    AppendStructuredBuffer<uint2> list; ByteAddressBuffer raw; [[vk::input_attachment_index(0)]] SubpassInput last;
    struct Push { uint n; }; [[vk::push_constant]] Push push; [[vk::constant_id(9)]] const float gain = 2;
    float4 main(float2x3 m : M3, float4 p : SV_Position) : SV_Target1 {
        list.Append(raw.Load(0)); volume[uint3(0, 0, 0)] = texels[0];
        return maps[push.n].Sample(s, m[1]) * world[0] * other[0] * gain + p + last.SubpassLoad();
    }";

fn rows(rows: &[Varying]) -> String {
    let row = |it: &Varying| {
        let place = it.register.map(|location| location.to_string()).or(it.built_in.clone()).unwrap();
        format!("{} {}{} {place}", it.type_name, it.semantic, it.semantic_index)
    };
    rows.iter().map(row).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_module_tells_what_its_pipeline_needs() {
    let reflection = hlslc::reflect(&compile("ps_5_1", PIXEL, |_| {}).unwrap()).unwrap();
    assert_eq!((reflection.profile.to_string(), reflection.entry_point), ("ps_5_1".into(), Some("main".into())));
    let bindings = reflection.bindings.iter().map(|it| {
        format!(
            "{}.{} {} {} {:?} {:?}\n",
            it.space,
            it.register,
            it.name,
            it.type_name,
            it.descriptor.unwrap(),
            it.count
        )
    });
    expect![[r#"
        0.0 s SamplerState Sampler Some(1)
        0.1 volume RWTexture3D StorageImage Some(1)
        0.2 texels Buffer UniformTexelBuffer Some(1)
        0.3 list AppendStructuredBuffer StorageBuffer Some(1)
        0.4 counter.var.list counter StorageBuffer Some(1)
        0.5 raw ByteAddressBuffer StorageBuffer Some(1)
        0.6 last SubpassInput InputAttachment Some(1)
        1.0 maps Texture2DArray SampledImage None
        2.1 Frame cbuffer UniformBuffer Some(1)
    "#]]
    .assert_eq(&bindings.collect::<String>());
    assert_eq!(Descriptor::InputAttachment as u32, 10);

    let frame = reflection.buffers.iter().find(|buffer| buffer.name == "Frame").unwrap();
    let variables: Vec<_> =
        frame.variables.iter().map(|it| (&*it.ty.name, it.ty.is_row_major, it.offset, it.size, it.is_used)).collect();
    assert_eq!(
        variables,
        [("float4", false, 0, 16, false), ("float3x4", true, 16, 48, true), ("float2x4", false, 64, 56, true)]
    );
    assert_eq!(reflection.push_constants.unwrap().variables[0].name, "n");
    let gain = &reflection.specialization_constants[0];
    assert_eq!(
        (&*gain.name, gain.id, &*gain.type_name, &gain.default[..]),
        ("gain", 9, "float", &2_f32.to_le_bytes()[..])
    );
    assert_eq!(rows(&reflection.inputs), "float4 SV_Position0 FragCoord, float3 M3 0, float3 M4 1");
    assert_eq!(rows(&reflection.outputs), "float4 SV_Target1 1");
}

#[test]
fn control_points_are_described_once() {
    let text = r#"struct Point { float3 p[2] : P; }; [domain("isoline")]
        float4 main(OutputPatch<Point, 4> points, int k : K, float e[2] : SV_TessFactor) : SV_Position { return points[k].p[1].x; }"#;
    let reflection = hlslc::reflect(&compile("ds_5_0", text, |_| {}).unwrap()).unwrap();
    assert_eq!([rows(&reflection.inputs), rows(&reflection.patch_constants)], ["float3 P0 1, float3 P1 2", "int K0 0"]);
    let compute = hlslc::reflect(&compile("cs_4_0", "[numthreads(8, 4, 1)] void main() {}", |_| {}).unwrap()).unwrap();
    assert_eq!((compute.profile.to_string(), compute.threads), ("cs_4_0".into(), Some([8, 4, 1])));
}

#[test]
fn a_corrupt_module_is_never_an_internal_error() {
    let module = compile("ps_5_1", PIXEL, |_| {}).unwrap();
    let code = |bytes: &[u8]| hlslc::reflect(bytes).err().map(|error| error.diagnostics[0].code);
    assert!((0..module.len()).step_by(22).all(|length| code(&module[..length]) == Some(8000)));
    for at in (0..module.len()).step_by(4) {
        for word in [0, at as u32 % 61, u32::MAX] {
            let mut changed = module.clone();
            changed[at..at + 4].copy_from_slice(&word.to_le_bytes());
            assert_ne!(code(&changed), Some(9999), "{word} at byte {at}");
        }
    }
}
