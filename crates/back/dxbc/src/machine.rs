//! DXBC as the packer and the allocator see it.

use arrayvec::ArrayVec;
use hlslc_bytecode::WriteMask;
use hlslc_bytecode::dxbc::{Opcode, OperandType, Operation, RegisterKind};
use hlslc_interface::{Precision, SystemValue};
use hlslc_machine::{Class, Machine, Properties, ScalarId};

pub type Code = hlslc_machine::Code<Dxbc>;
pub type Instruction = hlslc_machine::Instruction<Dxbc>;

#[derive(Clone)]
pub struct Dxbc;

impl Machine for Dxbc {
    type Operation = Operation;
    type Register = Register;

    fn mov() -> Operation {
        Opcode::Mov.into()
    }

    fn as_mad(operation: Operation) -> Operation {
        Operation { opcode: Opcode::Mad, ..operation }
    }

    #[inline(always)]
    fn properties(Operation { opcode, saturate, precise, .. }: Operation) -> Properties {
        use Opcode::*;
        let (class, commutes) = match opcode {
            Add => (Class::Add, true),
            Mul => (Class::Mul, true),
            Mad => (Class::Mad, true),
            IAdd => (Class::IntegerAdd, true),
            Min | Max | IMul | IMad | IMin | IMax | UMin | UMax | And | Or | Xor => (Class::Other, true),
            Eq | Ne | IEq | INe => (Class::Comparison(opcode as u16), true),
            Lt | Ge | ILt | IGe | ULt | UGe => (Class::Comparison(opcode as u16), false),
            Dp2 | Dp3 | Dp4 => (Class::Dot, false),
            Emit | EmitStream => (Class::Emit, false),
            _ => (Class::Other, false),
        };
        Properties { class, commutes, is_precise: precise != WriteMask::NONE, modifies_results: saturate }
    }

    fn reads_floats(operation: Operation, argument: usize) -> bool {
        operation.opcode.info().sources.get(argument) == Some(&OperandType::Float)
    }

    #[inline]
    fn indexes(register: &Register) -> impl Iterator<Item = ScalarId> {
        register.subscripts.iter().filter_map(|subscript| subscript.relative)
    }

    fn is_output(register: &Register) -> bool {
        register.kind != RegisterKind::IndexableTemp
    }
}

/// One subscript of a register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Subscript {
    pub offset: u32,
    pub relative: Option<ScalarId>,
}

impl From<u32> for Subscript {
    fn from(offset: u32) -> Self {
        Self { offset, relative: None }
    }
}

/// Any register but a temporary.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub kind: RegisterKind,
    pub subscripts: ArrayVec<Subscript, 3>,
    pub precision: Precision,
    pub non_uniform: bool,
    /// Rows that share a register stay in operands of their own if they mean different things to the pipeline.
    pub system_value: SystemValue,
}

impl Register {
    pub fn new(kind: RegisterKind, subscripts: &[Subscript]) -> Self {
        let (subscripts, precision) = (subscripts.iter().copied().collect(), Precision::Full);
        Self { kind, subscripts, precision, non_uniform: false, system_value: SystemValue::None }
    }
}
