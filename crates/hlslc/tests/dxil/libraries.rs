//! Libraries: their symbols, how values pass, their resources and their subobjects.

use hlslc::{Linkage, Options};

use crate::{assert_refused, listing, options};

/// The lines of a listing that start with `start`.
fn lines(options: &Options, text: &str, start: &str) -> Vec<String> {
    listing(options, text).lines().filter(|line| line.starts_with(start)).map(String::from).collect()
}

fn symbols(options: &Options, text: &str) -> Vec<String> {
    let symbol = |line: &String| {
        line.split_once('@').unwrap().1.split('(').next().unwrap().trim_matches('"').replace("\\01", "")
    };
    lines(options, text, "define").iter().map(symbol).collect()
}

const MIXED: &str = r#"
    static float hidden(float x) { return x; }
    float plain(float x) { return hidden(x); }
    namespace N { export int2 pair(uint a, inout bool b) { return a; } }
    [shader("raygeneration")] void trace() {}
    [shader("compute")] [numthreads(1, 1, 1)] void fill() {}"#;

#[test]
fn a_library_has_its_shaders_and_what_it_exports() {
    const PAIR: &str = "?pair@N@@YA?AV?$vector@H$01@@IAIA_N@Z";
    let mut options = options("lib_6_3");
    assert_eq!(symbols(&options, MIXED), [PAIR, "?trace@@YAXXZ", "fill"]);
    options.default_linkage = Linkage::External;
    assert_eq!(symbols(&options, MIXED), ["?plain@@YAMM@Z", PAIR, "?trace@@YAXXZ", "fill"]);
    options.exports_shaders_only = true;
    assert_eq!(symbols(&options, MIXED), ["?trace@@YAXXZ", "fill"]);
}

#[test]
fn exports_choose_rename_and_copy() {
    let mut options = options("lib_6_3");
    options.exports =
        [("a", "trace"), ("b", "trace"), ("clear", "fill")].map(|(new, own)| (new.into(), own.into())).into();
    assert_eq!(symbols(&options, MIXED), ["?a@@YAXXZ", "?b@@YAXXZ", "clear"]);
    for (export, reason) in [(("a", "nothing"), "no function"), (("a", "trace"), "two functions")] {
        options.exports = vec![("a".into(), "trace".into()), (export.0.into(), export.1.into())];
        let error = hlslc::compile(hlslc::Source::new("a.hlsl", MIXED), &options).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn numbers_pass_as_values_and_all_else_by_address() {
    let text = "struct S { bool b; float2x3 m; }; export S f(bool2 a, float2x3 m, out bool b, float c[2]) { b = a.x; return (S)0; }";
    let line = lines(&options("lib_6_3"), text, "define").remove(0);
    assert!(
        line.starts_with("define void")
            && line.ends_with("(%struct.S*, <2 x i1>, %class.matrix.float.2.3, i32*, [2 x float]*) {"),
        "{line}"
    );
    assert_eq!(lines(&options("lib_6_3"), text, "%struct.S"), ["%struct.S = type { i32, %class.matrix.float.2.3 }"]);
}

#[test]
fn a_matrix_is_rows_as_a_value_and_has_its_majority_in_memory() {
    let lane = |parameter: &str| {
        let text = format!("export float f({parameter} m) {{ return m[0][1]; }}");
        let code = listing(&options("lib_6_3"), &text);
        code.lines().find(|line| line.contains("extractelement")).unwrap().chars().last().unwrap()
    };
    assert_eq!(["float2x3", "inout float2x3", "inout row_major float2x3"].map(lane), ['1', '2', '1']);
}

#[test]
fn members_share_resources_which_stay_unbound_without_a_space() {
    let text = "RWStructuredBuffer<int> b; Texture2D<float> t : register(t3); cbuffer C { float x, y, z; }
        export float f() { return b[0] + x; } export float g() { return b.IncrementCounter() + t[0..xx] + z; }";
    let mut options = options("lib_6_3");
    let places = |options: &Options| {
        let bindings = crate::reflect(options, text).bindings;
        bindings.iter().map(|it| format!("{} {}", it.name, it.register as i32)).collect::<Vec<_>>()
    };
    assert_eq!(places(&options), ["t 3", "b -1", "C -1"]);
    assert!(listing(&options, text).contains("r/w+cnt"));
    assert!(crate::reflect(&options, text).buffers[1].variables.iter().map(|it| it.is_used).eq([true, false, true]));
    assert_eq!(lines(&options, text, "@\"\\01?b@@3V?$RWStructuredBuffer@H@@A\"").len(), 1);
    options.dxil.binding_space = Some(0);
    assert_eq!(places(&options), ["t 3", "b 0", "C 0"]);
}

#[test]
fn functions_share_one_groupshared_variable() {
    let text = "groupshared float a, b; export void f() { b = 1; } export float g() { return a + b; }";
    assert_eq!(lines(&options("lib_6_3"), text, "@shared").len(), 2);
}

#[test]
fn subobjects_are_kept() {
    let text = r#"LocalRootSignature local = { "CBV(b0)" }; SubobjectToExportsAssociation tie = { "local", "a;b" };
        RaytracingShaderConfig sizes = { 4 * 4, sizeof(float2) }; ProceduralPrimitiveHitGroup group = { "", "hit", "meet" };"#;
    assert_eq!(
        lines(&options("lib_6_3"), text, ";  "),
        [
            ";  LocalRootSignature local = { <48 bytes> };",
            r#";  SubobjectToExportsAssociation tie = { "local", { "a", "b" }  };"#,
            ";  RaytracingShaderConfig sizes = { MaxPayloadSizeInBytes = 16, MaxAttributeSizeInBytes = 8 };",
            r#";  HitGroup group = { HitGroupType = ProceduralPrimitive, Anyhit = "", Closesthit = "hit", Intersection = "meet" };"#,
        ]
    );
}

fn miss(fields: &str) -> String {
    format!("struct [raypayload] P {{ {fields} }}; [shader(\"miss\")] void f(inout P p) {{}}")
}

#[test]
fn the_qualifiers_of_a_payload_count_from_model_6_7() {
    let text = miss("int a : write(miss) : read(caller);");
    assert!(listing(&options("lib_6_7"), &text).contains("!{i32 0, i32 513}"));
    assert!(!listing(&options("lib_6_6"), &text).contains("PayloadAnnotations"));
    assert_refused(
        "lib_6_7",
        &[
            ("struct P { int a; }; [shader(\"miss\")] void f(inout P p) {}", "[raypayload]"),
            (&miss("int a;"), "needs read"),
            (&miss("int a : write(miss) : read(anyhit);"), "nothing reads it"),
            (&miss("int a : read(miss);"), "nothing writes it"),
            (&miss("int a : read(pixel);"), "no access"),
        ],
    );
}

#[test]
fn what_no_library_can_hold_is_an_error() {
    assert_refused(
        "lib_6_5",
        &[
            ("export void f(Texture2D t) {}", "only numbers"),
            ("export void f() { discard; }", "pixel shader"),
            ("[shader(\"miss\")] void f(float p) {}", "'inout' struct"),
            ("[shader(\"raygeneration\")] void f() { IgnoreHit(); }", "anyhit"),
            ("[shader(\"pixel\")] float f(Buffer<float> a) : SV_Target { return a[0]; }", "uniform parameter"),
            ("RaytracingShaderConfig a = { 1 };", "2 constant numbers"),
            ("void f() { RaytracingPipelineConfig a = { 1 }; }", "subobject"),
            ("GlobalRootSignature a = { \"RootFlags(LOCAL_ROOT_SIGNATURE)\" };", "global root signature"),
            ("static int count; export int f() { return ++count; }", "static variable"),
        ],
    );
}
