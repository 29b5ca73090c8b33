//! Lists a module in the assembly language of LLVM 3.7.

mod function;
mod order;
mod text;

use std::fmt::{self, Display, Formatter, Write, from_fn};

pub use self::function::Comment;
use self::function::{FunctionText, aligned};
use self::order::Order;
use self::text::{Text, joined, quoted, when};
use crate::codes::LINKAGES;
use crate::metadata::{Metadata, MetadataId, MetadataList};
use crate::module::Module;
use crate::value::Linkage;

/// Each use of a type or a constant spells it out, so a small module can have a vast listing.
const MOST_BYTES: usize = 1 << 28;

/// Appends the listing, from `target datalayout` on. One of more than 256 MiB is cut short, with a line that says so.
pub fn print(module: &Module, comment: Comment, out: &mut String) {
    struct Bounded<'a>(&'a mut String);

    impl Write for Bounded<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            if self.0.len() + text.len() > MOST_BYTES { Err(fmt::Error) } else { self.0.write_str(text) }
        }
    }

    if write!(Bounded(out), "{}", from_fn(|f| write_module(module, comment, f))).is_err() {
        out.push_str("\n; The rest is too long to list.\n");
    }
}

fn write_module(module: &Module, comment: Comment, f: &mut Formatter) -> fmt::Result {
    let (text, order) = (Text(module), Order::new(module));
    writeln!(f, "target datalayout = \"{}\"", &module[module.data_layout])?;
    writeln!(f, "target triple = \"{}\"", &module[module.triple])?;
    f.write_str(when(!order.structs.is_empty(), "\n"))?;
    for &ty in &order.structs {
        writeln!(f, "{} = type {}", text.ty(ty), text.definition(ty))?;
    }
    write_globals(module, f)?;
    for id in module.functions.ids() {
        writeln!(f)?;
        FunctionText::new(module, &order, id).write(comment, f)?;
    }
    f.write_str(when(!order.groups.is_empty(), "\n"))?;
    for (number, group) in order.groups.iter().enumerate() {
        writeln!(f, "attributes #{number} = {{ {} }}", joined(group.iter().map(|&own| text.attribute(own)), " "))?;
    }
    write_metadata(module, &order, f)
}

fn write_globals(module: &Module, f: &mut Formatter) -> fmt::Result {
    let text = Text(module);
    f.write_str(when(module.globals().next().is_some(), "\n"))?;
    for (value, global) in module.globals() {
        write!(f, "{} =", text.value(value))?;
        if global.linkage != Linkage::External || global.initializer.is_none() {
            write!(f, " {}", LINKAGES[global.linkage as usize].2)?;
        }
        f.write_str(when(global.unnamed_address, " unnamed_addr"))?;
        if global.space != 0 {
            write!(f, " addrspace({})", global.space)?;
        }
        write!(f, " {} {}", if global.constant { "constant" } else { "global" }, text.ty(global.ty))?;
        if let Some(initializer) = global.initializer {
            write!(f, " {}", text.value(initializer))?;
        }
        writeln!(f, "{}", aligned(global.alignment))?;
    }
    Ok(())
}

fn write_metadata(module: &Module, order: &Order, f: &mut Formatter) -> fmt::Result {
    let operand = |id: Option<MetadataId>| {
        from_fn(move |f| match id.map(|id| (id, module[id])) {
            None => f.write_str("null"),
            Some((_, Metadata::String(text))) => write!(f, "!{}", quoted(module[text].bytes())),
            Some((_, Metadata::Value(value))) => Text(module).typed(value).fmt(f),
            Some((id, _)) => write!(f, "!{}", order.node_numbers[id].unwrap_or_default()),
        })
    };
    let operands = |list: MetadataList| joined(module.metadata[list].iter().copied().map(operand), ", ");
    f.write_str(when(!module.metadata.named.is_empty(), "\n"))?;
    for &(name, list) in &module.metadata.named {
        writeln!(f, "!{} = !{{{}}}", &module[name], operands(list))?;
    }
    f.write_str(when(!order.nodes.is_empty(), "\n"))?;
    for (number, &id) in order.nodes.iter().enumerate() {
        if let node @ (Metadata::Node(list) | Metadata::Distinct(list)) = module[id] {
            let distinct = when(matches!(node, Metadata::Distinct(_)), "distinct ");
            writeln!(f, "!{number} = {distinct}!{{{}}}", operands(list))?;
        }
    }
    Ok(())
}
