//! Puts each variable in the lane of the values that are copied to it, where their lives allow.

use arrayvec::ArrayVec;
use hlslc_base::lanes::Lane;

use super::bundles::Bundles;
use crate::code::{Code, Flow, InstructionId, Kind, Modifier, Source, WIDTH};
use crate::machine::{Machine, ScalarId};

/// How many other copies to the same variables are consulted when two bundles are laid over each other.
const REACH: usize = 8;

pub(super) fn coalesce<M: Machine>(code: &Code<M>, bundles: &mut Bundles) {
    // By the variables that they write, those in the deepest loops first, as they run most often.
    let mut copies = Vec::new();
    let mut depth = 0i32;
    for &id in &code.order {
        let instruction = &code.instructions[id];
        depth += i32::from(instruction.flow() == Some(Flow::Loop));
        depth -= i32::from(instruction.flow() == Some(Flow::EndLoop));
        if instruction.kind == Kind::EdgeCopy && instruction.target.is_none() {
            copies.push((std::cmp::Reverse(instruction.results[0].scalar), -depth, id));
        }
    }
    copies.sort_by_key(|&(variable, depth, _)| (variable, depth));
    for writers in copies.chunk_by(|a, b| a.0 == b.0) {
        for (at, &(.., copy)) in writers.iter().enumerate() {
            for first in moves(code, copy) {
                let related = writers[at..].iter().take(REACH).flat_map(|&(.., copy)| moves(code, copy));
                merge(bundles, first, related);
            }
        }
    }
}

/// A variable of a copy, and the scalar that it gets unchanged.
type Move = (ScalarId, ScalarId);

fn moves<M: Machine>(code: &Code<M>, copy: InstructionId) -> impl Iterator<Item = Move> {
    let lanes = code.instructions[copy].results.iter().zip(&code.arguments_of(copy)[0].lanes);
    lanes.filter_map(|(result, &source)| match source {
        Source::Temporary(scalar, Modifier::None) => Some((result.scalar, scalar)),
        _ => None,
    })
}

/// Merges two scalars' bundles so as to remove as many of the `related` moves between them as it can.
fn merge(bundles: &mut Bundles, (variable, source): Move, related: impl Iterator<Item = Move>) {
    let (to, from) = (bundles.bundle(variable), bundles.bundle(source));
    if to == from {
        return;
    }
    let mut pairs = ArrayVec::<(Lane, Lane), WIDTH>::new();
    for (variable, source) in related.filter(|&(_, source)| bundles.bundle(source) == from) {
        let pair = (bundles.place(variable).1, bundles.place(source).1);
        if pairs.iter().all(|taken| taken.0 != pair.0 && taken.1 != pair.1) && bundles.can_share_lane(variable, source)
        {
            pairs.push(pair);
        }
    }
    if !pairs.is_empty() {
        bundles.merge(to, from, &pairs);
    }
}
