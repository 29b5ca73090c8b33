//! What an application can look up in an effect: its buffers, parameters, annotations, techniques and passes.

use hlslc_fx::{Effect, Kind, Parameter, Place, Scalar, Source, Type};
use serde_json::{Value, json};

use super::{JSON_VERSION, list, table};

fn profile(effect: &Effect) -> String {
    format!("fx_{}_{}", effect.model.major, effect.model.minor)
}

/// Without the length of an array.
fn type_name(ty: &Type) -> String {
    match ty.kind {
        Kind::Struct { .. } if ty.name.is_empty() => "struct".into(),
        Kind::Struct { .. } | Kind::Object(_) if !ty.name.is_empty() => ty.name.clone(),
        _ => ty.to_string(),
    }
}

fn buffer_and_offset<'a>(effect: &'a Effect, parameter: &Parameter) -> Option<(&'a str, u32)> {
    let Place::InBuffer { buffer, offset, .. } = parameter.place else { return None };
    Some((&effect.buffers.get(buffer)?.name, offset))
}

fn joined<T>(items: &[T], name: impl Fn(&T) -> &str) -> String {
    items.iter().map(name).collect::<Vec<_>>().join(", ")
}

pub fn tables(effect: &Effect) -> String {
    let annotations = |all: &[Parameter]| joined(all, |it| &it.name);
    let parameters = effect.parameters.iter().map(|it| {
        let length = if it.ty.elements > 0 { format!("[{}]", it.ty.elements) } else { String::new() };
        let place = buffer_and_offset(effect, it).map(|(buffer, offset)| format!("{buffer} + {offset}"));
        let ty = type_name(&it.ty) + &length;
        [it.name.clone(), ty, it.semantic.clone(), place.unwrap_or_default(), annotations(&it.annotations)]
    });
    let techniques = effect.groups.iter().flat_map(|group| group.techniques.iter().map(move |it| (group, it)));
    let passes = techniques.flat_map(|(group, technique)| {
        technique.passes.iter().map(move |pass| {
            let states = joined(&pass.states, |it| it.state.name);
            [technique.name.clone(), pass.name.clone(), group.name.clone(), annotations(&pass.annotations), states]
        })
    });
    let parameters = table("Parameters", ["name", "type", "semantic", "place", "annotations"], parameters);
    let passes = table("Passes", ["technique", "pass", "group", "annotations", "states"], passes);
    format!("{}\n{parameters}{passes}", profile(effect))
}

pub fn json(effect: &Effect) -> Value {
    let parameters = |all: &[Parameter]| list(all, |it| parameter(effect, it));
    json!({
        "version": JSON_VERSION,
        "profile": profile(effect),
        "buffers": list(&effect.buffers, |it| json!({
            "name": it.name, "size": it.size, "annotations": parameters(&it.annotations),
        })),
        "parameters": parameters(&effect.parameters),
        "groups": list(&effect.groups, |group| json!({
            "name": group.name,
            "annotations": parameters(&group.annotations),
            "techniques": list(&group.techniques, |technique| json!({
                "name": technique.name,
                "annotations": parameters(&technique.annotations),
                "passes": list(&technique.passes, |pass| json!({
                    "name": pass.name,
                    "annotations": parameters(&pass.annotations),
                    "states": list(&pass.states, |it| json!({ "name": it.state.name, "index": it.index })),
                })),
            })),
        })),
    })
}

fn parameter(effect: &Effect, parameter: &Parameter) -> Value {
    let (buffer, offset) = buffer_and_offset(effect, parameter).unzip();
    json!({
        "name": parameter.name, "type": type_json(&parameter.ty), "semantic": parameter.semantic,
        "shared": parameter.is_shared, "buffer": buffer, "offset": offset, "value": value(parameter),
        "annotations": list(&parameter.annotations, |it| self::parameter(effect, it)),
    })
}

fn type_json(ty: &Type) -> Value {
    let members = if let Kind::Struct { members, .. } = &ty.kind { &members[..] } else { &[] };
    json!({
        "name": type_name(ty), "elements": (ty.elements > 0).then_some(ty.elements),
        "members": list(members, |it| json!({ "name": it.name, "type": type_json(&it.ty), "semantic": it.semantic })),
    })
}

/// A list of numbers or of strings, or null.
fn value(parameter: &Parameter) -> Value {
    match &parameter.value {
        hlslc_fx::Value::Numbers(words) => (0..)
            .zip(words)
            .map(|(position, &bits)| match parameter.ty.scalar_at(position) {
                Scalar::Float => json!(f32::from_bits(bits)),
                Scalar::Int => json!(bits as i32),
                Scalar::Uint => json!(bits),
                Scalar::Bool => json!(bits != 0),
            })
            .collect(),
        hlslc_fx::Value::Objects(sources) => {
            let text = |it: &Source| if let Source::String(text) = it { Some(text.clone()) } else { None };
            json!(sources.iter().map(text).collect::<Option<Vec<_>>>())
        }
        hlslc_fx::Value::None => Value::Null,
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
        let effect = Effect::read(&bytes).unwrap().unwrap();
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
        .assert_eq(&tables(&effect));
        let second = &json(&effect)["parameters"][1];
        assert_eq!((&second["value"], &second["annotations"][0]["value"]), (&json!([1, -2]), &json!(["Size"])));
    }
}
