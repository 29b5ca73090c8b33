//! Changes single instructions of fxc's bytecode, and counts how many of the changes `hlslc diff` notices. A change
//! that leaves the live IR as it was, or that makes the bytecode invalid, is not counted.

use std::fs;

use hlslc_bytecode::dxbc::{
    Class, Control, Instruction, Modifier, Opcode, Operand, OperandType, Selection, Shader, Statement, Test,
};
use hlslc_bytecode::{Lane, Swizzle};
use hlslc_diff::Verdict;
use hlslc_ir::Purpose;

use crate::corpus::Case;
use crate::report::{Result, Share};

const MUTATIONS_A_SHADER: usize = 4;
/// Spreads the mutations over a program.
const STRIDE: usize = 7919;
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

pub fn run(cases: &[Case]) -> Result<bool> {
    let mut share = Share::default();
    for (number, case) in cases.iter().enumerate() {
        let Some(reference) = &case.reference else { continue };
        let shader = Shader::read(&fs::read(reference)?)?;
        let original = hlslc_dxbc::lift(&shader, Purpose::Checking)?;
        let simplified =
            |shader: &Shader| hlslc_dxbc::lift(shader, Purpose::Translation).map(|module| module.to_string());
        let (text, count) = (simplified(&shader)?, shader.program.instructions().count());
        let mutant = |seed: usize| {
            let (mut mutant, position) = (shader.clone(), seed * STRIDE % count);
            let statements = mutant.program.statements.iter_mut();
            let mut all = statements.filter_map(|it| if let Statement::Instruction(it) = it { Some(it) } else { None });
            let instruction = all.nth(position)?;
            let (opcode, mutator) = (instruction.operation.opcode, (seed + seed / count) % MUTATORS.len());
            if opcode.info().class == Class::Phase {
                return None;
            }
            MUTATORS[mutator](instruction, seed / MUTATORS.len())?;
            if simplified(&mutant).ok()? == text {
                return None;
            }
            let module = hlslc_dxbc::lift(&mutant, Purpose::Checking).ok()?;
            Some((format!("mutator {mutator} on instruction {position}, {}", opcode.name()), module))
        };
        for (change, module) in (number..number + 4 * MUTATIONS_A_SHADER).filter_map(mutant).take(MUTATIONS_A_SHADER) {
            let verdict = hlslc_diff::compare_modules(&original, &module);
            let is_noticed = matches!(verdict, Verdict::Different(_));
            share.add(&case.name, if is_noticed { None } else { Some(format!("{change}: {verdict}")) });
        }
    }
    Ok(share.holds("mutations noticed", 90))
}
