//! The numbers that a state or an index gets, whether from a constant, a variable or an expression.

use hlslc_bytecode::d3d9::{Constant, ConstantKind};
use hlslc_fx::preshader::{Dialect, Preshader, Table};
use hlslc_fx::{Effect, Kind as TypeKind, NumberType, Source};
use hlslc_target::Model;

use crate::judge::{MARGIN, NOISY_RUNS, RELATIVE_TOLERANCE};
use crate::preshader::{self, Computed};
use crate::resources::{Kind, member_kind};
use crate::trial::{Rounding, Trial};

pub fn number(scalar: NumberType, bits: u32) -> f64 {
    match scalar {
        NumberType::Float => f32::from_bits(bits).into(),
        NumberType::Int => (bits as i32).into(),
        NumberType::Uint => bits.into(),
        NumberType::Bool => f64::from(bits != 0),
    }
}

/// Whether they are the same once they have this type.
pub fn are_close(scalar: NumberType, first: f64, second: f64) -> bool {
    match scalar {
        NumberType::Float => {
            let tolerance = RELATIVE_TOLERANCE * first.abs().min(second.abs());
            first == second || (first - second).abs() <= tolerance || first.is_nan() && second.is_nan()
        }
        NumberType::Int | NumberType::Uint => first as i64 as u32 == second as i64 as u32,
        NumberType::Bool => (first == 0.0) == (second == 0.0),
    }
}

/// Compares the first `count` numbers that two sources give. `None` if either is no number. An error holds the numbers
/// that differ.
pub fn compare(
    effects: [&Effect; 2],
    sources: [&Source; 2],
    Wanted(scalar, count): Wanted,
    trial: &Trial<'_>,
) -> Option<Result<(), [Vec<f64>; 2]>> {
    let run = |side: usize, rounding| evaluate(effects[side], sources[side], scalar, trial, rounding);
    let [(first, is_undefined), (second, _)] = [run(0, Rounding::Nearest)?, run(1, Rounding::Nearest)?];
    let numbers = [first, second];
    let length = numbers[0].len().min(count);
    let agrees = |at: usize| {
        let [a, b] = [numbers[0][at], numbers[1][at]];
        let moves_as_far = |(side, seed): (usize, u32)| {
            let noisy = run(side, Rounding::Noisy(seed));
            noisy.is_some_and(|(moved, _)| MARGIN * (moved[at] - numbers[side][at]).abs() >= (a - b).abs())
        };
        is_undefined
            || !a.is_finite()
            || are_close(scalar, a, b)
            || (0..NOISY_RUNS).flat_map(|seed| [(0, seed), (1, seed)]).any(moves_as_far)
    };
    Some(if length == numbers[1].len().min(count) && (0..length).all(agrees) { Ok(()) } else { Err(numbers) })
}

/// Also says whether the numbers are undefined. An expression gives the type that is wanted, or floats in `fx_2_0`.
fn evaluate(
    effect: &Effect,
    source: &Source,
    wanted: NumberType,
    trial: &Trial<'_>,
    rounding: Rounding,
) -> Option<(Vec<f64>, bool)> {
    match source {
        Source::Constant(scalars) => {
            Some((scalars.iter().map(|&(scalar, bits)| number(scalar, bits)).collect(), false))
        }
        Source::Expression(preshader) => {
            let computed = run(preshader, trial, rounding);
            let result = if effect.model < Model::V4_0 { NumberType::Float } else { wanted };
            let outputs = (0..).map_while(|offset| computed.cells.get(&(Table::Output, offset)));
            Some((outputs.map(|&bits| number(result, bits)).collect(), computed.is_undefined))
        }
        Source::Variable(name) => {
            let ty = &effect.parameters.iter().find(|it| it.name == *name)?.ty;
            let TypeKind::Numeric(numeric) = ty.kind else { return None };
            let kind = match numeric.scalar {
                NumberType::Float => Kind::Float,
                NumberType::Int | NumberType::Uint => Kind::Integer,
                NumberType::Bool => Kind::Bool,
            };
            let offsets =
                (0..numeric.rows.min(4)).flat_map(|row| (0..numeric.columns.min(4)).map(move |it| 4 * row + it));
            Some((offsets.map(|offset| number(numeric.scalar, trial.word(kind, (name, offset)))).collect(), false))
        }
        _ => None,
    }
}

fn run(preshader: &Preshader, trial: &Trial<'_>, rounding: Rounding) -> Computed {
    preshader::run(&preshader::spread(preshader.clone()), trial, rounding, |Constant { name, ty, .. }, offset| {
        let word = |kind| trial.word(kind, (name, offset));
        Some(match (preshader.dialect, ty.kind) {
            (Dialect::Floats, _) => word(member_kind(ty, offset / 4)),
            // The runtimes store true with all its bits set.
            (Dialect::Typed, ConstantKind::Bool) => word(Kind::Bool).wrapping_neg(),
            (Dialect::Typed, ConstantKind::Int) => word(Kind::Integer),
            (Dialect::Typed, _) => word(Kind::Float),
        })
    })
}

/// The type of the numbers that a state takes, and how many of them it reads.
#[derive(Clone, Copy)]
pub struct Wanted(pub NumberType, pub usize);

impl Wanted {
    pub const ANY: Self = Self(NumberType::Float, usize::MAX);
}
