//! Values of any type in memory that has none: in a raw buffer, or at an address of the device's.

use hlslc_syntax::ast::Name;

use super::Builder;
use crate::report::{Checked, message};
use crate::types::TypeId;

pub fn check_type(build: &mut Builder, ty: TypeId, name: Name) -> Checked<()> {
    if ty == TypeId::VOID || build.program.types.has_objects(ty) {
        return build.fail(message::objects_in_raw_memory(name.location, build.spell(ty)));
    }
    Ok(())
}
