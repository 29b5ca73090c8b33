//! Limits what a file's uniforms hold. Reflection data lists every member, and structs of structs multiply those.

use hlslc_base::id::IdVec;
use hlslc_base::limits::{EFFECT_COMPONENTS, UNIFORM_MEMBERS};
use hlslc_diagnostics::message::sema as message;
use hlslc_target::Language;

use crate::report::{Checked, Reporter};
use crate::tree::{Modifiers, Program, Storage};
use crate::types::{Contents, StructId, TypeId, TypeKind, Types};

/// Gives the program its `uniform_members`.
pub fn count(program: &mut Program, language: &Language, report: &mut Reporter) -> Checked<()> {
    let types = &program.types;
    let mut counter = Counter { types, of_struct: IdVec::filled(types.structs.len(), None) };
    let (is_effect, mut members, mut components) = (language.keeps_effects, 0, 0);
    for variable in program.variables.iter() {
        let is_uniform_parameter =
            variable.storage == Storage::Parameter && variable.modifiers.contains(Modifiers::UNIFORM);
        if !variable.is_global_uniform() && !is_uniform_parameter {
            continue;
        }
        members += counter.members(variable.ty);
        components += u64::from(types.components(variable.ty));
        if members > UNIFORM_MEMBERS {
            return Err(report.error(message::uniform_limit(variable.location, UNIFORM_MEMBERS)));
        } else if is_effect && components > EFFECT_COMPONENTS {
            return Err(report.error(message::effect_size_limit(variable.location, EFFECT_COMPONENTS)));
        }
    }
    program.uniform_members = members;
    Ok(())
}

struct Counter<'a> {
    types: &'a Types,
    of_struct: IdVec<StructId, Option<u64>>,
}

impl Counter<'_> {
    /// Counts the whole too, and stops just past the limit.
    fn members(&mut self, ty: TypeId) -> u64 {
        let types = self.types;
        let count = match types.kind(ty) {
            // Each object in an array of structs is a resource of its own.
            TypeKind::Array(array)
                if types.contents(ty).contains(Contents::OBJECTS)
                    && !types.fields(types.innermost(ty).0).is_empty() =>
            {
                self.members(array.element) * u64::from(array.length.max(1))
            }
            TypeKind::Array(array) => self.members(array.element),
            TypeKind::Object(object) if object.element.numeric().is_none() => self.members(object.element),
            TypeKind::Struct(id) => self.of_struct[id].unwrap_or_else(|| {
                // A struct may hold a buffer of itself.
                self.of_struct[id] = Some(1);
                let count = 1 + types.structs[id].fields.iter().map(|field| self.members(field.ty)).sum::<u64>();
                self.of_struct[id] = Some(count);
                count
            }),
            _ => 1,
        };
        count.min(UNIFORM_MEMBERS + 1)
    }
}
