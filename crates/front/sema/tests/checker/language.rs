//! Each rule of a `Language` decides what it says that it does.

use hlslc_interface::Interface;
use hlslc_sema::{Options, describe};
use hlslc_target::Language;

use crate::Checked;
use crate::print::Printer;

/// The typed body of `main`, the resources, the effect and the diagnostics.
fn outcome(source: &str, options: Options) -> String {
    let source = if source.contains("main(") { source.to_owned() } else { format!("{source} void main() {{}}") };
    crate::run(&source, options, |Checked { program, names, entry }, _| {
        let mut text = String::new();
        Printer { program, names }.block(program[entry.function].body.unwrap(), 0, &mut text);
        let mut interface = Interface::new(options.profile);
        program.buffers.iter().for_each(|buffer| _ = describe::buffer(program, names, buffer, &mut interface));
        program.variables.ids().for_each(|id| _ = describe::resources(program, names, id, &mut interface));
        for it in interface.resources.iter() {
            text += &format!("{} is number {} at {:?}\n", it.name, it.ordinal.0, it.requested_register);
        }
        let objects = program.variables.iter().filter_map(|variable| program.types.object(variable.ty));
        text + &format!("{:?} {:?}", objects.collect::<Vec<_>>(), program.effect)
    })
}

/// The outcome holds `mark` when the rule has this value, and only then.
#[track_caller]
fn shows(profile: &str, rule: fn(&mut Language) -> &mut bool, value: bool, mark: &str, source: &str) {
    for setting in [value, !value] {
        let mut options = crate::options(profile);
        *rule(&mut options.language) = setting;
        let outcome = outcome(source, options);
        assert_eq!(outcome.contains(mark), setting == value, "with {setting}:\n{outcome}");
    }
}

#[track_caller]
fn allows(rule: fn(&mut Language) -> &mut bool, code: &str, source: &str) {
    shows("ps_5_0", rule, false, code, source);
}

#[track_caller]
fn forbids(rule: fn(&mut Language) -> &mut bool, code: &str, source: &str) {
    shows("ps_5_0", rule, true, code, source);
}

#[test]
fn rules_of_effects() {
    shows("fx_5_0", |it| &mut it.keeps_effects, true, "Annotation {", "int a <int b = 1;>;");
    shows("fx_5_0", |it| &mut it.states_name_numbers, true, "Number(", "int n; technique11 t { pass { A = n; } }");
}

#[test]
fn rules_of_declarations() {
    forbids(|it| &mut it.reserves_buffer_templates, "X3000", "float ConstantBuffer;");
    allows(|it| &mut it.has_vulkan_extensions, "X3000", "SubpassInput s;");
    allows(|it| &mut it.has_bare_spaces, "X3530", "Texture2D t : register(space1);");
    allows(|it| &mut it.has_legacy_samplers, "X3086", "sampler2D s;");
    allows(|it| &mut it.has_half_globals, "X3650", "half h;");
    allows(|it| &mut it.has_objects_in_structs, "X3090", "struct S { Texture2D t; }; S s;");
    allows(|it| &mut it.has_unbounded_arrays, "X3074", "Texture2D all[];");
    allows(|it| &mut it.zero_length_is_unbounded, "X3059", "Texture2D all[0];");
    forbids(|it| &mut it.counts_sampler_states, "X3017", "SamplerState s[2] = { sampler_state {} };");
    forbids(|it| &mut it.warns_of_const_defaults, "X3207", "const float c = 1;");
    let packed = "#pragma pack_matrix(row_major)\nStructuredBuffer<float4x4> b;";
    shows("ps_5_0", |it| &mut it.elements_heed_packing, true, "majority: Row", packed);
}

#[test]
fn a_sum_that_wraps_is_no_uint_wherever_integers_are_floats() {
    for call in ["f(SUM, 0)", "f(SUM.x, 0)", "f(true ? SUM : 1, 0)", "f(SUM, SUM)"] {
        let source =
            format!("#define SUM (3000000000 + 3000000000)\nvoid f(uint u, int i) {{}} void main() {{ {call}; }}");
        shows("vs_3_0", |it| &mut it.uints_are_floats, true, "X3548", &source);
    }
}

#[test]
fn rules_of_code() {
    allows(|it| &mut it.has_legacy_sampling, "X3523", "sampler s; void main() { tex2D(s, 0); }");
    allows(|it| &mut it.has_vulkan_extensions, "X3088", "Texture2D t; void main() { t.SubpassLoad(); }");
    allows(|it| &mut it.objects_have_length, "X3018", "Texture2D t; void main() { t.Length; }");
    forbids(|it| &mut it.uints_are_floats, "X3548", "void main() { uint u = -1; }");
    allows(|it| &mut it.uniforms_are_writable, "X3025", "float u; void main() { u = 1; }");
    allows(|it| &mut it.casts_are_lvalues, "X3025", "void main() { float f; (int)f = 1; }");
    allows(|it| &mut it.has_partial_typed_stores, "X4596", "RWBuffer<float2> b; void main() { b[0].x = 1; }");
    let load = "struct S { float2x2 m; }; StructuredBuffer<S> b; void main() { b.Load(0); }";
    shows("ps_5_0", |it| &mut it.loads_matrices_by_rows, true, "b.Load(", load);
}

#[test]
fn rules_of_registers() {
    allows(|it| &mut it.mixes_pack_offsets, "X3530", "cbuffer b { float x : packoffset(c0); float y; }");
    allows(|it| &mut it.pack_offsets_straddle, "X3530", "cbuffer b { float2 x : packoffset(c0.w); }");
    forbids(|it| &mut it.checks_buffer_registers, "X3530", "cbuffer b : register(t0) { float x; }");
    forbids(|it| &mut it.checks_object_registers, "X3591", "Texture2D t : register(s0);");
    forbids(|it| &mut it.has_constant_registers, "X3530", "bool b : register(bx);");
    shows("ps_5_0", |it| &mut it.binds_members_first, true, "b is number 3", "cbuffer b { Texture2D t; }");
}

#[test]
fn a_register_for_another_stage_counts_from_model_5_1() {
    for (profile, register) in [("ps_5_0", "at None"), ("ps_5_1", "at Some(7)")] {
        let outcome = outcome("Texture2D t : register(vs, t7);", crate::options(profile));
        assert!(outcome.contains(&format!("t is number 1 {register}")), "{outcome}");
    }
}

#[test]
fn a_group_has_fewer_threads_before_model_5() {
    let source = "[numthreads(769, 1, 1)] void main() {}";
    assert!(outcome(source, crate::options("cs_4_0")).contains("X3655"));
    assert!(!outcome(source, crate::options("cs_5_0")).contains("X3655"));
}
