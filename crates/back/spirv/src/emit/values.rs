//! Finds the IR's scalars in SPIR-V's vectors, and its objects in their variables.

use std::rc::Rc;

use hlslc_interface::{Extent, RegisterClass};
use hlslc_ir::{Marks, Op, Type, Value};
use smallvec::SmallVec;

use super::context::Context;
use super::{memory, varyings};
use crate::declare::resources::{Declared, Part};
use crate::lanes::{Held, construct, gather};
use crate::path::Path;
use crate::writer::{Id, Ids, Kind};

/// Every function starts with this constant.
pub const ZERO: Value = Value::new(0);

pub fn kind_of(ty: Type) -> Kind {
    match ty {
        Type::Bool => Kind::Bool,
        Type::Float => Kind::Float,
        Type::Double => Kind::Double,
        _ => Kind::Uint,
    }
}

/// Records that the lanes of `id` are the values of a pack.
pub fn hold(cx: &mut Context<'_, '_>, pack: &[Value], id: Id) {
    for (lane, &value) in (0..).zip(pack) {
        cx.held[value] = Held { id, kind: kind_of(cx.function[value].ty), width: pack.len() as u8, lane };
    }
}

pub fn scalar(cx: &mut Context<'_, '_>, value: Value) -> Id {
    vector(cx, &[value])
}

/// One to four values of one type.
pub fn vector(cx: &mut Context<'_, '_>, values: &[Value]) -> Id {
    vector_as(cx, values, kind_of(cx.function[values[0]].ty))
}

/// The bits of one to four values, as another type if need be.
pub fn vector_as(cx: &mut Context<'_, '_>, values: &[Value], kind: Kind) -> Id {
    let function = cx.function;
    let bits =
        |&value: &Value| if function[value].op == Op::Undefined { Some(0) } else { function.wide_constant(value) };
    if values.iter().all(|value| bits(value).is_some()) {
        return cx.writer().constants(kind, values.iter().filter_map(bits));
    }
    if values.iter().all(|&value| !function[value].is_free()) {
        let lanes: SmallVec<[Held; 4]> = values.iter().map(|&value| cx.held[value]).collect();
        return gather(cx.writer(), &lanes, kind);
    }
    // A free value is read where it is used, as it may be visible outside the block that it stands in.
    let is_alike = |&value: &Value| function[value].op == function[values[0]].op && function[value].is_free();
    match function[values[0]].op {
        Op::Input if values.iter().all(is_alike) => varyings::read(cx, values, kind),
        Op::Uniform if values.iter().all(is_alike) => memory::read(cx, values, kind),
        _ => {
            let lanes: Ids = values.iter().map(|&value| vector_as(cx, &[value], kind)).collect();
            construct(cx.writer(), kind, &lanes)
        }
    }
}

/// The variable of an object, and the path to the object's element of it.
pub fn descriptor(cx: &mut Context<'_, '_>, object: Value, part: Part) -> (Rc<Declared>, Path) {
    let (instruction, index) = (cx.function[object], cx.function.operand(object, 0));
    let id = instruction.resource();
    let declared = cx.globals.resources.declared(&mut cx.globals.writer, id, part);
    let resource = &cx.globals.interface.resources[id];
    let is_read_only = resource.kind.class() != RegisterClass::View;
    let mut path = Path { is_read_only, ..Path::scalar(declared.class, Kind::Uint, &[declared.variable]) };
    if resource.extent != Extent::Single {
        path.chain.push(scalar(cx, index));
        path.is_non_uniform = instruction.marks.contains(Marks::NON_UNIFORM);
        if cx.function.constant(index).is_none() {
            cx.globals.resources.require_indexing(&mut cx.globals.writer, resource, path.is_non_uniform);
        }
    }
    (declared, path)
}
