//! The rules for a payload whose fields say which stages read and write them.

use hlslc_base::{Interner, Location};
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::library as message;
use hlslc_interface::PayloadAccess;

use crate::types::{Field, TypeId, TypeKind, Types};

/// For each of [`PayloadAccess::STAGES`], those that can read what it writes.
const READERS: [&[usize]; 4] = [&[0, 1, 2, 3], &[0], &[0], &[0, 1, 2, 3]];

/// `at` is where the struct is used as a payload.
pub fn check(types: &Types, names: &Interner, ty: TypeId, at: Location) -> Result<(), Diagnostic> {
    if !is_payload(types, ty) {
        return Err(message::not_a_payload(at, ty.spelling(types, names)));
    }
    for &Field { name, location, ty, access, .. } in types.fields(ty) {
        match (access, is_payload(types, ty)) {
            (Some(access), false) => check_flow(access, &names[name], location)?,
            (None, true) => check(types, names, ty, location)?,
            (Some(_), true) => return Err(message::qualified_payload(location, &names[name])),
            (None, false) => return Err(message::unqualified_field(location, &names[name])),
        }
    }
    Ok(())
}

fn is_payload(types: &Types, ty: TypeId) -> bool {
    matches!(types.kind(ty), TypeKind::Struct(id) if types.structs[id].is_payload)
}

fn check_flow(access: PayloadAccess, name: &str, at: Location) -> Result<(), Diagnostic> {
    let (reads, writes) =
        (|stage| access.has(stage, PayloadAccess::READ), |stage| access.has(stage, PayloadAccess::WRITE));
    for (stage, spelling) in PayloadAccess::STAGES.into_iter().enumerate() {
        if writes(stage) && !READERS[stage].iter().any(|&reader| reads(reader)) {
            return Err(message::never_read(at, name, spelling));
        }
        if reads(stage) && !(0..READERS.len()).any(|writer| writes(writer) && READERS[writer].contains(&stage)) {
            return Err(message::never_written(at, name, spelling));
        }
    }
    Ok(())
}
