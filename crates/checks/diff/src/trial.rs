//! The numbers of one trial. Each is a function of the trial and of a key, so both shaders see the same ones whatever
//! order they ask in.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

use hlslc_base::scalar::nearest_half;
use hlslc_ir::interpret::Schedule;
use rustc_hash::FxHasher;

use crate::resources::{Kind, Kinds};

/// The constants that the shaders compare with or clamp to. Inputs at and around them take branches both ways.
pub struct Landmarks {
    pub floats: Vec<f32>,
    pub integers: Vec<u32>,
    pub kinds: Kinds,
    /// The inputs that `D3DCOLORtoUBYTE4` reads, which are bytes over 255.
    pub colors: Vec<Rc<str>>,
}

impl Landmarks {
    /// For where there is no shader.
    pub fn plain() -> Self {
        Self { floats: vec![0.0, 1.0], integers: vec![0, 1], kinds: Kinds::default(), colors: Vec::new() }
    }
}

/// Where a trial draws one type of number from, and how many in eight numbers are landmarks instead.
type Mode<T> = (Range<T>, u64);

const FLOAT_MODES: [Mode<f32>; 7] =
    [(0.05..1.0, 0), (-1.0..1.0, 0), (0.0..4.0, 1), (-1.0..1.0, 4), (0.0..0.25, 0), (-12.0..12.0, 1), (0.0..100.0, 2)];
const BITS: Range<i64> = 0..2;
const INTEGER_MODES: [Mode<i64>; 6] = [(1..5, 0), (BITS, 0), (0..16, 2), (0..8, 6), (-8..40, 1), (0..1 << 32, 2)];

const SCHEDULES: [Schedule; 5] =
    [Schedule::Forward, Schedule::Lockstep, Schedule::Backward, Schedule::Lockstep, Schedule::Lockstep];

/// The trials take the modes in turn.
fn mode_of<T>(trial: u32, modes: &[T]) -> &T {
    &modes[trial as usize % modes.len()]
}

pub struct Trial<'a> {
    pub number: u32,
    pub landmarks: &'a Landmarks,
    /// Whether trigonometric instructions compute their [series](crate::series).
    pub uses_series: bool,
    pub schedule: Schedule,
}

impl<'a> Trial<'a> {
    pub fn new(number: u32, landmarks: &'a Landmarks) -> Self {
        Self { number, landmarks, uses_series: false, schedule: *mode_of(number, &SCHEDULES) }
    }

    /// The numbers of the trials whose integers are all 0 or 1.
    pub fn with_bits() -> impl Iterator<Item = u32> {
        (0..).filter(|&number| matches!(mode_of(number, &INTEGER_MODES), (range, _) if *range == BITS))
    }

    pub fn random(&self, key: impl Hash) -> u64 {
        let mut hasher = FxHasher::default();
        (self.number, key).hash(&mut hasher);
        // The finaliser of SplitMix64.
        let mixed = (hasher.finish() ^ hasher.finish() >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// From 0 to 1.
    pub fn fraction(&self, key: impl Hash) -> f32 {
        (self.random(key) >> 40) as f32 / (1 << 24) as f32
    }

    /// Maps 0 to 1 onto this trial's range of floats.
    pub fn spread(&self, fraction: f32) -> f32 {
        let (Range { start, end }, _) = mode_of(self.number, &FLOAT_MODES);
        start + (end - start) * fraction
    }

    pub fn float(&self, key: impl Hash) -> f32 {
        let (random, landmarks) = (self.random(key), &self.landmarks.floats);
        let landmark = landmarks[(random >> 8) as usize % landmarks.len()];
        let &(_, eighths) = mode_of(self.number, &FLOAT_MODES);
        match (random % 8 < eighths, random >> 3 & 1) {
            (true, 0) => landmark,
            (true, _) => landmark * (0.5 + self.fraction(random)),
            (false, _) => self.spread(self.fraction(random)),
        }
    }

    pub fn integer(&self, key: impl Hash) -> u32 {
        let (random, landmarks) = (self.random(key), &self.landmarks.integers);
        let (range, eighths) = mode_of(self.number, &INTEGER_MODES);
        if random % 8 < *eighths {
            return landmarks[(random >> 8) as usize % landmarks.len()]
                .wrapping_add_signed([0, 0, 1, -1][random as usize >> 3 & 3]);
        }
        (range.start + (random >> 8) as i64 % (range.end - range.start)) as u32
    }

    /// The number of a thread group along an axis on which it has so many threads. Most are among the first, where a
    /// shader's bounds let them work. The others put the group, or one of its threads, at a made-up integer.
    pub fn group(&self, axis: usize, threads: u32) -> u32 {
        const FIRST_GROUPS: u64 = 3;
        const MOST_GROUPS: u32 = 65535;
        match self.random(("group", axis)) % 8 {
            0 => self.integer(axis) % MOST_GROUPS,
            1 => self.integer(axis) / threads % MOST_GROUPS,
            _ => (self.random(axis) % FIRST_GROUPS) as u32,
        }
    }

    pub fn truth(&self, key: impl Hash) -> bool {
        self.random(key) & 1 != 0
    }

    pub fn word(&self, kind: Kind, key: impl Hash) -> u32 {
        match kind {
            Kind::Float => self.float(key).to_bits(),
            Kind::Integer => self.integer(key),
            // Applications write 1, and fxc relies on no more than that it is not 0.
            Kind::Bool => self.truth(key).into(),
            Kind::WholeFloat => (self.integer(key) as i32 as f32).to_bits(),
            Kind::BoolFloat => f32::from(self.truth(key)).to_bits(),
            Kind::DoubleLow => 0,
            Kind::DoubleHigh => (f64::from(self.float(key)).to_bits() >> 32) as u32,
            Kind::Halves | Kind::Shorts => {
                let key = self.random(key);
                let [low, high] = [0, 1].map(|half| match kind {
                    Kind::Halves => nearest_half(self.float((key, half)).into()),
                    _ => self.integer((key, half)) & u32::from(u16::MAX),
                });
                low | high << u16::BITS
            }
            // Most are small, so that the numbers can be indexes and counts.
            Kind::HighWord if self.random("high").is_multiple_of(3) => self.integer(key),
            Kind::HighWord => 0,
            Kind::Unknown => self.word(if self.truth(()) { Kind::Float } else { Kind::Integer }, key),
        }
    }
}

/// The error of a noisy operation, relative to its result: a few units in the last place.
const NOISE: f32 = 4.0 * f32::EPSILON;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    /// Each inexact operation errs a little, as this seed decides.
    Noisy(u32),
}

impl Rounding {
    /// `scale` is the size that the error is relative to.
    pub fn apply(self, trial: &Trial<'_>, operation: impl Hash, result: f32, scale: f32) -> f32 {
        let Self::Noisy(seed) = self else { return result };
        let error = NOISE * scale * if trial.truth((seed, operation, result.to_bits())) { 1.0 } else { -1.0 };
        if error.is_finite() { result + error } else { result }
    }
}
