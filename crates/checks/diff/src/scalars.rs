//! The scalars of any width that pass between functions, as the words that trials deal in.

use std::hash::Hash;

use hlslc_base::scalar::{half_to_float, nearest_half};
use hlslc_ir::Type;

use crate::resources::Kind;
use crate::trial::Trial;

pub fn made_up(trial: &Trial<'_>, ty: Type, key: impl Hash + Copy) -> u64 {
    match ty {
        Type::Bool => trial.truth(key).into(),
        Type::Half => nearest_half(trial.float(key).into()).into(),
        Type::Float => trial.word(Kind::Float, key).into(),
        Type::Double => f64::from(trial.float(key)).to_bits(),
        _ => i64::from(trial.word(Kind::Integer, key) as i32) as u64 & ty.ones(),
    }
}

/// A float of any width is compared as one of 32 bits.
pub fn words(ty: Type, bits: u64) -> impl Iterator<Item = (Kind, u32)> {
    let first = match ty {
        Type::Bool => (Kind::Integer, bits as u32 & 1),
        Type::Half => (Kind::Float, half_to_float(bits as u32).to_bits()),
        Type::Float => (Kind::Float, bits as u32),
        Type::Double => (Kind::Float, (f64::from_bits(bits) as f32).to_bits()),
        _ => (Kind::Integer, bits as u32),
    };
    [first, (Kind::Integer, (bits >> u32::BITS) as u32)].into_iter().take(1 + usize::from(ty == Type::Int64))
}
