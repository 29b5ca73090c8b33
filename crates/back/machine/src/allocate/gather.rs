//! Brings the lanes of each argument into one register: by merging groups where it can, and else by a copy.

use arrayvec::ArrayVec;
use hlslc_base::lanes::Lane;

use super::groups::{GroupId, Groups};
use super::lives::{Interval, Times};
use crate::code::{Argument, Code, Instruction, Kind, Modifier, Role, Source, WIDTH};
use crate::machine::{Machine, ScalarId};

type Lanes = ArrayVec<Source, WIDTH>;

/// How many earlier gathers in the block are tried again.
const REACH: usize = 8;

/// An argument that a copy has brought together.
struct Gathered {
    wanted: Lanes,
    role: Role,
    lanes: Lanes,
    copies: ArrayVec<ScalarId, WIDTH>,
    until: u32,
}

pub(super) fn gather<M: Machine>(code: &mut Code<M>, groups: &mut Groups) {
    let mut order = Vec::with_capacity(code.order.len() + code.order.len() / 4);
    let mut earlier = Vec::<Gathered>::new();
    for (at, id) in std::mem::take(&mut code.order).into_iter().enumerate() {
        let kind = code.instructions[id].kind;
        let arguments = if code.instructions[id].is_copy() { 0 } else { code.arguments_of(id).len() };
        for index in 0..arguments {
            let argument = &code.arguments_of(id)[index];
            if argument.lanes.len() == 1 || unite(groups, argument) {
                continue;
            }
            // A modifier that every lane has stays on the argument, as it may not be a float's.
            let first = argument.lanes[0].modifier();
            let is_shared = argument.lanes.iter().all(|lane| lane.modifier() == first);
            let modifier = if is_shared { first } else { Modifier::None };
            let strip = |&lane: &Source| if is_shared { lane.with_modifier(Modifier::None) } else { lane };
            let wanted = Argument::new(argument.role, argument.lanes.iter().map(strip));
            let times = Times::at(at);
            let lanes = reuse(groups, &mut earlier, &wanted, times).unwrap_or_else(|| {
                let (copy, sources, gathered) = copy_together(code, groups, wanted, times);
                order.push(code.add(copy, [sources]));
                earlier.push(gathered);
                earlier[earlier.len() - 1].lanes.clone()
            });
            code.arguments_mut(id)[index].lanes = lanes.iter().map(|lane| lane.with_modifier(modifier)).collect();
        }
        if matches!(kind, Kind::Flow(_)) {
            earlier.clear();
        }
        order.push(id);
    }
    code.order = order;
}

/// Lets one `mov` write an output whose lanes were computed apart.
pub(super) fn unite_outputs<M: Machine>(code: &Code<M>, groups: &mut Groups) {
    for &id in
        code.order.iter().filter(|&&id| code.instructions[id].is_copy() && code.instructions[id].target.is_some())
    {
        code.arguments_of(id).iter().filter(|it| it.lanes.len() > 1).for_each(|it| _ = unite(groups, it));
    }
}

/// Merges the groups of an argument's lanes as far as they fit, and says whether it is one operand now.
fn unite(groups: &mut Groups, argument: &Argument) -> bool {
    let first = argument.lanes[0];
    if argument.role == Role::Double {
        let lane = |source: Source| match source {
            Source::Temporary(scalar, _) => Some(groups.place(scalar).1.index()),
            Source::Register(_, lane, _) => Some(lane.index()),
            Source::Literal(_) | Source::Nothing => None,
        };
        let is_aligned =
            lane(first).zip(lane(argument.lanes[1])).is_none_or(|(low, high)| low % 2 == 0 && high == low + 1);
        let is_operand = is_aligned && first.goes_with(argument.lanes[1], |a, b| groups.group(a) == groups.group(b));
        if is_operand && let Some(scalar) = first.scalar() {
            let group = groups.group(scalar);
            groups.groups[group].is_rigid = true;
        }
        return is_operand;
    }
    let anchor = argument.lanes.iter().copied().find(|lane| lane.scalar().is_some()).unwrap_or(first);
    let mut is_operand = true;
    for &lane in &argument.lanes {
        is_operand &= anchor.goes_with(lane, |a, b| {
            groups.group(a) == groups.group(b) || groups.merge(groups.group(a), groups.group(b), &[])
        });
    }
    is_operand
}

fn reuse(groups: &mut Groups, earlier: &mut [Gathered], wanted: &Argument, times: Times) -> Option<Lanes> {
    let is_same =
        |it: &&mut Gathered| it.wanted == wanted.lanes && (it.role == Role::Double || wanted.role != Role::Double);
    let gathered = earlier.iter_mut().rev().take(REACH).find(is_same)?;
    if gathered.until < times.write
        && !groups.extend(&gathered.copies, Interval { start: gathered.until, end: times.write })
    {
        return None;
    }
    gathered.until = times.write;
    Some(gathered.lanes.clone())
}

/// Copies the lanes that are elsewhere into the group that holds the most of them and has room, or all into a new one.
fn copy_together<M: Machine>(
    code: &mut Code<M>,
    groups: &mut Groups,
    wanted: Argument,
    times: Times,
) -> (Instruction<M>, Argument, Gathered) {
    let interval = Interval { start: times.gather, end: times.write };
    let group_of = |groups: &Groups, lane: Source| match lane {
        Source::Temporary(scalar, Modifier::None) if wanted.role != Role::Double => Some(groups.group(scalar)),
        _ => None,
    };
    let outsiders = |groups: &Groups, group: GroupId| {
        let mut outsiders = Lanes::new();
        for &lane in wanted.lanes.iter().filter(|&&lane| group_of(groups, lane) != Some(group)) {
            if wanted.role == Role::Double || !outsiders.contains(&lane) {
                outsiders.push(lane);
            }
        }
        outsiders
    };
    let free_lanes = |groups: &Groups, group: GroupId| -> ArrayVec<Lane, WIDTH> {
        Lane::ALL.into_iter().filter(|lane| groups.groups[group].lanes[lane.index()].is_free(interval)).collect()
    };
    let candidates = wanted.lanes.iter().filter_map(|&lane| group_of(groups, lane));
    let roomy = candidates.filter(|&group| outsiders(groups, group).len() <= free_lanes(groups, group).len());
    let best = roomy.min_by_key(|&group| outsiders(groups, group).len());
    let group = best.unwrap_or_else(|| groups.create(wanted.role == Role::Double));

    let sources = Argument { role: Role::Lanewise, lanes: outsiders(groups, group) };
    let mut copy = Instruction::new(Kind::Copy, M::mov());
    let mut gathered = Gathered {
        wanted: wanted.lanes.clone(),
        role: wanted.role,
        lanes: wanted.lanes.clone(),
        copies: ArrayVec::new(),
        until: interval.end,
    };
    for (at, (&source, lane)) in sources.lanes.iter().zip(free_lanes(groups, group)).enumerate() {
        let scalar = code.new_scalars(1);
        groups.add(scalar, group, lane, [interval]);
        copy.results.push(scalar.into());
        gathered.copies.push(scalar);
        for (index, &old) in wanted.lanes.iter().enumerate() {
            let is_copied = if wanted.role == Role::Double { index == at } else { old == source };
            if is_copied {
                gathered.lanes[index] = Source::Temporary(scalar, Modifier::None);
            }
        }
    }
    (copy, sources, gathered)
}
