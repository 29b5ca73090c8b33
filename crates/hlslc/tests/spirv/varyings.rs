//! Inputs and outputs: their locations, and what the built-ins mean.

use expect_test::expect;
use hlslc::{SpirvOptions, VulkanVersion};
use spirv::{BuiltIn, Capability, Decoration, Op};

use crate::{check, compile, count, decorations, has_capability, instructions};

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
fn y_is_inverted_on_request() {
    let negations = |set| {
        count(&compile("vs_5_0", "float4 main(float4 p : P) : SV_Position { return p; }", set).unwrap(), Op::FNegate)
    };
    assert_eq!([negations(|_| {}), negations(|options| options.invert_y = true)], [0, 1]);
}

#[test]
fn a_named_built_in_takes_no_location() {
    let text = r#"float4 main([[vk::builtin("DrawIndex")]] uint draw : A, [[vk::builtin("BaseVertex")]] int base : B,
        uint id : SV_VertexID, [[vk::builtin("ViewIndex")]] uint view : C, [[vk::builtin("DeviceIndex")]] uint device : D,
        float4 p : P, [[vk::builtin("PointSize")]] out float size : S, [[vk::builtin("ViewportMaskNV")]] out int mask : M)
        : SV_Position { size = draw + base + id + view + device; mask = 1; return p; }"#;
    check("vs_5_0", text, |_| {}, expect!["in.var.P Location 0"]);
    let text = r#"float4 main([[vk::builtin("HelperInvocation")]] bool helps : A) : SV_Target { return helps; }"#;
    check("ps_5_0", text, |options| options.environment = VulkanVersion::V1_3, expect!["out.var.SV_Target Location 0"]);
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
fn locations_go_in_order_unless_they_are_stated() {
    let text = "struct In { [[vk::location(4)]] float2x2 m : M; [[vk::location(1)]] float4 p : P; };
        void main(In i, out float a : A, out float4 p : SV_Position, out float b : B) { p = i.p; a = i.m[0][0]; b = i.m[1][1]; }";
    check(
        "vs_5_0",
        text,
        |_| {},
        expect![[r#"
        in.var.M Location 4
        in.var.P Location 1
        out.var.A Location 0
        out.var.B Location 1"#]],
    );
    let text = "float4 main([[vk::location(1)]] float4 a : A, float4 b : B) : SV_Target { return a + b; }";
    check(
        "ps_5_0",
        text,
        |_| {},
        expect!["a.hlsl(1,58): error X8102: 'B' needs a [[vk::location]], as others have one"],
    );
}

#[test]
fn the_fields_of_a_struct_count_on_from_its_location() {
    let text = "struct V { float a[2] : A; float4 p : SV_Position; float b : B; };
        [[vk::location(7)]] V main([[vk::location(2)]] V v, [[vk::location(0)]] float c : C) { v.b += c; return v; }";
    check(
        "vs_5_0",
        text,
        |_| {},
        expect![[r#"
        in.var.A Location 2
        in.var.B Location 5
        in.var.C Location 0
        in.var.SV_Position Location 4
        out.var.A Location 7
        out.var.B Location 9"#]],
    );
}

#[test]
fn a_matrix_takes_a_location_for_each_row() {
    let text = "float4 main(float4x3 m : M, float3x1 n : N, float a : A) : SV_Position { return m[3].z + n[2] + a; }";
    check(
        "vs_5_0",
        text,
        |_| {},
        expect![[r#"
        in.var.A Location 5
        in.var.M Location 0
        in.var.N Location 4"#]],
    );
    check(
        "vs_5_0",
        text,
        SpirvOptions::use_direct3d_conventions,
        expect![[r#"
        in.var.A0 Location 4
        in.var.M2 Location 2
        in.var.N0 Location 3"#]],
    );
}

#[test]
fn sorted_semantics_are_compared_as_they_are_spelled() {
    let text = "float main(float a : b, float b : T10, float c : T2, float d : T) : SV_Depth { return a + b + c + d; }";
    check(
        "ps_5_0",
        text,
        |options| options.alphabetical_locations = true,
        expect![[r#"
        in.var.T Location 0
        in.var.T10 Location 1
        in.var.T2 Location 2
        in.var.b Location 3"#]],
    );
}

#[test]
fn patch_constants_are_sorted_among_control_points_or_follow_them() {
    let text = r#"struct Point { float4 z : Z; float4 a : A; }; struct Patch { float4 k : K; float e[2] : SV_TessFactor; };
        [domain("isoline")] float4 main(OutputPatch<Point, 2> points, Patch patch) : SV_Position
        { return points[1].z * patch.k + points[0].a; }"#;
    check(
        "ds_5_0",
        text,
        |_| {},
        expect![[r#"
        in.var.A Location 0
        in.var.K Location 1
        in.var.Z Location 2"#]],
    );
    check(
        "ds_5_0",
        text,
        SpirvOptions::use_direct3d_conventions,
        expect![[r#"
        in.var.A0 Location 1
        in.var.K0 Location 2
        in.var.Z0 Location 0"#]],
    );
    check(
        "ds_5_0",
        &text.replace("float4 z : Z; float4 a", "[[vk::location(4)]] float4 z : Z; [[vk::location(1)]] float4 a"),
        SpirvOptions::use_direct3d_conventions,
        expect![[r#"
            in.var.A0 Location 1
            in.var.K0 Location 5
            in.var.Z0 Location 4"#]],
    );
}

#[test]
fn unused_inputs_are_declared_on_request() {
    let text = "void main(float a : A, sample float b : B, out float4 unwritten : SV_Target1) {}";
    check(
        "ps_5_0",
        text,
        |_| {},
        expect![[r#"
        a.hlsl(1,6): warning X3578: Output value 'unwritten' is not completely initialized
        out.var.SV_Target1 Location 1"#]],
    );
    check(
        "ps_5_0",
        text,
        |options| options.preserve_interface = true,
        expect![[r#"
        a.hlsl(1,6): warning X3578: Output value 'unwritten' is not completely initialized
        in.var.A Location 0
        in.var.B Location 1
        out.var.SV_Target1 Location 1"#]],
    );
}

#[test]
fn a_vertex_shader_marks_how_its_outputs_interpolate() {
    let text = "struct V { int a : A; centroid float b : B; float c : C; }; V main() { return (V)0; }";
    let module = compile("vs_5_0", text, |_| {}).unwrap();
    expect![[r#"
        out.var.A Flat
        out.var.B Centroid"#]]
    .assert_eq(&decorations(&module, &[Decoration::Flat, Decoration::Centroid]));
}

#[test]
fn bases_are_subtracted_on_request() {
    let text = "float4 main(uint v : SV_VertexID, uint i : SV_InstanceID) : SV_Position { return v * i; }";
    let bases = |set| {
        let module = instructions(&compile("vs_5_0", text, set).unwrap());
        let has = |it: BuiltIn| {
            module
                .iter()
                .any(|(op, words)| *op == Op::Decorate && words[1..] == [Decoration::BuiltIn as u32, it as u32])
        };
        [BuiltIn::BaseVertex, BuiltIn::BaseInstance].map(has)
    };
    assert_eq!(bases(|_| {}), [false, false]);
    assert_eq!(bases(|options| options.subtract_base_vertex = true), [true, false]);
    assert_eq!(bases(|options| options.subtract_base_instance = true), [false, true]);
}

#[test]
fn the_w_of_a_pixel_is_inverted_on_request() {
    let divisions = |set| {
        count(
            &compile("ps_5_0", "float4 main(float4 p : SV_Position) : SV_Target { return p; }", set).unwrap(),
            Op::FDiv,
        )
    };
    assert_eq!([divisions(|_| {}), divisions(|options| options.direct3d_position_w = true)], [0, 1]);
}

#[test]
fn several_streams_all_emit_by_number() {
    let text = "struct A { float a : A; }; struct B { float b : B; }; [maxvertexcount(2)]
        void main(point A v[1], inout PointStream<A> a, inout PointStream<B> b) { a.Append(v[0]); a.RestartStrip(); b.Append((B)0); }";
    let module = compile("gs_5_0", text, |_| {}).unwrap();
    let counts =
        [Op::EmitVertex, Op::EndPrimitive, Op::EmitStreamVertex, Op::EndStreamPrimitive].map(|op| count(&module, op));
    assert_eq!(counts, [0, 0, 2, 1]);
}

#[test]
fn the_layer_needs_no_extension_from_vulkan_1_2() {
    let text = "uint main() : SV_RenderTargetArrayIndex { return 1; }";
    let module = compile("vs_5_0", text, |options| options.environment = VulkanVersion::V1_2).unwrap();
    assert!(has_capability(&module, Capability::ShaderLayer) && count(&module, Op::Extension) == 0);
    assert!(has_capability(&compile("vs_5_0", text, |_| {}).unwrap(), Capability::ShaderViewportIndexLayerEXT));
}

#[test]
fn a_matrix_uses_up_only_its_own_semantic() {
    let text = "float4 main(float4x4 m : T0, float4 v : T1) : SV_Target { return m[1] - v; }";
    check(
        "ps_5_0",
        text,
        |_| {},
        expect![[r#"
        in.var.T0 Location 0
        in.var.T1 Location 4
        out.var.SV_Target Location 0"#]],
    );
    let text =
        "float4 main([[vk::location(0)]] float4 a : T, [[vk::location(1)]] float4 b : T) : SV_Target { return a - b; }";
    check(
        "ps_5_0",
        text,
        |_| {},
        expect!["a.hlsl(1,78): error X4503: semantic 'T0' is used for inputs at different locations"],
    );
}

#[test]
fn a_stream_that_is_never_written_keeps_its_locations() {
    let text = |body: &str| {
        format!(
            "struct A {{ float a : A, b : B; }}; struct C {{ float c : C; }}; [maxvertexcount(1)]
        void main(point C v[1], inout PointStream<A> a, inout PointStream<C> c) {{ {body} }}"
        )
    };
    check(
        "gs_5_0",
        &text("c.Append((C)0);"),
        |_| {},
        expect![[r#"
        out.var.A Location 0
        out.var.B Location 1
        out.var.C Location 2"#]],
    );
    let first_only = compile("gs_5_0", &text("a.Append((A)0);"), |_| {}).unwrap();
    assert!(!has_capability(&first_only, Capability::GeometryStreams));
}
