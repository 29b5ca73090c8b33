//! Turns copies that act at once into `mov`s: one for each pair of registers, ordered so that none overwrites what
//! another has still to read.

use arrayvec::ArrayVec;
use hlslc_bytecode::dxbc::{Modifier, Opcode, Operand, Operation};
use hlslc_bytecode::{Lane, Swizzle, WriteMask};
use smallvec::SmallVec;

use super::flow::Output;
use super::operands::{Operands, written};
use crate::allocate::Home;
use crate::machine::{InstructionId, RegisterId, Source, WIDTH};

struct Move {
    /// Without its mask.
    destination: Operand,
    target: Option<RegisterId>,
    /// The number of the destination, if it is a temporary.
    temporary: Option<u32>,
    lanes: ArrayVec<(Lane, Source), WIDTH>,
}

/// Gives the number of temporaries needed, which counts those that break cycles.
pub(super) fn emit(operands: &Operands<'_>, copies: &[InstructionId], output: &mut Output<'_>) -> u32 {
    let mut pending = moves(operands, copies);
    let mut temporaries = operands.allocation.registers;
    // The `mov`s that finish what had to wait in a spare register.
    let mut delayed = Vec::new();
    while !pending.is_empty() {
        let is_ready = |at: usize| {
            pending.iter().enumerate().all(|(other, reader)| other == at || !clobbers(operands, &pending[at], reader))
        };
        let ready = (0..pending.len()).find(|&at| is_ready(at));
        let next = pending.remove(ready.unwrap_or(0));
        let mask = next.lanes.iter().fold(WriteMask::NONE, |mask, &(lane, _)| mask | lane.into());
        let source = match *next.lanes {
            [(_, only)] => operands.scalar(only),
            _ => operands.vector(next.lanes.iter().copied()),
        };
        if ready.is_some() {
            output.instruction(Operation::new(Opcode::Mov), &[written(next.destination, mask), source]);
        } else {
            let spare = Operand::temp(temporaries);
            temporaries += 1;
            output.instruction(Operation::new(Opcode::Mov), &[spare.mask(mask), source]);
            delayed.push([next.destination.mask(mask), spare.swizzle(Swizzle::IDENTITY)]);
        }
    }
    delayed.iter().for_each(|operands| output.instruction(Operation::new(Opcode::Mov), operands));
    temporaries
}

fn moves(operands: &Operands<'_>, copies: &[InstructionId]) -> SmallVec<[Move; 4]> {
    let homes = &operands.allocation.homes;
    let mut moves = SmallVec::<[Move; 4]>::new();
    for &id in copies {
        let copy = &operands.code.instructions[id];
        let results = copy.results.iter().zip(operands.result_lanes(copy));
        for ((result, lane), &source) in results.zip(&operands.code.arguments_of(id)[0].lanes) {
            let temporary = copy.target.is_none().then(|| homes[result.scalar].register);
            let is_done = match source {
                Source::Temporary(scalar, Modifier::None) => {
                    temporary.is_some_and(|register| homes[scalar] == Home { register, lane })
                }
                _ => source == Source::Nothing,
            };
            if is_done {
                continue;
            }
            let destination =
                copy.target.map_or(Operand::temp(homes[result.scalar].register), |target| operands.register(target));
            let takes = |it: &&mut Move| {
                (it.destination, it.target) == (destination, copy.target)
                    && it.lanes[0].1.goes_with(source, |a, b| homes[a].register == homes[b].register)
            };
            match moves.iter_mut().find(takes) {
                Some(partner) => partner.lanes.push((lane, source)),
                None => moves.push(Move {
                    destination,
                    target: copy.target,
                    temporary,
                    lanes: [(lane, source)].into_iter().collect(),
                }),
            }
        }
    }
    moves
}

fn clobbers(operands: &Operands<'_>, writer: &Move, reader: &Move) -> bool {
    let is_written = |scalar| {
        let home: Home = operands.allocation.homes[scalar];
        writer.temporary == Some(home.register) && writer.lanes.iter().any(|&(lane, _)| lane == home.lane)
    };
    reader.lanes.iter().any(|&(_, source)| match source {
        Source::Literal(_) | Source::Nothing => false,
        Source::Temporary(scalar, _) => is_written(scalar),
        Source::Register(register, ..) => operands.code.registers[register].relatives().any(is_written),
    })
}
