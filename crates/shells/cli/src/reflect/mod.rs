//! `hlslc reflect`: prints the interface of compiled bytecode.

mod effect;

use std::fmt::Write;

use clap::{Arg, ArgAction, Command};
use hlslc::reflection::{Binding, Buffer, Reflection, SpecializationConstant, Type, Varying};
use serde_json::{Value, json};

use crate::{Failure, input, output};

/// It changes only if a key is removed or changes its meaning.
const JSON_VERSION: u32 = 1;

pub fn run(words: Vec<String>) -> Result<(), Failure> {
    let command = Command::new("hlslc reflect")
        .bin_name("hlslc reflect")
        .about("Prints the bindings, buffer layouts and signatures of bytecode or SPIR-V, or the parts of an effect")
        .arg(Arg::new("json").long("json").action(ArgAction::SetTrue).help("Print JSON, not tables"))
        .arg(Arg::new("file").required(true).help("The bytecode, or - for standard input"));
    let matches = command.get_matches_from(words);
    let path: &String = matches.get_one("file").expect("it is required");
    let bytecode = input::read_file_or_standard_input(path)?;
    let text = if matches.get_flag("json") { json_text(&bytecode) } else { reflect(&bytecode).map(|it| tables(&it)) };
    Ok(output::print(text.map_err(|fault| format!("{path}: {fault}"))?.as_bytes())?)
}

fn reflect(bytecode: &[u8]) -> Result<Reflection, String> {
    hlslc::reflect(bytecode).map_err(|error| error.diagnostics[0].message.clone())
}

pub fn json_text(bytecode: &[u8]) -> Result<String, String> {
    Ok(format!("{:#}\n", json(&reflect(bytecode)?)))
}

fn tables(reflection: &Reflection) -> String {
    let mut text = reflection.profile.to_string();
    if let Some(name) = &reflection.entry_point {
        _ = write!(text, ", SPIR-V, entry point {name}");
    }
    if let Some([x, y, z]) = reflection.threads {
        _ = write!(text, ", {x} x {y} x {z} threads");
    }
    text.push('\n');
    text.extend(reflection.effect.as_ref().map(effect::tables));
    let is_spirv = reflection.entry_point.is_some();
    let (register, space, place) =
        if is_spirv { ("binding", "set", "location") } else { ("register", "space", "register") };
    text += &table("Bindings", ["name", "type", register, "count", space], reflection.bindings.iter().map(binding_row));
    let pushed = reflection.push_constants.iter().map(|buffer| ("Push constants", buffer));
    for (kind, buffer) in reflection.buffers.iter().map(|buffer| ("Buffer", buffer)).chain(pushed) {
        let title = format!("{kind} {}, {} bytes", buffer.name, buffer.size);
        text += &table(&title, ["name", "type", "offset", "size", "used"], buffer_rows(buffer));
    }
    let constants = reflection.specialization_constants.iter().map(constant_row);
    text += &table("Specialization constants", ["name", "type", "id", "default", ""], constants);
    for (title, rows) in [
        ("Inputs", &reflection.inputs),
        ("Outputs", &reflection.outputs),
        ("Patch constants", &reflection.patch_constants),
    ] {
        text += &table(title, ["semantic", "type", place, "lanes", "used"], rows.iter().map(varying_row));
    }
    text
}

type Row = [String; 5];

/// Nothing, if there are no rows.
fn table(title: &str, heads: [&str; 5], rows: impl IntoIterator<Item = Row>) -> String {
    let rows: Vec<Row> = [heads.map(String::from)].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; 5] = std::array::from_fn(width);
    let line = |row: &Row| {
        let cells =
            row.iter().zip(widths).map(|(cell, width)| format!("  {cell}{}", " ".repeat(width - cell.chars().count())));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    if rows.len() == 1 { String::new() } else { format!("\n{title}\n{}", rows.iter().map(line).collect::<String>()) }
}

fn binding_row(binding: &Binding) -> Row {
    let Binding { name, type_name, class, register, count, space, .. } = binding;
    let count = count.map_or("unbounded".into(), |count| count.to_string());
    let register = if binding.descriptor.is_some() { register.to_string() } else { format!("{class}{register}") };
    [name.clone(), type_name.clone(), register, count, space.to_string()]
}

fn constant_row(SpecializationConstant { name, id, type_name, default, .. }: &SpecializationConstant) -> Row {
    let bits = default.iter().rfold(0, |bits, &byte| bits << u8::BITS | u64::from(byte));
    let default = match type_name.as_str() {
        "bool" => (bits != 0).to_string(),
        "int" => (bits as i32).to_string(),
        "float" => f32::from_bits(bits as u32).to_string(),
        _ => bits.to_string(),
    };
    [name.clone(), type_name.clone(), id.to_string(), default, String::new()]
}

fn buffer_rows(buffer: &Buffer) -> Vec<Row> {
    let mut rows = Vec::new();
    for variable in &buffer.variables {
        let (offset, used) = (variable.offset, if variable.is_used { "yes" } else { "no" });
        rows.push([
            variable.name.clone(),
            spelling(&variable.ty),
            offset.to_string(),
            variable.size.to_string(),
            used.into(),
        ]);
        add_members(&mut rows, &variable.ty, offset, "  ");
    }
    rows
}

fn add_members(rows: &mut Vec<Row>, ty: &Type, start: u32, margin: &str) {
    for member in &ty.members {
        let offset = start.wrapping_add(member.offset);
        rows.push([
            format!("{margin}{}", member.name),
            spelling(&member.ty),
            offset.to_string(),
            String::new(),
            String::new(),
        ]);
        add_members(rows, &member.ty, offset, &format!("{margin}  "));
    }
}

fn spelling(ty: &Type) -> String {
    let length = ty.elements.map_or(String::new(), |length| format!("[{length}]"));
    let stride = |what, stride: Option<u32>| stride.map_or(String::new(), |bytes| format!(", {what} {bytes}"));
    let strides = stride("stride", ty.stride) + &stride("matrix stride", ty.matrix_stride);
    format!("{}{}{length}{strides}", if ty.is_row_major { "row_major " } else { "" }, ty.name)
}

fn lanes(mask: u8) -> String {
    "xyzw".chars().enumerate().filter(|(lane, _)| mask >> lane & 1 != 0).map(|(_, letter)| letter).collect()
}

fn varying_row(varying: &Varying) -> Row {
    let stream = if varying.stream == 0 { String::new() } else { format!(" in stream {}", varying.stream) };
    let semantic = format!("{}{}{stream}", varying.semantic, varying.semantic_index);
    let register = varying.register.map(|it| it.to_string()).or(varying.built_in.clone()).unwrap_or("-".into());
    [semantic, varying.type_name.clone(), register, lanes(varying.mask), lanes(varying.used)]
}

fn list<T>(items: &[T], convert: impl Fn(&T) -> Value) -> Value {
    items.iter().map(convert).collect()
}

fn json(reflection: &Reflection) -> Value {
    let Value::Object(parts) = reflection.effect.as_ref().map_or_else(|| shader_json(reflection), effect::json) else {
        unreachable!("both are objects")
    };
    let heading = [("version".into(), JSON_VERSION.into()), ("profile".into(), reflection.profile.to_string().into())];
    Value::Object(heading.into_iter().chain(parts).collect())
}

/// Adds those of the keys, which only SPIR-V has, that are not null.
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
        with(row, json!({ "built_in": it.built_in }))
    };
    let binding = |it: &Binding| {
        let binding = json!({
            "name": it.name, "type": it.type_name, "class": it.class, "register": it.register, "count": it.count,
            "space": it.space,
        });
        with(binding, json!({ "descriptor": it.descriptor.map(|descriptor| format!("{descriptor:?}")) }))
    };
    let constant = |it: &SpecializationConstant| json!({ "name": it.name, "type": it.type_name, "id": it.id, "default": it.default });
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
        "specialization_constants": list(&reflection.specialization_constants, constant),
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
