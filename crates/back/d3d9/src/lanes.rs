//! Orders the lanes of each virtual register so that few instructions need a `mov` or a split. Samples, `nrm` and
//! `sincos` write fixed lanes, some arguments take no swizzle, and ps_2_0 has few swizzles anywhere.

use hlslc_bytecode::d3d9::{MODEL_2_SWIZZLES, Opcode, Operation, Reads};
use hlslc_bytecode::{Lane, Swizzle, WriteMask};
use hlslc_machine::{Allocation, Argument, InstructionId, Role, ScalarId, WIDTH};
use hlslc_target::Capabilities;
use smallvec::SmallVec;

use crate::machine::{Code, Instruction};

/// What one more instruction counts for.
const MOVE_COST: u32 = 2;
/// Results in the wrong lanes take a `mov`, which may itself lack its swizzle.
const MISPLACED_COST: u32 = 3;

/// For each position that is read, the lane that it reads.
pub(super) type Picks = [Option<Lane>; WIDTH];

/// For each lane, where it moves to.
pub(super) type Permutation = [Lane; WIDTH];

/// All of them, from the one that changes nothing.
pub(super) fn permutations() -> impl Iterator<Item = Permutation> {
    (0..24).map(|mut index: usize| {
        let mut lanes = Lane::ALL;
        for (first, ways) in [(0, 6), (1, 2), (2, 1)] {
            lanes[first..=first + index / ways].rotate_right(1);
            index %= ways;
        }
        lanes
    })
}

/// The positions that have something.
pub(super) fn mask_of<T>(positions: &[Option<T>; WIDTH]) -> WriteMask {
    Lane::ALL.into_iter().filter(|lane| positions[lane.index()].is_some()).collect()
}

pub(super) fn only<T: Copy>(positions: [Option<T>; WIDTH], mask: WriteMask) -> [Option<T>; WIDTH] {
    Lane::ALL.map(|lane| if mask.contains(lane) { positions[lane.index()] } else { None })
}

pub(super) fn fits(swizzle: Swizzle, picks: &Picks) -> bool {
    Lane::ALL.into_iter().all(|position| picks[position.index()].is_none_or(|lane| lane == swizzle.get(position)))
}

/// The profile's swizzle that reads these lanes. One lane is always repeated, so that it is free to move.
pub(super) fn swizzle(picks: &Picks, capabilities: &Capabilities) -> Option<Swizzle> {
    let mut last = picks.iter().flatten().next().copied().unwrap_or(Lane::X);
    let common = [Swizzle::splat(last)].into_iter().chain(MODEL_2_SWIZZLES).find(|&swizzle| fits(swizzle, picks));
    if common.is_some() || !capabilities.has_any_swizzle {
        return common;
    }
    Some(Swizzle::new(picks.map(|pick| {
        last = pick.unwrap_or(last);
        last
    })))
}

pub(super) fn writes_fixed_lanes(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Nrm | Opcode::SinCos | Opcode::Lit | Opcode::ExpPartial)
        || opcode.info().reads == Reads::Texture
}

pub(super) fn has_fixed_results(instruction: &Instruction) -> bool {
    writes_fixed_lanes(instruction.operation.opcode)
}

/// Whether the first argument must be read as it lies.
pub(super) fn takes_no_swizzle(instruction: &Instruction, capabilities: &Capabilities) -> bool {
    match instruction.operation.opcode {
        Opcode::TexKill => true,
        _ if !capabilities.is_pixel() || capabilities.version.major > 2 => false,
        Opcode::Mov => !instruction.is_copy() && instruction.target.is_some() && instruction.results.is_full(),
        opcode => opcode.info().reads == Reads::Texture,
    }
}

/// The position at which an instruction reads one lane of a positional argument. A bias, level, divisor or exponent is
/// last.
pub(super) fn position(instruction: &Instruction, index: usize, argument: &Argument, lane: usize) -> Lane {
    let Operation { opcode, control, .. } = instruction.operation;
    let has_fourth = matches!(opcode, Opcode::TexLevel | Opcode::Lit) || opcode == Opcode::Tex && control != 0;
    if has_fourth && index == 0 && lane + 1 == argument.lanes.len() { Lane::W } else { Lane::new(lane) }
}

struct Arrangement<'a> {
    code: &'a Code,
    allocation: &'a Allocation,
    capabilities: &'a Capabilities,
    /// `None` for a register that is still open, and so suits everything.
    chosen: Vec<Option<Permutation>>,
}

pub(super) fn arrange(code: &Code, allocation: &mut Allocation, capabilities: &Capabilities) {
    let mut users = vec![SmallVec::<[InstructionId; 4]>::new(); allocation.registers as usize];
    let mut order = Vec::new();
    for &id in &code.order {
        let instruction = &code.instructions[id];
        let is_bound = has_fixed_results(instruction) || takes_no_swizzle(instruction, capabilities);
        if capabilities.has_any_swizzle && !is_bound {
            continue;
        }
        let mut note = |scalar: ScalarId| {
            let register = allocation.homes[scalar].register as usize;
            if users[register].is_empty() {
                order.push(register);
            }
            if users[register].last() != Some(&id) {
                users[register].push(id);
            }
        };
        code.for_each_read(id, &mut note);
        instruction.temporaries().for_each(note);
    }
    let mut arrangement = Arrangement { code, allocation, capabilities, chosen: vec![None; users.len()] };
    // The second sweep knows what the first had to leave open.
    for &register in order.iter().chain(order.iter().rev()) {
        arrangement.choose(register, &users[register]);
    }
    let chosen = arrangement.chosen;
    for home in allocation.homes.iter_mut() {
        home.lane =
            chosen.get(home.register as usize).copied().flatten().map_or(home.lane, |lanes| lanes[home.lane.index()]);
    }
}

impl Arrangement<'_> {
    fn choose(&mut self, register: usize, users: &[InstructionId]) {
        let mut best = (u32::MAX, Lane::ALL);
        for permutation in self.chosen[register].into_iter().chain(permutations()) {
            self.chosen[register] = Some(permutation);
            let cost = users.iter().map(|&id| self.cost(id)).sum();
            if cost < best.0 {
                best = (cost, permutation);
            }
            if cost == 0 {
                break;
            }
        }
        self.chosen[register] = Some(best.1);
    }

    fn lane(&self, scalar: ScalarId) -> Option<Lane> {
        let home = self.allocation.homes[scalar];
        Some(self.chosen[home.register as usize]?[home.lane.index()])
    }

    /// What this instruction needs besides itself, or a guess at that.
    fn cost(&self, id: InstructionId) -> u32 {
        let instruction = &self.code.instructions[id];
        let result = |at: usize| match instruction.target {
            Some(_) => Some(instruction.results[at].lane),
            None => self.lane(instruction.results[at].scalar),
        };
        let is_misplaced =
            |at: usize| result(at).is_some_and(|lane| lane.index() != instruction.results[at].component as usize);
        let mut cost = MISPLACED_COST
            * u32::from(has_fixed_results(instruction) && (0..instruction.results.len()).any(is_misplaced));
        for (index, argument) in self.code.arguments_of(id).iter().enumerate() {
            let mut picks = Picks::default();
            for (at, &source) in argument.lanes.iter().enumerate() {
                let position = match argument.role {
                    Role::Lanewise => result(at),
                    Role::Positional => Some(position(instruction, index, argument, at)),
                    _ => None,
                };
                let lane = source.lane(|scalar| self.lane(scalar));
                position.into_iter().for_each(|position| picks[position.index()] = lane);
            }
            let is_fixed = index == 0 && takes_no_swizzle(instruction, self.capabilities);
            cost += MOVE_COST * u32::from(swizzle(&picks, self.capabilities).is_none());
            cost += MOVE_COST * u32::from(is_fixed && !fits(Swizzle::IDENTITY, &picks));
        }
        cost
    }
}
