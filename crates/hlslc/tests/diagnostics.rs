//! What is refused, and what is warned of, once a shader's code is known.

use expect_test::{Expect, expect};
use hlslc::{Options, Source};

fn check(profile: &str, text: &str, expected: Expect) {
    let mut options = Options::new(profile.parse().unwrap());
    options.entry_point = if profile.starts_with("rootsig") { "ROOT" } else { "main" }.into();
    let diagnostics = match hlslc::compile(Source::new("a", text), &options) {
        Ok(output) => output.warnings,
        Err(error) => error.diagnostics,
    };
    expected.assert_eq(&diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"));
}

#[test]
fn every_path_must_return() {
    check(
        "ps_5_0",
        "float main(float x : X) : SV_Target { if (x > 0) return 1; }",
        expect!["a(1,7): error X3507: 'main': not all control paths return a value"],
    );
    check("ps_5_0", "float main(float x : X) : SV_Target { if (x > 0) return 1; else return 2; }", expect![]);
}

#[test]
fn a_position_must_be_written_and_other_outputs_should_be() {
    check(
        "vs_5_0",
        "void main(out float4 p : SV_Position) {}",
        expect![[r#"
        a(1,6): warning X3578: Output value 'p' is not completely initialized
        a(1,6): error X4580: 'SV_Position' must be written on every path of the shader"#]],
    );
    check(
        "vs_5_0",
        "void main(out float4 p : SV_Position, out float q : Q) { p = 0; }",
        expect!["a(1,6): warning X3578: Output value 'q' is not completely initialized"],
    );
}

#[test]
fn only_a_barrier_that_waits_needs_uniform_flow() {
    let shader = |barrier| format!("[numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {{ if (i) {barrier}(); }}");
    check(
        "cs_5_0",
        &shader("GroupMemoryBarrierWithGroupSync"),
        expect!["a(1,66): error X3663: thread sync operation found in varying flow control"],
    );
    check("cs_5_0", &shader("GroupMemoryBarrier"), expect![]);
}

#[test]
fn a_gradient_unrolls_a_varying_loop_unless_it_is_to_be_kept() {
    let shader = |hint| {
        format!(
            "float main(float x : X) : SV_Target {{ {hint} for (int i = 0; i < 9; ++i) {{ x += ddx(x); if (x > 1) break; }} return x; }}"
        )
    };
    check(
        "ps_5_0",
        &shader(""),
        expect![
            "a(1,75): warning X3570: gradient instruction used in a loop with varying iteration, attempting to unroll the loop"
        ],
    );
    check(
        "ps_5_0",
        &shader("[loop]"),
        expect![
            "a(1,81): warning X3595: gradient instruction used in a loop with varying iteration; partial derivatives may have undefined value"
        ],
    );
}

fn numbers(profile: &str, text: &str) -> Vec<u16> {
    let diagnostics = match hlslc::compile(Source::new("a", text), &Options::new(profile.parse().unwrap())) {
        Ok(output) => output.warnings,
        Err(error) => error.diagnostics,
    };
    diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

#[test]
fn a_gradient_unrolls_its_loop_only_where_pixels_part() {
    let with_head = |head: &str| {
        let body = "s += t.Sample(m, s.xy); } return s; }";
        let start =
            "Texture2D t; SamplerState m; int n; float4 main(float4 s : S, nointerpolation int k : K) : SV_Target";
        numbers("ps_5_0", &format!("{start} {{ {head} {body}"))
    };
    assert_eq!(with_head("for (int i = 0; i < k; ++i) {"), []);
    assert_eq!(with_head("if (k > 0) for (int i = 0; i < 20; ++i) {"), []);
    assert_eq!(with_head("if (s.x > 0) for (int i = 0; i < 20; ++i) {"), [3570]);
    assert_eq!(with_head("for (int i = 0; i < 20; ++i) { if (s.x > 0) continue; [branch] if (k) s *= 2;"), [3570]);
    assert_eq!(with_head("if (s.x > 0) for (int i = 0; i < n; ++i) {"), [3570, 3595]);
}

#[test]
fn a_barrier_is_refused_however_far_the_cause_travels() {
    let with_body = |body: &str| {
        let text = format!(
            "RWBuffer<int> u; int n; [numthreads(8, 1, 1)] void main(uint id : SV_GroupIndex, uint group : SV_GroupID) {{
            int v[40] = (int[40])0;
            [loop] for (int i = 0; i < n; ++i) {{
                if (v[39]) GroupMemoryBarrierWithGroupSync();
                [unroll] for (int j = 39; j > 0; --j) [branch] if (v[j - 1]) v[j] += n;
                {body}
            }} }}"
        );
        numbers("cs_5_0", &text)
    };
    assert_eq!(with_body("v[0] = group;"), []);
    assert_eq!(with_body("v[0] = id;"), [3663]);
    assert_eq!(with_body("v[0] = n; if (id > 1) continue; u[id] = i;"), []);
    assert_eq!(with_body("v[0] = n; if (id > 1) continue; u[id] = i; v[0] = 0;"), [3663]);
}

#[test]
fn silenced_warnings_do_not_crowd_out_the_rest() {
    let truncations = "x += v;\n".repeat(150);
    let text = format!(
        "#pragma warning(disable : 3206)\nfloat4 v; float main(float x : X) : SV_Target {{ {truncations} return pow(x + v.x, v.y); }}"
    );
    assert_eq!(numbers("ps_5_0", &text), [3571]);
}

#[test]
fn a_division_by_zero_is_reported_even_if_its_result_is_not_used() {
    check(
        "ps_5_0",
        "float main(float x : X) : SV_Target { float unused = x / 0; return x; }",
        expect!["a(1,56): warning X4008: floating point division by zero"],
    );
    check(
        "ps_5_0",
        "float main(float x : X) : SV_Target { return x / 0; }",
        expect!["a(1,48): warning X4008: floating point division by zero"],
    );
}

#[test]
fn model_4_0_lacks_typed_views_and_dynamic_samples() {
    check(
        "cs_4_0",
        "RWBuffer<float> b; [numthreads(1, 1, 1)] void main() { b[0] = 1; }",
        expect!["a(1,17): error X3666: 'b': cs_4_0 does not support typed UAVs"],
    );
    check(
        "ps_4_0",
        "Texture2DMS<float, 4> t; float main(int i : I) : SV_Target { return t.Load(0, i); }",
        expect!["a(1,71): error X3582: before 4.1 a sample's index must be a literal"],
    );
}

#[test]
fn an_interface_needs_a_class() {
    check(
        "ps_5_0",
        "interface I { float f(); }; I i; float main() : SV_Target { return i.f(); }",
        expect!["a(1,68): error X3545: no class implements 'I'"],
    );
}

#[test]
fn a_root_signature_must_cover_the_shader() {
    let shader = |root| format!("float c; [RootSignature(\"{root}\")] float main() : SV_Target {{ return c; }}");
    check("ps_5_1", &shader("CBV(b0)"), expect![]);
    check(
        "ps_5_1",
        &shader("CBV(b1)"),
        expect![
            "a(1,11): error X4610: the root signature does not fit the shader: '$Globals' at b0 in space 0 is not fully bound in it"
        ],
    );
}

#[test]
fn a_root_signature_profile_reads_a_macro() {
    check("rootsig_1_1", "#define FLAGS \"flags = DATA_STATIC\"\n#define ROOT \"CBV(b0, \" FLAGS \")\"", expect![]);
    check(
        "rootsig_1_0",
        "#define ROOT \"CBV(b0, flags = DATA_STATIC)\"",
        expect![[r#"
            <entry point>(1,1): error X4612: invalid root signature: descriptor flags need version 1.1
            a(1,9): note: the macro 'ROOT' is expanded there, and defined here"#]],
    );
    check("rootsig_1_1", "", expect!["error X3501: 'ROOT': no macro of this name gives a string"]);
}

#[test]
fn outputs_must_make_sense_together() {
    check(
        "ps_5_0",
        "void main(out float a : SV_Depth, out float b : SV_DepthLessEqual) { a = b = 0; }",
        expect!["a(1,49): error X3677: ps_5_0 allows only one depth output"],
    );
    check(
        "vs_5_0",
        "float3 main() : SV_Position { return 0; }",
        expect!["a(1,17): error X4577: not all components of 'SV_Position' are written"],
    );
    check(
        "vs_5_0",
        "void main(out row_major float2x2 m : A, out float a : A1) { m = 0; a = 0; }",
        expect!["a(1,55): error X4503: semantic 'A1' is used for more than one output"],
    );
}

#[test]
fn shader_model_4_0_lacks_what_4_1_added() {
    let cubes = "TextureCubeArray t; SamplerState s; float4 main() : SV_Target { return t.Sample(s, 1); }";
    let samples = "float4 main(sample float4 a : A) : SV_Target { return a; }";
    check("ps_4_0", cubes, expect!["a(1,18): error X4539: 't': ps_4_0 has no arrays of cubes"]);
    check("ps_4_0", samples, expect!["a(1,31): error X4568: ps_4_0 cannot interpolate at each sample"]);
    check("ps_4_1", cubes, expect![]);
    check("ps_4_1", samples, expect![]);
}

#[test]
fn a_thread_of_shader_model_4_writes_only_its_own_shared_element() {
    let shader = |length: u32, index: &str| {
        format!(
            "groupshared uint g[{length}]; RWByteAddressBuffer b;
[numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {{ g[{index}] = i; b.Store(0, g[b.Load(4)]); }}"
        )
    };
    check("cs_4_0", &shader(4, "i"), expect![]);
    check(
        "cs_4_0",
        &shader(4, "3 - i"),
        expect![
            "a(2,59): error X3668: on cs_4_0, a store to groupshared memory must be indexed by SV_GroupIndex alone"
        ],
    );
    check(
        "cs_4_0",
        &shader(8, "i"),
        expect!["a(1,18): error X4588: on cs_4_0, groupshared memory must be 4 elements, one for each thread"],
    );
    check("cs_5_0", &shader(8, "3 - i"), expect![]);
}

#[test]
fn a_counter_goes_one_way() {
    let text = "RWStructuredBuffer<uint> b;
[numthreads(1, 1, 1)] void main() { b[b.IncrementCounter()] = b.DecrementCounter(); }";
    check(
        "cs_5_0",
        text,
        expect!["a(2,65): error X4595: 'b': a shader may increment a counter or decrement it, but not both"],
    );
}

#[test]
fn a_store_cannot_be_flattened() {
    let text =
        "RWBuffer<uint> b; [numthreads(1, 1, 1)] void main(uint i : SV_GroupIndex) { [flatten] if (i) b[0] = 1; }";
    check(
        "cs_5_0",
        text,
        expect!["a(1,87): error X3705: can't flatten if statements that contain side effects (--relaxed allows it)"],
    );
}

#[test]
fn a_side_of_the_group_with_one_thread_does_not_vary() {
    let shader = |side| {
        format!(
            "[numthreads(4, 1, 1)] void main(uint2 i : SV_GroupThreadID) {{ if (!i.{side}) AllMemoryBarrierWithGroupSync(); }}"
        )
    };
    check("cs_5_0", &shader('y'), expect![]);
    check("cs_5_0", &shader('x'), expect!["a(1,73): error X3663: thread sync operation found in varying flow control"]);
}

#[test]
fn a_kept_loop_cannot_store_to_a_lane() {
    check(
        "ps_5_0",
        "float4 main(float4 a : A) : SV_Target { [loop] for (int i = 0; i < 4; ++i) a[i] *= a.x; return a; }",
        expect![
            "a(1,76): error X3531: can't unroll loops marked with loop attribute: array reference cannot be used as an l-value; not natively addressable (--relaxed allows it)"
        ],
    );
}

#[test]
fn literals_have_32_bits() {
    let shader = |literal| format!("float main() : SV_Target {{ return {literal}; }}");
    check("ps_5_0", &shader("4294967295"), expect![]);
    check(
        "ps_5_0",
        &shader("4294967296"),
        expect![
            "a(1,35): error X3000: syntax error: unexpected token '4294967296', expected a well-formed number of 32 bits"
        ],
    );
    check(
        "ps_5_0",
        &shader("1ll"),
        expect!["a(1,35): error X3000: syntax error: unexpected token '1ll', expected a well-formed number of 32 bits"],
    );
    check(
        "ps_5_0",
        &shader("2f"),
        expect!["a(1,35): error X3000: syntax error: unexpected token '2f', expected a well-formed number of 32 bits"],
    );
    check(
        "ps_3_0",
        "float4 main() : COLOR { uint x = 3000000000 + 3000000000; return x; }",
        expect![
            "a(1,34): error X3548: before shader model 4 and at level 9, uints can only be used with known-positive values (--relaxed allows it)"
        ],
    );
}

#[test]
fn a_method_cannot_write_to_a_uniform() {
    let text = "struct S { float x; float next() { return ++x; } } s; float main() : SV_Target { return s.next(); }";
    check(
        "ps_5_0",
        text,
        expect![[r#"
            a(1,45): error X3547: a method cannot write to a uniform: copy that to a local first
            a(1,91): note: in 'next', which is called here"#]],
    );
}

#[test]
fn overloads_of_equal_cost_are_ambiguous() {
    let text = "int f(int x) { return 1; } int f(uint x) { return 2; } float main() : SV_Target { return f(1); }";
    check(
        "ps_5_0",
        text,
        expect![[r#"
        a(1,90): error X3067: 'f': ambiguous function call
        a(1,32): note: one candidate is 'f(uint)'
        a(1,5): note: one candidate is 'f(int)'"#]],
    );
}

#[test]
fn an_attribute_with_the_wrong_arguments_is_ignored() {
    let text = "int n; float main() : SV_Target { float x = 1; [unroll(1, 2)] while (x < n) x *= 2; return x; }";
    check(
        "ps_5_0",
        text,
        expect!["a(1,49): warning X3554: attribute unroll has the wrong number of arguments, and is ignored"],
    );
}

#[test]
fn only_a_function_that_is_called_must_return() {
    check("ps_5_0", "float f() {} float main() : SV_Target { return 1; }", expect![]);
    check(
        "ps_5_0",
        "float f() {} float main() : SV_Target { return f(); }",
        expect![[r#"
            a(1,7): error X3507: 'f': not all control paths return a value
            a(1,48): note: in 'f', which is called here"#]],
    );
}

#[test]
fn doubles_have_no_remainder() {
    check(
        "ps_5_0",
        "double d; float main() : SV_Target { return (float)(d % 1); }",
        expect!["a(1,55): error X3684: modulo cannot be used with doubles, cast to float first"],
    );
}

#[test]
fn any_use_of_an_element_past_the_end_bounds_a_loop() {
    let each = |body| format!("float4 sum = 0; [unroll] for (int i = 0; i < n; ++i) {body};");
    let atomic = each("InterlockedAdd(counts[i], 1)");
    let text = format!("int n; groupshared uint counts[3]; [numthreads(1, 1, 1)] void main() {{ {atomic} }}");
    check("cs_5_0", &text, expect![]);
    for (profile, body) in [("ps_5_0", "sum += EvaluateAttributeCentroid(p[i])"), ("ps_3_0", "sum += tex2D(s[i], 0)")] {
        let body = each(body);
        let text =
            format!("int n; sampler s[3]; float4 main(float4 p[3] : TEXCOORD) : SV_Target {{ {body} return sum; }}");
        check(profile, &text, expect![]);
    }
}

#[test]
fn an_array_varies_once_a_varying_value_is_stored_in_it() {
    check(
        "cs_5_0",
        "uint k, n; [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {
            uint a[2] = { 0, 0 }; a[k] = i; if (a[n]) GroupMemoryBarrierWithGroupSync(); }",
        expect!["a(2,55): error X3663: thread sync operation found in varying flow control"],
    );
}

#[test]
fn a_call_through_an_interface_is_recursive_only_if_its_instance_is() {
    let shader = |result| {
        format!(
            "interface I {{ float f(); }}; float call(I i) {{ return i.f(); }}
            class Leaf : I {{ float v; float f() {{ return v; }} }};
            class Twice : I {{ Leaf leaf; float f() {{ return 2 * call(leaf); }} }};
            Twice twice; float main() : SV_Target {{ return {result}; }}"
        )
    };
    check("ps_5_0", &shader("twice.f() + call(twice.leaf)"), expect![]);
    check(
        "ps_5_0",
        &shader("call(twice)"),
        expect![[r#"
            a(3,65): error X3500: 'call': recursive functions not allowed in ps_5_0
            a(1,56): note: in 'f', which is called here
            a(4,60): note: in 'call', which is called here"#]],
    );
}

#[test]
fn an_error_names_the_nul_that_cut_the_source_short() {
    check(
        "ps_5_0",
        "float a;\n \0 float main() : SV_Target { return a; }",
        expect![[r#"
        error X3501: 'main': entrypoint not found
        a(2,2): note: a NUL byte ends the file here"#]],
    );
    check("ps_5_0", "float main() : SV_Target { return 1; }\0 anything", expect![]);
}

#[test]
fn a_faulty_arm_among_literals_is_one_error() {
    let text = "float4 main(uint n : N) : SV_Target { return n == 1 ? -1 : n == 2 ? missing : -1; }";
    let options = hlslc::Options::new("ps_5_0".parse().unwrap());
    let error = hlslc::compile(hlslc::Source::new("a", text), &options).unwrap_err();
    assert_eq!(error.to_string(), "a(1,69): error X3004: undeclared identifier 'missing'");
}

#[test]
fn model_4_reads_no_double_from_an_array() {
    check(
        "ps_4_0",
        "double a[2]; float main() : SV_Target { return (float)a[0]; }",
        expect!["a(1,55): error X3651: ps_4_0 does not support doubles"],
    );
}

#[test]
fn a_variable_hides_no_function() {
    let text = "float twice(float x) { return x + x; }
                float main(float sign : S) : SV_Target { float twice = sign(sign); return twice(twice); }";
    check("ps_5_0", text, expect![""]);
}

#[test]
fn a_static_state_needs_a_value_or_a_block() {
    check(
        "fx_4_0",
        "static BlendState a; static RasterizerState b { CullMode = None; };",
        expect![
            "a(1,19): error X3007: 'a': a static string or object of an effect needs an initializer (--relaxed allows it)"
        ],
    );
}
