//! The four lanes of a register, and the sets and orders of them.

use std::fmt::{self, Write};
use std::ops::BitOr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lane {
    X,
    Y,
    Z,
    W,
}

impl Lane {
    pub const ALL: [Self; 4] = [Self::X, Self::Y, Self::Z, Self::W];

    /// From the low two bits of `index`.
    pub const fn new(index: usize) -> Self {
        Self::ALL[index & 3]
    }

    pub const fn index(self) -> usize {
        self as usize
    }

    pub const fn letter(self) -> char {
        ['x', 'y', 'z', 'w'][self.index()]
    }
}

/// A set of lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct WriteMask(u8);

impl WriteMask {
    pub const NONE: Self = Self(0);
    pub const X: Self = Self(1);
    pub const ALL: Self = Self(15);

    /// From the low four bits, with `x` lowest.
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits & 15)
    }

    /// The first `count` lanes, at most four.
    pub const fn first(count: usize) -> Self {
        Self::from_bits((1 << count) - 1)
    }

    pub const fn bits(self) -> u8 {
        self.0
    }

    pub const fn contains(self, lane: Lane) -> bool {
        self.0 >> lane.index() & 1 != 0
    }

    pub const fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn lanes(self) -> impl DoubleEndedIterator<Item = Lane> {
        Lane::ALL.into_iter().filter(move |&lane| self.contains(lane))
    }
}

impl FromIterator<Lane> for WriteMask {
    fn from_iter<T: IntoIterator<Item = Lane>>(lanes: T) -> Self {
        lanes.into_iter().fold(Self::NONE, |mask, lane| mask | lane.into())
    }
}

impl From<Lane> for WriteMask {
    fn from(lane: Lane) -> Self {
        Self(1 << lane.index())
    }
}

impl BitOr for WriteMask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl fmt::Display for WriteMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lanes().try_for_each(|lane| f.write_char(lane.letter()))
    }
}

/// For each position of a result, the lane that it is read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle(u8);

impl Swizzle {
    pub const IDENTITY: Self = Self::new(Lane::ALL);

    pub const fn new([x, y, z, w]: [Lane; 4]) -> Self {
        Self(x as u8 | (y as u8) << 2 | (z as u8) << 4 | (w as u8) << 6)
    }

    pub const fn splat(lane: Lane) -> Self {
        Self::new([lane; 4])
    }

    /// From two bits for each position, with the first lowest.
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits)
    }

    pub const fn bits(self) -> u8 {
        self.0
    }

    pub const fn get(self, position: Lane) -> Lane {
        Lane::new(self.0 as usize >> (2 * position.index()))
    }
}

impl fmt::Display for Swizzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Lane::ALL.into_iter().try_for_each(|position| f.write_char(self.get(position).letter()))
    }
}
