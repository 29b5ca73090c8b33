//! Turns copies that act at once into `mov`s: one for each pair of registers, ordered so that none overwrites what
//! another has still to read.

use arrayvec::ArrayVec;
use hlslc_bytecode::dxbc::{Opcode, Operand, Operation};
use hlslc_bytecode::{Lane, Swizzle};
use hlslc_machine::{Home, InstructionId, Machine, Modifier, RegisterId, Source, WIDTH};
use smallvec::{SmallVec, smallvec};

use super::flow::Output;
use super::operands::{Operands, written};
use crate::machine::Dxbc;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Destination {
    Temporary(u32),
    Other(RegisterId),
}

struct Move {
    destination: Destination,
    lanes: ArrayVec<(Lane, Source), WIDTH>,
}

/// Gives the number of temporaries needed, which counts those that break cycles.
pub(super) fn emit(operands: &Operands<'_>, copies: &[InstructionId], output: &mut Output<'_>) -> u32 {
    let moves = moves(operands, copies);
    // For each move that is still to come, how many reads of the lanes that it writes are too.
    let mut readers: SmallVec<[Option<u32>; 8]> = smallvec![Some(0); moves.len()];
    for reader in 0..moves.len() {
        for_each_overwriter(operands, &moves, reader, |writer| readers[writer] = readers[writer].map(|it| it + 1));
    }
    let mut ready: SmallVec<[usize; 8]> = (0..moves.len()).rev().filter(|&at| readers[at] == Some(0)).collect();
    let mut all = 0..moves.len();
    let mut temporaries = operands.allocation.registers;
    // The `mov`s that finish what had to wait in a spare register.
    let mut delayed = Vec::new();
    while let Some(at) = ready.pop().or_else(|| all.find(|&at| readers[at].is_some())) {
        let mask = moves[at].lanes.iter().map(|&(lane, _)| lane).collect();
        let destination = match moves[at].destination {
            Destination::Temporary(register) => Operand::temp(register),
            Destination::Other(register) => operands.register(register),
        };
        let source = match *moves[at].lanes {
            [(_, only)] => operands.scalar(only),
            ref lanes => operands.vector(lanes.iter().copied()),
        };
        if readers[at].take() == Some(0) {
            output.instruction(Operation::new(Opcode::Mov), &[written(destination, mask), source]);
        } else {
            let spare = Operand::temp(temporaries);
            temporaries += 1;
            output.instruction(Operation::new(Opcode::Mov), &[spare.mask(mask), source]);
            delayed.push([destination.mask(mask), spare.swizzle(Swizzle::IDENTITY)]);
        }
        for_each_overwriter(operands, &moves, at, |writer| {
            readers[writer] = readers[writer].map(|it| it - 1);
            if readers[writer] == Some(0) {
                ready.push(writer);
            }
        });
    }
    delayed.iter().for_each(|operands| output.instruction(Operation::new(Opcode::Mov), operands));
    temporaries
}

/// Sorted by destination.
fn moves(operands: &Operands<'_>, copies: &[InstructionId]) -> SmallVec<[Move; 4]> {
    let homes = &operands.allocation.homes;
    let mut lanes = SmallVec::<[(Destination, Lane, Source); 16]>::new();
    for &id in copies {
        let copy = &operands.code.instructions[id];
        let results = copy.results.iter().zip(operands.result_lanes(copy));
        for ((result, lane), &source) in results.zip(&operands.code.arguments_of(id)[0].lanes) {
            let home = Home { lane, ..homes[result.scalar] };
            let is_done = match source {
                Source::Temporary(scalar, Modifier::None) => copy.target.is_none() && homes[scalar] == home,
                _ => source == Source::Nothing,
            };
            let destination = copy.target.map_or(Destination::Temporary(home.register), Destination::Other);
            if !is_done {
                lanes.push((destination, lane, source));
            }
        }
    }
    lanes.sort_by_key(|&(destination, ..)| destination);
    let mut moves = SmallVec::<[Move; 4]>::new();
    for (destination, lane, source) in lanes {
        let takes = |it: &&mut Move| it.lanes[0].1.goes_with(source, |a, b| homes[a].register == homes[b].register);
        match moves.iter_mut().rev().take_while(|it| it.destination == destination).find(takes) {
            Some(partner) => partner.lanes.push((lane, source)),
            None => moves.push(Move { destination, lanes: [(lane, source)].into_iter().collect() }),
        }
    }
    moves
}

/// Visits the other move, if any, that writes each lane that the move at `reader` reads.
fn for_each_overwriter(operands: &Operands<'_>, moves: &[Move], reader: usize, mut visit: impl FnMut(usize)) {
    let mut read = |scalar| {
        let Home { register, lane } = operands.allocation.homes[scalar];
        let destination = Destination::Temporary(register);
        let first = moves.partition_point(|it| it.destination < destination);
        let writers = (first..moves.len()).take_while(|&at| moves[at].destination == destination);
        writers.filter(|&at| at != reader && moves[at].lanes.iter().any(|it| it.0 == lane)).for_each(&mut visit);
    };
    for &(_, source) in &moves[reader].lanes {
        match source {
            Source::Literal(_) | Source::Nothing => {}
            Source::Temporary(scalar, _) => read(scalar),
            Source::Register(register, ..) => Dxbc::indexes(&operands.code.registers[register]).for_each(&mut read),
        }
    }
}
