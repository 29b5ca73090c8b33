//! Forwards stores to loads, and says when an earlier load still holds.

use super::numbering::Numbering;
use crate::function::{Function, Instruction, Value};
use crate::op::{Family, Op};

/// How many writes a load looks back over, which makes its cost a constant.
const REACH: usize = 96;

pub(super) enum Found {
    Stored(Value),
    UnchangedSince(Value),
}

#[derive(PartialEq)]
enum Overlap {
    None,
    Possible,
    Certain,
}

/// Everything that may change memory, in order. A loop counts, for what its later instructions may write.
#[derive(Default)]
pub(super) struct Writes(pub Vec<Value>);

impl Writes {
    pub fn search(&self, function: &Function, numbering: &Numbering, load: &Instruction, operands: &[Value]) -> Found {
        for (steps, &write) in self.0.iter().rev().enumerate() {
            match overlap(function, write, load, operands) {
                Overlap::None if steps < REACH => {}
                Overlap::Certain if numbering.is_visible(write) => {
                    let stored = *function.operands(write).last().expect("a store has a value");
                    let is_alike = function[stored].ty == load.ty;
                    return if is_alike { Found::Stored(stored) } else { Found::UnchangedSince(write) };
                }
                _ => return Found::UnchangedSince(write),
            }
        }
        Found::UnchangedSince(Value::new(0))
    }
}

fn overlap(function: &Function, write: Value, load: &Instruction, operands: &[Value]) -> Overlap {
    let (store, stored) = (&function[write], function.operands(write));
    let is_search = |op: Op| matches!(op.family(), Family::Search(_));
    match (store.op, load.op) {
        (_, Op::Instance) => Overlap::None,
        (_, Op::LaneIndex) if !function.storage.shares_with_others => Overlap::None,
        (Op::Loop, _) => Overlap::Possible,
        (op, Op::QueryValue) if is_search(op) => Overlap::Possible,
        (op, other) if is_search(op) || other == Op::QueryValue => Overlap::None,
        (Op::StoreArray, Op::LoadArray) if (store.array(), store.column()) == (load.array(), load.column()) => {
            indexes_overlap(function, stored[0], operands[0])
        }
        (Op::StoreArray, _) | (_, Op::LoadArray) => Overlap::None,
        (Op::Barrier | Op::Call | Op::TraceRay | Op::CallShader | Op::ReportHit, _) => Overlap::Possible,
        (_, Op::RayValue | Op::LaneIndex) => Overlap::None,
        _ => {
            let is_shared = |object: Value| function[object].op == Op::Shared;
            // Two views may be of one buffer, and a store past a view's end is dropped, so only shared memory is exact.
            match (is_shared(stored[0]), is_shared(operands[0])) {
                (false, false) => Overlap::Possible,
                _ if stored[0] != operands[0] => Overlap::None,
                _ if store.op != Op::StoreMemory || stored[2] != operands[2] => Overlap::Possible,
                _ if store.offset() != load.offset() => Overlap::None,
                _ => indexes_overlap(function, stored[1], operands[1]),
            }
        }
    }
}

fn indexes_overlap(function: &Function, a: Value, b: Value) -> Overlap {
    let are_constant = function.constant(a).is_some() && function.constant(b).is_some();
    match a == b {
        true => Overlap::Certain,
        false if are_constant || function.split_offset(a).0 == function.split_offset(b).0 => Overlap::None,
        false => Overlap::Possible,
    }
}
