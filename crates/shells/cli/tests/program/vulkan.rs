//! DXC's options for SPIR-V, and `hlslc reflect` on what they give.

use expect_test::expect;

use crate::{folder, read, run, succeed};

const SHADER: &str = "cbuffer Frame : register(b0) { float a; float3 b; float2x2 m; float w[2]; }; Texture2D t : register(t0);
    struct Push { uint n; }; [[vk::push_constant]] Push push; [[vk::constant_id(3)]] const int gain = -2;
    float4 main(float4 p : SV_Position, float2 uv : UV) : SV_Target { return t[p.xy] * b.x * gain + w[push.n] + uv.x; }";

#[test]
fn reflect_describes_a_module() {
    let folder = folder(&[("a.hlsl", SHADER)]);
    let options = "-fvk-use-gl-layout -fvk-bind-register b0 0 4 1 -fvk-bind-register T0 0 5 1 -fspv-extension=KHR";
    succeed(folder.path(), &format!("-spirv /T ps_5_0 /WX a.hlsl /Fo a.spv {options}"));
    expect![[r#"
        ps_5_0, SPIR-V, entry point main

        Bindings
          name   type       binding  count  set
          Frame  cbuffer    4        1      1
          t      Texture2D  5        1      1

        Buffer Frame, 84 bytes
          name  type                        offset  size  used
          a     float                       0       4     no
          b     float3                      16      12    yes
          m     float2x2, matrix stride 16  32      24    no
          w     float[2], stride 16         64      20    yes

        Push constants push, 4 bytes
          name  type  offset  size  used
          n     uint  0       4     yes

        Specialization constants
          name  type  id  default
          gain  int   3   -2

        Inputs
          semantic      type    location   lanes  used
          SV_Position0  float4  FragCoord  xyzw   xyzw
          UV0           float2  0          xy     xy

        Outputs
          semantic    type    location  lanes  used
          SV_Target0  float4  0         xyzw   xyzw
    "#]]
    .assert_eq(&succeed(folder.path(), "reflect a.spv"));
    let json: serde_json::Value = serde_json::from_str(&succeed(folder.path(), "reflect --json a.spv")).unwrap();
    assert_eq!(json["bindings"][0]["descriptor"], "UniformBuffer");
    assert_eq!(json["buffers"][0]["variables"][3]["type"]["stride"], 16);
    assert_eq!(json["push_constants"]["size"], 4);
    assert_eq!(json["specialization_constants"][0]["id"], 3);
}

#[test]
fn the_four_options_select_direct3ds_conventions() {
    let folder = folder(&[("a.hlsl", SHADER)]);
    let four =
        "-fvk-use-dx-layout -fvk-use-dx-position-w -fvk-support-nonzero-base-vertex -fvk-support-nonzero-base-instance";
    succeed(folder.path(), &format!("-spirv /T ps_5_0 a.hlsl /Fo a.spv -fvk-t-shift 1 0 {four}"));
    let mut options = hlslc::Options::new("ps_5_0".parse().unwrap());
    options.target = hlslc::Target::SpirV;
    options.spirv.shifts.push(hlslc::BindingShift::new(hlslc::RegisterType::T, 1, None));
    options.spirv.use_direct3d_conventions();
    assert_eq!(read(&folder, "a.spv"), hlslc::compile(hlslc::Source::new("a.hlsl", SHADER), &options).unwrap().bytes);
}

#[test]
fn preprocessing_defines_the_same_macros() {
    let folder = folder(&[("a.hlsl", "__spirv__ __SHADER_TARGET_STAGE __SPIRV_MINOR_VERSION__")]);
    let text = succeed(folder.path(), "-spirv -fspv-target-env=vulkan1.1spirv1.4 /T gs_5_0 a.hlsl /P -");
    assert!(text.trim_end().ends_with("1 2 4"), "{text}");
}

#[test]
fn a_malformed_option_is_explained() {
    let folder = folder(&[("a.hlsl", SHADER)]);
    let errors = |options| run(folder.path(), &format!("-spirv /T ps_5_0 a.hlsl /Fo a.spv {options}")).2;
    assert!(errors("-fvk-bind-register x0 0 1 1").contains("needs to be followed by: register space"));
    assert!(errors("-fspv-extension=multiview").contains("'multiview' is no SPIR-V extension"));
    assert!(errors("-fvk-bind-register t0 0 1 1 -fvk-t-shift 1 0").contains("cannot be used with a shift"));
}
