//! The tables of `hlslc reflect`.

use hlslc::reflection::{Binding, Effect, Parameter, Reflection, ScalarType, SpecializationConstant, Type, Varying};

pub fn of(reflection: &Reflection) -> String {
    let mut text = reflection.profile.to_string();
    text.extend(reflection.entry_point.iter().map(|name| format!(", SPIR-V, entry point {name}")));
    text.extend(reflection.threads.map(|[x, y, z]| format!(", {x} x {y} x {z} threads")));
    text.push('\n');
    text.extend(reflection.effect.as_ref().map(effect_tables));
    let is_spirv = reflection.entry_point.is_some();
    let (register, space, place) =
        if is_spirv { ("binding", "set", "location") } else { ("register", "space", "register") };
    text += &table("Bindings", ["name", "type", register, "count", space], reflection.bindings.iter().map(binding_row));
    let pushed = reflection.push_constants.iter().map(|buffer| ("Push constants", buffer));
    for (kind, buffer) in reflection.buffers.iter().map(|buffer| ("Buffer", buffer)).chain(pushed) {
        let (title, mut rows) = (format!("{kind} {}, {} bytes", buffer.name, buffer.size), Vec::new());
        for it in &buffer.variables {
            let used = if it.is_used { "yes" } else { "no" };
            rows.push([it.name.clone(), spelling(&it.ty), it.offset.to_string(), it.size.to_string(), used.into()]);
            add_members(&mut rows, &it.ty, it.offset, "  ");
        }
        text += &table(&title, ["name", "type", "offset", "size", "used"], rows);
    }
    let constants = reflection.specialization_constants.iter().map(constant_row);
    text += &table("Specialization constants", ["name", "type", "id", "default", ""], constants);
    let Reflection { inputs, outputs, patch_constants, .. } = reflection;
    for (title, rows) in [("Inputs", inputs), ("Outputs", outputs), ("Patch constants", patch_constants)] {
        text += &table(title, ["semantic", "type", place, "lanes", "used"], rows.iter().map(varying_row));
    }
    text
}

fn binding_row(binding: &Binding) -> Row {
    let Binding { name, type_name, class, register, count, space, .. } = binding;
    let count = count.map_or("unbounded".into(), |count| count.to_string());
    let register = if binding.descriptor.is_some() { register.to_string() } else { format!("{class}{register}") };
    [name.clone(), type_name.clone(), register, count, space.to_string()]
}

fn constant_row(SpecializationConstant { name, id, type_name, scalar, default, .. }: &SpecializationConstant) -> Row {
    let bits = default.iter().rfold(0, |bits, &byte| bits << u8::BITS | u64::from(byte));
    let default = match scalar {
        ScalarType::Bool => (bits != 0).to_string(),
        ScalarType::Int => (bits as i32).to_string(),
        ScalarType::Float => f32::from_bits(bits as u32).to_string(),
        _ => bits.to_string(),
    };
    [name.clone(), type_name.clone(), id.to_string(), default, String::new()]
}

fn add_members(rows: &mut Vec<Row>, ty: &Type, start: u32, margin: &str) {
    for member in &ty.members {
        let (name, offset) = (format!("{margin}{}", member.name), start.wrapping_add(member.offset));
        rows.push([name, spelling(&member.ty), offset.to_string(), String::new(), String::new()]);
        add_members(rows, &member.ty, offset, &format!("{margin}  "));
    }
}

pub fn lanes(mask: u8) -> String {
    "xyzw".chars().enumerate().filter(|(lane, _)| mask >> lane & 1 != 0).map(|(_, letter)| letter).collect()
}

fn varying_row(varying: &Varying) -> Row {
    let stream = if varying.stream == 0 { String::new() } else { format!(" in stream {}", varying.stream) };
    let semantic = format!("{}{}{stream}", varying.semantic, varying.semantic_index);
    let register = varying.register.map(|it| it.to_string()).or(varying.built_in.clone()).unwrap_or("-".into());
    [semantic, varying.type_name.clone(), register, lanes(varying.mask), lanes(varying.used)]
}

fn names(annotations: &[Parameter]) -> String {
    annotations.iter().map(|annotation| annotation.name.as_str()).collect::<Vec<_>>().join(", ")
}

fn effect_tables(effect: &Effect) -> String {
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

fn spelling(ty: &Type) -> String {
    let length = ty.elements.map_or(String::new(), |length| format!("[{length}]"));
    let stride = |what, stride: Option<u32>| stride.map_or(String::new(), |bytes| format!(", {what} {bytes}"));
    let strides = stride("stride", ty.stride) + &stride("matrix stride", ty.matrix_stride);
    format!("{}{}{length}{strides}", if ty.is_row_major { "row_major " } else { "" }, ty.name)
}
