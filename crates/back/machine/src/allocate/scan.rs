//! Packs the bundles into registers, in the order that they come to life.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hlslc_base::id::IdVec;
use hlslc_base::lanes::Lane;

use super::bundles::{Bundle, BundleId, Bundles, RIGID_MAPPINGS};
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

impl Allocation {
    /// `place` gives the register of a bundle, and where each of its lanes goes.
    pub(super) fn new(bundles: &Bundles, scalars: usize, registers: usize, place: impl Fn(BundleId) -> Placed) -> Self {
        let home = |scalar: usize| match bundles.find(ScalarId::new(scalar)) {
            Some((bundle, lane)) => Home { register: place(bundle).0, lane: place(bundle).1[lane.index()] },
            None => Home { register: 0, lane: Lane::X },
        };
        Self { homes: (0..scalars).map(home).collect(), registers: registers as u32 }
    }
}

type Placed = (u32, [Lane; WIDTH]);

/// The registers that are searched lane by lane. Those beyond are reused only whole, which keeps the scan linear.
const SEARCHED: usize = 64;

/// When each lane of a register falls free.
type FreeFrom = [u32; WIDTH];

pub(super) fn assign(bundles: &Bundles, scalar_count: usize) -> Allocation {
    let birth = |bundle: &Bundle| bundle.lanes.iter().filter_map(|lane| Some(lane.hull()?.start)).min();
    let mut births: Vec<(u32, BundleId)> =
        bundles.bundles.enumerate().filter_map(|(id, bundle)| Some((birth(bundle)?, id))).collect();
    births.sort_unstable();

    let mut placed = IdVec::filled(bundles.bundles.len(), (0, Lane::ALL));
    let mut registers = Vec::<FreeFrom>::new();
    let mut far = BinaryHeap::<Reverse<(u32, usize)>>::new();
    for (start, id) in births {
        let bundle = &bundles.bundles[id];
        let near =
            registers.iter().take(SEARCHED).enumerate().find_map(|(number, free)| Some((number, fit(bundle, free)?)));
        let (number, lanes) = near.unwrap_or_else(|| match far.peek() {
            Some(&Reverse((free_from, number))) if free_from <= start => {
                far.pop();
                (number, Lane::ALL)
            }
            _ => {
                registers.push(FreeFrom::default());
                (registers.len() - 1, fit(bundle, &FreeFrom::default()).unwrap_or(Lane::ALL))
            }
        });
        for (timeline, lane) in bundle.lanes.iter().zip(lanes) {
            timeline.hull().into_iter().for_each(|life| registers[number][lane.index()] = life.end);
        }
        if number >= SEARCHED {
            far.push(Reverse((registers[number].into_iter().fold(0, u32::max), number)));
        }
        placed[id] = (number as u32, lanes);
    }

    Allocation::new(bundles, scalar_count, registers.len(), |id| placed[id])
}

/// A lane of the register for each lane of the bundle.
#[inline]
fn fit(bundle: &Bundle, free_from: &FreeFrom) -> Option<[Lane; WIDTH]> {
    let starts: [Option<u32>; WIDTH] = std::array::from_fn(|lane| Some(bundle.lanes[lane].hull()?.start));
    let suits = |from: usize, to: Lane| starts[from].is_none_or(|start| free_from[to.index()] <= start);
    if bundle.is_rigid {
        return RIGID_MAPPINGS.into_iter().find(|lanes| (0..WIDTH).all(|from| suits(from, lanes[from])));
    }
    let (mut lanes, mut taken) = (Lane::ALL, [false; WIDTH]);
    for from in (0..WIDTH).filter(|&from| starts[from].is_some()) {
        lanes[from] = Lane::ALL.into_iter().find(|&to| !taken[to.index()] && suits(from, to))?;
        taken[lanes[from].index()] = true;
    }
    Some(lanes)
}
