//! SPIR-V from bytecode.

use expect_test::expect;
use hlslc::{Options, Source, SpirvOptions};
use hlslc_bytecode::dxbc::Shader;
use hlslc_container::Container;
use hlslc_ir::Purpose;
use spirv::Op;

use crate::{count, places, validate};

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
    validate(&module, &SpirvOptions::default());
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
    let error = hlslc_dxbc::lift(&shader, Purpose::Translation).err().unwrap();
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

#[test]
fn bytecode_keeps_the_meaning_of_its_system_values() {
    let text = "float4 main(uint v : SV_VertexID, uint i : SV_InstanceID) : SV_Position { return v * i; }";
    let bytecode = hlslc::compile(Source::new("a.hlsl", text), &Options::new("vs_5_0".parse().unwrap())).unwrap().bytes;
    let module = hlslc::translate(&bytecode, &SpirvOptions::default()).unwrap().bytes;
    validate(&module, &SpirvOptions::default());
    assert_eq!(count(&module, Op::ISub), 2);
}

fn translated_library(text: &str) -> Vec<u8> {
    let dxil = hlslc::compile(Source::new("a.hlsl", text), &Options::new("lib_6_5".parse().unwrap())).unwrap().bytes;
    let mut settings = SpirvOptions::default();
    settings.environment = hlslc::VulkanVersion::V1_2;
    let module = hlslc::translate(&dxil, &settings).unwrap().bytes;
    validate(&module, &settings);
    module
}

#[test]
fn a_shader_of_a_library_reports_several_hits() {
    let text = r#"struct A { float2 at; };
        [shader("intersection")] void meet() { A a = { 1, 2 }; ReportHit(1, 0, a); ReportHit(2, 1, a); }"#;
    assert_eq!(count(&translated_library(text), Op::ReportIntersectionKHR), 2);
}

#[test]
fn the_lane_is_read_again_after_a_call_of_another_stage() {
    let text = r#"struct P { uint x; };
        [shader("raygeneration")] void trace() {
            P p = { WaveGetLaneIndex() }; CallShader(0, p); p.x = WaveGetLaneIndex(); CallShader(1, p);
        }"#;
    assert_eq!(count(&translated_library(text), Op::Load), 2);
}
