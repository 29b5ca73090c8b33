//! Which loops and branches stay, and what that means for the constant table.

use crate::listing;

/// The rows of the table of registers, and whether there is a loop.
fn outline(profile: &str, body: &str) -> String {
    let semantic = if profile.starts_with("ps") { "COLOR" } else { "POSITION" };
    let head = "float4 four[4], five[5], many[20]; int n; bool b;";
    let text = format!("{head} float4 main(float4 p : TEXCOORD) : {semantic} {{ {body} return p; }}");
    let listing = listing(profile, &text).unwrap();
    let rows = listing.lines().skip_while(|line| !line.contains("---")).skip(1).take_while(|line| line.len() > 2);
    let rows = rows.map(|row| row.split_whitespace().skip(1).collect::<Vec<_>>().join(" "));
    rows.chain(listing.contains("endrep").then(|| "rep".to_owned())).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_loop_up_to_a_uniform_unrolls_only_if_it_is_short_and_light() {
    let cases = [
        ("p += four[i];", "four c0 4, n c4 1"),
        ("if (p.x > 0) p += four[i];", "four c0 4, n c4 1"),
        ("p += many[i * 5];", "many c0 16, n c16 1"),
        ("p += five[i];", "n i0 1, five c0 5, rep"),
        ("p += four[i] * exp2(p);", "n i0 1, four c0 4, rep"),
    ];
    for profile in ["vs_2_0", "vs_3_0", "ps_3_0"] {
        for (body, expected) in cases {
            assert_eq!(outline(profile, &format!("for (int i = 0; i < n; i++) {body}")), expected, "{profile} {body}");
        }
    }
}

#[test]
fn an_array_takes_registers_as_far_as_its_index_reaches() {
    let cases = [
        ("[loop] for (int i = 5; i >= 2; i--) p += many[i];", "many c0 6, rep"),
        ("[loop] for (int i = 0; i < 6; i++) p += many[i * 2 + 1];", "many c0 12, rep"),
        ("p = many[clamp(n, 0, 3)];", "many c0 4, n c4 1"),
        ("p = many[b];", "many c0 2, b c2 1"),
        ("p = many[n];", "many c0 20, n c20 1"),
    ];
    for profile in ["vs_3_0", "ps_3_0"] {
        for (body, expected) in cases {
            assert_eq!(outline(profile, body), expected, "{profile} {body}");
        }
    }
}

#[test]
fn a_vertex_shader_keeps_a_loop_over_lights() {
    let body = "for (int i = 0; i < 5; i++) p += pow(abs(dot(p, five[i])), five[i].w);";
    assert_eq!(outline("vs_2_0", body), "five c0 5, rep");
}

#[test]
fn a_loop_that_returns_is_still_counted_by_a_register() {
    let body = "for (int i = 0; i < n; i++) { if (p.x > 0) return four[0]; p *= p.yzwx; }";
    assert_eq!(outline("ps_3_0", body), "n i0 1, four c0 1, rep");
}

#[test]
fn a_loop_with_a_gradient_unrolls_to_the_end_of_its_array() {
    assert_eq!(outline("ps_3_0", "for (int i = 0; i < n; i++) p += ddx(p * many[i]);"), "many c0 20, n c20 1");
}

#[test]
fn where_loops_cannot_nest_the_one_with_a_bound_unrolls() {
    let cases = [
        ("for (int i = 0; i < 3; i++) for (int j = 0; j < n; j++) p *= p.x;", "n i0 1, rep"),
        ("for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) p *= four[i];", "n i0 1, four c0 4, n c4 1, rep"),
        ("for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) p *= five[j];", "n i0 1, five c0 5, n c5 1, rep"),
    ];
    for (body, expected) in cases {
        assert_eq!(outline("vs_2_0", body), expected, "{body}");
    }
}

#[test]
fn a_bool_is_in_a_b_register_where_its_branch_is_long() {
    let branch =
        |test: &str, length| outline("vs_3_0", &format!("if ({test}) {{ {} }}", "p = p * p.yzwx + 2;".repeat(length)));
    assert_eq!([branch("b", 24), branch("b", 28), branch("b != false", 28)], ["b c0 1", "b b0 1", "b b0 1"]);
    assert_eq!(branch("b == true", 28), "b c0 1");
    assert_eq!(outline("vs_3_0", "if (b) p = four[n];"), "b b0 1, four c0 4, n c4 1");
}

#[test]
fn a_gradient_flattens_its_branch_around_flow_that_stays() {
    for inner in ["[branch] if (b) p *= p;", "[loop] while (p.y < 5) p += 1;"] {
        let text = format!(
            "bool b; float4 main(float4 p : TEXCOORD) : COLOR {{ if (p.x > 0) {{ {inner} p = ddx(p); }} return p; }}"
        );
        assert!(listing("ps_3_0", &text).unwrap().contains("\n    dsx"), "{inner}");
    }
}

#[test]
fn a_kept_loop_cannot_break_around_a_gradient() {
    let text = "float4 main(float4 p : TEXCOORD) : COLOR { [loop] while (p.x < 3) p += ddx(p); return p; }";
    assert!(listing("ps_3_0", text).unwrap_err().contains("error X3526"));
}

#[test]
fn a_jump_before_the_index_keeps_a_short_loop_where_there_are_dynamic_branches() {
    for jump in ["continue", "break"] {
        let body = format!("for (int i = 0; i < n; i++) {{ if (p.x > 0) {jump}; p += four[i]; }}");
        assert_eq!(["vs_2_0", "vs_3_0"].map(|it| outline(it, &body)), ["four c0 4, n c4 1", "n i0 1, four c0 4, rep"]);
    }
}

#[test]
fn a_branch_on_a_b_register_keeps_a_short_loop() {
    let text = "float4 a[4]; int n; bool b : register(b2); float4 main(float4 p : POSITION) : POSITION {
        for (int i = 0; i < n; i++) { if (b) p *= 2; p += a[i]; } return p; }";
    for profile in ["vs_2_0", "vs_2_a", "vs_3_0"] {
        let listing = listing(profile, text).unwrap();
        assert!(listing.contains("rep i0") && listing.contains("if b2"), "{listing}");
    }
}

#[test]
fn a_branch_on_a_b_register_outlives_the_branch_around_it() {
    let text = "bool b : register(b2); float4 main(float4 p : POSITION) : POSITION {
        if (p.x > 0) { if (b) p *= p.yzwx; p += 1; } return p; }";
    assert!(listing("vs_2_0", text).unwrap().contains("if b2"));
}

#[test]
fn a_branch_on_a_b_register_stays_in_every_unrolled_trip() {
    let text = "int n; bool b : register(b2); float4 main(float4 p : POSITION) : POSITION {
        [unroll(6)] for (int i = 0; i < n; i++) if (b) p *= p; return p; }";
    for profile in ["vs_2_0", "vs_2_a"] {
        assert_eq!(listing(profile, text).unwrap().matches("if b2").count(), 6);
    }
}
