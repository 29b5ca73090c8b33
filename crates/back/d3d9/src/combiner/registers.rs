//! Gives the virtual registers of a version 1 pixel shader real ones, and pairs colour and alpha instructions.

use std::ops::RangeInclusive;

use hlslc_bytecode::d3d9::{Destination, Instruction, Opcode, Reads, Register, RegisterFile, Shader};
use hlslc_bytecode::{Lane, WriteMask};
use hlslc_target::Capabilities;

/// The first and the last time that a register matters. An instruction reads at twice its index, and writes just after.
type Life = RangeInclusive<usize>;

/// `homes` has an entry for each virtual register, with the number that it must get, if any. False if those clash.
pub(super) fn assign(
    shader: &mut Shader,
    mut homes: Vec<Option<u32>>,
    color: Register,
    capabilities: &Capabilities,
) -> bool {
    let (mut lives, color_number) = (lives(shader, homes.len()), color.number as usize);
    lives[color_number] = *lives[color_number].start()..=usize::MAX;
    // The colour must end in r0, so it chooses first and the others keep away from there.
    for number in [color_number].into_iter().chain(0..homes.len()) {
        let overlaps = |life: &Life| life.start() <= lives[number].end() && lives[number].start() <= life.end();
        let is_free = |&home: &u32| {
            (0..homes.len()).all(|other| other == number || homes[other] != Some(home) || !overlaps(&lives[other]))
        };
        let preferred = if number == color_number { Some(0) } else { None };
        let mut all =
            preferred.into_iter().chain((0..capabilities.temporaries).rev()).chain(capabilities.temporaries..);
        match homes[number] {
            Some(home) if !is_free(&home) => return false,
            Some(_) => {}
            None => homes[number] = all.find(is_free),
        }
    }
    if homes[color_number] != Some(0) {
        let output = Destination::whole(RegisterFile::Temporary.at(homes.len() as u32));
        shader.instructions.push(Instruction::new(Opcode::Mov, Some(output), &[color.into()]));
        homes.push(Some(0));
    }
    for instruction in &mut shader.instructions {
        let sources = instruction.sources.iter_mut().map(|it| &mut it.register);
        let registers = sources.chain(instruction.destination.as_mut().map(|it| &mut it.register));
        registers.filter(|it| it.is_temporary()).for_each(|it| it.number = homes[it.number as usize].unwrap_or(0));
    }
    shader.instructions.retain(|instruction| !instruction.is_idle());
    for at in 1..shader.instructions.len() {
        shader.instructions[at].is_coissued = can_pair(&shader.instructions[at - 1], &shader.instructions[at]);
    }
    true
}

fn lives(shader: &Shader, count: usize) -> Vec<Life> {
    let mut lives: Vec<Option<Life>> = vec![None; count];
    for (time, instruction) in (0..).step_by(2).zip(&shader.instructions) {
        let (apart, sources) = (instruction.opcode.sources_apart(shader.version), instruction.sources.iter());
        let reads = sources.enumerate().map(|(at, it)| (it.register, time + usize::from(apart.contains(&at))));
        // Nothing may use the register of the depth again.
        let written = if instruction.opcode == Opcode::TexDepth { usize::MAX } else { time + 1 };
        for (register, time) in reads.chain(instruction.destination.map(|it| (it.register, written))) {
            if register.is_temporary()
                && let Some(life) = lives.get_mut(register.number as usize)
            {
                *life = Some(life.as_ref().map_or(time, |life| *life.start())..=time);
            }
        }
    }
    lives.into_iter().map(|life| life.unwrap_or(0..=0)).collect()
}

fn can_pair(color: &Instruction, alpha: &Instruction) -> bool {
    let (Some(first), Some(second)) = (color.destination, alpha.destination) else { return false };
    let is_simple = |it: &Instruction| it.opcode.info().reads == Reads::Lanewise && it.opcode != Opcode::Cmp;
    let reads_first =
        alpha.sources.iter().any(|it| it.register == first.register && it.swizzle.get(Lane::W) != Lane::W);
    (first.mask, second.mask) == (WriteMask::first(3), Lane::W.into())
        && is_simple(color)
        && is_simple(alpha)
        && !reads_first
}
