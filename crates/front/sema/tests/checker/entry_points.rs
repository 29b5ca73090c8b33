//! What is checked of an entry point.

use expect_test::{Expect, expect};

use crate::Checked;

/// Shows the attributes that are set, and whether anything is `precise`.
fn check(profile: &str, source: &str, expected: Expect) {
    expected.assert_eq(&crate::run(source, crate::options(profile), |Checked { program, names, entry }, _| {
        let attributes = &entry.attributes;
        let facts = [
            attributes.thread_group_size.map(|size| format!("threads {size:?}")),
            attributes.domain.map(|domain| format!("{domain:?}")),
            attributes.partitioning.map(|partitioning| format!("{partitioning:?}")),
            attributes.output_topology.map(|topology| format!("{topology:?}")),
            attributes.output_control_points.map(|count| format!("{count} points")),
            attributes.patch_constant_function.map(|function| names[program[function].name].to_owned()),
            attributes.max_tessellation_factor.map(|factor| format!("at most {factor}")),
            attributes.early_depth_stencil.then(|| "early tests".to_owned()),
            entry.mentions_precise.then(|| "precise".to_owned()),
        ];
        format!("[{}]", facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }));
}

#[test]
fn thread_counts_are_constants_within_the_limits() {
    check(
        "cs_5_0",
        "static const int n = 8; [numthreads(n, n * 2, 2)] void main() {}",
        expect!["[threads [8, 16, 2]]"],
    );
    check(
        "cs_4_0",
        "[numthreads(16, 16, 4)] void main() {}",
        expect![[r#"
            1: Error X3655: attribute 'numthreads' takes three positive literal integers: the last at most 64, and their product at most 768
        "#]],
    );
    check(
        "cs_5_0",
        "void main() {}",
        expect![[r#"
            1: Error X3084: 'main': the entry point must have a 'numthreads' attribute
        "#]],
    );
}

#[test]
fn attributes_of_other_stages_are_ignored() {
    check(
        "ps_5_0",
        "[numthreads(\"no\")] [earlydepthstencil] void main() {}",
        expect![[r#"
        [early tests]1: Warning X3554: unknown attribute numthreads, or attribute invalid for this function
    "#]],
    );
}

#[test]
fn a_hull_shader_names_its_patch_function() {
    let source = |topology: &str| {
        format!(
            "void factors() {{ precise float x; }} [domain(\"tri\")] [partitioning(\"pow2\")] [outputcontrolpoints(3)]
             [outputtopology(\"{topology}\")] [patchconstantfunc(\"factors\")] [maxtessfactor(9.0)] void main() {{}}"
        )
    };
    check(
        "hs_5_0",
        &source("triangle_cw"),
        expect!["[Triangle, PowerOfTwo, TriangleClockwise, 3 points, factors, at most 9, precise]"],
    );
    check(
        "hs_5_0",
        &source("line"),
        expect![[r#"
            2: Error X3657: attribute 'outputtopology' takes lines only for an isoline domain, and triangles only for the others
        "#]],
    );
}

#[test]
fn only_reachable_functions_need_bodies_and_an_end() {
    let library = "void absent(); void ping(); void pong() { ping(); } void ping() { pong(); absent(); }
                   void exact() { precise float x; }";
    check("vs_4_0", &format!("{library} void main() {{}}"), expect!["[]"]);
    check(
        "vs_4_0",
        &format!("{library} void main() {{ ping(); }}"),
        expect![[r#"
        1: Error X3500: 'ping': recursive functions not allowed in vs_4_0
        1: Error X3510: 'absent': function missing implementation
    "#]],
    );
    check(
        "vs_4_0",
        library,
        expect![[r#"
        0: Error X3501: 'main': entrypoint not found
    "#]],
    );
}

#[test]
fn a_long_chain_of_calls_needs_no_deep_stack() {
    let calls: String = (0..5000).map(|n| format!("void f{}() {{ f{n}(); }}", n + 1)).collect();
    check(
        "vs_4_0",
        &format!("void f0() {{ precise float x; }} {calls} void main() {{ f5000(); }}"),
        expect!["[precise]"],
    );
}
