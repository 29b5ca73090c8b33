//! Lists a shader as DXC does: comments on what it declares, and then its module.

mod buffers;
mod calls;
mod pipeline;
mod signatures;
mod subobjects;

use std::fmt::{self, Formatter, from_fn};

use crate::description::FEATURES;
use crate::parts::Program;

pub fn list(program: &Program) -> String {
    let mut text = from_fn(|f| write_header(program, f)).to_string();
    hlslc_bitcode::print(&program.module, &|value, f| calls::comment(&program.module, value, f), &mut text);
    text
}

fn write_header(Program { description, hash, entries, runtime, .. }: &Program, f: &mut Formatter<'_>) -> fmt::Result {
    let features = description.flags.features();
    if features != 0 {
        writeln!(f, ";\n; Note: shader requires additional functionality:")?;
        FEATURES
            .iter()
            .filter(|row| features >> row.0 & 1 == 1)
            .try_for_each(|row| writeln!(f, ";       {}", row.2))?;
        writeln!(f, ";")?;
    }
    if entries.is_some() {
        signatures::write_rows(description, f)?;
    }
    if let Some(hash) = hash {
        writeln!(f, "; shader hash: {:032x}", u128::from_be_bytes(*hash))?;
    }
    if entries.is_none() {
        buffers::write_definitions(description, f)?;
        buffers::write_bindings(description, f)?;
        return subobjects::write(&runtime.subobjects, f);
    }
    pipeline::write_state(description, f)?;
    signatures::write_elements(description, f)?;
    buffers::write_definitions(description, f)?;
    buffers::write_bindings(description, f)?;
    pipeline::write_dependencies(description, f)
}
