//! Compares what two shaders did in one trial.
//!
//! Floats may differ a little. Where they differ more, both shaders run again with small errors added to their
//! arithmetic. If that moves the result about as far, the difference is one that reassociation can make.
//! What is left gets a second hearing, with a series in place of each exact trigonometric function.

use std::ops::Range;

use hlslc_base::scalar::half_to_float;
use hlslc_ir::interpret::Schedule;

use crate::outcome::{Destination, Outcome, UNWRITTEN, Written, show};
use crate::resources::Kind;
use crate::run::{FUEL_PER_RUN, Subject};
use crate::series;
use crate::trial::{Rounding, Trial};

pub const RELATIVE_TOLERANCE: f64 = 2e-5;
pub const NOISY_RUNS: u32 = 8;
/// How much further than the noise a result may move.
pub const MARGIN: f64 = 4.0;
/// Floats that differ by more than this went different ways, which noise can excuse and not confirm.
const JUMP: f64 = 1e-3;
/// The same for floats of 16 bits, relative to their size.
const COARSE_JUMP: f64 = 1e-2;
/// Bits of no known type are taken for a float if that would be of a common size.
const COMMON_FLOATS: Range<f32> = 1e-9..1e9;
/// If the reference needs less fuel than this, the other shader is expected to end.
const QUICK: u64 = FUEL_PER_RUN / 200;

pub enum Judgement {
    Agreed,
    /// They differ, in a way that proves nothing.
    Excused,
    Unfinished,
    /// The reference ended quickly, and the other shader did not end.
    Stuck,
    Differed(String),
}

/// The number that some bits most likely stand for.
fn number(kind: Kind, bits: u32) -> f64 {
    match kind {
        Kind::Float => f32::from_bits(bits).into(),
        Kind::Halves => half_to_float(bits & u32::from(u16::MAX)).into(),
        Kind::DoubleHigh => f64::from_bits(u64::from(bits) << 32),
        _ => (bits as i32).into(),
    }
}

/// A place and what the two shaders left there.
struct Gap<'a> {
    place: &'a Destination,
    kind: Kind,
    bits: [u32; 2],
    otherwise: u32,
}

impl<'a> Gap<'a> {
    fn at(place: &'a Destination, written: &Written, outcomes: &[Outcome; 2]) -> Self {
        let writes = outcomes.each_ref().map(|outcome| outcome.writes.get(place));
        let bits = writes.map(|it| it.map_or(written.otherwise, |it| it.bits));
        let is_typed_float = writes.iter().flatten().any(|it| it.kind == Kind::Float);
        let look_like_floats = bits.iter().all(|&bits| COMMON_FLOATS.contains(&f32::from_bits(bits).abs()));
        let is_float = is_typed_float || written.kind == Kind::Unknown && look_like_floats;
        Self { place, kind: if is_float { Kind::Float } else { written.kind }, bits, otherwise: written.otherwise }
    }

    fn distance(&self, first: u32, second: u32) -> f64 {
        let between = |words: [u32; 2]| match words.map(|bits| number(self.kind, bits)) {
            [first, second] if first == second || first.is_nan() && second.is_nan() => 0.0,
            [first, second] if (first - second).is_nan() => f64::INFINITY,
            [first, second] => (first - second).abs(),
        };
        let high = if self.kind == Kind::Halves { between([first, second].map(|bits| bits >> u16::BITS)) } else { 0.0 };
        between([first, second]).max(high)
    }

    fn width(&self) -> f64 {
        self.distance(self.bits[0], self.bits[1])
    }

    fn is_negligible(&self) -> bool {
        let tolerance =
            RELATIVE_TOLERANCE * number(self.kind, self.bits[0]).abs().min(number(self.kind, self.bits[1]).abs());
        match self.kind {
            Kind::Float | Kind::DoubleHigh => self.width() == 0.0 || self.width() <= tolerance.min(f32::MAX.into()),
            Kind::Halves => self.width() == 0.0,
            Kind::DoubleLow => true,
            _ => self.bits[0] == self.bits[1],
        }
    }

    /// `is_coarse` if a shader computes with floats of 16 bits.
    fn is_jump(&self, is_coarse: bool) -> bool {
        let most = if is_coarse { COARSE_JUMP * number(self.kind, self.bits[0]).abs().max(1.0) } else { JUMP };
        !matches!(self.kind, Kind::Float | Kind::Halves) || self.width() > most
    }

    /// Whether flushing a denormal or passing on a NaN explains it.
    fn is_odd(&self) -> bool {
        let [first, second] = self.bits.map(f32::from_bits);
        let explains = |one: f32, other: f32| one.is_nan() || one.is_subnormal() && other == 0.0;
        explains(first, second) || explains(second, first)
    }

    fn is_folded_series(&self) -> bool {
        self.kind == Kind::Float && series::are_one_angle(self.bits.map(f32::from_bits))
    }

    fn is_within(&self, side: usize, noisy: &Outcome) -> bool {
        let moved = noisy.writes.get(self.place).map_or(self.otherwise, |written| written.bits);
        MARGIN * self.distance(self.bits[side], moved) >= self.width()
    }
}

pub fn judge(subjects: &mut [Subject<'_>; 2], trial: &Trial<'_>) -> Judgement {
    match compare(subjects, trial) {
        Judgement::Differed(how) => match compare(subjects, &Trial { uses_series: true, ..*trial }) {
            lenient @ (Judgement::Agreed | Judgement::Excused) => lenient,
            _ => Judgement::Differed(how),
        },
        other => other,
    }
}

fn compare(subjects: &mut [Subject<'_>; 2], trial: &Trial<'_>) -> Judgement {
    let spent_before = subjects[0].spent;
    let Ok(first) = subjects[0].run(trial, Rounding::Nearest) else { return Judgement::Unfinished };
    let Ok(second) = subjects[1].run(trial, Rounding::Nearest) else {
        let is_stuck = subjects[0].spent - spent_before < QUICK && !first.is_undefined;
        return if is_stuck { Judgement::Stuck } else { Judgement::Unfinished };
    };
    let outcomes = [first, second];
    let only_second = outcomes[1].writes.iter().filter(|(place, _)| !outcomes[0].writes.contains_key(place));
    // An output that the reference leaves unwritten may hold anything.
    let only_second = only_second.filter(|(place, _)| !matches!(place, Destination::Output { .. }));
    let gaps = outcomes[0].writes.iter().chain(only_second).map(|(place, written)| Gap::at(place, written, &outcomes));
    // So may memory that it fills with a value that is not set.
    let gaps = gaps.filter(|gap| gap.bits[0] != UNWRITTEN);
    let mut gaps: Vec<_> =
        gaps.filter(|gap| !(gap.is_negligible() || trial.uses_series && gap.is_folded_series())).collect();
    if gaps.is_empty() {
        return Judgement::Agreed;
    }
    // In lockstep the order of a shader's instructions decides its races.
    if trial.schedule == Schedule::Lockstep && outcomes[0].accesses != outcomes[1].accesses {
        return compare(subjects, &Trial { schedule: Schedule::Forward, ..*trial });
    }
    if outcomes[0].is_undefined || outcomes.iter().any(|outcome| outcome.proves_nothing) {
        return Judgement::Excused;
    }
    if outcomes.iter().any(|outcome| outcome.takes_word_for_float) {
        gaps.retain(|gap| !gap.is_odd());
    }
    // Where the source leaves a value unset, DXC may take any other for it.
    if subjects[1].module.interface.profile.is_model_6() {
        gaps.retain(|gap| outcomes[1].writes.get(gap.place).is_none_or(|written| written.bits != UNWRITTEN));
    }
    if gaps.is_empty() || outcomes[0].indexing.excuses(&outcomes[1].indexing) {
        return Judgement::Excused;
    }
    let is_coarse = subjects.iter().any(|subject| subject.has_halves);
    let is_jump = gaps.iter().any(|gap| gap.is_jump(is_coarse));
    for seed in 0..NOISY_RUNS {
        for (side, subject) in subjects.iter_mut().enumerate() {
            let Ok(noisy) = subject.run(trial, Rounding::Noisy(seed)) else { return Judgement::Excused };
            gaps.retain(|gap| !gap.is_within(side, &noisy));
            if gaps.is_empty() {
                return if is_jump { Judgement::Excused } else { Judgement::Agreed };
            }
        }
    }
    let Gap { place, kind, bits, .. } = &gaps[0];
    let reads = subjects[0].reads(trial, place.invocation()).join("\n  ");
    let ([first, second], number) = (bits.map(|bits| show(*kind, bits)), trial.number);
    Judgement::Differed(format!(
        "{place} is {first} in the first and {second} in the second\nTrial {number} starts by reading:\n  {reads}"
    ))
}
