//! Effects, read back from their bytes.

use expect_test::{Expect, expect};
use hlslc::{Options, Source};
use hlslc_bytecode::d3d9::Shader;
use hlslc_fx::Effect;
use hlslc_fx::preshader::{Preshader, Table};

fn compile(profile: &str, source: &str) -> Result<hlslc::Output, hlslc::Error> {
    let mut options = Options::new(profile.parse().unwrap());
    options.allow_slow_effect_operations = true;
    hlslc::compile(Source::new("test.fx", source), &options)
}

/// The listing, without the code of shaders.
fn check(profile: &str, source: &str, expected: &Expect) {
    let listing = hlslc::disassemble(&compile(profile, source).unwrap().bytes).unwrap();
    let (mut outline, mut closing) = (String::new(), None);
    for line in listing.lines() {
        closing = closing.filter(|closing: &String| !line.starts_with(closing));
        if closing.is_none() {
            outline += &format!("{line}\n");
            closing = line.ends_with("asm {").then(|| " ".repeat(line.len() - line.trim_start().len()) + "}");
        }
    }
    expected.assert_eq(&outline);
}

#[test]
fn direct3d9_parameters_samplers_and_passes() {
    let source = r#"
        shared float2x3 m : WORLD < string Label = "World"; int Order = 2; > = { 1, 2, 3, 4, 5, 6 };
        texture picture;
        int choice;
        float size;
        sampler2D s = sampler_state { Texture = <picture>; MinFilter = Linear; Filter = MIN_MAG_MIP_POINT; };
        float4 ps(float2 uv : TEXCOORD, uniform float scale) : COLOR { return tex2D(s, uv) * scale; }
        PixelShader all[2] = { compile ps_2_0 ps(1), compile ps_2_0 ps(2) };
        technique T { pass P { CullMode = CCW; PointSize = (size * 2); PixelShader = (all[choice]); } }
        technique10 Later { pass P {} }"#;
    check(
        "fx_2_0",
        source,
        &expect![[r#"
            // fx_2_0
            shared row_major float2x3 m : WORLD <
                String Label = "World";
                int Order = { 2 };
            > = { 1.0, 2.0, 3.0, 4.0, 5.0, 6.0 };
            Texture picture;
            int choice;
            float size;
            Sampler2D s = {
                Texture = picture;
                MagFilter = 1;
                MinFilter = 1;
                MipFilter = 1;
            };
            PixelShader all[2] = {
                asm {
                }
                asm {
                }
            };
            technique T {
                pass P {
                    CullMode = 3;
                    PointSize = preshader {
                        // c0 is size
                        // l0 is 2, 0, 0, 0
                        mul1 out0.x, c0.x, l0.x
                    };
                    PixelShader = all[preshader {
                        // c0 is choice
                        mov1 out0.x, c0.x
                    }];
                }
            }
        "#]],
    );
}

#[test]
fn direct3d10_buffers_blocks_and_calls() {
    let source = "
        cbuffer Frame { float3 light = { 1, 2, 3 }; bool lit = true; }
        BlendState Add { BlendEnable[1] = TRUE; SrcBlend = ONE; };
        float4 vs(float4 p : POSITION) : SV_Position { return lit ? p : light.xyzz; }
        VertexShader shader = CompileShader(vs_4_0, vs());
        technique10 T { pass P {
            SetVertexShader(shader);
            SetGeometryShader(ConstructGSWithSO(shader, \"SV_Position.xy\"));
            SetBlendState(Add, float4(0, 0, 0, 1), 0xff);
        } }";
    check(
        "fx_4_0",
        source,
        &expect![[r#"
        // fx_4_0
        cbuffer Frame {
            float3 light = { 1.0, 2.0, 3.0 }; // at 0, 12 bytes
            bool lit = { true }; // at 12, 4 bytes
        } // 16 bytes
        BlendState Add = {
            BlendEnable[1] = 1;
            SrcBlend = 2;
        };
        VertexShader shader = asm {
        };
        technique T {
            pass P {
                VertexShader = shader;
                GeometryShader = asm {
                } stream "SV_Position.xy";
                AB_BlendFactor = 0.0, 0.0, 0.0, 1.0;
                AB_SampleMask = 255;
                BlendState = Add;
            }
        }
    "#]],
    );
}

#[test]
fn direct3d11_groups_and_interfaces() {
    let source = "
        interface Light { float4 colour(); };
        class Lamp : Light { float4 c; float4 colour() { return c; } };
        Lamp lamps[2];
        float4 ps(uniform Light light) : SV_Target { return light.colour(); }
        fxgroup G { technique11 T { pass P { SetPixelShader(BindInterfaces(CompileShader(ps_5_0, ps()), lamps[1])); } } }";
    check(
        "fx_5_0",
        source,
        &expect![[r#"
        // fx_5_0
        cbuffer $Globals {
            struct Lamp : Light {
                float4 c; // at 0
            } lamps[2]; // at 0, 32 bytes
        } // 32 bytes
        fxgroup G {
            technique T {
                pass P {
                    PixelShader = asm {
                    } with lamps[1];
                }
            }
        }
    "#]],
    );
}

#[test]
fn a_uniform_argument_is_a_constant_of_the_shader() {
    let source = "float4 ps(uniform float x) : COLOR { return x * 2; }
        technique T { pass P { PixelShader = compile ps_2_0 ps(21); } }";
    let listing = hlslc::disassemble(&compile("fx_2_0", source).unwrap().bytes).unwrap();
    assert!(listing.contains("def c0, 42"), "{listing}");
}

#[test]
fn faults_in_states_are_located() {
    let errors = ["Colour = 1;", "ZEnable = t;", "PixelShader = compile ps_2_0 missing();", "CullMode = SIDEWAYS;"]
        .map(|state| compile("fx_2_0", &format!("texture t;\ntechnique T {{ pass P {{\n{state}\n}} }}")).unwrap_err())
        .map(|error| error.to_string().lines().next().unwrap().to_owned() + "\n");
    expect![[r#"
        test.fx(3,1): error X3533: 'Colour' is no state that can be set here
        test.fx(3,1): error X3534: the value has the wrong type for 'ZEnable'
        test.fx(3,30): error X3004: 'missing': undeclared function
        test.fx(3,12): error X3004: undeclared identifier 'SIDEWAYS'
    "#]]
    .assert_eq(&errors.concat());
}

#[test]
fn an_effect_that_is_cut_short_is_an_error() {
    let source =
        "float4 v = 1; technique T { pass P { ZEnable = 1; } } technique10 U { pass P { SetPixelShader(NULL); } }";
    for profile in ["fx_2_0", "fx_4_0", "fx_5_0"] {
        let bytes = compile(profile, source).unwrap().bytes;
        for length in 0..bytes.len() {
            let error = hlslc::disassemble(&bytes[..length]).unwrap_err().to_string();
            assert!(error.contains("X8000"), "{profile} at {length}: {error}");
        }
    }
}

/// Seventy dependent steps on uniforms, where `ps_2_0` has 64 slots.
const TOO_LONG: &str = "
    float gain; float2 start;
    float4 ps(float4 colour : COLOR) : COLOR {
        float2 x = start;
        for (int i = 0; i < 70; i++) x = frac(x * gain);
        return colour * x.xyxy;
    }
    technique T { pass P { PixelShader = compile ps_2_0 ps(); } }";

#[test]
fn a_preshader_takes_what_does_not_fit() {
    let effect = Effect::read(&compile("fx_2_0", TOO_LONG).unwrap().bytes).unwrap().unwrap();
    let hlslc_fx::Source::Shader(shader) = &effect.passes().next().unwrap().states[0].source else { panic!() };
    let shader = Shader::read(&shader.bytecode).unwrap();
    assert!(shader.constants.as_ref().unwrap().constants.is_empty());
    assert!(shader.instructions.len() <= 3, "{:?}", shader.instructions);

    let preshader = Preshader::of_shader(&shader).unwrap().unwrap();
    let first = |name| 4 * preshader.inputs.constants.iter().find(|it| it.name == name).unwrap().register;
    let inputs = [(first("gain"), 3.0), (first("start"), 0.3125), (first("start") + 1, 0.125_f32)];
    let results = preshader.run(|word| inputs.iter().find(|it| it.0 == word).unwrap().1.to_bits());
    let expected = [0.3125_f32, 0.125].map(|start| (0..70).fold(start, |x, _| (x * 3.0).fract()));
    assert_eq!([0, 1].map(|word| f32::from_bits(results[&(Table::Output, word)])), expected);
}

#[test]
fn without_preshaders_it_is_too_long() {
    let mut options = Options::new("fx_2_0".parse().unwrap());
    options.no_preshaders = true;
    let error = hlslc::compile(Source::new("test.fx", TOO_LONG), &options).unwrap_err().to_string();
    assert!(error.contains("X5608"), "{error}");
}

#[test]
fn only_an_effect_needs_the_arguments_declared() {
    let source = "float4 main(uniform float x) : COLOR { return x; }
        technique T { pass P { PixelShader = compile ps_2_0 main(unknown); } }";
    assert!(compile("ps_2_0", source).is_ok());
    assert!(compile("fx_2_0", source).unwrap_err().to_string().contains("X3004"));
}

/// MojoShader and vkd3d refuse the other forms.
#[test]
fn a_null_shader_is_no_object_and_a_state_has_its_own_preshader_version() {
    let bytes = |state: &str| compile("fx_2_0", &format!("float x; technique {{ pass {{ {state} }} }}")).unwrap().bytes;
    assert_eq!(bytes("VertexShader = NULL;").len(), bytes("ZEnable = 0;").len());
    assert!(bytes("PointSize = (x * 2);").as_chunks().0.contains(&0x4658_0200_u32.to_le_bytes()));
}

#[test]
fn a_true_state_is_one_and_a_vector_is_cut_to_its_state() {
    let source = "bool on; float4 size; technique T { pass P { SpecularEnable = <on>; PointSize = (size * 2); } }";
    let effect = Effect::read(&compile("fx_2_0", source).unwrap().bytes).unwrap().unwrap();
    let results = effect.passes().next().unwrap().states.iter().map(|state| {
        let hlslc_fx::Source::Expression(preshader) = &state.source else { panic!() };
        let cells = preshader.run(|_| 1.0_f32.to_bits());
        (0..4).filter_map(|word| cells.get(&(Table::Output, word)).copied().map(f32::from_bits)).collect::<Vec<_>>()
    });
    assert_eq!(results.collect::<Vec<_>>(), [[1.0], [2.0]]);
}

#[test]
fn a_negative_integer_in_a_float_state_keeps_its_sign() {
    let source = "technique T { pass { DepthBias = -1; FogEnd = 1 - 3; FogDensity = 0xffffffff; } }";
    let listing = hlslc::disassemble(&compile("fx_2_0", source).unwrap().bytes).unwrap();
    assert!(["= -1.0;", "= -2.0;", "= 4294967300.0;"].iter().all(|value| listing.contains(value)), "{listing}");
}

#[test]
fn blocks_in_a_pass_stand_for_their_states() {
    let source = "texture t; stateblock depth = stateblock_state { ZEnable = true; FogColor = float4(1, 0.5, 0, 1); };
        technique T { pass P {
            ZEnable = false; StateBlock = <depth>; Sampler[2] = sampler_state { Texture = <t>; AddressU = Clamp; };
        } }";
    check(
        "fx_2_0",
        source,
        &expect![[r#"
        // fx_2_0
        Texture t;
        technique T {
            pass P {
                ZEnable = 1;
                FogColor = -32768;
                Texture[2] = t;
                AddressU[2] = 3;
            }
        }
    "#]],
    );
}

#[test]
fn an_index_counts_through_every_dimension_and_may_be_an_element() {
    let source = "uint row, picks[2]; PixelShader all[2][3];
        technique10 T {
            pass A { SetPixelShader(all[1][2]); }
            pass B { SetPixelShader(all[row][1]); }
            pass C { SetPixelShader(all[0][picks[1]]); }
        }";
    check(
        "fx_4_0",
        source,
        &expect![[r#"
            // fx_4_0
            cbuffer $Globals {
                uint row; // at 0, 4 bytes
                uint picks[2]; // at 16, 20 bytes
            } // 48 bytes
            PixelShader all[6] = {
                NULL
                NULL
                NULL
                NULL
                NULL
                NULL
            };
            technique T {
                pass A {
                    PixelShader = all[5];
                }
                pass B {
                    PixelShader = all[preshader {
                        // c0 is row
                        // l0 is 0x3, 0x1, 0x0, 0x0
                        imul1 r0.x, c0.x, l0.x
                        iadd1 out0.x, r0.x, l0.y
                    }];
                }
                pass C {
                    PixelShader = all[preshader {
                        // c0 is picks
                        mov1 out0.x, c1.x
                    }];
                }
            }
        "#]],
    );
}

#[test]
fn interfaces_start_with_their_instances() {
    let source =
        "interface Light { float power(); }; class Lamp : Light { float watts; float power() { return watts; } };
        Lamp one, many[2]; Light first = one; Light rest[2] = { many[1], NULL };";
    check(
        "fx_5_0",
        source,
        &expect![[r#"
        // fx_5_0
        cbuffer $Globals {
            struct Lamp : Light {
                float watts; // at 0
            } one; // at 0, 4 bytes
            struct Lamp : Light {
                float watts; // at 0
            } many[2]; // at 16, 20 bytes
        } // 48 bytes
        Light first = one;
        Light rest[2] = {
            many[1]
            NULL
        };
    "#]],
    );
}

#[test]
fn a_state_reads_a_table() {
    let table = "static const float sizes[3] = { 1, 5, 7 }; int at;";
    for (profile, rest, two) in [
        ("fx_2_0", "sampler s = sampler_state { MipMapLodBias = (sizes[at]); }; technique {}", 2.0_f32.to_bits()),
        ("fx_4_0", "SamplerState s { MipLODBias = sizes[at]; };", 2),
    ] {
        let effect = Effect::read(&compile(profile, &format!("{table} {rest}")).unwrap().bytes).unwrap().unwrap();
        let hlslc_fx::Value::Objects(blocks) = &effect.parameters[1].value else { panic!() };
        let hlslc_fx::Source::States(states) = &blocks[0] else { panic!() };
        let hlslc_fx::Source::Expression(preshader) = &states[0].source else { panic!() };
        assert_eq!(f32::from_bits(preshader.run(|_| two)[&(Table::Output, 0)]), 7.0, "{profile}");
    }
}

#[test]
fn a_vertex_shaders_choices_move_to_its_preshader() {
    let source = "float gain; float4 vs(float4 p : POSITION) : POSITION {
            float x = gain;
            [unroll] for (int i = 0; i < 100; i++) x = x < 3 ? x * gain : frac(x);
            return p * x;
        }
        technique T { pass P { VertexShader = compile vs_2_0 vs(); } }";
    let listing = hlslc::disassemble(&compile("fx_2_0", source).unwrap().bytes).unwrap();
    assert!(listing.contains("// c0 is gain") && listing.contains("approximately 1 instruction"), "{listing}");
}

#[test]
fn a_value_of_the_wrong_shape_or_stage_is_refused() {
    let vertex = "float4 vs() : SV_Position { return 1; }";
    let error = |(profile, source): (&str, &str)| compile(profile, source).unwrap_err().to_string() + "\n";
    let errors = [
        ("fx_2_0", "PixelShader p[2]; technique { pass { PixelShader = <p>; } }"),
        ("fx_2_0", "technique { pass { VertexShader = asm { ps_1_1 mov r0, v0 }; } }"),
        ("fx_4_0", "float a[2]; SamplerState s { MinLOD = a; };"),
        ("fx_4_0", "technique10 { pass { SetHullShader(NULL); } }"),
        ("fx_4_0", "technique10 < Texture2D t = NULL; > {}"),
        ("fx_4_0", &format!("{vertex} GeometryShader g = ConstructGSWithSO(CompileShader(vs_4_0, vs()), 1);")),
        ("fx_4_0", &format!("{vertex} VertexShader v = ConstructGSWithSO(CompileShader(vs_4_0, vs()), \"A\");")),
    ];
    expect![[r#"
        test.fx(1,38): error X3534: the value has the wrong type for 'PixelShader'
        test.fx(1,35): error X3534: a vertex shader is expected
        test.fx(1,30): error X3534: the value has the wrong type for 'MinLOD'
        test.fx(1,22): error X3533: 'SetHullShader' is no state that can be set here
        test.fx(1,25): error X3532: an annotation holds numbers or strings
        test.fx(1,56): error X3534: a stream's declaration must be a string literal
        test.fx(1,54): error X3534: a vertex shader is expected
    "#]]
    .assert_eq(&errors.map(error).concat());
}

#[test]
fn types_have_the_names_that_fxc_gives_them() {
    let source = "struct Outer { struct { float x; } inner; } a; string b; sampler2D c;";
    let effect = Effect::read(&compile("fx_4_0", source).unwrap().bytes).unwrap().unwrap();
    let hlslc_fx::Kind::Struct { members, .. } = &effect.parameters[0].ty.kind else { panic!() };
    let names = [&members[0].ty, &effect.parameters[1].ty, &effect.parameters[2].ty].map(|ty| ty.name.as_str());
    assert_eq!(names, ["Outer::<unnamed>", "String", "SamplerState"]);
}

/// The first result of the first state that the first state block sets. `input` gives each word of the inputs.
fn first_state(profile: &str, source: &str, input: impl Fn(u32) -> f32) -> u32 {
    let effect = Effect::read(&compile(profile, source).unwrap().bytes).unwrap().unwrap();
    let [hlslc_fx::Source::States(states)] = effect.parameters.last().unwrap().value.objects() else { panic!() };
    let hlslc_fx::Source::Expression(preshader) = &states[0].source else { panic!() };
    preshader.run(|word| input(word).to_bits())[&(Table::Output, 0)]
}

#[test]
fn a_state_steps_through_structs_whose_members_each_start_a_register() {
    let source = "struct Fog { float near; float far; }; Fog fogs[4]; int at;
        sampler s = sampler_state { MipMapLodBias = (fogs[at].far); }; technique {}";
    // The index, in c0, is 2. Every other word holds the number of its register in the array.
    let register = first_state("fx_2_0", source, |word| if word == 0 { 2.0 } else { (word / 4 - 1) as f32 });
    assert_eq!(f32::from_bits(register), 5.0);
}

#[test]
fn a_truth_is_one_in_a_state_that_takes_a_number() {
    let holds = |state| first_state("fx_4_0", &format!("float x; RasterizerState r {{ {state} = x > 0; }};"), |_| 1.0);
    assert_eq!(["DepthBias", "DepthBiasClamp"].map(holds), [1, 1.0_f32.to_bits()]);
}

#[test]
fn an_exclusive_or_of_floats_is_only_a_quotients_sign() {
    let source = |value| format!("int a, b; sampler s = sampler_state {{ MaxMipLevel = ({value}); }}; technique {{}}");
    assert!(compile("fx_2_0", &source("a ^ b")).unwrap_err().to_string().contains("X3535"));
    let quotient = first_state("fx_2_0", &source("a / b"), |word| if word == 0 { 7.0 } else { -7.0 });
    assert_eq!(f32::from_bits(quotient), -1.0);
}

#[test]
fn a_states_vector_is_one_column_of_floats() {
    // The kind, the class, no name or semantic or elements, and then the rows and columns.
    let record = [3_u32, 2, 0, 0, 0, 4, 1].map(u32::to_le_bytes);
    for state in ["MaterialDiffuse = { 1, 1, 1, 1 }", "FogColor = (tint * 2)"] {
        let bytes = compile("fx_2_0", &format!("float4 tint; technique {{ pass {{ {state}; }} }}")).unwrap().bytes;
        assert!(bytes.as_chunks().0.windows(record.len()).any(|words| words == record), "{state}");
    }
}

#[test]
fn a_states_preshader_must_fit_its_comment() {
    let source = "float4 x;
        float4 f(float4 v) { [unroll] for (int i = 0; i < 500; i++) v = frac(v * x); return v; }
        technique { pass { MaterialDiffuse = (f(x)); } }";
    assert!(compile("fx_2_0", source).unwrap_err().to_string().contains("X3536"));
}

#[test]
fn direct3d10s_filter_sets_three_states_and_a_scalar_stays_one() {
    let source = "SamplerComparisonState left_out;
        sampler a { Filter = MIN_LINEAR_MAG_POINT_MIP_LINEAR; MipLODBias = 1; };
        sampler b { Filter = None; MinFilter = MIN_MAG_MIP_LINEAR; };
        technique T { pass { VertexBlend = 0WEIGHTS; FVF = XYZ | TEXCOORDSIZE3_1; VertexShaderConstant1[3] = 1; } }";
    check(
        "fx_2_0",
        source,
        &expect![[r#"
        // fx_2_0
        Sampler a = {
            MagFilter = 1;
            MinFilter = 2;
            MipFilter = 2;
            MipMapLodBias = 1.0;
        };
        Sampler b = {
            MagFilter = 0;
            MipFilter = 0;
            MinFilter = 2;
        };
        technique T {
            pass  {
                VertexBlend = 256;
                FVF = 262146;
                VertexShaderConstant1[3] = 1.0;
            }
        }
    "#]],
    );
}

#[test]
fn groups_and_the_values_of_a_matrix_keep_the_order_of_the_source() {
    let source = "cbuffer Empty {} float2x2 m < float2x2 note = { 1, 2, 3, 4 }; > = { 5, 6, 7, 8 };
        fxgroup First { technique11 A {} } technique11 Loose {} fxgroup Last { technique11 B {} }";
    check(
        "fx_5_0",
        source,
        &expect![[r#"
        // fx_5_0
        cbuffer $Globals {
            float2x2 m <
                float2x2 note = { 1.0, 2.0, 3.0, 4.0 };
            > = { 5.0, 6.0, 7.0, 8.0 }; // at 0, 24 bytes
        } // 32 bytes
        fxgroup First {
            technique A {
            }
        }
        technique Loose {
        }
        fxgroup Last {
            technique B {
            }
        }
    "#]],
    );
}

#[test]
fn a_state_object_depends_on_a_variable_only_if_slow_operations_are_allowed() {
    for state in ["MaxLOD = n", "MaxLOD = n * 2", "Texture = t[n]"] {
        let source = format!("int n; Texture2D t[2]; SamplerState s {{ {state}; }}; technique11 T {{ pass {{ }} }}");
        let strict = hlslc::compile(Source::new("test.fx", &source), &Options::new("fx_5_0".parse().unwrap()));
        assert!(strict.unwrap_err().to_string().contains("/Gdp"), "{state}");
        compile("fx_5_0", &source).unwrap();
    }
}

#[test]
fn a_state_copies_only_a_variable_of_its_own_type() {
    let listing = |state: &str| {
        let source = format!("float k, a[2]; int n; SamplerState s {{ {state}; }}; technique10 T {{ pass {{ }} }}");
        hlslc::disassemble(&compile("fx_4_0", &source).unwrap().bytes).unwrap()
    };
    let cases =
        [("MinLOD = k", "= k"), ("MinLOD = a[1]", "= a[4]"), ("MinLOD = n", "itof"), ("MaxAnisotropy = k", "ftou")];
    for (state, expected) in cases {
        assert!(listing(state).contains(expected), "{state}");
    }
}
