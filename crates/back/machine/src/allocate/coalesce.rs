//! Puts each variable in the lane of the values that are copied to it, where their lives allow.

use arrayvec::ArrayVec;
use hlslc_base::lanes::Lane;

use super::groups::Groups;
use crate::code::{Code, Flow, InstructionId, Kind, Modifier, Source, WIDTH};
use crate::machine::{Machine, ScalarId};

/// How many other copies to the same variables are consulted when two groups are laid over each other.
const REACH: usize = 8;

pub(super) fn coalesce<M: Machine>(code: &Code<M>, groups: &mut Groups) {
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
            for (variable, source) in moves(code, copy) {
                let related = writers[at..].iter().take(REACH).flat_map(|&(.., copy)| moves(code, copy));
                merge(groups, variable, source, related);
            }
        }
    }
}

/// Each variable of a copy, with the scalar that it gets unchanged.
fn moves<M: Machine>(code: &Code<M>, copy: InstructionId) -> impl Iterator<Item = (ScalarId, ScalarId)> {
    let lanes = code.instructions[copy].results.iter().zip(&code.arguments_of(copy)[0].lanes);
    lanes.filter_map(|(result, &source)| match source {
        Source::Temporary(scalar, Modifier::None) => Some((result.scalar, scalar)),
        _ => None,
    })
}

/// Merges two scalars' groups so as to remove as many of the `related` moves between them as it can.
fn merge(
    groups: &mut Groups,
    variable: ScalarId,
    source: ScalarId,
    related: impl Iterator<Item = (ScalarId, ScalarId)>,
) {
    let (to, from) = (groups.group(variable), groups.group(source));
    if to == from {
        return;
    }
    let mut pairs = ArrayVec::<(Lane, Lane), WIDTH>::new();
    for (variable, source) in related.filter(|&(_, source)| groups.group(source) == from) {
        let pair = (groups.place(variable).1, groups.place(source).1);
        if pairs.iter().all(|taken| taken.0 != pair.0 && taken.1 != pair.1) && groups.can_share_lane(variable, source) {
            pairs.push(pair);
        }
    }
    if !pairs.is_empty() {
        groups.merge(to, from, &pairs);
    }
}
