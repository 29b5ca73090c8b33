//! The offsets, registers, signatures and feature flags of shader models 4 and 5. Each expected value is fxc 10.1's.

use expect_test::{Expect, expect};
use hlslc::reflection::{Reflection, Varying};
use hlslc::{MatrixPacking, Options, Source};

fn compile(profile: &str, text: &str) -> Vec<u8> {
    hlslc::compile(Source::new("a.hlsl", text), &Options::new(profile.parse().unwrap())).unwrap().bytes
}

fn reflect(profile: &str, text: &str) -> Reflection {
    hlslc::reflect(&compile(profile, text)).unwrap()
}

fn check_words(words: impl Iterator<Item = String>, expected: Expect) {
    expected.assert_eq(&words.collect::<Vec<_>>().join(" "));
}

/// Each buffer's name, and its variables as `name@offset`. A used one has a `*`.
fn check_buffers(profile: &str, text: &str, expected: Expect) {
    let buffers = reflect(profile, text).buffers.into_iter().flat_map(|buffer| {
        let variables = buffer.variables.into_iter();
        let variables = variables.map(|it| format!("{}@{}{}", it.name, it.offset, if it.is_used { "*" } else { "" }));
        [format!("{}:", buffer.name)].into_iter().chain(variables)
    });
    check_words(buffers, expected);
}

fn check_bindings(profile: &str, text: &str, expected: Expect) {
    let bindings = reflect(profile, text).bindings;
    check_words(bindings.iter().map(|it| format!("{}:{}{}", it.name, it.class, it.register)), expected);
}

fn check_signature(rows: &[Varying], expected: Expect) {
    let row = |row: &Varying| {
        let lanes = "xyzw".char_indices().filter(|&(lane, _)| row.mask >> lane & 1 != 0).map(|(_, name)| name);
        let place = row.register.map_or(String::new(), |register| format!(":{register}.{}", String::from_iter(lanes)));
        format!("{}{}{place}", row.semantic, row.semantic_index)
    };
    check_words(rows.iter().map(row), expected);
}

/// The lines of the listing that hold `pattern`.
fn check_lines(profile: &str, text: &str, pattern: &str, expected: Expect) {
    let listing = hlslc::disassemble(&compile(profile, text)).unwrap();
    let lines = listing.lines().filter(|line| line.contains(pattern));
    check_words(lines.flat_map(|line| line.trim_start_matches('/').split_whitespace().map(str::to_owned)), expected);
}

#[test]
fn a_change_of_precision_starts_a_register() {
    check_buffers(
        "ps_5_0",
        "struct S { float x; min16float y; };
         cbuffer C { float a; min16float b; min16int c; min10float d; S s; min16uint e; float f; };
         float4 main() : SV_Target { return a; }",
        expect!["C: a@0* b@16 c@20 d@32 s@48 e@68 f@80"],
    );
}

#[test]
fn an_array_of_objects_starts_a_register_unless_it_names_its_own() {
    check_buffers(
        "ps_5_0",
        "float a; Texture2D one; float b; Texture2D placed[2] : register(t4); float c; SamplerState two[2]; float d;
         float4 main() : SV_Target { return a; }",
        expect!["$Globals: a@0* b@4 c@8 d@16"],
    );
}

#[test]
fn a_struct_that_names_a_register_is_packed_first() {
    check_buffers(
        "ps_5_0",
        "struct S { float k; Texture2D maps[2]; }; float a; S s : register(t3); float b;
         float4 main() : SV_Target { return a; }",
        expect!["$Globals: s@0 a@16* b@20"],
    );
}

#[test]
fn a_computed_index_into_a_texture_buffer_marks_only_its_array() {
    check_buffers(
        "ps_5_0",
        "tbuffer T { float4 before; float4 items[2]; float4 after; };
         float4 main(uint i : I) : SV_Target { return items[i - 1] + items[i + 2]; }",
        expect!["T: before@0 items@16* after@48"],
    );
}

#[test]
fn buffers_are_listed_in_the_order_of_the_source_under_their_full_names() {
    check_buffers(
        "ps_5_1",
        "struct S { float4 v; }; StructuredBuffer<float4> lists[2][3]; TextureBuffer<S> t;
         namespace N { cbuffer C { float4 c; }; } ConstantBuffer<S> k;
         float4 main() : SV_Target { return lists[1][2][0] + t.v + N::c + k.v; }",
        expect!["$$t: t@0* N::C: N::c@0* k: k@0* lists[0][0]: $Element@0*"],
    );
    check_buffers(
        "ps_4_0",
        "StructuredBuffer<float4> lists[3]; float4 main() : SV_Target { return lists[2][0] + lists[1][0]; }",
        expect!["lists[1]: $Element@0*"],
    );
}

#[test]
fn members_of_a_texture_buffer_may_overlap_and_a_constant_buffer_may_end_out_of_reach() {
    check_buffers(
        "ps_5_0",
        "tbuffer T { float4 a : packoffset(c0); float4 b : packoffset(c1); float c : packoffset(c1.y); };
         cbuffer C { float4 near, rows[4096], far; };
         float4 main() : SV_Target { return a + near; }",
        expect!["T: a@0* b@16 c@20 C: near@0* rows@16 far@65552"],
    );
}

#[test]
fn a_default_fills_columns_first_and_keeps_the_digits_of_a_double() {
    check_lines(
        "ps_5_0",
        "row_major int2x3 m = { 1, 2, 3, 4, 5, 6 }; double d = 0.1; half h[1] = { 1 };
         float4 main() : SV_Target { return h[0]; }",
        "0x",
        expect![
            "= 0x00000001 0x00000003 0x00000005 0x00000000 0x00000002 0x00000004 0x00000006 = 0x9999999a 0x3fb99999 = 0x3f800000"
        ],
    );
}

#[test]
fn load_reads_a_matrix_by_rows_and_a_subscript_by_its_majority() {
    check_lines(
        "ps_5_0",
        "StructuredBuffer<float2x3> a, b; float2 main() : SV_Target { return float2(a.Load(0)._12, b[0]._12); }",
        "ld_structured",
        expect![
            "ld_structured_indexable(structured_buffer, stride=24)(mixed,mixed,mixed,mixed) o0.x, l(0), l(4), t0.xxxx ld_structured_indexable(structured_buffer, stride=24)(mixed,mixed,mixed,mixed) o0.y, l(0), l(8), t1.xxxx"
        ],
    );
}

#[test]
fn a_typedef_takes_the_default_majority() {
    let text = "typedef float2x2 T; StructuredBuffer<T> a; StructuredBuffer<float2x2> b;
                float4 main() : SV_Target { return a[0]._12 + b[0]._12; }";
    let mut options = Options::new("ps_5_0".parse().unwrap());
    options.matrix_packing = MatrixPacking::RowMajor;
    let bytes = hlslc::compile(Source::new("a.hlsl", text), &options).unwrap().bytes;
    let buffers = hlslc::reflect(&bytes).unwrap().buffers;
    assert_eq!(Vec::from_iter(buffers.iter().map(|it| it.variables[0].ty.is_row_major)), [true, false]);
}

#[test]
fn before_5_1_texture_buffers_and_long_sampler_arrays_come_first() {
    check_bindings(
        "ps_5_0",
        "struct Map { Texture2D t; SamplerState s; };
         Texture2D t; Map map : register(s5); tbuffer T { float4 v; }; SamplerState one, several[2];
         float4 main() : SV_Target { return t.Sample(one, 0) + t.Sample(several[0], 0) + map.t.Sample(map.s, 0) + v; }",
        expect!["several[0]:s0 one:s1 map.s:s5 T:t0 map.t:t1 t:t2"],
    );
}

#[test]
fn on_5_1_arrays_whose_first_element_is_unused_come_last() {
    check_bindings(
        "ps_5_1",
        "Texture2D a[2], b, c[2], d[2], e[2]; tbuffer T { float4 v; };
         float4 main() : SV_Target { return a[1].Load(0) + b.Load(0) + c[1].Load(0) + d[0].Load(0) + e[1].Load(0) + v; }",
        expect!["b:t0 d:t1 c:t3 e:t5 T:t7 a:t8"],
    );
}

#[test]
fn constant_buffers_of_both_forms_share_one_order() {
    check_bindings(
        "ps_5_1",
        "struct S { float4 v; }; ConstantBuffer<S> a; cbuffer B { float4 b; }; float4 loose;
         float4 main(uniform Texture2D given) : SV_Target { return a.v + b + loose + given.Load(0); }",
        expect!["$given:t0 $Globals:b0 a:b1 B:b2"],
    );
}

#[test]
fn what_only_feeds_dead_code_is_not_bound() {
    check_bindings(
        "cs_5_0",
        "cbuffer A { float a; }; cbuffer B { float b; }; cbuffer I { uint i; }; RWBuffer<float> result;
         Texture2D<uint> labels; SamplerState s; groupshared float unread[2], read[2];
         [numthreads(2, 1, 1)] void main(uint t : SV_GroupIndex) {
             float zeros[8] = (float[8])0;
             uint label = labels.SampleLevel(s, 0, 0);
             unread[t] = a; read[t] = b;
             GroupMemoryBarrierWithGroupSync();
             result[t] = read[1 - t] + zeros[i];
         }",
        expect!["result:u0 B:b0"],
    );
}

#[test]
fn an_instance_binds_only_the_kinds_of_member_that_its_methods_read() {
    check_bindings(
        "ps_5_0",
        "interface I { float4 f(); };
         class A : I { float4 k; Texture2D t; float4 f() { return k; } };
         class B : I { float4 k; SamplerState s; float4 f() { return 1; } };
         cbuffer ForB { B b; }; cbuffer ForA { A a; }; I chosen;
         float4 main() : SV_Target { return chosen.f(); }",
        expect!["ForA:b0"],
    );
}

#[test]
fn a_matrix_is_packed_beside_earlier_rows_and_its_hole_is_filled() {
    let text = "struct V { float a[2] : A; float2 b : B; float1x2 m : M; float c : C; float d : D; };
                V main() { return (V)1; }";
    check_signature(&reflect("vs_5_0", text).outputs, expect!["A0:0.x B0:0.yz M0:0.w A1:1.x C0:1.y D0:1.z M1:1.w"]);
}

#[test]
fn members_under_one_semantic_are_one_element_where_they_share_a_register() {
    let text =
        "struct S { float2 a; float b; float2 c; }; float4 main(S s : S, float t : T) : SV_Target { return s.b; }";
    check_signature(&reflect("ps_5_0", text).inputs, expect!["S0:0.xyz S2:1.xy T0:1.z"]);
}

#[test]
fn a_geometry_shader_packs_its_parameters_together_and_its_primitive_id_apart() {
    let text = "struct V { uint a : A; uint id : SV_PrimitiveID; };
                [maxvertexcount(1)] void main(point float2 p[1] : P, point float q[1] : Q, inout PointStream<V> s : S) {
                    s.Append((V)q[0]);
                }";
    let reflection = reflect("gs_5_0", text);
    check_signature(&reflection.inputs, expect!["P0:0.xy Q0:0.z"]);
    check_signature(&reflection.outputs, expect!["A0:0.x SV_PrimitiveID0:1.x"]);
}

#[test]
fn patch_constants_share_registers_whatever_their_types() {
    let text = "[domain(\"tri\")] float4 main(int a : A, float e[3] : SV_TessFactor, float i : SV_InsideTessFactor,
                    float2x2 m : M, centroid float b : B) : SV_Position { return 0; }";
    check_signature(
        &reflect("ds_5_0", text).patch_constants,
        expect![
            "A0:0.x SV_InsideTessFactor0:0.y SV_TessFactor0:1.x M0:1.yz SV_TessFactor1:2.x M1:2.yz SV_TessFactor2:3.x B0:3.y"
        ],
    );
}

#[test]
fn a_control_point_function_that_returns_nothing_passes_its_patch_on() {
    let text = "struct P { float2 a : A; uint b : B; }; struct F { float e[2] : SV_TessFactor; };
                F f(OutputPatch<P, 2> points, float4 ignored : SV_Position) { return (F)points[1].b; }
                [domain(\"isoline\")] [partitioning(\"integer\")] [outputtopology(\"line\")] [outputcontrolpoints(2)]
                [patchconstantfunc(\"f\")] void main(InputPatch<P, 2> points) {}";
    check_signature(&reflect("hs_5_0", text).outputs, expect!["A0:0.xy B0:1.x"]);
}

#[test]
fn coverage_is_listed_before_depth_and_stencil() {
    let text =
        "void main(out uint s : SV_StencilRef, out float d : SV_Depth, out uint c : SV_Coverage) { s = d = c = 1; }";
    check_signature(&reflect("ps_5_0", text).outputs, expect!["SV_Coverage0 SV_Depth0 SV_StencilRef0"]);
}

#[test]
fn a_snapped_evaluation_uses_all_of_its_argument() {
    let text = "float main(float4 p : P) : SV_Target { return EvaluateAttributeSnapped(p.xz, 1).x; }";
    assert_eq!(reflect("ps_5_0", text).inputs[0].used, 0b0101);
}

#[test]
fn the_attributes_of_a_prototype_come_first() {
    let text = "[numthreads(4, 4, 2)] void main(); [numthreads(1, 1, 1)] void main() {}";
    assert_eq!(reflect("cs_4_0", text).threads, Some([4, 4, 2]));
}

#[test]
fn an_exchange_converts_nothing() {
    let text = "RWBuffer<uint> a; RWByteAddressBuffer b; RWStructuredBuffer<float> old; float level;
                [numthreads(1, 1, 1)] void main() { InterlockedExchange(a[0], level, old[0]); b.InterlockedExchange(0, level, old[1]); }";
    check_lines("cs_5_0", text, "ftou", expect![""]);
    check_lines("cs_5_0", text, "utof", expect![""]);
}

#[test]
fn feature_flags_follow_the_final_code() {
    let needs = |profile, text: &str, feature| hlslc::disassemble(&compile(profile, text)).unwrap().contains(feature);
    let pixel = |body, feature| {
        let declarations = "min16float low; Texture2D t; SamplerState s; RWBuffer<unorm float> u : register(u1);";
        needs("ps_5_0", &format!("{declarations} float4 main(float p : P) : SV_Target {{ {body} }}"), feature)
    };
    assert!(!pixel("min16float a = p, dead = a * a; return a;", "Minimum"));
    assert!(pixel("min16float a = p; return a < 3;", "Minimum"));
    assert!(pixel("return low;", "Minimum"));
    assert!(pixel("uint a, b; asuint((double)p, a, b); return (float)asdouble(a, b);", "Double"));
    assert!(!pixel("uint status; return t.Sample(s, p, 0, 0, status);", "Tiled"));
    assert!(pixel("return t.Sample(s, p, 0, 1);", "Tiled"));
    assert!(!pixel("return u[0];", "Typed UAV"));
    let layer = "SV_RenderTargetArrayIndex or";
    let geometry = "struct V { uint i : SV_RenderTargetArrayIndex; }; [maxvertexcount(1)] void main";
    assert!(needs("gs_5_0", &format!("{geometry}(point V v[1]) {{}}"), layer));
    assert!(!needs(
        "gs_5_0",
        &format!("{geometry}(point uint i[1] : I, inout PointStream<V> s) {{ s.Append((V)1); }}"),
        layer
    ));
}

#[test]
fn a_derived_class_is_bound_for_what_an_inherited_method_reads() {
    check_buffers(
        "ps_5_0",
        "interface I { float4 f(); }; class A : I { float4 k; float4 f() { return k; } }; class B : A { float4 more; };
         B b; I chosen; float4 main() : SV_Target { return chosen.f(); }",
        expect!["$Globals: b@0*"],
    );
    check_lines(
        "ps_5_0",
        "interface I { float4 f(); }; class A : I { float4 k; float4 f() { return k; } }; class Heir : A {};
         I chosen; float4 main() : SV_Target { return chosen.f(); }",
        "Heir",
        expect!["Heir 0 0 0 0"],
    );
}

#[test]
fn the_default_of_an_array_ends_with_it() {
    check_lines(
        "ps_5_0",
        "struct S { int2 a[1]; int b[2]; }; S s = { 1, 2, 3, 4 }; float4 main() : SV_Target { return s.b[0]; }",
        "0x",
        expect!["= 0x00000001 0x00000002 0x00000000 0x00000000 0x00000003 0x00000000 0x00000000 0x00000000 0x00000004"],
    );
}

#[test]
fn registers_are_read_as_loosely_as_fxc_reads_them() {
    check_bindings(
        "ps_5_0",
        "cbuffer C : register(b1[2]) { float4 v; }; Texture2D t : register(t1[2]); RWBuffer<float> u[3] : register(u0);
         float4 main() : SV_Target { return v + t.Load(0) + u[1][0]; }",
        expect!["t:t3 u[1]:u1 C:b1"],
    );
    check_bindings(
        "ps_5_1",
        "Buffer<float4> b : register(t1, space); float4 main() : SV_Target { return b[0]; }",
        expect!["b:t1"],
    );
}

#[test]
fn a_control_point_may_name_a_value_of_the_invocation() {
    check_lines(
        "ds_5_0",
        "struct P { float a : A; float3 at : SV_DomainLocation; uint id : SV_PrimitiveID; };
         struct F { float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; };
         [domain(\"tri\")] float main(F f, OutputPatch<P, 3> all) : O { return all[1].at.x * all[2].id; }",
        "dcl_input ",
        expect!["dcl_input vDomain.x dcl_input vPrim"],
    );
}

#[test]
fn outside_a_compute_shader_groupshared_memory_is_private() {
    let text = "groupshared float sum, unused[8192]; float step; int count; void add() { sum += step; }
                float main() : SV_Target { sum = 0; for (int i = 0; i < count; i++) add(); return sum; }";
    let output = hlslc::compile(Source::new("a.hlsl", text), &Options::new("ps_5_0".parse().unwrap())).unwrap();
    assert_eq!(Vec::from_iter(output.warnings.iter().map(|warning| warning.code)), [3579, 3579]);
    assert_eq!(output.bytes, compile("ps_5_0", &text.replace("groupshared", "static")));
}

#[test]
fn model_4_takes_the_status_of_a_buffer_unless_it_is_read() {
    let text = "ByteAddressBuffer b; uint main() : SV_Target { uint status; return b.Load(0, status); }";
    check_bindings("ps_4_0", text, expect!["b:t0"]);
    let (text, options) = (text.replace("status);", "status) + status;"), Options::new("ps_4_0".parse().unwrap()));
    assert_eq!(hlslc::compile(Source::new("a.hlsl", &text), &options).unwrap_err().diagnostics[0].code, 4532);
}

#[test]
fn an_inherited_object_is_named_through_its_bases() {
    check_bindings(
        "ps_5_0",
        "struct A { Texture2D t; }; struct B : A { float k; }; struct C : B { Texture2D own; }; C c;
         float4 main() : SV_Target { return c.t.Load(0) + c.own.Load(0); }",
        expect!["c.$super.$super.t:t0 c.own:t1"],
    );
}

#[test]
fn a_struct_variable_lists_the_registers_of_its_objects() {
    let text = "struct S { Texture2D x; SamplerState y; Texture2D z; float k; }; S a[3] : register(t4) : register(s3);
                float4 main() : SV_Target { return a[0].k + a[1].z.Sample(a[1].y, 0); }";
    let record: Vec<u8> = [4_u32, 4, 3, 2].into_iter().flat_map(u32::to_le_bytes).collect();
    assert!(compile("ps_5_0", text).windows(record.len()).any(|bytes| bytes == record));
}

#[test]
fn a_member_may_lie_in_the_gaps_of_an_array() {
    let compile = |place: &str| {
        let text = format!(
            "cbuffer C {{ float3 a[3] : packoffset(c0); float b : packoffset({place}); }};
            float main() : SV_Target {{ return b; }}"
        );
        hlslc::compile(hlslc::Source::new("a", &text), &hlslc::Options::new("ps_5_0".parse().unwrap()))
    };
    let listing = hlslc::disassemble(&compile("c1.w").unwrap().bytes).unwrap();
    assert!(listing.contains("Size:    44 [unused]") && listing.contains("cb0[1].w"), "{listing}");
    assert_eq!(compile("c1.z").unwrap_err().diagnostics[0].code, 4019);
}
