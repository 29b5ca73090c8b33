//! A view of an instruction that calls an operation.

use hlslc_bitcode::{GlobalId, Instruction, Module, ValueId, ValueKind};

use crate::operation::Operation;

#[derive(Clone, Copy)]
pub struct Call<'a> {
    module: &'a Module,
    pub operation: Operation,
    /// One for each parameter of its class.
    pub arguments: &'a [ValueId],
}

impl<'a> Call<'a> {
    pub fn of(module: &'a Module, value: ValueId) -> Option<Self> {
        let &Instruction::Call { arguments, .. } = module.as_instruction(value)? else { return None };
        let (&number, arguments) = module[arguments].split_first()?;
        let operation = Operation::from_number(module.as_scalar(number)?)?;
        if arguments.len() == operation.class().parameters.len() {
            Some(Self { module, operation, arguments })
        } else {
            None
        }
    }

    /// An argument, if it is a constant.
    pub fn word(self, index: usize) -> Option<u32> {
        self.module.as_scalar(self.arguments[index]).map(|bits| bits as u32)
    }

    /// The first words of an argument that is a constant struct.
    pub fn members<const N: usize>(self, index: usize) -> [u32; N] {
        let ValueKind::Constant(constant) = &self.module[self.arguments[index]].kind else { return [0; N] };
        let members = self.module.constant_operands(constant);
        std::array::from_fn(|at| members.get(at).and_then(|&member| self.module.as_scalar(member)).unwrap_or(0) as u32)
    }

    /// The variable that the first argument is loaded from.
    pub fn variable(self) -> Option<GlobalId> {
        let &Instruction::Load { pointer, .. } = self.module.as_instruction(self.arguments[0])? else { return None };
        match self.module[self.module.base(pointer)].kind {
            ValueKind::Global(id) => Some(id),
            _ => None,
        }
    }

    /// The call that gives an argument.
    pub fn source(self, index: usize) -> Option<Self> {
        Self::of(self.module, self.arguments[index])
    }
}
