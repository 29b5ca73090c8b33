//! Finds the scalar instructions that are the lanes of one vector operation.

use arrayvec::ArrayVec;
use hlslc_ir::{Instruction, Op, Region, Value};

use super::arithmetic::has_vector_form;
use super::context::Context;
use super::matrix::common_side;

pub type Pack = ArrayVec<Value, 4>;

/// How many instructions after the first lane are looked at.
const REACH: usize = 128;

/// `first`, and the instructions before `end` that do the same to other lanes.
///
/// They mostly follow it at once. An operator that takes several instructions gives all those of one lane and then all
/// those of the next, so the search goes on for as long as the arithmetic comes from one operation of the source.
pub fn find(cx: &Context<'_, '_>, first: Value, end: Value) -> Pack {
    let (function, mut pack, mut is_adjacent) = (cx.function, Pack::from_iter([first]), true);
    let is_arithmetic = has_vector_form(function[first].op);
    for value in (Region { start: first.next(), end }).values().take(REACH) {
        let instruction = &function[value];
        let is_control = instruction.op.is_control();
        if instruction.is_free() || cx.is_written[value] || !cx.liveness.is_live(value) && !is_control {
            continue;
        }
        if pack.is_full() || is_control || is_arithmetic && function.group(value) != function.group(first) {
            break;
        }
        if is_alike(cx, &pack, value) && is_ready(cx, first, value) && (is_adjacent || reads_alike(cx, first, value)) {
            pack.push(value);
        } else if is_arithmetic {
            is_adjacent = false;
        } else {
            break;
        }
    }
    pack
}

fn is_alike(cx: &Context<'_, '_>, pack: &[Value], other: Value) -> bool {
    let (function, first) = (cx.function, pack[0]);
    let (model, instruction) = (&function[first], &function[other]);
    let (operands, others) = (function.operands(first), function.operands(other));
    (instruction.op, instruction.ty, instruction.marks) == (model.op, model.ty, model.marks)
        && match model.op {
            Op::Input | Op::Uniform | Op::LoadBuffer | Op::LoadMemory => others == operands,
            Op::Dot if cx.is_exact(first) || function.group(other) != function.group(first) => false,
            Op::Dot => {
                let side = |other| common_side(function, first, other);
                side(other).is_some() && pack[1..].iter().all(|&it| side(it) == side(other))
            }
            Op::Output | Op::MeshOutput => {
                let (indexes, row) =
                    (..operands.len() - 1, |it: &Instruction| (it.varying().signature, it.varying().varying));
                row(instruction) == row(model) && others[indexes] == operands[indexes]
            }
            Op::StoreMemory => {
                others[..3] == operands[..3] && function[others[3]].ty.size() == function[operands[3]].ty.size()
            }
            op if exchanges_vectors(op) => instruction.is_like(model) && others[1..] == operands[1..],
            op => has_vector_form(op) && operands.iter().zip(others).all(|(&a, &b)| function[a].ty == function[b].ty),
        }
}

/// Whether this is a wave operation that one instruction can do to a whole vector.
fn exchanges_vectors(op: Op) -> bool {
    use Op::{QuadRead, QuadSwap, WaveMaskedPrefix, WavePrefix, WaveRead, WaveReadFirst, WaveReduce};
    matches!(op, WaveReduce | WavePrefix | WaveMaskedPrefix | WaveReadFirst | WaveRead | QuadRead | QuadSwap)
}

/// Whether all that `value` reads is there by the time that `first` is written.
fn is_ready(cx: &Context<'_, '_>, first: Value, value: Value) -> bool {
    let is_there = |&operand: &Value| operand < first || cx.function[operand].is_free() || cx.is_written[operand];
    cx.function.operands(value).iter().all(is_there)
}

/// Whether two instructions take each operand from two lanes of one vector. Others are two steps of one lane.
fn reads_alike(cx: &Context<'_, '_>, first: Value, other: Value) -> bool {
    let function = cx.function;
    let row = |value: Value| (function[value].row(), function.operands(value));
    function.operands(first).iter().zip(function.operands(other)).all(|(&a, &b)| match function[a].op {
        _ if !function[a].is_free() => a != b && cx.held[a].id == cx.held[b].id,
        Op::Input | Op::Uniform => a != b && function[a].op == function[b].op && row(a) == row(b),
        _ => function.wide_constant(b).is_some(),
    })
}
