//! Brings the lanes of each argument into one register: by merging bundles where it can, and else by a copy.

use arrayvec::ArrayVec;
use hlslc_base::lanes::Lane;

use super::bundles::{BundleId, Bundles};
use super::lives::{Interval, Times};
use crate::code::{Argument, Code, Instruction, InstructionId, Kind, Modifier, Role, Source, WIDTH};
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

pub(super) fn gather<M: Machine>(code: &mut Code<M>, bundles: &mut Bundles) {
    let mut order = Vec::with_capacity(code.order.len() + code.order.len() / 4);
    let mut earlier = Vec::<Gathered>::new();
    for (at, id) in std::mem::take(&mut code.order).into_iter().enumerate() {
        let kind = code.instructions[id].kind;
        let arguments = if code.instructions[id].is_copy() { 0 } else { code.arguments_of(id).len() };
        for index in 0..arguments {
            let argument = &code.arguments_of(id)[index];
            if argument.lanes.len() == 1 || unite(bundles, argument) {
                continue;
            }
            // A modifier that every lane has stays on the argument, as it may not be a float's.
            let first = argument.lanes[0].modifier();
            let is_shared = argument.lanes.iter().all(|lane| lane.modifier() == first);
            let modifier = if is_shared { first } else { Modifier::None };
            let strip = |&lane: &Source| if is_shared { lane.with_modifier(Modifier::None) } else { lane };
            let wanted = Argument::new(argument.role, argument.lanes.iter().map(strip));
            let times = Times::at(at);
            let lanes = reuse(bundles, &mut earlier, &wanted, times).unwrap_or_else(|| {
                let (copy, gathered) = copy_together(code, bundles, wanted, times);
                order.push(copy);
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
pub(super) fn unite_outputs<M: Machine>(code: &Code<M>, bundles: &mut Bundles) {
    for instruction in code.program().filter(|it| it.is_copy() && it.target.is_some()) {
        code.arguments[instruction.arguments]
            .iter()
            .filter(|it| it.lanes.len() > 1)
            .for_each(|it| _ = unite(bundles, it));
    }
}

/// Merges the bundles of an argument's lanes as far as they fit, and says whether it is one operand now.
fn unite(bundles: &mut Bundles, argument: &Argument) -> bool {
    let first = argument.lanes[0];
    if argument.role == Role::Double {
        let lane = |source: Source| source.lane(|scalar| Some(bundles.place(scalar).1)).map(Lane::index);
        let is_aligned =
            lane(first).zip(lane(argument.lanes[1])).is_none_or(|(low, high)| low % 2 == 0 && high == low + 1);
        let is_operand =
            is_aligned && first.goes_with(argument.lanes[1], |a, b| bundles.bundle(a) == bundles.bundle(b));
        if is_operand && let Some(scalar) = first.scalar() {
            let bundle = bundles.bundle(scalar);
            bundles.bundles[bundle].is_rigid = true;
        }
        return is_operand;
    }
    let anchor = argument.lanes.iter().copied().find(|lane| lane.scalar().is_some()).unwrap_or(first);
    let mut is_operand = true;
    for &lane in &argument.lanes {
        is_operand &= anchor.goes_with(lane, |a, b| {
            bundles.bundle(a) == bundles.bundle(b) || bundles.merge(bundles.bundle(a), bundles.bundle(b), &[])
        });
    }
    is_operand
}

fn reuse(bundles: &mut Bundles, earlier: &mut [Gathered], wanted: &Argument, times: Times) -> Option<Lanes> {
    let is_same =
        |it: &&mut Gathered| it.wanted == wanted.lanes && (it.role == Role::Double || wanted.role != Role::Double);
    let gathered = earlier.iter_mut().rev().take(REACH).find(is_same)?;
    let rest = Interval { start: gathered.until, end: times.write };
    if rest.start < rest.end && !bundles.extend(&gathered.copies, rest) {
        return None;
    }
    gathered.until = times.write;
    Some(gathered.lanes.clone())
}

/// Copies the lanes that are elsewhere into the bundle that holds the most of them and has room, or all into a new one.
fn copy_together<M: Machine>(
    code: &mut Code<M>,
    bundles: &mut Bundles,
    wanted: Argument,
    times: Times,
) -> (InstructionId, Gathered) {
    let interval = Interval { start: times.gather, end: times.write };
    let bundle_of = |bundles: &Bundles, lane: Source| match lane {
        Source::Temporary(scalar, Modifier::None) if wanted.role != Role::Double => Some(bundles.bundle(scalar)),
        _ => None,
    };
    let outsiders = |bundles: &Bundles, bundle: BundleId| {
        let mut outsiders = Lanes::new();
        for &lane in wanted.lanes.iter().filter(|&&lane| bundle_of(bundles, lane) != Some(bundle)) {
            if wanted.role == Role::Double || !outsiders.contains(&lane) {
                outsiders.push(lane);
            }
        }
        outsiders
    };
    let free_lanes = |bundles: &Bundles, bundle: BundleId| -> ArrayVec<Lane, WIDTH> {
        Lane::ALL.into_iter().filter(|lane| bundles.bundles[bundle].lanes[lane.index()].is_free(interval)).collect()
    };
    let candidates = wanted.lanes.iter().filter_map(|&lane| bundle_of(bundles, lane));
    let roomy = candidates.filter(|&bundle| outsiders(bundles, bundle).len() <= free_lanes(bundles, bundle).len());
    let best = roomy.min_by_key(|&bundle| outsiders(bundles, bundle).len());
    let bundle = best.unwrap_or_else(|| bundles.create(wanted.role == Role::Double));

    let sources = Argument { role: Role::Lanewise, lanes: outsiders(bundles, bundle) };
    let mut copy = Instruction::new(Kind::Copy, M::mov());
    let (mut lanes, mut copies) = (wanted.lanes.clone(), ArrayVec::new());
    for (at, (&source, lane)) in sources.lanes.iter().zip(free_lanes(bundles, bundle)).enumerate() {
        let scalar = code.new_scalars(1);
        bundles.add(scalar, bundle, lane, [interval]);
        copy.results.push(scalar.into());
        copies.push(scalar);
        for (index, &old) in wanted.lanes.iter().enumerate() {
            let is_copied = if wanted.role == Role::Double { index == at } else { old == source };
            if is_copied {
                lanes[index] = scalar.into();
            }
        }
    }
    (
        code.add(copy, [sources]),
        Gathered { wanted: wanted.lanes, role: wanted.role, lanes, copies, until: interval.end },
    )
}
