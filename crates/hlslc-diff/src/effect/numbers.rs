//! The numbers that a state or an index gets, whether from a constant, a variable or an expression.

use hlslc_base::profile::Model;
use hlslc_bytecode::d3d9::ConstantKind;
use hlslc_fx::preshader::{Dialect, Preshader, Table};
use hlslc_fx::{Effect, Kind as TypeKind, Scalar, Source};

use crate::preshader::{as_float, input};
use crate::resources::Kind;
use crate::trial::Trial;

const RELATIVE_TOLERANCE: f64 = 2e-5;

pub fn number(scalar: Scalar, bits: u32) -> f64 {
    match scalar {
        Scalar::Float => f32::from_bits(bits).into(),
        Scalar::Int => (bits as i32).into(),
        Scalar::Uint => bits.into(),
        Scalar::Bool => f64::from(bits != 0),
    }
}

/// Whether they are the same once they have this type.
pub fn are_close(scalar: Scalar, first: f64, second: f64) -> bool {
    match scalar {
        Scalar::Float => {
            let tolerance = RELATIVE_TOLERANCE * first.abs().min(second.abs());
            first == second || (first - second).abs() <= tolerance || first.is_nan() && second.is_nan()
        }
        Scalar::Int | Scalar::Uint => first as i64 as u32 == second as i64 as u32,
        Scalar::Bool => (first == 0.0) == (second == 0.0),
    }
}

/// `None` if the source is no number. An expression gives the type that is wanted, or floats in `fx_2_0`.
pub fn evaluate(effect: &Effect, source: &Source, wanted: Scalar, trial: &Trial<'_>) -> Option<Vec<f64>> {
    match source {
        Source::Constant(scalars) => Some(scalars.iter().map(|&(scalar, bits)| number(scalar, bits)).collect()),
        Source::Expression(preshader) if effect.model < Model::V4_0 => Some(run(preshader, Scalar::Float, trial)),
        Source::Expression(preshader) => Some(run(preshader, wanted, trial)),
        Source::Variable(name) => {
            let ty = &effect.parameters.iter().find(|it| it.name == *name)?.ty;
            let TypeKind::Numeric(numeric) = ty.kind else { return None };
            let kind = match numeric.scalar {
                Scalar::Float => ConstantKind::Float,
                Scalar::Int | Scalar::Uint => ConstantKind::Int,
                Scalar::Bool => ConstantKind::Bool,
            };
            let offsets =
                (0..numeric.rows.min(4)).flat_map(|row| (0..numeric.columns.min(4)).map(move |it| 4 * row + it));
            Some(offsets.map(|offset| number(numeric.scalar, word(name, offset, kind, trial))).collect())
        }
        _ => None,
    }
}

/// What a parameter holds in a trial.
fn word(name: &str, offset: u32, kind: ConstantKind, trial: &Trial<'_>) -> u32 {
    let kind = match kind {
        ConstantKind::Bool => Kind::Bool,
        ConstantKind::Int => Kind::Integer,
        _ => Kind::Float,
    };
    trial.word(kind, (name, offset))
}

fn run(preshader: &Preshader, result: Scalar, trial: &Trial<'_>) -> Vec<f64> {
    let written = preshader.run(|offset| {
        let Some((constant, offset)) = input(preshader, offset) else { return 0 };
        match (preshader.dialect, constant.ty.kind, word(&constant.name, offset, constant.ty.kind, trial)) {
            (Dialect::Floats, kind, bits) => as_float(kind, bits),
            // The runtimes store true with all its bits set.
            (Dialect::Typed, ConstantKind::Bool, bits) => bits.wrapping_neg(),
            (Dialect::Typed, _, bits) => bits,
        }
    });
    (0..).map_while(|offset| written.get(&(Table::Output, offset))).map(|&bits| number(result, bits)).collect()
}
