//! Gives the virtual registers of a version 1 pixel shader real ones, and pairs colour and alpha instructions.

use hlslc_base::capabilities::Capabilities;
use hlslc_bytecode::d3d9::{Destination, Instruction, Opcode, Reads, Register, RegisterFile, Shader};
use hlslc_bytecode::{Lane, WriteMask};

/// `homes` has an entry for each virtual register, with the number that it must get, if any. The colour is in `result`.
pub(super) fn assign(shader: &mut Shader, mut homes: Vec<Option<u32>>, result: Register, capabilities: &Capabilities) {
    // An instruction reads at twice its index, and writes just after.
    let mut lives = vec![(usize::MAX, 0); homes.len()];
    for (time, instruction) in (0..).step_by(2).zip(&shader.instructions) {
        let apart = instruction.opcode.sources_apart(shader.version);
        let reads = instruction
            .sources
            .iter()
            .enumerate()
            .map(|(at, it)| (it.register, time + usize::from(apart.contains(&at))));
        for (register, time) in
            reads.chain(instruction.destination.map(|it| (it.register, time + 1))).filter(|it| it.0.is_temporary())
        {
            let life = &mut lives[register.number as usize];
            *life = (life.0.min(time), time);
        }
    }
    lives[result.number as usize].1 = usize::MAX;
    // The colour must end in r0, so it chooses first and the others keep away from there.
    for number in [result.number as usize].into_iter().chain(0..homes.len()) {
        let overlaps = |other: usize| lives[other].0 <= lives[number].1 && lives[number].0 <= lives[other].1;
        let is_free = |&home: &u32| (0..homes.len()).all(|other| homes[other] != Some(home) || !overlaps(other));
        let preferred = (number == result.number as usize).then_some(0);
        let mut candidates =
            preferred.into_iter().chain((0..capabilities.temporaries).rev()).chain(capabilities.temporaries..);
        homes[number] = homes[number].or_else(|| candidates.find(is_free));
    }
    if homes[result.number as usize] != Some(0) {
        let output = Destination::new(RegisterFile::Temporary.at(homes.len() as u32), WriteMask::ALL);
        shader.instructions.push(Instruction::new(Opcode::Mov, Some(output), &[result.into()]));
        homes.push(Some(0));
    }
    for instruction in &mut shader.instructions {
        let registers = instruction
            .sources
            .iter_mut()
            .map(|it| &mut it.register)
            .chain(instruction.destination.as_mut().map(|it| &mut it.register));
        registers.filter(|it| it.is_temporary()).for_each(|it| it.number = homes[it.number as usize].unwrap_or(0));
    }
    let is_idle = |it: &Instruction| {
        it.opcode == Opcode::Mov
            && it
                .destination
                .is_some_and(|to| to == Destination::new(to.register, to.mask) && it.sources[0] == to.register.into())
    };
    shader.instructions.retain(|instruction| !is_idle(instruction));
    for at in 1..shader.instructions.len() {
        shader.instructions[at].is_coissued = can_pair(&shader.instructions[at - 1], &shader.instructions[at]);
    }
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
