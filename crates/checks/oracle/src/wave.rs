//! The operations across the lanes of a wave, and what they compute.

use crate::number::Element::{self, Bool, Int, Int16, Int64, Uint, Uint16, Uint64};

#[derive(Debug)]
pub struct Wave {
    /// `#` stands for the operand, which has the result's type.
    pub spelling: &'static str,
    pub scalars: &'static [Element],
    pub takes_vectors: bool,
    /// From the active lanes in order, and the position among them of the one that asks.
    pub compute: fn(&[Lane], usize) -> i128,
}

#[derive(Clone, Copy)]
pub struct Lane {
    pub index: usize,
    pub value: i128,
}

const INTEGERS: &[Element] = &[Int16, Uint16, Int, Uint, Int64, Uint64];
const UNSIGNED: &[Element] = &[Uint, Uint64];

const fn vectors(spelling: &'static str, scalars: &'static [Element], compute: fn(&[Lane], usize) -> i128) -> Wave {
    Wave { spelling, scalars, takes_vectors: true, compute }
}

const fn scalars(spelling: &'static str, scalars: &'static [Element], compute: fn(&[Lane], usize) -> i128) -> Wave {
    Wave { takes_vectors: false, ..vectors(spelling, scalars, compute) }
}

fn fold(lanes: &[Lane], start: i128, combine: fn(i128, i128) -> i128) -> i128 {
    lanes.iter().map(|lane| lane.value).fold(start, combine)
}

fn ballot(lanes: &[Lane], holds: fn(i128) -> bool) -> i128 {
    lanes.iter().filter(|lane| holds(lane.value)).map(|lane| 1 << lane.index).sum()
}

pub static WAVES: &[Wave] = &[
    vectors("WaveActiveSum(#)", INTEGERS, |all, _| fold(all, 0, |a, b| a + b)),
    vectors("WaveActiveProduct(#)", INTEGERS, |all, _| fold(all, 1, i128::wrapping_mul)),
    vectors("WaveActiveMin(#)", INTEGERS, |all, _| fold(all, i128::MAX, i128::min)),
    vectors("WaveActiveMax(#)", INTEGERS, |all, _| fold(all, i128::MIN, i128::max)),
    vectors("WaveActiveBitAnd(#)", UNSIGNED, |all, _| fold(all, -1, |a, b| a & b)),
    vectors("WaveActiveBitOr(#)", UNSIGNED, |all, _| fold(all, 0, |a, b| a | b)),
    vectors("WaveActiveBitXor(#)", UNSIGNED, |all, _| fold(all, 0, |a, b| a ^ b)),
    vectors("WavePrefixSum(#)", INTEGERS, |all, own| fold(&all[..own], 0, |a, b| a + b)),
    vectors("WavePrefixProduct(#)", INTEGERS, |all, own| fold(&all[..own], 1, i128::wrapping_mul)),
    vectors("WaveReadLaneFirst(#)", &[Bool, Int16, Int, Uint, Uint64], |all, _| all[0].value),
    vectors("WaveActiveAllEqual(#)", &[Bool], |all, _| all.iter().all(|lane| lane.value == all[0].value).into()),
    scalars("WaveActiveAnyTrue(#)", &[Bool], |all, _| fold(all, 0, i128::max)),
    scalars("WaveActiveAllTrue(#)", &[Bool], |all, _| fold(all, 1, i128::min)),
    scalars("(WaveIsFirstLane() != #)", &[Bool], |all, own| ((own == 0) != (all[own].value != 0)).into()),
    scalars("WaveActiveBallot(# != 1).x", &[Uint], |all, _| ballot(all, |value| value != 1)),
    scalars("WaveActiveCountBits(# != 1)", &[Uint], |all, _| ballot(all, |value| value != 1).count_ones().into()),
    scalars("WavePrefixCountBits(# != 1)", &[Uint], |all, own| {
        ballot(&all[..own], |value| value != 1).count_ones().into()
    }),
    scalars("WaveReadLaneAt(#, firstbithigh(WaveActiveBallot(true).x))", INTEGERS, |all, _| all[all.len() - 1].value),
];
