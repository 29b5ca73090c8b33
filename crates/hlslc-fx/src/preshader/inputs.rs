//! The variables that a preshader reads, and their registers.

use hlslc_base::interface::{self, Interface, TypeClass};
use hlslc_bytecode::d3d9::{Constant, ConstantType, RegisterSet};
use hlslc_ir::{Function, Value};

use super::{Dialect, Generator, Unsupported};

const WORD_BYTES: u32 = 4;
pub const REGISTER_BYTES: u32 = 16;

/// Gives the variable that a `Uniform` reads its registers, if it has none yet.
pub fn define(
    generator: &mut Generator<'_>,
    interface: &Interface,
    body: &Function,
    uniform: Value,
) -> Result<(), Unsupported> {
    let byte = body[uniform].immediate * WORD_BYTES;
    let buffer = interface.resources[body[body.operand(uniform, 0)].resource()].buffer;
    let mut variables = buffer.iter().flat_map(|&buffer| &interface.buffers[buffer].variables);
    let variable = variables.find(|it| (it.offset..it.offset + it.size).contains(&byte)).ok_or(Unsupported(uniform))?;
    let (count, offset) = match generator.preshader.dialect {
        Dialect::Floats => {
            (registers(interface, variable.ty), unpacked(interface, variable.ty, byte - variable.offset))
        }
        Dialect::Typed => (variable.size.div_ceil(REGISTER_BYTES), byte - variable.offset),
    };
    let constants = &mut generator.preshader.inputs.constants;
    let known = constants.iter().find(|constant| constant.name == variable.name).map(|constant| constant.register);
    let register = known.unwrap_or_else(|| constants.last().map_or(0, |last| last.register + last.count));
    if known.is_none() {
        let (name, ty) = (variable.name.clone(), ConstantType::of(interface, variable.ty));
        constants.push(Constant {
            name,
            set: RegisterSet::Float,
            register,
            count,
            is_placed: false,
            ty,
            default: None,
        });
    }
    generator.define_input(uniform, (register * REGISTER_BYTES + offset) / WORD_BYTES)
}

/// How many registers a type takes on Direct3D 9, where every vector and every member starts one.
fn registers(interface: &Interface, id: interface::TypeId) -> u32 {
    let ty = &interface.types[id];
    let each = match ty.class {
        TypeClass::Struct => ty.members.iter().map(|member| registers(interface, member.ty)).sum(),
        TypeClass::ColumnMajorMatrix => ty.columns,
        _ => ty.rows,
    };
    each * ty.elements.max(1)
}

/// Where the byte at an offset of a constant buffer's layout lies in those registers.
fn unpacked(interface: &Interface, id: interface::TypeId, offset: u32) -> u32 {
    let ty = &interface.types[id];
    let (element, within) = if ty.elements > 0 { (offset / ty.stride, offset % ty.stride) } else { (0, offset) };
    let start = element * registers(interface, id) / ty.elements.max(1) * REGISTER_BYTES;
    let Some(at) = ty.members.iter().rposition(|member| member.offset <= within) else { return start + within };
    let earlier: u32 = ty.members[..at].iter().map(|member| registers(interface, member.ty)).sum();
    start + earlier * REGISTER_BYTES + unpacked(interface, ty.members[at].ty, within - ty.members[at].offset)
}
