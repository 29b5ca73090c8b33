//! Where the members of buffers lie. The offsets are DXC's.

use expect_test::{Expect, expect};
use hlslc::reflection::{Buffer, Type};
use hlslc::{BufferLayout, SpirvOptions};

use crate::{check, compile, count};

fn describe(name: &str, offset: u32, ty: &Type) -> String {
    let strides: String = [ty.stride, ty.matrix_stride].into_iter().flatten().map(|it| format!("/{it}")).collect();
    let members: Vec<_> = ty.members.iter().map(|it| describe(&it.name, it.offset, &it.ty)).collect();
    let members = if members.is_empty() { String::new() } else { format!("{{{}}}", members.join(" ")) };
    format!("{name}@{offset}{strides}{members}")
}

/// `name@offset/stride` for each member of each buffer. That of a structured buffer is its element's stride.
fn check_layouts(text: &str, set: fn(&mut SpirvOptions), expected: Expect) {
    let reflection = hlslc::reflect(&compile("ps_5_1", text, set).unwrap()).unwrap();
    let line = |buffer: &Buffer| {
        let members: Vec<_> = buffer.variables.iter().map(|it| describe(&it.name, it.offset, &it.ty)).collect();
        let stride = if buffer.variables[0].name == "$Element" { format!("/{}", buffer.size) } else { String::new() };
        format!("{}{stride}: {}", buffer.name, members.join(" "))
    };
    expected.assert_eq(
        &reflection.buffers.iter().chain(&reflection.push_constants).map(line).collect::<Vec<_>>().join("\n"),
    );
}

const MIXED: &str = "struct T { float2 x; float y; };
    struct S { float a; float3 b; float2x2 m; float c; float e[2]; float f; T t; float g; row_major float2x3 r; float h;
        float1x3 v; double3 d; };
    ConstantBuffer<S> constants; StructuredBuffer<S> elements; [[vk::push_constant]] S pushed;
    tbuffer Texels { float first; float pair[2]; float3 last; };
    float4 main() : SV_Target { return constants.a + elements[0].a + pushed.a + first; }";

#[test]
fn the_default_is_std140_and_std430_with_relaxed_vectors() {
    check_layouts(
        MIXED,
        |_| {},
        expect![[r#"
        elements/160: $Element@0{a@0 b@4 m@16/8 c@32 e@36/4 f@44 t@48{x@0 y@8} g@64 r@80/16 h@112 v@116 d@128}
        constants: a@0 b@4 m@16/16 c@48 e@64/16 f@96 t@112{x@0 y@8} g@128 r@144/16 h@176 v@180 d@192
        Texels: first@0 pair@4/4 last@16
        pushed: a@0 b@4 m@16/8 c@32 e@36/4 f@44 t@48{x@0 y@8} g@64 r@80/16 h@112 v@116 d@128"#]],
    );
}

#[test]
fn gl_layout_aligns_vectors() {
    check_layouts(
        MIXED,
        |options| options.layout = BufferLayout::Gl,
        expect![[r#"
        elements/192: $Element@0{a@0 b@16 m@32/8 c@48 e@52/4 f@60 t@64{x@0 y@8} g@80 r@96/16 h@128 v@144 d@160}
        constants: a@0 b@16 m@32/16 c@64 e@80/16 f@112 t@128{x@0 y@8} g@144 r@160/16 h@192 v@208 d@224
        Texels: first@0 pair@4/4 last@16
        pushed: a@0 b@16 m@32/8 c@48 e@52/4 f@60 t@64{x@0 y@8} g@80 r@96/16 h@128 v@144 d@160"#]],
    );
}

#[test]
fn scalar_layout_aligns_only_scalars() {
    check_layouts(
        MIXED,
        |options| options.layout = BufferLayout::Scalar,
        expect![[r#"
        elements/128: $Element@0{a@0 b@4 m@16/8 c@32 e@36/4 f@44 t@48{x@0 y@8} g@60 r@64/12 h@88 v@92 d@104}
        constants: a@0 b@4 m@16/8 c@32 e@36/4 f@44 t@48{x@0 y@8} g@60 r@64/12 h@88 v@92 d@104
        Texels: first@0 pair@4/4 last@12
        pushed: a@0 b@4 m@16/8 c@32 e@36/4 f@44 t@48{x@0 y@8} g@60 r@64/12 h@88 v@92 d@104"#]],
    );
}

#[test]
fn dx_layout_has_registers_but_not_in_push_constants() {
    check_layouts(
        MIXED,
        |options| options.layout = BufferLayout::Direct3D,
        expect![[r#"
        elements/128: $Element@0{a@0 b@4 m@16/8 c@32 e@36/4 f@44 t@48{x@0 y@8} g@60 r@64/12 h@88 v@92 d@104}
        constants: a@0 b@4 m@16/16 c@40 e@48/16 f@68 t@80{x@0 y@8} g@92 r@96/16 h@124 v@128/16 d@176
        Texels: first@0 pair@16/16 last@36
        pushed: a@0 b@4 m@16/8 c@32 e@36/4 f@44 t@48{x@0 y@8} g@60 r@64/12 h@88 v@92 d@104"#]],
    );
}

#[test]
fn direct3d_conventions_push_registers_too() {
    check_layouts(
        MIXED,
        SpirvOptions::use_direct3d_conventions,
        expect![[r#"
        elements/128: $Element@0{a@0 b@4 m@16/8 c@32 e@36/4 f@44 t@48{x@0 y@8} g@60 r@64/12 h@88 v@92 d@104}
        constants: a@0 b@4 m@16/16 c@40 e@48/16 f@68 t@80{x@0 y@8} g@92 r@96/16 h@124 v@128/16 d@176
        Texels: first@0 pair@16/16 last@36
        pushed: a@0 b@4 m@16/16 c@40 e@48/16 f@68 t@80{x@0 y@8} g@92 r@96/16 h@124 v@128/16 d@176"#]],
    );
}

#[test]
fn a_struct_is_padded_to_its_widest_vector() {
    let text = "struct E { float4 a; float3 b; float c; int d, e; }; StructuredBuffer<E> s; StructuredBuffer<float3> v;
        struct P { float2 a; float w[2]; uint k; }; [[vk::push_constant]] P p;
        float4 main() : SV_Target { return s[0].a + v[0].x + p.k; }";
    check_layouts(
        text,
        |_| {},
        expect![[r#"
        s/48: $Element@0{a@0 b@16 c@28 d@32 e@36}
        v/16: $Element@0
        p: a@0 w@8/4 k@16"#]],
    );
}

#[test]
fn globals_with_registers_go_first_and_those_set_apart_leave_no_gap() {
    let text =
        "[[vk::constant_id(0)]] const int n = 1; float x; float a : register(c3); float3 b; float4 c : register(c1);
        struct Empty {}; cbuffer C { float before; Empty empty; float after; };
        float4 main() : SV_Target { return x + n + after; }";
    check_layouts(
        text,
        |_| {},
        expect![[r#"
        $Globals: x@52 a@48 b@64 c@16
        C: before@0 empty@16 after@16"#]],
    );
}

#[test]
fn a_field_lies_at_its_stated_offset() {
    let text = "struct Push { [[vk::offset(64)]] float a; float2 b; [[vk::offset(0)]] float4 c[2]; float d; };
        [[vk::push_constant]] Push push; float4 main(uint n : N) : SV_Target { return push.c[n] * push.a + push.b.y; }";
    check_layouts(text, |_| {}, expect!["push: a@64 b@68 c@0/16 d@32"]);
    check_layouts(text, SpirvOptions::use_direct3d_conventions, expect!["push: a@64 b@68 c@0/16 d@32"]);
    check(
        "ps_5_0",
        &text.replace("offset(0)", "offset(72)"),
        |_| {},
        expect!["a.hlsl(2,36): error X8102: 'c' cannot lie at offset 72: the next that is free and aligned is 80"],
    );
}

#[test]
fn a_layout_that_vulkan_forbids_is_an_error() {
    let text = "cbuffer C { float a[2] : packoffset(c0); float b : packoffset(c1.y); }; float4 main() : SV_Target { return b; }";
    check(
        "ps_5_0",
        text,
        |_| {},
        expect!["a.hlsl(1,9): error X8102: 'b' cannot lie at offset 20: the next that is free and aligned is 32"],
    );
    check_layouts(text, |options| options.layout = BufferLayout::Direct3D, expect!["C: a@0/16 b@20"]);
    let text = "struct In { float a; float2 b; }; struct Out { float2 before; In inside; }; StructuredBuffer<Out> s;
        float4 main() : SV_Target { return s[0].inside.a; }";
    check(
        "ps_5_0",
        text,
        |_| {},
        expect![
            "a.hlsl(1,99): error X8102: a vector in a nested struct crosses 16 bytes: pad the struct, or use -fvk-use-gl-layout or -fvk-use-scalar-layout"
        ],
    );
}

#[test]
fn a_struct_is_declared_once_however_often_it_nests() {
    let doubled = |name: &str, depth| -> String {
        (0..depth).map(|level| format!("struct {name}{} {{ {name}{level} a, b; }};", level + 1)).collect()
    };
    let text = format!(
        "struct E0 {{}}; {} struct S0 {{ float a; E3 empty; }}; {} StructuredBuffer<S12> s, t;
        float main() : SV_Depth {{ return ((float[4096])s[0])[1] + ((float[4096])t[0])[2]; }}",
        doubled("E", 3),
        doubled("S", 12)
    );
    let mut options = hlslc::Options::new("ps_5_0".parse().unwrap());
    options.target = hlslc::Target::SpirV;
    let module = hlslc::compile(hlslc::Source::new("a.hlsl", &text), &options).unwrap().bytes;
    assert_eq!(count(&module, spirv::Op::TypeStruct), 16);
}
