//! Gives each virtual register a real one, in the order that they come to life. Where the swizzles allow it, a
//! register's lanes move to fill the gaps in another.

use hlslc_bytecode::d3d9::{DependentReads, Instruction, Opcode, Reads, Register, RegisterFile, Shader};
use hlslc_bytecode::{Lane, Swizzle, WriteMask};
use hlslc_machine::WIDTH;
use hlslc_target::Capabilities;
use smallvec::SmallVec;

use crate::lanes::{Permutation, permutations, writes_fixed_lanes};
use crate::uniforms::Uniforms;

/// How many registers are searched. A shader that needs more has failed long before.
const SEARCHED: usize = 128;

#[derive(Clone, Default)]
struct Virtual {
    /// For each lane, the first and the last time that it matters. An instruction reads at twice its index, and writes
    /// just after.
    lives: [Option<(u32, u32)>; WIDTH],
    is_pinned: bool,
    takes_sample: bool,
    /// Those that must get another register.
    rivals: SmallVec<[u32; 2]>,
    home: Option<(u32, Permutation)>,
}

impl Virtual {
    fn touch(&mut self, lanes: WriteMask, time: u32) {
        lanes.lanes().for_each(|lane| self.lives[lane.index()].get_or_insert((time, time)).1 = time);
    }
}

pub(crate) fn assign(shader: &mut Shader, uniforms: &Uniforms, capabilities: &Capabilities) {
    let mut virtuals = survey(shader, uniforms, capabilities);
    let (mut free_from, mut reads) = (Vec::<[u32; WIDTH]>::new(), DependentReads::default());
    for instruction in &mut shader.instructions {
        for number in instruction.registers().filter(|it| it.is_temporary()).map(|it| it.number as usize) {
            if virtuals[number].home.is_none() {
                virtuals[number].home = Some(find_home(&virtuals, number, &mut free_from, &reads, capabilities));
            }
        }
        rewrite(instruction, &virtuals);
        if capabilities.dependent_reads.is_some() {
            reads.step(instruction);
        }
    }
    shader.instructions.retain(|instruction| !instruction.is_idle());
}

fn survey(shader: &mut Shader, uniforms: &Uniforms, capabilities: &Capabilities) -> Vec<Virtual> {
    let written = shader.instructions.iter().filter_map(|it| it.destination).filter(|it| it.register.is_temporary());
    let mut virtuals = vec![Virtual::default(); written.map(|it| it.register.number as usize + 1).max().unwrap_or(0)];
    let (mut starts, is_model_2) = (Vec::new(), capabilities.is_pixel() && capabilities.version.major < 3);
    for (time, instruction) in (0..).step_by(2).zip(&mut shader.instructions) {
        let (opcode, is_sample) = (instruction.opcode, instruction.opcode.info().reads == Reads::Texture);
        let is_color = instruction.destination.is_some_and(|it| it.register.file == RegisterFile::Color);
        for (index, source) in instruction.sources.iter().enumerate().filter(|(_, it)| it.register.is_temporary()) {
            let positions = instruction.positions(index, |sampler| uniforms.axes(sampler));
            virtuals[source.register.number as usize].touch(source.lanes(positions), time);
            virtuals[source.register.number as usize].is_pinned |= is_model_2 && (is_sample || is_color);
        }
        if let Some(destination) = instruction.destination.as_mut().filter(|it| it.register.is_temporary()) {
            let own = &mut virtuals[destination.register.number as usize];
            own.touch(destination.mask, time + u32::from(opcode != Opcode::TexKill));
            own.is_pinned |= writes_fixed_lanes(opcode) || opcode == Opcode::Frc && capabilities.version.major == 1;
            own.takes_sample |= is_sample && opcode != Opcode::TexKill;
            // The third lane of `sincos` is only kept clear.
            if opcode == Opcode::SinCos {
                destination.mask = WriteMask::from_bits(destination.mask.bits() & WriteMask::first(2).bits());
            }
            let apart = opcode.sources_apart(shader.version).iter().map(|&index| instruction.sources[index].register);
            for rival in apart.filter(|register| register.is_temporary()) {
                virtuals[destination.register.number as usize].rivals.push(rival.number);
                virtuals[rival.number as usize].rivals.push(destination.register.number);
            }
        }
        match opcode {
            Opcode::Rep => starts.push(time),
            Opcode::EndRep => {
                // What comes from outside a loop is needed again on the next trip.
                let start = starts.pop().expect("a loop is open");
                let lives = virtuals.iter_mut().flat_map(|it| it.lives.iter_mut().flatten());
                lives.filter(|life| life.0 < start && life.1 > start).for_each(|life| life.1 = time);
            }
            _ => {}
        }
    }
    virtuals
}

fn find_home(
    virtuals: &[Virtual],
    number: usize,
    free_from: &mut Vec<[u32; WIDTH]>,
    reads: &DependentReads,
    capabilities: &Capabilities,
) -> (u32, Permutation) {
    let own = &virtuals[number];
    let can_move = !own.is_pinned && (capabilities.has_any_swizzle || own.lives.iter().flatten().count() == 1);
    let fit = |register: usize| {
        let free = free_from.get(register).copied().unwrap_or_default();
        let suits = |lanes: &Permutation| {
            own.lives.iter().zip(lanes).all(|(life, to)| life.is_none_or(|it| free[to.index()] <= it.0))
        };
        let is_rival =
            own.rivals.iter().any(|&it| virtuals[it as usize].home.is_some_and(|home| home.0 as usize == register));
        let latest = own.lives.iter().flatten().map(|life| life.0).max().unwrap_or(0);
        let has_room = free.iter().filter(|&&from| from <= latest).count() >= own.lives.iter().flatten().count();
        if is_rival || !has_room {
            return None;
        }
        let lanes = if can_move { permutations().find(suits) } else { [Lane::ALL].into_iter().find(suits) }?;
        Some((register as u32, lanes))
    };
    // Overwriting a register makes a sample depend on what was there.
    let is_ordered = own.takes_sample && capabilities.dependent_reads.is_some();
    let order =
        |&(register, _): &(u32, Permutation)| reads.order(RegisterFile::Temporary.at(register), WriteMask::ALL).max(1);
    let least_dependent =
        if is_ordered { (0..capabilities.temporaries as usize).filter_map(fit).min_by_key(order) } else { None };
    let first = || (0..free_from.len().min(SEARCHED)).find_map(fit);
    let (register, lanes) = least_dependent.or_else(first).unwrap_or((free_from.len() as u32, Lane::ALL));
    free_from.resize(free_from.len().max(register as usize + 1), Default::default());
    for (life, lane) in own.lives.iter().zip(lanes) {
        life.iter().for_each(|life| free_from[register as usize][lane.index()] = life.1 + 1);
    }
    (register, lanes)
}

fn rewrite(instruction: &mut Instruction, virtuals: &[Virtual]) {
    let rename = |register: &mut Register| {
        let (number, lanes) = if register.is_temporary() { virtuals[register.number as usize].home } else { None }?;
        register.number = number;
        if lanes == Lane::ALL { None } else { Some(lanes) }
    };
    for source in &mut instruction.sources {
        if let Some(lanes) = rename(&mut source.register) {
            source.swizzle = Swizzle::new(Lane::ALL.map(|position| lanes[source.swizzle.get(position).index()]));
        }
    }
    let Some(destination) = &mut instruction.destination else { return };
    let Some(lanes) = rename(&mut destination.register) else { return };
    let old = destination.mask;
    destination.mask = old.lanes().map(|lane| lanes[lane.index()]).collect();
    if instruction.opcode.info().reads == Reads::Lanewise {
        for source in instruction.sources.iter_mut() {
            let mut swizzle = [source.swizzle.get(old.lanes().next().unwrap_or(Lane::X)); WIDTH];
            old.lanes().for_each(|lane| swizzle[lanes[lane.index()].index()] = source.swizzle.get(lane));
            source.swizzle = Swizzle::new(swizzle);
        }
    }
}
