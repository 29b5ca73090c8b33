//! The variables that a preshader reads, and their registers.

use hlslc_bytecode::d3d9::{Constant, ConstantType, RegisterSet};
use hlslc_interface::Interface;
use hlslc_ir::{Function, Value};

use super::{Generator, Unsupported};

const WORD_BYTES: u32 = 4;
pub const REGISTER_BYTES: u32 = 16;

/// Gives the variable that a `Uniform` reads its registers, if it has none yet.
pub fn define(
    generator: &mut Generator<'_>,
    interface: &Interface,
    body: &Function,
    uniform: Value,
) -> Result<(), Unsupported> {
    let byte = body[uniform].word() * WORD_BYTES;
    let variable =
        interface.variable_at(body[body.operand(uniform, 0)].resource(), byte).ok_or(Unsupported(uniform))?;
    let (count, offset) = (variable.size.div_ceil(REGISTER_BYTES), byte - variable.offset);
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
