//! The two extensions for mesh and amplification shaders.

use hlslc::VulkanVersion;
use spirv::{Capability, Op};

use crate::{count, has_capability, output};

fn example(profile: &str, entry_point: &str, environment: VulkanVersion) -> Vec<u8> {
    let text = include_str!("../../../../examples/meshlets.hlsl");
    let compiled =
        output(profile, text, |it| (it.entry_point, it.spirv.environment) = (entry_point.into(), environment));
    compiled.unwrap().bytes
}

#[test]
fn the_version_of_spirv_chooses_the_extension() {
    for (profile, entry_point, op) in
        [("as_6_5", "amplification", Op::EmitMeshTasksEXT), ("ms_6_5", "mesh", Op::SetMeshOutputsEXT)]
    {
        let [old, new] = [VulkanVersion::V1_1, VulkanVersion::V1_2].map(|it| example(profile, entry_point, it));
        assert!(has_capability(&old, Capability::MeshShadingNV) && has_capability(&new, Capability::MeshShadingEXT));
        assert_eq!([count(&old, op), count(&new, op)], [0, 1]);
    }
}

#[test]
fn locations_follow_the_order_of_the_parameters() {
    let text = "struct V { float4 p : SV_Position; float2 t[2] : T; }; struct P { uint a : A; };
        [numthreads(1, 1, 1)] [outputtopology(\"point\")]
        void main(out primitives P q[1], out vertices V v[1], out indices uint x[1]) { SetMeshOutputCounts(0, 0); }";
    let module = output("ms_6_5", text, |it| it.spirv.environment = VulkanVersion::V1_2).unwrap().bytes;
    let reflection = hlslc::reflect(&module).unwrap();
    let rows = reflection.patch_constants.iter().chain(&reflection.outputs);
    let located: Vec<_> = rows.filter_map(|row| Some((&row.semantic[..], row.register?))).collect();
    assert_eq!(located, [("A", 0), ("T", 1), ("T", 2)]);
}

#[test]
fn a_dispatch_may_be_anywhere_but_its_payload_must_be_shared() {
    let compile = |storage| {
        let text = format!(
            "struct L {{ uint a; }}; {storage} L g;
            [numthreads(4, 1, 1)] void main(uint i : SV_GroupID) {{ while (i--) if (i == 7) DispatchMesh(i, 1, 1, g); }}"
        );
        output("as_6_5", &text, |it| it.spirv.environment = VulkanVersion::V1_2)
    };
    assert_eq!(count(&compile("groupshared").unwrap().bytes, Op::EmitMeshTasksEXT), 1);
    assert!(compile("static").unwrap_err().to_string().contains("a whole groupshared variable"));
}
