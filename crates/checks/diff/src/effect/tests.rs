use expect_test::{Expect, expect};
use hlslc::{Options, Source};
use hlslc_bytecode::d3d9::{Comment, Shader};
use hlslc_fx::Effect;

use crate::compare;

fn compile(profile: &str, text: &str) -> Vec<u8> {
    hlslc::compile(Source::new("a.fx", text), &Options::new(profile.parse().unwrap())).unwrap().bytes
}

/// Compares an effect with what each replacement makes of it.
fn check(profile: &str, text: &str, changes: &[(&str, &str)], expected: Expect) {
    let verdict = |&(old, new): &(&str, &str)| {
        let verdict = compare(&compile(profile, text), &compile(profile, &text.replace(old, new))).to_string();
        format!("{}\n", verdict.lines().next().unwrap())
    };
    expected.assert_eq(&changes.iter().map(verdict).collect::<String>());
}

#[test]
fn every_part_of_an_effect_counts() {
    let text = "float size < int order = 1; > = 2; sampler s = sampler_state { MinFilter = Point; };
        float4 ps() : COLOR { return size + 5; }
        technique T { pass P { PointSize = (size * 4); ZEnable = true; PixelShader = compile ps_2_0 ps(); } }";
    let changes = [
        ("size * 4", "(size + 0.5) * 4 - 2"),
        ("size * 4", "size * 3"),
        ("order = 1", "order = 7"),
        ("= 2", "= 3"),
        ("= Point", "= Linear"),
        ("ZEnable = true;", ""),
        ("pass P", "pass Q"),
        ("+ 5", "+ 6"),
    ];
    check(
        "fx_2_0",
        text,
        &changes,
        expect![[r#"
        no difference in 0 trials, which took 0 of 0 arms of branches
        different: technique 'T': pass 'P': PointSize: the value is [0.9746690392494202] in the first and [0.7310017943382263] in the second
        different: parameter 'size': annotation 'order': number 0 of the default is 1.0 in the first and 7.0 in the second
        different: parameter 'size': number 0 of the default is 2.0 in the first and 3.0 in the second
        different: parameter 's': MinFilter[0]: the value is [1.0] in the first and [2.0] in the second
        different: technique 'T': pass 'P': only the first sets ZEnable
        different: technique 'T': pass 0 is 'P' in the first and 'Q' in the second
        different: technique 'T': pass 'P': PixelShader: output SV_TARGET0.x in invocation 0 is 5.3767843 in the first and 6.3767843 in the second
    "#]],
    );
}

#[test]
fn an_index_is_compared_by_its_value() {
    let text = "uint n; float4 vs() : SV_Position { return 0; }
        VertexShader all[2] = { CompileShader(vs_4_0, vs()), CompileShader(vs_4_0, vs()) };
        technique10 T { pass P { SetVertexShader(all[n]); } }";
    check(
        "fx_4_0",
        text,
        &[("[n]", "[(n ^ 1) + 2 * (n & 1) - 1]"), ("[n]", "[n + 1]")],
        expect![[r#"
        no difference in 0 trials, which took 0 of 0 arms of branches
        different: technique 'T': pass 'P': VertexShader: in the index, the value is [3.0] in the first and [4.0] in the second
    "#]],
    );
}

#[test]
fn a_preshader_fills_the_constants_of_its_shader() {
    let effect = compile("fx_2_0", "float size; int n; technique { pass { PointSize = (size * n); } }");
    let effect = Effect::read(&effect).unwrap().unwrap();
    let hlslc_fx::Source::Expression(preshader) = &effect.passes().next().unwrap().states[0].source else { panic!() };
    let bytes = [&b"PRES"[..], &preshader.to_comments(Some(0..1))].concat();
    let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let shader =
        |body: &str| compile("ps_2_0", &format!("float size; int n; float4 main() : COLOR {{ return {body}; }}"));
    let mut split = Shader::read(&shader("size")).unwrap();
    split.constants.as_mut().unwrap().constants.clear();
    split.comments.push(Comment { words });
    let is_same = |body| matches!(compare(&split.to_bytes().unwrap(), &shader(body)), crate::Verdict::Same { .. });
    assert!(is_same("size * n") && !is_same("size + n"));
}
