//! Lists the names of a library's functions and the parameters of each, in comments.

use std::fmt::{self, Formatter, Write};

use hlslc_interface::{Parameter, Prototype, Signature};

use super::buffers::type_name;
use crate::WriteMask;
use crate::dxbc::Library;

pub fn heading(library: &Library) -> String {
    let mut text = format!("//\n// Library:  flags {:x}, {} functions:\n", library.flags, library.functions.len());
    for (position, function) in library.functions.iter().enumerate() {
        _ = writeln!(text, "// {position:3}  {}", function.prototype().name());
    }
    text + &format!("//\n// Created by:  {}\n//\n", library.creator)
}

pub fn parameters(f: &mut Formatter<'_>, prototype: &Prototype) -> fmt::Result {
    let (returns, count) = (if prototype.has_result() { "yes" } else { "no" }, prototype.parameters.len() - 1);
    writeln!(f, "//\n// Function parameter signature (return: {returns}, parameters: {count}):\n//")?;
    writeln!(f, "// {:20} {:20} In 1st,Num,Mask Out 1st,Num,Mask {:30} ", "Name", "SemanticName", "Type")?;
    writeln!(f, "// {0:-<20} {0:-<20} {0:-<15} {0:-<16} {0:-<30} ", "")?;
    for parameter in &prototype.parameters {
        let (name, semantic) = (&parameter.name, parameter.semantic.as_deref().unwrap_or(""));
        let (input, output) =
            (registers(parameter, Signature::Input, 'v'), registers(parameter, Signature::Output, 'o'));
        let ty = format!("{} {}", parameter.direction(), type_name(&parameter.ty));
        writeln!(f, "// {name:20} {semantic:20} {input:>15} {output:>16} {}", ty.trim_start())?;
    }
    writeln!(f, "//")
}

fn registers(parameter: &Parameter, signature: Signature, letter: char) -> String {
    let Some(first) = parameter.first_register(signature) else { return String::new() };
    let lanes = WriteMask::first(parameter.lanes() as usize).to_string();
    format!("{letter}{first:<4} {:<3} {lanes:4}", parameter.registers())
}
