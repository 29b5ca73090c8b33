//! Array and object types, held to their limits.

use hlslc_base::limits::{NESTING, TYPE_COMPONENTS};
use hlslc_base::source::Location;
use hlslc_diagnostics::message::sema as message;

use super::Builder;
use crate::report::Checked;
use crate::types::{Array, Contents, ObjectKind, TypeId, TypeKind};

/// The size in bytes of the largest texel.
const LARGEST_TEXEL: u32 = 16;

pub fn array(build: &mut Builder, array: Array, location: Location) -> Checked<TypeId> {
    if array.element == TypeId::VOID {
        return build.fail(message::void_array(location));
    }
    let ty = build.program.types.intern(TypeKind::Array(array));
    within_limits(build, ty, location)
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

pub fn check_element(build: &mut Builder, kind: ObjectKind, element: TypeId, location: Location) -> Checked<()> {
    let types = &build.program.types;
    let is_struct = matches!(types.kind(element), TypeKind::Struct(_));
    if element == TypeId::VOID || types.contents(element).contains(Contents::OBJECTS) {
        return build.fail(message::object_element(location));
    }
    match kind {
        ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer if !is_struct => {
            build.fail(message::constant_buffer_element(location))
        }
        ObjectKind::Texture(..) => {
            let first = types.component_type(element, 0);
            let size = types.components(element) * first.numeric().map_or(0, |numeric| numeric.scalar.size());
            if types.array(element).is_some() || !(1..=LARGEST_TEXEL).contains(&size) {
                return build.fail(message::texel_size(location));
            }
            if (1..types.components(element)).any(|component| types.component_type(element, component) != first) {
                return build.fail(message::mixed_texel(location));
            }
            Ok(())
        }
        _ => Ok(()),
    }
}
