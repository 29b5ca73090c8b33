//! The JSON of `hlslc reflect`.

use hlslc::reflection::{
    Binding, Buffer, Effect, Group, Literal, Parameter, Pass, Reflection, Technique, Type, Varying,
};
use serde_json::{Value, json};

use super::tables::lanes;

/// It changes only if a key is removed or changes its meaning.
const JSON_VERSION: u32 = 1;

fn list<T>(items: &[T], convert: impl Fn(&T) -> Value) -> Value {
    items.iter().map(convert).collect()
}

pub fn of(reflection: &Reflection) -> Value {
    let Value::Object(parts) = reflection.effect.as_ref().map_or_else(|| shader_json(reflection), effect_json) else {
        unreachable!("both are objects")
    };
    let heading = [("version".into(), JSON_VERSION.into()), ("profile".into(), reflection.profile.to_string().into())];
    Value::Object(heading.into_iter().chain(parts).collect())
}

/// Adds those of the keys that are not null.
fn with(mut object: Value, more: Value) -> Value {
    if let (Value::Object(object), Value::Object(more)) = (&mut object, more) {
        object.extend(more.into_iter().filter(|(_, value)| !value.is_null()));
    }
    object
}

fn shader_json(reflection: &Reflection) -> Value {
    let varying = |it: &Varying| {
        let row = json!({
            "semantic": it.semantic, "index": it.semantic_index, "type": it.type_name, "register": it.register,
            "lanes": lanes(it.mask), "used": lanes(it.used), "stream": it.stream,
        });
        with(row, json!({ "system_value": it.system_value.map(|it| it.name()), "built_in": it.built_in }))
    };
    let binding = |it: &Binding| {
        let binding = json!({
            "name": it.name, "type": it.type_name, "class": it.class, "register": it.register, "count": it.count,
            "space": it.space,
        });
        with(binding, json!({ "descriptor": it.descriptor.map(|descriptor| format!("{descriptor:?}")) }))
    };
    let shader = json!({
        "threads": reflection.threads,
        "bindings": list(&reflection.bindings, binding),
        "buffers": list(&reflection.buffers, buffer_json),
        "inputs": list(&reflection.inputs, varying),
        "outputs": list(&reflection.outputs, varying),
        "patch_constants": list(&reflection.patch_constants, varying),
    });
    let Some(entry_point) = &reflection.entry_point else { return shader };
    let spirv = json!({
        "entry_point": entry_point,
        "push_constants": reflection.push_constants.as_ref().map(buffer_json),
        "specialization_constants": list(&reflection.specialization_constants, |it| json!({
            "name": it.name, "type": it.type_name, "id": it.id, "default": it.default,
        })),
    });
    with(shader, spirv)
}

fn buffer_json(buffer: &Buffer) -> Value {
    json!({
        "name": buffer.name,
        "size": buffer.size,
        "variables": list(&buffer.variables, |it| json!({
            "name": it.name, "type": type_json(&it.ty), "offset": it.offset, "size": it.size, "used": it.is_used,
            "default": it.default,
        })),
    })
}

fn type_json(ty: &Type) -> Value {
    let described = json!({
        "name": ty.name, "rows": ty.rows, "columns": ty.columns, "row_major": ty.is_row_major, "elements": ty.elements,
        "members": list(&ty.members, |it| json!({ "name": it.name, "type": type_json(&it.ty), "offset": it.offset })),
    });
    with(described, json!({ "stride": ty.stride, "matrix_stride": ty.matrix_stride }))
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

fn effect_json(effect: &Effect) -> Value {
    json!({
        "buffers": list(&effect.buffers, |buffer| json!({
            "name": buffer.name, "size": buffer.size, "annotations": list(&buffer.annotations, parameter),
        })),
        "parameters": list(&effect.parameters, parameter),
        "groups": list(&effect.groups, group),
    })
}
