//! Lets an instruction write an output register itself, where a copy to it is all that reads the result.
//!
//! ```text
//! mul t0, a, b            mul o0.xy, a, b
//! copy o0.xy, t0     ->
//! ```

use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::schedule::Schedule;
use crate::code::{Argument, Code, Flow, InstructionId, Kind, Modifier, Role, Source, WIDTH};
use crate::machine::{Class, Machine, ScalarId};

/// The copies that write each phi of an `if`.
type Writers = FxHashMap<ScalarId, SmallVec<[InstructionId; 2]>>;

pub(super) fn write_directly<M: Machine>(code: &mut Code<M>, schedule: &mut Schedule) {
    let mut writers = Writers::default();
    let (mut ends, mut next_jump) = (0, None);
    for &id in code.order.iter().rev() {
        let instruction = &code.instructions[id];
        ends += usize::from(instruction.flow() == Some(Flow::Return) || instruction.class() == Class::Emit);
        match instruction.kind {
            Kind::Flow(flow) => next_jump = Some(flow),
            // A copy before a `break` would keep it from being a `breakc`.
            Kind::EdgeCopy if next_jump == Some(Flow::Fall) => {
                writers.entry(instruction.results[0].scalar).or_default().push(id)
            }
            _ => {}
        }
    }
    for at in (0..code.order.len()).rev() {
        let copy = code.order[at];
        let instruction = &code.instructions[copy];
        let target = instruction.target.map(|target| &code.registers[target]);
        let is_output = target.is_some_and(|it| M::is_output(it) && M::indexes(it).next().is_none());
        if !instruction.is_copy() || !is_output {
            continue;
        }
        // Where outputs are handed over just once, no other write can come between.
        let is_only_write = ends == 1 && instruction.kind == Kind::Copy;
        for source in code.arguments_of(copy)[0].lanes.clone() {
            let Some(definer) = source.scalar().map(|scalar| schedule.definer(scalar)) else { continue };
            if is_only_write || code.instructions[definer].block == code.instructions[copy].block {
                take_over(code, schedule, &writers, copy, definer);
            }
        }
    }
}

/// Moves the lanes of `copy` that `definer` computes to `definer`, if nothing else reads them.
fn take_over<M: Machine>(
    code: &mut Code<M>,
    schedule: &mut Schedule,
    writers: &Writers,
    copy: InstructionId,
    definer: InstructionId,
) {
    let (sources, defining) = (&code.arguments_of(copy)[0].lanes, &code.instructions[definer]);
    // For each such lane of the copy: its index, and the index of the result that it reads.
    let mut moved = ArrayVec::<(usize, usize), WIDTH>::new();
    for (lane, &source) in sources.iter().enumerate() {
        let Some(result) = defining.results.iter().position(|result| Some(result.scalar) == source.scalar()) else {
            continue;
        };
        let reads = sources.iter().filter(|&&other| other == source).count();
        if source.modifier() != Modifier::None || schedule.read_count(defining.results[result].scalar) != reads {
            return;
        }
        moved.push((lane, result));
    }
    let is_taken = |result: usize| moved.iter().any(|&(_, taken)| taken == result);
    let takes_all = (0..defining.results.len()).all(is_taken);
    let is_repeated = moved.len() > defining.results.len();
    if moved.is_empty() || defining.target.is_some() || defining.other.is_some() {
        return;
    }
    let can_take = defining.kind == Kind::Packable || !is_repeated || can_repeat(code, definer);
    match defining.kind {
        // A repeated lane would add a read that the schedule has not counted.
        Kind::Phis if takes_all && !is_repeated && writers.contains_key(&defining.results[0].scalar) => {
            for &writer in writers.get(&defining.results[0].scalar).into_iter().flatten() {
                retarget(code, writer, copy, &moved);
            }
            schedule.remove(definer, copy);
        }
        Kind::Whole | Kind::Packable if takes_all && can_take => retarget(code, definer, copy, &moved),
        Kind::Packable => {
            let kept: ArrayVec<usize, WIDTH> =
                (0..defining.results.len()).filter(|&result| !is_taken(result)).collect();
            let arguments: ArrayVec<Argument, 4> = code.arguments_of(definer).iter().cloned().collect();
            let part = code.add(defining.clone(), arguments);
            retarget(code, part, copy, &moved);
            pick_lanes(code, definer, kept.into_iter());
            schedule.add_beside(code, part, definer);
        }
        _ => return,
    }
    let remaining = (0..code.instructions[copy].results.len()).filter(|&lane| moved.iter().all(|it| it.0 != lane));
    pick_lanes(code, copy, remaining);
}

/// Whether an instruction can write its one result to several lanes.
fn can_repeat<M: Machine>(code: &Code<M>, id: InstructionId) -> bool {
    code.instructions[id].class() == Class::Dot
        || code.arguments_of(id).iter().any(|argument| argument.role == Role::Resource)
}

fn retarget<M: Machine>(code: &mut Code<M>, id: InstructionId, copy: InstructionId, moved: &[(usize, usize)]) {
    pick_lanes(code, id, moved.iter().map(|&(_, result)| result));
    code.instructions[id].target = code.instructions[copy].target;
    for (at, &(lane, _)) in moved.iter().enumerate() {
        code.instructions[id].results[at].lane = code.instructions[copy].results[lane].lane;
    }
}

/// Makes an instruction compute these of its results, in this order.
fn pick_lanes<M: Machine>(code: &mut Code<M>, id: InstructionId, picked: impl Iterator<Item = usize> + Clone) {
    code.instructions[id].results = picked.clone().map(|at| code.instructions[id].results[at]).collect();
    for argument in code.arguments_mut(id).iter_mut().filter(|argument| argument.role == Role::Lanewise) {
        argument.lanes = picked.clone().map(|at| argument.lanes[at]).collect::<ArrayVec<Source, WIDTH>>();
    }
}
