//! What the types of 16 and 64 bits declare, and the device's memory. `tests/shaders/widths` has their values.

use spirv::{Capability, Decoration, Op};

use crate::{count, instructions, operands, output, places};

fn compile(profile: &str, text: &str) -> Vec<u8> {
    output(profile, text, |options| options.native_16_bit_types = true).unwrap().bytes
}

fn compute(declarations: &str, body: &str) -> Vec<u8> {
    compile(
        "cs_6_6",
        &format!("{declarations} RWStructuredBuffer<uint> o; [numthreads(1, 1, 1)] void main() {{ {body} }}"),
    )
}

/// All but `Shader`, by name.
fn capabilities(module: &[u8]) -> String {
    let name = |number| format!("{:?}", Capability::from_u32(number).unwrap());
    let mut names: Vec<_> = operands(module, Op::Capability, 0).into_iter().skip(1).map(name).collect();
    names.sort();
    names.join(" ")
}

fn offsets(module: &[u8]) -> Vec<u32> {
    let is_offset = |it: &(Op, Vec<u32>)| it.0 == Op::MemberDecorate && it.1[2] == Decoration::Offset as u32;
    instructions(module).into_iter().filter(is_offset).map(|(_, operands)| operands[3]).filter(|&it| it > 0).collect()
}

#[test]
fn each_use_needs_only_its_own_capabilities() {
    for (declarations, body, expected) in [
        ("", "o[0] = (uint16_t)o[1] / (uint16_t)o[2];", "Int16"),
        ("groupshared half g[2];", "g[o[0]] = o[1]; o[2] = g[0];", "Float16"),
        ("half h;", "o[0] = h;", "Float16 UniformAndStorageBuffer16BitAccess"),
        ("StructuredBuffer<half> b;", "o[0] = b[0];", "Float16 StorageBuffer16BitAccess"),
        ("[[vk::push_constant]] struct { uint16_t a; } p;", "o[0] = p.a;", "Int16 StoragePushConstant16"),
        ("[[vk::constant_id(0)]] const int16_t c = -2;", "o[0] = c;", "Int16"),
        ("[[vk::constant_id(0)]] const double c = 2;", "o[0] = c;", "Float64"),
        ("ByteAddressBuffer b;", "o[0] = b.Load<uint16_t>(o[1]);", "Int16"),
        ("ByteAddressBuffer b;", "o[0] = b.Load<double>(o[1]);", "Float64"),
        ("RWByteAddressBuffer b;", "b.InterlockedOr64(8, 1);", "Int64 Int64Atomics"),
        (
            "RWTexture2D<int64_t> t;",
            "InterlockedMin(t[uint2(0, 0)], t[uint2(1, 0)]);",
            "Int64 Int64Atomics Int64ImageEXT",
        ),
        ("", "o[0] = vk::ReadClock(vk::SubgroupScope);", "Int64 ShaderClockKHR"),
        ("", r#"printf("%u %v2f", o[0], (float2)o[1]);"#, ""),
    ] {
        assert_eq!(capabilities(&compute(declarations, body)), expected, "{body}");
    }
}

#[test]
fn short_vectors_pack_until_they_would_cross_16_bytes() {
    let block = "cbuffer C { half a; half3 b; half c; half4 d; half2 e; uint64_t f; half g; half h[2]; half i; };";
    assert_eq!(offsets(&compute(block, "o[0] = a;")), [2, 8, 16, 24, 32, 40, 48, 80]);
}

#[test]
fn a_varying_of_more_than_16_bytes_takes_two_locations() {
    let text = "float4 main(double3 a : A, int64_t2 b : B, half c : C) : SV_Position { return a.x + b.x + c; }";
    let module = compile("vs_6_2", text);
    assert_eq!(places(&module), "in.var.A Location 0\nin.var.B Location 2\nin.var.C Location 3");
    assert_eq!(capabilities(&module), "Float16 Float64 Int64 StorageInputOutput16");
}

#[test]
fn an_array_of_halves_needs_no_integers_of_16_bits() {
    let module = compute(
        "static const half table[5] = { 1, 2, 3.5, 4, 5 }; uint i;",
        "half a[8] = (half[8])0; a[i] = table[i]; o[0] = a[i + 1];",
    );
    assert_eq!(capabilities(&module), "Float16");
}

#[test]
fn the_device_memory_is_laid_out_as_a_structured_buffer() {
    let module = compute(
        "struct S { float2 a; float3 b; double c; bool d[2]; }; uint64_t at;",
        "S s = vk::RawBufferLoad<S>(at, 8); vk::RawBufferStore(at + 64, s.b, 16); vk::RawBufferStore<S>(at, s);
         o[0] = vk::RawBufferLoad(at) + vk::RawBufferLoad<float2x3>(at)[1][2];",
    );
    assert_eq!(offsets(&module), [16, 32, 40]);
    assert_eq!(capabilities(&module), "Float64 Int64 PhysicalStorageBufferAddresses");
    assert_eq!(count(&module, Op::ConvertUToPtr), 4);
}

#[test]
fn vk_is_a_namespace_like_any_other() {
    for (declarations, body) in [
        ("using namespace vk;", "o[0] = RawBufferLoad<uint>(o[1]) + DeviceScope;"),
        ("using vk::RawBufferLoad;", "o[0] = RawBufferLoad(o[1]);"),
        ("namespace vk { uint at(uint64_t a) { return RawBufferLoad(a); } }", "o[0] = vk::at(::vk::SubgroupScope);"),
    ] {
        assert_eq!(count(&compute(declarations, body), Op::ConvertUToPtr), 1, "{declarations}");
    }
}

#[test]
fn an_address_is_not_read_outside_the_branch_that_guards_it() {
    let module = compute("uint64_t at;", "uint x = 1; [flatten] if (at != 0) x = vk::RawBufferLoad(at); o[0] = x;");
    assert_eq!(count(&module, Op::BranchConditional), 1);
}

#[test]
fn a_raw_buffer_with_atomics_of_both_widths_is_one_binding() {
    let module = compute("RWByteAddressBuffer b;", "b.InterlockedOr64(8, 1); b.InterlockedOr(0, 1); o[0] = 1;");
    let names: Vec<_> = hlslc::reflect(&module).unwrap().bindings.into_iter().map(|it| it.name).collect();
    assert_eq!(names, ["b", "o"]);
}

#[test]
fn halves_that_fill_a_word_of_a_raw_buffer_need_no_atomics() {
    for (offset, expected) in [("8 * o[0] + 4", 0), ("o[0]", 4), ("2", 2)] {
        let module = compute("RWByteAddressBuffer b;", &format!("b.Store({offset}, (half4)o[1]);"));
        assert_eq!(count(&module, Op::AtomicOr), expected, "{offset}");
    }
}
