//! Writes the constants of a module or of a function.

use super::abbreviations::INTEGER;
use super::numbering::Numbering;
use super::stream::{Stream, signed};
use crate::codes::{block, constant};
use crate::module::Module;
use crate::value::{Constant, Value, ValueKind};

pub fn write_constants(stream: &mut Stream, module: &Module, numbers: &Numbering) {
    if numbers.constants.is_empty() {
        return;
    }
    let open = stream.enter(block::CONSTANTS, 4);
    let (width, mut current_type) = (numbers.type_width(), None);
    for &value in &numbers.constants {
        let Value { ty, kind: ValueKind::Constant(value) } = module[value] else { unreachable!() };
        if current_type.replace(ty) != Some(ty) {
            stream.packed(width.set_type(), &[numbers.ty(ty)]);
        }
        match value {
            Constant::Undef => stream.record(constant::UNDEF, &[]),
            Constant::Null | Constant::Scalar(0) => stream.record(constant::NULL, &[]),
            Constant::Scalar(bits) if ty.is_float() => stream.record(constant::FLOAT, &[bits]),
            Constant::Scalar(bits) => stream.packed(INTEGER, &[signed(module.types.signed(ty, bits))]),
            Constant::Aggregate(members) => {
                let members = module[members].iter().map(|&member| numbers.value(member));
                stream.record_with(constant::AGGREGATE, &[], members);
            }
            Constant::Data(elements) => stream.record(constant::DATA, &module[elements]),
            Constant::Cast { op, value } => {
                stream.packed(width.constant_cast(), &[op.code(), numbers.type_of(value), numbers.value(value)]);
            }
            Constant::Gep { inbounds, operands } => {
                let operands = &module[operands];
                let code = if inbounds { constant::INBOUNDS_GEP } else { constant::GEP };
                let typed = operands.iter().flat_map(|&operand| [numbers.type_of(operand), numbers.value(operand)]);
                stream.record_with(code, &[numbers.pointee_of(operands[0])], typed.collect::<Vec<_>>().into_iter());
            }
        }
    }
    stream.leave(open);
}
