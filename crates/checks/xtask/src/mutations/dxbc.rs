//! The changes to one instruction of the bytecode of models 4 and 5.

use hlslc_bytecode::dxbc::{
    Class, Control, Instruction, Modifier, Opcode, Operand, OperandType, Selection, Shader, Statement, Test,
};
use hlslc_bytecode::{Lane, Result, Swizzle};
use hlslc_ir::{Module, Purpose};

use super::subject::Subject;

const MUTATORS: [fn(&mut Instruction, usize) -> Option<()>; 4] = [change_opcode, change_source, negate_source, remove];

/// To another with the same operands, or to the opposite test.
fn change_opcode(instruction: &mut Instruction, seed: usize) -> Option<()> {
    let operation = &mut instruction.operation;
    if let Control::Test(test) = &mut operation.control {
        *test = if *test == Test::Zero { Test::NonZero } else { Test::Zero };
        return Some(());
    }
    let shape = |opcode: Opcode| (opcode.info().destinations, opcode.info().sources, opcode.info().class);
    let alike: Vec<_> =
        Opcode::ALL.iter().filter(|&&it| it != operation.opcode && shape(it) == shape(operation.opcode)).collect();
    operation.opcode = *alike[seed.checked_rem(alike.len())?];
    Some(())
}

fn source(instruction: &mut Instruction, seed: usize) -> Option<(&mut Operand, OperandType)> {
    let info = instruction.operation.opcode.info();
    let position = seed.checked_rem(info.sources.len())?;
    Some((&mut instruction.operands[info.destinations.len() + position], info.sources[position]))
}

/// To other lanes, or to another literal.
fn change_source(instruction: &mut Instruction, seed: usize) -> Option<()> {
    let (source, ty) = source(instruction, seed)?;
    let next = |lane: Lane| Lane::new(lane.index() + 1);
    let other = |bits: u32| match f32::from_bits(bits) {
        float if ty == OperandType::Float || float.is_normal() => (float * 1.5 + 0.25).to_bits(),
        _ => bits.wrapping_add(1),
    };
    *source = match (source.literal_words(), source.selection) {
        (&[bits], _) => Operand::literal(other(bits)),
        (&[x, y, z, w], _) if ty != OperandType::Double => Operand::literals([x, y, z, w].map(other)),
        ([], Selection::Lane(lane)) => source.lane(next(lane)),
        ([], Selection::Swizzle(swizzle)) => source.swizzle(Swizzle::new(Lane::ALL.map(|at| next(swizzle.get(at))))),
        _ => return None,
    };
    Some(())
}

fn negate_source(instruction: &mut Instruction, seed: usize) -> Option<()> {
    let (source, _) =
        source(instruction, seed).filter(|(_, ty)| matches!(ty, OperandType::Float | OperandType::Int))?;
    source.modifier = if source.modifier == Modifier::Negate { Modifier::None } else { Modifier::Negate };
    Some(())
}

fn remove(instruction: &mut Instruction, _: usize) -> Option<()> {
    *instruction = Instruction::new(Opcode::Nop, &[]);
    Some(())
}

impl Subject for Shader {
    const MUTATORS: usize = MUTATORS.len();

    fn lift(&self, purpose: Purpose) -> Result<Module> {
        hlslc_dxbc::lift(self, purpose)
    }

    fn instructions(&self) -> usize {
        self.program.instructions().count()
    }

    fn mutate(&mut self, position: usize, mutator: usize, seed: usize) -> Option<&'static str> {
        let statements = self.program.statements.iter_mut();
        let mut all = statements.filter_map(|it| if let Statement::Instruction(it) = it { Some(it) } else { None });
        let instruction = all.nth(position).filter(|it| it.operation.opcode.info().class != Class::Phase)?;
        let opcode = instruction.operation.opcode;
        MUTATORS[mutator](instruction, seed).map(|()| opcode.name())
    }
}
