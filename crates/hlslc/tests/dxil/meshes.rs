//! What mesh and amplification shaders declare, and the rules that they are held to.

use crate::{assert_refused, listing, options, reflect};

const TYPES: &str = "struct V { float4 p : SV_Position; }; struct L { float a; double b; bool c; };";
const ARRAYS: &str = "out vertices V v[3], out indices uint3 x[1]";
const COUNTS: &str = "SetMeshOutputCounts(3, 1);";
const WRITES: &str = "v[i].p = 1; x[0] = i;";

fn mesh(declarations: &str, parameters: &str, body: &str) -> String {
    format!(
        "{TYPES} {declarations} [numthreads(4, 1, 1)] [outputtopology(\"triangle\")]
        void main(uint i : SV_GroupIndex, {parameters}) {{ {body} }}"
    )
}

fn amplification(declarations: &str, body: &str) -> String {
    format!("{TYPES} {declarations} [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {{ {body} }}")
}

#[test]
fn the_outputs_of_a_primitive_have_a_signature_of_their_own() {
    let fields =
        "struct P { uint id : SV_PrimitiveID; uint layer : SV_RenderTargetArrayIndex; bool c : SV_CullPrimitive; };";
    let parameters = format!("{ARRAYS}, out primitives P q[1], in payload L l, uint view : SV_ViewID");
    let text = mesh(fields, &parameters, &format!("{COUNTS} {WRITES} q[0].layer = view; q[0].c = l.c;"));
    let reflection = reflect(&options("ms_6_5"), &text);
    let places: Vec<_> = reflection.patch_constants.iter().map(|row| (&row.semantic[..], row.register)).collect();
    assert_eq!(
        places,
        [("SV_PrimitiveID", Some(0)), ("SV_RenderTargetArrayIndex", Some(0)), ("SV_CullPrimitive", None)]
    );
    assert_eq!(reflection.threads, Some([4, 1, 1]));
    let listing = listing(&options("ms_6_5"), &text);
    for part in
        ["MeshOutputTopology=triangle", "Primitive Outputs dependent on ViewId: { 1 }", "i32 3, i32 1, i32 2, i32 24}"]
    {
        assert!(listing.contains(part), "{part}: {listing}");
    }
}

#[test]
fn a_part_of_shared_memory_is_copied_after_a_barrier() {
    let barriers = |declaration, payload| {
        let text = amplification(declaration, &format!("{payload}.a = i; DispatchMesh(1, 1, 1, {payload});"));
        listing(&options("as_6_5"), &text).matches("call void @dx.op.barrier").count()
    };
    assert_eq!(
        [barriers("groupshared L g;", "g"), barriers("groupshared L g[2];", "g[1]"), barriers("static L g;", "g")],
        [0, 1, 0]
    );
}

#[test]
fn a_mesh_shader_keeps_the_rules_of_direct3d() {
    let (whole, with) = (&format!("{COUNTS} {WRITES}"), |parameter: &str| format!("{ARRAYS}, {parameter}"));
    let cases = [
        (mesh("", ARRAYS, WRITES), "on every path to this output"),
        (mesh("", ARRAYS, &format!("if (i) {COUNTS} {WRITES}")), "on every path to this output"),
        (mesh("", ARRAYS, &format!("{COUNTS} {whole}")), "in only one place"),
        (mesh("", ARRAYS, &format!("{COUNTS} v[i].p.x = 1;")), "not all components"),
        (mesh("", ARRAYS, &format!("{whole} v[i].p += 1;")), "cannot be read"),
        (mesh("", ARRAYS, &format!("{whole} x[0].y = 1;")), "all at once"),
        (mesh("", "out vertices V v[257]", ""), "'vertices' can have at most 256"),
        (mesh("", "out indices uint2 x[1]", ""), "of type uint3"),
        (mesh("", "vertices V v[3]", ""), "must be 'out'"),
        (mesh("", &with("out float o : O"), whole), "has no outputs but"),
        (mesh("struct P { uint a : A; };", &with("out primitives P q[2]"), whole), "the same length"),
        (mesh("struct P { float4 a[32] : A; };", &with("out primitives P q[1]"), whole), "33 rows"),
        (mesh("struct U { float4 a[9] : A; };", "out vertices U u[225]", ""), "36864 bytes"),
        (mesh("struct B { float a[4097]; };", "in payload B b", ""), "16388 bytes"),
    ];
    assert_refused("ms_6_5", &cases.each_ref().map(|(text, reason)| (&text[..], *reason)));
}

#[test]
fn an_amplification_shader_dispatches_once_on_every_path() {
    let (shared, call) = ("groupshared L g;", "DispatchMesh(1, 1, 1, g);");
    let cases = [
        (amplification(shared, ""), "on every path"),
        (amplification(shared, &format!("if (i) return; {call}")), "on every path"),
        (amplification(shared, &format!("{call} {call}")), "in only one place"),
        (amplification(shared, &format!("{COUNTS} {call}")), "only a mesh shader"),
        (amplification("groupshared float g;", call), "a struct of numbers"),
    ];
    assert_refused("as_6_5", &cases.each_ref().map(|(text, reason)| (&text[..], *reason)));
}
