//! The tables and the JSON of an effect.

use hlslc::reflection::{Effect, Group, Literal, Parameter, Pass, Technique};
use serde_json::{Value, json};

use super::{list, spelling, table, type_json};

fn names(annotations: &[Parameter]) -> String {
    annotations.iter().map(|annotation| annotation.name.as_str()).collect::<Vec<_>>().join(", ")
}

pub fn tables(effect: &Effect) -> String {
    let parameters = effect.parameters.iter().map(|Parameter { name, ty, semantic, place, annotations, .. }| {
        let place = place.as_ref().map_or_else(String::new, |(buffer, offset)| format!("{buffer} + {offset}"));
        [name.clone(), spelling(ty), semantic.clone(), place, names(annotations)]
    });
    let techniques = effect.groups.iter().flat_map(|group| group.techniques.iter().map(move |it| (group, it)));
    let passes = techniques.flat_map(|(group, technique)| {
        technique.passes.iter().map(move |pass| {
            let states = pass.states.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ");
            [technique.name.clone(), pass.name.clone(), group.name.clone(), names(&pass.annotations), states]
        })
    });
    table("Parameters", ["name", "type", "semantic", "place", "annotations"], parameters)
        + &table("Passes", ["technique", "pass", "group", "annotations", "states"], passes)
}

pub fn json(effect: &Effect) -> Value {
    json!({
        "buffers": list(&effect.buffers, |buffer| json!({
            "name": buffer.name, "size": buffer.size, "annotations": list(&buffer.annotations, parameter),
        })),
        "parameters": list(&effect.parameters, parameter),
        "groups": list(&effect.groups, group),
    })
}

fn group(Group { name, annotations, techniques, .. }: &Group) -> Value {
    json!({ "name": name, "annotations": list(annotations, parameter), "techniques": list(techniques, technique) })
}

fn technique(Technique { name, annotations, passes, .. }: &Technique) -> Value {
    json!({ "name": name, "annotations": list(annotations, parameter), "passes": list(passes, pass) })
}

fn pass(Pass { name, annotations, states, .. }: &Pass) -> Value {
    let states = list(states, |(name, index)| json!({ "name": name, "index": index }));
    json!({ "name": name, "annotations": list(annotations, parameter), "states": states })
}

fn parameter(Parameter { name, ty, semantic, is_shared, place, value, annotations, .. }: &Parameter) -> Value {
    let (buffer, offset) = place.clone().unzip();
    json!({
        "name": name, "type": type_json(ty), "semantic": semantic, "shared": is_shared, "buffer": buffer,
        "offset": offset, "value": value.as_ref().map(|value| list(value, literal)),
        "annotations": list(annotations, parameter),
    })
}

fn literal(literal: &Literal) -> Value {
    match literal {
        Literal::Float(number) => json!(number),
        Literal::Int(number) => json!(number),
        Literal::Uint(number) => json!(number),
        Literal::Bool(is_true) => json!(is_true),
        Literal::String(text) => json!(text),
        _ => Value::Null,
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    #[test]
    fn an_effect_shows_its_parameters_and_passes() {
        let text = r#"float a; int2 b[1] : SIZE < string label = "Size"; > = { 1, -2 };
            technique10 T { pass P { SetPixelShader(NULL); } }"#;
        let options = hlslc::Options::new("fx_4_0".parse().unwrap());
        let bytes = hlslc::compile(hlslc::Source::new("a.fx", text), &options).unwrap().bytes;
        let reflection = hlslc::reflect(&bytes).unwrap();
        expect![[r#"
            fx_4_0

            Parameters
              name  type     semantic  place          annotations
              a     float              $Globals + 0
              b     int2[1]  SIZE      $Globals + 16  label

            Passes
              technique  pass  group  annotations  states
              T          P                         PixelShader
        "#]]
        .assert_eq(&super::super::tables(&reflection));
        let second = &super::super::json(&reflection)["parameters"][1];
        assert_eq!((&second["value"], &second["annotations"][0]["value"]), (&json!([1, -2]), &json!(["Size"])));
    }
}
