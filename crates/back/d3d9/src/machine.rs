//! Direct3D 9 as the selector, the packer and the allocator see it.

use hlslc_bytecode::d3d9::{Opcode, Operation, Register};
use hlslc_ir::Op;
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

/// The operations that are one instruction. The lifter reads the table the other way.
pub const OPCODES: [(Op, Opcode); 15] = [
    (Op::FMul, Opcode::Mul),
    (Op::Fma, Opcode::Mad),
    (Op::FMin, Opcode::Min),
    (Op::FMax, Opcode::Max),
    (Op::FAbs, Opcode::Abs),
    (Op::Frac, Opcode::Frc),
    (Op::Rcp, Opcode::Rcp),
    (Op::Rsq, Opcode::Rsq),
    (Op::Exp2, Opcode::Exp),
    (Op::Log2, Opcode::Log),
    (Op::SetLess, Opcode::Slt),
    (Op::SetAtLeast, Opcode::Sge),
    (Op::SelectBySign, Opcode::Cmp),
    (Op::DdxCoarse, Opcode::Dsx),
    (Op::DdyCoarse, Opcode::Dsy),
];
