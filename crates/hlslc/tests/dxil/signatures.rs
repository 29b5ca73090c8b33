//! Where the rows of signatures lie, and which signatures are refused.

use hlslc::Options;
use hlslc::reflection::Varying;

use crate::{assert_refused, listing, options, reflect, with_16_bits};

/// Each row as `A0:1.xy`.
fn places(rows: &[Varying]) -> String {
    let place = |row: &Varying| {
        let lanes: String =
            (0..).zip("xyzw".chars()).filter(|(lane, _)| row.mask >> lane & 1 == 1).map(|it| it.1).collect();
        let register = row.register.map_or("-".into(), |register| register.to_string());
        format!("{}{}:{register}.{lanes}", row.semantic, row.semantic_index)
    };
    rows.iter().map(place).collect::<Vec<_>>().join(" ")
}

fn outputs(options: &Options, fields: &str) -> String {
    places(&reflect(options, &format!("struct S {{ {fields} }}; S main() {{ return (S)1; }}")).outputs)
}

const HULL: &str = r#"[domain("tri")] [partitioning("integer")] [outputtopology("point")] [outputcontrolpoints(3)]
    [patchconstantfunc("constants")]"#;

#[test]
fn an_element_takes_the_first_place_that_interpolates_as_it_does() {
    let fields = "float2 a : A; float4 p : sv_position; uint u : U; float3 c : C; float b : B; centroid float d : D;";
    assert_eq!(outputs(&options("vs_6_0"), fields), "A0:0.xy B0:0.z SV_Position0:1.xyzw U0:2.x C0:3.xyz D0:4.x");
}

#[test]
fn the_inputs_of_a_vertex_shader_share_no_row() {
    let shader = reflect(&options("vs_6_0"), "void main(float a : A, float2x3 m : M, uint i : SV_VertexID) {}");
    assert_eq!(places(&shader.inputs), "A0:0.x M0:1.xy M1:2.xy M2:3.xy SV_VertexID0:4.x");
}

#[test]
fn each_field_of_an_array_of_structs_is_one_column() {
    let text = "struct F { float a; float b[2]; }; void main(out F f[2] : S1) { f = (F[2])1; }";
    assert_eq!(places(&reflect(&options("vs_6_0"), text).outputs), "S1:0.x S2:0.y S4:1.x S3:1.y S5:2.y S6:3.y");
}

#[test]
fn native_16_bit_types_keep_to_their_own_rows_and_minimum_precision_does_not() {
    assert_eq!(outputs(&with_16_bits("vs_6_2"), "half a : A; float b : B; half c : C;"), "A0:0.x C0:0.y B0:1.x");
    assert_eq!(outputs(&options("vs_6_2"), "min16float a : A; float b : B;"), "A0:0.x B0:0.y");
}

#[test]
fn system_values_lie_to_the_right_of_data_and_generated_ones_last() {
    let text = "void main(uint p : SV_PrimitiveID, uint a : A, uint r : SV_RenderTargetArrayIndex, uint b : B,
        uint s : SV_SampleIndex) {}";
    let expected = "SV_PrimitiveID0:0.x A0:1.x SV_RenderTargetArrayIndex0:1.y B0:2.x SV_SampleIndex0:-.x";
    assert_eq!(places(&reflect(&options("ps_6_0"), text).inputs), expected);
}

#[test]
fn distances_take_whole_rows() {
    let fields =
        "float a : A; float2 c : SV_ClipDistance; float b : B; float3 d : SV_CullDistance; float e : SV_ClipDistance1;";
    let expected = "A0:0.x B0:0.y SV_ClipDistance0:1.xy SV_ClipDistance1:1.z SV_CullDistance0:2.xyz";
    assert_eq!(outputs(&options("vs_6_0"), fields), expected);
}

#[test]
fn an_array_of_factors_keeps_to_the_last_lane() {
    let text = format!(
        "struct P {{ float x : X; float e[3] : SV_TessFactor; float2 y[2] : Y; float i : SV_InsideTessFactor; }};
        P constants() {{ return (P)1; }} {HULL} void main() {{}}"
    );
    let expected =
        "X0:0.x SV_TessFactor0:0.w Y0:0.yz SV_TessFactor1:1.w Y1:1.yz SV_TessFactor2:2.w SV_InsideTessFactor0:3.x";
    assert_eq!(places(&reflect(&options("hs_6_0"), &text).patch_constants), expected);
}

#[test]
fn a_target_has_the_row_of_its_number() {
    let fields = "float4 a[2] : SV_Target3; float d : SV_Depth; float2 b : SV_Target1;";
    assert_eq!(
        outputs(&options("ps_6_0"), fields),
        "SV_Target1:1.xy SV_Target3:3.xyzw SV_Target4:4.xyzw SV_Depth0:-.x"
    );
}

#[test]
fn every_stream_has_rows_of_its_own() {
    let text = "struct V { float4 p : P; }; struct W { float2 q : Q; }; [maxvertexcount(3)]
        void main(point V v[1], inout PointStream<V> unused, inout PointStream<W> second) { second.Append((W)1); }";
    let rows = reflect(&options("gs_6_0"), text).outputs;
    assert_eq!(places(&rows), "P0:0.xyzw Q0:0.xy");
    assert_eq!(rows.iter().map(|row| (row.stream, row.used)).collect::<Vec<_>>(), [(0, 0), (1, 3)]);
}

#[test]
fn masks_say_what_the_code_reads_and_indexes() {
    let text = "float main(float a : A, float3 b[2] : B, uint i : I) : SV_Target { return b[i].y; }";
    let used: Vec<_> = reflect(&options("ps_6_0"), text).inputs.iter().map(|row| row.used).collect();
    assert_eq!(used, [0, 0b100, 0b100, 1]);
    assert!(listing(&options("ps_6_0"), text).contains("; B                        0                 linear      y\n"));
}

#[test]
fn an_input_that_is_only_evaluated_is_not_loaded() {
    let text = "float main(float a : A, float b[2] : B, uint i : I) : SV_Target {
        [branch] if (i > 3) return EvaluateAttributeCentroid(a);
        return EvaluateAttributeCentroid(b[i]);
    }";
    assert_eq!(listing(&options("ps_6_0"), text).matches("; LoadInput").count(), 1);
}

#[test]
fn tight_packing_puts_the_largest_first() {
    let mut tight = options("vs_6_0");
    tight.dxil.pack_optimized = true;
    let fields = "float a : A; float c : SV_ClipDistance; float2 b[2] : B; float4 p : SV_Position;";
    assert_eq!(outputs(&tight, fields), "SV_Position0:0.xyzw A0:1.z SV_ClipDistance0:1.w B0:1.xy B1:2.xy");
}

#[test]
fn outputs_depend_on_inputs_through_branches_loops_and_the_view() {
    let text = "float4 main(float a : A, float b : B, uint n : N, uint view : SV_ViewID) : OUT {
        float4 result = float4(a, 0, 0, view);
        [branch] if (b > 0) result.y = 1;
        float earlier = 0;
        [loop] for (uint i = 0; i < n; i++) { result.z = earlier; earlier += a; }
        return result;
    }";
    let expected = "; Outputs dependent on ViewId: { 3 }\n; Inputs contributing to computation of Outputs:\n\
        ;   output 0 depends on inputs: { 0 }\n;   output 1 depends on inputs: { 4 }\n\
        ;   output 2 depends on inputs: { 0, 8 }\n;\n";
    let listing = listing(&options("vs_6_1"), text);
    assert!(listing.contains(expected), "{listing}");
}

#[test]
fn what_the_validator_would_refuse_of_a_vertex_shader_is_an_error() {
    assert_refused(
        "vs_6_0",
        &[
            ("void main(double a : A) {}", "64 bits"),
            ("void main(float4 a[33] : A) {}", "32 rows"),
            ("void main(out float4 a[32] : A, out float b : B) {}", "'B' does not fit"),
            ("void main(out float c[3] : SV_ClipDistance) { c = (float[3])1; }", "two rows"),
            ("void main(float a[2] : A, float b : A1) {}", "more than once"),
            ("void main(int i : SV_VertexID) {}", "must be a uint"),
            ("float3 main() : SV_Position { return 1; }", "must be a float4"),
            ("void main(out linear uint u : U) { u = 1; }", "nointerpolation"),
            ("float4 p; [clipplanes(p)] float4 main() : A { return 1; }", "SV_Position"),
            ("[numthreads(1, 1, 1)] void main() {}", "another kind of shader"),
            ("[shader(\"pixel\")] void main() {}", "another kind of shader"),
        ],
    );
}

#[test]
fn what_it_would_refuse_of_a_pixel_shader_is_an_error() {
    assert_refused(
        "ps_6_0",
        &[
            ("void main(nointerpolation float4 p : SV_Position) {}", "cannot be 'nointerpolation'"),
            ("float2x2 main() : SV_Target { return 1; }", "rows"),
            ("float main(out float d : SV_Depth) : SV_DepthLessEqual { d = 1; return 1; }", "only one depth"),
            ("float main(float4 p : SV_Position) : SV_DepthLessEqual { return p.z; }", "'centroid' or 'sample'"),
            ("void main(uint a : SV_Coverage, uint b : SV_InnerCoverage) {}", "both"),
            ("void main(uniform float u) {}", "semantic"),
        ],
    );
}

#[test]
fn what_it_would_refuse_of_the_other_stages_is_an_error() {
    let geometry = "struct V { float3 p : P; }; [maxvertexcount(200)]
        void main(point V v[1], inout PointStream<V> s, inout PointStream<V> t) {}";
    assert_refused(
        "gs_6_0",
        &[(geometry, "1024 scalars"), ("[maxvertexcount(1)] void main(point float v[1] : P) {}", "stream")],
    );
    let hull = format!(
        "struct V {{ float a : A; }}; struct P {{ float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; }};
        P constants(InputPatch<V, 3> v) {{ return (P)v[0].a; }} {HULL} void main() {{}}"
    );
    let calling = format!(
        "struct P {{ float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; }};
        P constants() {{ return (P)1; }} {HULL} void main() {{ constants(); }}"
    );
    assert_refused("hs_6_0", &[(&hull, "control points lack"), (&calling, "must not call")]);
    assert_refused("gs_6_0", &[("void f(PointStream<float> s) {}", "must be 'inout'")]);
    assert_refused("cs_6_6", &[("[WaveSize(32)] [WaveSize(64)] [numthreads(1, 1, 1)] void main() {}", "twice")]);
    assert_refused(
        "ds_6_0",
        &[
            ("[domain(\"quad\")] void main(float e[3] : SV_TessFactor) {}", "4 rows"),
            ("[domain(\"quad\")] float main(float3 at : SV_DomainLocation) : A { return at.z; }", "third coordinate"),
        ],
    );
}
