//! Layouts and resources, as reflection shows them.

use expect_test::{Expect, expect};
use hlslc_interface::{Interface, TypeId};
use hlslc_sema::describe::{self, Layouts};

use crate::Checked;

fn show_type(interface: &Interface, id: TypeId) -> String {
    let ty = &interface.types[id];
    let members = ty.members.iter().map(|it| format!(" {} @{} {};", it.name, it.offset, show_type(interface, it.ty)));
    let elements = if ty.elements > 0 { format!("[{} by {}]", ty.elements, ty.stride) } else { String::new() };
    let members = if ty.members.is_empty() { String::new() } else { format!(" {{{} }}", members.collect::<String>()) };
    format!("{}{elements}{members}", ty.name)
}

fn show(interface: &Interface) -> String {
    let mut text = String::new();
    for resource in interface.resources.iter() {
        let register = resource.requested_register.map(|register| format!(" at {register}, space {}", resource.space));
        text +=
            &format!("{} {:?} {:?}{}\n", resource.name, resource.kind, resource.extent, register.unwrap_or_default());
        let Some(buffer) = resource.buffer.map(|buffer| &interface.buffers[buffer]) else { continue };
        for variable in &buffer.variables {
            let words = variable.default.iter().flat_map(|bytes| bytes.as_chunks().0);
            let default: String = words.map(|&word| format!(" {:x}", u32::from_le_bytes(word))).collect();
            let ty = show_type(interface, variable.ty);
            text += &format!("  {} @{}+{} {ty}{default}\n", variable.name, variable.offset, variable.size);
        }
        text += &format!("  {} bytes\n", buffer.size);
    }
    text
}

fn check(source: &str, expected: Expect) {
    let options = crate::options("ps_5_1");
    expected.assert_eq(&crate::run(source, options, |Checked { program, names, entry }, diagnostics| {
        let (mut interface, mut layouts) = (Interface::new(options.profile), Layouts::new(program, names));
        for buffer in program.buffers.iter().chain([&entry.parameters]).filter(|buffer| !buffer.members.is_empty()) {
            let resource = describe::buffer(program, names, buffer, &mut interface);
            interface.resources[resource].buffer = layouts.buffer(buffer, &mut interface, diagnostics).ok();
        }
        for variable in program.variables.ids() {
            for declared in describe::resources(program, names, variable, &mut interface) {
                layouts.object(declared.resource, declared.object, &mut interface, diagnostics).ok();
            }
        }
        show(&interface)
    }));
}

#[test]
fn globals_go_on_from_the_last_register_and_around_the_others() {
    check(
        "float x : register(c3); float y; float z : register(c1); float4 w[2]; void main() {}",
        expect![[r#"
            $Globals ConstantBuffer Single
              x @48+4 float
              y @20+4 float
              z @16+4 float
              w @64+32 float4[2 by 16]
              96 bytes
        "#]],
    );
}

#[test]
fn nothing_crosses_a_register() {
    check(
        "float2 a; float3 b; uint c; float d[2]; float e; double f; float2x3 g; row_major float2x3 h;
         struct S { float x; } i; float j; void main(uniform int2 k, float varying : V, uniform float l) {}",
        expect![[r#"
            $Globals ConstantBuffer Single
              a @0+8 float2
              b @16+12 float3
              c @28+4 dword
              d @32+20 float[2 by 16]
              e @52+4 float
              f @56+8 double
              g @64+40 float2x3
              h @112+28 float2x3
              i @144+4 S { x @0 float; }
              j @148+4 float
              160 bytes
            $Params ConstantBuffer Single
              k @0+8 int2
              l @8+4 float
              16 bytes
        "#]],
    );
}

#[test]
fn unplaced_members_follow_the_placed_ones() {
    check(
        "float a; float2 b : register(c2);
         tbuffer T : register(t3, space1) { float c : packoffset(c1.w); float4 d : packoffset(c0); } void main() {}",
        expect![[r#"
            $Globals ConstantBuffer Single
              a @40+4 float
              b @32+8 float2
              48 bytes
            T TextureBuffer Single at 3, space 1
              c @28+4 float
              d @0+16 float4
              32 bytes
        "#]],
    );
}

#[test]
fn overlaps_are_refused() {
    check(
        "cbuffer B { float4 a[2] : packoffset(c0); float b : packoffset(c1.y); } void main() {}",
        expect![[r#"
        B ConstantBuffer Single
        1: Error X4019: 'a' and 'b' are bound to the same location
    "#]],
    );
}

#[test]
fn defaults_are_laid_out_like_their_variables() {
    check(
        "int2x2 m = { 1, 2, 3, 4 }; bool b = true; uint a[2] = { 5, 6 }; double d = 1; void main() {}",
        expect![[r#"
            $Globals ConstantBuffer Single
              m @0+24 int2x2 1 2 0 0 3 4
              b @24+4 bool ffffffff
              a @32+20 dword[2 by 16] 5 0 0 0 6
              d @56+8 double 0 3ff00000
              64 bytes
        "#]],
    );
}

#[test]
fn a_typedef_keeps_the_majority_of_its_place() {
    check(
        "#pragma pack_matrix(row_major)\ntypedef float4x2 Rows;\n#pragma pack_matrix(column_major)
         Rows rows; float4x2 columns; void main() {}",
        expect![[r#"
            $Globals ConstantBuffer Single
              rows @0+56 Rows
              columns @64+32 float4x2
              96 bytes
        "#]],
    );
}

#[test]
fn structured_buffers_are_tight() {
    check(
        "struct A { float3 a; }; struct B : A { float b[2]; double c; struct { float2x2 m; } d; float e; };
         StructuredBuffer<B> tight; ConstantBuffer<B> padded[2]; void main() {}",
        expect![[r#"
            tight StructuredBuffer Single
              $Element @0+56 B { $super @0 A { a @0 float3; }; b @12 float[2 by 4]; c @24 double; d @32 B::<unnamed> { m @0 float2x2; }; e @48 float; }
              56 bytes
            padded ConstantBuffer Array([2])
              padded @0+76 B[1 by 80] { $super @0 A { a @0 float3; }; b @16 float[2 by 16]; c @40 double; d @48 B::<unnamed> { m @0 float2x2; }; e @72 float; }
              80 bytes
        "#]],
    );
}

#[test]
fn objects_in_structs_are_resources_of_their_own() {
    check(
        "struct M { Texture2D maps[2]; float gloss; SamplerState s; }; M m[2] : register(t4) : register(s1);
         namespace n { Texture2D all[] : register(t0, space2); } void main() {}",
        expect![[r#"
            $Globals ConstantBuffer Single
              m @0+20 M[2 by 16] { gloss @0 float; }
              32 bytes
            m[0].maps Texture Array([2]) at 4, space 0
            m[0].s Sampler Single at 1, space 0
            m[1].maps Texture Array([2]) at 6, space 0
            m[1].s Sampler Single at 2, space 0
            n::all Texture Unbounded at 0, space 2
        "#]],
    );
}
