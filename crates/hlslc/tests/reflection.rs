//! The typed kinds of reflection, which are the same for Direct3D's bytecode and for SPIR-V.

use hlslc::reflection::{BindingKind, Dimension, Reflection, ScalarType, SystemValue, TypeKind};
use hlslc::{Options, Source, Target};

fn reflect(text: &str, profile: &str, target: Target) -> Reflection {
    let mut options = Options::new(profile.parse().unwrap());
    options.target = target;
    hlslc::reflect(&hlslc::compile(Source::new("a.hlsl", text), &options).unwrap().bytes).unwrap()
}

fn on_both(text: &str, profile: &str) -> [Reflection; 2] {
    [Target::Direct3D, Target::SpirV].map(|target| reflect(text, profile, target))
}

#[test]
fn bindings_and_types_have_kinds() {
    let text = "struct S { int2 a; }; cbuffer C : register(b0) { float3x3 m; S s; uint n; }
        Texture2DArray t : register(t1); RWBuffer<float> w : register(u2); ByteAddressBuffer r : register(t3);
        [numthreads(1, 1, 1)] void main() { w[n] = m._11 + s.a.x + t[int3(0, 0, 0)].x + r.Load(0); }";
    for mut reflection in on_both(text, "cs_5_0") {
        reflection.bindings.sort_by_key(|it| it.register);
        let kinds: Vec<_> = reflection.bindings.iter().map(|it| (it.kind, it.dimension)).collect();
        let expected = [
            (BindingKind::ConstantBuffer, None),
            (BindingKind::Texture, Some(Dimension::Texture2DArray)),
            (BindingKind::RwTexture, Some(Dimension::Buffer)),
            (BindingKind::ByteAddressBuffer, None),
        ];
        assert_eq!(kinds, expected);
        let [m, s, n] = [0, 1, 2].map(|at| &reflection.buffers[0].variables[at].ty);
        let types = [m, s, &s.members[0].ty, n];
        assert_eq!(types.map(|ty| ty.kind), [TypeKind::Matrix, TypeKind::Struct, TypeKind::Vector, TypeKind::Scalar]);
        assert_eq!(
            types.map(|ty| ty.scalar),
            [Some(ScalarType::Float), None, Some(ScalarType::Int), Some(ScalarType::Uint)]
        );
    }
}

#[test]
fn a_system_value_depends_on_where_it_stands() {
    let values = |rows: &[hlslc::reflection::Varying]| rows.iter().filter_map(|it| it.system_value).collect::<Vec<_>>();
    let text = "float4 main(float4 p : SV_Position, uint n : sv_vertexid) : SV_Position { return p * n; }";
    for reflection in on_both(text, "vs_5_0") {
        assert_eq!(
            [values(&reflection.inputs), values(&reflection.outputs)],
            [[SystemValue::VertexId], [SystemValue::Position]]
        );
    }
    for reflection in on_both("float4 main(out float d : SV_Depth) : SV_Target { return d = 1; }", "ps_5_0") {
        let outputs = values(&reflection.outputs);
        assert!(outputs.len() == 2 && outputs.contains(&SystemValue::Target) && outputs.contains(&SystemValue::Depth));
    }
    for reflection in on_both("float main() : SV_DepthLessEqual { return 1; }", "ps_5_0") {
        assert_eq!(values(&reflection.outputs), [SystemValue::DepthLessEqual]);
    }
}

#[test]
fn direct3d9_has_uniforms_and_samplers() {
    let text = "float3 a; samplerCUBE b; float4 main() : COLOR { return texCUBE(b, a); }";
    let kinds: Vec<_> =
        reflect(text, "ps_3_0", Target::Direct3D).bindings.iter().map(|it| (it.kind, it.dimension)).collect();
    assert_eq!(kinds, [(BindingKind::Uniform, None), (BindingKind::Sampler, Some(Dimension::TextureCube))]);
}
