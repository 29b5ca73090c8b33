//! The comment after a call of an operation.

use std::fmt::{self, Formatter};

use hlslc_bitcode::{Module, ValueId};

use crate::call::Call;
use crate::description::{Component, HandleType, Kind};
use crate::operation::Operation;

pub fn comment(module: &Module, value: ValueId, f: &mut Formatter<'_>) -> fmt::Result {
    let Some(call) = Call::of(module, value) else { return Ok(()) };
    let parameters: Vec<_> = call.operation.class().parameters.iter().map(|parameter| parameter.1).collect();
    write!(f, "  ; {}({})", call.operation.name(), parameters.join(","))?;
    if call.operation == Operation::AnnotateHandle
        && let Some(ty) = HandleType::from_words(call.members(1))
    {
        write_type(ty, f)?;
    }
    Ok(())
}

fn write_type(ty: HandleType, f: &mut Formatter<'_>) -> fmt::Result {
    let coherence = if ty.is_coherent { "globallycoherent " } else { "" };
    let access = if ty.is_ordered {
        "ROV"
    } else if ty.is_view() {
        "RW"
    } else {
        ""
    };
    write!(
        f,
        "  resource: {coherence}{access}{}",
        if ty.compares { "SamplerComparisonState" } else { ty.kind.name() }
    )?;
    if ty.kind == Kind::StructuredBuffer {
        write!(f, "<stride={}{}>", ty.size, if ty.has_counter { ", counter" } else { "" })?;
    } else if ty.kind.is_typed() {
        let count = if ty.components > 1 { format!("{}x", ty.components) } else { String::new() };
        let component = match ty.component {
            Component::SnormF32 => "SNormF32".into(),
            Component::UnormF32 => "UNormF32".into(),
            component => component.name().to_uppercase(),
        };
        write!(f, "<{count}{component}>")?;
    }
    Ok(())
}
