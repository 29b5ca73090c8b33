//! The parts of the container, byte by byte, and the features that a shader asks for.

use hlslc_container::{Container, Tag, md5};

use crate::{compile, options, with_16_bits};

const TINT: &str = "Texture2D t : register(t3, space1); float4 main(float2 uv : UV2) : SV_Target { return t[uv.xx]; }";

fn words(shader: &[u8], tag: &[u8; 4]) -> Vec<u32> {
    let part = Container::read(shader).unwrap().chunk(Tag(*tag)).unwrap();
    part.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn text(four: &[u8; 4]) -> u32 {
    u32::from_le_bytes(*four)
}

#[test]
fn the_parts_come_in_order() {
    let shader = compile(&options("vs_6_0"), "[RootSignature(\"\")] void main() {}");
    let tags: Vec<_> = Container::read(&shader).unwrap().chunks.iter().map(|chunk| chunk.tag.0).collect();
    assert_eq!(tags.concat(), b"SFI0ISG1OSG1PSV0RTS0STATHASHDXIL");
}

#[test]
fn the_hash_part_is_the_md5_of_the_bitcode() {
    let shader = compile(&options("ps_6_2"), TINT);
    let (code, program) = (Container::read(&shader).unwrap().chunk(Tag::DXIL).unwrap(), words(&shader, b"DXIL"));
    assert_eq!(program[..6], [0x62, program.len() as u32, text(b"DXIL"), 0x102, 16, code.len() as u32 - 24]);
    assert_eq!(words(&shader, b"HASH"), [&[0][..], &md5(&code[24..])].concat());
}

#[test]
fn a_signature_lists_its_rows_and_then_their_names() {
    assert_eq!(
        words(&compile(&options("ps_6_0"), TINT), b"ISG1"),
        [1, 8, 0, 40, 2, 0, 3, 0, 0x0103, 0, text(b"UV\0\0")]
    );
}

#[test]
fn the_pipeline_state_has_the_stage_the_resources_the_elements_and_their_dependencies() {
    let expected: [&[u32]; _] = [
        &[52, 0, 0, 0, 0, 0, u32::MAX, 0, 0x0100_0101, 1, 0, 0, 0, 4],
        &[1, 24, 3, 1, 3, 3, 2, 0],
        &[12, text(b"\0UV\0"), text(b"main"), 0],
        &[2, 2, 0],
        &[16, 1, 0, 0x0042_0001, 0x0203, 0, 1, 0x1044_0001, 3],
        &[0b1111, 0, 0, 0],
    ];
    assert_eq!(words(&compile(&options("ps_6_0"), TINT), b"PSV0"), expected.concat());
}

#[test]
fn a_shader_asks_for_the_features_that_its_code_needs() {
    let cases = [
        ("ps_6_0", "", "return x;", 0_u64),
        ("ps_6_0", "double d;", "return d + x;", 1),
        ("ps_6_0", "double d;", "return d / x;", 1 | 1 << 5),
        ("ps_6_0", "uint64_t i;", "return i * i >> 40;", 1 << 15),
        ("ps_6_0", "uint a, b;", "return uint(uint64_t(a) * b - 1);", 0),
        ("ps_6_0", "RWBuffer<float> u[9];", "return u[0][0];", 1 << 3),
        ("ps_6_0", "RWBuffer<float2> u;", "return u[0].x;", 1 << 11),
        ("ps_6_0", "RasterizerOrderedBuffer<float> u;", "return u[0];", 1 << 12),
        ("vs_6_0", "RWBuffer<float> u;", "return u[0];", 1 << 2),
        ("ps_6_0", "", "return WaveActiveSum(x);", 1 << 14),
        ("ps_6_0", "Texture2D<float> t; SamplerState s;", "return t.Sample(s, x, 0, x);", 1 << 8),
        (
            "ps_6_6",
            "",
            "RWBuffer<uint64_t> u = ResourceDescriptorHeap[0]; InterlockedAdd(u[0], 1); return 0;",
            1 << 15 | 1 << 22 | 1 << 25 | 1 << 28,
        ),
        ("ps_6_7", "Texture2D<float> t; SamplerState s;", "return t.Sample(s, x, int(x));", 1 << 29),
    ];
    for (profile, declarations, body, features) in cases {
        let output = if profile.starts_with("ps") { "SV_Target" } else { "OUT" };
        let shader =
            compile(&options(profile), &format!("{declarations} float main(float x : X) : {output} {{ {body} }}"));
        assert_eq!(words(&shader, b"SFI0"), [features as u32, (features >> 32) as u32], "{body}");
    }
    let narrow = "min16float main(min16float x : X) : SV_Target { return x * x; }";
    assert_eq!(words(&compile(&options("ps_6_2"), narrow), b"SFI0"), [1 << 4, 0]);
    assert_eq!(words(&compile(&with_16_bits("ps_6_2"), narrow), b"SFI0"), [1 << 18, 0]);
}

#[test]
fn damage_to_the_reflection_gives_an_error_or_a_listing_and_no_panic() {
    let text = "struct S { float2x3 m[2]; uint b : 3; }; cbuffer B { S s; } StructuredBuffer<S> t;
        float main(float a[2] : A) : SV_Target { return s.b + t[0].b + a[1]; }";
    let shader = compile(&options("ps_6_0"), text);
    let container = Container::read(&shader).unwrap();
    let at = container.chunks.iter().position(|chunk| chunk.tag == Tag::STATISTICS).unwrap();
    for bit in (0..8 * container.chunks[at].data.len()).step_by(23) {
        let (mut part, mut damaged) = (container.chunks[at].data.to_vec(), container.clone());
        part[bit / 8] ^= 1 << (bit % 8);
        damaged.chunks[at].data = &part;
        let bytes = damaged.to_bytes();
        let errors = hlslc::disassemble(&bytes).err().into_iter().chain(hlslc::reflect(&bytes).err());
        errors.for_each(|error| assert!(!error.to_string().contains("X9999"), "bit {bit}: {error}"));
    }
}
