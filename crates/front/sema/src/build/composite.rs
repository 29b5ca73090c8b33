//! The limits on array and object types, and on what all the uniforms of a file hold.

use hlslc_base::limits::{EFFECT_COMPONENTS, NESTING, TYPE_COMPONENTS, UNIFORM_MEMBERS};
use hlslc_base::{IdVec, Location};
use hlslc_target::Language;

use super::Builder;
use crate::report::{Checked, Reporter, message};
use crate::tree::{Modifiers, Program, Storage};
use crate::types::{Array, ArrayRole, ObjectKind, StructId, TypeId, TypeKind, Types};

/// The size in bytes of the largest texel.
const LARGEST_TEXEL: u32 = 16;

pub fn array(build: &mut Builder, array: Array, location: Location) -> Checked<TypeId> {
    build.forbid(array.element == TypeId::VOID, location, message::void_array)?;
    let ty = build.program.types.intern(TypeKind::Array(array));
    within_limits(build, ty, location)
}

pub fn unbounded(build: &mut Builder, element: TypeId, location: Location) -> Checked<TypeId> {
    array(build, Array { element, length: Array::UNBOUNDED, role: ArrayRole::Plain }, location)
}

pub fn within_limits(build: &mut Builder, ty: TypeId, location: Location) -> Checked<TypeId> {
    if build.components(ty) > TYPE_COMPONENTS {
        build.fail(message::type_size_limit(location, TYPE_COMPONENTS))
    } else if build.program.types.depth(ty) > NESTING {
        build.fail(message::type_depth_limit(location, NESTING))
    } else {
        Ok(ty)
    }
}

pub fn check_element(build: &mut Builder, kind: ObjectKind, element: TypeId, at: Location) -> Checked<()> {
    let types = &build.program.types;
    let first = types.component_type(element, 0);
    let size = types.components(element).saturating_mul(first.numeric().map_or(0, |numeric| numeric.scalar.size()));
    let is_mixed = || (1..types.components(element)).any(|at| types.component_type(element, at) != first);
    let row = match (kind, types.kind(element)) {
        _ if element == TypeId::VOID => message::void_element,
        _ if types.has_objects(element) => message::object_element,
        (ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer, TypeKind::Struct(_)) => return Ok(()),
        (ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer, _) => message::constant_buffer_element,
        (ObjectKind::Texture(..), _)
            if build.options.language.has_dxc_types && element.numeric().is_none_or(|it| it.shape.is_matrix()) =>
        {
            message::texel_not_vector
        }
        (ObjectKind::Texture(..), TypeKind::Array(_)) => message::texel_size,
        (ObjectKind::Texture(..), _) if !(1..=LARGEST_TEXEL).contains(&size) => message::texel_size,
        (ObjectKind::Texture(..), _) if is_mixed() => message::mixed_texel,
        _ => return Ok(()),
    };
    build.fail(row(at))
}

/// Gives the program its `uniform_members`. Reflection data lists every member, and structs of structs multiply those.
pub fn count_uniforms(program: &mut Program, language: &Language, report: &mut Reporter) -> Checked<()> {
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
            TypeKind::Array(array) if types.has_objects(ty) && !types.fields(types.innermost(ty).0).is_empty() => {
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
