//! `hlslc reflect`: prints the interface of compiled bytecode.

mod effect;

use std::fmt::Write;

use clap::{Arg, ArgAction, Command};
use hlslc::reflection::{Binding, Buffer, Reflection, Type, Varying};
use serde_json::{Value, json};

use crate::{Failure, input, output};

/// It changes only if a key is removed or changes its meaning.
const JSON_VERSION: u32 = 1;

pub fn run(words: Vec<String>) -> Result<(), Failure> {
    let command = Command::new("hlslc reflect")
        .bin_name("hlslc reflect")
        .about("Prints the bindings, buffer layouts and signatures of bytecode, or the parts of an effect")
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
    if let Some([x, y, z]) = reflection.threads {
        _ = write!(text, ", {x} x {y} x {z} threads");
    }
    text.push('\n');
    text.extend(reflection.effect.as_ref().map(effect::tables));
    text +=
        &table("Bindings", ["name", "type", "register", "count", "space"], reflection.bindings.iter().map(binding_row));
    for buffer in &reflection.buffers {
        let title = format!("Buffer {}, {} bytes", buffer.name, buffer.size);
        text += &table(&title, ["name", "type", "offset", "size", "used"], buffer_rows(buffer));
    }
    for (title, rows) in [
        ("Inputs", &reflection.inputs),
        ("Outputs", &reflection.outputs),
        ("Patch constants", &reflection.patch_constants),
    ] {
        text += &table(title, ["semantic", "type", "register", "lanes", "used"], rows.iter().map(varying_row));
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
    [name.clone(), type_name.clone(), format!("{class}{register}"), count, space.to_string()]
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
    format!("{}{}{length}", if ty.is_row_major { "row_major " } else { "" }, ty.name)
}

fn lanes(mask: u8) -> String {
    "xyzw".chars().enumerate().filter(|(lane, _)| mask >> lane & 1 != 0).map(|(_, letter)| letter).collect()
}

fn varying_row(varying: &Varying) -> Row {
    let stream = if varying.stream == 0 { String::new() } else { format!(" in stream {}", varying.stream) };
    let semantic = format!("{}{}{stream}", varying.semantic, varying.semantic_index);
    let register = varying.register.map_or("-".into(), |register| register.to_string());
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

fn shader_json(reflection: &Reflection) -> Value {
    let varying = |it: &Varying| {
        json!({
            "semantic": it.semantic, "index": it.semantic_index, "type": it.type_name, "register": it.register,
            "lanes": lanes(it.mask), "used": lanes(it.used), "stream": it.stream,
        })
    };
    json!({
        "threads": reflection.threads,
        "bindings": list(&reflection.bindings, |it| json!({
            "name": it.name, "type": it.type_name, "class": it.class, "register": it.register, "count": it.count,
            "space": it.space,
        })),
        "buffers": list(&reflection.buffers, |buffer| json!({
            "name": buffer.name,
            "size": buffer.size,
            "variables": list(&buffer.variables, |it| json!({
                "name": it.name, "type": type_json(&it.ty), "offset": it.offset, "size": it.size, "used": it.is_used,
                "default": it.default,
            })),
        })),
        "inputs": list(&reflection.inputs, varying),
        "outputs": list(&reflection.outputs, varying),
        "patch_constants": list(&reflection.patch_constants, varying),
    })
}

fn type_json(ty: &Type) -> Value {
    json!({
        "name": ty.name, "rows": ty.rows, "columns": ty.columns, "row_major": ty.is_row_major, "elements": ty.elements,
        "members": list(&ty.members, |it| json!({ "name": it.name, "type": type_json(&it.ty), "offset": it.offset })),
    })
}
