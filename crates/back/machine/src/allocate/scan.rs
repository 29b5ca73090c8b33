//! Packs the groups into registers, in the order that they come to life.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hlslc_base::id::IdVec;
use hlslc_base::lanes::Lane;

use super::groups::{Group, GroupId, Groups, RIGID_MAPPINGS};
use crate::code::WIDTH;
use crate::machine::ScalarId;

/// Where a scalar lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Home {
    pub register: u32,
    pub lane: Lane,
}

pub struct Allocation {
    pub homes: IdVec<ScalarId, Home>,
    pub registers: u32,
}

/// The registers that are searched lane by lane. Those beyond are reused only whole, which keeps the scan linear.
const SEARCHED: usize = 64;

/// When each lane of a register falls free.
type FreeFrom = [u32; WIDTH];

pub(super) fn assign(groups: &Groups, scalar_count: usize) -> Allocation {
    let birth = |group: &Group| group.lanes.iter().filter_map(|lane| Some(lane.hull()?.start)).min();
    let mut births: Vec<(u32, GroupId)> =
        groups.groups.enumerate().filter_map(|(id, group)| Some((birth(group)?, id))).collect();
    births.sort_unstable();

    let mut placed = IdVec::filled(groups.groups.len(), (0, Lane::ALL));
    let mut registers = Vec::<FreeFrom>::new();
    let mut far = BinaryHeap::<Reverse<(u32, usize)>>::new();
    for (start, id) in births {
        let group = &groups.groups[id];
        let near =
            registers.iter().take(SEARCHED).enumerate().find_map(|(number, free)| Some((number, fit(group, free)?)));
        let (number, lanes) = near.unwrap_or_else(|| match far.peek() {
            Some(&Reverse((free_from, number))) if free_from <= start => {
                far.pop();
                (number, Lane::ALL)
            }
            _ => {
                registers.push(FreeFrom::default());
                (registers.len() - 1, fit(group, &FreeFrom::default()).unwrap_or(Lane::ALL))
            }
        });
        for (timeline, lane) in group.lanes.iter().zip(lanes) {
            timeline.hull().into_iter().for_each(|life| registers[number][lane.index()] = life.end);
        }
        if number >= SEARCHED {
            far.push(Reverse((registers[number].into_iter().fold(0, u32::max), number)));
        }
        placed[id] = (number as u32, lanes);
    }

    let home = |scalar: usize| match groups.find(ScalarId::new(scalar)) {
        Some((group, lane)) => Home { register: placed[group].0, lane: placed[group].1[lane.index()] },
        None => Home { register: 0, lane: Lane::X },
    };
    Allocation { homes: (0..scalar_count).map(home).collect(), registers: registers.len() as u32 }
}

/// A lane of the register for each lane of the group.
#[inline]
fn fit(group: &Group, free_from: &FreeFrom) -> Option<[Lane; WIDTH]> {
    let starts: [Option<u32>; WIDTH] = std::array::from_fn(|lane| Some(group.lanes[lane].hull()?.start));
    let suits = |from: usize, to: Lane| starts[from].is_none_or(|start| free_from[to.index()] <= start);
    if group.is_rigid {
        return RIGID_MAPPINGS.into_iter().find(|lanes| (0..WIDTH).all(|from| suits(from, lanes[from])));
    }
    let (mut lanes, mut taken) = (Lane::ALL, [false; WIDTH]);
    for from in (0..WIDTH).filter(|&from| starts[from].is_some()) {
        lanes[from] = Lane::ALL.into_iter().find(|&to| !taken[to.index()] && suits(from, to))?;
        taken[lanes[from].index()] = true;
    }
    Some(lanes)
}
