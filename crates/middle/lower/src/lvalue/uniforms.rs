//! The lvalues and objects that the application sets.

use hlslc_interface::ResourceId;
use hlslc_ir::Value;
use hlslc_sema::layout::{Layout, Packing};
use hlslc_sema::tree::{BufferKind, Storage, VariableId};

use super::root::{Lvalue, Root, Uniform};
use crate::emit::Emitter;

/// An element of a resource, as a value.
pub fn touch_object(code: &mut Emitter<'_>, resource: ResourceId, element: Value) -> Value {
    code.resources.touch(resource);
    code.builder.object(resource, element)
}

/// A uniform global or parameter, as the application sets it.
pub fn uniform_lvalue(code: &mut Emitter<'_>, id: VariableId) -> Lvalue {
    let (variable, (resource, offset, packing)) = (&code.program[id], code.resources.numbers_of(code.checked, id));
    let is_texture = match variable.storage {
        Storage::Uniform { buffer, .. } => {
            packing != Packing::Spread && code.program[buffer].kind == BufferKind::Texture
        }
        _ => false,
    };
    let buffer = resource.map(|resource| touch_object(code, resource, code.builder.zero()));
    let layout = Layout { packing, ..variable.layout() };
    let uniform = Uniform { buffer, is_texture, layout, offset, variable: Some(id), this: None };
    Lvalue::new(Root::Uniform(uniform), variable.ty)
}
