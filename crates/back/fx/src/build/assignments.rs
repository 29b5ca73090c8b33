//! The states that a pass or a state block sets.

use std::ops::Range;

use hlslc_diagnostics::message::effects as message;
use hlslc_sema::tree::effect as tree;
use hlslc_target::Model;

use super::context::{Context, Result};
use super::value;
use crate::model::{Assignment, Index, Source};
use crate::states::{self, Owner, State, StateType};

pub fn of_block(cx: &mut Context<'_>, block: &[tree::State], owner: Owner) -> Result<Vec<Assignment>> {
    let mut all = Vec::<Assignment>::new();
    for written in block {
        // One state's fault does not hide the next one's.
        let new = of_statement(cx, written, owner).unwrap_or_default();
        // The last assignment to a state is the one that counts.
        all.retain(|old| new.iter().all(|new| (new.state.number, new.index) != (old.state.number, old.index)));
        all.extend(new);
    }
    cx.compiler.diagnostics().check().map(|()| all)
}

fn of_statement(cx: &mut Context<'_>, written: &tree::State, owner: Owner) -> Result<Vec<Assignment>> {
    let name = &cx.names[written.name];
    if !written.is_call
        && let Some(all) = states::aliased(cx.model, name)
    {
        let each = all.iter().map(|name| assign(cx, name, written, owner));
        return Ok(each.collect::<Result<Vec<_>>>()?.concat());
    }
    match owner {
        Owner::Sampler if states::foreign_sampler_state(cx.model, name).is_some() => Ok(Vec::new()),
        Owner::Pass if is_state_block(cx, written) => state_block(cx, written),
        _ if written.is_call => call(cx, written, owner),
        _ => assign(cx, name, written, owner),
    }
}

fn assign(cx: &mut Context<'_>, name: &str, written: &tree::State, owner: Owner) -> Result<Vec<Assignment>> {
    let state = find(cx, name, written, owner)?;
    let indexes = indexes(cx, state, written)?;
    if let (Some(object), [tree::Value::States(block)]) = (state.ty.object(), &written.values[..])
        && object.is_sampler()
    {
        let own = of_block(cx, block, Owner::Sampler)?;
        return Ok(own.into_iter().map(|it| Assignment { index: indexes.start, ..it }).collect());
    }
    let source = value::source(cx, state, &written.values[0], written.location)?;
    let is_fixed = match source {
        Source::Variable(_) | Source::Element(_, Index::Constant(_)) => state.ty.object().is_some(),
        Source::Element(..) | Source::Expression(_) => false,
        _ => true,
    };
    if !is_fixed && owner != Owner::Pass && !cx.is_direct3d9() && !cx.allows_slow_operations {
        return cx.fail(message::state_needs_literal(written.location, name));
    }
    Ok(indexes.map(|index| Assignment { state, index, source: source.clone() }).collect())
}

fn is_state_block(cx: &Context<'_>, written: &tree::State) -> bool {
    cx.names[written.name].eq_ignore_ascii_case("StateBlock")
}

/// `StateBlock = <block>` stands for the states in the block.
fn state_block(cx: &mut Context<'_>, written: &tree::State) -> Result<Vec<Assignment>> {
    let values = match &written.values[..] {
        [tree::Value::Variable(variable)] => cx.initial_objects(*variable),
        values => values,
    };
    match values {
        [tree::Value::States(block)] if !block.iter().any(|inner| is_state_block(cx, inner)) => {
            of_block(cx, block, Owner::Pass)
        }
        _ => cx.fail(message::nested_state_block(written.location)),
    }
}

fn find(cx: &mut Context<'_>, name: &str, written: &tree::State, owner: Owner) -> Result<&'static State> {
    let is_allowed = |state: &&State| state.owner == owner || cx.is_direct3d9() && owner == Owner::Pass;
    states::find(cx.model, name).filter(is_allowed).map_or_else(|| unknown(cx, written), Ok)
}

fn unknown<T>(cx: &mut Context<'_>, written: &tree::State) -> Result<T> {
    cx.fail(message::unknown_state(written.location, &cx.names[written.name]))
}

/// A call such as `SetBlendState` sets a state from each argument.
fn call(cx: &mut Context<'_>, written: &tree::State, owner: Owner) -> Result<Vec<Assignment>> {
    let name = &cx.names[written.name];
    let Some((spelling, [first, rest @ ..])) = states::call(name) else {
        return cx.fail(message::unknown_call(written.location, name));
    };
    if name != spelling {
        cx.compiler.diagnostics().push(message::misspelt_call(written.location, name, spelling));
    } else if name == "GenerateMips" {
        cx.compiler.diagnostics().push(message::unknown_to_fxc(written.location, name));
    }
    let first = find(cx, first, written, owner)?;
    // There may be several render targets.
    let repeats = written.values.len().saturating_sub(rest.len()).clamp(1, first.indexes as usize);
    let mut targets: Vec<(&State, u32)> = (0..repeats as u32).map(|index| (first, index)).collect();
    for name in rest {
        targets.push((find(cx, name, written, owner)?, 0));
    }
    if targets.len() != written.values.len() {
        return cx.fail(message::state_call_arguments(written.location, name, targets.len()));
    }
    let assign = |((state, index), value)| {
        Ok(Assignment { state, index, source: value::source(cx, state, value, written.location)? })
    };
    let mut assignments = targets.into_iter().zip(&written.values).map(assign).collect::<Result<Vec<_>>>()?;
    // fxc sets the object after its numbers.
    if assignments.iter().any(|it| matches!(it.state.ty, StateType::Numbers(..))) {
        assignments.rotate_left(1);
    }
    Ok(assignments)
}

/// Since `fx_4_1` each render target has its own blend factors, and a factor without an index is for all of them.
fn indexes(cx: &mut Context<'_>, state: &State, written: &tree::State) -> Result<Range<u32>> {
    let is_factor = state.owner == Owner::Blend && !state.names.is_empty();
    match written.index {
        Some(index) if index >= state.indexes || is_factor && cx.model == Model::V4_0 => {
            cx.fail(message::state_index(written.location, state.name, index))
        }
        Some(index) => Ok(index..index + 1),
        None if is_factor && cx.model > Model::V4_0 => Ok(0..state.indexes),
        None => Ok(0..1),
    }
}
