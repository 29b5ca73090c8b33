//! Libraries: several entry points in one module, and the stages of ray tracing.

use hlslc::{Options, Source, SpirvOptions, VulkanVersion};
use spirv::{Decoration, ExecutionModel, Op, StorageClass};

use crate::{compile, count, operands, places, validate};

fn recent(options: &mut SpirvOptions) {
    options.environment = VulkanVersion::V1_2;
}

const PIPELINE: &str = r#"
    RaytracingAccelerationStructure scene : register(t0); RWStructuredBuffer<float> image : register(u1);
    struct P { float3 colour; bool hit; float2x3 m; int2x2 n[2]; }; struct A { float2 at; };
    [shader("raygeneration")] void trace() {
        P p = (P)0; TraceRay(scene, 0, 255, 0, 1, 0, (RayDesc)1, p); CallShader(1, p);
        image[DispatchRaysIndex().x] = p.m[1][2] + p.n[1][0][1] + p.hit;
    }
    [shader("intersection")] void meet() { A a = { ObjectRayOrigin().xy }; if (ReportHit(1, 2, a)) image[0] = RayTCurrent(); }
    [shader("anyhit")] void sift(inout P p, A a) { p.colour.xy = a.at; if (a.at.x > 0) IgnoreHit(); }
    [shader("closesthit")] void shade(inout P p, A a) { p.colour = ObjectToWorld4x3()[3] * image[InstanceID()]; }
    [shader("miss")] void sky(inout P p) { p.hit = false; }
    [shader("callable")] void tint(inout P p) { p.colour = p.colour.zyx; }"#;

#[test]
fn each_stage_is_an_entry_point_and_all_share_the_resources() {
    use ExecutionModel::{AnyHitKHR, CallableKHR, ClosestHitKHR, IntersectionKHR, MissKHR, RayGenerationKHR};
    let models =
        [RayGenerationKHR, IntersectionKHR, AnyHitKHR, ClosestHitKHR, MissKHR, CallableKHR].map(|it| it as u32);
    let dxil =
        hlslc::compile(Source::new("a.hlsl", PIPELINE), &Options::new("lib_6_3".parse().unwrap())).unwrap().bytes;
    let mut settings = SpirvOptions::default();
    recent(&mut settings);
    let translated = hlslc::translate(&dxil, &settings).unwrap().bytes;
    validate(&translated, &settings);
    for module in [compile("lib_6_3", PIPELINE, recent).unwrap(), translated] {
        let mut found = operands(&module, Op::EntryPoint, 0);
        found.sort_unstable();
        assert_eq!(found, models);
        assert_eq!(
            operands(&module, Op::Decorate, 1).iter().filter(|&&it| it == Decoration::Binding as u32).count(),
            2
        );
        assert_eq!(
            [Op::TraceRayKHR, Op::ExecuteCallableKHR, Op::IgnoreIntersectionKHR].map(|op| count(&module, op)),
            [1; 3]
        );
    }
}

#[test]
fn counters_and_heaps_have_one_binding_in_all_entry_points() {
    let text = r#"RWStructuredBuffer<int> a, b;
        [shader("compute")] [numthreads(1, 1, 1)] void f() {
            SamplerState s = SamplerDescriptorHeap[0]; Texture2D t = ResourceDescriptorHeap[1];
            a[b.IncrementCounter()] = t.SampleLevel(s, 0, 0).x;
        }
        [shader("compute")] [numthreads(1, 1, 1)] void g() { Buffer<int> c = ResourceDescriptorHeap[2]; b[a.IncrementCounter()] = c[0]; }"#;
    let module = compile("lib_6_6", text, recent).unwrap();
    let bindings = hlslc::reflect(&module).unwrap().bindings;
    let numbers: Vec<_> = bindings.iter().map(|it| (&it.name[..], it.register)).collect();
    let heap = "ResourceDescriptorHeap";
    let expected = [
        ("a", 0),
        ("b", 1),
        ("counter.var.b", 2),
        ("counter.var.a", 3),
        (heap, 4),
        (heap, 4),
        ("SamplerDescriptorHeap", 5),
    ];
    assert_eq!(numbers, expected, "{}", places(&module));
}

#[test]
fn a_shader_record_has_no_binding() {
    let text = r#"struct R { float a; float b[2]; }; [[vk::shader_record_ext]] ConstantBuffer<R> record; RWBuffer<float> o;
        [shader("raygeneration")] void f() { o[0] = record.b[1]; }"#;
    let module = compile("lib_6_3", text, recent).unwrap();
    assert!(operands(&module, Op::Variable, 2).contains(&(StorageClass::ShaderRecordBufferKHR as u32)));
    assert_eq!(operands(&module, Op::Decorate, 1).iter().filter(|&&it| it == Decoration::Binding as u32).count(), 1);
}

#[test]
fn what_vulkan_lacks_is_an_error() {
    let reports = "struct A { int a; }; struct B { float b; };
        [shader(\"intersection\")] void f() { ReportHit(0, 0, (A)0); ReportHit(0, 0, (B)0); }";
    let cases = [
        ("export void f() {}", "only shaders"),
        ("void f() {}", "[shader]"),
        ("void g(); [shader(\"raygeneration\")] void f() { g(); }", "missing implementation"),
        (reports, "one type"),
        (
            "namespace N { [shader(\"raygeneration\")] void f() {} } [shader(\"raygeneration\")] void f() {}",
            "two functions",
        ),
    ];
    for (text, reason) in cases {
        let error = compile("lib_6_3", text, recent).unwrap_err().to_string();
        assert!(error.contains(reason), "{text}: {error}");
    }
    assert!(compile("lib_6_3", PIPELINE, |_| {}).unwrap_err().to_string().contains("SPIR-V 1.4"));
}
