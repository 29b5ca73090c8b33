//! The numbers of one trial. Each is a function of the trial and of a key, so both shaders see the same ones whatever
//! order they ask in.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

use hlslc_ir::interpret::Schedule;
use hlslc_ir::{Function, Op, Type, Value};
use rustc_hash::FxHasher;

use crate::resources::{Kind, Kinds};
use crate::run::Subject;

/// The constants that the shaders compare with or clamp to. Inputs at and around them take branches both ways.
pub struct Landmarks {
    floats: Vec<f32>,
    integers: Vec<u32>,
    pub kinds: Kinds,
    /// The inputs that `D3DCOLORtoUBYTE4` reads, which are bytes over 255.
    pub colors: Vec<Rc<str>>,
}

impl Landmarks {
    /// For where there is no shader.
    pub fn plain() -> Self {
        Self { floats: vec![0.0, 1.0], integers: vec![0, 1], kinds: Kinds::default(), colors: Vec::new() }
    }

    pub fn of(subjects: &[Subject<'_>; 2]) -> Self {
        let [first, second] = subjects.each_ref().map(|subject| subject.module);
        let (mut floats, mut integers) = (vec![0.0, 1.0], vec![0, 1]);
        for function in first.bodies.iter().chain(&second.bodies).map(|body| &body.function) {
            let tests = function.values().filter(|&it| is_test(function[it].op));
            for &operand in tests.flat_map(|test| function.operands(test)) {
                match function[operand].ty {
                    Type::Float => floats.extend(float_bound(function, operand).filter(|it| it.abs() < 1e6)),
                    _ => integers.extend(function.constant(operand)),
                }
            }
        }
        floats.sort_by(f32::total_cmp);
        floats.dedup();
        integers.sort_unstable();
        integers.dedup();
        let mut kinds = Kinds::of([&first.interface, &second.interface]);
        for subject in subjects.iter().rev() {
            subject.constants.into_iter().for_each(|table| kinds.add_structs(&subject.module.interface, table));
        }
        Self { floats, integers, kinds, colors: subjects.iter().flat_map(colors).collect() }
    }
}

fn colors(subject: &Subject<'_>) -> Vec<Rc<str>> {
    const TO_BYTE: f32 = 255.001_95;
    let mut rows = Vec::new();
    for function in subject.module.bodies.iter().map(|body| &body.function) {
        for factors in function.values().filter_map(|value| function.matches::<2>(value, Op::FMul)) {
            if factors.iter().any(|&it| function.constant(it) == Some(TO_BYTE.to_bits())) {
                let inputs =
                    factors.iter().filter(|&&it| function[it].op == Op::Input).map(|&it| function[it].varying());
                rows.extend(inputs.map(|input| subject.rows[input.signature as usize][input.varying.index()].clone()));
            }
        }
    }
    rows
}

/// The number that an operand of a test stands for. Direct3D 9 negates its constants as it reads them, and compares
/// by subtracting them.
fn float_bound(function: &Function, operand: Value) -> Option<f32> {
    let signed = |value: Value| match function.matches(value, Op::FNeg) {
        Some([negated]) => function.constant(negated).map(|bits| -f32::from_bits(bits)),
        None => function.constant(value).map(f32::from_bits),
    };
    let subtracted = || function.matches::<2>(operand, Op::FAdd)?.into_iter().find_map(signed).map(|it| -it);
    signed(operand).or_else(subtracted)
}

fn is_test(op: Op) -> bool {
    op.is_comparison() || matches!(op, Op::Case | Op::FMin | Op::FMax | Op::IMin | Op::IMax | Op::UMin | Op::UMax)
}

/// Where a trial draws one type of number from.
struct Mode<T> {
    range: Range<T>,
    /// How many in eight numbers are landmarks instead.
    landmarks: u64,
}

const fn mode<T>(range: Range<T>, landmarks: u64) -> Mode<T> {
    Mode { range, landmarks }
}

const FLOAT_MODES: [Mode<f32>; 7] = [
    mode(0.05..1.0, 0),
    mode(-1.0..1.0, 0),
    mode(0.0..4.0, 1),
    mode(-1.0..1.0, 4),
    mode(0.0..0.25, 0),
    mode(-12.0..12.0, 1),
    mode(0.0..100.0, 2),
];
const BITS: Range<i64> = 0..2;
const INTEGER_MODES: [Mode<i64>; 6] =
    [mode(1..5, 0), mode(BITS, 0), mode(0..16, 2), mode(0..8, 6), mode(-8..40, 1), mode(0..1 << u32::BITS, 2)];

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
        (0..).filter(|&number| mode_of(number, &INTEGER_MODES).range == BITS)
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
        let Range { start, end } = mode_of(self.number, &FLOAT_MODES).range;
        start + (end - start) * fraction
    }

    pub fn float(&self, key: impl Hash) -> f32 {
        let (random, landmarks) = (self.random(key), &self.landmarks.floats);
        let landmark = landmarks[(random >> 8) as usize % landmarks.len()];
        match (random % 8 < mode_of(self.number, &FLOAT_MODES).landmarks, random >> 3 & 1) {
            (true, 0) => landmark,
            (true, _) => landmark * (0.5 + self.fraction(random)),
            (false, _) => self.spread(self.fraction(random)),
        }
    }

    pub fn integer(&self, key: impl Hash) -> u32 {
        let (random, landmarks) = (self.random(key), &self.landmarks.integers);
        let mode = mode_of(self.number, &INTEGER_MODES);
        if random % 8 < mode.landmarks {
            return landmarks[(random >> 8) as usize % landmarks.len()]
                .wrapping_add_signed([0, 0, 1, -1][random as usize >> 3 & 3]);
        }
        (mode.range.start + (random >> 8) as i64 % (mode.range.end - mode.range.start)) as u32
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
            Kind::Unknown => self.word(if self.truth(()) { Kind::Float } else { Kind::Integer }, key),
        }
    }
}
