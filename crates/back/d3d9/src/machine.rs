//! Direct3D 9 as the selector, the packer and the allocator see it.

use hlslc_bytecode::d3d9::{Opcode, Operation, Register};
use hlslc_ir::{DeviceOp as D, Family, FloatOp as F, Op};
use hlslc_machine::{Class, Machine, Properties, ScalarId};

pub type Code = hlslc_machine::Code<Direct3d9>;
pub type Instruction = hlslc_machine::Instruction<Direct3d9>;

/// A register, and the scalar that is added to its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Indexed {
    pub register: Register,
    pub index: Option<ScalarId>,
}

#[derive(Clone)]
pub struct Direct3d9;

impl Machine for Direct3d9 {
    type Operation = Operation;
    type Register = Indexed;

    fn mov() -> Operation {
        Opcode::Mov.into()
    }

    fn as_mad(operation: Operation) -> Operation {
        Operation { opcode: Opcode::Mad, ..operation }
    }

    #[inline(always)]
    fn properties(Operation { opcode, flags, .. }: Operation) -> Properties {
        let (class, commutes) = match opcode {
            Opcode::Add => (Class::Add, true),
            Opcode::Mul => (Class::Mul, true),
            Opcode::Mad => (Class::Mad, true),
            Opcode::Min | Opcode::Max => (Class::Other, true),
            Opcode::Dp2Add | Opcode::Dp3 | Opcode::Dp4 => (Class::Dot, false),
            _ => (Class::Other, false),
        };
        Properties { class, commutes, is_precise: false, modifies_results: !flags.is_empty() }
    }

    fn reads_floats(_: Operation, _: usize) -> bool {
        true
    }

    fn indexes(register: &Indexed) -> impl Iterator<Item = ScalarId> {
        register.index.into_iter()
    }

    fn is_output(_: &Indexed) -> bool {
        true
    }
}

/// The instruction that computes an operation from the same operands. The lifter reads this the other way.
pub fn opcode_of(op: Op) -> Option<Opcode> {
    Some(match op.family() {
        Family::Float(F::FMul) => Opcode::Mul,
        Family::Float(F::Fma) => Opcode::Mad,
        Family::Float(F::FMin) => Opcode::Min,
        Family::Float(F::FMax) => Opcode::Max,
        Family::Float(F::FAbs) => Opcode::Abs,
        Family::Float(F::Frac) => Opcode::Frc,
        Family::Float(F::Rcp) => Opcode::Rcp,
        Family::Float(F::Rsq) => Opcode::Rsq,
        Family::Float(F::Exp2) => Opcode::Exp,
        Family::Float(F::Log2) => Opcode::Log,
        Family::Float(F::SetLess) => Opcode::Slt,
        Family::Float(F::SetAtLeast) => Opcode::Sge,
        Family::Float(F::SelectBySign) => Opcode::Cmp,
        Family::Device(D::DdxCoarse) => Opcode::Dsx,
        Family::Device(D::DdyCoarse) => Opcode::Dsy,
        // The selector has patterns for these, or reads them as part of an operand or a condition.
        Family::Float(F::FNeg | F::Saturate | F::FAdd | F::Dot | F::Sin | F::Cos) => return None,
        Family::Float(F::FEq | F::FNe | F::FLt | F::FGe) => return None,
        // Legalising leaves none of these.
        Family::Float(F::FDiv | F::Sqrt | F::Floor | F::Ceil | F::Round | F::Trunc) => return None,
        Family::Float(F::FRem | F::Tan | F::Asin | F::Acos | F::Atan | F::Atan2) => return None,
        Family::Float(F::Sinh | F::Cosh | F::Tanh) => return None,
        Family::Name(_) | Family::Move(_) | Family::Integer(_) | Family::Convert(_) | Family::Device(_) => return None,
        Family::Load(_)
        | Family::Fetch(_)
        | Family::Query(_)
        | Family::Write(_)
        | Family::Wave(_)
        | Family::Link(_)
        | Family::Mesh(_)
        | Family::Search(_)
        | Family::Control(_) => return None,
    })
}
