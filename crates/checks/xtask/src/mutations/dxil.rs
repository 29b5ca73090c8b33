//! The changes to one instruction of DXIL.

use hlslc_bitcode::{BinaryOp, BlockId, Instruction, Module, Predicate, TypeId, ValueId};
use hlslc_bytecode::Result;
use hlslc_dxil::operation::Operation;
use hlslc_dxil::parts::Program;
use hlslc_ir::Purpose;

use super::subject::Subject;

/// An instruction, where it lies, and a number that picks among the ways to change it.
#[derive(Clone, Copy)]
struct Site {
    block: BlockId,
    position: usize,
    instruction: Instruction,
    seed: usize,
}

const MUTATORS: [fn(&mut Module, Site) -> Option<Instruction>; 3] = [change_operator, change_operand, swap_operands];

fn pick<T>(choices: impl Iterator<Item = T>, seed: usize) -> Option<T> {
    let mut choices: Vec<_> = choices.collect();
    Some(choices.swap_remove(seed.checked_rem(choices.len())?))
}

fn operation(module: &Module, instruction: Instruction) -> Option<Operation> {
    let Instruction::Call { arguments, .. } = instruction else { return None };
    Operation::from_number(module.as_scalar(*module[arguments].first()?)?)
}

/// To another with the same operands, or to the opposite test.
fn change_operator(module: &mut Module, Site { mut instruction, seed, .. }: Site) -> Option<Instruction> {
    let old = operation(module, instruction);
    match &mut instruction {
        Instruction::Binary { op, .. } => {
            *op = *pick(BinaryOp::ALL.iter().filter(|it| *it != op && it.is_float() == op.is_float()), seed)?;
        }
        Instruction::Compare { predicate, .. } => {
            let opposite = if predicate.is_float() { Predicate::FTrue.code() - predicate.code() } else { 0 };
            let suits = |it: &&Predicate| if predicate.is_float() { it.code() == opposite } else { !it.is_float() };
            *predicate = *pick(Predicate::ALL.iter().filter(suits).filter(|it| *it != predicate), seed)?;
        }
        Instruction::Branch { if_true, if_false, .. } => std::mem::swap(if_true, if_false),
        Instruction::ExtractValue { index, .. } => *index ^= 1,
        Instruction::Call { arguments, .. } => {
            let (old, all) = (old?, (0..=u8::MAX).filter_map(|number| Operation::from_number(number.into())));
            let number = module.i32(pick(all.filter(|&it| it != old && it.leader() == old.leader()), seed)? as u32);
            let rest = module[*arguments][1..].to_vec();
            *arguments = module.operands([number].into_iter().chain(rest));
        }
        _ => return None,
    }
    Some(instruction)
}

/// Gives the instruction with what `change` makes of its operands.
fn with_operands(
    module: &mut Module,
    mut instruction: Instruction,
    change: impl FnOnce(&mut Module, &mut [ValueId]) -> Option<()>,
) -> Option<Instruction> {
    let operands: &mut [&mut ValueId] = match &mut instruction {
        Instruction::Binary { left, right, .. } | Instruction::Compare { left, right, .. } => &mut [left, right],
        Instruction::Select { if_true, if_false, .. } => &mut [if_true, if_false],
        Instruction::Cast { value, .. } | Instruction::Store { value, .. } | Instruction::Atomic { value, .. } => {
            &mut [value]
        }
        // The first is the number of the operation, or the pointer.
        Instruction::Call { arguments: list, .. } | Instruction::Gep { operands: list, .. } => {
            let mut values = module[*list].to_vec();
            change(module, values.get_mut(1..)?)?;
            *list = module.operands(values);
            return Some(instruction);
        }
        _ => return None,
    };
    let mut values: Vec<_> = operands.iter().map(|operand| **operand).collect();
    change(module, &mut values)?;
    operands.iter_mut().zip(values).for_each(|(operand, value)| **operand = value);
    Some(instruction)
}

/// A constant to another, or a value to the last one of its type.
fn change_operand(module: &mut Module, site: Site) -> Option<Instruction> {
    with_operands(module, site.instruction, |module, operands| {
        let operand = pick(operands.iter_mut().filter(|operand| !module.is_undef(**operand)), site.seed)?;
        let ty = module[*operand].ty;
        *operand = match module.as_scalar(*operand) {
            Some(bits) if ty == TypeId::FLOAT => {
                module.scalar(ty, (f32::from_bits(bits as u32) * 1.5 + 0.25).to_bits().into())
            }
            // The lowest bit of the exponent.
            Some(bits) if ty.is_float() => module.scalar(ty, bits ^ 1 << if ty == TypeId::HALF { 10 } else { 52 }),
            Some(bits) => module.scalar(ty, bits.wrapping_add(1)),
            None => *module[site.block][..site.position].iter().rfind(|&it| it != operand && module[*it].ty == ty)?,
        };
        Some(())
    })
}

/// Two neighbours whose order matters.
fn swap_operands(module: &mut Module, site: Site) -> Option<Instruction> {
    use BinaryOp::{Add, And, FAdd, FMul, Mul, Or, Xor};
    use Operation::{Dot2, FMad, FMax, IMad, UMad};
    let commutes = match site.instruction {
        Instruction::Binary { op, .. } => [Add, Mul, And, Or, Xor, FAdd, FMul].contains(&op),
        Instruction::Compare { predicate, .. } => matches!(predicate.name(), "eq" | "ne" | "oeq" | "une"),
        call => operation(module, call).is_some_and(|it| it.leader() == FMax || [FMad, IMad, UMad, Dot2].contains(&it)),
    };
    with_operands(module, site.instruction, |module, operands| {
        let is_pair =
            |pair: &[ValueId]| module[pair[0]].ty == module[pair[1]].ty && !pair.iter().any(|&it| module.is_undef(it));
        let (first, _) =
            pick(operands.windows(2).enumerate().filter(|(_, pair)| is_pair(pair) && !commutes), site.seed)?;
        operands.swap(first, first + 1);
        Some(())
    })
}

fn sites(module: &Module) -> impl Iterator<Item = (ValueId, Site)> {
    let blocks = module.functions.iter().flat_map(|function| &function.blocks);
    blocks.flat_map(|&block| {
        let all = module.instructions(block).enumerate();
        all.map(move |(position, (value, &instruction))| (value, Site { block, position, instruction, seed: 0 }))
    })
}

impl Subject for Program {
    const MUTATORS: usize = MUTATORS.len();

    fn lift(&self, purpose: Purpose) -> Result<hlslc_ir::Module> {
        hlslc_dxil::lift(self, purpose)
    }

    fn instructions(&self) -> usize {
        sites(&self.module).count()
    }

    fn mutate(&mut self, position: usize, mutator: usize, seed: usize) -> Option<&'static str> {
        let (value, site) = sites(&self.module).nth(position)?;
        let changed = MUTATORS[mutator](&mut self.module, Site { seed, ..site })?;
        self.module.replace(value, changed);
        Some(match site.instruction {
            Instruction::Binary { op, .. } => op.name(),
            Instruction::Compare { predicate, .. } => predicate.name(),
            Instruction::Cast { op, .. } => op.name(),
            other => operation(&self.module, other).map_or("another instruction", Operation::name),
        })
    }
}
