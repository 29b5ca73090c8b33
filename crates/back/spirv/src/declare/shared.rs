//! The types of `groupshared` variables. Only the shader sees them, so they have no offsets.

use std::rc::Rc;

use hlslc_interface::{Interface, TypeClass, TypeId};
use spirv::Op as Spv;

use super::declarer::kind_of;
use super::layout::{Layout, Shape};
use super::ruler::vectors;
use crate::writer::{Ids, Kind, Writer};

/// Its integers have no sign, as the IR's have none. Where `floats_are_words`, atomic operations can reach those too.
pub fn layout(writer: &mut Writer, interface: &Interface, id: TypeId, floats_are_words: bool) -> Layout {
    let ty = &interface.types[id];
    let mut element = if ty.class == TypeClass::Struct {
        let filled = (0..).zip(ty.members.iter().filter(|member| interface.types[member.ty].columns > 0));
        let members: Rc<[_]> =
            filled.map(|(index, it)| (it.offset, index, layout(writer, interface, it.ty, floats_are_words))).collect();
        let id = writer.ty(Spv::TypeStruct, &members.iter().map(|member| member.2.id).collect::<Ids>());
        Layout::new(id, Shape::Struct { count: members.len() as u32, members })
    } else {
        let (kind, (count, width)) = (kind_of(ty.scalar), vectors(ty));
        let is_float = kind.is_float() && !(floats_are_words && kind == Kind::Float);
        let vector = Layout::vector(writer, if is_float { kind } else { kind.unsigned() }, width, kind.size());
        if count == 1 { vector } else { array(writer, vector, count, width * kind.size()) }
    };
    let mut step = ty.stride;
    for &length in ty.lengths.iter().rev() {
        (element, step) = (array(writer, element, length, step), step.saturating_mul(length));
    }
    element
}

fn array(writer: &mut Writer, element: Layout, length: u32, step: u32) -> Layout {
    Layout::new(writer.array(element.id, length), Shape::Array { element: Rc::new(element), length, step })
}
