//! Writes the dot products that have one vector in common as a product of it and a matrix.

use arrayvec::ArrayVec;
use hlslc_ir::{Function, Op, Value};
use spirv::Op as Spv;

use super::context::Context;
use super::memory::{is_raw, locate};
use super::values::{kind_of, vector};
use crate::lanes::{Held, Lanes};
use crate::path::{Path, Paths};
use crate::writer::{Id, Ids, Kind};

fn sides(function: &Function, dot: Value) -> [&[Value]; 2] {
    let (left, right) = function.operands(dot).split_at(function.operands(dot).len() / 2);
    [left, right]
}

/// Which side is the same in these `Dot`s, if just one is.
pub fn common_side(function: &Function, first: Value, other: Value) -> Option<usize> {
    let (first, other) = (sides(function, first), sides(function, other));
    (0..2).find(|&side| first[side] == other[side] && first[1 - side] != other[1 - side])
}

/// `dots` all have one [side in common](common_side).
pub fn multiply(cx: &mut Context<'_, '_>, dots: &[Value]) {
    let (function, kind) = (cx.function, kind_of(cx.function[dots[0]].ty));
    let side = common_side(function, dots[0], dots[1]).expect("the pack is made so");
    let common = vector(cx, sides(function, dots[0])[side]);
    let others: ArrayVec<&[Value], 4> = dots.iter().map(|&dot| sides(function, dot)[1 - side]).collect();
    let paths: ArrayVec<Paths, 4> = others.iter().map_while(|other| read_only_paths(cx, other)).collect();
    let is_in_memory = paths.len() == dots.len();
    let (product, lanes) = match if is_in_memory { with_loaded(cx, common, &paths, kind) } else { None } {
        Some(found) => found,
        None => {
            // The matrix is made of whichever vectors are at hand: those of the dots, or those across them.
            let is_across = if is_in_memory {
                paths[0][0].chain != paths[0][1].chain
            } else {
                let id = |value: Value| cx.held[value].id;
                id(others[0][0]) != id(others[0][1]) && id(others[0][0]) == id(others[1][0])
            };
            (with_constructed(cx, common, &others, is_across, kind), (0..dots.len() as u8).collect())
        }
    };
    for (&dot, lane) in dots.iter().zip(lanes) {
        cx.held[dot] = Held { lane, ..product };
    }
}

/// Such loads can be made again here. If nothing else reads the first ones, they die.
fn read_only_paths(cx: &mut Context<'_, '_>, loads: &[Value]) -> Option<Paths> {
    let function = cx.function;
    let is_typed = |load| function[load].op == Op::LoadBuffer && !is_raw(cx, load);
    let are_loads =
        loads.iter().all(|&it| (function[it].op == Op::Uniform || is_typed(it)) && cx.unchosen(it).is_none());
    if are_loads { Some(loads.iter().map(|&load| locate(cx, load)).collect()) } else { None }
}

/// The product and the lane of each dot, if their other sides are whole rows or columns of one matrix.
fn with_loaded(cx: &mut Context<'_, '_>, common: Id, paths: &[Paths], kind: Kind) -> Option<(Held, ArrayVec<u8, 4>)> {
    let first = &paths[0][0];
    let (rows, columns) = (first.matrix_row?.rows, first.width);
    let is_alike = |it: &Path| it.matrix_row.is_some() && it.parent() == first.parent() && it.word.is_none();
    if first.kind != kind || !paths.iter().flatten().all(is_alike) {
        return None;
    }
    let row = |it: &Path| it.matrix_row.map_or(0, |it| it.row);
    let lines = |along: &dyn Fn(&Path) -> u8, length: u8, across: &dyn Fn(&Path) -> u8| {
        let is_line = |it: &Paths| it.iter().map(along).eq(0..length) && it.iter().all(|x| across(x) == across(&it[0]));
        if paths.iter().all(is_line) { Some(paths.iter().map(|it| across(&it[0])).collect()) } else { None }
    };
    let (is_across, lanes) = match lines(&|it| it.lane, columns, &row) {
        Some(lanes) => (false, lanes),
        None => (true, lines(&row, rows, &|it| it.lane)?),
    };
    let matrix = first.load_matrix(cx.writer());
    let width = if is_across { columns } else { rows };
    Some((product(&mut cx.lanes(width.into()), kind, matrix, common, is_across), lanes))
}

fn with_constructed(cx: &mut Context<'_, '_>, common: Id, others: &[&[Value]], is_across: bool, kind: Kind) -> Held {
    let across = |at: usize| others.iter().map(|other| other[at]).collect::<ArrayVec<_, 4>>();
    let (vectors, width): (Ids, _) = match is_across {
        true => ((0..others[0].len()).map(|at| vector(cx, &across(at))).collect(), others.len()),
        false => (others.iter().map(|other| vector(cx, other)).collect(), others[0].len()),
    };
    let ty = cx.writer().matrix(kind, vectors.len() as u8, width as u8);
    let matrix = cx.writer().shared_value(Spv::CompositeConstruct, ty, &vectors);
    product(&mut cx.lanes(others.len()), kind, matrix, common, is_across)
}

fn product(lanes: &mut Lanes<'_>, kind: Kind, matrix: Id, vector: Id, is_across: bool) -> Held {
    let id = match is_across {
        true => lanes.apply(Spv::MatrixTimesVector, kind, &[matrix, vector]),
        false => lanes.apply(Spv::VectorTimesMatrix, kind, &[vector, matrix]),
    };
    Held { id, kind, width: lanes.width as u8, lane: 0 }
}
