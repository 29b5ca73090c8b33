//! Libraries and the shaders that are linked from them. A linked shader must do what the same source does when it is
//! compiled whole.

use std::sync::Arc;

use expect_test::{Expect, expect};
use hlslc::{Options, Source};
use hlslc_bytecode::dxbc::{Library, Shader};
use hlslc_container::{Chunk, Container};
use hlslc_diagnostics::Diagnostic;
use hlslc_diff::Verdict;
use hlslc_interface::RegisterClass::{Sampler, Texture, View};
use hlslc_interface::{Parameter, Scalar, Type, TypeClass};
use hlslc_link::Source::{Name, Register};
use hlslc_link::{ClipPlanes, Graph, Instance, NodeId, Port, Refusal};

fn compile(text: &str, profile: &str) -> Result<hlslc::Output, hlslc::Error> {
    hlslc::compile(Source::new("a.hlsl", text), &Options::new(profile.parse().unwrap()))
}

fn library(text: &str, profile: &str) -> Arc<Library> {
    Arc::new(Library::read(&compile(text, profile).unwrap().bytes).unwrap())
}

/// A vector of floats, or with `rows` above 1 a column-major matrix.
fn floats(rows: u32, columns: u32, name: &str, semantic: &str) -> Parameter {
    let class = if rows > 1 { TypeClass::ColumnMajorMatrix } else { TypeClass::Vector };
    let ty = Type { scalar: Scalar::Float, class, rows, columns, ..Type::default() };
    Parameter::new(name.into(), Some(semantic.into()), ty, None)
}

fn at(node: NodeId, parameter: i32) -> Port {
    Port { node, parameter }
}

/// Passes one `float4` through some functions, each with its namespace.
fn chain(calls: &[(&str, &Library, &str)], output: &str) -> Graph {
    let mut graph = Graph::default();
    let mut last = at(graph.set_inputs(vec![floats(1, 4, "c", "C")]).unwrap(), 0);
    for (namespace, library, name) in calls {
        let call = graph.call(namespace, library, name).unwrap();
        graph.pass(std::mem::replace(&mut last, at(call, -1)), at(call, 0), [None; 2]).unwrap();
    }
    let outputs = graph.set_outputs(vec![floats(1, 4, "o", output)]).unwrap();
    graph.pass(last, at(outputs, 0), [None; 2]).unwrap();
    graph
}

fn link(graph: &Graph, instances: &[Instance], profile: &str) -> Result<Vec<u8>, Diagnostic> {
    hlslc_link::link(graph, instances, &ClipPlanes::default(), hlslc_link::target(profile)?)
}

#[track_caller]
fn assert_alike(linked: &[u8], whole: &str, profile: &str) {
    let verdict = hlslc_diff::compare(&compile(whole, profile).unwrap().bytes, linked);
    assert!(matches!(verdict, Verdict::Same { .. }), "{profile}: {verdict}");
}

#[test]
fn a_listing_has_the_registers_of_each_parameter() {
    let text = "export void f(float3x2 m : M, inout int2 i, out row_major float2x3 r) { r = m._22; i++; }";
    let listing = hlslc::disassemble(&compile(text, "lib_4_0").unwrap().bytes).unwrap();
    let lines = listing.lines().filter(|line| line.len() > 2 && !line.contains("hlslc"));
    expect![[r#"
        // Library:  flags 0, 1 functions:
        //   0  f
        // Function parameter signature (return: no, parameters: 3):
        // Name                 SemanticName         In 1st,Num,Mask Out 1st,Num,Mask Type
        // -------------------- -------------------- --------------- ---------------- ------------------------------
        // f                                                                          void
        // m                    M                     v0    2   xyz                   in float3x2
        // i                                          v2    1   xy     o0    1   xy   inout int2
        // r                                                           o1    2   xyz  out row_major float2x3
        lib_4_0
        dcl_input v1.y
        dcl_input v2.xy
        dcl_output o0.xy
        dcl_output o1.xyz
        dcl_output o2.xyz
        iadd o0.xy, v2.xyxx, l(1, 1, 0, 0)
        mov o1.xyz, v1.yyyy
        mov o2.xyz, v1.yyyy
        ret
        // Approximately 4 instruction slots used
    "#]]
    .assert_eq(&lines.map(|line| format!("{}\n", line.trim_end())).collect::<String>());
}

fn check_messages(profile: &str, texts: &[&str], expected: Expect) {
    let said = |text: &&str| compile(text, profile).map_or_else(|error| error.diagnostics, |output| output.warnings);
    expected.assert_eq(&texts.iter().flat_map(said).map(|it| format!("{it}\n")).collect::<String>());
}

#[test]
fn only_functions_of_numbers_are_exported() {
    let texts = [
        "float f() { return 1; }",
        "export float f(float a[2]) { return 1; }",
        "export double f() { return 1; }",
        "export void f(int a) {} export void f(float a) {}",
        "tbuffer T { float t; } export void f() {}",
        "interface I {}; export void f() {}",
        "float g(); export float f() { return g(); }",
        "export float f(float a) { return EvaluateAttributeCentroid(a); }",
        "float g(); void unreached() { g(); GroupMemoryBarrier(); } export void f() {}",
    ];
    check_messages(
        "lib_5_0",
        &texts,
        expect![[r#"
        error X3501: a library must have at least one exported function
        a.hlsl(1,22): error X3710: 'f': 'a' must be a scalar, a vector or a matrix, as the function is exported
        a.hlsl(1,15): error X3717: 'f': 'f' cannot be a double, as the function is exported: pass it as two uints
        a.hlsl(1,37): error X3718: 'f': exported functions cannot be overloaded
        a.hlsl(1,19): error X3715: 't': a library cannot have a tbuffer
        a.hlsl(1,1): error X3716: a library cannot have interfaces
        a.hlsl(1,38): error X3510: 'g': function missing implementation
        a.hlsl(1,34): error X8000: a library's function cannot interpolate its parameters anew
    "#]],
    );
}

#[test]
fn a_level_9_function_need_suit_only_one_stage() {
    let text = "Texture2D t; SamplerState s; export float4 f(float2 uv) { return t.Sample(s, uv); }";
    check_messages(
        "lib_4_0_level_9_1",
        &[text],
        expect![[r#"
            a.hlsl(1,68): warning X3208: 'f' cannot be linked into a level 9 vertex shader: vs_4_0_level_9_1 does not support texture lookups
        "#]],
    );
    check_messages("lib_4_0_level_9_1_ps_only", &[text], expect![""]);
    assert!(compile(text, "lib_4_0_level_9_1_vs_only").is_err());
}

#[test]
fn a_resource_has_one_register_in_a_whole_library() {
    let text = "Texture2D a, b, c : register(t1); export float4 f() { return b[0 .xx]; }
                export float4 g() { return a[0 .xx] + b[0 .xx]; }";
    let library = library(text, "lib_5_0");
    let bound = library.functions.iter().flat_map(|it| &it.shader.reflection.as_ref().unwrap().resources);
    let bound: Vec<_> = bound.map(|it| (&*it.resource.name, it.binding.register)).collect();
    assert_eq!(bound, [("b", 0), ("b", 0), ("a", 2)]);
}

#[test]
fn calls_of_two_libraries_share_a_buffer_and_move_their_textures() {
    let tint = "export float4 tint(float4 c) { if (c.x > c.y) return c * k; return lerp(c.wzyx, k, c.z); }";
    let fetch = "export float4 fetch(float4 c) { clip(c.w); return t.Sample(s, c.xy) * pow(abs(c.z), gain); }";
    let whole = format!(
        "cbuffer A : register(b1) {{ float4 k : packoffset(c0); float gain : packoffset(c2); }}
         Texture2D t : register(t5); SamplerState s : register(s2); {tint} {fetch}
         float4 main(float4 c : C) : SV_Target {{ return tint(fetch(tint(c))); }}"
    );
    for model in ["5_0", "4_0", "4_0_level_9_1", "4_0_level_9_3"] {
        let first = library(&format!("cbuffer A {{ float4 k; }} {tint}"), &format!("lib_{model}"));
        let second = library(&format!("float gain; Texture2D t; SamplerState s; {fetch}"), &format!("lib_{model}"));
        let graph = chain(&[("", &first, "tint"), ("two", &second, "fetch"), ("", &first, "tint")], "SV_Target");
        let mut instances = [Instance::new(first, ""), Instance::new(second, "two")];
        instances[0].bind_buffer(Register(0), 1, 0).unwrap();
        instances[1].bind_buffer(Name("$Globals"), 1, 32).unwrap();
        instances[1].bind([Texture; 2], Name("t"), 5, 1).unwrap();
        instances[1].bind([Sampler; 2], Register(0), 2, 1).unwrap();
        let profile = &format!("ps_{model}");
        assert_alike(&link(&graph, &instances, profile).unwrap(), &whole, profile);
    }
}

#[test]
fn matrices_swizzles_and_loops_pass_through_a_vertex_shader() {
    let text = "cbuffer C { int trips; bool on; float4 all[4]; }
        export float4 f(float4 p, inout float3x2 m, out float2 q) {
            for (int i = 0; i < trips; i++) p = p * 0.5 + 1;
            m *= 2; q = on ? m[2] : p.xy;
            return p + all[(int)abs(p.x) % 4];
        }";
    let whole = format!(
        "{text} void main(float2 a : A, float3x2 m : M, out float4 o : SV_Position, out float3x2 n : N, out float2 t : T) {{
            float2 q; o = f(a.yxxx, m, q); n = m; t = q.yx; }}"
    );
    for model in ["5_0", "4_0_level_9_1"] {
        let (library, mut graph) = (library(text, &format!("lib_{model}")), Graph::default());
        let inputs = graph.set_inputs(vec![floats(1, 2, "a", "A"), floats(3, 2, "m", "M")]).unwrap();
        let call = graph.call("", &library, "f").unwrap();
        let outputs = vec![floats(1, 4, "o", "SV_Position"), floats(3, 2, "n", "N"), floats(1, 2, "t", "T")];
        let outputs = graph.set_outputs(outputs).unwrap();
        graph.pass(at(inputs, 0), at(call, 0), [None, Some("yx")]).unwrap();
        graph.pass(at(inputs, 0), at(call, 0), [Some("rr"), Some("ba")]).unwrap();
        graph.pass(at(inputs, 1), at(call, 1), [None; 2]).unwrap();
        graph.pass(at(call, -1), at(outputs, 0), [None; 2]).unwrap();
        graph.pass(at(call, 1), at(outputs, 1), [None; 2]).unwrap();
        graph.pass(at(call, 2), at(outputs, 2), [Some("yx"), None]).unwrap();
        expect![[r#"
            float4 f(in float4 p, inout float3x2 m, out float2 q);

            void main(in float2 a : A, in float3x2 m : M, out float4 o : SV_Position, out float3x2 n : N, out float2 t : T)
            {
                float4 f_n1_0;
                float4 f_n1_1;
                f_n1_1.xy = a.yx;
                f_n1_1.zw = a.xx;
                float3x2 f_n1_2;
                f_n1_2 = m;
                float2 f_n1_3;
                f_n1_0 = ::f(f_n1_1, f_n1_2, f_n1_3);
                o = f_n1_0;
                n = f_n1_2;
                t = f_n1_3.yx;
            }
        "#]].assert_eq(&hlslc_link::hlsl(&graph));
        let mut instance = Instance::new(library, "");
        instance.bind_buffer(Name("C"), 0, 0).unwrap();
        let profile = &format!("vs_{model}");
        assert_alike(&link(&graph, &[instance], profile).unwrap(), &whole, profile);
    }
}

#[test]
fn a_buffer_that_is_bound_as_a_view_sees_what_is_stored_there() {
    let whole = "RWByteAddressBuffer u : register(u1); RWBuffer<float> b : register(u2);
        float4 main(float4 c : C) : SV_Target { uint n = u.Load(0) + 1; u.Store(0, n); return c + u.Load(0) + b[1]; }";
    let text = "RWByteAddressBuffer u; ByteAddressBuffer r; Buffer<float> b;
        export float4 f(float4 c) { u.Store(0, r.Load(0) + 1); return c; }
        export float4 g(float4 c) { return c + r.Load(0) + b[1]; }";
    let library = library(text, "lib_5_0");
    let graph = chain(&[("", &library, "f"), ("", &library, "g")], "SV_Target");
    let mut instance = Instance::new(library, "");
    instance.bind([View; 2], Name("u"), 1, 1).unwrap();
    instance.bind([Texture, View], Register(0), 1, 2).unwrap();
    assert_alike(&link(&graph, &[instance], "ps_5_0").unwrap(), whole, "ps_5_0");
}

#[test]
fn linking_at_level_9_adds_no_instruction() {
    let slots = |shader: &[u8]| Shader::read(shader).unwrap().level9.unwrap().shader.instructions.len();
    for body in
        ["sin(c.x)", "cos(c.x * 1000)", "pow(c.x, c.y)", "rsqrt(c.x)", "lerp(c, c * c, c.x)", "c.x >= 0 ? c : c.y"]
    {
        let library = library(&format!("export float4 f(float4 c) {{ return {body}; }}"), "lib_4_0_level_9_1_ps_only");
        let (graph, before) = (chain(&[("", &library, "f")], "SV_Target"), slots(&library.functions[0].bytes));
        assert_eq!(slots(&link(&graph, &[Instance::new(library, "")], "ps_4_0_level_9_1").unwrap()), before, "{body}");
    }
}

#[test]
fn clip_planes_are_those_of_the_attribute() {
    let whole = "cbuffer P : register(b2) { float4 a : packoffset(c3); }
        [clipplanes(a)] float4 main(float4 c : C) : SV_Position { return c; }";
    let mut planes = ClipPlanes::default();
    planes.add(2, 3).unwrap();
    assert_eq!([planes.add(2, 3), planes.add(15, 0)].map(|it| it.unwrap_err().code.0), [9222; 2]);
    for profile in ["vs_5_0", "vs_4_0_level_9_1"] {
        let linked = hlslc_link::link(&chain(&[], "SV_Position"), &[], &planes, hlslc_link::target(profile).unwrap());
        assert_alike(&linked.unwrap(), whole, profile);
    }
}

#[test]
fn a_register_is_bound_once_and_within_its_file() {
    let text = "Texture2D t : register(t3); float4 k; export float4 f(float4 c) { return t[c.xy] * k; }";
    let mut instance = Instance::new(library(text, "lib_5_0"), "");
    assert_eq!(instance.bind([Texture; 2], Name("none"), 0, 1), Err(Refusal::Unused));
    assert_eq!(instance.bind([Texture; 2], Register(3), 127, 2), Err(Refusal::Invalid));
    assert_eq!(instance.bind([Texture; 2], Register(2), 0, 2), Err(Refusal::Unused));
    assert_eq!(instance.bind([Texture; 2], Name("t"), 0, 1), Err(Refusal::Invalid));
    assert_eq!(instance.bind_buffer(Register(0), 0, 4), Err(Refusal::Invalid));
}

#[test]
fn a_graph_refuses_what_cannot_pass() {
    let library = library("export int f(float2 a, out float b, int c, float2x2 m) { b = 1; return c; }", "lib_5_0");
    let mut graph = Graph::default();
    let inputs = graph.set_inputs(vec![floats(1, 1, "x", "X"), floats(2, 2, "m", "M")]).unwrap();
    let call = graph.call("", &library, "f").unwrap();
    graph.pass(at(inputs, 0), at(call, 0), [None, Some("x")]).unwrap();
    let refusals = [
        (at(inputs, -1), at(call, 0), [None; 2]),
        (at(inputs, 0), at(call, 4), [None; 2]),
        (at(call, 1), at(call, 0), [None; 2]),
        (at(inputs, 0), at(call, 1), [None; 2]),
        (at(inputs, 0), at(call, 2), [None; 2]),
        (at(inputs, 0), at(call, 0), [None; 2]),
        (at(inputs, 0), at(call, 0), [Some("xx"), None]),
        (at(inputs, 0), at(call, 0), [Some("y"), None]),
        (at(inputs, 0), at(call, 0), [Some("xr"), None]),
        (at(inputs, 1), at(call, 3), [Some("x"), None]),
    ];
    let codes = refusals.map(|(from, to, swizzles)| graph.pass(from, to, swizzles).unwrap_err().code.0);
    assert_eq!(codes, [9008, 9009, 9010, 9012, 9012, 9012, 9027, 9000, 9028, 9000]);
    assert_eq!(graph.review().unwrap().len(), 3);
}

#[test]
fn the_linker_refuses_what_cannot_run() {
    let text = "float4 k; export float4 f(float4 c) { return c * k; } export float4 d(float4 c) { return ddx(c); }";
    let (new, old) = (library(text, "lib_5_0"), library(text, "lib_4_0"));
    let refusal = |library: &Arc<Library>, call: (&str, &str), output, profile| {
        let graph = chain(&[(call.0, library, call.1)], output);
        link(&graph, &[Instance::new(Arc::clone(library), "")], profile).unwrap_err().code.0
    };
    assert_eq!(refusal(&new, ("", "d"), "SV_Target", "ps_5_1"), 9200);
    assert_eq!(refusal(&new, ("other", "d"), "SV_Target", "ps_5_0"), 9201);
    assert_eq!(refusal(&new, ("", "f"), "SV_Target", "ps_5_0"), 9210);
    assert_eq!(refusal(&new, ("", "d"), "SV_Target", "ps_4_0"), 9211);
    assert_eq!(refusal(&new, ("", "d"), "SV_Position", "vs_5_0"), 9211);
    assert_eq!(refusal(&new, ("", "d"), "COLOR", "ps_5_0"), 9213);
    assert_eq!(refusal(&old, ("", "d"), "SV_Target", "ps_4_0_level_9_3"), 9216);
}

#[test]
fn each_call_has_its_own_arrays_and_returns_from_loops() {
    let text = "static const float steps[3] = {1, 4, 9}, falls[2] = {7, 5};
        export float4 f(float4 c) { float a[4] = {c}; a[c.x > 1] = steps[(uint)c.y % 3]; return a[(uint)c.z & 3] + c; }
        export float4 g(float4 c) {
            [loop] for (int i = 0; i < 5; i++) { if (c.x > c.y) return c * falls[i & 1]; c.x += 0.25; }
            return c.wzyx;
        }";
    let library = library(text, "lib_4_1");
    let graph = chain(&["g", "f", "g", "f"].map(|name| ("", &*library, name)), "SV_Target");
    let whole = format!("{text} float4 main(float4 c : C) : SV_Target {{ return f(g(f(g(c)))); }}");
    assert_alike(&link(&graph, &[Instance::new(library, "")], "ps_5_0").unwrap(), &whole, "ps_5_0");
}

/// Links `f` of a library that has no resources, and checks it against the same source compiled whole.
#[track_caller]
fn link_alone(text: &str, profile: &str) -> Vec<u8> {
    let (stage, model) = profile.split_once('_').unwrap();
    let output = if stage == "vs" { "SV_Position" } else { "SV_Target" };
    let library = library(text, &format!("lib_{model}"));
    let graph = chain(&[("", &library, "f")], output);
    let linked = link(&graph, &[Instance::new(library, "")], profile).unwrap();
    assert_alike(&linked, &format!("{text} float4 main(float4 c : C) : {output} {{ return f(c); }}"), profile);
    linked
}

#[test]
fn arithmetic_keeps_its_precision() {
    let text = "export float4 f(float4 c) { min16float4 h = (min16float4)c; return sqrt(abs(h * h.x)) / c; }";
    let listing = hlslc::disassemble(&link_alone(text, "ps_5_0")).unwrap();
    let is_narrow = |opcode| {
        let line = listing.lines().find(|line| line.starts_with(opcode)).unwrap();
        line.split(',').next().unwrap().contains("min16f")
    };
    assert_eq!(["mul", "sqrt", "div"].map(is_narrow), [true, true, false], "{listing}");
}

#[test]
fn level_9_code_that_only_resembles_a_macro_keeps_its_meaning() {
    for body in [
        "[branch] if (floor(c.x) == 0) c.y = 0; else c.y = log(abs(c.z) + 2); return c;",
        "[branch] if (floor(c.x) == 0) c.y = 0; else c.y = log2(abs(c.z) + 2) * frac(c.w); return exp2(c.y);",
        "return float4(sin(c.x), cos(c.y * 3), sin(frac(c.z)), pow(abs(c.x) + 1, -frac(c.w)));",
    ] {
        link_alone(&format!("export float4 f(float4 c) {{ {body} }}"), "vs_4_0_level_9_3");
    }
}

#[test]
fn parameters_may_take_more_registers_than_a_shader_has() {
    let each = |text: &str| (0..9).map(|it| text.replace('#', &it.to_string())).collect::<String>();
    let text = format!(
        "export void f(float4 c {}) {{ {} }} export float4 g(float4 c {}) {{ return m8[(uint)c.x & 3]; }}",
        each(", out row_major float4x4 m#"),
        each("m# = float4x4(c, c.wzyx, c + #, -c);"),
        each(", row_major float4x4 m#"),
    );
    let (library, mut graph) = (library(&text, "lib_5_0"), Graph::default());
    let inputs = graph.set_inputs(vec![floats(1, 4, "c", "C")]).unwrap();
    let [f, g] = ["f", "g"].map(|name| graph.call("", &library, name).unwrap());
    let outputs = graph.set_outputs(vec![floats(1, 4, "o", "SV_Target")]).unwrap();
    for (from, to) in
        [(at(inputs, 0), at(f, 0)), (at(inputs, 0), at(g, 0)), (at(f, 9), at(g, 9)), (at(g, -1), at(outputs, 0))]
    {
        graph.pass(from, to, [None; 2]).unwrap();
    }
    let whole = "float4 main(float4 c : C) : SV_Target { return float4x4(c, c.wzyx, c + 8, -c)[(uint)c.x & 3]; }";
    assert_alike(&link(&graph, &[Instance::new(library, "")], "ps_5_0").unwrap(), whole, "ps_5_0");
}

#[test]
fn calls_share_their_tables_and_are_bounded_in_sum() {
    let numbers: String = (0..2100).map(|it| format!("{it},")).collect();
    let text =
        format!("static const float t[] = {{{numbers}}}; export float4 f(float4 c) {{ return t[(uint)c.x] + c; }}");
    let library = library(&text, "lib_5_0");
    let instances = [Instance::new(Arc::clone(&library), "")];
    let linked = |calls| link(&chain(&vec![("", &*library, "f"); calls], "SV_Target"), &instances, "ps_5_0");
    assert!(linked(3).unwrap().len() < linked(1).unwrap().len() + 500);
    assert_eq!(linked(300).unwrap_err().code.0, 9211);
}

#[test]
fn a_vertex_shader_has_no_render_target_to_ask_about() {
    let library = library("export float4 f(float4 c) { return GetRenderTargetSampleCount(); }", "lib_5_0");
    let instances = [Instance::new(Arc::clone(&library), "")];
    let linked = |output, profile| link(&chain(&[("", &library, "f")], output), &instances, profile);
    linked("SV_Target", "ps_5_0").unwrap();
    assert_eq!(linked("SV_Position", "vs_5_0").unwrap_err().code.0, 9211);
}

#[test]
fn a_buffer_cannot_be_moved_past_the_last_register() {
    let library = library("float4 k[9]; export float4 f(float4 c) { return k[8]; }", "lib_5_0");
    let (graph, mut instance) = (chain(&[("", &library, "f")], "SV_Target"), Instance::new(library.clone(), ""));
    instance.bind_buffer(Register(0), 0, 16 * 4088).unwrap();
    assert!(link(&graph, &[instance], "ps_5_0").unwrap_err().message.contains("4096"));
}

/// A container with other data in one chunk.
fn with_chunk(container: &Container<'_>, position: usize, data: &[u8]) -> Vec<u8> {
    let mut chunks = container.chunks.clone();
    chunks[position] = Chunk { data, ..chunks[position] };
    Container { chunks }.to_bytes()
}

#[test]
fn a_damaged_library_is_refused_or_linked() {
    let text = "struct S { int n; float2 v[2]; }; S k; Texture2D t; SamplerState s;
        export float4 f(float4 c) { return t.Sample(s, c.xy + k.v[1]) * k.n; }";
    let bytes = compile(text, "lib_4_0_level_9_1_ps_only").unwrap().bytes;
    let outer = Container::read(&bytes).unwrap();
    let (inner, mut outcomes) = (Container::read(outer.chunks[0].data).unwrap(), [0; 2]);
    for (position, chunk) in inner.chunks.iter().enumerate() {
        for (byte, bits) in (0..chunk.data.len()).step_by(3).flat_map(|byte| [(byte, 0x1), (byte, 0xf0)]) {
            let mut data = chunk.data.to_vec();
            data[byte] ^= bits;
            let Ok(library) = Library::read(&with_chunk(&outer, 0, &with_chunk(&inner, position, &data))) else {
                continue;
            };
            let (mut graph, name) = (Graph::default(), library.functions[0].prototype().name());
            let nodes =
                [graph.set_inputs(vec![floats(1, 4, "c", "C")]), graph.call("", &library, name)].map(Result::unwrap);
            let outputs = graph.set_outputs(vec![floats(1, 4, "o", "SV_Target")]).unwrap();
            _ = graph.pass(at(nodes[0], 0), at(nodes[1], 0), [None; 2]);
            _ = graph.pass(at(nodes[1], -1), at(outputs, 0), [None; 2]);
            let mut instance = Instance::new(Arc::new(library), "");
            _ = instance.bind_buffer(Register(0), 0, 16);
            _ = [Texture, Sampler].map(|class| instance.bind([class; 2], Register(0), 0, 16));
            outcomes[usize::from(link(&graph, &[instance], "ps_4_0_level_9_1").is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 10), "{outcomes:?}");
}
